//! The vector ops that combine lanes: each is a list of terms that go into a result, one after the other.

use spv_ir::Type;
use spv_source::vector::{self, Contraction, shape};

use super::vector::linear;
use super::{MAX_FRAME_LANES, Translator, case_name};
use crate::code::Reg;
use crate::memory::points;
use crate::scalar;
use crate::value::{Fallible, require};

/// A lane, or a product of two, that is combined into the lane `target` if its mask allows.
struct Term {
    target: Reg,
    factors: (Reg, Option<Reg>),
    mask: Option<Reg>,
}

impl Translator<'_, '_> {
    pub(super) fn combining(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        let op = self.op;
        let source = operands[0];
        let result = results[0];
        let sizes = shape(op.operand_type(0));
        let mask = self.outer_mask()?;
        let term = |at: usize, target: usize, factors| Term {
            target: result.lane(target),
            factors,
            mask: mask.map(|mask| mask.lane(at)),
        };
        let terms = match name {
            "reduction" => {
                let start = match (operands.get(1), mask) {
                    (Some(&accumulator), _) => Some(accumulator),
                    (None, Some(_)) => Some(self.neutral_element(
                        case_name(op.required("kind")).unwrap_or_default(),
                        op.result_type(0),
                    )?),
                    (None, None) => None,
                };
                self.assign(results, &[start.unwrap_or(source.lane(0))])?;
                let lanes = usize::from(start.is_none())..source.len;
                lanes
                    .map(|at| term(at, 0, (source.lane(at), None)))
                    .collect()
            }
            "multi_reduction" => {
                self.assign(
                    results,
                    &[self.operand(vector::MultiReductionOp::new(op).acc())],
                )?;
                let reduced = vector::reduced_dimensions(op);
                let target = |point: Vec<i64>| {
                    let kept = point
                        .into_iter()
                        .zip(&reduced)
                        .filter(|(_, is_reduced)| !**is_reduced);
                    linear(kept.map(|(index, _)| index), shape(op.result_type(0)))
                };
                let points = points(sizes).enumerate();
                points
                    .map(|(at, point)| term(at, target(point), (source.lane(at), None)))
                    .collect()
            }
            "outerproduct" => {
                let product = vector::ProductOp::new(op);
                let rhs = self.operand(product.rhs());
                let row = rhs.len;
                let factors = |at: usize| [source.lane(at / row), rhs.lane(at % row)];
                let Some(acc) = product.acc() else {
                    let [left, right] = [(); 2].map(|()| self.temporary(result.len));
                    self.copy(left.slots(), (0..result.len).map(|at| factors(at)[0].start))?;
                    self.copy(
                        right.slots(),
                        (0..result.len).map(|at| factors(at)[1].start),
                    )?;
                    return self.map(
                        scalar::named("mul", self.format(op.result_type(0))?)?,
                        &[left, right],
                        result,
                    );
                };
                self.assign(results, &[self.operand(acc)])?;
                (0..result.len)
                    .map(|at| term(at, at, (factors(at)[0], Some(factors(at)[1]))))
                    .collect()
            }
            _ => {
                let contract = vector::ProductOp::new(op);
                let Contraction { sizes, dimensions } = Contraction::of(op);
                let count = sizes
                    .iter()
                    .fold(1usize, |count, &size| count.saturating_mul(size as usize));
                require!(
                    count <= MAX_FRAME_LANES,
                    "has more than {MAX_FRAME_LANES} products"
                );
                let lhs = self.converted_factor(contract.lhs())?;
                let rhs = self.converted_factor(contract.rhs())?;
                self.assign(results, &self.operands(contract.acc().as_slice()))?;
                let lane = |operand: usize, point: &[i64]| {
                    linear(
                        dimensions[operand].iter().map(|&at| point[at]),
                        shape(op.operand_type(operand)),
                    )
                };
                let product = |(at, point): (usize, Vec<i64>)| {
                    term(
                        at,
                        lane(2, &point),
                        (lhs.lane(lane(0, &point)), Some(rhs.lane(lane(1, &point)))),
                    )
                };
                points(&sizes).enumerate().map(product).collect()
            }
        };
        self.accumulate(terms)
    }

