//! `i64` as two `i32`s, low word first, for targets without Int64. An index has 32 bits there.

mod arithmetic;

use arithmetic::*;
use spv_ir::{
    Attr, Ir, Op, OpKind, OpRef, Reason, Remedy, Result, Type, Value, Values, Walk, ensure,
};
use spv_source::arith::{self, CmpIPredicate};
use spv_source::{gpu, index, math, memref, scf, vector};

use crate::expander::expand;
use crate::floats::{FloatPromises, legalize_floats};
use crate::{Code, Expansion, Types, scalarize_vectors, unsupported};

/// Whether a value within `root` has a type that `wanted` accepts.
fn has_value(root: OpRef, wanted: impl Fn(Type) -> bool) -> bool {
    let has_arg = |op: OpRef| {
        op.entry(0)
            .is_some_and(|entry| op.ir.types(op.ir.args(entry)).any(&wanted))
    };
    !root.walk(&mut |op| {
        if op.result_types().any(&wanted) || has_arg(op) {
            Walk::Stop
        } else {
            Walk::Descend
        }
    })
}

/// Whether [`emulate_i64`] has anything to do.
pub fn uses_i64(root: OpRef) -> bool {
    has_value(root, |ty| ty.element_or_self() == Type::I64)
}

/// Replaces every `i64` within `root`. A memref of them gains a last dimension of two words.
pub fn emulate_i64(ir: &mut Ir, root: Op) -> Result {
    if has_value(ir.op(root), |ty| {
        ty.is_vector() && ty.element() == Some(Type::I64)
    }) {
        // Functions that call each other must agree on this.
        ensure!(
            ir.op(root),
            !ir.op(root).is_partition(),
            "has vectors of i64, so it must be seen whole"
        );
        scalarize_vectors(ir, root)?;
    }
    for op in ir
        .op(root)
        .find_all(|op| op.is(scf::For) && op.operand_type(0) == Type::I64)
    {
        for_to_while(&Code::new(ir), op);
    }
    let has_wide_exponent = |op: OpRef| op.is(math::FPowI) && op.operand_type(1) == Type::I64;
    for power in ir.op(root).find_all(has_wide_exponent) {
        legalize_floats(ir, power, &FloatPromises::default());
    }
    expand(ir, root, &mut Pairs)
}

/// An `scf.for` has exactly one counter, so one that counts in two words has to be an `scf.while`.
fn for_to_while(c: &Code, op: Op) {
    let bounds = Values::from_slice(c.ir().op(op).operands());
    let body = c.ir().op(op).entry(0);
    let Some((body, yielded)) = body.and_then(|body| Some((body, c.ir().last_op(body)?.id))) else {
        return;
    };
    let predicate = if c.attr(op, "unsignedCmp").is_some() {
        CmpIPredicate::Ult
    } else {
        CmpIPredicate::Slt
    };
    let initial = [&bounds[..1], &bounds[3..]].concat();
    let types = Types::from_iter(c.ir().types(&initial));
    c.edit().build_at(op);
    let new = c.edit().create_op(scf::While, &initial, &types, &[]);
    c.fill(new, 0, &types, scf::Condition, |args| {
        [&[c.compare(predicate, args[0], bounds[1])], args]
            .concat()
            .into()
    });
    let counter = c.ir().args(body)[0];
    let after = c.ir().op(new).region(1);
    c.edit().move_block(body, after, None);
    c.edit().build_at(yielded);
    // The counter stops at the upper bound, so it cannot overflow.
    let step = match c.known(bounds[2]) {
        Some(1) => bounds[2],
        _ => c.min(c.sub(bounds[1], counter), bounds[2]),
    };
    let next = c.add(counter, step);
    c.edit().splice_operands(yielded, 0..0, &[next]);
    let results = c.results(new);
    c.edit().replace_op(op, &results[1..]);
}

type Binary = fn(&Code, Pair, Pair) -> Pair;

