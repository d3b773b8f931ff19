//! Bitwise ops, shifts and bit fields.

use spv_ir::Sign;

use super::composites::broadcast;
use super::vocabulary::never_poison;
use super::*;

patterns! {
    BitwiseAnd, LogicalAnd => direct(And);
    BitwiseOr, LogicalOr => direct(Or);
    BitwiseXor => direct(Xor);
    Not, LogicalNot => formula(|x, _| !x[0]);
    BitCount, ClPopcount => direct(CtPop);
    BitReverse => direct(BitReverse);
    ShiftLeftLogical => shift(Shl);
    ShiftRightLogical => shift(LShr);
    ShiftRightArithmetic => shift(AShr);
    ClRotate => formula(|x, ty| x[0].builder.op_on(FunnelShiftLeft, &[x[0], x[0], x[1]], ty));
    BitFieldInsert => formula(insert_field);
    BitFieldSExtract => formula(extract_signed_field);
    BitFieldUExtract => formula(extract_unsigned_field);
    ClClz => formula(|x, _| count_zeros(CountLeadingZeros, x[0]));
    ClCtz => formula(|x, _| count_zeros(CountTrailingZeros, x[0]));
    GlFindILsb => formula(|x, _| lowest_one(x[0]));
    GlFindUMsb => formula(|x, _| highest_one(x[0]));
    GlFindSMsb => formula(|x, _| highest_one(x[0] ^ x[0].sar(top_bit(x[0]))));
}

fn shift(cx: &mut Cx, op: Op, x: &[Value], kind: OpKind) -> Converted {
    let is_signed = cx.ir.op(op).operand_type(1).element_or_self().sign() != Some(Sign::Unsigned);
    formula(cx, op, x, |x, _| {
        x[0].binary(kind, x[1].resize(x[0].element(), is_signed))
    })
}

/// The offset and the count of a field, which end the operands, in the type of its base.
fn field_bounds<'a>(x: &[Val<'a>], ty: Type) -> [Val<'a>; 2] {
    [x[x.len() - 2], x[x.len() - 1]]
        .map(|bound| broadcast(bound, ty).resize(ty.element_or_self(), false))
}

/// All ones, and the lowest `count` bits.
fn low_mask(count: Val) -> [Val; 2] {
    let ones = count.int(-1);
    [ones, (ones << count) ^ ones]
}

/// Whether `count` is the width of its type. A full field, like an empty one, shifts by that, which is poison in LLVM.
fn is_full(count: Val) -> Val {
    count.equals(i64::from(count.width()))
}

fn insert_field<'a>(x: &[Val<'a>], ty: Type) -> Val<'a> {
    let [offset, count] = field_bounds(x, ty);
    let [ones, low] = low_mask(count);
    let field = low << offset;
    let kept = x[0] & (field ^ ones);
    // The bits of the inserted value beyond `count` must not reach the result.
    ((kept | (x[1] << offset)) & (kept | field))
        .unless(is_full(count), x[1])
        .unless(count.equals(0), x[0])
}

fn extract_signed_field<'a>(x: &[Val<'a>], ty: Type) -> Val<'a> {
    let [offset, count] = field_bounds(x, ty);
    let above = count.int(count.width().into()) - (count + offset);
    (x[0] << above)
        .sar(offset + above)
        .unless(count.equals(0), count)
}

fn extract_unsigned_field<'a>(x: &[Val<'a>], ty: Type) -> Val<'a> {
    let [offset, count] = field_bounds(x, ty);
    let [_, low] = low_mask(count);
    ((x[0] >> offset) & low)
        .unless(is_full(count), x[0])
        .unless(count.equals(0), count)
}

fn count_zeros(kind: OpKind, n: Val) -> Val {
    never_poison(kind, "is_zero_poison", n)
}

fn top_bit(n: Val) -> Val {
    n.int(i64::from(n.width()) - 1)
}

fn lowest_one(n: Val) -> Val {
    let zeros = count_zeros(CountTrailingZeros, n);
    zeros.unless(is_full(zeros), -1)
}

fn highest_one(n: Val) -> Val {
    top_bit(n) - count_zeros(CountLeadingZeros, n)
}
