//! The coordinates of a thread, which are built-in variables.

use spv_grammar::{BuiltIn, Capability};
use spv_ir::{Op, OpRef, Traits, Type, Value};
use spv_pass::conversion::{Converted, Pattern};
use spv_source::gpu;
use spv_spirv::{self as spirv, ENTRY_POINT_ABI, EntryPointAbi};

use crate::{Cx, Patterns};

pub(super) static PATTERNS: Patterns = &[
    Pattern::new(gpu::ThreadId, |cx, op, _| {
        coordinate(cx, op, BuiltIn::LocalInvocationId)
    }),
    Pattern::new(gpu::BlockId, |cx, op, _| {
        coordinate(cx, op, BuiltIn::WorkgroupId)
    }),
    Pattern::new(gpu::GlobalId, |cx, op, _| {
        coordinate(cx, op, BuiltIn::GlobalInvocationId)
    }),
    Pattern::new(gpu::GridDim, |cx, op, _| {
        coordinate(cx, op, BuiltIn::NumWorkgroups)
    }),
    Pattern::new(gpu::BlockDim, block_size),
    Pattern::new(gpu::LaneId, |cx, op, _| {
        count(cx, op, BuiltIn::SubgroupLocalInvocationId)
    }),
    Pattern::new(gpu::SubgroupId, |cx, op, _| {
        count(cx, op, BuiltIn::SubgroupId)
    }),
    Pattern::new(gpu::SubgroupSize, |cx, op, _| {
        count(cx, op, BuiltIn::SubgroupSize)
    }),
    Pattern::new(gpu::NumSubgroups, |cx, op, _| {
        count(cx, op, BuiltIn::NumSubgroups)
    }),
];

/// The value of `built_in`, for the op `user`.
pub(super) fn load(cx: &mut Cx, user: Op, built_in: BuiltIn, integer: Type) -> Converted<Value> {
    const HOMELESS: &str = "a built-in variable needs a module around its function";
    let variables = &mut cx.target.built_ins;
    if !cx.target.options.optimized {
        return Ok(variables.load(cx.ir, built_in, integer).ok_or(HOMELESS)?);
    }
    let function = cx.ir.op(user).enclosing(Traits::FUNCTION);
    let entry = function.and_then(|function| function.entry(0));
    let entry = entry.ok_or(HOMELESS)?;
    if let Some(&known) = cx.target.loaded_built_ins.get(&(entry, built_in))
        && cx.ir.def(known).is_some_and(|load| !load.is_erased())
    {
        return Ok(known);
    }
    let start = cx.ir.start_of(entry);
    let loaded = cx.ir.at(start, |ir| variables.load(ir, built_in, integer));
    let loaded = loaded.ok_or(HOMELESS)?;
    cx.target.loaded_built_ins.insert((entry, built_in), loaded);
    Ok(loaded)
}

fn replace_by_index(cx: &mut Cx, op: Op, value: Value) -> Converted {
    match cx.ir.ty(value) == cx.target.index_type() {
        true => cx.replace(op, &[value]),
        false => cx.replace_with_new(op, spirv::UConvert, &[value], &[]),
    }
}

/// Vulkan's coordinates have 32 bits, and OpenCL's as many as an address.
fn coordinate(cx: &mut Cx, op: Op, built_in: BuiltIn) -> Converted {
    let is_wide = cx.target.options.wide_index
        || cx.target.options.wide_addresses && cx.target.has_type(Type::I64);
    let integer = if is_wide && !cx.target.env.allows(Capability::Shader) {
        Type::I64
    } else {
        Type::I32
    };
    let all = load(cx, op, built_in, integer)?;
    let axis = gpu::dimension(cx.ir.op(op)) as i32;
    let value = cx.ir.create_with(
        spirv::CompositeExtract,
        &[all],
        cx.ir.ty(all).element_or_self(),
        &[spirv::member_path(axis)],
    );
    replace_by_index(cx, op, value)
}

fn count(cx: &mut Cx, op: Op, built_in: BuiltIn) -> Converted {
    let value = load(cx, op, built_in, Type::I32)?;
    replace_by_index(cx, op, value)
}

/// The workgroup size of the kernel around `op`; in a helper, the one that all kernels of the module have.
pub(super) fn workgroup_size(op: OpRef) -> Option<&'static [i32]> {
    let declared = |function: OpRef| {
        Some(
            function
                .attr(ENTRY_POINT_ABI)?
                .get::<EntryPointAbi>()?
                .workgroup_size
                .as_deref(),
        )
    };
    let function = op.enclosing(Traits::FUNCTION)?;
    declared(function).unwrap_or_else(|| {
        let mut sizes = function.parent()?.children().filter_map(declared);
        sizes
            .next()
            .filter(|&first| sizes.all(|size| size == first))?
    })
}

fn block_size(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let axis = gpu::dimension(cx.ir.op(op)) as usize;
    let Some(&size) = workgroup_size(cx.ir.op(op)).and_then(|sizes| sizes.get(axis)) else {
        return coordinate(cx, op, BuiltIn::WorkgroupSize);
    };
    let size = spirv::constant_int(cx.ir, cx.target.index_type(), size.into());
    cx.replace(op, &[size])
}
