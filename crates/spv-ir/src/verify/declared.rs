//! Checks that an op has what its definition declares.

use super::{function, symbols};
use crate::{
    Arity, Group, OpDef, OpKind, OpRef, Result, SEGMENT_SIZES, Slot, Traits, Type, TypeRule, ensure,
};

/// The traits that [`check_placement`] looks at.
const PLACED: Traits = Traits::SINGLE_BLOCK.with(Traits::NO_REGION_ARGUMENTS);

pub(super) fn check(op: OpRef) -> Result {
    let def = op.kind().def();
    check_counts(op, def)?;
    if def.has(PLACED) || !def.parents.is_empty() {
        check_placement(op, def)?;
    }
    if !def.props.is_empty() {
        check_props(op, def)?;
    }
    if def.fixed_arity {
        check_single_types(op, "operand", def.operands, op.operand_types())?;
        check_single_types(op, "result", def.results, op.result_types())?;
    } else {
        check_segments(op, def)?;
        check_groups(op, "operand", def.operands, Group::Operands)?;
        check_groups(op, "result", def.results, Group::Results)?;
    }
    for rule in def.rules.iter().map_while(Option::as_ref) {
        check_rule(op, rule)?;
    }
    check_rest(op, def, u8::MAX)
}

/// As [`check`], for an op whose signature has passed.
pub(super) fn check_beyond_signature(op: OpRef) -> Result {
    let def = op.kind().def();
    if !def.parents.is_empty() {
        check_placement(op, def)?;
    }
    check_rest(op, def, def.wider_checks)
}

/// `wanted` has a bit for each of the op's own checks that is to run.
#[inline]
fn check_rest(op: OpRef, def: &OpDef, wanted: u8) -> Result {
    if def.has(Traits::TERMINATOR) {
        check_successor_operands(op, def)?;
        ensure!(
            op,
            op.next().is_none(),
            "must be the last operation in the parent block"
        );
    }
    for (index, check) in def.checks.iter().map_while(Option::as_ref).enumerate() {
        if wanted >> index & 1 == 1 {
            check(op)?;
        }
    }
    if def.has(Traits::SYMBOL) {
        symbols::check_symbol(op)?;
    }
    if def.has(Traits::FUNCTION) {
        function::check(op)?;
    }
    Ok(())
}

#[inline]
fn check_counts(op: OpRef, def: &OpDef) -> Result {
    let fits = |found: usize, slots: &[Slot], varying: u16| {
        found == slots.len() || varying != 0 && found > slots.len()
    };
    let is_plainly_right = fits(op.operands().len(), def.operands, def.varying[0])
        && fits(op.results().len(), def.results, def.varying[1])
        && op.regions().len() == def.regions.len()
        && op.successors().len() == def.successors.len();
    if is_plainly_right {
        Ok(())
    } else {
        check_each_count(op, def)
    }
}

fn check_each_count(op: OpRef, def: &OpDef) -> Result {
    // The least number of values, and whether there may be more.
    let bounds = |slots: &[Slot]| {
        let single = slots.iter().filter(|slot| slot.arity == Arity::One).count();
        (single, single < slots.len())
    };
    let found = op.regions().len();
    match (def.regions.len(), def.has(Traits::VARIADIC_REGIONS)) {
        (least, true) => at_least(op, found, least, "regions")?,
        (0, _) if found != 0 => return Err(op.error("requires zero regions")),
        (1, _) if found != 1 => return Err(op.error("requires one region")),
        (count, _) if found != count => {
            return Err(op.error(format_args!("expected {count} regions")));
        }
        _ => {}
    }
    let found = op.results().len();
    match bounds(def.results) {
        (least, true) => at_least(op, found, least, "results")?,
        (0, _) if found != 0 => return Err(op.error("requires zero results")),
        (1, _) if found != 1 => return Err(op.error("requires one result")),
        (count, _) if found != count => {
            return Err(op.error(format_args!("expected {count} results")));
        }
        _ => {}
    }
    let found = op.successors().len();
    let count = def.successors.len();
    if def.has(Traits::VARIADIC_SUCCESSORS) {
        ensure!(
            op,
            found >= count,
            "requires at least {count} successors but found {found}"
        );
    } else {
        ensure!(
            op,
            found == count,
            "requires {count} successor{} but found {found}",
            if count == 1 { "" } else { "s" }
        );
    }
    let found = op.operands().len();
    match bounds(def.operands) {
        (least, true) if found < least => Err(op.error(format_args!(
            "expected {least} or more operands, but found {found}"
        ))),
        (0, false) if found != 0 => Err(op.error("requires zero operands")),
        (1, false) if found != 1 => Err(op.error("requires a single operand")),
        (count, false) if found != count => {
            Err(op.error(format_args!("expected {count} operands, but found {found}")))
        }
        _ => Ok(()),
    }
}

