//! The ops of affine: their maps and sets become index arithmetic.

use spv_ir::{AffineExpr, AffineKind, AffineOp};
use spv_source::affine::{self, Application};

use super::Translator;
use crate::code::Reg;
use crate::scalar::{self, Operation};
use crate::value::Fallible;

impl Translator<'_, '_> {
    pub(super) fn affine(&mut self, name: &str, results: &[Reg]) -> Fallible {
        let op = self.op;
        let index = self.index_format();
        if name == "for" {
            let [lower, upper] = Application::bounds(op);
            let lower = self.extremum("maxs", &lower)?;
            let upper = self.extremum("mins", &upper)?;
            let step = self.index_constant(affine::ForOp::new(op).step());
            let initial = self.operands(affine::ForOp::new(op).inits());
            return self.for_loop([lower, upper, step], index, true, &initial, results);
        }
        match name {
            "parallel" => return self.affine_parallel(results),
            "linearize_index" => return self.linearize(results[0]),
            "delinearize_index" => {
                let index = affine::DelinearizeOp::new(op).index();
                return self.delinearize(self.operand(index), results);
            }
            "prefetch" => return Ok(()),
            _ => {}
        }
        let application = Application::of(op);
        match name {
            "apply" | "min" | "max" => {
                let value =
                    self.extremum(if name == "min" { "mins" } else { "maxs" }, &application)?;
                self.assign(results, &[value])
            }
            "if" => {
                let set = affine::IfOp::new(op).condition();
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
                let access = affine::AccessOp::new(op);
                self.access(access.memref(), indices, access.value())
            }
        }
    }

    /// The entries of the op's basis that follow the first of `count` digits.
    fn radices(&mut self, count: usize) -> Fallible<Vec<Reg>> {
        let basis = spv_source::affine::basis(self.op);
        self.mixed(&basis[basis.len() - count.saturating_sub(1)..])
    }

    /// Affine arithmetic is on the integers, so an index that wraps gives a wrong result.
    fn exact(&self, name: &str) -> Fallible<Operation> {
        let index = self.index_format();
        scalar::without_overflow(name, index, index).map_or_else(|| scalar::named(name, index), Ok)
    }

    fn linearize(&mut self, result: Reg) -> Fallible {
        let digits = self.group("multi_index")?;
        let mut sum = digits.first().copied().unwrap_or_else(|| self.constant(0));
        for (radix, &digit) in self
            .radices(digits.len())?
            .into_iter()
            .zip(digits.iter().skip(1))
        {
            let shifted = self.compute(self.exact("mul")?, sum, radix)?;
            sum = self.compute(self.exact("add")?, shifted, digit)?;
        }
        self.assign(&[result], &[sum])
    }

    fn delinearize(&mut self, mut rest: Reg, digits: &[Reg]) -> Fallible {
        let index = self.index_format();
        for (radix, &digit) in self
            .radices(digits.len())?
            .into_iter()
            .rev()
            .zip(digits.iter().rev())
        {
            self.map(scalar::named("mod", index)?, &[rest, radix], digit)?;
            rest = self.compute(scalar::named("floordivs", index)?, rest, radix)?;
        }
        self.assign(&digits[..digits.len().min(1)], &[rest])
    }

    pub(super) fn extremum(&mut self, name: &str, application: &Application) -> Fallible<Reg> {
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
            AffineKind::Constant(number) => self.exact_constant(number),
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
                self.compute(self.exact(name)?, left, right)
            }
        }
    }
}
