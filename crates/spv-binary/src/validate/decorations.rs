//! What each decoration may stand on.

use spv_grammar::{BuiltIn, Decoration, Encoding, Enumerant, Op, StorageClass, Version};
use spv_ir::{Attr, NamedAttr, OpRef, Result, Type};
use spv_spirv::{self as spirv, EnumAttr, GeneralType, MatrixType, PointerType, StructType};

use super::instructions::encoding_of;
use super::shapes::{Array, without_arrays};
use super::types::{has, is_block, is_buffer_block};
use super::{Validator, require};
use crate::decoration::repeats;

#[derive(Clone, Copy)]
enum Target<'a> {
    /// A variable, by its pointer type.
    Variable(Type),
    Parameter(Type),
    Function,
    /// A specialization constant, and whether it is a scalar that a host can set.
    SpecConstant(bool),
    Struct,
    /// A `!spirv.type`.
    OtherType(Type),
    Member(Type),
    /// The result of any other op.
    Value(OpRef<'a>),
}

/// What `decoration` must stand on, if `target` is something else.
fn proper_place(decoration: Decoration, target: Target) -> Option<&'static str> {
    use Decoration::*;
    use Target::*;
    let is_memory = match target {
        Variable(_) | Member(_) => true,
        Parameter(ty) => ty.is::<PointerType>(),
        Value(op) => spirv::GeneralOp::of(op)
            .and_then(spirv::GeneralOp::encoding)
            .is_some_and(|encoding| {
                matches!(
                    encoding.opcode(),
                    Some(Op::UntypedVariableKHR | Op::RawAccessChainNV | Op::BufferPointerEXT)
                )
            }),
        _ => false,
    };
    let is_instruction = |wanted: &[Op]| {
        let Value(op) = target else { return false };
        let opcode = encoding_of(op).and_then(Encoding::opcode);
        opcode.is_some_and(|opcode| opcode == Op::ExtInst || wanted.contains(&opcode))
    };
    let (fits, place) = match decoration {
        SpecId => (
            matches!(target, SpecConstant(true)),
            "a scalar specialization constant",
        ),
        Block | BufferBlock | GLSLShared | GLSLPacked | CPacked => {
            (matches!(target, Struct), "a struct")
        }
        ArrayStride => (
            matches!(target, OtherType(ty) if Array::of(ty).is_some()),
            "an array or a pointer type",
        ),
        RowMajor | ColMajor | MatrixStride => (matches!(target, Member(_)), "a member of a struct"),
        BuiltIn => (
            matches!(target, Variable(_) | Member(_) | SpecConstant(_)),
            "a variable, a member or a constant",
        ),
        NoPerspective | Flat | Patch | Centroid | Sample | Restrict | Volatile | Coherent
        | NonWritable | NonReadable | XfbBuffer | XfbStride | Component | Stream => {
            (is_memory, "a variable, a pointer parameter or a member")
        }
        Aliased | RestrictPointer | AliasedPointer => (
            is_memory && !matches!(target, Member(_)),
            "a variable or a pointer parameter",
        ),
        Invariant | Location => (
            matches!(target, Variable(_) | Member(_)),
            "a variable or a member",
        ),
        Constant | Index | Binding | DescriptorSet | InputAttachmentIndex => {
            (matches!(target, Variable(_)), "a variable")
        }
        Uniform | UniformId => (
            !matches!(target, Struct | OtherType(_) | Member(_) | Function),
            "a value",
        ),
        LinkageAttributes => (
            matches!(target, Function | Variable(_)),
            "a function or a variable",
        ),
        NoSignedWrap | NoUnsignedWrap => (
            is_instruction(&[
                Op::IAdd,
                Op::ISub,
                Op::IMul,
                Op::ShiftLeftLogical,
                Op::SNegate,
            ]),
            "integer arithmetic that can wrap",
        ),
        RelaxedPrecision => (
            !matches!(target, Struct | OtherType(_)),
            "a value or a member",
        ),
        SaturatedConversion | FuncParamAttr | FPRoundingMode | FPFastMathMode | NoContraction
        | Alignment | AlignmentId | MaxByteOffset | MaxByteOffsetId | CounterBuffer => {
            (!matches!(target, Member(_)), "anything but a member")
        }
        _ => return None,
    };
    (!fits).then_some(place)
}

