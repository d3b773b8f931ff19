//! The part of the `llvm` dialect that SPIR-V converts to.

mod aggregates;
mod arithmetic;
mod branches;
mod enums;
mod memory;
mod symbols;
mod types;

pub use aggregates::*;
pub use arithmetic::*;
pub use branches::*;
pub use enums::*;
pub use memory::*;
use spv_ir::constraint::{UNIT_ATTR, prop};
use spv_ir::{Dialect, Prop, Result, Type};
use spv_syntax::{DialectSyntax, Parser, Token};
pub use symbols::*;
pub use types::*;

/// The `llvm` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[
        aggregates::OPS,
        arithmetic::OPS,
        branches::OPS,
        memory::OPS,
        symbols::OPS,
    ],
    enums: &[&FAST_MATH, &LINKAGE, &CALLING_CONVENTION, &TAIL_CALL],
    syntax: Some(&DialectSyntax {
        parse_type,
        parse_attr: |_, _| Ok(None),
    }),
    materialize: |ir, value, ty| Some(ir.create_with(Constant, &[], ty, &[("value", value)])),
    may_inline: |_| false,
    ..Dialect::named("llvm")
};

const fn flag(name: &'static str) -> Prop {
    prop(name, UNIT_ATTR).optional()
}

/// Reads `: (inputs) -> results`.
fn colon_signature(p: &mut Parser) -> Result<(&'static [Type], &'static [Type])> {
    let loc = p.loc();
    p.colon_type()?
        .signature()
        .ok_or_else(|| p.op_error(loc, "expected trailing function type"))
}
