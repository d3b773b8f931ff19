//! `--one-shot-bufferize`: gives each tensor a buffer, in one walk.
//!
//! The tensors that view one memory share a [`Memory`], which knows when the last of them is read. An op updates its
//! destination in place if that time has come, and else works on a copy. Each allocation has one block as its owner,
//! which frees it or hands it over: what a region yields or a function returns belongs to whoever receives it.

mod control;
pub mod conversions;
mod liveness;
mod ops;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};
use spv_ir::{
    Attr, Block, DYNAMIC, Op, Result, StridedLayout, SymbolTables, Type, TypeKind, Value,
    strides_and_offset,
};
use spv_legalize::Code;
use spv_pass::{OptionDef, PassContext, PassDef};
use spv_source::mixed::Mixed;
use spv_source::tensor::shape;
use spv_source::{linalg, memref};

use crate::{decompose, sizes, structured};
use liveness::{Clock, FOREVER, Time};

const LAYOUTS: &[&str] = &[
    "infer-layout-map",
    "identity-layout-map",
    "fully-dynamic-layout-map",
];

pub static PASS: PassDef = PassDef::new(
    "one-shot-bufferize",
    "Replace tensors by memrefs, updating them in place where that is safe",
    run,
)
.options(&[
    OptionDef::flag(
        "bufferize-function-boundaries",
        false,
        "Replace the tensors that functions take and return too",
    ),
    OptionDef::choice(
        "function-boundary-type-conversion",
        LAYOUTS,
        "The layout of the memrefs that functions take",
    ),
    OptionDef::choice(
        "unknown-type-conversion",
        LAYOUTS,
        "The layout of memrefs that come from ops that keep tensors",
    ),
    OptionDef::flag(
        "allow-unknown-ops",
        false,
        "Let ops that cannot be bufferized keep their tensors",
    ),
    OptionDef::flag(
        "allow-return-allocs-from-loops",
        false,
        "Accepted for mlir-opt's sake: a loop may always yield a new buffer",
    ),
    OptionDef::flag("copy-before-write", false, "Never update a tensor in place"),
    OptionDef::int(
        "buffer-alignment",
        "64",
        "The alignment of new buffers, in bytes",
    ),
    OptionDef::text(
        "analysis-heuristic",
        "bottom-up",
        "Accepted for mlir-opt's sake: there is one analysis",
    ),
    OptionDef::flag(
        "deallocate",
        false,
        "Free each new buffer after its last use",
    ),
    OptionDef::flag(
        "copy-with-linalg",
        false,
        "Copy and store with linalg ops instead of those of memref",
    ),
]);

fn run(cx: &mut PassContext, root: Op) -> Result {
    decompose::all(cx.ir, root);
    let options = cx.options;
    let is_strided = |name| options.text(name) != "identity-layout-map";
    let alignment = options.int("buffer-alignment");
    let is_valid = alignment == 0 || alignment > 0 && alignment.count_ones() == 1;
    spv_ir::ensure_plain!(
        cx.ir.op(root),
        is_valid,
        "buffer-alignment must be a power of two, but got {alignment}"
    );
    let settings = Settings {
        converts_functions: options.flag("bufferize-function-boundaries"),
        has_strided_arguments: is_strided("function-boundary-type-conversion"),
        has_strided_unknowns: is_strided("unknown-type-conversion"),
        allows_unknown_ops: options.flag("allow-unknown-ops"),
        always_copies: options.flag("copy-before-write"),
        deallocates: options.flag("deallocate"),
        copies_with_linalg: options.flag("copy-with-linalg"),
        alignment,
    };
    let clock = Clock::new(cx.ir.op(root));
    let steady_loops = control::steady_loops(cx.ir.op(root));
    let mut bufferizer = Bufferizer {
        c: &Code::new(cx.ir),
        settings,
        clock,
        op: root,
        buffers: FxHashMap::default(),
        memories: Vec::new(),
        owned: Vec::new(),
        claimed: FxHashSet::default(),
        updated_slices: FxHashMap::default(),
        steady_loops,
        globals: FxHashMap::default(),
        tables: SymbolTables::default(),
        replaced: Vec::new(),
        allocations: Vec::new(),
    };
    bufferizer.container(root)?;
    bufferizer.clean_up();
    Ok(())
}

