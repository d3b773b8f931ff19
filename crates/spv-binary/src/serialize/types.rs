//! Declares types.

use spv_grammar::{Decoration, Enumerant, FPEncoding, Op, StorageClass};
use spv_ir::{DYNAMIC, Result, Sign, Type, TypeKind};
use spv_spirv::{self as spirv, *};

use super::{Section, Serializer};
use crate::words::Words;

/// A struct may point to itself, so such a pointer is declared ahead and defined after the struct.
#[derive(Default)]
pub struct Recursion {
    /// The structs whose members are being declared.
    open: Vec<Type>,
    forward: Vec<(u32, &'static PointerType)>,
}

impl Recursion {
    /// Whether declaring `ty` would need one of the open structs.
    fn waits(&self, ty: Type) -> bool {
        match ty.get::<StructType>() {
            _ if self.open.is_empty() => false,
            Some(inner) => {
                self.open.contains(&ty)
                    || inner.members().iter().any(|member| self.waits(member.ty))
            }
            None => spirv::member_type(ty, 0).is_some_and(|member| self.waits(member)),
        }
    }
}

impl Serializer<'_> {
    /// `none` is `OpTypeVoid`.
    #[inline]
    pub(super) fn type_id(&mut self, ty: Type) -> Result<u32> {
        if let Some(&id) = self.types.get(&ty) {
            return Ok(id);
        }
        let id = match *ty.kind() {
            TypeKind::Int {
                bits,
                sign: Sign::Unsigned,
            } => self.type_id(Type::int(bits))?,
            _ => {
                let reserved = self.fresh_id();
                self.declare_type(reserved, ty)?
            }
        };
        self.types.insert(ty, id);
        while let Some((id, pointer)) = self
            .recursion
            .forward
            .pop_if(|_| self.recursion.open.is_empty())
        {
            let pointee = self.type_id(pointer.pointee)?;
            self.emit(
                Section::Globals,
                Op::TypePointer,
                &[&[id, pointer.storage.word(), pointee]],
            )?;
            self.decorate_stride(id, pointer.stride)?;
        }
        Ok(id)
    }

    pub(super) fn type_ids(&mut self, types: impl IntoIterator<Item = Type>) -> Result<Words> {
        types.into_iter().map(|ty| self.type_id(ty)).collect()
    }

    fn declare_type(&mut self, id: u32, ty: Type) -> Result<u32> {
        let (opcode, operands): (Op, &[u32]) = match *ty.kind() {
            TypeKind::None => (Op::TypeVoid, &[]),
            TypeKind::Int { bits: 1, .. } => (Op::TypeBool, &[]),
            TypeKind::Int {
                bits: bits @ (8 | 16 | 32 | 64),
                sign,
            } => (Op::TypeInt, &[bits, (sign == Sign::Signed).into()]),
            TypeKind::Float(kind) if spirv::is_float(ty) => (Op::TypeFloat, &[kind.bits()]),
            TypeKind::Float(_) if ty == Type::BF16 => {
                (Op::TypeFloat, &[16, FPEncoding::BFloat16KHR.word()])
            }
            TypeKind::Vector {
                shape: &[count],
                element,
                ..
            } if spirv::is_vector(ty) => (Op::TypeVector, &[self.type_id(element)?, count as u32]),
            TypeKind::Function {
                inputs,
                results: results @ ([] | [_]),
            } => {
                let result = results.first().copied().unwrap_or(Type::NONE);
                (
                    Op::TypeFunction,
                    &self.type_ids([result].into_iter().chain(inputs.iter().copied()))?,
                )
            }
            _ => return self.declare_dialect_type(id, ty),
        };
        self.declare_as(Some(id), opcode, operands, 0)
    }

