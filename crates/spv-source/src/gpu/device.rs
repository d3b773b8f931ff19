//! The ops that run within a kernel: its coordinates, and what its threads do together.

use spv_ir::constraint::*;
use spv_ir::{
    Attr, Effects, Fold, Ir, OP, Op, OpDef, OpKind, OpRef, Result, Traits, Type, Value, ensure, ops,
};
use spv_syntax::{OpState, Parser, Printer, RegionStyle, Syntax, Token};

use super::types::{BROADCAST, DIMENSION, REDUCTION, SHUFFLE_MODE};
use super::{
    AddressSpace, Broadcast, CoordinateOp, DIALECT, Dimension, Launch, ReduceOp, Reduction,
};
use crate::family::Family;
use crate::memref;
use crate::shared::{RETURN, is_number};

pub(super) const NUMBER: TypeConstraint = TypeConstraint::new("Integer or Float", is_number);
const NUMBERS: TypeConstraint = TypeConstraint::new(
    "Integer or Float or fixed-length vector of Integer or Float values of ranks 1",
    |ty| {
        is_number(ty)
            || ty.is_vector()
                && !ty.is_scalable()
                && ty.rank() == Some(1)
                && is_number(ty.element_or_self())
    },
);
const PRINTABLE: TypeConstraint =
    TypeConstraint::new("integer or index or floating-point", Type::is_scalar);

const UPPER_BOUND: Prop = prop("upper_bound", INDEX_ATTR).optional();
const AXIS: Prop = prop(
    "dimension",
    AttrConstraint::of_enum("a dimension, either 'x', 'y', or 'z'", &DIMENSION),
);
const UNIFORM: Prop = prop("uniform", UNIT_ATTR).optional();
const OPERATION: Prop = prop(
    "op",
    AttrConstraint::of_enum(
        "built-in reduction operations supported by gpu.allreduce.",
        &REDUCTION,
    ),
);
const OFFSET: AttrConstraint = I32_ATTR.such_that(
    "32-bit signless integer attribute whose minimum value is 0",
    |attr| attr.as_i64() >= Some(0),
);
const WIDTH: AttrConstraint = I32_ATTR.such_that(
    "32-bit signless integer attribute whose value is a power of two > 0",
    |attr| attr.as_u64().is_some_and(u64::is_power_of_two),
);

const COUNT: OpDef = OP
    .results(&[one("result", INDEX)])
    .props(&[UPPER_BOUND])
    .pure()
    .format("{? upper_bound {upper_bound}}{attrs} : {type result}");
const COORDINATE: OpDef = COUNT
    .props(&[AXIS, UPPER_BOUND])
    .format("  {dimension}{? upper_bound {upper_bound}}{attrs}")
    .name_results(name_coordinate);