struct Settings {
    converts_functions: bool,
    has_strided_arguments: bool,
    has_strided_unknowns: bool,
    allows_unknown_ops: bool,
    always_copies: bool,
    deallocates: bool,
    copies_with_linalg: bool,
    alignment: i64,
}

/// An index into [`Bufferizer::memories`].
type MemoryId = usize;

#[derive(Default)]
struct Memory {
    last_read: Time,
    is_writable: bool,
    /// The block that must free it or hand it over, and the memref to free.
    owner: Option<(Block, Value)>,
    /// The memory that it has turned out to be a part of.
    whole: Option<MemoryId>,
}

/// Where a tensor lies.
#[derive(Clone, Copy)]
struct Buffer {
    memref: Value,
    memory: MemoryId,
    /// Whether the tensors that share its memory and are still read are all made from it.
    is_source: bool,
}

struct Bufferizer<'a, 'ir> {
    c: &'a Code<'ir>,
    settings: Settings,
    clock: Clock,
    /// The op that is being replaced.
    op: Op,
    buffers: FxHashMap<Value, Buffer>,
    memories: Vec<Memory>,
    /// For each block that the walk is in, the memories that it owns, by a time before which they are still read.
    owned: Vec<BinaryHeap<(Reverse<Time>, MemoryId)>>,
    /// The memories that `op` writes already.
    claimed: FxHashSet<MemoryId>,
    /// For each insertion of a slice that was taken from its destination, where that slice lies.
    updated_slices: FxHashMap<Op, Buffer>,
    /// The `scf.for` ops whose tensors have the same sizes in all rounds.
    steady_loops: FxHashSet<Op>,
    /// The name of the global that holds each constant in each symbol table.
    globals: FxHashMap<(Op, Attr), Attr>,
    tables: SymbolTables,
    /// The ops to erase at the end.
    replaced: Vec<Op>,
    allocations: Vec<Value>,
}

/// The memref type without a layout that has the shape and the elements of `ty`.
fn buffer_type(ty: Type) -> Type {
    Type::new(TypeKind::MemRef {
        shape: ty.shape(),
        element: ty.element_or_self(),
        layout: None,
        space: ty.memory_space(),
    })
}

/// The type of the tensors that a memref of type `ty` can hold.
fn tensor_type(ty: Type) -> Type {
    Type::new(TypeKind::Tensor {
        shape: ty.shape(),
        element: ty.element_or_self(),
        encoding: None,
    })
}

/// As [`buffer_type`], with a layout that any view can be cast to.
fn strided_type(ty: Type) -> Type {
    let Some(sizes) = ty.shape() else {
        return buffer_type(ty);
    };
    let layout = StridedLayout {
        strides: vec![DYNAMIC; sizes.len()],
        offset: DYNAMIC,
    };
    Type::memref(
        sizes,
        ty.element_or_self(),
        Some(Attr::of(layout)),
        ty.memory_space(),
    )
}

/// Whether each memref of type `from` that has the shape of `to` has its layout too.
fn is_castable(from: Type, to: Type) -> bool {
    if from.memory_space() != to.memory_space() {
        return false;
    }
    if to.rank().is_none() || to.layout().is_none() {
        return to.rank().is_none() || from.layout().is_none();
    }
    let Some(((strides, offset), (stated, stated_offset))) =
        strides_and_offset(from).zip(strides_and_offset(to))
    else {
        return false;
    };
    let mut pairs = strides
        .into_iter()
        .zip(stated)
        .chain([(offset, stated_offset)]);
    pairs.all(|(found, stated)| stated == DYNAMIC || found == stated)
}

/// A new buffer for a tensor or a memref of type `ty`.
pub fn allocate(c: &Code, ty: Type, sizes: &[Mixed]) -> Value {
    let operands = sizes::operands_for(c, ty, sizes);
    let alloc = c
        .edit()
        .create_grouped(memref::Alloc, &[&operands, &[]], &[buffer_type(ty)], &[]);
    c.results(alloc)[0]
}

impl Bufferizer<'_, '_> {
    fn memory_id(&self, buffer: Buffer) -> MemoryId {
        std::iter::successors(Some(buffer.memory), |&id| self.memories[id].whole)
            .last()
            .unwrap_or(buffer.memory)
    }

