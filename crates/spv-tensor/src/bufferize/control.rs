//! The walk over blocks, and the ops that pass tensors on: functions, calls, branches and loops.

use rustc_hash::FxHashSet;
use spv_ir::{Attr, Block, DYNAMIC, Op, OpRef, Position, Result, Traits, Type, Value, Values};
use spv_source::linalg::Structured;
use spv_source::tensor::{self, InsertOp, SliceOp, shape};
use spv_source::{bufferization, func, gpu, scf, vector};

use super::liveness::FOREVER;
use super::{Buffer, Bufferizer, buffer_type, strided_type, tensor_type};

/// What becomes of the tensors that a block's terminator passes on.
type Exit<'e, B> = &'e mut dyn FnMut(&mut B) -> Result;

fn converted(ty: Type, convert: fn(Type) -> Type) -> Type {
    if ty.is_tensor() { convert(ty) } else { ty }
}

/// The tensor of which `tensor` is an update, and whose sizes it has.
fn updated(def: OpRef, tensor: Value, steady: &FxHashSet<Op>) -> Option<Value> {
    if Structured::accepts(def) || def.is(scf::Forall) || steady.contains(&def.id) {
        let first = def.operands().len() - def.results().len();
        return Some(def.operand(first + def.ir.value_index(tensor)));
    }
    match def.kind() {
        kind if kind == vector::TransferWrite => Some(vector::TransferOp::new(def).base()),
        kind if kind == tensor::Insert => Some(InsertOp::new(def).dest()),
        _ => SliceOp::of(def)?.dest(),
    }
}

/// The `scf.for` ops within `root` whose tensors have the same sizes in all rounds.
pub fn steady_loops(root: OpRef) -> FxHashSet<Op> {
    let ir = root.ir;
    let mut steady = FxHashSet::default();
    root.for_each_post_order(&mut |op| {
        let Some(body) = scf::ForOp::of(op).map(scf::ForOp::body) else {
            return;
        };
        let earlier = |&tensor: &Value| {
            updated(
                ir.def(tensor).filter(|def| def.block() == Some(body))?,
                tensor,
                &steady,
            )
        };
        let keeps_sizes = |(&start, &next): (&Value, &Value)| match ir.ty(start) {
            ty if !ty.is_tensor() => true,
            ty if ty.rank().is_none() => false,
            ty => {
                !shape(ty).contains(&DYNAMIC)
                    || std::iter::successors(Some(next), earlier).any(|tensor| tensor == start)
            }
        };
        if ir.args(body)[1..]
            .iter()
            .zip(scf::terminator(op, 0).operands())
            .all(keeps_sizes)
        {
            steady.insert(op.id);
        }
    });
    steady
}

impl Bufferizer<'_, '_> {
    /// Bufferizes a function, or the functions of a module.
    pub(super) fn container(&mut self, op: Op) -> Result {
        self.op = op;
        if self.c.ir().op(op).is(func::Func) {
            return self.function(op);
        }
        // A kernel indexes its constant tensors as they are.
        if self.c.ir().op(op).is(gpu::Module) && self.settings.copies_with_linalg {
            return Ok(());
        }
        self.regions(
            op,
            &mut |this, argument| this.keep_argument(argument),
            &mut Self::keep,
        )
    }

    fn argument_type(&self, ty: Type) -> Type {
        converted(
            ty,
            if self.settings.has_strided_arguments {
                strided_type
            } else {
                buffer_type
            },
        )
    }

    fn function(&mut self, op: Op) -> Result {
        if !self.settings.converts_functions {
            return self.regions(
                op,
                &mut |this, argument| this.keep_argument(argument),
                &mut Self::keep,
            );
        }
        let c = self.c;
        let (inputs, results) = func::signature(c.ir().op(op));
        let inputs = Vec::from_iter(inputs.iter().map(|&ty| self.argument_type(ty)));
        let results = Vec::from_iter(results.iter().map(|&ty| converted(ty, buffer_type)));
        c.edit().set_attr(
            op,
            "function_type",
            Attr::from_type(Type::function(&inputs, &results)),
        );
        let mut receive = |this: &mut Self, argument| {
            let ty = this.argument_type(c.ty(argument));
            let buffer = this.borrowed(argument, false);
            this.bind(argument, buffer);
            c.edit().set_type(argument, ty);
        };
        self.regions(op, &mut receive, &mut Self::hand_over_operands)
    }

