//! Loading and storing one element of a memref.
//!
//! A buffer is an array of units. A unit usually holds one element. Where the target cannot store a narrow type,
//! several elements are packed into a 32-bit word, the first in the lowest bits.

use spv_grammar::{MemoryAccess, StorageClass};
use spv_ir::{Attr, Ir, Op, OpRef, Sign, Type, Value, Values};
use spv_pass::conversion::Converted;
use spv_pass::require;
use spv_source::vector::lane_count;
use spv_spirv::{self as spirv, EnumAttr, RuntimeArrayType, StructType};

use super::views::{Addressing, root};
use super::{atomic, compute, compute_with};
use crate::scalar::Emulated;
use crate::{Cx, scalar};

/// The bits that a scalar takes in memory. Other types have none that matter here.
pub(super) fn stored_bits(scalar: Type) -> Option<u32> {
    if scalar == Type::I1 {
        Some(8)
    } else {
        scalar.bits()
    }
}

/// Where one element lies, and how it is to be accessed.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    buffer: Value,
    /// The index of the array within the struct that a Shader wraps it in.
    member: Option<Value>,
    /// The index of the vector that the element is a lane of, in a buffer of such rows.
    row: Option<Value>,
    /// In elements, from the start of the buffer or of the row.
    index: Value,
    pub(super) storage: StorageClass,
    pub(super) unit: Type,
    /// The source type of the element, and the type that holds its value.
    pub(super) element: Type,
    pub(super) held: Type,
    alignment: Option<u64>,
    is_nontemporal: bool,
}

/// The array that `pointer` leads to, or the unit itself for a Kernel's buffer of unknown size.
pub(super) fn contents(pointer: Type) -> Type {
    let pointee = spirv::pointee(pointer).unwrap_or(pointer);
    pointee
        .get::<StructType>()
        .map_or(pointee, |wrapper| wrapper.members()[0].ty)
}

pub(super) fn unit_of(pointer: Type) -> Type {
    let contents = contents(pointer);
    let fixed = contents
        .get::<spirv::ArrayType>()
        .map(|array| array.element);
    fixed
        .or_else(|| Some(contents.get::<RuntimeArrayType>()?.element))
        .unwrap_or(contents)
}

/// The pointer to the unit that holds an element of `memref`, and how many elements a unit holds. `memref` and
/// `indices` are unconverted values.
pub fn unit_pointer(cx: &mut Cx, memref: Value, indices: &[Value]) -> Converted<(Value, i64)> {
    let access = Access::new(cx, memref, indices)?;
    Ok((
        access.pointer(cx.ir),
        access.packed_bits().map_or(1, |bits| (32 / bits).into()),
    ))
}

impl Access {
    /// The access of `op`, whose operand `memref` is followed by the indices.
    #[inline]
    pub fn of(cx: &mut Cx, op: Op, memref: usize) -> Converted<Self> {
        let old = cx.ir.op(op);
        let alignment = old.attr("alignment").and_then(Attr::as_u64);
        require!(
            alignment < Some(1 << 32),
            "the alignment does not fit SPIR-V's 32 bits; lower it"
        );
        let is_nontemporal = old.attr("nontemporal").and_then(Attr::as_bool) == Some(true);
        let operands = Values::from_slice(&old.operands()[memref..]);
        Ok(Self {
            alignment,
            is_nontemporal,
            ..Self::new(cx, operands[0], &operands[1..])?
        })
    }

    fn new(cx: &mut Cx, memref: Value, indices: &[Value]) -> Converted<Self> {
        let buffer = cx.converted(root(cx.ir, memref))?;
        let mut indices = Values::from_slice(indices);
        indices
            .iter_mut()
            .try_for_each(|index| cx.converted(*index).map(|converted| *index = converted))?;
        let pointer = cx.ir.ty(buffer);
        let element = cx.ir.ty(memref).element_or_self();
        let index_type = cx.target.index_type();
        let &spirv::PointerType {
            pointee, storage, ..
        } = pointer.get().ok_or("the memref did not become a pointer")?;
        require!(
            !pointee.is::<spirv::SampledImageType>(),
            "an image can only be read, with memref.load"
        );
        let held = cx.convert_type(element)?;
        let addressing = Addressing::of(cx, memref)?;
        let zero = (pointee.is::<StructType>() || cx.target.options.literal_access)
            .then(|| spirv::zero(cx.ir, index_type));
        let member = if pointee.is::<StructType>() {
            zero
        } else {
            None
        };
        let row = cx
            .target
            .has_vector_rows(cx.ir.ty(memref))
            .then(|| indices[0]);
        let index = match zero {
            _ if row.is_some() => indices[1],
            Some(zero) if addressing.is_origin() => zero,
            _ => addressing.index(cx, &indices),
        };
        Ok(Self {
            buffer,
            member,
            row,
            index,
            storage,
            unit: row.map_or(unit_of(pointer), |_| held),
            element,
            held,
            alignment: None,
            is_nontemporal: false,
        })
    }