    fn memory(&mut self, buffer: Buffer) -> &mut Memory {
        let id = self.memory_id(buffer);
        &mut self.memories[id]
    }

    /// A buffer whose memory nothing else shares, and that is not to be freed.
    fn borrowed(&mut self, memref: Value, is_writable: bool) -> Buffer {
        self.memories.push(Memory {
            is_writable,
            ..Memory::default()
        });
        Buffer {
            memref,
            memory: self.memories.len() - 1,
            is_source: true,
        }
    }

    /// A buffer that now belongs to the block that the walk is in.
    fn own(&mut self, memref: Value) -> Buffer {
        let buffer = self.borrowed(memref, true);
        let block = self.c.ir().value_block(memref);
        self.memory(buffer).owner = block.map(|block| (block, memref));
        if let Some(owned) = self.owned.last_mut() {
            owned.push((Reverse(0), buffer.memory));
        }
        buffer
    }

    fn allocate(&mut self, ty: Type, sizes: &[Mixed]) -> Buffer {
        let memref = allocate(self.c, ty, sizes);
        if self.settings.alignment > 0 {
            let alloc = self
                .c
                .ir()
                .def(memref)
                .map(|alloc| alloc.id)
                .unwrap_or(self.op);
            self.c
                .edit()
                .set_attr(alloc, "alignment", Attr::i64(self.settings.alignment));
        }
        self.allocations.push(memref);
        self.own(memref)
    }

    fn allocate_like(&mut self, memref: Value) -> Result<Buffer> {
        let ty = self.c.ty(memref);
        spv_ir::ensure!(
            self.c.ir().op(self.op),
            ty.rank().is_some(),
            "needs a copy of an unranked tensor, which cannot be made"
        );
        Ok(self.allocate(ty, &sizes::sizes(self.c, memref)))
    }

    fn copy(&self, source: Value, target: Value) {
        if source == target {
            return;
        }
        if self.settings.copies_with_linalg {
            structured::forward(self.c, linalg::Copy, source, target);
        } else {
            self.c
                .edit()
                .create_op(memref::Copy, &[source, target], &[], &[]);
        }
    }

    fn duplicate(&mut self, memref: Value) -> Result<Buffer> {
        let copy = self.allocate_like(memref)?;
        self.copy(memref, copy.memref);
        Ok(copy)
    }

    /// Records that `tensor` lies in `buffer`.
    fn bind(&mut self, tensor: Value, buffer: Buffer) {
        let last_read = self.clock.last_read(&self.c.ir(), tensor);
        let memory = self.memory(buffer);
        memory.last_read = memory.last_read.max(last_read);
        self.buffers.insert(tensor, buffer);
    }

    /// Where `tensor` lies. In a graph region it may not have been seen yet.
    fn buffer(&self, tensor: Value) -> Result<Buffer> {
        let unseen = || {
            self.c
                .ir()
                .op(self.op)
                .error("uses a tensor that is defined later, or outside of what is bufferized")
        };
        self.buffers.get(&tensor).copied().ok_or_else(unseen)
    }

    fn memref(&self, tensor: Value) -> Result<Value> {
        Ok(self.buffer(tensor)?.memref)
    }

    /// Whether nothing after the start of the current op reads the memory of `buffer`, and the op does not write it yet.
    fn is_spent(&mut self, buffer: Buffer) -> bool {
        let now = self.clock.start(self.op);
        !self.claimed.contains(&self.memory_id(buffer)) && self.memory(buffer).last_read <= now
    }

    /// A buffer with the shape of `tensor` that the current op may write: its own, unless something still needs that.
    fn destination(
        &mut self,
        tensor: Value,
        keeps_elements: bool,
        is_needed_intact: bool,
    ) -> Result<Buffer> {
        let buffer = self.buffer(tensor)?;
        let is_undefined = self.c.ir().def(tensor).is_some_and(ops::is_undefined);
        // A new buffer lives for a shorter time than one that was made for a tensor.empty long before.
        let is_blank = self
            .c
            .ir()
            .def(tensor)
            .is_some_and(|def| def.is(spv_source::tensor::Empty));
        let in_place = !is_needed_intact && !is_blank && !self.settings.always_copies;
        let chosen = if in_place && self.memory(buffer).is_writable && self.is_spent(buffer) {
            buffer
        } else if keeps_elements && !is_undefined {
            self.duplicate(buffer.memref)?
        } else {
            self.allocate_like(buffer.memref)?
        };
        self.claimed.insert(self.memory_id(chosen));
        Ok(Buffer {
            is_source: true,
            ..chosen
        })
    }

