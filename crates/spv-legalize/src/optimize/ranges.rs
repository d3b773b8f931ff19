//! `--fold-by-ranges`: drops the checks and the guards that the ranges of integers make needless.

use spv_ir::{Attr, IntFacts, Ir, Op, OpKind, OpRef, Result, Traits, Type, Value};
use spv_pass::analysis::Integers;
use spv_pass::{PassContext, PassDef};
use spv_source::arith::{self, BinaryOp};
use spv_source::scf::ForOp;

use super::{INDEX_WIDTH, index_width};

pub static PASS: PassDef = PassDef::new(
    "fold-by-ranges",
    "Fold the comparisons, divisions and guards of loops that the ranges of integers decide",
    run,
)
.function_by_function()
.options(&[INDEX_WIDTH]);

/// What is known of the counter of a signed `scf.for`, so that its lowering needs no guard against overflow.
#[derive(Clone, Copy, PartialEq)]
pub enum CounterPromise {
    /// One more step still fits its type.
    NeverWraps,
    /// It starts at zero or above.
    NeverNegative,
}

impl CounterPromise {
    const ATTR: &str = "spv_opt.counter";

    fn name(self) -> &'static str {
        match self {
            Self::NeverWraps => "never_wraps",
            Self::NeverNegative => "never_negative",
        }
    }

    pub(crate) fn attach(self, ir: &mut Ir, op: Op) {
        ir.set_attr(op, Self::ATTR, Attr::string(self.name()));
    }

    /// The promise of the loop `op`.
    pub fn of(op: OpRef) -> Option<Self> {
        let name = op.attr(Self::ATTR)?.as_str()?;
        let all = [Self::NeverWraps, Self::NeverNegative];
        all.into_iter().find(|promise| promise.name() == name)
    }
}

/// The ops that equal a cheaper one if no operand is negative.
const UNSIGNED_TWINS: [(OpKind, OpKind); 3] = [
    (arith::DivSI, arith::DivUI),
    (arith::FloorDivSI, arith::DivUI),
    (arith::RemSI, arith::RemUI),
];

/// What becomes of an op.
enum Edit {
    Constant(i64),
    /// It equals its operand of this index.
    Operand(usize),
    Kind(OpKind),
    Promise(CounterPromise),
}

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    let integers = Integers::new(ir.op(root), index_width(cx.options));
    let mut edits = Vec::new();
    ir.op(root).for_each(|op| {
        let facts = |value| integers.of(op.ir, value);
        edits.extend(decide(op, facts).map(|edit| (op.id, edit)));
    });
    for (op, edit) in edits {
        apply(ir, op, edit);
    }
    Ok(())
}

fn decide(op: OpRef, facts: impl Fn(Value) -> Option<IntFacts>) -> Option<Edit> {
    if let Some(looped) = ForOp::of(op) {
        return promise(looped, facts).map(Edit::Promise);
    }
    let result = op.results().next()?;
    let known = facts(result)?;
    if op.has(Traits::CONSTANT) {
        return None;
    }
    // Later folds take an index to have 64 bits, where a negative one might not have wrapped.
    if let Some(value) = known.as_constant()
        && (value >= 0 || op.ir.ty(result) != Type::INDEX)
    {
        return Some(Edit::Constant(value));
    }

    let &[lhs, rhs] = op.operands() else {
        return None;
    };
    let (lhs_min, lhs_max) = facts(lhs)?.signed();
    let (rhs_min, rhs_max) = facts(rhs)?.signed();
    let are_natural = lhs_min >= 0 && rhs_min >= 0;
    let lesser = [lhs_max <= rhs_min, rhs_max <= lhs_min]
        .iter()
        .position(|&holds| holds);
    let is = |signed, unsigned| op.is(signed) || op.is(unsigned) && are_natural;
    if is(arith::MinSI, arith::MinUI) {
        lesser.map(Edit::Operand)
    } else if is(arith::MaxSI, arith::MaxUI) {
        lesser.map(|lesser| Edit::Operand(1 - lesser))
    } else if !are_natural {
        None
    } else if is(arith::RemSI, arith::RemUI) && lhs_max < rhs_min {
        Some(Edit::Operand(0))
    } else {
        let twins = UNSIGNED_TWINS.iter().find(|(signed, _)| op.is(*signed))?;
        Some(Edit::Kind(twins.1))
    }
}

fn promise(looped: ForOp, facts: impl Fn(Value) -> Option<IntFacts>) -> Option<CounterPromise> {
    let lower = facts(looped.lower_bound())?;
    let upper = facts(looped.upper_bound())?;
    let step = facts(looped.step())?;
    if looped.is_unsigned() || step.as_constant() == Some(1) {
        return None;
    }
    let greatest = IntFacts::unknown(step.width()).signed().1;
    if upper.signed().1 - 1 + step.signed().1 <= greatest {
        return Some(CounterPromise::NeverWraps);
    }
    (lower.signed().0 >= 0).then_some(CounterPromise::NeverNegative)
}

fn apply(ir: &mut Ir, op: Op, edit: Edit) {
    ir.build_at(op);
    let value = match edit {
        Edit::Promise(promise) => return promise.attach(ir, op),
        Edit::Constant(value) => arith::int_constant(ir, ir.op(op).result_type(0), value),
        Edit::Operand(index) => ir.op(op).operand(index),
        Edit::Kind(kind) => {
            let binary = BinaryOp::new(ir.op(op));
            let operands = [binary.lhs(), binary.rhs()];
            ir.create(kind, &operands, ir.ty(operands[0]))
        }
    };
    ir.replace_op(op, &[value]);
}
