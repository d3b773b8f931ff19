//! Control flow: func, cf and scf become jumps and calls.

use spv_ir::{Block, Region, Traits};
use spv_source::{cf, memref, scf};

use super::{Translator, cannot_run};
use crate::code::{Label, Reg, Step};
use crate::value::{Fallible, Format, require};

/// What to do with the operands of a terminator that leaves its region.
type Exit<'e, T> = &'e mut dyn FnMut(&mut T, &[Reg]) -> Fallible;

/// A loop's variable, and the values that it takes.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub variable: Reg,
    pub lower: Reg,
    pub upper: Reg,
    pub step: Reg,
    pub format: Format,
    pub signed: bool,
}

impl Translator<'_, '_> {
    fn label(&mut self) -> Label {
        self.function.labels.push(0);
        Label(self.function.labels.len() - 1)
    }

    fn place(&mut self, label: Label) {
        self.function.labels[label.0] = self.function.steps.len();
    }

    fn block_label(&mut self, block: Block) -> Label {
        let label = self
            .blocks
            .get(&block)
            .copied()
            .unwrap_or_else(|| self.label());
        self.blocks.insert(block, label);
        label
    }

    /// Goes to `label` if `condition` is false.
    fn unless(&mut self, condition: Reg, label: Label) {
        let next = self.label();
        self.push(Step::Switch(condition, vec![(0, label)], next));
        self.place(next);
    }

    /// Translates `region`. Where the code of `exit` ends without a jump, it goes on after the region.
    pub(super) fn region(&mut self, region: Region, exit: Exit<Self>) -> Fallible {
        let owner = self.op;
        let end = self.label();
        for block in owner.ir.blocks(region) {
            let label = self.block_label(block);
            self.place(label);
            for op in owner.ir.ops(block) {
                self.op = op;
                if op.has(Traits::TERMINATOR)
                    && op.successors().is_empty()
                    && !op.is(spv_source::ub::Unreachable)
                {
                    let operands = self.regs(op.operands())?;
                    exit(self, &operands)?;
                    if owner.ir.next_block(block).is_some() {
                        self.push(Step::Jump(end));
                    }
                } else {
                    self.op()?;
                }
            }
        }
        self.op = owner;
        self.place(end);
        Ok(())
    }

    /// Translates `region`, and puts what it yields in `results`.
    pub(super) fn yielding(&mut self, region: Region, results: &[Reg]) -> Fallible {
        self.region(region, &mut |this, operands| this.assign(results, operands))
    }

    pub(super) fn arguments(&mut self, region: Region) -> Fallible<Vec<Reg>> {
        let ir = self.op.ir;
        self.regs(ir.first_block(region).map_or(&[], |block| ir.args(block)))
    }

    pub(super) fn func(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        let (callee, arguments) = match name {
            "constant" => {
                let function = self.symbol("value")?;
                self.function.image[results[0].start] = self.symbols.function_value(function);
                return Ok(());
            }
            "call" => match self.symbol("callee")? {
                callee if callee.entry(0).is_none() => return self.call_utility(callee, operands),
                callee => {
                    let value = self.symbols.function_value(callee);
                    (self.constant(value), operands)
                }
            },
            "call_indirect" => (operands[0], &operands[1..]),
            // A nested function is only a definition.
            _ => return Ok(()),
        };
        self.push(Step::Call(callee, self.exchange(arguments, results)));
        Ok(())
    }

