//! The target environment: the one set of questions that all passes ask about a device.

use std::fmt::{self, Display};
use std::sync::Mutex;

use spv_grammar::{
    AddressingModel, Capabilities, Capability, ExecutionModel, Extension, Extensions, MemoryModel,
    Requirement, StorageClass, Version,
};
use spv_ir::{Attr, OpKind, OpRef, Reason, Remedy, Traits, Type};

use crate::enums::name_of;
use crate::{
    Instruction, ResourceLimits, TARGET_ENV, TargetEnvAttr, Vce, op_requirements, type_requirements,
};

/// The two families of SPIR-V.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Flavour {
    /// Vulkan's: logical addressing, and arguments in global variables.
    Shader,
    /// OpenCL's: physical addressing, and arguments that stay arguments.
    Kernel,
}

impl Flavour {
    /// The memory model that its modules have.
    pub fn memory_model(self) -> MemoryModel {
        if self == Self::Kernel {
            MemoryModel::OpenCL
        } else {
            MemoryModel::GLSL450
        }
    }

    /// The execution model that its kernels have.
    pub fn execution_model(self) -> ExecutionModel {
        if self == Self::Kernel {
            ExecutionModel::Kernel
        } else {
            ExecutionModel::GLCompute
        }
    }
}

/// What a `#spirv.target_env` allows, with all that its capabilities and its version imply.
#[derive(Clone, Copy)]
pub struct TargetEnv(&'static Resolved);

struct Resolved {
    attr: Attr,
    declared: &'static TargetEnvAttr,
    capabilities: Capabilities,
    extensions: Extensions,
}

impl PartialEq for TargetEnv {
    fn eq(&self, other: &Self) -> bool {
        self.attr() == other.attr()
    }
}

impl Eq for TargetEnv {}

/// SPIR-V 1.0 with the Shader capability and no extension.
impl Default for TargetEnv {
    fn default() -> Self {
        let vce = Vce {
            version: Version::V1_0,
            capabilities: vec![Capability::Shader],
            extensions: Vec::new(),
        };
        Self::new(TargetEnvAttr::new(vce))
    }
}

impl TargetEnv {
    /// Resolves what `declared` implies.
    pub fn new(declared: TargetEnvAttr) -> Self {
        Self::from_attr(Attr::of(declared)).expect("the attribute is a target environment")
    }

    /// `None` unless `attr` is a `#spirv.target_env`.
    pub fn from_attr(attr: Attr) -> Option<Self> {
        static RESOLVED: Mutex<Option<rustc_hash::FxHashMap<Attr, TargetEnv>>> = Mutex::new(None);
        let declared = attr.get::<TargetEnvAttr>()?;
        let mut resolved = RESOLVED
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner());
        Some(
            *resolved
                .get_or_insert_default()
                .entry(attr)
                .or_insert_with(|| {
                    let capabilities =
                        Capabilities::from_iter(declared.vce.capabilities.iter().copied())
                            .with_implied();
                    let mut extensions = declared.vce.version.implied_extensions();
                    extensions.extend(declared.vce.extensions.iter().copied());
                    Self(Box::leak(Box::new(Resolved {
                        attr,
                        declared,
                        capabilities,
                        extensions,
                    })))
                }),
        )
    }

    /// The environment of the nearest module, from `op` outwards, that has one: among its `targets`, as a
    /// `gpu.module` may, or as `spirv.target_env`.
    pub fn find(op: OpRef) -> Option<Self> {
        std::iter::once(op)
            .chain(op.ancestors())
            .filter(|op| op.has(Traits::SYMBOL_TABLE))
            .find_map(|module| {
                let targets = module
                    .attr("targets")
                    .and_then(Attr::as_array)
                    .unwrap_or_default();
                targets
                    .iter()
                    .copied()
                    .chain(module.attr(TARGET_ENV))
                    .find_map(Self::from_attr)
            })
    }

    /// As [`Self::find`], or else the default.
    pub fn lookup(op: OpRef) -> Self {
        Self::find(op).unwrap_or_default()
    }

    /// The `#spirv.target_env`.
    #[inline]
    pub fn attr(self) -> Attr {
        self.0.attr
    }

    /// The attribute's fields, as they were written.
    pub fn declared(self) -> &'static TargetEnvAttr {
        self.0.declared
    }

    /// The newest version that it takes.
    #[inline]
    pub fn version(self) -> Version {
        self.0.declared.vce.version
    }

    /// The device's limits.
    pub fn limits(self) -> &'static ResourceLimits {
        &self.0.declared.limits
    }

    /// Those declared, and those that they imply.
    #[inline]
    pub fn capabilities(self) -> &'static Capabilities {
        &self.0.capabilities
    }

    /// Those declared, and those that the version took in.
    #[inline]
    pub fn extensions(self) -> &'static Extensions {
        &self.0.extensions
    }

    /// Whether it has `capability`.
    #[inline]
    pub fn allows(self, capability: Capability) -> bool {
        self.0.capabilities.contains(capability)
    }

    /// Whether it has `extension`.
    #[inline]
    pub fn allows_extension(self, extension: Extension) -> bool {
        self.0.extensions.contains(extension)
    }

    /// With both Shader and Kernel, the one that is listed first. `None` with neither.
    pub fn flavour(self) -> Option<Flavour> {
        let listed = self.0.declared.vce.capabilities.iter().copied();
        listed
            .chain(
                self.0
                    .capabilities
                    .first_of(&[Capability::Shader, Capability::Kernel]),
            )
            .find_map(|capability| match capability {
                Capability::Shader => Some(Flavour::Shader),
                Capability::Kernel => Some(Flavour::Kernel),
                _ => None,
            })
    }

    /// The addressing model that its modules have.
    pub fn addressing_model(self, wide_addresses: bool) -> AddressingModel {
        let model =
            self.0
                .declared
                .vce
                .capabilities
                .iter()
                .find_map(|capability| match capability {
                    Capability::Kernel if wide_addresses => Some(AddressingModel::Physical64),
                    Capability::Kernel => Some(AddressingModel::Physical32),
                    Capability::PhysicalStorageBufferAddresses => {
                        Some(AddressingModel::PhysicalStorageBuffer64)
                    }
                    _ => None,
                });
        model.unwrap_or(AddressingModel::Logical)
    }

    /// The memory model that its modules have.
    pub fn memory_model(self) -> Option<MemoryModel> {
        self.flavour().map(Flavour::memory_model)
    }

    /// The execution model that its kernels have.
    pub fn execution_model(self) -> Option<ExecutionModel> {
        self.flavour().map(Flavour::execution_model)
    }

    /// The first part of `requirement` that the target does not meet.
    #[inline]
    pub fn lack(self, requirement: Requirement) -> Option<Lack> {
        if requirement.version > self.version() {
            Some(Lack::NewerVersion(requirement.version))
        } else if !self.0.capabilities.satisfies(requirement.capabilities) {
            Some(Lack::Capability(requirement.capabilities))
        } else {
            (!self.0.extensions.satisfies(requirement.extensions))
                .then_some(Lack::Extension(requirement.extensions))
        }
    }

    /// Why no op of this kind is available, if none is.
    pub fn unmet_by_kind(self, kind: OpKind) -> Option<Unmet> {
        let instruction = Instruction::of(kind)?;
        let retired = (instruction.max_version < self.version())
            .then_some(Lack::OlderVersion(instruction.max_version));
        Some(Unmet {
            subject: Subject::Op(kind),
            lack: self.lack(instruction.requirement()).or(retired)?,
        })
    }

    /// Why `op` is not available, leaving its types aside.
    pub fn unmet_by_op(self, op: OpRef) -> Option<Unmet> {
        self.unmet_by_kind(op.kind()).or_else(|| {
            let mut lack = None;
            op_requirements(op, &mut |requirement| {
                lack = lack.or_else(|| self.lack(requirement))
            });
            Some(Unmet {
                subject: Subject::Op(op.kind()),
                lack: lack?,
            })
        })
    }

    /// Why a value of type `ty` that lies in `storage` is not available.
    pub fn unmet_by_type(self, ty: Type, storage: Option<StorageClass>) -> Option<Unmet> {
        let mut unmet = None;
        type_requirements(ty, storage, &mut |part, requirement| {
            unmet = unmet.or_else(|| {
                Some(Unmet {
                    subject: Subject::Type(part),
                    lack: self.lack(requirement)?,
                })
            });
        });
        unmet
    }
}

