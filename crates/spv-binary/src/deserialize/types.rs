//! Reads types. Each is checked as the parser would, so that its text reads back.

use rustc_hash::FxHashMap;
use spv_grammar::{Decoration, Dim, FPEncoding, Op};
use spv_ir::{Attr, DYNAMIC, Part, Result, Sign, Type, TypeKind};
use spv_spirv::{self as spirv, *};

use super::annotations::Pending;
use super::{Def, Deserializer, Namespace, expected};
use crate::carried;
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
    /// What becomes the module's [`carried::STRUCT_NAMES`].
    struct_names: Vec<(&'static str, Attr)>,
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

    /// Returns false if the instruction defines no type.
    pub(super) fn ty_definition(&mut self, instruction: &mut Instruction) -> Result<bool> {
        if !spv_grammar::instruction(instruction.opcode)
            .opname
            .starts_with("Type")
        {
            return Ok(false);
        }
        let id = instruction.word()?;
        let mut operands = *instruction;
        let ty = match self.read_type(id, &mut operands)? {
            Some(ty) => ty,
            None => {
                operands = *instruction;
                self.general_type(id, &mut operands)?
            }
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

    /// `None` if only a general type can hold it.
    fn read_type(&mut self, id: u32, operands: &mut Instruction) -> Result<Option<Type>> {
        let is_array = matches!(operands.opcode, Op::TypeArray | Op::TypeRuntimeArray);
        let has_recent = self.annotations.has_recent(id);
        let is_stride = |pending: &Pending| pending.0 == Decoration::ArrayStride;
        if is_array && (has_recent || !self.annotations.of(id).iter().all(is_stride)) {
            return Ok(None);
        }
        if has_recent {
            return Err(operands.error("the type has an unknown decoration"));
        }
        let stride = self
            .annotations
            .number(id, Decoration::ArrayStride)
            .unwrap_or(0);
        let ty = match operands.opcode {
            Op::TypeVoid => Type::NONE,
            Op::TypeBool => Type::I1,
            Op::TypeInt => {
                let [bits @ (8 | 16 | 32 | 64), signed @ (0 | 1)] = operands.words()? else {
                    return Ok(None);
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
            Op::TypeFloat => match *operands.remaining() {
                [16] => Type::F16,
                [32] => Type::F32,
                [64] => Type::F64,
                [16, encoding] if encoding == FPEncoding::BFloat16KHR as u32 => Type::BF16,
                [_, _] => return Ok(None),
                _ => return Err(operands.error("unsupported width")),
            },
            Op::TypeVector => match (self.value_ty(operands)?, operands.word()?) {
                (element, count @ (2 | 3 | 4 | 8 | 16)) if spirv::is_scalar(element) => {
                    Type::vector(&[count.into()], element)
                }
                (element, _) if spirv::is_composite(element) => {
                    return Err(operands.error(format_args!("cannot use '{element}' here")));
                }
                _ => return Ok(None),
            },
            Op::TypeMatrix => {
                let is_column = |ty: Type| {
                    matches!(ty.shape(), Some([2..=4])) && spirv::is_vector_of(ty, Type::is_float)
                };
                match (self.value_ty(operands)?, operands.word()?) {
                    (column, columns @ 2..=4) if is_column(column) => {
                        Type::of(MatrixType { column, columns })
                    }
                    _ => return Ok(None),
                }
            }
            Op::TypeArray => self.array(operands, stride)?,
            Op::TypeRuntimeArray => spirv::runtime_array_type(self.value_ty(operands)?, stride),
            Op::TypePointer => {
                let storage = operands.enumerant()?;
                let pointee = self.ty(operands)?;
                if pointee.signature().is_some() {
                    return Ok(None);
                }
                Type::of(PointerType {
                    pointee,
                    storage,
                    stride,
                })
            }
            Op::TypeUntypedPointerKHR => Type::of(PointerType {
                pointee: HandleType::untyped(),
                storage: operands.enumerant()?,
                stride,
            }),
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
            Op::TypeCooperativeMatrixKHR => return Ok(self.cooperative_matrix(operands).ok()),
            Op::TypeTensorARM => return Ok(self.tensor(operands).ok()),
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

    fn cooperative_matrix(&self, operands: &mut Instruction) -> Result<Type> {
        let element = self.ty_that(operands, spirv::is_scalar)?;
        let [scope, rows, columns, usage] = operands
            .words()?
            .map(|id| self.word_constant(*operands, id));
        Ok(Type::of(CoopMatrixType {
            element,
            shape: [rows?.into(), columns?.into()],
            scope: operands.decode(scope?)?,
            usage: operands.decode(usage?)?,
        }))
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
        let indices = 0..types.len() as u32;
        let is_offset = |pending: &Pending| pending.0 == Decoration::Offset;
        let has_offsets = indices
            .clone()
            .all(|index| self.annotations.of_member(id, index).iter().any(is_offset));
        let mut members = Vec::with_capacity(types.len());
        for (ty, index) in types.into_iter().zip(0..) {
            let all = self.annotations.of_member(id, index).iter().copied();
            let (mut offsets, others): (Vec<_>, _) =
                all.partition(|pending| has_offsets && is_offset(pending));
            members.push(Member {
                ty,
                offset: offsets
                    .first_mut()
                    .map(|(_, operands)| operands.word())
                    .transpose()?,
                decorations: self.in_struct(others)?,
            });
        }
        let decorations = self.in_struct(self.annotations.of(id).to_vec())?;

        let name = self.annotations.name(id).unwrap_or_default().to_owned();
        let mut names = vec![Attr::string(&name)];
        if indices
            .clone()
            .any(|index| !self.annotations.member_name(id, index).is_empty())
        {
            names
                .extend(indices.map(|index| Attr::string(self.annotations.member_name(id, index))));
        }
        let ty = match self.types.awaited.remove(&id) {
            Some((ty, _)) => ty,
            None if name.is_empty() && names.len() == 1 => {
                return Ok(StructType::literal(members, decorations));
            }
            None => self.named_struct(id),
        };
        let named: &StructType = ty.get().expect("only a struct is awaited");
        let identifier = named.name().unwrap_or_default();
        if names.len() > 1
            || !name.is_empty() && (identifier != name || carried::is_invented(&name))
        {
            self.types
                .struct_names
                .push((identifier, Attr::array(&names)));
        }
        named
            .define(members, decorations)
            .map_err(|fault| operands.error(fault))?;
        Ok(ty)
    }

    pub(super) fn attach_struct_names(&mut self) {
        if !self.types.struct_names.is_empty() {
            self.ir.set_attr(
                self.module,
                carried::STRUCT_NAMES,
                Attr::dictionary(&self.types.struct_names),
            );
        }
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
        let stride = self
            .annotations
            .number(id, Decoration::ArrayStride)
            .unwrap_or(0);
        self.define(
            *operands,
            id,
            Def::Type(Type::of(PointerType {
                pointee,
                storage,
                stride,
            })),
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
