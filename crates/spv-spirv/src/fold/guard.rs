//! What a rewrite may put into a module. Every pattern that makes a new kind of op, or uses a type in a new way,
//! builds through [`build_if_allowed`].

use spv_grammar::Capability;
use spv_ir::{Attr, Ir, Op, OpRef};

use crate::{Module, TargetEnv, TargetEnvAttr, Vce};

fn module_around(op: OpRef) -> Option<OpRef> {
    op.ancestors().find(|outer| outer.is(Module))
}

/// What the module around `op` declares, or else what its target allows. `None` if nothing limits it yet.
pub fn allowed_around(op: OpRef) -> Option<TargetEnv> {
    let declared = module_around(op).and_then(|module| module.attr("vce_triple"));
    match declared.and_then(Attr::get::<Vce>) {
        Some(vce) => Some(TargetEnv::new(TargetEnvAttr::new(vce.clone()))),
        None => TargetEnv::find(op),
    }
}

/// Runs `build`, which only creates ops, and takes those back unless the module around `near` may hold them all.
pub fn build_if_allowed<T>(ir: &mut Ir, near: Op, build: impl FnOnce(&mut Ir) -> T) -> Option<T> {
    let start = ir.now();
    let built = build(ir);
    let Some(env) = allowed_around(ir.op(near)) else {
        return Some(built);
    };
    // A type that `near` computes with is in use already.
    let is_usable = |ty| {
        ir.op(near).result_types().any(|own| own == ty) || env.unmet_by_type(ty, None).is_none()
    };
    let is_allowed = |op: OpRef| env.unmet_by_op(op).is_none() && op.result_types().all(is_usable);
    if ir.created_since(start).all(|op| is_allowed(ir.op(op))) {
        return Some(built);
    }
    ir.erase_since(start);
    None
}

/// Whether signed zeros, infinities and NaNs count in the module around `op`. Without a capability that says
/// so, a shader may assume that they do not occur.
pub fn preserves_special_floats(op: OpRef) -> bool {
    let Some(env) = allowed_around(op) else {
        return false;
    };
    env.allows(Capability::Kernel)
        || env.allows(Capability::SignedZeroInfNanPreserve)
        || env.allows(Capability::FloatControls2)
}
