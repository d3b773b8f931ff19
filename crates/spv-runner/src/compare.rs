//! Compares results: integers exactly, and floats within a tolerance.

use anyhow::{Result, bail, ensure};
use spv_reflect::ScalarType;

use crate::array::Array;
use crate::number;

/// The typical magnitude of an array is taken from at most this many of its values.
const SAMPLES: usize = 4096;

/// How far a float may be from the one that is expected.
#[derive(Clone, Copy, Default)]
pub struct Tolerance {
    rtol: Option<f64>,
    atol: Option<f64>,
    /// Whether an error below the least normal f32 is allowed, for a device that flushes subnormals.
    flushes: bool,
}

/// The error allowed by default: relative to the value itself, and to the typical value of its array.
/// The second is for sums that cancel, whose error follows the size of their terms.
fn default_errors(ty: ScalarType) -> (f64, f64) {
    match ty {
        ScalarType::F64 => (1e-9, 1e-11),
        ScalarType::F32 => (1e-3, 1e-5),
        ScalarType::F16 => (1e-2, 2e-3),
        _ => (2e-2, 1e-2),
    }
}

/// The median magnitude of the values that are finite and not zero. A few huge ones do not excuse errors in the rest.
fn typical_magnitude(array: &Array) -> f64 {
    // An odd step does not keep to one column of the usual shapes.
    let sample = array
        .scalars()
        .step_by((array.scalar_count() / SAMPLES) | 1);
    let values = sample.filter_map(|bits| number::to_f64(array.ty.element.scalar, bits));
    let mut magnitudes = Vec::from_iter(values.map(f64::abs).filter(|x| x.is_finite() && *x > 0.0));
    magnitudes.sort_by(f64::total_cmp);
    let middle = magnitudes.len().saturating_sub(1) / 2;
    magnitudes.get(middle).copied().unwrap_or(0.0)
}

impl Tolerance {
    /// Allows a relative error, and an absolute one on top. What is not given follows from the type and the values.
    pub fn new(rtol: Option<f64>, atol: Option<f64>) -> Self {
        Tolerance {
            rtol,
            atol,
            flushes: false,
        }
    }

    /// The same, for results of a device that cannot be told to keep subnormals.
    pub(crate) fn flushing(self, flushes: bool) -> Self {
        Tolerance { flushes, ..self }
    }

    /// Fails with the first difference in the argument or result called `name`, if there is one.
    pub fn compare(self, name: &str, got: &Array, want: &Array) -> Result<()> {
        ensure!(
            got.shape == want.shape,
            "{name} has the shape {:?}, not {:?}",
            got.shape,
            want.shape
        );
        if got.bytes == want.bytes {
            return Ok(());
        }
        let ty = got.ty.element.scalar;
        let (of_value, of_typical) = default_errors(ty);
        let rtol = self.rtol.unwrap_or(of_value);
        let flushed = match ty {
            ScalarType::F64 if self.flushes => f64::MIN_POSITIVE,
            _ if self.flushes => f32::MIN_POSITIVE.into(),
            _ => 0.0,
        };
        let atol = self
            .atol
            .unwrap_or_else(|| flushed.max(of_typical * typical_magnitude(want)));
        let accepts = |got: u64, want: u64| match number::to_f64(ty, got)
            .zip(number::to_f64(ty, want))
        {
            None => got == want,
            Some((got, want)) if want.is_finite() => (got - want).abs() <= atol + rtol * want.abs(),
            Some((got, want)) => got == want || (got.is_nan() && want.is_nan()),
        };

        let total = got.scalar_count();
        let mut wrong = (0..total).filter(|&at| !accepts(got.get(at), want.get(at)));
        let Some(first) = wrong.next() else {
            return Ok(());
        };
        let mut coordinates = got.shape.clone();
        let mut rest = first as u64;
        for coordinate in coordinates.iter_mut().rev() {
            let size = *coordinate;
            *coordinate = rest % size;
            rest /= size;
        }
        let found = got.show(got.get(first));
        let expected = got.show(want.get(first));
        bail!(
            "{name}{coordinates:?} is {found}, not {expected}; {} of {total} values differ",
            1 + wrong.count()
        )
    }
}
