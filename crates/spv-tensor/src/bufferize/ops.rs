//! Bufferizing the ops that make, view, read and update tensors.

use spv_ir::{Attr, Op, OpRef, Result, Traits, Type, Value, Values};
use spv_source::bufferization::{self, AllocTensorOp, MaterializeOp, ToBufferOp, ToTensorOp};
use spv_source::linalg::Structured;
use spv_source::memref::{self, Slice};
use spv_source::mixed::{Mixed, MixedList};
use spv_source::tensor::{self, ExpandShapeOp, IndexedOp, SliceOp, shape};
use spv_source::{arith, vector};

use super::liveness::readers;
use super::{Buffer, Bufferizer, buffer_type, with_shape};
use crate::decompose::indexed_position;
use crate::{loops, sizes};

/// Whether `op` makes a tensor whose elements are undefined.
pub fn is_undefined(op: OpRef) -> bool {
    op.is(tensor::Empty) || AllocTensorOp::of(op).is_some_and(|alloc| alloc.copy().is_none())
}

impl Bufferizer<'_, '_> {
    /// Builds what the current op does on buffers. Returns false if the op is not one of those here.
    pub(super) fn data_op(&mut self) -> Result<bool> {
        let c = self.c;
        let op = self.op;
        let kind = c.ir().op(op).kind();
        let operands = Values::from(c.ir().op(op).operands());
        if let Some(form) = crate::structured::form(c, op) {
            self.structured(&form)?;
            return Ok(true);
        }
        let readers = [
            (tensor::Extract, memref::Load),
            (tensor::Dim, memref::Dim),
            (tensor::Rank, memref::Rank),
            (vector::TransferRead, kind),
            (vector::Gather, kind),
        ];
        if let Some(&(_, reader)) = readers.iter().find(|(old, _)| *old == kind) {
            let operands = [&[self.memref(operands[0])?], &operands[1..]].concat();
            let ty = c.result_type(op);
            let value = if reader == kind {
                c.results(c.like(op, &operands, &[ty]))[0]
            } else {
                c.create(reader, &operands, ty)
            };
            let old = c.results(op)[0];
            c.edit().replace_uses(old, value);
            return Ok(true);
        }
        let buffer = match kind {
            _ if kind == arith::Constant => self.constant()?,
            _ if kind == tensor::Empty => self.allocate(
                c.result_type(op),
                &sizes::with_operands(c.result_type(op), &operands),
            ),
            _ if kind == bufferization::AllocTensor => self.alloc_tensor()?,
            _ if kind == tensor::FromElements => self.list(&operands),
            _ if kind == tensor::Cast => {
                let source = self.buffer(operands[0])?;
                let ty = with_shape(c.ty(source.memref), c.result_type(op));
                Buffer {
                    memref: c.cast(memref::Cast, source.memref, ty),
                    is_source: false,
                    ..source
                }
            }
            _ if kind == tensor::CollapseShape || kind == tensor::ExpandShape => {
                self.reshape(operands[0])?
            }
            _ if kind == tensor::ExtractSlice => self.extract_slice(operands[0])?,
            _ if kind == tensor::InsertSlice => self.insert_slice(operands[0], operands[1])?,
            _ if kind == tensor::Insert || kind == vector::TransferWrite => {
                let dest = self.destination(operands[1], true, false)?;
                if kind == tensor::Insert {
                    self.store(operands[0], dest.memref, &operands[2..]);
                } else {
                    c.like(
                        op,
                        &[&[operands[0], dest.memref], &operands[2..]].concat(),
                        &[],
                    );
                }
                dest
            }
            _ if kind == tensor::Scatter => self.scatter()?,
            _ if kind == bufferization::ToTensor => self.snapshot()?,
            _ if kind == bufferization::ToBuffer => return self.expose().map(|()| true),
            _ if kind == bufferization::MaterializeInDestination => {
                return self.materialize().map(|()| true);
            }
            _ => return Ok(false),
        };
        self.bind(c.results(op)[0], buffer);
        Ok(true)
    }

