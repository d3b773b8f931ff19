//! The ops that allocate, read and write memory.

use spv_ir::{Attr, DYNAMIC, Op, OpRef, Type, Value, strides_and_offset};
use spv_reflect::View;
use spv_source::memref::{AccessOp, AtomicRmwOp, CopyOp, GlobalOp};
use spv_source::vector::{TransferOp, shape, transfer_dimensions};

use super::vector::linear;
use super::{Translator, case_name, constant_bits};
use crate::code::{Context, Indices, Local, Reg, Shared, Statics, write_view};
use crate::memory::{Element, points, positions};
use crate::rows::Row;
use crate::scalar;
use crate::value::{Fallible, require, unsupported};

/// Who shares a memory, and so how long it lives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// Until it is freed.
    Heap,
    Stack,
    Thread,
    Block,
    Program,
}

/// The extent that the memory space of `ty` asks for, in any dialect's spelling.
fn extent_of_space(ty: Type) -> Option<Extent> {
    let space = ty.memory_space()?;
    match (case_name(space), space.as_i64()) {
        (Some("workgroup" | "Workgroup"), _) | (None, Some(3)) => Some(Extent::Block),
        (Some("private" | "Private" | "Function"), _) | (None, Some(5 | 6)) => Some(Extent::Thread),
        _ => None,
    }
}

/// Everything about an allocation but its dynamic sizes.
struct Allocation {
    site: Op,
    element: Element,
    /// The layout that the type states.
    layout: View,
    initial: Option<Attr>,
    is_constant: bool,
}

impl Allocation {
    /// `given` has the dynamic sizes, and then any symbols of the layout: its offset and its strides.
    fn run(&self, cx: &mut Context, given: Indices) -> Fallible<View> {
        let mut view = self.layout.clone();
        let mut given = given.into_iter();
        let numbers = view
            .shape
            .iter_mut()
            .chain([&mut view.offset])
            .chain(&mut view.strides);
        for (number, given) in numbers.filter(|number| **number == DYNAMIC).zip(&mut given) {
            *number = given;
        }
        require!(
            view.shape.iter().all(|&size| size >= 0),
            "allocates the shape {:?}",
            view.shape
        );
        let mut reach = 1i64;
        for (stride, &size) in view.strides.iter_mut().zip(&view.shape).rev() {
            *stride = if *stride == DYNAMIC { reach } else { *stride };
            reach = stride.saturating_mul(size);
        }
        view.offset = view.offset.max(0);
        let count = view
            .span()
            .ok_or_else(|| format!("allocates the shape {:?}, whose size overflows", view.shape))?
            .end;
        let heap = &mut cx.shared.heap;
        view.memory = heap.allocate(
            count.max(0) as u128 * self.element.bytes() as u128,
            self.site,
        )?;
        if let Some(initial) = self.initial {
            let mut lanes =
                constant_bits(initial)?.map(|bits| self.element.format.wrap(bits).into());
            for position in positions(&view) {
                heap.write(
                    (view.memory, position),
                    self.element,
                    &Vec::from_iter(lanes.by_ref().take(self.element.lanes)),
                )?;
            }
        }
        heap.get(view.memory)?.is_constant = self.is_constant;
        Ok(view)
    }
}

fn statics<'c>(
    shared: &'c mut Shared,
    local: &'c mut Local,
    extent: Extent,
) -> Option<&'c mut Statics> {
    match (extent, local.place) {
        (Extent::Block, Some(_)) => Some(&mut shared.workgroup),
        (Extent::Thread, _) => Some(&mut local.private),
        (Extent::Program, _) => Some(&mut shared.globals),
        _ => None,
    }
}

/// One element of a vector access: how far it lies from the indices, and its lanes.
struct Piece {
    offsets: Vec<i64>,
    lanes: Reg,
    mask: Option<Reg>,
}

