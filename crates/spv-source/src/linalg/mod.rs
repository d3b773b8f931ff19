//! The `linalg` dialect. A named op is a row that gives its loops and its body, and [`Structured`] shows every such op
//! in one form.

mod body;
mod ops;
mod pack;
mod structured;
mod syntax;
mod verify;

use spv_ir::{Dialect, Value, enums, view};

pub use body::Function;
pub use ops::*;
pub use pack::Tiling;
pub use structured::{Structured, create_generic, element_type};

use crate::arith;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    enums: &[&ITERATOR_TYPE, &TYPE_FN, &body::FUNCTION],
    materialize: arith::materialize,
    ..Dialect::named("linalg")
};

enums! {
    /// Whether the rounds of a loop are independent.
    pub IteratorType, ITERATOR_TYPE = "linalg" "iterator_type" Angled, "::mlir::utils::IteratorType" "IteratorTypeEnum" {
        Parallel "parallel", Reduction "reduction",
    }
    /// How a named op converts its inputs to the type of its output.
    pub TypeFn, TYPE_FN = "linalg" "type_fn" Angled, "::mlir::linalg::TypeFn" "TypeFnAttr" {
        Signed "cast_signed", Unsigned "cast_unsigned",
    }
}

view! {
    /// The counter of one loop of the structured op around it.
    pub IndexOp for Index { dim: u64 }
    /// The normalized exponentials along one dimension.
    pub SoftmaxOp for Softmax { input: Value, output: Value, dimension: u64 }
    /// The cutting of a tensor into tiles, or the joining of them.
    pub TilingOp for Pack | Unpack { source: Value, dest: Value, padding_value: Option<Value>, inner_tiles: [Value] }
}