    /// A constant lies in a global of the nearest symbol table, which equal ones share.
    fn constant(&mut self) -> Result<Buffer> {
        let c = self.c;
        let ty = buffer_type(c.result_type(self.op));
        let ir = &mut *c.edit();
        let value = arith::ConstantOp::new(ir.op(self.op)).value();
        let table = ir
            .op(self.op)
            .enclosing(Traits::SYMBOL_TABLE)
            .and_then(|table| Some((table.id, table.entry(0)?)));
        let (table, body) = table.ok_or_else(|| {
            ir.op(self.op)
                .error("needs a module around it to hold its elements")
        })?;
        let count = self.globals.len();
        let name = *self.globals.entry((table, value)).or_insert_with(|| {
            let symbols = self.tables.of(ir.op(table));
            let names = (count..).map(|number| Attr::string(&format!("__constant_{number}")));
            let name = names
                .into_iter()
                .find(|&name| symbols.get(name).is_none())
                .unwrap_or(value);
            let attrs = [
                ("sym_name", name),
                ("sym_visibility", Attr::string("private")),
                ("type", Attr::from_type(ty)),
                ("initial_value", value),
                ("constant", Attr::unit()),
            ];
            symbols.insert(
                name,
                ir.at(ir.start_of(body), |ir| {
                    ir.create_op(memref::Global, &[], &[], &attrs)
                }),
            );
            name
        });
        let memref = ir.create_with(
            memref::GetGlobal,
            &[],
            ty,
            &[("name", Attr::symbol_ref(name))],
        );
        Ok(self.borrowed(memref, false))
    }

    fn alloc_tensor(&mut self) -> Result<Buffer> {
        let c = self.c;
        let ty = c.result_type(self.op);
        let ir = c.ir();
        let alloc = AllocTensorOp::new(ir.op(self.op));
        let ty = Type::memref(shape(ty), ty.element_or_self(), None, alloc.memory_space());
        let stated = sizes::with_operands(ty, alloc.dynamic_sizes());
        let source = alloc.copy();
        drop(ir);
        let Some(source) = source else {
            return Ok(self.allocate(ty, &stated));
        };
        let source = self.memref(source)?;
        let copy = self.allocate(ty, &sizes::sizes(c, source));
        self.copy(source, copy.memref);
        Ok(copy)
    }

    /// With linalg, a store is the fill of one element, which a device can do where the data lies.
    fn store(&self, element: Value, memref: Value, indices: &[Value]) {
        let c = self.c;
        let ones = MixedList::from_elem(Mixed::Static(1), indices.len());
        let offsets = indices.iter().copied().map(Mixed::Dynamic).collect();
        let slice = Slice {
            offsets,
            sizes: ones.clone(),
            strides: ones,
        };
        match slice.subview_type(c.ty(memref), |_| false) {
            Some(ty) if self.settings.copies_with_linalg => {
                let place = slice.create(&mut c.edit(), memref::SubView, memref, ty);
                crate::structured::forward(c, spv_source::linalg::Fill, element, place);
            }
            _ => c.store(element, memref, indices),
        }
    }

    fn list(&mut self, elements: &[Value]) -> Buffer {
        let c = self.c;
        let ty = c.result_type(self.op);
        let buffer = self.allocate(ty, &sizes::with_operands(ty, &[]));
        for (mut position, &element) in (0i64..).zip(elements) {
            let mut indices = Values::new();
            for &size in shape(ty).iter().rev() {
                indices.insert(0, c.index(position % size));
                position /= size;
            }
            c.store(element, buffer.memref, &indices);
        }
        buffer
    }

    fn reshape(&mut self, source: Value) -> Result<Buffer> {
        let c = self.c;
        let mut buffer = self.buffer(source)?;
        if c.ty(buffer.memref).layout().is_some() {
            buffer = self.duplicate(buffer.memref)?;
        }
        let from = c.ty(buffer.memref);
        let ty = with_shape(from, c.result_type(self.op));
        let mut attrs = vec![(
            "reassociation",
            tensor::RegroupOp::new(c.ir().op(self.op)).reassociation(),
        )];
        let expanded = ExpandShapeOp::of(c.ir().op(self.op)).map(ExpandShapeOp::sizes);

        // Only static ones can be what a memref of rank 0 is made from, or into.
        let ones = |ty: Type| {
            Type::memref(
                &vec![1; shape(ty).len()],
                ty.element_or_self(),
                None,
                ty.memory_space(),
            )
        };
        let has_rank_0 = shape(from).is_empty() || shape(ty).is_empty();
        let [from, to] = [from, ty].map(|ty| if has_rank_0 { ones(ty) } else { ty });
        let mut operands = vec![c.cast(memref::Cast, buffer.memref, from)];
        let kind = match expanded {
            Some(sizes) => {
                operands.extend(sizes::operands_for(c, to, &sizes));
                attrs.push((
                    "static_output_shape",
                    Attr::dense_array(Type::I64, shape(to).iter().copied()),
                ));
                memref::ExpandShape
            }
            None => memref::CollapseShape,
        };
        let view = c.edit().create_with(kind, &operands, to, &attrs);
        Ok(Buffer {
            memref: c.cast(memref::Cast, view, ty),
            is_source: false,
            ..buffer
        })
    }