ops! { "gpu" in DIALECT;
    BlockDim "block_dim" = COORDINATE;
    BlockId "block_id" = COORDINATE.int_facts(coordinate_facts);
    ClusterBlockId "cluster_block_id" = COORDINATE;
    ClusterDim "cluster_dim" = COORDINATE;
    ClusterDimBlocks "cluster_dim_blocks" = COORDINATE;
    ClusterId "cluster_id" = COORDINATE;
    GlobalId "global_id" = COORDINATE.int_facts(coordinate_facts);
    GridDim "grid_dim" = COORDINATE;
    ThreadId "thread_id" = COORDINATE.int_facts(coordinate_facts);
    LaneId "lane_id" = COUNT.format("{? upper_bound {upper_bound}}{attrs}");
    NumSubgroups "num_subgroups" = COUNT;
    SubgroupId "subgroup_id" = COUNT;
    SubgroupSize "subgroup_size" = COUNT;
    /// The workgroup memory whose size the launch gives.
    DynamicSharedMemory "dynamic_shared_memory" = OP
        .results(&[one("resultMemref", memref::BYTES)])
        .pure()
        .format("{attrs} : {type resultMemref}")
        .verify_signature(verify_dynamic_shared_memory);
    Barrier "barrier" = OP.format("{attrs}").canonicalize(&[erase_repeated_barrier]);
    Printf "printf" = OP
        .operands(&[variadic("args", PRINTABLE)])
        .props(&[prop("format", STRING_ATTR)])
        .effects(Effects::WRITE)
        .format(" {format}{attrs}{?, {args} : {type args}}");
    AllReduce "all_reduce" = OP
        .operands(&[one("value", NUMBER)])
        .results(&[one("result", NUMBER)])
        .props(&[OPERATION.optional(), UNIFORM])
        .regions(&["body"])
        .traits(Traits::ISOLATED)
        .same_types()
        .syntax(&Syntax::new(parse_reduce, print_reduce))
        .verify_regions(verify_all_reduce)
        .fold(mark_uniform);
    SubgroupReduce "subgroup_reduce" = OP
        .operands(&[one("value", NUMBERS)])
        .results(&[one("result", NUMBERS)])
        .props(&[
            OPERATION,
            UNIFORM,
            prop("cluster_size", I32_ATTR).optional(),
            prop("cluster_stride", I32_ATTR).with_default(|| Attr::i32(1)),
        ])
        .same_types()
        .syntax(&Syntax::new(parse_reduce, print_reduce))
        .verify(verify_subgroup_reduce)
        .fold(|op| if cluster_size(op) == Some(1) { Some(op.source().into()) } else { mark_uniform(op) });
    Shuffle "shuffle" = OP
        .operands(&[one("value", NUMBERS), one("offset", I32), one("width", I32)])
        .results(&[one("shuffleResult", NUMBERS), one("valid", I1)])
        .props(&[prop("mode", AttrConstraint::of_enum("Indexing modes supported by gpu.shuffle.", &SHUFFLE_MODE))])
        .match_types(&["value", "shuffleResult"])
        .traits(Traits::NAMED_RESULTS)
        .format("  {mode} {value}, {offset}, {width}{attrs} : {type value}");
    Rotate "rotate" = OP
        .operands(&[one("value", NUMBERS)])
        .results(&[one("rotateResult", NUMBERS), one("valid", I1)])
        .props(&[prop("offset", OFFSET), prop("width", WIDTH)])
        .match_types(&["value", "rotateResult"])
        .traits(Traits::NAMED_RESULTS)
        .pure()
        .format(" {value}, {offset}, {width}{attrs} : {type value}")
        .verify(verify_rotate);
    SubgroupBroadcast "subgroup_broadcast" = OP
        .operands(&[one("src", ANY), optional("lane", I32)])
        .results(&[one("result", ANY)])
        .props(&[prop("broadcast_type", AttrConstraint::of_enum("a lane to broadcast from", &BROADCAST))])
        .match_types(&["result", "src"])
        .pure()
        .format(" {src},  {broadcast_type}{? {lane}}{attrs} : {type result}")
        .verify(verify_broadcast)
        .fold(|op| op.operand_def(0).filter(|source| source.is(SubgroupBroadcast)).map(|_| op.source().into()));
    Yield "yield" = RETURN.operands(&[variadic("values", ANY)]);
}

/// Builds `kind`, which is `gpu.thread_id` or the like.
pub fn coordinate(ir: &mut Ir, kind: OpKind, axis: Dimension) -> Value {
    ir.create_with(kind, &[], Type::INDEX, &[("dimension", axis.attr())])
}

/// The axis that a verified `gpu.thread_id` or the like asks for.
pub fn dimension(op: OpRef) -> Dimension {
    CoordinateOp::new(op).dimension()
}

/// What a reduction computes, unless its region says so.
pub fn reduction(op: OpRef) -> Option<Reduction> {
    ReduceOp::of(op)?.reduction()
}

/// How many lanes of a subgroup reduce together, unless all do.
pub fn cluster_size(op: OpRef) -> Option<u64> {
    ReduceOp::of(op)?.cluster_size()
}

