//! A kernel's own memory: allocations, attributions, globals and constant tables.

use spv_grammar::StorageClass;
use spv_ir::{Attr, AttrKind, DYNAMIC, Ir, Op, OpKind, Traits, Type, Value, Values};
use spv_pass::analysis::Integers;
use spv_source::gpu::AddressSpace;
use spv_source::memref::ViewOp;
use spv_source::mixed::Mixed;
use spv_source::vector::delinearize;
use spv_source::{arith, gpu, memref};
use spv_spirv::EnumAttr;

use super::Flattener;
use super::buffers::{Address, Buffer};
use crate::Code;
use crate::kernels::launch_sizes::SHARED_MEMORY;
use crate::types::{scalars_of, storage_bytes};
use crate::views::layout::{Layout, UNKNOWN, ZERO, mixed};

/// Drivers keep a table in constant memory, which is small, or give each thread a copy.
const MAX_TABLE_ELEMENTS: i64 = 1 << 16;

/// The most elements that are set aside for an allocation whose size is only bounded.
const MAX_BOUNDED_ELEMENTS: i64 = 1 << 16;

/// More than any device has.
const MAX_SHARED_BYTES: i64 = 1 << 20;

/// The error completes a sentence about the op or the attribution.
type Allocated<T = usize> = Result<T, String>;

/// The one buffer of all `gpu.dynamic_shared_memory` ops of a kernel.
#[derive(Clone, Copy)]
pub struct SharedMemory {
    buffer: usize,
    pub bytes: i64,
}

/// The storage of a memref whose memory space, in any spelling, is workgroup or private memory.
pub fn local_storage(ty: Type) -> Option<StorageClass> {
    let space = ty.memory_space()?;
    match (
        StorageClass::from_attr(space),
        AddressSpace::from_attr(space),
        space.as_i64(),
    ) {
        (Some(StorageClass::Workgroup), ..)
        | (_, Some(AddressSpace::Workgroup), _)
        | (.., Some(3)) => Some(StorageClass::Workgroup),
        (Some(StorageClass::Function | StorageClass::Private), ..)
        | (_, Some(AddressSpace::Private), _)
        | (.., Some(5 | 6)) => Some(StorageClass::Function),
        _ => None,
    }
}

/// Builds a `memref.alloc` or a `memref.alloca` of a static size.
pub fn allocate(c: &Code, kind: OpKind, ty: Type) -> Value {
    let op = c.edit().create_grouped(kind, &[&[], &[]], &[ty], &[]);
    c.results(op)[0]
}

/// The layout of new memory of type `ty`, with `sizes` for the `?`s in its shape.
pub fn layout(c: &Code, ty: Type, sizes: &[Value]) -> Layout {
    let mut layout = Layout::stated(ty);
    let unknown = layout.sizes.iter_mut().filter(|size| **size == UNKNOWN);
    for (size, &given) in unknown.zip(sizes) {
        *size = mixed(c, given);
    }
    if layout.is_known() {
        layout
    } else {
        Layout::contiguous(c, layout.sizes)
    }
}

/// How many elements a buffer needs for a memref of type `ty` and this shape, if its layout is static.
fn span(ty: Type, shape: &[i64]) -> Option<i64> {
    let layout = Layout::stated(Type::memref(shape, ty.element()?, ty.layout(), None));
    let mut last = u64::try_from(layout.offset.number()).ok()?;
    for (&size, stride) in shape.iter().zip(&layout.strides) {
        let steps = u64::try_from(size).ok()?.saturating_sub(1);
        last = last.checked_add(steps.checked_mul(stride.number().try_into().ok()?)?)?;
    }
    i64::try_from(last).ok()?.checked_add(1)
}

/// The widest scalar that bytes can be held in, if `memrefs` are all that shows them and only views use those.
fn unit_of_views(c: &Code, memrefs: &[Value]) -> Option<Type> {
    let ir = c.ir();
    let users = memrefs.iter().flat_map(|&memref| ir.users(memref));
    let scalar = |user| Some(scalars_of(ViewOp::of(user)?.ty().element_or_self()).0);
    let scalars: Vec<Type> = users
        .filter(|user| !user.is(memref::Dealloc))
        .map(scalar)
        .collect::<Option<_>>()?;
    let bytes = scalars.iter().map(|&scalar| storage_bytes(scalar)).min()?;
    let is_one_type = scalars.iter().all(|&scalar| scalar == scalars[0]);
    Some(
        if is_one_type && scalars[0].bits() == Some(8 * bytes as u32) {
            scalars[0]
        } else {
            Type::int(8 * bytes.min(4) as u32)
        },
    )
}

