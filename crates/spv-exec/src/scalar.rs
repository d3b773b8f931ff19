//! What the ops of arith, index and math compute for one lane.

use std::cell::Cell;
use std::cmp::Ordering;

use spv_ir::Op;

use crate::code::{Action, Reg};
use crate::float::Float;
use crate::special;
use crate::value::{Fallible, Fault, Format, Lane};

/// Why an op has no value for some operands.
pub enum Undefined {
    Poison,
    /// Undefined behaviour, in words that follow the op's name.
    Behavior(&'static str),
    /// The exact result does not fit in an index of this many bits.
    Overflow(u32),
}

pub type Outcome = Result<u64, Undefined>;

/// Computes a result's bits from those of up to three operands.
pub struct Operation(Box<dyn Compute>);

/// A closure, with a loop over registers that is compiled for it.
trait Compute {
    fn compute(&self, operands: [u64; 3]) -> Outcome;
    fn into_action(self: Box<Self>, operands: [usize; 3], result: Reg, origin: Op) -> Action;
}

impl<F: Fn([u64; 3]) -> Outcome + 'static> Compute for F {
    fn compute(&self, operands: [u64; 3]) -> Outcome {
        self(operands)
    }

    fn into_action(self: Box<Self>, [a, b, c]: [usize; 3], result: Reg, origin: Op) -> Action {
        let compute = *self;
        Box::new(move |gang| {
            for frame in gang.frames() {
                let frame = Cell::from_mut(frame).as_slice_of_cells();
                let [a, b, c, results] =
                    [a, b, c, result.start].map(|start| &frame[start..start + result.len]);
                for at in 0..result.len {
                    let lanes = [a[at].get(), b[at].get(), c[at].get()];
                    let outcome = compute([lanes[0].bits, lanes[1].bits, lanes[2].bits]);
                    results[at].set(conclude(outcome, lanes, origin)?);
                }
            }
            Ok(())
        })
    }
}

/// Poison spreads from any operand. New poison has `origin`.
#[inline(always)]
fn conclude(outcome: Outcome, [a, b, c]: [Lane; 3], origin: Op) -> Fallible<Lane> {
    let poison = a.poison.or(b.poison).or(c.poison);
    match outcome {
        Ok(bits) => Ok(Lane { bits, poison }),
        Err(Undefined::Overflow(width)) if poison.is_none() => Err(overflow(width)),
        Err(Undefined::Poison | Undefined::Overflow(_)) => {
            Ok(Lane::poison(poison.unwrap_or(origin)))
        }
        Err(Undefined::Behavior(what)) => b.defined("divides by").and(Err(what.into())),
    }
}

#[cold]
pub fn overflow(width: u32) -> Fault {
    format!("overflows an index of {width} bits").into()
}

impl Operation {
    pub fn partial(compute: impl Fn([u64; 3]) -> Outcome + 'static) -> Self {
        Operation(Box::new(compute))
    }

    pub fn total(compute: impl Fn([u64; 3]) -> u64 + 'static) -> Self {
        Self::partial(
            #[inline(always)]
            move |operands| Ok(compute(operands)),
        )
    }

    /// This operation, with poison as its result wherever `holds` does not.
    pub fn assuming(self, holds: impl Fn([u64; 3]) -> bool + 'static) -> Self {
        Self::partial(move |operands| {
            self.0
                .compute(operands)
                .and_then(|bits| holds(operands).then_some(bits).ok_or(Undefined::Poison))
        })
    }

    /// New poison has `origin`.
    pub fn apply(&self, lanes: [Lane; 3], origin: Op) -> Fallible<Lane> {
        conclude(self.0.compute(lanes.map(|lane| lane.bits)), lanes, origin)
    }

    /// The step that applies it to each lane of the registers which start at `operands`.
    pub fn into_action(self, operands: [usize; 3], result: Reg, origin: Op) -> Action {
        self.0.into_action(operands, result, origin)
    }

    pub fn combine(&self, a: Lane, b: Lane, origin: Op) -> Fallible<Lane> {
        self.apply([a, b, b], origin)
    }
}

