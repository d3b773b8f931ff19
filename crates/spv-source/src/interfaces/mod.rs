//! What the source dialects' ops tell the general passes, through the [interfaces](spv_ir::OpDef::region_flow) of
//! their rows.

pub(crate) mod flow;
pub(crate) mod integers;
pub(crate) mod memory;
