//! `--convert-linalg-to-gpu`: makes launches of the structured ops and the parallel loops of the host.
//!
//! 1. `stage` says what each structured op reads and writes, and how it reduces.
//! 2. `group` gathers neighbouring ops that can be one kernel.
//! 3. `schedule` deals out the points of each group to threads.

pub mod aliases;
mod asserts;
mod combiner;
mod group;
pub mod hosts;
mod kernel;
pub mod merge;
mod parallel;
mod schedule;
mod stage;

use spv_ir::{CloneMap, DYNAMIC, Effects, Ir, Op, OpRef, Result, Type, Walk, builtin};
use spv_legalize::Code;
use spv_pass::{OptionDef, PassContext, PassDef};
use spv_source::linalg::Structured;
use spv_source::{cf, gpu, memref, scf};

use crate::structured;
use group::Group;

pub static PASS: PassDef = PassDef::new(
    "convert-linalg-to-gpu",
    "Launch kernels for the structured ops on memrefs, and the parallel loops, of the host",
    run,
)
.on(builtin::Module)
.options(Limits::OPTIONS);

/// What a schedule may ask of the target.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The most threads in a block: a power of two.
    threads: i64,
    /// The bytes that a block may share.
    workgroup_memory: i64,
    /// The size of the square `f16` matrices whose product a subgroup can add to one of `f32`, or zero.
    matrix_size: i64,
}

impl Limits {
    /// The defaults are what every Vulkan device has.
    pub const OPTIONS: &[OptionDef] = &[
        OptionDef::int(
            "max-threads",
            "128",
            "The most threads that a block may have",
        ),
        OptionDef::int(
            "workgroup-memory",
            "16384",
            "The bytes of workgroup memory that a kernel may use",
        ),
        OptionDef::choice(
            "matrix-size",
            &["0", "8", "16"],
            "The size of the target's square matrices of f16 that sum in f32, if it has any",
        ),
    ];

    pub fn of(cx: &PassContext, root: Op) -> Result<Self> {
        let threads = cx.options.int("max-threads");
        let workgroup_memory = cx.options.int("workgroup-memory");
        spv_ir::ensure_plain!(
            cx.ir.op(root),
            threads >= 32 && workgroup_memory >= 4096,
            "max-threads must be at least 32 and workgroup-memory 4096, but got {threads} and {workgroup_memory}"
        );
        Ok(Self {
            threads: 1 << threads.ilog2(),
            workgroup_memory,
            matrix_size: cx.options.text("matrix-size").parse().unwrap_or(0),
        })
    }

    /// The threads of a block where its size matters little.
    fn usual_threads(self) -> i64 {
        self.threads.min(128)
    }
}

/// The options that give these limits.
impl std::fmt::Display for Limits {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self {
            threads,
            workgroup_memory,
            matrix_size,
        } = self;
        write!(
            f,
            "max-threads={threads} workgroup-memory={workgroup_memory} matrix-size={matrix_size}"
        )
    }
}

fn run(cx: &mut PassContext, root: Op) -> Result {
    let limits = Limits::of(cx, root)?;
    let Work { runs, loops } = Work::of(cx.ir.op(root));
    let c = &Code::new(cx.ir);
    let mut launches = Vec::new();
    for op in loops {
        c.edit().build_at(op);
        launches.extend(parallel::launch(c, op, limits.usual_threads()));
        c.edit().erase(op);
    }
    for run in runs {
        run.iter().for_each(|&op| skip_casts(&mut c.edit(), op));
        let (groups, others) = Group::partition(&c.ir(), &run, limits);
        for group in groups {
            let ops = Vec::from_iter(group.stages.iter().map(|stage| stage.form.op));
            let loc = c.ir().op(group.anchor().form.op).loc();
            build_in_place_of(&mut c.edit(), &ops);
            c.edit().set_current_loc(loc);
            launches.extend(schedule::launch(c, &group, limits));
            ops.into_iter().for_each(|op| c.edit().erase(op));
        }
        for form in others.into_iter().filter_map(|op| structured::form(c, op)) {
            c.edit().build_at(form.op);
            launches.extend(schedule::launch_as_written(c, &form, limits));
            c.edit().erase(form.op);
        }
    }
    for launch in launches {
        sink_floats(&mut c.edit(), launch);
        asserts::report_to_host(c, launch);
    }
    Ok(())
}

