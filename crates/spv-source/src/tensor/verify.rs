//! The checks of `tensor` ops.

use spv_ir::verify::compatible_shapes;
use spv_ir::{DYNAMIC, OpRef, Result, Type, ensure, ensure_plain};

use super::{
    Cast, ConcatOp, ExpandShapeOp, ExtractOp, Gather, IndexedOp, InsertOp, PadOp, RegroupOp,
    ReshapeOp, RetypeOp, SliceOp, shape,
};
use crate::memref::views::SLICE_LISTS;
use crate::memref::{Slice, reassociation};
use crate::mixed::dynamic_count;
use crate::shared::count_dynamic;

/// The sum of sizes that may be [`DYNAMIC`].
fn sum(sizes: impl IntoIterator<Item = i64>) -> i64 {
    let add = |total: i64, size| {
        if size == DYNAMIC {
            None
        } else {
            total.checked_add(size)
        }
    };
    sizes.into_iter().try_fold(0, add).unwrap_or(DYNAMIC)
}

fn agree(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// The op has an operand for each dynamic size of its result.
pub fn dynamic_sizes(op: OpRef) -> Result {
    let group = if op.is(super::Generate) {
        "dynamicExtents"
    } else {
        "dynamicSizes"
    };
    let given = op.group(group).len();
    let needed = count_dynamic(shape(op.result_type(0)));
    ensure!(
        op,
        given == needed,
        "incorrect number of dynamic sizes, has {given}, expected {needed}"
    );
    Ok(())
}

pub fn from_elements(op: OpRef) -> Result {
    let ty = op.result_type(0);
    ensure!(
        op,
        ty.element_count() == Some(op.operands().len() as u64)
            && op
                .operand_types()
                .all(|element| Some(element) == ty.element()),
        "failed to verify that operand types match result element type"
    );
    Ok(())
}

pub fn extract(op: OpRef) -> Result {
    let matches_rank =
        ExtractOp::new(op).tensor_type().rank() == Some(ExtractOp::new(op).indices().len());
    ensure!(
        op,
        matches_rank,
        "incorrect number of indices for extract_element"
    );
    Ok(())
}

pub fn insert(op: OpRef) -> Result {
    let matches_rank = InsertOp::new(op).ty().rank() == Some(InsertOp::new(op).indices().len());
    ensure!(op, matches_rank, "incorrect number of indices");
    Ok(())
}

/// The types of the arguments of a generator's body, and whether it yields an element.
fn body_signature(op: OpRef) -> Result<(Vec<Type>, bool)> {
    let Some(body) = op.entry(0) else {
        return Err(
            op.error("region #0 ('body') failed to verify constraint: region with 1 blocks")
        );
    };
    let yielded = op
        .ir
        .last_op(body)
        .and_then(|last| last.operand_types().next());
    Ok((
        op.ir.types(op.ir.args(body)).collect(),
        yielded == op.result_type(0).element(),
    ))
}

pub fn generate_body(op: OpRef) -> Result {
    let (arguments, yields_element) = body_signature(op)?;
    ensure_plain!(
        op,
        arguments.iter().all(|&ty| ty == Type::INDEX),
        "all body arguments must be index"
    );
    ensure_plain!(
        op,
        Some(arguments.len()) == op.result_type(0).rank(),
        "must have one body argument per input dimension"
    );
    ensure!(
        op,
        yields_element,
        "body must be terminated with a `yield` operation of the tensor element type"
    );
    Ok(())
}

pub fn pad(op: OpRef) -> Result {
    let source = PadOp::new(op).source_type();
    let result = op.result_type(0);
    for (numbers, group) in [("static_low", "low"), ("static_high", "high")] {
        let numbers = op.required(numbers);
        ensure_plain!(
            op,
            Some(numbers.ints().len()) == source.rank()
                && dynamic_count(numbers) == op.group(group).len(),
            "failed to infer expectedType from sourceType '{source}', specified resultType is '{result}'"
        );
    }
    let [low, high] = PadOp::new(op).widths();
    let sizes = shape(source).iter().enumerate();
    let sizes =
        Vec::from_iter(sizes.map(|(at, &size)| sum([size, low[at].number(), high[at].number()])));
    ensure!(
        op,
        sizes.iter().all(|&size| size >= 0 || size == DYNAMIC),
        "removes more than its source has"
    );
    let inferred = Type::tensor(&sizes, source.element_or_self());
    let is_stated = |(&size, &stated): (&i64, &i64)| size == DYNAMIC || size == stated;
    ensure_plain!(
        op,
        result.rank() == source.rank()
            && result.element() == source.element()
            && sizes.iter().zip(shape(result)).all(is_stated),
        "specified type '{result}' does not match the inferred type '{inferred}'"
    );
    Ok(())
}

pub fn pad_body(op: OpRef) -> Result {
    let (arguments, yields_element) = body_signature(op)?;
    let rank = shape(op.result_type(0)).len();
    ensure_plain!(
        op,
        arguments.len() == rank,
        "expected the block to have {rank} arguments"
    );
    for (at, &ty) in arguments.iter().enumerate() {
        ensure!(
            op,
            ty == Type::INDEX,
            "expected block argument {} to be an index",
            at + 1
        );
    }
    ensure!(
        op,
        yields_element,
        "expected yield type to match shape element type"
    );
    Ok(())
}

pub fn concat(op: OpRef) -> Result {
    let result = op.result_type(0);
    ensure!(op, !op.operands().is_empty(), "requires at least one input");
    ensure!(
        op,
        op.operand_types()
            .all(|input| input.rank() == result.rank()),
        "rank of concatenated inputs must match result rank"
    );
    ensure!(
        op,
        op.operand_types()
            .all(|input| input.element() == result.element()),
        "inputs and result element type must match"
    );
    let rank = shape(result).len();
    let joined = ConcatOp::new(op).dim() as usize;
    ensure!(
        op,
        joined < rank,
        "concatenation dim must be less than the tensor rank"
    );
    let mut inferred = Vec::new();
    for at in 0..rank {
        let mut sizes = op.operand_types().map(|input| shape(input)[at]);
        if at == joined {
            inferred.push(sum(sizes));
            continue;
        }
        let known = sizes.find(|&size| size != DYNAMIC).unwrap_or(DYNAMIC);
        ensure!(
            op,
            sizes.all(|size| agree(size, known)),
            "static concatenation size mismatch along non-concatenated dimension {at}"
        );
        inferred.push(known);
    }
    let inferred = Type::tensor(&inferred, result.element_or_self());
    ensure!(
        op,
        compatible_shapes(inferred, result),
        "result type '{result}'does not match inferred shape '{inferred}' static sizes"
    );
    Ok(())
}

/// Checks `tensor.gather` or `tensor.scatter`.
pub fn indexed(op: OpRef) -> Result {
    let name = op.kind().def().props[0].name;
    let coordinates = shape(op.ir.ty(IndexedOp::new(op).indices()));
    let source = op.ir.ty(IndexedOp::new(op).source());
    let (role, whole, part_role, part) = match IndexedOp::new(op).dest() {
        None => ("source", source, "result", op.result_type(0)),
        Some(dest) => ("dest", op.ir.ty(dest), "source", source),
    };
    let dimensions = Vec::from_iter(op.required(name).ints());
    let rank = shape(whole).len();
    ensure!(op, !dimensions.is_empty(), "{name} must be non-empty");
    ensure!(op, dimensions.len() <= rank, "{name} overflow {role} rank");
    ensure!(
        op,
        coordinates.last() == Some(&(dimensions.len() as i64)),
        "{name} length must match the size of last dimension of indices"
    );
    for &dimension in &dimensions {
        ensure!(op, dimension >= 0, "{name} value must be non-negative");
        ensure!(
            op,
            dimension < rank as i64,
            "{name} value must be smaller than {role} rank"
        );
    }
    ensure!(
        op,
        dimensions.is_sorted_by(|a, b| a < b),
        "{name} values must be strictly increasing"
    );
    ensure!(
        op,
        op.is(Gather) || IndexedOp::new(op).unique(),
        "requires 'unique' attribute to be set"
    );

    let [full, reduced] = [Some(1), None].map(|indexed_size| {
        let rest = (0..).zip(shape(whole));
        let rest = rest.filter_map(|(at, &size)| {
            if dimensions.contains(&at) {
                indexed_size
            } else {
                Some(size)
            }
        });
        let batch = coordinates[..coordinates.len() - 1].iter().copied();
        Type::tensor(&Vec::from_iter(batch.chain(rest)), whole.element_or_self())
    });
    ensure!(
        op,
        part == full || part == reduced,
        "{part_role} type mismatch: expected '{full}' or its rank-reduced variant '{reduced}' (got: '{part}')"
    );
    ensure!(
        op,
        op.is(Gather) || op.result_type(0) == whole,
        "result type must be that of dest"
    );
    Ok(())
}

pub fn slice(op: OpRef) -> Result {
    let (part, whole) = SliceOp::new(op).types();
    let rank = shape(whole).len();
    for (numbers, group) in SLICE_LISTS {
        let list = op.required(numbers);
        let given = op.group(group).len();
        let needed = dynamic_count(list);
        ensure_plain!(
            op,
            given == needed,
            "expected the number of '{group}' to match the number of dynamic entries in '{numbers}' \
             ({given} vs {needed})"
        );
        let found = list.ints().len();
        ensure_plain!(
            op,
            found == rank,
            "expected {rank} {} values, got {found}",
            group.trim_end_matches('s')
        );
        if let Some(negative) = list.ints().find(|&number| number < 0 && number != DYNAMIC) {
            ensure_plain!(
                op,
                group == "strides",
                "expected {group} to be non-negative, but got {negative}"
            );
        }
    }
    let element = whole.element_or_self();
    let full = Type::tensor(&Vec::from_iter(op.required("static_sizes").ints()), element);
    ensure_plain!(
        op,
        shape(part).len() <= rank,
        "expected rank to be smaller or equal to the other rank. "
    );
    ensure_plain!(
        op,
        SliceOp::new(op).kept_dimensions().is_some(),
        "expected type to be '{full}' or a rank-reduced version. (size mismatch) "
    );
    ensure_plain!(
        op,
        part.element() == Some(element),
        "expected element type to be '{element}'"
    );
    Slice::of(op)
        .bounds_problem(shape(whole))
        .map_or(Ok(()), |problem| Err(op.plain_error(problem)))
}

pub fn in_parallel(op: OpRef) -> Result {
    ensure_plain!(
        op,
        op.parent()
            .is_some_and(|parent| parent.kind().name() == "scf.forall.in_parallel"),
        "expected InParallelOpInterface parent"
    );
    Ok(())
}

/// Checks `tensor.cast` or `tensor.bitcast`.
pub fn cast(op: OpRef) -> Result {
    let source = RetypeOp::new(op).from();
    let result = op.result_type(0);
    let keeps_elements = if op.is(Cast) {
        source.element() == result.element()
    } else {
        source.element_or_self().bits() == result.element_or_self().bits()
    };
    ensure!(
        op,
        keeps_elements && compatible_shapes(source, result),
        "operand type '{source}' and result type '{result}' are cast incompatible"
    );
    Ok(())
}

pub fn reshape(op: OpRef) -> Result {
    let source = ReshapeOp::new(op).from();
    let result = op.result_type(0);
    ensure!(
        op,
        source.element() == result.element(),
        "element types of source and destination tensor types should be the same"
    );
    let Some(rank) = result.rank() else {
        return Ok(());
    };
    if let Some(before) = source.element_count()
        && let Some(after) = result.element_count()
    {
        ensure!(
            op,
            before == after,
            "source and destination tensor should have the same number of elements"
        );
    }
    let length = shape(ReshapeOp::new(op).shape_type())[0];
    ensure!(
        op,
        length != DYNAMIC,
        "cannot use shape operand with dynamic length to reshape to statically-ranked tensor type"
    );
    ensure!(
        op,
        length == rank as i64,
        "length of shape operand differs from the result's tensor rank"
    );
    Ok(())
}

pub fn collapse(op: OpRef) -> Result {
    groups(op, op.result_type(0), RegroupOp::new(op).from())
}

pub fn expand(op: OpRef) -> Result {
    let result = op.result_type(0);
    let numbers = ExpandShapeOp::new(op).static_output_shape();
    let rank = shape(result).len();
    let found = numbers.ints().len();
    ensure!(
        op,
        found == rank,
        "expected number of static shape dims to be equal to the output rank ({rank}) but found {found} inputs instead"
    );
    let needed = dynamic_count(numbers);
    let given = ExpandShapeOp::new(op).output_shape().len();
    ensure!(
        op,
        needed == given,
        "mismatch in dynamic dims in output_shape and static_output_shape: \
         static_output_shape has {needed} dynamic dims while output_shape has {given} values"
    );
    groups(op, RegroupOp::new(op).from(), result)?;
    for (at, (given, &size)) in ExpandShapeOp::new(op)
        .sizes()
        .iter()
        .zip(shape(result))
        .enumerate()
    {
        let given = given.number();
        ensure!(
            op,
            agree(given, size) && (given >= 0 || given == DYNAMIC),
            "invalid output shape provided at pos {at}"
        );
    }
    Ok(())
}

/// Each dimension of `collapsed` is made of a run of those of `expanded`.
fn groups(op: OpRef, collapsed: Type, expanded: Type) -> Result {
    let groups = reassociation(op);
    let few = shape(collapsed);
    let many = shape(expanded);
    ensure!(
        op,
        groups.iter().all(|group| !group.is_empty()),
        "reassociation indices must not be empty"
    );
    ensure!(
        op,
        few.len() <= many.len(),
        "expected the expanded type, '{expanded}' to have a higher (or same) rank than the collapsed type, '{collapsed}'."
    );
    ensure!(
        op,
        groups.len() == few.len(),
        "expected collapsed rank ({}) to equal the number of reassociation maps ({}).",
        few.len(),
        groups.len()
    );
    ensure!(
        op,
        few.is_empty() || groups.iter().flatten().copied().eq(0..many.len()),
        "expected reassociation maps to be valid and contiguous."
    );
    ensure!(
        op,
        !few.is_empty() || many.iter().all(|&size| agree(size, 1)),
        "expected only unit dimensions to be collapsed into a tensor of rank 0"
    );
    for (at, (group, &size)) in groups.iter().zip(few).enumerate() {
        let sizes = &many[group[0]..][..group.len()];
        if sizes.contains(&DYNAMIC) {
            ensure!(
                op,
                size == DYNAMIC,
                "expected dimension {at} of collapsed type to be dynamic since one or more of the corresponding \
                 dimensions in the expanded type is dynamic"
            );
        } else {
            let product = sizes.iter().copied().fold(1, i64::saturating_mul);
            ensure!(
                op,
                size == product,
                "expected dimension {at} of collapsed type to be static value of {product}"
            );
        }
    }
    let expected = Type::tensor(few, expanded.element_or_self());
    ensure!(
        op,
        collapsed.element() == expanded.element(),
        "expected collapsed type to be '{expected}', but got '{collapsed}'"
    );
    Ok(())
}