/// The lanes of all `pieces`, if those are neighbours along the last dimension and have no mask.
fn as_row(pieces: &[Piece]) -> Option<Reg> {
    let Reg { start, len } = pieces.first()?.lanes;
    let is_in_row = |(at, piece): (usize, &Piece)| match piece.offsets.split_last() {
        Some((&last, others)) => {
            last == at as i64
                && others.iter().all(|&offset| offset == 0)
                && piece.mask.is_none()
                && piece.lanes.start == start + at * len
        }
        None => false,
    };
    pieces.iter().enumerate().all(is_in_row).then_some(Reg {
        start,
        len: len * pieces.len(),
    })
}

impl Translator<'_, '_> {
    pub(super) fn memref(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        let op = self.op;
        match name {
            "alloc" | "alloca" => {
                let ty = op.result_type(0);
                let in_kernel = op
                    .ancestors()
                    .any(|outer| matches!(outer.kind().name(), "gpu.module" | "gpu.launch"));
                let usual = if name == "alloc" {
                    Extent::Heap
                } else {
                    Extent::Stack
                };
                let extent = extent_of_space(ty)
                    .filter(|&extent| extent == Extent::Block && in_kernel)
                    .unwrap_or(usual);
                self.allocate(op, ty, extent, operands.to_vec(), results[0])
            }
            "get_global" => {
                let global = self.symbol("name")?;
                let ty = op.result_type(0);
                self.allocate(
                    global,
                    ty,
                    extent_of_space(ty).unwrap_or(Extent::Program),
                    Vec::new(),
                    results[0],
                )
            }
            "global" | "prefetch" => Ok(()),
            "distinct_objects" => self.assign(results, operands),
            "alloca_scope" => self.scoped(&mut |this| this.yielding(op.region(0), results)),
            "view" | "transpose" | "reshape" => self.reinterpret(name, operands, results),
            "realloc" => self.reallocate(operands, results[0]),
            "dealloc" => self.free(op.group("memref")[0]),
            "copy" => {
                let copy = CopyOp::new(op);
                self.copy_memory(copy.source(), copy.target())
            }
            "load" | "store" => {
                let access = AccessOp::new(op);
                self.access(
                    access.memref(),
                    self.operands(access.indices()),
                    access.value(),
                )
            }
            "atomic_rmw" => {
                let update = AtomicRmwOp::new(op);
                let format = self.element_of(update.memref())?.format;
                let operation = scalar::named(update.kind_of_update().name(), format)?;
                self.move_atomically(false, results[0])?;
                let new = self.compute(operation, results[0], self.operand(update.value()))?;
                self.move_atomically(true, new)
            }
            "generic_atomic_rmw" => {
                let new = self.temporary(1);
                let old = self.arguments(op.region(0))?[0];
                self.move_atomically(false, old)?;
                self.yielding(op.region(0), &[new])?;
                self.move_atomically(true, new)?;
                self.assign(results, &[old])
            }
            _ => self.view(name, operands, results),
        }
    }

    /// Allocates a memref of type `ty`. Where threads or runs share it, `site` tells it from others.
    pub(super) fn allocate(
        &mut self,
        site: OpRef,
        ty: Type,
        extent: Extent,
        sizes: Vec<Reg>,
        result: Reg,
    ) -> Fallible {
        let (strides, offset) = strides_and_offset(ty).ok_or_else(|| unsupported(ty))?;
        let global = GlobalOp::of(site);
        let allocation = Allocation {
            site: site.id,
            element: self.element(ty)?,
            layout: View {
                memory: 0,
                offset,
                shape: ty.shape().unwrap_or_default().to_vec(),
                strides,
            },
            initial: global
                .and_then(GlobalOp::initial_value)
                .filter(|value| !value.is_unit()),
            is_constant: global.is_some_and(GlobalOp::is_constant),
        };
        // The attributions of one kernel share their op, so they are told apart by their registers.
        let key = (
            site.id,
            if site.regions().is_empty() {
                0
            } else {
                result.start
            },
        );
        let action = move |cx: &mut Context| {
            if let Some(view) =
                statics(cx.shared, cx.local, extent).and_then(|known| known.get(&key))
            {
                write_view(cx.frame, result, view);
                return Ok(());
            }
            let view = allocation.run(cx, cx.indices(&sizes)?)?;
            if let Some(known) = statics(cx.shared, cx.local, extent) {
                known.insert(key, view.clone());
            }
            match extent {
                Extent::Stack => cx.local.allocas.push(view.memory),
                Extent::Heap => _ = cx.shared.freeable.insert(view.memory),
                Extent::Program if cx.shared.is_worker && !allocation.is_constant => {
                    return Err("makes a global that all blocks share".into());
                }
                Extent::Block | Extent::Program if cx.local.place.is_some() => {
                    cx.shared
                        .heap
                        .watch(view.memory, allocation.element.format.bytes());
                }
                _ => {}
            }
            cx.set_view(result, &view);
            Ok(())
        };
        match extent {
            Extent::Block | Extent::Program => self.act_once(result, action),
            _ => self.act(action),
        }
    }