    fn declare_dialect_type(&mut self, id: u32, ty: Type) -> Result<u32> {
        let (opcode, operands, stride): (Op, &[u32], u32) =
            if let Some(pointer) = ty.get::<PointerType>() {
                return self.declare_pointer(id, ty, pointer);
            } else if let Some(fields) = ty.get::<StructType>() {
                return self.declare_struct(id, ty, fields);
            } else if let Some(array) = ty.get::<ArrayType>() {
                (
                    Op::TypeArray,
                    &[
                        self.type_id(array.element)?,
                        self.word_constant(array.count)?,
                    ],
                    array.stride,
                )
            } else if let Some(array) = ty.get::<SpecArrayType>() {
                (
                    Op::TypeArray,
                    &[
                        self.type_id(array.element)?,
                        self.array_length(array.length)?,
                    ],
                    array.stride,
                )
            } else if let Some(array) = ty.get::<RuntimeArrayType>() {
                (
                    Op::TypeRuntimeArray,
                    &[self.type_id(array.element)?],
                    array.stride,
                )
            } else if let Some(matrix) = ty.get::<MatrixType>() {
                (
                    Op::TypeMatrix,
                    &[self.type_id(matrix.column)?, matrix.columns],
                    0,
                )
            } else if let Some(matrix) = ty.get::<CoopMatrixType>() {
                let numbers = [
                    matrix.scope.word(),
                    matrix.rows(),
                    matrix.columns(),
                    matrix.usage.word(),
                ];
                let mut operands = self.type_ids([matrix.element])?;
                for number in numbers {
                    operands.push(self.word_constant(number)?);
                }
                return self.declare_as(Some(id), Op::TypeCooperativeMatrixKHR, &operands, 0);
            } else if let Some(image) = ty.get::<ImageType>() {
                let mut operands = self.type_ids([image.element])?;
                operands.extend([
                    image.dim.word(),
                    image.depth.word(),
                    image.arrayed.word(),
                    image.sampling.word(),
                ]);
                operands.extend([image.sampler_use.word(), image.format.word()]);
                operands.extend(image.access.map(Enumerant::word));
                return self.declare_as(Some(id), Op::TypeImage, &operands, 0);
            } else if let Some(sampled) = ty.get::<SampledImageType>() {
                (Op::TypeSampledImage, &[self.type_id(sampled.image)?], 0)
            } else if let Some(general) = ty.get::<GeneralType>() {
                return self.declare_general_type(id, general);
            } else if let Some(handle) = ty.get::<HandleType>()
                && ty != HandleType::untyped()
            {
                (handle.opcode(), &[], 0)
            } else if let Some(tensor) = ty.get::<TensorArmType>() {
                return self.declare_tensor(id, tensor);
            } else {
                return Err(self.error(format_args!("unhandled type in serialization: '{ty}'")));
            };
        // Only a Shader may state a layout, so a Kernel leaves out the one that it has anyway.
        let natural = || spirv::member_type(ty, 0).and_then(spirv::size_in_bytes);
        let stride = if stride != 0 && self.is_kernel && natural() == Some(stride.into()) {
            0
        } else {
            stride
        };
        self.declare_strided(id, opcode, operands, stride)
    }

    fn declare_strided(
        &mut self,
        id: u32,
        opcode: Op,
        operands: &[u32],
        stride: u32,
    ) -> Result<u32> {
        let declared = self.declare_as(Some(id), opcode, operands, stride)?;
        if declared == id {
            self.decorate_stride(id, stride)?;
        }
        Ok(declared)
    }

    fn decorate_stride(&mut self, id: u32, stride: u32) -> Result {
        if stride == 0 {
            return Ok(());
        }
        self.emit(
            Section::Decorations,
            Op::Decorate,
            &[&[id, Decoration::ArrayStride.word(), stride]],
        )
    }

