//! Affine expressions. Each is interned as an attribute, which bounds its depth and its size like any other.

use std::ops::{Add, Mul, Neg, Sub};

use crate::{Attr, Custom, Part, Writer};

/// An interned expression over dimensions and symbols. Its operators simplify as they build.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct AffineExpr(Attr);

/// What an expression is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AffineKind {
    /// A number.
    Constant(i64),
    /// `d0`, by its position.
    Dim(usize),
    /// `s0`, by its position.
    Symbol(usize),
    /// An operator with its left and right operand.
    Binary(AffineOp, AffineExpr, AffineExpr),
}

/// An operator of affine expressions.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AffineOp {
    /// The sum.
    Add,
    /// The product.
    Mul,
    /// The remainder, which is never negative.
    Mod,
    /// The quotient, rounded down.
    FloorDiv,
    /// The quotient, rounded up.
    CeilDiv,
}

impl AffineOp {
    /// How it is written between its operands.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Mul => "*",
            Self::Mod => "mod",
            Self::FloorDiv => "floordiv",
            Self::CeilDiv => "ceildiv",
        }
    }

    /// `None` on overflow, on division by zero, and for a modulus below one.
    pub fn evaluate(self, left: i64, right: i64) -> Option<i64> {
        let inexact = |with_same_signs| {
            i64::from(left % right != 0 && ((left < 0) == (right < 0)) == with_same_signs)
        };
        match self {
            Self::Add => left.checked_add(right),
            Self::Mul => left.checked_mul(right),
            Self::Mod => (right > 0).then(|| left.rem_euclid(right)),
            Self::FloorDiv => Some(left.checked_div(right)? - inexact(false)),
            Self::CeilDiv => Some(left.checked_div(right)? + inexact(true)),
        }
    }
}

/// An expression, with the facts that the rules ask about at each step.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Node {
    kind: AffineKind,
    is_symbolic: bool,
    divisor: u64,
}

impl Custom for Node {
    fn write(&self, w: &mut Writer) {
        w.affine_expr(
            AffineExpr::unsimplified(self.kind),
            &mut super::text::write_position,
        );
    }

    fn parts(&self, visit: &mut dyn FnMut(Part)) {
        if let AffineKind::Binary(_, left, right) = self.kind {
            visit(left.part());
            visit(right.part());
        }
    }
}

pub(super) fn gcd(left: u64, right: u64) -> u64 {
    if right == 0 {
        left
    } else {
        gcd(right, left % right)
    }
}

impl AffineExpr {
    pub(super) fn unsimplified(kind: AffineKind) -> Self {
        let (is_symbolic, divisor) = match kind {
            AffineKind::Constant(value) => (true, value.unsigned_abs()),
            AffineKind::Dim(_) => (false, 1),
            AffineKind::Symbol(_) => (true, 1),
            AffineKind::Binary(op, left, right) => {
                let of_left = left.node().divisor;
                let of_right = right.node().divisor;
                let divisor = match op {
                    AffineOp::Add | AffineOp::Mod => gcd(of_left, of_right),
                    AffineOp::Mul => of_left.checked_mul(of_right).unwrap_or(1),
                    _ if right
                        .as_constant()
                        .is_some_and(|by| left.is_multiple_of(by)) =>
                    {
                        of_left / of_right
                    }
                    _ => 1,
                };
                (left.is_symbolic() && right.is_symbolic(), divisor)
            }
        };
        Self(Attr::of(Node {
            kind,
            is_symbolic,
            divisor,
        }))
    }

    /// The number `value`.
    pub fn constant(value: i64) -> Self {
        Self::unsimplified(AffineKind::Constant(value))
    }

    /// The dimension at `position`.
    pub fn dim(position: usize) -> Self {
        Self::unsimplified(AffineKind::Dim(position))
    }

    /// The symbol at `position`.
    pub fn symbol(position: usize) -> Self {
        Self::unsimplified(AffineKind::Symbol(position))
    }

    fn node(self) -> &'static Node {
        self.0.get().expect("only `unsimplified` makes expressions")
    }

    /// What it is, for matching.
    pub fn kind(self) -> AffineKind {
        self.node().kind
    }

    /// This expression as something whose limits can be checked.
    pub fn part(self) -> Part {
        Part::Attr(self.0)
    }

    /// Whether it has no dimension in it.
    pub fn is_symbolic(self) -> bool {
        self.node().is_symbolic
    }

    /// Whether its value is known to be a multiple of `factor`, which is not zero.
    pub fn is_multiple_of(self, factor: i64) -> bool {
        factor != 0 && self.node().divisor.is_multiple_of(factor.unsigned_abs())
    }

    /// Its value, if it is a number.
    pub fn as_constant(self) -> Option<i64> {
        let AffineKind::Constant(value) = self.kind() else {
            return None;
        };
        Some(value)
    }

    /// Its position, if it is a dimension.
    pub fn as_dim(self) -> Option<usize> {
        let AffineKind::Dim(position) = self.kind() else {
            return None;
        };
        Some(position)
    }

    /// The operands, if this is `op`.
    pub fn operands_of(self, op: AffineOp) -> Option<(Self, Self)> {
        let AffineKind::Binary(own, left, right) = self.kind() else {
            return None;
        };
        (own == op).then_some((left, right))
    }

    /// The operands, if this is `op` with a constant on the right.
    pub fn with_constant(self, op: AffineOp) -> Option<(Self, i64)> {
        self.operands_of(op)
            .and_then(|(left, right)| Some((left, right.as_constant()?)))
    }

    /// Visits each constant, dimension and symbol, from left to right.
    pub fn for_each_leaf(self, visit: &mut impl FnMut(AffineKind)) {
        match self.kind() {
            AffineKind::Binary(_, left, right) => {
                for side in [left, right] {
                    side.for_each_leaf(visit);
                }
            }
            leaf => visit(leaf),
        }
    }

    /// `None` if an input is missing, or if a step divides by zero or overflows.
    pub fn evaluate(self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self.kind() {
            AffineKind::Constant(value) => Some(value),
            AffineKind::Dim(position) => dims.get(position).copied(),
            AffineKind::Symbol(position) => symbols.get(position).copied(),
            AffineKind::Binary(op, left, right) => op.evaluate(
                left.evaluate(dims, symbols)?,
                right.evaluate(dims, symbols)?,
            ),
        }
    }

    /// Replaces the dimensions and the symbols that the lists have an entry for.
    pub fn replace(self, dims: &[Self], symbols: &[Self]) -> Self {
        match self.kind() {
            AffineKind::Constant(_) => self,
            AffineKind::Dim(position) => dims.get(position).copied().unwrap_or(self),
            AffineKind::Symbol(position) => symbols.get(position).copied().unwrap_or(self),
            AffineKind::Binary(op, left, right) => {
                match (left.replace(dims, symbols), right.replace(dims, symbols)) {
                    same if same == (left, right) => self,
                    (left, right) => left.combine(op, right),
                }
            }
        }
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}

impl<T: Into<Self>> Add<T> for AffineExpr {
    type Output = Self;

    fn add(self, other: T) -> Self {
        self.combine(AffineOp::Add, other.into())
    }
}

impl<T: Into<Self>> Mul<T> for AffineExpr {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        self.combine(AffineOp::Mul, other.into())
    }
}

impl Neg for AffineExpr {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

impl Sub for AffineExpr {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(AffineOp::Add, -other)
    }
}
