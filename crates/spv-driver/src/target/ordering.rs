//! Makes barriers and atomics order a kernel's buffers, in the terms that each target allows.

use spv_grammar::{MemoryAccess, MemoryModel, MemorySemantics, Scope, StorageClass};
use spv_ir::{Attr, Ir, Op, OpRef, SymbolTable};
use spv_spirv::{self as spirv, EnumAttr};

/// How a target orders memory.
#[derive(Clone, Copy, PartialEq)]
enum Model {
    /// Only buffers that are `Coherent` take part.
    Glsl,
    /// Only accesses that are `NonPrivatePointer` take part. Cooperative matrices need this model.
    Vulkan,
    /// Atomics are relaxed, and barriers are sequentially consistent within a workgroup.
    OpenCl1,
    OpenCl2,
    /// Only relaxed atomics are sure to be there.
    OpenCl3,
}

/// Applies the rules of the target called `target` to the kernels of the `spirv.module` `module`.
pub(super) fn order_memory(ir: &mut Ir, module: Op, target: &str) {
    let is_matrix = |op: OpRef| op.result_types().any(|ty| ty.is::<spirv::CoopMatrixType>());
    let model = match target.split_once('.').map_or(target, |(major, _)| major) {
        "opencl1" => Model::OpenCl1,
        "opencl2" => Model::OpenCl2,
        "opencl3" => Model::OpenCl3,
        _ if ir.op(module).find_all(is_matrix).is_empty() => Model::Glsl,
        _ => Model::Vulkan,
    };
    if model == Model::Vulkan {
        ir.set_attr(module, "memory_model", MemoryModel::Vulkan.attr());
    }
    let symbols = SymbolTable::new(ir.op(module));
    for function in ir.op(module).find_all(|op| op.is(spirv::Func)) {
        let mut synchronizes = false;
        for op in ir.op(function).find_all(|op| semantics_name(op).is_some()) {
            synchronizes |= model.order(ir, op);
        }
        if model == Model::Vulkan && synchronizes {
            share_accesses(ir, function);
        }
        decorate_buffers(ir, function, &symbols, model == Model::Glsl && synchronizes);
    }
}

/// The property that says what a barrier or an atomic orders.
fn semantics_name(op: OpRef) -> Option<&'static str> {
    let names = ["memory_semantics", "semantics", "equal_semantics"];
    op.kind()
        .props
        .iter()
        .map(|prop| prop.name)
        .find(|name| names.contains(name))
}

impl Model {
    /// The semantics that order all memory that threads share.
    fn semantics(self) -> Attr {
        use MemorySemantics as S;
        let own = match self {
            Self::Glsl => S::ACQUIRE_RELEASE | S::UNIFORM_MEMORY,
            Self::Vulkan => {
                S::ACQUIRE_RELEASE | S::UNIFORM_MEMORY | S::MAKE_AVAILABLE | S::MAKE_VISIBLE
            }
            Self::OpenCl1 => S::SEQUENTIALLY_CONSISTENT | S::CROSS_WORKGROUP_MEMORY,
            Self::OpenCl2 | Self::OpenCl3 => S::ACQUIRE_RELEASE | S::CROSS_WORKGROUP_MEMORY,
        };
        (own | S::WORKGROUP_MEMORY).attr()
    }

    /// Restates a barrier or an atomic, and says whether it orders anything.
    fn order(self, ir: &mut Ir, op: Op) -> bool {
        let Some(name) = semantics_name(ir.op(op)) else {
            return false;
        };
        let is_atomic = !ir.op(op).is(spirv::ControlBarrier) && !ir.op(op).is(spirv::MemoryBarrier);
        let scope = ir.op(op).required("memory_scope");
        match self {
            Self::Vulkan if scope == Scope::Device.attr() => {
                ir.set_attr(op, "memory_scope", Scope::QueueFamily.attr())
            }
            Self::OpenCl1 if !is_atomic => ir.set_attr(op, "memory_scope", Scope::Workgroup.attr()),
            Self::OpenCl1 => ir.set_attr(op, "memory_scope", Scope::Device.attr()),
            _ => {}
        }
        let relaxed = MemorySemantics::RELAXED.attr();
        if ir.op(op).required(name) == relaxed {
            return false;
        }
        if !is_atomic || !matches!(self, Self::OpenCl1 | Self::OpenCl3) {
            ir.set_attr(op, name, self.semantics());
            return true;
        }
        // A relaxed atomic between two fences orders as much as one that acquires and releases.
        ir.set_attr(op, name, relaxed);
        let scope = if self == Self::OpenCl1 {
            Scope::Workgroup.attr()
        } else {
            scope
        };
        let fence = [
            ("memory_scope", scope),
            ("memory_semantics", self.semantics()),
        ];
        ir.build_at(op);
        ir.create_op(spirv::MemoryBarrier, &[], &[], &fence);
        ir.set_position(ir.after(op));
        ir.create_op(spirv::MemoryBarrier, &[], &[], &fence);
        true
    }
}

fn share_accesses(ir: &mut Ir, function: Op) {
    let accesses = [
        (spirv::Load, "memory_access"),
        (spirv::Store, "memory_access"),
        (spirv::KhrCooperativeMatrixLoad, "memory_operand"),
        (spirv::KhrCooperativeMatrixStore, "memory_operand"),
    ];
    let is_shared = |op: OpRef| {
        let storage = spirv::storage_class(op.operand_type(0));
        matches!(
            storage,
            Some(StorageClass::StorageBuffer | StorageClass::Workgroup)
        )
    };
    for (kind, name) in accesses {
        for op in ir.op(function).find_all(|op| op.is(kind) && is_shared(op)) {
            let flags = ir.op(op).attr(name).and_then(MemoryAccess::from_attr);
            let flags = flags.unwrap_or(MemoryAccess::NONE) | MemoryAccess::NON_PRIVATE_POINTER;
            ir.set_attr(op, name, flags.attr());
        }
    }
}

/// A host may pass one buffer twice, and threads that synchronize may talk through buffers.
fn decorate_buffers(ir: &mut Ir, function: Op, symbols: &SymbolTable, are_coherent: bool) {
    let is_buffer = |ty| spirv::storage_class(ty) == Some(StorageClass::StorageBuffer);
    let addresses = ir
        .op(function)
        .find_all(|op| op.is(spirv::AddressOf) && is_buffer(op.result_type(0)));
    let variable = |&op: &Op| symbols.get(ir.op(op).attr("variable")?.as_symbol()?);
    let variables = Vec::from_iter(addresses.iter().filter_map(variable));
    for &variable in &variables {
        if variables.len() > 1 {
            ir.set_attr(variable, "aliased", Attr::unit());
        }
        if are_coherent {
            ir.set_attr(variable, "coherent", Attr::unit());
        }
    }
}
