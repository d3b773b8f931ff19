//! Makes a kernel from a seed. It has no undefined behaviour, and no result that depends on the threads' order.
//!
//! For each of its types it has inputs, a column of outputs for each thread, and cells that all threads update.
//! Every value that nothing else uses is stored in the outputs.

use fastrand::Rng;

use crate::case::{Case, memref};
use crate::operations::Operation;
use crate::types::{I1, I32, INDEX, SCALARS, Scalar, Type};
use crate::writer::{Value, Writer, list};

const BLOCKS: u32 = 2;
/// An odd number, so that narrow elements of several blocks and rows share a word.
const BLOCK_SIZE: u32 = 5;
const THREADS: usize = (BLOCKS * BLOCK_SIZE) as usize;
const ROWS: usize = 32;
const MAX_STATEMENTS: usize = 8;
const MAX_DEPTH: usize = 3;
const LANES: [usize; 5] = [1, 2, 3, 4, 8];
const INTEGER_ATOMICS: &[&str] = &[
    "addi", "muli", "andi", "ori", "xori", "maxs", "maxu", "mins", "minu",
];
const FLOAT_ATOMICS: &[&str] = &["maximumf", "minimumf", "maxnumf", "minnumf"];
const REDUCTIONS: [&str; 9] = [
    "add", "mul", "and", "or", "xor", "maxsi", "maxui", "minsi", "minui",
];

struct Generator<'a> {
    rng: Rng,
    w: Writer,
    scalars: Vec<Scalar>,
    operations: Vec<&'a Operation>,
    /// The values in scope, and whether each is used.
    scope: Vec<(Value, bool)>,
    statements_left: usize,
    depth: usize,
    next_row: usize,
    /// Whether a value that is made here may be used after a loop that it lies in.
    may_leave_loop: bool,
}

