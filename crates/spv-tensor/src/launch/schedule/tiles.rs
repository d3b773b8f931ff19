//! Contractions. A block takes a tile of the output, and each of its threads keeps a part of that in registers.
//!
//! Step by step, the block computes a slab of each factor into workgroup memory, reading along whichever loop is
//! contiguous, and each thread adds the products that it needs. So padding, casts and index arithmetic are done once
//! for each block. The other stages of the group follow on the finished sums.

use spv_ir::{Attr, Op, Type, Value, Values};
use spv_legalize::Code;
use spv_source::gpu::Reduction;
use spv_source::mixed::Mixed;

use super::matrices::Matrices;
use super::points::{Axis, Points, Space, WIDE};
use super::tiling::{DEPTH, Edge, Tiling};
use crate::indices::delinearize;
use crate::launch::combiner::neutral;
use crate::launch::kernel::{Grid, Guard, Thread, both, repeat, when};
use crate::sizes;

/// Sums that may be longer than this get fewer rounds of longer code, for lavapipe 22.3 allows 65,535 rounds in all.
const MAX_ROLLED_TERMS: i64 = 1 << 14;

pub fn launch(space: &Space, name: &str, tiling: &Tiling) -> Option<Op> {
    let c = space.c;
    let batch = Axis::new(space, &tiling.batch);
    let [rows, columns] = tiling.factors.each_ref().map(|factor| {
        let extent = Axis::new(space, &factor.loops).steps();
        sizes::groups(c, extent, Mixed::Static(factor.edge.length()))
    });
    let counts = [batch.steps(), rows, columns];
    let [down, across] = tiling.factors.each_ref().map(|factor| factor.edge.threads);
    let grid = Grid {
        blocks: sizes::product(c, &counts),
        threads: down * across,
    };
    grid.launch(c, name, |thread| {
        // A spare block repeats the last one, but for its stores.
        let mut block = thread.block;
        let mut exists = None;
        if thread.has_spare_blocks {
            let blocks = sizes::value(c, grid.blocks);
            exists = Some(c.below(block, blocks));
            block = c.min(block, c.sub(blocks, 1));
        }
        let place = delinearize(c, block, &counts);
        let tile = Tile {
            c,
            space,
            tiling,
            thread,
            threads: grid.threads,
            element: c.result_type(tiling.product),
            batch: Points::origin(space).moved(&batch, place[0]),
            place: [place[1], place[2]],
            own: [c.div(thread.id, across), c.rem(thread.id, across)],
        };
        tile.finish(&tile.sums(), exists);
    })
}

/// A thread's work on its block's tile. A *side* is 0 for the rows and the first factor, and 1 for the others.
struct Tile<'a, 'ir> {
    c: &'a Code<'ir>,
    space: &'a Space<'a, 'ir>,
    tiling: &'a Tiling,
    thread: &'a Thread<'a, 'ir>,
    threads: i64,
    element: Type,
    /// The point of the loops that both factors share.
    batch: Points<'a, 'ir>,
    /// Which tile it is, on each side.
    place: [Value; 2],
    /// Which thread of the tile it is, on each side.
    own: [Value; 2],
}

impl<'a, 'ir> Tile<'a, 'ir> {
    fn edge(&self, side: usize) -> Edge {
        self.tiling.factors[side].edge
    }

    fn lines(&self, side: usize) -> Axis<'a, 'ir> {
        Axis::new(self.space, &self.tiling.factors[side].loops)
    }

    fn terms(&self) -> Axis<'a, 'ir> {
        Axis::new(self.space, &self.space.group.loops.columns)
    }

    /// Where along an edge this thread's run of [`WIDE`] lines number `run` starts, in runs. Threads take turns.
    fn run_start(&self, side: usize, run: Value) -> Value {
        self.c
            .add(self.c.mul(run, self.edge(side).threads), self.own[side])
    }

    /// The step at `offset` within stretch number `stretch` of `length` points of `axis`, and whether it exists.
    fn step(&self, axis: &Axis, stretch: Value, length: i64, offset: Value) -> (Value, Guard) {
        let c = self.c;
        let steps = axis.steps();
        let step = c.add(c.mul(stretch, length / axis.width), offset);
        let is_exact = sizes::is_multiple(steps, length / axis.width);
        (
            step,
            (!is_exact).then(|| c.below(step, sizes::value(c, steps))),
        )
    }

