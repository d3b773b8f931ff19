//! The scalars that an element consists of, and their bits in memory.

use smallvec::smallvec;
use spv_ir::{Attr, CloneMap, DenseResource, Ir, Op, OpKind, OpRef, Type, TypeKind, Value, Values};
use spv_source::vector::lane_count;
use spv_source::{arith, complex, memref};

use crate::Code;

/// The type of the scalars of a vector, a complex number or a scalar, and how many it has.
pub fn scalars_of(element: Type) -> (Type, usize) {
    match *element.kind() {
        TypeKind::Complex(part) => (part, 2),
        _ => (element.element_or_self(), lane_count(element)),
    }
}

/// The lanes of a vector, the parts of a complex number, or a scalar itself.
pub fn split_scalars(c: &Code, element: Value) -> Values {
    match *c.ty(element).kind() {
        TypeKind::Complex(part) => smallvec![
            c.create(complex::Re, &[element], part),
            c.create(complex::Im, &[element], part)
        ],
        _ => c.split_lanes(element),
    }
}

/// The element of type `ty` that consists of `scalars`.
pub fn join_scalars(c: &Code, scalars: &[Value], ty: Type) -> Value {
    match ty.kind() {
        TypeKind::Complex(_) => c.create(complex::Create, scalars, ty),
        _ => c.join_lanes(scalars, ty),
    }
}

/// The bytes that a scalar takes in a table or in a view of bytes: the least power of two that holds it.
pub fn storage_bytes(scalar: Type) -> usize {
    scalar.dense_size().next_power_of_two()
}

/// The scalars of type `ty` that have the bits of `scalars`, the first in the lowest bits.
pub fn regroup_bits(c: &Code, scalars: &[Value], ty: Type) -> Values {
    let from = c.ty(scalars[0]).constant_bits();
    let to = ty.constant_bits();
    let bits = Values::from_iter(
        scalars
            .iter()
            .map(|&scalar| c.bitcast(scalar, Type::int(from))),
    );
    let whole = Type::int(to);
    // Each result takes its bits from the sources that overlap it.
    let result = |start: u32| {
        let piece = |at: u32| match (at * from).checked_sub(start) {
            Some(0) => c.resize(bits[at as usize], whole),
            Some(up) => c.shl(c.resize(bits[at as usize], whole), i64::from(up)),
            None => c.resize(
                c.shr(bits[at as usize], i64::from(start - at * from)),
                whole,
            ),
        };
        let sources = start / from..(start + to).div_ceil(from);
        let joined = sources.map(piece).reduce(|low, high| c.or(low, high))?;
        Some(c.bitcast(joined, ty))
    };
    let starts = (0..bits.len() as u32 * from).step_by(to as usize);
    starts.filter_map(result).collect()
}

/// The value of type `ty` that the `arith` op `combine` ignores.
pub fn identity(combine: OpKind, ty: Type) -> Attr {
    use arith::{AddF, AndI, MaxSI, MaximumF, MinSI, MinUI, MinimumF, MulF, MulI};
    let least = i64::MIN >> (64 - ty.constant_bits().clamp(1, 64));
    match combine {
        _ if combine == AddF => Attr::float(ty, -0.0),
        _ if combine == MulF => Attr::float(ty, 1.0),
        _ if combine == MaximumF => Attr::float(ty, f64::NEG_INFINITY),
        _ if combine == MinimumF => Attr::float(ty, f64::INFINITY),
        _ if ty.is_float() => Attr::float(ty, f64::NAN),
        _ if combine == MulI => Attr::int(ty, 1),
        _ if combine == AndI || combine == MinUI => Attr::int(ty, -1),
        _ if combine == MaxSI => Attr::int(ty, least),
        _ if combine == MinSI => Attr::int(ty, !least),
        _ => Attr::int(ty, 0),
    }
}

/// `value`, with the elements of a `dense_resource` in its place.
pub fn dense_elements(value: Attr) -> Result<Attr, &'static str> {
    const ALIGNMENT_BYTES: usize = 4;
    let Some(dense) = value.get::<DenseResource>() else {
        return Ok(value);
    };
    let blob = dense.resource.blob();
    let bytes = blob.as_ref().and_then(|blob| blob.get(ALIGNMENT_BYTES..));
    let bytes = bytes.ok_or("could not find resource blob")?;
    let size = dense.ty.element_or_self().dense_size();
    let whole = dense
        .ty
        .element_count()
        .and_then(|count| count.checked_mul(size as u64));
    if whole != Some(bytes.len() as u64) && bytes.len() != size {
        return Err("resource is not a valid buffer");
    }
    Ok(Attr::dense_from_bytes(dense.ty, bytes))
}

/// Atomically replaces the `ty` at `place`, a memref and its indices, by what `step` makes of it. Returns the old
/// value.
pub fn update_atomically(
    c: &Code,
    place: &[Value],
    ty: Type,
    step: impl FnOnce(Value) -> Value,
) -> Value {
    let op = c
        .edit()
        .create_op(memref::GenericAtomicRmw, place, &[ty], &[]);
    c.fill(op, 0, &[ty], memref::AtomicYield, |old| {
        smallvec![step(old[0])]
    });
    c.results(op)[0]
}

/// What the atomic `op` makes of `old`. A `memref.atomic_rmw` has an `operand`, and the generic one a body.
pub fn atomic_step(c: &Code, op: Op, old: Value, operand: Option<Value>) -> Value {
    if let Some(operand) = operand {
        let combine = memref::AtomicRmwOp::new(c.ir().op(op))
            .kind_of_update()
            .arith_op();
        return combine.map_or(operand, |combine| c.binary(combine, old, operand));
    }
    let mut ir = c.edit();
    let body = spv_source::scf::body(ir.op(op), 0);
    let mut ops = ir.op_ids(body);
    let end = ops.pop().expect("the verifier checks the terminator");
    let mut copies = CloneMap::default();
    copies.set(ir.args(body)[0], old);
    for inner in ops {
        ir.clone_op(inner, &mut copies);
    }
    copies.get(ir.op(end).operand(0))
}

/// Gives a body to each `memref.atomic_rmw` whose step is an arith op that `is_wanted`, so that the step is legalized
/// like any op.
pub fn expose_atomic_steps(ir: &mut Ir, root: Op, is_wanted: impl Fn(OpKind) -> bool) {
    let is_chosen = |op: OpRef| {
        let step = memref::AtomicRmwOp::of(op).and_then(|it| it.kind_of_update().arith_op());
        step.is_some_and(&is_wanted)
    };
    for op in ir.op(root).find_all(is_chosen) {
        let operands = Values::from_slice(ir.op(op).operands());
        ir.build_at(op);
        let c = Code::new(ir);
        let step = |old| atomic_step(&c, op, old, Some(operands[0]));
        let old = update_atomically(&c, &operands[1..], c.result_type(op), step);
        c.edit().replace_op(op, &[old]);
    }
}
