//! The checks of `linalg` ops. An op's own checks come first, and make it safe to ask for its [`Structured`] form.

use spv_ir::verify::compatible_shapes;
use spv_ir::{
    AffineExpr, AffineMap, AffineOp, DYNAMIC, OpRef, Result, Type, Value, ensure, ensure_plain,
};

use super::body::{Body, Function};
use super::structured::{Loops, einsum_maps, element_type, maps_of, row, split_operands};
use super::{BatchMatmul, FillOp, IndexOp, Matmul, RearrangeOp, SoftmaxOp, Structured};
use crate::tensor::shape;

fn form(op: OpRef) -> Result<Structured> {
    Structured::of(op).ok_or_else(|| op.error("expected an indexing_map for each operand"))
}

fn sizes(op: OpRef, operand: Value) -> &'static [i64] {
    let ty = op.ir.ty(operand);
    if ty.is_vector() { &[] } else { shape(ty) }
}

/// Sizes as an error shows them.
fn listed(sizes: &[i64]) -> String {
    Vec::from_iter(sizes.iter().map(i64::to_string)).join(", ")
}

/// A map as an error shows it.
fn spelled(map: &AffineMap) -> String {
    let text = map.clone().attr().to_string();
    text["affine_map<".len()..text.len() - 1].into()
}

fn is_projected_permutation(map: &AffineMap) -> bool {
    let is_new_dim = |(at, index): (usize, &AffineExpr)| {
        index.as_dim().is_some() && !map.results[..at].contains(index)
    };
    map.symbols == 0 && map.results.iter().enumerate().all(is_new_dim)
}

fn body_types(op: OpRef) -> Vec<Type> {
    op.entry(0)
        .map(|body| op.ir.types(op.ir.args(body)).collect())
        .unwrap_or_default()
}

/// Each tensor among `outputs` has a result of its type.
fn destinations(op: OpRef, outputs: &[Value]) -> Result {
    let first = op.operands().len() - outputs.len();
    for (at, ty) in (first..).zip(op.ir.types(outputs)) {
        ensure!(
            op,
            ty.is_tensor() || ty.is_memref(),
            "expected that operand #{at} is a tensor or a memref"
        );
    }
    let tensors = Vec::from_iter(
        (first..)
            .zip(op.ir.types(outputs))
            .filter(|(_, ty)| ty.is_tensor()),
    );
    let results = op.results().len();
    ensure!(
        op,
        results == tensors.len(),
        "expected the number of tensor results ({results}) to be equal to the number of output tensors ({})",
        tensors.len()
    );
    for ((at, ty), result) in tensors.into_iter().zip(op.result_types()) {
        ensure!(
            op,
            ty == result,
            "expected type of operand #{at} ('{ty}') to match type of corresponding result ('{result}')"
        );
    }
    ensure!(
        op,
        !(op.operand_types().any(Type::is_tensor) && op.operand_types().any(Type::is_memref)),
        "expected to have pure tensor or buffer semantics"
    );
    Ok(())
}

/// What holds for every structured op.
pub fn structured(op: OpRef) -> Result {
    let form = form(op)?;
    destinations(op, &form.outputs)?;
    let operands = op.operands().len();
    let loops = form.iterators.len();
    ensure!(
        op,
        form.maps.len() == operands,
        "expected the number of indexing_map ({}) to be equal to the number of input/output operands ({operands})",
        form.maps.len()
    );
    for (at, (map, &operand)) in form.maps.iter().zip(op.operands()).enumerate() {
        let ty = op.ir.ty(operand);
        ensure!(
            op,
            ty.rank().is_some() || element_type(ty) == ty,
            "expected operand #{at} to be ranked"
        );
        ensure!(
            op,
            map.symbols == 0,
            "unexpected symbols in indexing_map #{at}"
        );
        let rank = sizes(op, operand).len();
        let indices = map.results.len();
        ensure!(
            op,
            rank == indices,
            "expected operand #{at} rank ({rank}) to match the result rank of indexing_map ({indices})"
        );
    }
    for (at, map) in form.maps.iter().enumerate() {
        ensure!(
            op,
            map.dims == loops,
            "expected indexing_map #{at} to have {loops} dim(s) to match the number of loops"
        );
    }
    if (0..loops).any(|counter| form.dimensions_of_loop(counter).next().is_none()) {
        let results = form
            .maps
            .iter()
            .flat_map(|map| map.results.clone())
            .collect();
        let joined = spelled(&AffineMap {
            dims: loops,
            symbols: 0,
            results,
        });
        return Err(op.error(format_args!(
            "invalid indexing maps are non-invertible: ({joined})"
        )));
    }
    bounds(op, &form)?;

    ensure!(
        op,
        op.entry(0).is_some(),
        "expects to have 1 region with 1 block"
    );
    let arguments = body_types(op);
    ensure!(
        op,
        arguments.len() == operands,
        "expected as many non-induction variable region arguments as the number of input/output operands"
    );
    for (at, (&argument, element)) in arguments
        .iter()
        .zip(op.operand_types().map(element_type))
        .enumerate()
    {
        ensure!(
            op,
            argument == element,
            "expected type of bb argument #{at} ('{argument}') to match element or self type of the corresponding \
             operand ('{element}')"
        );
    }
    let ends_well = op
        .ir
        .last_op(form.body(op.ir))
        .is_some_and(|last| last.is(super::Yield));
    ensure!(op, ends_well, "expects regions to end with 'linalg.yield'");
    Ok(())
}

