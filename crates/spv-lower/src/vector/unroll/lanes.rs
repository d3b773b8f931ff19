//! The walk that replaces ops on wide vectors by ops on their pieces.

use rustc_hash::FxHashMap;
use spv_ir::{Attr, Ir, Op, OpKind, Traits, Type, Value, Values};
use spv_source::arith::{self, CmpIPredicate};
use spv_source::mixed::Mixed;
use spv_source::ub;
use spv_source::vector::{self, CombiningKind, Lane, LaneMap, delinearize, lane_count, shape};

use super::pieces::{is_wide, join, piece_type, slice, starts, width, zeros};

struct Unroller<'a> {
    ir: &'a mut Ir,
    /// What each wide result of an unrolled op consists of.
    contents: FxHashMap<Value, Vec<Lane>>,
    /// The pieces that were built for the current op.
    built: FxHashMap<(Value, usize), Value>,
}

/// Unrolls those of `ops`, which are in order, that it understands.
pub fn unroll(ir: &mut Ir, ops: &[Op]) {
    let mut unroller = Unroller {
        ir,
        contents: FxHashMap::default(),
        built: FxHashMap::default(),
    };
    let unrolled = Vec::from_iter(ops.iter().copied().filter(|&op| unroller.op(op).is_some()));
    for &op in unrolled.iter().rev() {
        unroller.ir.build_at(op);
        unroller.built.clear();
        unroller
            .ir
            .op(op)
            .results()
            .for_each(|result| unroller.rejoin(result));
        unroller.ir.erase(op);
    }
}

fn lanes_of(ir: &Ir, value: Value) -> impl Iterator<Item = Lane> + use<> {
    (0..lane_count(ir.ty(value))).map(move |lane| Lane::Of(value, lane))
}

