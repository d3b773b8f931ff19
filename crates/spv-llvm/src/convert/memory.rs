//! Variables, access chains, loads, stores and atomics.

use smallvec::{SmallVec, smallvec};
use spv_grammar::{MemoryAccess, MemorySemantics};
use spv_ir::Values;
use spv_spirv::get_enum;

use super::*;

patterns! {
    Variable => variable();
    AccessChain, InBoundsAccessChain => access_chain();
    PtrAccessChain, InBoundsPtrAccessChain => address();
    Load, AtomicLoad => load();
    Store, AtomicStore => store();
    CopyMemory => copy();
    AtomicAnd => update(AtomicUpdate::And);
    AtomicOr => update(AtomicUpdate::Or);
    AtomicXor => update(AtomicUpdate::Xor);
    AtomicIAdd, AtomicIIncrement => update(AtomicUpdate::Add);
    AtomicISub, AtomicIDecrement => update(AtomicUpdate::Sub);
    AtomicSMax => update(AtomicUpdate::Max);
    AtomicSMin => update(AtomicUpdate::Min);
    AtomicUMax => update(AtomicUpdate::UMax);
    AtomicUMin => update(AtomicUpdate::UMin);
    AtomicExchange => update(AtomicUpdate::Exchange);
    ExtAtomicFAdd => update(AtomicUpdate::FAdd);
    ExtAtomicFMax => update(AtomicUpdate::FMax);
    ExtAtomicFMin => update(AtomicUpdate::FMin);
    AtomicCompareExchange, AtomicCompareExchangeWeak => compare_exchange();
    MemoryBarrier => fence();
}

/// The converted type of what the SPIR-V type `pointer` points to.
pub(super) fn pointee(cx: &mut Cx, pointer: Type) -> Converted<Type> {
    cx.convert_type(spirv::pointee(pointer).ok_or("its type is not a pointer")?)
}

fn variable(cx: &mut Cx, op: Op, initializer: &[Value]) -> Converted {
    let element = pointee(cx, cx.ir.op(op).result_type(0))?;
    let ty = cx.result_type(op)?;
    let one = word(cx.ir, 1);
    let slot = cx.ir.create_with(
        Alloca,
        &[one],
        ty,
        &[("elem_type", Attr::from_type(element))],
    );
    if let &[value] = initializer {
        cx.ir.create_op(Store, &[value, slot], &[], &[]);
    }
    cx.replace(op, &[slot])
}

/// LLVM's first index steps over whole objects, so it is 0.
fn access_chain(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let Some(&first) = x.get(1) else {
        return cx.replace(op, x);
    };
    let mut operands = Values::from_slice(x);
    operands.insert(1, Builder::new(cx.ir, &Llvm).val(first).int(0).value);
    address(cx, op, &operands)
}

fn address(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let element = pointee(cx, cx.ir.op(op).operand_type(0))?;
    let mut operands = Values::from_slice(&x[..2]);
    let mut ty = element;
    let mut indices: SmallVec<[i64; 8]> = smallvec![DYNAMIC_INDEX];
    for &index in &x[2..] {
        let (raw, member) = match ty.get() {
            Some(LlvmType::Struct { .. }) => {
                let known = cx
                    .ir
                    .constant_int(index)
                    .ok_or("an index into a struct must be a constant")?;
                (known, member_type(ty, known))
            }
            Some(&LlvmType::Array { element, .. }) => (DYNAMIC_INDEX, Some(element)),
            _ => (DYNAMIC_INDEX, ty.element()),
        };
        ty = member.ok_or_else(|| format!("an index selects no member of '{ty}'"))?;
        indices.push(raw);
        operands.extend((raw == DYNAMIC_INDEX).then_some(index));
    }
    let attrs = [
        ("rawConstantIndices", Attr::dense_array(Type::I32, indices)),
        ("elem_type", Attr::from_type(element)),
    ];
    cx.replace_with_new(op, GetElementPtr, &operands, &attrs)
}

/// Gives the new load or store `access` the memory operands that `op` has under these names.
#[inline(always)]
fn copy_memory_operands(ir: &mut Ir, op: Op, access: Op, flags: &str, alignment: &str) {
    let Some(flags) = get_enum::<MemoryAccess>(ir.op(op), flags) else {
        return;
    };
    let alignment = ir
        .op(op)
        .attr(alignment)
        .and_then(Attr::as_i64)
        .filter(|&bytes| bytes > 0);
    ir.update_attr(access, "alignment", alignment.map(Attr::i64));
    ir.update_attr(
        access,
        "volatile_",
        flags.contains(MemoryAccess::VOLATILE).then(Attr::unit),
    );
    ir.update_attr(
        access,
        "nontemporal",
        flags.contains(MemoryAccess::NONTEMPORAL).then(Attr::unit),
    );
}

