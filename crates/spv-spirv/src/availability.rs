//! Which instruction an op is, and what ops and types require of a target.

use smallvec::SmallVec;
use spv_grammar::{
    Capability, Enumerant, Extension, GlslStd450Op, Op, OpenclStd100Op, Requirement, StorageClass,
    Version,
};
use spv_ir::{OpKind, OpRef, Part, Type, TypeKind};

use crate::enum_requirements;
use crate::types::*;

/// How an op is written in a binary.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Opcode {
    /// It has no one instruction.
    None,
    /// A core instruction.
    Core(Op),
    /// An instruction of `GLSL.std.450`.
    Glsl(GlslStd450Op),
    /// An instruction of `OpenCL.std`.
    OpenCl(OpenclStd100Op),
}

/// Visits requirements that depend on an op's types.
pub type ExtraRequirements = fn(OpRef, &mut dyn FnMut(Requirement));

/// The [`OpDef::data`](spv_ir::OpDef::data) of a SPIR-V op. What it does not state comes from the grammar.
#[derive(Clone, Copy)]
pub struct Instruction {
    /// Which instruction it is.
    pub opcode: Opcode,
    /// The last version that has it.
    pub max_version: Version,
    min_version: Option<Version>,
    capabilities: Option<&'static [Capability]>,
    extensions: Option<&'static [Extension]>,
    extra: Option<ExtraRequirements>,
}

impl Instruction {
    /// No instruction, and no requirement.
    pub const NONE: Self = Self {
        opcode: Opcode::None,
        max_version: Version::LATEST,
        min_version: None,
        capabilities: None,
        extensions: None,
        extra: None,
    };

    /// A core instruction.
    pub const fn core(op: Op) -> Self {
        Self {
            opcode: Opcode::Core(op),
            ..Self::NONE
        }
    }

    /// An instruction of `GLSL.std.450`.
    pub const fn glsl(op: GlslStd450Op) -> Self {
        Self {
            opcode: Opcode::Glsl(op),
            ..Self::NONE
        }
    }

    /// An instruction of `OpenCL.std`.
    pub const fn opencl(op: OpenclStd100Op) -> Self {
        Self {
            opcode: Opcode::OpenCl(op),
            ..Self::NONE
        }
    }

    /// Sets the first version that has it.
    pub const fn since(self, version: Version) -> Self {
        Self {
            min_version: Some(version),
            ..self
        }
    }

    /// Sets the last version that has it.
    pub const fn until(self, max_version: Version) -> Self {
        Self {
            max_version,
            ..self
        }
    }

    /// Any one of these will do.
    pub const fn capabilities(self, capabilities: &'static [Capability]) -> Self {
        Self {
            capabilities: Some(capabilities),
            ..self
        }
    }

    /// Any one of these will do.
    pub const fn extensions(self, extensions: &'static [Extension]) -> Self {
        Self {
            extensions: Some(extensions),
            ..self
        }
    }

    /// Adds requirements that depend on its types.
    pub const fn also(self, extra: ExtraRequirements) -> Self {
        Self {
            extra: Some(extra),
            ..self
        }
    }

    /// `None` for an op of another dialect.
    #[inline]
    pub fn of(kind: OpKind) -> Option<&'static Self> {
        kind.data()
    }

    /// What every op of this kind requires.
    pub fn requirement(&self) -> Requirement {
        let listed = match self.opcode {
            Opcode::None => Requirement::NONE,
            Opcode::Core(op) => op.requirement(),
            Opcode::Glsl(
                GlslStd450Op::InterpolateAtCentroid
                | GlslStd450Op::InterpolateAtSample
                | GlslStd450Op::InterpolateAtOffset,
            ) => Requirement::NONE.any_capability(&[Capability::InterpolationFunction]),
            Opcode::Glsl(_) => Requirement::NONE.any_capability(&[Capability::Shader]),
            Opcode::OpenCl(_) => Requirement::NONE.any_capability(&[Capability::Kernel]),
        };
        Requirement {
            version: self.min_version.unwrap_or(listed.version),
            capabilities: self.capabilities.unwrap_or(listed.capabilities),
            extensions: self.extensions.unwrap_or(listed.extensions),
        }
    }
}

/// Whether ops of this kind may differ in their [`op_requirements`].
pub fn has_varying_requirements(kind: OpKind) -> bool {
    has_own_requirements(kind)
        || kind
            .props
            .iter()
            .any(|prop| prop.constraint.enumeration.is_some())
}

/// Whether that is so even for ops that have no enum attribute.
pub fn has_own_requirements(kind: OpKind) -> bool {
    Instruction::of(kind).is_some_and(|instruction| instruction.extra.is_some())
}

/// Visits what `op` and its enum attributes require, all of which must be met. Its types are not included.
pub fn op_requirements(op: OpRef, visit: &mut dyn FnMut(Requirement)) {
    let Some(instruction) = Instruction::of(op.kind()) else {
        return;
    };
    visit(instruction.requirement());
    requirements_of_types(op, visit);
    for &attr in op.props().iter().flatten() {
        enum_requirements(attr, visit);
    }
}

