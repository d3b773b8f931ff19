//! The encodings of builtin types.

use spv_ir::{AffineMap, Attr, DYNAMIC, Result, Sign, StridedLayout, Type, TypeKind};

use super::{Cursor, Reader};
use crate::bytecode::codes::{float_kind, ty};
use crate::rules;

fn shape(data: &mut Cursor) -> Result<Vec<i64>> {
    let shape = data.list(Cursor::signed)?;
    data.require(
        shape.iter().all(|&size| size >= 0 || size == DYNAMIC),
        "a dimension is negative",
    )?;
    Ok(shape)
}

fn integer(data: &mut Cursor) -> Result<Type> {
    let number = data.number()?;
    let sign = *data.pick(
        &[Sign::Signless, Sign::Signed, Sign::Unsigned],
        number & 3,
        "signedness",
    )?;
    let bits = number >> 2;
    data.require(
        bits <= rules::MAX_INTEGER_BITS.into(),
        format_args!(
            "integer bitwidth is limited to {} bits",
            rules::MAX_INTEGER_BITS
        ),
    )?;
    Ok(Type::new(TypeKind::Int {
        bits: bits as u32,
        sign,
    }))
}

impl<'b> Reader<'_, 'b> {
    pub(super) fn builtin_type(&mut self, data: &mut Cursor<'b>) -> Result<Type> {
        let code = data.number()?;
        Ok(match code {
            ty::INTEGER => integer(data)?,
            ty::INDEX => Type::INDEX,
            ty::NONE => Type::NONE,
            ty::FUNCTION => Type::function(&self.type_list(data)?, &self.type_list(data)?),
            ty::TUPLE => Type::new(TypeKind::Tuple(&self.type_list(data)?)),
            ty::COMPLEX => Type::new(TypeKind::Complex(
                self.element(data, rules::is_complex_element)?,
            )),
            ty::VECTOR => self.vector(data, &[])?,
            ty::SCALABLE_VECTOR => {
                let scalable = data.list(|data| Ok(data.byte()? != 0))?;
                self.vector(data, &scalable)?
            }
            ty::TENSOR | ty::ENCODED_TENSOR | ty::UNRANKED_TENSOR => {
                let encoding = (code == ty::ENCODED_TENSOR)
                    .then(|| self.attr(data))
                    .transpose()?;
                let shape = (code != ty::UNRANKED_TENSOR)
                    .then(|| shape(data))
                    .transpose()?;
                let element = self.element(data, rules::is_tensor_element)?;
                Type::new(TypeKind::Tensor {
                    shape: shape.as_deref(),
                    element,
                    encoding,
                })
            }
            ty::MEMREF | ty::UNRANKED_MEMREF => self.memref(data, code == ty::MEMREF, None)?,
            ty::MEMREF_IN_SPACE | ty::UNRANKED_MEMREF_IN_SPACE => {
                let space = self.attr(data)?;
                data.require(
                    rules::is_memory_space(space),
                    "unsupported memory space Attribute",
                )?;
                let space = (space.as_u64() != Some(0)).then_some(space);
                self.memref(data, code == ty::MEMREF_IN_SPACE, space)?
            }
            _ if let Some(kind) = float_kind(code) => Type::new(TypeKind::Float(kind)),
            _ => return Err(data.error(format_args!("builtin type code {code} is unknown"))),
        })
    }

    pub(super) fn type_list(&mut self, data: &mut Cursor<'b>) -> Result<Vec<Type>> {
        data.list(|data| self.ty(data))
    }

    fn element(&mut self, data: &mut Cursor<'b>, is_allowed: fn(Type) -> bool) -> Result<Type> {
        let element = self.ty(data)?;
        data.require(
            is_allowed(element),
            format_args!("invalid element type '{element}'"),
        )?;
        Ok(element)
    }

    fn vector(&mut self, data: &mut Cursor<'b>, scalable: &[bool]) -> Result<Type> {
        let shape = &shape(data)?;
        data.require(
            shape.iter().all(|&size| size > 0),
            "vector types must have positive constant sizes",
        )?;
        let scalable = if scalable.contains(&true) {
            scalable
        } else {
            &[]
        };
        data.require(
            scalable.is_empty() || scalable.len() == shape.len(),
            "expected a scalable flag for each dimension",
        )?;
        let element = self.element(data, rules::is_vector_element)?;
        Ok(Type::new(TypeKind::Vector {
            shape,
            scalable,
            element,
        }))
    }

    fn memref(
        &mut self,
        data: &mut Cursor<'b>,
        is_ranked: bool,
        space: Option<Attr>,
    ) -> Result<Type> {
        let shape = is_ranked.then(|| shape(data)).transpose()?;
        let element = self.element(data, rules::is_memref_element)?;
        let layout = match &shape {
            Some(shape) => self.layout(data, shape.len())?,
            None => None,
        };
        Ok(Type::new(TypeKind::MemRef {
            shape: shape.as_deref(),
            element,
            layout,
            space,
        }))
    }

    /// Reads the layout of a memref, which is `None` for the identity.
    fn layout(&mut self, data: &mut Cursor<'b>, rank: usize) -> Result<Option<Attr>> {
        let layout = self.attr(data)?;
        match (layout.get::<AffineMap>(), layout.get::<StridedLayout>()) {
            (Some(map), _) if map.dims == rank => Ok((!map.is_identity()).then_some(layout)),
            (_, Some(strided)) if strided.strides.len() == rank => Ok(Some(layout)),
            _ => Err(data.error(format_args!("expected a memref layout of rank {rank}"))),
        }
    }
}
