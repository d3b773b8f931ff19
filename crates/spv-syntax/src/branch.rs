//! The parts of custom forms that the branches of several dialects share.

use spv_ir::{Attr, OpRef, Result, Type};

use crate::{OpState, Parser, Printer, Syntax, Token};

impl Syntax {
    /// `%condition weights([1, 3]), ^yes(%a : t), ^no {attrs}`
    pub const CONDITIONAL_BRANCH: Self = Self::new(parse_conditional, print_conditional);
}

impl Parser<'_> {
    /// Reads a successor, adds the values passed to it to the op's operands, and returns how many those are.
    pub fn edge(&mut self, state: &mut OpState) -> Result<usize> {
        let passed = self.successor_with_operands(state)?;
        state.operands.extend_from_slice(&passed);
        Ok(passed.len())
    }
}

impl Printer<'_> {
    /// Prints successor `index` of `op`, with the values passed to it.
    pub fn edge(&mut self, op: OpRef, index: usize) -> &mut Self {
        self.successor_with_operands(op.successors()[index], op.successor_operands(index))
    }
}

fn parse_conditional(p: &mut Parser, state: &mut OpState) -> Result {
    let condition = p.operand()?;
    if p.eat_keyword("weights") {
        p.expect(Token::LeftParen)?;
        let weights = p.list(Token::LeftSquare, |p| p.integer::<i32>().map(i64::from))?;
        state.set_attr("branch_weights", Attr::dense_array(Type::I32, weights));
        p.expect(Token::RightParen)?;
    }
    let mut sizes = [1; 3];
    for size in &mut sizes[1..] {
        p.expect(Token::Comma)?;
        *size = p.edge(state)?;
    }
    p.op_attrs(state)?;
    state.set_segments(sizes);
    state.operands.insert(0, p.resolve(condition, Type::I1)?);
    Ok(())
}

fn print_conditional(p: &mut Printer, op: OpRef) {
    p.str(" ").value(op.operand(0));
    if let Some(weights) = op.attr("branch_weights") {
        p.str(" weights([")
            .list(weights.ints(), Printer::int)
            .str("])");
    }
    p.str(", ")
        .edge(op, 0)
        .str(", ")
        .edge(op, 1)
        .op_attrs(op, &["branch_weights"]);
}
