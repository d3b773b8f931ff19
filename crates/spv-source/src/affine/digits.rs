//! The folds and the patterns of `affine.linearize_index` and `affine.delinearize_index`.

use spv_ir::{AffineExpr, Attr, Fold, Folded, Ir, Op, OpRef, Position, Type, Value, Values};

use super::application::Inputs;
use super::scope::Scope;
use super::{
    Application, BasisOp, DelinearizeIndex, LinearizeIndex, LinearizeOp, apply_folded, basis,
};
use crate::arith;
use crate::family::Family;
use crate::mixed::{Mixed, MixedList};

/// A digit and its entry of the basis, which only the first may lack.
#[derive(Clone, Copy)]
struct Digit {
    value: Value,
    radix: Option<Mixed>,
}

const ONE: Option<Mixed> = Some(Mixed::Static(1));

fn digits(op: OpRef) -> Vec<Digit> {
    let values = if op.is(LinearizeIndex) {
        Values::from(LinearizeOp::new(op).digits())
    } else {
        op.results().collect()
    };
    let basis = basis(op);
    let radices =
        std::iter::repeat_n(None, values.len() - basis.len()).chain(basis.into_iter().map(Some));
    values
        .into_iter()
        .zip(radices)
        .map(|(value, radix)| Digit { value, radix })
        .collect()
}

fn split_basis(digits: &[Digit]) -> (Attr, Values) {
    Mixed::split(&MixedList::from_iter(
        digits.iter().filter_map(|digit| digit.radix),
    ))
}

fn is_disjoint(op: OpRef) -> bool {
    BasisOp::new(op).is_disjoint()
}

fn linearize(ir: &mut Ir, digits: &[Digit], is_disjoint: bool) -> Value {
    if digits.is_empty() {
        return arith::index_constant(ir, 0);
    }
    let (numbers, radices) = split_basis(digits);
    let values = Values::from_iter(digits.iter().map(|digit| digit.value));
    let op = ir.create_grouped(
        LinearizeIndex,
        &[&values, &radices],
        &[Type::INDEX],
        &[("static_basis", numbers)],
    );
    if is_disjoint {
        ir.set_attr(op, "disjoint", Attr::unit());
    }
    ir.op(op).result(0)
}

fn replace_linearize(ir: &mut Ir, op: Op, digits: &[Digit]) -> Option<()> {
    let index = linearize(ir, digits, is_disjoint(ir.op(op)));
    ir.replace_op(op, &[index]);
    Some(())
}

/// Takes `index` apart by the radices of `digits`, and has the parts take the places of their values.
fn redefine(ir: &mut Ir, index: Value, digits: &[Digit]) -> Values {
    if digits.is_empty() {
        return Values::new();
    }
    let (numbers, mut operands) = split_basis(digits);
    operands.insert(0, index);
    let op = ir.create_op(
        DelinearizeIndex,
        &operands,
        &vec![Type::INDEX; digits.len()],
        &[("static_basis", numbers)],
    );
    let parts = Values::from_iter(ir.op(op).results());
    for (digit, &part) in digits.iter().zip(&parts) {
        ir.replace_uses(digit.value, part);
    }
    parts
}

/// Writes the constants of the basis in place.
fn fold_basis(op: OpRef) -> Option<Fold> {
    BasisOp::new(op).dynamic_basis().first()?;
    let old = basis(op);
    let new = MixedList::from_iter(
        old.iter()
            .map(|radix| radix.folded(op.ir, |radix| radix > 0)),
    );
    if new == old {
        return None;
    }
    let (numbers, radices) = Mixed::split(&new);
    let range = op.operand_range("dynamic_basis");
    let operands = [&op.operands()[..range.start], &radices].concat();
    let op = op.id;
    Some(Fold::in_place(move |ir| {
        ir.set_operands(op, &operands);
        ir.set_segments(op, [range.start, radices.len()]);
        ir.set_attr(op, "static_basis", numbers);
    }))
}

fn static_radix(digit: &Digit) -> Option<i64> {
    match digit.radix? {
        Mixed::Static(radix) => Some(radix),
        Mixed::Dynamic(_) => None,
    }
}

