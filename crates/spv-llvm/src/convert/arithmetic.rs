//! Arithmetic, comparisons, logic and casts.

use super::build::width;
use super::*;
use crate::{FloatPredicate as F, IntPredicate as I};

patterns! {
    IAdd => direct(Add);
    ISub => direct(Sub);
    IMul => direct(Mul);
    SDiv => direct(SDiv);
    UDiv => direct(UDiv);
    SRem => direct(SRem);
    UMod => direct(URem);
    SMod => formula(signed_modulo);
    SNegate => formula(negate);
    IAddCarry => formula(add_with_carry);
    ISubBorrow => formula(subtract_with_borrow);
    SMulExtended => multiply_extended(SExt);
    UMulExtended => multiply_extended(ZExt);
    FAdd => direct(FAdd);
    FSub => direct(FSub);
    FMul => direct(FMul);
    FDiv => direct(FDiv);
    FRem => direct(FRem);
    FMod => formula(float_modulo);
    FNegate => direct(FNeg);
    VectorTimesScalar => formula(scale);

    IEqual, LogicalEqual, PtrEqual => compare_ints(I::Eq);
    INotEqual, LogicalNotEqual, PtrNotEqual => compare_ints(I::Ne);
    SLessThan => compare_ints(I::Slt);
    SLessThanEqual => compare_ints(I::Sle);
    SGreaterThan => compare_ints(I::Sgt);
    SGreaterThanEqual => compare_ints(I::Sge);
    ULessThan => compare_ints(I::Ult);
    ULessThanEqual => compare_ints(I::Ule);
    UGreaterThan => compare_ints(I::Ugt);
    UGreaterThanEqual => compare_ints(I::Uge);
    FOrdEqual => compare_floats(F::Oeq);
    FOrdNotEqual, LessOrGreater => compare_floats(F::One);
    FOrdLessThan => compare_floats(F::Olt);
    FOrdLessThanEqual => compare_floats(F::Ole);
    FOrdGreaterThan => compare_floats(F::Ogt);
    FOrdGreaterThanEqual => compare_floats(F::Oge);
    FUnordEqual => compare_floats(F::Ueq);
    FUnordNotEqual => compare_floats(F::Une);
    FUnordLessThan => compare_floats(F::Ult);
    FUnordLessThanEqual => compare_floats(F::Ule);
    FUnordGreaterThan => compare_floats(F::Ugt);
    FUnordGreaterThanEqual => compare_floats(F::Uge);
    Ordered => compare_floats(F::Ord);
    Unordered => compare_floats(F::Uno);
    IsNan => formula(|ir, x, _| ir.fcmp(F::Uno, x[0], x[0]));
    IsInf => compare_with_infinity(F::Oeq);
    IsFinite => compare_with_infinity(F::Olt);
    Any => formula(|ir, x, _| ir.reduce(Or, x[0]));
    All => formula(|ir, x, _| ir.reduce(And, x[0]));
    Select => direct(Select);

    ConvertFToS => direct(FpToSi);
    ConvertFToU => direct(FpToUi);
    ConvertSToF => direct(SiToFp);
    ConvertUToF => direct(UiToFp);
    SConvert => formula(|ir, x, ty| ir.resize(x[0], ty, SExt));
    UConvert => formula(|ir, x, ty| ir.resize(x[0], ty, ZExt));
    FConvert => formula(resize_float);
    ConvertPtrToU => direct(PtrToInt);
    ConvertUToPtr => direct(IntToPtr);
    Bitcast, PtrCastToGeneric, GenericCastToPtr => reinterpret();
    CopyObject, KhrExpect => formula(|_, x, _| x[0]);
}

fn compare_ints(cx: &mut Cx, op: Op, x: &[Value], predicate: I) -> Converted {
    cx.replace_with_new(op, ICmp, x, &[("predicate", predicate.attr())])
}

fn compare_floats(cx: &mut Cx, op: Op, x: &[Value], predicate: F) -> Converted {
    cx.replace_with_new(op, FCmp, x, &[("predicate", predicate.attr())])
}

