//! How the points of a structured op are dealt out to threads.
//!
//! A thread takes one point of the independent loops, and runs the others in order. Where few points each reduce many
//! elements with one associative op, a block takes the point instead, and its threads share the elements.

use spv_ir::{AffineExpr, AffineKind, Attr, Op, OpKind, Traits, Type, Value, Values};
use spv_legalize::Code;
use spv_source::arith::{self, FastMath};
use spv_source::gpu::{self, Reduction};
use spv_source::linalg::{FillOp, Structured};
use spv_source::memref;
use spv_source::mixed::{Mixed, MixedList};

use super::{BLOCK, launch_blocks, launch_points};
use crate::indices::{self, delinearize};
use crate::loops::{Point, is_independent};
use crate::sizes;

/// A reduction of this many elements is worth a block, if there are few points.
const LONG: i64 = 1 << 10;
/// So many points do not fill a device with a thread each.
const FEW: i64 = 1 << 12;
/// A reduction of this many elements always gets a block.
const VERY_LONG: i64 = 1 << 15;

/// The associative ops, with what `gpu.all_reduce` calls them.
const COMBINERS: &[(OpKind, Reduction)] = &[
    (arith::AddF, Reduction::Add),
    (arith::AddI, Reduction::Add),
    (arith::MulF, Reduction::Mul),
    (arith::MulI, Reduction::Mul),
    (arith::MaximumF, Reduction::MaximumF),
    (arith::MinimumF, Reduction::MinimumF),
    (arith::MaxNumF, Reduction::MaxNumF),
    (arith::MinNumF, Reduction::MinNumF),
    (arith::MaxSI, Reduction::MaxSI),
    (arith::MinSI, Reduction::MinSI),
    (arith::MaxUI, Reduction::MaxUI),
    (arith::MinUI, Reduction::MinUI),
    (arith::AndI, Reduction::And),
    (arith::OrI, Reduction::Or),
    (arith::XOrI, Reduction::Xor),
];

/// The value that `reduction` leaves any other unchanged with.
fn neutral(reduction: Reduction, ty: Type) -> Attr {
    if ty.is_float() {
        let number = match reduction {
            Reduction::Mul => 1.0,
            Reduction::MaximumF => f64::NEG_INFINITY,
            Reduction::MinimumF => f64::INFINITY,
            Reduction::MaxNumF | Reduction::MinNumF => f64::NAN,
            _ => -0.0,
        };
        return Attr::float(ty, number);
    }
    let least = i64::MIN >> (64 - ty.constant_bits());
    let number = match reduction {
        Reduction::Mul => 1,
        Reduction::MaxSI => least,
        Reduction::MinSI => !least,
        Reduction::MinUI | Reduction::And => -1,
        _ => 0,
    };
    Attr::int(ty, number)
}

struct Schedule<'a, 'ir> {
    c: &'a Code<'ir>,
    form: &'a Structured,
    /// For each loop, whether threads share it.
    is_shared: Vec<bool>,
    /// The ranges of those loops.
    shared: MixedList,
    /// The ranges of the others.
    serial: MixedList,
    /// For each output, the value that it was about to be filled with.
    fillers: Vec<Option<Value>>,
}

/// Builds the launch that does the work of `form`, unless there is none.
pub fn launch(c: &Code, form: &Structured) -> Option<Op> {
    let ranges = sizes::ranges(c, form, |operand, at| sizes::size(c, operand, at));
    let is_shared = Vec::from_iter((0..ranges.len()).map(|at| is_independent(form, at)));
    let [shared, serial] = [true, false].map(|wanted| {
        MixedList::from_iter(
            ranges
                .iter()
                .zip(&is_shared)
                .filter(|(_, is_shared)| **is_shared == wanted)
                .map(|(&range, _)| range),
        )
    });
    let mut schedule = Schedule {
        c,
        form,
        is_shared,
        shared,
        serial,
        fillers: vec![None; form.outputs.len()],
    };
    let kind = c.ir().op(form.op).kind();
    let name = match kind.name().trim_start_matches("linalg.") {
        "generic" if schedule.serial.is_empty() => "map",
        "generic" => "reduce",
        name => name,
    };
    if schedule.serial.is_empty() || !schedule.keeps_outputs_in_registers() {
        return launch_points(c, name, &schedule.shared, |point| {
            schedule.run_serial(point, &[], &[], &|at, _| {
                at.store(&at.compute(&[]));
                Values::new()
            });
        });
    }
    schedule.take_fills();
    let combiner = schedule.combiner();
    if let Some((op, _)) = combiner {
        allow_contraction(c, op);
    }
    match combiner {
        Some((op, reduction)) if schedule.wants_blocks() => {
            schedule.block_for_each_point(name, op, reduction)
        }
        _ => launch_points(c, name, &schedule.shared, |point| {
            let counters = schedule.counters(point, &[]);
            let first = schedule.at(&counters);
            first.store(&schedule.run_serial(
                point,
                &[],
                &schedule.initial(&first),
                &|at, current| at.compute(current),
            ));
        }),
    }
}

