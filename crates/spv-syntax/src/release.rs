//! The places where the readers and the writers give way to another release of LLVM.

use spv_ir::{Attr, Ir, NamedAttr, OldText, Op, OpKind, OpRef, Result, Type};

use crate::bytecode::PropertySlot;
use crate::{OpState, Parser, Printer};

/// The outcome of a step that knows no location.
pub type Unlocated<T = ()> = std::result::Result<T, String>;

/// How another release spells the same IR. For text, nothing here is asked unless the options name one.
pub trait Release: OldText {
    /// Reads what follows the names of an op's results. `None` is an op that the IR has no need of.
    fn parse_op(&self, p: &mut Parser, is_named: bool) -> Result<Option<Op>>;

    /// The op that `name` means there, unless it is today's. The error says why nothing takes its place.
    fn find_op(&self, ir: &Ir, name: &str) -> Unlocated<Option<OpKind>>;

    /// Whether `name` is a terminator that the IR has no need of.
    fn is_dropped(&self, name: &str) -> bool;

    /// Gives an op that was written in generic form as `name` its `properties`.
    fn read_generic(
        &self,
        state: &mut OpState,
        name: &str,
        properties: Option<&'static [NamedAttr<'static>]>,
    ) -> Unlocated;

    /// Puts an op that has been read in any form in today's terms, before it is created.
    fn upgrade_op(&self, ir: &mut Ir, state: &mut OpState) -> Unlocated;

    /// The ways in which bytecode may lay out the properties of `kind`, the likeliest first.
    fn property_layouts(&self, kind: OpKind) -> Vec<Vec<PropertySlot>>;

    /// Reads a type that is no scalar or function. `modern` reads it in today's syntax.
    fn parse_type<'s>(
        &self,
        p: &mut Parser<'s>,
        modern: fn(&mut Parser<'s>) -> Result<Type>,
    ) -> Result<Type>;

    /// The reader of the attribute that comes next, if that is spelled otherwise than today.
    fn attr_parser(&self, p: &Parser) -> Option<fn(&mut Parser) -> Result<Attr>>;

    /// Puts an entry of a dictionary in today's terms.
    fn upgrade_entry(&self, entry: NamedAttr<'static>) -> NamedAttr<'static>;

    /// Today's name for a case of an enum.
    fn modern_case(&self, name: &str) -> Option<String>;

    /// Prints what follows the names of an op's results.
    fn print_op(&self, p: &mut Printer, op: OpRef, generic: bool);
}
