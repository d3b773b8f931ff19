//! The checks of `vector` ops, and the types that follow from their operands.

use spv_ir::{DYNAMIC, OpRef, Result, StridedLayout, Type, TypeKind, ensure, strides_and_offset};

use super::{
    CombiningKind, InsertOp, InsertSliceOp, Load, POISON_INDEX, PositionOp, ShuffleOp, TransposeOp,
    lane_count, numbers, shape,
};
use crate::family::Family;
use crate::mixed::dynamic_count;
use crate::shared::scalable_flags;

pub fn is_scalable_at(ty: Type, dimension: usize) -> bool {
    scalable_flags(ty).get(dimension) == Some(&true)
}

pub fn vector_type(shape: &[i64], scalable: &[bool], like: Type) -> Type {
    let scalable = if scalable.contains(&true) {
        scalable
    } else {
        &[]
    };
    Type::new(TypeKind::Vector {
        shape,
        scalable,
        element: like.element_or_self(),
    })
}

/// The type of what lies at a position of `depth` indices in `vector`.
pub fn extracted_type(vector: Type, depth: usize) -> Type {
    match shape(vector).get(depth..) {
        None | Some([]) => vector.element_or_self(),
        Some(rest) => vector_type(
            rest,
            scalable_flags(vector).get(depth..).unwrap_or_default(),
            vector,
        ),
    }
}

fn with_last_size(ty: Type, size: impl Fn(i64) -> Option<i64>) -> Option<Type> {
    let (&last, outer) = shape(ty).split_last().unwrap_or((&1, &[]));
    Some(vector_type(
        &[outer, &[size(last)?]].concat(),
        scalable_flags(ty),
        ty,
    ))
}

pub fn doubled(ty: Type) -> Option<Type> {
    with_last_size(ty, |size| size.checked_mul(2))
}

pub fn halved(ty: Type) -> Option<Type> {
    with_last_size(ty, |size| (size % 2 == 0).then_some(size / 2))
}

/// Checks that operand `index`, called `name`, has the elements of the result.
#[inline]
pub fn same_element(op: OpRef, index: usize, name: &str) -> Result {
    let same = op.operand_type(index).element_or_self() == op.result_type(0).element_or_self();
    ensure!(
        op,
        same,
        "failed to verify that {name} and result have same element type"
    );
    Ok(())
}

pub fn broadcast(op: OpRef) -> Result {
    same_element(op, 0, "source operand")?;
    let source = op.source_type();
    let result = op.result_type(0);
    ensure!(
        op,
        source.is_vector() || Some(source) == result.element(),
        "source type is not a vector"
    );
    let Some(lead) = shape(result).len().checked_sub(shape(source).len()) else {
        return Err(op.error("source rank higher than destination rank"));
    };
    let text = |(size, scalable): (i64, bool)| {
        if scalable {
            format!("[{size}]")
        } else {
            size.to_string()
        }
    };
    for (at, &size) in shape(source).iter().enumerate() {
        let from = (size, is_scalable_at(source, at));
        let to = (shape(result)[lead + at], is_scalable_at(result, lead + at));
        ensure!(
            op,
            from == to || from == (1, false),
            "dimension mismatch ({} vs. {})",
            text(from),
            text(to)
        );
    }
    Ok(())
}

pub fn elements(
    op: OpRef,
    name: &str,
    vector: Type,
    mut types: impl ExactSizeIterator<Item = Type>,
) -> Result {
    let matches = types.len() == lane_count(vector) && types.all(|ty| Some(ty) == vector.element());
    ensure!(
        op,
        matches,
        "failed to verify that shaped type '{name}' matches 'elements' element count and types"
    );
    Ok(())
}

fn position_operands(op: OpRef) -> Result {
    ensure!(
        op,
        dynamic_count(PositionOp::new(op).static_position())
            == PositionOp::new(op).dynamic_position().len(),
        "mismatch between dynamic and static positions (kDynamic marker but no corresponding dynamic position) -- \
         this can only happen due to an incorrect fold/rewrite"
    );
    Ok(())
}

/// The number, from 1, of the first index of the position that lies outside `vector`.
fn index_out_of_range(op: OpRef, vector: Type) -> Option<usize> {
    let mut indices = PositionOp::new(op)
        .static_position()
        .ints()
        .zip(shape(vector));
    indices
        .position(|(index, &size)| index != DYNAMIC && !(POISON_INDEX..size).contains(&index))
        .map(|at| at + 1)
}

