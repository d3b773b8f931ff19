//! Makes kernels cheaper with what a driver does not know: the ranges of ids, and how buffers are aligned.

mod dot_products;
mod positions;
pub(crate) mod ranges;
mod runs;
pub(crate) mod widen;

use spv_ir::{Ir, Op, OpRef};
use spv_pass::OptionDef;
use spv_spirv::{INTERFACE_VAR_ABI, InterfaceVarAbi};

const INDEX_WIDTH: OptionDef = OptionDef::choice(
    "index-width",
    &["32", "64"],
    "The bits of an index on the target",
);

fn index_width(options: &spv_pass::Options) -> u32 {
    if options.text(INDEX_WIDTH.name) == "64" {
        64
    } else {
        32
    }
}

/// The attribute by which a kernel's argument promises what `restrict` does in C.
pub const NO_ALIAS: &str = "llvm.noalias";

/// The attribute of a flattened kernel that lists the buffers which have that promise. A Vulkan kernel names them by
/// their bindings, and an OpenCL kernel by the numbers of its parameters.
pub const RESTRICTED_BUFFERS: &str = "spv_opt.restricted";

/// Whether `kernel` lists the buffer `number` among its [`RESTRICTED_BUFFERS`].
pub fn is_restricted(kernel: OpRef, number: u32) -> bool {
    let listed = kernel.attr(RESTRICTED_BUFFERS);
    listed.is_some_and(|listed| listed.ints().any(|other| other == i64::from(number)))
}

/// The number by which [`RESTRICTED_BUFFERS`] names argument `index` of `kernel`.
fn buffer_number(kernel: OpRef, index: usize) -> u32 {
    let mut attrs = kernel.arg_attrs(index).iter();
    let abi = attrs.find(|attr| attr.0 == INTERFACE_VAR_ABI);
    let abi = abi.and_then(|attr| attr.1.get::<InterfaceVarAbi>());
    abi.map_or(index as u32, |abi| abi.binding)
}

/// Erases `op`, and then the scalar computations that only it needed.
fn erase_with_operands(ir: &mut Ir, op: Op) {
    let mut pending = vec![op];
    while let Some(dead) = pending.pop() {
        let op = ir.op(dead);
        if op.is_erased() {
            continue;
        }
        let operands = spv_ir::Values::from_slice(op.operands());
        ir.erase(dead);
        let is_dead =
            |def: &OpRef| def.kind().belongs_to(&spv_source::arith::DIALECT) && def.is_unused();
        let definitions = operands.iter().filter_map(|&operand| ir.def(operand));
        pending.extend(definitions.filter(is_dead).map(|def| def.id));
    }
}
