//! The canonicalization patterns of arithmetic and casts.

use std::cmp::Ordering;

use spv_ir::{Attr, Ir, Op, OpKind, OpRef, Rewrite, Value};

use super::attrs::OVERFLOW;
use super::casts::element_bits;
use super::constants::{Number, fits, splat_int};
use super::*;
use crate::family::Family;
use crate::shared::replace;
use crate::vector::accumulate_in_contraction;

pub const ADD: &[Rewrite] = &[merge_offsets, add_negated, accumulate_in_contraction];
pub const FLOAT_ADD: &[Rewrite] = &[accumulate_in_contraction];
pub const SUB: &[Rewrite] = &[merge_offsets, cancel_minuend];
pub const MUL: &[Rewrite] = &[merge_factors];
pub const BITWISE: &[Rewrite] = &[extend_afterwards];
pub const XOR: &[Rewrite] = &[invert_comparison, extend_afterwards];
pub const EXTENDED: &[Rewrite] = &[drop_unused_half, multiply_by_one];
pub const FLOAT_PRODUCT: &[Rewrite] = &[cancel_negations];
pub const EXTEND_SIGNED: &[Rewrite] = &[|ir, op| skip_cast(ir, op, ExtUI, ExtUI)];
pub const TRUNCATE: &[Rewrite] = &[shorten_extension, drop_sign_bits];
pub const TRUNCATE_FLOAT: &[Rewrite] = &[convert_directly];
pub const INDEX_CAST: &[Rewrite] = &[undo_index_cast, skip_extension];
pub const BITCAST: &[Rewrite] = &[|ir, op| skip_cast(ir, op, Bitcast, Bitcast)];
pub const COMPARE: &[Rewrite] = &[compare_unextended];
pub const COMPARE_FLOATS: &[Rewrite] = &[compare_unconverted];

/// Builds the constant that `combine` gives, reading constants as signed or not. With it come the overflow flags of
/// both ops that still hold, which are those under which the constant does not wrap.
fn combined(ir: &mut Ir, ops: [Op; 2], combine: impl Fn(bool) -> i128) -> (Value, Attr) {
    let ty = ir.op(ops[0]).result_type(0);
    let holds = |&(flag, signed): &(Overflow, bool)| {
        ops.iter().all(|&op| flag.is_set(ir.op(op)))
            && fits(combine(signed), ty.constant_bits(), signed)
    };
    let flags = [
        (Overflow::NoSignedWrap, true),
        (Overflow::NoUnsignedWrap, false),
    ]
    .into_iter()
    .filter(holds);
    let flags = OVERFLOW.attr(flags.map(|(flag, _)| flag as u32).sum());
    (int_constant(ir, ty, combine(true) as i64), flags)
}

/// A sum or a difference of a value and a scalar constant, with the sign that each has in it.
struct Offset {
    value: Value,
    value_sign: i128,
    constant: Number,
    constant_sign: i128,
}

impl Offset {
    fn of(op: OpRef) -> Option<Self> {
        let (side, value_sign, constant_sign) = match op.kind() {
            kind if kind == AddI => (1, 1, 1),
            kind if kind == SubI && op.constant(1).is_some() => (1, 1, -1),
            kind if kind == SubI => (0, -1, 1),
            _ => return None,
        };
        Some(Self {
            value: op.operand(1 - side),
            value_sign,
            constant: Number::operand(op, side)?,
            constant_sign,
        })
    }
}

/// (x + a) + b = x + (a + b), and so for every mix of sums and differences with two constants
fn merge_offsets(ir: &mut Ir, op: Op) -> Option<()> {
    let outer = Offset::of(ir.op(op))?;
    let inner_op = ir.def(outer.value).filter(|inner| inner.id != op)?.id;
    let inner = Offset::of(ir.op(inner_op))?;
    let x = inner.value;
    let x_sign = outer.value_sign * inner.value_sign;
    let inner_sign = outer.value_sign * inner.constant_sign;
    let subtracts_both = inner_sign < 0 && outer.constant_sign < 0;
    let (constant, flags) = combined(ir, [op, inner_op], |signed| {
        let sum = inner_sign * inner.constant.int(signed)
            + outer.constant_sign * outer.constant.int(signed);
        if subtracts_both { -sum } else { sum }
    });
    let (kind, operands) = match (x_sign < 0, subtracts_both) {
        (true, _) => (SubI, [constant, x]),
        (false, true) => (SubI, [x, constant]),
        (false, false) => (AddI, [x, constant]),
    };
    ir.replace_with_new(op, kind, &operands, &[("overflowFlags", flags)]);
    Some(())
}

/// (x * a) * b = x * (a * b)
fn merge_factors(ir: &mut Ir, op: Op) -> Option<()> {
    let b = Number::operand(ir.op(op), 1)?;
    let inner = ir
        .def_of_kind(ir.op(op).lhs(), MulI)
        .filter(|inner| inner.id != op)?;
    let x = inner.lhs();
    let a = Number::operand(inner, 1)?;
    let (constant, flags) = combined(ir, [op, inner.id], |signed| {
        a.int(signed).saturating_mul(b.int(signed))
    });
    ir.replace_with_new(op, MulI, &[x, constant], &[("overflowFlags", flags)]);
    Some(())
}

