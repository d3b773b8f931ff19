//! What single ops need, where another release has other operands, results or regions.

use spv_ir::{
    AffineExpr, AffineMap, Attr, DYNAMIC, Ir, OpKind, Position, SEGMENT_SIZES, Type, Value,
};
use spv_source::{arith, func, gpu, linalg, scf};
use spv_spirv::{self as spirv, DECORATION, EnumAttr};
use spv_syntax::{OpState, Unlocated};

use crate::Era::{self, *};
use crate::forms::unsigned_cast;
use crate::history;

pub fn upgrade(era: Era, ir: &mut Ir, state: &mut OpState) -> Unlocated {
    if era == Main {
        return upgrade_from_main(ir, state);
    }
    if era == V22 {
        return Ok(());
    }
    match state.kind.name() {
        "affine.for" => upgrade_for(state),
        "affine.delinearize_index" if state.attr("static_basis").is_none() => {
            let basis = state.operands.iter().skip(1).map(|_| DYNAMIC);
            state.set_attr("static_basis", Attr::dense_array(Type::I64, basis));
        }
        "arith.constant" if state.attr("value").and_then(Attr::as_symbol).is_some() => {
            state.set_kind(func::Constant)
        }
        "gpu.launch" => upgrade_launch(state),
        "gpu.launch_func" => upgrade_launch_func(state),
        "gpu.rotate" if state.operands.len() == 3 => upgrade_rotate(ir, state)?,
        "vector.reduction" if era.is_old() => _ = upgrade_extremum(state),
        "linalg.matmul" | "linalg.batch_matmul" | "linalg.batch_reduce_matmul" => {
            upgrade_product(state)
        }
        "linalg.map" => _ = upgrade_map(ir, state),
        "llvm.call" if state.attr(SEGMENT_SIZES).is_none() => {
            let count = state.operands.len();
            state.set_segments([count, 0]);
        }
        "llvm.getelementptr" if state.remove_attr("inbounds").is_some() => {
            state.replace_attr("noWrapFlags", Attr::i32(INBOUNDS));
        }
        "memref.assume_alignment" if state.results.is_empty() => {
            state.results.extend(ir.types(&state.operands))
        }
        "memref.expand_shape" | "tensor.expand_shape" => _ = upgrade_expand(ir, state),
        "scf.parallel" => _ = upgrade_parallel(ir, state),
        "spirv.func" if era.is_old() => _ = declare_aliasing(state),
        "vector.extract" | "vector.insert" => upgrade_element(ir, state),
        "vector.transfer_read" | "vector.transfer_write" => upgrade_transfer(state),
        _ => {}
    }
    Ok(())
}

/// The bits of `noWrapFlags` that `inbounds` stands for.
const INBOUNDS: i32 = 3;

fn upgrade_from_main(ir: &mut Ir, state: &mut OpState) -> Unlocated {
    let kind = state.kind;
    if let Some(plain) = history::plain(kind) {
        if state.attr("scope") == Some(gpu::BarrierScope::Workgroup.attr()) {
            state.remove_attr("scope");
        }
        if state.attr("scope").is_none() && state.attr("roundingmode").is_none() {
            state.set_kind(plain);
        }
    }
    if (kind == gpu::Func || kind == gpu::Launch) && state.attr("workgroup_attributions").is_none()
    {
        state.set_attr("workgroup_attributions", Attr::i64(0));
    }
    if kind == linalg::Unpack {
        state.remove_attr(SEGMENT_SIZES);
    }
    if kind == gpu::Launch
        && let Some(mut sizes) = segments(state)
        && sizes.len() > kind.operands.len()
    {
        if sizes.pop() != Some(0) {
            return Err("'gpu.launch' op with an async object is not supported".into());
        }
        state.replace_attr(SEGMENT_SIZES, Attr::dense_array(Type::I32, sizes));
    }
    if kind == spirv::GroupNonUniformQuadSwap
        && let Some(direction) = state.remove_attr("direction").and_then(Attr::as_enum)
    {
        let constant = ir.create_nullary(
            spirv::Constant,
            Attr::int(Type::I32, direction.into()),
            Type::I32,
        );
        state.operands.push(constant);
    }
    Ok(())
}

fn segments(state: &OpState) -> Option<Vec<i64>> {
    let sizes = state.attr(SEGMENT_SIZES)?;
    sizes.dense_array_element()?;
    Some(sizes.ints().collect())
}

/// Says with attributes what the former op `name` said by its name.
pub fn specialize(state: &mut OpState, name: &str) {
    let Some(name) = name.strip_prefix("linalg.") else {
        return;
    };
    let transposed = match name.trim_start_matches("batch_") {
        "matmul_unsigned" => return state.replace_attr("cast", unsigned_cast(state.kind)),
        "matmul_transpose_a" => 0,
        "matmul_transpose_b" => 1,
        _ => return,
    };
    state.replace_attr("indexing_maps", product_maps(state.kind, Some(transposed)));
}

