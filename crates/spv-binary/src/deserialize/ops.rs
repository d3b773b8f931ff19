//! Reads the instructions of a block, other than phis and branches.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spv_grammar::{Decoration, Enumerant, MemoryAccess, Op, Scope, StorageClass};
use spv_ir::verify::verify;
use spv_ir::{
    Attr, Group, NamedAttr, OpKind, OpRef, Prop, Result, Traits, Type, TypeRule, Value, Values,
};
use spv_spirv::{self as spirv, EnumAttr, Opcode};

use super::general::is_judged_fully;
use super::{Def, Deserializer, Set, expected, i32_array, unhandled};
use crate::fields::{ACCESS_SCOPES, ALIAS_SCOPES, Field, Fields, fields, takes_only_ids};
use crate::words::Instruction;

/// The op of each instruction, and the fields of those that have been met.
pub struct Kinds {
    by_opcode: FxHashMap<(Set, u32), (OpKind, Opcode)>,
    fields: FxHashMap<OpKind, Fields>,
    /// By their numbers, the common instructions that need nothing but a result and ids: core ones, and GLSL's.
    plain: [[Option<OpKind>; 256]; 2],
}

impl Kinds {
    pub fn new() -> Self {
        let entry = |kind| {
            let opcode = spirv::Instruction::of(kind)?.opcode;
            let key = match opcode {
                Opcode::None => return None,
                Opcode::Core(op) => (Set::Core, op as u32),
                Opcode::Glsl(op) => (Set::Glsl, op as u32),
                Opcode::OpenCl(op) => (Set::OpenCl, op as u32),
            };
            Some((key, (kind, opcode)))
        };
        let by_opcode: FxHashMap<_, _> = spirv::DIALECT.all_ops().filter_map(entry).collect();
        let plain = |set| {
            std::array::from_fn(|number| {
                by_opcode
                    .get(&(set, number as u32))
                    .copied()
                    .and_then(plain)
            })
        };
        Self {
            plain: [Set::Core, Set::Glsl].map(plain),
            by_opcode,
            fields: FxHashMap::default(),
        }
    }
}

/// `kind`, if its instruction can be read by [`Deserializer::plain_op`].
fn plain((kind, opcode): (OpKind, Opcode)) -> Option<OpKind> {
    use Op::*;
    let is_special = matches!(opcode, Opcode::Core(Undef));
    (!is_special && kind.results.len() == 1 && takes_only_ids(kind)).then_some(kind)
}

/// Whether `op` yields a constant, a pointer, an image or a sampler, and would yield the same one if it ran later.
pub fn is_repeatable(op: OpRef) -> bool {
    let is_opaque = |ty: Type| {
        ty.is::<spirv::ImageType>()
            || ty.is::<spirv::SampledImageType>()
            || ty.is::<spirv::HandleType>()
    };
    let chains = [
        spirv::AccessChain,
        spirv::InBoundsAccessChain,
        spirv::ImageTexelPointer,
        spirv::SampledImage,
        spirv::Image,
    ];
    match op.kind() {
        _ if op.results().len() != 1 => false,
        kind if kind == spirv::Load => {
            op.operand_types()
                .all(|ty| spirv::storage_class(ty) == Some(StorageClass::UniformConstant))
                && op.result_types().all(is_opaque)
        }
        kind if kind == spirv::CopyObject => op
            .result_types()
            .all(|ty| is_opaque(ty) || ty.is::<spirv::PointerType>()),
        kind => chains.contains(&kind) || kind == spirv::Constant || kind == spirv::AddressOf,
    }
}