pub fn generate(seed: u64, operations: &[Operation]) -> Case {
    let mut rng = Rng::with_seed(seed);
    let extras = [(); 2].map(|()| rng.choice(SCALARS).unwrap());
    let scalars = Vec::from_iter(
        SCALARS
            .into_iter()
            .filter(|s| [I1, I32].contains(s) || extras.contains(s)),
    );
    let fits = |op: &&Operation| {
        op.is_exact
            && op
                .operands
                .iter()
                .chain(&op.results)
                .all(|s| scalars.contains(s))
    };
    let operations = operations.iter().filter(fits).collect();
    let mut case = Case::new(BLOCKS, BLOCK_SIZE);
    let mut w = Writer::default();
    let mut scope = Vec::new();
    for &scalar in &scalars {
        for buffer in ["in", "out", "cells"] {
            let elements = Vec::from_iter((0..ROWS * THREADS).map(|_| scalar.random(&mut rng)));
            case.add_buffer(
                &format!("%{buffer}_{}", scalar.name),
                scalar,
                THREADS,
                &elements,
            );
        }
        let argument = w.fresh(scalar.lanes(0));
        case.add_scalar(argument, scalar, scalar.random(&mut rng));
        scope.push((argument, true));
    }
    w.line("%id = gpu.global_id x");
    let threads = w.index(THREADS);
    w.line(format_args!(
        "%always = arith.cmpi ult, %id, {threads} : index"
    ));
    let statements_left = rng.usize(2..=MAX_STATEMENTS);
    let mut g = Generator {
        rng,
        w,
        scalars,
        operations,
        scope,
        statements_left,
        depth: 0,
        next_row: 0,
        may_leave_loop: false,
    };
    g.block(&[], statements_left, |_| {});
    case.body = g.w.text;
    case
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn any_scalar(&mut self) -> Scalar {
        self.scalars[self.rng.usize(..self.scalars.len())]
    }

    fn any_lanes(&mut self) -> usize {
        if self.rng.u8(..6) == 0 {
            self.pick(&LANES)
        } else {
            0
        }
    }

    fn any_type(&mut self) -> Type {
        self.any_scalar().lanes(self.any_lanes())
    }

    /// A value in scope, most likely the latest, or else a new constant or input.
    fn value(&mut self, ty: Type) -> Value {
        let mut known = self
            .scope
            .iter_mut()
            .rev()
            .filter(|(value, _)| value.ty == ty);
        if let Some((value, is_used)) =
            known.find(|(_, is_used)| self.rng.u8(..8) < if *is_used { 2 } else { 6 })
        {
            *is_used = true;
            return *value;
        }
        if self.rng.u8(..4) == 0 {
            return self.w.constant(ty, ty.scalar.random(&mut self.rng));
        }
        let row = self.w.index(self.rng.usize(..=ROWS - ty.lanes.max(1)));
        let input = self.load("in", ty, row);
        self.scope.push((input, true));
        input
    }

    /// An `i32` that is less than `limit`.
    fn small(&mut self, limit: usize) -> Value {
        let any = self.value(I32.lanes(0));
        self.w.with_constant("remui", any, limit as u64)
    }

    fn position(&mut self, limit: usize) -> Value {
        let small = self.small(limit);
        self.w.cast("index_cast", small, INDEX.lanes(0))
    }

    /// Writes an op that reads memory. Lavapipe 22 zeroes its result in threads that have left the loop around it,
    /// unless that result passes through a branch.
    fn read(&mut self, ty: Type, op: &str) -> Value {
        if !self.may_leave_loop {
            return self.w.define(ty, op);
        }
        let other = self.w.constant(ty, 0);
        let result = self.w.define(ty, format_args!("scf.if %always -> {ty} {{"));
        let read = self.w.define(ty, op);
        self.w.line(format_args!(
            "scf.yield {read} : {ty} }} else {{ scf.yield {other} : {ty} }}"
        ));
        result
    }

    fn load(&mut self, buffer: &str, ty: Type, row: Value) -> Value {
        let place = format!("%{buffer}_{}[{row}, %id]", ty.scalar.name);
        let memref = memref(ty.scalar, THREADS);
        if ty.lanes == 0 {
            return self.read(ty, &format!("memref.load {place} : {memref}"));
        }
        let padding = self.w.constant(ty.scalar.lanes(0), 0);
        self.w.define(
            ty,
            format_args!(
                "vector.transfer_read {place}, {padding} {DOWN_A_COLUMN} : {memref}, {ty}"
            ),
        )
    }

    fn store(&mut self, value: Value, row: Value) {
        let ty = value.ty;
        let place = format!("%out_{}[{row}, %id]", ty.scalar.name);
        let memref = memref(ty.scalar, THREADS);
        match ty.lanes {
            0 => self
                .w
                .line(format_args!("memref.store {value}, {place} : {memref}")),
            _ => self.w.line(format_args!(
                "vector.transfer_write {value}, {place} {DOWN_A_COLUMN} : {ty}, {memref}"
            )),
        }
    }

    /// Stores the unused values from position `start` of the scope on.
    fn observe(&mut self, start: usize) {
        for (value, _) in Vec::from_iter(
            self.scope[start..]
                .iter()
                .copied()
                .filter(|&(_, is_used)| !is_used),
        ) {
            let rows = value.ty.lanes.max(1);
            self.next_row = if self.next_row + rows > ROWS {
                rows
            } else {
                self.next_row + rows
            };
            let row = self.w.index(self.next_row - rows);
            self.store(value, row);
        }
    }

    /// Writes up to `count` statements that see `arguments`. `finish` picks what the terminator needs.
    fn block<R>(
        &mut self,
        arguments: &[Value],
        count: usize,
        finish: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let start = self.scope.len();
        self.scope
            .extend(arguments.iter().map(|&argument| (argument, false)));
        self.depth += 1;
        for _ in 0..count {
            let Some(left) = self.statements_left.checked_sub(1) else {
                break;
            };
            self.statements_left = left;
            let results = self.statement();
            self.scope
                .extend(results.into_iter().map(|result| (result, false)));
        }
        self.depth -= 1;
        let finished = finish(self);
        self.observe(start);
        self.scope.truncate(start);
        finished
    }

    fn values_like(&mut self, others: &[Value]) -> Vec<Value> {
        others.iter().map(|other| self.value(other.ty)).collect()
    }

    fn fresh_like(&mut self, others: &[Value]) -> Vec<Value> {
        others.iter().map(|other| self.w.fresh(other.ty)).collect()
    }

    fn yielding(&mut self, arguments: &[Value], results: &[Value], then: &str) {
        let count = self.rng.usize(..4);
        let yielded = self.block(arguments, count, |g| g.values_like(results));
        self.w
            .line(format_args!("scf.yield {}\n  {then}", typed(&yielded)));
    }

    fn statement(&mut self) -> Vec<Value> {
        match self.rng.u8(..if self.depth > MAX_DEPTH { 17 } else { 22 }) {
            0..13 => self.operation(),
            13 | 14 => vec![self.vector_operation()],
            15 => self.access(),
            16 => self.atomic(),
            construct => {
                let types = Vec::from_iter((0..self.rng.u8(1..3)).map(|_| self.any_type()));
                let results = Vec::from_iter(types.into_iter().map(|ty| self.w.fresh(ty)));
                let write = [
                    Self::choice,
                    Self::switch,
                    Self::counted_loop,
                    Self::open_loop,
                    Self::branches,
                ];
                let outside = self.may_leave_loop;
                write[usize::from(construct - 17)](self, &results);
                self.may_leave_loop = outside;
                results
            }
        }
    }

    fn operation(&mut self) -> Vec<Value> {
        let operation = self.operations[self.rng.usize(..self.operations.len())];
        let lanes = if operation.takes_vectors() {
            self.any_lanes()
        } else {
            0
        };
        let mut operands = Vec::from_iter(
            operation
                .operands
                .iter()
                .map(|scalar| self.value(scalar.lanes(lanes))),
        );
        // Vulkan lets a driver take `x * 0` and `x - x` for zero.
        if ["arith.addf", "arith.subf", "arith.mulf"].contains(&&*operation.name) {
            operands.iter_mut().for_each(|operand| {
                *operand = self.w.below(*operand, operand.ty.scalar.infinity())
            });
        }
        // Lavapipe 22 takes exponential time over a chain of squares of a value that all threads share.
        if operation.name == "math.ipowi" {
            let base = operands[0];
            let one = self.w.constant(operands[0].ty, 1);
            operands[0] = self.w.define(
                base.ty,
                format_args!("arith.select %always, {base}, {one} : {}", base.ty),
            );
        }
        operation
            .write(&mut self.w, &operands)
            .into_iter()
            .map(|result| self.w.settle(result))
            .collect()
    }

    fn vector_operation(&mut self) -> Value {
        let ty = self.any_scalar().lanes(self.pick(&LANES));
        let vector = self.value(ty);
        let element = ty.scalar.lanes(0);
        let name = element.scalar.name;
        let position = if self.rng.bool() {
            self.position(ty.lanes).to_string()
        } else {
            self.rng.usize(..ty.lanes).to_string()
        };
        let bits = ty.lanes * ty.scalar.bits as usize;
        let other = self.any_scalar();
        let (result, op) = match self.rng.u8(..6) {
            0 => (
                ty,
                format!(
                    "insert {}, {vector}[{position}] : {name} into {ty}",
                    self.value(element)
                ),
            ),
            1 => {
                let result = ty.scalar.lanes(self.pick(&LANES));
                let second = self.value(ty);
                let mask = list((0..result.lanes).map(|_| self.rng.usize(..2 * ty.lanes)));
                (
                    result,
                    format!("shuffle {vector}, {second} [{mask}] : {ty}, {ty}"),
                )
            }
            2 if !ty.scalar.is_float() => (
                element,
                format!(
                    "reduction <{}>, {vector} : {ty} into {name}",
                    self.pick(&REDUCTIONS)
                ),
            ),
            3 if !other.is_float()
                && LANES
                    .iter()
                    .any(|lanes| lanes * other.bits as usize == bits) =>
            {
                let result = other.lanes(bits / other.bits as usize);
                (result, format!("bitcast {vector} : {ty} to {result}"))
            }
            4 => (
                ty,
                format!(
                    "from_elements {} : {ty}",
                    list((0..ty.lanes).map(|_| self.value(element)))
                ),
            ),
            _ => (
                element,
                format!("extract {vector}[{position}] : {name} from {ty}"),
            ),
        };
        self.w.define(result, format_args!("vector.{op}"))
    }

    /// A load or a store at a computed row, which may lie partly outside the buffer if it is of a vector.
    fn access(&mut self) -> Vec<Value> {
        let ty = self.any_type();
        let row = self.position(ROWS);
        if self.rng.bool() {
            return vec![self.load("out", ty, row)];
        }
        let value = self.value(ty);
        self.store(value, row);
        Vec::new()
    }

    /// An update of a thread's own output, or of a shared cell that only ever gets one commutative kind.
    fn atomic(&mut self) -> Vec<Value> {
        // Not every target has 64-bit atomics.
        let scalar = Some(self.any_scalar())
            .filter(|scalar| scalar.bits < 64)
            .unwrap_or(I32);
        let kinds = if scalar.is_float() {
            FLOAT_ATOMICS
        } else {
            INTEGER_ATOMICS
        };
        let ty = scalar.lanes(0);
        let kind = self.rng.usize(..kinds.len());
        let is_shared = self.rng.bool();
        let value = self.value(ty);
        let row = self.w.index(kind);
        let place = if is_shared {
            format!("%cells_{ty}[{row}, {}]", self.position(3))
        } else {
            format!("%out_{ty}[{row}, %id]")
        };
        let kind = if !is_shared && (scalar.is_float() || self.rng.u8(..8) == 0) {
            "assign"
        } else {
            kinds[kind]
        };
        let memref = memref(scalar, THREADS);
        let old = self.read(
            ty,
            &format!("memref.atomic_rmw {kind} {value}, {place} : ({ty}, {memref}) -> {ty}"),
        );
        Vec::from_iter((!is_shared).then_some(old))
    }

    fn choice(&mut self, results: &[Value]) {
        let condition = self.value(I1.lanes(0));
        self.w.line(format_args!(
            "{} = scf.if {condition} -> ({}) {{",
            list(results),
            types(results)
        ));
        self.yielding(&[], results, "} else {");
        self.yielding(&[], results, "}");
    }

    fn switch(&mut self, results: &[Value]) {
        let position = self.position(4);
        self.w.line(format_args!(
            "{} = scf.index_switch {position} -> {} case 2 {{",
            list(results),
            types(results)
        ));
        self.yielding(&[], results, "} case 0 {");
        self.yielding(&[], results, "} default {");
        self.yielding(&[], results, "}");
    }

    fn counted_loop(&mut self, results: &[Value]) {
        let counter = Some(self.any_scalar())
            .filter(|scalar| *scalar != I1 && !scalar.is_float())
            .unwrap_or(I32)
            .lanes(0);
        // The bounds lie within -8..8, so the counter cannot overflow.
        let [lower, upper] = [(); 2].map(|()| {
            let any = self.value(counter);
            self.w
                .with_constant("shrsi", any, u64::from(counter.scalar.bits - 4))
        });
        let step = self.w.constant(counter, self.rng.u64(2..6));
        let i = self.w.fresh(counter);
        let initial = self.values_like(results);
        let carried = self.fresh_like(results);
        self.w.line(format_args!(
            "{} = scf.for {i} = {lower} to {upper} step {step} iter_args({}) -> ({}) : {counter} {{",
            list(results),
            assignments(&carried, &initial),
            types(results)
        ));
        self.yielding(&[&[i], &carried[..]].concat(), results, "}");
    }

    fn open_loop(&mut self, results: &[Value]) {
        let initial = [vec![self.small(5)], self.values_like(results)].concat();
        let before = self.fresh_like(&initial);
        let after = self.fresh_like(&initial);
        let types = types(&initial);
        let left = self.w.fresh(I32.lanes(0));
        let carried = assignments(&before, &initial);
        self.w.line(format_args!(
            "{left}, {} = scf.while ({carried}) : ({types}) -> ({types}) {{",
            list(results)
        ));
        self.may_leave_loop = true;
        let (goes_on, passed) = self.block(&before[1..], 1, |g| g.step(before[0], results));
        self.w.line(format_args!(
            "scf.condition({goes_on}) {}\n  }} do {{\n  ^body({}):",
            typed(&passed),
            declared(&after)
        ));
        let next = [
            vec![after[0]],
            self.block(&after[1..], 2, |g| g.values_like(results)),
        ]
        .concat();
        self.w
            .line(format_args!("scf.yield {}\n  }}", typed(&next)));
    }

    /// A condition that is false once `fuel` is spent; and the fuel that is left, with values like `results`.
    fn step(&mut self, fuel: Value, results: &[Value]) -> (Value, Vec<Value>) {
        let wish = self.value(I1.lanes(0));
        let has_fuel = self.w.compare("sgt", fuel, 0);
        let passed = [
            vec![self.w.with_constant("subi", fuel, 1)],
            self.values_like(results),
        ]
        .concat();
        (self.w.binary("andi", wish, has_fuel), passed)
    }

    /// Any graph of blocks, also an irreducible one. An edge that may lead back needs fuel.
    fn branches(&mut self, results: &[Value]) {
        let last = self.rng.usize(2..5);
        let mut arguments = vec![self.small(6)];
        self.w.line(format_args!(
            "{} = scf.execute_region -> ({}) {{",
            list(results),
            types(results)
        ));
        self.may_leave_loop = true;
        for block in 0..last {
            let (selector, (condition, passed)) = self.block(&arguments[1..], 1, |g| {
                (g.small(4), g.step(arguments[0], results))
            });
            let edge = |target: usize| format!("^b{target}({})", typed(&passed));
            let [next, forward, anywhere] = [
                block + 1,
                self.rng.usize(block + 1..=last),
                self.rng.usize(1..=last),
            ]
            .map(edge);
            match self.rng.u8(..4) {
                0 => self.w.line(format_args!(
                    "cf.switch {selector} : i32, [default: {next}, 1: {forward}, 3: {}]",
                    edge(last)
                )),
                1 => self.w.line(format_args!(
                    "cf.cond_br {condition}, {anywhere}, {forward}"
                )),
                _ => self
                    .w
                    .line(format_args!("cf.cond_br {condition}, {anywhere}, {next}")),
            }
            arguments = self.fresh_like(&passed);
            self.w
                .line(format_args!("^b{}({}):", block + 1, declared(&arguments)));
        }
        self.yielding(&arguments[1..], results, "}");
    }
}

const DOWN_A_COLUMN: &str = "{permutation_map = affine_map<(row, column) -> (row)>}";

fn types(values: &[Value]) -> String {
    list(values.iter().map(|value| value.ty))
}

fn typed(values: &[Value]) -> String {
    format!("{} : {}", list(values), types(values))
}

fn declared(values: &[Value]) -> String {
    list(values.iter().map(|value| format!("{value}: {}", value.ty)))
}

fn assignments(names: &[Value], values: &[Value]) -> String {
    list(
        names
            .iter()
            .zip(values)
            .map(|(name, value)| format!("{name} = {value}")),
    )
}
