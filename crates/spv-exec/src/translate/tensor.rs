//! The ops on tensors. A tensor is a view of memory that is never written again, so an update starts with a copy.

use rustc_hash::FxHashSet;
use spv_ir::{Block, DYNAMIC, Type};
use spv_reflect::View;
use spv_source::bufferization::AllocTensorOp;
use spv_source::memref::{Slice, reassociation};
use spv_source::tensor;
use spv_source::tensor::{ConcatOp, ExpandShapeOp, IndexedOp, PadOp, SliceOp, shape};

use super::views::{collapse, expand, subview};
use super::{Translator, cannot_run, constant_bits};
use crate::code::{Context, Reg};
use crate::memory::{Element, points};
use crate::value::{Fallible, Lane, require};

/// The bytes of new tensors after which those that no register refers to are freed.
const COLLECTION_BYTES: usize = 1 << 24;

/// Makes the tensors of one op.
#[derive(Clone, Copy)]
pub(super) struct Maker {
    site: spv_ir::Op,
    pub element: Element,
}

impl Maker {
    /// A tensor whose elements are yet to be written.
    pub fn blank(self, cx: &mut Context, shape: &[i64]) -> Fallible<View> {
        require!(
            shape.iter().all(|&size| size >= 0),
            "makes a tensor of shape {shape:?}"
        );
        let mut strides = vec![0; shape.len()];
        let mut count = 1i64;
        for (stride, &size) in strides.iter_mut().zip(shape).rev() {
            *stride = count;
            count = count.saturating_mul(size);
        }
        let bytes = count as u128 * self.element.bytes() as u128;
        let memory = cx.shared.heap.allocate(bytes, self.site)?;
        cx.local.tensors.push(memory);
        cx.local.new_tensor_bytes += bytes as usize + size_of::<View>();
        Ok(View {
            memory,
            offset: 0,
            shape: shape.to_vec(),
            strides,
        })
    }

    /// A copy of `source` without gaps.
    pub fn copy(self, cx: &mut Context, source: &View) -> Fallible<View> {
        let copy = self.blank(cx, &source.shape)?;
        cx.shared.heap.copy(source, &copy, self.element)?;
        Ok(copy)
    }

    /// Copies one element, defined or not.
    pub fn transfer(
        self,
        cx: &mut Context,
        (source, from): (&View, &[i64]),
        (target, to): (&View, &[i64]),
    ) -> Fallible {
        cx.shared.heap.copy(
            &element_of(source, from)?,
            &element_of(target, to)?,
            self.element,
        )
    }
}

pub(super) fn contains(view: &View, point: &[i64]) -> bool {
    view.shape
        .iter()
        .zip(point)
        .all(|(&size, index)| (0..size).contains(index))
}

/// The view of the one element at `point`.
pub(super) fn element_of(view: &View, point: &[i64]) -> Fallible<View> {
    require!(
        contains(view, point),
        "is out of bounds: index {point:?} in a tensor of shape {:?}",
        view.shape
    );
    let offset = view.offset
        + point
            .iter()
            .zip(&view.strides)
            .map(|(index, stride)| index * stride)
            .sum::<i64>();
    Ok(View {
        memory: view.memory,
        offset,
        shape: Vec::new(),
        strides: Vec::new(),
    })
}

/// The integer at `point` of a tensor of them.
fn read_index(cx: &mut Context, view: &View, point: &[i64], element: Element) -> Fallible<i64> {
    let mut lane = [Lane::default()];
    cx.shared.heap.read(
        (view.memory, element_of(view, point)?.offset),
        element,
        &mut lane,
    )?;
    Ok(element.format.signed(lane[0].bits))
}

fn check_shape(view: &View, ty: Type) -> Fallible {
    let agrees = |(&stated, &found): (&i64, &i64)| stated == DYNAMIC || stated == found;
    let fits = ty.shape().is_none_or(|stated| {
        stated.len() == view.shape.len() && stated.iter().zip(&view.shape).all(agrees)
    });
    require!(fits, "takes a tensor of shape {:?} for a {ty}", view.shape);
    Ok(())
}

impl Translator<'_, '_> {
    pub(super) fn maker(&self, ty: Type) -> Fallible<Maker> {
        Ok(Maker {
            site: self.op.id,
            element: self.element(ty)?,
        })
    }

