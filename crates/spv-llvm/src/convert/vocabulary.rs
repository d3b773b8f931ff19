//! How the builder of expressions speaks LLVM.

use spv_ir::expr::{Comparison, Operand, Vocabulary, Word};

use super::*;
use crate::dialect::{FloatPredicate as F, IntPredicate as I};

pub(super) struct Llvm;

impl Vocabulary for Llvm {
    fn constant(&self, ir: &mut Ir, value: Attr, ty: Type) -> Value {
        ir.create_nullary(Constant, value, ty)
    }

    fn spell<'a>(&self, word: Word, operands: &[Val<'a>], ty: Type) -> Val<'a> {
        let first = operands[0];
        let is_float = first.element().is_float();
        let by_type = |int, float| if is_float { float } else { int };
        let kind = match word {
            Word::Add => by_type(Add, FAdd),
            Word::Sub => by_type(Sub, FSub),
            Word::Mul => by_type(Mul, FMul),
            Word::Div => by_type(SDiv, FDiv),
            Word::Neg if is_float => FNeg,
            Word::Neg => return first.int(0) - first,
            Word::And => And,
            Word::Or => Or,
            Word::Xor => Xor,
            Word::Not => return first ^ -1,
            Word::Shl => Shl,
            Word::Shr => LShr,
            Word::Sar => AShr,
            Word::Abs if is_float => FAbs,
            Word::Abs => return never_poison(Abs, "is_int_min_poison", first),
            Word::Floor => Floor,
            Word::Sqrt => Sqrt,
            Word::Exp => Exp,
            Word::Compare(comparison) => return compare(comparison, first, operands[1]),
            Word::Select => Select,
            Word::Bitcast => Bitcast,
            Word::Resize { .. } if width(ty) < first.width() => by_type(Trunc, FpTrunc),
            Word::Resize { signed: true } => by_type(SExt, FpExt),
            Word::Resize { signed: false } => ZExt,
            Word::ToFloat { signed: true } => SiToFp,
            Word::ToFloat { signed: false } => UiToFp,
            Word::ToInt => FpToSi,
        };
        first.builder.op_on(kind, operands, ty)
    }
}

fn compare<'a>(comparison: Comparison, lhs: Val<'a>, rhs: Val<'a>) -> Val<'a> {
    let (int, float) = match comparison {
        Comparison::Equal => (I::Eq, F::Oeq),
        Comparison::NotEqual => (I::Ne, F::One),
        Comparison::Less => (I::Slt, F::Olt),
        Comparison::Greater => (I::Sgt, F::Ogt),
        Comparison::UnsignedLess => (I::Ult, F::Olt),
    };
    if lhs.element().is_float() {
        return compare_floats(float, lhs, rhs);
    }
    let bools = lhs.ty.with_element(Type::I1);
    let attrs = [("predicate", int.attr())];
    lhs.builder
        .op_with(ICmp, &[lhs.value, rhs.value], bools, &attrs)
}

pub(super) fn compare_floats<'a>(predicate: F, lhs: Val<'a>, rhs: impl Operand<'a>) -> Val<'a> {
    let operands = [lhs.value, rhs.beside(lhs).value];
    let bools = lhs.ty.with_element(Type::I1);
    lhs.builder
        .op_with(FCmp, &operands, bools, &[("predicate", predicate.attr())])
}

/// An intrinsic whose `flag` would make one operand poison.
pub(super) fn never_poison<'a>(kind: OpKind, flag: &'static str, x: Val<'a>) -> Val<'a> {
    x.builder
        .op_with(kind, &[x.value], x.ty, &[(flag, Attr::bool(false))])
}

/// An `i32` constant.
pub(super) fn word(ir: &mut Ir, value: i64) -> Value {
    Builder::new(ir, &Llvm).int(Type::I32, value).value
}

/// The width of a number, or of each lane of a vector.
pub(super) fn width(ty: Type) -> u32 {
    ty.element_or_self().constant_bits()
}