pub fn extract(op: OpRef) -> Result {
    same_element(op, 0, "operand")?;
    let source = op.source_type();
    let result = op.result_type(0);
    let depth = PositionOp::new(op).static_position().ints().len();
    ensure!(
        op,
        result.rank() != Some(0),
        "expected a scalar instead of a 0-d vector as the result type"
    );
    position_operands(op)?;
    ensure!(
        op,
        depth <= shape(source).len(),
        "expected position attribute of rank no greater than vector rank"
    );
    if let Some(number) = index_out_of_range(op, source) {
        return Err(op.error(format_args!(
            "expected position attribute #{number} to be a non-negative integer smaller than the corresponding \
             vector dimension or poison (-1)"
        )));
    }
    // A vector of one element may stand for a scalar.
    let inferred = extracted_type(source, depth);
    let is_wrapped = |vector: Type, scalar: Type| shape(vector) == [1] && !scalar.is_vector();
    if is_wrapped(inferred, result) || is_wrapped(result, inferred) {
        return Ok(());
    }
    crate::inferred::verify_results(op, &[inferred])
}

pub fn insert(op: OpRef) -> Result {
    same_element(op, 0, "source operand")?;
    let value = op.ir.ty(InsertOp::new(op).value());
    let dest = op.ir.ty(InsertOp::new(op).dest());
    let depth = PositionOp::new(op).static_position().ints().len();
    let rank = shape(dest).len();
    ensure!(
        op,
        value.rank() != Some(0),
        "expected a scalar instead of a 0-d vector as the source operand"
    );
    position_operands(op)?;
    ensure!(
        op,
        depth <= rank,
        "expected position attribute of rank no greater than dest vector rank"
    );
    if value.is_vector() {
        let fits = depth + shape(value).len() == rank;
        ensure!(
            op,
            fits,
            "expected position attribute rank + source rank to match dest vector rank"
        );
    } else {
        ensure!(
            op,
            depth == rank,
            "expected position attribute rank to match the dest vector rank"
        );
    }
    if let Some(number) = index_out_of_range(op, dest) {
        return Err(op.error(format_args!(
            "expected position attribute #{number} to be a non-negative integer smaller than the corresponding \
             dest vector dimension"
        )));
    }
    let slot = extracted_type(dest, depth);
    ensure!(
        op,
        value == slot,
        "expected the source operand to have type '{slot}', but got '{value}'"
    );
    Ok(())
}

/// Checks that each number is at least `least`, and below `least` plus the size of its dimension.
fn confined(
    op: OpRef,
    name: &str,
    numbers: impl IntoIterator<Item = i64>,
    sizes: &[i64],
    least: i64,
) -> Result {
    for (at, (number, size)) in numbers.into_iter().zip(sizes).enumerate() {
        let end = size.saturating_add(least);
        ensure!(
            op,
            (least..end).contains(&number),
            "expected {name} dimension {at} to be confined to [{least}, {end})"
        );
    }
    Ok(())
}

fn unit_strides(op: OpRef, strides: &[i64]) -> Result {
    ensure!(
        op,
        strides.iter().all(|&stride| stride == 1),
        "expected strides to be confined to [1, 2)"
    );
    Ok(())
}

fn whole_if_scalable(op: OpRef, at: usize, is_scalable: bool, size: i64, whole: i64) -> Result {
    ensure!(
        op,
        !is_scalable || size == whole,
        "expected size at idx={at} to match the corresponding base size from the input vector ({size} vs {whole})"
    );
    Ok(())
}

pub fn extract_slice(op: OpRef) -> Result {
    same_element(op, 0, "operand")?;
    let source = op.source_type();
    let [offsets, sizes, strides] = ["offsets", "sizes", "strides"].map(|name| numbers(op, name));
    let whole = shape(source);
    let count = offsets.len();
    ensure!(
        op,
        sizes.len() == count && strides.len() == count,
        "expected offsets, sizes and strides attributes of same size"
    );
    ensure!(
        op,
        count <= whole.len(),
        "expected offsets attribute of rank no greater than vector rank"
    );
    confined(op, "offsets", offsets.iter().copied(), whole, 0)?;
    confined(op, "sizes", sizes.iter().copied(), whole, 1)?;
    unit_strides(op, &strides)?;
    confined(
        op,
        "sum(offsets, sizes)",
        offsets
            .iter()
            .zip(&sizes)
            .map(|(at, &size)| at.saturating_add(size)),
        whole,
        1,
    )?;
    let expected = vector_type(
        &[&sizes, &whole[count..]].concat(),
        scalable_flags(source),
        source,
    );
    ensure!(
        op,
        op.result_type(0) == expected,
        "expected result type to be '{expected}'"
    );
    (0..count).try_for_each(|at| {
        whole_if_scalable(op, at, is_scalable_at(source, at), sizes[at], whole[at])
    })
}

