//! The `gpu` dialect: kernels, what runs in them, and the host ops that launch them.

mod accessors;
mod combine;
mod device;
mod host;
mod launch;
mod matrix;
mod structure;
mod types;

pub use accessors::*;
pub use combine::combine;
pub use device::*;
pub use host::*;
pub use launch::*;
pub use matrix::*;
mod newer;

pub use newer::{Ballot, BarrierScope, NEWER_OPS, ScopedBarrier};
use spv_ir::{Dialect, NamedAttr, OpRef, Result, Type, builtin, ensure};
pub use structure::*;
pub use types::{
    AddressSpace, AsyncToken, Broadcast, Dimension, Elementwise, LoopDimMap, MatrixRole, MmaMatrix,
    Processor, Reduction, ShuffleMode,
};
pub(crate) use types::{MappingMask, is_device_mapping};

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    ops: &[
        device::OPS,
        host::OPS,
        launch::OPS,
        matrix::OPS,
        structure::OPS,
        newer::OPS,
    ],
    enums: types::ENUMS,
    syntax: Some(&types::SYNTAX),
    verify_op_attr,
    ..Dialect::named("gpu")
};

/// Marks a module that holds both `gpu.module`s and the code that launches their kernels.
pub const CONTAINER_MODULE: &str = "gpu.container_module";
/// Marks a function that the host can launch.
pub const KERNEL: &str = "gpu.kernel";

fn verify_op_attr(op: OpRef, (name, value): NamedAttr) -> Result {
    if name == "gpu.known_block_size"
        || name == "gpu.known_grid_size"
        || name == "gpu.known_cluster_size"
    {
        ensure!(
            op,
            value.dense_array_element() == Some(Type::I32),
            "{name} must be a dense i32 array"
        );
        ensure!(
            op,
            value.ints().len() == 3,
            "{name} must contain exactly 3 elements"
        );
    }
    if name == CONTAINER_MODULE && value.is_unit() && !op.is(builtin::Module) {
        return Err(op.plain_error(format!(
            "expected '{name}' attribute to be attached to 'builtin.module'"
        )));
    }
    Ok(())
}
