//! Vectors of any size and rank as one scalar for each lane. A GPU's threads are scalar, so little is lost.
//!
//! A complex number is two lanes.

use spv_ir::{Attr, Ir, Op, OpKind, Result, Traits, Type, TypeKind, Value, Values};
use spv_source::vector::{CombiningKind, Lane, LaneMap, lane_count};
use spv_source::{arith, complex, gpu, math, memref, ub, vector};

use spv_pass::PassDef;

use crate::{Code, Expander, Expansion, Types, unsupported};

pub static SCALARIZE: PassDef = PassDef::new(
    "scalarize-vectors",
    "Replace each vector by one scalar for each lane",
    |cx, root| scalarize_vectors(cx.ir, root),
)
.function_by_function();

/// Each lane costs an op for each op on the vector.
pub const MAX_LANES: usize = 4096;

/// Replaces every vector within `root`. A vector in memory is loaded and stored whole.
pub fn scalarize_vectors(ir: &mut Ir, root: Op) -> Result {
    let ops = ir.op(root).find_all(|_| true);
    for op in ops.iter().map(|&op| ir.op(op)) {
        let args = op.entry(0).map_or(&[][..], |entry| ir.args(entry));
        let is_too_large =
            |ty: &Type| ty.is_vector() && (ty.is_scalable() || lane_count(*ty) > MAX_LANES);
        if let Some(ty) = op.result_types().chain(ir.types(args)).find(is_too_large) {
            return Err(op.error(format_args!(
                "has a {ty}, but a vector must have a fixed size of at most {MAX_LANES} elements"
            )));
        }
    }
    Expander::default().run(ir, &ops, &mut Lanes)
}

fn complex_part(ty: Type) -> Option<Type> {
    if let TypeKind::Complex(part) = *ty.kind() {
        Some(part)
    } else {
        None
    }
}

struct Lanes;

type Rule = fn(&Code, Op, &[Values]) -> Values;

/// The ops that neither work lane by lane nor only move lanes about.
const RULES: &[(OpKind, Rule)] = &[
    (arith::Constant, constant),
    (vector::BitCast, bitcast),
    (vector::Extract, extract),
    (vector::Insert, insert),
    (vector::Reduction, reduction),
    (vector::Step, |c, op, _| {
        (0..lane_count(c.result_type(op)))
            .map(|lane| c.index(lane as i64))
            .collect()
    }),
    (complex::Constant, |c, op, _| {
        let parts = c
            .attr(op, "value")
            .and_then(Attr::as_array)
            .unwrap_or_default();
        parts.iter().map(|&part| c.constant(part)).collect()
    }),
    (complex::Create, |_, _, parts| parts.concat().into()),
    (complex::Re, |_, _, operands| operands[0][..1].into()),
    (complex::Im, |_, _, operands| operands[0][1..].into()),
    (memref::Load, load),
    (memref::Store, store),
];

const LANE_BY_LANE: [OpKind; 5] = [
    vector::Fma,
    gpu::Shuffle,
    gpu::Rotate,
    gpu::SubgroupReduce,
    gpu::SubgroupBroadcast,
];

impl Expansion for Lanes {
    fn parts(&self, ty: Type) -> Option<Types> {
        let lanes = ty
            .is_vector()
            .then(|| Types::from_elem(ty.element_or_self(), lane_count(ty)));
        lanes.or_else(|| Some(Types::from_elem(complex_part(ty)?, 2)))
    }

    fn rewrite(&mut self, c: &Code, op: Op, operands: &[Values]) -> Result<Values> {
        let kind = c.ir().op(op).kind();
        if let Some(lanes) = rearrange(c, op, operands) {
            return Ok(lanes);
        }
        match RULES.iter().find(|rule| rule.0 == kind) {
            Some((_, rule)) => Ok(rule(c, op, operands)),
            None if kind.has(Traits::ELEMENTWISE) || LANE_BY_LANE.contains(&kind) => {
                Ok(lane_by_lane(c, op, operands))
            }
            None => Err(unsupported(c, op, "split its vectors")),
        }
    }
}

/// The results of an op that moves lanes to places that are known.
fn rearrange(c: &Code, op: Op, operands: &[Values]) -> Option<Values> {
    if c.ir().op(op).is(vector::FromElements) {
        return Some(operands.concat().into());
    }
    let sources = Values::from_slice(c.ir().op(op).operands());
    let mut lanes = Vec::new();
    for result in c.results(op) {
        lanes.extend(LaneMap::of(&c.ir(), result)?.lanes());
    }
    let value = |lane| match lane {
        Lane::Of(source, lane) => {
            Some(operands[sources.iter().position(|&other| other == source)?][lane])
        }
        Lane::Poison => Some(c.create(ub::Poison, &[], c.result_type(op).element_or_self())),
    };
    (!lanes.is_empty()).then(|| lanes.into_iter().map(value).collect())?
}

