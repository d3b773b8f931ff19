//! Declares constants.

use spv_grammar::Op;
use spv_ir::{Attr, AttrKind, Result, Sign, Type, sign_extend, truncate};
use spv_spirv::{self as spirv, CoopMatrixType, TensorArmType};

use super::Serializer;
use crate::fields::constituent;
use crate::words::{MAX_INSTRUCTION_WORDS, Words};

/// What is left of an `OpConstantComposite` after its opcode, type and id.
const MAX_CONSTITUENTS: usize = MAX_INSTRUCTION_WORDS - 3;

/// A literal of a scalar type. Only a signed one is sign-extended to fill its word.
pub fn number_words(ty: Type, bits: u64) -> Words {
    let width = ty.constant_bits();
    let bits = if ty.sign() == Some(Sign::Signed) {
        sign_extend(bits, width) as u64
    } else {
        truncate(bits, width)
    };
    Words::from_slice(&[bits as u32, (bits >> 32) as u32][..if width > 32 { 2 } else { 1 }])
}

/// Whether `value` is a whole constant of type `ty`, rather than one to repeat within it.
fn has_type(value: Attr, ty: Type) -> bool {
    match (value.as_array(), constituent(ty, 0)) {
        (Some([first, ..]), Some((member, _))) => has_type(*first, member),
        _ => value.ty() == Some(ty),
    }
}

pub fn is_zero(value: Attr) -> bool {
    value.splat_value().and_then(Attr::as_bits) == Some(0)
}

impl Serializer<'_> {
    pub(super) fn word_constant(&mut self, word: u32) -> Result<u32> {
        self.scalar(Type::I32, word.into())
    }

    pub(super) fn undef(&mut self, ty: Type) -> Result<u32> {
        if let Some(&id) = self.undefs.get(&ty) {
            return Ok(id);
        }
        let id = self.fresh_id();
        let operands = [self.type_id(ty)?];
        let id = self.declare_as(Some(id), Op::Undef, &operands, 0)?;
        self.undefs.insert(ty, id);
        Ok(id)
    }

    fn without_operands(&mut self, opcode: Op, ty: Type) -> Result<u32> {
        let ty = self.type_id(ty)?;
        self.declare(opcode, &[ty])
    }

    fn scalar(&mut self, ty: Type, bits: u64) -> Result<u32> {
        if ty.bits() == Some(1) {
            let opcode = if bits == 0 {
                Op::ConstantFalse
            } else {
                Op::ConstantTrue
            };
            let id = self.without_operands(opcode, ty)?;
            self.booleans[usize::from(bits != 0)] = id;
            return Ok(id);
        }
        let mut operands = number_words(ty, bits);
        operands.insert(0, self.type_id(ty)?);
        self.declare(Op::Constant, &operands)
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: Type, value: Attr) -> Result<u32> {
        if let Some(&id) = self.constants.get(&(ty, value)) {
            return Ok(id);
        }
        let id = self.declare_constant(ty, value)?;
        self.constants.insert((ty, value), id);
        Ok(id)
    }

    fn declare_constant(&mut self, ty: Type, value: Attr) -> Result<u32> {
        let count = constituent(ty, 0).map(|(_, count)| count);
        match *value.kind() {
            AttrKind::Unit => self.without_operands(Op::ConstantNull, ty),
            AttrKind::Int(_, bits) | AttrKind::Float(_, bits) if ty.is_scalar() => {
                self.scalar(ty, bits)
            }
            AttrKind::Dense(..) if value.is_splat() => self.splat(ty, value),
            AttrKind::Dense(..) => self.dense(ty, &mut value.element_bits()),
            AttrKind::Array(items)
                if items.len() == count.unwrap_or(0) && spirv::is_composite(ty) =>
            {
                let mut operands = self.type_ids([ty])?;
                let id = self.fresh_id();
                for (index, &item) in items.iter().enumerate() {
                    operands.push(
                        self.constant(constituent(ty, index).map_or(ty, |member| member.0), item)?,
                    );
                }
                self.declare_as(Some(id), Op::ConstantComposite, &operands, 0)
            }
            _ => Err(self.error(format_args!(
                "cannot serialize attribute {value} as a constant of type '{ty}'"
            ))),
        }
    }

    /// The type and number of the constituents of `ty`, which one instruction must be able to list.
    fn listed_constituents(&self, ty: Type) -> Result<(Type, usize)> {
        let unknown = || {
            self.error(format_args!(
                "cannot serialize a dense constant of type '{ty}'"
            ))
        };
        let (member, count) = constituent(ty, 0).ok_or_else(unknown)?;
        self.check_length(
            Op::ConstantComposite,
            count + MAX_INSTRUCTION_WORDS - MAX_CONSTITUENTS,
        )?;
        Ok((member, count))
    }

    fn splat(&mut self, ty: Type, value: Attr) -> Result<u32> {
        if ty.is_scalar() {
            return self.scalar(ty, value.element_bits().next().unwrap_or_default());
        }
        let is_long = constituent(ty, 0).is_some_and(|(_, count)| count > MAX_CONSTITUENTS);
        if is_zero(value) && (is_long || ty.is::<TensorArmType>()) {
            return self.without_operands(Op::ConstantNull, ty);
        }
        let (member, count) = self.listed_constituents(ty)?;
        let mut operands = self.type_ids([ty])?;
        let id = self.fresh_id();
        operands.resize(1 + count, self.splat(member, value)?);
        self.declare_as(Some(id), Op::ConstantComposite, &operands, 0)
    }

    fn dense(&mut self, ty: Type, elements: &mut impl Iterator<Item = u64>) -> Result<u32> {
        if ty.is_scalar() {
            let bits = elements
                .next()
                .ok_or_else(|| self.error("the constant has too few elements for its type"))?;
            return self.scalar(ty, bits);
        }
        if ty.is::<CoopMatrixType>() {
            return Err(
                self.error("cannot serialize a non-splat value for a cooperative matrix type")
            );
        }
        let (member, count) = self.listed_constituents(ty)?;
        let mut operands = self.type_ids([ty])?;
        let id = self.fresh_id();
        for _ in 0..count {
            operands.push(self.dense(member, elements)?);
        }
        self.declare_as(Some(id), Op::ConstantComposite, &operands, 0)
    }

    /// `value` may lie several levels down in `ty`. An instruction repeats it over one level.
    pub(super) fn replicated(&mut self, ty: Type, value: Attr) -> Result<u32> {
        if ty.is::<TensorArmType>() && is_zero(value) {
            return self.without_operands(Op::ConstantNull, ty);
        }
        let composite = self.type_id(ty)?;
        let member = spirv::member_type(ty, 0)
            .ok_or_else(|| self.error(format_args!("cannot replicate {value} into '{ty}'")))?;
        let repeated = if has_type(value, member) {
            self.constant(member, value)?
        } else {
            self.replicated(member, value)?
        };
        self.declare(Op::ConstantCompositeReplicateEXT, &[composite, repeated])
    }
}
