//! The places where the parser and the printer give way to the syntax of an older release.

use spv_ir::{Attr, NamedAttr, OldText, Op, OpKind, OpRef, Result, Type};

use crate::{OpState, Parser, Printer};

/// An older syntax for the same IR. Nothing here is asked unless the options name one.
pub trait OldSyntax: OldText {
    /// Reads what follows the names of an op's results. `None` is an op that the IR has no need of.
    fn parse_op(&self, p: &mut Parser, is_named: bool) -> Result<Option<Op>>;

    /// The op that `name` meant, if it has another name now. The error says why nothing takes its place.
    fn find_op(&self, name: &str) -> std::result::Result<Option<OpKind>, String>;

    /// Brings an op that has been read up to date, before it is created.
    fn upgrade_op(&self, p: &mut Parser, state: &mut OpState);

    /// Reads a type that is no scalar or function. `modern` reads it in today's syntax.
    fn parse_type<'s>(
        &self,
        p: &mut Parser<'s>,
        modern: fn(&mut Parser<'s>) -> Result<Type>,
    ) -> Result<Type>;

    /// The reader of the attribute that comes next, if that has an old spelling.
    fn attr_parser(&self, spelling: &str) -> Option<fn(&mut Parser) -> Result<Attr>>;

    /// Brings an entry of a dictionary up to date.
    fn upgrade_entry(&self, entry: NamedAttr<'static>) -> NamedAttr<'static>;

    /// Today's name for a case of an enum.
    fn modern_case(&self, name: &str) -> Option<String>;

    /// Prints what follows the names of an op's results.
    fn print_op(&self, p: &mut Printer, op: OpRef, generic: bool);
}
