//! Flattening memrefs: each becomes a view, which is plain `index` values, of a one-dimensional buffer of scalars.
//!
//! A view also holds the number of its buffer. So memrefs can be selected, and carried by loops, although Vulkan
//! has no pointers: an access whose buffer is not a constant switches on it.

mod access;
mod views;

use crate::{Code, Expander, Expansion, Types, unsupported};
use rustc_hash::FxHashMap;
use spv_grammar::StorageClass;
use spv_ir::{
    Attr, DYNAMIC, Error, Ir, Op, OpKind, Result, SymbolTables, Type, Value, Values,
    strides_and_offset,
};
use spv_source::gpu::AddressSpace;
use spv_source::vector::lane_count;
use spv_source::{arith, memref};
use spv_spirv::EnumAttr;
use views::View;

/// A constant table is filled by one store for each element, in each thread.
const MAX_TABLE_ELEMENTS: usize = 1 << 16;

/// Flattens the memrefs of one kernel.
pub struct Flattener<'a> {
    symbols: &'a mut SymbolTables,
    buffers: Vec<Value>,
    /// The memory of each op that allocates some, and of each global. All are made first, at the kernel's start.
    allocated: FxHashMap<Op, View>,
    expander: Expander,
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

/// Whether a value of type `ty` becomes a view. A tensor is one of a constant table.
fn is_viewed(ty: Type) -> bool {
    ty.is_memref() || ty.is_tensor()
}

/// Builds a `memref.alloc` or a `memref.alloca` of a static size.
pub fn allocate(c: &Code, kind: OpKind, ty: Type) -> Value {
    let op = c.edit().create_grouped(kind, &[&[], &[]], &[ty], &[]);
    c.results(op)[0]
}

impl<'a> Flattener<'a> {
    pub fn new(symbols: &'a mut SymbolTables) -> Self {
        Self {
            symbols,
            buffers: Vec::new(),
            allocated: FxHashMap::default(),
            expander: Expander::default(),
        }
    }

    fn add_buffer(&mut self, buffer: Value) -> i64 {
        self.buffers.push(buffer);
        self.buffers.len() as i64 - 1
    }

    /// Says that `arg` is a view of `memory`, with these values for the `?`s in its offset, sizes and strides.
    pub fn bind_argument(&mut self, c: &Code, arg: Value, memory: Value, dynamic: &[Value]) {
        let ty = c.ty(arg);
        let mut dynamic = dynamic.iter().copied();
        let (strides, offset) = strides_and_offset(ty).unwrap_or_default();
        let numbers = [
            &[self.add_buffer(memory), offset],
            ty.shape().unwrap_or_default(),
            &strides,
        ]
        .concat();
        let value = |number: i64| {
            (number == DYNAMIC)
                .then(|| dynamic.next())
                .flatten()
                .unwrap_or_else(|| c.index(number))
        };
        self.expander
            .bind(arg, &Values::from_iter(numbers.into_iter().map(value)));
    }

    /// Gives memory to `arg`, a workgroup or a private attribution.
    pub fn bind_attribution(&mut self, c: &Code, arg: Value, storage: StorageClass) -> Result {
        let loc = c.ir().current_loc();
        let view = self
            .new_buffer(c, c.ty(arg), &[], storage)
            .map_err(|fault| Error::new(loc, format!("an attribution {fault}")))?;
        self.expander.bind(arg, &view.parts());
        Ok(())
    }

    /// Rewrites `ops`, which are the kernel's own, in pre-order.
    pub fn run(mut self, ir: &mut Ir, ops: &[Op]) -> Result {
        let c = Code::new(ir);
        for &op in ops {
            let kind = c.ir().op(op).kind();
            let loc = c.ir().op(op).loc();
            c.edit().set_current_loc(loc);
            let view = if kind == memref::GetGlobal {
                self.global(&c, op)
            } else if kind == arith::Constant && c.result_type(op).is_tensor() {
                let ty = c.result_type(op);
                let ty = Type::memref(
                    ty.shape().unwrap_or_default(),
                    ty.element_or_self(),
                    None,
                    None,
                );
                let contents = c
                    .attr(op, "value")
                    .filter(|value| value.is_dense())
                    .ok_or("has no dense elements".into());
                contents
                    .and_then(|contents| self.table(&c, ty, Some(contents), StorageClass::Function))
            } else if kind == memref::Alloc || kind == memref::Alloca {
                let ty = c.result_type(op);
                let sizes = Values::from_slice(c.ir().op(op).group("dynamicSizes"));
                self.new_buffer(
                    &c,
                    ty,
                    &sizes,
                    local_storage(ty).unwrap_or(StorageClass::Function),
                )
            } else {
                continue;
            };
            self.allocated
                .insert(op, view.map_err(|fault| c.ir().op(op).error(fault))?);
        }
        std::mem::take(&mut self.expander).run(ir, ops, &mut self)
    }