const BINARY: &[(OpKind, Binary)] = &[
    (arith::AddI, add),
    (arith::SubI, sub),
    (arith::MulI, mul),
    (arith::AndI, |c, a, b| bitwise(c, arith::AndI, a, b)),
    (arith::OrI, |c, a, b| bitwise(c, arith::OrI, a, b)),
    (arith::XOrI, |c, a, b| bitwise(c, arith::XOrI, a, b)),
    (arith::ShLI, |c, a, b| shift(c, arith::ShLI, a, b[0])),
    (arith::ShRUI, |c, a, b| shift(c, arith::ShRUI, a, b[0])),
    (arith::ShRSI, |c, a, b| shift(c, arith::ShRSI, a, b[0])),
    (arith::DivUI, |c, a, b| divide(c, a, b, false).0),
    (arith::DivSI, |c, a, b| divide(c, a, b, true).0),
    (arith::RemUI, |c, a, b| divide(c, a, b, false).1),
    (arith::RemSI, |c, a, b| divide(c, a, b, true).1),
    (arith::CeilDivUI, |c, a, b| {
        divide_rounding(c, a, b, false, true)
    }),
    (arith::CeilDivSI, |c, a, b| {
        divide_rounding(c, a, b, true, true)
    }),
    (arith::FloorDivSI, |c, a, b| {
        divide_rounding(c, a, b, true, false)
    }),
    (arith::MinUI, |c, a, b| {
        select(c, compare(c, CmpIPredicate::Ult, a, b), a, b)
    }),
    (arith::MinSI, |c, a, b| {
        select(c, compare(c, CmpIPredicate::Slt, a, b), a, b)
    }),
    (arith::MaxUI, |c, a, b| {
        select(c, compare(c, CmpIPredicate::Ugt, a, b), a, b)
    }),
    (arith::MaxSI, |c, a, b| {
        select(c, compare(c, CmpIPredicate::Sgt, a, b), a, b)
    }),
    (math::IPowI, power),
    (math::AbsI, |c, a, _| abs(c, a)),
    (math::CountLeadingZeros, |c, a, _| {
        count_zeros(c, math::CountLeadingZeros, a, 1)
    }),
    (math::CountTrailingZeros, |c, a, _| {
        count_zeros(c, math::CountTrailingZeros, a, 0)
    }),
    (math::CtPop, |c, a, _| {
        extend(
            c,
            c.add(c.unary(math::CtPop, a[0]), c.unary(math::CtPop, a[1])),
            false,
        )
    }),
];

const SIGNED: [OpKind; 5] = [
    arith::ExtSI,
    arith::IndexCast,
    index::CastS,
    arith::SIToFP,
    arith::MulSIExtended,
];
const RESIZING: [OpKind; 7] = [
    arith::ExtSI,
    arith::ExtUI,
    arith::TruncI,
    arith::IndexCast,
    arith::IndexCastUI,
    index::CastS,
    index::CastU,
];

struct Pairs;

impl Expansion for Pairs {
    fn parts(&self, ty: Type) -> Option<Types> {
        if ty == Type::I64 {
            return Some([Type::I32; 2][..].into());
        }
        if !ty.is_memref() || ty.element() != Some(Type::I64) || ty.layout().is_some() {
            return None;
        }
        let shape = ty.shape()?;
        Some(
            [Type::memref(
                &[shape, &[2]].concat(),
                Type::I32,
                None,
                ty.memory_space(),
            )][..]
                .into(),
        )
    }

