//! Structured ops on memrefs as loops: `--convert-linalg-to-loops` and `--convert-linalg-to-parallel-loops`.

use spv_ir::{AffineExpr, AffineMap, Ir, Op, Result, Type, Value, Values};
use spv_legalize::Code;
use spv_pass::PassDef;
use spv_pass::greedy::Greedy;
use spv_source::linalg::{IteratorType, Structured};
use spv_source::{affine, scf};

use crate::sizes;
use crate::structured::copy_body;

pub static SEQUENTIAL: PassDef = PassDef::new(
    "convert-linalg-to-loops",
    "Turn structured ops on memrefs into scf.for",
    |cx, root| run(cx.ir, root, false),
);

pub static PARALLEL: PassDef = PassDef::new(
    "convert-linalg-to-parallel-loops",
    "Turn structured ops on memrefs into scf.parallel, and their reductions into scf.for",
    |cx, root| run(cx.ir, root, true),
);

fn run(ir: &mut Ir, root: Op, in_parallel: bool) -> Result {
    Greedy::with(&[]).run_with(ir, root, |ir, op| {
        let form = Structured::of(ir.op(op)).filter(|form| !form.is_on_tensors(ir))?;
        let c = &Code::new(ir);
        let ranges = sizes::ranges(c, &form, |operand, at| sizes::size(c, operand, at));
        let is_parallel = |at| in_parallel && is_independent(&form, at);
        let loops = Vec::from_iter(
            ranges
                .iter()
                .enumerate()
                .map(|(at, &range)| (sizes::value(c, range), is_parallel(at))),
        );
        nest(c, &loops, &[], &mut |counters| {
            let point = Point {
                c,
                form: &form,
                counters,
                index: applied,
            };
            point.run();
        });
        ir.erase(op);
        Some(())
    });
    Ok(())
}

/// Whether the rounds of a loop write to different elements. A parallel iterator alone does not ensure that.
pub fn is_independent(form: &Structured, at: usize) -> bool {
    form.iterators[at] == IteratorType::Parallel
        && form
            .output_maps()
            .iter()
            .all(|map| map.results.contains(&AffineExpr::dim(at)))
}

/// Builds `loops`, each a range and whether it is parallel, within those that have the counters `outer`.
pub fn nest(c: &Code, loops: &[(Value, bool)], outer: &[Value], body: &mut dyn FnMut(&[Value])) {
    let Some(&(range, _)) = loops.first() else {
        return body(outer);
    };
    let count = loops
        .iter()
        .take_while(|(_, is_parallel)| *is_parallel)
        .count();
    let mut within = |counters: &[Value]| {
        nest(
            c,
            &loops[counters.len()..],
            &[outer, counters].concat(),
            body,
        );
        Values::new()
    };
    if count == 0 {
        c.repeat(range, &[], |counter, _| within(&[counter]));
        return;
    }
    let ranges = Values::from_iter(loops[..count].iter().map(|&(range, _)| range));
    let [zeros, ones] = [0, 1].map(|number| vec![c.index(number); count]);
    let op = c
        .edit()
        .create_grouped(scf::Parallel, &[&zeros, &ranges, &ones, &[]], &[], &[]);
    c.fill(op, 0, &vec![Type::INDEX; count], scf::Reduce, within);
}

/// An `affine.apply` of the counters that `index` uses.
fn applied(c: &Code, index: AffineExpr, counters: &[Value]) -> Value {
    if let Some(at) = index.as_dim() {
        return counters[at];
    }
    let mut used = Vec::new();
    index.for_each_leaf(&mut |leaf| {
        if let spv_ir::AffineKind::Dim(at) = leaf {
            used.push(at);
        }
    });
    used.sort_unstable();
    used.dedup();
    let renumbered = Vec::from_iter(
        (0..counters.len()).map(|at| AffineExpr::dim(used.partition_point(|&other| other < at))),
    );
    let map = AffineMap {
        dims: used.len(),
        symbols: 0,
        results: vec![index.replace(&renumbered, &[])],
    };
    let operands = Values::from_iter(used.iter().map(|&at| counters[at]));
    c.edit().create_with(
        affine::Apply,
        &operands,
        Type::INDEX,
        &[("map", map.attr())],
    )
}

/// One point of the loops of a structured op on memrefs.
pub struct Point<'a, 'ir> {
    pub c: &'a Code<'ir>,
    pub form: &'a Structured,
    pub counters: &'a [Value],
    /// Builds one result of a map.
    pub index: fn(&Code, AffineExpr, &[Value]) -> Value,
}

impl Point<'_, '_> {
    fn indices(&self, operand: usize) -> Values {
        self.form.maps[operand]
            .results
            .iter()
            .map(|&index| (self.index)(self.c, index, self.counters))
            .collect()
    }

    /// Loads what the body reads, and stores what it yields.
    pub fn run(&self) {
        let Self { c, form, .. } = *self;
        let element = |(at, operand): (usize, Value)| {
            if !form.reads(&c.ir(), at) {
                None
            } else if c.ty(operand).is_memref() {
                Some(c.load(operand, &self.indices(at)))
            } else {
                Some(operand)
            }
        };
        let elements = Vec::from_iter(form.operands().enumerate().map(element));
        let body = form.body(&c.ir());
        let results = copy_body(c, body, &elements, self.counters);
        let outputs = (form.inputs.len()..).zip(&form.outputs);
        for ((at, &output), result) in outputs.zip(results) {
            c.store(result, output, &self.indices(at));
        }
    }
}
