//! Folds and canonicalization patterns. None folds an operation whose result SPIR-V leaves undefined.

pub(crate) mod arithmetic;
pub(crate) mod bit;
pub(crate) mod composite;
pub(crate) mod guard;
mod lanes;
pub(crate) mod logical;
pub(crate) mod memory;
