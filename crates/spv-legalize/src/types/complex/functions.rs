//! Complex arithmetic and functions, as formulas of the parts that neither overflow early nor lose small values.

use spv_ir::OpKind;
use spv_ir::expr::Val;
use spv_source::{arith, complex, math};

/// The real and the imaginary part.
pub type Complex<'a> = [Val<'a>; 2];

/// A function of one operand ignores the second. One with a real result gives it twice.
pub type Function = for<'a> fn(Complex<'a>, Complex<'a>) -> Complex<'a>;

/// These round each step in the parts' own type.
pub const ARITHMETIC: &[(OpKind, Function)] = &[
    (complex::Add, |[a, b], [c, d]| [a + c, b + d]),
    (complex::Sub, |[a, b], [c, d]| [a - c, b - d]),
    (complex::Mul, multiply),
    (complex::Neg, |[x, y], _| [-x, -y]),
    (complex::Conj, |[x, y], _| [x, -y]),
    (complex::Equal, |[a, b], [c, d]| {
        [a.equals(c) & b.equals(d); 2]
    }),
    (complex::NotEqual, |[a, b], [c, d]| {
        [!(a.equals(c) & b.equals(d)); 2]
    }),
];

/// These are computed in `f32` at least.
pub const FUNCTIONS: &[(OpKind, Function)] = &[
    (complex::Div, divide),
    (complex::Abs, |z, _| [magnitude(z); 2]),
    (complex::Angle, |[x, y], _| [y.binary(math::Atan2, x); 2]),
    (complex::Sign, |z, _| {
        unless(is_zero(z), z, z.map(|part| part / magnitude(z)))
    }),
    (complex::Sqrt, |z, _| sqrt(z)),
    (complex::Rsqrt, |z, _| divide(real(z, 1.0), sqrt(z))),
    (complex::Exp, |z, _| exp(z)),
    (complex::ExpM1, |z, _| expm1(z)),
    (complex::Log, |z, _| log(z)),
    (complex::Log1p, |z, _| log1p(z)),
    (complex::Sin, |[x, y], _| {
        [sin(x) * y.unary(math::Cosh), cos(x) * y.unary(math::Sinh)]
    }),
    (complex::Cos, |[x, y], _| {
        [cos(x) * y.unary(math::Cosh), -sin(x) * y.unary(math::Sinh)]
    }),
    (complex::Tan, |z, _| over_i(tanh(times_i(z)))),
    (complex::Tanh, |z, _| tanh(z)),
    (complex::Pow, power),
    (complex::PowI, power),
    (complex::Atan2, atan2),
];

fn sin(x: Val) -> Val {
    x.unary(math::Sin)
}

fn cos(x: Val) -> Val {
    x.unary(math::Cos)
}

fn real([x, _]: Complex, value: f64) -> Complex {
    [x.float(value), x.float(0.0)]
}

fn times_i([x, y]: Complex) -> Complex {
    [-y, x]
}

fn over_i([x, y]: Complex) -> Complex {
    [y, -x]
}

fn is_zero([x, y]: Complex) -> Val {
    x.equals(0.0) & y.equals(0.0)
}

fn is_infinite(x: Val) -> Val {
    x.abs().equals(f64::INFINITY)
}

fn unless<'a>(condition: Val<'a>, special: Complex<'a>, usual: Complex<'a>) -> Complex<'a> {
    [0, 1].map(|part| condition.select(special[part], usual[part]))
}

fn larger_part([x, y]: Complex) -> Val {
    x.abs().binary(arith::MaximumF, y.abs())
}

fn multiply<'a>([a, b]: Complex<'a>, [c, d]: Complex<'a>) -> Complex<'a> {
    [a * c - b * d, b * c + a * d]
}

/// |z| = larger * sqrt(1 + (smaller / larger)²)
fn magnitude(z @ [x, y]: Complex) -> Val {
    let larger = larger_part(z);
    let ratio = x.abs().binary(arith::MinimumF, y.abs()) / larger;
    (larger * (ratio * ratio + 1.0).unary(math::Sqrt))
        .unless(is_zero(z), 0.0)
        .unless(is_infinite(x) | is_infinite(y), f64::INFINITY)
}

