//! The parser and the printer of MLIR text, and the reader and the writer of its [`bytecode`].
//!
//! An op's custom form is either a template, which [`mod@format`] describes, or a [`Syntax`]: a function over
//! [`Parser`] and one over [`Printer`]. This crate names no dialect but `builtin`.

#![warn(missing_docs)]

mod branch;
pub mod bytecode;
mod custom;
pub mod format;
mod lexer;
mod parser;
mod printer;
mod release;
mod rules;

pub use custom::Syntax;
pub use lexer::Token;
pub use parser::{
    Argument, DialectSyntax, Evidence, OpState, Operand, Operands, ParseOptions, Parser, Signature,
    Types, parse, parse_with_evidence,
};
pub use printer::{PrintOptions, Printer, RegionStyle, print, print_to_string};
pub use release::{Release, Unlocated};
pub use spv_ir::did_you_mean;
