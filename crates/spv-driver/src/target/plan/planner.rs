//! Evaluates a host function as far as its numbers are known. What is left becomes the steps of its plan.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use spv_ir::{Block, Op, OpKind, OpRef, Type, Value};
use spv_reflect::ArgumentType;
use spv_reflect::plan::{Buffer, Contents, Number, Operand, Operation, Plan, Port, Step, View};
use spv_source::arith::{self, CmpIPredicate};
use spv_source::memref::{self, Slice};
use spv_source::mixed::Mixed;
use spv_source::{cf, func, gpu, scf};

use super::{MAX_WEIGHT_BYTES, Shared, WEIGHT_ALIGNMENT, element_size};
use crate::argument_type;

const OPERATIONS: &[(OpKind, Operation)] = &[
    (arith::AddI, Operation::AddI),
    (arith::SubI, Operation::SubI),
    (arith::MulI, Operation::MulI),
    (arith::DivSI, Operation::DivSI),
    (arith::DivUI, Operation::DivUI),
    (arith::RemSI, Operation::RemSI),
    (arith::RemUI, Operation::RemUI),
    (arith::FloorDivSI, Operation::FloorDivSI),
    (arith::CeilDivSI, Operation::CeilDivSI),
    (arith::MinSI, Operation::MinSI),
    (arith::MaxSI, Operation::MaxSI),
    (arith::MinUI, Operation::MinUI),
    (arith::MaxUI, Operation::MaxUI),
    (arith::AndI, Operation::AndI),
    (arith::OrI, Operation::OrI),
    (arith::XOrI, Operation::XOrI),
    (arith::ShLI, Operation::ShLI),
    (arith::ShRSI, Operation::ShRSI),
    (arith::ShRUI, Operation::ShRUI),
    (arith::Select, Operation::Select),
    (arith::ExtSI, Operation::ExtSI),
    (arith::TruncI, Operation::ExtSI),
    (arith::IndexCast, Operation::ExtSI),
    (arith::Bitcast, Operation::ExtSI),
    (arith::ExtUI, Operation::ExtUI),
    (arith::IndexCastUI, Operation::ExtUI),
];

/// The op that no step can do, and what completes "its host code ...".
pub struct Unplanned(pub Op, pub String);

type Planned<T = ()> = std::result::Result<T, Unplanned>;

fn refuse<T>(op: OpRef, reason: &str) -> Planned<T> {
    Err(Unplanned(op.id, format!("{reason}, in '{}'", op.kind())))
}

fn bits(ty: Type) -> u32 {
    ty.bits().unwrap_or(64)
}

const ZERO: Number = Number::Known(0);
const ONE: Number = Number::Known(1);

pub struct Planner<'a> {
    shared: &'a mut Shared,
    buffers: Vec<Buffer>,
    /// Those of the block that is being planned.
    steps: Vec<Step>,
    registers: usize,
    values: FxHashMap<Value, Operand>,
    /// The temporaries that hold nothing now, by their size.
    free: BTreeSet<(Option<u64>, usize)>,
    /// The buffer of each constant, by its offset.
    constants: BTreeMap<u64, usize>,
}

