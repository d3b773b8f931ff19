//! The arithmetic of positions in flat buffers: which differ by a constant, and what one is in wider units.

use rustc_hash::FxHashMap;
use spv_ir::{IdMap, Ir, OpRef, Type, Value};
use spv_pass::analysis::Integers;
use spv_source::arith::{self, BinaryOp};

use crate::Code;

/// How far back the computation of a position is followed.
const MAX_DEPTH: usize = 24;

/// The part of a position that is no constant. Equal numbers stand for equal values.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Base(u32);

const NO_BASE: Base = Base(0);

#[derive(PartialEq, Eq, Hash)]
enum Term {
    Opaque(Value),
    Sum(Base, Base),
    Multiple(Base, i64),
}

/// base + offset
#[derive(Clone, Copy)]
pub struct Split {
    pub base: Base,
    pub offset: i64,
}

/// Takes the constants out of positions, however deep in their sums they lie.
pub struct Splitter {
    index_width: u32,
    bases: FxHashMap<Term, Base>,
    known: IdMap<Value, Option<Split>>,
}

/// `op` as a value times a constant.
fn as_multiple(op: OpRef) -> Option<(Value, i64)> {
    if !op.is(arith::MulI) && !op.is(arith::ShLI) {
        return None;
    }
    let binary = BinaryOp::new(op);
    let constant = op.ir.constant_int(binary.rhs())?;
    let factor = match op.is(arith::MulI) {
        true => constant,
        false => (0..31).contains(&constant).then(|| 1 << constant)?,
    };
    Some((binary.lhs(), factor))
}

impl Splitter {
    pub fn new(index_width: u32) -> Self {
        Self {
            index_width,
            bases: FxHashMap::default(),
            known: IdMap::default(),
        }
    }

    pub fn split(&mut self, ir: &Ir, position: Value) -> Split {
        self.split_within(ir, position, MAX_DEPTH)
    }

    fn split_within(&mut self, ir: &Ir, value: Value, depth: usize) -> Split {
        if let Some(known) = self.known.get(value) {
            return known;
        }
        let definition = ir.def(value).filter(|_| depth > 0);
        let split = definition.and_then(|op| self.split_op(op, depth - 1));
        let split = split.unwrap_or_else(|| Split {
            base: self.number(Term::Opaque(value)),
            offset: 0,
        });
        self.known.set(value, Some(split));
        split
    }

    fn split_op(&mut self, op: OpRef, depth: usize) -> Option<Split> {
        let ir = op.ir;
        if op.is(arith::Constant) {
            let offset = ir.constant_int(op.result(0))?;
            return Some(Split {
                base: NO_BASE,
                offset,
            });
        }
        // Arithmetic that is as wide as an index wraps as one does.
        if op.is(arith::IndexCast) || op.is(arith::IndexCastUI) {
            let is_as_wide = op.operand_type(0).bits() == Some(self.index_width);
            return is_as_wide.then(|| self.split_within(ir, op.operand(0), depth));
        }
        if let Some((value, factor)) = as_multiple(op) {
            let Split { base, offset } = self.split_within(ir, value, depth);
            return Some(Split {
                base: self.number(Term::Multiple(base, factor)),
                offset: offset.checked_mul(factor)?,
            });
        }
        let sum = op.is(arith::AddI).then(|| BinaryOp::new(op))?;
        let [lhs, rhs] = [sum.lhs(), sum.rhs()].map(|it| self.split_within(ir, it, depth));
        Some(Split {
            base: self.number(Term::Sum(lhs.base.min(rhs.base), lhs.base.max(rhs.base))),
            offset: lhs.offset.checked_add(rhs.offset)?,
        })
    }

    fn number(&mut self, term: Term) -> Base {
        let next = Base(self.bases.len() as u32 + 1);
        match term {
            Term::Sum(NO_BASE, only) => only,
            Term::Multiple(NO_BASE, _) => NO_BASE,
            _ => *self.bases.entry(term).or_insert(next),
        }
    }
}

/// Divides positions by powers of two, term by term where that is exact, so that `4 * i + 8` becomes `i + 2`.
///
/// Each quotient is computed once, right after its dividend. So it lies in no more loops than that.
pub struct Divider<'a> {
    integers: &'a Integers,
    quotients: FxHashMap<(Value, u32), Value>,
}

impl<'a> Divider<'a> {
    pub fn new(integers: &'a Integers) -> Self {
        Self {
            integers,
            quotients: FxHashMap::default(),
        }
    }

    /// The remainder of `position` by `divisor`, if it is always the same.
    pub fn known_remainder(&self, ir: &Ir, position: Value, divisor: usize) -> Option<i64> {
        let (count, bits) = self.integers.of(ir, position)?.low_bits();
        (count >= divisor.ilog2()).then_some((bits % divisor as u64) as i64)
    }

    /// `position / divisor`, rounded down.
    pub fn quotient(&mut self, c: &Code, position: Value, divisor: usize) -> Value {
        match divisor.ilog2() {
            0 => position,
            shift => self.shifted(c, position, shift, MAX_DEPTH),
        }
    }

    fn shifted(&mut self, c: &Code, value: Value, shift: u32, depth: usize) -> Value {
        if let Some(&known) = self.quotients.get(&(value, shift)) {
            return known;
        }
        let after = c.ir().after_value(value);
        let quotient = if let Some(constant) = c.known(value) {
            c.at(after, || c.int(Type::INDEX, constant >> shift))
        } else if let Some((factor, constant)) = self.whole_multiple(c, value, shift) {
            match constant >> shift {
                1 => factor,
                rest => c.at(after, || c.mul(factor, rest)),
            }
        } else if let Some(terms) = self.separable_sum(c, value, shift).filter(|_| depth > 0) {
            let [lhs, rhs] = terms.map(|term| self.shifted(c, term, shift, depth - 1));
            match c.known(rhs) {
                Some(0) => lhs,
                _ => c.at(after, || c.add(lhs, rhs)),
            }
        } else {
            c.at(after, || c.sar(value, i64::from(shift)))
        };
        self.quotients.insert((value, shift), quotient);
        quotient
    }

    /// `value` as another one times a constant that the shift divides.
    fn whole_multiple(&self, c: &Code, value: Value, shift: u32) -> Option<(Value, i64)> {
        as_multiple(c.ir().def(value)?).filter(|(_, constant)| constant.trailing_zeros() >= shift)
    }

    /// The terms of the sum `value`, if the bits that are shifted out of them cannot carry.
    fn separable_sum(&self, c: &Code, value: Value, shift: u32) -> Option<[Value; 2]> {
        let ir = c.ir();
        let sum = BinaryOp::new(ir.def_of_kind(value, arith::AddI)?);
        let terms = [sum.lhs(), sum.rhs()];
        let is_whole = |&term: &Value| self.known_remainder(&ir, term, 1 << shift) == Some(0);
        terms.iter().any(is_whole).then_some(terms)
    }
}