    /// An inclusive scan starts from the first lanes of its source, and an exclusive one from its initial value.
    pub(super) fn scan(&mut self, results: &[Reg]) -> Fallible {
        let scan = vector::ScanOp::new(self.op);
        let source = self.operand(scan.source());
        let sizes = shape(self.op.ir.ty(scan.source()));
        let axis = scan.dimension() as usize;
        let is_inclusive = scan.is_inclusive();
        let length = sizes[axis] as usize;
        let stride = sizes[axis + 1..].iter().product::<i64>() as usize;
        let sums = results[1];
        // The lane of the source that is at `position` along the axis, for a lane of the sums.
        let lane =
            |position: usize, at: usize| (at / stride * length + position) * stride + at % stride;
        if is_inclusive {
            self.copy(
                sums.slots(),
                (0..sums.len).map(|at| source.start + lane(0, at)),
            )?;
        } else {
            self.assign(&[sums], &[self.operand(scan.initial_value())])?;
        }
        for position in 0..length {
            if position > 0 {
                let added = position - usize::from(!is_inclusive);
                let term = |at| Term {
                    target: sums.lane(at),
                    factors: (source.lane(lane(added, at)), None),
                    mask: None,
                };
                self.accumulate((0..sums.len).map(term).collect())?;
            }
            self.copy(
                (0..sums.len).map(|at| results[0].start + lane(position, at)),
                sums.slots(),
            )?;
        }
        Ok(())
    }

    /// A factor of a contraction, with the element type of its result.
    fn converted_factor(&mut self, factor: spv_ir::Value) -> Fallible<Reg> {
        let conversion = scalar::conversion(
            self.format(self.op.ir.ty(factor))?,
            self.format(self.op.result_type(0))?,
            true,
        );
        let factor = self.operand(factor);
        let converted = self.temporary(factor.len);
        self.map(conversion, &[factor], converted)?;
        Ok(converted)
    }

    /// The value that changes nothing in a reduction of this `kind`.
    pub(super) fn neutral_element(&mut self, kind: &str, ty: Type) -> Fallible<Reg> {
        let format = self.format(ty)?;
        let sign = 1 << (format.width - 1);
        let bits = match (kind, format.float) {
            ("add", Some(float)) => float.encode(-0.0),
            ("mul" | "mulf", Some(float)) => float.encode(1.0),
            ("maximumf", Some(float)) => float.encode(f64::NEG_INFINITY),
            ("minimumf", Some(float)) => float.encode(f64::INFINITY),
            (_, Some(float)) => float.encode(f64::NAN),
            ("mul" | "muli", None) => 1,
            ("and" | "andi" | "minui" | "minu", None) => format.wrap(u64::MAX),
            ("maxsi" | "maxs", None) => sign,
            ("minsi" | "mins", None) => sign - 1,
            (_, None) => 0,
        };
        Ok(self.constant(bits))
    }

    fn accumulate(&mut self, terms: Vec<Term>) -> Fallible {
        let format = self.format(self.op.result_type(0))?;
        let kind = case_name(self.op.required("kind")).unwrap_or_default();
        // A step of its own for each is quicker, but takes room.
        let is_plain = |term: &Term| term.mask.is_none() && term.factors.1.is_none();
        if terms.len() <= 16 && terms.iter().all(is_plain) {
            let mut steps = terms.iter().map(|term| (term.target, term.factors.0));
            return steps.try_for_each(|(sum, value)| {
                self.map(scalar::named(kind, format)?, &[sum, value], sum)
            });
        }
        let combine = scalar::named(kind, format)?;
        let multiply = scalar::named("mul", format)?;
        let origin = self.op.id;
        self.act(move |cx| {
            for &Term {
                target,
                factors,
                mask,
            } in &terms
            {
                if !super::masks::is_on(cx, mask)? {
                    continue;
                }
                let value = match factors {
                    (left, Some(right)) => multiply.combine(cx[left], cx[right], origin)?,
                    (only, None) => cx[only],
                };
                cx[target] = combine.combine(cx[target], value, origin)?;
            }
            Ok(())
        })
    }
}
