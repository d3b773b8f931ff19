//! `vector.transfer_read` and `vector.transfer_write`: accesses with padding, a mask and a permutation.

use spv_ir::{AffineKind, AffineMap, Attr, OpRef, Result, SEGMENT_SIZES, Type, ensure};
use spv_syntax::{OpState, Parser, Printer, Token};

use super::{Numbers, TransferOp, TransferRead, shape};

/// For each dimension of the vector, the dimension of the memref that it runs along; `None` where it repeats.
pub fn transfer_dimensions(op: OpRef) -> Vec<Option<usize>> {
    dimensions(TransferOp::new(op).permutation_map())
}

fn dimensions(map: &AffineMap) -> Vec<Option<usize>> {
    map.results
        .iter()
        .map(|result| {
            if let AffineKind::Dim(at) = result.kind() {
                Some(at)
            } else {
                None
            }
        })
        .collect()
}

/// A mask has the vector's sizes, in the order of the memref's dimensions.
pub(super) fn mask_type(map: &AffineMap, vector: Type) -> Type {
    let mut sizes = Vec::from_iter(
        dimensions(map)
            .into_iter()
            .zip(shape(vector))
            .filter(|(at, _)| at.is_some()),
    );
    sizes.sort_unstable();
    let sizes = Numbers::from_iter(sizes.into_iter().map(|(_, &size)| size));
    Type::vector(if sizes.is_empty() { &[1] } else { &sizes }, Type::I1)
}

/// How many of the vector's dimensions lie outside the memref's own element.
fn transfer_rank(memref: Type, vector: Type) -> Option<usize> {
    shape(vector)
        .len()
        .checked_sub(shape(memref.element_or_self()).len())
}

fn is_base(ty: Type) -> bool {
    (ty.is_memref() || ty.is_tensor()) && ty.rank().is_some()
}

/// The map that the custom form leaves out: the vector runs along the last dimensions.
fn default_map(base: Type, vector: Type) -> Option<AffineMap> {
    let rank = base.rank()?;
    if rank == 0 && shape(vector) == [1] && !base.element_or_self().is_vector() {
        return Some(AffineMap::constant(0));
    }
    let results = transfer_rank(base, vector).unwrap_or(0);
    (results <= rank).then(|| AffineMap::minor_identity(rank, results))
}

pub(super) fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    let is_read = state.kind == TransferRead;
    let value = (!is_read)
        .then(|| {
            p.operand()
                .and_then(|value| p.expect(Token::Comma).and(Ok(value)))
        })
        .transpose()?;
    let base = p.operand()?;
    let indices = p.operands_in(Token::LeftSquare)?;
    let padding = is_read
        .then(|| p.expect(Token::Comma).and_then(|()| p.operand()))
        .transpose()?;
    let mask = p.eat(Token::Comma).then(|| p.operand()).transpose()?;
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let loc = p.loc();
    let [first, second] = p.types()?[..] else {
        return Err(p.op_error(loc, "requires two types"));
    };
    let (memref, vector) = if is_read {
        (first, second)
    } else {
        (second, first)
    };
    if !is_base(memref) && (is_read || vector.is_vector()) {
        return Err(p.op_error(loc, "requires memref or ranked tensor type"));
    }
    if !vector.is_vector() {
        return Err(p.op_error(loc, "requires vector type"));
    }
    if state.attr("permutation_map").is_none() {
        let Some(map) = default_map(memref, vector) else {
            return Err(p.op_error(
                state.loc,
                "expected a custom permutation_map when rank(source) != rank(destination)",
            ));
        };
        state.set_attr("permutation_map", map.attr());
    }
    let map = state
        .attr("permutation_map")
        .and_then(Attr::get::<AffineMap>);
    let map =
        map.ok_or_else(|| p.op_error(state.loc, "expected an affine map as permutation_map"))?;
    if state.attr("in_bounds").is_none() {
        state.set_attr(
            "in_bounds",
            Attr::array(&vec![Attr::bool(false); map.results.len()]),
        );
    }
    if let Some(mask) = mask {
        if memref.element_or_self().is_vector() {
            return Err(p.op_error(mask.loc, "does not support masks with vector element type"));
        }
        if map.results.len() != shape(vector).len() {
            let message =
                "expected the same rank for the vector and the results of the permutation map";
            return Err(p.op_error(loc, message));
        }
    }
    let masks = mask.as_slice().len();
    state.set_segments(if is_read {
        [1, indices.len(), 1, masks]
    } else {
        [1, 1, indices.len(), masks]
    });
    if is_read || memref.is_tensor() {
        state.results.push(second);
    }
    p.resolve_all(value.as_slice(), vector, &mut state.operands)?;
    p.resolve_all(&[base], memref, &mut state.operands)?;
    p.resolve_all(&indices, Type::INDEX, &mut state.operands)?;
    p.resolve_all(
        padding.as_slice(),
        memref.element_or_self(),
        &mut state.operands,
    )?;
    p.resolve_all(mask.as_slice(), mask_type(map, vector), &mut state.operands)
}

