//! The passes that make a kernel's floats keep the promises of `docs/numbers.md`, or waive them.

use spv_grammar::{Capability, Enumerant, ExecutionMode};
use spv_ir::{Attr, Op, OpRef, Result, Type, builtin};
use spv_legalize::floats::{FloatPromises, legalize_floats};
use spv_pass::{PassContext, PassDef};
use spv_source::arith::FastMath;
use spv_spirv::{self as spirv, EnumAttr, Flavour, TargetEnv};

use super::features::{Features, FloatControl};

pub static SET_FAST_MATH: PassDef = PassDef::new(
    "set-fast-math",
    "Set every fastmath flag on every op that takes them",
    set_fast_math,
)
.function_by_function();

pub static LEGALIZE: PassDef = PassDef::new(
    "legalize-floats",
    "Replace each float op whose instruction promises too little by a formula",
    legalize,
)
.function_by_function();

pub static DECLARE_MODES: PassDef = PassDef::new(
    "spirv-declare-float-modes",
    "Ask for all that the target can be told about floats, by execution modes",
    declare_modes,
)
.on(builtin::Module)
.module_by_module();

const FLOATS: [Type; 3] = [Type::F16, Type::F32, Type::F64];

fn set_fast_math(cx: &mut PassContext, root: Op) -> Result {
    const FLAGS: &str = "fastmath";
    let takes_flags = |op: OpRef| op.kind().props.iter().any(|prop| prop.name == FLAGS);
    for op in cx.ir.op(root).find_all(takes_flags) {
        cx.ir.set_attr(op, FLAGS, FastMath::Fast.attr());
    }
    Ok(())
}

fn promises(root: OpRef) -> FloatPromises {
    let env = TargetEnv::lookup(root);
    let has_f16 = env.allows(Capability::Float16);
    let native = &FLOATS[usize::from(!has_f16)..];
    if env.flavour() == Some(Flavour::Kernel) {
        return FloatPromises {
            c_library: true,
            special_values: native.into(),
            fused: native.into(),
            ..FloatPromises::default()
        };
    }
    let features = Features::of(root.ancestors().last().unwrap_or(root));
    let with = |control| {
        let is_offered = |ty: &Type| features.offers(control, ty.constant_bits());
        Vec::from_iter(native.iter().copied().filter(is_offered))
    };
    FloatPromises {
        c_library: false,
        special_values: with(FloatControl::SignedZeroInfNanPreserve),
        fused: with(FloatControl::Fma),
        loose_halves: has_f16 && !features.offers(FloatControl::RoundingModeRte, 16),
    }
}

fn legalize(cx: &mut PassContext, root: Op) -> Result {
    let promises = promises(cx.ir.op(root));
    legalize_floats(cx.ir, root, &promises);
    Ok(())
}

/// Each mode, with its width if it takes one.
fn modes(root: OpRef) -> Vec<(ExecutionMode, Option<u32>)> {
    if TargetEnv::lookup(root).flavour() == Some(Flavour::Kernel) {
        return vec![(ExecutionMode::ContractionOff, None)];
    }
    let features = Features::of(root);
    let mut modes = Vec::new();
    for control in FloatControl::ALL {
        let Some(mode) = ExecutionMode::from_spelling(control.capability()) else {
            continue;
        };
        let widths = FloatControl::WIDTHS.into_iter();
        let offered = widths.filter(|&width| features.offers(control, width));
        modes.extend(offered.map(|width| (mode, Some(width))));
    }
    modes
}

fn declare_modes(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    let modes = modes(ir.op(root));
    let symbols = ir.op(root).children().flat_map(OpRef::children);
    for entry_point in Vec::from_iter(
        symbols
            .filter(|op| op.is(spirv::EntryPoint))
            .map(|op| op.id),
    ) {
        let function = ("fn", ir.op(entry_point).required("fn"));
        ir.set_position(ir.after(entry_point));
        for &(mode, width) in &modes {
            let values = Vec::from_iter(width.map(|width| Attr::i32(width as i32)));
            let attrs = [
                function,
                ("execution_mode", mode.attr()),
                ("values", Attr::array(&values)),
            ];
            ir.create_op(spirv::ExecutionMode, &[], &[], &attrs);
        }
    }
    Ok(())
}