/// The ordering of the memory semantics `name`, without the halves that an op that does not read, or does not write,
/// cannot have.
fn ordering(op: OpRef, name: &str, reads: bool, writes: bool) -> Ordering {
    let has = |bit| {
        get_enum::<MemorySemantics>(op, name).is_some_and(|semantics| semantics.contains(bit))
    };
    let both = has(MemorySemantics::ACQUIRE_RELEASE);
    match (
        reads && (both || has(MemorySemantics::ACQUIRE)),
        writes && (both || has(MemorySemantics::RELEASE)),
    ) {
        _ if has(MemorySemantics::SEQUENTIALLY_CONSISTENT) => Ordering::Sequential,
        (true, true) => Ordering::AcquireRelease,
        (true, false) => Ordering::Acquire,
        (false, true) => Ordering::Release,
        (false, false) => Ordering::Monotonic,
    }
}

/// Completes `access`, the load or store of a `ty` that replaces `op`.
fn describe_access(ir: &mut Ir, op: Op, access: Op, ty: Type) {
    if ir.op(op).is(spirv::Load) || ir.op(op).is(spirv::Store) {
        return copy_memory_operands(ir, op, access, "memory_access", "alignment");
    }
    let reads = ir.op(access).is(Load);
    ir.set_attr(
        access,
        "ordering",
        ordering(ir.op(op), "semantics", reads, !reads).attr(),
    );
    ir.set_attr(
        access,
        "alignment",
        Attr::i64(types::layout(ty).size as i64),
    );
}

fn load(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let ty = cx.result_type(op)?;
    let access = cx.ir.create_op(Load, x, &[ty], &[]);
    describe_access(cx.ir, op, access, ty);
    cx.replace(op, &[cx.ir.op(access).result(0)])
}

fn store(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let access = cx.ir.create_op(Store, &[x[1], x[0]], &[], &[]);
    describe_access(cx.ir, op, access, cx.ir.ty(x[1]));
    cx.erase(op)
}

fn copy(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let ty = pointee(cx, cx.ir.op(op).operand_type(0))?;
    let read = cx.ir.create_op(Load, &x[1..], &[ty], &[]);
    let write = cx
        .ir
        .create_op(Store, &[cx.ir.op(read).result(0), x[0]], &[], &[]);
    // One set of memory operands applies to both sides, unless the source has its own.
    for access in [read, write] {
        copy_memory_operands(cx.ir, op, access, "memory_access", "alignment");
    }
    copy_memory_operands(cx.ir, op, read, "source_memory_access", "source_alignment");
    cx.erase(op)
}

/// An op without a value, such as an increment, updates by 1.
fn update(cx: &mut Cx, op: Op, x: &[Value], how: AtomicUpdate) -> Converted {
    let ty = cx.result_type(op)?;
    let order = ordering(cx.ir.op(op), "semantics", true, true);
    let value = x
        .get(1)
        .copied()
        .unwrap_or_else(|| Builder::new(cx.ir, &Llvm).int(ty, 1).value);
    cx.replace_with_new(
        op,
        AtomicRmw,
        &[x[0], value],
        &[("bin_op", how.attr()), ("ordering", order.attr())],
    )
}

fn compare_exchange(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let orderings = [
        (
            "success_ordering",
            ordering(cx.ir.op(op), "equal_semantics", true, true).attr(),
        ),
        (
            "failure_ordering",
            ordering(cx.ir.op(op), "unequal_semantics", true, false).attr(),
        ),
    ];
    let outcome = cx.ir.create_with(
        CmpXchg,
        &[x[0], x[2], x[1]],
        with_success(cx.ir.ty(x[1])),
        &orderings,
    );
    cx.replace_with_new(
        op,
        ExtractValue,
        &[outcome],
        &[("position", Attr::dense_array(Type::I64, [0]))],
    )
}

fn fence(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let order = ordering(cx.ir.op(op), "memory_semantics", true, true);
    if order != Ordering::Monotonic {
        cx.ir
            .create_op(Fence, &[], &[], &[("ordering", order.attr())]);
    }
    cx.erase(op)
}
