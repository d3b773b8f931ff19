//! Makes a kernel from a seed. It has no undefined behaviour, and no result that depends on the threads' order.
//!
//! For each of its types it has inputs, a column of outputs for each thread, and cells that all threads update.
//! Every value that nothing else uses is stored in the outputs. A float that need only be near has buffers of its own.

mod control;
mod floats;
mod snippets;
mod subgroups;

use fastrand::Rng;

use crate::case::{Case, NEAR, memref};
use crate::operations::Operation;
use crate::types::{I1, I32, INDEX, SCALARS, Scalar, Type};
use crate::writer::{Value, Writer, list};

const BLOCKS: u32 = 2;
/// The usual one is odd, so that narrow elements of several blocks and rows share a word.
const BLOCK_SIZE: u32 = 5;
/// Those of the kernels with subgroup ops: smaller than any subgroup, no whole number of them, and as large as any.
const SUBGROUP_BLOCK_SIZES: [u32; 8] = [1, 4, 8, 12, 32, 48, 64, 128];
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
    block_size: u32,
    has_subgroup_ops: bool,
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
        op.operands
            .iter()
            .chain(&op.results)
            .all(|s| scalars.contains(s))
    };
    let operations = operations.iter().filter(fits).collect();
    let has_subgroup_ops = rng.u8(..4) == 0;
    let block_size = if has_subgroup_ops {
        rng.choice(SUBGROUP_BLOCK_SIZES).unwrap()
    } else {
        BLOCK_SIZE
    };
    let threads = (BLOCKS * block_size) as usize;
    let mut case = Case::new(BLOCKS, block_size);
    let mut w = Writer::default();
    let mut scope = Vec::new();
    for &scalar in &scalars {
        let buffers = ["in", "out", "cells", NEAR];
        for buffer in &buffers[..3 + usize::from(scalar.is_float())] {
            let elements = Vec::from_iter((0..ROWS * threads).map(|_| scalar.random(&mut rng)));
            case.add_buffer(
                &format!("%{buffer}_{}", scalar.name),
                scalar,
                threads,
                &elements,
            );
        }
        let argument = w.fresh(scalar.lanes(0));
        case.add_scalar(argument, scalar, scalar.random(&mut rng));
        scope.push((argument, true));
    }
    w.line("%id = gpu.global_id x");
    let threads = w.index(threads);
    w.line(format_args!(
        "%always = arith.cmpi ult, %id, {threads} : index"
    ));
    let statements_left = rng.usize(2..=MAX_STATEMENTS);
    let mut g = Generator {
        rng,
        w,
        block_size,
        has_subgroup_ops,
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
    fn threads(&self) -> usize {
        (BLOCKS * self.block_size) as usize
    }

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
        let memref = memref(ty.scalar, self.threads());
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

    fn store(&mut self, buffer: &str, value: Value, row: Value) {
        let ty = value.ty;
        let place = format!("%{buffer}_{}[{row}, %id]", ty.scalar.name);
        let memref = memref(ty.scalar, self.threads());
        match ty.lanes {
            0 => self
                .w
                .line(format_args!("memref.store {value}, {place} : {memref}")),
            _ => self.w.line(format_args!(
                "vector.transfer_write {value}, {place} {DOWN_A_COLUMN} : {ty}, {memref}"
            )),
        }
    }

    /// Stores `value` in the next rows of `buffer`.
    fn report(&mut self, buffer: &str, value: Value) {
        let rows = value.ty.lanes.max(1);
        if self.next_row + rows > ROWS {
            self.next_row = 0;
        }
        let row = self.w.index(self.next_row);
        self.next_row += rows;
        self.store(buffer, value, row);
    }

    /// Stores the unused values from position `start` of the scope on.
    fn observe(&mut self, start: usize) {
        for position in start..self.scope.len() {
            let (value, is_used) = self.scope[position];
            if !is_used {
                self.report("out", value);
            }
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

    fn statement(&mut self) -> Vec<Value> {
        // Every thread of a block reaches the outermost statements.
        if self.has_subgroup_ops && self.depth == 1 && self.rng.bool() {
            return self.subgroup_operation();
        }
        match self.rng.u8(..if self.depth > MAX_DEPTH { 22 } else { 27 }) {
            0..9 => {
                let operation = self.operations[self.rng.usize(..self.operations.len())];
                self.operation(operation)
            }
            9..11 => self.math_function(),
            11..13 => self.float_chain(),
            13 | 14 => vec![self.vector_operation()],
            15 => self.access(),
            16 => self.atomic(),
            17..20 => self.snippet(),
            20 => vec![self.finite_float_operation()],
            21 => self.complex_operation(),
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
                write[usize::from(construct - 22)](self, &results);
                self.may_leave_loop = outside;
                results
            }
        }
    }

    fn operation(&mut self, operation: &Operation) -> Vec<Value> {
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
        // Lavapipe 22 takes exponential time over a chain of squares of a value that all threads share.
        if operation.name == "math.ipowi" {
            let base = operands[0];
            let one = self.w.constant(operands[0].ty, 1);
            operands[0] = self.w.define(
                base.ty,
                format_args!("arith.select %always, {base}, {one} : {}", base.ty),
            );
        }
        if !operation.is_exact {
            self.approximate(operation, &mut operands);
            return Vec::new();
        }
        let results = operation.write(&mut self.w, &operands);
        results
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
        self.store("out", value, row);
        Vec::new()
    }

    /// An update of a thread's own output, or of a shared cell that only ever gets one commutative kind.
    fn atomic(&mut self) -> Vec<Value> {
        // Not every target has 64-bit atomics.
        let scalar = Some(self.any_scalar())
            .filter(|scalar| scalar.bits <= 32)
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
            format!(
                "%cells_{ty}[{row}, {}]",
                self.position(self.threads().min(3))
            )
        } else {
            format!("%out_{ty}[{row}, %id]")
        };
        let kind = if !is_shared && (scalar.is_float() || self.rng.u8(..8) == 0) {
            "assign"
        } else {
            kinds[kind]
        };
        let memref = memref(scalar, self.threads());
        let old = self.read(
            ty,
            &format!("memref.atomic_rmw {kind} {value}, {place} : ({ty}, {memref}) -> {ty}"),
        );
        Vec::from_iter((!is_shared).then_some(old))
    }
}

const DOWN_A_COLUMN: &str = "{permutation_map = affine_map<(row, column) -> (row)>}";