impl Planner<'_> {
    pub(super) fn plan(function: OpRef, shared: &mut Shared) -> Planned<Plan> {
        let mut planner = Planner {
            shared,
            buffers: Vec::new(),
            steps: Vec::new(),
            registers: 0,
            values: FxHashMap::default(),
            free: BTreeSet::new(),
            constants: BTreeMap::new(),
        };
        let Some(body) = function.ir.only_block(function.region(0)) else {
            return refuse(function, "has branches");
        };
        let (inputs, outputs) = spv_tensor::source_signature(function);
        let port = |ty: Type, written: &Type, value| match argument_type(ty) {
            Some(passed) if !ty.is_vector() => Ok(Port {
                ty: passed,
                is_tensor: written.is_tensor(),
                value,
            }),
            _ => refuse(function, &format!("passes a {ty}")),
        };
        let mut arguments = Vec::new();
        for (at, &argument) in function.ir.args(body).iter().enumerate() {
            let ty = function.ir.ty(argument);
            let value = planner.argument(at, argument_type(ty));
            planner.values.insert(argument, value.clone());
            arguments.push(port(ty, &inputs[at], value)?);
        }
        let returned = planner.block(function, body)?;
        let results = func::signature(function)
            .1
            .iter()
            .zip(outputs)
            .zip(returned);
        let results = results
            .map(|((&ty, written), value)| port(ty, written, planner.values[value].clone()))
            .collect::<Planned<_>>()?;
        Ok(Plan {
            arguments,
            results,
            buffers: planner.buffers,
            steps: planner.steps,
            ..Plan::default()
        })
    }

    fn register(&mut self) -> usize {
        self.registers += 1;
        self.registers - 1
    }

    fn unknown(&mut self) -> Number {
        Number::Register {
            register: self.register(),
        }
    }

    fn buffer(&mut self, contents: Contents) -> usize {
        self.buffers.push(Buffer {
            contents,
            read_only: true,
        });
        self.buffers.len() - 1
    }

    fn argument(&mut self, argument: usize, ty: Option<ArgumentType>) -> Operand {
        let Some(ArgumentType::Buffer(ty)) = ty else {
            return Operand::Scalar(self.unknown());
        };
        let buffer = self.buffer(Contents::Argument { argument });
        let mut number =
            |extent: &Option<i64>| extent.map_or_else(|| self.unknown(), Number::Known);
        Operand::View(View {
            buffer,
            offset: number(&ty.offset),
            shape: ty.shape.iter().map(&mut number).collect(),
            strides: ty.strides.iter().map(&mut number).collect(),
        })
    }

    fn number(&self, value: Value) -> Number {
        match self.values[&value] {
            Operand::Scalar(number) => number,
            Operand::View(_) => unreachable!("a verified op takes a scalar here"),
        }
    }

    fn numbers(&self, values: &[Value]) -> Vec<Number> {
        values.iter().map(|&value| self.number(value)).collect()
    }

    fn mixed(&self, list: &[Mixed]) -> Vec<Number> {
        let number = |&entry| match entry {
            Mixed::Static(number) => Number::Known(number),
            Mixed::Dynamic(value) => self.number(value),
        };
        list.iter().map(number).collect()
    }

    fn view(&self, value: Value) -> View {
        match &self.values[&value] {
            Operand::View(view) => view.clone(),
            Operand::Scalar(_) => unreachable!("a verified op takes a memref here"),
        }
    }

    fn compute(&mut self, operation: Operation, bits: u32, operands: &[Number]) -> Number {
        let known = operands.iter().map(|&operand| {
            if let Number::Known(number) = operand {
                Some(number)
            } else {
                None
            }
        });
        if let Some(result) = known
            .collect::<Option<Vec<_>>>()
            .and_then(|known| operation.apply(bits, &known))
        {
            return Number::Known(result);
        }
        match (operation, operands) {
            (Operation::AddI, &[ZERO, other] | &[other, ZERO])
            | (Operation::MulI, &[ONE, other] | &[other, ONE]) => other,
            (Operation::MulI, &[ZERO, _] | &[_, ZERO]) => ZERO,
            _ => {
                let register = self.register();
                self.steps.push(Step::Compute {
                    register,
                    operation,
                    bits,
                    operands: operands.to_vec(),
                });
                Number::Register { register }
            }
        }
    }

    fn multiply(&mut self, a: Number, b: Number) -> Number {
        self.compute(Operation::MulI, 64, &[a, b])
    }

    /// The position of the element of `view` at `indices`.
    fn position(&mut self, view: &View, indices: &[Number]) -> Number {
        indices
            .iter()
            .zip(&view.strides)
            .fold(view.offset, |position, (&index, &stride)| {
                let step = self.multiply(index, stride);
                self.compute(Operation::AddI, 64, &[position, step])
            })
    }

    /// A view without gaps, and its number of elements.
    fn contiguous(&mut self, buffer: usize, offset: Number, shape: Vec<Number>) -> (View, Number) {
        let mut strides = shape.clone();
        let mut count = ONE;
        for (stride, &size) in strides.iter_mut().zip(&shape).rev() {
            *stride = count;
            count = self.multiply(count, size);
        }
        (
            View {
                buffer,
                offset,
                shape,
                strides,
            },
            count,
        )
    }

    /// Plans the ops of `block`, and returns the operands of its terminator.
    fn block<'ir>(&mut self, parent: OpRef<'ir>, block: Block) -> Planned<&'ir [Value]> {
        for op in parent.ir.ops(block) {
            if op.next().is_none() {
                return Ok(op.operands());
            }
            if let Some(value) = self.op(op)? {
                self.values.insert(op.result(0), value);
            }
        }
        Ok(&[])
    }

    /// Plans one op, and returns its result if it has just one that is yet to be recorded.
    fn op(&mut self, op: OpRef) -> Planned<Option<Operand>> {
        let kind = op.kind();
        let has_memrefs = op.result_types().any(Type::is_memref);
        if op
            .result_types()
            .any(|ty| !ty.is_memref() && (!ty.is_scalar() || bits(ty) > 64))
        {
            return refuse(op, "computes with more than scalars");
        }
        if has_memrefs && kind.belongs_to(&memref::DIALECT) {
            return Ok(Some(Operand::View(self.memref(op)?)));
        }
        if has_memrefs || !op.regions().is_empty() && op.operand_types().any(Type::is_memref) {
            return refuse(op, "chooses between buffers while it runs");
        }
        let number = match kind {
            _ if kind == gpu::LaunchFunc => return self.launch(op).map(|()| None),
            _ if kind == scf::If || kind == scf::For || kind == scf::While => {
                return self.control(op).map(|()| None);
            }
            _ if kind == cf::Assert => {
                let message = String::from_utf8_lossy(cf::AssertOp::new(op).message());
                let place = op.loc().position(op.ir.source());
                let place = place
                    .map(|(file, line, column)| format!("{file}:{line}:{column}: "))
                    .unwrap_or_default();
                self.steps.push(Step::Assert {
                    condition: self.number(cf::AssertOp::new(op).condition()),
                    message: format!("{place}{message}"),
                });
                return Ok(None);
            }
            _ if kind == memref::Dealloc => {
                let buffer = self.view(op.operand(0)).buffer;
                if let Contents::Temporary { size } = self.buffers[buffer].contents
                    && op
                        .operand_def(0)
                        .is_some_and(|def| def.block() == op.block())
                {
                    self.free.insert((size, buffer));
                }
                return Ok(None);
            }
            _ if kind == arith::Constant => {
                let stored = arith::ConstantOp::new(op)
                    .value()
                    .as_bits()
                    .unwrap_or_default() as i64;
                self.compute(
                    Operation::ExtSI,
                    bits(op.result_type(0)),
                    &[Number::Known(stored)],
                )
            }
            _ if kind == memref::Dim => {
                let dim = memref::DimOp::new(op);
                let shape = self.view(dim.source()).shape;
                match self.number(dim.index()) {
                    Number::Known(at) if (at as usize) < shape.len() => shape[at as usize],
                    _ => return refuse(op, "chooses a dimension while it runs"),
                }
            }
            _ if kind == memref::Load => {
                let load = memref::AccessOp::new(op);
                let view = self.view(load.memref());
                let position = self.position(&view, &self.numbers(load.indices()));
                let bits = op.result_type(0).bits().unwrap_or(self.shared.index_width);
                let register = self.register();
                self.steps.push(Step::Load {
                    register,
                    buffer: view.buffer,
                    position,
                    bits,
                });
                Number::Register { register }
            }
            _ if kind == arith::CmpI => self.compare(op),
            _ => {
                let Some(&(_, operation)) = OPERATIONS.iter().find(|row| row.0 == kind) else {
                    return refuse(
                        op,
                        "does more than launch kernels and compute with integers",
                    );
                };
                let from = bits(op.operand_type(0));
                let to = bits(op.result_type(0));
                let result = self.compute(operation, from, &self.numbers(op.operands()));
                if to < from || to == from && operation == Operation::ExtUI {
                    self.compute(Operation::ExtSI, to, &[result])
                } else {
                    result
                }
            }
        };
        Ok(Some(Operand::Scalar(number)))
    }

    fn compare(&mut self, op: OpRef) -> Number {
        use CmpIPredicate::*;
        let compare = arith::CmpIOp::new(op);
        let [a, b] = [compare.lhs(), compare.rhs()].map(|side| self.number(side));
        let (operation, operands) = match compare.predicate() {
            Eq => (Operation::Eq, [a, b]),
            Ne => (Operation::Ne, [a, b]),
            Slt => (Operation::Slt, [a, b]),
            Sle => (Operation::Sle, [a, b]),
            Sgt => (Operation::Slt, [b, a]),
            Sge => (Operation::Sle, [b, a]),
            Ult => (Operation::Ult, [a, b]),
            Ule => (Operation::Ule, [a, b]),
            Ugt => (Operation::Ult, [b, a]),
            Uge => (Operation::Ule, [b, a]),
        };
        self.compute(operation, bits(op.ir.ty(compare.lhs())), &operands)
    }

    /// An op that gives a memref.
    fn memref(&mut self, op: OpRef) -> Planned<View> {
        let kind = op.kind();
        let ty = op.result_type(0);
        let Some((sizes, element)) = ty.shape().zip(element_size(ty, self.shared.index_width))
        else {
            return refuse(op, &format!("makes a {ty}"));
        };
        let is_reshape = kind == memref::ExpandShape || kind == memref::CollapseShape;
        if kind == memref::Cast {
            return Ok(self.view(op.operand(0)));
        }
        if kind == memref::SubView {
            let source = self.view(memref::SliceOp::new(op).source());
            let slice = Slice::of(op);
            let offset = self.position(&source, &self.mixed(&slice.offsets));
            let mut view = View {
                buffer: source.buffer,
                offset,
                shape: Vec::new(),
                strides: Vec::new(),
            };
            let kept = slice.kept_dimensions(op).unwrap_or_default();
            for at in (0..kept.len()).filter(|&at| kept[at]) {
                view.shape.push(self.mixed(&slice.sizes)[at]);
                view.strides
                    .push(self.multiply(self.mixed(&slice.strides)[at], source.strides[at]));
            }
            return Ok(view);
        }
        if ty.layout().is_some()
            || !(is_reshape || kind == memref::Alloc || kind == memref::GetGlobal)
        {
            return refuse(op, "makes a buffer or a view that a plan cannot describe");
        }
        let mut given = self
            .numbers(&op.operands()[usize::from(is_reshape)..])
            .into_iter();
        let size = |&size| {
            if size == spv_ir::DYNAMIC {
                given.next()
            } else {
                Some(Number::Known(size))
            }
        };
        let mut shape = Vec::from_iter(sizes.iter().filter_map(size));
        if is_reshape {
            let source = self.view(memref::ReshapeOp::new(op).source());
            if kind == memref::CollapseShape {
                let mut product = |run: &Vec<usize>| {
                    run.iter()
                        .fold(ONE, |size, &at| self.multiply(size, source.shape[at]))
                };
                shape = memref::reassociation(op).iter().map(&mut product).collect();
            }
            return Ok(self.contiguous(source.buffer, source.offset, shape).0);
        }
        let (view, count) = self.contiguous(0, ZERO, shape);
        let size = self.multiply(count, Number::Known(element as i64));
        let buffer = if kind == memref::Alloc {
            self.temporary(size)
        } else {
            self.constant(op, size)?
        };
        Ok(View { buffer, ..view })
    }

    /// The smallest free temporary that has room, or else a new one.
    fn temporary(&mut self, size: Number) -> usize {
        let known = if let Number::Known(size) = size {
            u64::try_from(size).ok()
        } else {
            None
        };
        let fits = |&(size, _): &(Option<u64>, usize)| size.is_some() == known.is_some();
        let found = self.free.range((known, 0)..).next().copied().filter(fits);
        let buffer = match found {
            Some(found) => {
                self.free.remove(&found);
                found.1
            }
            None => self.buffer(Contents::Temporary { size: known }),
        };
        if known.is_none() {
            self.steps.push(Step::Allocate { buffer, size });
        }
        buffer
    }

    fn constant(&mut self, op: OpRef, size: Number) -> Planned<usize> {
        let global = self
            .shared
            .symbols
            .lookup(op, memref::GetGlobalOp::new(op).name())
            .and_then(memref::GlobalOp::of)
            .filter(|global| global.is_constant());
        let elements = global
            .and_then(|global| global.initial_value())
            .filter(|&value| value.stored_elements().is_some());
        let Some(elements) = elements else {
            return refuse(
                op,
                "uses a global that is not a constant with all its elements",
            );
        };
        let Number::Known(size @ 0..=MAX_WEIGHT_BYTES) = size else {
            return refuse(op, "uses a constant that is larger than any buffer");
        };
        let size = size as u64;
        let shared = &mut *self.shared;
        let offset = *shared.offsets.entry(elements).or_insert_with(|| {
            shared.weights.push(elements);
            let start = shared.end;
            shared.end += size.next_multiple_of(WEIGHT_ALIGNMENT);
            start
        });
        if size > 0
            && let Some(&buffer) = self.constants.get(&offset)
        {
            return Ok(buffer);
        }
        let buffer = self.buffer(Contents::Weights { offset, size });
        if size > 0 {
            self.constants.insert(offset, buffer);
        }
        Ok(buffer)
    }

    fn launch(&mut self, op: OpRef) -> Planned {
        let kernel = gpu::LaunchOp::new(op)
            .kernel()
            .and_then(|name| self.shared.symbols.lookup(op, name));
        let found =
            kernel.and_then(|kernel| Some((kernel.symbol_name()?.as_str()?, kernel.entry(0)?)));
        let Some((name, body)) = found else {
            return refuse(op, "launches a kernel without a body");
        };
        if self.shared.has_namesakes {
            return refuse(op, "launches kernels that share a name");
        }
        let arguments = Vec::from_iter(
            gpu::LaunchOp::new(op)
                .kernel_operands()
                .iter()
                .map(|argument| self.values[argument].clone()),
        );
        for (argument, &parameter) in arguments.iter().zip(op.ir.args(body)) {
            if let Operand::View(view) = argument {
                self.buffers[view.buffer].read_only &= op
                    .ir
                    .users(parameter)
                    .all(|user| user.is(memref::Load) || user.is(memref::Dim));
            }
        }
        let grid = [0, 1, 2].map(|axis| self.number(gpu::launch_sizes(op)[0][axis]));
        self.steps.push(Step::Launch {
            kernel: name.into(),
            grid,
            arguments,
        });
        Ok(())
    }

    /// Gives each of `values` a register.
    fn variables(&mut self, values: impl IntoIterator<Item = Value>) -> Vec<usize> {
        let variable = |value| {
            let register = self.register();
            self.values
                .insert(value, Operand::Scalar(Number::Register { register }));
            register
        };
        values.into_iter().map(variable).collect()
    }

    /// Sets all `registers` at once: a source may be among them.
    fn assign(&mut self, registers: &[usize], sources: &[Number]) {
        let copy = |register, source| Step::Compute {
            register,
            operation: Operation::ExtSI,
            bits: 64,
            operands: vec![source],
        };
        let spares = Vec::from_iter(sources.iter().map(|_| self.register()));
        self.steps.extend(
            spares
                .iter()
                .zip(sources)
                .map(|(&spare, &source)| copy(spare, source)),
        );
        self.steps.extend(
            registers
                .iter()
                .zip(spares)
                .map(|(&target, register)| copy(target, Number::Register { register })),
        );
    }

    /// The steps that `plan` adds.
    fn nested(&mut self, plan: impl FnOnce(&mut Self) -> Planned) -> Planned<Vec<Step>> {
        let outer = std::mem::take(&mut self.steps);
        plan(self)?;
        Ok(std::mem::replace(&mut self.steps, outer))
    }

    /// The steps of a region, which puts what it yields in `registers`.
    fn yielding(&mut self, op: OpRef, region: usize, registers: &[usize]) -> Planned<Vec<Step>> {
        self.nested(|this| {
            let yielded = op
                .entry(region)
                .map_or(Ok(&[][..]), |block| this.block(op, block))?;
            this.assign(registers, &this.numbers(yielded));
            Ok(())
        })
    }

    fn control(&mut self, op: OpRef) -> Planned {
        let operands = self.numbers(op.operands());
        let results = self.variables(op.results());
        let arguments = |region| {
            op.entry(region)
                .map_or(&[][..], |block| op.ir.args(block))
                .iter()
                .copied()
        };
        let step = if op.is(scf::If) {
            Step::If {
                condition: operands[0],
                then: self.yielding(op, 0, &results)?,
                otherwise: self.yielding(op, 1, &results)?,
            }
        } else if op.is(scf::While) {
            let carried = self.variables(arguments(0));
            self.assign(&carried, &operands);
            let test = self.register();
            let before = self.yielding(op, 0, &[&[test], &results[..]].concat())?;
            for (argument, &register) in arguments(1).zip(&results) {
                self.values
                    .insert(argument, Operand::Scalar(Number::Register { register }));
            }
            Step::While {
                before,
                condition: Number::Register { register: test },
                body: self.yielding(op, 1, &carried)?,
            }
        } else {
            let register = self.variables(arguments(0).take(1))[0];
            let counter = Number::Register { register };
            for (argument, &register) in arguments(0).skip(1).zip(&results) {
                self.values
                    .insert(argument, Operand::Scalar(Number::Register { register }));
            }
            self.assign(
                &[&[register], &results[..]].concat(),
                &[&operands[..1], &operands[3..]].concat(),
            );

            // The counter has 64 bits here, so a narrower one cannot wrap around.
            let width = bits(op.ir.ty(scf::ForOp::new(op).step()));
            if scf::is_unsigned(op) && width < 64 {
                return refuse(op, "counts in narrow unsigned integers");
            }
            let test = self.register();
            let operation = if scf::is_unsigned(op) {
                Operation::Ult
            } else {
                Operation::Slt
            };
            let before = vec![Step::Compute {
                register: test,
                operation,
                bits: 64,
                operands: vec![counter, operands[1]],
            }];
            let mut body = self.yielding(op, 0, &results)?;
            body.push(Step::Compute {
                register,
                operation: Operation::AddI,
                bits: 64,
                operands: vec![counter, operands[2]],
            });
            Step::While {
                before,
                condition: Number::Register { register: test },
                body,
            }
        };
        self.steps.push(step);
        Ok(())
    }
}
