//! The `cf` dialect: branches between blocks.

mod simplify;

use spv_ir::branch::{self, CASE_SIZES};

use spv_ir::constraint::*;
use spv_ir::{
    Attr, Block, Dialect, Effects, Ir, OP, Op, OpRef, Result, Traits, Type, Value, Values, ensure,
    ops,
};
use spv_syntax::{OpState, Parser, Printer, Syntax, Token};

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    ..Dialect::named("cf")
};

const INTEGER: TypeConstraint = TypeConstraint::new("integer", Type::is_int);
const CASE_VALUES: AttrConstraint = AttrConstraint::new("integer elements attribute", |attr| {
    attr.is_dense() && attr.ty().and_then(Type::element).is_some_and(Type::is_int)
});

ops! { "cf" in DIALECT;
    Assert "assert" = OP
        .operands(&[one("arg", I1)])
        .props(&[prop("msg", STRING_ATTR)])
        .effects(Effects::WRITE)
        .format(" {arg}, {msg}{attrs}")
        .canonicalize(&[simplify::erase_true_assert]);
    Branch "br" = OP
        .operands(&[variadic("destOperands", ANY)])
        .successors(&["dest"], branch::jump)
        .pure()
        .format(" {dest}{?({destOperands} : {type destOperands})}{attrs}")
        .canonicalize(&[simplify::merge_only_successor, simplify::skip_forwarding_blocks]);
    CondBranch "cond_br" = OP
        .operands(&[one("condition", I1), variadic("trueDestOperands", ANY), variadic("falseDestOperands", ANY)])
        .props(&[prop("branch_weights", DENSE_I32_ARRAY_ATTR).optional(), SEGMENTS])
        .successors(&["trueDest", "falseDest"], branch::conditional)
        .pure()
        .syntax(&Syntax::CONDITIONAL_BRANCH)
        .verify(verify_weights)
        .canonicalize(simplify::COND_BRANCH);
    Switch "switch" = OP
        .operands(&[one("flag", INTEGER), variadic("defaultOperands", ANY), variadic("caseOperands", ANY)])
        .props(&[prop("case_values", CASE_VALUES).optional(), prop(CASE_SIZES, DENSE_I32_ARRAY_ATTR), SEGMENTS])
        .successors(&["defaultDestination"], branch::switch)
        .traits(Traits::VARIADIC_SUCCESSORS)
        .pure()
        .syntax(&Syntax::new(parse_switch, print_switch))
        .verify(verify_switch)
        .canonicalize(simplify::SWITCH);
}

/// Where a branch goes, and what it passes.
#[derive(Clone, PartialEq, Eq)]
pub struct Edge {
    /// The block that it goes to.
    pub target: Block,
    /// The values of that block's arguments.
    pub values: Values,
}

/// The edges of a branch, in the order of its successors. A switch has its default first.
pub fn edges(op: OpRef) -> Vec<Edge> {
    let edge = |(index, &target): (usize, &Block)| Edge {
        target,
        values: op.successor_operands(index).into(),
    };
    op.successors().iter().enumerate().map(edge).collect()
}

/// The value of each case of a switch, as an integer attribute.
pub fn case_values(op: OpRef) -> Vec<Attr> {
    (0..op.successors().len() - 1)
        .filter_map(|index| SwitchOp::new(op).case_values()?.element(index))
        .collect()
}

/// Creates a switch. `edges` holds the default, then an edge for each of `cases`.
pub fn switch(ir: &mut Ir, flag: Value, cases: &[Attr], edges: &[Edge]) -> Op {
    let passed = Vec::from_iter(
        edges[1..]
            .iter()
            .flat_map(|edge| edge.values.iter().copied()),
    );
    let targets = Vec::from_iter(edges.iter().map(|edge| edge.target));
    let op = ir.create_branch(Switch, &[&[flag], &edges[0].values, &passed], &targets);
    ir.set_attr(
        op,
        CASE_SIZES,
        Attr::dense_array(
            Type::I32,
            edges[1..].iter().map(|edge| edge.values.len() as i64),
        ),
    );
    ir.update_attr(op, "case_values", pack_cases(ir.ty(flag), cases));
    op
}

fn pack_cases(ty: Type, cases: &[Attr]) -> Option<Attr> {
    if cases.is_empty() {
        return None;
    }
    Attr::dense(Type::vector(&[cases.len() as i64], ty), cases)
}

