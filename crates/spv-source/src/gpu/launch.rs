//! Launching a kernel: one that is a region of the launch, or one that is a function elsewhere.

use rustc_hash::FxHashSet;
use spv_ir::constraint::*;
use spv_ir::{
    Attr, Effects, Ir, OP, Op, OpRef, Result, SymbolTables, Traits, Type, Value, builtin, ensure,
    ops,
};
use spv_syntax::{
    Argument, OpState, Operand, Operands, Parser, Printer, RegionStyle, Syntax, Token,
};

use super::host::{ASYNC, DEPENDENCIES, parse_async, print_async};
use super::structure::{
    parse_attributions, print_attributions, verify_attributions, workgroup_attribution_count,
};
use super::{
    CONTAINER_MODULE, DIALECT, Func, KERNEL, LaunchOp, Module, WORKGROUP_ATTRIBUTIONS, is_kernel,
};
use crate::{arith, func};

const SIZE: TypeConstraint = TypeConstraint::new(
    "index or 32-bit signless integer or 64-bit signless integer",
    |ty| [Type::INDEX, Type::I32, Type::I64].contains(&ty),
);
const SHARED_MEMORY: Slot = optional("dynamicSharedMemorySize", I32);

ops! { "gpu" in DIALECT;
    /// Its region takes the ids of the block and the thread, the sizes of the grid and the block, then, if it has
    /// clusters, their id and size, and last its attributions.
    Launch "launch" = ASYNC
        .operands(&[
            DEPENDENCIES,
            one("gridSizeX", INDEX), one("gridSizeY", INDEX), one("gridSizeZ", INDEX),
            one("blockSizeX", INDEX), one("blockSizeY", INDEX), one("blockSizeZ", INDEX),
            optional("clusterSizeX", INDEX), optional("clusterSizeY", INDEX), optional("clusterSizeZ", INDEX),
            SHARED_MEMORY,
        ])
        .props(&[prop("module", FLAT_SYMBOL_REF_ATTR).optional(), prop("function", FLAT_SYMBOL_REF_ATTR).optional(), SEGMENTS])
        .regions(&["body"])
        .traits(Traits::ALLOCATION_SCOPE.with(Traits::AFFINE_SCOPE))
        .effects(Effects::NESTED)
        .syntax(&Syntax::new(parse_launch, print_launch))
        .verify(verify_clusters)
        .verify_regions(verify_launch)
        .canonicalize(&[zero_ids_of_unit_sizes]);
    LaunchFunc "launch_func" = ASYNC
        .operands(&[
            DEPENDENCIES,
            one("gridSizeX", SIZE), one("gridSizeY", SIZE), one("gridSizeZ", SIZE),
            one("blockSizeX", SIZE), one("blockSizeY", SIZE), one("blockSizeZ", SIZE),
            optional("clusterSizeX", SIZE), optional("clusterSizeY", SIZE), optional("clusterSizeZ", SIZE),
            SHARED_MEMORY,
            variadic("kernelOperands", ANY),
            optional("asyncObject", ANY),
        ])
        .props(&[prop("kernel", SYMBOL_REF_ATTR), SEGMENTS])
        .syntax(&Syntax::new(parse_launch_func, print_launch_func))
        .verify(verify_launch_func)
        .verify_symbols(verify_kernel);
    Terminator "terminator" = OP.parents(&[Launch]).terminator().pure().format("{attrs}");
}

/// The sizes of a launch's grid, of its blocks and of its clusters. Only the last can be empty.
pub fn launch_sizes(op: OpRef<'_>) -> [&[Value]; 3] {
    let sizes =
        &op.operands()[op.operand_range("gridSizeX").start..op.operand_range("clusterSizeZ").end];
    [&sizes[..3], &sizes[3..6], &sizes[6..]]
}

/// How many ids and sizes the region of a `gpu.launch` takes.
pub fn launch_argument_count(op: OpRef) -> usize {
    12 + 2 * launch_sizes(op)[2].len()
}

