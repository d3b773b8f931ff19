//! The dialects that kernels are written in, one module each.

#![warn(missing_docs)]

pub mod affine;
pub mod arith;
pub mod bufferization;
pub mod cf;
pub mod complex;
pub mod dlti;
mod family;
pub mod func;
pub mod gpu;
pub mod index;
mod inferred;
mod interfaces;
pub mod linalg;
pub mod math;
pub mod memref;
pub mod mixed;
pub mod scf;
mod shared;
pub mod tensor;
pub mod test;
pub mod ub;
pub mod vector;
