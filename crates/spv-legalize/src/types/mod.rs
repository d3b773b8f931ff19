//! `--emulate-missing-types`: holds the types that a target lacks in ones that it has.

mod halves;
pub(crate) mod pairs;

use spv_grammar::Capability;
use spv_ir::{Op, Result, Type};
use spv_pass::{PassContext, PassDef};
use spv_spirv::TargetEnv;

pub static EMULATE_TYPES: PassDef = PassDef::new(
    "emulate-missing-types",
    "Emulate bf16, and the f16 and i64 that the target lacks, exactly",
    emulate_types,
)
.function_by_function();

fn emulate_types(cx: &mut PassContext, root: Op) -> Result {
    let env = TargetEnv::lookup(cx.ir.op(root));
    // SPIR-V's own bf16 has no arithmetic.
    let halves: &[Type] = if env.allows(Capability::Float16) {
        &[Type::BF16]
    } else {
        &[Type::BF16, Type::F16]
    };
    halves::emulate_half_floats(cx.ir, root, halves)?;
    if env.allows(Capability::Int64) {
        Ok(())
    } else {
        pairs::emulate_i64(cx.ir, root)
    }
}