    /// The part of `whole` that the slice op `op` names.
    pub(super) fn subview(&self, op: Op, whole: Value) -> Result<Value> {
        let ir = &mut *self.c.edit();
        let slice = Slice::of(ir.op(op));
        let kept = SliceOp::new(ir.op(op))
            .kept_dimensions()
            .unwrap_or_default();
        let ty = slice.subview_type(ir.ty(whole), |at| kept[at]);
        let ty = ty.ok_or_else(|| {
            ir.op(op)
                .error("takes a slice of a buffer whose layout has no strides")
        })?;
        Ok(slice.create(ir, memref::SubView, whole, ty))
    }

    /// The insertion that puts the slice of the current op back, if nothing else reads `source`.
    fn matching_insertion(&self, source: Value) -> Option<Op> {
        let ir = self.c.ir();
        let extract = ir.op(self.op);
        let mut others = readers(&ir, source).filter(|reader| reader.id != self.op);
        let insert = SliceOp::of(others.next()?)?;
        let beside = if insert.is(tensor::ParallelInsertSlice) {
            insert.parent()?
        } else {
            *insert
        };
        let is_match = others.next().is_none()
            && insert.dest() == Some(source)
            && Slice::of(*insert) == Slice::of(extract)
            && insert.kept_dimensions() == SliceOp::new(extract).kept_dimensions()
            && self.clock.start(insert.id) > self.clock.start(self.op)
            && [beside.block(), extract.block()] == [ir.value_block(source); 2];
        is_match.then_some(insert.id)
    }

    fn extract_slice(&mut self, source: Value) -> Result<Buffer> {
        let whole = self.buffer(source)?;
        let memref = self.subview(self.op, whole.memref)?;
        // A slice that is to be put back is not read through the whole, so until then it counts as a memory of its own.
        if whole.is_source
            && let Some(insert) = self.matching_insertion(source)
            && (self.memory(whole).is_writable
                || self.c.ir().op(insert).is(tensor::ParallelInsertSlice))
        {
            let part = self.borrowed(memref, true);
            self.updated_slices.insert(insert, part);
            return Ok(part);
        }
        Ok(Buffer {
            memref,
            is_source: false,
            ..whole
        })
    }

    /// Lets the slice that `insert` puts back share the memory of `whole` again. Returns its memref.
    pub(super) fn rejoin(&mut self, insert: Op, whole: Buffer) -> Option<Value> {
        let part = self.updated_slices.remove(&insert)?;
        let last_read = self.memory(part).last_read;
        self.memory(part).whole = Some(self.memory_id(whole));
        let memory = self.memory(whole);
        memory.last_read = memory.last_read.max(last_read);
        Some(part.memref)
    }

    /// Copies `source` into the part of `dest` that `insert` names, unless it is the slice `taken` from there.
    pub(super) fn copy_into_slice(
        &mut self,
        insert: Op,
        mut source: Buffer,
        dest: Buffer,
        taken: Option<Value>,
    ) -> Result {
        if self.memory_id(source) == self.memory_id(dest) {
            if taken == Some(source.memref) {
                return Ok(());
            }
            source = self.duplicate(source.memref)?;
        }
        self.copy(source.memref, self.subview(insert, dest.memref)?);
        Ok(())
    }

    fn insert_slice(&mut self, source: Value, dest: Value) -> Result<Buffer> {
        let taken = self.rejoin(self.op, self.buffer(dest)?);
        let dest = self.destination(dest, true, false)?;
        self.copy_into_slice(self.op, self.buffer(source)?, dest, taken)?;
        Ok(dest)
    }

    fn shares_memory(&self, a: Value, b: Value) -> bool {
        let memory = |tensor| {
            self.buffers
                .get(&tensor)
                .map(|&buffer| self.memory_id(buffer))
        };
        memory(a) == memory(b)
    }

