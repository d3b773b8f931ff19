//! Typed views of the `affine` ops.

use spv_ir::{AffineMap, Attr, Block, IntegerSet, Results, Type, Value};

use super::*;

spv_ir::view! {
    /// A counted loop. [`Application::bounds`] has its bounds.
    pub ForOp for For {
        lower_bound_map: &'static AffineMap,
        upper_bound_map: &'static AffineMap,
        lower_bound_operands: [Value],
        upper_bound_operands: [Value],
        step: i64,
        inits: [Value],
        body "region": Block,
    }
    /// A choice between two regions.
    pub IfOp for If {
        condition: &'static IntegerSet,
        then_block "thenRegion": Block,
        else_block "elseRegion": Option<Block>,
    }
    /// An access to memory. [`Application::of`] has its indices.
    pub AccessOp for Load | Store | VectorLoad | VectorStore | Prefetch {
        memref: Value,
        memref_type "memref": Type,
        value: Option<Value>,
        map: &'static AffineMap,
    }
    /// An index made of digits. [`basis`] has their radices.
    pub LinearizeOp for LinearizeIndex {
        digits "multi_index": [Value],
        is_disjoint "disjoint": bool,
    }
    /// An index taken apart. [`basis`] has the radices of its digits.
    pub DelinearizeOp for DelinearizeIndex {
        index "linear_index": Value,
        digits "multi_index": Results,
    }
    /// Either op between an index and its digits.
    pub BasisOp for LinearizeIndex | DelinearizeIndex { static_basis: Attr, dynamic_basis: [Value], is_disjoint "disjoint": bool }
    /// A nest of loops. [`parallel_dimensions`] has their bounds.
    pub ParallelOp for Parallel { steps: spv_ir::Ints, reductions: &'static [Attr], body "region": Block }
}