/// The maps of a matrix product, one of whose factors may be transposed.
pub fn product_maps(kind: OpKind, transposed: Option<usize>) -> Attr {
    let batch = usize::from(kind.name() != "linalg.matmul");
    let [m, n, k] = [0, 1, 2].map(|index| batch + index);
    let mut matrices = [[m, k], [k, n], [m, n]];
    if let Some(factor) = transposed {
        matrices[factor].reverse();
    }
    let map = |(index, matrix): (usize, [usize; 2])| {
        let is_summed = index == 2 && kind.name() == "linalg.batch_reduce_matmul";
        let dims = (0..if is_summed { 0 } else { batch }).chain(matrix);
        AffineMap {
            dims: batch + 3,
            symbols: 0,
            results: dims.map(AffineExpr::dim).collect(),
        }
        .attr()
    };
    Attr::array(&Vec::from_iter(matrices.into_iter().enumerate().map(map)))
}

/// The maps of a product followed from its name.
fn upgrade_product(state: &mut OpState) {
    state.remove_attr("linalg.memoized_indexing_maps");
    if state.attr("indexing_maps").is_none() {
        state.set_attr("indexing_maps", product_maps(state.kind, None));
    }
}

/// The body had no argument for the element of the output.
fn upgrade_map(ir: &mut Ir, state: &OpState) -> Option<()> {
    let body = ir.first_block(*state.regions.first()?)?;
    let (&output, inputs) = state.operands.split_last()?;
    if ir.args(body).len() == inputs.len() {
        ir.add_arg(body, ir.ty(output).element_or_self(), state.loc);
    }
    Some(())
}

/// The bounds' maps said how many operands they take.
fn upgrade_for(state: &mut OpState) {
    let inputs = |name| state.attr(name).and_then(Attr::get).map(AffineMap::inputs);
    if let (Some(lower), Some(upper)) = (inputs("lowerBoundMap"), inputs("upperBoundMap"))
        && state.attr(SEGMENT_SIZES).is_none()
    {
        state.set_segments([
            lower,
            upper,
            state.operands.len().saturating_sub(lower + upper),
        ]);
    }
}

/// Launches had no clusters and no attributions.
fn upgrade_launch(state: &mut OpState) {
    if let Some([sizes @ .., shared]) = segments(state).as_deref()
        && sizes.len() == 7
    {
        let sizes = [sizes, &[0, 0, 0, *shared]].concat();
        state.replace_attr(SEGMENT_SIZES, Attr::dense_array(Type::I32, sizes));
    }
    if state.attr("workgroup_attributions").is_none() {
        state.set_attr("workgroup_attributions", Attr::i64(0));
    }
}

/// The offset and the width were constant operands.
fn upgrade_rotate(ir: &Ir, state: &mut OpState) -> Unlocated {
    for name in ["offset", "width"] {
        let constant = ir.constant(state.operands.remove(1));
        state.replace_attr(
            name,
            constant.ok_or(format!("'gpu.rotate' op {name} is not a constant value"))?,
        );
    }
    Ok(())
}

/// A dynamic size of the result followed from that of the source, of which it was the only dynamic factor.
fn upgrade_expand(ir: &mut Ir, state: &mut OpState) -> Option<()> {
    if state.attr("static_output_shape").is_some() {
        return None;
    }
    let source = *state.operands.first()?;
    let shape = state.results.first()?.shape()?;
    state.set_attr(
        "static_output_shape",
        Attr::dense_array(Type::I64, shape.iter().copied()),
    );
    let dim = state
        .kind
        .dialect()
        .all_ops()
        .find(|kind| kind.name().ends_with(".dim"))?;
    let mut rest = shape;
    for (group, axis) in state.attr("reassociation")?.as_array()?.iter().zip(0..) {
        let sizes = rest.split_off(..group.as_array()?.len())?;
        if sizes.contains(&DYNAMIC) {
            let mut known = sizes.iter().filter(|&&size| size != DYNAMIC);
            let factor = known.try_fold(1_i64, |product, &size| product.checked_mul(size))?;
            let axis = arith::index_constant(ir, axis);
            let whole = ir.create(dim, &[source, axis], Type::INDEX);
            let factor = arith::index_constant(ir, factor);
            state
                .operands
                .push(ir.create(arith::DivUI, &[whole, factor], Type::INDEX));
        }
    }
    Some(())
}