impl Unroller<'_> {
    fn resolve(&self, lane: Lane) -> Lane {
        // One step is enough, unless a block comes before one that dominates it.
        const MAX_STEPS: usize = 64;
        let step = |&lane: &Lane| {
            if let Lane::Of(value, index) = lane {
                Some(self.contents.get(&value)?[index])
            } else {
                None
            }
        };
        std::iter::successors(Some(lane), step)
            .take(MAX_STEPS)
            .last()
            .unwrap_or(lane)
    }

    fn constant(&self, lane: Lane) -> Option<Attr> {
        let Lane::Of(value, index) = lane else {
            return None;
        };
        let constant = self.ir.constant(value)?;
        constant.splat_value().or_else(|| constant.element(index))
    }

    fn scalar(&mut self, lane: Lane, ty: Type) -> Value {
        match (lane, self.constant(lane)) {
            (Lane::Of(value, _), _) if !self.ir.ty(value).is_vector() => value,
            (_, Some(constant)) => arith::constant(self.ir, constant),
            (Lane::Of(value, index), _) if !self.ir.constant(value).is_some_and(ub::is_poison) => {
                vector::extract(
                    self.ir,
                    value,
                    &delinearize(index, shape(self.ir.ty(value))),
                )
            }
            _ => self.ir.create(ub::Poison, &[], ty),
        }
    }

    /// Builds the scalar or the narrow vector of type `ty` that has these lanes.
    fn build(&mut self, lanes: &[Lane], ty: Type) -> Value {
        if !ty.is_vector() {
            return self.scalar(lanes[0], ty);
        }
        let constants: Option<Vec<Attr>> = lanes.iter().map(|&lane| self.constant(lane)).collect();
        if let Some((value, start)) = vector::run_of(lanes.iter().copied())
            && let source = self.ir.ty(value)
            && (source == ty
                || constants.is_none() && self.ir.constant(value).is_none() && ty.rank() == Some(1))
            && let Some(row) = shape(source).last().map(|&row| row as usize)
            && start % row + lanes.len() <= row
        {
            return if source == ty {
                value
            } else {
                slice(self.ir, value, start, lanes.len())
            };
        }
        if let Some(constant) = constants.and_then(|constants| Attr::dense(ty, &constants)) {
            return arith::constant(self.ir, constant);
        }
        let (kind, lanes) = match lanes.iter().all(|&lane| lane == lanes[0]) {
            true => (vector::Broadcast, &lanes[..1]),
            false => (vector::FromElements, lanes),
        };
        let elements = Values::from_iter(
            lanes
                .iter()
                .map(|&lane| self.scalar(lane, ty.element_or_self())),
        );
        self.ir.create(kind, &elements, ty)
    }

    /// The part of `value` of type `ty` from lane `start` on.
    fn part(&mut self, value: Value, start: usize, ty: Type) -> Value {
        if let Some(&part) = self
            .built
            .get(&(value, start))
            .filter(|&&part| self.ir.ty(part) == ty)
        {
            return part;
        }
        let lanes = Vec::from_iter(
            (start..start + lane_count(ty)).map(|lane| self.resolve(Lane::Of(value, lane))),
        );
        let part = self.build(&lanes, ty);
        self.built.insert((value, start), part);
        part
    }

    fn piece(&mut self, value: Value, start: usize) -> Value {
        self.part(value, start, piece_type(self.ir.ty(value)))
    }

    /// Builds the pieces of a wide `ty` with these lanes, and returns their lanes.
    fn pieces_now(&mut self, lanes: &[Lane], ty: Type) -> Vec<Lane> {
        let pieces = Values::from_iter(
            lanes
                .chunks(width(ty))
                .map(|lanes| self.build(lanes, piece_type(ty))),
        );
        pieces
            .into_iter()
            .flat_map(|piece| lanes_of(self.ir, piece))
            .collect()
    }

    /// Notes that `result` has these lanes. A result that is not wide is built at once.
    fn define(&mut self, result: Value, lanes: Vec<Lane>) {
        let ty = self.ir.ty(result);
        if !is_wide(ty) && self.ir.is_used(result) {
            let value = self.build(&lanes, ty);
            self.ir.replace_uses(result, value);
        }
        self.contents.insert(result, lanes);
    }

    /// Builds the whole of `result` for the ops that still use it.
    fn rejoin(&mut self, result: Value) {
        let ty = self.ir.ty(result);
        if self.ir.is_used(result) {
            let pieces = Values::from_iter(starts(ty).map(|start| self.piece(result, start)));
            let empty = zeros(self.ir, ty);
            let whole = join(self.ir, empty, pieces.into_iter());
            self.ir.replace_uses(result, whole);
        }
    }

    fn op(&mut self, op: Op) -> Option<()> {
        self.ir.build_at(op);
        self.built.clear();
        let old = self.ir.op(op);
        let is_splittable =
            |ty: Type| is_wide(ty) || !ty.is_tensor() && !ty.is_scalable() && lane_count(ty) <= 4;
        old.operand_types()
            .chain(old.result_types())
            .all(is_splittable)
            .then_some(())?;
        let kind = old.kind();
        let operands = Values::from_slice(old.operands());
        let moved: Option<Vec<Vec<Lane>>> = old
            .results()
            .map(|result| {
                Some(
                    LaneMap::of(self.ir, result)?
                        .lanes()
                        .map(|lane| self.resolve(lane))
                        .collect(),
                )
            })
            .collect();
        let results = match moved.filter(|moved| !moved.is_empty()) {
            Some(moved) if kind == vector::FromElements => {
                vec![self.pieces_now(&moved[0], old.result_type(0))]
            }
            _ if kind == vector::ToElements => self.elements(operands[0]),
            Some(moved) => moved,
            None if old.has(Traits::ELEMENTWISE) && old.regions().is_empty() => {
                self.elementwise(op, &operands)?
            }
            None if kind == vector::Load || kind == vector::Store => self.access(op, &operands)?,
            None => vec![self.special(op, kind, &operands)?],
        };
        self.ir
            .op(op)
            .results()
            .zip(results)
            .for_each(|(result, lanes)| self.define(result, lanes));
        Some(())
    }

    /// Builds `op` again on `operands`, and adds the lanes of its results to `results`.
    fn repeat(&mut self, op: Op, operands: &[Value], width: usize, results: &mut [Vec<Lane>]) {
        let old = self.ir.op(op);
        let types = Vec::from_iter(
            old.result_types()
                .map(|ty| Type::vector(&[width as i64], ty.element_or_self())),
        );
        let attrs = Vec::from_iter(old.attrs().into_iter().filter(|attr| attr.0 != "alignment"));
        let new = self.ir.create_op(old.kind(), operands, &types, &attrs);
        results
            .iter_mut()
            .zip(self.ir.op(new).results())
            .for_each(|(lanes, piece)| lanes.extend(lanes_of(self.ir, piece)));
    }

    fn elementwise(&mut self, op: Op, operands: &[Value]) -> Option<Vec<Vec<Lane>>> {
        let ty = self.ir.op(op).result_types().find(|&ty| is_wide(ty))?;
        let mut results = vec![Vec::new(); self.ir.op(op).results().len()];
        for start in starts(ty) {
            let piece = |&operand| {
                if self.ir.ty(operand).is_vector() {
                    self.piece(operand, start)
                } else {
                    operand
                }
            };
            let pieces = Values::from_iter(operands.iter().map(piece));
            self.repeat(op, &pieces, width(ty), &mut results);
        }
        Some(results)
    }

    /// Takes each piece of `whole` apart.
    fn elements(&mut self, whole: Value) -> Vec<Vec<Lane>> {
        let ty = self.ir.ty(whole);
        let mut elements = Vec::new();
        for start in starts(ty) {
            let piece = self.piece(whole, start);
            let parts = self.ir.create_op(
                vector::ToElements,
                &[piece],
                &vec![ty.element_or_self(); width(ty)],
                &[],
            );
            elements.extend(
                self.ir
                    .op(parts)
                    .results()
                    .map(|element| vec![Lane::Of(element, 0)]),
            );
        }
        elements
    }

    fn access(&mut self, op: Op, operands: &[Value]) -> Option<Vec<Vec<Lane>>> {
        let old = self.ir.op(op);
        let is_store = old.is(vector::Store);
        let ty = if is_store {
            old.operand_type(0)
        } else {
            old.result_type(0)
        };
        old.operand_type(is_store.into())
            .element()
            .filter(|element| !element.is_vector())?;
        let mut results = vec![Vec::new()];
        for start in starts(ty) {
            let mut operands = Values::from_slice(operands);
            for (index, offset) in operands
                .iter_mut()
                .rev()
                .zip(delinearize(start, shape(ty)).into_iter().rev())
            {
                if offset != 0 {
                    let offset = arith::index_constant(self.ir, offset);
                    *index = self.ir.create(arith::AddI, &[*index, offset], Type::INDEX);
                }
            }
            if is_store {
                operands[0] = self.piece(operands[0], start);
            }
            self.repeat(op, &operands, width(ty), &mut results);
        }
        Some(results)
    }

    /// The lanes of the one result of an op that needs its own treatment.
    fn special(&mut self, op: Op, kind: OpKind, operands: &[Value]) -> Option<Vec<Lane>> {
        let ty = self.ir.op(op).result_types().next()?;
        Some(if kind == vector::Reduction {
            vec![Lane::Of(self.reduction(op, operands, ty), 0)]
        } else if kind == vector::Step {
            let indices =
                (0..lane_count(ty)).map(|lane| arith::index_constant(self.ir, lane as i64));
            indices.map(|index| Lane::Of(index, 0)).collect()
        } else if kind == vector::BitCast {
            self.bitcast(op, operands[0], ty)?
        } else if kind == vector::Extract || kind == vector::Insert {
            self.dynamic_position(op, operands, ty)
        } else {
            return None;
        })
    }

    fn reduction(&mut self, op: Op, operands: &[Value], element: Type) -> Value {
        let ty = self.ir.ty(operands[0]);
        let old = self.ir.op(op);
        let combine = CombiningKind::of(old).arith_op(element);
        let attrs = old.attrs();
        let flags = element
            .is_float()
            .then(|| ("fastmath", old.required("fastmath")));
        let mut result = operands.get(1).copied();
        for start in starts(ty) {
            let partial = if width(ty) == 1 {
                self.part(operands[0], start, element)
            } else {
                let piece = self.piece(operands[0], start);
                self.ir
                    .create_with(vector::Reduction, &[piece], element, &attrs)
            };
            result = Some(result.map_or(partial, |result| {
                self.ir
                    .create_with(combine, &[result, partial], element, flags.as_slice())
            }));
        }
        result.expect("a vector has elements")
    }

    /// Casts the fewest elements at a time that make whole elements of the result.
    fn bitcast(&mut self, op: Op, source: Value, ty: Type) -> Option<Vec<Lane>> {
        let from = lane_count(self.ir.ty(source));
        let to = lane_count(ty);
        let (taken, given) = (1..=4)
            .flat_map(|taken| (1..=4).map(move |given| (taken, given)))
            .find(|(taken, given)| taken * to == given * from)?;
        let mut results = [Vec::new()];
        let part = Type::vector(&[taken as i64], self.ir.ty(source).element_or_self());
        for start in (0..from).step_by(taken) {
            let part = self.part(source, start, part);
            self.repeat(op, &[part], given, &mut results);
        }
        results.into_iter().next()
    }

    /// Extracts or inserts at a position that is known only at run time, by selecting among all positions.
    fn dynamic_position(&mut self, op: Op, operands: &[Value], ty: Type) -> Vec<Lane> {
        let is_insert = self.ir.op(op).is(vector::Insert);
        let position = vector::position(self.ir.op(op));
        let element = ty.element_or_self();
        let whole = operands[usize::from(is_insert)];
        let sizes = &shape(self.ir.ty(whole))[..position.len()];
        let size = shape(self.ir.ty(whole))[position.len()..]
            .iter()
            .product::<i64>() as usize;
        let mut result = Vec::from_iter(
            lanes_of(self.ir, whole)
                .take(lane_count(ty))
                .map(|lane| self.resolve(lane)),
        );
        for place in 0..lane_count(self.ir.ty(whole)) / size {
            let Some(is_here) = self.is_at(&position, &delinearize(place, sizes)) else {
                continue;
            };
            for lane in 0..size {
                let (from, to) = if is_insert {
                    (lane, place * size + lane)
                } else {
                    (place * size + lane, lane)
                };
                let chosen = self.part(operands[0], from, element);
                let other = self.scalar(result[to], element);
                result[to] = Lane::Of(
                    self.ir
                        .create(arith::Select, &[is_here, chosen, other], element),
                    0,
                );
            }
        }
        result
    }

    /// Whether `position`, which has a dynamic index, is `place`. `None` if it cannot be.
    fn is_at(&mut self, position: &[Mixed], place: &[i64]) -> Option<Value> {
        let pairs = || position.iter().zip(place);
        pairs()
            .all(|(&index, &at)| matches!(index, Mixed::Dynamic(_)) || index == Mixed::Static(at))
            .then_some(())?;
        pairs().fold(None, |all, (&index, &at)| {
            let Mixed::Dynamic(index) = index else {
                return all;
            };
            let at = arith::index_constant(self.ir, at);
            let is_equal = arith::compare(self.ir, CmpIPredicate::Eq, index, at);
            Some(all.map_or(is_equal, |all| {
                self.ir.create(arith::AndI, &[all, is_equal], Type::I1)
            }))
        })
    }
}