    /// Frees, from time to time, the tensors that were made in this call and that no register of it refers to.
    pub(super) fn collect_tensors(&mut self) -> Fallible {
        let mark = self
            .earlier_tensors
            .unwrap_or_else(|| self.constant(u64::MAX));
        self.earlier_tensors = Some(mark);
        self.act(move |cx| {
            let earlier = cx[mark].bits.min(cx.local.tensors.len() as u64);
            cx[mark].bits = earlier;
            if cx.local.new_tensor_bytes < COLLECTION_BYTES.max(size_of_val(cx.frame)) {
                return Ok(());
            }
            let held = FxHashSet::from_iter(cx.frame.iter().map(|lane| lane.bits as usize));
            for memory in cx
                .local
                .tensors
                .extract_if(earlier as usize.., |memory| !held.contains(memory))
            {
                cx.shared.heap.free(memory);
            }
            cx.local.new_tensor_bytes = 0;
            Ok(())
        })
    }

    /// Puts in `result` the tensor of type `ty` that `make` gives.
    pub(super) fn make(
        &mut self,
        result: Reg,
        ty: Type,
        make: impl Fn(&mut Context, Maker) -> Fallible<View> + 'static,
    ) -> Fallible {
        let maker = self.maker(ty)?;
        self.act(move |cx| {
            let view = make(cx, maker)?;
            check_shape(&view, ty)?;
            require!(
                crate::memory::Descriptor::lanes(view.shape.len()) <= result.len,
                "makes a tensor of too many dimensions"
            );
            cx.set_view(result, &view);
            Ok(())
        })
    }

    pub(super) fn copy_tensor(&mut self, source: Reg, result: Reg, ty: Type) -> Fallible {
        self.make(result, ty, move |cx, maker| {
            maker.copy(cx, &cx.memref(source).view()?)
        })
    }

    /// Puts in `result` a blank tensor of type `ty`, whose dynamic sizes are in `sizes`.
    fn blank(&mut self, result: Reg, ty: Type, sizes: &[Reg]) -> Fallible {
        let mut given = sizes.iter().copied();
        let size = |&size: &i64| {
            if size == DYNAMIC {
                given.next()
            } else {
                Some(self.index_constant(size))
            }
        };
        let sizes = Vec::from_iter(shape(ty).iter().filter_map(size));
        self.make(result, ty, move |cx, maker| {
            maker.blank(cx, &cx.indices(&sizes)?)
        })
    }

    /// Repeats `body` for the indices of each element of `tensor`.
    fn each_element(
        &mut self,
        tensor: Reg,
        ty: Type,
        body: &mut dyn FnMut(&mut Self, &[Reg]) -> Fallible,
    ) -> Fallible {
        let ranges =
            Vec::from_iter((0..ty.rank().map_or_else(cannot_run, Ok)?).map(|_| self.temporary(1)));
        let targets = ranges.clone();
        self.act(move |cx| {
            for (&range, size) in targets.iter().zip(cx.memref(tensor).view()?.shape) {
                cx.set_index(range, size);
            }
            Ok(())
        })?;
        self.each_point(&ranges, body)
    }

    /// Stores at `indices` of `result` what the body of the op yields for them.
    fn generate_element(
        &mut self,
        body: Block,
        result: Reg,
        element: Element,
        indices: &[Reg],
    ) -> Fallible {
        let arguments = self.regs(self.op.ir.args(body))?;
        self.assign(&arguments, indices)?;
        let value = self.temporary(element.lanes);
        self.yielding(self.op.region(0), &[value])?;
        self.move_element(true, result, element, indices.to_vec(), value)
    }

    /// An `arith.constant`, whose memory is made once.
    pub(super) fn tensor_constant(&mut self, result: Reg) -> Fallible {
        let site = self.op.id;
        let ty = self.op.result_type(0);
        let elements = self.op.required("value");
        self.make(result, ty, move |cx, maker| {
            if let Some(known) = cx.shared.globals.get(&(site, 0)) {
                return Ok(known.clone());
            }
            let view = maker.blank(cx, shape(ty))?;
            cx.local.tensors.pop();
            let mut lanes =
                constant_bits(elements)?.map(|bits| Lane::from(maker.element.format.wrap(bits)));
            let mut element = Vec::new();
            for position in 0..shape(ty).iter().product() {
                element.splice(.., lanes.by_ref().take(maker.element.lanes));
                cx.shared
                    .heap
                    .write((view.memory, position), maker.element, &element)?;
            }
            cx.shared.globals.insert((site, 0), view.clone());
            Ok(view)
        })
    }

