//! SPIR-V enums, their spellings and what each one requires.
//!
//! # Enums
//! Every enum implements [`Enumerant`] (import it), which converts between a value, its word and the name that
//! MLIR 22 gives it. Values that only Khronos defines are accepted too, under Khronos's names.
//!
//! - Khronos's enums are the `spirv` crate's types. Variants and mask constants have that crate's names
//!   (`Dim::DimCube`, `MemoryAccess::ALIGNED`, `MemorySemantics::RELAXED`), and masks are `bitflags` types.
//!   Print with [`Enumerant::name`] or [`Enumerant::spelled`], never with `Debug`.
//!   Read with [`Enumerant::from_spelling`]: a mask's own `from_name` knows only the constants' names.
//! - Defined here: [`Version`], [`Extension`], [`Vendor`], [`DeviceType`], [`ClientAPI`], [`MatrixLayout`],
//!   [`ImageDepthInfo`], [`ImageArrayedInfo`], [`ImageSamplingInfo`] and [`ImageSamplerUseInfo`].
//!
//! ```
//! use spv_grammar::{Dim, Enumerant, MemoryAccess, Version};
//!
//! assert_eq!(Dim::from_spelling("Cube"), Some(Dim::DimCube));
//! assert_eq!(Version::V1_3.name(), Some("v1.3"));
//! let access = MemoryAccess::from_spelling("Aligned|Volatile").unwrap();
//! assert_eq!(access.word(), 3);
//! assert_eq!(access.spelled().to_string(), "Volatile|Aligned");
//! ```
//!
//! # Requirements
//! A [`Requirement`] is a minimum version, *any one* of some capabilities and *any one* of some extensions.
//! [`Enumerant::requirements`] yields one for each bit of a mask, and *all* of those must hold.
//! A [`Capability`] has a requirement of its own (a version or an extension), and a core [`Op`] has one too.
//! Whoever picks a capability to meet a requirement must also meet that capability's own.
//!
//! [`Capabilities`] and [`Extensions`] are bit sets. A target allows the closure of its capabilities
//! ([`Capabilities::with_implied`]) and, besides its own extensions, [`Version::implied_extensions`].
//! [`directly_implied`] and [`implied`] list what one capability brings with it.
//!
//! ```
//! use spv_grammar::{Capabilities, Capability, Enumerant, Extension, StorageClass, Version};
//!
//! let needs = StorageClass::StorageBuffer.requirement();
//! let capabilities = Capabilities::from_iter([Capability::Geometry]).with_implied();
//! assert_eq!(capabilities.first_of(needs.capabilities), Some(Capability::Shader));
//! assert!(needs.extensions.contains(&Extension::SPV_KHR_storage_buffer_storage_class));
//! assert!(needs.is_met_by(Version::V1_3, &capabilities, &Version::V1_3.implied_extensions()));
//! ```
//!
//! # Instructions
//! [`instruction`] gives the name and operand kinds of a core [`Op`] in constant time; [`glsl_instruction`] and
//! [`opencl_instruction`] do so for the extended sets. [`parameters`] says which operands follow an enumerant.
//! An [`Encoding`] also covers the instructions that are newer than [`Op`].
//!
//! ```
//! use spv_grammar::{Op, OperandKind, instruction};
//!
//! let add = instruction(Op::from_u32(128).unwrap());
//! assert_eq!((add.opname, add.operands[0].kind), ("IAdd", OperandKind::IdResultType));
//! ```
//!
//! Nothing is built at start-up. What comes from rspirv is computed for one value at its first use, and kept.

#![warn(missing_docs)]

mod capability;
mod dialect;
mod encoding;
mod enumerant;
mod extension;
mod instruction;
mod khronos;
mod memo;
mod operands;
mod requirement;
mod set;
#[cfg(test)]
mod tests;

pub use capability::{directly_implied, implied};
pub use dialect::{
    ClientAPI, DeviceType, ImageArrayedInfo, ImageDepthInfo, ImageSamplerUseInfo,
    ImageSamplingInfo, MatrixLayout, Vendor, Version,
};
pub use encoding::Encoding;
pub use enumerant::Enumerant;
pub use extension::Extension;
pub use instruction::{
    GLSL_STD_450, OPENCL_STD, extended_instructions, glsl_instruction, instruction, opcode_named,
    opencl_instruction,
};
pub use khronos::parameters;
pub use operands::{Piece, split_operands};
pub use requirement::Requirement;
pub use rspirv::grammar::{
    ExtendedInstruction, Instruction, LogicalOperand, OperandKind, OperandQuantifier,
};
pub use set::{Capabilities, EnumSet, Extensions};
pub use spirv::{
    AccessQualifier, AddressingModel, BuiltIn, Capability, CooperativeMatrixLayout,
    CooperativeMatrixOperands, CooperativeMatrixUse, Decoration, Dim, ExecutionMode,
    ExecutionModel, FPEncoding, FPFastMathMode, FPRoundingMode, FunctionControl,
    FunctionParameterAttribute, GlslStd450Op, GroupOperation, ImageFormat, ImageOperands,
    LinkageType, LoadCacheControl, LoopControl, MAGIC_NUMBER, MemoryAccess, MemoryModel,
    MemorySemantics, Op, OpenclStd100Op, PackedVectorFormat, Scope, SelectionControl,
    SourceLanguage, StorageClass, StoreCacheControl,
};
