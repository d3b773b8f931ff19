//! The remaining group instructions.

use spv_ir::OpDef;

use crate::ops::group::exchange;
use crate::ops::non_uniform::{BALLOT, SHARED, in_group, lane_requirement};
use crate::ops::shared::*;

const fn test(def: OpDef) -> OpDef {
    in_group(def).format(" {execution_scope} {operands}{attrs} : {type operands}")
}

const VOTE: OpDef = test(op!(predicate: BOOL => BOOL));
const SUBGROUP_VOTE: OpDef = op!(predicate: BOOL => BOOL).format(RESULT_TYPE);

instructions! {
    GroupAll [extensions(&[])] = VOTE;
    GroupAny [extensions(&[])] = VOTE;
    GroupAsyncCopy =
        in_group(op!(target: POINTER, source: POINTER, count: INTEGER, stride: INTEGER, event: SPIRV_TYPE => SPIRV_TYPE))
            .match_types(&["event", "result"])
            .format(" {execution_scope} {operands}{attrs} : {type operands}");
    GroupWaitEvents = test(op!(count: INTEGER, events: POINTER));
    GroupNonUniformInverseBallot = test(op!(value: BALLOT => BOOL));
    GroupNonUniformBallotBitExtract = test(op!(value: BALLOT, index: INTEGER => BOOL));
    GroupNonUniformBroadcastFirst = exchange(op!(value: SHARED => SHARED));
    GroupNonUniformQuadBroadcast [also(lane_requirement)] = exchange(op!(value: SHARED, index: INTEGER => SHARED));
    KhrSubgroupAll "KHR.SubgroupAll" as SubgroupAllKHR = SUBGROUP_VOTE;
    KhrSubgroupAny "KHR.SubgroupAny" as SubgroupAnyKHR = SUBGROUP_VOTE;
    KhrSubgroupAllEqual "KHR.SubgroupAllEqual" as SubgroupAllEqualKHR = SUBGROUP_VOTE;
}