/// For the clusters, the grid and the blocks, in the order of the text: the keyword, the index in
/// [`launch_sizes`], and where the ids and the sizes start among the region's arguments.
const LEVELS: [(&str, usize, usize, usize); 3] = [
    ("clusters", 2, 12, 15),
    ("blocks", 0, 0, 6),
    ("threads", 1, 3, 9),
];

/// Reads `(a, b, c)`.
fn parse_triple<'s, T>(
    p: &mut Parser<'s>,
    mut item: impl FnMut(&mut Parser<'s>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    for before in [Token::LeftParen, Token::Comma, Token::Comma] {
        p.expect(before)?;
        items.push(item(p)?);
    }
    p.expect(Token::RightParen).map(|()| items)
}

/// Resolves the sizes and reads the shared memory size. Returns the sizes of the groups of operands so far.
fn finish_configuration<'s>(
    p: &mut Parser<'s>,
    state: &mut OpState,
    sizes: &[Vec<Operand<'s>>; 3],
    ty: Type,
) -> Result<Vec<usize>> {
    let mut segments = vec![state.operands.len(), 1, 1, 1, 1, 1, 1];
    p.resolve_all(&sizes.concat(), ty, &mut state.operands)?;
    let shared = if p.eat_keyword("dynamic_shared_memory_size") {
        Some(p.operand()?)
    } else {
        None
    };
    p.resolve_all(shared.as_slice(), Type::I32, &mut state.operands)?;
    segments.extend(
        [sizes[2].len() / 3; 3]
            .into_iter()
            .chain([shared.iter().len()]),
    );
    Ok(segments)
}

fn print_shared_memory(p: &mut Printer, op: OpRef) {
    if let Some(size) = LaunchOp::new(op).shared_memory_size() {
        p.str(" dynamic_shared_memory_size ").value(size);
    }
}

fn parse_launch(p: &mut Parser, state: &mut OpState) -> Result {
    parse_async(p, state)?;
    let mut sizes: [Vec<Operand>; 3] = Default::default();
    let mut names: [Vec<Operand>; 6] = Default::default();
    for (keyword, level, ids, extents) in LEVELS
        .into_iter()
        .skip(usize::from(!p.at_keyword("clusters")))
    {
        p.expect_keyword(keyword)?;
        names[ids / 3] = parse_triple(p, Parser::value_name)?;
        p.expect_keyword("in")?;
        let assignments = parse_triple(p, |p| {
            Ok((
                p.value_name()?,
                p.expect(Token::Equal).and_then(|()| p.operand())?,
            ))
        })?;
        (names[extents / 3], sizes[level]) = assignments.into_iter().unzip();
    }
    let segments = finish_configuration(p, state, &sizes, Type::INDEX)?;
    for name in ["module", "function"] {
        if p.eat_keyword(name) {
            p.expect(Token::LeftParen)?;
            state.set_attr(name, p.attr_of_kind(&FLAT_SYMBOL_REF_ATTR)?);
            p.expect(Token::RightParen)?;
        }
    }
    let mut args = Vec::from_iter(
        names
            .into_iter()
            .flatten()
            .map(|name| Argument::new(name, Type::INDEX)),
    );
    parse_attributions(p, state, &mut args)?;
    p.region(state, &args)?;
    p.op_attrs(state)?;
    state.set_segments(segments);
    Ok(())
}

fn print_launch(p: &mut Printer, op: OpRef) {
    if op.results().len() > 0 || !LaunchOp::new(op).dependencies().is_empty() {
        print_async(p, op);
    }
    let args = op
        .entry(0)
        .map(|entry| op.ir.args(entry))
        .unwrap_or_default();
    let sizes = launch_sizes(op);
    for (keyword, level, ids, extents) in LEVELS
        .into_iter()
        .filter(|level| !sizes[level.1].is_empty())
    {
        p.str(" ")
            .str(keyword)
            .str("(")
            .values(&args[ids..ids + 3])
            .str(") in (");
        p.list(
            args[extents..].iter().zip(sizes[level]),
            |p, (&name, &size)| p.value(name).str(" = ").value(size),
        )
        .str(")");
    }
    print_shared_memory(p, op);
    for (name, symbol) in ["module", "function"]
        .into_iter()
        .filter_map(|name| Some((name, op.attr(name)?)))
    {
        p.str(" ").str(name).str("(").attr(symbol).str(")");
    }
    print_attributions(p, op);
    p.str(" ")
        .region(op.region(0), RegionStyle::BODY)
        .op_attrs(op, &["module", "function", WORKGROUP_ATTRIBUTIONS]);
}

