//! The parser and the printer of MLIR text.
//!
//! An op's custom form is either a template, which [`mod@format`] describes, or a [`Syntax`]: a function over
//! [`Parser`] and one over [`Printer`]. This crate names no dialect but `builtin`.

mod branch;
mod custom;
pub mod format;
mod lexer;
mod old;
mod parser;
mod printer;

pub use custom::Syntax;
pub use lexer::Token;
pub use old::OldSyntax;
pub use parser::{
    Argument, DialectSyntax, OpState, Operand, Operands, ParseOptions, Parser, Signature, Types,
    parse,
};
pub use printer::{PrintOptions, Printer, RegionStyle, print, print_to_string};
pub use spv_ir::did_you_mean;