fn parse_switch(p: &mut Parser, state: &mut OpState) -> Result {
    let flag = p.operand()?;
    p.expect(Token::Colon)?;
    let loc = p.loc();
    let ty = p.ty()?;
    if !ty.is_int() {
        return Err(p.op_error(
            loc,
            format_args!(
                "invalid kind of type specified: expected builtin.integer, but found '{ty}'"
            ),
        ));
    }
    state.operands.push(p.resolve(flag, ty)?);
    p.expect(Token::Comma)?;
    p.expect(Token::LeftSquare)?;
    p.expect_keyword("default")?;
    let mut cases = Vec::new();
    let mut sizes = Vec::new();
    loop {
        p.expect(Token::Colon)?;
        sizes.push(p.edge(state)?);
        if !p.eat(Token::Comma) {
            break;
        }
        cases.push(Attr::int(ty, p.integer::<i128>()? as i64));
    }
    p.expect(Token::RightSquare)?;
    if let Some(values) = pack_cases(ty, &cases) {
        state.set_attr("case_values", values);
    }
    state.set_attr(
        CASE_SIZES,
        Attr::dense_array(Type::I32, sizes[1..].iter().map(|&size| size as i64)),
    );
    p.op_attrs(state)?;
    state.set_segments([1, sizes[0], sizes[1..].iter().sum()]);
    Ok(())
}

fn print_switch(p: &mut Printer, op: OpRef) {
    let cases = case_values(op);
    p.str(" ").typed_values(&op.operands()[..1]).str(", [");
    p.newline().str("  default: ").edge(op, 0);
    for (index, case) in cases.iter().enumerate() {
        p.str(",").newline().str("  ");
        match case.as_u64() {
            Some(value) => p.int(value),
            None => p.attr_without_type(*case),
        };
        p.str(": ").edge(op, index + 1);
    }
    if !cases.is_empty() {
        p.newline();
    }
    p.str("]").op_attrs(op, &["case_values", CASE_SIZES]);
}

fn verify_weights(op: OpRef) -> Result {
    let Some(weights) = CondBranchOp::new(op)
        .weights()
        .filter(|weights| weights.ints().len() > 0)
    else {
        return Ok(());
    };
    match weights.ints().len() {
        2 if weights.ints().all(|weight| weight == 0) => {
            Err(op.plain_error("branch weights cannot all be zero"))
        }
        2 => Ok(()),
        count => Err(op.plain_error(format!(
            "expects number of branch weights to match number of successors: {count} vs 2"
        ))),
    }
}

fn verify_switch(op: OpRef) -> Result {
    let sizes = op.required(CASE_SIZES).ints();
    ensure!(
        op,
        sizes.clone().all(|size| size >= 0),
        "'{CASE_SIZES}' attribute cannot have negative elements"
    );
    let count = SwitchOp::new(op).case_operands().len() as i64;
    let total = sizes.clone().sum::<i64>();
    ensure!(
        op,
        count == total,
        "caseOperands count ({count}) does not match with the total size ({total}) specified in attribute '{CASE_SIZES}'"
    );
    let flag = op.operand_type(0);
    let values = SwitchOp::new(op).case_values().and_then(Attr::ty);
    let case = values.and_then(Type::element).unwrap_or(flag);
    ensure!(
        op,
        flag == case,
        "'flag' type ('{flag}') should match case value type ('{case}')"
    );
    let cases = values.and_then(Type::element_count).unwrap_or(0);
    let targets = op.successors().len() - 1;
    ensure!(
        op,
        cases == targets as u64,
        "number of case values ({cases}) should match number of case destinations ({targets})"
    );
    ensure!(
        op,
        sizes.len() == targets,
        "'{CASE_SIZES}' must have {targets} elements, one for each case"
    );
    Ok(())
}

spv_ir::view! {
    /// A check at run time.
    pub AssertOp for Assert { condition "arg": Value, message "msg": &'static [u8] }
    /// A branch with two ways.
    pub CondBranchOp for CondBranch {
        condition: Value,
        true_dest: Block,
        false_dest: Block,
        true_operands "trueDestOperands": [Value],
        false_operands "falseDestOperands": [Value],
        weights "branch_weights": Option<Attr>,
    }
    /// A branch by number. [`case_values`] and [`edges`] have its cases.
    pub SwitchOp for Switch { case_values: Option<Attr>,
        case_operands: [Value], flag: Value, default_dest "defaultDestination": Block }
}
