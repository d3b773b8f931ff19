//! A thread with its frames, and the machine that threads run on.

use std::io::Write;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spv_ir::{Error, Ir, Op, OpRef, Result, ensure};

use crate::Options;
use crate::code::{Exchange, Function, Local, Place, Reg, Shared, Step};
use crate::collective::Collective;
use crate::memory::{Clock, Heap};
use crate::translate::{Symbols, translate};
use crate::value::{Fallible, Fault, Format, Lane, require};

const MAX_CALL_DEPTH: usize = 10_000;

/// How many lanes the frames of a block's threads may have together.
const MAX_STACK_LANES: usize = 1 << 26;

pub struct Frame {
    pub function: Rc<Function>,
    /// The step that is next, or waiting.
    pub at: usize,
    /// Where its lanes start in the thread's stack.
    pub base: usize,
    /// How many of the thread's allocas are its callers'.
    allocas: usize,
}

pub struct Thread {
    /// The innermost frame, and those around it from the outermost on.
    frame: Frame,
    callers: Vec<Frame>,
    has_ended: bool,
    /// The lanes of its frames. Those of the outermost stay when it ends.
    pub stack: Vec<Lane>,
    /// Whether it neither waits nor has ended.
    pub is_ready: bool,
    pub clock: Clock,
    pub local: Local,
    /// What its latest call returned.
    pub results: Vec<Lane>,
}

/// The step at which a thread waits.
pub struct Waiting(Rc<Function>, usize);

impl Waiting {
    pub fn op(&self) -> Op {
        self.0.steps[self.1].0
    }

    pub fn step(&self) -> &Step {
        &self.0.steps[self.1].1
    }
}

impl Frame {
    /// Whether both are at one step, and at one place in their stacks.
    #[inline]
    pub fn is_beside(&self, other: &Frame) -> bool {
        Rc::ptr_eq(&self.function, &other.function)
            && self.at == other.at
            && self.base == other.base
    }

    pub fn exchange(&self) -> &Exchange {
        match &self.function.steps[self.at].1 {
            Step::Call(_, exchange) | Step::Meet(_, exchange) | Step::Launch(_, exchange) => {
                exchange
            }
            _ => unreachable!("a frame is left only at a step with an exchange"),
        }
    }
}

impl Thread {
    /// A thread that is about to run `function`, which may be given fewer arguments than it takes.
    pub fn new(function: Rc<Function>, arguments: &[Lane], place: Option<Place>) -> Fallible<Self> {
        let mut thread = Thread {
            frame: Frame {
                function,
                at: 0,
                base: 0,
                allocas: 0,
            },
            callers: Vec::new(),
            has_ended: false,
            stack: Vec::new(),
            is_ready: true,
            clock: Clock::default(),
            local: Local {
                place,
                ..Local::default()
            },
            results: Vec::new(),
        };
        thread.push_lanes(&thread.frame.function.clone(), arguments)?;
        Ok(thread)
    }

    /// Starts a call.
    pub fn enter(&mut self, function: Rc<Function>, arguments: &[Lane]) -> Fallible {
        require!(
            self.callers.len() + 1 < MAX_CALL_DEPTH,
            "nests calls more than {MAX_CALL_DEPTH} deep"
        );
        let base = self.stack.len();
        self.push_lanes(&function, arguments)?;
        let frame = Frame {
            function,
            at: 0,
            base,
            allocas: self.local.allocas.len(),
        };
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        Ok(())
    }

    fn push_lanes(&mut self, function: &Function, arguments: &[Lane]) -> Fallible {
        let threads = self
            .local
            .place
            .map_or(1, |place| place.block_size.iter().product::<u32>() as usize);
        let base = self.stack.len();
        let room = MAX_STACK_LANES / threads;
        require!(
            base + function.image.len() <= room,
            "overflows the stack, which holds {room} scalars"
        );
        self.stack.extend_from_slice(&function.image);
        for (slot, &lane) in function.parameters.iter().zip(arguments) {
            self.stack[base + slot] = lane;
        }
        Ok(())
    }

    /// Ends the innermost call, which returns the lanes at `slots`.
    #[inline]
    pub fn leave(&mut self, slots: &[usize], heap: &mut Heap) {
        self.local.release(self.frame.allocas, heap);
        self.results.clear();
        self.results
            .extend(slots.iter().map(|&slot| self.stack[self.frame.base + slot]));
        if let Some(caller) = self.callers.pop() {
            self.stack
                .truncate(std::mem::replace(&mut self.frame, caller).base);
            let results = std::mem::take(&mut self.results);
            self.resume(&results);
            self.results = results;
            return;
        }
        self.is_ready = false;
        self.has_ended = true;
        if !self.local.private.is_empty() {
            for (_, view) in self.local.private.drain() {
                heap.free(view.memory);
            }
        }
    }