fn lane_by_lane(c: &Code, op: Op, operands: &[Values]) -> Values {
    let types = Types::from_iter(c.ir().op(op).result_types());
    let scalars = Types::from_iter(types.iter().map(|ty| ty.element_or_self()));
    let lane = |lane: usize| {
        let operands = Values::from_iter(operands.iter().map(|lanes| lanes[lane % lanes.len()]));
        let is_fma = c.ir().op(op).is(vector::Fma);
        if is_fma {
            [c.create(math::Fma, &operands, scalars[0])][..].into()
        } else {
            c.results(c.like(op, &operands, &scalars))
        }
    };
    let lanes =
        Vec::from_iter((0..operands.iter().map(|lanes| lanes.len()).max().unwrap_or(0)).map(lane));
    let result = |(index, ty): (usize, &Type)| {
        lanes
            .iter()
            .take(ty.element_count().unwrap_or(1) as usize)
            .map(move |lane: &Values| lane[index])
    };
    types.iter().enumerate().flat_map(result).collect()
}

fn constant(c: &Code, op: Op, _: &[Values]) -> Values {
    let ty = c.result_type(op);
    let value = c.attr(op, "value");
    let lane = |lane| match value.and_then(|value| value.element(lane)) {
        Some(element) => c.constant(element),
        None => c.create(ub::Poison, &[], ty.element_or_self()),
    };
    (0..lane_count(ty)).map(lane).collect()
}

fn bitcast(c: &Code, op: Op, operands: &[Values]) -> Values {
    let element = c.result_type(op).element_or_self();
    let from = c.ty(operands[0][0]).constant_bits();
    let to = element.constant_bits();
    let bits = Values::from_iter(
        operands[0]
            .iter()
            .map(|&lane| c.bitcast(lane, Type::int(from))),
    );
    let whole = Type::int(to);
    // Each result lane takes its bits from the source lanes that overlap it.
    let lane = |start: u32| {
        let piece = |at: u32| match (at * from).checked_sub(start) {
            Some(up) => c.shl(c.resize(bits[at as usize], whole), i64::from(up)),
            None => c.resize(
                c.shr(bits[at as usize], i64::from(start - at * from)),
                whole,
            ),
        };
        (start / from..(start + to).div_ceil(from))
            .map(piece)
            .reduce(|sum, piece| c.or(sum, piece))
            .map(|sum| c.bitcast(sum, element))
    };
    (0..bits.len() as u32 * from)
        .step_by(to as usize)
        .filter_map(lane)
        .collect()
}

/// Which of the equal pieces of `vector` an extract or an insert with a computed position names.
fn piece(c: &Code, op: Op, vector: Type) -> Value {
    let position = vector::position(c.ir().op(op));
    let indices = Values::from_iter(position.into_iter().map(|index| index.value(&mut c.edit())));
    vector::shape(vector)
        .iter()
        .zip(indices)
        .fold(c.index(0), |sum, (&size, index)| {
            c.add(c.mul(sum, size), index)
        })
}

fn extract(c: &Code, op: Op, operands: &[Values]) -> Values {
    let piece = piece(c, op, c.operand_type(op, 0));
    let size = lane_count(c.result_type(op));
    (0..size)
        .map(|lane| {
            c.pick(
                piece,
                &Values::from_iter(operands[0].iter().copied().skip(lane).step_by(size)),
            )
        })
        .collect()
}

fn insert(c: &Code, op: Op, operands: &[Values]) -> Values {
    let piece = piece(c, op, c.result_type(op));
    let new = &operands[0];
    let mut lanes = operands[1].clone();
    for (at, old) in (0..).zip(lanes.chunks_mut(new.len())) {
        let is_named = c.eq(piece, at);
        old.iter_mut()
            .zip(new)
            .for_each(|(old, &new)| *old = c.select(is_named, new, *old));
    }
    lanes
}

fn reduction(c: &Code, op: Op, operands: &[Values]) -> Values {
    let step = CombiningKind::of(c.ir().op(op)).arith_op(c.result_type(op));
    let terms = operands[1..].iter().flatten().chain(&operands[0]).copied();
    terms
        .reduce(|sum, term| c.binary(step, sum, term))
        .into_iter()
        .collect()
}

fn load(c: &Code, op: Op, operands: &[Values]) -> Values {
    let whole = c.results(c.like(op, &operands.concat(), &[c.result_type(op)]))[0];
    let parts = |part| {
        [complex::Re, complex::Im]
            .into_iter()
            .map(|kind| c.create(kind, &[whole], part))
            .collect()
    };
    complex_part(c.ty(whole)).map_or_else(|| c.split_lanes(whole), parts)
}

fn store(c: &Code, op: Op, operands: &[Values]) -> Values {
    let ty = c.operand_type(op, 0);
    let whole = c.create(
        if ty.is_vector() {
            vector::FromElements
        } else {
            complex::Create
        },
        &operands[0],
        ty,
    );
    c.like(op, &[&[whole][..], &operands[1..].concat()].concat(), &[]);
    Values::new()
}