    /// The element `steps` further on.
    fn advanced(self, ir: &mut Ir, steps: usize) -> Self {
        if steps == 0 {
            return self;
        }
        Self {
            index: compute_with(ir, spirv::IAdd, self.index, steps as i64),
            alignment: None,
            ..self
        }
    }

    pub(super) fn word(self) -> Type {
        self.unit.element_or_self()
    }

    /// The width of each scalar, if several share a word.
    #[inline]
    pub(super) fn packed_bits(self) -> Option<u32> {
        stored_bits(self.element.element_or_self()).filter(|&bits| Some(bits) < self.word().bits())
    }

    /// Whether no other invocation can reach the buffer.
    pub(super) fn is_private(self) -> bool {
        matches!(self.storage, StorageClass::Function | StorageClass::Private)
    }

    pub(super) fn has_addresses(self, cx: &Cx) -> bool {
        self.member.is_none() && cx.target.env.allows(spv_grammar::Capability::Addresses)
            || self.storage == StorageClass::PhysicalStorageBuffer
    }

    /// The pointer to the element's unit, or to its word if it is packed.
    #[inline]
    pub(super) fn pointer(self, ir: &mut Ir) -> Value {
        let mut path = Values::new();
        path.push(self.buffer);
        path.extend(self.member);
        path.extend(self.row);
        let mut pointee = self.unit;
        if let Some(bits) = self.packed_bits() {
            let word = compute_with(ir, spirv::SDiv, self.index, (32 / bits).into());
            match lane_count(self.unit) as i64 {
                1 => path.push(word),
                lanes => path.extend(
                    [spirv::SDiv, spirv::UMod].map(|kind| compute_with(ir, kind, word, lanes)),
                ),
            }
            pointee = self.word();
        } else {
            path.push(self.index);
        }
        let has_array = self.member.is_some() || contents(ir.ty(self.buffer)) != self.unit;
        let kind = if has_array {
            spirv::AccessChain
        } else {
            spirv::PtrAccessChain
        };
        ir.create(kind, &path, spirv::pointer_type(pointee, self.storage))
    }

    /// How far up in its word a packed element lies.
    pub(super) fn shift(self, ir: &mut Ir, bits: u32) -> Value {
        let [count, width] = [32 / bits, bits]
            .map(|number| spirv::constant_int(ir, ir.ty(self.index), number.into()));
        let place = compute(ir, spirv::UMod, &[self.index, count]);
        let shift = compute(ir, spirv::IMul, &[place, width]);
        // OpenCL drivers translate to LLVM, whose shifts have operands of one width.
        if self.member.is_none() {
            recast(ir, shift, Type::I32)
        } else {
            shift
        }
    }

    /// Gives `op`, a load or a store, its memory operands.
    #[inline]
    fn annotate(self, ir: &mut Ir, op: Op) {
        let mut flags = if self.is_nontemporal {
            MemoryAccess::NONTEMPORAL
        } else {
            MemoryAccess::NONE
        };
        if self.alignment.is_some() || self.storage == StorageClass::PhysicalStorageBuffer {
            let natural = u64::from(self.word().constant_bits() / 8);
            let given = self
                .alignment
                .filter(|&given| self.packed_bits().is_none() || given > natural);
            flags |= MemoryAccess::ALIGNED;
            ir.set_attr(
                op,
                "alignment",
                Attr::int(Type::I32, given.unwrap_or(natural) as i64),
            );
        }
        if !flags.is_empty() {
            ir.set_attr(op, "memory_access", flags.attr());
        }
    }

    #[inline]
    pub(super) fn read(self, ir: &mut Ir, pointer: Value) -> Value {
        let op = ir.create_op(spirv::Load, &[pointer], &[contents(ir.ty(pointer))], &[]);
        self.annotate(ir, op);
        ir.op(op).result(0)
    }

    #[inline]
    pub(super) fn write(self, ir: &mut Ir, pointer: Value, value: Value) {
        let value = recast(ir, value, contents(ir.ty(pointer)));
        let op = spirv::store(ir, pointer, value);
        self.annotate(ir, op);
    }

    /// The first scalar of an element that is a packed vector.
    fn first_lane(self, ir: &mut Ir) -> Self {
        let index = compute_with(ir, spirv::IMul, self.index, lane_count(self.element) as i64);
        Self {
            index,
            element: self.element.element_or_self(),
            held: self.held.element_or_self(),
            ..self
        }
    }

