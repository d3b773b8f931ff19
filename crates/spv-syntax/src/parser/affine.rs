//! Reading affine maps and integer sets, and the affine expressions of SSA values that affine ops hold.

use rustc_hash::FxHashMap;
use spv_ir::{AffineExpr, AffineMap, AffineOp, Attr, IntegerSet, Loc, Result};

use super::{Operand, Parser};
use crate::Token;

/// The names that an expression may use.
#[derive(Default)]
struct Inputs<'s> {
    names: FxHashMap<&'s str, AffineExpr>,
    /// Where SSA values may stand for themselves: those met as dimensions, and those met as symbols.
    values: Option<[Vec<Operand<'s>>; 2]>,
}

impl<'s> Parser<'s> {
    /// Reads `[%i + 1, symbol(%n)]`. Returns its map and the operands of that: dimensions, then symbols.
    pub fn affine_map_of_values(&mut self) -> Result<(AffineMap, Vec<Operand<'s>>)> {
        self.affine_exprs_of_values(Some(Token::LeftSquare))
    }

    /// As [`Self::affine_map_of_values`], for a list that starts with `open`, or else for one bare expression.
    pub fn affine_exprs_of_values(
        &mut self,
        open: Option<Token>,
    ) -> Result<(AffineMap, Vec<Operand<'s>>)> {
        let mut inputs = Inputs {
            values: Some(Default::default()),
            ..Inputs::default()
        };
        let mut results = Vec::new();
        let mut item = |p: &mut Self| p.affine_sum(&mut inputs).map(|expr| results.push(expr));
        match open {
            Some(open) => self.delimited(open, " in affine map", item)?,
            None => item(self)?,
        }
        let [dims, symbols] = inputs.values.unwrap_or_default();
        Ok((
            AffineMap {
                dims: dims.len(),
                symbols: symbols.len(),
                results,
            },
            [dims, symbols].concat(),
        ))
    }

    /// Reads `affine_map<...>` or `affine_set<...>`.
    pub(super) fn affine_attr(&mut self) -> Result<Attr> {
        let wants_map = self.bump() == "affine_map";
        let (what, mismatch) = match wants_map {
            true => ("affine map", "expected AffineMap, but got IntegerSet"),
            false => ("integer set", "expected IntegerSet, but got AffineMap"),
        };
        self.expect_or(Token::Less, &format!("expected '<' in {what}"))?;
        let loc = self.loc();
        let attr = self.map_or_set()?;
        self.require(attr.is::<AffineMap>() == wants_map, loc, mismatch)?;
        self.expect_or(Token::Greater, &format!("expected '>' in {what}"))?;
        Ok(attr)
    }

    /// Reads what stands within `affine_map<...>` or `affine_set<...>`.
    pub fn map_or_set(&mut self) -> Result<Attr> {
        let inputs = &mut Inputs::default();
        let dims = self.input_names(
            inputs,
            Token::LeftParen,
            " in dimensional identifier list",
            AffineExpr::dim,
        )?;
        let mut map = AffineMap {
            dims,
            symbols: 0,
            results: Vec::new(),
        };
        if self.at(Token::LeftSquare) {
            map.symbols = self.input_names(
                inputs,
                Token::LeftSquare,
                " in symbol list",
                AffineExpr::symbol,
            )?;
        }
        if self.eat(Token::Arrow) {
            self.delimited(Token::LeftParen, " in affine map range", |p| {
                p.affine_sum(inputs).map(|expr| map.results.push(expr))
            })?;
            return Ok(map.attr());
        }
        self.expect_or(Token::Colon, "expected '->' or ':'")?;
        let mut constraints = Vec::new();
        self.delimited(Token::LeftParen, " in integer set constraint list", |p| {
            p.constraint(inputs).map(|it| constraints.push(it))
        })?;
        if constraints.is_empty() {
            constraints.push((0.into(), true));
        }
        let (results, is_equality) = constraints.into_iter().unzip();
        Ok(Attr::of(IntegerSet {
            sides: AffineMap { results, ..map },
            is_equality,
        }))
    }

    fn input_names(
        &mut self,
        inputs: &mut Inputs<'s>,
        open: Token,
        context: &str,
        input: fn(usize) -> AffineExpr,
    ) -> Result<usize> {
        let before = inputs.names.len();
        self.delimited(open, context, |p| {
            let loc = p.loc();
            let name = p
                .optional_keyword()
                .ok_or_else(|| p.wrong_token("expected bare identifier"))?;
            let is_new = inputs
                .names
                .insert(name, input(inputs.names.len() - before))
                .is_none();
            p.require(
                is_new,
                loc,
                format_args!("redefinition of identifier '{name}'"),
            )
        })?;
        Ok(inputs.names.len() - before)
    }

