//! Checks spellings, requirements, sets and instruction lookup.

use std::fmt::Debug;

use rspirv::dr::Operand;

use crate::*;

fn round_trips<E: Enumerant + Debug>() {
    assert_ne!(E::values().count(), 0, "{}", E::KIND);
    for value in E::values() {
        assert_eq!(E::from_word(value.word()), Some(value));
        assert_eq!(value.name().and_then(E::from_spelling), Some(value));
    }
    assert_eq!(E::from_spelling(""), None);
    assert_eq!(E::from_word(u32::MAX), None);
    if E::IS_MASK {
        let named = E::values().fold(0, |bits, bit| bits | bit.word());
        let known = (0..32)
            .filter_map(|bit| E::from_word(1 << bit))
            .fold(0, |bits, bit| bits | bit.word());
        assert_eq!(named, known, "{}", E::KIND);
    } else {
        assert_eq!(
            (0..1 << 16).filter_map(E::from_word).count(),
            E::values().count(),
            "{}",
            E::KIND
        );
    }
}

fn assert_known(extensions: &[&str]) {
    for name in extensions {
        assert!(Extension::from_spelling(name).is_some(), "{name}");
    }
}

fn agrees_with_grammar<E: Enumerant + Debug + Into<Operand>>() {
    round_trips::<E>();
    for value in E::values() {
        assert_known(&value.into().required_extensions());
        assert!(
            value
                .requirement()
                .capabilities
                .is_sorted_by_key(|capability| capability.name()),
            "{value:?}"
        );
    }
}

macro_rules! check_each {
    ($check:ident: $($enum:ty),*) => { $($check::<$enum>();)* };
}

#[test]
fn every_value_round_trips() {
    check_each! { round_trips:
        Version, Extension, Vendor, DeviceType, ClientAPI, MatrixLayout, ImageDepthInfo, ImageArrayedInfo,
        ImageSamplingInfo, ImageSamplerUseInfo, Op
    }
    check_each! { agrees_with_grammar:
        AccessQualifier, AddressingModel, BuiltIn, Capability, CooperativeMatrixLayout, CooperativeMatrixOperands,
        CooperativeMatrixUse, Decoration, Dim, ExecutionMode, ExecutionModel, FPEncoding, FPFastMathMode,
        FPRoundingMode, FunctionControl, FunctionParameterAttribute, GroupOperation, ImageFormat, ImageOperands,
        LinkageType, LoadCacheControl, LoopControl, MemoryAccess, MemoryModel, MemorySemantics, PackedVectorFormat,
        Scope, SelectionControl, SourceLanguage, StorageClass, StoreCacheControl
    }
}

#[test]
fn both_spellings_are_read_and_mlirs_is_printed() {
    let respell = |name| Capability::from_spelling(name).and_then(Capability::name);
    assert_eq!(
        respell("UniformAndStorageBuffer16BitAccess"),
        Some("StorageUniform16")
    );
    assert_eq!(respell("FPGARegALTERA"), Some("FPGARegINTEL"));
    assert_eq!(
        respell("Bfloat16ConversionINTEL"),
        Some("Bfloat16ConversionINTEL")
    );
    assert_eq!(respell("FloatControls2"), Some("FloatControls2"));
}

#[test]
fn masks_are_joined_by_bars() {
    let semantics = MemorySemantics::from_spelling("WorkgroupMemory | Acquire").unwrap();
    assert_eq!((semantics.word(), semantics.name()), (0x102, None));
    assert_eq!(semantics.spelled().to_string(), "Acquire|WorkgroupMemory");
    assert_eq!(MemorySemantics::empty().spelled().to_string(), "None");
    assert_eq!(MemorySemantics::from_spelling("Acquire|"), None);
}

#[test]
fn each_bit_of_a_mask_has_its_own_requirement() {
    let semantics = MemorySemantics::UNIFORM_MEMORY | MemorySemantics::MAKE_VISIBLE;
    let expected = [
        Requirement::NONE.any_capability(&[Capability::Shader]),
        Requirement::NONE
            .since(Version::V1_5)
            .any_capability(&[Capability::VulkanMemoryModel]),
    ];
    assert_eq!(semantics.requirements().collect::<Vec<_>>(), expected);
}