    /// Walks the regions of `op`. `receive` gets the tensors that they start with, and `exit` sees to their ends.
    fn regions(
        &mut self,
        op: Op,
        receive: &mut dyn FnMut(&mut Self, Value),
        exit: Exit<Self>,
    ) -> Result {
        let c = self.c;
        let regions = c.ir().op(op).regions().to_vec();
        for region in regions {
            for (number, block) in self.in_dominance_order(region).into_iter().enumerate() {
                self.owned.push(Default::default());
                let start = c.ir().start_of(block);
                c.edit().set_position(start);
                let ops = c.ir().op_ids(block);
                let arguments = Values::from(c.ir().args(block));
                for argument in arguments
                    .into_iter()
                    .filter(|&argument| c.ty(argument).is_tensor())
                {
                    if number == 0 {
                        receive(self, argument)
                    } else {
                        self.take_argument(argument)
                    }
                }
                self.ops(&ops, exit)?;
            }
        }
        self.op = op;
        Ok(())
    }

    /// The blocks of `region`, each after those whose values it can use. Unreachable ones come last.
    fn in_dominance_order(&self, region: spv_ir::Region) -> Vec<Block> {
        let ir = self.c.ir();
        let mut order = Vec::from_iter(ir.first_block(region));
        let mut seen = FxHashSet::from_iter(order.clone());
        let mut next = 0;
        while let Some(&block) = order.get(next) {
            order.extend(
                ir.block_successors(block)
                    .iter()
                    .copied()
                    .filter(|&successor| seen.insert(successor)),
            );
            next += 1;
        }
        order.extend(ir.blocks(region).filter(|block| !seen.contains(block)));
        order
    }

    /// Walks a block whose arguments are bound already.
    pub(super) fn block(
        &mut self,
        block: Block,
        mut exit: impl FnMut(&mut Self) -> Result,
    ) -> Result {
        let op = self.op;
        self.owned.push(Default::default());
        let ops = self.c.ir().op_ids(block);
        self.ops(&ops, &mut exit)?;
        self.op = op;
        self.c.edit().build_at(op);
        Ok(())
    }

    /// Bufferizes the ops of one block, and frees what the block owns.
    fn ops(&mut self, ops: &[Op], exit: Exit<Self>) -> Result {
        let c = self.c;
        for &op in ops {
            self.op = op;
            self.claimed.clear();
            c.edit().build_at(op);
            if c.ir().op(op).has(Traits::TERMINATOR) {
                let is_branch = !c.ir().op(op).successors().is_empty();
                if is_branch {
                    self.hand_over_operands()
                } else {
                    exit(self)
                }?;
                c.edit().build_at(op);
                self.free(FOREVER - 1);
            } else {
                let after = c.ir().after(op);
                self.any_op()?;
                c.edit().set_position(after);
                self.free(self.clock.end(op));
            }
        }
        self.owned.pop();
        Ok(())
    }

