//! The ops of affine: their maps and sets become index arithmetic.

use spv_ir::{AffineExpr, AffineKind, AffineOp, IntegerSet};
use spv_source::affine::Application;

use super::{Translator, cannot_run};
use crate::code::Reg;
use crate::scalar;
use crate::value::Fallible;

impl Translator<'_, '_> {
    pub(super) fn affine(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        let op = self.op;
        let index = self.index_format();
        if name == "for" {
            let [lower, upper] = Application::bounds(op);
            let lower = self.extremum("maxs", &lower)?;
            let upper = self.extremum("mins", &upper)?;
            let step = self.index_constant(op.required("step").as_i64().unwrap_or(1));
            let initial = self.group("inits")?;
            return self.for_loop([lower, upper, step], index, true, &initial, results);
        }
        let application = Application::of(op);
        match name {
            "apply" | "min" | "max" => {
                let value =
                    self.extremum(if name == "min" { "mins" } else { "maxs" }, &application)?;
                self.assign(results, &[value])
            }
            "if" => {
                let set = op
                    .required("condition")
                    .get::<IntegerSet>()
                    .map_or_else(cannot_run, Ok)?;
                let zero = self.constant(0);
                let mut all = self.constant(1);
                for (side, &is_equality) in
                    self.apply(&application)?.into_iter().zip(&set.is_equality)
                {
                    let holds = self.compute(
                        scalar::comparison(if is_equality { "eq" } else { "sge" }, index),
                        side,
                        zero,
                    )?;
                    all = self.compute(scalar::named("and", index)?, all, holds)?;
                }
                self.choose_region(all, &[0], results)
            }
            _ => {
                let indices = self.apply(&application)?;
                self.access(indices, operands, results)
            }
        }
    }

    fn extremum(&mut self, name: &str, application: &Application) -> Fallible<Reg> {
        let values = self.apply(application)?;
        let (&first, rest) = values.split_first().ok_or("has a map without results")?;
        rest.iter().try_fold(first, |best, &value| {
            self.compute(scalar::named(name, self.index_format())?, best, value)
        })
    }

    fn apply(&mut self, application: &Application) -> Fallible<Vec<Reg>> {
        application
            .map
            .results
            .iter()
            .map(|&expr| self.expression(expr, application))
            .collect()
    }

    fn expression(&mut self, expr: AffineExpr, application: &Application) -> Fallible<Reg> {
        match expr.kind() {
            AffineKind::Constant(number) => Ok(self.index_constant(number)),
            AffineKind::Dim(at) => self.reg(application.dims()[at]),
            AffineKind::Symbol(at) => self.reg(application.symbols()[at]),
            AffineKind::Binary(op, left, right) => {
                let name = match op {
                    AffineOp::Add => "add",
                    AffineOp::Mul => "mul",
                    AffineOp::Mod => "mod",
                    AffineOp::FloorDiv => "floordivs",
                    AffineOp::CeilDiv => "ceildivs",
                };
                let left = self.expression(left, application)?;
                let right = self.expression(right, application)?;
                self.compute(scalar::named(name, self.index_format())?, left, right)
            }
        }
    }
}