    fn declare_pointer(&mut self, id: u32, ty: Type, pointer: &'static PointerType) -> Result<u32> {
        if pointer.pointee == HandleType::untyped() {
            return self.declare_strided(
                id,
                Op::TypeUntypedPointerKHR,
                &[pointer.storage.word()],
                pointer.stride,
            );
        }
        // spirv-val counts what a member points to as part of its struct, unless the pointer is declared ahead.
        let is_block = |fields: &StructType| {
            fields
                .decorations()
                .iter()
                .any(|found| found.0 == Decoration::Block)
        };
        let is_reference = pointer.storage == StorageClass::PhysicalStorageBuffer
            && pointer.pointee.get().is_some_and(is_block);
        if self.recursion.waits(pointer.pointee)
            || is_reference
                && !self.recursion.open.is_empty()
                && !self.types.contains_key(&pointer.pointee)
        {
            self.recursion.forward.push((id, pointer));
            self.emit(
                Section::Globals,
                Op::TypeForwardPointer,
                &[&[id, pointer.storage.word()]],
            )?;
            return Ok(id);
        }
        let pointee = self.type_id(pointer.pointee)?;
        let last = pointer
            .pointee
            .get::<StructType>()
            .and_then(|fields| fields.members().last());
        if last.is_some_and(|member| member.ty.is::<RuntimeArrayType>()) {
            self.mark_block(ty)?;
        }
        match self.types.get(&ty) {
            // The pointee holds this very pointer.
            Some(&id) => Ok(id),
            None => self.declare_strided(
                id,
                Op::TypePointer,
                &[pointer.storage.word(), pointee],
                pointer.stride,
            ),
        }
    }

    fn declare_struct(&mut self, id: u32, ty: Type, fields: &StructType) -> Result<u32> {
        if let Some(identifier) = fields.name() {
            self.name_struct(id, identifier)?;
        }
        self.recursion.open.push(ty);
        let mut members = Words::new();
        for (member, index) in fields.members().iter().zip(0..) {
            members.push(self.type_id(member.ty)?);
            if let Some(offset) = member
                .offset
                .filter(|&offset| !self.is_kernel || offset > 0 || fields.members().len() > 1)
            {
                self.emit(
                    Section::Decorations,
                    Op::MemberDecorate,
                    &[&[id, index, Decoration::Offset.word(), offset]],
                )?;
            }
        }
        self.decorate_struct(id, fields)?;
        self.recursion.open.pop();
        self.emit(Section::Globals, Op::TypeStruct, &[&[id], &members])?;
        Ok(id)
    }

    fn name_struct(&mut self, id: u32, identifier: &str) -> Result {
        let names = self
            .struct_names
            .and_then(|all| all.entry(identifier)?.as_array());
        let Some((name, members)) = names.and_then(<[_]>::split_first) else {
            return self.name_unless_invented(id, identifier.as_bytes());
        };
        if let Some(name @ [_, ..]) = name.as_bytes() {
            self.name(id, name)?;
        }
        for (member, index) in members.iter().zip(0..) {
            if let Some(name @ [_, ..]) = member.as_bytes() {
                self.emit(
                    Section::Names,
                    Op::MemberName,
                    &[&[id, index], &self.string(name)?],
                )?;
            }
        }
        Ok(())
    }

    fn declare_tensor(&mut self, id: u32, tensor: &TensorArmType) -> Result<u32> {
        let mut operands = self.type_ids([tensor.element])?;
        let rank = tensor.shape.len() as u32;
        if rank > 0 {
            operands.push(self.word_constant(rank)?);
        }
        if rank > 0 && !tensor.shape.contains(&DYNAMIC) {
            let mut shape = self.type_ids([spirv::array_type(Type::I32, rank, 0)])?;
            let reserved = self.fresh_id();
            for &size in &tensor.shape {
                let size = size
                    .try_into()
                    .map_err(|_| self.error(format_args!("size {size} does not fit in 32 bits")))?;
                shape.push(self.word_constant(size)?);
            }
            operands.push(self.declare_as(Some(reserved), Op::ConstantComposite, &shape, 0)?);
        }
        self.declare_as(Some(id), Op::TypeTensorARM, &operands, 0)
    }
}
