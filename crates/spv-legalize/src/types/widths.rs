//! Integers of unusual widths, such as `i4`, in the low bits of an `i32` or an `i64`.
//!
//! The bits above are arbitrary, so sums and products need nothing, and an op that would see them extends its
//! operands first. In memory they are zero, up to the next width of 8, 16, 32 or 64 bits.

use smallvec::smallvec;
use spv_ir::{Ir, Op, OpKind, OpRef, Result, Traits, Type, Value, Values};
use spv_source::arith::{self, CmpIOp, CmpIPredicate};
use spv_source::gpu::{ReduceOp, Reduction};
use spv_source::scf::ForOp;
use spv_source::{gpu, index, math, memref};

use super::{atomic_step, storage_bytes, update_atomically};
use crate::expander::expand;
use crate::expander::leading;
use crate::{Code, Expansion, Types, unsupported};

/// The ops that read their integer operands as signed. The others read them as unsigned.
const SIGNED: &[OpKind] = &[
    arith::DivSI,
    arith::RemSI,
    arith::CeilDivSI,
    arith::FloorDivSI,
    arith::MinSI,
    arith::MaxSI,
    arith::ShRSI,
    arith::ExtSI,
    arith::SIToFP,
    arith::IndexCast,
    arith::MulSIExtended,
    index::CastS,
    math::AbsI,
    math::IPowI,
    math::FPowI,
];

/// The ops whose low bits depend on the low bits of their operands alone.
const MODULAR: &[OpKind] = &[
    arith::AddI,
    arith::SubI,
    arith::MulI,
    arith::AndI,
    arith::OrI,
    arith::XOrI,
    arith::TruncI,
    gpu::Shuffle,
    gpu::Rotate,
    gpu::SubgroupBroadcast,
];

/// Replaces the integers of unusual widths within `root`, which has no vectors of them.
pub fn emulate_odd_widths(ir: &mut Ir, root: Op) -> Result {
    let counts_oddly = |op: OpRef| {
        let counter = ForOp::of(op).map(|looped| op.ir.ty(looped.step()));
        counter.is_some_and(|ty| is_odd(ty) || ty == Type::I1)
    };
    for op in ir.op(root).find_all(counts_oddly) {
        widen_counter(&Code::new(ir), op);
    }
    for op in ir.op(root).find_all(is_odd_atomic) {
        ir.build_at(op);
        let old = update_whole_unit(&Code::new(ir), op);
        ir.replace_op(op, &[old]);
    }
    expand(ir, root, &mut LowBits)
}

fn is_odd(ty: Type) -> bool {
    ty.is_signless_int() && !matches!(ty.constant_bits(), 0 | 1 | 8 | 16 | 32 | 64..)
}

fn container(ty: Type) -> Type {
    if ty.constant_bits() < 32 {
        Type::I32
    } else {
        Type::I64
    }
}

fn stored_type(ty: Type) -> Type {
    Type::int(8 * storage_bytes(ty) as u32)
}

/// The `scf.for` `op` counts in a usual type, where it also cannot overflow.
fn widen_counter(c: &Code, op: Op) {
    let body = ForOp::new(c.ir().op(op)).body();
    let is_unsigned = ForOp::new(c.ir().op(op)).is_unsigned();
    let counter = c.ir().args(body)[0];
    let ty = c.ty(counter);
    c.edit().build_at(op);
    for index in 0..3 {
        let bound = c.ir().op(op).operand(index);
        let wide = c.cast(
            if is_unsigned {
                arith::ExtUI
            } else {
                arith::ExtSI
            },
            bound,
            container(ty),
        );
        c.edit().set_operand(op, index, wide);
    }
    let mut ir = c.edit();
    ir.set_type(counter, container(ty));
    let start = ir.start_of(body);
    let narrow = ir.at(start, |ir| {
        ir.create_op(arith::TruncI, &[counter], &[ty], &[])
    });
    let result = ir.op(narrow).result(0);
    ir.replace_uses_if(counter, result, |_, used| used.op != narrow);
}

fn is_odd_atomic(op: OpRef) -> bool {
    (op.is(memref::AtomicRmw) || op.is(memref::GenericAtomicRmw)) && is_odd(op.result_type(0))
}

/// Restates the atomic `op` as a generic one of the type that is stored, which its memref has after the expansion.
fn update_whole_unit(c: &Code, op: Op) -> Value {
    let ty = c.result_type(op);
    let access = |read: fn(memref::AccessOp) -> Values| read(memref::AccessOp::new(c.ir().op(op)));
    let place = access(|op| [&[op.memref()], op.indices()].concat().into());
    let operand = memref::AccessOp::new(c.ir().op(op)).value();
    let old = update_atomically(c, &place, stored_type(ty), |old| {
        c.resize(
            atomic_step(c, op, c.resize(old, ty), operand),
            stored_type(ty),
        )
    });
    c.resize(old, ty)
}

