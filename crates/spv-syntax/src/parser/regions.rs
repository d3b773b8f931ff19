//! Regions, blocks and the names of blocks.

use rustc_hash::FxHashMap;
use spv_ir::{Block, Error, Loc, OpKind, Position, Region, Result, Traits, Values};

use super::{Argument, OpState, Parser};
use crate::Token;

/// The blocks that one region names, each with the offset of its first use until it is defined.
pub(super) type BlockScope<'s> = FxHashMap<&'s str, (Block, Option<usize>)>;

impl<'s> Parser<'s> {
    /// Reads `{ ... }` as the op's next region. `args` are the entry block's arguments, if the op has named them.
    pub fn region(&mut self, state: &mut OpState, args: &[Argument<'s>]) -> Result<Region> {
        let region = self.empty_region(state);
        self.expect_or(Token::LeftBrace, "expected '{' to begin a region")?;
        if !args.is_empty() || !self.at(Token::RightBrace) {
            let position = self.ir.position();
            let custom_op = self.custom_op.take();
            self.nested(|p| p.scoped(|p| p.region_body(region, args)))?;
            self.ir.set_position(position);
            self.custom_op = custom_op;
        }
        self.bump();
        Ok(region)
    }

    /// Gives the op a next region that has no blocks.
    pub fn empty_region(&mut self, state: &mut OpState) -> Region {
        let region = self.ir.new_region();
        state.regions.push(region);
        region
    }

    /// The last block of `region`, which gets one if it has none.
    pub fn ensure_block(&mut self, region: Region) -> Block {
        self.ir
            .last_block(region)
            .unwrap_or_else(|| self.ir.add_block(region, &[]))
    }

    /// Ends `region` with a bare `terminator`, unless it ends in a terminator already.
    pub fn ensure_terminator(&mut self, region: Region, terminator: OpKind, loc: Loc) {
        let block = self.ensure_block(region);
        if !self
            .ir
            .last_op(block)
            .is_some_and(|last| last.has(Traits::TERMINATOR))
        {
            self.ir.set_current_loc(loc);
            self.ir.at(Position::End(block), |ir| {
                ir.create_op(terminator, &[], &[], &[])
            });
        }
    }

    /// Runs `parse` with a scope of its own for the names of values and blocks.
    pub(super) fn scoped(&mut self, parse: impl FnOnce(&mut Self) -> Result) -> Result {
        let scope = self.values.open_scope();
        self.blocks.push(BlockScope::default());
        parse(self)?;
        self.values.close_scope(scope);
        let mut undefined: Vec<_> = self
            .blocks
            .pop()
            .into_iter()
            .flatten()
            .filter_map(|(_, (_, used))| used)
            .collect();
        undefined.sort_unstable();
        Error::collect(
            undefined
                .into_iter()
                .map(|used| Err(Error::new(Loc::at(used), "reference to an undefined block"))),
        )
    }

    fn region_body(&mut self, region: Region, args: &[Argument<'s>]) -> Result {
        if !self.at(Token::BlockName) {
            let entry = self.ir.add_block(region, &[]);
            for arg in args {
                self.check_unused_name(arg.name)?;
                self.define_argument(entry, arg)?;
            }
            self.block_body(entry)?;
        } else if !args.is_empty() {
            return Err(self.error("invalid block name in region with named arguments"));
        }
        while !self.at(Token::RightBrace) {
            let block = self.block_header(region)?;
            self.block_body(block)?;
        }
        Ok(())
    }

    fn define_argument(&mut self, block: Block, arg: &Argument<'s>) -> Result {
        let value = self
            .ir
            .add_arg(block, arg.ty, arg.loc.unwrap_or(arg.name.loc));
        self.define(arg.name, value, 1)
    }

    fn block_header(&mut self, region: Region) -> Result<Block> {
        let loc = self.loc();
        let name = self.spelling();
        let block = self.successor()?;
        let first_use = self
            .blocks
            .last_mut()
            .and_then(|scope| scope.get_mut(name)?.1.take());
        if first_use.is_none() {
            return Err(self.error_at(loc, format_args!("redefinition of block '{name}'")));
        }
        self.ir.move_block(block, region, None);
        if self.at(Token::LeftParen) {
            self.delimited(Token::LeftParen, "", |p| {
                let name = p.value_name()?;
                p.expect_or(Token::Colon, "expected ':' and type for SSA operand")?;
                let arg = Argument {
                    name,
                    ty: p.ty()?,
                    attrs: None,
                    loc: p.optional_trailing_loc()?,
                };
                p.define_argument(block, &arg)
            })?;
        }
        self.expect_or(Token::Colon, "expected ':' after block name")?;
        Ok(block)
    }

    #[inline(never)]
    fn block_body(&mut self, block: Block) -> Result {
        self.ir.set_position(Position::End(block));

        while !self.at(Token::BlockName) && !self.at(Token::RightBrace) {
            self.operation()?;
        }
        Ok(())
    }

    /// Reads `^name`.
    pub fn successor(&mut self) -> Result<Block> {
        let offset = self.offset();
        let name = self.spelling();
        self.expect_or(Token::BlockName, "expected block name")?;
        let scope = self.blocks.last_mut().expect("ops are read within a scope");
        Ok(scope
            .entry(name)
            .or_insert_with(|| (self.ir.new_block(), Some(offset)))
            .0)
    }

    /// Reads `^name` or `^name(%a, %b : t, u)` as the op's next successor, and returns the values passed.
    pub(crate) fn successor_with_operands(&mut self, state: &mut OpState) -> Result<Values> {
        state.successors.push(self.successor()?);
        let mut values = Values::new();
        if self.eat(Token::LeftParen) {
            self.typed_operands(&mut values)?;
            self.expect(Token::RightParen)?;
        }
        Ok(values)
    }
}