/// Each reduction was an op of its own, anywhere in the body, which ended in `scf.yield`.
fn upgrade_parallel(ir: &mut Ir, state: &OpState) -> Option<()> {
    let body = ir.only_block(*state.regions.first()?)?;
    let last = ir
        .last_op(body)
        .filter(|last| last.is(scf::Yield) && last.operands().is_empty())?
        .id;
    let reductions = Vec::from_iter(ir.ops(body).filter(|op| op.is(scf::Reduce)).map(|op| op.id));
    let operands: Vec<Value> = reductions
        .iter()
        .flat_map(|&op| ir.op(op).operands())
        .copied()
        .collect();
    let merged = ir.at(Position::End(body), |ir| {
        ir.create_bare(scf::Reduce, &operands, &[])
    });
    for op in reductions {
        for region in ir.op(op).regions().to_vec() {
            let moved = ir.add_region(merged);
            ir.move_blocks(region, moved, None);
        }
        ir.erase(op);
    }
    ir.erase(last);
    Some(())
}

/// Launches had no clusters and no stream. At first they had no dependencies or shared memory either.
fn upgrade_launch_func(state: &mut OpState) {
    let (dependencies, shared, arguments) = match segments(state).as_deref() {
        None => (0, 0, state.operands.len().saturating_sub(6) as i64),
        Some(&[dependencies, 1, 1, 1, 1, 1, 1, arguments]) => (dependencies, 0, arguments),
        Some(&[dependencies, 1, 1, 1, 1, 1, 1, shared, arguments]) => {
            (dependencies, shared, arguments)
        }
        Some(_) => return,
    };
    let sizes = [
        dependencies,
        1,
        1,
        1,
        1,
        1,
        1,
        0,
        0,
        0,
        shared,
        arguments,
        0,
    ];
    state.replace_attr(SEGMENT_SIZES, Attr::dense_array(Type::I32, sizes));
}

/// `vector.extractelement` and `vector.insertelement` had no static position, and took any integer as the index.
fn upgrade_element(ir: &mut Ir, state: &mut OpState) {
    if state.attr("static_position").is_some() {
        return;
    }
    let indices = state
        .operands
        .get_mut(state.kind.operands.len() - 1..)
        .unwrap_or_default();

    for index in indices.iter_mut() {
        if ir.ty(*index).is_int() {
            *index = ir.create(arith::IndexCast, &[*index], Type::INDEX);
        }
    }
    let position = Attr::dense_array(Type::I64, indices.iter().map(|_| DYNAMIC));
    state.set_attr("static_position", position);
}

/// `masked` said the opposite of `in_bounds`, and both could be left out.
fn upgrade_transfer(state: &mut OpState) {
    if let Some(masked) = state.remove_attr("masked").and_then(Attr::as_array) {
        let in_bounds = masked
            .iter()
            .map(|flag| Attr::bool(flag.as_bool() == Some(false)));
        state.replace_attr("in_bounds", Attr::array(&Vec::from_iter(in_bounds)));
    }
    if let Some(map) = state
        .attr("permutation_map")
        .and_then(Attr::get::<AffineMap>)
        && state.attr("in_bounds").is_none()
    {
        state.set_attr(
            "in_bounds",
            Attr::array(&vec![Attr::bool(false); map.results.len()]),
        );
    }
}

/// `min` and `max` were read as those of signed integers.
fn upgrade_extremum(state: &mut OpState) -> Option<()> {
    if !state.results.iter().any(|ty| ty.is_float()) {
        return None;
    }
    let prop = state.kind.def().props.first()?;
    let def = prop.constraint.enumeration?;
    let name = (def.name)(def.value(state.attr(prop.name)?)?)?.strip_suffix("si")?;
    state.replace_attr(
        prop.name,
        def.attr(super::find_case(def, &format!("{name}f"))?),
    );
    Some(())
}

/// A physical pointer among a function's arguments did not have to say whether it is aliased. Assuming so is safe.
fn declare_aliasing(state: &mut OpState) -> Option<()> {
    let needed = |input| spirv::aliasing_decorations(input).map(|[aliased, _]| aliased);
    let inputs = state.attr("function_type")?.as_type()?.signature()?.0;
    inputs.iter().find_map(|&input| needed(input))?;
    let given = state
        .attr("arg_attrs")
        .map_or(Some(&[][..]), Attr::as_array)?;
    let all = inputs.iter().enumerate().map(|(index, &input)| {
        let mut entries = given
            .get(index)
            .and_then(|attrs| attrs.as_dictionary())
            .unwrap_or_default()
            .to_vec();
        if entries.iter().all(|entry| entry.0 != DECORATION) {
            entries.extend(needed(input).map(|decoration| (DECORATION, decoration.attr())));
        }
        Attr::dictionary(&entries)
    });
    state.replace_attr("arg_attrs", Attr::array(&Vec::from_iter(all)));
    Some(())
}