    /// An op of arith or math on tensors.
    pub(super) fn elementwise_on_tensors(
        &mut self,
        name: &str,
        operands: &[Reg],
        results: &[Reg],
    ) -> Fallible {
        let op = self.op;
        if name == "select" && !op.operand_type(0).is_tensor() {
            return self.elementwise(name, operands, results);
        }
        let tensors = operands.to_vec();
        for (&result, ty) in results.iter().zip(op.result_types()) {
            let tensors = tensors.clone();
            self.make(result, ty, move |cx, maker| {
                let shape = cx.memref(tensors[0]).view()?.shape;
                for &other in &tensors {
                    let other = cx.memref(other).view()?.shape;
                    require!(
                        other == shape,
                        "takes tensors of the shapes {shape:?} and {other:?}"
                    );
                }
                maker.blank(cx, &shape)
            })?;
        }
        self.each_element(operands[0], op.operand_type(0), &mut |this, indices| {
            let mut scalars = Vec::new();
            for (&operand, ty) in operands.iter().zip(op.operand_types()) {
                let element = this.element(ty)?;
                scalars.push(this.temporary(element.lanes));
                this.move_element(
                    false,
                    operand,
                    element,
                    indices.to_vec(),
                    scalars[scalars.len() - 1],
                )?;
            }
            let elements = op
                .result_types()
                .map(|ty| this.element(ty))
                .collect::<Fallible<Vec<_>>>()?;
            let values =
                Vec::from_iter(elements.iter().map(|element| this.temporary(element.lanes)));
            this.elementwise(name, &scalars, &values)?;
            for ((&result, element), value) in results.iter().zip(elements).zip(values) {
                this.move_element(true, result, element, indices.to_vec(), value)?;
            }
            Ok(())
        })
    }

    /// An op of the tensor dialect.
    pub(super) fn tensor(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        let op = self.op;
        if name == "parallel_insert_slice" {
            return cannot_run();
        }
        let result = results[0];
        let ty = op.result_type(0);
        match name {
            "dim" | "rank" => self.view(name, operands, results),
            "extract" => {
                let extract = tensor::ExtractOp::new(op);
                self.access(extract.tensor(), self.operands(extract.indices()), None)
            }
            "empty" => self.blank(result, ty, operands),
            "cast" | "bitcast" => {
                let source = operands[0];
                self.make(result, ty, move |cx, _| cx.memref(source).view())
            }
            "splat" => {
                let element = self.element(ty)?;
                self.blank(result, ty, &operands[1..])?;
                self.each_element(result, ty, &mut |this, indices| {
                    this.move_element(true, result, element, indices.to_vec(), operands[0])
                })
            }
            "from_elements" => {
                let elements = operands.to_vec();
                self.make(result, ty, move |cx, maker| {
                    let view = maker.blank(cx, shape(ty))?;
                    for (position, &value) in (0..).zip(&elements) {
                        cx.move_lanes(true, (view.memory, position), maker.element, value)?;
                    }
                    Ok(view)
                })
            }
            "generate" => {
                let element = self.element(ty)?;
                let body = op.entry(0).map_or_else(cannot_run, Ok)?;
                self.blank(result, ty, operands)?;
                self.each_element(result, ty, &mut |this, indices| {
                    this.generate_element(body, result, element, indices)
                })
            }
            "insert" => {
                let insert = tensor::InsertOp::new(op);
                self.copy_tensor(self.operand(insert.dest()), result, ty)?;
                let indices = self.operands(insert.indices());
                self.move_element(
                    true,
                    result,
                    self.element(ty)?,
                    indices,
                    self.operand(insert.scalar()),
                )
            }
            "extract_slice" => {
                let part = self.slice()?;
                let source = self.operand(SliceOp::new(op).source());
                self.make(result, ty, move |cx, _| part(cx, source))
            }
            "insert_slice" => {
                let insert = SliceOp::new(op);
                let dest = insert.dest().map_or_else(cannot_run, Ok)?;
                self.copy_tensor(self.operand(dest), result, ty)?;
                self.insert_slice(self.operand(insert.source()), result)
            }
            "collapse_shape" | "expand_shape" | "reshape" => self.reshape_tensor(operands, result),
            "pad" => self.pad(self.operand(PadOp::new(op).source()), result),
            "concat" => self.concat(operands.to_vec(), result),
            "gather" | "scatter" => self.indexed(result),
            _ => cannot_run(),
        }
    }

