//! The passes that work on any dialect.

mod canonicalize;
mod cse;
mod equivalence;
mod merge_blocks;
mod reconcile_casts;
mod strip_debuginfo;
mod symbol_dce;

use crate::PassDef;

pub static PASSES: &[&PassDef] =
    &[&canonicalize::PASS, &cse::PASS, &reconcile_casts::PASS, &strip_debuginfo::PASS, &symbol_dce::PASS];