fn at_least(op: OpRef, found: usize, least: usize, what: &str) -> Result {
    ensure!(op, found >= least, "expected {least} or more {what}");
    Ok(())
}

fn check_placement(op: OpRef, def: &OpDef) -> Result {
    if !def.parents.is_empty()
        && !op
            .parent()
            .is_some_and(|parent| def.parents.contains(&parent.kind()))
    {
        let names = Vec::from_iter(def.parents.iter().map(|parent| parent.name())).join(", ");
        let choice = if def.parents.len() > 1 {
            "to be one of "
        } else {
            ""
        };
        return Err(op.error(format_args!("expects parent op {choice}'{names}'")));
    }
    for (index, &region) in op.regions().iter().enumerate() {
        let Some(entry) = op.ir.first_block(region) else {
            continue;
        };
        if def.has(Traits::NO_REGION_ARGUMENTS) && !op.ir.args(entry).is_empty() {
            let number = if op.regions().len() > 1 {
                format!(" #{index}")
            } else {
                String::new()
            };
            return Err(op.error(format_args!("region{number} should have no arguments")));
        }
        if def.has(Traits::SINGLE_BLOCK) {
            ensure!(
                op,
                op.ir.next_block(entry).is_none(),
                "expects region #{index} to have 0 or 1 blocks"
            );
            ensure!(
                op,
                def.has(Traits::NO_TERMINATOR) || op.ir.first_op(entry).is_some(),
                "expects a non-empty block"
            );
        }
    }
    Ok(())
}

#[inline]
fn check_props(op: OpRef, def: &OpDef) -> Result {
    let props = || def.props.iter().zip(op.props());
    if props()
        .all(|(prop, value)| value.map_or(!prop.required, |value| prop.constraint.accepts(value)))
    {
        return Ok(());
    }
    if let Some(name) = props()
        .filter(|(prop, value)| prop.required && value.is_none())
        .map(|(prop, _)| prop.name)
        .min()
    {
        return Err(op.error(format_args!("requires attribute '{name}'")));
    }
    for (prop, value) in props() {
        let valid = value.is_none_or(|value| prop.constraint.accepts(value));
        ensure!(
            op,
            valid,
            "attribute '{}' failed to satisfy constraint: {}",
            prop.name,
            prop.constraint.phrase
        );
    }
    Ok(())
}

fn check_segments(op: OpRef, def: &OpDef) -> Result {
    if def.segments.is_none() {
        return Ok(());
    }
    let sizes = op.attr(SEGMENT_SIZES).map(|sizes| sizes.ints());
    let all = || sizes.clone().into_iter().flatten();
    ensure!(
        op,
        all().all(|size| size >= 0),
        "'{SEGMENT_SIZES}' attribute cannot have negative elements"
    );
    let count = op.operands().len();
    let total = all().sum::<i64>();
    ensure!(
        op,
        count as i64 == total,
        "operand count ({count}) does not match with the total size ({total}) specified in attribute '{SEGMENT_SIZES}'"
    );
    let groups = def.operands.len();
    let given = all().count();
    ensure!(
        op,
        sizes.is_none() || groups == given,
        "'{SEGMENT_SIZES}' attribute for specifying operand segments must have {groups} elements, but got {given}"
    );
    Ok(())
}

