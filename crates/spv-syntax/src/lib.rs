//! The parser and the printer of MLIR text.
