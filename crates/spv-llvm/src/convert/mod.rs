//! `--convert-spirv-to-llvm`.

/// Declares `PATTERNS`. A row `A, B => f(extra)` converts the SPIR-V ops `A` and `B` by `f(cx, op, operands, extra)`.
macro_rules! patterns {
    ($($($root:ident),+ => $convert:ident $arguments:tt;)*) => {
        pub(super) const PATTERNS: &[spv_pass::conversion::Pattern<ToLlvm>] = &[$($(
            spv_pass::conversion::Pattern::new(spv_spirv::$root, patterns!(@call $convert $arguments)),
        )+)*];
    };
    (@call $convert:ident ($($extra:expr),*)) => { |cx, op, operands| $convert(cx, op, operands $(, $extra)*) };
}

mod arithmetic;
mod bits;
mod builtins;
mod composites;
mod control_flow;
mod math;
mod memory;
mod symbols;
mod types;
mod vocabulary;

use smallvec::SmallVec;
use spv_ir::expr::{Builder, Val};
use spv_ir::{
    Attr, Diagnostic, Ir, Op, OpKind, OpRef, Result, Severity, SymbolTables, Traits, Type, Value,
    builtin,
};
use spv_pass::conversion::{Conversion, Converted, Decline, Legality, Mode, Target, convert};
use spv_pass::{OptionDef, PassContext, PassDef, require};
use spv_spirv as spirv;

use crate::dialect::*;
use vocabulary::{Llvm, word};

pub static CONVERT_SPIRV_TO_LLVM: PassDef = PassDef::new(
    "convert-spirv-to-llvm",
    "Convert the SPIR-V dialect to the LLVM dialect",
    run,
)
.on(builtin::Module)
.options(&[
    OptionDef::choice(
        "client-api",
        &["Unknown", "Metal", "OpenCL", "Vulkan", "WebGPU"],
        "The API whose address spaces the storage classes become",
    ),
    OptionDef::choice(
        "inline-hints",
        &["attributes", "passthrough"],
        "How to write Inline and DontInline; LLVM 11 to 15 used passthrough",
    ),
    OptionDef::flag(
        "effect-hints",
        true,
        "Pass Pure and Const through, which LLVM 22's mlir-translate refuses",
    ),
]);

struct ToLlvm {
    types: types::TypeConverter,
    passes_inline_hints_through: bool,
    keeps_effect_hints: bool,
    symbols: SymbolTables,
}

type Cx<'a> = Conversion<'a, ToLlvm>;

impl Target for ToLlvm {
    fn legality(&mut self, op: OpRef) -> Legality {
        if op.kind().belongs_to(&spirv::DIALECT) {
            Legality::Illegal
        } else {
            Legality::Legal
        }
    }

    fn objection(&mut self, op: OpRef) -> Decline {
        if op.is(spirv::Selection) || op.is(spirv::Loop) {
            "it cannot become branches here: the region around it must allow several blocks, and its own entry block \
             must take no arguments"
                .into()
        } else if op.kind().name().contains("SpecConstant") || op.is(spirv::ReferenceOf) {
            "its default value cannot be computed here; replace it by a spirv.Constant".into()
        } else {
            format!(
                "the LLVM dialect has no direct form of {}; express it with simpler ops",
                op.kind()
            )
            .into()
        }
    }

    #[inline]
    fn convert_type(&mut self, ty: Type) -> Converted<Type> {
        self.types.convert(ty)
    }
}

fn run(cx: &mut PassContext, root: Op) -> Result {
    let client = cx.options.text("client-api");
    if !matches!(client, "Unknown" | "OpenCL") {
        let message = format!("address space mapping for client '{client}' not implemented");
        cx.diagnostics.push(Diagnostic::new(
            Severity::Warning,
            cx.ir.op(root).loc(),
            message,
        ));
    }
    let mut target = ToLlvm {
        types: types::TypeConverter::new(client == "OpenCL"),
        passes_inline_hints_through: cx.options.text("inline-hints") == "passthrough",
        keeps_effect_hints: cx.options.flag("effect-hints"),
        symbols: SymbolTables::default(),
    };
    // LLVM has no specialization constants.
    let has_constants = |op: OpRef| {
        op.has(Traits::SYMBOL_TABLE)
            && op
                .children()
                .any(|op| spirv::spec_constant_type(op).is_some())
    };
    let mut specialized = cx.ir.op(root).find_all(has_constants);
    specialized.reverse();
    for module in specialized {
        target
            .types
            .add_lengths(spv_transforms::take_default_values(cx.ir, module));
    }
    // In reverse, each construct splits off only the ops up to the next one.
    for op in cx
        .ir
        .op(root)
        .find_all(|op| !op.regions().is_empty())
        .into_iter()
        .rev()
    {
        match cx.ir.op(op).kind() {
            kind if kind == spirv::Selection || kind == spirv::Loop => {
                control_flow::flatten(cx.ir, op)
            }
            kind if kind == spirv::SpecConstantOperation => {
                spv_transforms::unwrap_operation(cx.ir, op)
            }
            kind if kind == spirv::Module => symbols::name_after_bindings(cx.ir, op),
            _ => {}
        }
    }
    let patterns = [
        arithmetic::PATTERNS,
        bits::PATTERNS,
        builtins::PATTERNS,
        composites::PATTERNS,
        control_flow::PATTERNS,
        math::PATTERNS,
        memory::PATTERNS,
        symbols::PATTERNS,
    ];
    convert(
        cx.ir,
        root,
        &mut target,
        &patterns,
        Mode::Partial,
        cx.diagnostics,
    )
}

/// Replaces `op` by one op of the same operands and attributes.
fn direct(cx: &mut Cx, op: Op, operands: &[Value], kind: OpKind) -> Converted {
    cx.replace_with_new(op, kind, operands, cx.ir.op(op).discardable_attrs())
}

/// Replaces `op` by what `build` makes of its operands and its converted result type.
fn formula(
    cx: &mut Cx,
    op: Op,
    operands: &[Value],
    build: impl for<'a> FnOnce(&[Val<'a>], Type) -> Val<'a>,
) -> Converted {
    let ty = cx.result_type(op)?;
    let builder = Builder::new(cx.ir, &Llvm);
    let operands = SmallVec::<[Val; 4]>::from_iter(operands.iter().map(|&x| builder.val(x)));
    let value = build(&operands, ty).value;
    drop(operands);
    cx.replace(op, &[value])
}

/// The number behind an enum attribute, or 0 if it is absent.
#[inline(always)]
fn enum_word(op: OpRef, name: &str) -> u32 {
    op.attr(name).and_then(Attr::as_enum).unwrap_or(0)
}

/// The numbers of an array attribute.
fn numbers(array: Attr) -> impl Iterator<Item = i64> + Clone {
    array
        .as_array()
        .unwrap_or_default()
        .iter()
        .filter_map(|number| number.as_i64())
}