fn parse_launch_func(p: &mut Parser, state: &mut OpState) -> Result {
    parse_async(p, state)?;
    let mut stream = spv_ir::Values::new();
    if p.eat(Token::Less) {
        p.typed_operands(&mut stream)?;
        p.expect(Token::Greater)?;
    }
    state.set_attr("kernel", p.attr_of_kind(&SYMBOL_REF_ATTR)?);
    let mut sizes: [Vec<Operand>; 3] = Default::default();
    for (keyword, level, ..) in LEVELS
        .into_iter()
        .skip(usize::from(!p.at_keyword("clusters")))
    {
        p.expect_keyword(keyword)?;
        p.expect_keyword("in")?;
        sizes[level] = parse_triple(p, Parser::operand)?;
    }
    let ty = if p.eat(Token::Colon) {
        p.ty()?
    } else {
        Type::INDEX
    };
    let mut segments = finish_configuration(p, state, &sizes, ty)?;
    let mut args = Operands::new();
    let mut types = Vec::new();
    if p.eat_keyword("args") {
        p.delimited(Token::LeftParen, " in argument list", |p| {
            args.push(p.operand()?);
            p.expect(Token::Colon)?;
            p.ty().map(|ty| types.push(ty))
        })?;
    }
    p.op_attrs(state)?;
    p.resolve_each(&args, &types, state.loc, &mut state.operands)?;
    segments.extend([args.len(), stream.len()]);
    state.operands.extend(stream);
    state.set_segments(segments);
    Ok(())
}

fn print_launch_func(p: &mut Printer, op: OpRef) {
    print_async(p, op);
    if !LaunchOp::new(op).async_object().is_empty() {
        p.str("<")
            .typed_values(LaunchOp::new(op).async_object())
            .str(">");
    }
    p.str(" ").attr(op.required("kernel"));
    let sizes = launch_sizes(op);
    for (keyword, level, ..) in LEVELS
        .into_iter()
        .filter(|level| !sizes[level.1].is_empty())
    {
        p.str(" ")
            .str(keyword)
            .str(" in (")
            .values(sizes[level])
            .str(")");
    }
    match op.ir.ty(sizes[0][0]) {
        ty if ty == Type::INDEX => p.str(" "),
        ty => p.str(" : ").ty(ty),
    };
    print_shared_memory(p, op);
    p.str(" ");
    if !LaunchOp::new(op).kernel_operands().is_empty() {
        p.str("args(")
            .list(
                LaunchOp::new(op).kernel_operands().chunks(1),
                Printer::typed_values,
            )
            .str(")");
    }
    p.op_attrs(op, &["kernel"]);
}

fn verify_clusters(op: OpRef) -> Result {
    ensure!(
        op,
        matches!(launch_sizes(op)[2].len(), 0 | 3),
        "cluster size must be all present"
    );
    Ok(())
}

fn verify_launch(op: OpRef) -> Result {
    let count = op.entry(0).map_or(0, |entry| op.ir.args(entry).len());
    let least = launch_argument_count(op).saturating_add(workgroup_attribution_count(op));
    ensure!(op, count >= least, "unexpected number of region arguments");
    verify_attributions(op)?;
    let mut last_ops = op
        .ir
        .blocks(op.region(0))
        .filter_map(|block| op.ir.last_op(block));
    let Some(wrong) = last_ops.find(|last| last.successors().is_empty() && !last.is(Terminator))
    else {
        return Ok(());
    };
    let error = wrong.plain_error("expected 'gpu.terminator' or a terminator with successors");
    Err(error.note(op.loc(), "in 'gpu.launch' body region"))
}