    fn any_op(&mut self) -> Result {
        let c = self.c;
        let op = self.op;
        let kind = c.ir().op(op).kind();
        let takes_tensors = c
            .ir()
            .op(op)
            .operands()
            .iter()
            .any(|operand| self.buffers.contains_key(operand));
        let gives_tensors = c.ir().op(op).result_types().any(Type::is_tensor);
        if !takes_tensors && !gives_tensors {
            return self.container(op);
        }
        if kind == scf::Forall || self.steady_loops.contains(&op) {
            self.loop_in_place()?;
        } else if [
            scf::For,
            scf::While,
            scf::If,
            scf::IndexSwitch,
            scf::ExecuteRegion,
        ]
        .contains(&kind)
        {
            return self.passing_ownership();
        } else if kind == func::Call && self.settings.converts_functions {
            return self.call();
        } else if !self.data_op()? {
            let is_allowed = self.settings.allows_unknown_ops || kind.belongs_to(&func::DIALECT);
            spv_ir::ensure_plain!(
                c.ir().op(op),
                is_allowed,
                "op was not bufferized: '{kind}' has no form on memrefs"
            );
            self.keep()?;
            let after = c.ir().after(op);
            for result in c
                .results(op)
                .into_iter()
                .filter(|&result| c.ty(result).is_tensor())
            {
                c.at(after, || self.keep_argument(result));
            }
            return self.container(op);
        } else {
            self.replaced.push(op);
        }
        Ok(())
    }

    fn tensor_operands(&self) -> Vec<(usize, Value)> {
        let operands = Values::from(self.c.ir().op(self.op).operands());
        operands
            .into_iter()
            .enumerate()
            .filter(|(_, operand)| self.buffers.contains_key(operand))
            .collect()
    }

    /// Lets the current op go on taking tensors.
    fn keep(&mut self) -> Result {
        let c = self.c;
        for (at, tensor) in self.tensor_operands() {
            let buffer = self.buffer(tensor)?;
            self.escape(buffer);
            // An argument or a result that stays has been given its buffer's type.
            let stated = c.ty(tensor);
            let ty = if stated.is_tensor() {
                stated
            } else {
                tensor_type(stated)
            };
            let tensor = c.create(bufferization::ToTensor, &[buffer.memref], ty);
            c.edit().set_operand(self.op, at, tensor);
        }
        Ok(())
    }

    /// Gives a buffer to a tensor that stays one.
    fn keep_argument(&mut self, tensor: Value) {
        let c = self.c;
        let buffer = self.borrowed(tensor, false);
        self.bind(tensor, buffer);
        let ty = if self.settings.has_strided_unknowns {
            strided_type(c.ty(tensor))
        } else {
            buffer_type(c.ty(tensor))
        };
        let memref = c.edit().create_with(
            bufferization::ToBuffer,
            &[tensor],
            ty,
            &[("read_only", Attr::unit())],
        );
        self.buffers.insert(tensor, Buffer { memref, ..buffer });
    }

    /// Turns an argument or a result into a memref, which has been handed over to the current block.
    fn take_argument(&mut self, tensor: Value) {
        let buffer = self.own(tensor);
        self.bind(tensor, buffer);
        let ty = buffer_type(self.c.ty(tensor));
        self.c.edit().set_type(tensor, ty);
    }

    fn hand_over_operands(&mut self) -> Result {
        for (at, tensor) in self.tensor_operands() {
            let memref = self.hand_over(tensor)?;
            self.c.edit().set_operand(self.op, at, memref);
        }
        Ok(())
    }

    fn take_results(&mut self, op: Op) {
        let c = self.c;
        for result in c
            .results(op)
            .into_iter()
            .filter(|&result| c.ty(result).is_tensor())
        {
            self.take_argument(result);
        }
    }

    /// A region op that stays, with memrefs that go from owner to owner.
    fn passing_ownership(&mut self) -> Result {
        let op = self.op;
        self.hand_over_operands()?;
        self.regions(op, &mut Self::take_argument, &mut Self::hand_over_operands)?;
        self.take_results(op);
        Ok(())
    }

    fn call(&mut self) -> Result {
        for (at, tensor) in self.tensor_operands() {
            let buffer = self.buffer(tensor)?;
            let ty = tensor_type(self.c.ty(buffer.memref));
            let memref = self.convert(buffer, self.argument_type(ty))?.memref;
            self.c.edit().set_operand(self.op, at, memref);
        }
        self.take_results(self.op);
        Ok(())
    }