    /// What gives the slice that the op names, of a tensor in a register.
    fn slice(&mut self) -> Fallible<impl Fn(&Context, Reg) -> Fallible<View> + use<>> {
        let slice = Slice::of(self.op);
        let kept = SliceOp::new(self.op)
            .kept_dimensions()
            .map_or_else(cannot_run, Ok)?;
        let offsets = self.mixed(&slice.offsets)?;
        let sizes = self.mixed(&slice.sizes)?;
        let strides = self.mixed(&slice.strides)?;
        Ok(move |cx: &Context, whole: Reg| {
            subview(
                cx.memref(whole).view()?,
                [
                    &cx.indices(&offsets)?,
                    &cx.indices(&sizes)?,
                    &cx.indices(&strides)?,
                ],
                &kept,
            )
        })
    }

    /// Writes `source` to the slice that the op names of `target`, which is still being made.
    pub(super) fn insert_slice(&mut self, source: Reg, target: Reg) -> Fallible {
        let part = self.slice()?;
        let element = self.element_of(SliceOp::new(self.op).source())?;
        self.act(move |cx| {
            let from = cx.memref(source).view()?;
            let to = part(cx, target)?;
            cx.shared.heap.copy(&from, &to, element)
        })
    }

    fn reshape_tensor(&mut self, operands: &[Reg], result: Reg) -> Fallible {
        let op = self.op;
        let source = operands[0];
        let ty = op.result_type(0);
        if let Some(reshape) = tensor::ReshapeOp::of(op) {
            let list = self.operand(reshape.shape());
            let entry = self.element_of(reshape.shape())?;
            return self.make(result, ty, move |cx, maker| {
                let list = cx.memref(list).view()?;
                let sizes = points(&list.shape)
                    .map(|at| read_index(cx, &list, &at, entry))
                    .collect::<Fallible<Vec<_>>>()?;
                let copy = maker.copy(cx, &cx.memref(source).view()?)?;
                let all = |rank| [Vec::from_iter(0..rank)];
                let flat = collapse(copy.clone(), &all(copy.shape.len()))?;
                expand(flat, &all(sizes.len()), sizes)
            });
        }
        let groups = reassociation(op);
        let sizes = ExpandShapeOp::of(op)
            .map(|expand| self.mixed(&expand.sizes()))
            .transpose()?;
        self.make(result, ty, move |cx, maker| {
            let view = cx.memref(source).view()?;
            match &sizes {
                Some(sizes) => expand(view, &groups, cx.indices(sizes)?.to_vec()),
                None => collapse(view.clone(), &groups)
                    .or_else(|_| collapse(maker.copy(cx, &view)?, &groups)),
            }
        })
    }

    fn pad(&mut self, source: Reg, result: Reg) -> Fallible {
        let pad = PadOp::new(self.op);
        let ty = pad.result_type(0);
        let maker = self.maker(ty)?;
        let [low, high] = pad.widths();
        let low = self.mixed(&low)?;
        let borders = [low.clone(), self.mixed(&high)?];
        self.make(result, ty, move |cx, maker| {
            let mut shape = cx.memref(source).view()?.shape;
            for border in &borders {
                for (size, width) in shape.iter_mut().zip(cx.indices(border)?) {
                    *size = size.saturating_add(width);
                }
            }
            maker.blank(cx, &shape)
        })?;
        let is_inside = self.temporary(1);
        self.each_element(result, ty, &mut |this, indices| {
            let lists = [indices.to_vec(), low.clone()];
            this.act(move |cx| {
                let point = cx.indices(&lists[0])?;
                let shifted = Vec::from_iter(
                    point
                        .iter()
                        .zip(cx.indices(&lists[1])?)
                        .map(|(index, low)| index.saturating_sub(low)),
                );
                let from = cx.memref(source).view()?;
                cx[is_inside] = u64::from(contains(&from, &shifted)).into();
                if !contains(&from, &shifted) {
                    return Ok(());
                }
                maker.transfer(cx, (&from, &shifted), (&cx.memref(result).view()?, &point))
            })?;
            this.choose(is_inside, &[0], &mut |this, arm| match arm {
                0 => Ok(()),
                _ => this.generate_element(pad.body(), result, maker.element, indices),
            })
        })
    }

