//! How the builder of expressions speaks `arith` and `math`.

use spv_ir::expr::{Comparison, Val, Vocabulary, Word};
use spv_ir::{Attr, Ir, Position, Type, Value, Values};
use spv_source::arith::{self, CmpFPredicate, CmpIPredicate};
use spv_source::{math, scf};

pub(super) struct Source;

impl Vocabulary for Source {
    fn constant(&self, ir: &mut Ir, value: Attr, ty: Type) -> Value {
        ir.create_nullary(arith::Constant, value, ty)
    }

    fn spell<'a>(&self, word: Word, operands: &[Val<'a>], ty: Type) -> Val<'a> {
        let first = operands[0];
        let is_float = first.element().is_float();
        let by_type = |int, float| if is_float { float } else { int };
        let kind = match word {
            Word::Add => by_type(arith::AddI, arith::AddF),
            Word::Sub => by_type(arith::SubI, arith::SubF),
            Word::Mul => by_type(arith::MulI, arith::MulF),
            Word::Div => by_type(arith::DivSI, arith::DivF),
            Word::Neg if is_float => arith::NegF,
            Word::Neg => return first.int(0) - first,
            Word::And => arith::AndI,
            Word::Or => arith::OrI,
            Word::Xor => arith::XOrI,
            Word::Not => return first ^ -1,
            Word::Shl => arith::ShLI,
            Word::Shr => arith::ShRUI,
            Word::Sar => arith::ShRSI,
            Word::Abs => by_type(math::AbsI, math::AbsF),
            Word::Floor => math::Floor,
            Word::Sqrt => math::Sqrt,
            Word::Exp => math::Exp,
            Word::Compare(comparison) => return compare(comparison, first, operands[1], ty),
            Word::Select => arith::Select,
            Word::Bitcast => arith::Bitcast,
            Word::Resize { signed } => {
                match (first.element().bits(), ty.element_or_self().bits()) {
                    (Some(from), Some(to)) if to < from => by_type(arith::TruncI, arith::TruncF),
                    (Some(_), Some(_)) if signed => by_type(arith::ExtSI, arith::ExtF),
                    (Some(_), Some(_)) => arith::ExtUI,
                    _ if signed => arith::IndexCast,
                    _ => arith::IndexCastUI,
                }
            }
            Word::ToFloat { signed: true } => arith::SIToFP,
            Word::ToFloat { signed: false } => arith::UIToFP,
            Word::ToInt => arith::FPToSI,
        };
        first.builder.op_on(kind, operands, ty)
    }

    fn mul_high<'a>(&self, a: Val<'a>, b: Val<'a>, signed: bool) -> Val<'a> {
        let kind = if signed {
            arith::MulSIExtended
        } else {
            arith::MulUIExtended
        };
        let builder = a.builder;
        let op = builder
            .edit()
            .create_op(kind, &[a.value, b.value], &[a.ty; 2], &[]);
        let high = builder.ir().op(op).result(1);
        builder.val(high)
    }

    fn branch<'a>(&self, condition: Val<'a>, usual: &mut [Val<'a>], rare: &dyn Fn(&mut [Val<'a>])) {
        let builder = condition.builder;
        let types = Vec::from_iter(usual.iter().map(|value| value.ty));
        let op = builder
            .edit()
            .create_op(scf::If, &[condition.value], &types, &[]);
        for (region, is_rare) in [true, false].into_iter().enumerate() {
            let block = builder.edit().add_block_to(op, region, &[]);
            builder.at(Position::End(block), || {
                let mut results = usual.to_vec();
                if is_rare {
                    rare(&mut results);
                }
                let results = Values::from_iter(results.iter().map(|result| result.value));
                builder.edit().create_op(scf::Yield, &results, &[], &[]);
            });
        }
        for (index, value) in usual.iter_mut().enumerate() {
            let result = builder.ir().op(op).result(index);
            *value = builder.val(result);
        }
    }
}

fn compare<'a>(comparison: Comparison, lhs: Val<'a>, rhs: Val<'a>, ty: Type) -> Val<'a> {
    let (int, float) = match comparison {
        Comparison::Equal => (CmpIPredicate::Eq, CmpFPredicate::Oeq),
        Comparison::NotEqual => (CmpIPredicate::Ne, CmpFPredicate::One),
        Comparison::Less => (CmpIPredicate::Slt, CmpFPredicate::Olt),
        Comparison::Greater => (CmpIPredicate::Sgt, CmpFPredicate::Ogt),
        Comparison::UnsignedLess => (CmpIPredicate::Ult, CmpFPredicate::Olt),
    };
    let (kind, predicate) = if lhs.element().is_float() {
        (arith::CmpF, float.attr())
    } else {
        (arith::CmpI, int.attr())
    };
    lhs.builder.op_with(
        kind,
        &[lhs.value, rhs.value],
        ty,
        &[("predicate", predicate)],
    )
}