    /// A memref without a layout that holds `tensor`, and that the current block gives up.
    fn hand_over(&mut self, tensor: Value) -> Result<Value> {
        let mut buffer = self.buffer(tensor)?;
        let here = self.c.ir().op(self.op).block();
        let is_owned = self
            .memory(buffer)
            .owner
            .is_some_and(|(block, _)| Some(block) == here);
        let ty = self.c.ty(buffer.memref);
        if !(is_owned && ty.layout().is_none() && self.is_spent(buffer)) {
            buffer = self.duplicate(buffer.memref)?;
        }
        if ty.memory_space().is_some() {
            let plain = buffer_type(tensor_type(ty));
            buffer = self.convert(buffer, plain)?;
        }
        self.memory(buffer).owner = None;
        Ok(buffer.memref)
    }

    /// `buffer`, or a copy of it, as a memref of type `ty`.
    fn convert(&mut self, mut buffer: Buffer, ty: Type) -> Result<Buffer> {
        let c = self.c;
        if !is_castable(c.ty(buffer.memref), ty) {
            let is_possible = ty.rank().is_some() && is_castable(buffer_type(ty), ty);
            spv_ir::ensure!(
                c.ir().op(self.op),
                is_possible,
                "needs a {ty}, whose layout a new buffer does not have"
            );
            let copy = self.allocate(ty, &sizes::sizes(c, buffer.memref));
            self.copy(buffer.memref, copy.memref);
            buffer = copy;
        }
        Ok(Buffer {
            memref: c.cast(memref::Cast, buffer.memref, ty),
            ..buffer
        })
    }

    /// Lets go of a memory that something unknown now refers to.
    fn escape(&mut self, buffer: Buffer) {
        self.memory(buffer).last_read = FOREVER;
    }

    /// Frees the memories of the current block that are not read after `now`.
    fn free(&mut self, now: Time) {
        while let Some(owned) = self.owned.last_mut()
            && let Some(&(Reverse(time), id)) = owned.peek()
            && time <= now
        {
            owned.pop();
            let memory = &mut self.memories[id];
            if memory.last_read > now {
                owned.push((Reverse(memory.last_read), id));
            } else if let Some((_, memref)) = memory.owner.take()
                && self.settings.deallocates
            {
                self.c
                    .edit()
                    .create_op(memref::Dealloc, &[memref], &[], &[]);
            }
        }
    }

    /// Erases the ops on tensors, and the buffers that only gave their sizes.
    fn clean_up(self) {
        let ir = &mut *self.c.edit();
        for &op in self.replaced.iter().rev() {
            ir.erase(op);
        }
        for &memref in self.allocations.iter().rev() {
            let Some(alloc) = ir.def(memref).map(|alloc| alloc.id) else {
                continue;
            };
            let sizes = sizes::with_operands(ir.ty(memref), ir.op(alloc).operands());
            for dim in Vec::from_iter(
                ir.users(memref)
                    .filter(|user| user.is(memref::Dim))
                    .map(|dim| dim.id),
            ) {
                let at = ir
                    .constant_int(memref::DimOp::new(ir.op(dim)).index())
                    .and_then(|at| usize::try_from(at).ok());
                if let Some(&size) = at.and_then(|at| sizes.get(at)) {
                    ir.build_at(dim);
                    let size = size.value(ir);
                    ir.replace_op(dim, &[size]);
                }
            }
            if ir.users(memref).all(|user| user.is(memref::Dealloc)) {
                for op in Vec::from_iter(ir.users(memref).map(|user| user.id).chain([alloc])) {
                    ir.erase(op);
                }
            }
        }
    }
}

/// The type of the view of `source` that has the shape of `ty`, and the same layout.
fn with_shape(source: Type, ty: Type) -> Type {
    match (source.rank(), ty.rank()) {
        (Some(_), Some(_)) => Type::memref(
            shape(ty),
            ty.element_or_self(),
            source.layout(),
            source.memory_space(),
        ),
        _ => strided_type(ty),
    }
}