pub fn insert_slice(op: OpRef) -> Result {
    same_element(op, 0, "operand #0")?;
    let value = op.ir.ty(InsertSliceOp::new(op).value());
    let dest = op.ir.ty(InsertSliceOp::new(op).dest());
    let offsets = numbers(op, "offsets");
    let strides = numbers(op, "strides");
    let part = shape(value);
    let whole = shape(dest);
    ensure!(
        op,
        offsets.len() == whole.len(),
        "expected offsets of same size as destination vector rank"
    );
    ensure!(
        op,
        strides.len() == part.len(),
        "expected strides of same size as source vector rank"
    );
    ensure!(
        op,
        part.len() <= whole.len(),
        "expected source rank to be no greater than destination rank"
    );
    confined(op, "offsets", offsets.iter().copied(), whole, 0)?;
    unit_strides(op, &strides)?;
    let lead = whole.len() - part.len();
    let sizes = std::iter::repeat_n(1, lead).chain(part.iter().copied());
    let ends = offsets
        .iter()
        .zip(sizes)
        .map(|(at, size)| at.saturating_add(size));
    confined(op, "sum(offsets, source vector shape)", ends, whole, 1)?;
    for (at, &size) in part.iter().enumerate() {
        let is_scalable = is_scalable_at(value, at);
        ensure!(
            op,
            is_scalable == is_scalable_at(dest, lead + at),
            "mismatching scalable flags (at source vector idx={at})"
        );
        whole_if_scalable(op, at, is_scalable, size, whole[lead + at])?;
    }
    Ok(())
}

pub fn shuffle(op: OpRef) -> Result {
    same_element(op, 0, "first operand v1")?;
    same_element(op, 1, "second operand v2")?;
    let [first, second, result] = [op.lhs_type(), op.rhs_type(), op.result_type(0)].map(shape);
    ensure!(
        op,
        first.len() == second.len() && first.len().max(1) == result.len(),
        "rank mismatch"
    );
    let inner = |shape: &'static [i64]| shape.get(1..).unwrap_or_default();
    ensure!(
        op,
        inner(first) == inner(result) && inner(second) == inner(result),
        "dimension mismatch"
    );
    let mask = ShuffleOp::new(op).mask().into_iter();
    ensure!(op, mask.len() > 0, "invalid mask length");
    ensure!(op, mask.len() as i64 == result[0], "mask length mismatch");
    let choices = first
        .first()
        .unwrap_or(&1)
        .saturating_add(*second.first().unwrap_or(&1));
    for (at, index) in mask.enumerate() {
        ensure!(
            op,
            (POISON_INDEX..choices).contains(&index),
            "mask index #{} out of range",
            at + 1
        );
    }
    Ok(())
}

pub fn deinterleave(op: OpRef) -> Result {
    let half = halved(op.source_type());
    ensure!(
        op,
        half.is_some(),
        "failed to verify that the trailing dimension of the source vector has an even number of elements"
    );
    ensure!(
        op,
        half == Some(op.result_type(0)),
        "failed to verify that the trailing dimension of the results is half the width of source trailing dimension"
    );
    ensure!(
        op,
        half == Some(op.result_type(1)),
        "failed to verify that all of {{res1, res2}} have same type"
    );
    Ok(())
}

pub fn transpose(op: OpRef) -> Result {
    same_element(op, 0, "operand")?;
    let source = shape(op.source_type());
    let result = shape(op.result_type(0));
    let permutation = TransposeOp::new(op).permutation().into_iter();
    ensure!(
        op,
        source.len() == result.len(),
        "vector result rank mismatch: {}",
        result.len()
    );
    ensure!(
        op,
        permutation.len() == result.len(),
        "transposition length mismatch: {}",
        permutation.len()
    );
    let mut seen = vec![false; source.len()];
    for (from, &size) in permutation.zip(result) {
        ensure!(
            op,
            (0..source.len() as i64).contains(&from),
            "transposition index out of range: {from}"
        );
        ensure!(
            op,
            !std::mem::replace(&mut seen[from as usize], true),
            "duplicate position index: {from}"
        );
        ensure!(
            op,
            source[from as usize] == size,
            "dimension size mismatch at: {from}"
        );
    }
    Ok(())
}

pub fn shape_cast(op: OpRef) -> Result {
    let types = [op.source_type(), op.result_type(0)];
    ensure!(
        op,
        types[0].element() == types[1].element(),
        "has different source and result element types"
    );
    let [from, to] = types.map(lane_count);
    ensure!(
        op,
        from == to,
        "has different number of elements at source ({from}) and result ({to})"
    );
    let [from, to] = types.map(|ty| {
        scalable_flags(ty)
            .iter()
            .filter(|&&scalable| scalable)
            .count()
    });
    ensure!(
        op,
        from == to,
        "has different number of scalable dims at source ({from}) and result ({to})"
    );
    Ok(())
}

