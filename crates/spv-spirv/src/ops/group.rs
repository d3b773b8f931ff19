//! Ops that every invocation of a group must reach.

use spv_ir::{Effects, OpDef, OpRef, Result, TypeConstraint, ensure};

use super::shared::*;

/// An op that reads other invocations' values. It may go if unused, but is not pure: which invocations take part
/// depends on where it stands.
pub(super) const fn across_group(def: OpDef) -> OpDef {
    def.props(&[EXECUTION_SCOPE])
        .effects(Effects::READ)
        .verify(check_group_scope)
}

/// Hands `value` from one invocation to others.
pub(super) const fn exchange(def: OpDef) -> OpDef {
    across_group(def)
        .match_types(&["value", "result"])
        .format(" {execution_scope} {operands}{attrs} : {type operands}")
}

const fn reduction(def: OpDef) -> OpDef {
    across_group(def)
        .props(&[EXECUTION_SCOPE, GROUP_OPERATION])
        .match_types(&["x", "result"])
        .format(" {execution_scope} {group_operation} {x}{attrs} : {type x}")
}

const INT_REDUCTION: OpDef = reduction(op!(x: INT_LIKE => INT_LIKE));
const FLOAT_REDUCTION: OpDef = reduction(op!(x: FLOAT_LIKE => FLOAT_LIKE));
const INT32_X4: TypeConstraint =
    TypeConstraint::new("vector of 32-bit integer values of length 4", |ty| {
        has_lanes(ty, 4, is_int32)
    })
    .of_kind(BUILTIN_VECTOR);

instructions! {
    GroupBroadcast [extensions(&[])] =
        exchange(op!(value: SPIRV_TYPE, localid: INT_LIKE => SPIRV_TYPE)).verify(verify_local_id);
    GroupIAdd [extensions(&[])] = INT_REDUCTION;
    GroupSMax [extensions(&[])] = INT_REDUCTION;
    GroupSMin [extensions(&[])] = INT_REDUCTION;
    GroupUMax [extensions(&[])] = INT_REDUCTION;
    GroupUMin [extensions(&[])] = INT_REDUCTION;
    GroupFAdd [extensions(&[])] = FLOAT_REDUCTION;
    GroupFMax [extensions(&[])] = FLOAT_REDUCTION;
    GroupFMin [extensions(&[])] = FLOAT_REDUCTION;
    KhrGroupIMul "KHR.GroupIMul" as GroupIMulKHR [extensions(&[])] = INT_REDUCTION;
    KhrGroupFMul "KHR.GroupFMul" as GroupFMulKHR [extensions(&[])] = FLOAT_REDUCTION;
    KhrSubgroupBallot "KHR.SubgroupBallot" as SubgroupBallotKHR = op!(predicate: BOOL => INT32_X4).format(RESULT_TYPE);
}

fn verify_local_id(op: OpRef) -> Result {
    let count = lanes(op.operand_type(1));
    ensure!(
        op,
        count <= 3,
        "localid is a vector and can be with only  2 or 3 components, actual number is {count}"
    );
    Ok(())
}