/// Where all loops have static ranges, each operand has the size that its map reaches.
fn bounds(op: OpRef, form: &Structured) -> Result {
    let ranges = form.static_ranges(op.ir);
    if ranges.iter().any(|&range| range <= 0) {
        return Ok(());
    }
    let first = vec![0; ranges.len()];
    let last = Vec::from_iter(ranges.iter().map(|range| range - 1));
    for (number, (map, &operand)) in form.maps.iter().zip(op.operands()).enumerate() {
        for (at, (index, &size)) in map.results.iter().zip(sizes(op, operand)).enumerate() {
            let ends = index.evaluate(&first, &[]).zip(index.evaluate(&last, &[]));
            let Some((start, end)) = ends else { continue };
            if size == DYNAMIC {
                continue;
            }
            ensure!(
                op,
                start.min(end) >= 0,
                "unexpected result less than 0 at expression #{at} in {}",
                spelled(map)
            );
            let reach = start.max(end).saturating_add(1);
            let (fits, relation) = match index.as_dim() {
                Some(_) => (reach == size, ""),
                None => (reach <= size, "greater than or equal to "),
            };
            ensure!(
                op,
                fits,
                "inferred input/output operand #{number} has shape's dimension #{at} to be {relation}{reach}, but found {size}"
            );
        }
    }
    Ok(())
}

pub fn yielded(op: OpRef) -> Result {
    let Some(parent) = op.parent().filter(|&parent| Structured::accepts(parent)) else {
        return Err(op.error("expected parent op with LinalgOp interface"));
    };
    let (_, outputs) = split_operands(parent);
    ensure!(
        op,
        op.operands().len() == outputs.len(),
        "expected number of yield values ({}) to match the number of inits / outs operands of the enclosing LinalgOp ({})",
        op.operands().len(),
        outputs.len()
    );
    for (at, (ty, element)) in (1..).zip(
        op.operand_types()
            .zip(op.ir.types(outputs).map(element_type)),
    ) {
        ensure!(
            op,
            ty == element,
            "type of yield operand {at} ('{ty}') doesn't match the element type of the enclosing linalg.generic op ('{element}')"
        );
    }
    Ok(())
}

pub fn index(op: OpRef) -> Result {
    let Some(parent) = op.parent().and_then(Structured::of) else {
        return Err(op.error("expected parent op with LinalgOp interface"));
    };
    let dim = IndexOp::new(op).dim();
    let loops = parent.iterators.len();
    ensure!(
        op,
        dim < loops as u64,
        "expected dim ({dim}) to be lower than the number of loops ({loops}) of the enclosing LinalgOp"
    );
    Ok(())
}

/// A named op has the operands that its body takes, the last being its one output.
pub fn named(op: OpRef) -> Result {
    let body = op
        .attr("kind")
        .and_then(Function::from_attr)
        .map(Body::Apply);
    let needed = body
        .or(row(op.kind()).map(|row| row.body))
        .and_then(Body::operand_count)
        .unwrap_or(1);
    let (inputs, outputs) = split_operands(op);
    ensure!(
        op,
        inputs.len() + 1 == needed && outputs.len() == 1,
        "expected {} inputs and one output",
        needed - 1
    );
    Ok(())
}

pub fn fill(op: OpRef) -> Result {
    let value = op.ir.ty(FillOp::new(op).value());
    let element = element_type(op.ir.ty(FillOp::new(op).output()));
    ensure_plain!(
        op,
        value == element_type(value),
        "expected op with scalar input"
    );
    ensure!(
        op,
        value == element,
        "expected fill value type ('{value}') to match output element type ('{element}')"
    );
    Ok(())
}

