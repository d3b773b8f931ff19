//! A complex number as its two parts.

use smallvec::smallvec;
use spv_ir::{Attr, Ir, Op, Result, Type, TypeKind, Values};
use spv_source::{complex, memref};

use super::{join_scalars, split_scalars};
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
        Ok(match kind {
            _ if kind == complex::Constant => {
                let parts = c.attr(op, "value").and_then(Attr::as_array);
                parts
                    .unwrap_or_default()
                    .iter()
                    .map(|&part| c.constant(part))
                    .collect()
            }
            _ if kind == complex::Create => operands.concat().into(),
            _ if kind == complex::Re => smallvec![operands[0][0]],
            _ if kind == complex::Im => smallvec![operands[0][1]],
            _ if kind == memref::Load => {
                let load = c.like(op, &operands.concat(), &[c.result_type(op)]);
                split_scalars(c, c.results(load)[0])
            }
            _ if kind == memref::Store => {
                let whole = join_scalars(c, &operands[0], c.operand_type(op, 0));
                c.like(op, &[&[whole][..], &operands[1..].concat()].concat(), &[]);
                Values::new()
            }
            _ => return Err(unsupported(c, op, "split its complex numbers")),
        })
    }
}
