//! Floats that mean on every device what they mean on the CPU reference. `docs/numbers.md` has the promises.
//!
//! The formulas are written on the builder of expressions, so [`legalize_floats`] makes source ops of them, and the plain
//! conversions make SPIR-V. They rely on sums and products that round to nearest, and are neither fused nor reordered.

mod bits;
mod circular;
pub(crate) mod directed;
mod erf;
mod exact;
mod exponential;
mod fma;
mod functions;
pub(crate) mod narrow;
mod rewrite;
mod zeros;

pub use bits::is_negative;
pub(crate) use bits::is_normal;
pub use circular::sin_cos;
pub use exponential::{pow, small_exp_m1, small_log_1p};
pub use functions::math_function;
pub use narrow::{Narrow, round_to_single};
pub use rewrite::{FloatPromises, legalize_floats};
pub use zeros::without_shortcut;
