//! The `linalg` dialect. A named op is a row that gives its loops and its body, and [`Structured`] shows every such op
//! in one form.

mod body;
mod ops;
mod pack;
mod structured;
mod syntax;
mod verify;

use spv_ir::{Dialect, Type, Value, enums, view, view::Ints};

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
    /// The rearranging of one operand into another.
    pub RearrangeOp for Transpose | Broadcast { from "input": Type, to "init": Type, permutation: Option<Ints>, dimensions: Option<Ints> }
    /// The setting of all elements to one scalar.
    pub FillOp for Fill { inputs: [Value], outputs: [Value] }
    /// The normalized exponentials along one dimension.
    pub SoftmaxOp for Softmax { input: Value, input_type "input": Type, output: Value, output_type "output": Type, dimension: u64 }
    /// The cutting of a tensor into tiles, or the joining of them.
    pub TilingOp for Pack | Unpack { source: Value, from "source": Type, dest: Value, to "dest": Type, padding_value: Option<Value>, inner_tiles: [Value] }
}

impl FillOp<'_, '_> {
    /// The scalar.
    pub fn value(self) -> Value {
        self.inputs()[0]
    }

    /// The tensor or the memref.
    pub fn output(self) -> Value {
        self.outputs()[0]
    }
}
