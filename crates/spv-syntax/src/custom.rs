//! Finding an op's custom form.

use std::any::Any;

use spv_ir::{OpKind, OpRef, Result, builtin};

use crate::format::Format;
use crate::{OpState, Parser, Printer, RegionStyle};

/// A custom form as code. Both functions handle what follows the op's name; the printer writes the first space.
#[derive(Clone, Copy)]
pub struct Syntax {
    parse: fn(&mut Parser, &mut OpState) -> Result,
    print: fn(&mut Printer, OpRef),
}

impl Syntax {
    /// The form that `parse` reads and `print` prints.
    pub const fn new(
        parse: fn(&mut Parser, &mut OpState) -> Result,
        print: fn(&mut Printer, OpRef),
    ) -> Self {
        Self { parse, print }
    }
}

pub(crate) enum CustomForm {
    Format(Format),
    Code(Syntax),
}

impl CustomForm {
    #[inline]
    pub fn of(kind: OpKind) -> Option<&'static Self> {
        kind.compiled_syntax()
            .get_or_init(|| Self::compile(kind))
            .downcast_ref()
    }

    fn compile(kind: OpKind) -> Box<dyn Any + Send + Sync> {
        let code = kind
            .syntax
            .and_then(|syntax| (syntax as &dyn Any).downcast_ref());
        match (kind.format, code) {
            (Some(template), _) => Box::new(Self::Format(Format::new(kind, template))),
            (_, Some(&syntax)) => Box::new(Self::Code(syntax)),
            _ if kind == builtin::Module => {
                Box::new(Self::Code(Syntax::new(parse_module, print_module)))
            }
            _ => Box::new(()),
        }
    }

    #[inline]
    pub fn parse(&self, p: &mut Parser, state: &mut OpState) -> Result {
        match self {
            Self::Format(format) => format.parse(p, state),
            Self::Code(syntax) => (syntax.parse)(p, state),
        }
    }

    #[inline]
    pub fn print(&self, p: &mut Printer, op: OpRef) {
        match self {
            Self::Format(format) => format.print(p, op),
            Self::Code(syntax) => (syntax.print)(p, op),
        }
    }
}

fn parse_module(p: &mut Parser, state: &mut OpState) -> Result {
    if let Some(name) = p.optional_symbol_name() {
        state.set_attr("sym_name", name);
    }
    p.op_attrs_with_keyword(state)?;
    let body = p.region(state, &[])?;
    p.ensure_block(body);
    Ok(())
}

fn print_module(p: &mut Printer, op: OpRef) {
    if let Some(name) = op.symbol_name() {
        p.str(" ").symbol(name);
    }
    p.op_attrs_with_keyword(op, &["sym_name"])
        .str(" ")
        .region(op.region(0), RegionStyle::FULL);
}