    /// What must be zero or at least zero, and whether it must be zero.
    fn constraint(&mut self, inputs: &mut Inputs<'s>) -> Result<(AffineExpr, bool)> {
        let left = self.affine_sum(inputs)?;
        let relation = self.peek();
        if !(matches!(relation, Token::Greater | Token::Less | Token::Equal)
            && self.eat(relation)
            && self.eat(Token::Equal))
        {
            return Err(self.error(
                "expected '== affine-expr' or '>= affine-expr' at end of affine constraint",
            ));
        }
        let right = self.affine_sum(inputs)?;
        Ok((
            if relation == Token::Less {
                right - left
            } else {
                left - right
            },
            relation == Token::Equal,
        ))
    }

    fn within_limits(&self, expr: AffineExpr, loc: Loc) -> Result<AffineExpr> {
        expr.part()
            .exceeded_limit()
            .map_or(Ok(expr), |message| Err(self.error_at(loc, message)))
    }

    fn affine_sum(&mut self, inputs: &mut Inputs<'s>) -> Result<AffineExpr> {
        let mut sum = self.affine_product(inputs, false)?;
        while let sign @ (Token::Plus | Token::Minus) = self.peek() {
            let loc = self.loc();
            self.bump();
            let term = self.affine_product(inputs, true)?;
            sum = self.within_limits(
                if sign == Token::Plus {
                    sum + term
                } else {
                    sum - term
                },
                loc,
            )?;
        }
        Ok(sum)
    }

    fn affine_product(&mut self, inputs: &mut Inputs<'s>, follows_op: bool) -> Result<AffineExpr> {
        const OPS: [AffineOp; 4] = [
            AffineOp::Mul,
            AffineOp::Mod,
            AffineOp::FloorDiv,
            AffineOp::CeilDiv,
        ];
        let mut left = self.affine_operand(inputs, follows_op)?;
        while let Some(op) = OPS.into_iter().find(|op| op.spelling() == self.spelling()) {
            let loc = self.loc();
            let name = self.bump();
            let right = self.affine_operand(inputs, true)?;
            if !(right.is_symbolic() || op == AffineOp::Mul && left.is_symbolic()) {
                let culprit = if op == AffineOp::Mul {
                    "at least one of the multiply operands".into()
                } else {
                    format!("right operand of {name}")
                };
                return Err(self.error_at(
                    loc,
                    format_args!(
                        "non-affine expression: {culprit} has to be either a constant or symbolic"
                    ),
                ));
            }
            left = self.within_limits(left.combine(op, right), loc)?;
        }
        Ok(left)
    }

    fn affine_operand(&mut self, inputs: &mut Inputs<'s>, follows_op: bool) -> Result<AffineExpr> {
        let loc = self.loc();
        match self.peek() {
            Token::ValueName => self.affine_value(inputs, false),
            Token::Identifier if self.eat_keyword("symbol") => {
                self.expect_or(Token::LeftParen, "expected '(' at start of SSA symbol")?;
                let symbol = self.affine_value(inputs, true)?;
                self.expect_or(Token::RightParen, "expected ')' at end of SSA symbol")
                    .map(|()| symbol)
            }
            Token::Identifier => {
                let input = *inputs
                    .names
                    .get(self.spelling())
                    .ok_or_else(|| self.wrong_token("use of undeclared identifier"))?;
                self.bump();
                Ok(input)
            }
            Token::Integer => self
                .integer()
                .map(AffineExpr::constant)
                .map_err(|_| self.error_at(loc, "constant too large for index")),
            Token::LeftParen => {
                self.bump();
                self.require(
                    !self.at(Token::RightParen),
                    self.loc(),
                    "no expression inside parentheses",
                )?;
                let inner = self.nested(|p| p.affine_sum(inputs))?;
                self.expect(Token::RightParen).map(|()| inner)
            }
            Token::Minus => {
                self.bump();
                let operand = self.nested(|p| p.affine_operand(inputs, follows_op));
                Ok(-operand
                    .map_err(|cause| self.consequence(cause, "missing operand of negation"))?)
            }
            _ if follows_op => Err(self.error("missing right operand of binary operator")),
            Token::Plus | Token::Star => Err(self.error("missing left operand of binary operator")),
            _ => Err(self.error("expected affine expression")),
        }
    }

    fn affine_value(&mut self, inputs: &mut Inputs<'s>, is_symbol: bool) -> Result<AffineExpr> {
        let Some(values) = &mut inputs.values else {
            return Err(self.wrong_token("unexpected ssa identifier"));
        };
        if !self.at(Token::ValueName) {
            return Err(self.wrong_token("expected ssa identifier"));
        }
        let start = self.start;
        let operand = self.operand()?;
        Ok(*inputs
            .names
            .entry(self.text[start..self.start].trim_ascii_end())
            .or_insert_with(|| {
                let values = &mut values[usize::from(is_symbol)];
                values.push(operand);
                (if is_symbol {
                    AffineExpr::symbol
                } else {
                    AffineExpr::dim
                })(values.len() - 1)
            }))
    }
}
