//! The math functions, and chains of float ops that a driver would like to fuse or to simplify.

use super::Generator;
use crate::case::NEAR;
use crate::operations::Operation;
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

    pub(super) fn float_chain(&mut self) -> Vec<Value> {
        let floats = Vec::from_iter(
            self.scalars
                .iter()
                .copied()
                .filter(|scalar| scalar.is_float()),
        );
        let Some(float) = self.rng.choice(floats) else {
            return Vec::new();
        };
        let ty = float.lanes(self.any_lanes());
        // No step may give a subnormal, which a device may flush.
        let quarter = float.power_of_two(0) - 2 * float.least_normal();
        let [a, b, c] = [(); 3].map(|()| {
            let any = self.value(ty);
            self.w.zero_if_below(any, quarter)
        });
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
}