/// What a target lacks. Of a list, any one would do.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Lack {
    /// This version, or a later one.
    NewerVersion(Version),
    /// This version, or an earlier one.
    OlderVersion(Version),
    /// One of these capabilities.
    Capability(&'static [Capability]),
    /// One of these extensions.
    Extension(&'static [Extension]),
}

/// What has a requirement.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Subject {
    /// An op of this kind.
    Op(OpKind),
    /// A type.
    Type(Type),
}

/// A requirement that a target does not meet. It displays as a sentence that says what to do.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Unmet {
    /// What has the requirement.
    pub subject: Subject,
    /// What the target lacks.
    pub lack: Lack,
}

impl From<Unmet> for Reason {
    fn from(Unmet { subject, lack }: Unmet) -> Self {
        let subject = match subject {
            Subject::Op(kind) => kind.to_string(),
            Subject::Type(ty) => ty.to_string(),
        };
        let version = |version, which, change| {
            let problem = format!("{subject} needs SPIR-V {} or {which}", name_of(version));
            Self::with_remedy(
                problem,
                Remedy::OtherTarget,
                &format!("{change} the version in {TARGET_ENV}"),
            )
        };
        let missing = |what, names: Vec<&'static str>| {
            let problem = format!(
                "{subject} needs the {} {what}, which the target lacks",
                names.join(" or ")
            );
            let which = if names.len() == 1 { "it" } else { "one" };
            Self::with_remedy(
                problem,
                Remedy::Feature(names[0]),
                &format!("add {which} to {TARGET_ENV}"),
            )
        };
        match lack {
            Lack::NewerVersion(needed) => version(needed, "later", "raise"),
            Lack::OlderVersion(needed) => version(needed, "earlier", "lower"),
            Lack::Capability(any) => {
                missing("capability", any.iter().copied().map(name_of).collect())
            }
            Lack::Extension(any) => {
                missing("extension", any.iter().copied().map(name_of).collect())
            }
        }
    }
}

impl Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Reason::from(*self).fmt(f)
    }
}
