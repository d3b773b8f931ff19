//! Affine maps and integer sets: the attributes that hold affine expressions.

mod expr;
mod linear;
mod rules;
mod text;

pub use expr::{AffineExpr, AffineKind, AffineOp};

use crate::Attr;

/// `(d0, d1)[s0] -> (results)`. Intern it with [`Attr::of`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AffineMap {
    /// How many dimensions it takes.
    pub dims: usize,
    /// How many symbols it takes.
    pub symbols: usize,
    /// An expression for each result.
    pub results: Vec<AffineExpr>,
}

/// `(d0)[s0] : (d0 >= 0, s0 == 0)`: the points at which all constraints hold.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct IntegerSet {
    /// The left sides of the constraints. The right sides are zero.
    pub sides: AffineMap,
    /// For each constraint, whether it is `==` rather than `>=`.
    pub is_equality: Vec<bool>,
}

impl AffineMap {
    /// The map that keeps all of its `rank` dimensions.
    pub fn identity(rank: usize) -> Self {
        Self::minor_identity(rank, rank)
    }

    /// The map that keeps the last `results` of its `dims` dimensions.
    pub fn minor_identity(dims: usize, results: usize) -> Self {
        Self {
            dims,
            symbols: 0,
            results: (dims.saturating_sub(results)..dims)
                .map(AffineExpr::dim)
                .collect(),
        }
    }

    /// `() -> (value)`
    pub fn constant(value: i64) -> Self {
        Self {
            dims: 0,
            symbols: 0,
            results: vec![AffineExpr::constant(value)],
        }
    }

    /// The map as an attribute.
    pub fn attr(self) -> Attr {
        Attr::of(self)
    }

    /// The number of dimensions and symbols.
    pub fn inputs(&self) -> usize {
        self.dims + self.symbols
    }

    /// Whether the results are the dimensions, in order. Unused symbols do not matter.
    pub fn is_identity(&self) -> bool {
        self.results.len() == self.dims && self.keeps_last_dims()
    }

    /// Whether the results are the last dimensions, in order, and it has no symbols.
    pub fn is_minor_identity(&self) -> bool {
        self.symbols == 0 && self.results.len() <= self.dims && self.keeps_last_dims()
    }

    fn keeps_last_dims(&self) -> bool {
        self.results
            .iter()
            .rev()
            .zip((0..self.dims).rev())
            .all(|(result, dim)| result.as_dim() == Some(dim))
    }

    /// The value of a map whose one result is a constant.
    pub fn as_constant(&self) -> Option<i64> {
        let &[only] = self.results.as_slice() else {
            return None;
        };
        only.as_constant()
    }

    /// The results for `inputs`: dimensions, then symbols. `None` if one divides by zero or overflows.
    pub fn evaluate(&self, inputs: &[i64]) -> Option<Vec<i64>> {
        let (dims, symbols) = inputs.split_at_checked(self.dims)?;
        self.results
            .iter()
            .map(|result| result.evaluate(dims, symbols))
            .collect()
    }

    /// The results, with each input replaced by its entry in `inputs`: dimensions, then symbols.
    pub fn replace(&self, inputs: &[AffineExpr]) -> Vec<AffineExpr> {
        let (dims, symbols) = inputs.split_at(self.dims.min(inputs.len()));
        self.results
            .iter()
            .map(|result| result.replace(dims, symbols))
            .collect()
    }

    /// `self(inner(...))`. The symbols of `inner` come after this map's.
    pub fn compose(&self, inner: &Self) -> Self {
        let symbols = self.symbols + inner.symbols;
        let shifted: Vec<_> = (self.symbols..symbols).map(AffineExpr::symbol).collect();
        let dims: Vec<_> = inner
            .results
            .iter()
            .map(|result| result.replace(&[], &shifted))
            .collect();
        Self {
            dims: inner.dims,
            symbols,
            results: self
                .results
                .iter()
                .map(|result| result.replace(&dims, &[]))
                .collect(),
        }
    }
}
