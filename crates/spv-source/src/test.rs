//! The `test` namespace, from which FileCheck suites take opaque ops such as `"test.use"(%x)`.

use spv_ir::Dialect;

pub static DIALECT: Dialect = Dialect {
    is_open: true,
    ..Dialect::named("test")
};
