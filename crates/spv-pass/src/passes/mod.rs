//! The passes that work on any dialect.

mod canonicalize;
mod cse;
pub(crate) mod equivalence;
pub(crate) mod inline;
mod licm;
mod mem2reg;
pub(crate) mod merge_blocks;
mod reconcile_casts;
mod remove_dead_values;
mod sccp;
mod strip_debuginfo;
mod symbol_dce;

use crate::PassDef;

/// The passes of this crate.
pub static PASSES: &[&PassDef] = &[
    &canonicalize::PASS,
    &cse::PASS,
    &inline::PASS,
    &licm::PASS,
    &mem2reg::PASS,
    &reconcile_casts::PASS,
    &remove_dead_values::PASS,
    &sccp::PASS,
    &strip_debuginfo::PASS,
    &symbol_dce::PASS,
];
