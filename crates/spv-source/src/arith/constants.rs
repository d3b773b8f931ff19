//! Reading and computing constants, scalar or dense.

use spv_ir::{Attr, Type};

/// `value` as an integer of type `ty`, or in every element of `ty`.
pub fn int(ty: Type, value: i64) -> Attr {
    Attr::splat(ty, Attr::int(ty.element_or_self(), value))
}
