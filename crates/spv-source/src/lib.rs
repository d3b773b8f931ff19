//! The dialects that kernels are written in.