/// The maps that the generic form of a convolution or a pooling may carry are those of one.
pub fn window(op: OpRef) -> Result {
    let maps = form(op)?.maps;
    let Some((input, others)) = maps.split_first() else {
        return Ok(());
    };
    let is_term = |term: AffineExpr| {
        term.with_constant(AffineOp::Mul)
            .map_or(term, |(dim, _)| dim)
            .as_dim()
            .is_some()
    };
    let is_window = |index: &AffineExpr| match index.operands_of(AffineOp::Add) {
        Some((position, offset)) => is_term(position) && is_term(offset),
        None => index.as_dim().is_some(),
    };
    ensure_plain!(
        op,
        input.results.iter().all(is_window),
        "unexpected input index map for convolutions"
    );
    ensure_plain!(
        op,
        others.iter().all(is_projected_permutation),
        "expected output/filter indexing maps to be projected permutations"
    );
    Ok(())
}

/// The stated maps of a matrix product only transpose or broadcast its inputs.
pub fn matmul(op: OpRef) -> Result {
    let Some(Loops::Einsum(formula)) = row(op.kind()).map(|row| row.loops) else {
        return Ok(());
    };
    let usual = einsum_maps(formula, None, None);
    let maps = op
        .attr("indexing_maps")
        .map_or_else(|| usual.clone(), maps_of);
    ensure!(
        op,
        maps.len() == 3,
        "Indexing_map attribute must have 3 affine maps."
    );
    let batch = AffineExpr::dim(0);
    let summed = AffineExpr::dim(usual[0].dims - 1);
    for (at, (map, usual)) in maps.iter().zip(&usual).enumerate() {
        let indices = &map.results[..];
        let usual = &usual.results[..];
        let is_subset = indices.iter().all(|index| usual.contains(index));
        if op.is(Matmul) {
            ensure!(
                op,
                at == 2 || is_subset,
                "Unexpected dim expression in map result."
            );
            ensure!(
                op,
                at == 2 || indices.len() >= 2 || indices == [summed],
                "Invalid broadcast requested, should be (d2)."
            );
        } else if at == 2 {
            ensure!(
                op,
                indices.len() == usual.len(),
                "expects {} dims, but got ({}).",
                usual.len(),
                indices.len()
            );
            ensure!(
                op,
                indices == usual || !op.is(BatchMatmul) && is_subset,
                "Invalid output map result dimension."
            );
        } else {
            ensure!(
                op,
                indices.len() <= 3,
                "no. of result dim expressions exceeds 3."
            );
            ensure!(
                op,
                is_subset,
                "Unexpected result dim expression (outside the set of default result dims)."
            );
            if indices.len() == 3 {
                ensure!(
                    op,
                    indices[0] == batch,
                    "Invalid batch dimension expression."
                );
            } else {
                let is_valid =
                    indices == [summed] || indices == [batch, summed] || indices == &usual[1..];
                ensure!(op, is_valid, "Invalid broadcast requested.");
            }
        }
    }
    Ok(())
}

pub fn contract(op: OpRef) -> Result {
    let maps = maps_of(op.required("indexing_maps"));
    ensure_plain!(
        op,
        maps.len() == 3,
        "expected an affine_map for each of the three operands"
    );
    for (map, &operand) in maps.iter().zip(op.operands()) {
        ensure_plain!(
            op,
            is_projected_permutation(map),
            "provided affine_map is not a projected permutation"
        );
        ensure_plain!(
            op,
            map.results.len() == sizes(op, operand).len(),
            "ranks of shaped operand and results of corresponding affine_map differ"
        );
        ensure_plain!(
            op,
            map.dims == maps[0].dims,
            "iteration spaces of provided affine_maps differ"
        );
    }
    let mut contracts = false;
    for at in 0..maps[0].dims {
        let [left, right, output] =
            [0, 1, 2].map(|operand| maps[operand].results.contains(&AffineExpr::dim(at)));
        ensure_plain!(
            op,
            left || right || output,
            "iteration space dim at index {at} not used to access any operand"
        );
        ensure_plain!(
            op,
            output || left && right,
            "iteration space dim at index {at} is neither a contracting dim nor of parallel iteration type"
        );
        contracts |= !output;
    }
    ensure_plain!(
        op,
        contracts,
        "'indexing_maps' do not specify a contracting dimension"
    );
    Ok(())
}

pub fn map(op: OpRef) -> Result {
    let (inputs, outputs) = split_operands(op);
    let arguments = body_types(op);
    ensure!(
        op,
        arguments.len() == op.operands().len(),
        "expects number of operands to match the arity of mapper, but got: {} and {}",
        op.operands().len(),
        arguments.len()
    );
    let output = sizes(op, outputs[0]);
    for (input, argument) in op.ir.types(inputs).zip(arguments) {
        let element = element_type(input);
        ensure!(
            op,
            element == argument,
            "expected element type of input '{element}' to match bbArg type '{argument}'"
        );
        ensure!(
            op,
            shape(input) == output,
            "expected shape of input ({}) to match shape of output ({})",
            listed(shape(input)),
            listed(output)
        );
    }
    Ok(())
}