struct LowBits;

impl Expansion for LowBits {
    fn parts(&self, ty: Type) -> Option<Types> {
        if ty.is_memref() && is_odd(ty.element_or_self()) {
            return Some(smallvec![
                ty.with_element(stored_type(ty.element_or_self()))
            ]);
        }
        is_odd(ty).then(|| smallvec![container(ty)])
    }

    fn rewrite(&mut self, c: &Code, op: Op, operands: &[Values]) -> Result<Values> {
        let kind = c.ir().op(op).kind();
        let mut operands = operands.concat();
        let sources = Types::from_iter(c.ir().op(op).operand_types());
        let held = |ty| self.parts(ty).map_or(ty, |parts| parts[0]);
        let results = Types::from_iter(c.ir().op(op).result_types().map(held));
        if !MODULAR.contains(&kind) {
            let is_signed = is_signed(c.ir().op(op));
            for (operand, &source) in operands.iter_mut().zip(&sources) {
                *operand = extend(c, *operand, source, is_signed);
            }
        }

        let width = sources
            .first()
            .and_then(|ty| ty.bits())
            .map_or(0, i64::from);
        let spare = |value| i64::from(c.ty(value).constant_bits()) - width;
        if kind == arith::Constant {
            let value = arith::ConstantOp::new(c.ir().op(op)).value().as_i64();
            return Ok(smallvec![c.int(results[0], value.unwrap_or(0))]);
        }
        let first = || operands[0];
        Ok(match kind {
            _ if [arith::ExtSI, arith::ExtUI, arith::TruncI, arith::Bitcast].contains(&kind) => {
                let signed = kind == arith::ExtSI;
                smallvec![c.formula([first()], |[x]| x.resize(results[0], signed))]
            }
            _ if kind == math::CountLeadingZeros => {
                smallvec![c.sub(c.unary(kind, first()), spare(first()))]
            }
            _ if kind == math::CountTrailingZeros => {
                smallvec![c.min(c.unary(kind, first()), width)]
            }
            _ if kind == arith::AddUIExtended => {
                let &[lhs, rhs] = leading(&operands);
                let sum = c.add(lhs, rhs);
                smallvec![sum, c.ne(c.shr(sum, width), 0)]
            }
            _ if kind == arith::MulSIExtended || kind == arith::MulUIExtended => {
                let product = c.results(c.like(op, &operands, &results));
                let high = c.or(
                    c.shr(product[0], width),
                    c.shl(product[1], spare(product[1])),
                );
                smallvec![product[0], high]
            }
            _ if kind == memref::Load => {
                let indices = memref::AccessOp::new(c.ir().op(op))
                    .with_operands(&operands)
                    .indices();
                smallvec![c.resize(c.load(first(), indices), results[0])]
            }
            _ if kind == memref::Store => {
                let &[value, memory] = leading(&operands);
                let indices = memref::AccessOp::new(c.ir().op(op))
                    .with_operands(&operands)
                    .indices();
                c.store(c.resize(value, stored_type(sources[0])), memory, indices);
                Values::new()
            }
            _ if kind.has(Traits::ELEMENTWISE)
                || [&memref::DIALECT, &gpu::DIALECT, &index::DIALECT]
                    .iter()
                    .any(|dialect| kind.belongs_to(dialect)) =>
            {
                // A promise not to overflow was made of other bits.
                let new = c.like(op, &operands, &results);
                if c.attr(new, "overflowFlags").is_some() {
                    c.edit()
                        .set_attr(new, "overflowFlags", arith::Overflow::Empty.attr());
                }
                c.results(new)
            }
            _ => {
                return Err(unsupported(
                    c,
                    op,
                    "emulate its integers of an unusual width",
                ));
            }
        })
    }
}

fn is_signed(op: OpRef) -> bool {
    use CmpIPredicate::{Sge, Sgt, Sle, Slt};
    let reduction = ReduceOp::of(op).and_then(ReduceOp::reduction);
    SIGNED.contains(&op.kind())
        || matches!(reduction, Some(Reduction::MinSI | Reduction::MaxSI))
        || matches!(
            CmpIOp::of(op).map(CmpIOp::predicate),
            Some(Slt | Sle | Sgt | Sge)
        )
}

/// `value`, which holds a `source`, with the bits above that as they are in an extension.
fn extend(c: &Code, value: Value, source: Type, signed: bool) -> Value {
    if !is_odd(source) {
        return value;
    }
    let width = source.constant_bits();
    let spare = i64::from(container(source).constant_bits() - width);
    c.formula([value], |[x]| {
        if signed {
            (x << spare).sar(spare)
        } else {
            x.low_bits(width)
        }
    })
}
