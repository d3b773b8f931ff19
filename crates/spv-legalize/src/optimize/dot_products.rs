//! Turns the sum of the products of two words' bytes into one instruction.

use rustc_hash::FxHashMap;
use spv_grammar::PackedVectorFormat;
use spv_ir::{IdMap, Ir, Op, OpRef, Type, Value};
use spv_source::arith::{self, BinaryOp, CastOp};
use spv_spirv::{self as spirv, EnumAttr};

use super::erase_with_operands;

/// A word, and how its bytes are extended.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Bytes {
    is_unsigned: bool,
    word: Value,
}

/// `value` as an extended byte of a word, with the number of that byte.
fn as_byte(ir: &Ir, value: Value) -> Option<(Bytes, usize)> {
    let extension = ir.def(value)?;
    let is_unsigned = extension.is(arith::ExtUI);
    if !is_unsigned && !extension.is(arith::ExtSI) {
        return None;
    }
    let low = CastOp::new(ir.def_of_kind(CastOp::new(extension).input(), arith::TruncI)?);
    if low.from() != Type::I32 || low.to() != Type::I8 {
        return None;
    }
    let shifted = ir.def_of_kind(low.input(), arith::ShRUI).map(BinaryOp::new);
    let (word, number) = match shifted.map(|it| (it.lhs(), ir.constant_int(it.rhs()))) {
        Some((word, Some(bits @ (8 | 16 | 24)))) => (word, bits as usize / 8),
        _ => (low.input(), 0),
    };
    Some((Bytes { is_unsigned, word }, number))
}

/// `op` as the product of the same byte of two words, with the number of that byte. A signed word comes first.
fn as_product(op: OpRef) -> Option<([Bytes; 2], usize)> {
    let product = op.is(arith::MulI).then(|| BinaryOp::new(op))?;
    let (lhs, number) = as_byte(op.ir, product.lhs())?;
    let (rhs, other) = as_byte(op.ir, product.rhs())?;
    (number == other && op.result_type(0) == Type::I32)
        .then_some(([lhs.min(rhs), lhs.max(rhs)], number))
}

/// Sums wrap, so their terms may be grouped in any way: one of four products becomes their sum, and the others zero.
pub fn form_dot_products(ir: &mut Ir, kernel: Op) {
    // Going backwards, learn the whole sum that each value is a term of, and nothing else.
    let ops = ir
        .op(kernel)
        .find_all(|op| op.is(arith::AddI) || op.is(arith::MulI));
    let mut sums = IdMap::<Value, Option<Op>>::default();
    let mut partial = FxHashMap::<(Op, [Bytes; 2]), [Option<Op>; 4]>::default();
    let mut complete = Vec::new();
    for op in ops.into_iter().rev().map(|op| ir.op(op)) {
        let sum = sums.get(op.result(0));
        if op.is(arith::AddI) {
            for &term in op.operands().iter().filter(|&&term| ir.has_one_use(term)) {
                sums.set(term, sum.or(Some(op.id)));
            }
        } else if let Some(sum) = sum
            && let Some((factors, number)) = as_product(op)
        {
            let products = partial.entry((sum, factors)).or_default();
            products[number] = Some(op.id);
            if let [Some(a), Some(b), Some(c), Some(d)] = *products {
                *products = [None; 4];
                complete.push([a, b, c, d]);
            }
        }
    }

    for [first, others @ ..] in complete {
        let ([lhs, rhs], _) = as_product(ir.op(first)).expect("it was chosen for that");
        let kind = match (lhs.is_unsigned, rhs.is_unsigned) {
            (false, false) => spirv::SDot,
            (false, true) => spirv::SUDot,
            (true, _) => spirv::UDot,
        };
        ir.build_at(first);
        let format = (
            "format",
            PackedVectorFormat::PackedVectorFormat4x8Bit.attr(),
        );
        let dot = ir.create_with(kind, &[lhs.word, rhs.word], Type::I32, &[format]);
        replace(ir, first, dot);
        for product in others {
            ir.build_at(product);
            let zero = arith::int_constant(ir, Type::I32, 0);
            replace(ir, product, zero);
        }
    }
}

fn replace(ir: &mut Ir, product: Op, value: Value) {
    ir.replace_uses(ir.op(product).result(0), value);
    erase_with_operands(ir, product);
}
