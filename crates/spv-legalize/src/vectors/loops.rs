//! Costly elementwise ops on long vectors become loops over private arrays, so that their code is there only once.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_grammar::StorageClass;
use spv_ir::{Attr, CloneMap, Ir, Op, OpRef, Traits, Type, Value, Values};
use spv_source::vector::{lane_count, shape};
use spv_source::{memref, vector};
use spv_spirv::EnumAttr;

use super::cost::weight;
use crate::views::flatten::allocate;
use crate::{Code, Types};

/// A vector of up to this many lanes may fit a thread's registers, where a loop cannot index it.
const MAX_UNROLLED_LANES: usize = 256;

/// The vector that `op` computes, if it is long and `op` can be in a loop.
fn long_result(op: OpRef) -> Option<Type> {
    let ty = op.result_types().next()?;
    let is_plain = op.has(Traits::ELEMENTWISE) && op.regions().is_empty() && !op.is(vector::Fma);
    (is_plain && lane_count(ty) > MAX_UNROLLED_LANES).then_some(ty)
}

/// Whether `op` starts a loop, unless it joins that of the op before it.
pub fn is_rolled(op: OpRef) -> bool {
    long_result(op).is_some() && weight(op) > 1 && op.enclosing(Traits::FUNCTION).is_some()
}

/// Makes one loop of each costly op and the elementwise ops right after it.
pub fn roll_costly_ops(ir: &mut Ir, root: Op) {
    for first in ir.op(root).find_all(is_rolled) {
        if ir.op(first).is_erased() {
            continue;
        }
        let wanted = long_result(ir.op(first)).map(shape);
        let run = std::iter::successors(Some(ir.op(first)), |op| op.next())
            .take_while(|&op| long_result(op).map(shape) == wanted);
        let run = Vec::from_iter(run.map(|op| op.id));
        ir.build_at(first);
        roll(&Code::new(ir), &run);
    }
}

fn roll(c: &Code, run: &[Op]) {
    // Vectors come into the loop, and leave it, through arrays.
    let (inputs, outputs) = boundary(&c.ir(), run);
    let count = lane_count(c.result_type(run[0])) as i64;
    let positions = Vec::from_iter((0..count).map(|lane| c.index(lane)));
    let mut arrays = FxHashMap::default();
    for &value in inputs.iter().chain(&outputs) {
        let space = Some(StorageClass::Function.attr());
        let ty = Type::memref(&[count], c.ty(value).element_or_self(), None, space);
        let splat = c.ir().constant(value).and_then(Attr::splat_value);
        if splat.is_none() {
            arrays.insert(value, allocate(c, memref::Alloca, ty));
        }
    }
    for (input, &array) in inputs
        .iter()
        .filter_map(|&input| Some((input, arrays.get(&input)?)))
    {
        for (lane, &position) in c.split_lanes(input).into_iter().zip(&positions) {
            c.store(lane, array, &[position]);
        }
    }

    c.repeat(c.index(count), &[], |position, _| {
        let mut lanes = CloneMap::default();
        for &input in &inputs {
            let splat = c.ir().constant(input).and_then(Attr::splat_value);
            let load = || c.load(arrays[&input], &[position]);
            lanes.set(input, splat.map_or_else(load, |splat| c.constant(splat)));
        }
        for &op in run {
            let operands =
                Values::from_iter(c.ir().op(op).operands().iter().map(|&it| lanes.get(it)));
            let types = Types::from_iter(c.ir().op(op).result_types().map(Type::element_or_self));
            let copy = c.like(op, &operands, &types);
            for (vector, lane) in c.results(op).into_iter().zip(c.results(copy)) {
                lanes.set(vector, lane);
            }
        }
        for &output in &outputs {
            c.store(lanes.get(output), arrays[&output], &[position]);
        }
        Values::new()
    });

    for &output in &outputs {
        let load = |&position| c.load(arrays[&output], &[position]);
        let whole = c.join_lanes(&Vec::from_iter(positions.iter().map(load)), c.ty(output));
        c.edit().replace_uses(output, whole);
    }
    for &op in run.iter().rev() {
        c.edit().erase(op);
    }
}

/// The vectors that `run` takes from other ops, and those that it gives to others.
fn boundary(ir: &Ir, run: &[Op]) -> (Vec<Value>, Vec<Value>) {
    let members = FxHashSet::from_iter(run.iter().copied());
    let mut known = FxHashSet::default();
    let mut inputs = Vec::new();
    let mut outputs = Vec::new();
    for op in run.iter().map(|&op| ir.op(op)) {
        let is_new = |&operand: &Value| ir.ty(operand).is_vector() && known.insert(operand);
        inputs.extend(op.operands().iter().copied().filter(is_new));
        known.extend(op.results());
        let escapes = |&result: &Value| ir.users(result).any(|user| !members.contains(&user.id));
        outputs.extend(op.results().filter(escapes));
    }
    (inputs, outputs)
}
