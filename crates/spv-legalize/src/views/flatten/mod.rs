//! Flattening memrefs: each becomes a view, which is plain `index` values, of a one-dimensional buffer of scalars.
//!
//! A view also holds the number of its buffer. So memrefs can be selected, and carried by loops, although Vulkan
//! has no pointers: an access whose buffer is not a constant switches on it.

mod access;
mod allocation;
mod buffers;
mod vectors;
mod views;

use rustc_hash::FxHashMap;
use spv_grammar::StorageClass;
use spv_ir::{Error, Ir, Op, Result, SymbolTables, Type, Value, Values};
use spv_pass::analysis::Integers;
use spv_source::mixed::Mixed;
use spv_source::{gpu, memref};

use allocation::SharedMemory;
pub(crate) use allocation::allocate;
pub use allocation::local_storage;
use buffers::Buffer;
use views::View;

use super::layout::{Layout, UNKNOWN};
use crate::{Code, Expander, Expansion, Types, unsupported};

/// Flattens the memrefs of one kernel.
pub struct Flattener<'a> {
    symbols: &'a mut SymbolTables,
    buffers: Vec<Buffer>,
    /// The buffer of each op that allocates one, and of each global. All are made first, at the kernel's start.
    allocated: FxHashMap<Op, usize>,
    shared_memory: Option<SharedMemory>,
    /// What is known of the integers of the kernel, once a size has needed it.
    integers: Option<Integers>,
    expander: Expander,
}

/// Whether a value of type `ty` becomes a view. A tensor is one of a constant table.
fn is_viewed(ty: Type) -> bool {
    ty.is_memref() || ty.is_tensor()
}

impl<'a> Flattener<'a> {
    /// `symbols` finds the globals that the kernel gets.
    pub fn new(symbols: &'a mut SymbolTables) -> Self {
        Self {
            symbols,
            buffers: Vec::new(),
            allocated: FxHashMap::default(),
            shared_memory: None,
            integers: None,
            expander: Expander::default(),
        }
    }

    fn add_buffer(&mut self, buffer: Buffer) -> usize {
        self.buffers.push(buffer);
        self.buffers.len() - 1
    }

    /// Says that `arg` is a view of `memory`, with these values for the `?`s in its offset, sizes and strides.
    pub fn bind_argument(&mut self, c: &Code, arg: Value, memory: Value, dynamic: &[Value]) {
        let buffer = self.add_buffer(Buffer::new(c, memory));
        let mut layout = Layout::stated(c.ty(arg));
        let unknown = layout.entries().filter(|entry| **entry == UNKNOWN);
        for (entry, &given) in unknown.zip(dynamic) {
            *entry = Mixed::Dynamic(given);
        }
        self.expander
            .bind(arg, &View::new(buffer, layout).into_parts(c));
    }

    /// Gives memory to `arg`, a workgroup or a private attribution.
    pub fn bind_attribution(&mut self, c: &Code, arg: Value, storage: StorageClass) -> Result {
        let loc = c.ir().current_loc();
        let buffer = self
            .new_buffer(c, arg, &[], storage)
            .map_err(|fault| Error::new(loc, format!("an attribution {fault}")))?;
        let view = View::new(buffer, Layout::stated(c.ty(arg)));
        self.expander.bind(arg, &view.into_parts(c));
        Ok(())
    }

    /// Rewrites `ops`, which are the kernel's own, in pre-order.
    pub fn run(mut self, ir: &mut Ir, ops: &[Op]) -> Result {
        crate::vectors::check_cost(ir, ops)?;
        let c = Code::new(ir);
        for &op in ops {
            let loc = c.ir().op(op).loc();
            c.edit().set_current_loc(loc);
            match self.buffer_of(&c, op) {
                Ok(buffer) => self.allocated.extend(buffer.map(|buffer| (op, buffer))),
                Err(fault) => return Err(c.ir().op(op).error(fault)),
            }
        }
        if ops.iter().any(|&op| ir.op(op).is(memref::View)) {
            self.buffers.iter_mut().for_each(Buffer::allow_views);
        }
        std::mem::take(&mut self.expander).run(ir, ops, &mut self)
    }
}

impl Expansion for Flattener<'_> {
    fn parts(&self, ty: Type) -> Option<Types> {
        is_viewed(ty)
            .then(|| Types::from_elem(Type::INDEX, View::part_count(ty.rank().unwrap_or(0))))
    }

    fn rewrite(&mut self, c: &Code, op: Op, operands: &[Values]) -> Result<Values> {
        let is_unranked = |ty: Type| is_viewed(ty) && ty.rank().is_none();
        if c.ir().op(op).result_types().any(is_unranked) {
            let message = "makes a memref without a rank, which a kernel cannot have";
            return Err(c.ir().op(op).error(message));
        }
        if let Some(&buffer) = self.allocated.get(&op) {
            let mut sizes = operands.concat();
            if c.ir().op(op).is(gpu::DynamicSharedMemory) {
                sizes.push(c.index(self.shared_memory.map_or(0, |shared| shared.bytes)));
            }
            let layout = allocation::layout(c, c.result_type(op), &sizes);
            return Ok(View::new(buffer, layout).into_parts(c));
        }
        if let Some(results) = views::rewrite(c, op, operands) {
            return Ok(results);
        }
        access::rewrite(c, &self.buffers, op, operands)?
            .ok_or_else(|| unsupported(c, op, "flatten its memrefs"))
    }
}