    /// The innermost frame.
    #[inline]
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// All frames, from the outermost on.
    fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.callers.iter().chain([&self.frame])
    }

    #[inline]
    pub fn go_to(&mut self, step: usize) {
        self.frame.at = step;
    }

    /// A lane of the innermost frame.
    #[inline]
    pub fn lane(&self, slot: usize) -> Lane {
        self.stack[self.frame().base + slot]
    }

    /// Starts its function again, with the same arguments, as the thread at `place` of `block`. No step overwrites those or a
    /// constant, so the stack need not be filled again.
    #[inline]
    pub fn restart(&mut self, place: &Place, block: [u32; 3]) {
        if let Some(own) = &mut self.local.place {
            own.thread = place.thread;
            own.rank = place.rank;
            own.block = block;
        }
        self.clock = Clock::default();
        self.frame.at = 0;
        self.has_ended = false;
        self.is_ready = true;
    }

    /// The step at which it has stopped, unless it has ended.
    #[inline]
    pub fn step(&self) -> Option<&Step> {
        (!self.has_ended).then(|| &self.frame.function.steps[self.frame.at].1)
    }

    pub fn waits_for_subgroup(&self) -> bool {
        !self.is_ready && matches!(self.step(), Some(Step::Meet(Collective::Subgroup(_), _)))
    }

    /// Where it has stopped, unless it has ended.
    #[inline]
    pub fn waiting(&self) -> Option<Waiting> {
        (!self.has_ended).then(|| Waiting(self.frame.function.clone(), self.frame.at))
    }

    /// The inputs of the step at which it waits.
    pub fn inputs(&self) -> SmallVec<[Lane; 4]> {
        let slots = &self.frame().exchange().inputs;
        slots.iter().map(|&slot| self.lane(slot)).collect()
    }

    /// Completes the step at which it waits.
    #[inline]
    pub fn resume(&mut self, outputs: &[Lane]) {
        let frame = &mut self.frame;
        for (slot, &lane) in frame.exchange().outputs.iter().zip(outputs) {
            self.stack[frame.base + slot] = lane;
        }
        frame.at += 1;
        self.is_ready = true;
    }

    /// Whether both wait in the same call and round of a step.
    pub fn is_level_with(&self, other: &Thread) -> bool {
        let is_level = |(own, theirs): (&Frame, &Frame)| {
            let rounds = |thread: &Thread, reg: Reg| thread.stack[own.base + reg.start].bits;
            own.is_beside(theirs)
                && own
                    .exchange()
                    .loops
                    .iter()
                    .all(|&(_, reg)| rounds(self, reg) == rounds(other, reg))
        };
        !self.has_ended
            && self.callers.len() == other.callers.len()
            && is_level((&self.frame, &other.frame))
            && self.callers.iter().zip(&other.callers).all(is_level)
    }

    /// How far a thread that waits has come.
    pub fn progress(&self) -> SmallVec<[u64; 8]> {
        let mut progress = SmallVec::new();
        for frame in self.frames() {
            for &(start, rounds) in &frame.exchange().loops {
                progress.extend([start as u64, self.stack[frame.base + rounds.start].bits]);
            }
            progress.push(frame.at as u64);
        }
        progress
    }

    /// The error for a fault of this thread in `op`.
    pub fn error(&self, fault: Fault, op: OpRef) -> Error {
        let error = fault.at(op, &describe(self.local.place));
        let mut calls = Vec::from_iter(
            self.callers
                .iter()
                .rev()
                .map(|frame| frame.function.steps[frame.at].0),
        );
        calls.dedup();
        calls.iter().take(8).fold(error, |error, &call| {
            error.note(op.ir.op(call).loc(), "called from here")
        })
    }
}

/// One run: the translated functions, and what their threads share.
pub struct Machine<'a> {
    pub ir: &'a Ir,
    pub options: Options,
    pub shared: Shared,
    functions: FxHashMap<Op, Rc<Function>>,
    pub symbols: Symbols,
    pub branches_left: u64,
    pub out: &'a mut dyn Write,
}

impl<'a> Machine<'a> {
    pub fn new(entry: OpRef<'a>, options: Options, out: &'a mut dyn Write) -> Result<Self> {
        let Options {
            index_width,
            subgroup_size,
            max_memory,
            max_branches,
            ..
        } = options;
        ensure!(
            entry,
            matches!(index_width, 32 | 64),
            "cannot run with an index of {index_width} bits"
        );
        ensure!(entry, subgroup_size > 0, "cannot run with empty subgroups");
        let shared = Shared {
            heap: Heap::new(max_memory),
            freeable: Default::default(),
            globals: Default::default(),
            workgroup: Default::default(),
            output: Vec::new(),
            index: Format::int(index_width),
            is_worker: false,
        };
        Ok(Machine {
            ir: entry.ir,
            options,
            shared,
            functions: FxHashMap::default(),
            symbols: Symbols::default(),
            branches_left: max_branches,
            out,
        })
    }

    /// The code of the first region of `op`.
    pub fn function(&mut self, op: Op) -> Result<Rc<Function>> {
        if let Some(function) = self.functions.get(&op) {
            return Ok(function.clone());
        }
        let mut function = translate(self.ir.op(op), self.options, &mut self.symbols)?;
        let sites = &mut self.shared.heap.order.sites;
        function.first_site = sites.len();
        sites.extend(function.steps.iter().map(|(op, _)| op));
        let function = Rc::new(function);
        self.functions.insert(op, function.clone());
        Ok(function)
    }

    /// A thread that is about to run the first region of `op`.
    pub fn spawn(&mut self, op: OpRef, arguments: &[Lane], place: Option<Place>) -> Result<Thread> {
        Thread::new(self.function(op.id)?, arguments, place)
            .map_err(|fault| fault.at(op, &describe(place)))
    }
}

/// What ends the message of a fault.
fn describe(place: Option<Place>) -> String {
    place
        .map(|place| format!(", in {place}"))
        .unwrap_or_default()
}
