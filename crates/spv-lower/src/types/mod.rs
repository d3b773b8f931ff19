//! The type converter: which SPIR-V type holds a value of each source type.

mod memref;

use spv_grammar::StorageClass;
use spv_ir::{Sign, Type, TypeKind};
use spv_pass::conversion::Converted;
use spv_pass::require;
use spv_spirv as spirv;

use crate::Lowering;

impl Lowering {
    pub(crate) fn lower_type(&self, ty: Type) -> Converted<Type> {
        match *ty.kind() {
            TypeKind::MemRef { .. } => self.lower_memref(ty),
            TypeKind::Tensor { .. } => self.lower_tensor(ty),
            _ if let Some(matrix) = ty.get() => Ok(crate::gpu::matrix_type(matrix)),
            _ if spirv::is_dialect_type(ty) => Ok(ty),
            _ => self.lower_element(ty, None),
        }
    }

    /// The type that holds a scalar, a vector or a complex number: as a value, or in `storage`.
    pub(crate) fn lower_element(&self, ty: Type, storage: Option<StorageClass>) -> Converted<Type> {
        match *ty.kind() {
            TypeKind::Vector { shape, element, .. } => {
                require!(
                    !ty.is_scalable(),
                    "{ty} is scalable, and SPIR-V's vectors have a fixed size"
                );
                let element = self.lower_scalar(element, storage)?;
                if matches!(shape, [] | [1]) {
                    return Ok(element);
                }
                let vector = ty.with_element(element);
                require!(
                    spirv::is_vector(vector),
                    "{ty} has no SPIR-V form, since a vector there has 2, 3, 4, 8 or 16 elements in one dimension; \
                     --convert-to-spirv and --target split such vectors"
                );
                self.env
                    .unmet_by_type(vector, storage)
                    .map_or(Ok(vector), |unmet| Err(unmet.into()))
            }
            TypeKind::Complex(part) => {
                let is_native = self.lower_scalar(part, storage)? == part;
                require!(
                    is_native,
                    "{ty} would need {part} emulated, which is not done for complex numbers; give the target that type"
                );
                Ok(Type::vector(&[2], part))
            }
            _ => self.lower_scalar(ty, storage),
        }
    }

    fn lower_scalar(&self, ty: Type, storage: Option<StorageClass>) -> Converted<Type> {
        let word = |sign: Option<Sign>| {
            sign.map_or(Type::F32, |sign| {
                Type::new(TypeKind::Int { bits: 32, sign })
            })
        };
        match *ty.kind() {
            TypeKind::Index => Ok(self.index_type()),
            TypeKind::Int { bits: 2 | 4, sign } => Ok(word(Some(sign))),
            TypeKind::Float(kind) if kind.bits() == 8 && self.options.emulate_floats => {
                self.lower_scalar(Type::I8, storage)
            }
            _ if spirv::is_scalar(ty) => match self.env.unmet_by_type(ty, storage) {
                None => Ok(ty),
                Some(_) if self.options.emulate_narrow && ty.bits() < Some(32) => {
                    Ok(word(ty.sign()))
                }
                Some(unmet) => Err(unmet.into()),
            },
            TypeKind::Int { .. } => Err(format!(
                "{ty} has no SPIR-V form; use an integer of 8, 16, 32 or 64 bits"
            )
            .into()),
            _ => Err(format!("{ty} has no SPIR-V form").into()),
        }
    }

    /// A tensor becomes a flat array.
    fn lower_tensor(&self, ty: Type) -> Converted<Type> {
        let count = ty
            .element_count()
            .ok_or_else(|| format!("{ty} must have a static shape to become a SPIR-V array"))?;
        let element = ty.element_or_self();
        require!(
            element.bits().is_none_or(|bits| bits >= 8),
            "{ty} has elements of less than a byte; widen them"
        );
        Ok(spirv::array_type(
            self.lower_scalar(element, None)?,
            array_length(ty, count.into())?,
            0,
        ))
    }
}

fn array_length(ty: Type, count: u128) -> Converted<u32> {
    require!(
        count > 0,
        "{ty} has no elements, and a SPIR-V array must have some"
    );
    u32::try_from(count).map_err(|_| {
        format!(
            "{ty} needs an array of {count} elements, above the limit of {}",
            u32::MAX
        )
        .into()
    })
}
