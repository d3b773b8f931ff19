//! `scf.forall`: a loop whose rounds run in any order, and may each insert slices into shared tensors.

use spv_ir::constraint::*;
use spv_ir::{
    Attr, Ir, OP, Op, OpRef, Result, Traits, Type, Value, Values, ensure, ensure_plain, ops,
};
use spv_syntax::{Argument, OpState, Operands, Parser, Printer, RegionStyle, Syntax, Token};

use super::syntax::{arguments, parse_assignments, print_assignments};
use super::{DIALECT, ForallOp, STRUCTURED, body, terminator, verify};
use crate::gpu;
use crate::mixed::{self, Mixed, MixedList};
use crate::shared::{parse_optional_results, print_results_in_parens};

/// The attribute and the group of operands of the lower bounds, of the upper bounds and of the steps.
const LISTS: [(&str, &str); 3] = [
    ("staticLowerBound", "dynamicLowerBound"),
    ("staticUpperBound", "dynamicUpperBound"),
    ("staticStep", "dynamicStep"),
];
const TENSOR: TypeConstraint = TypeConstraint::new("ranked tensor of any type values", |ty| {
    ty.is_tensor() && ty.rank().is_some()
});
const MAPPING: AttrConstraint = ARRAY_ATTR.such_that("Device Mapping array attribute", |attr| {
    attr.as_array()
        .unwrap_or_default()
        .iter()
        .all(|&item| gpu::is_device_mapping(item))
});

ops! { "scf" in DIALECT;
    /// Its body takes the counters, and then the shared tensors.
    Forall "forall" = STRUCTURED
        .operands(&[
            variadic("dynamicLowerBound", INDEX), variadic("dynamicUpperBound", INDEX), variadic("dynamicStep", INDEX),
            variadic("outputs", TENSOR),
        ])
        .props(&[
            prop("staticLowerBound", DENSE_I64_ARRAY_ATTR), prop("staticUpperBound", DENSE_I64_ARRAY_ATTR),
            prop("staticStep", DENSE_I64_ARRAY_ATTR), prop("mapping", MAPPING).optional(), SEGMENTS,
        ])
        .regions(&["region"])
        .implicit_terminator(InParallel)
        .traits(Traits::ALLOCATION_SCOPE)
        .syntax(&Syntax::new(parse, print))
        .verify(verify_forall)
        .canonicalize(super::forall_patterns::FORALL)
        .loop_like(crate::interfaces::flow::no_counters)
        .speculatable_if(|_| false);
    InParallel "forall.in_parallel" = OP
        .regions(&["region"])
        .parents(&[Forall])
        .terminator()
        .traits(Traits::NO_TERMINATOR.with(Traits::SINGLE_BLOCK).with(Traits::NO_REGION_ARGUMENTS).with(Traits::GRAPH_REGIONS))
        .pure()
        .syntax(&Syntax::new(parse_in_parallel, print_in_parallel))
        .verify_regions(verify_in_parallel);
}

/// The ranges of the counters of an `scf.forall`.
#[derive(Clone, PartialEq, Default)]
pub struct ForallBounds {
    /// The first value of each counter.
    pub lower: MixedList,
    /// What each counter stays below.
    pub upper: MixedList,
    /// What each counter grows by.
    pub steps: MixedList,
}

impl ForallBounds {
    /// The bounds of a verified op.
    pub fn of(op: OpRef) -> Self {
        let [lower, upper, steps] =
            LISTS.map(|(numbers, group)| Mixed::list(op.required(numbers), op.group(group)));
        Self {
            lower,
            upper,
            steps,
        }
    }

    /// Gives the `scf.forall` `op` these bounds, and `outputs`.
    pub fn assign(&self, ir: &mut Ir, op: Op, outputs: &[Value]) {
        let mut groups = Vec::new();
        for (list, (name, _)) in [&self.lower, &self.upper, &self.steps]
            .into_iter()
            .zip(LISTS)
        {
            let (numbers, operands) = Mixed::split(list);
            ir.set_attr(op, name, numbers);
            groups.push(operands);
        }
        groups.push(outputs.into());
        ir.set_operands(op, &groups.concat());
        ir.set_segments(op, groups.iter().map(Values::len));
    }

    /// Whether each counter starts at 0 and steps by 1.
    fn are_normalized(&self, ir: &Ir) -> bool {
        let all_are = |list: &MixedList, number| {
            list.iter()
                .all(|entry| entry.folded(ir, |_| true) == Mixed::Static(number))
        };
        all_are(&self.lower, 0) && all_are(&self.steps, 1)
    }
}

fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    let mut args = p.list(Token::LeftParen, |p| {
        Ok(Argument::new(p.value_name()?, Type::INDEX))
    })?;
    let mut groups: [Operands; 3] = Default::default();
    if p.eat_keyword("in") {
        groups[1] = mixed::parse_in(p, state, LISTS[1].0, Token::LeftParen)?;
        state.set_attr(
            LISTS[0].0,
            Attr::dense_array(Type::I64, args.iter().map(|_| 0)),
        );
        state.set_attr(
            LISTS[2].0,
            Attr::dense_array(Type::I64, args.iter().map(|_| 1)),
        );
    } else {
        p.expect(Token::Equal)?;
        for (index, next) in [Some("to"), Some("step"), None].into_iter().enumerate() {
            groups[index] = mixed::parse_in(p, state, LISTS[index].0, Token::LeftParen)?;
            if let Some(keyword) = next {
                p.expect_keyword(keyword)?;
            }
        }
    }
    p.resolve_all(&groups.concat(), Type::INDEX, &mut state.operands)?;

    let loc = p.loc();
    let mut outputs = Operands::new();
    if p.eat_keyword("shared_outs") {
        let names;
        (names, outputs) = parse_assignments(p)?;
        parse_optional_results(p, state)?;
        p.resolve_each(&outputs, &state.results, loc, &mut state.operands)?;
        args.extend(arguments(&names, &state.results));
    }
    state.set_segments(groups.iter().chain([&outputs]).map(|group| group.len()));

    let region = p.region(state, &args)?;
    p.ensure_terminator(region, InParallel, state.loc);
    let block = p.ensure_block(region);
    if let Some(inserts) =
        p.ir.last_op(block)
            .filter(|last| last.is(InParallel))
            .and_then(|last| last.regions().first().copied())
    {
        p.ensure_block(inserts);
    }
    p.op_attrs(state)
}

fn print(p: &mut Printer, op: OpRef) {
    let bounds = ForallBounds::of(op);
    let (counters, shared) = op.ir.args(body(op, 0)).split_at(bounds.upper.len());
    p.str(" (").values(counters);
    if bounds.are_normalized(op.ir) {
        mixed::print_entries(p.str(") in ("), &bounds.upper);
    } else {
        mixed::print_entries(p.str(") = ("), &bounds.lower);
        mixed::print_entries(p.str(") to ("), &bounds.upper);
        mixed::print_entries(p.str(") step ("), &bounds.steps);
    }
    p.str(")");
    if !shared.is_empty() {
        print_assignments(p.str(" shared_outs"), shared, ForallOp::new(op).outputs());
    }
    print_results_in_parens(p, op);
    p.str(" ").region(
        op.region(0),
        RegionStyle::BODY.with_terminator(!shared.is_empty()),
    );
    p.op_attrs(op, &LISTS.map(|list| list.0));
}

fn parse_in_parallel(p: &mut Parser, state: &mut OpState) -> Result {
    let region = p.region(state, &[])?;
    p.ensure_block(region);
    p.op_attrs(state)
}

fn print_in_parallel(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .region(op.region(0), RegionStyle::BODY)
        .op_attrs(op, &[]);
}

fn verify_forall(op: OpRef) -> Result {
    verify::single_blocks(op)?;
    let rank = ForallOp::new(op).static_lower_bounds().len();
    let outputs = ForallOp::new(op).outputs();
    let results = op.results().len();
    ensure!(
        op,
        results == outputs.len(),
        "produces {results} results, but has only {} outputs",
        outputs.len()
    );
    let args = op.ir.args(body(op, 0));
    ensure!(
        op,
        args.len() == rank + results,
        "region expects {rank} arguments"
    );
    let (counters, shared) = args.split_at(rank);
    for (index, ty) in op.ir.types(counters).enumerate() {
        ensure!(
            op,
            ty == Type::INDEX,
            "expects {index}-th block argument to be an index"
        );
    }
    for (index, ty) in op.ir.types(outputs).enumerate() {
        let agree = ty == op.ir.ty(shared[index]) && ty == op.result_type(index);
        ensure!(
            op,
            agree,
            "type mismatch between {index}-th output and corresponding block argument"
        );
    }

    let mapping = ForallOp::new(op).mapping().unwrap_or_default();
    let masks = mapping
        .iter()
        .filter(|item| item.is::<gpu::MappingMask>())
        .count();
    ensure!(
        op,
        mapping.is_empty() || mapping.len() - masks == rank,
        "mapping attribute size must match op rank"
    );
    ensure!(
        op,
        masks <= 1,
        "\"mapping\" supports at most one device masking attribute"
    );

    for ((numbers, group), name) in LISTS
        .into_iter()
        .zip(["lower bound", "upper bound", "step"])
    {
        let numbers = op.required(numbers);
        let given = numbers.ints().len();
        ensure_plain!(
            op,
            given == rank,
            "expected {rank} {name} values, got {given}"
        );
        let needed = mixed::dynamic_count(numbers);
        ensure_plain!(
            op,
            op.group(group).len() == needed,
            "expected {needed} dynamic {name} values"
        );
    }
    Ok(())
}

fn verify_in_parallel(op: OpRef) -> Result {
    verify::single_blocks(op)?;
    let Some(forall) = op.parent() else {
        return Ok(());
    };
    let rank = ForallOp::new(forall).static_lower_bounds().len();
    for insert in op.children() {
        let is_insert = insert.is(crate::tensor::ParallelInsertSlice);
        ensure!(
            op,
            is_insert,
            "expected only ParallelCombiningOpInterface ops"
        );
        let dest = insert.operand(1);
        let is_shared = op.ir.owner(dest) == spv_ir::Owner::Block(body(forall, 0))
            && op.ir.value_index(dest) >= rank;
        ensure!(
            insert,
            is_shared,
            "may only insert into an output block argument"
        );
    }
    Ok(())
}

/// The ops that insert into the shared tensors of an `scf.forall`.
pub fn parallel_inserts(forall: OpRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    terminator(forall, 0).children()
}
