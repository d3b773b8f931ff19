//! Masks: their lanes, and `vector.mask` around an access to memory.

use spv_ir::{Ir, Op, Result, Value, Values, ensure};
use spv_source::arith;
use spv_source::vector::{self, MaskOp, MaskedAccess, TransferOp, delinearize, lane_count, shape};

use crate::Code;
use crate::control::inline_region;

/// The lanes of a `vector.create_mask` or a `vector.constant_mask`.
pub fn box_mask(c: &Code, op: Op, operands: &[Values]) -> Values {
    let ty = c.result_type(op);
    let sizes = if shape(ty).is_empty() {
        &[1]
    } else {
        shape(ty)
    };
    let bounds = match c.attr(op, "mask_dim_sizes") {
        Some(bounds) => bounds.ints().map(|bound| c.index(bound)).collect(),
        None => operands.concat(),
    };
    let inside =
        |(&size, &bound)| Values::from_iter((0..size).map(|at| c.less(c.index(at), bound)));
    let inside = Vec::from_iter(sizes.iter().zip(&bounds).map(inside));
    let lane = |lane| {
        let point = delinearize(lane, sizes).into_iter().zip(&inside);
        point
            .map(|(at, inside)| inside[at as usize])
            .reduce(|all, one| c.and(all, one))
    };
    (0..lane_count(ty)).filter_map(lane).collect()
}

/// Makes the mask of `masking` an operand of the access in it. A mask around arithmetic stays until it is split.
pub fn unmask_access(c: &Code, masking: Op) -> Result {
    let ir = c.ir();
    let mask = MaskOp::new(ir.op(masking)).mask();
    let passthru = MaskOp::new(ir.op(masking)).passthru();
    let masked = vector::masked_op(ir.op(masking));
    let transfer = masked.and_then(TransferOp::of);
    if transfer.is_none() && masked.is_some_and(|masked| !masked.is(vector::Gather)) {
        return Ok(());
    }
    if let Some(passthru) = passthru {
        let in_order = |transfer| vector::transfer_dimensions(transfer).is_sorted();
        ensure!(
            ir.op(masking),
            shape(ir.ty(passthru)) == shape(ir.ty(mask))
                && transfer.is_none_or(|transfer| in_order(*transfer)),
            "has a passthru whose lanes are not in the order of its mask; use arith.select"
        );
    }
    let own = match transfer {
        Some(transfer) => transfer.mask(),
        None => masked.map(|gather| MaskedAccess::of(gather).mask),
    };
    let masked = masked.map(|masked| masked.id);
    drop(ir);

    if let Some(masked) = masked {
        let both = own.map_or(mask, |own| c.and(own, mask));
        set_mask(&mut c.edit(), masked, both);
    }
    let mut results = inline_region(&mut c.edit(), masking);
    if let Some(passthru) = passthru {
        results[0] = c.create(arith::Select, &[mask, results[0], passthru], c.ty(passthru));
    }
    c.edit().replace_op(masking, &results);
    Ok(())
}

fn set_mask(ir: &mut Ir, op: Op, mask: Value) {
    let groups = ir
        .op(op)
        .kind()
        .operands
        .iter()
        .map(|slot| match slot.name {
            "mask" => Values::from_elem(mask, 1),
            name => ir.op(op).group(name).into(),
        });
    let groups = Vec::from_iter(groups);
    ir.set_operands(op, &groups.concat());
    ir.set_segments(op, groups.iter().map(Values::len));
}