    /// This thread's sums, row by row.
    fn sums(&self) -> Values {
        let c = self.c;
        let slabs = [0, 1].map(|side| {
            let element = c.ty(self.tiling.factors[side].value);
            self.thread
                .shared_array(DEPTH * self.edge(side).pitch(), element)
        });
        if let Some(size) = self.tiling.matrix_size {
            return self.sums_by_matrices(size, slabs);
        }
        let unrolled = if self.is_long() { 4 } else { 1 };
        let count = self.edge(0).registers * self.edge(1).registers;
        let zeros = vec![c.constant(neutral(Reduction::Add, self.element)); count as usize];
        self.over_slabs(slabs, &zeros, &|sums| {
            c.repeat(c.index(DEPTH / unrolled), sums, |round, sums| {
                (0..unrolled).fold(sums.into(), |sums: Values, at| {
                    self.add_products(slabs, c.add(c.mul(round, unrolled), at), &sums)
                })
            })
        })
    }

    fn sums_by_matrices(&self, size: i64, slabs: [Value; 2]) -> Values {
        let c = self.c;
        let matrices = Matrices {
            thread: self.thread,
            size,
            edges: [0, 1].map(|side| self.edge(side)),
            slabs,
        };
        let tile = matrices.tile(|start, add| self.over_slabs(slabs, start, add));
        let [rows, columns] = [0, 1].map(|side| self.own_lines(side, c.index(0)));
        let width = self.edge(1).length();
        let load = |row, column| c.load(tile, &[c.add(c.mul(row, width), column)]);
        let load_row = |&row: &Value| columns.iter().map(move |&column| load(row, column));
        rows.iter().flat_map(load_row).collect()
    }

    fn is_long(&self) -> bool {
        !matches!(self.terms().steps(), Mixed::Static(..=MAX_ROLLED_TERMS))
    }

    /// Brings each stretch of terms to `slabs`, and has `add` fold it into `start`.
    fn over_slabs(
        &self,
        slabs: [Value; 2],
        start: &[Value],
        add: &dyn Fn(&[Value]) -> Values,
    ) -> Values {
        let count = sizes::groups(self.c, self.terms().steps(), Mixed::Static(DEPTH));
        repeat(self.c, count, start, |slab, sums| {
            for (side, memory) in slabs.into_iter().enumerate() {
                self.fill(side, memory, slab, self.is_long());
            }
            self.thread.barrier();
            let sums = add(sums);
            self.thread.barrier();
            sums
        })
    }

    /// The lines of one side for which this thread keeps sums, counted from `start`.
    fn own_lines(&self, side: usize, start: Value) -> Values {
        let c = self.c;
        let edge = self.edge(side);
        let first = c.add(start, c.mul(self.own[side], WIDE));
        let offset = |line| line / WIDE * edge.threads * WIDE + line % WIDE;
        (0..edge.registers)
            .map(|line| c.add(first, offset(line)))
            .collect()
    }

    /// Computes this thread's share of slab number `slab` of a factor into `memory`.
    fn fill(&self, side: usize, memory: Value, slab: Value, is_unrolled: bool) {
        let c = self.c;
        let factor = &self.tiling.factors[side];
        let edge = factor.edge;
        let mut lines = self.lines(side);
        let mut terms = self.terms();
        let can_widen = edge.length() * DEPTH >= self.threads * WIDE;
        match factor.is_along_terms {
            true if can_widen => terms = terms.widened(),
            false if can_widen => lines = lines.widened(),
            _ => {}
        }
        let line_steps = edge.length() / lines.width;
        let term_steps = DEPTH / terms.width;
        let piece = |round: Value| {
            let number = c.add(c.mul(round, self.threads), self.thread.id);
            let [line, term] = if factor.is_along_terms {
                [c.div(number, term_steps), c.rem(number, term_steps)]
            } else {
                [c.rem(number, line_steps), c.div(number, line_steps)]
            };

            // Beyond the end, the last element is read again. Such a line is never stored, and such a term is zero.
            let bounded = |axis: &Axis, (step, exists): (Value, Guard)| match exists {
                Some(_) => c.min(step, c.sub(sizes::value(c, axis.steps()), 1)),
                None => step,
            };
            let in_lines = bounded(
                &lines,
                self.step(&lines, self.place[side], edge.length(), line),
            );
            let (in_terms, term_exists) = self.step(&terms, slab, DEPTH, term);
            let in_terms = bounded(&terms, (in_terms, term_exists));
            let mut points = if factor.is_along_terms {
                self.batch.moved(&lines, in_lines).moved(&terms, in_terms)
            } else {
                self.batch.moved(&terms, in_terms).moved(&lines, in_lines)
            };
            let elements = points.evaluate(self.space.group.anchor(), factor.value);

            let first = c.add(
                c.mul(term, terms.width * edge.pitch()),
                c.mul(line, lines.width),
            );
            let distance = if factor.is_along_terms {
                edge.pitch()
            } else {
                1
            };
            for (lane, mut element) in (0..).zip(elements) {
                if let Some(exists) = term_exists {
                    element = c.select(exists, element, self.zero(side));
                }
                c.store(element, memory, &[c.add(first, lane * distance)]);
            }
        };
        let rounds = line_steps * term_steps / self.threads;
        if is_unrolled {
            (0..rounds).for_each(|round| piece(c.index(round)));
        } else {
            repeat(c, Mixed::Static(rounds), &[], |round, _| {
                piece(round);
                Values::new()
            });
        }
    }

