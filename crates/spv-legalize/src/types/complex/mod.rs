//! A complex number as its two parts.

mod functions;

use smallvec::smallvec;
use spv_ir::{Attr, Ir, Op, OpKind, Result, Type, TypeKind, Values};
use spv_source::{complex, memref};

use functions::{ARITHMETIC, FUNCTIONS, Function};

use super::{join_scalars, regroup_bits, scalars_of, split_scalars};
use crate::expander::expand;
use crate::{Code, Expansion, Types, unsupported};

/// Replaces every complex number within `root`. One in memory is loaded and stored whole.
pub fn split_complex(ir: &mut Ir, root: Op) -> Result {
    expand(ir, root, &mut Parts)
}

struct Parts;

impl Expansion for Parts {
    #[inline]
    fn parts(&self, ty: Type) -> Option<Types> {
        match *ty.kind() {
            TypeKind::Complex(part) => Some(smallvec![part; 2]),
            _ => None,
        }
    }

    fn rewrite(&mut self, c: &Code, op: Op, operands: &[Values]) -> Result<Values> {
        let kind = c.ir().op(op).kind();
        let find =
            |table: &[(OpKind, Function)]| table.iter().find(|row| row.0 == kind).map(|row| row.1);
        if kind == complex::Constant {
            let parts = c
                .attr(op, "value")
                .and_then(Attr::as_array)
                .unwrap_or_default();
            return Ok(parts.iter().map(|&part| c.constant(part)).collect());
        }
        let Some(first) = operands.first() else {
            return Err(unsupported(c, op, "split its complex numbers"));
        };
        Ok(match kind {
            _ if let Some(function) = find(ARITHMETIC) => {
                apply(c, op, function, operands, c.ty(first[0]))
            }
            _ if let Some(function) = find(FUNCTIONS) => {
                let part = c.ty(first[0]);
                apply(
                    c,
                    op,
                    function,
                    operands,
                    if part.bits() < Some(32) {
                        Type::F32
                    } else {
                        part
                    },
                )
            }
            _ if kind == complex::Bitcast => {
                regroup_bits(c, first, scalars_of(c.result_type(op)).0)
            }
            _ if kind == complex::Create => operands.concat().into(),
            _ if kind == complex::Re => smallvec![first[0]],
            _ if kind == complex::Im => smallvec![first[1]],
            _ if kind == memref::Load => {
                let load = c.like(op, &operands.concat(), &[c.result_type(op)]);
                split_scalars(c, c.results(load)[0])
            }
            _ if kind == memref::Store => {
                let whole = join_scalars(c, first, c.operand_type(op, 0));
                c.like(op, &[&[whole][..], &operands[1..].concat()].concat(), &[]);
                Values::new()
            }
            _ => return Err(unsupported(c, op, "split its complex numbers")),
        })
    }
}

/// Builds `function` of `operands` in the type `working`, with the fastmath flags of `op`.
fn apply(c: &Code, op: Op, function: Function, operands: &[Values], working: Type) -> Values {
    let (scalar, count) = scalars_of(c.result_type(op));
    let start = c.ir().now();
    let results = {
        let mut ir = c.edit();
        let code = Code::new(&mut ir);
        let number = |parts: &Values| match parts[..] {
            [re, im] => [re, im].map(|part| code.val(part).reformat(working)),
            _ => [
                code.val(parts[0]).to_float(working, true),
                code.float(working, 0.0),
            ],
        };
        let lhs = number(&operands[0]);
        let parts = function(lhs, operands.get(1).map_or(lhs, number));
        Values::from_iter(
            parts[..count]
                .iter()
                .map(|part| part.reformat(scalar).value),
        )
    };
    if let Some(flags) = c.attr(op, "fastmath") {
        let mut ir = c.edit();
        for new in ir.created_since(start) {
            if !ir.op(new).is_erased() && ir.op(new).kind().find_prop("fastmath").is_some() {
                ir.set_attr(new, "fastmath", flags);
            }
        }
    }
    results
}
