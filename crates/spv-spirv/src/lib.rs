//! The SPIR-V dialect.

use spv_ir::Dialect;

pub static DIALECT: Dialect = Dialect::named("spirv");