/// The op `name`, without its dialect, on operands of one format. Kinds of reductions and atomics are names too.
pub fn named(name: &str, format: Format) -> Fallible<Operation> {
    let operation = match format.float {
        Some(float) => on_floats(name, float),
        None => on_integers(name, format),
    };
    let assign = || (name == "assign").then(|| Operation::total(|[_, new, _]| new));
    operation
        .or_else(assign)
        .ok_or_else(|| "cannot be run by the CPU reference".into())
}

type Exact = fn(i128, i128) -> i128;

/// The result before it wraps, of the ops that can promise not to overflow.
pub fn unwrapped(name: &str) -> Option<Exact> {
    Some(match name {
        "addi" | "add" => |a, b| a + b,
        "subi" | "sub" => |a, b| a - b,
        "muli" | "mul" => i128::wrapping_mul,
        "shli" | "shl" => |a, count| a << (count & 63),
        "trunci" => |a, _| a,
        _ => return None,
    })
}

/// The arithmetic `name` on addresses, which is an error where it would wrap. A cast reads an operand of format `from`.
pub fn without_overflow(name: &str, from: Format, index: Format) -> Option<Operation> {
    fn checked(
        from: Format,
        index: Format,
        exact: impl Fn(i128, i128) -> i128 + 'static,
    ) -> Operation {
        Operation::partial(move |[a, b, _]| {
            match exact(from.number(a, true), from.number(b, true)) {
                number if index.holds(number, true) => Ok(index.wrap(number as u64)),
                _ => Err(Undefined::Overflow(index.width)),
            }
        })
    }
    Some(match name {
        "addi" | "add" => checked(from, index, |a, b| a + b),
        "subi" | "sub" => checked(from, index, |a, b| a - b),
        "muli" | "mul" => checked(from, index, |a, b| a * b),
        "shli" | "shl" => checked(from, index, |a, count| a << count.clamp(0, 63)),
        "index_cast" | "casts" => checked(from, index, |a, _| a),
        _ => return None,
    })
}

/// An integer op that wraps. It is generic, so that `exact` is compiled into the loop over lanes.
fn wrapping(
    format: Format,
    signed: bool,
    exact: impl Fn(i128, i128) -> i128 + 'static,
) -> Operation {
    Operation::total(move |[a, b, _]| {
        format.wrap(exact(format.number(a, signed), format.number(b, signed)) as u64)
    })
}

fn on_integers(name: &str, format: Format) -> Option<Operation> {
    let shift = |signed, exact: Exact| {
        wrapping(format, signed, exact).assuming(move |[_, count, _]| count < format.width.into())
    };
    let division = |signed, exact: Exact| {
        Operation::partial(move |[a, b, _]| {
            if b == 0 {
                return Err(Undefined::Behavior("divides by zero"));
            }
            let result = exact(format.number(a, signed), format.number(b, signed));
            let overflow = Undefined::Behavior("overflows: it divides the least integer by -1");
            format
                .holds(result, signed)
                .then_some(format.wrap(result as u64))
                .ok_or(overflow)
        })
    };
    let floor: Exact = |a, b| (a * b.signum()).div_euclid(b.abs());
    let ceil: Exact = |a, b| -(-a * b.signum()).div_euclid(b.abs());
    Some(match name {
        "addi" | "add" => wrapping(format, false, |a, b| a + b),
        "subi" | "sub" => wrapping(format, false, |a, b| a - b),
        "muli" | "mul" => wrapping(format, false, i128::wrapping_mul),
        "shli" | "shl" => shift(false, unwrapped(name)?),
        "shrui" | "shru" => shift(false, |a, count| a >> (count & 63)),
        "shrsi" | "shrs" => shift(true, |a, count| a >> (count & 63)),
        "andi" | "and" => wrapping(format, false, |a, b| a & b),
        "ori" | "or" => wrapping(format, false, |a, b| a | b),
        "xori" | "xor" => wrapping(format, false, |a, b| a ^ b),
        "maxsi" | "maxs" => wrapping(format, true, i128::max),
        "maxui" | "maxu" => wrapping(format, false, i128::max),
        "minsi" | "mins" => wrapping(format, true, i128::min),
        "minui" | "minu" => wrapping(format, false, i128::min),
        "divsi" | "divs" => division(true, |a, b| a / b),
        "divui" | "divu" => division(false, |a, b| a / b),
        "remsi" | "rems" => division(true, |a, b| a % b),
        "remui" | "remu" => division(false, |a, b| a % b),
        "ceildivsi" | "ceildivs" => division(true, ceil),
        "ceildivui" | "ceildivu" => division(false, ceil),
        "floordivsi" | "floordivs" => division(true, floor),
        "mod" => division(true, i128::rem_euclid),
        "absi" => wrapping(format, true, |a, _| a.abs()),
        "negates" => wrapping(format, true, |a, _| -a),
        "ctpop" => Operation::total(|[a, ..]| a.count_ones().into()),
        "ctlz" => Operation::total(move |[a, ..]| (a.leading_zeros() - (64 - format.width)).into()),
        "cttz" => Operation::total(move |[a, ..]| a.trailing_zeros().min(format.width).into()),
        "ipowi" => Operation::partial(move |[base, exponent, _]| {
            power(format, base, format.signed(exponent))
        }),
        _ => wrapping(format, false, unwrapped(name)?),
    })
}

