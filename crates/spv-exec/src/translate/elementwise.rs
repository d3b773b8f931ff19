//! The ops that work lane by lane: arith, index and math.

use spv_source::arith::{self, Overflow};

use super::{Translator, cannot_run, case_name};
use crate::code::{Reg, Step};
use crate::scalar::{self, Operation};
use crate::value::{Fallible, Format, Lane};

impl Translator<'_, '_> {
    /// Applies `operation` to each lane of one to three operands.
    pub(super) fn map(&mut self, operation: Operation, operands: &[Reg], result: Reg) -> Fallible {
        let starts = [0, 1, 2].map(|at| operands.get(at).unwrap_or(&operands[0]).start);
        self.push(Step::Do(operation.into_action(starts, result, self.op.id)));
        Ok(())
    }

    /// A new register with the result of `operation` on two scalars.
    pub(super) fn compute(&mut self, operation: Operation, a: Reg, b: Reg) -> Fallible<Reg> {
        let result = self.temporary(1);
        self.map(operation, &[a, b], result).and(Ok(result))
    }

    pub(super) fn elementwise(
        &mut self,
        name: &str,
        operands: &[Reg],
        results: &[Reg],
    ) -> Fallible {
        let op = self.op;
        let result = results[0];
        match name {
            _ if super::newer::is_newer(op.kind()) => self.newer(name, operands, results),
            "sizeof" => {
                let width = self.constant(u64::from(self.options.index_width));
                self.assign(results, &[width])
            }
            "bitcast" => self.assign(results, operands),
            "select" => self.select(operands[0], [operands[2], operands[1]], result),
            _ if op.result_type(0).is_memref() => cannot_run(),
            "sincos" | "addui_extended" | "mulsi_extended" | "mului_extended" => {
                let [first, second] = pair(name, self.format(op.operand_type(0))?)?;
                self.map(first, operands, result)?;
                self.map(second, operands, results[1])
            }
            _ => {
                let from = self.format(op.operand_type(0))?;
                let to = self.format(op.result_type(0))?;
                if self.addresses.contains(&op.id)
                    && let Some(operation) = scalar::without_overflow(name, from, to)
                {
                    return self.map(operation, operands, result);
                }
                let operation = self.with_promises(self.operation(name, from, to)?, name, from, to);
                self.map(operation, operands, result)
            }
        }
    }

    pub(super) fn select(&mut self, condition: Reg, choices: [Reg; 2], result: Reg) -> Fallible {
        self.act(move |cx| {
            for at in 0..result.len {
                let condition = cx[condition.lane(at % condition.len)];
                let chosen = cx[choices[condition.bits as usize].lane(at)];
                cx[result.lane(at)] = Lane {
                    poison: condition.poison.or(chosen.poison),
                    ..chosen
                };
            }
            Ok(())
        })
    }

    fn operation(&self, name: &str, from: Format, to: Format) -> Fallible<Operation> {
        let op = self.op;
        let compare = |predicate: Option<&str>| {
            predicate.map_or_else(cannot_run, |name| Ok(scalar::comparison(name, from)))
        };
        match (name, from.float, to.float) {
            ("cmp", ..) => compare(case_name(op.required("pred"))),
            ("cmpi", ..) => compare(Some(arith::CmpIOp::new(op).predicate().name())),
            ("cmpf", ..) => compare(Some(arith::CmpFOp::new(op).predicate().name())),
            ("truncf", Some(from), Some(to)) => {
                let mode = arith::rounding_mode(op);
                Ok(Operation::total(move |[a, ..]| {
                    to.round(from.decode(a), mode)
                }))
            }
            ("scaling_extf" | "scaling_truncf", Some(from), Some(to)) => {
                let mode = arith::rounding_mode(op);
                let scales = self
                    .format(op.operand_type(1))?
                    .float
                    .map_or_else(cannot_run, Ok)?;
                let power = if name == "scaling_extf" { 1 } else { -1 };
                Ok(Operation::total(move |[a, scale, _]| {
                    to.round(from.decode(a) * scales.scale(scale).powi(power), mode)
                }))
            }
            ("extsi" | "sitofp" | "fptosi" | "index_cast" | "casts", ..) => {
                Ok(scalar::conversion(from, to, true))
            }
            ("extui" | "uitofp" | "fptoui" | "index_castui" | "castu" | "trunci" | "extf", ..) => {
                Ok(scalar::conversion(from, to, false))
            }
            ("fpowi", Some(float), _) => {
                let exponent = self.format(op.operand_type(1))?;
                Ok(Operation::total(move |[base, power, _]| {
                    // The sign is taken apart, since a large odd power turns even as a float.
                    let base = float.decode(base);
                    let sign = if power % 2 == 1 { base } else { 1.0 };
                    float.encode(
                        base.abs()
                            .powf(exponent.signed(power) as f64)
                            .copysign(sign),
                    )
                }))
            }
            _ => scalar::named(name, from),
        }
    }

    /// Makes the result poison where the op breaks the promise of its `exact`, `nsw` or `nuw`.
    fn with_promises(
        &self,
        mut operation: Operation,
        name: &str,
        from: Format,
        to: Format,
    ) -> Operation {
        for (flag, signed) in [
            (Overflow::NoSignedWrap, true),
            (Overflow::NoUnsignedWrap, false),
        ] {
            if flag.is_set(self.op)
                && let Some(exact) = scalar::unwrapped(name)
            {
                operation = operation.assuming(move |[a, b, _]| {
                    to.holds(
                        exact(from.number(a, signed), from.number(b, signed)),
                        signed,
                    )
                });
            }
        }
        let signed = name == "divsi";
        match name {
            _ if self.op.attr("isExact").is_none() => operation,
            "divsi" | "divui" => operation
                .assuming(move |[a, b, _]| from.number(a, signed) % from.number(b, signed) == 0),
            _ => operation.assuming(|[a, count, _]| u64::from(a.trailing_zeros()) >= count),
        }
    }
}

/// The two results of an op that has two.
fn pair(name: &str, format: Format) -> Fallible<[Operation; 2]> {
    let high = |signed, exact: fn(i128, i128) -> i128| {
        Operation::total(move |[a, b, _]| {
            format.wrap(
                (exact(format.number(a, signed), format.number(b, signed)) >> format.width) as u64,
            )
        })
    };
    Ok(match name {
        "sincos" => [scalar::named("sin", format)?, scalar::named("cos", format)?],
        "addui_extended" => [scalar::named("addi", format)?, high(false, |a, b| a + b)],
        _ => [
            scalar::named("muli", format)?,
            high(name == "mulsi_extended", i128::wrapping_mul),
        ],
    })
}
