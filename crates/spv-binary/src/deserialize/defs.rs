//! What each id stands for.

use rustc_hash::FxHashMap;
use spv_ir::{Attr, Type, Value};

/// What an id stands for.
#[derive(Clone, Copy, Default)]
pub enum Def {
    #[default]
    Undefined,
    Type(Type),
    Value(Value),
    /// A block of the current function, by its index.
    Label(usize),
    Constant(Attr, Type),
    Replicated(Attr, Type),
    Undef(Type),
    /// A global variable, by a reference to its symbol.
    Global(Attr, Type),
    /// A specialization constant, by a reference to its symbol.
    Spec(Attr, Type),
    /// The `OpSpecConstantOp` at `offset`, which expands to `size` operations.
    SpecOperation {
        offset: usize,
        size: u8,
        ty: Type,
    },
    GraphConstant(u32, Type),
    Sampler([u32; 3], Type),
    String(Attr),
    /// An extended set by its name, and which it is if its instructions have ops.
    Set(Option<Set>, Attr),
    /// A function, a graph, or an id of one that has ended.
    Other,
}

/// A set of instructions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Set {
    Core,
    Glsl,
    OpenCl,
}

/// A [`Def`] in a third of its size. Nearly every id is a value's.
#[derive(Clone, Copy, Default)]
enum Slot {
    #[default]
    Undefined,
    Other,
    Value(Value),
    Label(u32),
    /// An index into [`Defs::globals`].
    Global(u32),
}

/// The [`Def`] of each id. Ids are dense in practice, but the header's bound may be anything.
pub struct Defs {
    dense: Vec<Slot>,
    sparse: FxHashMap<u32, Slot>,
    globals: Vec<Def>,
}

impl Defs {
    pub fn new(dense_ids: usize) -> Self {
        Self {
            dense: vec![Slot::Undefined; dense_ids],
            sparse: FxHashMap::default(),
            globals: Vec::new(),
        }
    }

    #[inline(always)]
    fn slot(&self, id: u32) -> Slot {
        self.dense
            .get(id as usize)
            .copied()
            .unwrap_or_else(|| self.sparse_slot(id))
    }

    #[cold]
    fn sparse_slot(&self, id: u32) -> Slot {
        self.sparse.get(&id).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> Def {
        match self.slot(id) {
            Slot::Undefined => Def::Undefined,
            Slot::Other => Def::Other,
            Slot::Value(value) => Def::Value(value),
            Slot::Label(index) => Def::Label(index as usize),
            Slot::Global(index) => self.globals[index as usize],
        }
    }

    #[inline(always)]
    pub fn is_defined(&self, id: u32) -> bool {
        !matches!(self.slot(id), Slot::Undefined)
    }

    #[inline(always)]
    pub fn value(&self, id: u32) -> Option<Value> {
        if let Slot::Value(value) = self.slot(id) {
            Some(value)
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn ty(&self, id: u32) -> Option<Type> {
        let Slot::Global(index) = self.slot(id) else {
            return None;
        };
        if let Def::Type(ty) = self.globals[index as usize] {
            Some(ty)
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn set(&mut self, id: u32, def: Def) {
        let slot = match def {
            Def::Undefined => Slot::Undefined,
            Def::Other => Slot::Other,
            Def::Value(value) => Slot::Value(value),
            Def::Label(index) => Slot::Label(index as u32),
            _ => {
                self.globals.push(def);
                Slot::Global(self.globals.len() as u32 - 1)
            }
        };
        match self.dense.get_mut(id as usize) {
            Some(dense) => *dense = slot,
            None => _ = self.sparse.insert(id, slot),
        }
    }
}
