//! The SPIR-V dialect: its types, attributes and ops, what each requires of a target, and the target itself.

#![warn(missing_docs)]

mod attrs;
mod availability;
mod builders;
mod built_ins;
pub mod constraints;
mod enums;
mod fold;
mod interfaces;
mod layout;
mod memory_spaces;
mod ops;
mod structure;
mod target;
mod types;
mod views;

pub use attrs::*;
pub use availability::*;
pub use builders::*;
pub use built_ins::*;
pub use enums::{EnumAttr, decoration_named, enum_prop, enum_requirements, get_enum};
pub use fold::guard::*;
pub use layout::*;
pub use memory_spaces::*;
pub use ops::*;
use spv_ir::Dialect;
use spv_syntax::DialectSyntax;
pub use structure::*;
pub use target::*;
pub use types::*;
pub use views::*;

/// The parser's hooks for the dialect's types and attributes.
pub static SYNTAX: DialectSyntax = DialectSyntax {
    parse_type,
    parse_attr,
};

/// The `spirv` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[
        structure::constants::OPS,
        structure::control_flow::OPS,
        structure::functions::OPS,
        structure::general::OPS,
        structure::memory::OPS,
        structure::module::OPS,
        structure::variables::OPS,
        ops::arithmetic::OPS,
        ops::logical::OPS,
        ops::bit::OPS,
        ops::cast::OPS,
        ops::composite::OPS,
        ops::gl::OPS,
        ops::cl::OPS,
        ops::atomic::OPS,
        ops::barrier::OPS,
        ops::group::OPS,
        ops::non_uniform::OPS,
        ops::dot_product::OPS,
        ops::image::OPS,
        ops::matrix::OPS,
        ops::cooperative_matrix::OPS,
        ops::primitive::OPS,
        ops::intel::OPS,
        ops::added::general::OPS,
        ops::added::gl::OPS,
        ops::added::cl::OPS,
        ops::added::group::OPS,
        ops::added::image::OPS,
    ],
    materialize,
    jump: Some(Branch),
    may_inline,
    enums: enums::ENUMS,
    syntax: Some(&SYNTAX),
    verify_op_attr,
    verify_arg_attr,
    verify_result_attr,
    ..Dialect::named("spirv")
};

/// Whether `kind` is one of the ops that LLVM 22 lacks.
pub fn is_added(kind: spv_ir::OpKind) -> bool {
    use ops::added::{cl, general, gl, group, image};
    [
        &[KhrFma],
        general::OPS,
        gl::OPS,
        cl::OPS,
        group::OPS,
        image::OPS,
    ]
    .iter()
    .any(|ops| ops.contains(&kind))
}
