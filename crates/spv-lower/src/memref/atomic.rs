//! Atomic updates: by one instruction where the target has it, and by compare-and-swap elsewhere.

use spv_grammar::{Capability, MemorySemantics, Scope, StorageClass};
use spv_ir::{CloneMap, Op, OpKind, OpRef, Position, Reason, Remedy, Type, Value};
use spv_pass::conversion::Converted;
use spv_pass::require;
use spv_source::memref::{self, AtomicKind};
use spv_spirv::{self as spirv, Construct, EnumAttr};

use super::access::{Access, accessed_operand, merge, recast, stored_bits};
use super::views::root;
use super::{compute, storage_class};
use crate::{Cx, Lowering};

fn instruction(kind: AtomicKind) -> Option<OpKind> {
    Some(match kind {
        AtomicKind::Assign => spirv::AtomicExchange,
        AtomicKind::AddI => spirv::AtomicIAdd,
        AtomicKind::AndI => spirv::AtomicAnd,
        AtomicKind::OrI => spirv::AtomicOr,
        AtomicKind::XOrI => spirv::AtomicXor,
        AtomicKind::MaxS => spirv::AtomicSMax,
        AtomicKind::MaxU => spirv::AtomicUMax,
        AtomicKind::MinS => spirv::AtomicSMin,
        AtomicKind::MinU => spirv::AtomicUMin,
        AtomicKind::AddF => spirv::ExtAtomicFAdd,
        _ => return None,
    })
}

fn kind_of(op: OpRef) -> Option<AtomicKind> {
    memref::AtomicRmwOp::of(op).map(memref::AtomicRmwOp::kind_of_update)
}

impl Lowering {
    /// The storage class of a kernel's buffers, as memory semantics name it.
    pub(crate) fn buffer_memory(&self) -> MemorySemantics {
        if self.env.allows(Capability::Kernel) {
            MemorySemantics::CROSS_WORKGROUP_MEMORY
        } else {
            MemorySemantics::UNIFORM_MEMORY
        }
    }

    fn adds_atomically(&mut self, float: Type) -> bool {
        let capabilities = [
            (Type::F32, Capability::AtomicFloat32AddEXT),
            (Type::F64, Capability::AtomicFloat64AddEXT),
        ];
        capabilities
            .iter()
            .any(|&(ty, capability)| ty == float && self.env.allows(capability))
            && self.has_op(spirv::ExtAtomicFAdd)
    }

    /// Has the buffers within `scope` held in integer words whose accesses need that, because a logical pointer
    /// cannot be cast. It changes their types, so it suits only a conversion that lowers everything at once.
    pub fn choose_word_buffers(&mut self, scope: OpRef) {
        scope.for_each(|op| {
            if let Some(index) = accessed_operand(op)
                && self.needs_words(op, op.operand_type(index))
            {
                self.word_buffers
                    .insert(op.ir.ty(root(op.ir, op.operand(index))));
            }
        });
    }

    fn needs_words(&mut self, op: OpRef, memref: Type) -> bool {
        let scalar = memref.element_or_self().element_or_self();
        let is_narrow = matches!(stored_bits(scalar), Some(8 | 16));
        let is_atomic = op.is(memref::AtomicRmw) || op.is(memref::GenericAtomicRmw);
        if !is_narrow && !is_atomic {
            return false;
        }
        let Some(storage) = storage_class(memref) else {
            return false;
        };
        if matches!(
            storage,
            StorageClass::Function | StorageClass::Private | StorageClass::Image
        ) {
            return false;
        }
        if is_atomic {
            let has_instruction =
                kind_of(op) == Some(AtomicKind::AddF) && self.adds_atomically(scalar);
            return is_narrow
                || scalar.is_float()
                    && !has_instruction
                    && !self.env.allows(Capability::Addresses);
        }
        let unit = self.lower_element(
            if scalar == Type::I1 { Type::I8 } else { scalar },
            Some(storage),
        );
        // A target may store a type that it cannot compute with.
        unit.is_ok_and(|unit| !self.has_type(unit) || unit == Type::F32 && op.results().len() == 0)
    }
}

