//! Pass pipelines, the two rewrite drivers, and the passes that work on any dialect.
//!
//! - A pass is a static [`PassDef`]; a [`Pipeline`] nests and runs them.
//! - [`greedy`] applies folds and patterns until nothing changes.
//! - [`conversion`] replaces the ops that a target does not allow.
//!
//! This crate names no dialect but `builtin`.

#![warn(missing_docs)]

pub mod analysis;
pub mod conversion;
mod edges;
pub mod fold;
pub mod greedy;
mod options;
mod pass;
mod passes;
mod pipeline;

pub use options::{OptionDef, OptionKind, Options};
pub use pass::{Pass, PassContext, PassDef, Registry, Scope};
pub use passes::PASSES;
pub use passes::equivalence::same_regions;
pub use passes::inline::inline_call;
pub use passes::merge_blocks::merge_blocks;
pub use pipeline::{Observer, Pipeline, Runner};
