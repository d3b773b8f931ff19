//! Branches, and the regions that make them structured.

use spv_ir::branch::{self, CASE_SIZES};

use spv_grammar::{LoopControl, SelectionControl};
use spv_ir::constraint::*;
use spv_ir::{Block, Ir, Value, ops};
use spv_syntax::{RegionStyle, Syntax};

use super::*;
use crate::constraints::{BOOL, INTEGER, SPIRV_TYPE};
use crate::{DIALECT, enum_prop};

const LITERALS_ATTR: AttrConstraint = AttrConstraint::new("integer elements attribute", |attr| {
    attr.is_dense() && attr.ty().is_some_and(has_int_elements)
});

/// The numbers that a loop's hints take, lowest bit first, as in `control(PartialCount, 4)`. MLIR 22 lacks them.
pub const CONTROL_NUMBERS: &str = "control_numbers";

const BRANCH: OpDef = IN_FUNCTION.pure();
const CONSTRUCT: OpDef = IN_FUNCTION
    .results(&[variadic("results", ANY)])
    .regions(&["body"])
    .traits(Traits::FIXED_BLOCKS.with(Traits::INLINE_REGION))
    .region_flow(crate::interfaces::construct_flow);

ops! { "spirv" in DIALECT;
    Branch = BRANCH
        .data(&core(Op::Branch))
        .operands(&[variadic("targetOperands", SPIRV_TYPE)])
        .successors(&["target"], branch::jump)
        .format(" {target}{?({targetOperands} : {type targetOperands})}{attrs}");
    BranchConditional = BRANCH
        .data(&core(Op::BranchConditional))
        .props(&[prop("branch_weights", I32_ARRAY_ATTR).optional(), SEGMENTS])
        .operands(&[
            one("condition", BOOL), variadic("trueTargetOperands", SPIRV_TYPE), variadic("falseTargetOperands", SPIRV_TYPE),
        ])
        .successors(&["trueTarget", "falseTarget"], branch::conditional)
        .syntax(&Syntax::new(parse_conditional, print_conditional))
        .verify(verify_weights);
    Switch = BRANCH
        .data(&core(Op::Switch))
        .props(&[prop("literals", LITERALS_ATTR).optional(), prop(CASE_SIZES, DENSE_I32_ARRAY_ATTR), SEGMENTS])
        .operands(&[one("selector", INTEGER), variadic("defaultOperands", ANY), variadic("targetOperands", ANY)])
        .successors(&["defaultTarget"], branch::switch)
        .traits(Traits::VARIADIC_SUCCESSORS)
        .syntax(&Syntax::new(parse_switch, print_switch))
        .verify(verify_switch);
    Kill = OP.data(&core(Op::Kill)).terminator().format("{attrs}");
    /// It ends an any-hit shader. MLIR 22 lacks it.
    KhrIgnoreIntersection "KHR.IgnoreIntersection" = OP.data(&core(Op::IgnoreIntersectionKHR)).terminator().format("{attrs}");
    /// It ends an any-hit shader. MLIR 22 lacks it.
    KhrTerminateRay "KHR.TerminateRay" = OP.data(&core(Op::TerminateRayKHR)).terminator().format("{attrs}");
    Unreachable = IN_FUNCTION.data(&core(Op::Unreachable)).terminator().format("{attrs}").verify(verify_unreachable);

    Selection "mlir.selection" = CONSTRUCT
        .props(&[enum_prop::<SelectionControl>("selection_control")])
        .syntax(&Syntax::new(parse_construct::<SelectionControl>, print_construct::<SelectionControl>))
        .verify_regions(verify_selection)
        .canonicalize(&[crate::fold::memory::select_stored_value]);
    Loop "mlir.loop" = CONSTRUCT
        .props(&[enum_prop::<LoopControl>("loop_control")])
        .syntax(&Syntax::new(parse_construct::<LoopControl>, print_construct::<LoopControl>))
        .verify_regions(verify_loop);
    Merge "mlir.merge" = PSEUDO
        .operands(&[variadic("operands", ANY)])
        .parents(&[Selection, Loop])
        .pure()
        .terminator()
        .traits(Traits::RETURN)
        .format("{attrs}{? {operands} : {type operands}}");
}

fn has_int_elements(ty: Type) -> bool {
    ty.element_or_self().is_int()
}

/// SPIR-V lets a function that is never called consist of this op, so a `spirv.func` may too.
fn verify_unreachable(op: OpRef) -> Result {
    let is_first = op
        .parent()
        .is_some_and(|parent| parent.entry(0) == op.block());
    let is_in_spirv = op
        .enclosing(Traits::FUNCTION)
        .is_some_and(|function| function.is(Func));
    ensure!(
        op,
        !is_first || is_in_spirv,
        "cannot be used in reachable block"
    );
    Ok(())
}

