//! Loads, stores, atomics and copies, as accesses to scalars in flat buffers.

use smallvec::smallvec;
use spv_ir::{Attr, Op, Result, Type, Value, Values};
use spv_source::mixed::{Mixed, MixedList};
use spv_source::{arith, gpu, memref, tensor, ub};

use super::buffers::{Address, Buffer};
use super::views::View;
use crate::types::{join_scalars, scalars_of, split_scalars};
use crate::views::layout::{Layout, ONE, ZERO, add, mixed, multiply, product, value};
use crate::{Code, Types};

/// A copy has a loop for each of so many inner dimensions, and one for all the others.
const MAX_NESTED_LOOPS: usize = 3;

/// A memref that an op accesses.
pub struct Memory<'a, 'ir> {
    pub c: &'a Code<'ir>,
    buffers: &'a [Buffer],
    pub view: View,
    pub ty: Type,
    pub element: Type,
}

/// The results of `op`, unless it is not one of these ops.
pub fn rewrite(
    c: &Code,
    buffers: &[Buffer],
    op: Op,
    operands: &[Values],
) -> Result<Option<Values>> {
    let kind = c.ir().op(op).kind();
    let memory = |index: usize| Memory {
        c,
        buffers,
        view: View::from_parts(c, &operands[index]),
        ty: c.operand_type(op, index),
        element: c.operand_type(op, index).element_or_self(),
    };
    let Some(at) = c.ir().op(op).operand_types().position(super::is_viewed) else {
        return Ok(None);
    };
    let base = memory(at);
    let rest = operands[at + 1..].concat();
    let indices = &rest[..base.view.layout.sizes.len().min(rest.len())];
    let indices = MixedList::from_iter(indices.iter().map(|&index| mixed(c, index)));
    let position = || base.position(&indices);
    Ok(Some(match kind {
        _ if kind == memref::Load || kind == tensor::Extract => {
            smallvec![join_scalars(c, &base.load(position()), base.element)]
        }
        _ if kind == memref::Store => {
            base.store(&split_scalars(c, operands[0][0]), position());
            Values::new()
        }
        _ if kind == memref::Copy => {
            copy(&base, &memory(1));
            Values::new()
        }
        _ if kind == memref::AtomicRmw || kind == memref::GenericAtomicRmw => {
            base.update(op, position())?
        }
        _ if kind == memref::Reshape => reshape(base, &memory(1)),
        _ if kind == gpu::SubgroupMmaLoadMatrix || kind == gpu::SubgroupMmaStoreMatrix => {
            base.access_matrix(op, &operands[..at].concat(), position())?
        }
        _ => return Ok(super::vectors::rewrite(&base, op, &indices)),
    }))
}

impl Memory<'_, '_> {
    pub fn position(&self, indices: &[Mixed]) -> Mixed {
        self.view.layout.position(self.c, indices.iter().copied())
    }

    /// The types of the scalars of one element.
    pub fn scalar_types(&self) -> Types {
        let (scalar, count) = scalars_of(self.element);
        smallvec![scalar; count]
    }

    /// The buffers that the view can show, with their numbers.
    fn candidates(&self) -> Vec<(i64, Buffer)> {
        if let Mixed::Static(number) = self.view.buffer {
            return vec![(number, self.buffers[number as usize])];
        }
        let scalar = scalars_of(self.element).0;
        let all = (0..).zip(self.buffers.iter().copied());
        all.filter(|(_, buffer)| buffer.may_hold(self.c, scalar))
            .collect()
    }

    /// Runs `access` on the view's buffer. If only the running kernel knows which that is, on each that it can be.
    fn with_buffer(&self, results: &[Type], access: impl Fn(Buffer) -> Values) -> Values {
        let c = self.c;
        let candidates = self.candidates();
        match candidates[..] {
            [] => results
                .iter()
                .map(|&ty| c.create(ub::Poison, &[], ty))
                .collect(),
            [(_, only)] => access(only),
            _ => {
                let buffer = value(c, self.view.buffer);
                let mut arm = c.index(0);
                for (index, &(number, _)) in (0i64..).zip(&candidates) {
                    arm = c.select(c.eq(buffer, number), index, arm);
                }
                c.switch(arm, candidates.len(), results, |arm| {
                    access(candidates[arm].1)
                })
            }
        }
    }

    /// Where each scalar of the element at `position` lies.
    fn addresses(&self, position: Mixed) -> Vec<Address> {
        let c = self.c;
        let (scalar, count) = scalars_of(self.element);
        let first = multiply(c, position, Mixed::Static(count as i64));
        let address = |index| Address {
            scalar,
            base: self.view.base,
            position: add(c, first, Mixed::Static(index)),
        };
        (0..count as i64).map(address).collect()
    }

