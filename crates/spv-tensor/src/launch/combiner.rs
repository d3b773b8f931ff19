//! How the body of a reduction joins an element with what it has so far, and so how threads can share its work.

use spv_ir::{Attr, Ir, Op, OpKind, OpRef, Type, Value};
use spv_source::arith::{self, FastMath};
use spv_source::gpu::Reduction;
use spv_source::linalg::Structured;

/// The associative ops, with what `gpu.all_reduce` calls them.
const COMBINERS: &[(OpKind, Reduction)] = &[
    (arith::AddF, Reduction::Add),
    (arith::AddI, Reduction::Add),
    (arith::MulF, Reduction::Mul),
    (arith::MulI, Reduction::Mul),
    (arith::MaximumF, Reduction::MaximumF),
    (arith::MinimumF, Reduction::MinimumF),
    (arith::MaxNumF, Reduction::MaxNumF),
    (arith::MinNumF, Reduction::MinNumF),
    (arith::MaxSI, Reduction::MaxSI),
    (arith::MinSI, Reduction::MinSI),
    (arith::MaxUI, Reduction::MaxUI),
    (arith::MinUI, Reduction::MinUI),
    (arith::AndI, Reduction::And),
    (arith::OrI, Reduction::Or),
    (arith::XOrI, Reduction::Xor),
];

/// The value that `reduction` leaves any other unchanged with.
pub fn neutral(reduction: Reduction, ty: Type) -> Attr {
    if ty.is_float() {
        let number = match reduction {
            Reduction::Mul => 1.0,
            Reduction::MaximumF => f64::NEG_INFINITY,
            Reduction::MinimumF => f64::INFINITY,
            Reduction::MaxNumF | Reduction::MinNumF => f64::NAN,
            _ => -0.0,
        };
        return Attr::float(ty, number);
    }
    let least = i64::MIN >> (64 - ty.constant_bits());
    let number = match reduction {
        Reduction::Mul => 1,
        Reduction::MaxSI => least,
        Reduction::MinSI => !least,
        Reduction::MinUI | Reduction::And => -1,
        _ => 0,
    };
    Attr::int(ty, number)
}

pub enum Combiner {
    /// Each output has such an op, whose other operand depends on no output. Any order will do.
    Associative(Vec<Reduction>),
    /// The body keeps the best element and its position, as an arg max does. Losers can be left out, but order counts.
    Selection,
    /// Anything else.
    Ordered,
}

impl Combiner {
    pub fn of(ir: &Ir, form: &Structured) -> Self {
        let currents = &ir.args(form.body(ir))[form.inputs.len()..];
        let yielded = form.yielded(ir);
        let is_number = |ty: Type| ty.bits().is_some_and(|bits| bits <= 64);
        if !ir.types(currents).all(is_number) {
            return Self::Ordered;
        }
        let reduction = |(&current, &next): (&Value, &Value)| {
            let op = ir.def(next)?;
            let &(_, reduction) = COMBINERS.iter().find(|(kind, _)| op.is(*kind))?;
            let is_private = ir.has_one_use(current) && ir.has_one_use(next);
            (is_private && op.operands().contains(&current)).then_some(reduction)
        };
        match currents.iter().zip(yielded).map(reduction).collect() {
            Some(reductions) => Self::Associative(reductions),
            None if is_selection(ir, currents, yielded) => Self::Selection,
            None => Self::Ordered,
        }
    }
}

/// Whether each of two outputs is either kept or replaced by a term, as comparisons of outputs with their terms decide.
fn is_selection(ir: &Ir, currents: &[Value], yielded: &[Value]) -> bool {
    use arith::*;
    const EXTREMA: [OpKind; 8] = [
        MaximumF, MinimumF, MaxNumF, MinNumF, MaxSI, MinSI, MaxUI, MinUI,
    ];
    let choice = |(&current, &next): (&Value, &Value)| {
        let op = ir.def(next)?;
        let pair = match *op.operands() {
            [_, a, b] if op.is(Select) => [a, b],
            [a, b] if EXTREMA.contains(&op.kind()) => [a, b],
            _ => return None,
        };
        (pair.contains(&current) && ir.has_one_use(next)).then_some(pair)
    };
    let pairs: Option<Vec<_>> = currents.iter().zip(yielded).map(choice).collect();
    let Some(pairs) = pairs.filter(|pairs| pairs.len() == 2) else {
        return false;
    };

    // Follow the outputs through the body. They may only reach those comparisons, logic on them, and the choices.
    let is_choice = |op: OpRef| op.results().any(|result| yielded.contains(&result));
    let is_decision = |op: OpRef| {
        let is_within = |pair: &[Value; 2]| op.operands().iter().all(|side| pair.contains(side));
        (op.is(CmpF) || op.is(CmpI)) && pairs.iter().any(is_within)
            || [AndI, OrI, XOrI].contains(&op.kind()) && op.result_type(0) == Type::I1
    };
    let mut reached = currents.to_vec();
    let mut done = 0;
    while let Some(&value) = reached.get(done) {
        done += 1;
        for user in ir.users(value).filter(|&user| !is_choice(user)) {
            if !is_decision(user) {
                return false;
            }
            if !reached.contains(&user.result(0)) {
                reached.push(user.result(0));
            }
        }
    }
    let has_free_term = |pair: &[Value; 2]| !pair.iter().all(|side| reached.contains(side));
    pairs.iter().all(has_free_term)
}

/// The two last ops of a body that adds products to its one output.
pub struct SumOfProducts {
    pub sum: Op,
    pub product: Op,
}

impl SumOfProducts {
    pub fn of(ir: &Ir, form: &Structured) -> Option<Self> {
        let &[total] = form.yielded(ir) else {
            return None;
        };
        let sum = ir.def(total)?;
        let kind = match sum.kind() {
            kind if kind == arith::AddF => arith::MulF,
            kind if kind == arith::AddI => arith::MulI,
            _ => return None,
        };
        let mut terms = sum
            .operands()
            .iter()
            .filter_map(|&term| ir.def_of_kind(term, kind));
        let product = terms.find(|product| product.block() == sum.block())?;
        Some(Self {
            sum: sum.id,
            product: product.id,
        })
    }

    /// Lets floats be multiplied and added in one step.
    pub fn allow_contraction(&self, ir: &mut Ir) {
        if !ir.op(self.sum).is(arith::AddF) {
            return;
        }
        for op in [self.sum, self.product] {
            let flags = ir.op(op).attr("fastmath").and_then(Attr::as_enum);
            let flags = flags.unwrap_or(0) | FastMath::Contract as u32;
            ir.set_attr(op, "fastmath", arith::FASTMATH.attr(flags));
        }
    }
}
