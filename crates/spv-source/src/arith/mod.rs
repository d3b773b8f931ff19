//! The `arith` dialect: integer and float arithmetic on scalars, vectors and tensors.

mod accessors;
mod attrs;
mod casts;
pub(crate) mod constants;
mod floats;
pub(crate) mod integers;
mod ops;
mod patterns;
mod select;
pub(crate) mod types;

mod newer;

pub(crate) use newer::ROUNDING_PROP;
pub use newer::{
    ConvertF, FlushDenormals, MaximumNumF, MinimumNumF, NEWER_OPS, RoundedAddF, RoundedDivF,
    RoundedMulF, RoundedSubF, SubUIExtended,
};
use spv_ir::{Attr, Dialect, Ir, Type, Value};

pub use accessors::*;
pub use attrs::{
    CmpFPredicate, CmpIPredicate, FASTMATH, FastMath, OVERFLOW, Overflow, RoundingMode,
};
pub(crate) use attrs::{FASTMATH_PROP, OPTIONAL_FASTMATH};
pub use ops::*;

use crate::ub;

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS, newer::OPS],
    enums: &[&FASTMATH, &attrs::OVERFLOW],
    materialize,
    ..Dialect::named("arith")
};

/// Builds the constant `value`, which is a number or dense elements.
pub fn constant(ir: &mut Ir, value: Attr) -> Value {
    ir.create_with(
        Constant,
        &[],
        value.ty().expect("a constant has a type"),
        &[("value", value)],
    )
}

/// Builds `value` as an `index`.
pub fn index_constant(ir: &mut Ir, value: i64) -> Value {
    constant(ir, Attr::index(value))
}

/// Builds `value` as an integer or an index of type `ty`, or in every element of `ty`.
pub fn int_constant(ir: &mut Ir, ty: Type, value: i64) -> Value {
    constant(ir, constants::int(ty, value))
}

/// How the float conversion `op` rounds. Unless it says otherwise, a scale keeps just the exponent, as in mlir-opt.
pub fn rounding_mode(op: spv_ir::OpRef) -> RoundingMode {
    let to = op.result_type(0).element_or_self().float_kind();
    match op.attr("roundingmode").and_then(RoundingMode::from_attr) {
        Some(stated) => stated,
        None if to == Some(spv_ir::FloatKind::F8E8M0FNU) => RoundingMode::TowardZero,
        None => RoundingMode::ToNearestEven,
    }
}

/// Builds `arith.cmpi`.
pub fn compare(ir: &mut Ir, predicate: CmpIPredicate, lhs: Value, rhs: Value) -> Value {
    ir.create_with(
        CmpI,
        &[lhs, rhs],
        ir.ty(lhs).with_element(Type::I1),
        &[("predicate", predicate.attr())],
    )
}

/// Builds the `arith.constant` or the `ub.poison` that a fold gave, if `value` can be one of type `ty`.
pub fn materialize(ir: &mut Ir, value: Attr, ty: Type) -> Option<Value> {
    ub::materialize(ir, value, ty).or_else(|| {
        let fits =
            value.ty() == Some(ty) && types::is_signless(ty) && types::is_number_or_elements(value);
        fits.then(|| constant(ir, value))
    })
}