    pub(super) fn free(&mut self, memref: Value) -> Fallible {
        let is_workgroup = extent_of_space(self.op.ir.ty(memref)) == Some(Extent::Block);
        let memref = self.operand(memref);
        self.act(move |cx| {
            let memory = cx.memref(memref).memory()?;
            cx.shared.heap.get(memory)?;
            if cx.shared.freeable.remove(&memory) {
                cx.shared.heap.free(memory);
                return Ok(());
            }
            require!(is_workgroup, "frees memory that no alloc op returned");
            Ok(())
        })
    }

    pub(super) fn copy_memory(&mut self, source: Value, target: Value) -> Fallible {
        let element = self.element_of(source)?;
        let source = self.operand(source);
        let target = self.operand(target);
        self.act(move |cx| {
            let from = cx.memref(source).view()?;
            let to = cx.memref(target).view()?;
            cx.shared.heap.check_disjoint(&from, &to)?;
            cx.shared.heap.copy(&from, &to, element)
        })
    }

    pub(super) fn move_element(
        &mut self,
        stores: bool,
        memref: Reg,
        element: Element,
        indices: Vec<Reg>,
        value: Reg,
    ) -> Fallible {
        let row = Row {
            stores,
            memref,
            indices,
            element,
            count: 1,
            value,
        };
        self.act_on_row(row, move |cx, row| {
            let place = cx.memref(memref).locate(&cx.indices(&row.indices)?)?;
            cx.move_lanes(stores, place, element, value)
        })
    }

    /// One half of an atomic op. Its thread runs alone, so only the search for races needs to know.
    fn move_atomically(&mut self, stores: bool, value: Reg) -> Fallible {
        let access = AccessOp::new(self.op);
        let memref = self.operand(access.memref());
        let element = self.element(access.memref_type())?;
        self.function.has_atomics = true;
        let mark = |is_atomic| {
            move |cx: &mut Context| {
                cx.shared.heap.order.is_atomic = is_atomic;
                Ok(())
            }
        };
        self.act(mark(true))?;
        self.move_element(
            stores,
            memref,
            element,
            self.operands(access.indices()),
            value,
        )?;
        self.act(mark(false))
    }

    /// The register and the type of the value that the op has `stored`, or else of the one that it loads.
    pub(super) fn moved(&mut self, stored: Option<Value>) -> Fallible<(Reg, Type)> {
        let value = stored.unwrap_or_else(|| self.op.result(0));
        Ok((self.reg(value)?, self.op.ir.ty(value)))
    }

    /// A load or a store of one element, or of a vector of them along the last dimensions.
    pub(super) fn access(
        &mut self,
        array: Value,
        indices: Vec<Reg>,
        stored: Option<Value>,
    ) -> Fallible {
        let stores = stored.is_some();
        let (value, value_type) = self.moved(stored)?;
        let memref = self.operand(array);
        let element = self.element_of(array)?;
        if element.lanes == value.len {
            return self.move_element(stores, memref, element, indices, value);
        }
        let sizes = shape(value_type);
        let outer = indices
            .len()
            .checked_sub(sizes.len())
            .ok_or("moves a vector of a higher rank than its memref")?;
        require!(
            element.lanes == 1,
            "moves a vector that is not its memref's element"
        );
        let piece = |(at, point)| Piece {
            offsets: [vec![0; outer], point].concat(),
            lanes: value.lane(at),
            mask: None,
        };
        let pieces = points(sizes).enumerate().map(piece).collect();
        self.move_pieces(stores, (memref, element), indices, pieces, Vec::new(), None)
    }