    fn scatter(&mut self) -> Result<Buffer> {
        let c = self.c;
        let source = IndexedOp::new(c.ir().op(self.op)).source();
        let coordinates = IndexedOp::new(c.ir().op(self.op)).indices();
        let dest = IndexedOp::new(c.ir().op(self.op)).dest().unwrap_or(source);
        let is_read = self.shares_memory(dest, source) || self.shares_memory(dest, coordinates);
        let dest = self.destination(dest, true, is_read)?;
        let source = self.memref(source)?;
        let coordinates = self.memref(coordinates)?;
        let ranges: MixedList = sizes::sizes(c, source);
        let ranges = Vec::from_iter(
            ranges
                .into_iter()
                .map(|range: Mixed| (sizes::value(c, range), true)),
        );
        loops::nest(c, &ranges, &[], &mut |indices| {
            let position = indexed_position(
                c,
                self.op,
                coordinates,
                shape(c.ty(dest.memref)).len(),
                indices,
            );
            c.store(c.load(source, indices), dest.memref, &position);
        });
        Ok(dest)
    }

    fn structured(&mut self, form: &Structured) -> Result {
        let c = self.c;
        let body = form.body(&c.ir());
        let mut operands = Values::new();
        for &input in &form.inputs {
            operands.push(if self.buffers.contains_key(&input) {
                self.memref(input)?
            } else {
                input
            });
        }
        let mut outputs = Vec::new();
        for (at, &output) in (form.inputs.len()..).zip(&form.outputs) {
            // Each point may overwrite the element that it alone reads.
            let is_in_the_way = |(other, operand): (usize, Value)| {
                let is_same_element = operand == output
                    && form.maps[other] == form.maps[at]
                    && form.is_one_to_one(at);
                other != at
                    && self.shares_memory(operand, output)
                    && form.reads(&c.ir(), other)
                    && !is_same_element
            };
            let is_needed_intact = form.operands().enumerate().any(is_in_the_way);
            let keeps_elements = form.reads(&c.ir(), at) || !form.is_one_to_one(at);
            outputs.push(self.destination(output, keeps_elements, is_needed_intact)?);
        }
        operands.extend(outputs.iter().map(|output| output.memref));
        let new = c.like(form.op, &operands, &[]);
        for (result, output) in c.results(form.op).into_iter().zip(outputs) {
            self.bind(result, output);
        }
        debug_assert_eq!(c.ir().op(new).entry(0), Some(body));
        self.block(body, |_| Ok(()))
    }

    fn snapshot(&mut self) -> Result<Buffer> {
        let ir = self.c.ir();
        let op = ToTensorOp::new(ir.op(self.op));
        let memref = op.buffer();
        let is_writable = op.writable();
        let is_restricted = op.restrict();
        drop(ir);
        // Without the promise, something may write the memref while the tensor lives.
        if is_restricted {
            Ok(self.borrowed(memref, is_writable))
        } else {
            self.duplicate(memref)
        }
    }

    fn expose(&mut self) -> Result {
        let c = self.c;
        let tensor = ToBufferOp::new(c.ir().op(self.op)).tensor();
        let is_read_only = ToBufferOp::new(c.ir().op(self.op)).read_only();
        let buffer = if is_read_only {
            self.buffer(tensor)?
        } else {
            self.destination(tensor, true, false)?
        };
        let buffer = self.convert(buffer, c.result_type(self.op))?;
        self.escape(buffer);
        let old = c.results(self.op)[0];
        c.edit().replace_uses(old, buffer.memref);
        Ok(())
    }

    fn materialize(&mut self) -> Result {
        let c = self.c;
        let source = MaterializeOp::new(c.ir().op(self.op)).source();
        let dest = MaterializeOp::new(c.ir().op(self.op)).dest();
        let mut from = self.memref(source)?;
        let Some(&result) = c.results(self.op).first() else {
            // What is not a buffer of our own may be another view of the destination.
            if from != dest && self.memory(self.buffer(source)?).owner.is_none() {
                from = self.duplicate(from)?.memref;
            }
            self.copy(from, dest);
            return Ok(());
        };
        if self.shares_memory(source, dest) && from != self.memref(dest)? {
            from = self.duplicate(from)?.memref;
        }
        let dest = self.destination(dest, false, false)?;
        self.copy(from, dest.memref);
        self.bind(result, dest);
        Ok(())
    }
}
