//! The `memref` dialect: buffers, views of them, and their elements.

mod accessors;
mod fold;
mod ops;
mod reinterpret;
mod reshapes;
mod scope;
pub(crate) mod syntax;
mod verify;
pub(crate) mod views;

use spv_ir::Dialect;

pub use accessors::*;
pub use fold::use_static_metadata;
pub(crate) use fold::{fold_casts, same_type};
pub use ops::*;
pub use reinterpret::{Reshape, Transpose, View, permutation};
pub use reshapes::output_shape;
pub use scope::{AllocaScope, AllocaScopeReturn};
pub(crate) use verify::allocation as verify_allocation;
pub use views::{Slice, reassociation};

use crate::arith;

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS, reinterpret::OPS, scope::OPS],
    materialize: arith::materialize,
    ..Dialect::named("memref")
};
