//! The ops that combine lanes along dimensions. Each visits the points of a space in row-major order.

use spv_ir::{Op, OpKind, Type, Value, Values};
use spv_source::arith::{self, FastMath};
use spv_source::vector::{
    self, CombiningKind, Contraction, ScanOp, delinearize, lane_count, shape,
};

use crate::Code;
use crate::expander::leading;

/// The running results of one op.
struct Accumulators<'a, 'ir> {
    c: &'a Code<'ir>,
    combine: OpKind,
    element: Type,
    /// One lane for each point, if a `vector.mask` lies around the op.
    mask: Values,
    sums: Values,
}

impl<'a, 'ir> Accumulators<'a, 'ir> {
    fn new(c: &'a Code<'ir>, op: Op, sums: &[Value]) -> Self {
        let element = c.result_type(op).element_or_self();
        Self {
            c,
            combine: CombiningKind::of(c.ir().op(op)).arith_op(element),
            element,
            mask: mask_lanes(c, op),
            sums: sums.into(),
        }
    }

    /// Products and sums of these ops may be fused.
    fn binary(&self, kind: OpKind, lhs: Value, rhs: Value) -> Value {
        let flags = self
            .element
            .is_float()
            .then(|| ("fastmath", FastMath::Contract.attr()));
        self.c
            .edit()
            .create_with(kind, &[lhs, rhs], self.element, flags.as_slice())
    }

    fn product(&self, lhs: Value, rhs: Value) -> Value {
        self.binary(CombiningKind::Mul.arith_op(self.element), lhs, rhs)
    }

    /// Combines the `term` of `point` into result `lane`.
    fn add(&mut self, point: usize, lane: usize, term: Value) {
        let old = self.sums[lane];
        let new = self.binary(self.combine, old, term);
        self.sums[lane] = self
            .mask
            .get(point)
            .map_or(new, |&is_on| self.c.select(is_on, new, old));
    }
}

/// The lanes of the mask around `op`, which is split before the op in it. None without a mask.
pub fn mask_lanes(c: &Code, op: Op) -> Values {
    let ir = c.ir();
    vector::masking_op(ir.op(op))
        .map(|masking| masking.operands().into())
        .unwrap_or_default()
}

/// The lane that `point` has in a vector that runs along these `dimensions` of a space.
fn lane_at(point: &[i64], dimensions: &[usize], sizes: &[i64]) -> usize {
    dimensions
        .iter()
        .fold(0, |lane, &at| lane * sizes[at] + point[at]) as usize
}

pub fn contract(c: &Code, op: Op, operands: &[Values]) -> Values {
    let Contraction { sizes, dimensions } = Contraction::of(c.ir().op(op));
    let [lhs, rhs, acc] = leading(operands);
    let mut sums = Accumulators::new(c, op, acc);
    let convert = |&factor: &Value| convert(c, factor, sums.element);
    let [lhs, rhs] = [lhs, rhs].map(|side| Values::from_iter(side.iter().map(convert)));
    for number in 0..sizes.iter().product::<i64>() as usize {
        let point = delinearize(number, &sizes);
        let [left, right, lane] = dimensions
            .each_ref()
            .map(|along| lane_at(&point, along, &sizes));
        sums.add(number, lane, sums.product(lhs[left], rhs[right]));
    }
    sums.sums
}

/// A factor in the type of the accumulator. Integers count as signed.
fn convert(c: &Code, factor: Value, to: Type) -> Value {
    let from = c.ty(factor);
    let kind = match (from.is_float(), to.is_float()) {
        _ if from == to => return factor,
        (true, true) if from.bits() == to.bits() => {
            return convert(c, convert(c, factor, Type::F32), to);
        }
        (true, true) if from.bits() < to.bits() => arith::ExtF,
        (true, true) => arith::TruncF,
        (false, true) => arith::SIToFP,
        (true, false) => arith::FPToSI,
        _ if from == Type::INDEX || to == Type::INDEX => arith::IndexCast,
        _ if from.bits() < to.bits() => arith::ExtSI,
        _ => arith::TruncI,
    };
    c.cast(kind, factor, to)
}

pub fn multi_reduction(c: &Code, op: Op, operands: &[Values]) -> Values {
    let sizes = shape(c.operand_type(op, 0));
    let is_reduced = vector::reduced_dimensions(c.ir().op(op));
    let kept = Vec::from_iter((0..sizes.len()).filter(|&at| !is_reduced[at]));
    let [source, initial] = leading(operands);
    let mut sums = Accumulators::new(c, op, initial);
    for (number, &term) in source.iter().enumerate() {
        sums.add(
            number,
            lane_at(&delinearize(number, sizes), &kept, sizes),
            term,
        );
    }
    sums.sums
}

pub fn outer_product(c: &Code, op: Op, operands: &[Values]) -> Values {
    let acc = operands.get(2);
    let mut sums = Accumulators::new(c, op, acc.map_or(&[], |acc| acc));
    let [lhs, rhs] = leading(operands);
    let columns = rhs.len();
    for lane in 0..lane_count(c.result_type(op)) {
        let product = sums.product(lhs[lane / columns], rhs[lane % columns]);
        match acc {
            Some(_) => sums.add(lane, lane, product),
            None => sums.sums.push(product),
        }
    }
    sums.sums
}

/// The running results, and then the last of them.
pub fn scan(c: &Code, op: Op, operands: &[Values]) -> Values {
    let dimension = ScanOp::new(c.ir().op(op)).dimension() as usize;
    let is_inclusive = ScanOp::new(c.ir().op(op)).is_inclusive();
    let sizes = shape(c.operand_type(op, 0));
    let stride = sizes[dimension + 1..].iter().product::<i64>() as usize;
    let length = sizes[dimension] as usize;
    let [source, initial] = leading(operands);
    let mut sums = Accumulators::new(c, op, initial);
    let mut running = Values::new();
    for (number, &term) in source.iter().enumerate() {
        let lane = number / (stride * length) * stride + number % stride;
        match (number / stride % length, is_inclusive) {
            (0, true) => sums.sums[lane] = term,
            (0, false) => {}
            (_, true) => sums.add(number, lane, term),
            (_, false) => sums.add(number, lane, source[number - stride]),
        }
        running.push(sums.sums[lane]);
    }
    running.extend(sums.sums);
    running
}
