//! Compares results: integers exactly, and floats within a tolerance.

use anyhow::{Result, bail, ensure};
use spv_reflect::ScalarType;

use crate::array::Array;
use crate::number;

#[derive(Clone, Copy, clap::Args)]
pub struct Tolerance {
    /// The relative error allowed in a float [default: 1e-3; 1e-2 for f16 and bf16]
    #[arg(long, value_name = "ERROR", value_parser = parse_error)]
    rtol: Option<f64>,

    /// The absolute error allowed in a float, on top of the relative one
    #[arg(long, value_name = "ERROR", default_value_t = 1e-4, value_parser = parse_error)]
    atol: f64,
}

fn parse_error(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|error| *error >= 0.0)
        .ok_or("expected a number that is not negative")
}

impl Tolerance {
    fn accepts(self, ty: ScalarType, got: u64, want: u64) -> bool {
        let Some((got, want)) = number::to_f64(ty, got).zip(number::to_f64(ty, want)) else {
            return got == want;
        };
        if !want.is_finite() {
            return got == want || (got.is_nan() && want.is_nan());
        }
        let rtol = self
            .rtol
            .unwrap_or(if matches!(ty, ScalarType::F16 | ScalarType::Bf16) {
                1e-2
            } else {
                1e-3
            });
        (got - want).abs() <= self.atol + rtol * want.abs()
    }

    /// Fails with the first difference in argument number `index`, if there is one.
    pub fn compare(self, index: usize, got: &Array, want: &Array) -> Result<()> {
        ensure!(
            got.shape == want.shape,
            "arg{index} has the shape {:?}, not {:?}",
            got.shape,
            want.shape
        );
        let total = got.scalars.len();
        let mut wrong = (0..total)
            .filter(|&at| !self.accepts(got.ty.element.scalar, got.scalars[at], want.scalars[at]));
        let Some(first) = wrong.next() else {
            return Ok(());
        };
        let mut coordinates = got.shape.clone();
        let mut rest = first as u64;
        for size in coordinates.iter_mut().rev() {
            (*size, rest) = (rest % *size, rest / *size);
        }
        let found = got.show(got.scalars[first]);
        let expected = got.show(want.scalars[first]);
        bail!(
            "arg{index}{coordinates:?} is {found}, not {expected}; {} of {total} values differ",
            1 + wrong.count()
        )
    }
}
