//! `--convert-vector-to-spirv`. A vector of one element becomes a scalar.

mod dot_product;
mod reduction;

use spv_ir::{Attr, Ir, Op, Type, Value, Values};
use spv_pass::PassDef;
use spv_pass::conversion::{Converted, Pattern};
use spv_source::mixed::Mixed;
use spv_source::vector::{self, POISON_INDEX, lane_count};
use spv_source::vector::{AccessOp, ExtractOp, ExtractSliceOp, InsertOp, InsertSliceOp, ShuffleOp};
use spv_source::{arith, math};
use spv_spirv::{self as spirv, member_path};

pub use dot_product::{DOT_PRODUCT_PASS, SATURATING_DOT_PRODUCT_PASS};

use crate::lowering::needs_legalization;
use crate::memref::Access;
use crate::{Cx, Lowering, Patterns};

pub static PASS: PassDef = PassDef::new(
    "convert-vector-to-spirv",
    "Lower the vector dialect to SPIR-V",
    |pass, root| {
        let lowering = Lowering::for_pass(pass, root)
            .sparing(&arith::DIALECT)
            .sparing(&math::DIALECT);
        lowering.run_partial(
            pass,
            root,
            &[
                PATTERNS,
                crate::ub::PATTERNS,
                crate::arith::PATTERNS,
                crate::math::PATTERNS,
            ],
        )
    },
)
.function_by_function();

/// They build `arith`, `math` and `ub` ops, so a conversion needs those patterns too.
pub static PATTERNS: Patterns = &[
    Pattern::new(vector::Extract, extract),
    Pattern::new(vector::Insert, insert),
    Pattern::new(vector::Broadcast, |cx, op, operands| {
        let ty = cx.result_type(op)?;
        construct(
            cx,
            op,
            &Values::from_elem(
                operands[0],
                lane_count(ty) / lane_count(cx.ir.ty(operands[0])),
            ),
        )
    }),
    Pattern::new(vector::FromElements, construct),
    Pattern::new(vector::ShapeCast, construct),
    Pattern::new(vector::ToElements, to_elements),
    Pattern::new(vector::Step, |cx, op, _| {
        let ty = cx.result_type(op)?;
        let lanes = (0..lane_count(ty) as i64)
            .map(|lane| spirv::constant_int(cx.ir, ty.element_or_self(), lane));
        let lanes = Values::from_iter(lanes);
        construct(cx, op, &lanes)
    }),
    Pattern::new(vector::Shuffle, |cx, op, operands| {
        let old = ShuffleOp::new(cx.ir.op(op)).with_operands(operands);
        let mask = old.mask();
        shuffle(cx, op, [old.first(), old.second()], |lane| {
            mask[lane as usize]
        })
    }),
    Pattern::new(vector::Interleave, |cx, op, operands| {
        let sources = [operands[0], operands[1]];
        let half = lane_count(cx.ir.op(op).result_type(0)) as i64 / 2;
        shuffle(cx, op, sources, |lane| lane / 2 + lane % 2 * half)
    }),
    Pattern::new(vector::ExtractStridedSlice, |cx, op, operands| {
        let old = ExtractSliceOp::new(cx.ir.op(op)).with_operands(operands);
        let start = old.offsets().first().copied().unwrap_or(0);
        shuffle(cx, op, [old.source(); 2], |lane| start + lane)
    }),
    Pattern::new(vector::Deinterleave, |cx, op, operands| {
        let ty = cx.result_type(op)?;
        let halves =
            [0, 1].map(|start| select_lanes(cx.ir, [operands[0]; 2], ty, |lane| 2 * lane + start));
        cx.replace(op, &halves)
    }),
    Pattern::new(vector::InsertStridedSlice, insert_slice),
    Pattern::new(vector::BitCast, bitcast),
    Pattern::new(vector::Fma, fma),
    Pattern::new(vector::Reduction, reduction::lower),
    Pattern::raw(vector::Load, |cx, op, _| {
        let ty = cx.result_type(op)?;
        let vector = Access::of(cx, op, 0)?.load_lanes(cx, ty);
        cx.replace(op, &[vector])
    }),
    Pattern::raw(vector::Store, |cx, op, _| {
        let stored = AccessOp::new(cx.ir.op(op))
            .value()
            .ok_or("it stores nothing")?;
        let vector = cx.converted(stored)?;
        Access::of(cx, op, 1)?.store_lanes(cx, vector)?;
        cx.erase(op)
    }),
];

/// Element `index` of a converted vector.
#[inline]
pub(crate) fn lane(ir: &mut Ir, vector: Value, index: usize) -> Value {
    match ir.ty(vector).element() {
        Some(element) => ir.create_with(
            spirv::CompositeExtract,
            &[vector],
            element,
            &[member_path(index as i32)],
        ),
        None => vector,
    }
}

#[inline]
fn construct(cx: &mut Cx, op: Op, parts: &[Value]) -> Converted {
    cx.result_type(op)?;
    if parts.len() == 1 {
        cx.replace(op, parts)
    } else {
        cx.replace_with_new(op, spirv::CompositeConstruct, parts, &[])
    }
}

fn to_elements(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    for (index, result) in cx.ir.op(op).results().enumerate() {
        if cx.ir.is_used(result) {
            let element = lane(cx.ir, operands[0], index);
            cx.replace_value(result, element);
        }
    }
    cx.erase(op)
}