pub(super) fn fold_delinearize(op: OpRef) -> Option<Fold> {
    if op.results().len() == 1 {
        return Some(op.source().into());
    }
    fold_basis(op).or_else(|| {
        let mut rest = op.ir.constant_int(op.source())?;
        let mut parts = Vec::new();
        for digit in digits(op).get(1..)?.iter().rev() {
            let radix = static_radix(digit)?;
            parts.push(rest.rem_euclid(radix));
            rest = rest.div_euclid(radix);
        }
        parts.push(rest);
        Some(Fold::results(
            parts
                .into_iter()
                .rev()
                .map(|part| Folded::Attr(Attr::index(part))),
        ))
    })
}

pub(super) fn fold_linearize(op: OpRef) -> Option<Fold> {
    if let &[only] = LinearizeOp::new(op).digits() {
        return Some(only.into());
    }
    fold_basis(op).or_else(|| {
        let mut sum = 0i64;
        for (index, digit) in digits(op).iter().enumerate() {
            let radix = if index == 0 { 0 } else { static_radix(digit)? };
            sum = sum
                .checked_mul(radix)?
                .checked_add(op.ir.constant_int(digit.value)?)?;
        }
        Some(Attr::index(sum).into())
    })
}

/// A digit of radix 1 is 0.
pub(super) fn drop_unit_digits(ir: &mut Ir, op: Op) -> Option<()> {
    let (units, others): (Vec<_>, Vec<_>) = digits(ir.op(op))
        .into_iter()
        .partition(|digit| digit.radix == ONE);
    units.first()?;
    let zero = arith::index_constant(ir, 0);
    for unit in units {
        ir.replace_uses(unit.value, zero);
    }
    redefine(ir, ir.op(op).source(), &others);
    ir.erase(op);
    Some(())
}

/// The digits of the disjoint linearization that a delinearization takes apart.
fn disjoint_source(op: OpRef) -> Option<Vec<Digit>> {
    op.ir
        .def_of_kind(op.source(), LinearizeIndex)
        .filter(|&source| is_disjoint(source))
        .map(digits)
}

/// Where the two bases end alike, the last digits come back as they went in.
pub(super) fn cancel_last_digits(ir: &mut Ir, op: Op) -> Option<()> {
    let mut given = disjoint_source(ir.op(op))?;
    let mut taken = digits(ir.op(op));
    let mut pairs = Vec::new();
    while let Some((input, output)) = given.last().zip(taken.last()) {
        // A first digit holds all that is left, whatever its radix.
        let are_first = given.len() == 1 && taken.len() == 1;
        let are_alike = taken.len() > 1 && input.radix.is_some() && input.radix == output.radix;
        if !are_first && !are_alike {
            break;
        }
        pairs.push((output.value, input.value));
        given.pop();
        taken.pop();
    }
    pairs.first()?;
    if !taken.is_empty() {
        let rest = linearize(ir, &given, true);
        redefine(ir, rest, &taken);
    }
    for (output, input) in pairs {
        ir.replace_uses(output, input);
    }
    ir.erase(op);
    Some(())
}

/// Several last digits whose radices make up that of the last one given depend on that one alone.
pub(super) fn split_last_digit(ir: &mut Ir, op: Op) -> Option<()> {
    let given = disjoint_source(ir.op(op))?;
    let (last, earlier) = given.split_last()?;
    let target = static_radix(last)?;
    let taken = digits(ir.op(op));
    let mut first = taken.len();
    let mut product = 1i64;
    while product < target {
        first = first.checked_sub(1)?;
        product = product.checked_mul(static_radix(&taken[first])?)?;
    }
    if product != target || taken.len() - first < 2 || first == 0 {
        return None;
    }
    let rest = linearize(ir, earlier, true);
    redefine(ir, rest, &taken[..first]);
    redefine(ir, last.value, &taken[first..]);
    ir.erase(op);
    Some(())
}

pub(super) fn drop_leading_zero(ir: &mut Ir, op: Op) -> Option<()> {
    let digits = digits(ir.op(op));
    let zeros = digits
        .iter()
        .take_while(|digit| ir.constant_int(digit.value) == Some(0))
        .count();
    if zeros == 0 {
        return None;
    }
    replace_linearize(ir, op, &digits[zeros..])
}

/// A digit of radix 1 adds nothing, if it is 0 or promises to be.
pub(super) fn drop_unit_terms(ir: &mut Ir, op: Op) -> Option<()> {
    let mut digits = digits(ir.op(op));
    let count = digits.len();
    let is_zero = |digit: &Digit| is_disjoint(ir.op(op)) || ir.constant_int(digit.value) == Some(0);
    digits.retain(|digit| digit.radix != ONE || !is_zero(digit));
    if digits.len() == count {
        return None;
    }
    replace_linearize(ir, op, &digits)
}