/// The pointer to the word of `access`, as an integer of a width that has atomics.
pub(super) fn integer_pointer(cx: &mut Cx, access: Access) -> Converted<Value> {
    let word = access.word();
    let element = access.element;
    require!(
        word.constant_bits() >= 32 && (word.is_int() || access.has_addresses(cx)),
        "this access to {element} needs integer atomics of 32 or 64 bits, but the buffer holds {word}, and its \
         pointer cannot be cast; use --convert-gpu-to-spirv, --convert-to-spirv or --target, which retype the buffer"
    );
    if word.constant_bits() != 32 && !cx.target.env.allows(Capability::Int64Atomics) {
        return Err(Reason::with_remedy(
            format!(
                "an atomic on {element} needs the Int64Atomics capability, which the target lacks"
            ),
            Remedy::Feature("Int64Atomics"),
            "add it to spirv.target_env",
        ));
    }
    let pointer = access.pointer(cx.ir);
    let integer = spirv::pointer_type(Type::int(word.constant_bits()), access.storage);
    Ok(if word.is_int() {
        pointer
    } else {
        cx.ir.create(spirv::Bitcast, &[pointer], integer)
    })
}

/// What an atomic instruction orders.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    /// Nothing: it only stands for a store, or fences do the ordering.
    Relaxed,
    /// All memory that threads share, as in upstream's lowering to LLVM.
    AcquireRelease,
}

fn scope_of(access: Access) -> Scope {
    if access.storage == StorageClass::Workgroup {
        Scope::Workgroup
    } else {
        Scope::Device
    }
}

fn ordering_all(cx: &Cx) -> MemorySemantics {
    MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY | cx.target.buffer_memory()
}

fn fence(cx: &mut Cx, access: Access) {
    let attrs = [
        ("memory_scope", scope_of(access).attr()),
        ("memory_semantics", ordering_all(cx).attr()),
    ];
    cx.ir.create_op(spirv::MemoryBarrier, &[], &[], &attrs);
}

/// Builds an atomic instruction, whose first operand is the pointer, and returns the old value.
pub(super) fn update(
    cx: &mut Cx,
    access: Access,
    kind: OpKind,
    operands: &[Value],
    order: Order,
) -> Value {
    let scope = scope_of(access);
    let op = cx.ir.create_op(
        kind,
        operands,
        &[cx.ir.ty(operands[1])],
        &[("memory_scope", scope.attr())],
    );
    let is_in_function = cx.ir.op(op).ancestors().any(|outer| outer.is(spirv::Func));
    let semantics = match order {
        // These name no storage class, so they order nothing, but upstream's tests pin them here.
        _ if !is_in_function => MemorySemantics::ACQUIRE_RELEASE,
        Order::Relaxed => MemorySemantics::RELAXED,
        Order::AcquireRelease => ordering_all(cx),
    };
    if kind == spirv::AtomicCompareExchange {
        cx.ir.set_attr(op, "equal_semantics", semantics.attr());
        cx.ir
            .set_attr(op, "unequal_semantics", MemorySemantics::RELAXED.attr());
    } else {
        cx.ir.set_attr(op, "semantics", semantics.attr());
    }
    cx.ir.op(op).result(0)
}

/// Updates the element with one instruction, if there is one for it, and returns the old value.
fn by_instruction(
    cx: &mut Cx,
    access: Access,
    kind: OpKind,
    value: Value,
    is_used: bool,
    order: Order,
) -> Converted<Option<Value>> {
    let bits = access.packed_bits();
    if kind == spirv::ExtAtomicFAdd {
        return Ok(
            (access.unit == access.element && cx.target.adds_atomically(access.unit)).then(|| {
                let pointer = access.pointer(cx.ir);
                update(cx, access, kind, &[pointer, value], order)
            }),
        );
    }
    // Only a bitwise op leaves the neighbours in a word alone.
    if bits.is_some() && ![spirv::AtomicAnd, spirv::AtomicOr, spirv::AtomicXor].contains(&kind) {
        return Ok(None);
    }
    let pointer = integer_pointer(cx, access)?;
    let shift = bits.map(|bits| access.shift(cx.ir, bits));
    let operand = match bits.zip(shift) {
        None => recast(cx.ir, value, Type::int(access.word().constant_bits())),
        Some((bits, shift)) => {
            let (mask, others) = access.masks(cx.ir, bits, shift);
            let own = access.encode(cx, value, mask, shift);
            if kind == spirv::AtomicAnd {
                compute(cx.ir, spirv::BitwiseOr, &[own, others])
            } else {
                own
            }
        }
    };
    let old = update(cx, access, kind, &[pointer, operand], order);
    Ok(Some(if is_used {
        access.decode(cx, old, shift, true)
    } else {
        old
    }))
}