    /// Allocates, at the insertion point, a memref of type `ty`. The error completes a sentence about its owner.
    fn new_buffer(
        &mut self,
        c: &Code,
        ty: Type,
        dynamic: &[Value],
        storage: StorageClass,
    ) -> std::result::Result<View, String> {
        let mut dynamic = dynamic
            .iter()
            .map(|&size| c.known(size).filter(|&size| size >= 0));
        let size = |&size: &i64| {
            if size == DYNAMIC {
                dynamic.next().flatten()
            } else {
                Some(size)
            }
        };
        let shape: Option<Vec<_>> = ty.shape().unwrap_or_default().iter().map(size).collect();
        let unknown = || {
            format!(
                "makes a {ty}, but a kernel's own memory must have a size and a layout that are known when it is compiled"
            )
        };
        let element = ty.element_or_self();
        let shape = shape.ok_or_else(unknown)?;
        let (strides, offset) =
            strides_and_offset(Type::memref(&shape, element, ty.layout(), None))
                .ok_or_else(unknown)?;
        let reach = |last: i64, (&size, &stride): (&i64, &i64)| {
            last.checked_add(
                (size - 1)
                    .max(0)
                    .checked_mul(stride)
                    .filter(|_| stride >= 0)?,
            )
        };
        let last = shape
            .iter()
            .zip(&strides)
            .try_fold(offset, reach)
            .filter(|_| offset >= 0)
            .ok_or_else(unknown)?;
        let length = last
            .saturating_add(1)
            .saturating_mul(lane_count(element) as i64);
        let flat = Type::memref(
            &[length],
            element.element_or_self(),
            None,
            Some(storage.attr()),
        );
        let buffer = self.add_buffer(allocate(
            c,
            if storage == StorageClass::Workgroup {
                memref::Alloc
            } else {
                memref::Alloca
            },
            flat,
        ));
        Ok(View::from_parts(&Values::from_iter(
            [&[buffer, offset], &shape[..], &strides]
                .concat()
                .into_iter()
                .map(|number| c.index(number)),
        )))
    }

    /// The memory of the global that `op` gets: workgroup memory, or each thread's own copy of a constant.
    fn global(&mut self, c: &Code, op: Op) -> std::result::Result<View, String> {
        let found = self
            .symbols
            .lookup(c.ir().op(op), c.attr(op, "name").ok_or("has no name")?)
            .map(|global| global.id);
        let global = found.ok_or("names no global")?;
        let ty = c.result_type(op);
        if let Some(view) = self.allocated.get(&global) {
            return Ok(view.clone());
        }
        let contents = c
            .attr(global, "initial_value")
            .filter(|value| value.is_dense());
        let storage =
            match (local_storage(ty), contents) {
                (Some(StorageClass::Workgroup), Some(_)) => {
                    return Err("gets workgroup memory with initial values, which it cannot have".into());
                }
                (Some(storage), _) => storage,
                (None, Some(_)) if c.attr(global, "constant").is_some() => StorageClass::Function,
                _ => return Err(
                    "gets a global that is neither constant nor workgroup or private memory; pass it as an argument"
                        .into(),
                ),
            };
        let view = self.table(c, ty, contents, storage)?;
        self.allocated.insert(global, view.clone());
        Ok(view)
    }

    /// Allocates a memref of type `ty`, and fills it with `contents`.
    fn table(
        &mut self,
        c: &Code,
        ty: Type,
        contents: Option<Attr>,
        storage: StorageClass,
    ) -> std::result::Result<View, String> {
        let view = self.new_buffer(c, ty, &[], storage)?;
        let count = contents.map_or(0, |contents| contents.element_bits().len());
        if count > MAX_TABLE_ELEMENTS {
            return Err(format!(
                "is a constant of more than {MAX_TABLE_ELEMENTS} elements; pass it as an argument"
            ));
        }
        for (index, element) in (0..count)
            .filter_map(|index| Some((index, contents.and_then(|all: Attr| all.element(index))?)))
        {
            let position = spv_source::vector::delinearize(index, ty.shape().unwrap_or_default());
            let at = view.position(
                c,
                &Values::from_iter(position.into_iter().map(|index| c.index(index))),
            );
            c.store(
                c.constant(element),
                self.buffers[self.buffers.len() - 1],
                &[at],
            );
        }
        Ok(view)
    }
}

impl Expansion for Flattener<'_> {
    fn parts(&self, ty: Type) -> Option<Types> {
        is_viewed(ty).then(|| Types::from_elem(Type::INDEX, 2 + 2 * ty.rank().unwrap_or(0)))
    }

    fn rewrite(&mut self, c: &Code, op: Op, operands: &[Values]) -> Result<Values> {
        let is_unranked = |ty: Type| is_viewed(ty) && ty.rank().is_none();
        if c.ir().op(op).result_types().any(is_unranked) {
            return Err(c
                .ir()
                .op(op)
                .error("makes a memref without a rank, which a kernel cannot have"));
        }
        let rewritten = self
            .allocated
            .get(&op)
            .map(View::parts)
            .or_else(|| views::rewrite(c, op, operands));
        rewritten
            .or_else(|| access::rewrite(c, &self.buffers, op, operands))
            .ok_or_else(|| unsupported(c, op, "flatten its memrefs"))
    }
}
