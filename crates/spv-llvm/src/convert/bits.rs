//! Bitwise ops, shifts and bit fields.

use spv_ir::Sign;

use super::build::width;
use super::*;

patterns! {
    BitwiseAnd, LogicalAnd => direct(And);
    BitwiseOr, LogicalOr => direct(Or);
    BitwiseXor => direct(Xor);
    Not, LogicalNot => formula(invert);
    BitCount, ClPopcount => direct(CtPop);
    BitReverse => direct(BitReverse);
    ShiftLeftLogical => shift(Shl);
    ShiftRightLogical => shift(LShr);
    ShiftRightArithmetic => shift(AShr);
    ClRotate => formula(|ir, x, _| ir.apply(FunnelShiftLeft, &[x[0], x[0], x[1]]));
    BitFieldInsert => formula(insert_field);
    BitFieldSExtract => formula(extract_signed_field);
    BitFieldUExtract => formula(extract_unsigned_field);
    ClClz => formula(|ir, x, _| count_zeros(ir, CountLeadingZeros, x[0]));
    ClCtz => formula(|ir, x, _| count_zeros(ir, CountTrailingZeros, x[0]));
    GlFindILsb => formula(lowest_one);
    GlFindUMsb => formula(highest_one);
    GlFindSMsb => formula(highest_unlike_sign);
}

fn invert(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let ones = ir.int(ty, -1);
    ir.apply(Xor, &[x[0], ones])
}

fn shift(cx: &mut Cx, op: Op, x: &[Value], kind: OpKind) -> Converted {
    let is_unsigned = cx.ir.op(op).operand_type(1).element_or_self().sign() == Some(Sign::Unsigned);
    let amount = cx
        .ir
        .resize(x[1], cx.ir.ty(x[0]), if is_unsigned { ZExt } else { SExt });
    cx.replace_with_new(op, kind, &[x[0], amount], &[])
}

/// The offset and the count of a field, which end the operands, in the type of its base.
fn field_bounds(ir: &mut Ir, x: &[Value], ty: Type) -> [Value; 2] {
    [x[x.len() - 2], x[x.len() - 1]].map(|bound| {
        let spread = ir.broadcast(bound, ty);
        ir.resize(spread, ty, ZExt)
    })
}

/// All ones, and the lowest `count` bits.
fn low_mask(ir: &mut Ir, count: Value, ty: Type) -> (Value, Value) {
    let ones = ir.int(ty, -1);
    let high = ir.apply(Shl, &[ones, count]);
    (ones, ir.apply(Xor, &[high, ones]))
}

/// `special` where `count` is `limit`, else `general`. An empty field and a full one shift by the whole width,
/// which is poison in LLVM.
fn except_at(ir: &mut Ir, count: Value, limit: u32, special: Value, general: Value) -> Value {
    let limit = ir.int(ir.ty(count), limit.into());
    let is_special = ir.icmp(IntPredicate::Eq, count, limit);
    ir.select(is_special, special, general)
}

fn insert_field(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let [offset, count] = field_bounds(ir, x, ty);
    let (ones, low) = low_mask(ir, count, ty);
    let field = ir.apply(Shl, &[low, offset]);
    let outside = ir.apply(Xor, &[field, ones]);
    let kept = ir.apply(And, &[x[0], outside]);
    let moved = ir.apply(Shl, &[x[1], offset]);
    let merged = ir.apply(Or, &[kept, moved]);
    // The bits of the inserted value beyond `count` must not reach the result.
    let allowed = ir.apply(Or, &[kept, field]);
    let general = ir.apply(And, &[merged, allowed]);
    let unless_full = except_at(ir, count, width(ty), x[1], general);
    except_at(ir, count, 0, x[0], unless_full)
}

fn extract_signed_field(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let [offset, count] = field_bounds(ir, x, ty);
    let size = ir.int(ty, width(ty).into());
    let end = ir.apply(Add, &[count, offset]);
    let above = ir.apply(Sub, &[size, end]);
    let raised = ir.apply(Shl, &[x[0], above]);
    let below = ir.apply(Add, &[offset, above]);
    let general = ir.apply(AShr, &[raised, below]);
    except_at(ir, count, 0, count, general)
}

fn extract_unsigned_field(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let [offset, count] = field_bounds(ir, x, ty);
    let (_, low) = low_mask(ir, count, ty);
    let lowered = ir.apply(LShr, &[x[0], offset]);
    let general = ir.apply(And, &[lowered, low]);
    let unless_full = except_at(ir, count, width(ty), x[0], general);
    except_at(ir, count, 0, count, unless_full)
}

fn count_zeros(ir: &mut Ir, kind: OpKind, value: Value) -> Value {
    ir.create_with(
        kind,
        &[value],
        ir.ty(value),
        &[("is_zero_poison", Attr::bool(false))],
    )
}

fn lowest_one(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let zeros = count_zeros(ir, CountTrailingZeros, x[0]);
    let none = ir.int(ty, -1);
    except_at(ir, zeros, width(ty), none, zeros)
}

fn highest_one(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let top = ir.int(ty, i64::from(width(ty)) - 1);
    let zeros = count_zeros(ir, CountLeadingZeros, x[0]);
    ir.apply(Sub, &[top, zeros])
}

fn highest_unlike_sign(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let top = ir.int(ty, i64::from(width(ty)) - 1);
    let sign = ir.apply(AShr, &[x[0], top]);
    let unlike = ir.apply(Xor, &[x[0], sign]);
    highest_one(ir, &[unlike], ty)
}