/// Replaces the element by what `modify` makes of it, trying until no other invocation came between, and returns
/// the old value. `modify` takes and gives unconverted values.
fn by_swapping(
    cx: &mut Cx,
    access: Access,
    modify: impl FnOnce(&mut Cx, Value) -> Value,
) -> Converted<Value> {
    let step = |cx: &mut Cx, old: Value| {
        let old = cx.unconverted(old, access.element);
        let new = modify(cx, old);
        cx.converted(new)
    };
    if access.is_private() {
        let old = access.load(cx, true);
        let new = step(cx, old)?;
        return access.store(cx, new).and(Ok(old));
    }
    let pointer = integer_pointer(cx, access)?;
    let shift = access.packed_bits().map(|bits| access.shift(cx.ir, bits));
    let masks = access
        .packed_bits()
        .zip(shift)
        .map(|(bits, shift)| (access.masks(cx.ir, bits, shift), shift));
    // Fences around the loop order as much as ordered swaps, and the tries that fail cost less.
    fence(cx, access);
    let first = access.read(cx.ir, pointer);
    let word = cx.ir.ty(first);

    let retry = Construct::new(cx.ir, spirv::Loop, &[word]);
    let [header, body, again] = [&[word][..], &[], &[]].map(|args| retry.add_block(cx.ir, args));
    let expected = cx.ir.args(header)[0];
    let after = cx.ir.set_position(Position::End(body));
    let old = access.decode(cx, expected, shift, true);
    let new = step(cx, old)?;
    let desired = match masks {
        None => recast(cx.ir, new, word),
        Some(((mask, others), shift)) => {
            let own = access.encode(cx, new, mask, shift);
            merge(cx.ir, expected, others, own)
        }
    };
    let seen = update(
        cx,
        access,
        spirv::AtomicCompareExchange,
        &[pointer, desired, expected],
        Order::Relaxed,
    );
    let is_done = cx.ir.create(spirv::IEqual, &[seen, expected], Type::I1);
    spirv::branch_conditional(cx.ir, is_done, (retry.merge, &[expected]), (again, &[]));
    for (block, target, passed) in [
        (retry.entry, header, &[first][..]),
        (header, body, &[]),
        (again, header, &[seen]),
    ] {
        cx.ir
            .at(Position::End(block), |ir| spirv::branch(ir, target, passed));
    }
    cx.ir.set_position(after);
    fence(cx, access);
    Ok(access.decode(cx, cx.ir.op(retry.op).result(0), shift, true))
}

pub fn read_modify_write(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let old = memref::AtomicRmwOp::new(cx.ir.op(op));
    let kind = old.kind_of_update();
    let operand = old.value();
    let is_used = !old.is_unused();
    let order = match old.attr(spv_legalize::RELAXED) {
        Some(_) => Order::Relaxed,
        None => Order::AcquireRelease,
    };
    let value = cx.converted(operand)?;
    let access = Access::of(cx, op, 1)?;
    if !access.is_private()
        && let Some(instruction) = instruction(kind)
        && let Some(old) = by_instruction(cx, access, instruction, value, is_used, order)?
    {
        return cx.replace(op, &[old]);
    }
    let old = by_swapping(cx, access, |cx, old| {
        kind.arith_op().map_or(operand, |combine| {
            cx.ir.create(combine, &[old, operand], access.element)
        })
    })?;
    cx.replace(op, &[old])
}

pub fn generic(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let access = Access::of(cx, op, 0)?;
    let body = cx.ir.op(op).entry(0).ok_or("the op has no body")?;
    let mut ops = cx.ir.op_ids(body);
    let yielded = cx.ir.op(ops.pop().ok_or("the body is empty")?).operand(0);
    let old = by_swapping(cx, access, |cx, old| {
        let mut copies = CloneMap::default();
        copies.set(cx.ir.args(body)[0], old);
        for inner in ops {
            cx.ir.clone_op(inner, &mut copies);
        }
        copies.get(yielded)
    })?;
    cx.replace(op, &[old])
}
