//! Passes within the SPIR-V dialect.

#![warn(missing_docs)]

mod availability;
mod clamps;
mod combine;
mod entry_point_abi;
mod inserts;
mod interface;
mod layout;
mod lower_abi;
mod optimize;
mod replicated;
mod stand_ins;
mod unify_aliased;
mod update_vce;
mod webgpu;

pub use combine::append_modules;
pub use optimize::{OPTIMIZE, OPTIMIZER_PASSES, take_default_values, unwrap_operation};
use spv_ir::{Error, OpRef};
use spv_pass::PassDef;

/// The passes of this crate.
pub static PASSES: &[&PassDef] = &[
    &clamps::CANONICALIZE_GL,
    &inserts::REWRITE_INSERTS,
    &replicated::PROMOTE_TO_REPLICATED,
    &webgpu::WEBGPU_PREPARE,
    &lower_abi::LOWER_ABI,
    &update_vce::UPDATE_VCE,
    &layout::DECORATE_LAYOUT,
    &unify_aliased::UNIFY_ALIASED,
    &combine::COMBINE_MODULES,
    &combine::COMBINE_AND_REPORT,
    &entry_point_abi::SET_ENTRY_POINT_ABI,
    &availability::PRINT_AVAILABILITY,
    &stand_ins::TEST_TARGET_ENV,
];

/// The error for an op that a pass cannot rewrite, in the words of a failed conversion.
fn illegal(op: OpRef, reason: impl Into<String>) -> Error {
    op.plain_error(format!(
        "failed to legalize operation '{}' that was explicitly marked illegal",
        op.kind()
    ))
    .help(reason)
}
