//! Ops among the active invocations of a group.

use spv_grammar::{GroupOperation, Requirement, Scope, Version};
use spv_ir::constraint::{one, optional};
use spv_ir::{Effects, OpDef, OpRef, Result, TypeConstraint, ensure};

use super::group::{across_group, exchange};
use super::shared::*;
use crate::types::*;
use crate::{Constant, ReferenceOf, TargetEnv, Vce, get_enum};

pub(super) const BALLOT: TypeConstraint = TypeConstraint::new(
    "vector of 8/16/32/64-bit signless/unsigned integer values of length 4",
    |ty| has_lanes(ty, 4, is_unsigned),
)
.of_kind(BUILTIN_VECTOR);
const BALLOT_32: TypeConstraint = TypeConstraint::new(
    "vector of 32-bit signless/unsigned integer values of length 4",
    |ty| has_lanes(ty, 4, |ty| is_unsigned(ty) && is_int32(ty)),
)
.of_kind(BUILTIN_VECTOR);
const SHUFFLED: TypeConstraint = TypeConstraint::new(
    concat!(phrase!(numerical), " or bool or ", phrase!(vector)),
    |ty| is_scalar_or_vector_of(ty, is_scalar),
);
pub(super) const SHARED: TypeConstraint = TypeConstraint::new(
    concat!(
        phrase!(like phrase!(float)),
        " or ",
        phrase!(like phrase!(integer)),
        " or ",
        phrase!(like "bool")
    ),
    |ty| is_scalar_or_vector_of(ty, |ty| is_float(ty) || is_integer(ty) || is_bool(ty)),
);

const RESULT_ONLY: &str = " {execution_scope}{? {operands}}{attrs} : {type result}";
const VALUE_AND_RESULT: &str = " {execution_scope} {value}{attrs} : {type value}, {type result}";

pub(super) const fn in_group(def: OpDef) -> OpDef {
    across_group(def).effects(Effects::UNKNOWN)
}

const fn in_subgroup(def: OpDef) -> OpDef {
    def.props(&[EXECUTION_SCOPE]).verify(verify_subgroup_scope)
}

macro_rules! reduction {
    ($accepted:expr) => {
        in_group(op!(=> $accepted))
            .operands(&[one("value", $accepted), optional("cluster_size", INTEGER)])
            .props(&[EXECUTION_SCOPE, GROUP_OPERATION])
            .verify(verify_cluster_size)
            .format(concat!(
                " {execution_scope} {group_operation} {value}{? cluster_size({cluster_size})}{attrs}",
                " : {type value}{?, {type cluster_size}} -> {type result}"
            ))
    };
}

const INT_REDUCTION: OpDef = reduction!(INT_LIKE);
const FLOAT_REDUCTION: OpDef = reduction!(FLOAT_LIKE);
const BOOL_REDUCTION: OpDef = reduction!(BOOL_LIKE);
const VOTE: OpDef = in_subgroup(op!(predicate: BOOL => BOOL)).format(RESULT_ONLY);
const FIND_BIT: OpDef = in_group(op!(value: BALLOT => UNSIGNED)).format(VALUE_AND_RESULT);
const SHUFFLE: OpDef = exchange(op!(value: SHUFFLED, id: INTEGER => SHUFFLED))
    .verify(verify_shuffle)
    .format(" {execution_scope} {operands}{attrs} : {type value}, {type id}");

