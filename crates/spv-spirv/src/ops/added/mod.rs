//! Instructions that MLIR 22 has no op for, and that the binaries of other compilers use.

pub(crate) mod cl;
pub(crate) mod general;
pub(crate) mod gl;
pub(crate) mod group;
pub(crate) mod image;

pub use cl::*;
pub use general::*;
pub use gl::*;
pub use group::*;
pub use image::*;