/// The distance between the lanes of a cluster.
pub fn cluster_stride(op: OpRef) -> u64 {
    ReduceOp::of(op)
        .and_then(ReduceOp::cluster_stride)
        .unwrap_or(1)
}

/// An id is not negative. It is below the size that its kernel is known to have, and below its own bound.
fn coordinate_facts(
    op: OpRef,
    facts: &dyn Fn(Value) -> spv_ir::IntFacts,
) -> Option<spv_ir::IntFacts> {
    let id = super::CoordinateOp::new(op);
    let kernel = op.enclosing(Traits::FUNCTION).and_then(super::FuncOp::of);
    let axis = id.dimension() as usize;
    let threads = || Some(i128::from(*kernel?.block_size()?.get(axis)?));
    let blocks = || Some(i128::from(*kernel?.grid_size()?.get(axis)?));
    let size = match op.kind() {
        kind if kind == ThreadId => threads(),
        kind if kind == BlockId => blocks(),
        _ => blocks().and_then(|blocks| Some(blocks * threads()?)),
    };
    let any = facts(op.result(0));
    let bounds = size.into_iter().chain(id.upper_bound().map(i128::from));
    let greatest = bounds.fold(any.signed().1, |greatest, bound| greatest.min(bound - 1));
    Some(spv_ir::IntFacts::between(any.width(), 0, greatest))
}

fn name_coordinate(op: OpRef, _: usize, name: &mut String) {
    name.extend([&op.kind().name()["gpu.".len()..], "_", dimension(op).name()]);
}

fn parse_reduce(p: &mut Parser, state: &mut OpState) -> Result {
    if let Some(name) = p.optional_keyword() {
        let kind =
            (REDUCTION.from_name)(name).ok_or_else(|| p.op_error(p.loc(), "invalid op kind"))?;
        state.set_attr("op", REDUCTION.attr(kind));
    }
    let value = p.operand()?;
    if p.eat_keyword("uniform") {
        state.set_attr("uniform", Attr::unit());
    }
    if state.kind == AllReduce {
        p.region(state, &[])?;
    } else if p.eat_keyword("cluster") {
        p.expect(Token::LeftParen)?;
        state.set_attr("cluster_size", parse_setting(p, "size")?);
        if p.eat(Token::Comma) {
            state.set_attr("cluster_stride", parse_setting(p, "stride")?);
        }
        p.expect(Token::RightParen)?;
    }
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let (inputs, results) = p.function_type()?;
    state.results.extend_from_slice(results);
    p.resolve_each(&[value], inputs, value.loc, &mut state.operands)
}

fn parse_setting(p: &mut Parser, name: &str) -> Result<Attr> {
    p.expect_keyword(name)?;
    p.expect(Token::Equal)?;
    p.attr_of_kind(&I32_ATTR)
}

fn print_reduce(p: &mut Printer, op: OpRef) {
    p.str("  ");
    if let Some(kind) = reduction(op) {
        p.str(kind.name()).str(" ");
    }
    p.value(op.source()).str(if ReduceOp::new(op).is_uniform() {
        " uniform"
    } else {
        ""
    });
    if op.is(AllReduce) {
        p.str(" ").region(op.region(0), RegionStyle::FULL);
    } else if let Some(size) = cluster_size(op) {
        p.str(" cluster(size = ").int(size);
        if cluster_stride(op) != 1 {
            p.str(", stride = ").int(cluster_stride(op));
        }
        p.str(")");
    }
    p.op_attrs(op, &["op", "uniform", "cluster_size", "cluster_stride"])
        .str(" : ");
    p.signature(op.operand_types(), op.result_types());
}

fn verify_reduction(op: OpRef, kind: Reduction) -> Result {
    use Reduction::*;
    let ty = op.result_type(0);
    let fits = match kind {
        Add | Mul => true,
        MinNumF | MaxNumF | MinimumF | MaximumF => ty.element_or_self().is_float(),
        MinUI | MinSI | MaxUI | MaxSI | And | Or | Xor => ty.element_or_self().is_int(),
    };
    let misfit = || {
        format!(
            "`{}` reduction operation is not compatible with type '{ty}'",
            kind.name()
        )
    };
    if fits {
        Ok(())
    } else {
        Err(op.plain_error(misfit()))
    }
}

