//! Refuses what the dialect allows and a binary does not. The verifier has checked each op against its row already.
//!
//! | File | Checks |
//! |---|---|
//! | `requirements` | that the `requires` clause covers each instruction, type and enumerant |
//! | `types` | what types may hold, and SPIR-V's limits on them |
//! | `layout` | the offsets and strides of buffers |
//! | `decorations` | what each decoration stands on |
//! | `variables` | initializers, bindings and the types of interfaces |
//! | `built_ins`, `locations` | the inputs and outputs of stages |
//! | `instructions` | accesses to memory, and the uses of pointers and of narrow types |
//! | `signatures` | the types of instructions that no row has judged |
//! | `images` | image types, coordinates, texels and image operands |
//! | `scopes` | scopes and memory semantics |
//! | `flow` | structured control flow |
//! | `entry_points` | execution modes, recursion, and what each stage may reach |
//!
//! Vulkan's own rules stand beside the general ones, and apply if a [`Vulkan`] is given.

mod built_ins;
mod decorations;
mod entry_points;
mod flow;
mod images;
mod instructions;
mod layout;
mod locations;
mod operation;
mod requirements;
mod scopes;
mod shapes;
mod signatures;
mod types;
mod variables;

use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};
use spv_grammar::{Capability, Decoration, ExecutionModel, Version};
use spv_ir::{
    Attr, Error, Loc, Op, OpRef, Result, SignatureCache, SymbolTable, Traits, Type, Walk,
};
use spv_pass::{OptionDef, PassContext, PassDef};
use spv_spirv::{self as spirv, TargetEnv, TargetEnvAttr, Vce};

use crate::{SerializeOptions, carried, serialize};

const MAX_GLOBAL_VARIABLES: usize = 65_535;
const MAX_LOCAL_VARIABLES: usize = 524_287;

/// The Vulkan that a module is for, as far as that decides what is valid.
#[derive(Clone, Copy)]
struct Vulkan {
    minor: usize,
    /// The feature `scalarBlockLayout`.
    has_scalar_layout: bool,
    /// The feature `uniformBufferStandardLayout`.
    has_standard_uniforms: bool,
}

/// Each API with the newest SPIR-V that it must take.
const VULKANS: [(&str, Version); 5] = [
    ("vulkan1.0", Version::V1_0),
    ("vulkan1.1", Version::V1_3),
    ("vulkan1.2", Version::V1_5),
    ("vulkan1.3", Version::V1_6),
    ("vulkan1.4", Version::V1_6),
];
const OPENCLS: [&str; 5] = [
    "opencl1.2",
    "opencl2.0",
    "opencl2.1",
    "opencl2.2",
    "opencl3.0",
];

const fn api_flag(name: &'static str) -> OptionDef {
    OptionDef::flag(name, false, "Apply this API's rules too")
}

pub(crate) static PASS: PassDef = PassDef::new(
    "spirv-validate",
    "Check that a module makes a valid binary",
    run,
)
.on(spirv::Module)
.options(&[
    api_flag(VULKANS[0].0),
    api_flag(VULKANS[1].0),
    api_flag(VULKANS[2].0),
    api_flag(VULKANS[3].0),
    api_flag(VULKANS[4].0),
    api_flag(OPENCLS[0]),
    api_flag(OPENCLS[1]),
    api_flag(OPENCLS[2]),
    api_flag(OPENCLS[3]),
    api_flag(OPENCLS[4]),
    OptionDef::flag(
        "scalar-block-layout",
        false,
        "The device has scalarBlockLayout",
    ),
    OptionDef::flag(
        "uniform-buffer-standard-layout",
        false,
        "The device has uniformBufferStandardLayout",
    ),
]);

fn run(cx: &mut PassContext, module: Op) -> Result {
    let module = cx.ir.op(module);
    // Only writing it shows that each attribute can be encoded.
    serialize(
        module,
        &SerializeOptions {
            allow_invalid: true,
            ..Default::default()
        },
    )?;
    let vulkan = VULKANS
        .iter()
        .position(|(name, _)| cx.options.flag(name))
        .map(|minor| Vulkan {
            minor,
            has_scalar_layout: cx.options.flag("scalar-block-layout"),
            has_standard_uniforms: cx.options.flag("uniform-buffer-standard-layout"),
        });
    let validator = Validator::new(module, vulkan);
    if OPENCLS.iter().any(|name| cx.options.flag(name)) {
        validator.check_opencl_module()?;
    }
    validator.run()
}

/// Checks SPIR-V's own rules on a verified `spirv.module` that has been serialized.
pub(crate) fn validate(module: OpRef) -> Result {
    Validator::new(module, None).run()
}

/// What the ops of a function ask of the entry points that reach it.
#[derive(Default)]
struct Reach<'a> {
    calls: Vec<OpRef<'a>>,
    globals: Vec<Attr>,
    /// Ops that only some stages may run, with those stages.
    restricted: Vec<(OpRef<'a>, &'static [ExecutionModel])>,
}