    fn concat(&mut self, inputs: Vec<Reg>, result: Reg) -> Fallible {
        let joined = ConcatOp::new(self.op).dim() as usize;
        self.make(result, self.op.result_type(0), move |cx, maker| {
            let parts = inputs
                .iter()
                .map(|&input| cx.memref(input).view())
                .collect::<Fallible<Vec<_>>>()?;
            let mut shape = parts[0].shape.clone();
            shape[joined] = parts.iter().map(|part| part.shape[joined]).sum();
            let whole = maker.blank(cx, &shape)?;
            let mut window = whole.clone();
            for part in parts {
                window.shape[joined] = part.shape[joined];
                cx.shared.heap.copy(&part, &window, maker.element)?;
                window.offset += part.shape[joined] * window.strides[joined];
            }
            Ok(whole)
        })
    }

    /// A gather or a scatter.
    fn indexed(&mut self, result: Reg) -> Fallible {
        let op = IndexedOp::new(self.op);
        let selected = op.dimensions();
        let gathers = op.dest().is_none();
        let source = self.operand(op.source());
        let whole = self.operand(op.dest().unwrap_or(op.source()));
        let coordinates = self.operand(op.indices());
        let entry = self.element(op.ir.ty(op.indices()))?;
        let ty = op.result_type(0);
        self.make(result, ty, move |cx, maker| {
            let coordinates = cx.memref(coordinates).view()?;
            let batch = &coordinates.shape[..coordinates.shape.len() - 1];
            let mut whole = cx.memref(whole).view()?;
            let free = Vec::from_iter((0..whole.shape.len()).filter(|at| !selected.contains(at)));
            let part = if gathers {
                let keeps_units = shape(ty).len() == batch.len() + whole.shape.len();
                let size = |at| {
                    if free.contains(&at) {
                        Some(whole.shape[at])
                    } else {
                        keeps_units.then_some(1)
                    }
                };
                maker.blank(
                    cx,
                    &Vec::from_iter(
                        batch
                            .iter()
                            .copied()
                            .chain((0..whole.shape.len()).filter_map(size)),
                    ),
                )?
            } else {
                whole = maker.copy(cx, &whole)?;
                cx.memref(source).view()?
            };
            for point in points(&part.shape) {
                let (which, rest) = point.split_at(batch.len());
                let mut place = vec![0; whole.shape.len()];
                for (number, &at) in free.iter().enumerate() {
                    place[at] = rest[if rest.len() == free.len() { number } else { at }];
                }
                for (number, &at) in (0..).zip(&selected) {
                    place[at] = read_index(cx, &coordinates, &[which, &[number]].concat(), entry)?;
                }
                let [from, to] = if gathers {
                    [(&whole, &place), (&part, &point)]
                } else {
                    [(&part, &point), (&whole, &place)]
                };
                maker.transfer(cx, (from.0, from.1), (to.0, to.1))?;
            }
            Ok(if gathers { part } else { whole })
        })
    }

    /// An op of the bufferization dialect. Each is a copy, since memrefs change and tensors do not.
    pub(super) fn bufferization(
        &mut self,
        name: &str,
        operands: &[Reg],
        results: &[Reg],
    ) -> Fallible {
        let op = self.op;
        let &[result] = results else {
            return self.copy_memory(op.group("source")[0], op.group("dest")[0]);
        };
        let ty = op.result_type(0);
        match AllocTensorOp::of(op) {
            Some(alloc) if alloc.copy().is_none() => self.blank(result, ty, operands),
            _ if ty.is_tensor() => self.copy_tensor(operands[0], result, ty),
            _ => {
                let source = operands[0];
                let maker = self.maker(ty)?;
                let is_freeable = name == "clone";
                self.act(move |cx| {
                    let copy = maker.copy(cx, &cx.memref(source).view()?)?;
                    cx.local.tensors.pop();
                    cx.shared
                        .freeable
                        .extend(is_freeable.then_some(copy.memory));
                    crate::memory::check_type(&copy, ty)?;
                    cx.set_view(result, &copy);
                    Ok(())
                })
            }
        }
    }
}
