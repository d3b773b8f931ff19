//! Lowering whole modules. Each is copied to an IR of its own, so that modules are lowered side by side and the ops
//! that they leave behind are dropped.

use spv_grammar::Capability;
use spv_ir::{Attr, Diagnostic, Error, Ir, Op, OpRef, Result, Severity, Type, Walk, parallel};
use spv_pass::PassContext;
use spv_pass::conversion::{Mode, convert};
use spv_source::{func, gpu};
use spv_spirv::{self as spirv, EnumAttr, Flavour, TARGET_ENV, TargetEnv};

use crate::{LowerOptions, Lowering, all_patterns, memref};

/// How many modules are held in IRs of their own at once, which bounds the memory that they take.
const BATCH: usize = 64;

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
        if op.is(spv_ir::builtin::Module) { Walk::Descend } else { Walk::Skip }
    });
    let (options, ops, mut lowered) = (LowerOptions::of(pass.options), pass.ir.op_count(), Vec::new());
    for batch in sources.chunks(BATCH) {
        let ir = &*pass.ir;
        let outcomes = parallel::map(
            batch,
            ops,
            || (),
            |(), &source| {
                let (mut scratch, mut diagnostics) = (ir.scratch(), Vec::new());
                let module = lower(&mut scratch, ir.op(source), options, mode, &mut diagnostics);
                (scratch, module, diagnostics)
            },
        );
        for (&source, (scratch, module, diagnostics)) in batch.iter().zip(outcomes) {
            pass.diagnostics.extend(diagnostics);
            let (module, is_opencl) = module?;
            let module = pass.ir.at(spv_ir::Position::Detached, |ir| ir.import(&scratch, module));
            lowered.push(Lowered { source, module, is_opencl });
        }
    }
    Ok(lowered)
}

/// How memory spaces map for `env`. It follows the type converter, for which the Kernel capability decides.
pub(crate) fn memory_flavour(env: TargetEnv) -> Flavour {
    if env.allows(Capability::Kernel) { Flavour::Kernel } else { Flavour::Shader }
}

fn lower(
    ir: &mut Ir,
    source: OpRef,
    options: LowerOptions,
    mode: Mode,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(Op, bool)> {
    let env = TargetEnv::lookup(source);
    let module = empty_module(ir, source, env, options, diagnostics)?;
    let copy = ir.import(source.ir, source.id);
    ir.move_blocks(ir.op(copy).region(0), ir.op(module).region(0), None);
    if !env.allows(Capability::Int64) && !options.wide_index && needs_word_pairs(source) {
        spv_expand::emulate_i64(ir, module)?;
    }
    let flavour = memory_flavour(env);
    memref::map_storage_classes(ir, module, flavour, options)?;
    let mut lowering = Lowering::new(env, options).forbidding(&gpu::DIALECT);
    lowering.choose_word_buffers(ir.op(module));
    convert(ir, module, &mut lowering, &all_patterns(flavour), mode, diagnostics)?;
    Ok((module, flavour == Flavour::Kernel))
}

/// Whether `module` has `i64`s that can become two words each. A kernel's argument has one binding, so it cannot.
fn needs_word_pairs(module: OpRef) -> bool {
    let is_wide = |ty: &Type| !ty.is_memref() && ty.element_or_self() == Type::I64;
    let takes_wide = |op: OpRef| op.is(gpu::Func) && gpu::is_kernel(op) && func::signature(op).0.iter().any(is_wide);
    spv_expand::uses_i64(module) && !module.children().any(takes_wide)
}

fn empty_module(
    ir: &mut Ir,
    source: OpRef,
    env: TargetEnv,
    options: LowerOptions,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Op> {
    let refusal = |reason: String| Error::new(source.loc(), "failed to legalize operation 'gpu.module'").help(reason);
    let Some(memory_model) = env.memory_model() else {
        diagnostics.push(Diagnostic::new(
            Severity::Remark,
            source.loc(),
            format!("cannot deduce memory model from '{TARGET_ENV}'"),
        ));
        return Err(refusal(format!(
            "the target has neither the Shader nor the Kernel capability; add one to {TARGET_ENV}"
        )));
    };
    let name =
        format!("__spv__{}", String::from_utf8_lossy(source.required("sym_name").as_bytes().unwrap_or_default()));
    let attrs = [
        ("addressing_model", env.addressing_model(options.wide_addresses).attr()),
        ("memory_model", memory_model.attr()),
    ];
    ir.set_current_loc(source.loc());
    let module = ir.create_op(spirv::Module, &[], &[], &attrs);
    ir.update_attr(module, "sym_name", options.name_module.then(|| Attr::string(&name)));
    let targets = source.attr("targets").and_then(Attr::as_array).unwrap_or_default();
    if source.attr(TARGET_ENV).is_some() || targets.contains(&env.attr()) {
        ir.set_attr(module, TARGET_ENV, env.attr());
    }
    env.unmet_by_op(ir.op(module)).map_or(Ok(module), |unmet| Err(refusal(unmet.to_string())))
}