    fn rewrite(&mut self, c: &Code, op: Op, operands: &[Values]) -> Result<Values> {
        let kind = c.ir().op(op).kind();
        if kind.belongs_to(&memref::DIALECT) {
            return access(c, op, kind, operands);
        }
        let pair = |index: usize| [operands[index][0], operands[index][1]];
        let signed = SIGNED.contains(&kind);
        let ty = c.ir().op(op).result_types().next().unwrap_or(Type::NONE);
        let is_wide = ty == Type::I64;
        let values: &[Value] = match kind {
            _ if let Some((_, rule)) = BINARY.iter().find(|rule| rule.0 == kind) => {
                &rule(c, pair(0), pair(operands.len() - 1))
            }
            _ if kind == arith::Constant => {
                &constant(c, c.attr(op, "value").and_then(Attr::as_i64).unwrap_or(0))
            }
            _ if kind == arith::CmpI => {
                let predicate = CmpIPredicate::of(c.ir().op(op));
                &[compare(c, predicate, pair(0), pair(1))]
            }
            _ if RESIZING.contains(&kind)
                && c.operand_type(op, 0).bits() <= Some(32)
                && is_wide =>
            {
                &extend(c, operands[0][0], signed)
            }
            _ if RESIZING.contains(&kind) && ty.bits() <= Some(32) => {
                &[c.resize(operands[0][0], ty)]
            }
            _ if kind == arith::SIToFP || kind == arith::UIToFP => {
                &[to_float(c, pair(0), ty, signed)]
            }
            _ if kind == arith::FPToSI || kind == arith::FPToUI => &from_float(c, operands[0][0]),
            _ if kind == arith::Bitcast && ty.is_scalar() => &bitcast(c, &operands[0], ty),
            _ if kind == arith::MulSIExtended || kind == arith::MulUIExtended => &[
                mul(c, pair(0), pair(1)),
                mul_high(c, pair(0), pair(1), signed),
            ]
            .concat(),
            _ if kind == arith::AddUIExtended => {
                let sum = add(c, pair(0), pair(1));
                &[sum[0], sum[1], compare(c, CmpIPredicate::Ult, sum, pair(0))]
            }
            _ if [gpu::Shuffle, gpu::Rotate, gpu::SubgroupBroadcast].contains(&kind) => {
                &move_words(c, op, operands)
            }
            _ => {
                return Err(unsupported(
                    c,
                    op,
                    "emulate i64 for a target without the Int64 capability",
                ));
            }
        };
        Ok(values.into())
    }
}

/// Between an `i64` and an `f64`, by way of a vector of two words.
fn bitcast(c: &Code, parts: &[Value], ty: Type) -> Values {
    let words = Type::vector(&[2], Type::I32);
    let double = Type::vector(&[1], Type::F64);
    let (from, to) = match parts.len() {
        2 if ty == Type::I64 => return parts.into(),
        2 => (words, double),
        _ => (double, words),
    };
    c.split_lanes(c.create(vector::BitCast, &[c.join_lanes(parts, from)], to))
}

/// Passes each word between threads on its own.
fn move_words(c: &Code, op: Op, operands: &[Values]) -> Values {
    let types = Types::from_iter(
        [Type::I32]
            .into_iter()
            .chain(c.ir().op(op).result_types().skip(1)),
    );
    let [low, high] = [0, 1].map(|word| {
        c.results(c.like(
            op,
            &[&operands[0][word..=word], &operands[1..].concat()].concat(),
            &types,
        ))
    });
    [&low[..1], &high[..]].concat().into()
}

fn access(c: &Code, op: Op, kind: OpKind, operands: &[Values]) -> Result<Values> {
    let word_at = |place: &[Values], word| [&place[1..].concat()[..], &[c.index(word)]].concat();
    let holds_words = |place: &Values| c.ty(place[0]).element() == Some(Type::I32);
    if kind == memref::Load && holds_words(&operands[0]) {
        Ok((0..2)
            .map(|word| c.load(operands[0][0], &word_at(operands, word)))
            .collect())
    } else if kind == memref::Store && holds_words(&operands[1]) {
        for (word, &value) in (0..2).zip(&operands[0]) {
            c.store(value, operands[1][0], &word_at(&operands[1..], word));
        }
        Ok(Values::new())
    } else if [memref::Alloc, memref::Alloca, memref::Dealloc, memref::Dim].contains(&kind) {
        let types = Types::from_iter(
            c.ir()
                .op(op)
                .result_types()
                .map(|ty| Pairs.parts(ty).map_or(ty, |parts| parts[0])),
        );
        Ok(c.results(c.like(op, &operands.concat(), &types)))
    } else if kind == memref::AtomicRmw || kind == memref::GenericAtomicRmw {
        let error = c
            .ir()
            .op(op)
            .error("on i64 needs the Int64Atomics capability, which the target lacks");
        Err(error.because(Reason::with_remedy(
            "two words cannot change at once",
            Remedy::Feature("Int64Atomics"),
            "add the capability to spirv.target_env",
        )))
    } else {
        Err(unsupported(
            c,
            op,
            "emulate i64 for a target without the Int64 capability",
        ))
    }
}