#[test]
fn a_capability_needs_a_version_or_an_extension() {
    assert_eq!(
        Capability::GroupNonUniformBallot.requirement(),
        Requirement::NONE.since(Version::V1_3)
    );
    let storage = Capability::StorageBuffer8BitAccess.requirement();
    let is_met = |version: Version| {
        storage.is_met_by(version, &Capabilities::EMPTY, &version.implied_extensions())
    };
    assert!(!is_met(Version::V1_4) && is_met(Version::V1_5));
    assert_eq!(
        Extension::SPV_KHR_8bit_storage.core_since(),
        Some(Version::V1_5)
    );
    assert_eq!(Extension::SPV_KHR_shader_ballot.core_since(), None);
}

#[test]
fn an_extension_is_inherited_when_every_capability_needs_one() {
    assert!(
        StorageClass::HostOnlyALTERA
            .requirement()
            .extensions
            .contains(&Extension::SPV_INTEL_usm_storage_classes)
    );
    assert_eq!(
        Op::CooperativeMatrixLoadKHR.requirement().extensions,
        [Extension::SPV_KHR_cooperative_matrix]
    );
    assert_eq!(BuiltIn::SubgroupEqMask.requirement().extensions, []);
}

#[test]
fn implication_is_transitive() {
    use Capability::*;
    assert_eq!(implied(GeometryPointSize), [Geometry, Shader, Matrix]);
    let closure = Capabilities::from_iter([Int64Atomics, Shader]).with_implied();
    assert_eq!(
        closure.iter().collect::<Vec<_>>(),
        [Matrix, Shader, Int64, Int64Atomics]
    );
}

#[test]
fn sets_hold_every_value() {
    assert!(
        Capabilities::from_iter(Capability::values())
            .iter()
            .eq(Capability::values())
    );
    let mut extensions = Extensions::from_iter(Extension::values());
    assert!(extensions.iter().eq(Extension::values()));
    extensions.remove(Extension::SPV_ARM_graph);
    assert!(!extensions.satisfies(&[Extension::SPV_ARM_graph]));
    assert!(
        extensions.insert(Extension::SPV_ARM_graph) && !extensions.insert(Extension::SPV_ARM_graph)
    );
}

#[test]
fn versions_have_header_words() {
    assert_eq!(Version::V1_3.header_word(), 0x0001_0300);
    assert_eq!(Version::from_header_word(0x0001_0600), Some(Version::V1_6));
    assert_eq!(Version::from_header_word(0x0002_0000), None);
}

#[test]
fn instructions_are_found_by_opcode() {
    for op in Op::values() {
        assert_eq!(instruction(op).opcode, op);
        assert_known(instruction(op).extensions);
        assert_eq!(
            op.requirement().capabilities.is_empty(),
            instruction(op).capabilities.is_empty()
        );
    }
    assert_eq!(
        glsl_instruction(GlslStd450Op::SMax as u32).unwrap().opname,
        "SMax"
    );
    assert_eq!(
        opencl_instruction(OpenclStd100Op::acos as u32)
            .unwrap()
            .opname,
        "acos"
    );
    assert_eq!(glsl_instruction(u32::MAX), None);
    let ballot = Requirement::NONE
        .since(Version::V1_3)
        .any_capability(&[Capability::GroupNonUniformBallot]);
    assert_eq!(Op::GroupNonUniformBallot.requirement(), ballot);
}

#[test]
fn parameters_of_a_mask_come_lowest_bit_first() {
    let operands = parameters(ImageOperands::MAKE_TEXEL_VISIBLE | ImageOperands::OFFSETS);
    let kinds: Vec<_> = operands.iter().map(|operand| operand.kind).collect();
    assert_eq!(kinds, [OperandKind::IdScope, OperandKind::IdRef]);
    assert_eq!(parameters(ExecutionMode::LocalSize).len(), 3);
}
