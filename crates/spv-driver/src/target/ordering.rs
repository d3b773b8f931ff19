//! Makes barriers and atomics order the memory that needs it, in the terms that each target allows, and tells the
//! driver how each buffer is used.

use spv_grammar::{Capability, MemoryAccess, MemoryModel, MemorySemantics, Scope};
use spv_ir::{Attr, Error, Ir, Op, Result, SymbolTable};
use spv_legalize::RESTRICTED_BUFFERS;
use spv_spirv::{self as spirv, EnumAttr, TargetEnv};

use super::WEBGPU;
use super::hazards::{Buffer, Handover, Hazards, semantics_name};

/// How a target orders memory.
#[derive(Clone, Copy, PartialEq)]
enum Model {
    /// Only buffers that are `Coherent` take part.
    Glsl,
    /// Only accesses that are `NonPrivatePointer` take part. Cooperative matrices need this model.
    Vulkan,
    /// A barrier orders all memory within a block. Atomics order nothing, and every buffer may be read and written.
    WebGpu,
    /// Atomics are relaxed, and barriers are sequentially consistent within a workgroup.
    OpenCl1,
    OpenCl2,
    /// Only relaxed atomics are sure to be there.
    OpenCl3,
}

/// Applies the rules of the target called `target` to the kernels of the `spirv.module` `module`.
pub(super) fn order_memory(ir: &mut Ir, module: Op, target: &str) -> Result {
    let has_matrices = TargetEnv::lookup(ir.op(module)).allows(Capability::CooperativeMatrixKHR);
    let model = match target.split_once('.').map_or(target, |(major, _)| major) {
        WEBGPU => Model::WebGpu,
        "opencl1" => Model::OpenCl1,
        "opencl2" => Model::OpenCl2,
        "opencl3" => Model::OpenCl3,
        _ if has_matrices => Model::Vulkan,
        _ => Model::Glsl,
    };
    if model == Model::Vulkan {
        ir.set_attr(module, "memory_model", MemoryModel::Vulkan.attr());
    }
    let symbols = SymbolTable::new(ir.op(module));
    let functions = ir.op(module).children().filter(|op| op.is(spirv::Func));
    for function in Vec::from_iter(functions.map(|op| op.id)) {
        let hazards = Hazards::of(ir.op(function), &symbols, model == Model::Glsl);
        ir.remove_attr(function, RESTRICTED_BUFFERS);
        if model == Model::WebGpu
            && let Some(handover) = hazards.handover
        {
            return Err(unordered_handover(ir, handover));
        }
        model.apply(ir, &hazards);
    }
    Ok(())
}

fn unordered_handover(ir: &Ir, Handover { atomic, load }: Handover) -> Error {
    let message = "this load may read what another thread stored before an atomic, and WebGPU's atomics order nothing";
    Error::new(ir.op(load).loc(), message)
        .note(ir.op(atomic).loc(), "the atomic is here")
        .help("read it in a second kernel, or after a gpu.barrier with no atomic in between")
}

impl Model {
    fn apply(self, ir: &mut Ir, hazards: &Hazards) {
        for &(barrier, orders_buffers) in &hazards.barriers {
            ir.set_attr(barrier, "memory_semantics", self.semantics(orders_buffers));
        }
        for &atomic in &hazards.atomics {
            self.restate_atomic(
                ir,
                atomic,
                hazards.atomics_synchronize && self != Self::WebGpu,
            );
        }
        let unrestricted = hazards.buffers.iter().filter(|it| !it.is_restricted);
        let unrestricted_variables = unrestricted.map(|buffer| buffer.variables.len()).sum();
        for buffer in &hazards.buffers {
            if self == Self::Vulkan && (buffer.is_ordered || buffer.is_workgroup) {
                share_accesses(ir, buffer);
            }
            if !buffer.is_workgroup && self != Self::WebGpu {
                self.decorate(ir, buffer, unrestricted_variables);
            }
        }
    }