pub(super) fn print(p: &mut Printer, op: OpRef) {
    let indices = op.operand_range("indices");
    p.str(" ")
        .values(&op.operands()[..indices.start])
        .str("[")
        .values(TransferOp::new(op).indices())
        .str("]");
    for &value in &op.operands()[indices.end..] {
        p.str(", ").value(value);
    }
    let mut elided = vec![SEGMENT_SIZES];
    elided.extend(
        TransferOp::new(op)
            .permutation_map()
            .is_minor_identity()
            .then_some("permutation_map"),
    );
    elided.extend(
        (!TransferOp::new(op).in_bounds().contains(&Attr::bool(true))).then_some("in_bounds"),
    );
    p.op_attrs(op, &elided).str(" : ").types(
        op.operand_types()
            .take(indices.start)
            .chain(op.result_types())
            .take(2),
    );
}

pub(super) fn verify(op: OpRef) -> Result {
    let is_read = op.is(TransferRead);
    let (memref, vector) = if is_read {
        (op.operand_type(0), op.result_type(0))
    } else {
        (op.operand_type(1), op.operand_type(0))
    };
    let rank = memref.rank().unwrap_or(0);
    let element = memref.element_or_self();
    let transfer = TransferOp::new(op);
    let map = transfer.permutation_map();
    ensure!(
        op,
        is_base(memref),
        "requires source to be a memref or ranked tensor type"
    );
    ensure!(
        op,
        TransferOp::new(op).indices().len() == rank,
        "requires {rank} indices"
    );
    let repeats = map
        .results
        .iter()
        .any(|result| result.as_constant() == Some(0));
    ensure!(
        op,
        is_read || !repeats,
        "should not have broadcast dimensions"
    );
    let bits = |ty: Type| {
        i128::from(*shape(ty).last().unwrap_or(&1))
            * i128::from(ty.element_or_self().constant_bits())
    };
    ensure!(
        op,
        bits(vector).checked_rem(bits(element)) == Some(0),
        "requires the bitwidth of the minor 1-D vector to be an integral multiple \
         of the bitwidth of the {}",
        if element.is_vector() {
            "minor 1-D vector of the source"
        } else {
            "source element type"
        }
    );
    ensure!(
        op,
        transfer_rank(memref, vector).is_some(),
        "requires source vector element and vector result ranks to match."
    );
    let is_masked = transfer.mask().is_some();
    ensure!(
        op,
        !is_masked || !element.is_vector(),
        "does not support masks with vector element type"
    );
    let writes_in_place = op
        .result_types()
        .eq(Some(memref).filter(|ty| ty.is_tensor()));
    ensure!(
        op,
        is_read || writes_in_place,
        "requires a result of the destination's type just if that is a tensor"
    );
    let has_rank = Some(map.results.len()) == transfer_rank(memref, vector);
    ensure!(
        op,
        has_rank,
        "requires a permutation_map with result dims of the same rank as the vector type"
    );
    ensure!(
        op,
        map.symbols == 0,
        "requires permutation_map without symbols"
    );
    ensure!(
        op,
        map.dims == rank,
        "requires a permutation_map with input dims of the same rank as the source type"
    );
    if let Some(mask) = transfer.mask().map(|mask| op.ir.ty(mask)) {
        let inferred = mask_type(map, vector);
        ensure!(
            op,
            mask.shape() == inferred.shape(),
            "inferred mask type ('{inferred}') and mask operand type ('{mask}') don't match"
        );
    }
    let flags = TransferOp::new(op).in_bounds().len();
    ensure!(
        op,
        flags == map.results.len(),
        "expects the in_bounds attr of same rank as permutation_map results: {} vs inBounds of size: {flags}",
        op.required("permutation_map")
    );
    let pads = transfer
        .padding()
        .is_none_or(|padding| op.ir.ty(padding) == element);
    ensure!(
        op,
        pads,
        "requires formal padding and source of the same elemental type"
    );
    let dimensions = dimensions(map);
    for (index, (result, at)) in map.results.iter().zip(&dimensions).enumerate() {
        ensure!(
            op,
            at.is_some() || result.as_constant() == Some(0),
            "requires a projected permutation_map (at most one dim or the zero constant can appear in each result)"
        );
        let is_first = at.is_none() || !dimensions[..index].contains(at);
        ensure!(
            op,
            is_first,
            "requires a permutation_map that is a permutation (found one dim used more than once)"
        );
    }
    Ok(())
}
