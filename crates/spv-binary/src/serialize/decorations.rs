//! Writes attributes as decorations.

use spv_grammar::{
    Decoration, Enumerant, LogicalOperand, Op, OperandKind, StorageClass, parameters,
};
use spv_ir::{Attr, NamedAttr, Result, Type};
use spv_spirv::{self as spirv, Argument, EnumAttr, PointerType, StructType};

use super::{Section, Serializer};
use crate::carried;
use crate::decoration::{self, Shape};
use crate::fields::ACCESS_SCOPES;

impl Serializer<'_> {
    /// Attributes of a dialect are passed over. Any other must name a decoration.
    pub(super) fn decorate_by_name(
        &mut self,
        id: u32,
        (name, value): NamedAttr<'static>,
    ) -> Result {
        if name == carried::LOCAL_NAME {
            return self.name(id, value.as_bytes().unwrap_or_default());
        }
        if self.decorate_if_named(id, (name, value))?
            || name.contains('.')
            || ACCESS_SCOPES.iter().any(|scope| scope.1 == name)
        {
            return Ok(());
        }
        let rule = "non-argument attributes expected to have snake-case-ified decoration name";
        Err(self.error(format_args!(
            "{rule}, unhandled attribute with name : {name}"
        )))
    }

    /// Returns whether `name` is that of a decoration.
    pub(super) fn decorate_if_named(
        &mut self,
        id: u32,
        (name, value): NamedAttr<'static>,
    ) -> Result<bool> {
        if let Some(number) = name.strip_prefix(spirv::NUMBERED_DECORATION) {
            return self.decorate_by_number(id, number, value).map(|()| true);
        }
        let find = || spirv::decoration_named(name).map(|found| (found, Shape::of(found)));
        let Some((decoration, shape)) = *self.decorations.entry(name).or_insert_with(find) else {
            return Ok(false);
        };
        if !decoration::repeats(decoration) {
            return self
                .decorate(&[id], decoration, shape, Some(value))
                .map(|()| true);
        }
        let kind = decoration.spelled();
        let values = value.as_array().filter(|values| {
            values
                .iter()
                .all(|&value| decoration::encode(decoration, shape, Some(value)).is_ok())
        });
        match values {
            None => Err(self.error(format_args!(
                "expecting array attribute of {kind} for {kind}"
            ))),
            Some([]) => Err(self.error(format_args!(
                "expecting non-empty array attribute of {kind} for {kind}"
            ))),
            Some(values) => values
                .iter()
                .try_for_each(|&value| self.decorate(&[id], decoration, shape, Some(value)))
                .map(|()| true),
        }
    }

    /// Writes a decoration that is newer than the grammar, by the instruction that its operands need.
    fn decorate_by_number(&mut self, id: u32, number: &str, value: Attr) -> Result {
        let (Ok(number), Some(arguments)) = (number.parse(), value.as_array()) else {
            return Err(self.error(format_args!(
                "expected a decoration's number after '{}', and an array of operands",
                spirv::NUMBERED_DECORATION
            )));
        };
        let opcode = match arguments.first().copied().and_then(Argument::from_attr) {
            None | Some(Argument::Literal(_)) => Op::Decorate,
            Some(Argument::Text(_)) => Op::DecorateString,
            Some(_) => Op::DecorateId,
        };
        let operands = self.arguments(arguments, &[])?;
        self.emit(Section::Decorations, opcode, &[&[id, number], &operands])
    }

    /// `target` is an id, or a struct's id and the index of a member.
    fn decorate(
        &mut self,
        target: &[u32],
        decoration: Decoration,
        shape: Shape,
        value: Option<Attr>,
    ) -> Result {
        let mismatch = |this: &Self, expected| {
            this.error(format_args!(
                "expected {expected} for {}",
                decoration.spelled()
            ))
        };
        let operands = match value.and_then(Attr::as_array) {
            Some(arguments) if decoration::takes_arguments(decoration, shape) => {
                self.arguments(arguments, &[])?
            }
            _ => decoration::encode(decoration, shape, value)
                .map_err(|expected| mismatch(self, expected))?,
        };
        let is_id = |operand: &LogicalOperand| {
            matches!(operand.kind, OperandKind::IdRef | OperandKind::IdScope)
        };
        let takes_ids = shape == Shape::Other && parameters(decoration).iter().any(is_id);

        let opcode = match (target, decoration) {
            ([_], Decoration::UserSemantic | Decoration::UserTypeGOOGLE) => Op::DecorateString,
            (_, Decoration::UserSemantic | Decoration::UserTypeGOOGLE) => Op::MemberDecorateString,
            ([_], _) if takes_ids => Op::DecorateId,
            _ if takes_ids => Op::MemberDecorateIdEXT,
            ([_], _) => Op::Decorate,
            _ => Op::MemberDecorate,
        };
        self.emit(
            Section::Decorations,
            opcode,
            &[target, &[decoration.word()], &operands],
        )
    }

    pub(super) fn decorate_parameter(
        &mut self,
        id: u32,
        (name, value): NamedAttr<'static>,
    ) -> Result {
        match (name, Decoration::from_attr(value)) {
            (spirv::DECORATION, Some(decoration)) => {
                self.decorate(&[id], decoration, Shape::of(decoration), None)
            }
            (carried::LOCAL_NAME, _) => self.decorate_by_name(id, (name, value)),
            (spirv::DECORATIONS, _) => value
                .as_dictionary()
                .unwrap_or_default()
                .iter()
                .try_for_each(|&attr| self.decorate_by_name(id, attr)),
            _ => Ok(()),
        }
    }

    pub(super) fn decorate_struct(&mut self, id: u32, fields: &StructType) -> Result {
        for (member, index) in fields.members().iter().zip(0..) {
            for &(decoration, value) in &member.decorations {
                self.decorate(&[id, index], decoration, Shape::of(decoration), value)?;
            }
        }
        let mut whole = fields.decorations().iter();
        whole.try_for_each(|&(decoration, value)| {
            self.decorate(&[id], decoration, Shape::of(decoration), value)
        })
    }

    /// The struct that a whole buffer holds must be a `Block`, which its type need not say.
    pub(super) fn mark_block(&mut self, buffer: Type) -> Result {
        use StorageClass::*;
        let Some(&PointerType {
            pointee,
            storage: PhysicalStorageBuffer | PushConstant | StorageBuffer | Uniform,
            ..
        }) = buffer.get()
        else {
            return Ok(());
        };
        let is_mark = |&(decoration, _): &spirv::Decorated| {
            matches!(decoration, Decoration::Block | Decoration::BufferBlock)
        };
        let lacks_mark = |fields: &StructType| {
            !fields.members().is_empty() && !fields.decorations().iter().any(is_mark)
        };
        if pointee.get::<StructType>().is_some_and(lacks_mark) {
            let id = self.type_id(pointee)?;
            if self.blocks.insert(id) {
                self.decorate(&[id], Decoration::Block, Shape::Nothing, None)?;
            }
        }
        Ok(())
    }
}
