//! The `test` namespace, from which FileCheck suites take opaque ops such as `"test.use"(%x)`.

use spv_ir::Dialect;

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    is_open: true,
    ..Dialect::named("test")
};