/// x + y * -1 = x - y
fn add_negated(ir: &mut Ir, op: Op) -> Option<()> {
    let sum = ir.op(op);
    let operands = [1, 0].into_iter().find_map(|side| {
        let product = ir.def_of_kind(sum.operand(side), MulI)?;
        (splat_int(ir, product.rhs())? == -1).then(|| [sum.operand(1 - side), product.lhs()])
    })?;
    replace(ir, op, SubI, &operands)
}

/// (a - b) - a = 0 - b
fn cancel_minuend(ir: &mut Ir, op: Op) -> Option<()> {
    let outer = ir.op(op);
    let inner = ir
        .def_of_kind(outer.lhs(), SubI)
        .filter(|inner| inner.lhs() == outer.rhs())?;
    let b = inner.rhs();
    let ty = Some(outer.result_type(0)).filter(|ty| !ty.is_tensor())?;
    let zero = int_constant(ir, ty, 0);
    replace(ir, op, SubI, &[zero, b])
}

/// The kind of extension that makes both operands from values of one type, and those values.
fn unextended(op: OpRef) -> Option<(OpKind, [Value; 2])> {
    let lhs = op
        .operand_def(0)
        .filter(|lhs| lhs.is(ExtSI) || lhs.is(ExtUI))?;
    let rhs = op.ir.def_of_kind(op.rhs(), lhs.kind())?;
    (lhs.source_type() == rhs.source_type()).then(|| (lhs.kind(), [lhs.source(), rhs.source()]))
}

/// ext(a) & ext(b) = ext(a & b), and so for `|` and `^`
fn extend_afterwards(ir: &mut Ir, op: Op) -> Option<()> {
    let (extension, operands) = unextended(ir.op(op))?;
    let narrow = ir.create(ir.op(op).kind(), &operands, ir.ty(operands[0]));
    replace(ir, op, extension, &[narrow])
}

/// (ext(a) == ext(b)) = (a == b), and so for `!=`
fn compare_unextended(ir: &mut Ir, op: Op) -> Option<()> {
    let (_, operands) = unextended(ir.op(op))?;
    matches!(
        CmpIPredicate::of(ir.op(op)),
        CmpIPredicate::Eq | CmpIPredicate::Ne
    )
    .then(|| ir.set_operands(op, &operands))
}

/// An integer that converts exactly is compared with a float constant as an integer.
fn compare_unconverted(ir: &mut Ir, op: Op) -> Option<()> {
    use CmpIPredicate::*;
    let test = ir.op(op);
    let cast = test
        .operand_def(0)
        .filter(|cast| cast.is(SIToFP) || cast.is(UIToFP))?;
    let n = cast.source();
    let ty = cast.source_type();
    let signed = cast.is(SIToFP);
    let bound = test.constant(1)?.as_f64().filter(|bound| !bound.is_nan())?;
    let bits = ty.bits()?;
    if !(1..=cast.result_type(0).float_kind()?.precision()).contains(&bits) {
        return None;
    }
    let predicate = CmpFPredicate::of(test);
    let [below, equal, above] = [Ordering::Less, Ordering::Equal, Ordering::Greater]
        .map(|order| predicate.holds(Some(order)));
    let whole = bound.trunc();
    // What the comparison gives for the integer next to the bound.
    let equal = if whole == bound {
        equal
    } else {
        predicate.holds(whole.partial_cmp(&bound))
    };
    let choose = |if_signed, if_unsigned| Ok(if signed { if_signed } else { if_unsigned });
    let outcome = match (below, equal, above) {
        _ if !fits(whole as i64 as i128, bits, signed) || bound < 0.0 && !signed => {
            Err(if bound > 0.0 { below } else { above })
        }
        (false, true, false) => Ok(Eq),
        (true, false, true) => Ok(Ne),
        (true, false, false) => choose(Slt, Ult),
        (true, true, false) => choose(Sle, Ule),
        (false, false, true) => choose(Sgt, Ugt),
        (false, true, true) => choose(Sge, Uge),
        (always, ..) => Err(always),
    };
    let value = match outcome {
        Ok(predicate) => {
            let whole = int_constant(ir, ty, whole as i64);
            compare(ir, predicate, n, whole)
        }
        Err(always) => constant(ir, Attr::bool(always)),
    };
    ir.replace_op(op, &[value]);
    Some(())
}

/// !(a < b) = a >= b, and so for every predicate
fn invert_comparison(ir: &mut Ir, op: Op) -> Option<()> {
    let not =
        Some(ir.op(op)).filter(|not| not.constant(1).and_then(Attr::as_bool) == Some(true))?;
    let test = ir.def_of_kind(not.lhs(), CmpI)?;
    let inverse = compare(
        ir,
        CmpIPredicate::of(test).inverted(),
        test.lhs(),
        test.rhs(),
    );
    ir.replace_op(op, &[inverse]);
    Some(())
}

