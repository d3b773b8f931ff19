//! Typed views of the `vector` ops.

use spv_ir::{AffineMap, Attr, Ints, Type, Value};

use super::*;

spv_ir::view! {
    /// A load or a store of neighbouring elements.
    pub AccessOp for Load | Store {
        base: Value,
        indices: [Value],
        value "valueToStore": Option<Value>,
        alignment: Option<u64>,
    }
    /// A read or a write with a permutation.
    pub TransferOp for TransferRead | TransferWrite {
        base: Value,
        base_type "base": Type,
        indices: [Value],
        value "valueToStore": Option<Value>,
        padding: Option<Value>,
        mask: Option<Value>,
        permutation_map: &'static AffineMap,
        in_bounds: &'static [Attr],
    }
    /// A part of a vector. [`position`] says which.
    pub ExtractOp for Extract { source: Value, static_position: Ints, dynamic_position: [Value] }
    /// A vector with a part replaced. [`position`] says which.
    pub InsertOp for Insert {
        value "valueToStore": Value,
        dest: Value,
        static_position: Ints,
        dynamic_position: [Value],
    }
    /// A box within a vector.
    pub ExtractSliceOp for ExtractStridedSlice { source: Value, offsets: Ints, sizes: Ints }
    /// A vector with a box replaced.
    pub InsertSliceOp for InsertStridedSlice {
        value "valueToStore": Value,
        dest: Value,
        offsets: Ints,
    }
    /// Rows picked from two vectors.
    pub ShuffleOp for Shuffle { first "v1": Value, second "v2": Value, mask: Ints }
    /// A vector with its dimensions in another order.
    pub TransposeOp for Transpose { source "vector": Value, permutation: Ints }
    /// A reduction to a scalar.
    pub ReductionOp for Reduction {
        combining_kind "kind": CombiningKind,
        source "vector": Value,
        acc: Option<Value>,
    }
    /// A reduction of some dimensions.
    pub MultiReductionOp for MultiReduction {
        combining_kind "kind": CombiningKind,
        source: Value,
        acc: Value,
        reduction_dims: Ints,
    }
    /// Products that go into an accumulator. [`Contraction`] has the space of a contraction.
    pub ProductOp for Contract | OuterProduct {
        combining_kind "kind": CombiningKind,
        lhs: Value,
        rhs: Value,
        acc: Option<Value>,
    }
    /// The running reductions along a dimension.
    pub ScanOp for Scan {
        combining_kind "kind": CombiningKind,
        source: Value,
        initial_value: Value,
        dimension "reduction_dim": u64,
        is_inclusive "inclusive": bool,
    }
    /// A mask around another op, which [`masked_op`] gives.
    pub MaskOp for Mask { mask: Value, passthru: Option<Value> }
    /// A print of a value or of a string.
    pub PrintOp for Print {
        source: Option<Value>,
        punctuation: Punctuation,
        string "stringLiteral": Option<&'static [u8]>,
    }
    /// Either op that takes a position in a vector.
    pub PositionOp for Extract | Insert { static_position: Attr, dynamic_position: [Value] }
    /// A mask that is true in a box of known sizes.
    pub ConstantMaskOp for ConstantMask { bounds "mask_dim_sizes": Ints }
    /// The attributes of a contraction.
    pub ContractOp for Contract { indexing_maps: &'static [Attr], iterator_types: &'static [Attr] }
}
