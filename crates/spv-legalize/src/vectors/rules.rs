//! The ops on vectors that neither work lane by lane nor only move lanes about, written on scalars.

use spv_ir::{Op, OpKind, Type, Value, Values};
use spv_source::vector::lane_count;
use spv_source::{arith, ub, vector};

use super::{contraction, masks};
use crate::Code;
use crate::expander::leading;
use crate::types::{dense_elements, regroup_bits};

/// From the lanes of each operand, the lanes of all results.
type Rule = fn(&Code, Op, &[Values]) -> Values;

const RULES: &[(OpKind, Rule)] = &[
    (arith::Constant, constant),
    (vector::BitCast, bitcast),
    (vector::Extract, extract),
    (vector::Insert, insert),
    (vector::Step, step),
    (vector::Contract, contraction::contract),
    (vector::MultiReduction, contraction::multi_reduction),
    (vector::OuterProduct, contraction::outer_product),
    (vector::Scan, contraction::scan),
    (vector::CreateMask, masks::box_mask),
    (vector::ConstantMask, masks::box_mask),
];

pub fn rule_for(kind: OpKind) -> Option<Rule> {
    Some(RULES.iter().find(|rule| rule.0 == kind)?.1)
}

fn constant(c: &Code, op: Op, _: &[Values]) -> Values {
    let ty = c.result_type(op);
    let value = c
        .attr(op, "value")
        .and_then(|value| dense_elements(value).ok());
    if let Some(splat) = value.and_then(|value| value.splat_value()) {
        return Values::from_elem(c.constant(splat), lane_count(ty));
    }
    let lane = |lane| match value.and_then(|value| value.element(lane)) {
        Some(element) => c.constant(element),
        None => c.create(ub::Poison, &[], ty.element_or_self()),
    };
    (0..lane_count(ty)).map(lane).collect()
}

fn step(c: &Code, op: Op, _: &[Values]) -> Values {
    let count = lane_count(c.result_type(op)) as i64;
    (0..count).map(|lane| c.index(lane)).collect()
}

fn bitcast(c: &Code, op: Op, operands: &[Values]) -> Values {
    regroup_bits(c, &operands[0], c.result_type(op).element_or_self())
}

/// Which of the equal parts of `vector` an extract or an insert with a computed position names.
fn part_number(c: &Code, op: Op, vector: Type) -> Value {
    let position = vector::position(c.ir().op(op));
    let mut number = c.index(0);
    for (&size, index) in vector::shape(vector).iter().zip(position) {
        let index = index.value(&mut c.edit());
        number = c.add(c.mul(number, size), index);
    }
    number
}

fn extract(c: &Code, op: Op, operands: &[Values]) -> Values {
    let part = part_number(c, op, c.operand_type(op, 0));
    let size = lane_count(c.result_type(op));
    let [source] = leading(operands);
    let lane = |lane| {
        let candidates = source.iter().copied().skip(lane).step_by(size);
        c.pick(part, &Values::from_iter(candidates))
    };
    (0..size).map(lane).collect()
}

fn insert(c: &Code, op: Op, operands: &[Values]) -> Values {
    let part = part_number(c, op, c.result_type(op));
    let [inserted, dest] = leading(operands);
    let mut lanes = dest.clone();
    for (number, old) in (0..).zip(lanes.chunks_mut(inserted.len())) {
        let is_named = c.eq(part, number);
        for (old, &new) in old.iter_mut().zip(inserted) {
            *old = c.select(is_named, new, *old);
        }
    }
    lanes
}