    pub(super) fn control(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        let op = self.op;
        match name {
            "assert" => {
                let assert = cf::AssertOp::new(op);
                let condition = self.operand(assert.condition());
                let message = assert.message();
                self.act(move |cx| {
                    require!(
                        cx[condition].defined("tests")? != 0,
                        "fails: {}",
                        String::from_utf8_lossy(message)
                    );
                    Ok(())
                })
            }
            "br" => self.edge(0),
            "cond_br" => {
                let condition = cf::CondBranchOp::new(op).condition();
                self.choose(self.operand(condition), &[0], &mut Self::edge)
            }
            "switch" => {
                let format = self.format(op.operand_type(0))?;
                let cases = Vec::from_iter(
                    cf::case_values(op)
                        .iter()
                        .filter_map(|case| Some(format.wrap(case.as_bits()?))),
                );
                self.choose(operands[0], &cases, &mut Self::edge)
            }
            "if" => {
                let condition = scf::IfOp::new(op).condition();
                self.choose_region(self.operand(condition), &[0], results)
            }
            "index_switch" => {
                // A case that no index can equal must not be taken for its low bits.
                let index = self.index_format();
                let case = |case: i64| {
                    if index.holds(case.into(), case < 0) {
                        index.wrap(case as u64)
                    } else {
                        u64::MAX
                    }
                };
                let switch = scf::IndexSwitchOp::new(op);
                let cases = Vec::from_iter(switch.cases().into_iter().map(case));
                self.choose_region(self.operand(switch.arg()), &cases, results)
            }
            "execute_region" => self.yielding(op.region(0), results),
            "for" => {
                let counted = scf::ForOp::new(op);
                let format = self.format(op.ir.ty(counted.step()))?;
                let bounds = [counted.lower_bound(), counted.upper_bound(), counted.step()];
                let bounds = bounds.map(|bound| self.operand(bound));
                let initial = self.operands(counted.inits());
                self.for_loop(bounds, format, !counted.is_unsigned(), &initial, results)
            }
            "while" => self.while_loop(operands, results),
            "parallel" => self.parallel(results),
            "forall" => self.forall(results),
            _ => cannot_run(),
        }
    }

    fn edge(&mut self, successor: usize) -> Fallible {
        let op = self.op;
        let block = self.op.successors()[successor];
        let targets = self.regs(op.ir.args(block))?;
        let sources = self.regs(op.successor_operands(successor))?;
        self.assign(&targets, &sources)?;
        let label = self.block_label(block);
        self.push(Step::Jump(label));
        Ok(())
    }

    /// Runs arm `n + 1` if `flag` equals case `n`, and else arm 0.
    pub(super) fn choose(
        &mut self,
        flag: Reg,
        cases: &[u64],
        arm: &mut dyn FnMut(&mut Self, usize) -> Fallible,
    ) -> Fallible {
        let labels = Vec::from_iter((0..=cases.len()).map(|_| self.label()));
        let end = self.label();
        self.push(Step::Switch(
            flag,
            cases
                .iter()
                .copied()
                .zip(labels[1..].iter().copied())
                .collect(),
            labels[0],
        ));
        for (index, label) in labels.into_iter().enumerate() {
            self.place(label);
            arm(self, index)?;
            self.push(Step::Jump(end));
        }
        self.place(end);
        Ok(())
    }

    pub(super) fn choose_region(&mut self, flag: Reg, cases: &[u64], results: &[Reg]) -> Fallible {
        self.choose(flag, cases, &mut |this, index| {
            this.yielding(this.op.region(index), results)
        })
    }

    /// Repeats `body` until it goes to the label that it is given.
    fn repeat(&mut self, body: &mut dyn FnMut(&mut Self, Label) -> Fallible) -> Fallible {
        let rounds = self.temporary(1);
        let head = self.label();
        let end = self.label();
        self.loops.push((self.function.steps.len(), rounds));
        self.act_in_frame(move |frame| frame[rounds.start].bits = 0)?;
        self.place(head);
        body(self, end)?;
        // Only threads that wait need to know their round.
        let steps = &self.function.steps[self.function.labels[head.0]..];
        if steps.iter().any(|(_, step)| step.may_wait()) {
            self.act_in_frame(move |frame| frame[rounds.start].bits += 1)?;
        }
        self.push(Step::Jump(head));
        self.place(end);
        self.loops.pop();
        Ok(())
    }

