//! `--spirv-adapt-to-webgpu`. wgpu reads a binary with naga, which knows only what WGSL can say.

use spv_grammar::BuiltIn;
use spv_ir::{Attr, Ir, Op, OpKind, OpRef, Result, Sign, Type, TypeKind, Value, Values};
use spv_pass::{PassContext, PassDef};
use spv_spirv::{self as spirv, ArrayType, BuiltInVariables};

pub static ADAPT: PassDef = PassDef::new(
    "spirv-adapt-to-webgpu",
    "Say signs by types, and hide exact float arithmetic, infinities and NaNs from WebGPU's compilers",
    adapt,
)
.on(spirv::Module);

/// The ops that naga takes for unsigned unless their integers have a signed type.
const SIGNED: [OpKind; 9] = [
    spirv::BitFieldSExtract,
    spirv::ConvertFToS,
    spirv::ConvertSToF,
    spirv::GlSAbs,
    spirv::GlSMax,
    spirv::GlSMin,
    spirv::SDiv,
    spirv::SNegate,
    spirv::ShiftRightArithmetic,
];

fn adapt(cx: &mut PassContext, module: Op) -> Result {
    let ir = &mut *cx.ir;
    let mut built_ins = BuiltInVariables::default();
    for function in ir.op(module).find_all(|op| op.is(spirv::Func)) {
        for op in ir.op(function).find_all(|op| SIGNED.contains(&op.kind())) {
            give_signed_types(ir, op);
        }
        for table in ir.op(function).find_all(is_table_of_special_floats) {
            hold_as_bits(ir, table);
        }

        let needs_hiding = |op: OpRef| {
            op.attr(spirv::NO_CONTRACTION).is_some()
                || op.is(spirv::Constant) && !op.is_unused() && is_special(op.required("value"))
        };
        let hidden = ir.op(function).find_all(needs_hiding);
        if let Some(entry) = ir.op(function).entry(0).filter(|_| !hidden.is_empty()) {
            ir.set_position(ir.start_of(entry));
            let zero = unknown_zero(ir, &mut built_ins);
            hidden.into_iter().for_each(|op| hide(ir, op, zero));
        }
    }
    Ok(())
}

fn bitcast(ir: &mut Ir, value: Value, element: Type) -> Value {
    let ty = ir.ty(value).with_element(element);
    ir.create(spirv::Bitcast, &[value], ty)
}

/// Has the users of the result of `op` take what `convert` builds after it.
fn convert_result(ir: &mut Ir, op: Op, convert: impl FnOnce(&mut Ir, Value) -> Value) {
    let result = ir.op(op).result(0);
    let uses = Vec::from_iter(ir.uses(result));
    ir.set_position(ir.after(op));
    let converted = convert(ir, result);
    for used in uses {
        ir.set_operand(used.op, used.index, converted);
    }
}

/// Gives the result of `op` elements of type `element`, and its users the same bits as before.
fn retype_result(ir: &mut Ir, op: Op, element: Type) {
    let old = ir.op(op).result_type(0);
    convert_result(ir, op, |ir, result| {
        ir.set_type(result, old.with_element(element));
        bitcast(ir, result, old.element_or_self())
    });
}

fn give_signed_types(ir: &mut Ir, op: Op) {
    let signed = Type::new(TypeKind::Int {
        bits: 32,
        sign: Sign::Signed,
    });
    ir.build_at(op);
    for (index, operand) in Values::from_slice(ir.op(op).operands())
        .into_iter()
        .enumerate()
    {
        if ir.ty(operand).element_or_self() == Type::I32 {
            let cast = bitcast(ir, operand, signed);
            ir.set_operand(op, index, cast);
        }
    }
    if ir.op(op).result_type(0).element_or_self() == Type::I32 {
        retype_result(ir, op, signed);
    }
}

