//! Rewrites values of one type as several values of simpler types, within the source dialects.
//!
//! [`Expander`] does the bookkeeping and the structured control flow, and an [`Expansion`] the rest of the ops.
//! The results are exact, and are left for `--canonicalize` to tidy.

mod code;
mod expander;
mod halves;
mod pairs;
mod vectors;

pub use code::{Code, Operand};
pub use expander::{Expander, Expansion, Types, unsupported};
pub use halves::emulate_half_floats;
pub use pairs::{emulate_i64, uses_i64};
pub use vectors::{MAX_LANES, scalarize_vectors};