/// The value of the property `prop` that a literal or a constant stands for.
fn literal(instruction: Instruction, prop: Option<&Prop>, word: u32) -> Result<Attr> {
    let Some(def) = prop
        .ok_or_else(|| unhandled(instruction))?
        .constraint
        .enumeration
    else {
        return Ok(Attr::i32(word as i32));
    };
    let is_named = |word| (def.name)(word).is_some();
    let is_known = is_named(word)
        || def.separator.is_some()
            && (0..u32::BITS)
                .map(|bit| word & 1 << bit)
                .all(|bit| bit == 0 || is_named(bit));
    if is_known {
        Ok(def.attr(word))
    } else {
        Err(instruction.error(format_args!("unknown {} {word}", def.mnemonic)))
    }
}

impl Deserializer<'_> {
    /// The value of `id`. The op for a constant or a global is made here.
    #[inline(always)]
    pub(super) fn value(&mut self, user: Instruction, id: u32) -> Result<Value> {
        self.defs
            .value(id)
            .map_or_else(|| self.global_value(user, id), Ok)
    }

    #[inline(never)]
    fn global_value(&mut self, user: Instruction, id: u32) -> Result<Value> {
        let (kind, attr, ty) = match self.defs.get(id) {
            Def::Constant(value, ty) => (spirv::Constant, value, ty),
            Def::Replicated(value, ty) => (spirv::ExtConstantCompositeReplicate, value, ty),
            Def::Global(reference, ty) => (spirv::AddressOf, reference, ty),
            Def::Spec(reference, ty) => (spirv::ReferenceOf, reference, ty),
            Def::GraphConstant(number, ty) => {
                (spirv::ArmGraphConstant, Attr::i32(number as i32), ty)
            }
            Def::Undef(ty) => return Ok(self.ir.create(spirv::Undef, &[], ty)),
            Def::Sampler(modes, ty) => {
                let op = self.ir.create_bare(spirv::ConstantSampler, &[], &[ty]);
                for (index, mode) in modes.into_iter().enumerate() {
                    self.ir.set_prop(op, index, Some(Attr::i32(mode as i32)));
                }
                return Ok(self.ir.op(op).result(0));
            }
            Def::SpecOperation { offset, ty, .. } => return self.wrap_operation(user, offset, ty),
            _ => return Err(expected(user, id, "a value")),
        };
        Ok(self.ir.create_nullary(kind, attr, ty))
    }

    #[inline(always)]
    fn push_values(&mut self, user: Instruction, ids: &[u32], values: &mut Values) -> Result {
        for &id in ids {
            values.push(self.value(user, id)?);
        }
        Ok(())
    }

    /// Reads an instruction that has a result, and ids for all its operands, as most do. Returns false for any other,
    /// and if there is more to do than to make its op.
    #[inline(always)]
    pub(super) fn plain_op(&mut self, instruction: Instruction) -> Result<bool> {
        let [core, glsl] = &self.kinds.plain;
        let (kind, ty, id, ids) = match (instruction.opcode, instruction.rest) {
            (Op::ExtInst, &[ty, id, set, number, ref ids @ ..])
                if matches!(self.defs.get(set), Def::Set(Some(Set::Glsl), _)) =>
            {
                (glsl.get(number as usize), ty, id, ids)
            }
            (Op::Load, &[_, _, _, _, ..])
            | (Op::AccessChain | Op::InBoundsAccessChain, &[_, _, _]) => return Ok(false),
            (opcode, &[ty, id, ref ids @ ..]) => (core.get(opcode as usize), ty, id, ids),
            _ => return Ok(false),
        };
        let (Some(&Some(kind)), Some(ty)) = (kind, self.defs.ty(ty)) else {
            return Ok(false);
        };
        let mut values = [Value::FILLER; 4];
        let Some(values) = values
            .get_mut(..ids.len())
            .filter(|values| !values.is_empty())
        else {
            return Ok(false);
        };
        if self.is_careful || ty == Type::NONE || self.annotations.may_annotate(id) {
            return Ok(false);
        }
        for (value, &id) in values.iter_mut().zip(ids) {
            *value = self.value(instruction, id)?;
        }
        if self.types.has_signed {
            self.match_signs(kind, values, Some(ty));
        }
        let result = match *values {
            [operand] if is_identity(kind, self.ir.ty(operand), ty) => operand,
            _ => self.ir.create(kind, values, ty),
        };
        self.define(instruction, id, Def::Value(result))
            .map(|()| true)
    }

    /// Returns whether the instruction ends its block.
    #[inline(never)]
    pub(super) fn op(&mut self, operands: &mut Instruction) -> Result<bool> {
        if self.location(*operands)? {
            operands.remaining();
            return Ok(false);
        }
        if !operands.encoding().has_result() {
            let op = self.any_op(operands, None)?;
            return Ok(self.ir.op(op).has(Traits::TERMINATOR));
        }
        let ty = Some(self.ty(operands)?).filter(|&ty| ty != Type::NONE);
        let id = operands.word()?;
        let op = match (operands.opcode, ty) {
            (Op::Undef, Some(ty)) => {
                return self.define(*operands, id, Def::Undef(ty)).map(|()| false);
            }
            (Op::Variable, Some(ty)) => self.variable(operands, id, ty)?,
            (Op::FunctionCall, _) => {
                let callee = Attr::symbol_ref(self.symbol_name(operands.word()?, "spirv_fn"));
                let mut arguments = Values::new();
                self.push_values(*operands, operands.remaining(), &mut arguments)?;
                self.ir.create_op(
                    spirv::FunctionCall,
                    &arguments,
                    ty.as_slice(),
                    &[("callee", callee)],
                )
            }
            _ => self.any_op(operands, ty)?,
        };
        let Some(mut result) = self.ir.op(op).results().next() else {
            return self.define(*operands, id, Def::Other).map(|()| false);
        };
        if let &[operand] = self.ir.op(op).operands()
            && is_identity(
                self.ir.op(op).kind(),
                self.ir.ty(operand),
                self.ir.ty(result),
            )
        {
            self.ir.erase(op);
            result = operand;
        } else if self.annotations.may_annotate(id) {
            for (name, value) in self.local_attributes(id)? {
                self.ir.set_attr(op, name, value);
            }
        }
        self.define(*operands, id, Def::Value(result))
            .map(|()| false)
    }

    /// Makes the op for the operands after the result: the instruction's own if that can hold them, else a general one.
    fn any_op(&mut self, operands: &mut Instruction, ty: Option<Type>) -> Result<spv_ir::Op> {
        let start = self.ir.now();
        let mut own = *operands;
        if let Ok(op) = self.own_op(&mut own, ty)
            && own.rest.is_empty()
            && self.can_hold(self.ir.op(op), own.opcode)
        {
            *operands = own;
            return Ok(op);
        }
        self.ir.erase_since(start);
        self.general_op(operands, ty)
    }

    fn own_op(&mut self, operands: &mut Instruction, ty: Option<Type>) -> Result<spv_ir::Op> {
        if operands.opcode != Op::ExtInst {
            return self.create_from_fields(operands, Set::Core, operands.encoding().number, ty);
        }
        let [set, number] = operands.words()?;
        let Def::Set(Some(set), _) = self.defs.get(set) else {
            return Err(unhandled(*operands));
        };
        self.create_from_fields(operands, set, number, ty)
    }

    fn can_hold(&self, op: OpRef, opcode: Op) -> bool {
        // The text of an access chain needs an index, and that of a composite a constituent.
        let fewest_operands = match opcode {
            Op::AccessChain | Op::InBoundsAccessChain => 2,
            Op::CompositeConstruct => 1,
            _ => 0,
        };
        if op.operands().len() < fewest_operands {
            return false;
        }
        let is_copy = op.operands().len() == 1
            && op
                .result_types()
                .any(|ty| is_identity(op.kind(), op.operand_type(0), ty));
        !self.is_careful
            || is_copy
            || op.has(Traits::TERMINATOR)
            || is_judged_fully(op, opcode)
            || verify(op).is_ok()
    }

    fn variable(&mut self, operands: &mut Instruction, id: u32, ty: Type) -> Result<spv_ir::Op> {
        let storage = [(
            "storage_class",
            operands.enumerant::<StorageClass>()?.attr(),
        )];
        let initializer = operands
            .optional()
            .map(|id| self.value(*operands, id))
            .transpose()?;
        let is_direct = |def: OpRef| {
            [spirv::Constant, spirv::ReferenceOf, spirv::AddressOf].contains(&def.kind())
        };
        if initializer.is_some_and(|value| spirv::pointee(ty) != Some(self.ir.ty(value))) {
            return Err(operands.error("the initializer does not have the variable's type"));
        }
        let direct = initializer.filter(|&value| self.ir.def(value).is_some_and(is_direct));
        let op = self
            .ir
            .create_op(spirv::Variable, direct.as_slice(), &[ty], &storage);
        if let Some(value) = initializer
            && direct.is_none()
        {
            spirv::store(self.ir, self.ir.op(op).result(0), value);
        }
        // The dialect wants it said that a physical pointer may be aliased.
        let held = spirv::pointee(ty).map(|held| {
            held.get::<spirv::ArrayType>()
                .map_or(held, |array| array.element)
        });
        let is_restricted = self
            .annotations
            .of(id)
            .iter()
            .any(|pending| pending.0 == Decoration::RestrictPointer);
        if held.and_then(spirv::storage_class) == Some(StorageClass::PhysicalStorageBuffer)
            && !is_restricted
        {
            self.ir.set_attr(op, "aliased_pointer", Attr::unit());
        }
        Ok(op)
    }

    /// Makes the op for instruction `number` of `set` from the remaining operands.
    pub(super) fn create_from_fields(
        &mut self,
        operands: &mut Instruction,
        set: Set,
        number: u32,
        ty: Option<Type>,
    ) -> Result<spv_ir::Op> {
        let Some(&(kind, opcode)) = self
            .kinds
            .by_opcode
            .get(&(set, number))
            .filter(|found| found.0.successors.is_empty())
        else {
            return Err(unhandled(*operands));
        };
        let has_access = (kind == spirv::Load || kind == spirv::Store)
            && operands.rest.len() != kind.operands.len();
        if !takes_only_ids(kind) || has_access {
            return self.create_with_props(operands, kind, opcode, ty);
        }
        let mut values = Values::new();
        self.push_values(*operands, operands.remaining(), &mut values)?;
        if self.types.has_signed {
            self.match_signs(kind, &mut values, ty);
        }
        Ok(self.ir.create_bare(kind, &values, ty.as_slice()))
    }

    #[inline(never)]
    fn create_with_props(
        &mut self,
        operands: &mut Instruction,
        kind: OpKind,
        opcode: Opcode,
        ty: Option<Type>,
    ) -> Result<spv_ir::Op> {
        let mut values = Values::new();
        let mut props = SmallVec::<[Option<Attr>; 4]>::new();
        let mut attrs = Vec::new();
        for &field in &Fields::from_slice(
            self.kinds
                .fields
                .entry(kind)
                .or_insert_with(|| fields(opcode)),
        ) {
            let prop = kind.props.get(props.len());
            let user = *operands;
            match field {
                Field::Value => values.push(self.value(user, operands.word()?)?),
                Field::OptionalValue => {
                    self.push_values(user, operands.optional().as_slice(), &mut values)?
                }
                Field::Values => self.push_values(user, operands.remaining(), &mut values)?,
                Field::Constant => props.push(Some(literal(
                    user,
                    prop,
                    self.word_constant(user, operands.word()?)?,
                )?)),
                Field::Literal => props.push(
                    operands
                        .optional()
                        .map(|word| literal(user, prop, word))
                        .transpose()?,
                ),
                Field::Literals => props.push(Some(i32_array(operands.remaining()))),
                Field::Type => props.push(Some(Attr::from_type(self.ty(operands)?))),
                Field::Access => props.extend_from_slice(&self.access(operands, &mut attrs)?),
                Field::ResultStorage => _ = operands.word()?,
            }
        }
        if self.types.has_signed {
            self.match_signs(kind, &mut values, ty);
        }
        let op = self.ir.create_op(kind, &values, ty.as_slice(), &attrs);
        for (index, value) in props
            .into_iter()
            .enumerate()
            .filter(|(_, value)| value.is_some())
        {
            kind.props.get(index).ok_or_else(|| unhandled(*operands))?;
            self.ir.set_prop(op, index, value);
        }
        Ok(op)
    }

    /// Reads a memory access, if there is one. Returns its mask and its alignment, and adds its scopes to `attrs`.
    fn access(
        &self,
        operands: &mut Instruction,
        attrs: &mut Vec<NamedAttr>,
    ) -> Result<[Option<Attr>; 2]> {
        let Some(word) = operands.optional() else {
            return Ok([None; 2]);
        };
        let access: MemoryAccess = operands.decode(word)?;
        if access.intersects(ALIAS_SCOPES) {
            return Err(
                operands.error(format_args!("unhandled memory access {}", access.spelled()))
            );
        }
        let alignment = access
            .contains(MemoryAccess::ALIGNED)
            .then(|| operands.word())
            .transpose()?;
        for (_, name) in ACCESS_SCOPES
            .into_iter()
            .filter(|scope| access.contains(scope.0))
        {
            let scope = self.word_constant(*operands, operands.word()?)?;
            attrs.push((name, operands.decode::<Scope>(scope)?.attr()));
        }
        Ok([
            Some(access.attr()),
            alignment.map(|alignment| Attr::i32(alignment as i32)),
        ])
    }

    /// SPIR-V lets integer operands differ in signedness where the dialect wants one type, so this casts them.
    fn match_signs(&mut self, kind: OpKind, values: &mut [Value], result: Option<Type>) {
        if kind == spirv::SUDot || kind == spirv::SUDotAccSat {
            return;
        }
        let first = values.first().map(|&value| self.ir.ty(value));
        if kind.has(Traits::SAME_TYPES.with(Traits::SAME_OPERAND_TYPES)) {
            let wanted = if kind.has(Traits::SAME_TYPES) {
                result
            } else {
                first
            };
            for value in &mut *values {
                self.cast_sign(value, wanted);
            }
        }
        for rule in kind.rules.iter().flatten() {
            let TypeRule::Same { groups, .. } = rule else {
                continue;
            };
            let mut wanted = result.filter(|_| groups.contains(&Some(Group::Results(0))));
            for &group in groups.iter().flatten() {
                if let Group::Operands(index) = group
                    && let Some(value) = values.get_mut(usize::from(index))
                {
                    wanted = wanted.or(Some(self.ir.ty(*value)));
                    self.cast_sign(value, wanted);
                }
            }
        }
    }

    fn cast_sign(&mut self, value: &mut Value, wanted: Option<Type>) {
        let found = self.ir.ty(*value);
        let layout = |ty: Type| {
            spirv::is_scalar_or_vector_of(ty, spirv::is_integer)
                .then(|| (ty.shape(), ty.element_or_self().bits()))
        };
        if let Some(wanted) = wanted.filter(|&wanted| {
            wanted != found && layout(wanted).is_some() && layout(wanted) == layout(found)
        }) {
            let mark = (crate::carried::IMPLICIT, Attr::unit());
            *value = self
                .ir
                .create_with(spirv::Bitcast, &[*value], wanted, &[mark]);
        }
    }
}

/// Whether an op with one operand changes nothing, which the dialect forbids. Types that differ in a binary may be one here.
#[inline(always)]
fn is_identity(kind: OpKind, operand: Type, result: Type) -> bool {
    operand == result && (kind == spirv::Bitcast || kind == spirv::CopyLogical)
}
