//! The text of affine expressions, maps and sets.

use super::{AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet};
use crate::{Custom, Part, Writer};

/// Writes a dimension or a symbol.
type WriteInput<'a> = &'a mut dyn FnMut(&mut Writer, AffineKind);

pub(super) fn write_position(w: &mut Writer, input: AffineKind) {
    match input {
        AffineKind::Dim(position) => w.str("d").int(position),
        AffineKind::Symbol(position) => w.str("s").int(position),
        _ => w,
    };
}

impl Writer {
    /// Writes an expression. `input` writes its dimensions and symbols.
    pub fn affine_expr(&mut self, expr: AffineExpr, input: WriteInput) -> &mut Self {
        match expr.kind() {
            AffineKind::Constant(value) => self.int(value),
            AffineKind::Binary(AffineOp::Add, left, right) => {
                self.affine_expr(left, input).next_term(right, input)
            }
            AffineKind::Binary(AffineOp::Mul, left, right) if right.as_constant() == Some(-1) => {
                self.str("-").affine_operand(left, input)
            }
            AffineKind::Binary(op, left, right) => self
                .affine_operand(left, input)
                .str(" ")
                .str(op.spelling())
                .str(" ")
                .affine_operand(right, input),
            leaf => {
                input(self, leaf);
                self
            }
        }
    }

    fn affine_operand(&mut self, expr: AffineExpr, input: WriteInput) -> &mut Self {
        let (open, close) = if matches!(expr.kind(), AffineKind::Binary(..)) {
            ("(", ")")
        } else {
            ("", "")
        };
        self.str(open).affine_expr(expr, input).str(close)
    }

    /// Writes ` + term`, or a subtraction if the term is negative.
    fn next_term(&mut self, term: AffineExpr, input: WriteInput) -> &mut Self {
        const LEAST_NEGATABLE: i64 = -i64::MAX;
        match (term.with_constant(AffineOp::Mul), term.as_constant()) {
            (Some((negated, -1)), _) if negated.operands_of(AffineOp::Add).is_none() => {
                self.str(" - ").affine_expr(negated, input)
            }
            (Some((negated, -1)), _) => self.str(" - ").affine_operand(negated, input),
            (Some((scaled, factor @ LEAST_NEGATABLE..0)), _) => self
                .str(" - ")
                .affine_operand(scaled, input)
                .str(" * ")
                .int(-factor),
            (_, Some(value @ LEAST_NEGATABLE..0)) => self.str(" - ").int(-value),
            _ => self.str(" + ").affine_expr(term, input),
        }
    }

    fn affine_inputs(&mut self, map: &AffineMap) -> &mut Self {
        self.str("(")
            .list(0..map.dims, |w, position| w.str("d").int(position))
            .str(")");
        if map.symbols > 0 {
            self.str("[")
                .list(0..map.symbols, |w, position| w.str("s").int(position))
                .str("]");
        }
        self
    }
}

impl Custom for AffineMap {
    fn write(&self, w: &mut Writer) {
        w.str("affine_map<").affine_inputs(self).str(" -> (");
        w.list(&self.results, |w, &result| {
            w.affine_expr(result, &mut write_position)
        })
        .str(")>");
    }

    fn parts(&self, visit: &mut dyn FnMut(Part)) {
        for result in &self.results {
            visit(result.part());
        }
    }

    fn alias(&self) -> Option<&'static str> {
        Some("map")
    }
}

impl Custom for IntegerSet {
    fn write(&self, w: &mut Writer) {
        w.str("affine_set<").affine_inputs(&self.sides).str(" : (");
        w.list(
            self.sides.results.iter().zip(&self.is_equality),
            |w, (&side, &is_equality)| {
                w.affine_expr(side, &mut write_position)
                    .str(if is_equality { " == 0" } else { " >= 0" })
            },
        );
        w.str(")>");
    }

    fn parts(&self, visit: &mut dyn FnMut(Part)) {
        self.sides.parts(visit);
    }

    fn alias(&self) -> Option<&'static str> {
        Some("set")
    }
}