/// The radix of one digit that stands for all of `digits`.
fn joint_radix(ir: &mut Ir, digits: &[Digit]) -> Option<Mixed> {
    let radices: MixedList = digits
        .iter()
        .map(|digit| digit.radix)
        .collect::<Option<_>>()?;
    Some(apply_folded(ir, &radices, |radices| {
        radices
            .iter()
            .fold(1.into(), |product: AffineExpr, &radix| product * radix)
    }))
}

/// Neighbouring digits that are only taken apart to be put together again are one digit.
pub(super) fn merge_digits(ir: &mut Ir, op: Op) -> Option<()> {
    let mut given = digits(ir.op(op));
    let (start, source, first, count) = (0..given.len()).find_map(|start| {
        let source = ir.def_of_kind(given[start].value, DelinearizeIndex)?;
        let first = ir.value_index(given[start].value);
        let next = given.get(start + 1)?.value;
        if ir.def(next)?.id != source.id || ir.value_index(next) != first + 1 {
            return None;
        }
        let taken = digits(source);
        let starts_alike = given[start].radix == taken[first].radix
            || first == 0 && (start == 0 || taken[0].radix.is_none() && is_disjoint(ir.op(op)));
        let following = given[start + 1..].iter().zip(&taken[first + 1..]);
        let count = 1 + following
            .take_while(|(a, b)| a.value == b.value && a.radix == b.radix)
            .count();
        (starts_alike && count > 1).then_some((start, source.id, first, count))
    })?;
    let mut taken = digits(ir.op(source));
    let index = ir.op(source).source();
    let run = start..start + count;
    if count == taken.len() {
        let radix = joint_radix(ir, &given[run.clone()]);
        given.splice(
            run,
            [Digit {
                value: index,
                radix,
            }],
        );
        return replace_linearize(ir, op, &given);
    }

    // The source now gives the merged digit, and another op takes that apart for its other users.
    let is_available =
        given[start].radix == taken[first].radix || static_radix(&given[start]).is_some();
    let position = Position::Before(if is_available { source } else { op });
    let radix = ir.at(position, |ir| joint_radix(ir, &given[run.clone()]));
    let value = ir.at(Position::Before(source), |ir| {
        // A radix of 1 would promise that the digit is 0, which only the source can.
        let is_promised = radix != ONE || given[start].radix == taken[first].radix;
        let merged = Digit {
            value: ir.placeholder(Type::INDEX),
            radix: if is_available && is_promised {
                radix
            } else {
                None
            },
        };
        let parts = Vec::from_iter(taken.splice(first..first + count, [merged]));
        let value = redefine(ir, index, &taken)[first];
        redefine(ir, value, &parts);
        value
    });
    ir.erase(source);
    given = digits(ir.op(op));
    given.splice(run, [Digit { value, radix }]);
    replace_linearize(ir, op, &given)
}

/// An `affine.apply` that only puts all digits of an index together again takes the index.
pub(super) fn undo_delinearize(ir: &mut Ir, op: Op) -> Option<()> {
    let apply = ir.op(op);
    let undone = apply
        .operands()
        .iter()
        .enumerate()
        .find_map(|(position, &last)| {
            let source = ir
                .def_of_kind(last, DelinearizeIndex)
                .filter(|source| source.results().next_back() == Some(last))?;
            let applied = Application::of(apply);
            let mut inputs = Inputs::default();
            let mut exprs = Vec::from_iter(
                applied
                    .inputs()
                    .map(|(value, is_symbol)| inputs.push(value, is_symbol)),
            );

            // The last digit is the index less what the others stand for.
            let mut rest = inputs.push(source.source(), position >= applied.map.dims);
            let mut weight = 1i64;
            for pair in digits(source).windows(2).rev() {
                weight = weight.checked_mul(static_radix(&pair[1])?)?;
                rest = rest
                    - exprs[applied
                        .operands
                        .iter()
                        .position(|&operand| operand == pair[0].value)?]
                        * weight;
            }
            exprs[position] = rest;
            let undone = inputs
                .apply(vec![applied.map.replace(&exprs)[0].simplified()])
                .pruned(Scope::of(apply));
            let is_digit =
                |&operand: &Value| ir.def(operand).is_some_and(|def| def.id == source.id);
            (!undone.operands.iter().any(is_digit)).then_some(undone)
        })?;
    super::canonicalize::update(ir, op, undone)
}
