//! Runs threads. Neighbours that stand at one step form a *gang*, and take each step together.
//!
//! Only workers form gangs of more than one, since faults are reported in the order of threads that run alone.

use std::slice::SliceIndex;

use spv_ir::Result;

use crate::code::{Context, Function, Label, Reg, Shared, Step};
use crate::thread::{Machine, Thread};
use crate::value::{Fallible, Lane, require};

/// Threads whose innermost frames are alike. An [`Action`](crate::code::Action) works on all of them.
pub struct Gang<'a> {
    pub threads: &'a mut [Thread],
    /// Where that frame starts in each stack.
    pub base: usize,
    pub shared: &'a mut Shared,
}

impl Gang<'_> {
    /// The frames, for an action that needs only registers.
    #[inline(always)]
    pub fn frames(&mut self) -> impl Iterator<Item = &mut [Lane]> {
        let base = self.base;
        self.threads
            .iter_mut()
            .map(move |thread| &mut thread.stack[base..])
    }

    /// Does `action` as each of the threads in `range` in turn.
    #[inline(always)]
    pub fn each(
        &mut self,
        range: impl SliceIndex<[Thread], Output = [Thread]>,
        action: &impl Fn(&mut Context) -> Fallible,
    ) -> Fallible {
        for thread in &mut self.threads[range] {
            self.shared.heap.order.clock = thread.clock;
            action(&mut Context {
                frame: &mut thread.stack[self.base..],
                shared: self.shared,
                local: &mut thread.local,
            })?;
            thread.clock = self.shared.heap.order.clock;
        }
        Ok(())
    }
}

/// Why a gang has stopped.
enum Stop {
    /// Its threads have gone different ways, and each knows its step.
    Parted,
    /// Its step leaves the frame, or waits.
    AtExit,
}

/// Where a thread with this `frame` goes at a jump or a switch.
#[inline]
fn destination(step: &Step, frame: &[Lane]) -> Fallible<Label> {
    Ok(match step {
        Step::Switch(flag, cases, otherwise) => {
            let flag = frame[flag.start].defined("branches on")?;
            let case = cases.iter().find(|case| case.0 == flag);
            case.map_or(*otherwise, |case| case.1)
        }
        Step::Jump(label) => *label,
        _ => unreachable!("the step is a branch"),
    })
}

impl Machine<'_> {
    /// Runs each of `threads` until it ends, or waits at a collective op or a launch. Returns whether any may be
    /// waiting for its subgroup.
    pub fn run(&mut self, mut threads: &mut [Thread]) -> Result<bool> {
        let mut may_wait = false;
        for thread in &mut *threads {
            may_wait |= !thread.is_ready;
            if !thread.is_ready {
                continue;
            }
            let rank = thread.local.place.as_ref().map_or(0, |place| place.rank);
            self.shared.heap.order.catch_up(&mut thread.clock, rank);
        }
        while let Some(next) = threads.iter().position(|thread| thread.is_ready) {
            threads = &mut threads[next..];
            let leader = threads[0].frame();
            let count = if self.shared.is_worker && !leader.function.has_atomics {
                let is_beside = |other: &&Thread| other.is_ready && other.frame().is_beside(leader);
                threads.iter().take_while(is_beside).count()
            } else {
                1
            };
            self.run_gang(&mut threads[..count])?;
            may_wait |= threads[0].waits_for_subgroup();
        }
        Ok(may_wait)
    }

    fn run_gang(&mut self, threads: &mut [Thread]) -> Result {
        let function = threads[0].frame().function.clone();
        let mut at = threads[0].frame().at;
        let stop = self.take_steps(&function, &mut at, threads);
        let (op, step) = &function.steps[at];
        let op = self.ir.op(*op);
        if let Stop::Parted = stop.map_err(|fault| threads[0].error(fault, op))? {
            return Ok(());
        }
        for thread in threads {
            thread.go_to(at);
            match step {
                Step::Call(callee, _) => {
                    let number = thread.lane(callee.start).defined("calls");
                    let number = number.map_err(|fault| thread.error(fault, op))?;
                    let callee = self.function(self.symbols.callees[number as usize])?;
                    let entered = thread.enter(callee, &thread.inputs());
                    entered.map_err(|fault| thread.error(fault, op))?;
                }
                Step::Return(slots) => thread.leave(slots, &mut self.shared.heap),
                _ => thread.is_ready = false,
            }
        }
        Ok(())
    }

    /// Takes the steps from `at` on that stay within one frame, as long as all `threads` go the same way.
    fn take_steps(
        &mut self,
        function: &Function,
        at: &mut usize,
        threads: &mut [Thread],
    ) -> Fallible<Stop> {
        let count = threads.len() as u64;
        let base = threads[0].frame().base;
        let mut gang = Gang {
            threads,
            base,
            shared: &mut self.shared,
        };
        loop {
            match &function.steps[*at].1 {
                Step::Do(action) => {
                    gang.shared.heap.order.site = function.first_site + *at;
                    action(&mut gang)?;
                    if !gang.shared.output.is_empty() {
                        let text = std::mem::take(&mut gang.shared.output);
                        let written = self.out.write_all(&text);
                        written.map_err(|error| format!("cannot print: {error}"))?;
                    }
                    *at += 1;
                }
                branch @ (Step::Jump(_) | Step::Switch(..)) => {
                    let next = |thread: &Thread| destination(branch, &thread.stack[base..]);
                    let label = next(&gang.threads[0])?;
                    let most = self.options.max_branches;
                    require!(
                        self.branches_left >= count,
                        "is still running after {most} branches"
                    );
                    self.branches_left -= count;

                    let differs = |flag: &Reg| {
                        let mut flags = gang.threads.iter().map(|it| it.stack[base + flag.start]);
                        flags
                            .next()
                            .is_some_and(|first| flags.any(|other| other != first))
                    };
                    if matches!(branch, Step::Switch(flag, ..) if differs(flag)) {
                        for thread in gang.threads {
                            thread.go_to(function.labels[next(thread)?.0]);
                        }
                        return Ok(Stop::Parted);
                    }
                    *at = function.labels[label.0];
                }
                _ => return Ok(Stop::AtExit),
            }
        }
    }
}