fn compare_with_infinity(cx: &mut Cx, op: Op, x: &[Value], predicate: F) -> Converted {
    let magnitude = cx.ir.apply(FAbs, x);
    let infinity = cx.ir.float(cx.ir.ty(magnitude), f64::INFINITY);
    compare_floats(cx, op, &[magnitude, infinity], predicate)
}

fn negate(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let zero = ir.int(ty, 0);
    ir.apply(Sub, &[zero, x[0]])
}

fn scale(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let factor = ir.broadcast(x[1], ty);
    ir.apply(FMul, &[x[0], factor])
}

/// The remainder, moved by one divisor if its sign is not the divisor's.
fn signed_modulo(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let remainder = ir.apply(SRem, x);
    let zero = ir.int(ty, 0);
    let signs = ir.apply(Xor, &[remainder, x[1]]);
    let tests = [
        ir.icmp(I::Slt, signs, zero),
        ir.icmp(I::Ne, remainder, zero),
    ];
    let is_off = ir.apply(And, &tests);
    let moved = ir.apply(Add, &[remainder, x[1]]);
    ir.select(is_off, moved, remainder)
}

fn float_modulo(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let remainder = ir.apply(FRem, x);
    let zero = ir.float(ty, 0.0);
    let signs = [remainder, x[1]].map(|value| ir.fcmp(F::Olt, value, zero));
    let tests = [ir.apply(Xor, &signs), ir.fcmp(F::One, remainder, zero)];
    let is_off = ir.apply(And, &tests);
    let moved = ir.apply(FAdd, &[remainder, x[1]]);
    ir.select(is_off, moved, remainder)
}

/// The struct of an op with two results. `high` takes the width of `low`.
fn pair(ir: &mut Ir, ty: Type, low: Value, high: Value) -> Value {
    let high = ir.resize(high, ir.ty(low), ZExt);
    let blank = ir.create(Poison, &[], ty);
    let half = ir.with_member(blank, &[0], low);
    ir.with_member(half, &[1], high)
}

fn add_with_carry(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let sum = ir.apply(Add, x);
    let carry = ir.icmp(I::Ult, sum, x[0]);
    pair(ir, ty, sum, carry)
}

fn subtract_with_borrow(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let difference = ir.apply(Sub, x);
    let borrow = ir.icmp(I::Ult, x[0], x[1]);
    pair(ir, ty, difference, borrow)
}

/// The upper half of the full product.
pub(super) fn multiply_high(ir: &mut Ir, x: &[Value], extend: OpKind) -> Value {
    let ty = ir.ty(x[0]);
    let wide = ty.with_element(Type::int(2 * width(ty)));
    let factors = [x[0], x[1]].map(|factor| ir.create(extend, &[factor], wide));
    let product = ir.apply(Mul, &factors);
    let half = ir.int(wide, width(ty).into());
    let high = ir.apply(LShr, &[product, half]);
    ir.create(Trunc, &[high], ty)
}

fn multiply_extended(cx: &mut Cx, op: Op, x: &[Value], extend: OpKind) -> Converted {
    formula(cx, op, x, |ir, x, ty| {
        let low = ir.apply(Mul, x);
        let high = multiply_high(ir, x, extend);
        pair(ir, ty, low, high)
    })
}

fn resize_float(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let mut value = x[0];
    // f32 holds both of two formats of one width, such as f16 and bf16.
    if width(ir.ty(value)) == width(ty) {
        value = ir.create(FpExt, x, ty.with_element(Type::F32));
    }
    ir.create(
        if width(ir.ty(value)) < width(ty) {
            FpExt
        } else {
            FpTrunc
        },
        &[value],
        ty,
    )
}

fn reinterpret(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let from = cx.ir.ty(x[0]);
    let to = cx.result_type(op)?;
    require!(
        is_pointer(from) == is_pointer(to),
        "LLVM has no bitcast of a pointer; use ConvertPtrToU or ConvertUToPtr"
    );
    match is_pointer(to) {
        true if from == to => cx.replace(op, x),
        true => direct(cx, op, x, AddrSpaceCast),
        false => direct(cx, op, x, Bitcast),
    }
}