#[inline(always)]
fn check_type(op: OpRef, what: &str, index: usize, slot: &Slot, ty: Type) -> Result {
    if (slot.constraint.accepts)(ty) {
        Ok(())
    } else {
        Err(wrong_type(op, what, index, slot, ty))
    }
}

#[cold]
fn wrong_type(op: OpRef, what: &str, index: usize, slot: &Slot, ty: Type) -> crate::Error {
    let many = if slot.arity == Arity::Variadic {
        "variadic of "
    } else {
        ""
    };
    op.error(format_args!(
        "{what} #{index} must be {many}{}, but got '{ty}'",
        slot.constraint.phrase
    ))
}

#[inline]
fn check_single_types(
    op: OpRef,
    what: &str,
    slots: &[Slot],
    types: impl Iterator<Item = Type>,
) -> Result {
    slots
        .iter()
        .zip(types)
        .enumerate()
        .try_for_each(|(index, (slot, ty))| check_type(op, what, index, slot, ty))
}

#[inline]
fn check_groups(op: OpRef, what: &str, slots: &[Slot], group: impl Fn(u8) -> Group) -> Result {
    for (slot, group) in slots.iter().zip((0..).map(group)) {
        let range = op.group_range(group);
        let start = range.start;
        let found = range.len();
        let (fits, wanted) = match slot.arity {
            Arity::One => (found == 1, "1"),
            Arity::Optional => (found <= 1, "0 or 1"),
            Arity::Variadic => (true, ""),
        };
        ensure!(
            op,
            fits,
            "{what} group starting at #{start} requires {wanted} element, but found {found}"
        );
        range
            .zip(op.group_types(group))
            .try_for_each(|(index, ty)| check_type(op, what, index, slot, ty))?;
    }
    Ok(())
}

fn check_rule(op: OpRef, rule: &TypeRule) -> Result {
    match *rule {
        TypeRule::Same { names, ref groups } => {
            let mut first = None;
            let mut same = true;
            for group in groups.iter().map_while(|&group| group) {
                same &= op
                    .group_types(group)
                    .all(|ty| *first.get_or_insert(ty) == ty);
            }
            ensure!(
                op,
                same,
                "failed to verify that all of {{{}}} have same type",
                names.join(", ")
            );
        }
        TypeRule::Derived {
            target,
            source,
            derive,
            phrase,
        } => {
            if let Some(expected) = op.group_types(source).next().map(derive) {
                ensure!(
                    op,
                    op.group_types(target).all(|ty| Some(ty) == expected),
                    "failed to verify that {phrase}"
                );
            }
        }
    }
    Ok(())
}

fn check_successor_operands(op: OpRef, def: &OpDef) -> Result {
    if def.successor_operands.is_none() {
        return Ok(());
    }
    for (index, &block) in op.successors().iter().enumerate() {
        let passed = op.successor_operands(index);
        let args = op.ir.args(block);
        if passed.len() != args.len() {
            let passed = passed.len();
            let args = args.len();
            let message = format!(
                "branch has {passed} operands for successor #{index}, but target block has {args}"
            );
            return Err(op.plain_error(message));
        }
        if let Some(arg) = op
            .ir
            .types(passed)
            .zip(op.ir.types(args))
            .position(|(given, wanted)| given != wanted)
        {
            return Err(op.plain_error(format!(
                "type mismatch for bb argument #{arg} of successor #{index}"
            )));
        }
    }
    Ok(())
}

pub(super) fn check_implicit_terminator(op: OpRef, terminator: OpKind) -> Result {
    let mut last_ops = op
        .regions()
        .iter()
        .filter_map(|&region| op.ir.last_op(op.ir.first_block(region)?));
    let Some(wrong) = last_ops.find(|last| !last.is(terminator)) else {
        return Ok(());
    };
    let note =
        format!("in custom textual format, the absence of terminator implies '{terminator}'");
    Err(op
        .error(format_args!(
            "expects regions to end with '{terminator}', found '{}'",
            wrong.kind()
        ))
        .note(op.loc(), note))
}