/// What the host functions of a module leave to the device.
#[derive(Default)]
struct Work {
    /// Structured ops that follow each other, with nothing between them that touches an element.
    runs: Vec<Vec<Op>>,
    loops: Vec<Op>,
}

impl Work {
    fn of(module: OpRef) -> Self {
        let mut work = Self::default();
        for function in hosts::functions(module) {
            module.ir.op(function).walk(&mut |op| {
                if Structured::of(op).is_some_and(|form| !form.is_on_tensors(op.ir)) {
                    work.add_structured(op);
                } else if hosts::is_launchable_loop(op) {
                    work.loops.push(op.id);
                } else if !op.is(gpu::Launch) {
                    return Walk::Descend;
                }
                Walk::Skip
            });
        }
        work
    }

    fn add_structured(&mut self, op: OpRef) {
        let is_aside = |op: &OpRef| {
            let is_pure = op.own_effects() == Effects::NONE && op.regions().is_empty();
            is_pure || [memref::Alloc, memref::Dealloc, cf::Assert].contains(&op.kind())
        };
        let before = std::iter::successors(op.prev(), |op| op.prev()).find(|op| !is_aside(op));
        match self.runs.last_mut() {
            Some(run) if run.last().copied() == before.map(|op| op.id) => run.push(op.id),
            _ => self.runs.push(vec![op.id]),
        }
    }
}

/// Has `op` use the buffers that casts only make less static, since groups know a buffer by its value.
fn skip_casts(ir: &mut Ir, op: Op) {
    let hides_sizes = |cast: &OpRef| {
        let [from, to] = [cast.operand_type(0), cast.result_type(0)].map(Type::shape);
        let is_kept = |(&from, &to): (&i64, &i64)| from == to || to == DYNAMIC;
        from.zip(to)
            .is_some_and(|(from, to)| from.iter().zip(to).all(is_kept))
    };
    for at in 0..ir.op(op).operands().len() {
        while let Some(cast) = ir
            .def_of_kind(ir.op(op).operand(at), memref::Cast)
            .filter(hides_sizes)
        {
            let source = cast.operand(0);
            let cast = cast.id;
            ir.set_operand(op, at, source);
            if ir.op(cast).is_unused() {
                ir.erase(cast);
            }
        }
    }
}

/// Builds at the last of `ops`, which are part of a run, and keeps alive until then what is freed between them.
fn build_in_place_of(ir: &mut Ir, ops: &[Op]) {
    let last = ops[ops.len() - 1];
    let between = std::iter::successors(Some(ir.op(ops[0])), |op| op.next());
    let deallocs = between
        .take_while(|op| op.id != last)
        .filter(|op| op.is(memref::Dealloc));
    for dealloc in Vec::from_iter(deallocs.map(|op| op.id)) {
        ir.move_op(dealloc, ir.after(last));
    }
    ir.build_at(last);
}

/// Has `launch` compute the floats that it takes from the host, whose plan can only compute with integers.
fn sink_floats(ir: &mut Ir, launch: Op) {
    const MAX_SUNK: usize = 64;
    let computes_floats = |op: &OpRef| {
        let has_floats = op
            .operand_types()
            .chain(op.result_types())
            .any(Type::is_float);
        has_floats
            && op.own_effects() == Effects::NONE
            && op.regions().is_empty()
            && op.operand_types().all(Type::is_scalar)
    };
    let body = scf::body(ir.op(launch), 0);
    let mut pending = gpu::captured_values(ir.op(launch));
    let mut sunk = 0;
    while let Some(value) = pending.pop()
        && sunk < MAX_SUNK
    {
        let Some(op) = ir
            .def(value)
            .filter(computes_floats)
            .filter(|op| !op.operands().is_empty())
            .map(|op| op.id)
        else {
            continue;
        };
        let mut copies = CloneMap::default();
        ir.at(ir.start_of(body), |ir| ir.clone_op(op, &mut copies));
        ir.replace_uses_if(value, copies.get(value), |ir, at| {
            ir.op(launch).contains(at.op)
        });
        pending.extend(ir.op(op).operands());
        sunk += 1;
    }
}