    /// The product of the two zeros is the negative one, which leaves every sum as it is.
    fn zero(&self, side: usize) -> Value {
        let element = self.c.ty(self.tiling.factors[side].value);
        self.c.constant(match side {
            1 if element.is_float() => Attr::float(element, 0.0),
            _ => neutral(Reduction::Add, element),
        })
    }

    /// Adds one term of the `slabs` to each of `sums`.
    fn add_products(&self, slabs: [Value; 2], term: Value, sums: &[Value]) -> Values {
        let c = self.c;
        let [left, right] = [0, 1].map(|side| {
            let lines = self.own_lines(side, c.mul(term, self.edge(side).pitch()));
            Values::from_iter(lines.iter().map(|&line| c.load(slabs[side], &[line])))
        });
        let pairs = left
            .iter()
            .flat_map(|&a| right.iter().map(move |&b| [a, b]));
        let add = |(pair, &sum): ([Value; 2], &Value)| {
            let product = c.results(c.like(self.tiling.product, &pair, &[self.element]))[0];
            self.add(sum, product)
        };
        pairs.zip(sums).map(add).collect()
    }

    /// Adds as the anchor does, with its flags.
    fn add(&self, a: Value, b: Value) -> Value {
        let c = self.c;
        c.results(c.like(self.tiling.sum, &[a, b], &[self.element]))[0]
    }

    /// Adds `sums` to the output, and runs the other stages. A loop over them keeps the code short.
    fn finish(&self, sums: &[Value], exists: Guard) {
        let c = self.c;
        let group = self.space.group;
        let array = self.thread.private_array(sums.len() as i64, self.element);
        for (at, &sum) in (0..).zip(sums) {
            c.store(sum, array, &[c.index(at)]);
        }
        let axes = [self.lines(0), self.lines(1).widened()];
        let width = axes[1].width;
        let across = self.edge(1).registers / width;
        c.repeat(c.index(sums.len() as i64 / width), &[], |round, _| {
            let own_steps = [c.div(round, across), c.rem(round, across)];
            let [(row, row_exists), (column, column_exists)] = [0, 1].map(|side| {
                let in_run = WIDE / axes[side].width;
                let run = self.run_start(side, c.div(own_steps[side], in_run));
                let offset = c.add(c.mul(run, in_run), c.rem(own_steps[side], in_run));
                self.step(
                    &axes[side],
                    self.place[side],
                    self.edge(side).length(),
                    offset,
                )
            });
            when(
                c,
                both(c, exists, both(c, row_exists, column_exists)),
                || {
                    let mut points = self.batch.moved(&axes[0], row).moved(&axes[1], column);
                    let [before, after] = group.sides();
                    before.iter().for_each(|stage| points.run(stage));
                    let output = &group.anchor().writes[0];
                    let total = |lane: i64| {
                        let sum = c.load(array, &[c.add(c.mul(round, width), lane)]);
                        self.add(points.read(output, lane as usize), sum)
                    };
                    let totals = Values::from_iter((0..width).map(total));
                    points.write(output, &totals);
                    after.iter().for_each(|stage| points.run(stage));
                    points.store();
                },
            );
            Values::new()
        });
    }
}
