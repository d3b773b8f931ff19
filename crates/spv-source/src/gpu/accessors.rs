//! Typed views of the `gpu` ops.

use spv_ir::{Attr, Block, Ints, Value};

use super::*;

spv_ir::view! {
    /// A function of device code.
    pub FuncOp for Func {
        block_size "known_block_size": Option<Ints>,
        grid_size "known_grid_size": Option<Ints>,
        body: Block,
    }
    /// A launch. [`launch_sizes`] has its sizes.
    pub LaunchOp for Launch | LaunchFunc {
        async_object: [Value],
        dependencies "asyncDependencies": [Value],
        shared_memory_size "dynamicSharedMemorySize": Option<Value>,
        kernel: Option<Attr>,
        kernel_operands: [Value],
        body: Option<Block>,
    }
    /// An id or a size along an axis.
    pub CoordinateOp like ThreadId { dimension: Dimension, upper_bound: Option<i64> }
    /// A reduction over a block or a subgroup.
    pub ReduceOp for AllReduce | SubgroupReduce {
        value: Value,
        reduction "op": Option<Reduction>,
        is_uniform "uniform": bool,
        cluster_size: Option<u64>,
        cluster_stride: Option<u64>,
        body: Option<Block>,
    }
    /// An exchange between lanes.
    pub ShuffleOp for Shuffle {
        mode: ShuffleMode,
        value: Value,
        offset: Value,
        width: Value,
        shuffled "shuffleResult": Value,
        valid: Value,
    }
    /// A rotation among lanes.
    pub RotateOp for Rotate {
        value: Value,
        offset: u64,
        width: u64,
        rotated "rotateResult": Value,
        valid: Value,
    }
    /// One lane's value for all.
    pub BroadcastOp for SubgroupBroadcast { source "src": Value, lane: Option<Value> }
    /// A formatted print.
    pub PrintfOp for Printf { format: &'static [u8], args: [Value] }
    /// A copy between buffers.
    pub MemcpyOp for Memcpy {
        dependencies "asyncDependencies": [Value],
        target "dst": Value,
        source "src": Value,
    }
    /// A fill of a buffer.
    pub MemsetOp for Memset { target "dst": Value, value: Value }
    /// A load or a store of a matrix.
    pub MmaAccessOp for SubgroupMmaLoadMatrix | SubgroupMmaStoreMatrix {
        source "srcMemref": Option<Value>,
        target "dstMemref": Option<Value>,
        indices: [Value],
        lead_dimension: i64,
        is_transposed "transpose": bool,
    }
    /// A load of a matrix.
    pub MmaLoadOp for SubgroupMmaLoadMatrix {
        memref "srcMemref": Value,
        indices: [Value],
        lead_dimension: i64,
        is_transposed "transpose": bool,
    }
    /// A store of a matrix.
    pub MmaStoreOp for SubgroupMmaStoreMatrix {
        matrix "src": Value,
        memref "dstMemref": Value,
        indices: [Value],
        lead_dimension: i64,
        is_transposed "transpose": bool,
    }
    /// A product of matrices, plus a third.
    pub MmaComputeOp for SubgroupMmaCompute {
        a "opA": Value,
        b "opB": Value,
        c "opC": Value,
        a_transpose: bool,
        b_transpose: bool,
    }
    /// An operation on each element of matrices.
    pub MmaElementwiseOp for SubgroupMmaElementwise {
        operation "opType": Elementwise,
        args: [Value],
    }
    /// An allocation on the device.
    pub AllocOp for Alloc { dynamic_sizes: [Value], symbols "symbolOperands": [Value], is_host_shared "hostShared": bool }
    /// Any op of the host that can wait for tokens.
    pub AsyncOp for Alloc | Dealloc | Memcpy | Memset | Wait | Launch | LaunchFunc { dependencies "asyncDependencies": [Value] }
}