pub fn reduce(op: OpRef) -> Result {
    let (inputs, outputs) = split_operands(op);
    ensure!(
        op,
        inputs.len() == outputs.len() && !inputs.is_empty(),
        "expected equal, nonzero numbers of inputs and outputs"
    );
    for (role, operands) in [("input", inputs), ("output", outputs)] {
        for (at, &operand) in operands.iter().enumerate() {
            ensure!(
                op,
                sizes(op, operand) == sizes(op, operands[0]),
                "expects all {role}s to have the same shapes. Shape at {role}-index {at} is not equal to the shape at \
                 {role}-index 0."
            );
        }
    }
    let input = sizes(op, inputs[0]);
    let init = sizes(op, outputs[0]);
    let reduced = Vec::from_iter(op.required("dimensions").ints());
    let rank = input.len() as i64;
    ensure!(
        op,
        reduced
            .iter()
            .all(|dimension| (0..rank).contains(dimension)),
        "dimensions for reduction should be in the range [0, {}].",
        rank - 1
    );
    let kept = Vec::from_iter(
        (0..)
            .zip(input)
            .filter(|(at, _)| !reduced.contains(at))
            .map(|(_, &size)| size),
    );
    ensure!(
        op,
        kept.len() == init.len(),
        "number of dimensions after reduction {} doesn't match the init rank {}",
        kept.len(),
        init.len()
    );
    ensure!(
        op,
        kept == init,
        "init dimensions [{}] doesn't match input dimensions after reduction [{}]",
        listed(init),
        listed(&kept)
    );
    let arguments = body_types(op);
    ensure!(
        op,
        arguments.len() == op.operands().len(),
        "mismatching number of operands and block arguments"
    );
    for (at, (element, argument)) in op
        .operand_types()
        .map(element_type)
        .zip(arguments)
        .enumerate()
    {
        let role = if at < inputs.len() { "input" } else { "output" };
        ensure!(
            op,
            element == argument,
            "{role} element type '{element}' does not match corresponding block argument type '{argument}'"
        );
    }
    Ok(())
}

pub fn transpose(op: OpRef) -> Result {
    let rearrange = RearrangeOp::new(op);
    let [input, init] = [rearrange.from(), rearrange.to()].map(shape);
    let permutation = rearrange.permutation().unwrap_or_default();
    let mut sorted = permutation.clone();
    sorted.sort_unstable();
    ensure!(
        op,
        sorted.into_iter().eq(0..permutation.len() as i64),
        "permutation is not valid"
    );
    let rank = input.len();
    ensure!(
        op,
        rank == init.len(),
        "input rank {rank} does not match init rank {}",
        init.len()
    );
    ensure!(
        op,
        rank == permutation.len(),
        "size of permutation {} does not match the argument rank {rank}",
        permutation.len()
    );
    for (at, (&size, from)) in init.iter().zip(permutation).enumerate() {
        let expected = input[from as usize];
        ensure!(
            op,
            size == expected,
            "dim(result, {at}) = {size} doesn't match dim(input, permutation[{at}]) = {expected}"
        );
    }
    Ok(())
}

pub fn broadcast(op: OpRef) -> Result {
    let rearrange = RearrangeOp::new(op);
    let [input, init] = [rearrange.from(), rearrange.to()].map(shape);
    let added = rearrange.dimensions().unwrap_or_default();
    ensure!(
        op,
        input.len() + added.len() == init.len(),
        "input rank plus added dimensions does not match init rank. input rank: {}, dimensions size: {}, init rank: {}",
        input.len(),
        added.len(),
        init.len()
    );
    let last = init.len() as i64 - 1;
    for (at, dimension) in added.iter().enumerate() {
        ensure!(
            op,
            (0..=last).contains(dimension),
            "dimension {at} is out of range. expected range: [0, {last}], got: {dimension}"
        );
        ensure!(
            op,
            !added[..at].contains(dimension),
            "dimension {dimension} is added twice"
        );
    }
    let kept = (0..).zip(init).filter(|(at, _)| !added.contains(at));
    for ((from, size), (to, expected)) in input.iter().enumerate().zip(kept) {
        ensure!(
            op,
            size == expected,
            "input dim {from} should match init dim {to}. input: {size}, init: {expected}"
        );
    }
    Ok(())
}

pub fn softmax(op: OpRef) -> Result {
    let input = SoftmaxOp::new(op).input_type();
    let output = SoftmaxOp::new(op).output_type();
    ensure!(
        op,
        compatible_shapes(input, output),
        "incompatible output shape"
    );
    ensure!(
        op,
        input.element() == output.element() && input.element_or_self().is_float(),
        "expected an input and an output of one float type"
    );
    let dimension = SoftmaxOp::new(op).dimension();
    ensure!(
        op,
        dimension < shape(input).len() as u64,
        "incorrect dimension specified"
    );
    destinations(op, &[SoftmaxOp::new(op).output()])
}
