//! Typed views of the `memref` ops.

use spv_ir::{Attr, Results, Type, Value};

use super::*;

spv_ir::view! {
    /// An allocation.
    pub AllocOp for Alloc | Alloca {
        dynamic_sizes: [Value],
        symbols "symbolOperands": [Value],
        ty "memref": Type,
        alignment: Option<u64>,
    }
    /// An access to one element.
    pub AccessOp for Load | Store | AtomicRmw | GenericAtomicRmw | Prefetch {
        memref: Value,
        memref_type "memref": Type,
        indices: [Value],
        value: Option<Value>,
        nontemporal: bool,
        alignment: Option<u64>,
    }
    /// An atomic update of a named kind.
    pub AtomicRmwOp for AtomicRmw {
        kind_of_update "kind": AtomicKind,
        value: Value,
        memref: Value,
        indices: [Value],
    }
    /// A copy between buffers.
    pub CopyOp for super::Copy { source: Value, target: Value }
    /// A size of a buffer.
    pub DimOp for Dim { source: Value, index: Value }
    /// A buffer that lasts as long as the program.
    pub GlobalOp for Global {
        name "sym_name": Attr,
        ty "type": Type,
        initial_value: Option<Attr>,
        is_constant "constant": bool,
        alignment: Option<u64>,
    }
    /// The buffer of a global.
    pub GetGlobalOp for GetGlobal { name: Attr, ty "result": Type }
    /// A slice. [`Slice::of`] merges its operands with its static numbers.
    pub SliceOp for SubView | ReinterpretCast {
        source: Value,
        source_type "source": Type,
        offsets: [Value],
        sizes: [Value],
        strides: [Value],
        ty "result": Type,
    }
    /// A collapse or an expansion. [`reassociation`] has its groups.
    pub ReshapeOp for CollapseShape | ExpandShape {

        source "src": Value,
        source_type "src": Type,
        ty "result": Type,
    }
    /// Bytes as other elements.
    pub ViewOp for View { source: Value, byte_shift: Value, sizes: [Value], ty "result": Type }
    /// The parts of a strided buffer.
    pub MetadataOp for ExtractStridedMetadata {
        source: Value,
        base_buffer: Value,
        offset: Value,
        sizes: Results,
        strides: Results,
    }
    /// An expansion. [`output_shape`] merges its sizes.
    pub ExpandOp for ExpandShape { static_sizes "static_output_shape": Attr, dynamic_sizes "output_shape": [Value] }
    /// A buffer with its dimensions in another order.
    pub TransposeOp for Transpose { permutation: &'static spv_ir::AffineMap }
}