    /// The element's value. Unless `is_used`, a packed integer may come in its word's type.
    #[inline]
    pub fn load(self, cx: &mut Cx, is_used: bool) -> Value {
        if self.element.is_vector() && self.packed_bits().is_some() {
            return self.first_lane(cx.ir).load_lanes(cx, self.held);
        }
        let pointer = self.pointer(cx.ir);
        let unit = self.read(cx.ir, pointer);
        let shift = self.packed_bits().map(|bits| self.shift(cx.ir, bits));
        self.decode(cx, unit, shift, is_used)
    }

    /// The element within `unit`.
    #[inline]
    pub(super) fn decode(
        self,
        cx: &mut Cx,
        unit: Value,
        shift: Option<Value>,
        is_used: bool,
    ) -> Value {
        let Some((bits, shift)) = self.packed_bits().zip(shift) else {
            let is_literal = self.held == Type::I1 && cx.target.options.literal_access;
            return if is_literal {
                is_one(cx.ir, unit)
            } else {
                recast(cx.ir, unit, self.held)
            };
        };
        let word = if cx.ir.ty(unit).is_float() {
            recast(cx.ir, unit, Type::I32)
        } else {
            unit
        };
        let low = compute(cx.ir, spirv::ShiftRightArithmetic, &[word, shift]);
        if self.held.is_float() {
            let wide = scalar::derive(cx, low, Type::I32, |low| {
                low.narrow_float_from_bits(self.element)
            });
            return recast(cx.ir, wide, self.held);
        }
        let ir = &mut *cx.ir;
        let masked = compute_with(ir, spirv::BitwiseAnd, low, (1 << bits) - 1);
        let spare = spirv::constant_int(ir, ir.ty(word), (32 - bits).into());
        let high = compute(ir, spirv::ShiftLeftLogical, &[masked, spare]);
        let value = compute(ir, spirv::ShiftRightArithmetic, &[high, spare]);
        if !is_used {
            return value;
        }
        if self.held == Type::I1 {
            return is_one(ir, value);
        }
        recast(ir, value, self.held)
    }

    /// The bits of `value` at their place in a word of type `ty`. `mask` has ones for the width of an element.
    pub(super) fn encode(self, cx: &mut Cx, value: Value, mask: Value, shift: Value) -> Value {
        let ty = cx.ir.ty(mask);
        let bits = if self.held.is_float() {
            scalar::derive(cx, value, self.element, |value| value.narrow_float_bits())
        } else if self.held == Type::I1 {
            recast(cx.ir, value, ty)
        } else {
            let wide = recast(cx.ir, value, ty);
            let is_clean = cx.ir.def_of_kind(wide, spirv::UConvert).is_some()
                && self.held.bits() == self.packed_bits();
            if is_clean {
                wide
            } else {
                compute(cx.ir, spirv::BitwiseAnd, &[wide, mask])
            }
        };
        compute(cx.ir, spirv::ShiftLeftLogical, &[bits, shift])
    }

    /// Ones for the width of a packed element, and ones for the rest of its word.
    pub(super) fn masks(self, ir: &mut Ir, bits: u32, shift: Value) -> (Value, Value) {
        let mask = spirv::constant_int(
            ir,
            if self.word().is_int() {
                self.word()
            } else {
                Type::I32
            },
            (1 << bits) - 1,
        );
        let own = compute(ir, spirv::ShiftLeftLogical, &[mask, shift]);
        (mask, compute(ir, spirv::Not, &[own]))
    }

    #[inline]
    pub fn store(self, cx: &mut Cx, value: Value) -> Converted {
        let Some(bits) = self.packed_bits() else {
            let pointer = self.pointer(cx.ir);
            let mut value = value;
            if self.held == Type::I1 && cx.target.options.literal_access {
                let [no, yes] = [0, 1].map(|number| spirv::constant_int(cx.ir, self.unit, number));
                value = cx.ir.create(spirv::Select, &[value, yes, no], self.unit);
            }
            self.write(cx.ir, pointer, value);
            return Ok(());
        };
        if self.element.is_vector() {
            return self.first_lane(cx.ir).store_lanes(cx, value);
        }
        let shift = self.shift(cx.ir, bits);
        let (mask, others) = self.masks(cx.ir, bits, shift);
        let own = self.encode(cx, value, mask, shift);
        if self.is_private() {
            let pointer = self.pointer(cx.ir);
            let word = self.read(cx.ir, pointer);
            let word = merge(cx.ir, word, others, own);
            self.write(cx.ir, pointer, word);
        } else {
            // Other invocations may be storing the word's other elements.
            let pointer = atomic::integer_pointer(cx, self)?;
            atomic::update(
                cx,
                self,
                spirv::AtomicAnd,
                &[pointer, others],
                atomic::Order::Relaxed,
            );
            atomic::update(
                cx,
                self,
                spirv::AtomicOr,
                &[pointer, own],
                atomic::Order::Relaxed,
            );
        }
        Ok(())
    }

