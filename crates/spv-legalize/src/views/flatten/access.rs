//! Loads, stores, atomics and copies, as accesses to scalars in flat buffers.

use crate::{Code, Types};
use spv_ir::{Attr, CloneMap, Op, Type, Value, Values};
use spv_source::vector::{delinearize, lane_count};
use spv_source::{memref, tensor, ub, vector};

use super::views::View;

/// A memref that an op accesses.
struct Memory<'a, 'ir> {
    c: &'a Code<'ir>,
    buffers: &'a [Value],
    view: View,
    element: Type,
}

/// The results of `op`, unless it is not one of these ops.
pub fn rewrite(c: &Code, buffers: &[Value], op: Op, operands: &[Values]) -> Option<Values> {
    let kind = c.ir().op(op).kind();
    let memory = |index: usize| Memory {
        c,
        buffers,
        view: View::from_parts(&operands[index]),
        element: c.operand_type(op, index).element_or_self(),
    };
    let at = c.ir().op(op).operand_types().position(super::is_viewed)?;
    let base = memory(at);
    let rest = operands[at + 1..].concat();
    let indices = &rest[..base.view.sizes.len().min(rest.len())];
    let mut results = Values::new();
    match kind {
        _ if kind == memref::Load || kind == tensor::Extract => {
            results.push(c.join_lanes(&base.load(indices), base.element))
        }
        _ if kind == memref::Store => base.store(&c.split_lanes(operands[0][0]), indices),
        _ if kind == memref::Copy => copy(&base, &memory(1), &[]),
        _ if kind == memref::AtomicRmw || kind == memref::GenericAtomicRmw => {
            let position = base.view.position(c, indices);
            results = base.with_buffer(&[base.element], |buffer| {
                let copy = c.edit().clone_op(op, &mut CloneMap::default());
                c.edit().set_operands(
                    copy,
                    &[&operands[..at].concat()[..], &[buffer, position]].concat(),
                );
                c.results(copy)
            });
        }
        _ if kind == vector::Load || kind == vector::TransferRead => {
            let ty = c.result_type(op);
            let padding = rest
                .get(indices.len())
                .map(|&padding| c.split_lanes(padding));
            let read = |(indices, is_wanted): (Values, Option<Value>)| match (is_wanted, &padding) {
                (Some(is_wanted), Some(padding)) => {
                    c.if_else(is_wanted, &base.lane_types(), |wanted| {
                        if wanted {
                            base.load(&indices)
                        } else {
                            padding.clone()
                        }
                    })
                }
                _ => base.load(&indices),
            };
            results.push(c.join_lanes(
                &Vec::from_iter(base.elements(op, ty, indices)?.into_iter().flat_map(read)),
                ty,
            ));
        }
        _ if kind == vector::Store || kind == vector::TransferWrite => {
            let lanes = c.split_lanes(operands[0][0]);
            let elements = base.elements(op, c.operand_type(op, 0), indices)?;
            for (lanes, (indices, is_wanted)) in
                lanes.chunks(lane_count(base.element)).zip(elements)
            {
                match is_wanted {
                    Some(is_wanted) => c.when(is_wanted, || base.store(lanes, &indices)),
                    None => base.store(lanes, &indices),
                }
            }
        }
        _ => return None,
    }
    Some(results)
}

impl Memory<'_, '_> {
    fn lane_types(&self) -> Types {
        Types::from_elem(self.element.element_or_self(), lane_count(self.element))
    }

    /// Runs `access` on the view's buffer. If only the running kernel knows which that is, on each that it can be.
    fn with_buffer(&self, results: &[Type], access: impl Fn(Value) -> Values) -> Values {
        let c = self.c;
        let holds_element = |&(_, &buffer): &(i64, &Value)| {
            c.ty(buffer).element() == Some(self.element.element_or_self())
        };
        let is_possible = |&(number, _): &(i64, &Value)| {
            c.known(self.view.buffer)
                .is_none_or(|known| known == number)
        };
        let candidates = Vec::from_iter(
            (0..)
                .zip(self.buffers)
                .filter(holds_element)
                .filter(is_possible),
        );
        match candidates[..] {
            [] => results
                .iter()
                .map(|&ty| c.create(ub::Poison, &[], ty))
                .collect(),
            [(_, &only)] => access(only),
            _ => {
                let is_named = |picked, (arm, &(number, _)): (i64, &(i64, &Value))| {
                    c.select(c.eq(self.view.buffer, number), arm, picked)
                };
                let arm = (0..).zip(&candidates).fold(c.index(0), is_named);
                c.switch(arm, candidates.len(), results, |arm| {
                    access(*candidates[arm].1)
                })
            }
        }
    }

