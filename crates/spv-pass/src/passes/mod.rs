//! The passes that work on any dialect.

use crate::PassDef;

pub static PASSES: &[&PassDef] = &[];
