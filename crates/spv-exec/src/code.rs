//! A translated function, and the state that its steps work on.

use std::ops::{Index, IndexMut};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spv_ir::Op;
use spv_reflect::View;

use crate::collective::Collective;
use crate::gang::Gang;
use crate::memory::{Descriptor, Element, Heap};
use crate::value::{Fallible, Format, Lane};

/// The lanes of a frame that hold one value.
#[derive(Clone, Copy, PartialEq, Default)]
pub struct Reg {
    pub start: usize,
    pub len: usize,
}

impl Reg {
    pub fn slots(self) -> std::ops::Range<usize> {
        self.start..self.start + self.len
    }

    pub fn lane(self, index: usize) -> Reg {
        Reg {
            start: self.start + index,
            len: 1,
        }
    }
}

/// Positions in a frame.
pub type Slots = Vec<usize>;

pub fn slots(regs: &[Reg]) -> Slots {
    regs.iter().flat_map(|reg| reg.slots()).collect()
}

pub struct Function {
    pub steps: Vec<(Op, Step)>,
    /// The step that each label stands for.
    pub labels: Vec<usize>,
    /// What a frame starts as: its constants are in place.
    pub image: Vec<Lane>,
    pub parameters: Slots,
    /// The number of its first step among those of all functions.
    pub first_site: usize,
    /// An atomic op takes several steps, between which no other thread may run.
    pub has_atomics: bool,
}

impl Step {
    /// Whether a thread may have to wait for others there.
    pub fn may_wait(&self) -> bool {
        matches!(self, Self::Meet(..) | Self::Call(..) | Self::Launch(..))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Label(pub usize);

pub type Action = Box<dyn Fn(&mut Gang) -> Fallible>;

pub enum Step {
    Do(Action),
    Jump(Label),
    /// Goes to the label of the case that the register equals, or else to the last label.
    Switch(Reg, Vec<(u64, Label)>, Label),
    /// Calls the function that the register holds.
    Call(Reg, Exchange),
    Return(Slots),
    /// Waits for other threads.
    Meet(Collective, Exchange),
    /// Launches a `gpu.func`, or the body of a `gpu.launch`. The inputs are its six sizes, its shared bytes, and then its arguments.
    Launch(Op, Exchange),
}

/// What a step that leaves its frame takes along and brings back.
pub struct Exchange {
    pub inputs: Slots,
    pub outputs: Slots,
    /// For each loop around the step, outermost first: its first step, and the register that counts its rounds.
    pub loops: Vec<(usize, Reg)>,
}

/// Where a thread of a kernel stands in its launch.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub thread: [u32; 3],
    pub block: [u32; 3],
    pub block_size: [u32; 3],
    pub grid_size: [u32; 3],
    /// The bytes of its block's dynamic shared memory.
    pub shared_bytes: u32,
    /// Its number within its block.
    pub rank: u32,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "thread {:?} of block {:?}", self.thread, self.block)
    }
}

/// The memory that each op has allocated, where running it again gives the same.
pub type Statics = FxHashMap<(Op, usize), View>;

/// What all threads see.
pub struct Shared {
    pub heap: Heap,
    /// The memories that the program may free.
    pub freeable: FxHashSet<usize>,
    pub globals: Statics,
    /// Those of the block that is running.
    pub workgroup: Statics,
    /// Text that is yet to be written out.
    pub output: Vec<u8>,
    pub index: Format,
    /// Whether this runs only some blocks of a launch, beside others.
    pub is_worker: bool,
}

/// What one thread has besides its frames.
#[derive(Default)]
pub struct Local {
    /// Absent on the host.
    pub place: Option<Place>,
    pub private: Statics,
    /// The memories on its stack.
    pub allocas: Vec<usize>,
    /// The memories of its tensors, the oldest first.
    pub tensors: Vec<usize>,
    /// The bytes of those that were made since the unused ones were last freed.
    pub new_tensor_bytes: usize,
}

impl Local {
    /// Frees all but the first `kept` memories on the stack.
    pub fn release(&mut self, kept: usize, heap: &mut Heap) {
        while self.allocas.len() > kept
            && let Some(handle) = self.allocas.pop()
        {
            heap.free(handle);
        }
    }
}

/// What one thread's part of an [`Action`] works on. A register indexes its first lane.
pub struct Context<'a> {
    pub frame: &'a mut [Lane],
    pub shared: &'a mut Shared,
    pub local: &'a mut Local,
}

impl Index<Reg> for Context<'_> {
    type Output = Lane;

    fn index(&self, reg: Reg) -> &Lane {
        &self.frame[reg.start]
    }
}

impl IndexMut<Reg> for Context<'_> {
    fn index_mut(&mut self, reg: Reg) -> &mut Lane {
        &mut self.frame[reg.start]
    }
}

pub type Indices = SmallVec<[i64; 4]>;

impl Context<'_> {
    pub fn index_value(&self, reg: Reg) -> Fallible<i64> {
        Ok(self
            .shared
            .index
            .signed(self[reg].defined("takes an index that is")?))
    }

    pub fn indices(&self, regs: &[Reg]) -> Fallible<Indices> {
        regs.iter().map(|&reg| self.index_value(reg)).collect()
    }

    pub fn set_index(&mut self, reg: Reg, number: i64) {
        self[reg] = self.shared.index.wrap(number as u64).into();
    }

    pub fn memref(&self, reg: Reg) -> Descriptor<'_> {
        Descriptor(&self.frame[reg.slots()])
    }

    /// Stores `value` at a position in a memory, or else loads it from there.
    pub fn move_lanes(
        &mut self,
        stores: bool,
        place: (usize, i64),
        element: Element,
        value: Reg,
    ) -> Fallible {
        let heap = &mut self.shared.heap;
        let lanes = &mut self.frame[value.slots()];
        if stores {
            heap.write(place, element, lanes)
        } else {
            heap.read(place, element, lanes)
        }
    }

    pub fn set_view(&mut self, reg: Reg, view: &View) {
        write_view(self.frame, reg, view);
    }
}

pub fn write_view(frame: &mut [Lane], reg: Reg, view: &View) {
    for (slot, lane) in frame[reg.slots()].iter_mut().zip(Descriptor::encode(view)) {
        *slot = lane;
    }
}