    /// Where each lane of the element at `indices` lies in the buffer.
    fn lane_positions(&self, indices: &[Value]) -> Values {
        let c = self.c;
        let lanes = lane_count(self.element) as i64;
        let first = c.mul(self.view.position(c, indices), lanes);
        (0..lanes).map(|lane| c.add(first, lane)).collect()
    }

    fn load(&self, indices: &[Value]) -> Values {
        let positions = self.lane_positions(indices);
        self.with_buffer(&self.lane_types(), |buffer| {
            positions
                .iter()
                .map(|&at| self.c.load(buffer, &[at]))
                .collect()
        })
    }

    fn store(&self, lanes: &[Value], indices: &[Value]) {
        let positions = self.lane_positions(indices);
        self.with_buffer(&[], |buffer| {
            lanes
                .iter()
                .zip(&positions)
                .for_each(|(&lane, &at)| self.c.store(lane, buffer, &[at]));
            Values::new()
        });
    }

    /// The indices of each element that the vector access `op` covers, with its condition if it has one.
    fn elements(&self, op: Op, ty: Type, first: &[Value]) -> Option<Vec<(Values, Option<Value>)>> {
        let c = self.c;
        let shape = ty
            .shape()
            .filter(|_| lane_count(ty) <= crate::MAX_LANES && !ty.is_scalable())?;
        let shape = &shape[..shape.len().checked_sub(self.element.rank().unwrap_or(0))?];
        let is_transfer =
            [vector::TransferRead, vector::TransferWrite].contains(&c.ir().op(op).kind());
        let (dimensions, mask) = match is_transfer {
            true => (
                vector::transfer_dimensions(c.ir().op(op)),
                c.ir().op(op).group("mask").first().copied(),
            ),
            false => (
                (0..shape.len())
                    .map(|dim| (first.len() + dim).checked_sub(shape.len()))
                    .collect(),
                None,
            ),
        };
        let promises = c
            .attr(op, "in_bounds")
            .and_then(Attr::as_array)
            .unwrap_or_default();
        let is_checked = |dim: usize| {
            is_transfer && promises.get(dim).and_then(|promise| promise.as_bool()) != Some(true)
        };
        let mask = mask.map(|mask| c.split_lanes(mask));
        // A mask's dimensions are in the memref's order, without those along which the vector repeats.
        let mut moving = Vec::from_iter(
            dimensions
                .iter()
                .enumerate()
                .filter_map(|(dim, &along)| Some((along?, dim))),
        );
        moving.sort_unstable();
        let element = |lane: usize| {
            let position = delinearize(lane, shape);
            let mut indices = Values::from_slice(first);
            let mask_lane = moving
                .iter()
                .fold(0, |lane, &(_, dim)| lane * shape[dim] + position[dim]);
            let mut conditions = Values::from_iter(
                mask.as_ref()
                    .and_then(|mask| mask.get(mask_lane as usize))
                    .copied(),
            );
            for &(along, dim) in &moving {
                indices[along] = c.add(indices[along], position[dim]);
                conditions.extend(
                    is_checked(dim).then(|| c.below(indices[along], self.view.sizes[along])),
                );
            }
            (
                indices,
                conditions
                    .into_iter()
                    .reduce(|all, condition| c.and(all, condition)),
            )
        };
        Some(
            (0..shape.iter().product::<i64>() as usize)
                .map(element)
                .collect(),
        )
    }
}

/// Copies the elements whose indices start with `outer`.
fn copy(source: &Memory, target: &Memory, outer: &[Value]) {
    let Some(&size) = source.view.sizes.get(outer.len()) else {
        return target.store(&source.load(outer), outer);
    };
    source.c.repeat(size, &[], |index, _| {
        copy(source, target, &[outer, &[index]].concat());
        Values::new()
    });
}
