//! The `complex` dialect.

use spv_ir::Dialect;

pub static DIALECT: Dialect = Dialect::named("complex");