    /// A loop that keeps each of its tensors in one buffer, and so need not carry it.
    fn loop_in_place(&mut self) -> Result {
        let c = self.c;
        let op = self.op;
        let is_forall = c.ir().op(op).is(scf::Forall);
        let body = scf::body(c.ir().op(op), 0);
        let results = c.results(op);
        let operands = Values::from(c.ir().op(op).operands());
        let arguments = Values::from(c.ir().args(body));
        let first_operand = operands.len() - results.len();
        let first_argument = arguments.len() - results.len();

        // Within the loop a buffer counts as another memory, which the rounds of an scf.forall must not write at will.
        let mut carried = Vec::new();
        for (at, initial) in self.tensor_operands() {
            let at = at - first_operand;
            let outer = self.destination(initial, true, false)?;
            let inner = self.borrowed(outer.memref, !is_forall);
            self.bind(arguments[first_argument + at], inner);
            carried.push((at, outer, inner));
        }
        self.block(body, |this| {
            if is_forall {
                this.insert_in_parallel()
            } else {
                this.write_back(&carried)
            }
        })?;

        // The new loop carries only the scalars.
        let is_kept = |at: usize| !carried.iter().any(|&(tensor, ..)| tensor == at);
        let kept = Vec::from_iter((0..results.len()).filter(|&at| is_kept(at)));
        let initial = operands[..first_operand]
            .iter()
            .copied()
            .chain(kept.iter().map(|&at| operands[first_operand + at]));
        let types = Vec::from_iter(kept.iter().map(|&at| c.ty(results[at])));
        let bounds = is_forall.then(|| scf::ForallBounds::of(c.ir().op(op)));
        let new = c.like(op, &Values::from_iter(initial), &types);
        if let Some(bounds) = bounds {
            bounds.assign(&mut c.edit(), new, &[]);
        }
        c.edit().retain_args(body, |at| {
            at < first_argument || is_kept(at - first_argument)
        });
        for (&at, result) in kept.iter().zip(c.results(new)) {
            c.edit().replace_uses(results[at], result);
        }
        for &(at, outer, _) in &carried {
            self.bind(results[at], outer);
        }
        self.replaced.push(op);
        Ok(())
    }

    /// Ends a round of an `scf.for` by putting what it yields into the buffers of the loop.
    fn write_back(&mut self, carried: &[(usize, Buffer, Buffer)]) -> Result {
        let c = self.c;
        let yielded = Values::from(c.ir().op(self.op).operands());
        let mut copies = Vec::new();
        for &(at, _, target) in carried {
            let mut source = self.buffer(yielded[at])?;
            let is_overwritten = carried
                .iter()
                .any(|&(.., other)| self.memory_id(other) == self.memory_id(source));
            if source.memref != target.memref && is_overwritten {
                source = self.duplicate(source.memref)?;
            }
            copies.push((source.memref, target.memref));
        }
        for (source, target) in copies {
            self.copy(source, target);
        }
        let scalars = Values::from_iter(
            yielded
                .into_iter()
                .filter(|value| !self.buffers.contains_key(value)),
        );
        c.edit().set_operands(self.op, &scalars);
        Ok(())
    }

    /// Ends a round of an `scf.forall` by doing its insertions.
    fn insert_in_parallel(&mut self) -> Result {
        let c = self.c;
        let terminator = self.op;
        let inserts = Vec::from_iter(c.ir().op(terminator).children().map(|insert| insert.id));
        for insert in inserts {
            let parts = SliceOp::of(c.ir().op(insert))
                .and_then(|slice| Some((slice.source(), slice.dest()?)));
            let (source, dest) =
                parts.ok_or_else(|| c.ir().op(insert).error("was not bufferized"))?;
            c.edit().set_position(Position::Before(terminator));
            let dest = self.buffer(dest)?;
            let taken = self.rejoin(insert, dest);
            self.copy_into_slice(insert, self.buffer(source)?, dest, taken)?;
            c.edit().erase(insert);
        }
        Ok(())
    }
}
