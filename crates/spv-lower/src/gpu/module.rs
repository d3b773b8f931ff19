//! Lowering whole modules.

use std::sync::OnceLock;

use spv_grammar::Capability;
use spv_ir::{
    Attr, CloneMap, Diagnostic, Error, Ir, Op, OpRef, Position, Reason, Remedy, Result, Severity,
    Type, Walk,
};
use spv_pass::PassContext;
use spv_pass::conversion::{Mode, PatternIndex};
use spv_source::{func, gpu};
use spv_spirv::{self as spirv, EnumAttr, Flavour, TARGET_ENV, TargetEnv};

use crate::{LowerOptions, Lowering, all_patterns, memref};

pub(crate) struct Lowered {
    pub source: Op,
    /// The `spirv.module`, which lies in no block yet.
    pub module: Op,
    pub is_opencl: bool,
}

impl Lowered {
    /// Puts the `spirv.module` at the start of the `gpu.module`.
    pub fn nest(&self, ir: &mut Ir) {
        if let Some(body) = ir.op(self.source).entry(0) {
            ir.move_op(self.module, ir.start_of(body));
        }
    }
}

/// Lowers a copy of each `gpu.module` in `root`.
pub(crate) fn lower_all(pass: &mut PassContext, root: Op, mode: Mode) -> Result<Vec<Lowered>> {
    let mut sources = Vec::new();
    pass.ir.op(root).walk_within(&mut |op| {
        sources.extend(op.is(gpu::Module).then_some(op.id));
        if op.is(spv_ir::builtin::Module) {
            Walk::Descend
        } else {
            Walk::Skip
        }
    });
    let job = Job {
        options: LowerOptions::of(pass.options),
        mode,
    };
    let mut previous = None;
    let mut lower = |ir: &mut Ir, source| {
        let env = TargetEnv::lookup(ir.op(source));
        let copy = ir.clone_op(source, &mut CloneMap::default());
        job.lower(
            ir,
            Copied { source, copy, env },
            &mut previous,
            pass.diagnostics,
        )
    };
    sources
        .iter()
        .map(|&source| pass.ir.at(Position::Detached, |ir| lower(ir, source)))
        .collect()
}

struct Job {
    options: LowerOptions,
    mode: Mode,
}

/// A `gpu.module`, and a copy of it that lies in no block.
struct Copied {
    source: Op,
    copy: Op,
    env: TargetEnv,
}

impl Job {
    /// `previous` is the lowering of the module before, which knows much about the target.
    fn lower(
        &self,
        ir: &mut Ir,
        Copied { source, copy, env }: Copied,
        previous: &mut Option<Lowering>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Lowered> {
        let options = self.options;
        let flavour = memory_flavour(env);
        let module = empty_module(ir, copy, env, options, diagnostics)?;
        ir.move_blocks(ir.op(copy).region(0), ir.op(module).region(0), None);
        if !env.allows(Capability::Int64) && !options.wide_index && needs_word_pairs(ir.op(module))
        {
            spv_legalize::emulate_i64(ir, module)?;
        }
        memref::map_storage_classes(ir, module, flavour, options)?;
        let mut lowering = Lowering::new(env, options).forbidding(&gpu::DIALECT);
        lowering.choose_word_buffers(ir.op(module));
        lowering.learn_from(previous.take());
        let is_opencl = flavour == Flavour::Kernel;
        // For shaders, and for kernels. Each partition of a large module would otherwise index them again.
        static PATTERNS: [OnceLock<PatternIndex<'static, Lowering>>; 2] =
            [const { OnceLock::new() }; 2];
        let patterns = PATTERNS[usize::from(is_opencl)]
            .get_or_init(|| PatternIndex::new(&all_patterns(flavour)));
        patterns.convert(
            ir,
            module,
            previous.insert(lowering),
            self.mode,
            diagnostics,
        )?;
        Ok(Lowered {
            source,
            module,
            is_opencl,
        })
    }
}

/// How memory spaces map for `env`. It follows the type converter, for which the Kernel capability decides.
pub(crate) fn memory_flavour(env: TargetEnv) -> Flavour {
    if env.allows(Capability::Kernel) {
        Flavour::Kernel
    } else {
        Flavour::Shader
    }
}

/// Whether `module` has `i64`s that can become two words each. A kernel's argument has one binding, so it cannot.
fn needs_word_pairs(module: OpRef) -> bool {
    let is_wide = |ty: &Type| !ty.is_memref() && ty.element_or_self() == Type::I64;
    let takes_wide = |op: OpRef| {
        op.is(gpu::Func) && gpu::is_kernel(op) && func::signature(op).0.iter().any(is_wide)
    };
    spv_legalize::uses_i64(module) && !module.children().any(takes_wide)
}

fn empty_module(
    ir: &mut Ir,
    source: Op,
    env: TargetEnv,
    options: LowerOptions,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Op> {
    let source = ir.op(source);
    let loc = source.loc();
    let refusal = |reason: Reason| {
        Error::new(loc, "failed to legalize operation 'gpu.module'").because(reason)
    };
    let Some(memory_model) = env.memory_model() else {
        diagnostics.push(Diagnostic::new(
            Severity::Remark,
            source.loc(),
            format!("cannot deduce memory model from '{TARGET_ENV}'"),
        ));
        let problem = "the target has neither the Shader nor the Kernel capability";
        return Err(refusal(Reason::with_remedy(
            problem,
            Remedy::OtherTarget,
            &format!("add one to {TARGET_ENV}"),
        )));
    };
    let name = format!(
        "__spv__{}",
        String::from_utf8_lossy(source.required("sym_name").as_bytes().unwrap_or_default())
    );
    let attrs = [
        (
            "addressing_model",
            env.addressing_model(options.wide_addresses).attr(),
        ),
        ("memory_model", memory_model.attr()),
    ];
    let targets = source
        .attr("targets")
        .and_then(Attr::as_array)
        .unwrap_or_default();
    let has_own_env = source.attr(TARGET_ENV).is_some() || targets.contains(&env.attr());
    ir.set_position(Position::Detached);
    ir.set_current_loc(loc);
    let module = ir.create_op(spirv::Module, &[], &[], &attrs);
    ir.update_attr(
        module,
        "sym_name",
        options.name_module.then(|| Attr::string(&name)),
    );
    if has_own_env {
        ir.set_attr(module, TARGET_ENV, env.attr());
    }
    env.unmet_by_op(ir.op(module))
        .map_or(Ok(module), |unmet| Err(refusal(unmet.into())))
}