struct Validator<'a> {
    module: OpRef<'a>,
    vce: &'static Vce,
    env: TargetEnv,
    vulkan: Option<Vulkan>,
    /// The module declares something that is newer than the grammar, and that may allow anything.
    is_open: bool,
    symbols: SymbolTable,
    /// Where an error is reported.
    loc: Loc,
    valid_signatures: SignatureCache<()>,
    valid_types: FxHashSet<Type>,
    valid_layouts: FxHashSet<(Type, layout::Rules)>,
    decorations: FxHashMap<&'static str, Option<Decoration>>,
    reaches: FxHashMap<Op, Reach<'a>>,
}

/// Fails with a message unless a condition holds.
macro_rules! require {
    ($validator:expr, $condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($validator.error(format_args!($($message)+)));
        }
    };
}
use require;

impl<'a> Validator<'a> {
    fn new(module: OpRef<'a>, vulkan: Option<Vulkan>) -> Self {
        let vce: &Vce = module
            .required("vce_triple")
            .get()
            .expect("a serialized module has one");
        Self {
            module,
            vce,
            env: TargetEnv::new(TargetEnvAttr::new(vce.clone())),
            vulkan,
            is_open: module
                .attr(carried::CAPABILITIES)
                .or(module.attr(carried::EXTENSIONS))
                .is_some(),
            symbols: SymbolTable::new(module),
            loc: module.loc(),
            valid_signatures: SignatureCache::default(),
            valid_types: FxHashSet::default(),
            valid_layouts: FxHashSet::default(),
            decorations: FxHashMap::default(),
            reaches: FxHashMap::default(),
        }
    }

    #[cold]
    fn error(&self, problem: impl Display) -> Error {
        Error::new(self.loc, problem.to_string())
    }

    fn is_shader(&self) -> bool {
        self.env.allows(Capability::Shader)
    }

    fn allows_any(&self, capabilities: &[Capability]) -> bool {
        self.env.capabilities().first_of(capabilities).is_some()
    }

    fn symbol(&self, reference: Attr) -> Option<OpRef<'a>> {
        Some(self.module.ir.op(self.symbols.get(reference.as_symbol()?)?))
    }

    fn check_count(&self, count: usize, limit: usize, what: &str) -> Result {
        require!(
            self,
            count <= limit,
            "{count} {what} exceed SPIR-V's limit of {limit}"
        );
        Ok(())
    }

    fn run(mut self) -> Result {
        let module = self.module;
        self.check_module_requirements()?;
        let globals = module.children().filter(|op| op.is(spirv::GlobalVariable));
        self.check_count(globals.count(), MAX_GLOBAL_VARIABLES, "global variables")?;
        for op in module.children() {
            self.loc = op.loc();
            self.check_enum_properties(op)?;
            if op.has(Traits::FUNCTION) {
                self.check_function(op)?;
            } else if op.is(spirv::GlobalVariable) {
                self.check_global(op)?;
            } else if let Some(ty) = spirv::spec_constant_type(op) {
                self.check_type(ty)?;
                self.check_decorations(op)?;
                self.check_constant(op)?;
            } else if op.is(spirv::General) {
                self.check_instruction(op)?;
            }
        }
        self.check_entry_points()
    }

    fn check_function(&mut self, function: OpRef<'a>) -> Result {
        let (inputs, results) = spirv::signature(function);
        self.check_count(inputs.len(), types::MAX_LIST, "function parameters")?;
        for &ty in inputs.iter().chain(results) {
            self.check_type(ty)?;
        }
        self.check_decorations(function)?;
        self.check_parameter_decorations(function)?;
        self.check_flow(function)?;

        let mut reach = Reach::default();
        let mut variables = 0;
        let mut outcome = Ok(());
        function.walk_within(&mut |op| {
            if op
                .signature()
                .is_some_and(|signature| self.valid_signatures.get(&signature).is_some())
            {
                debug_assert!(
                    self.check_op(op, &mut reach).is_ok(),
                    "the validity of {} looks beyond its signature",
                    op.kind()
                );
                return Walk::Descend;
            }
            variables += usize::from(op.is(spirv::Variable));
            outcome = self.check_op(op, &mut reach);
            if outcome.is_ok() {
                Walk::Descend
            } else {
                Walk::Stop
            }
        });
        outcome?;
        self.reaches.insert(function.id, reach);
        self.loc = function.loc();
        self.check_count(variables, MAX_LOCAL_VARIABLES, "variables in one function")
    }

    #[inline(never)]
    fn check_op(&mut self, op: OpRef<'a>, reach: &mut Reach<'a>) -> Result {
        self.loc = op.loc();
        for ty in op.result_types() {
            self.check_type(ty)?;
        }
        self.check_op_requirements(op)?;
        self.check_decorations(op)?;
        let findings = self.check_instruction(op)?;
        if !op.regions().is_empty() {
            self.check_flow(op)?;
        } else if op.is(spirv::FunctionCall) {
            reach.calls.push(op);
        } else if op.is(spirv::AddressOf) {
            reach.globals.push(spirv::AddressOfOp::new(op).variable());
        } else if let Some(stages) = findings.stages {
            reach.restricted.push((op, stages));
        } else if let Some(signature) = op.signature()
            && !findings.depends_on_values
            && !op.is(spirv::Variable)
        {
            self.valid_signatures.insert(signature, ());
        }
        Ok(())
    }
}