/// A sum of products may fuse the two.
fn allow_contraction(c: &Code, sum: Op) {
    let ir = &mut *c.edit();
    let products = ir
        .op(sum)
        .operands()
        .iter()
        .filter_map(|&term| ir.def_of_kind(term, arith::MulF));
    let products = Vec::from_iter(
        products
            .filter(|product| product.block() == ir.op(sum).block())
            .map(|product| product.id),
    );
    if !ir.op(sum).is(arith::AddF) || products.is_empty() {
        return;
    }
    for op in products.into_iter().chain([sum]) {
        let flags = ir
            .op(op)
            .attr("fastmath")
            .and_then(Attr::as_enum)
            .unwrap_or(0);
        ir.set_attr(
            op,
            "fastmath",
            arith::FASTMATH.attr(flags | FastMath::Contract as u32),
        );
    }
}

fn index(c: &Code, index: AffineExpr, counters: &[Value]) -> Value {
    // Only a division by a number that is not positive fails, and its result is undefined.
    indices::evaluate(c, index, counters, &[]).unwrap_or_else(|_| c.index(0))
}

impl<'ir> Schedule<'_, 'ir> {
    fn at<'a>(&'a self, counters: &'a [Value]) -> Point<'a, 'ir> {
        Point {
            c: self.c,
            form: self.form,
            counters,
            index,
        }
    }

    /// The counters of all loops, in order. Serial ones that are not given are zero.
    fn counters(&self, shared: &[Value], serial: &[Value]) -> Values {
        let mut lists = [serial.iter(), shared.iter()];
        let next = |&is_shared: &bool| {
            lists[usize::from(is_shared)]
                .next()
                .copied()
                .unwrap_or_else(|| self.c.index(0))
        };
        self.is_shared.iter().map(next).collect()
    }

    /// Builds the serial loops within those that have the counters `outer`. They carry what `body` returns.
    fn run_serial(
        &self,
        point: &[Value],
        outer: &[Value],
        carried: &[Value],
        body: &dyn Fn(&Point, &[Value]) -> Values,
    ) -> Values {
        match self.serial.get(outer.len()) {
            Some(&range) => {
                self.c
                    .repeat(sizes::value(self.c, range), carried, |counter, carried| {
                        self.run_serial(point, &[outer, &[counter]].concat(), carried, body)
                    })
            }
            None => body(&self.at(&self.counters(point, outer)), carried),
        }
    }

    /// Whether a thread updates one element of each output, which nothing else that it does can see.
    fn keeps_outputs_in_registers(&self) -> bool {
        let mut is_fixed = true;
        for index in self.form.output_maps().iter().flat_map(|map| &map.results) {
            index.for_each_leaf(&mut |leaf| {
                is_fixed &= !matches!(leaf, AffineKind::Dim(at) if !self.is_shared[at])
            });
        }
        let ir = self.c.ir();
        let inner = Vec::from_iter(
            ir.op(self.form.op)
                .find_all(|_| true)
                .into_iter()
                .flat_map(|op| ir.op(op).operands()),
        );
        is_fixed
            && self
                .form
                .outputs
                .iter()
                .all(|output| inner.iter().filter(|&&operand| operand == output).count() == 1)
    }

    /// Takes over the fills of whole outputs that come right before the op.
    fn take_fills(&mut self) {
        let ir = &mut *self.c.edit();
        let mut fills = Vec::new();
        let earlier = std::iter::successors(ir.op(self.form.op).prev(), |op| op.prev());
        for op in earlier.take(16 + 8 * self.form.outputs.len()) {
            if op.is(memref::Alloc) || op.is(memref::Dim) || op.has(Traits::CONSTANT) {
                continue;
            }
            let Some(fill) = FillOp::of(op) else { break };
            let Some(at) = self
                .form
                .outputs
                .iter()
                .position(|&output| output == fill.output())
            else {
                break;
            };
            // Only memory that was allocated right before is sure to have no other name.
            let is_new = op
                .prev()
                .is_some_and(|alloc| alloc.is(memref::Alloc) && alloc.result(0) == fill.output());
            if is_new && self.form.output_maps()[at].results.len() == self.shared.len() {
                self.fillers[at] = Some(fill.value());
                fills.push(op.id);
            }
        }
        for fill in fills {
            ir.erase(fill);
        }
    }

    /// What each output holds before the op.
    fn initial(&self, at: &Point) -> Values {
        let outputs = (self.form.inputs.len()..)
            .zip(&self.form.outputs)
            .zip(&self.fillers);
        outputs
            .map(|((number, &output), filler)| filler.unwrap_or_else(|| at.load(number, output)))
            .collect()
    }

    /// The op that joins the one output's element with a value that does not depend on it.
    fn combiner(&self) -> Option<(Op, Reduction)> {
        let ir = self.c.ir();
        let &[yielded] = self.form.yielded(&ir) else {
            return None;
        };
        let current = *ir.args(self.form.body(&ir)).last()?;
        let op = ir.def(yielded)?;
        let &(_, reduction) = COMBINERS.iter().find(|(kind, _)| op.is(*kind))?;
        let is_plain =
            op.operands().contains(&current) && ir.has_one_use(current) && ir.has_one_use(yielded);
        (is_plain && ir.ty(current).bits().is_some_and(|bits| bits <= 64))
            .then_some((op.id, reduction))
    }

    fn wants_blocks(&self) -> bool {
        let count = |ranges: &[Mixed]| {
            ranges.iter().try_fold(1i64, |count, &range| match range {
                Mixed::Static(range) => count.checked_mul(range),
                Mixed::Dynamic(_) => None,
            })
        };
        let has_few_points = count(&self.shared).is_some_and(|points| points <= FEW);
        match count(&self.serial) {
            // One index counts them, and it may have 32 bits.
            Some(elements) if elements > i64::from(i32::MAX) - BLOCK => false,
            Some(elements) => elements >= VERY_LONG || elements >= LONG && has_few_points,
            // The rows of a contraction are many, and share their inputs.
            None => has_few_points || self.shared.len() == 1,
        }
    }

    fn block_for_each_point(&self, name: &str, combiner: Op, reduction: Reduction) -> Option<Op> {
        let c = self.c;
        let kind = c.ir().op(combiner).kind();
        let ty = c.result_type(combiner);
        let points = sizes::product(c, &self.shared);
        let elements = sizes::product(c, &self.serial);
        launch_blocks(c, name, points, |block, thread| {
            // A spare block repeats the last point, so that all threads come to the reduction.
            let points = sizes::value(c, points);
            let point = delinearize(c, c.min(block, c.sub(points, 1)), &self.shared);
            let rounds = c.div(
                c.sub(c.add(sizes::value(c, elements), BLOCK - 1), thread),
                BLOCK,
            );
            let part = c.repeat(
                rounds,
                &[c.constant(neutral(reduction, ty))],
                |round, part| {
                    let serial = delinearize(c, c.add(c.mul(round, BLOCK), thread), &self.serial);
                    self.at(&self.counters(&point, &serial)).compute(part)
                },
            );
            let attrs = [("op", reduction.attr()), ("uniform", Attr::unit())];
            let total = c.edit().create_with(gpu::AllReduce, &part, ty, &attrs);
            c.when(c.and(c.eq(thread, 0), c.below(block, points)), || {
                let counters = self.counters(&point, &[]);
                let first = self.at(&counters);
                first.store(&[c.binary(kind, self.initial(&first)[0], total)]);
            });
        })
    }
}
