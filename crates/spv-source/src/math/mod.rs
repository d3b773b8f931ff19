//! The `math` dialect.

use spv_ir::Dialect;

pub static DIALECT: Dialect = Dialect::named("math");