instructions! {
    GroupNonUniformElect = in_group(op!(=> BOOL)).format(" {execution_scope}{attrs} : {type result}");
    GroupNonUniformAll = VOTE;
    GroupNonUniformAny = VOTE;
    GroupNonUniformAllEqual = in_subgroup(op!(value: SHARED => BOOL)).format(VALUE_AND_RESULT);
    GroupNonUniformBallot = in_group(op!(predicate: BOOL => BALLOT)).format(RESULT_ONLY);
    GroupNonUniformBallotFindLSB = FIND_BIT;
    GroupNonUniformBallotFindMSB = FIND_BIT;
    GroupNonUniformBallotBitCount = in_subgroup(op!(value: BALLOT_32 => UNSIGNED))
        .props(&[EXECUTION_SCOPE, GROUP_OPERATION])
        .format(" {execution_scope} {group_operation} {value}{attrs} : {type value} -> {type result}");
    GroupNonUniformBroadcast [also(lane_requirement)] =
        exchange(op!(value: SPIRV_TYPE, id: INTEGER => SPIRV_TYPE)).verify(verify_broadcast);
    GroupNonUniformShuffle = SHUFFLE;
    GroupNonUniformShuffleXor = SHUFFLE;
    GroupNonUniformShuffleUp = SHUFFLE;
    GroupNonUniformShuffleDown = SHUFFLE;
    GroupNonUniformQuadSwap = in_subgroup(op!(value: SHARED, direction: UNSIGNED => SHARED))
        .match_types(&["value", "result"])
        .format(" {execution_scope} {value} {direction}{attrs} : {type value}, {type direction}");
    GroupNonUniformRotateKHR [since(Version::V1_3).extensions(&[])] = across_group(op!(=> SHARED))
        .operands(&[one("value", SHARED), one("delta", UNSIGNED), optional("cluster_size", UNSIGNED)])
        .match_types(&["value", "result"])
        .verify(verify_cluster_size)
        .format(concat!(
            " {execution_scope} {value}, {delta}{?, cluster_size({cluster_size})}{attrs}",
            " : {type value}, {type delta}{?, {type cluster_size}} -> {type result}"
        ));
    GroupNonUniformIAdd = INT_REDUCTION;
    GroupNonUniformIMul = INT_REDUCTION;
    GroupNonUniformSMax = INT_REDUCTION;
    GroupNonUniformSMin = INT_REDUCTION;
    GroupNonUniformUMax = INT_REDUCTION;
    GroupNonUniformUMin = INT_REDUCTION;
    GroupNonUniformBitwiseAnd = INT_REDUCTION;
    GroupNonUniformBitwiseOr = INT_REDUCTION;
    GroupNonUniformBitwiseXor = INT_REDUCTION;
    GroupNonUniformFAdd = FLOAT_REDUCTION;
    GroupNonUniformFMul = FLOAT_REDUCTION;
    GroupNonUniformFMax = FLOAT_REDUCTION;
    GroupNonUniformFMin = FLOAT_REDUCTION;
    GroupNonUniformLogicalAnd = BOOL_REDUCTION;
    GroupNonUniformLogicalOr = BOOL_REDUCTION;
    GroupNonUniformLogicalXor = BOOL_REDUCTION;
}

fn verify_subgroup_scope(op: OpRef) -> Result {
    let is_subgroup = get_enum(op, "execution_scope") == Some(Scope::Subgroup);
    ensure!(
        op,
        is_subgroup,
        "failed to verify that execution_scope must be Scope of value Subgroup"
    );
    Ok(())
}

fn verify_cluster_size(op: OpRef) -> Result {
    let Some(&size) = op.group("cluster_size").first() else {
        let is_clustered = get_enum(op, "group_operation") == Some(GroupOperation::ClusteredReduce);
        ensure!(
            op,
            !is_clustered,
            "cluster size operand must be provided for 'ClusteredReduce' group operation"
        );
        return Ok(());
    };
    let size = op
        .ir
        .def_of_kind(size, Constant)
        .and_then(|constant| constant.attr("value")?.as_u64());
    ensure!(
        op,
        size.is_some(),
        "cluster size operand must come from a constant op"
    );
    ensure!(
        op,
        size.is_some_and(u64::is_power_of_two),
        "cluster size operand must be a power of two"
    );
    Ok(())
}

fn verify_shuffle(op: OpRef) -> Result {
    // The misspelling is mlir-opt's, and tests expect it.
    ensure!(
        op,
        is_unsigned(op.operand_type(1)),
        "second operand must be a singless/unsigned integer"
    );
    Ok(())
}

fn has_constant_lane(op: OpRef) -> bool {
    op.operand_def(1)
        .is_some_and(|id| id.is(Constant) || id.is(ReferenceOf))
}

pub(super) fn lane_requirement(op: OpRef, visit: &mut dyn FnMut(Requirement)) {
    if !has_constant_lane(op) {
        visit(Requirement::NONE.since(Version::V1_5));
    }
}

fn verify_broadcast(op: OpRef) -> Result {
    let declared = op
        .ancestors()
        .find_map(|module| Some(module.attr("vce_triple")?.get::<Vce>()?.version));
    let version = TargetEnv::lookup(op)
        .version()
        .max(declared.unwrap_or(Version::V1_0));
    ensure!(
        op,
        has_constant_lane(op) || version >= Version::V1_5,
        "id must be the result of a constant op"
    );
    Ok(())
}