fn verify_launch_func(op: OpRef) -> Result {
    let [grid, block, cluster] = launch_sizes(op);
    let is_uniform =
        |sizes: &[Value], like: Value| op.ir.types(sizes).all(|ty| ty == op.ir.ty(like));
    ensure!(
        op,
        is_uniform(grid, grid[0]) && is_uniform(block, grid[0]),
        "failed to verify that all of {{gridSizeX, gridSizeY, gridSizeZ, blockSizeX, blockSizeY, blockSizeZ}} have same type"
    );
    let Some(module) = op.ancestors().find(|outer| outer.is(builtin::Module)) else {
        return Err(op.error("expected to belong to a module"));
    };
    let is_container = module.attr(CONTAINER_MODULE).is_some_and(Attr::is_unit);
    ensure!(
        op,
        is_container,
        "expected the closest surrounding module to have the '{CONTAINER_MODULE}' attribute"
    );
    verify_clusters(op)?;
    let agree = cluster
        .first()
        .is_none_or(|&first| is_uniform(cluster, first));
    ensure!(
        op,
        agree,
        "expects types of the cluster dimensions must be the same"
    );
    Ok(())
}

fn verify_kernel(op: OpRef, tables: &mut SymbolTables) -> Result {
    let Some(module) = op.ancestors().find(|outer| outer.is(builtin::Module)) else {
        return Ok(());
    };
    let reference = op.required("kernel");
    let container = reference.as_symbol_path().map_or(reference, |path| path[0]);
    let name = container.as_str().unwrap_or_default();
    match tables.lookup_in(module, container) {
        None => return Err(op.error(format_args!("kernel container '{name}' is undefined"))),
        // A compiled binary shows nothing of its kernels.
        Some(found) if found.kind().name() == "gpu.binary" => return Ok(()),
        Some(found) => {
            ensure!(op, found.is(Module), "kernel module '{name}' is undefined");
        }
    }
    let Some(kernel) = tables.lookup_in(module, reference) else {
        return Err(op.error(format_args!("kernel function '{reference}' is undefined")));
    };
    if !kernel.has(Traits::FUNCTION) {
        let error = op.error(format_args!(
            "referenced kernel '{reference}' is not a function"
        ));
        return Err(error.note(kernel.loc(), "see the kernel definition here"));
    }
    ensure!(
        op,
        is_kernel(kernel),
        "kernel function is missing the '{KERNEL}' attribute"
    );
    // Any other function may have been lowered already, to types that the host does not share.
    if !kernel.is(Func) {
        return Ok(());
    }
    let args = LaunchOp::new(op).kernel_operands();
    let inputs = func::signature(kernel).0;
    ensure!(
        op,
        args.len() == inputs.len(),
        "got {} kernel operands but expected {}",
        args.len(),
        inputs.len()
    );
    let misfit = op
        .ir
        .types(args)
        .zip(inputs)
        .position(|(given, &wanted)| given != wanted);
    misfit.map_or(Ok(()), |index| {
        Err(op.error(format_args!(
            "type of function argument {index} does not match"
        )))
    })
}

/// Along an axis of size 1, the id is 0.
fn zero_ids_of_unit_sizes(ir: &mut Ir, op: Op) -> Option<()> {
    let entry = ir.op(op).entry(0)?;
    let [grid, block, _] = launch_sizes(ir.op(op));
    let axes = grid.iter().chain(block).zip(ir.args(entry));
    let ids = Vec::from_iter(
        axes.filter(|&(&size, &id)| ir.constant_int(size) == Some(1) && ir.is_used(id))
            .map(|(_, &id)| id),
    );
    ids.first()?;
    let zero = ir.at(ir.start_of(entry), |ir| arith::index_constant(ir, 0));
    for id in ids {
        ir.replace_uses(id, zero);
    }
    Some(())
}

/// The values from outside that the body of `launch` uses.
pub fn captured_values(launch: OpRef) -> Vec<Value> {
    let mut seen = FxHashSet::default();
    let mut captured = Vec::new();
    for child in launch.children() {
        child.for_each_post_order(&mut |op| {
            captured.extend(op.operands().iter().filter(|&&value| {
                seen.insert(value) && !op.ir.is_defined_within(value, launch.id)
            }));
        });
    }
    captured
}