    /// The scalars of the element at `position`.
    pub fn load(&self, position: Mixed) -> Values {
        let addresses = self.addresses(position);
        self.with_buffer(&self.scalar_types(), |buffer| {
            addresses
                .iter()
                .map(|&address| buffer.load(self.c, address))
                .collect()
        })
    }

    pub fn store(&self, scalars: &[Value], position: Mixed) {
        let addresses = self.addresses(position);
        self.with_buffer(&[], |buffer| {
            for (&scalar, &address) in scalars.iter().zip(&addresses) {
                buffer.store(self.c, scalar, address);
            }
            Values::new()
        });
    }

    fn update(&self, op: Op, position: Mixed) -> Result<Values> {
        let c = self.c;
        let can_update = |&(_, buffer): &(i64, Buffer)| buffer.can_update(c, self.element);
        if !self.candidates().iter().all(can_update) {
            let error = c.ir().op(op).error(format_args!(
                "updates {} in memory that is also accessed in narrower parts, so it cannot be atomic",
                self.element
            ));
            return Err(error.help("give these elements a memref of their own"));
        }
        let address = self.addresses(position)[0];
        Ok(self.with_buffer(&[self.element], |buffer| {
            smallvec![buffer.update(c, op, address)]
        }))
    }

    /// A load or a store of a cooperative matrix. `stored` is that of a store.
    fn access_matrix(&self, op: Op, stored: &[Value], position: Mixed) -> Result<Values> {
        let c = self.c;
        let addresses = self.addresses(position);
        let first = addresses[0];
        if !self
            .candidates()
            .iter()
            .all(|(_, buffer)| buffer.has_units_of(c, first.scalar))
        {
            let error = c
                .ir()
                .op(op)
                .error("accesses memory that is constant, or that also holds other types");
            return Err(error.help("give the matrix a memref of its own"));
        }
        let lead = gpu::MmaAccessOp::new(c.ir().op(op)).lead_dimension();
        let lead = Attr::index(lead.saturating_mul(addresses.len() as i64));
        let results = Types::from_iter(c.ir().op(op).result_types());
        Ok(self.with_buffer(&results, |buffer| {
            let place = [buffer.memory, buffer.first_unit(c, first)];
            let new = c.like(op, &[stored, &place].concat(), &results);
            c.edit().set_attr(new, "leadDimension", lead);
            c.results(new)
        }))
    }
}

/// The elements of `source`, in the shape that `sizes` holds.
fn reshape(source: Memory, sizes: &Memory) -> Values {
    let c = source.c;
    let size = |at| {
        let size = sizes.load(sizes.position(&[Mixed::Static(at)]))[0];
        Mixed::Dynamic(c.cast(arith::IndexCast, size, Type::INDEX))
    };
    let rank = sizes.ty.element_count().unwrap_or(0) as i64;
    let layout = Layout::contiguous(c, (0..rank).map(size).collect());
    View {
        layout,
        ..source.view
    }
    .into_parts(c)
}

fn copy(source: &Memory, target: &Memory) {
    let c = source.c;
    let sizes = &source.view.layout.sizes;
    let moving = Vec::from_iter((0..sizes.len()).filter(|&at| sizes[at] != ONE));
    let (outer, inner) = moving.split_at(moving.len().saturating_sub(MAX_NESTED_LOOPS));
    let mut loops = Vec::from_iter(inner.chunks(1));
    if !outer.is_empty() {
        loops.insert(0, outer);
    }
    let mut indices = MixedList::from_elem(ZERO, sizes.len());
    for_each_index(c, sizes, &loops, &mut indices, &|indices| {
        let element = source.load(source.position(indices));
        target.store(&element, target.position(indices));
    });
}

/// Nests a loop for each of `loops`, which counts through all the dimensions that it lists.
fn for_each_index(
    c: &Code,
    sizes: &[Mixed],
    loops: &[&[usize]],
    indices: &mut [Mixed],
    body: &dyn Fn(&[Mixed]),
) {
    let Some((&dimensions, inner)) = loops.split_first() else {
        return body(indices);
    };
    let count = product(c, dimensions.iter().map(|&at| sizes[at]));
    c.repeat(value(c, count), &[], |mut rest, _| {
        for &at in dimensions[1..].iter().rev() {
            let size = value(c, sizes[at]);
            indices[at] = Mixed::Dynamic(c.rem(rest, size));
            rest = c.div(rest, size);
        }
        indices[dimensions[0]] = Mixed::Dynamic(rest);
        for_each_index(c, sizes, inner, indices, body);
        Values::new()
    });
}
