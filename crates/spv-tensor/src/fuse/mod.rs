//! `--linalg-fuse-elementwise-ops`: computes the elements of a tensor where they are read, instead of storing them.
//!
//! A parallel structured op, a slice or a reshape is a function from indices to an element. The body of each structured
//! op, the last first, is rebuilt with such functions in place of its reads. What only moves elements goes into every
//! reader. What computes goes only into its one reader, and only if that reads no element twice. Indices stay affine
//! for as long as they can, so what is still read from memory is an operand with a map, or else a `tensor.extract`.

mod rebuild;
mod views;

use rustc_hash::FxHashSet;
use spv_ir::{Op, OpRef, Result, Traits, Value, Walk};
use spv_legalize::Code;
use spv_pass::{PassContext, PassDef};
use spv_source::linalg::{self, Structured};
use spv_source::{gpu, scf, tensor};

use crate::sizes::{self, Shapes};
use crate::structured;
use rebuild::Fusion;

pub static PASS: PassDef = PassDef::new(
    "linalg-fuse-elementwise-ops",
    "Compute elementwise ops, slices and reshapes within the structured ops that read them",
    run,
);

/// How often an op is rebuilt. A producer with several readers can follow once those have become one.
const MAX_ROUNDS: usize = 6;

fn run(cx: &mut PassContext, root: Op) -> Result {
    let c = &Code::new(cx.ir);
    let mut shapes = Shapes::resolve(c, root);
    let mut ops = Vec::new();
    c.ir().op(root).walk_within(&mut |op| {
        ops.push(op.id);
        // What is tiled already has its destinations chosen.
        let is_tiled = [scf::Forall, scf::Parallel, gpu::Launch].contains(&op.kind());
        if is_tiled || Structured::accepts(op) {
            Walk::Skip
        } else {
            Walk::Descend
        }
    });
    for &op in &ops {
        if let Some(form) = on_tensors(c, op) {
            release_outputs(c, &form, &mut shapes);
        }
    }
    let epilogues = epilogues(c, &ops);
    for mut op in ops.into_iter().rev() {
        let is_dead = |op: OpRef| {
            op.is_erased() || op.results().len() > 0 && op.is_unused() && op.is_removable()
        };
        if is_dead(c.ir().op(op)) {
            c.edit().erase(op);
            continue;
        }
        for _ in 0..MAX_ROUNDS {
            let Some(form) = on_tensors(c, op) else { break };
            let Some(fused) = Fusion::rebuild(c, &form, &mut shapes, &epilogues)? else {
                break;
            };
            op = fused;
        }
        if let Some(form) = on_tensors(c, op) {
            repeat_fills(c, &form, &mut shapes);
        }
    }
    Ok(())
}

fn on_tensors(c: &Code, op: Op) -> Option<Structured> {
    structured::form(c, op).filter(|form| form.is_on_tensors(&c.ir()))
}

/// The results of contractions, and what is computed from those point by point. Their kernels can do that for free.
fn epilogues(c: &Code, ops: &[Op]) -> FxHashSet<Value> {
    let mut found = FxHashSet::default();
    for &op in ops {
        let follows = match on_tensors(c, op) {
            Some(form) if form.is_parallel() => {
                let mut operands = form.operands().enumerate();
                operands.any(|(at, operand)| found.contains(&operand) && form.is_one_to_one(at))
            }
            Some(form) => form.inputs.len() > 1,
            None => views::unit_source(c.ir().op(op)).is_some_and(|it| found.contains(&it)),
        };
        if follows {
            found.extend(c.results(op));
        }
    }
    found
}

fn empty_like(c: &Code, tensor: Value, shapes: &mut Shapes) -> Value {
    sizes::empty(c, c.ty(tensor), &shapes.of(c, tensor))
}

/// An output that is wholly overwritten only gives a shape, and so need not count as a reader of its producer.
fn release_outputs(c: &Code, form: &Structured, shapes: &mut Shapes) {
    c.edit().build_at(form.op);
    for (at, &output) in (form.inputs.len()..).zip(&form.outputs) {
        // A slice is left as it is, since it may be a tile that is updated in place.
        let is_made = |def: OpRef| {
            let is_reshape = views::source(def).is_some() && !def.is(tensor::ExtractSlice);
            is_reshape || Structured::accepts(def) || def.has(Traits::CONSTANT)
        };
        let is_computed = c.ir().def(output).is_some_and(is_made);
        if is_computed && form.is_one_to_one(at) && !form.reads(&c.ir(), at) {
            let blank = empty_like(c, output, shapes);
            c.edit().set_operand(form.op, at, blank);
        }
    }
}

/// Gives a reduction its own copy of each fill that it starts from, right before it, where its kernel will look.
fn repeat_fills(c: &Code, form: &Structured, shapes: &mut Shapes) {
    c.edit().build_at(form.op);
    for (at, &output) in (form.inputs.len()..).zip(&form.outputs) {
        let filler = c
            .ir()
            .def_of_kind(output, linalg::Fill)
            .map(|fill| linalg::FillOp::new(fill).value());
        let splat = c
            .ir()
            .constant(output)
            .and_then(|elements| elements.splat_value());
        let Some(filler) = filler.or_else(|| Some(c.constant(splat?))) else {
            continue;
        };
        let filled = structured::forward(c, linalg::Fill, filler, empty_like(c, output, shapes))[0];
        c.edit().set_operand(form.op, at, filled);
    }
}
