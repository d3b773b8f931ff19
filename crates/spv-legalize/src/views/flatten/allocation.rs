//! A kernel's own memory: allocations, attributions, globals and constant tables.

use spv_grammar::StorageClass;
use spv_ir::{Attr, AttrKind, DYNAMIC, Op, OpKind, Type, Value, Values};
use spv_source::gpu::AddressSpace;
use spv_source::mixed::Mixed;
use spv_source::vector::delinearize;
use spv_source::{arith, memref};
use spv_spirv::EnumAttr;

use super::Flattener;
use super::buffers::{Address, Buffer};
use crate::Code;
use crate::types::{scalars_of, storage_bytes};
use crate::views::layout::{Layout, UNKNOWN, ZERO, mixed};

/// Drivers keep a table in constant memory, which is small, or give each thread a copy.
const MAX_TABLE_ELEMENTS: i64 = 1 << 16;

/// The most elements that are set aside for an allocation whose size is only bounded.
const MAX_BOUNDED_ELEMENTS: i64 = 1 << 16;

/// The error completes a sentence about the op or the attribution.
type Allocated<T = usize> = Result<T, String>;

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

impl Flattener<'_> {
    /// Makes, at the insertion point, the buffer that `op` gives, if it is such an op.
    pub(super) fn buffer_of(&mut self, c: &Code, op: Op) -> Allocated<Option<usize>> {
        let kind = c.ir().op(op).kind();
        let buffer = if kind == memref::GetGlobal {
            self.global(c, op)?
        } else if kind == arith::Constant && c.result_type(op).is_tensor() {
            let contents = c.ir().op(op).required("value");
            self.add_buffer(table(c, c.result_type(op), contents)?)
        } else if kind == memref::Alloc || kind == memref::Alloca {
            let storage = local_storage(c.result_type(op)).unwrap_or(StorageClass::Function);
            let sizes = Values::from_slice(c.ir().op(op).group("dynamicSizes"));
            self.new_buffer(c, c.results(op)[0], &sizes, storage)?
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
        let mut shape = ty.shape().unwrap_or_default().to_vec();
        let dynamic = shape.iter_mut().filter(|size| **size == DYNAMIC);
        for (size, &given) in dynamic.zip(sizes) {
            *size = self.bounds.greatest(&c.ir(), given).max(0);
        }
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
        Ok(self.flat_buffer(c, scalar, length, storage))
    }

    /// Allocates `length` scalars.
    fn flat_buffer(&mut self, c: &Code, scalar: Type, length: i64, storage: StorageClass) -> usize {
        let kind = if storage == StorageClass::Workgroup {
            memref::Alloc
        } else {
            memref::Alloca
        };
        let memory = allocate(
            c,
            kind,
            Type::memref(&[length], scalar, None, Some(storage.attr())),
        );
        self.add_buffer(Buffer::new(c, memory))
    }

    /// The memory of the global that `op` gets: a constant table, workgroup memory, or each thread's own.
    fn global(&mut self, c: &Code, op: Op) -> Allocated {
        let name = c.ir().op(op).required("name");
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
        let contents = c
            .attr(global, "initial_value")
            .filter(|value| !value.is_unit());
        let is_constant = c.attr(global, "constant").is_some();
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
                let buffer = self.flat_buffer(c, scalar, length, storage);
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