impl Flattener<'_> {
    /// Makes, at the insertion point, the buffer that `op` gives, if it is such an op.
    pub(super) fn buffer_of(&mut self, c: &Code, op: Op) -> Allocated<Option<usize>> {
        let kind = c.ir().op(op).kind();
        let buffer = if kind == memref::GetGlobal {
            self.global(c, op)?
        } else if kind == arith::Constant && c.result_type(op).is_tensor() {
            let contents = arith::ConstantOp::new(c.ir().op(op)).value();
            self.add_buffer(table(c, c.result_type(op), contents)?)
        } else if kind == memref::Alloc || kind == memref::Alloca {
            let storage = local_storage(c.result_type(op)).unwrap_or(StorageClass::Function);
            let sizes = Values::from_slice(memref::AllocOp::new(c.ir().op(op)).dynamic_sizes());
            self.new_buffer(c, c.results(op)[0], &sizes, storage)?
        } else if kind == gpu::DynamicSharedMemory {
            self.shared_memory(c, op)?
        } else {
            return Ok(None);
        };
        Ok(Some(buffer))
    }

    /// Allocates the most that `memref` can need. `sizes` are its dynamic ones.
    pub(super) fn new_buffer(
        &mut self,
        c: &Code,
        memref: Value,
        sizes: &[Value],
        storage: StorageClass,
    ) -> Allocated {
        let ty = c.ty(memref);
        let shape = self.greatest_shape(c, ty, sizes);
        let is_exact = sizes.iter().all(|&size| c.known(size).is_some());
        let Some(span) = span(ty, &shape).filter(|&span| is_exact || span <= MAX_BOUNDED_ELEMENTS)
        else {
            return Err(format!(
                "makes a {ty}, but a kernel's own memory must have a size and a layout that are known when it is \
                 compiled, or sizes with known bounds that allow at most {MAX_BOUNDED_ELEMENTS} elements"
            ));
        };
        let (scalar, count) = scalars_of(ty.element_or_self());
        let length = span.saturating_mul(count as i64);
        Ok(self.flat_buffer(c, scalar, length, &[memref], storage))
    }

    /// The most that the `index` `value` can be.
    fn greatest(&mut self, ir: &Ir, value: Value) -> i64 {
        if let Some(constant) = ir.constant_int(value) {
            return constant;
        }
        let owner = ir
            .value_block(value)
            .and_then(|block| ir.block_parent(block));
        let mut around = owner
            .into_iter()
            .flat_map(|owner| [owner].into_iter().chain(owner.ancestors()));
        let Some(kernel) = around.find(|op| op.has(Traits::FUNCTION)) else {
            return i64::MAX;
        };
        let integers = self
            .integers
            .get_or_insert_with(|| Integers::new(kernel, 64));
        integers
            .of(ir, value)
            .map_or(i64::MAX, |facts| facts.signed().1 as i64)
    }

    fn greatest_shape(&mut self, c: &Code, ty: Type, sizes: &[Value]) -> Vec<i64> {
        let mut shape = ty.shape().unwrap_or_default().to_vec();
        let dynamic = shape.iter_mut().filter(|size| **size == DYNAMIC);
        for (size, &given) in dynamic.zip(sizes) {
            *size = self.greatest(&c.ir(), given).max(0);
        }
        shape
    }

    /// Allocates `length` scalars. `memrefs` are the values that show them, where all of those are known.
    fn flat_buffer(
        &mut self,
        c: &Code,
        scalar: Type,
        length: i64,
        memrefs: &[Value],
        storage: StorageClass,
    ) -> usize {
        let unit = unit_of_views(c, memrefs).unwrap_or(scalar);
        let per_unit = storage_bytes(unit) / storage_bytes(scalar);
        let units = (length as u64).div_ceil(per_unit as u64) as i64;
        let kind = if storage == StorageClass::Workgroup {
            memref::Alloc
        } else {
            memref::Alloca
        };
        let memory = allocate(
            c,
            kind,
            Type::memref(&[units], unit, None, Some(storage.attr())),
        );
        self.add_buffer(Buffer {
            scalar,
            ..Buffer::new(c, memory)
        })
    }

    /// Dynamic shared memory has the size that the launches give, or else reaches as far as its views can.
    fn shared_memory(&mut self, c: &Code, op: Op) -> Allocated {
        if let Some(shared) = self.shared_memory {
            return Ok(shared.buffer);
        }
        let kernel = c
            .ir()
            .op(op)
            .enclosing(Traits::FUNCTION)
            .map_or(op, |kernel| kernel.id);
        let ops = c
            .ir()
            .op(kernel)
            .find_all(|op| op.is(gpu::DynamicSharedMemory));
        let memrefs = Values::from_iter(ops.into_iter().map(|op| c.results(op)[0]));
        let launched = c.attr(kernel, SHARED_MEMORY).and_then(Attr::as_i64);
        let bytes = launched.or_else(|| self.reach_of_views(c, &memrefs)).ok_or(
            "needs a size that is known when it is compiled; launch it with a constant dynamic_shared_memory_size, or \
             use it only through memref.view ops whose shifts and sizes have known bounds",
        )?;
        let buffer = self.flat_buffer(c, Type::I8, bytes.max(1), &memrefs, StorageClass::Workgroup);
        self.shared_memory = Some(SharedMemory { buffer, bytes });
        Ok(buffer)
    }

    /// The byte at which the views of `memrefs` end at the latest, if nothing else uses those.
    fn reach_of_views(&mut self, c: &Code, memrefs: &[Value]) -> Option<i64> {
        let ir = c.ir();
        let mut reach = 0;
        for user in memrefs.iter().flat_map(|&memref| ir.users(memref)) {
            let view = ViewOp::of(user)?;
            let (scalar, count) = scalars_of(view.ty().element_or_self());
            let elements = span(view.ty(), &self.greatest_shape(c, view.ty(), view.sizes()))?;
            let bytes = elements.checked_mul((count * storage_bytes(scalar)) as i64)?;
            reach = bytes
                .checked_add(self.greatest(&ir, view.byte_shift()))?
                .max(reach);
        }
        (reach <= MAX_SHARED_BYTES).then_some(reach)
    }

    /// The memory of the global that `op` gets: a constant table, workgroup memory, or each thread's own.
    fn global(&mut self, c: &Code, op: Op) -> Allocated {
        let name = memref::GetGlobalOp::new(c.ir().op(op)).name();
        let global = self
            .symbols
            .lookup(c.ir().op(op), name)
            .map(|global| global.id);
        let global = global.ok_or("names no global")?;
        if let Some(&buffer) = self.allocated.get(&global) {
            return Ok(buffer);
        }
        let memref = c.results(op)[0];
        let ty = c.ty(memref);
        let contents = memref::GlobalOp::new(c.ir().op(global))
            .initial_value()
            .filter(|value| !value.is_unit());
        let is_constant = memref::GlobalOp::new(c.ir().op(global)).is_constant();
        let buffer = match (local_storage(ty), contents) {
            (Some(StorageClass::Workgroup), Some(_)) => {
                return Err(
                    "gets workgroup memory with initial values, which it cannot have".into(),
                );
            }
            (_, Some(contents)) if is_constant => self.add_buffer(table(c, ty, contents)?),
            (Some(storage), contents) => {
                let span = span(ty, ty.shape().unwrap_or_default())
                    .ok_or("gets a global whose layout is not static")?;
                let (scalar, count) = scalars_of(ty.element_or_self());
                let length = span.saturating_mul(count as i64);
                let buffer = self.flat_buffer(c, scalar, length, &[], storage);
                if let Some(contents) = contents {
                    initialize(c, self.buffers[buffer], table(c, ty, contents)?, length);
                }
                buffer
            }
            (None, _) => {
                return Err("gets a global that is neither constant nor workgroup or private memory; pass it as an argument".into());
            }
        };
        self.allocated.insert(global, buffer);
        Ok(buffer)
    }
}