/// A dynamic index that is within `vector` even if it selects poison, since SPIR-V would make that undefined.
fn guarded_index(ir: &mut Ir, index: Value, vector: Value) -> Value {
    let ty = ir.ty(index);
    let count = lane_count(ir.ty(vector));
    if count.is_power_of_two() {
        let mask = spirv::constant_int(ir, ty, count as i64 - 1);
        return ir.create(spirv::BitwiseAnd, &[index, mask], ty);
    }
    let poison = spirv::constant_int(ir, ty, POISON_INDEX);
    let is_poison = ir.create(spirv::IEqual, &[index, poison], Type::I1);
    let zero = spirv::zero(ir, ty);
    ir.create(spirv::Select, &[is_poison, zero, index], ty)
}

fn extract(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let old = ExtractOp::new(cx.ir.op(op)).with_operands(operands);
    let source = old.source();
    let dynamic = old.dynamic_position();
    match vector::position(*old).first() {
        Some(&Mixed::Static(lane)) if cx.ir.ty(source).is_vector() => cx.replace_with_new(
            op,
            spirv::CompositeExtract,
            &[source],
            &[member_path(lane as i32)],
        ),
        Some(Mixed::Dynamic(_)) if cx.ir.ty(source).is_vector() => {
            let index = guarded_index(cx.ir, dynamic[0], source);
            cx.replace_with_new(op, spirv::VectorExtractDynamic, &[source, index], &[])
        }
        _ => cx.replace(op, &[source]),
    }
}

fn insert(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let old = InsertOp::new(cx.ir.op(op)).with_operands(operands);
    let value = old.value();
    let dest = old.dest();
    let dynamic = old.dynamic_position();
    match vector::position(*old).first() {
        Some(&Mixed::Static(lane)) if cx.ir.ty(dest).is_vector() => cx.replace_with_new(
            op,
            spirv::CompositeInsert,
            &[value, dest],
            &[member_path(lane as i32)],
        ),
        Some(Mixed::Dynamic(_)) if cx.ir.ty(dest).is_vector() => {
            let index = guarded_index(cx.ir, dynamic[0], dest);
            cx.replace_with_new(op, spirv::VectorInsertDynamic, &[dest, value, index], &[])
        }
        _ => cx.replace(op, &[value]),
    }
}

/// A value of type `ty` whose lanes `choose` picks from both `sources`, laid end to end.
fn select_lanes(ir: &mut Ir, sources: [Value; 2], ty: Type, choose: impl Fn(i64) -> i64) -> Value {
    let mask = (0..lane_count(ty) as i64).map(choose);
    if ty.is_vector() && ir.types(&sources).all(Type::is_vector) {
        let components =
            smallvec::SmallVec::<[Attr; 4]>::from_iter(mask.map(|lane| Attr::i32(lane as i32)));
        return ir.create_with(
            spirv::VectorShuffle,
            &sources,
            ty,
            &[("components", Attr::array(&components))],
        );
    }
    let first = lane_count(ir.ty(sources[0]));
    let lanes = Values::from_iter(mask.map(|index| match usize::try_from(index) {
        Ok(index) if index < first => lane(ir, sources[0], index),
        Ok(index) => lane(ir, sources[1], index - first),
        Err(_) => ir.create(spirv::Undef, &[], ty.element_or_self()),
    }));
    if ty.is_vector() {
        ir.create(spirv::CompositeConstruct, &lanes, ty)
    } else {
        lanes[0]
    }
}

#[inline]
fn shuffle(cx: &mut Cx, op: Op, sources: [Value; 2], choose: impl Fn(i64) -> i64) -> Converted {
    let ty = cx.result_type(op)?;
    let result = select_lanes(cx.ir, sources, ty, choose);
    cx.replace(op, &[result])
}

fn insert_slice(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let old = InsertSliceOp::new(cx.ir.op(op)).with_operands(operands);
    let start = old.offsets()[0];
    let sources = [old.dest(), old.value()];
    let [whole, part] = sources.map(|source| lane_count(cx.ir.ty(source)) as i64);
    if part == 1 {
        return cx.replace_with_new(
            op,
            spirv::CompositeInsert,
            operands,
            &[member_path(start as i32)],
        );
    }
    shuffle(cx, op, sources, |lane| {
        if (start..start + part).contains(&lane) {
            whole + lane - start
        } else {
            lane
        }
    })
}

fn bitcast(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let source = cx.ir.op(op).operand(0);
    let from = cx.ir.ty(source);
    let to = cx.ir.op(op).result_type(0);
    let types = [(from, cx.ir.ty(operands[0])), (to, cx.result_type(op)?)];
    let is_native = |&(source, ty): &(Type, Type)| {
        let bits = ty.element_or_self().constant_bits();
        bits == source.element_or_self().constant_bits() && bits > 1
    };
    if types.iter().all(is_native) {
        return if types[0].1 == types[1].1 {
            cx.replace(op, operands)
        } else {
            cx.replace_with_new(op, spirv::Bitcast, operands, &[])
        };
    }
    if from.shape() != to.shape()
        || [from, to]
            .iter()
            .any(|ty| ty.element() == Some(Type::INDEX))
    {
        let problem = format!(
            "the target holds the elements of {from} or of {to} in another width, so their bits do not line up"
        );
        return Err(needs_legalization(&problem, "give it those types"));
    }
    let cast = cx.ir.create(arith::Bitcast, &[source], to);
    cx.replace(op, &[cast])
}

fn fma(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let source = cx.ir.op(op).result_type(0);
    if cx.ir.ty(operands[0]).element_or_self() == source.element_or_self() {
        let kind = if cx.target.has_op(spirv::GlFma) {
            spirv::GlFma
        } else {
            spirv::ClFma
        };
        return cx.replace_with_new(op, kind, operands, &[]);
    }
    // An emulated float has to be rounded.
    let result = cx.ir.create(
        math::Fma,
        &Values::from_slice(cx.ir.op(op).operands()),
        source,
    );
    cx.replace(op, &[result])
}
