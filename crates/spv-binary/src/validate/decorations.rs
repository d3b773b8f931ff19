//! What each decoration may stand on.

use spv_grammar::{BuiltIn, Decoration, Enumerant, Op, StorageClass, Version};
use spv_ir::{Attr, NamedAttr, OpRef, Result, Type};
use spv_spirv::{self as spirv, EnumAttr, MatrixType, Opcode, PointerType, StructType};

use super::types::{has, without_arrays};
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
        Value(op) => op.is(spirv::General),
        _ => false,
    };
    let is_instruction = |wanted: &[Op]| {
        matches!(target, Value(op) if spirv::Instruction::of(op.kind()).is_some_and(|found| match found.opcode {
            Opcode::Core(opcode) => wanted.contains(&opcode),
            _ => true,
        }))
    };
    let (fits, place) = match decoration {
        SpecId => (
            matches!(target, SpecConstant(true)),
            "a scalar specialization constant",
        ),
        Block | BufferBlock | GLSLShared | GLSLPacked | CPacked => {
            (matches!(target, Struct), "a struct")
        }
        ArrayStride => (false, "an array or a pointer type"),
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
        Uniform | UniformId => (!matches!(target, Struct | Member(_) | Function), "a value"),
        LinkageAttributes => (
            matches!(target, Function | Variable(_)),
            "a function or a variable",
        ),
        NoSignedWrap => (
            is_instruction(&[
                Op::IAdd,
                Op::ISub,
                Op::IMul,
                Op::ShiftLeftLogical,
                Op::SNegate,
            ]),
            "integer arithmetic that can wrap",
        ),
        NoUnsignedWrap => (
            is_instruction(&[
                Op::IAdd,
                Op::ISub,
                Op::IMul,
                Op::ShiftLeftLogical,
                Op::SNegate,
            ]),
            "integer arithmetic that can wrap",
        ),
        RelaxedPrecision => (!matches!(target, Struct), "a value or a member"),
        SaturatedConversion | FuncParamAttr | FPRoundingMode | FPFastMathMode | NoContraction
        | Alignment | AlignmentId | MaxByteOffset | MaxByteOffsetId | CounterBuffer => {
            (!matches!(target, Member(_)), "anything but a member")
        }
        _ => return None,
    };
    (!fits).then_some(place)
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
        } else if op.results().len() == 1 && op.regions().is_empty() {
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
            .try_for_each(|attr| self.check_attribute(attr, target))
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
                .find(|pair| pair[0].0 == pair[1].0 && pair[0].1.is_some() && !repeats(pair[0].0));
            if let Some(pair) = repeated {
                return Err(self.error(format_args!(
                    "'{ty}' has {} twice in one place",
                    pair[0].0.spelled()
                )));
            }
            for [one, other] in [
                [Decoration::Block, Decoration::BufferBlock],
                [Decoration::RowMajor, Decoration::ColMajor],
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
            Decoration::Component => self.check_component(number, target)?,
            Decoration::NonWritable => self.check_non_writable(target)?,
            Decoration::FPRoundingMode
                if self.is_shader()
                    && let Target::Value(op) = target =>
            {
                let is_stored = |user: OpRef| {
                    user.is(spirv::Store)
                        && user.operand_type(1).element_or_self().bits() == Some(16)
                };
                let is_narrowing =
                    op.is(spirv::FConvert) && op.ir.users(op.result(0)).all(is_stored);
                require!(
                    self,
                    is_narrowing || op.is(spirv::General),
                    "in a shader, {name} belongs on a conversion to 16 bits that is only stored"
                );
            }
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
                is_constant == (built_in == BuiltIn::WorkgroupSize)
                    || !is_constant && self.vulkan.is_none(),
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

    fn check_non_writable(&self, target: Target) -> Result {
        use StorageClass::*;
        let (Target::Variable(ty) | Target::Parameter(ty)) = target else {
            return Ok(());
        };
        let fits = match spirv::storage_class(ty) {
            Some(Function | Private) => self.env.version() >= Version::V1_4,
            Some(Input | Output | Workgroup | PushConstant) => false,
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
            _ => true,
        };
        require!(
            self,
            fits,
            "the decoration NonWritable belongs on a buffer or a storage image"
        );
        Ok(())
    }

    /// Vulkan ties some decorations of variables to storage classes.
    fn check_storage_of(&self, decoration: Decoration, storage: Option<StorageClass>) -> Result {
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