/// Copies the first `length` scalars of `table` to `buffer`.
fn initialize(c: &Code, buffer: Buffer, table: Buffer, length: i64) {
    c.repeat(c.index(length), &[], |position, _| {
        let address = Address {
            scalar: table.scalar,
            base: ZERO,
            position: Mixed::Dynamic(position),
        };
        buffer.store(c, table.load(c, address), address);
        Values::new()
    });
}

/// A table with `contents`, laid out as a memref or a tensor of type `ty`.
fn table(c: &Code, ty: Type, contents: Attr) -> Allocated<Buffer> {
    let shape = ty.shape().unwrap_or_default();
    let span = span(ty, shape)
        .filter(|&span| span <= MAX_TABLE_ELEMENTS)
        .ok_or_else(|| {
            format!(
                "is a constant of more than {MAX_TABLE_ELEMENTS} elements; pass it as an argument"
            )
        })?;
    let contents = crate::types::dense_elements(contents)?;
    let AttrKind::Dense(_, given) = *contents.kind() else {
        return Err("is a constant whose elements are not dense".into());
    };
    let (scalar, count) = scalars_of(ty.element_or_self());
    if scalar.constant_bits() > 64 {
        return Err(format!(
            "is a constant of {scalar}, which is wider than 64 bits"
        ));
    }

    let layout = Layout::stated(ty);
    let stored = storage_bytes(scalar);
    let mut bytes = vec![0; span as usize * count * stored];
    let given = given.read();
    let mut scalars = given.chunks(scalar.dense_size()).cycle();
    for element in 0..shape.iter().product::<i64>() as usize {
        let indices = delinearize(element, shape).into_iter().map(Mixed::Static);
        let first = layout.position(c, indices).number() as usize * count;
        for (index, scalar) in (first..first + count).zip(&mut scalars) {
            bytes[index * stored..][..scalar.len()].copy_from_slice(scalar);
        }
    }
    Ok(Buffer::table(c, scalar, bytes))
}