/// Visits what `op` requires because of the types that it works on, beyond what those types do themselves.
pub fn requirements_of_types(op: OpRef, visit: &mut dyn FnMut(Requirement)) {
    if let Some(extra) = Instruction::of(op.kind()).and_then(|instruction| instruction.extra) {
        extra(op, visit);
    }
}

/// Visits what a value of type `ty` requires when it lies in `storage`, with the part of `ty` that asks for it.
pub fn type_requirements(
    ty: Type,
    storage: Option<StorageClass>,
    visit: &mut dyn FnMut(Type, Requirement),
) {
    TypeWalk {
        visit,
        named_structs: SmallVec::new(),
    }
    .walk(ty, storage);
}

struct TypeWalk<'a> {
    visit: &'a mut dyn FnMut(Type, Requirement),
    /// Those seen so far, since they may be recursive.
    named_structs: SmallVec<[(Type, Option<StorageClass>); 4]>,
}

const fn needs(
    capabilities: &'static [Capability],
    extensions: &'static [Extension],
) -> Requirement {
    Requirement::NONE
        .any_capability(capabilities)
        .any_extension(extensions)
}

impl TypeWalk<'_> {
    fn walk(&mut self, ty: Type, storage: Option<StorageClass>) {
        use {Capability::*, Extension::*};
        let own = match *ty.kind() {
            TypeKind::Int { bits, .. } => return self.scalar(ty, bits, storage),
            TypeKind::Float(kind) => return self.scalar(ty, kind.bits(), storage),
            TypeKind::Vector {
                shape: [8 | 16], ..
            } => needs(&[Vector16], &[]),
            TypeKind::Vector { .. } => Requirement::NONE,
            _ if let Some(pointer) = ty.get::<PointerType>() => {
                self.walk(pointer.pointee, Some(pointer.storage));
                return (self.visit)(ty, pointer.storage.requirement());
            }
            _ if let Some(fields) = ty.get::<StructType>() => {
                if fields.name().is_some() {
                    if self.named_structs.contains(&(ty, storage)) {
                        return;
                    }
                    self.named_structs.push((ty, storage));
                }
                return fields
                    .members()
                    .iter()
                    .for_each(|member| self.walk(member.ty, storage));
            }
            _ if let Some(image) = ty.get::<ImageType>() => {
                (self.visit)(ty, image.dim.requirement());
                (self.visit)(ty, image.format.requirement());
                Requirement::NONE
            }
            _ if ty.is::<RuntimeArrayType>() => needs(&[Shader], &[]),
            _ if ty.is::<MatrixType>() => needs(&[Matrix], &[]),
            _ if ty.is::<CoopMatrixType>() => {
                needs(&[CooperativeMatrixKHR], &[SPV_KHR_cooperative_matrix])
            }
            _ if ty.is::<TensorArmType>() => needs(&[TensorsARM], &[SPV_ARM_tensors]),
            _ => Requirement::NONE,
        };
        ty.kind().parts(&mut |part| {
            if let Part::Type(inner) = part {
                self.walk(inner, storage);
            }
        });
        if own != Requirement::NONE {
            (self.visit)(ty, own);
        }
    }

    /// A narrow type in an interface needs only the means to load and store it.
    fn scalar(&mut self, ty: Type, bits: u32, storage: Option<StorageClass>) {
        use {Capability::*, Extension::*, StorageClass as In};
        if ty == Type::BF16 {
            (self.visit)(ty, needs(&[], &[SPV_KHR_bfloat16]));
        }
        let requirement = match (bits, storage) {
            (8, Some(In::PushConstant)) => needs(&[StoragePushConstant8], &[SPV_KHR_8bit_storage]),
            (8, Some(In::StorageBuffer)) => {
                needs(&[StorageBuffer8BitAccess], &[SPV_KHR_8bit_storage])
            }
            (8, Some(In::Uniform)) => needs(
                &[UniformAndStorageBuffer8BitAccess],
                &[SPV_KHR_8bit_storage],
            ),
            (16, Some(In::PushConstant)) => {
                needs(&[StoragePushConstant16], &[SPV_KHR_16bit_storage])
            }
            (16, Some(In::StorageBuffer)) => {
                needs(&[StorageBuffer16BitAccess], &[SPV_KHR_16bit_storage])
            }
            (16, Some(In::Uniform)) => needs(
                &[UniformAndStorageBuffer16BitAccess],
                &[SPV_KHR_16bit_storage],
            ),
            (16, Some(In::Input | In::Output)) => {
                needs(&[StorageInputOutput16], &[SPV_KHR_16bit_storage])
            }
            (8, _) if ty.is_int() => needs(&[Int8], &[]),
            (16, _) if ty.is_int() => needs(&[Int16], &[]),
            (64, _) if ty.is_int() => needs(&[Int64], &[]),
            (16, _) if ty == Type::BF16 => needs(&[BFloat16TypeKHR], &[]),
            (16, _) => needs(&[Float16], &[]),
            (64, _) => needs(&[Float64], &[]),
            _ => return,
        };
        (self.visit)(ty, requirement);
    }
}
