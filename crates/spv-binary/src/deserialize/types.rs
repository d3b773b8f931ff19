//! Reads types. Each is checked as the parser would, so that its text reads back.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_grammar::{Decoration, Dim, FPEncoding, Op};
use spv_ir::{DYNAMIC, Part, Result, Sign, Type, TypeKind};
use spv_spirv::{self as spirv, *};

use super::annotations::in_struct;
use super::{Def, Deserializer, Namespace, expected};
use crate::words::{HEADER_WORDS, Instruction};

/// Keeps a rank, which is only a number, from sizing a shape.
const MAX_TENSOR_RANK: u32 = 64;

#[derive(Default)]
pub struct State {
    names: Namespace,
    /// The pointee of every pointer type, once a forward pointer has needed one.
    pointees: Option<FxHashMap<u32, u32>>,
    /// The structs that a forward pointer has named and that have no body yet, with the offset of that pointer.
    awaited: FxHashMap<u32, (Type, usize)>,
    /// The forward pointers, with their offsets.
    forward: Vec<(Type, usize)>,
    /// The pointer types that have an `ArrayStride`, which the dialect cannot hold.
    pub strided_pointers: FxHashSet<Type>,
    pub has_signed: bool,
}

impl Deserializer<'_> {
    /// Reads the id of a type. `OpTypeVoid` is `none`.
    #[inline]
    pub(super) fn ty(&self, operands: &mut Instruction) -> Result<Type> {
        let id = operands.word()?;
        let Def::Type(ty) = self.defs.get(id) else {
            return Err(expected(*operands, id, "a type"));
        };
        Ok(ty)
    }

    fn ty_that(&self, operands: &mut Instruction, accepts: impl Fn(Type) -> bool) -> Result<Type> {
        let ty = self.ty(operands)?;
        if accepts(ty) {
            Ok(ty)
        } else {
            Err(operands.error(format_args!("cannot use '{ty}' here")))
        }
    }

    /// Reads the id of a type that a value can have.
    pub(super) fn value_ty(&self, operands: &mut Instruction) -> Result<Type> {
        self.ty_that(operands, spirv::is_spirv_type)
    }

    fn value_types(&self, operands: &mut Instruction) -> Result<Vec<Type>> {
        (0..operands.rest.len())
            .map(|_| self.value_ty(operands))
            .collect()
    }

    /// Returns false if the instruction defines no type that the dialect has.
    pub(super) fn ty_definition(&mut self, instruction: &mut Instruction) -> Result<bool> {
        let mut operands = *instruction;
        let Some(id) = operands.optional() else {
            return Ok(false);
        };
        let Some(ty) = self.read_type(id, &mut operands)? else {
            return Ok(false);
        };
        if let Some(excess) = Part::Type(ty).exceeded_limit() {
            return Err(operands.error(excess));
        }
        *instruction = operands;
        let was_announced = ty.is::<PointerType>()
            && matches!(self.defs.get(id), Def::Type(forward) if forward == ty);
        if was_announced {
            Ok(true)
        } else {
            self.define(operands, id, Def::Type(ty)).map(|()| true)
        }
    }

    fn read_type(&mut self, id: u32, operands: &mut Instruction) -> Result<Option<Type>> {
        let stride = self
            .annotations
            .number(id, Decoration::ArrayStride)
            .unwrap_or(0);
        let ty = match operands.opcode {
            Op::TypeVoid => Type::NONE,
            Op::TypeBool => Type::I1,
            Op::TypeInt => {
                let [bits @ (8 | 16 | 32 | 64), signed @ (0 | 1)] = operands.words()? else {
                    return Err(operands.error("unsupported width or signedness"));
                };
                self.types.has_signed |= signed == 1;
                Type::new(TypeKind::Int {
                    bits,
                    sign: if signed == 1 {
                        Sign::Signed
                    } else {
                        Sign::Signless
                    },
                })
            }
            Op::TypeFloat => {
                match (
                    operands.word()?,
                    operands
                        .optional()
                        .map(|word| operands.decode(word))
                        .transpose()?,
                ) {
                    (16, None) => Type::F16,
                    (32, None) => Type::F32,
                    (64, None) => Type::F64,
                    (16, Some(FPEncoding::BFloat16KHR)) => Type::BF16,
                    _ => return Err(operands.error("unsupported width or encoding")),
                }
            }
            Op::TypeVector => match (self.ty_that(operands, spirv::is_scalar)?, operands.word()?) {
                (element, count @ (2 | 3 | 4 | 8 | 16)) => Type::vector(&[count.into()], element),
                (_, count) => {
                    return Err(
                        operands.error(format_args!("a vector cannot have {count} components"))
                    );
                }
            },
            Op::TypeMatrix => {
                let is_column = |ty: Type| {
                    matches!(ty.shape(), Some([2..=4])) && spirv::is_vector_of(ty, Type::is_float)
                };
                match (self.ty_that(operands, is_column)?, operands.word()?) {
                    (column, columns @ 2..=4) => Type::of(MatrixType { column, columns }),
                    (_, columns) => {
                        return Err(
                            operands.error(format_args!("a matrix cannot have {columns} columns"))
                        );
                    }
                }
            }
            Op::TypeArray => self.array(operands, stride)?,
            Op::TypeRuntimeArray => spirv::runtime_array_type(self.value_ty(operands)?, stride),
            Op::TypePointer => {
                let storage = operands.enumerant()?;
                let ty = spirv::pointer_type(self.value_ty(operands)?, storage);
                self.types
                    .strided_pointers
                    .extend((stride != 0).then_some(ty));
                ty
            }
            Op::TypeStruct => self.struct_type(id, operands)?,
            Op::TypeFunction => {
                let result = Some(
                    self.ty_that(operands, |ty| ty == Type::NONE || spirv::is_spirv_type(ty))?,
                );
                Type::function(
                    &self.value_types(operands)?,
                    result.filter(|&ty| ty != Type::NONE).as_slice(),
                )
            }
            Op::TypeGraphARM => {
                let inputs = operands.word()?;
                let types = self.value_types(operands)?;
                let (inputs, outputs) = types
                    .split_at_checked(inputs as usize)
                    .ok_or_else(|| operands.error("too few operands"))?;
                Type::function(inputs, outputs)
            }
            Op::TypeImage => self.image(operands)?,
            Op::TypeSampledImage => {
                let can_sample = |image: &ImageType| image.dim != Dim::DimSubpassData;
                Type::of(SampledImageType {
                    image: self.ty_that(operands, |ty| ty.get().is_some_and(can_sample))?,
                })
            }
            Op::TypeCooperativeMatrixKHR => {
                let element = self.ty_that(operands, spirv::is_scalar)?;
                let [scope, rows, columns, usage] = operands
                    .words()?
                    .map(|id| self.word_constant(*operands, id));
                let scope = operands.decode(scope?)?;
                let usage = operands.decode(usage?)?;
                Type::of(CoopMatrixType {
                    element,
                    shape: [rows?.into(), columns?.into()],
                    scope,
                    usage,
                })
            }
            Op::TypeTensorARM => self.tensor(operands)?,
            opcode => return Ok(HandleType::from_opcode(opcode).map(Type::of)),
        };
        Ok(Some(ty))
    }

    fn array(&mut self, operands: &mut Instruction, stride: u32) -> Result<Type> {
        let element = self.value_ty(operands)?;
        let length = operands.word()?;
        if let Def::Spec(_, ty) | Def::SpecOperation { ty, .. } = self.defs.get(length)
            && spirv::is_integer(ty)
        {
            return Ok(Type::of(SpecArrayType {
                element,
                length: self.spec_symbol(*operands, length)?,
                stride,
            }));
        }
        match self.word_constant(*operands, length)? {
            0 => Err(operands.error("an array cannot be empty")),
            count => Ok(spirv::array_type(element, count, stride)),
        }
    }

    fn image(&self, operands: &mut Instruction) -> Result<Type> {
        Ok(Type::of(ImageType {
            element: self.ty_that(operands, |ty| ty == Type::NONE || spirv::is_scalar(ty))?,
            dim: operands.enumerant()?,
            depth: operands.enumerant()?,
            arrayed: operands.enumerant()?,
            sampling: operands.enumerant()?,
            sampler_use: operands.enumerant()?,
            format: operands.enumerant()?,
            access: operands
                .optional()
                .map(|word| operands.decode(word))
                .transpose()?,
        }))
    }

    fn tensor(&self, operands: &mut Instruction) -> Result<Type> {
        let element = self.ty_that(operands, spirv::is_scalar)?;
        let rank = operands
            .optional()
            .map(|id| self.word_constant(*operands, id))
            .transpose()?;
        let shape = match (rank, operands.optional().map(|id| self.defs.get(id))) {
            (None, _) => Some(Vec::new()),
            (Some(rank @ 1..=MAX_TENSOR_RANK), None) => Some(vec![DYNAMIC; rank as usize]),
            (Some(rank @ 1..=MAX_TENSOR_RANK), Some(Def::Constant(sizes, _))) => {
                let sizes = sizes
                    .as_array()
                    .filter(|sizes| sizes.len() == rank as usize);
                let size = |size: &spv_ir::Attr| {
                    u32::try_from(size.as_u64()?)
                        .ok()
                        .filter(|&size| size > 0)
                        .map(i64::from)
                };
                sizes.and_then(|sizes| sizes.iter().map(size).collect())
            }
            _ => None,
        };
        Ok(Type::of(TensorArmType {
            shape: shape.ok_or_else(|| operands.error("unsupported rank or shape"))?,
            element,
        }))
    }

    /// A struct with a name that no other has. Producers give one name to each layout of a source type.
    fn named_struct(&mut self, id: u32) -> Type {
        let wanted = self
            .annotations
            .name(id)
            .map_or_else(|| format!("spirv_struct_{id}"), str::to_owned);
        StructType::identified(self.ir, &self.types.names.claim(&wanted))
    }

    fn struct_type(&mut self, id: u32, operands: &mut Instruction) -> Result<Type> {
        let types = self.value_types(operands)?;
        let offset = |index| {
            self.annotations
                .of_member(id, index)
                .iter()
                .find(|pending| pending.0 == Decoration::Offset)
        };
        let has_offsets = (0..types.len() as u32).all(|index| offset(index).is_some());
        let mut members = Vec::with_capacity(types.len());
        for (ty, index) in types.into_iter().zip(0..) {
            let others = self
                .annotations
                .of_member(id, index)
                .iter()
                .filter(|pending| !has_offsets || pending.0 != Decoration::Offset);
            let offset = offset(index)
                .filter(|_| has_offsets)
                .map(|&(_, mut operands)| operands.word())
                .transpose()?;
            members.push(Member {
                ty,
                offset,
                decorations: others.map(in_struct).collect::<Result<_>>()?,
            });
        }
        let decorations = self
            .annotations
            .of(id)
            .iter()
            .map(in_struct)
            .collect::<Result<_>>()?;
        let ty = match self.types.awaited.remove(&id) {
            Some((ty, _)) => ty,
            None if self.annotations.name(id).is_some() => self.named_struct(id),
            None => return Ok(StructType::literal(members, decorations)),
        };
        let defined = ty
            .get::<StructType>()
            .map_or(Ok(()), |named| named.define(members, decorations));
        defined.map(|()| ty).map_err(|fault| operands.error(fault))
    }

    /// Looks ahead for the struct that the pointer will point to, and names that.
    pub(super) fn forward_pointer(&mut self, operands: &mut Instruction) -> Result {
        let id = operands.word()?;
        let storage = operands.enumerant()?;
        if self.types.pointees.is_none() {
            let mut pointees = FxHashMap::default();
            let mut offset = HEADER_WORDS;
            while let Some(instruction) = self.binary.instruction(offset)? {
                if let (Op::TypePointer, &[pointer, _, pointee]) =
                    (instruction.opcode, instruction.rest)
                {
                    pointees.insert(pointer, pointee);
                }
                offset = instruction.end;
            }
            self.types.pointees = Some(pointees);
        }
        let pointee = self
            .types
            .pointees
            .as_ref()
            .and_then(|pointees| pointees.get(&id).copied());
        let pointee = pointee
            .ok_or_else(|| operands.error(format_args!("no OpTypePointer defines <id> {id}")))?;
        let pointee = match (self.defs.get(pointee), self.types.awaited.get(&pointee)) {
            (Def::Type(ty), _) | (_, Some(&(ty, _))) if spirv::is_spirv_type(ty) => ty,
            _ => {
                let ty = self.named_struct(pointee);
                self.types.awaited.insert(pointee, (ty, operands.offset));
                ty
            }
        };
        self.types.forward.push((pointee, operands.offset));
        self.define(
            *operands,
            id,
            Def::Type(spirv::pointer_type(pointee, storage)),
        )
    }

    /// A struct's limits were checked while those that it points to were still empty.
    pub(super) fn check_forward_pointers(&self) -> Result {
        let fail = |offset, message: &str| {
            crate::words::error_at(offset, format_args!("OpTypeForwardPointer: {message}"))
        };
        if let Some(offset) = self.types.awaited.values().map(|&(_, offset)| offset).min() {
            return Err(fail(offset, "the pointer does not lead to a struct"));
        }
        let check = |&(ty, offset): &(Type, usize)| {
            ty.get::<StructType>()
                .map_or(Ok(()), StructType::check_limits)
                .map_err(|fault| fail(offset, &fault))
        };
        self.types.forward.iter().try_for_each(check)
    }
}