/// An extended sum or product whose second result is unused is a plain one.
fn drop_unused_half(ir: &mut Ir, op: Op) -> Option<()> {
    let extended = Some(ir.op(op)).filter(|extended| !ir.is_used(extended.result(1)))?;
    let kind = if extended.is(AddUIExtended) {
        AddI
    } else {
        MulI
    };
    let low = extended.result(0);
    let plain = ir.create(kind, &[extended.lhs(), extended.rhs()], ir.ty(low));
    ir.replace_uses(low, plain);
    ir.erase(op);
    Some(())
}

/// With signs, x * 1 is x below and the sign of x above.
fn multiply_by_one(ir: &mut Ir, op: Op) -> Option<()> {
    let product =
        Some(ir.op(op)).filter(|op| op.is(MulSIExtended) && splat_int(ir, op.rhs()) == Some(1))?;
    let x = product.lhs();
    let ty = product.result_type(0);
    if ty.element_or_self() == Type::INDEX {
        return None;
    }
    let zero = int_constant(ir, ty, 0);
    let is_negative = compare(ir, CmpIPredicate::Slt, x, zero);
    let sign = ir.create(ExtSI, &[is_negative], ty);
    ir.replace_op(op, &[x, sign]);
    Some(())
}

/// -a * -b = a * b, and -a / -b = a / b
fn cancel_negations(ir: &mut Ir, op: Op) -> Option<()> {
    let negated = |index| Some(ir.def_of_kind(ir.op(op).operand(index), NegF)?.source());
    let operands = [negated(0)?, negated(1)?];
    ir.set_operands(op, &operands);
    Some(())
}

/// op(inner(x)) = merged(x)
fn skip_cast(ir: &mut Ir, op: Op, inner: OpKind, merged: OpKind) -> Option<()> {
    let source = ir
        .def_of_kind(ir.op(op).source(), inner)
        .filter(|inner| inner.id != op)?
        .source();
    if ir.ty(source) != ir.op(op).result_type(0) {
        return replace(ir, op, merged, &[source]);
    }
    ir.replace_op(op, &[source]);
    Some(())
}

/// trunc(ext(x)) = ext(x), where the fold found x narrower than the result
fn shorten_extension(ir: &mut Ir, op: Op) -> Option<()> {
    let inner = ir
        .op(op)
        .operand_def(0)
        .filter(|inner| inner.is(ExtSI) || inner.is(ExtUI))?;
    let kind = inner.kind();
    let is_narrower = element_bits(inner.source_type()) < element_bits(ir.op(op).result_type(0));
    if !is_narrower {
        return None;
    }
    skip_cast(ir, op, kind, kind)
}

/// A signed shift is an unsigned one if just the bits that it shifts in are cut off.
fn drop_sign_bits(ir: &mut Ir, op: Op) -> Option<()> {
    let shift = ir.def_of_kind(ir.op(op).source(), ShRSI)?;
    let operands = [shift.lhs(), shift.rhs()];
    let ty = shift.result_type(0);
    if splat_int(ir, operands[1])?
        != i64::from(element_bits(ty) - element_bits(ir.op(op).result_type(0)))
    {
        return None;
    }
    let shifted = ir.create_with(ShRUI, &operands, ty, &shift.attrs());
    replace(ir, op, TruncI, &[shifted])
}

/// trunc(float(n)) = float(n), if the first conversion is exact
fn convert_directly(ir: &mut Ir, op: Op) -> Option<()> {
    let inner = ir
        .op(op)
        .operand_def(0)
        .filter(|inner| inner.is(SIToFP) || inner.is(UIToFP))?;
    let is_exact = element_bits(inner.source_type())
        <= inner
            .result_type(0)
            .element_or_self()
            .float_kind()?
            .precision();
    let kind = inner.kind();
    if !is_exact || FloatCastOp::new(ir.op(op)).rounding_mode().is_some() {
        return None;
    }
    skip_cast(ir, op, kind, kind)
}

/// A cast to or from `index` and back changes nothing, unless it cuts bits off on the way.
fn undo_index_cast(ir: &mut Ir, op: Op) -> Option<()> {
    let kind = ir.op(op).kind();
    let ty = ir.op(op).result_type(0);
    let inner = ir.def_of_kind(ir.op(op).source(), kind)?;
    let is_lossless =
        inner.source_type() == ty && element_bits(inner.result_type(0)) >= element_bits(ty);
    if !is_lossless {
        return None;
    }
    skip_cast(ir, op, kind, kind)
}

/// index(ext(x)) = index(x), if both read the sign alike
fn skip_extension(ir: &mut Ir, op: Op) -> Option<()> {
    let kind = ir.op(op).kind();
    skip_cast(ir, op, if kind == IndexCast { ExtSI } else { ExtUI }, kind)
}
