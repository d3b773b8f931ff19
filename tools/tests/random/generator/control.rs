//! Choices, loops and graphs of blocks.

use super::Generator;
use crate::types::{I1, I32, Type};
use crate::writer::{Value, list};

impl Generator<'_> {
    fn values_like(&mut self, others: &[Value]) -> Vec<Value> {
        others.iter().map(|other| self.value(other.ty)).collect()
    }

    fn fresh_like(&mut self, others: &[Value]) -> Vec<Value> {
        others.iter().map(|other| self.w.fresh(other.ty)).collect()
    }

    fn yielding(&mut self, arguments: &[Value], results: &[Value], then: &str) {
        let count = self.rng.usize(..4);
        let yielded = self.block(arguments, count, |g| g.values_like(results));
        self.w
            .line(format_args!("scf.yield {}\n  {then}", typed(&yielded)));
    }

    pub(super) fn choice(&mut self, results: &[Value]) {
        let condition = self.value(I1.lanes(0));
        self.w.line(format_args!(
            "{} = scf.if {condition} -> ({}) {{",
            list(results),
            types(results)
        ));
        self.yielding(&[], results, "} else {");
        self.yielding(&[], results, "}");
    }

    pub(super) fn switch(&mut self, results: &[Value]) {
        let position = self.position(4);
        self.w.line(format_args!(
            "{} = scf.index_switch {position} -> {} case 2 {{",
            list(results),
            types(results)
        ));
        self.yielding(&[], results, "} case 0 {");
        self.yielding(&[], results, "} default {");
        self.yielding(&[], results, "}");
    }

    /// The bounds and the step of a loop with few trips, which often ends where its counter would overflow.
    fn bounds(&mut self, counter: Type, is_unsigned: bool) -> [Value; 3] {
        let scalar = counter.scalar;
        let least = if is_unsigned { 0 } else { scalar.sign() };
        let [first, last] = [least, least.wrapping_sub(16) & scalar.ones()];
        // Each bound is one of the 16 values from its start on.
        let (starts, long_step) = match self.rng.u8(..4) {
            0 => ([last, last], self.rng.bool()),
            1 => ([first, last], true),
            2 => ([first, first], false),
            _ => (
                [least ^ scalar.sign(); 2].map(|middle| middle.wrapping_sub(8) & scalar.ones()),
                false,
            ),
        };
        let [lower, upper] = starts.map(|start| {
            let any = self.value(counter);
            let offset = self.w.with_constant("andi", any, 15);
            self.w.with_constant("addi", offset, start)
        });
        let stride = if long_step {
            self.rng.u64(scalar.sign() / 2..scalar.sign())
        } else {
            self.rng.u64(1..6)
        };
        let mut step = self.w.constant(counter, stride);
        if self.rng.bool() {
            let any = self.value(counter);
            let bit = self.w.with_constant("andi", any, 1);
            step = self.w.binary("ori", step, bit);
        }
        [lower, upper, step]
    }

    pub(super) fn counted_loop(&mut self, results: &[Value]) {
        let counter = Some(self.any_scalar())
            .filter(|scalar| *scalar != I1 && !scalar.is_float())
            .unwrap_or(I32)
            .lanes(0);
        let is_unsigned = self.rng.u8(..3) == 0;
        let [lower, upper, step] = self.bounds(counter, is_unsigned);
        let unsigned = if is_unsigned { "unsigned " } else { "" };
        let i = self.w.fresh(counter);
        let initial = self.values_like(results);
        let carried = self.fresh_like(results);
        self.w.line(format_args!(
            "{} = scf.for {unsigned}{i} = {lower} to {upper} step {step} iter_args({}) -> ({}) : {counter} {{",
            list(results),
            assignments(&carried, &initial),
            types(results)
        ));
        self.yielding(&[&[i], &carried[..]].concat(), results, "}");
    }

    pub(super) fn open_loop(&mut self, results: &[Value]) {
        let initial = [vec![self.small(5)], self.values_like(results)].concat();
        let before = self.fresh_like(&initial);
        let after = self.fresh_like(&initial);
        let types = types(&initial);
        let left = self.w.fresh(I32.lanes(0));
        let carried = assignments(&before, &initial);
        self.w.line(format_args!(
            "{left}, {} = scf.while ({carried}) : ({types}) -> ({types}) {{",
            list(results)
        ));
        self.may_leave_loop = true;
        let (goes_on, passed) = self.block(&before[1..], 1, |g| g.step(before[0], results));
        self.w.line(format_args!(
            "scf.condition({goes_on}) {}\n  }} do {{\n  ^body({}):",
            typed(&passed),
            declared(&after)
        ));
        let next = [
            vec![after[0]],
            self.block(&after[1..], 2, |g| g.values_like(results)),
        ]
        .concat();
        self.w
            .line(format_args!("scf.yield {}\n  }}", typed(&next)));
    }

    /// A condition that is false once `fuel` is spent; and the fuel that is left, with values like `results`.
    fn step(&mut self, fuel: Value, results: &[Value]) -> (Value, Vec<Value>) {
        let wish = self.value(I1.lanes(0));
        let has_fuel = self.w.compare("sgt", fuel, 0);
        let passed = [
            vec![self.w.with_constant("subi", fuel, 1)],
            self.values_like(results),
        ]
        .concat();
        (self.w.binary("andi", wish, has_fuel), passed)
    }

    /// Any graph of blocks, also an irreducible one. An edge that may lead back needs fuel.
    pub(super) fn branches(&mut self, results: &[Value]) {
        let last = self.rng.usize(2..5);
        let mut arguments = vec![self.small(6)];
        self.w.line(format_args!(
            "{} = scf.execute_region -> ({}) {{",
            list(results),
            types(results)
        ));
        self.may_leave_loop = true;
        for block in 0..last {
            let (selector, (condition, passed)) = self.block(&arguments[1..], 1, |g| {
                (g.small(4), g.step(arguments[0], results))
            });
            let edge = |target: usize| format!("^b{target}({})", typed(&passed));
            let [next, forward, anywhere] = [
                block + 1,
                self.rng.usize(block + 1..=last),
                self.rng.usize(1..=last),
            ]
            .map(edge);
            match self.rng.u8(..4) {
                0 => self.w.line(format_args!(
                    "cf.switch {selector} : i32, [default: {next}, 1: {forward}, 3: {}]",
                    edge(last)
                )),
                1 => self.w.line(format_args!(
                    "cf.cond_br {condition}, {anywhere}, {forward}"
                )),
                _ => self
                    .w
                    .line(format_args!("cf.cond_br {condition}, {anywhere}, {next}")),
            }
            arguments = self.fresh_like(&passed);
            self.w
                .line(format_args!("^b{}({}):", block + 1, declared(&arguments)));
        }
        self.yielding(&arguments[1..], results, "}");
    }
}

fn types(values: &[Value]) -> String {
    list(values.iter().map(|value| value.ty))
}

fn typed(values: &[Value]) -> String {
    format!("{} : {}", list(values), types(values))
}

fn declared(values: &[Value]) -> String {
    list(values.iter().map(|value| format!("{value}: {}", value.ty)))
}

fn assignments(names: &[Value], values: &[Value]) -> String {
    list(
        names
            .iter()
            .zip(values)
            .map(|(name, value)| format!("{name} = {value}")),
    )
}