fn power(format: Format, base: u64, exponent: i64) -> Outcome {
    match format.signed(base) {
        0 if exponent < 0 => Err(Undefined::Behavior(
            "divides by zero: it raises zero to a negative power",
        )),
        ..=-2 | 2.. if exponent < 0 => Ok(0),
        _ => Ok(format.wrap((0..64).rev().fold(1u64, |result, bit| {
            result
                .wrapping_mul(result)
                .wrapping_mul(if exponent >> bit & 1 == 1 { base } else { 1 })
        }))),
    }
}

/// The greater or the lesser of two numbers, where -0 is below 0. A NaN wins, or else loses.
fn extremum(a: f64, b: f64, greater: bool, nan_wins: bool) -> f64 {
    let first = if a.is_nan() || b.is_nan() {
        a.is_nan() == nan_wins
    } else {
        a.total_cmp(&b).is_gt() == greater
    };
    if first { a } else { b }
}

/// One of the commonest ops on floats. `compute` is compiled into the loop over lanes, and anew for the commonest formats.
fn specialized(format: Float, compute: impl Fn(Float, [u64; 3]) -> u64 + 'static) -> Operation {
    match format {
        Float::SINGLE => Operation::total(
            #[inline(always)]
            move |bits| compute(Float::SINGLE, bits),
        ),
        Float::HALF => Operation::total(
            #[inline(always)]
            move |bits| compute(Float::HALF, bits),
        ),
        _ => Operation::total(move |bits| compute(format, bits)),
    }
}

fn arithmetic(format: Float, compute: impl Fn(f64, f64) -> f64 + 'static) -> Operation {
    specialized(
        format,
        #[inline(always)]
        move |format, [a, b, _]| format.encode(compute(format.decode(a), format.decode(b))),
    )
}

