//! Analyses that several passes share. Each is a snapshot. Dominance is [`spv_ir::Dominators`], and the alias query
//! [`spv_ir::Ir::may_alias`].

mod calls;
mod integers;

pub use calls::CallGraph;
pub use integers::Integers;
