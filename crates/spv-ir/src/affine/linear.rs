//! Simplifying an affine expression as a whole, by collecting like terms.

use std::collections::BTreeMap;

use super::expr::gcd;
use super::{AffineExpr, AffineKind, AffineOp};

/// What a coefficient multiplies, in the order that terms are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Dim(usize),
    Symbol(usize),
    /// An expression that is not linear, by its place in [`Collector::opaque`].
    Opaque(usize),
    One,
}

type Sum = BTreeMap<Term, i64>;

#[derive(Default)]
struct Collector {
    opaque: Vec<AffineExpr>,
}

fn add_scaled(mut sum: Sum, other: &Sum, factor: i64) -> Option<Sum> {
    for (&term, coefficient) in other {
        let total = sum.entry(term).or_default();
        *total = total.checked_add(coefficient.checked_mul(factor)?)?;
    }
    sum.retain(|_, coefficient| *coefficient != 0);
    Some(sum)
}

impl Collector {
    /// `None` if a coefficient overflows, or a divisor is not positive.
    fn collect(&mut self, expr: AffineExpr) -> Option<Sum> {
        let (op, left, right) = match expr.kind() {
            AffineKind::Constant(value) => return Some([(Term::One, value)].into()),
            AffineKind::Dim(position) => return Some([(Term::Dim(position), 1)].into()),
            AffineKind::Symbol(position) => return Some([(Term::Symbol(position), 1)].into()),
            AffineKind::Binary(op, left, right) => (op, self.collect(left)?, right),
        };
        match (op, right.as_constant()) {
            (AffineOp::Add, _) => add_scaled(left, &self.collect(right)?, 1),
            (AffineOp::Mul, Some(factor)) => add_scaled(Sum::new(), &left, factor),
            (_, Some(..=0)) => None,
            // x mod c = x - (x floordiv c) * c
            (AffineOp::Mod, Some(modulus)) => {
                let quotient = self.quotient(AffineOp::FloorDiv, left.clone(), modulus);
                add_scaled(left, &quotient, -modulus)
            }
            (_, Some(divisor)) => Some(self.quotient(op, left, divisor)),
            (_, None) => {
                let right = self.collect(right)?;
                Some(self.opaque(self.build(&left).combine(op, self.build(&right))))
            }
        }
    }

    fn quotient(&mut self, op: AffineOp, mut dividend: Sum, divisor: i64) -> Sum {
        let common = dividend.values().fold(divisor as u64, |common, value| {
            gcd(common, value.unsigned_abs())
        }) as i64;
        for coefficient in dividend.values_mut() {
            *coefficient /= common;
        }
        if common == divisor {
            dividend
        } else {
            self.opaque(self.build(&dividend).combine(op, (divisor / common).into()))
        }
    }

    fn opaque(&mut self, expr: AffineExpr) -> Sum {
        let index = self
            .opaque
            .iter()
            .position(|&known| known == expr)
            .unwrap_or_else(|| {
                self.opaque.push(expr);
                self.opaque.len() - 1
            });
        [(Term::Opaque(index), 1)].into()
    }

    fn build(&self, sum: &Sum) -> AffineExpr {
        let expr = |term| match term {
            Term::Dim(position) => AffineExpr::dim(position),
            Term::Symbol(position) => AffineExpr::symbol(position),
            Term::Opaque(index) => self.opaque[index],
            Term::One => 1.into(),
        };
        sum.iter()
            .fold(0.into(), |total: AffineExpr, (&term, &coefficient)| {
                total + expr(term) * coefficient
            })
    }
}

impl AffineExpr {
    /// An equal expression with like terms collected: dimensions, symbols, quotients, then the constant.
    pub fn simplified(self) -> Self {
        let mut collector = Collector::default();
        collector
            .collect(self)
            .map_or(self, |sum| collector.build(&sum))
    }

    /// The coefficients of the dimensions, of the symbols and of one, if the expression is linear in them.
    pub fn coefficients(self, dims: usize, symbols: usize) -> Option<Vec<i64>> {
        let sum = Collector::default()
            .collect(self)
            .filter(|sum| !sum.keys().any(|term| matches!(term, Term::Opaque(_))))?;
        let terms = (0..dims)
            .map(Term::Dim)
            .chain((0..symbols).map(Term::Symbol))
            .chain([Term::One]);
        Some(
            terms
                .map(|term| sum.get(&term).copied().unwrap_or(0))
                .collect(),
        )
    }
}
