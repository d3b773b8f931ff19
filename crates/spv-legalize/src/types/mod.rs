//! `--emulate-missing-types`: holds the types that a target lacks in ones that it has.

pub(crate) mod complex;
mod narrow_floats;
pub(crate) mod pairs;
mod scalars;
mod widths;

pub use scalars::*;

use spv_grammar::Capability;
use spv_ir::{Op, Result};
use spv_pass::{PassContext, PassDef};
use spv_spirv::TargetEnv;

pub static EMULATE_TYPES: PassDef = PassDef::new(
    "emulate-missing-types",
    "Emulate the narrow floats and the integers that the target lacks, exactly",
    emulate_types,
)
.function_by_function();

fn emulate_types(cx: &mut PassContext, root: Op) -> Result {
    let env = TargetEnv::lookup(cx.ir.op(root));
    narrow_floats::emulate_narrow_floats(cx.ir, root, env.allows(Capability::Float16))?;
    widths::emulate_odd_widths(cx.ir, root)?;
    if env.allows(Capability::Int64) {
        Ok(())
    } else {
        pairs::emulate_i64(cx.ir, root)
    }
}
