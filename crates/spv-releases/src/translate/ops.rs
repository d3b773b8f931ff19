//! What single ops need, where a release has other operands, results or regions. An error names what it lacks.

use spv_grammar::Scope;
use spv_ir::{
    AffineMap, Attr, DYNAMIC, Ir, Op, OpKind, OpRef, Position, SEGMENT_SIZES, Type, Value,
    strides_and_offset,
};
use spv_source::{arith, gpu, linalg, scf};
use spv_spirv::EnumAttr;
use spv_syntax::Unlocated;

use super::Draft;
use crate::Era::{self, *};
use crate::history::tables::NAMED_ELEMENTWISE;
use crate::spellings::{LLVM_OVERFLOW, QUAD_SWAP};
use crate::upgrade::{former_rmw_kind, product_maps};

fn require(condition: bool, what: &str) -> Unlocated {
    if condition { Ok(()) } else { Err(what.into()) }
}

/// Whether a hint that `era` lacks has another spelling there.
pub fn is_kept(era: Era, op: OpRef, name: &str) -> bool {
    const INBOUNDS: u64 = 3;
    era >= V16 && name == "noWrapFlags" && op.attr(name).and_then(Attr::as_u64) == Some(INBOUNDS)
}

/// Changes the operands, the results or the name of `draft`, which stands for `op`. New ops come before `op`.
pub fn reshape(era: Era, ir: &mut Ir, op: Op, draft: &mut Draft) -> Unlocated {
    let kind = draft.kind;
    if ir.op(op).block().is_some() {
        ir.build_at(op);
    }
    for &group in era.missing_groups(kind) {
        let name = kind.operands[group].name;
        require(ir.op(op).group(name).is_empty(), &format!("'{name}'"))?;
    }
    match kind.name() {
        "affine.delinearize_index" if era <= V19 => {
            let basis = ir.op(op).required("static_basis");
            require(basis.ints().len() == draft.results.len(), "no outer bound")?;
            draft.operands.truncate(1);
            let dynamic = ir.op(op).operands()[1..].to_vec();
            draft.operands.extend(as_values(ir, basis, &dynamic));
        }

        "gpu.launch" if era <= V16 => {
            let arguments = ir.op(op).entry(0).map_or(0, |entry| ir.args(entry).len());
            return require(arguments <= 12, "attributions");
        }
        "gpu.rotate" if era == V21 => {
            for name in ["offset", "width"] {
                draft
                    .operands
                    .push(arith::constant(ir, ir.op(op).required(name)));
            }
        }
        "linalg.matmul" | "linalg.batch_matmul" | "linalg.batch_reduce_matmul"
            if !era.has_property(kind, "indexing_maps") =>
        {
            let maps = draft
                .attr("indexing_maps")
                .unwrap_or(product_maps(kind, None));
            let Some(factor) = (0..2).find(|&factor| maps == product_maps(kind, Some(factor)))
            else {
                return require(maps == product_maps(kind, None), "these indexing maps");
            };
            let is_named =
                kind.name() != "linalg.batch_reduce_matmul" && (factor == 1 || era >= V17);
            require(is_named, "these indexing maps")?;
            draft.name =
                OpKind::unregistered(&format!("{kind}_transpose_{}", ["a", "b"][factor])).name();
        }
        name if era == Main
            && let Some(function) = name.strip_prefix("linalg.")
            && NAMED_ELEMENTWISE.split(' ').any(|named| named == function) =>
        {
            as_elementwise(ir.op(op), function, draft)?;
        }
        "linalg.map"
            if era <= V21
                && let Some(body) = ir.op(op).entry(0) =>
        {
            let inputs = draft.operands.len() - 1;
            require(
                !ir.is_used(ir.args(body)[inputs]),
                "a body that reads the output",
            )?;
            ir.retain_args(body, |index| index < inputs);
        }
        "memref.reinterpret_cast" if era == Main => return match_static_sizes(ir, op, draft),
        "vector.scatter" if era <= V21 => return require(draft.results.is_empty(), "a tensor"),
        "vector.shuffle" if era <= V19 => {
            return require(
                ir.op(op).required("mask").ints().all(|index| index >= 0),
                "a poison index",
            );
        }
        "memref.assume_alignment" if era <= V20 => {
            ir.replace_uses(ir.op(op).result(0), draft.operands[0]);
            draft.results.clear();
        }
        "memref.atomic_rmw" if era <= V21 => {
            // Release 17 has other names for the extrema of floats, and lacks those that come after `andi`.
            let number = former_rmw_kind(ir.op(op).required("kind")).and_then(Attr::as_u64);
            require(
                number.is_some_and(|number| era > V17 || number <= 12),
                "this kind",
            )?;
            if era > V17 || !draft.results[0].is_float() {
                return Ok(());
            }
        }
        "memref.expand_shape" | "tensor.expand_shape" if era <= V18 => {
            let shape = draft.results[0].shape().unwrap_or_default();
            for group in ir
                .op(op)
                .required("reassociation")
                .as_array()
                .unwrap_or_default()
            {
                let axes = group
                    .as_array()
                    .unwrap_or_default()
                    .iter()
                    .filter_map(|axis| axis.as_u64());
                require(
                    axes.filter(|&axis| shape[axis as usize] == DYNAMIC).count() <= 1,
                    "two dynamic factors of a size",
                )?;
            }
            draft.operands.truncate(1);
        }
        "affine.parallel" | "scf.parallel" if era <= V17 => {}
        "scf.reduce" if era <= V17 => {
            for (index, operand) in std::mem::take(&mut draft.operands).into_iter().enumerate() {
                let single = ir.create_bare(OpKind::unregistered("scf.reduce"), &[operand], &[]);
                let body = ir.add_region(single);
                ir.move_blocks(ir.op(op).region(index), body, None);
            }
            draft.name = scf::Yield.name();
            draft.has_regions = false;
        }
        "spirv.GroupNonUniformQuadSwap" if era == Main => {
            let direction = draft
                .operands
                .pop()
                .and_then(|direction| ir.constant_int(direction));
            let direction = direction
                .filter(|direction| (0..3).contains(direction))
                .ok_or("a direction that is no constant")?;
            draft.set("direction", QUAD_SWAP.attr(direction as u32));
        }
        "spirv.GroupNonUniformBroadcast" if era == Main => {
            return require(
                draft.attr("execution_scope") == Some(Scope::Subgroup.attr()),
                "another scope than Subgroup",
            );
        }
        "spirv.mlir.loop" | "spirv.mlir.selection" if era <= V20 => {
            return require(draft.results.is_empty(), "results");
        }
        "vector.extract" | "vector.insert" if era <= V17 => {
            if draft.operands.len() < kind.operands.len() {
                return require(
                    ir.op(op)
                        .required("static_position")
                        .ints()
                        .all(|index| index >= 0),
                    "a poison index",
                );
            }
            let vector = ir.ty(draft.operands[kind.operands.len() - 2]);
            require(vector.rank() == Some(1), "a dynamic position")?;
            draft.take("static_position");
            draft.name = if kind.operands.len() == 2 {
                "vector.extractelement"
            } else {
                "vector.insertelement"
            };
        }
        "vector.transfer_read" if era <= V19 => {
            // A broadcast dimension had to say that it is in bounds.
            let map = ir.op(op).required("permutation_map");
            let given = ir
                .op(op)
                .required("in_bounds")
                .as_array()
                .unwrap_or_default();
            let results = map.get::<AffineMap>().map_or(&[][..], |map| &map.results);
            let flags = results.iter().zip(given).map(|(result, &flag)| {
                if result.as_dim().is_some() {
                    flag
                } else {
                    Attr::bool(true)
                }
            });
            let flags = Attr::array(&Vec::from_iter(flags));
            ir.set_attr(op, "in_bounds", flags);
            draft.set("in_bounds", flags);
            return Ok(());
        }
        _ => return Ok(()),
    }
    draft.is_reshaped = true;
    Ok(())
}

