//! The `memref` dialect: buffers, views of them, and their elements.

mod fold;
mod ops;
mod syntax;
mod verify;
mod views;

use spv_ir::Dialect;

pub(crate) use fold::fold_casts;
pub use ops::*;
pub(crate) use verify::allocation as verify_allocation;
pub use views::{Slice, reassociation};

use crate::arith;

pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    materialize: arith::materialize,
    ..Dialect::named("memref")
};
