//! `--convert-memref-to-spirv`.

mod access;
mod allocation;
mod atomic;
mod image;
mod storage_class;
mod views;

use spv_grammar::StorageClass;
use spv_ir::{Ir, OpKind, Type, Value};
use spv_pass::PassDef;
use spv_pass::conversion::Pattern;
use spv_pass::fold::create_or_fold;
use spv_source::memref::AccessOp;
use spv_source::{memref, vector};
use spv_spirv::{self as spirv, EnumAttr};

pub(crate) use access::Access;
pub use access::unit_pointer;
pub use storage_class::{MAP_PASS, map_storage_classes};

use crate::options::{BOOL_BITS, KERNEL_MEMREF, MEMORY_SPACES, MEMREF_ACCESS, WIDE_INDEX};
use crate::{Lowering, Patterns};

pub static PASS: PassDef = PassDef::new(
    "convert-memref-to-spirv",
    "Lower the memref dialect to SPIR-V",
    |pass, root| {
        let mut lowering = Lowering::for_memrefs(pass, root)?.sparing(&spv_source::arith::DIALECT);
        lowering.legal_ops.extend([vector::Load, vector::Store]);
        lowering.run_partial(pass, root, &[PATTERNS, crate::arith::PATTERNS])
    },
)
.options(&[
    BOOL_BITS,
    WIDE_INDEX,
    KERNEL_MEMREF,
    MEMORY_SPACES,
    MEMREF_ACCESS,
]);

/// Atomics build `arith` ops, so a conversion needs those patterns too.
pub static PATTERNS: Patterns = &[
    Pattern::raw(memref::Load, |cx, op, _| {
        if storage_class(AccessOp::new(cx.ir.op(op)).memref_type()) == Some(StorageClass::Image) {
            return image::load(cx, op);
        }
        let value = Access::of(cx, op, 0)?.load(cx, cx.ir.is_used(cx.ir.op(op).result(0)));
        cx.replace(op, &[value])
    }),
    Pattern::raw(memref::Store, |cx, op, _| {
        let stored = AccessOp::new(cx.ir.op(op))
            .value()
            .ok_or("it stores nothing")?;
        let value = cx.converted(stored)?;
        Access::of(cx, op, 1)?.store(cx, value)?;
        cx.erase(op)
    }),
    Pattern::raw(memref::AtomicRmw, atomic::read_modify_write),
    Pattern::raw(memref::GenericAtomicRmw, atomic::generic),
    Pattern::new(memref::Alloc, allocation::alloc),
    Pattern::new(memref::Alloca, allocation::alloca),
    Pattern::new(memref::Dealloc, allocation::dealloc),
    Pattern::raw(memref::Dim, views::dim),
    Pattern::new(memref::ExtractAlignedPointerAsIndex, |cx, op, operands| {
        cx.replace_with_new(op, spirv::ConvertPtrToU, operands, &[])
    }),
    Pattern::new(memref::MemorySpaceCast, views::memory_space_cast),
    Pattern::new(memref::AssumeAlignment, |cx, op, operands| {
        cx.replace(op, operands)
    }),
    Pattern::new(memref::Cast, views::cast),
    Pattern::new(memref::ReinterpretCast, views::reinterpret_cast),
    Pattern::raw(memref::Cast, views::dissolve),
    Pattern::raw(memref::ReinterpretCast, views::dissolve),
    Pattern::raw(memref::SubView, views::dissolve),
    Pattern::raw(memref::CollapseShape, views::dissolve),
    Pattern::raw(memref::ExpandShape, views::dissolve),
    Pattern::raw(memref::Transpose, views::dissolve),
];

fn storage_class(memref: Type) -> Option<StorageClass> {
    StorageClass::from_attr(memref.memory_space()?)
}

/// Builds an op whose result has the type of its first operand, or the value that it folds to.
#[inline]
fn compute(ir: &mut Ir, kind: OpKind, operands: &[Value]) -> Value {
    create_or_fold(ir, kind, operands, ir.ty(operands[0]))
}

/// As [`compute`], with a constant of the first operand's type as the second.
#[inline]
fn compute_with(ir: &mut Ir, kind: OpKind, value: Value, number: i64) -> Value {
    let number = spirv::constant_int(ir, ir.ty(value), number);
    compute(ir, kind, &[value, number])
}