    /// A transfer from or to `memref`, which is the op's base or a copy of it.
    pub(super) fn transfer(&mut self, memref: Reg) -> Fallible {
        let op = self.op;
        let transfer = TransferOp::new(op);
        let stores = transfer.value().is_some();
        let (value, value_type) = self.moved(transfer.value())?;
        let element = self.element(transfer.base_type())?;
        let indices = self.operands(transfer.indices());
        let mask = self.with_outer_mask(transfer.mask().map(|mask| self.operand(mask)))?;
        let padding = transfer.padding().map(|padding| self.operand(padding));
        let axes = transfer_dimensions(op);
        let sizes = &shape(value_type)[..axes.len()];
        require!(
            sizes.iter().product::<i64>() as usize * element.lanes == value.len,
            "regroups the lanes of its memref's elements"
        );
        // A mask has the dimensions that are not broadcast, in the memref's order.
        let mut masked = Vec::from_iter(
            axes.iter()
                .zip(sizes)
                .filter_map(|(&axis, &size)| Some((axis?, size))),
        );
        masked.sort_unstable();
        let (mask_axes, mask_shape): (Vec<_>, Vec<_>) = masked.into_iter().unzip();
        let pieces = Vec::from_iter(points(sizes).enumerate().map(|(at, point)| {
            let mut offsets = vec![0; indices.len()];
            for (axis, index) in axes.iter().zip(point) {
                if let Some(axis) = *axis {
                    offsets[axis] = index;
                }
            }
            let mask = mask.map(|mask| {
                mask.lane(linear(
                    mask_axes.iter().map(|&axis| offsets[axis]),
                    &mask_shape,
                ))
            });
            Piece {
                offsets,
                lanes: Reg {
                    start: value.start + at * element.lanes,
                    len: element.lanes,
                },
                mask,
            }
        }));
        let promised = transfer.in_bounds();
        let may_overrun =
            |at: &usize| promised.get(*at).and_then(|flag| flag.as_bool()) != Some(true);
        let clipped = (0..axes.len())
            .filter(may_overrun)
            .filter_map(|at| axes[at])
            .collect();
        self.move_pieces(stores, (memref, element), indices, pieces, clipped, padding)?;
        match self.outer_mask()?.zip(self.outer_passthru()?) {
            Some((mask, passthru)) => {
                let is_plain = axes.iter().all(Option::is_some) && axes.is_sorted();
                require!(is_plain, "has a passthru value, and a permutation");
                self.select(mask, [passthru, value], value)
            }
            None => Ok(()),
        }
    }

    /// Moves each piece that its mask allows, and that lies within the memref along the `clipped` dimensions.
    fn move_pieces(
        &mut self,
        stores: bool,
        (memref, element): (Reg, Element),
        indices: Vec<Reg>,
        pieces: Vec<Piece>,
        clipped: Vec<usize>,
        padding: Option<Reg>,
    ) -> Fallible {
        let row = as_row(&pieces).map(|value| Row {
            stores,
            memref,
            indices: indices.clone(),
            element,
            count: pieces.len(),
            value,
        });
        let piece_by_piece = move |cx: &mut Context| {
            let first = cx.indices(&indices)?;
            let view = cx.memref(memref).view()?;
            for Piece {
                offsets,
                lanes,
                mask,
            } in &pieces
            {
                let point = Indices::from_iter(
                    first
                        .iter()
                        .zip(offsets)
                        .map(|(index, &offset)| index.saturating_add(offset)),
                );
                if super::masks::is_on(cx, *mask)?
                    && clipped.iter().all(|&axis| point[axis] < view.shape[axis])
                {
                    cx.move_lanes(stores, cx.memref(memref).locate(&point)?, element, *lanes)?;
                } else if let Some(padding) = padding {
                    cx.frame.copy_within(padding.slots(), lanes.start);
                }
            }
            Ok(())
        };
        match row {
            Some(row) => self.act_on_row(row, move |cx, _| piece_by_piece(cx)),
            None => self.act(piece_by_piece),
        }
    }
}
