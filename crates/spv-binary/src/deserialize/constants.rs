//! Reads constants and specialization constants.

use spv_grammar::{BuiltIn, Decoration, Enumerant, Op};
use spv_ir::limits::MAX_EXPANDED_PARTS;
use spv_ir::{Attr, NamedAttr, OpKind, Part, Position, Result, Type, Value};
use spv_spirv::{
    self as spirv, Argument, CoopMatrixType, GeneralType, SpecArrayType, TensorArmType, null,
};

use super::{Def, Deserializer, Set, expected, i32_array};
use crate::carried;
use crate::fields::constituent;
use crate::words::Instruction;

/// A larger tree of `OpSpecConstantOp`s becomes a symbol, rather than being repeated at each use.
const MAX_INLINE_OPERATIONS: u8 = 32;

/// Splits the operands of an `OpSpecConstantOp` into ids and literals.
fn split_operands(opcode: Op, operands: &[u32]) -> (&[u32], &[u32]) {
    let ids = match opcode {
        Op::CompositeExtract => 1,
        Op::CompositeInsert | Op::VectorShuffle => 2,
        _ => operands.len(),
    };
    operands.split_at(ids.min(operands.len()))
}

impl Deserializer<'_> {
    /// The value of the integer constant `id`.
    pub(super) fn word_constant(&self, instruction: Instruction, id: u32) -> Result<u32> {
        let value = match self.defs.get(id) {
            Def::Constant(value, ty) if spirv::is_integer(ty) => value.as_enum(),
            _ => None,
        };
        value.ok_or_else(|| expected(instruction, id, "an integer constant of at most 32 bits"))
    }

    /// Returns false if the instruction defines no constant.
    pub(super) fn constant_definition(&mut self, instruction: &mut Instruction) -> Result<bool> {
        use Op::*;
        let opcode = instruction.opcode;
        let operands = instruction;
        let is_constant = (ConstantTrue..=SpecConstantOp).contains(&opcode);
        if !is_constant
            && !matches!(
                opcode,
                Undef
                    | GraphConstantARM
                    | ConstantCompositeReplicateEXT
                    | SpecConstantCompositeReplicateEXT
            )
        {
            return Ok(false);
        }
        let ty = self.value_ty(operands)?;
        let id = operands.word()?;
        let def = match opcode {
            Undef => Def::Undef(ty),
            GraphConstantARM => Def::GraphConstant(operands.word()?, ty),
            ConstantSampler => Def::Sampler(operands.words()?, ty),
            ConstantNull => Def::Constant(null(ty), ty),
            _ if opcode != SpecConstantOp
                && (ty.is::<GeneralType>() || ty.is::<SpecArrayType>()) =>
            {
                self.declaration(operands, id, ty)?
            }
            ConstantTrue | ConstantFalse | Constant => Def::Constant(scalar(operands, ty)?, ty),
            // llvm-spirv writes a table of pointers as a plain composite.
            ConstantComposite if operands.rest.iter().any(|&id| self.is_specialized(id)) => {
                Def::Spec(self.spec_constant(operands, id, ty)?, ty)
            }
            ConstantComposite if operands.rest.iter().any(|&id| self.is_symbolic(id)) => {
                self.declaration(operands, id, ty)?
            }
            ConstantComposite => {
                let value = self.composite(operands, ty)?;
                self.keep_workgroup_size(id, value, ty);
                Def::Constant(value, ty)
            }
            ConstantCompositeReplicateEXT => match *operands.rest {
                [repeated]
                    if let Def::Constant(value, member) | Def::Replicated(value, member) =
                        self.defs.get(repeated)
                        && (value.ty() == Some(member) || !self.is_careful)
                        && !self.annotations.is_decorated(id) =>
                {
                    operands.word()?;
                    Def::Replicated(value, ty)
                }
                _ => self.declaration(operands, id, ty)?,
            },
            SpecConstantComposite if spirv::member_count(ty).is_none() => {
                self.declaration(operands, id, ty)?
            }
            SpecConstantOp => self.spec_operation(operands, id, ty)?,
            _ => Def::Spec(self.spec_constant(operands, id, ty)?, ty),
        };
        self.define(*operands, id, def).map(|()| true)
    }

    fn is_specialized(&self, id: u32) -> bool {
        matches!(
            self.defs.get(id),
            Def::Global(..) | Def::Spec(..) | Def::SpecOperation { .. }
        ) && !self.symbols.declared_constants.contains(&id)
    }

    /// Whether the constant `id` has no attribute for its value.
    fn is_symbolic(&self, id: u32) -> bool {
        matches!(
            self.defs.get(id),
            Def::Spec(..) | Def::SpecOperation { .. } | Def::Replicated(..) | Def::Sampler(..)
        )
    }

    /// A constant that is the built-in `WorkgroupSize` overrides every `LocalSize`, so it stays if it makes a difference.
    fn keep_workgroup_size(&mut self, id: u32, value: Attr, ty: Type) {
        if self.annotations.number(id, Decoration::BuiltIn) != Some(BuiltIn::WorkgroupSize.word())
            || !ty.is_vector()
        {
            return;
        }
        let size = Vec::from_iter(value.element_bits().map(|size| size as u32));
        if !self.is_every_local_size(&size) {
            self.new_fixed_symbol(value, ty, &[("built_in", Attr::string("WorkgroupSize"))]);
        }
    }

    fn composite(&self, operands: &mut Instruction, ty: Type) -> Result<Attr> {
        let ids = operands.remaining();
        if constituent(ty, 0).map_or(0, |(_, count)| count) != ids.len() || !spirv::is_composite(ty)
        {
            return Err(operands.error(format_args!(
                "{} constituents do not make a '{ty}'",
                ids.len()
            )));
        }
        let member = |(index, &id): (usize, &u32)| match (self.defs.get(id), constituent(ty, index))
        {
            (Def::Constant(value, found), Some((wanted, _))) if found == wanted => Ok(value),
            (Def::Undef(found), Some((wanted, _))) if found == wanted => Ok(null(found)),
            _ => Err(expected(*operands, id, "a constant of the member's type")),
        };
        let members = ids
            .iter()
            .enumerate()
            .map(member)
            .collect::<Result<Vec<_>>>()?;
        let value = if !(ty.is_vector() || ty.is::<CoopMatrixType>() || ty.is::<TensorArmType>()) {
            Some(Attr::array(&members))
        } else if let [first, ref rest @ ..] = members[..]
            && let Some(number) = first
                .splat_value()
                .filter(|_| rest.iter().all(|&member| member == first))
        {
            Some(Attr::splat(ty, number))
        } else {
            let numbers = members
                .iter()
                .flat_map(|member| member.as_bits().into_iter().chain(member.element_bits()));
            let count = ty
                .element_count()
                .filter(|&count| count <= MAX_EXPANDED_PARTS.into() && !members.is_empty());
            count.map(|_| Attr::dense_from_bits(ty, numbers))
        };
        let value = value.ok_or_else(|| operands.error("the constant is too large"))?;
        Part::Attr(value)
            .exceeded_limit()
            .map_or(Ok(value), |excess| Err(operands.error(excess)))
    }

    fn spec_constant(&mut self, operands: &mut Instruction, id: u32, ty: Type) -> Result<Attr> {
        let instruction = *operands;
        let (kind, value) = match operands.opcode {
            Op::SpecConstantComposite | Op::ConstantComposite => {
                let constituents = operands
                    .remaining()
                    .iter()
                    .map(|&id| self.spec_symbol(instruction, id));
                (
                    spirv::SpecConstantComposite,
                    (
                        "constituents",
                        Attr::array(&constituents.collect::<Result<Vec<_>>>()?),
                    ),
                )
            }
            Op::SpecConstantCompositeReplicateEXT => (
                spirv::ExtSpecConstantCompositeReplicate,
                (
                    "constituent",
                    self.spec_symbol(instruction, operands.word()?)?,
                ),
            ),
            _ => (
                spirv::SpecConstant,
                ("default_value", scalar(operands, ty)?),
            ),
        };
        let mut attrs = self.decorations(id, |_| true)?;
        attrs.push(value);
        let name = self.name_symbol(id, "spirv_spec_const", &mut attrs);
        Ok(self.create_spec_symbol(kind, name, ty, &attrs))
    }

    /// Returns a reference to it.
    fn create_spec_symbol(
        &mut self,
        kind: OpKind,
        name: Attr,
        ty: Type,
        attrs: &[NamedAttr],
    ) -> Attr {
        let op = self
            .ir
            .at(self.top, |ir| ir.create_op(kind, &[], &[], attrs));
        self.ir.set_attr(op, "sym_name", name);
        if kind != spirv::SpecConstant {
            self.ir.set_attr(op, "type", Attr::from_type(ty));
        }
        Attr::symbol_ref(name)
    }

    /// A reference to a specialization constant with the value of `id`, for the places that take only symbols.
    pub(super) fn spec_symbol(&mut self, instruction: Instruction, id: u32) -> Result<Attr> {
        let fixed = match self.defs.get(id) {
            Def::Spec(reference, _) => Some(reference),
            Def::SpecOperation { offset, ty, .. } => {
                let mut operation = self.continuation(instruction, offset)?;
                operation.words::<2>()?;
                Some(self.expression(operation, id, ty)?)
            }
            Def::Constant(value, ty) | Def::Global(value, ty) => self.fixed_symbol(value, ty),
            Def::Undef(ty) => self.fixed_symbol(null(ty), ty),
            Def::Replicated(value, ty) => {
                let member = spirv::member_type(ty, 0)
                    .map(|member| Argument::Constant(value, member).attr());
                Some(self.fixed_declaration("ConstantCompositeReplicateEXT", member.as_slice(), ty))
            }
            _ => None,
        };
        fixed.ok_or_else(|| expected(instruction, id, "a supported constant"))
    }

    /// A specialization constant without a `SpecId` is a plain constant with a name.
    fn fixed_symbol(&mut self, value: Attr, ty: Type) -> Option<Attr> {
        if let Some(&known) = self.symbols.fixed.get(&(value, ty)) {
            return Some(known);
        }
        let reference = self.new_fixed_symbol(value, ty, &[])?;
        self.symbols.fixed.insert((value, ty), reference);
        Some(reference)
    }

    fn fixed_declaration(&mut self, opcode: &str, arguments: &[Attr], ty: Type) -> Attr {
        let name = Attr::string(&self.symbols.names.claim(carried::FIXED));
        let attrs = [
            ("opcode", Attr::string(opcode)),
            ("arguments", Attr::array(arguments)),
        ];
        self.create_spec_symbol(spirv::Declaration, name, ty, &attrs)
    }

    fn new_fixed_symbol(
        &mut self,
        value: Attr,
        ty: Type,
        decorations: &[NamedAttr],
    ) -> Option<Attr> {
        if value.is_unit() {
            return Some(self.fixed_declaration("ConstantNull", &[], ty));
        }
        if spirv::member_count(ty).is_none()
            && let Some(number) = value.splat_value()
            && !ty.is_scalar()
        {
            return Some(self.fixed_declaration("ConstantComposite", &[number], ty));
        }
        let (kind, mut attrs) = if ty.is_scalar() {
            (spirv::SpecConstant, vec![("default_value", value)])
        } else if value.as_symbol().is_some() {
            // The address of a global, cast to its own type.
            (
                spirv::SpecConstantExpression,
                vec![
                    ("opcode", Attr::string("Bitcast")),
                    ("arguments", Attr::array(&[value])),
                ],
            )
        } else {
            let lanes = || (0..).map_while(|lane| value.element(lane)).collect();
            let members: Vec<Attr> = if ty.is_vector() {
                lanes()
            } else {
                value.as_array()?.to_vec()
            };
            let members = members
                .into_iter()
                .enumerate()
                .map(|(index, member)| self.fixed_symbol(member, spirv::member_type(ty, index)?));
            (
                spirv::SpecConstantComposite,
                vec![(
                    "constituents",
                    Attr::array(&members.collect::<Option<Vec<_>>>()?),
                )],
            )
        };
        attrs.extend_from_slice(decorations);
        let name = Attr::string(&self.symbols.names.claim(carried::FIXED));
        Some(self.create_spec_symbol(kind, name, ty, &attrs))
    }

    /// An operation is made at each use if `spirv.SpecConstantOperation` can wrap it, and is a symbol otherwise.
    fn spec_operation(&mut self, operands: &mut Instruction, id: u32, ty: Type) -> Result<Def> {
        let operation = *operands;
        let opcode: Op = operands.enumerant()?;
        if opcode == Op::CooperativeMatrixLengthKHR || opcode == Op::CooperativeMatrixLengthNV {
            *operands = operation;
            return self.declaration(operands, id, ty);
        }
        let sign = |ty: Type| {
            Some(ty.element_or_self())
                .filter(|&ty| spirv::is_integer(ty))?
                .sign()
        };
        let mut size = 1u8;
        let mut signs = Vec::from_iter(sign(ty));
        for &argument in split_operands(opcode, operands.remaining()).0 {
            let (cost, ty) = match self.defs.get(argument) {
                Def::Constant(_, ty) | Def::Spec(_, ty) => (0, ty),
                Def::SpecOperation { size, ty, .. } => (size, ty),
                _ => (u8::MAX, ty),
            };
            size = size.saturating_add(cost);
            signs.extend(sign(ty));
        }
        signs.dedup();
        if size <= MAX_INLINE_OPERATIONS
            && !self.is_careful
            && !self.annotations.is_decorated(id)
            && signs.len() <= 1
            && spirv::is_specializable(opcode)
        {
            return Ok(Def::SpecOperation {
                offset: operation.offset,
                size,
                ty,
            });
        }
        Ok(Def::Spec(self.expression(operation, id, ty)?, ty))
    }

    /// The symbol for `OpSpecConstantOp`, of whose `operands` the opcode is next.
    fn expression(&mut self, mut operands: Instruction, id: u32, ty: Type) -> Result<Attr> {
        if let Some(&known) = self.symbols.expressions.get(&id) {
            return Ok(known);
        }
        let opcode: Op = operands.enumerant()?;
        let (ids, literals) = split_operands(opcode, operands.remaining());
        let argument = |&id: &u32| match self.defs.get(id) {
            Def::Constant(value, ty) if value.ty() == Some(ty) => Ok(value),
            Def::Global(reference, _) => Ok(reference),
            _ => self.spec_symbol(operands, id),
        };
        let arguments = Attr::array(&ids.iter().map(argument).collect::<Result<Vec<_>>>()?);
        let mut attrs = vec![
            (
                "opcode",
                Attr::string(spv_grammar::instruction(opcode).opname),
            ),
            ("arguments", arguments),
        ];
        if !literals.is_empty() {
            attrs.push(("literals", i32_array(literals)));
        }
        attrs.extend(self.decorations(id, |_| true)?);
        let name = self.name_symbol(id, "spirv_spec_const", &mut attrs);
        let reference = self.create_spec_symbol(spirv::SpecConstantExpression, name, ty, &attrs);
        self.symbols.expressions.insert(id, reference);
        Ok(reference)
    }

    /// Makes a `spirv.SpecConstantOperation` for the instruction at `offset`.
    pub(super) fn wrap_operation(
        &mut self,
        user: Instruction,
        offset: usize,
        ty: Type,
    ) -> Result<Value> {
        let mut operands = self.continuation(user, offset)?;
        let [_, _, opcode] = operands.words()?;
        let wrapped = self.create_from_fields(&mut operands, Set::Core, opcode, Some(ty))?;
        let op = self
            .ir
            .create_op(spirv::SpecConstantOperation, &[], &[ty], &[]);
        let body = Position::End(self.ir.add_block_to(op, 0, &[]));
        self.ir.move_op(wrapped, body);
        self.ir.at(body, |ir| {
            ir.create_op(spirv::Yield, &[ir.op(wrapped).result(0)], &[], &[])
        });
        Ok(self.ir.op(op).result(0))
    }
}

fn scalar(operands: &mut Instruction, ty: Type) -> Result<Attr> {
    match (operands.opcode, ty.bits()) {
        (Op::ConstantTrue | Op::SpecConstantTrue, Some(1)) => Ok(Attr::bool(true)),
        (Op::ConstantFalse | Op::SpecConstantFalse, Some(1)) => Ok(Attr::bool(false)),
        (Op::Constant | Op::SpecConstant, Some(bits @ 8..)) => {
            Ok(Attr::from_bits(ty, operands.number(bits)?))
        }
        _ => Err(operands.error(format_args!("cannot have the type '{ty}'"))),
    }
}
