//! The ranges and the known bits of integers, from each op's [hook](spv_ir::OpDef::int_facts) and from loop bounds.

use spv_ir::{Bound, Counter, IdMap, IntFacts, Ir, OpRef, Type, Value};

/// What is known of the scalar integers and indices within one op.
///
/// It takes one walk, so what a loop carries, and a block's arguments, count as unknown.
pub struct Integers {
    facts: IdMap<Value, Option<IntFacts>>,
    index_width: u32,
}

impl Integers {
    /// Analyses `root`, for a target whose `index` has `index_width` bits.
    pub fn new(root: OpRef, index_width: u32) -> Self {
        let mut integers = Self {
            facts: IdMap::default(),
            index_width,
        };
        root.for_each(|op| integers.visit(op));
        integers
    }

    /// What is known of `value`, if it is an integer or an index of at most 64 bits.
    pub fn of(&self, ir: &Ir, value: Value) -> Option<IntFacts> {
        if let Some(known) = self.facts.get(value) {
            return Some(known);
        }
        let ty = ir.ty(value);
        let width = if ty == Type::INDEX {
            self.index_width
        } else {
            ty.is_int().then(|| ty.constant_bits())?
        };
        (1..=64)
            .contains(&width)
            .then(|| match ir.constant_int(value) {
                Some(constant) => IntFacts::constant(width, constant),
                None => IntFacts::unknown(width),
            })
    }

    fn visit(&mut self, op: OpRef) {
        let ir = op.ir;
        for counter in op.counters() {
            self.facts.set(counter.value, self.of_counter(ir, counter));
        }
        let Some(result) = op.results().next() else {
            return;
        };
        // A hook sees only ops whose operands and result are all integers that can be described.
        if op
            .operands()
            .iter()
            .chain([&result])
            .all(|&value| self.of(ir, value).is_some())
        {
            let facts = op
                .infer_facts(&|value| self.of(ir, value).expect("the hook asks about an integer"));
            self.facts.set(result, facts);
        }
    }

    fn of_counter(&self, ir: &Ir, counter: Counter) -> Option<IntFacts> {
        let width = self.of(ir, counter.value)?.width();
        let [lower, upper, step] =
            [counter.lower, counter.upper, counter.step].map(|bound| match bound {
                Bound::Value(value) => self.of(ir, value).unwrap_or(IntFacts::unknown(width)),
                Bound::Constant(constant) => IntFacts::constant(width, constant),
                Bound::Unknown => IntFacts::unknown(width),
            });
        let range = if counter.is_unsigned {
            IntFacts::unsigned
        } else {
            IntFacts::signed
        };
        let (count, bits) = lower.low_bits();
        let count = count.min(step.trailing_zeros());
        // Steps leave those low bits alone, so the last value has them too.
        let below = range(upper).1 - 1;
        let last = below - (below - i128::from(bits)).rem_euclid(1 << count);
        Some(IntFacts::between(width, range(lower).0, last).with_low_bits(count, bits))
    }
}