/// Whether a shader may say how `op` rounds.
fn may_round(op: OpRef) -> bool {
    let is_stored = |user: OpRef| user.is(spirv::Store);
    let is_narrowing = op.is(spirv::FConvert)
        && op.result_type(0).element_or_self().bits() == Some(16)
        && op.ir.users(op.result(0)).all(is_stored);
    is_narrowing
        || op.is(spirv::General) && encoding_of(op).and_then(Encoding::opcode) == Some(Op::FConvert)
}

impl Validator<'_> {
    pub(super) fn check_decorations(&mut self, op: OpRef) -> Result {
        let target = if op.is(spirv::GlobalVariable) {
            Target::Variable(spirv::global_type(op))
        } else if op.is(spirv::Variable) {
            Target::Variable(op.result_type(0))
        } else if op.is(spirv::Func) {
            Target::Function
        } else if spirv::spec_constant_type(op).is_some() {
            Target::SpecConstant(op.is(spirv::SpecConstant) || op.is(spirv::Declaration))
        } else if op.results().len() == 1 && op.regions().is_empty() || op.is(spirv::FunctionCall) {
            Target::Value(op)
        } else {
            return Ok(());
        };
        // An instruction's own properties may share a decoration's name, as a load's alignment does.
        let is_decoration =
            |name: &str| !matches!(target, Target::Value(_)) || name == spirv::NO_CONTRACTION;
        let declared = op.named_props().filter(|prop| is_decoration(prop.0));
        declared
            .chain(op.discardable_attrs().iter().copied())
            .try_for_each(|attr| self.check_attribute(attr, target))?;
        for [one, other] in [
            ["aliased", "restrict"],
            ["aliased_pointer", "restrict_pointer"],
        ] {
            require!(
                self,
                op.attr(one).and(op.attr(other)).is_none(),
                "nothing can be both {one} and {other}"
            );
        }
        Ok(())
    }

    pub(super) fn check_type_decorations(&mut self, ty: Type) -> Result {
        let decorations = ty
            .get()
            .and_then(|general: &GeneralType| general.decorations.as_dictionary());
        let mut decorations = decorations.unwrap_or_default().iter();
        decorations.try_for_each(|&attr| self.check_attribute(attr, Target::OtherType(ty)))
    }

    pub(super) fn check_parameter_decorations(&mut self, function: OpRef) -> Result {
        for (index, &ty) in spirv::signature(function).0.iter().enumerate() {
            for &(name, value) in function.arg_attrs(index) {
                if let Some(decoration) = Decoration::from_attr(value) {
                    self.check_decoration(decoration, None, Target::Parameter(ty))?;
                } else if name == spirv::DECORATIONS {
                    for &attr in value.as_dictionary().unwrap_or_default() {
                        self.check_attribute(attr, Target::Parameter(ty))?;
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn check_struct_decorations(&self, ty: Type, fields: &StructType) -> Result {
        let has_two_offsets = |member: &spirv::Member| {
            member.offset.is_some() && has(&member.decorations, Decoration::Offset)
        };
        require!(
            self,
            !fields.members().iter().any(has_two_offsets),
            "'{ty}' has Offset twice in one place"
        );
        let of_members = fields
            .members()
            .iter()
            .map(|member| (&member.decorations[..], Target::Member(member.ty)));
        for (decorations, target) in of_members.chain([(fields.decorations(), Target::Struct)]) {
            for &(decoration, value) in decorations {
                self.check_decoration(decoration, value, target)?;
            }
            // They are sorted.
            let repeated = decorations
                .windows(2)
                .find(|pair| pair[0].0 == pair[1].0 && !repeats(pair[0].0));
            if let Some(pair) = repeated {
                return Err(self.error(format_args!(
                    "'{ty}' has {} twice in one place",
                    pair[0].0.spelled()
                )));
            }
            for [one, other] in [
                [Decoration::Block, Decoration::BufferBlock],
                [Decoration::RowMajor, Decoration::ColMajor],
                [Decoration::Offset, Decoration::OffsetIdEXT],
            ] {
                require!(
                    self,
                    !has(decorations, one) || !has(decorations, other),
                    "'{ty}' has both {one:?} and {other:?} in one place"
                );
            }
        }
        Ok(())
    }

    fn check_attribute(&mut self, (name, value): NamedAttr<'static>, target: Target) -> Result {
        match *self
            .decorations
            .entry(name)
            .or_insert_with(|| spirv::decoration_named(name))
        {
            Some(decoration) => self.check_decoration(decoration, Some(value), target),
            None => Ok(()),
        }
    }

    fn check_decoration(
        &self,
        decoration: Decoration,
        value: Option<Attr>,
        target: Target,
    ) -> Result {
        let name = decoration.spelled();
        if let Some(place) = proper_place(decoration, target) {
            return Err(self.error(format_args!("the decoration {name} belongs on {place}")));
        }
        let number = value.and_then(Attr::as_enum).unwrap_or(0);
        match decoration {
            Decoration::BuiltIn => {
                let built_in = value
                    .and_then(Attr::as_str)
                    .map_or_else(|| BuiltIn::from_word(number), BuiltIn::from_spelling);
                require!(
                    self,
                    built_in.is_some() || self.is_open,
                    "{number} is no built-in"
                );
                return built_in.map_or(Ok(()), |built_in| self.check_built_in(built_in, target));
            }
            Decoration::BufferBlock => require!(
                self,
                self.env.version() <= Version::V1_3,
                "BufferBlock was removed after SPIR-V v1.3"
            ),
            Decoration::Coherent | Decoration::Volatile => require!(
                self,
                !self.has_vulkan_memory(),
                "the Vulkan memory model has no decoration {name}"
            ),
            Decoration::GLSLShared | Decoration::GLSLPacked => require!(
                self,
                self.vulkan.is_none(),
                "Vulkan has no decoration {name}"
            ),
            Decoration::PerPrimitiveEXT if let Target::Variable(ty) = target => require!(
                self,
                matches!(
                    spirv::storage_class(ty),
                    Some(StorageClass::Input | StorageClass::Output)
                ),
                "the decoration {name} belongs on an input or an output"
            ),
            Decoration::Component => self.check_component(number, target)?,
            Decoration::NonWritable | Decoration::NonReadable => {
                self.check_resource_access(decoration, target)?
            }
            Decoration::FPRoundingMode if self.is_shader() => require!(
                self,
                matches!(target, Target::Value(op) if may_round(op)),
                "in a shader, {name} belongs on a conversion to 16 bits that is only stored"
            ),
            Decoration::MatrixStride
                if let Target::Member(ty) = target
                    && without_arrays(ty).is::<MatrixType>() =>
            {
                require!(self, number > 0, "a MatrixStride cannot be zero");
            }
            _ => {}
        }
        if let Target::Variable(ty) = target
            && self.vulkan.is_some()
        {
            self.check_storage_of(decoration, spirv::storage_class(ty))?;
        }
        self.check_enumerant(decoration)
    }

    fn check_built_in(&self, built_in: BuiltIn, target: Target) -> Result {
        let held = match target {
            Target::Variable(pointer) => spirv::pointee(pointer),
            Target::Member(ty) => Some(ty),
            _ => None,
        };
        if self.is_shader() {
            let is_constant = matches!(target, Target::SpecConstant(_));
            require!(
                self,
                is_constant == (built_in == BuiltIn::WorkgroupSize),
                "in a shader, WorkgroupSize is the one built-in that is a constant"
            );
        }
        if let Some(held) = held
            && self.vulkan.is_some()
        {
            self.check_built_in_type(built_in, held)?;
        }
        match built_in {
            // Every block of vertex outputs declares these, so only their use needs a capability.
            BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance => Ok(()),
            _ => self.check_enumerant(built_in),
        }
    }

    fn check_component(&self, component: u32, target: Target) -> Result {
        let held = match target {
            Target::Variable(pointer) | Target::Parameter(pointer) => {
                let is_interface = matches!(
                    spirv::storage_class(pointer),
                    Some(StorageClass::Input | StorageClass::Output)
                );
                require!(
                    self,
                    is_interface,
                    "the decoration Component belongs on an input or an output"
                );
                spirv::pointee(pointer)
            }
            Target::Member(ty) => Some(ty),
            _ => None,
        };
        let Some(held) = held.map(without_arrays) else {
            return Ok(());
        };
        if self.vulkan.is_some() {
            let words = if held.element_or_self().bits() == Some(64) {
                2
            } else {
                1
            };
            let end = u64::from(component) + words * held.element_count().unwrap_or(1);
            require!(
                self,
                held.element_or_self().is_scalar(),
                "the decoration Component belongs on scalars and vectors"
            );
            require!(
                self,
                end <= 4 && u64::from(component) % words == 0,
                "'{held}' does not fit a location from component {component}"
            );
        }
        Ok(())
    }

    /// Checks `NonWritable` or `NonReadable`.
    fn check_resource_access(&self, decoration: Decoration, target: Target) -> Result {
        use StorageClass::*;
        let (Target::Variable(ty) | Target::Parameter(ty)) = target else {
            return Ok(());
        };
        let fits = match spirv::storage_class(ty) {
            Some(Function | Private) => {
                decoration == Decoration::NonWritable
                    && self.env.version() >= Version::V1_4
                    && matches!(target, Target::Variable(_))
            }
            // The serializer adds Block only to a struct that is the whole buffer.
            Some(StorageBuffer) => spirv::pointee(ty).is_some_and(|held| {
                !is_buffer_block(held)
                    && (Array::of(held).is_none() || is_block(without_arrays(held)))
            }),
            Some(Uniform) => spirv::pointee(ty).is_some_and(|held| {
                let held = without_arrays(held);
                held.is::<StructType>() || held == spirv::HandleType::untyped()
            }),
            Some(PhysicalStorageBuffer | TileAttachmentQCOM | CrossWorkgroup | Generic) => true,
            Some(UniformConstant) => {
                let held = spirv::pointee(ty).map_or(ty, without_arrays);
                let is_sampled = |image: &spirv::ImageType| {
                    image.sampler_use == spv_grammar::ImageSamplerUseInfo::NeedSampler
                };
                !held.get().is_some_and(is_sampled)
                    && !held.is::<spirv::SampledImageType>()
                    && !held.is::<spirv::HandleType>()
                    || held == spirv::HandleType::untyped()
            }
            _ => false,
        };
        require!(
            self,
            fits,
            "the decoration {} belongs on a buffer or a storage image",
            decoration.spelled()
        );
        Ok(())
    }

    /// Vulkan ties some decorations of variables to storage classes.
    pub(super) fn check_storage_of(
        &self,
        decoration: Decoration,
        storage: Option<StorageClass>,
    ) -> Result {
        use {Decoration::*, StorageClass as In};
        let Some(storage) = storage else {
            return Ok(());
        };
        let fits = match decoration {
            Flat | NoPerspective | Centroid | Sample | Invariant => {
                matches!(storage, In::Input | In::Output)
            }
            Location => !matches!(
                storage,
                In::UniformConstant
                    | In::Uniform
                    | In::Workgroup
                    | In::Private
                    | In::Function
                    | In::PushConstant
                    | In::StorageBuffer
                    | In::TileAttachmentQCOM
            ),
            Index => storage == In::Output,
            Binding | DescriptorSet => matches!(
                storage,
                In::UniformConstant | In::Uniform | In::StorageBuffer | In::TileAttachmentQCOM
            ),
            InputAttachmentIndex => storage == In::UniformConstant,
            _ => true,
        };
        require!(
            self,
            fits,
            "Vulkan does not allow {} on a variable in {} memory",
            decoration.spelled(),
            storage.spelled()
        );
        Ok(())
    }
}
