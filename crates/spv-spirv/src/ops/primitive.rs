//! Emitting geometry and meshes.

use spv_grammar::{StorageClass, Version};
use spv_ir::constraint::{one, optional};
use spv_ir::{OP, OpRef, Result, TypeConstraint, ensure};

use super::shared::*;
use crate::storage_class;

const COUNT: TypeConstraint = TypeConstraint::new("32-bit signless/unsigned integer", |ty| {
    is_int32(ty) && is_unsigned(ty)
});

instructions! {
    EmitVertex = OP.format("{attrs}");
    EndPrimitive = OP.format("{attrs}");
    ExtSetMeshOutputs "EXT.SetMeshOutputs" as SetMeshOutputsEXT [since(Version::V1_4)] =
        op!(vertex_count: COUNT, primitive_count: COUNT).format(OPERAND_TYPES);
    ExtEmitMeshTasks "EXT.EmitMeshTasks" as EmitMeshTasksEXT [since(Version::V1_4)] = OP
        .operands(&[
            one("group_count_x", COUNT),
            one("group_count_y", COUNT),
            one("group_count_z", COUNT),
            optional("payload", POINTER),
        ])
        .terminator()
        .verify(verify_payload)
        .format(OPERAND_TYPES);
}

fn verify_payload(op: OpRef) -> Result {
    let is_payload = |ty| storage_class(ty) == Some(StorageClass::TaskPayloadWorkgroupEXT);
    ensure!(
        op,
        op.ir.types(op.group("payload")).all(is_payload),
        "payload must be a variable with a storage class of TaskPayloadWorkgroupEXT"
    );
    Ok(())
}