/// A value for each of `sizes`: a constant, or the next of `dynamic`.
fn as_values(ir: &mut Ir, sizes: Attr, dynamic: &[Value]) -> Vec<Value> {
    let mut dynamic = dynamic.iter().copied();
    let value = |size| match size {
        DYNAMIC => dynamic.next(),
        _ => Some(arith::index_constant(ir, size)),
    };
    sizes.ints().filter_map(value).collect()
}

/// The main branch demands an operand wherever the result's type has a dynamic number.
fn match_static_sizes(ir: &mut Ir, op: Op, draft: &mut Draft) -> Unlocated {
    let ty = draft.results[0];
    let (strides, offset) = strides_and_offset(ty).ok_or("this layout")?;
    let lists = [
        ("offsets", "static_offsets", &[offset][..]),
        ("sizes", "static_sizes", ty.shape().unwrap_or_default()),
        ("strides", "static_strides", &strides),
    ];
    let mut segments = vec![1];
    draft.operands.truncate(1);
    for (group, name, in_type) in lists {
        let before = draft.operands.len();
        let mut given = ir.op(op).group(group).to_vec().into_iter();
        let mut numbers = Vec::from_iter(ir.op(op).required(name).ints());
        for (number, &in_type) in numbers.iter_mut().zip(in_type) {
            if *number == DYNAMIC {
                draft.operands.extend(given.next());
            } else if in_type == DYNAMIC {
                draft.operands.push(arith::index_constant(
                    ir,
                    std::mem::replace(number, DYNAMIC),
                ));
                draft.is_reshaped = true;
            }
        }
        segments.push((draft.operands.len() - before) as i64);
        draft.set(name, Attr::dense_array(Type::I64, numbers));
    }
    draft.set(SEGMENT_SIZES, Attr::dense_array(Type::I32, segments));
    Ok(())
}

