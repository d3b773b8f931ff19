//! The Vulkan features that a compiled module needs. Capabilities say only part of that.

use std::collections::BTreeSet;

use spv_grammar::{Enumerant, ExecutionMode, StorageClass};
use spv_ir::{Attr, OpRef};
use spv_reflect::EntryPoint;
use spv_reflect::vulkan::{CAPABILITY_FEATURES, FloatControl, SUBGROUP_FEATURES};
use spv_spirv as spirv;

/// The features that `module` needs, in alphabetical order.
pub(super) fn vulkan_features(
    module: OpRef,
    capabilities: &[String],
    entry_points: &[EntryPoint],
) -> Vec<String> {
    let mut features = BTreeSet::<String>::new();
    for &(capability, feature) in CAPABILITY_FEATURES {
        if capabilities.iter().any(|declared| declared == capability) {
            features.insert(feature.into());
        }
    }
    if entry_points.iter().any(|entry| entry.native_subgroups) {
        features.extend(SUBGROUP_FEATURES.map(String::from));
    }
    module.for_each(|op| {
        let name = op.kind().name();
        if op.is(spirv::ExecutionMode) {
            features.extend(float_control(op));
        } else if op.is(spirv::KhrFma) {
            features.extend(result_width(op).map(|width| FloatControl::Fma.feature(width)));
        } else if name.starts_with("spirv.Group") {
            features.extend(subgroup_features(op).map(String::from));
        } else if name.contains(".Atomic") {
            features.extend(atomic_feature(op));
        }
    });
    features.into_iter().collect()
}

fn result_width(op: OpRef) -> Option<u32> {
    op.result_types().next()?.element_or_self().bits()
}

fn float_control(op: OpRef) -> Option<String> {
    let mode = spirv::get_enum::<ExecutionMode>(op, "execution_mode")?.name()?;
    let control = FloatControl::ALL
        .into_iter()
        .find(|control| control.capability() == mode)?;
    let width = op
        .attr("values")
        .and_then(Attr::as_array)?
        .first()?
        .as_i64()?;
    Some(control.feature(width as u32))
}

fn subgroup_features(op: OpRef) -> impl Iterator<Item = &'static str> {
    let has_other_width = !matches!(result_width(op), None | Some(1 | 32));
    let has_dynamic_lane = op.is(spirv::GroupNonUniformBroadcast) && op.constant(1).is_none();
    let features = [
        ("shaderSubgroupExtendedTypes", has_other_width),
        ("subgroupBroadcastDynamicId", has_dynamic_lane),
    ];
    features
        .into_iter()
        .filter_map(|(name, is_needed)| is_needed.then_some(name))
}

fn atomic_feature(op: OpRef) -> Option<String> {
    let pointer = op.operand_type(0);
    let memory = match spirv::storage_class(pointer)? {
        StorageClass::Workgroup => "Shared",
        _ => "Buffer",
    };
    let ty = spirv::pointee(pointer)?;
    let width = ty.bits()?;
    if !ty.is_float() {
        return (width == 64).then(|| format!("shader{memory}Int64Atomics"));
    }
    let operation = match op.kind() {
        kind if kind == spirv::ExtAtomicFAdd => "AtomicAdd",
        kind if kind == spirv::ExtAtomicFMin || kind == spirv::ExtAtomicFMax => "AtomicMinMax",
        _ => "Atomics",
    };
    Some(format!("shader{memory}Float{width}{operation}"))
}
