//! Math functions, chains of float ops that a driver would like to fuse or to simplify, complex numbers and small floats.

use super::Generator;
use crate::case::NEAR;
use crate::operations::Operation;
use crate::types::{F32, FINITE_FLOATS, I1, I32, ROUNDING_MODES, Scalar, Type};
use crate::writer::Value;

/// Each is a pair of steps. A step names its op and its operands, of which `t` is the first step's result.
const CHAINS: [[(&str, [u8; 2]); 2]; 8] = [
    [("mulf", *b"ab"), ("addf", *b"tc")],
    [("mulf", *b"ab"), ("subf", *b"ct")],
    [("mulf", *b"ab"), ("subf", *b"tt")],
    [("addf", *b"ab"), ("subf", *b"ta")],
    [("subf", *b"ab"), ("addf", *b"tb")],
    [("addf", *b"ab"), ("addf", *b"tc")],
    [("mulf", *b"ab"), ("mulf", *b"tc")],
    [("addf", *b"ab"), ("mulf", *b"tc")],
];

impl Generator<'_> {
    pub(super) fn math_function(&mut self) -> Vec<Value> {
        let functions = Vec::from_iter(self.operations.iter().copied().filter(|op| !op.is_exact));
        match self.rng.choice(functions) {
            Some(function) => self.operation(function),
            None => Vec::new(),
        }
    }

    /// Writes an op whose result need only be near, so that nothing else may use it.
    pub(super) fn approximate(&mut self, operation: &Operation, operands: &mut [Value]) {
        // Vulkan bounds the error of a quotient only if the divisor's inverse is a normal number.
        if operation.name == "arith.divf" {
            let float = operands[1].ty.scalar;
            operands[1] = self
                .w
                .below(operands[1], float.infinity() - 2 * float.least_normal());
        }
        for result in operation.write(&mut self.w, operands) {
            self.report(NEAR, result);
        }
    }

    fn any_float(&mut self) -> Option<Scalar> {
        let floats = self.scalars.iter().filter(|scalar| scalar.is_float());
        self.rng.choice(Vec::from_iter(floats.copied()))
    }

    /// A float whose sums and products with its like are no subnormals, which a device may flush.
    fn coarse(&mut self, ty: Type) -> Value {
        let quarter = ty.scalar.power_of_two(0) - 2 * ty.scalar.least_normal();
        let any = self.value(ty);
        self.w.zero_if_below(any, quarter)
    }

    pub(super) fn float_chain(&mut self) -> Vec<Value> {
        let Some(float) = self.any_float() else {
            return Vec::new();
        };
        let ty = float.lanes(self.any_lanes());
        let [a, b, c] = [(); 3].map(|()| self.coarse(ty));
        let mut last = a;
        for (op, names) in self.pick(&CHAINS) {
            let [lhs, rhs] = names.map(|name| match name {
                b'a' => a,
                b'b' => b,
                b'c' => c,
                _ => last,
            });
            last = self.w.binary(op, lhs, rhs);
        }
        vec![self.w.settle(last)]
    }

    pub(super) fn complex_operation(&mut self) -> Vec<Value> {
        let Some(float) = self.any_float() else {
            return Vec::new();
        };
        let part = float.lanes(0);
        let ty = format!("complex<{part}>");
        let [a, b] = [(); 2].map(|()| {
            let [real, imaginary] = [(); 2].map(|()| self.coarse(part));
            self.w
                .name(format_args!("complex.create {real}, {imaginary} : {ty}"))
        });
        let op = match self.pick(&["add", "sub", "mul", "neg", "conj", "eq", "neq", "select"]) {
            op @ ("eq" | "neq") => {
                return vec![
                    self.w
                        .define(I1.lanes(0), format_args!("complex.{op} {a}, {b} : {ty}")),
                ];
            }
            op @ ("neg" | "conj") => format!("complex.{op} {a}"),
            "select" => format!("arith.select {}, {a}, {b}", self.value(I1.lanes(0))),
            op => format!("complex.{op} {a}, {b}"),
        };
        let result = self.w.name(format_args!("{op} : {ty}"));
        let parts = ["re", "im"].map(|op| {
            let value = self
                .w
                .define(part, format_args!("complex.{op} {result} : {ty}"));
            self.w.settle(value)
        });
        parts.into()
    }

    /// A float of `bits` bits, from the low ones of an integer.
    fn float_of_bits(&mut self, ty: &str, bits: u32) -> String {
        let any = self.value(I32.lanes(0));
        let low = self
            .w
            .name(format_args!("arith.trunci {any} : i32 to i{bits}"));
        self.w
            .name(format_args!("arith.bitcast {low} : i{bits} to {ty}"))
    }

    /// An `f32` of any sign and fraction, whose magnitude lies around the range of the small floats.
    fn moderate(&mut self) -> Value {
        let any = self.value(I32.lanes(0));
        // Few bits of the fraction, so that ties are common.
        let mask = self.pick(&[0x8FFF_FFFF, 0x87F8_0000]);
        let kept = self.w.with_constant("andi", any, mask);
        let bits = self.w.with_constant("addi", kept, 0x3A00_0000);
        self.w.cast("bitcast", bits, F32.lanes(0))
    }

    /// A scale between 2^-8 and 2^7.
    fn scale(&mut self) -> String {
        let small = self.small(16);
        let exponent = self.w.with_constant("addi", small, 119);
        let byte = self
            .w
            .name(format_args!("arith.trunci {exponent} : i32 to i8"));
        self.w
            .name(format_args!("arith.bitcast {byte} : i8 to f8E8M0FNU"))
    }

    /// An op on one of the floats without an infinity. Returns the bits of its result as an `f32`.
    pub(super) fn finite_float_operation(&mut self) -> Value {
        let (ty, bits) = self.pick(&FINITE_FLOATS);
        let op = match self.rng.u8(..8) {
            0 => format!("truncf {} : f32 to {ty}", self.moderate()),
            1 | 2 => format!(
                "truncf {} {} : f32 to {ty}",
                self.moderate(),
                self.pick(&ROUNDING_MODES)
            ),
            3 => format!(
                "scaling_truncf {}, {} : f32, f8E8M0FNU to {ty}",
                self.moderate(),
                self.scale()
            ),
            4 => format!("negf {} : {ty}", self.float_of_bits(ty, bits)),
            _ => {
                let op = self.pick(&["addf", "subf", "mulf", "maximumf", "minnumf"]);
                let [a, b] = [(); 2].map(|()| self.float_of_bits(ty, bits));
                format!("{op} {a}, {b} : {ty}")
            }
        };
        let narrow = self.w.name(format_args!("arith.{op}"));
        let widening = match self.rng.u8(..4) {
            0 => format!(
                "arith.scaling_extf {narrow}, {} : {ty}, f8E8M0FNU to f32",
                self.scale()
            ),
            _ => format!("arith.extf {narrow} : {ty} to f32"),
        };
        let wide = self.w.define(F32.lanes(0), widening);
        let settled = self.w.settle(wide);
        self.w.cast("bitcast", settled, I32.lanes(0))
    }
}
