//! Arithmetic, comparisons, logic and casts.

use super::composites::{broadcast, reduce, with_member};
use super::vocabulary::{self, width};
use super::*;
use crate::dialect::{FloatPredicate as F, IntPredicate as I};

patterns! {
    IAdd => direct(Add);
    ISub => direct(Sub);
    IMul => direct(Mul);
    SDiv => direct(SDiv);
    UDiv => direct(UDiv);
    SRem => direct(SRem);
    UMod => direct(URem);
    SMod => formula(|x, _| signed_modulo(x[0], x[1]));
    SNegate => formula(|x, _| -x[0]);
    IAddCarry => formula(add_with_carry);
    ISubBorrow => formula(|x, ty| pair(ty, x[0] - x[1], x[0].below_unsigned(x[1])));
    SMulExtended => formula(|x, ty| pair(ty, x[0] * x[1], x[0].mul_high(x[1], true)));
    UMulExtended => formula(|x, ty| pair(ty, x[0] * x[1], x[0].mul_high(x[1], false)));
    FAdd => direct(FAdd);
    FSub => direct(FSub);
    FMul => direct(FMul);
    FDiv => direct(FDiv);
    FRem => direct(FRem);
    FMod => formula(|x, _| float_modulo(x[0], x[1]));
    FNegate => direct(FNeg);
    VectorTimesScalar => formula(|x, ty| x[0] * broadcast(x[1], ty));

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
    IsNan => formula(|x, _| vocabulary::compare_floats(F::Uno, x[0], x[0]));
    IsInf => formula(|x, _| x[0].abs().equals(f64::INFINITY));
    IsFinite => formula(|x, _| x[0].abs().below(f64::INFINITY));
    Any => formula(|x, _| reduce(Or, x[0]));
    All => formula(|x, _| reduce(And, x[0]));
    Select => direct(Select);

    ConvertFToS => direct(FpToSi);
    ConvertFToU => direct(FpToUi);
    ConvertSToF => direct(SiToFp);
    ConvertUToF => direct(UiToFp);
    SConvert => formula(|x, ty| x[0].resize(ty.element_or_self(), true));
    UConvert => formula(|x, ty| x[0].resize(ty.element_or_self(), false));
    FConvert => formula(resize_float);
    ConvertPtrToU => direct(PtrToInt);
    ConvertUToPtr => direct(IntToPtr);
    Bitcast, PtrCastToGeneric, GenericCastToPtr => reinterpret();
    CopyObject, KhrExpect => formula(|x, _| x[0]);
}

fn compare_ints(cx: &mut Cx, op: Op, x: &[Value], predicate: I) -> Converted {
    cx.replace_with_new(op, ICmp, x, &[("predicate", predicate.attr())])
}

fn compare_floats(cx: &mut Cx, op: Op, x: &[Value], predicate: F) -> Converted {
    cx.replace_with_new(op, FCmp, x, &[("predicate", predicate.attr())])
}

/// The remainder, moved by one divisor if its sign is not the divisor's.
fn signed_modulo<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let remainder = a.binary(SRem, b);
    let zero = a.int(0);
    let is_off = (remainder ^ b).below(zero) & remainder.differs(zero);
    remainder.unless(is_off, remainder + b)
}

fn float_modulo<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let remainder = a.binary(FRem, b);
    let zero = a.float(0.0);
    let is_off = (remainder.below(zero) ^ b.below(zero)) & remainder.differs(zero);
    remainder.unless(is_off, remainder + b)
}

/// The struct of an op with two results. `high` takes the width of `low`.
fn pair<'a>(ty: Type, low: Val<'a>, high: Val<'a>) -> Val<'a> {
    let high = high.resize(low.element(), false);
    let blank = low.builder.op(Poison, &[], ty);
    with_member(with_member(blank, &[0], low), &[1], high)
}

fn add_with_carry<'a>(x: &[Val<'a>], ty: Type) -> Val<'a> {
    let sum = x[0] + x[1];
    pair(ty, sum, sum.below_unsigned(x[0]))
}

fn resize_float<'a>(x: &[Val<'a>], ty: Type) -> Val<'a> {
    // f32 holds both of two formats of one width, such as f16 and bf16.
    let value = if x[0].width() == width(ty) {
        x[0].reformat(Type::F32)
    } else {
        x[0]
    };
    value.reformat(ty.element_or_self())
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