fn parse_conditional(p: &mut Parser, state: &mut OpState) -> Result {
    let condition = p.operand()?;
    state.operands.push(p.resolve(condition, Type::I1)?);
    if p.eat(Token::LeftSquare) {
        let taken = p.attr_of_kind(&I32_ATTR)?;
        p.expect(Token::Comma)?;
        state.set_attr(
            "branch_weights",
            Attr::array(&[taken, p.attr_of_kind(&I32_ATTR)?]),
        );
        p.expect(Token::RightSquare)?;
    }
    let mut sizes = [1; 3];
    for size in &mut sizes[1..] {
        p.expect(Token::Comma)?;
        *size = p.edge(state)?;
    }
    state.set_segments(sizes);
    Ok(())
}

fn print_conditional(p: &mut Printer, op: OpRef) {
    p.str(" ").value(op.operand(0));
    if let Some(weights) = op.attr("branch_weights") {
        p.str(" [")
            .list(items(weights), |p, &weight| p.attr_without_type(weight))
            .str("]");
    }
    p.str(", ").edge(op, 0).str(", ").edge(op, 1);
}

fn verify_weights(op: OpRef) -> Result {
    let Some(weights) = op.attr("branch_weights").map(items) else {
        return Ok(());
    };
    ensure!(
        op,
        weights.len() == 2,
        "must have exactly two branch weights"
    );
    ensure!(
        op,
        weights.iter().any(|weight| weight.as_u64() != Some(0)),
        "branch weights cannot both be zero"
    );
    Ok(())
}

fn literals_attr(selector: Type, literals: &[u64]) -> Option<Attr> {
    let ty = || Type::vector(&[literals.len() as i64], selector);
    (!literals.is_empty()).then(|| Attr::dense_from_bits(ty(), literals.iter().copied()))
}

/// Creates a `spirv.Switch`. A case is its literal's bits, its target and the values that it passes.
pub fn switch(
    ir: &mut Ir,
    selector: Value,
    default: (Block, &[Value]),
    cases: &[(u64, Block, &[Value])],
) -> spv_ir::Op {
    let passed = Vec::from_iter(cases.iter().flat_map(|case| case.2).copied());
    let targets = Vec::from_iter(
        [default.0]
            .into_iter()
            .chain(cases.iter().map(|case| case.1)),
    );
    let op = ir.create_branch(Switch, &[&[selector], default.1, &passed], &targets);
    let literals = literals_attr(
        ir.ty(selector),
        &Vec::from_iter(cases.iter().map(|case| case.0)),
    );
    ir.update_attr(op, "literals", literals);
    ir.set_attr(
        op,
        CASE_SIZES,
        Attr::dense_array(Type::I32, cases.iter().map(|case| case.2.len() as i64)),
    );
    op
}

fn parse_switch(p: &mut Parser, state: &mut OpState) -> Result {
    let selector = p.operand()?;
    let loc = p.loc();
    let ty = p.colon_type()?;
    let bits = ty.bits().filter(|_| ty.is_int()).ok_or_else(|| {
        p.op_error(
            loc,
            format_args!(
                "invalid kind of type specified: expected builtin.integer, but found '{ty}'"
            ),
        )
    })?;
    state.operands.push(p.resolve(selector, ty)?);
    p.expect(Token::Comma)?;
    p.expect(Token::LeftSquare)?;
    p.expect_keyword("default")?;
    p.expect(Token::Colon)?;
    let default_size = p.edge(state)?;
    let mut literals = Vec::new();
    let mut sizes = Vec::new();
    while p.eat(Token::Comma) {
        let loc = p.loc();
        let literal = p.integer::<i128>()?;
        let limit = 1 << bits.min(64);
        if !(-limit / 2..limit).contains(&literal) {
            return Err(p.op_error(loc, format_args!("case {literal} does not fit in '{ty}'")));
        }
        p.expect(Token::Colon)?;
        literals.push(literal as u64);
        sizes.push(p.edge(state)? as i64);
    }
    p.expect(Token::RightSquare)?;
    if let Some(literals) = literals_attr(ty, &literals) {
        state.set_attr("literals", literals);
    }
    state.set_attr(CASE_SIZES, Attr::dense_array(Type::I32, sizes));
    state.set_segments([1, default_size, state.operands.len() - 1 - default_size]);
    p.op_attrs(state)
}

fn print_switch(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .value(op.operand(0))
        .str(" : ")
        .ty(op.operand_type(0))
        .str(", [");
    p.newline().str("  default: ").edge(op, 0);
    if let Some(literals) = op.attr("literals") {
        for (case, literal) in literals.element_bits().enumerate() {
            p.str(",")
                .newline()
                .str("  ")
                .int(literal)
                .str(": ")
                .edge(op, case + 1);
        }
        p.newline();
    }
    p.str("]").op_attrs(op, &["literals", CASE_SIZES]);
}