/// Both operands are scaled first, so that the square of the divisor stays in range.
fn divide<'a>(dividend: Complex<'a>, divisor: Complex<'a>) -> Complex<'a> {
    let scale = larger_part(divisor);
    let [c, d] = divisor.map(|part| part / scale);
    let square = c * c + d * d;
    let quotient = multiply(dividend.map(|part| part / scale), [c / square, -d / square]);

    let infinity = scale
        .float(f64::INFINITY)
        .binary(math::CopySign, divisor[0]);
    let quotient = unless(
        is_zero(divisor),
        dividend.map(|part| (part * infinity).unless(part.equals(0.0), f64::NAN)),
        quotient,
    );
    let vanishes = (is_infinite(divisor[0]) | is_infinite(divisor[1]))
        & larger_part(dividend).below(f64::INFINITY);
    unless(vanishes, real(dividend, 0.0), quotient)
}

/// The larger part of the root is sqrt((|x| + |z|) / 2), in which nothing cancels.
fn sqrt(z @ [x, y]: Complex) -> Complex {
    let larger = (x.abs() * 0.5 + magnitude(z.map(|part| part * 0.5))).unary(math::Sqrt);
    let smaller = (y.abs() / larger * 0.5)
        .unless(larger.equals(0.0), 0.0)
        .unless(is_infinite(y), f64::INFINITY);
    let [re, im] = unless(x.below(0.0), [smaller, larger], [larger, smaller]);
    [re, im.binary(math::CopySign, y)]
}

fn exp([x, y]: Complex) -> Complex {
    let length = x.unary(math::Exp);
    let usual = [length * cos(y), (length * sin(y)).unless(y.equals(0.0), y)];
    unless(
        length.equals(0.0) & !y.abs().below(f64::INFINITY),
        [length; 2],
        usual,
    )
}

/// cos(y) - 1 = -2 sin²(y / 2)
fn expm1(z @ [x, y]: Complex) -> Complex {
    let half_sine = sin(y * 0.5);
    [
        x.unary(math::ExpM1) * cos(y) - half_sine * half_sine * 2.0,
        exp(z)[1],
    ]
}

fn log(z @ [x, y]: Complex) -> Complex {
    let near_one = ((x - 1.0) * (x + 1.0) + y * y).unary(math::Log1p) * 0.5;
    let is_near_one = (x.abs() - 1.0).abs().below(0.25) & y.abs().below(0.5);
    [
        magnitude(z).unary(math::Log).unless(is_near_one, near_one),
        y.binary(math::Atan2, x),
    ]
}

/// |1 + z|² - 1 = x (2 + x) + y²
fn log1p(z @ [x, y]: Complex) -> Complex {
    let [far, angle] = log([x + 1.0, y]);
    let near = (x * (x + 2.0) + y * y).unary(math::Log1p) * 0.5;
    [far.unless(larger_part(z).below(0.5), near), angle]
}

/// (sinh x cosh x + i sin y cos y) / (sinh² x + cos² y), with both halves divided by cosh² x
fn tanh([x, y]: Complex) -> Complex {
    let tangent = x.unary(math::Tanh);
    let secant = x.unary(math::Cosh).recip();
    let damped = cos(y) * secant;
    let divisor = tangent * tangent + damped * damped;
    [tangent / divisor, sin(y) * secant * damped / divisor]
}

fn power<'a>(base: Complex<'a>, exponent: Complex<'a>) -> Complex<'a> {
    let usual = exp(multiply(exponent, log(base)));
    let pole = [f64::INFINITY, f64::NAN].map(|part| base[0].float(part));
    let usual = unless(
        is_zero(base),
        unless(exponent[0].above(0.0), base, pole),
        usual,
    );
    unless(is_zero(exponent), real(base, 1.0), usual)
}

/// -i log((x + i y) / sqrt(x² + y²))
fn atan2<'a>(y: Complex<'a>, x: Complex<'a>) -> Complex<'a> {
    let add = |[a, b]: Complex<'a>, [c, d]: Complex<'a>| [a + c, b + d];
    let radius = sqrt(add(multiply(x, x), multiply(y, y)));
    over_i(log(divide(add(x, times_i(y)), radius)))
}
