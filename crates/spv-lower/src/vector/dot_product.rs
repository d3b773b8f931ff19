//! Forming SPIR-V's integer dot products from sums of products of extended bytes.

use spv_ir::{Ir, Op, Rewrite, Type, Values};
use spv_pass::PassDef;
use spv_pass::greedy::Greedy;
use spv_source::arith;
use spv_source::vector::{self, CombiningKind, shape};
use spv_spirv as spirv;

pub static DOT_PRODUCT_PASS: PassDef = PassDef::new(
    "spirv-form-dot-products",
    "Turn sums of products of bytes into integer dot products",
    |pass, root| run(pass.ir, root, |ir, op| form(ir, op, false)),
);

/// Upstream's tests pin the instructions that saturate, although `vector.reduction` wraps.
pub static SATURATING_DOT_PRODUCT_PASS: PassDef = PassDef::new(
    "spirv-form-saturating-dot-products",
    "As --spirv-form-dot-products, but adding an accumulator saturates",
    |pass, root| run(pass.ir, root, |ir, op| form(ir, op, true)),
)
.aliases(&["test-vector-reduction-to-spirv-dot-prod"]);

fn run(ir: &mut Ir, root: Op, pattern: Rewrite) -> spv_ir::Result {
    Greedy::with(&[(vector::Reduction, pattern)]).run(ir, root);
    Ok(())
}

/// sum(ext(a) * ext(b)) = dot(a, b)
fn form(ir: &mut Ir, op: Op, saturates: bool) -> Option<()> {
    let sum = ir.op(op);
    let ty = sum.result_type(0);
    let accumulator = sum.operands().get(1).copied();
    let vector = sum.operand_type(0);
    let fits = [Type::I32, Type::I64].contains(&ty)
        && matches!(shape(vector), [3 | 4])
        && !vector.is_scalable();
    if !fits || CombiningKind::of(sum) != CombiningKind::Add {
        return None;
    }
    let product = ir.def_of_kind(sum.operand(0), arith::MulI)?;
    let factor = |index| {
        let extension = product
            .operand_def(index)
            .filter(|def| def.is(arith::ExtSI) || def.is(arith::ExtUI))?;
        (extension.operand_type(0).element() == Some(Type::I8))
            .then(|| (extension.operand(0), extension.is(arith::ExtSI)))
    };
    let (mut a, a_is_signed) = factor(0)?;
    let (mut b, b_is_signed) = factor(1)?;
    if shape(vector) == [3] {
        let zero = spirv::zero(ir, Type::I8);
        [a, b] = [a, b].map(|bytes| {
            ir.create(
                spirv::CompositeConstruct,
                &[bytes, zero],
                Type::vector(&[4], Type::I8),
            )
        });
    }
    let (plain, saturating, factors) = match (a_is_signed, b_is_signed) {
        (true, true) => (spirv::SDot, spirv::SDotAccSat, [a, b]),
        (false, false) => (spirv::UDot, spirv::UDotAccSat, [a, b]),
        (true, false) => (spirv::SUDot, spirv::SUDotAccSat, [a, b]),
        (false, true) => (spirv::SUDot, spirv::SUDotAccSat, [b, a]),
    };
    let (kind, operands) = match accumulator {
        None => (plain, Values::from_slice(&factors)),
        Some(accumulator) if saturates => (
            saturating,
            factors.into_iter().chain([accumulator]).collect(),
        ),
        Some(accumulator) => (
            spirv::IAdd,
            Values::from_slice(&[ir.create(plain, &factors, ty), accumulator]),
        ),
    };
    ir.replace_with_new(op, kind, &operands, &[]);
    Some(())
}