    /// Repeats `body` for each point of `counters`, the last changing fastest.
    pub(super) fn count(
        &mut self,
        counters: &[Counter],
        body: &mut dyn FnMut(&mut Self) -> Fallible,
    ) -> Fallible {
        let Some((
            &Counter {
                variable,
                lower,
                upper,
                step,
                format,
                signed,
            },
            inner,
        )) = counters.split_first()
        else {
            return self.scoped(body);
        };
        require!(
            inner.len() < spv_ir::limits::MAX_NESTING,
            "has too many dimensions"
        );
        let more = self.temporary(1);
        let number = move |bits| format.number(bits, signed);
        self.act(move |cx| {
            let [first, limit, stride] = [lower, upper, step]
                .map(|reg| cx[reg].defined("has a bound or a step that is").map(number));
            let runs = first? < limit?;
            let stride = stride?;
            require!(
                stride > 0 || !runs,
                "has the step {stride}, which is not positive"
            );
            cx[variable] = cx[lower];
            cx[more] = u64::from(runs).into();
            Ok(())
        })?;
        self.repeat(&mut |this, end| {
            this.unless(more, end);
            this.count(inner, body)?;
            this.act_in_frame(move |frame| {
                let [variable, step, upper, more] =
                    [variable, step, upper, more].map(|reg| reg.start);
                let next = number(frame[variable].bits) + number(frame[step].bits);
                // The comparison is exact, so a loop ends where its counter would overflow.
                frame[more].bits = (next < number(frame[upper].bits)).into();
                frame[variable].bits = format.wrap(next as u64);
            })
        })
    }

    /// Translates a loop's body, whose allocas end with each round.
    pub(super) fn scoped(&mut self, body: &mut dyn FnMut(&mut Self) -> Fallible) -> Fallible {
        if self.op.find_all(|op| op.is(memref::Alloca)).is_empty() {
            return body(self);
        }
        let kept = self.temporary(1);
        self.act(move |cx| {
            cx[kept].bits = cx.local.allocas.len() as u64;
            Ok(())
        })?;
        body(self)?;
        self.act(move |cx| {
            cx.local
                .release(cx[kept].bits as usize, &mut cx.shared.heap);
            Ok(())
        })
    }

    pub(super) fn for_loop(
        &mut self,
        [lower, upper, step]: [Reg; 3],
        format: Format,
        signed: bool,
        initial: &[Reg],
        results: &[Reg],
    ) -> Fallible {
        let region = self.op.region(0);
        let arguments = self.arguments(region)?;
        let counter = Counter {
            variable: arguments[0],
            lower,
            upper,
            step,
            format,
            signed,
        };
        let carried = &arguments[1..];
        self.assign(carried, initial)?;
        self.count(&[counter], &mut |this| this.yielding(region, carried))?;
        self.assign(results, carried)
    }

    fn while_loop(&mut self, initial: &[Reg], results: &[Reg]) -> Fallible {
        let before = self.op.region(0);
        let after = self.op.region(1);
        let carried = self.arguments(before)?;
        let passed = self.arguments(after)?;
        self.assign(&carried, initial)?;
        self.repeat(&mut |this, end| {
            this.region(before, &mut |this, _| {
                let condition = scf::ConditionOp::new(this.op);
                this.assign(&passed, &this.operands(condition.args()))?;
                this.unless(this.operand(condition.condition()), end);
                Ok(())
            })?;
            this.yielding(after, &carried)
        })?;
        self.assign(results, &passed)
    }

    fn parallel(&mut self, results: &[Reg]) -> Fallible {
        let loops = scf::ParallelOp::new(self.op);
        let region = self.op.region(0);
        let bounds = [loops.lower_bounds(), loops.upper_bounds(), loops.steps()];
        let ranges = (0..loops.steps().len()).map(|at| bounds.map(|group| self.operand(group[at])));
        let counters = self.counters(ranges.collect())?;
        self.assign(results, &self.operands(loops.inits()))?;
        let mut reduce = |this: &mut Self, values: &[Reg]| {
            this.op
                .regions()
                .iter()
                .zip(results)
                .zip(values)
                .try_for_each(|((&region, &sum), &value)| {
                    let arguments = this.arguments(region)?;
                    this.assign(&arguments, &[sum, value])?;
                    this.yielding(region, &[sum])
                })
        };
        self.count(&counters, &mut |this| this.region(region, &mut reduce))
    }
}