/// Turns an op such as `linalg.add` into `linalg.elementwise`.
fn as_elementwise(op: OpRef, function: &str, draft: &mut Draft) -> Unlocated {
    let function = match function {
        "max" => "max_signed",
        "min" => "min_signed",
        other => other,
    };
    let elementwise = linalg::Elementwise;
    let kinds = elementwise
        .find_prop("kind")
        .and_then(|index| elementwise.props[index].constraint.enumeration);
    let kind = kinds
        .and_then(|def| Some(def.attr((def.from_name)(function)?)))
        .ok_or("this function")?;
    let rank = op.operand_types().last().and_then(Type::rank).unwrap_or(0);
    let map = |ty: Type| AffineMap::minor_identity(rank, ty.rank().unwrap_or(0)).attr();
    draft.take("linalg.memoized_indexing_maps");
    draft.set(
        "indexing_maps",
        Attr::array(&Vec::from_iter(op.operand_types().map(map))),
    );
    draft.set("kind", kind);
    draft.kind = elementwise;
    draft.name = elementwise.name();
    Ok(())
}

/// Gives the body of `op` the terminator that only its custom form may leave out.
pub fn finish_body(era: Era, ir: &mut Ir, op: Op) {
    if era <= V19
        && ir.op(op).is(gpu::Module)
        && let Some(body) = ir.op(op).entry(0)
    {
        ir.at(Position::End(body), |ir| {
            ir.create_bare(OpKind::unregistered("gpu.module_end"), &[], &[])
        });
    }
}

/// Stores the properties of single ops as `era` does.
pub fn convert_values(era: Era, draft: &mut Draft) -> Unlocated {
    match draft.name {
        "memref.atomic_rmw" if era <= V21 => {
            draft.set(
                "kind",
                draft
                    .attr("kind")
                    .and_then(former_rmw_kind)
                    .ok_or("this kind")?,
            );
        }
        "affine.parallel" if era <= V21 => {
            let kinds = draft
                .attr("reductions")
                .and_then(Attr::as_array)
                .unwrap_or_default();
            let kinds: Option<Vec<_>> = kinds.iter().copied().map(former_rmw_kind).collect();
            draft.set("reductions", Attr::array(&kinds.ok_or("these reductions")?));
        }
        "llvm.getelementptr" if era <= V20 && draft.attr("noWrapFlags").is_some() => {
            draft.take("noWrapFlags");
            draft.set("inbounds", Attr::unit());
        }
        name if era <= V20
            && name.starts_with("llvm.")
            && let Some(flags) = draft.attr("overflowFlags").and_then(Attr::as_enum) =>
        {
            draft.set("overflowFlags", LLVM_OVERFLOW.attr(flags));
        }
        _ => {}
    }
    Ok(())
}
