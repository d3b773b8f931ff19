//! `--spirv-webgpu-prepare`: expands the ops that WGSL has no counterpart for.

use spv_ir::{Ir, Op, OpKind, Rewrite, Type, Value};
use spv_pass::PassDef;
use spv_pass::greedy::Greedy;
use spv_spirv as spirv;

pub(crate) static WEBGPU_PREPARE: PassDef = PassDef::new(
    "spirv-webgpu-prepare",
    "Expand the ops that WebGPU lacks",
    |cx, module| {
        Greedy::with(PATTERNS).run(cx.ir, module);
        Ok(())
    },
)
.function_by_function()
.on(spirv::Module);

const PATTERNS: &[(OpKind, Rewrite)] = &[
    (spirv::SMulExtended, expand_wide_product),
    (spirv::UMulExtended, expand_wide_product),
    (spirv::IAddCarry, expand_add_with_carry),
    (spirv::IsInf, assume_finite),
    (spirv::IsNan, assume_finite),
];

const DIGIT_BITS: i64 = 16;

/// The operands and their type, if they have 32 bits: WGSL has no other integers.
fn word_operands(ir: &Ir, op: Op) -> Option<([Value; 2], Type)> {
    let op = ir.op(op);
    let ty = op.operand_type(0);
    (ty.element_or_self().bits() == Some(32)).then(|| ([op.operand(0), op.operand(1)], ty))
}

/// Long multiplication in 16-bit digits, whose products and carries fit in 32 bits.
fn expand_wide_product(ir: &mut Ir, op: Op) -> Option<()> {
    let (operands, ty) = word_operands(ir, op)?;
    let is_signed = ir.op(op).is(spirv::SMulExtended);
    let mask = spirv::constant_int(ir, ty, (1 << DIGIT_BITS) - 1);
    let shift = spirv::constant_int(ir, ty, DIGIT_BITS);
    let low = |ir: &mut Ir, value| ir.create(spirv::BitwiseAnd, &[value, mask], ty);
    let high = |ir: &mut Ir, value| ir.create(spirv::ShiftRightLogical, &[value, shift], ty);
    let add = |ir: &mut Ir, sum: Option<Value>, value| {
        sum.map_or(value, |sum| ir.create(spirv::IAdd, &[sum, value], ty))
    };
    let [left, right] = operands.map(|value| {
        let mut digits = vec![low(ir, value), high(ir, value)];
        if is_signed {
            let extended = ir.create(spirv::ShiftRightArithmetic, &[value, shift], ty);
            digits.extend([high(ir, extended); 2]);
        }
        digits
    });
    let mut digits = [None; 4];
    for (row, &a) in left.iter().enumerate() {
        for (place, &b) in (row..digits.len()).zip(&right) {
            let product = ir.create(spirv::IMul, &[a, b], ty);
            let sum = add(ir, digits[place], product);
            digits[place] = Some(low(ir, sum));
            if let Some(next) = digits.get_mut(place + 1) {
                let carry = high(ir, sum);
                *next = Some(add(ir, *next, carry));
            }
        }
    }
    let halves = [[digits[0]?, digits[1]?], [digits[2]?, digits[3]?]].map(|[low, high]| {
        let high = ir.create(spirv::ShiftLeftLogical, &[high, shift], ty);
        ir.create(spirv::BitwiseOr, &[low, high], ty)
    });
    ir.replace_with_new(op, spirv::CompositeConstruct, &halves, &[]);
    Some(())
}

/// A sum that carries is less than either operand.
fn expand_add_with_carry(ir: &mut Ir, op: Op) -> Option<()> {
    let ([a, b], ty) = word_operands(ir, op)?;
    let one = spirv::one(ir, ty);
    let zero = spirv::zero(ir, ty);
    let sum = ir.create(spirv::IAdd, &[a, b], ty);
    let carries = ir.create(spirv::ULessThan, &[sum, a], ty.with_element(Type::I1));
    let carry = ir.create(spirv::Select, &[carries, one, zero], ty);
    ir.replace_with_new(op, spirv::CompositeConstruct, &[sum, carry], &[]);
    Some(())
}

/// WGSL lets an implementation assume that infinities and NaNs do not occur.
fn assume_finite(ir: &mut Ir, op: Op) -> Option<()> {
    if spirv::preserves_special_floats(ir.op(op)) {
        return None;
    }
    let never = spirv::zero(ir, ir.op(op).result_type(0));
    ir.replace_op(op, &[never]);
    Some(())
}