    /// The semantics that order workgroup memory, and perhaps buffers too.
    fn semantics(self, orders_buffers: bool) -> Attr {
        use MemorySemantics as S;
        let order = match self {
            Self::Vulkan => S::ACQUIRE_RELEASE | S::MAKE_AVAILABLE | S::MAKE_VISIBLE,
            Self::OpenCl1 => S::SEQUENTIALLY_CONSISTENT,
            Self::Glsl | Self::WebGpu | Self::OpenCl2 | Self::OpenCl3 => S::ACQUIRE_RELEASE,
        };
        let buffers = match self {
            _ if !orders_buffers => S::empty(),
            Self::Glsl | Self::Vulkan | Self::WebGpu => S::UNIFORM_MEMORY,
            Self::OpenCl1 | Self::OpenCl2 | Self::OpenCl3 => S::CROSS_WORKGROUP_MEMORY,
        };
        (order | S::WORKGROUP_MEMORY | buffers).attr()
    }

    /// Restates an atomic, or a fence beside one. Unless it `synchronizes`, it orders nothing.
    fn restate_atomic(self, ir: &mut Ir, op: Op, synchronizes: bool) {
        let name = semantics_name(ir.op(op)).expect("it was chosen for its semantics");
        let is_fence = ir.op(op).is(spirv::MemoryBarrier);
        if is_fence && !synchronizes {
            return ir.erase(op);
        }
        let scope = ir.op(op).required("memory_scope");
        match self {
            Self::Vulkan if scope == Scope::Device.attr() => {
                ir.set_attr(op, "memory_scope", Scope::QueueFamily.attr())
            }
            Self::OpenCl1 if is_fence => ir.set_attr(op, "memory_scope", Scope::Workgroup.attr()),
            Self::OpenCl1 => ir.set_attr(op, "memory_scope", Scope::Device.attr()),
            _ => {}
        }
        let relaxed = MemorySemantics::RELAXED.attr();
        if !synchronizes || ir.op(op).required(name) == relaxed {
            return ir.set_attr(op, name, relaxed);
        }
        if is_fence || !matches!(self, Self::OpenCl1 | Self::OpenCl3) {
            return ir.set_attr(op, name, self.semantics(true));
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
            ("memory_semantics", self.semantics(true)),
        ];
        ir.build_at(op);
        ir.create_op(spirv::MemoryBarrier, &[], &[], &fence);
        ir.set_position(ir.after(op));
        ir.create_op(spirv::MemoryBarrier, &[], &[], &fence);
    }

    /// A host may pass one buffer twice, so all `unrestricted_variables` of the kernel may be the same memory.
    fn decorate(self, ir: &mut Ir, buffer: &Buffer, unrestricted_variables: usize) {
        let aliases = match buffer.is_restricted {
            true => buffer.variables.len(),
            false => unrestricted_variables,
        };
        let is_aliased = aliases > 1 && buffer.may_change();
        let decorations = [
            ("aliased", is_aliased),
            ("restrict", buffer.is_restricted && !is_aliased),
            ("coherent", self == Self::Glsl && buffer.is_coherent),
            ("non_writable", buffer.is_constant()),
            ("non_readable", !buffer.is_read()),
        ];
        for (name, _) in decorations.into_iter().filter(|&(_, applies)| applies) {
            for &variable in &buffer.variables {
                ir.set_attr(variable, name, Attr::unit());
            }
        }
    }
}

fn share_accesses(ir: &mut Ir, buffer: &Buffer) {
    for &op in &buffer.accesses {
        let is_plain = ir.op(op).is(spirv::Load) || ir.op(op).is(spirv::Store);
        let name = if is_plain {
            "memory_access"
        } else {
            "memory_operand"
        };
        let flags = ir.op(op).attr(name).and_then(MemoryAccess::from_attr);
        let flags = flags.unwrap_or(MemoryAccess::NONE) | MemoryAccess::NON_PRIVATE_POINTER;
        ir.set_attr(op, name, flags.attr());
    }
}