pub fn bitcast(op: OpRef) -> Result {
    let types = [op.source_type(), op.result_type(0)];
    let [source, result] = types.map(shape);
    ensure!(
        op,
        source.len() == result.len(),
        "failed to verify that all of {{source, result}} have same rank"
    );
    for at in 0..source.len().saturating_sub(1) {
        ensure!(
            op,
            source[at] == result[at],
            "dimension size mismatch at: {at}"
        );
    }
    let [from, to] = types.map(|ty| {
        i128::from(*shape(ty).last().unwrap_or(&1))
            * i128::from(ty.element_or_self().constant_bits())
    });
    let what = if source.is_empty() {
        "0-D vector element types"
    } else {
        "minor 1-D vectors"
    };
    ensure!(
        op,
        from == to,
        "source/result bitwidth of the {what} must be equal"
    );
    Ok(())
}

pub fn reduction(op: OpRef) -> Result {
    same_element(op, 0, "source operand")?;
    let rank = shape(op.source_type()).len();
    ensure!(op, rank <= 1, "unsupported reduction rank: {rank}");
    check_kind(op, op.result_type(0))
}

/// Checks that the reduction `op` can combine values of type `element`.
pub fn check_kind(op: OpRef, element: Type) -> Result {
    let kind = CombiningKind::of(op);
    ensure!(
        op,
        kind.combines(element),
        "unsupported reduction type ''{element}'' for kind '{}'",
        kind.name()
    );
    Ok(())
}

/// Checks a load or a store.
pub fn access(op: OpRef) -> Result {
    let (vector, base) = if op.is(Load) {
        (op.result_type(0), 0)
    } else {
        (op.operand_type(0), 1)
    };
    let memref = op.operand_type(base);
    let rank = memref.rank().unwrap_or(0);
    let stored = memref.element_or_self();
    let is_dense = memref.layout().is_none()
        || strides_and_offset(memref)
            .is_some_and(|(strides, _)| strides.last().is_none_or(|&stride| stride == 1));
    ensure!(
        op,
        is_dense || lane_count(vector) == 1 && !vector.is_scalable(),
        "most minor memref dim must have unit stride"
    );
    let (too_flat, name, types) = if op.is(Load) {
        (
            "destination memref has lower rank than the result vector",
            "result",
            "types",
        )
    } else {
        (
            "source memref has lower rank than the vector to store",
            "valueToStore",
            "type",
        )
    };
    ensure!(op, rank >= shape(vector).len(), "{too_flat}");
    ensure!(
        op,
        !stored.is_vector() || stored == vector,
        "base memref and {name} vector types should match"
    );
    ensure!(
        op,
        stored.element_or_self() == vector.element_or_self(),
        "base and {name} element {types} should match"
    );
    ensure!(
        op,
        op.operands().len() - base - 1 == rank,
        "requires {rank} indices"
    );
    Ok(())
}

pub fn print(op: OpRef) -> Result {
    let is_plain = op.operands().is_empty() && op.non_default_prop(0).is_none();
    ensure!(
        op,
        is_plain || op.attr("stringLiteral").is_none(),
        "failed to verify that `source` or `punctuation` are not set when printing strings"
    );
    Ok(())
}

pub fn type_cast(op: OpRef) -> Result {
    let types = [op.source_type(), op.result_type(0)];
    let is_contiguous = |ty: Type| {
        let contiguous = StridedLayout::contiguous(ty.shape().unwrap_or_default());
        strides_and_offset(ty) == Some((contiguous.strides, 0))
    };
    ensure!(
        op,
        is_contiguous(types[0]),
        "expects operand to be a memref with identity layout"
    );
    ensure!(
        op,
        types[1].layout().is_none(),
        "expects result to be a memref with identity layout"
    );
    ensure!(
        op,
        types[0].memory_space() == types[1].memory_space(),
        "expects result in same memory space"
    );
    let [from, to] = types.map(|ty| ty.element_or_self().element_or_self());
    ensure!(
        op,
        from == to,
        "expects result and operand with same underlying scalar type: '{}'",
        types[1]
    );
    let [from, to] =
        types.map(|ty| [ty.shape().unwrap_or_default(), shape(ty.element_or_self())].concat());
    ensure!(
        op,
        from == to,
        "expects concatenated result and operand shapes to be equal: '{}'",
        types[1]
    );
    Ok(())
}
