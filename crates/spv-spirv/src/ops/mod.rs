//! The ops that compute, one file to a family.
//!
//! A row declares its operands, and its properties, in the order in which the instruction takes them.

/// Declares core instructions: `Constant "Name" as Opcode [availability] = definition;`.
/// The name and the opcode default to the constant, and the availability to the grammar's.
macro_rules! instructions {
    (@opcode $opcode:ident $($kind:ident)?) => { spv_grammar::Op::$opcode };
    ($($(#[$doc:meta])* $kind:ident $($name:literal)? $(as $opcode:ident)? $([$($needs:tt)+])? = $def:expr;)*) => {
        spv_ir::ops! { "spirv" in crate::DIALECT; $(
            $(#[$doc])*
            $kind $($name)? =
                $def.data(&const { crate::Instruction::core(instructions!(@opcode $($opcode)? $kind))$(.$($needs)+)? });
        )* }
    };
}

/// Declares instructions of an extended set: `definition => Constant name, ...;`.
macro_rules! extended_instructions {
    ($prefix:literal, $set:ident, $opcodes:ident; $($def:expr => $($kind:ident $name:ident),+;)*) => {
        $($(
            #[allow(non_upper_case_globals)]
            #[doc = concat!("`", $prefix, stringify!($name), "`")]
            pub const $kind: spv_ir::OpKind = {
                const DATA: crate::Instruction = crate::Instruction::$set(spv_grammar::$opcodes::$name);
                static INFO: spv_ir::OpInfo =
                    spv_ir::OpInfo::new(concat!($prefix, stringify!($name)), &crate::DIALECT, $def.data(&DATA));
                INFO.kind()
            };
        )+)*
        pub(crate) const OPS: &[spv_ir::OpKind] = &[$($($kind),+),*];
    };
}

/// An op with single operands and perhaps one result: `op!(x: FLOAT, n: INTEGER => FLOAT)`.
macro_rules! op {
    ($($name:ident: $constraint:expr),* $(=> $result:expr)?) => {
        spv_ir::OP
            .operands(&[$(spv_ir::constraint::one(stringify!($name), $constraint)),*])
            .results(&[$(spv_ir::constraint::one("result", $result))?])
    };
}

pub(crate) mod added;
pub(crate) mod arithmetic;
pub(crate) mod atomic;
pub(crate) mod barrier;
pub(crate) mod bit;
pub(crate) mod cast;
pub(crate) mod cl;
pub(crate) mod composite;
pub(crate) mod cooperative_matrix;
pub(crate) mod dot_product;
pub(crate) mod gl;
pub(crate) mod group;
pub(crate) mod image;
pub(crate) mod intel;
pub(crate) mod logical;
pub(crate) mod matrix;
pub(crate) mod non_uniform;
pub(crate) mod primitive;
mod shared;

pub use added::*;
pub use arithmetic::*;
pub use atomic::*;
pub use barrier::*;
pub use bit::*;
pub use cast::*;
pub use cl::*;
pub use composite::*;
pub use cooperative_matrix::*;
pub use dot_product::*;
pub use gl::*;
pub use group::*;
pub use image::*;
pub use intel::*;
pub use logical::*;
pub use matrix::*;
pub use non_uniform::*;
pub use primitive::*;
