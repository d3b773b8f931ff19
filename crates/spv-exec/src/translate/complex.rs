//! The arithmetic of complex numbers. Sums and products round each step, as their formulas are written. All else is
//! computed in `f64` and rounded once.

use num_complex::Complex64 as Complex;

use super::{Translator, cannot_run};
use crate::code::Reg;
use crate::value::{Fallible, Lane};

/// log(1 + z), which keeps the digits of a small `z`.
fn log1p(z: Complex) -> Complex {
    if z.norm() > 0.5 {
        return (z + 1.0).ln();
    }
    Complex::new(
        (z.re * (2.0 + z.re) + z.im * z.im).ln_1p() / 2.0,
        z.im.atan2(1.0 + z.re),
    )
}

/// exp(z) - 1, which keeps the digits of a small `z`.
fn expm1(z: Complex) -> Complex {
    let half_sine = (z.im / 2.0).sin();
    Complex::new(
        z.re.exp_m1() * z.im.cos() - 2.0 * half_sine * half_sine,
        z.re.exp() * z.im.sin(),
    )
}

/// The hyperbolic tangent, which is ±1 where the usual formula overflows.
fn tanh(z: Complex) -> Complex {
    if z.re.abs() > 300.0 {
        Complex::new(z.re.signum(), 0.0)
    } else {
        z.tanh()
    }
}

/// `z` times i, or times -i, without the NaNs that multiplying an infinity by zero would give.
fn rotate(z: Complex, sign: f64) -> Complex {
    Complex::new(-sign * z.im, sign * z.re)
}

fn divide(a: Complex, b: Complex) -> Complex {
    if b == Complex::ZERO {
        return a * f64::INFINITY.copysign(b.re);
    }
    if b.is_infinite() && a.is_finite() {
        return Complex::ZERO;
    }
    // Scaling keeps the square of the divisor in range.
    let scale = b.re.abs().max(b.im.abs());
    a.unscale(scale) / b.unscale(scale)
}

fn function(name: &str) -> Option<fn(Complex, Complex) -> Complex> {
    Some(match name {
        "add" => |a, b| a + b,
        "sub" => |a, b| a - b,
        "div" => divide,
        "neg" => |a, _| -a,
        "conj" => |a, _| a.conj(),
        "abs" => |a, _| a.norm().into(),
        "angle" => |a, _| a.arg().into(),
        "sign" => |a, _| {
            if a == Complex::ZERO {
                a
            } else {
                a.unscale(a.norm())
            }
        },
        "sqrt" => |a, _| a.sqrt(),
        "rsqrt" => |a, _| divide(Complex::ONE, a.sqrt()),
        "exp" => |a, _| a.exp(),
        "expm1" => |a, _| expm1(a),
        "log" => |a, _| a.ln(),
        "log1p" => |a, _| log1p(a),
        "sin" => |a, _| a.sin(),
        "cos" => |a, _| a.cos(),
        "tan" => |a, _| rotate(tanh(rotate(a, 1.0)), -1.0),
        "tanh" => |a, _| tanh(a),
        "pow" | "powi" => |a, b| {
            if a == Complex::ZERO && b.re > 0.0 {
                a
            } else {
                a.powc(b)
            }
        },
        "atan2" => |y, x| {
            rotate(
                divide(x + rotate(y, 1.0), (x * x + y * y).sqrt()).ln(),
                -1.0,
            )
        },
        _ => return None,
    })
}

impl Translator<'_, '_> {
    pub(super) fn complex(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        match name {
            "create" | "re" => self.assign(results, operands),
            "im" => self.assign(results, &[operands[0].lane(1)]),
            "bitcast" => self.bitcast(operands[0], results[0]),
            _ => self.complex_arithmetic(name, operands, results[0]),
        }
    }

    fn complex_arithmetic(&mut self, name: &str, operands: &[Reg], result: Reg) -> Fallible {
        let operands = [operands[0], operands[operands.len() - 1]];
        let formats = [
            self.format(self.op.operand_type(0))?,
            self.format(self.op.operand_type(self.op.operands().len() - 1))?,
        ];
        let float = formats[0].float.map_or_else(cannot_run, Ok)?;
        let encode = move |z: Complex| [float.encode(z.re), float.encode(z.im)];
        let compute: Box<dyn Fn(Complex, Complex) -> [u64; 2]> = match name {
            "eq" => Box::new(|a, b| [u64::from(a == b); 2]),
            "neq" => Box::new(|a, b| [u64::from(a != b); 2]),
            "mul" => Box::new(move |a, b| {
                let product = |x: f64, y: f64| float.decode(float.encode(x * y));
                encode(Complex::new(
                    product(a.re, b.re) - product(a.im, b.im),
                    product(a.im, b.re) + product(a.re, b.im),
                ))
            }),
            _ => {
                let function = function(name).map_or_else(cannot_run, Ok)?;
                Box::new(move |a, b| encode(function(a, b)))
            }
        };
        self.act(move |cx| {
            let number = |side: usize| match cx.frame[operands[side].slots()] {
                [re, im] => Complex::new(float.decode(re.bits), float.decode(im.bits)),
                _ => Complex::from(formats[side].signed(cx[operands[side]].bits) as f64),
            };
            let parts = compute(number(0), number(1));
            let poison = operands
                .iter()
                .flat_map(|reg| reg.slots())
                .find_map(|slot| cx.frame[slot].poison);
            for (lane, bits) in cx.frame[result.slots()].iter_mut().zip(parts) {
                *lane = Lane { bits, poison };
            }
            Ok(())
        })
    }
}
