//! Writes ops as text.

use std::fmt::{self, Display, Write};

use crate::types::{I1, INDEX, Type};

#[derive(Clone, Copy, PartialEq)]
pub struct Value {
    number: usize,
    pub ty: Type,
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "%{}", self.number)
    }
}

pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

#[derive(Default)]
pub struct Writer {
    pub text: String,
    values: usize,
}

impl Writer {
    pub fn line(&mut self, line: impl Display) {
        writeln!(self.text, "  {line}").unwrap();
    }

    pub fn fresh(&mut self, ty: Type) -> Value {
        self.values += 1;
        Value {
            number: self.values,
            ty,
        }
    }

    pub fn define(&mut self, ty: Type, op: impl Display) -> Value {
        let value = self.fresh(ty);
        self.line(format_args!("{value} = {op}"));
        value
    }

    /// As [`Self::define`], for a type that no [`Type`] describes.
    pub fn name(&mut self, op: impl Display) -> String {
        self.define(INDEX.lanes(0), op).to_string()
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let literal = ty.scalar.literal(bits);
        match (ty.scalar, ty.lanes) {
            (I1, 0) => self.define(ty, format_args!("arith.constant {literal}")),
            (_, 0) => self.define(ty, format_args!("arith.constant {literal} : {ty}")),
            _ => self.define(ty, format_args!("arith.constant dense<{literal}> : {ty}")),
        }
    }

    pub fn index(&mut self, value: usize) -> Value {
        self.constant(INDEX.lanes(0), value as u64)
    }

    pub fn binary(&mut self, op: &str, lhs: Value, rhs: Value) -> Value {
        self.define(lhs.ty, format_args!("arith.{op} {lhs}, {rhs} : {}", lhs.ty))
    }

    pub fn with_constant(&mut self, op: &str, lhs: Value, bits: u64) -> Value {
        let rhs = self.constant(lhs.ty, bits);
        self.binary(op, lhs, rhs)
    }

    pub fn compare(&mut self, predicate: &str, lhs: Value, bits: u64) -> Value {
        let rhs = self.constant(lhs.ty, bits);
        self.define(
            lhs.ty.with(I1),
            format_args!("arith.cmpi {predicate}, {lhs}, {rhs} : {}", lhs.ty),
        )
    }

    /// `value`, but the constant `bits` where `condition` holds.
    pub fn replace_if(&mut self, condition: Value, bits: u64, value: Value) -> Value {
        let other = self.constant(value.ty, bits);
        let ty = value.ty;
        self.define(
            ty,
            format_args!(
                "arith.select {condition}, {other}, {value} : {}, {ty}",
                condition.ty
            ),
        )
    }

    pub fn cast(&mut self, op: &str, value: Value, ty: Type) -> Value {
        self.define(
            ty,
            format_args!("arith.{op} {value} : {} to {ty}", value.ty),
        )
    }

    /// A float, or zero unless its magnitude is less than the float with the bits `limit`.
    pub fn below(&mut self, value: Value, limit: u64) -> Value {
        let bits = self.cast("bitcast", value, value.ty.with(value.ty.scalar.integer()));
        let magnitude = self.with_constant("andi", bits, value.ty.scalar.sign() - 1);
        let is_large = self.compare("uge", magnitude, limit);
        self.replace_if(is_large, 0, value)
    }

    /// A float, or a zero of its sign if its magnitude is less than the float with the bits `limit`.
    pub fn zero_if_below(&mut self, value: Value, limit: u64) -> Value {
        let float = value.ty.scalar;
        let bits = self.cast("bitcast", value, value.ty.with(float.integer()));
        let magnitude = self.with_constant("andi", bits, float.sign() - 1);
        let is_small = self.compare("ult", magnitude, limit);
        let kept = self.replace_if(is_small, 0, magnitude);
        let sign = self.with_constant("andi", bits, float.sign());
        let bits = self.binary("ori", sign, kept);
        self.cast("bitcast", bits, value.ty)
    }

    /// Takes from a float what devices may differ in: subnormals, and the bits of a NaN.
    pub fn settle(&mut self, value: Value) -> Value {
        let float = value.ty.scalar;
        if !float.is_float() {
            return value;
        }
        let value = self.zero_if_below(value, float.least_normal() + 1);
        let bits = self.cast("bitcast", value, value.ty.with(float.integer()));
        let magnitude = self.with_constant("andi", bits, float.sign() - 1);
        let is_nan = self.compare("ugt", magnitude, float.infinity());
        let bits = self.replace_if(is_nan, float.nan(), bits);
        self.cast("bitcast", bits, value.ty)
    }
}