fn verify_switch(op: OpRef) -> Result {
    let selector = op.operand_type(0);
    let targets = op.successors().len() - 1;
    let literals = op.attr("literals");
    let element = literals
        .and_then(Attr::ty)
        .map_or(selector, Type::element_or_self);
    ensure!(
        op,
        element == selector,
        "'selector' type ('{selector}') should match literals type ('{element}')"
    );
    let count = literals.map_or(0, |literals| literals.element_bits().len());
    ensure!(
        op,
        count == targets,
        "number of literals ({count}) should match number of targets ({targets})"
    );
    let sizes = op.required(CASE_SIZES).element_bits();
    let passed = op.group("targetOperands").len() as u64;
    let covers = sizes.len() == targets && sizes.sum::<u64>() == passed;
    ensure!(
        op,
        covers,
        "'{CASE_SIZES}' must have a size for each target, and add up to {passed}"
    );
    Ok(())
}

/// A construct's one property is named after its enum.
fn parse_construct<Control: EnumAttr>(p: &mut Parser, state: &mut OpState) -> Result {
    let control = parse_clause(p, "control", |p| {
        let mut word = 0;
        while word == 0 || p.eat(Token::Bar) {
            let unknown = |name: &str| {
                format!(
                    "invalid {} attribute specification: {name}",
                    Control::MNEMONIC
                )
            };
            match crate::enums::parse_case::<Control>(p, unknown)?.word() {
                0 => break,
                bit => word |= bit,
            }
        }
        let mut numbers = Vec::new();
        while p.eat(Token::Comma) {
            numbers.push(p.integer::<u32>()?.into());
        }
        if !numbers.is_empty() {
            state.set_attr(CONTROL_NUMBERS, Attr::dense_array(Type::I32, numbers));
        }
        Ok(word)
    })?;
    state.set_attr(Control::MNEMONIC, Control::DEF.attr(control.unwrap_or(0)));
    if p.eat(Token::Arrow) {
        state.results.extend(p.types()?);
    }
    p.region(state, &[]).map(drop)
}

fn print_construct<Control: EnumAttr>(p: &mut Printer, op: OpRef) {
    if let Some(control @ 1..) = op.required(Control::MNEMONIC).as_enum() {
        p.str(" control(").enum_case(Control::DEF, control);
        for number in op
            .attr(CONTROL_NUMBERS)
            .into_iter()
            .flat_map(Attr::element_bits)
        {
            p.str(", ").int(number);
        }
        p.str(")");
    }
    if op.results().len() > 0 {
        p.str(" -> ").types(op.result_types());
    }
    p.str(" ").region(op.region(0), RegionStyle::BODY);
}

/// Checks the last block of a construct whose body is not empty.
fn verify_merge(op: OpRef, last: Block) -> Result {
    let Some(merge) = op.ir.first_op(last).filter(|merge| merge.is(Merge)) else {
        return Err(
            op.error("last block must be the merge block with only one 'spirv.mlir.merge' op")
        );
    };
    let mut ends = op
        .ir
        .blocks(op.region(0))
        .filter_map(|block| op.ir.last_op(block));
    let is_alone = ends.all(|end| !end.is(Merge) || end.id == merge.id);
    ensure!(
        op,
        is_alone,
        "should not have 'spirv.mlir.merge' op outside the merge block"
    );
    ensure!(
        op,
        op.result_types().eq(merge.operand_types()),
        "result types must match the operand types of its 'spirv.mlir.merge'"
    );
    Ok(())
}

fn verify_selection(op: OpRef) -> Result {
    let Some(last) = op.ir.last_block(op.region(0)) else {
        return Ok(());
    };
    verify_merge(op, last)?;
    ensure!(
        op,
        op.entry(0) != Some(last),
        "must have a selection header block"
    );
    Ok(())
}

/// The blocks are: entry, header, any number of others, continue, merge.
fn verify_loop(op: OpRef) -> Result {
    let ir = op.ir;
    let Some((entry, merge)) = op.entry(0).zip(ir.last_block(op.region(0))) else {
        return Ok(());
    };
    verify_merge(op, merge)?;
    let header = ir
        .next_block(entry)
        .ok_or_else(|| op.error("must have an entry block branching to the loop header block"))?;
    ensure!(
        op,
        header != merge,
        "must have a loop header block branched from the entry block"
    );
    let enters = ir
        .first_op(entry)
        .is_some_and(|first| first.is(Branch) && first.successors() == [header]);
    ensure!(
        op,
        enters,
        "entry block must only have one 'spirv.Branch' op to the second block"
    );
    let latch = ir.prev_block(merge).filter(|&latch| latch != header);
    let latch = latch.ok_or_else(|| {
        op.error("requires a loop continue block branching to the loop header block")
    })?;
    let loops_back = |block| ir.block_successors(block).contains(&header);
    ensure!(
        op,
        loops_back(latch),
        "second to last block must be the loop continue block that branches to the loop header block"
    );
    ensure!(
        op,
        !ir.blocks(op.region(0))
            .skip(2)
            .take_while(|&block| block != latch)
            .any(loops_back),
        "can only have the entry and loop continue block branching to the loop header block"
    );
    Ok(())
}