/// Whether a constant holds an infinity or a NaN, which WGSL has no literal for.
fn is_special(value: Attr) -> bool {
    let is_special = |bits: u64| !f32::from_bits(bits as u32).is_finite();
    match value.ty() {
        Some(ty) if ty.element_or_self() != Type::F32 => false,
        _ if value.is_dense() => value.element_bits().any(is_special),
        _ => value.as_f64().is_some_and(|number| !number.is_finite()),
    }
}

/// `ty`, or the pointer to it, with words in place of its floats.
fn with_words(ty: Type) -> Type {
    if let Some((pointee, storage)) = spirv::pointee(ty).zip(spirv::storage_class(ty)) {
        return spirv::pointer_type(with_words(pointee), storage);
    }
    match ty.get::<ArrayType>() {
        Some(array) => spirv::array_type(with_words(array.element), array.count, array.stride),
        None => ty.with_element(Type::I32),
    }
}

/// Builds the bits of the float constant `op`.
fn bits_of_constant(ir: &mut Ir, op: Op) -> Value {
    let value = ir.op(op).required("value");
    let ty = value.ty().unwrap_or(Type::F32).with_element(Type::I32);
    let bits = match value.as_bits() {
        Some(bits) => Attr::from_bits(ty, bits),
        None => Attr::dense_from_bits(ty, value.element_bits()),
    };
    spirv::constant(ir, bits, with_words(ir.op(op).result_type(0)))
}

fn is_table_of_special_floats(op: OpRef) -> bool {
    op.is(spirv::Variable) && !op.operands().is_empty() && op.constant(0).is_some_and(is_special)
}

/// Makes a table of words out of the variable `table`, which is only read, element by element.
fn hold_as_bits(ir: &mut Ir, table: Op) {
    let initializer = ir
        .def(ir.op(table).operand(0))
        .expect("it is a constant")
        .id;
    ir.build_at(table);
    let bits = bits_of_constant(ir, initializer);
    ir.set_operand(table, 0, bits);
    let mut pending = vec![table];
    while let Some(op) = pending.pop() {
        let result = ir.op(op).result(0);
        if ir.op(op).is(spirv::Load) {
            retype_result(ir, op, Type::I32);
        } else {
            ir.set_type(result, with_words(ir.ty(result)));
            pending.extend(ir.users(result).map(|user| user.id));
        }
    }
}

/// A zero that no compiler can know to be one: WebGPU allows 65,535 blocks along an axis, but drivers up to 2^31 - 1.
fn unknown_zero(ir: &mut Ir, built_ins: &mut BuiltInVariables) -> Value {
    let grid = built_ins.load(ir, BuiltIn::NumWorkgroups, Type::I32);
    let grid = grid.expect("the pass runs on a module");
    let blocks = ir.create_with(
        spirv::CompositeExtract,
        &[grid],
        Type::I32,
        &[spirv::member_path(0)],
    );
    let shift = spirv::constant_int(ir, Type::I32, 30);
    ir.create(spirv::ShiftRightLogical, &[blocks, shift], Type::I32)
}

/// Adds `zero` to the bits of the floats that `op` gives. naga does not know `NoContraction`, and nothing else keeps a driver
/// from fusing or reordering.
fn hide(ir: &mut Ir, op: Op, zero: Value) {
    ir.remove_attr(op, spirv::NO_CONTRACTION);
    convert_result(ir, op, |ir, result| {
        let bits = match ir.op(op).is(spirv::Constant) {
            true => bits_of_constant(ir, op),
            false => bitcast(ir, result, Type::I32),
        };
        let ty = ir.ty(bits);
        let zeros = match ty.element_count().filter(|_| ty.is_vector()) {
            Some(lanes) => ir.create(spirv::CompositeConstruct, &vec![zero; lanes as usize], ty),
            None => zero,
        };
        let hidden = ir.create(spirv::BitwiseOr, &[bits, zeros], ty);
        bitcast(ir, hidden, Type::F32)
    });
}