    /// The pointer to a `vector` that starts at this scalar, if it is a whole row or addresses are physical.
    fn vector_pointer(self, cx: &mut Cx, vector: Type) -> Option<(Self, Value)> {
        if let Some((member, row)) = self.member.zip(self.row)
            && unit_of(cx.ir.ty(self.buffer)) == vector
            && cx.ir.constant_int(self.index) == Some(0)
        {
            let pointer = spirv::access_chain(cx.ir, self.buffer, &[member, row])?;
            return Some((self, pointer));
        }
        // OpenCL gives three lanes the room of four.
        let fits =
            self.packed_bits().is_none() && self.unit == self.held && lane_count(vector) != 3;
        (fits && self.has_addresses(cx)).then(|| {
            let first = self.pointer(cx.ir);
            let alignment = self
                .alignment
                .or(Some((self.unit.constant_bits() / 8).into()));
            (
                Self { alignment, ..self },
                cx.ir.create(
                    spirv::Bitcast,
                    &[first],
                    spirv::pointer_type(vector, self.storage),
                ),
            )
        })
    }

    /// Loads the `vector` that starts here.
    pub fn load_lanes(self, cx: &mut Cx, vector: Type) -> Value {
        if vector == self.held {
            return self.load(cx, true);
        }
        if let Some((access, pointer)) = self.vector_pointer(cx, vector) {
            return access.read(cx.ir, pointer);
        }
        let lanes = Values::from_iter(
            (0..lane_count(vector)).map(|lane| self.advanced(cx.ir, lane).load(cx, true)),
        );
        cx.ir.create(spirv::CompositeConstruct, &lanes, vector)
    }

    /// Stores `vector` from here on.
    pub fn store_lanes(self, cx: &mut Cx, vector: Value) -> Converted {
        let ty = cx.ir.ty(vector);
        if ty == self.held {
            return self.store(cx, vector);
        }
        if let Some((access, pointer)) = self.vector_pointer(cx, ty) {
            access.write(cx.ir, pointer, vector);
            return Ok(());
        }
        (0..lane_count(ty)).try_for_each(|lane| {
            let value = crate::vector::lane(cx.ir, vector, lane);
            self.advanced(cx.ir, lane).store(cx, value)
        })
    }
}

fn is_one(ir: &mut Ir, value: Value) -> Value {
    let one = spirv::one(ir, ir.ty(value));
    ir.create(spirv::IEqual, &[value, one], Type::I1)
}

/// `word`, with `own` in place of the bits that `others` leaves out.
pub(super) fn merge(ir: &mut Ir, word: Value, others: Value, own: Value) -> Value {
    let word = recast(ir, word, ir.ty(others));
    let rest = compute(ir, spirv::BitwiseAnd, &[word, others]);
    compute(ir, spirv::BitwiseOr, &[rest, own])
}

/// Changes between the type that holds an element and the type that stores it.
#[inline]
pub(super) fn recast(ir: &mut Ir, value: Value, ty: Type) -> Value {
    let from = ir.ty(value);
    if from == ty {
        return value;
    }
    if ty == Type::I1 {
        let zero = spirv::zero(ir, from);
        return ir.create(spirv::INotEqual, &[value, zero], ty);
    }
    if from == Type::I1 {
        let [no, yes] = [0, 1].map(|number| spirv::constant_int(ir, ty, number));
        let known = ir
            .constant(value)
            .and_then(Attr::as_bool)
            .map(|is_set| if is_set { yes } else { no });
        return known.unwrap_or_else(|| ir.create(spirv::Select, &[value, yes, no], ty));
    }
    let from = from.element_or_self();
    let to = ty.element_or_self();
    let kind = match to.sign() {
        _ if from.bits() == to.bits() => spirv::Bitcast,
        None => spirv::FConvert,
        Some(Sign::Signed) => spirv::SConvert,
        Some(_) => spirv::UConvert,
    };
    ir.create(kind, &[value], ty)
}

/// Which operand of `op` is the memref that it loads from or stores to.
pub(super) fn accessed_operand(op: OpRef) -> Option<usize> {
    use spv_source::{memref, vector};
    let is_any = |kinds: [spv_ir::OpKind; 3]| kinds.contains(&op.kind());
    let reads = is_any([memref::Load, vector::Load, memref::GenericAtomicRmw]);
    reads
        .then_some(0)
        .or_else(|| is_any([memref::Store, vector::Store, memref::AtomicRmw]).then_some(1))
}