fn on_floats(name: &str, format: Float) -> Option<Operation> {
    let unary = |compute: fn(f64) -> f64| {
        Operation::total(move |[a, ..]| format.encode(compute(format.decode(a))))
    };
    let binary = |compute: fn(f64, f64) -> f64| arithmetic(format, compute);
    let test =
        |holds: fn(f64) -> bool| Operation::total(move |[a, ..]| holds(format.decode(a)).into());
    Some(match name {
        "negf" | "negatef" => {
            Operation::total(move |[a, ..]| format.with_sign(a, |is_negative| !is_negative))
        }
        "absf" => Operation::total(move |[a, ..]| format.with_sign(a, |_| false)),
        "copysign" => {
            Operation::total(move |[a, b, _]| format.with_sign(a, |_| format.is_negative(b)))
        }
        "addf" | "add" => arithmetic(format, |a, b| a + b),
        "subf" => arithmetic(format, |a, b| a - b),
        "mulf" | "mul" => arithmetic(format, |a, b| a * b),
        "divf" => binary(|a, b| a / b),
        "remf" => binary(|a, b| a % b),
        "maximumf" | "maxf" => binary(|a, b| extremum(a, b, true, true)),
        "minimumf" | "minf" => binary(|a, b| extremum(a, b, false, true)),
        "maxnumf" => binary(|a, b| extremum(a, b, true, false)),
        "minnumf" => binary(|a, b| extremum(a, b, false, false)),
        "atan2" => binary(f64::atan2),
        "powf" => binary(f64::powf),
        "fma" => specialized(
            format,
            #[inline(always)]
            |format, [a, b, c]| format.fused(a, b, c),
        ),
        "clampf" => Operation::partial(move |operands| {
            let [value, low, high] = operands.map(|bits| format.decode(bits));
            let clamped = extremum(extremum(value, high, false, true), low, true, true);
            if low > high {
                Err(Undefined::Poison)
            } else {
                Ok(format.encode(clamped))
            }
        }),
        "isfinite" => test(f64::is_finite),
        "isinf" => test(f64::is_infinite),
        "isnan" => test(f64::is_nan),
        "isnormal" => Operation::total(move |[a, ..]| format.is_normal(a).into()),
        "ceil" => unary(f64::ceil),
        "floor" => unary(f64::floor),
        "round" => unary(f64::round),
        "roundeven" => unary(f64::round_ties_even),
        "trunc" => unary(f64::trunc),
        "sqrt" => unary(f64::sqrt),
        "rsqrt" => unary(|x| x.sqrt().recip()),
        "cbrt" => unary(f64::cbrt),
        "exp" => unary(f64::exp),
        "exp2" => unary(f64::exp2),
        "expm1" => unary(f64::exp_m1),
        "log" => unary(f64::ln),
        "log2" => unary(f64::log2),
        "log10" => unary(f64::log10),
        "log1p" => unary(f64::ln_1p),
        "sin" => unary(f64::sin),
        "cos" => unary(f64::cos),
        "tan" => unary(f64::tan),
        "asin" => unary(f64::asin),
        "acos" => unary(f64::acos),
        "atan" => unary(f64::atan),
        "sinh" => unary(f64::sinh),
        "cosh" => unary(f64::cosh),
        "tanh" => unary(f64::tanh),
        "asinh" => unary(special::asinh),
        "acosh" => unary(special::acosh),
        "atanh" => unary(special::atanh),
        "erf" => unary(special::erf),
        "erfc" => unary(special::erfc),
        _ => return None,
    })
}

/// The comparison with a predicate such as `slt` or `une`.
pub fn comparison(predicate: &str, format: Format) -> Operation {
    let relation = &predicate[predicate.len().saturating_sub(2)..];
    let if_ordered = match (predicate, relation) {
        ("true" | "ord", _) => [true; 3],
        (_, "eq") => [false, true, false],
        (_, "ne") => [true, false, true],
        (_, "lt") => [true, false, false],
        (_, "le") => [true, true, false],
        (_, "gt") => [false, false, true],
        (_, "ge") => [false, true, true],
        _ => [false; 3],
    };
    let signed = predicate.starts_with('s');
    let if_unordered = predicate.starts_with(['u', 't']);
    let outcome = move |order: Ordering| if_ordered[(order as i8 + 1) as usize];
    match format.float {
        Some(float) => specialized(float, move |float, [a, b, _]| {
            let order = float.decode(a).partial_cmp(&float.decode(b));
            order.map_or(if_unordered, outcome).into()
        }),
        None if signed => Operation::total(move |[a, b, _]| {
            outcome(format.signed(a).cmp(&format.signed(b))).into()
        }),
        None => Operation::total(move |[a, b, _]| outcome(a.cmp(&b)).into()),
    }
}

/// Converts a number to another format. `signed` says how an integer on either side is read.
pub fn conversion(from: Format, to: Format, signed: bool) -> Operation {
    match (from.float, to.float) {
        (None, None) => Operation::total(move |[a, ..]| to.wrap(from.number(a, signed) as u64)),
        (None, Some(to)) => {
            Operation::total(move |[a, ..]| to.encode_integer(from.number(a, signed)))
        }
        (Some(from), Some(to)) => Operation::total(move |[a, ..]| to.encode(from.decode(a))),
        (Some(from), None) => Operation::partial(move |[a, ..]| {
            let value = from.decode(a);
            let number = from.decode(a) as i128;
            (!value.is_nan() && to.holds(number, signed))
                .then_some(to.wrap(number as u64))
                .ok_or(Undefined::Poison)
        }),
    }
}