fn verify_all_reduce(op: OpRef) -> Result {
    let ty = op.result_type(0);
    let fault = |message: &str| Err(op.plain_error(message));
    let args = match (reduction(op), op.entry(0)) {
        (Some(kind), None) => return verify_reduction(op, kind),
        (None, Some(entry)) => op.ir.args(entry),
        _ => return fault("expected either an op attribute or a non-empty body"),
    };
    if args.len() != 2 {
        return fault("expected two region arguments");
    }
    if op.ir.types(args).any(|arg| arg != ty) {
        return fault("incorrect region argument type");
    }
    let mut yields = op.children().filter(|child| child.is(Yield)).peekable();
    if yields.peek().is_none() {
        return fault("expected gpu.yield op in region");
    }
    yields.try_for_each(|last| match last.operands() {
        &[value] if op.ir.ty(value) == ty => Ok(()),
        [_] => fault("incorrect gpu.yield type"),
        _ => fault("expected one gpu.yield operand"),
    })
}

fn verify_subgroup_reduce(op: OpRef) -> Result {
    reduction(op).map_or(Ok(()), |kind| verify_reduction(op, kind))?;
    let size = cluster_size(op);
    let stride = cluster_stride(op);
    ensure!(
        op,
        size.is_none_or(u64::is_power_of_two),
        "cluster size {} is not a power of two",
        size.unwrap_or(0)
    );
    ensure!(
        op,
        stride == 1 || size.is_some(),
        "cluster stride can only be specified if cluster size is specified"
    );
    ensure!(
        op,
        stride.is_power_of_two(),
        "cluster stride {stride} is not a power of two"
    );
    Ok(())
}

fn verify_rotate(op: OpRef) -> Result {
    let rotate = super::RotateOp::new(op);
    let offset = rotate.offset();
    let width = rotate.width();
    ensure!(
        op,
        offset < width,
        "offset must be in the range [0, {width})"
    );
    Ok(())
}

fn verify_broadcast(op: OpRef) -> Result {
    let needs_lane = op.required("broadcast_type") == Broadcast::SpecificLane.attr();
    let has_lane = op.operands().len() == 2;
    ensure!(
        op,
        needs_lane || !has_lane,
        "lane can only be specified for `specific_lane` broadcast"
    );
    ensure!(
        op,
        has_lane || !needs_lane,
        "lane must be specified for `specific_lane` broadcast"
    );
    Ok(())
}

/// Every thread runs the first block of a launch.
fn mark_uniform(op: OpRef) -> Option<Fold> {
    let is_first = op.parent().filter(|parent| parent.is(Launch))?.entry(0) == op.block();
    let id = op.id;
    (is_first && !ReduceOp::new(op).is_uniform())
        .then(|| Fold::in_place(move |ir| ir.set_attr(id, "uniform", Attr::unit())))
}

fn erase_repeated_barrier(ir: &mut Ir, op: Op) -> Option<()> {
    // The attributes may say which memory it orders.
    let next = ir.op(op).next()?;
    let is_repeated = next.is(Barrier) && next.dictionary() == ir.op(op).dictionary();
    is_repeated.then(|| ir.erase(op))
}

fn verify_dynamic_shared_memory(op: OpRef) -> Result {
    let ty = op.result_type(0);
    let is_shared = ty.memory_space() == Some(AddressSpace::Workgroup.attr());
    ensure!(
        op,
        is_shared,
        "address space must be address_space<workgroup>"
    );
    let is_dynamic = ty.shape() == Some(&[spv_ir::DYNAMIC]);
    ensure!(
        op,
        is_dynamic,
        "result memref type must be memref<?xi8, #gpu.address_space<workgroup>>"
    );
    Ok(())
}
