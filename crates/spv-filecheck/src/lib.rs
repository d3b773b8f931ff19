//! Checks text against CHECK directives, as LLVM's FileCheck does.
