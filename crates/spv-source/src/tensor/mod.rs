//! The `tensor` dialect: arrays as values, their slices and their shapes.

mod fold;
mod ops;
mod syntax;
mod verify;
mod views;

use spv_ir::{Dialect, Type};

pub use ops::*;
pub(crate) use verify::dynamic_sizes as verify_dynamic_sizes;
pub use views::*;

use crate::arith;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    materialize: arith::materialize,
    ..Dialect::named("tensor")
};

/// The sizes of a ranked type. A scalar has none.
pub fn shape(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or_default()
}
