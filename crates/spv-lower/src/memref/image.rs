//! Loads from memrefs in the Image storage class.

use spv_ir::{AffineMap, Op, Type, Values};
use spv_pass::conversion::Converted;
use spv_spirv::{self as spirv, SampledImageType};

use crate::Cx;

/// The dimension of the memref that each coordinate comes from, outermost first.
fn coordinate_order(memref: Type) -> Option<Vec<usize>> {
    let all = Vec::from_iter(0..memref.rank()?);
    let Some(layout) = memref.layout() else {
        return Some(all);
    };
    let order: Vec<_> = layout
        .get::<AffineMap>()?
        .results
        .iter()
        .map(|result| result.as_dim())
        .collect::<Option<_>>()?;
    (order.len() == all.len() && all.iter().all(|at| order.contains(at))).then_some(order)
}

pub fn load(cx: &mut Cx, op: Op) -> Converted {
    let memref = spv_source::memref::AccessOp::new(cx.ir.op(op)).memref_type();
    let operands = Values::from_slice(cx.ir.op(op).operands());
    let operands = operands
        .into_iter()
        .map(|operand| cx.converted(operand))
        .collect::<Converted<Values>>()?;
    let order = coordinate_order(memref)
        .ok_or("an image's layout must be a permutation of its dimensions")?;
    let element = cx.result_type(op)?;
    let sampled = spirv::load(cx.ir, operands[0]);
    let image = cx
        .ir
        .ty(sampled)
        .get::<SampledImageType>()
        .ok_or("the memref did not become an image")?
        .image;
    let image = cx.ir.create(spirv::Image, &[sampled], image);
    let coordinates = Values::from_iter(order.iter().rev().map(|at| operands[1 + at]));
    let place = match coordinates[..] {
        [only] => only,
        _ => cx.ir.create(
            spirv::CompositeConstruct,
            &coordinates,
            Type::vector(&[order.len() as i64], cx.target.index_type()),
        ),
    };
    let texel = cx.ir.create(
        spirv::ImageFetch,
        &[image, place],
        Type::vector(&[4], element),
    );
    let value = crate::vector::lane(cx.ir, texel, 0);
    cx.replace(op, &[value])
}
