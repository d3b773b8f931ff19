//! Short ways to build LLVM ops.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::*;

pub(super) trait Build {
    /// An op whose result has the type of its first operand.
    fn apply(&mut self, kind: OpKind, operands: &[Value]) -> Value;
    /// An integer, in every lane if `ty` is a vector.
    fn int(&mut self, ty: Type, value: i64) -> Value;
    fn float(&mut self, ty: Type, value: f64) -> Value;
    fn icmp(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value;
    fn fcmp(&mut self, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value;
    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value;
    /// `value` as integers of type `ty`, by `extend` if those are wider.
    fn resize(&mut self, value: Value, ty: Type, extend: OpKind) -> Value;
    fn lane(&mut self, vector: Value, index: i64) -> Value;
    fn with_lane(&mut self, vector: Value, index: i64, value: Value) -> Value;
    fn with_member(&mut self, aggregate: Value, position: &[i64], value: Value) -> Value;
    /// `scalar` in as many lanes as `like` has, or itself if that is no vector.
    fn broadcast(&mut self, scalar: Value, like: Type) -> Value;
    /// The lanes of `value` combined by `kind`, from first to last; a scalar is itself.
    fn reduce(&mut self, kind: OpKind, value: Value) -> Value;
}

impl Build for Ir {
    fn apply(&mut self, kind: OpKind, operands: &[Value]) -> Value {
        self.create(kind, operands, self.ty(operands[0]))
    }

    fn int(&mut self, ty: Type, value: i64) -> Value {
        self.create_with(
            Constant,
            &[],
            ty,
            &[(
                "value",
                Attr::splat(ty, Attr::int(ty.element_or_self(), value)),
            )],
        )
    }

    fn float(&mut self, ty: Type, value: f64) -> Value {
        self.create_with(
            Constant,
            &[],
            ty,
            &[(
                "value",
                Attr::splat(ty, Attr::float(ty.element_or_self(), value)),
            )],
        )
    }

    fn icmp(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        self.create_with(
            ICmp,
            &[lhs, rhs],
            self.ty(lhs).with_element(Type::I1),
            &[("predicate", predicate.attr())],
        )
    }

    fn fcmp(&mut self, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value {
        self.create_with(
            FCmp,
            &[lhs, rhs],
            self.ty(lhs).with_element(Type::I1),
            &[("predicate", predicate.attr())],
        )
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.create(Select, &[condition, if_true, if_false], self.ty(if_true))
    }

    fn resize(&mut self, value: Value, ty: Type, extend: OpKind) -> Value {
        match width(self.ty(value)).cmp(&width(ty)) {
            Less => self.create(extend, &[value], ty),
            Equal => value,
            Greater => self.create(Trunc, &[value], ty),
        }
    }

    fn lane(&mut self, vector: Value, index: i64) -> Value {
        let index = self.int(Type::I32, index);
        self.create(
            ExtractElement,
            &[vector, index],
            self.ty(vector).element_or_self(),
        )
    }

    fn with_lane(&mut self, vector: Value, index: i64, value: Value) -> Value {
        let index = self.int(Type::I32, index);
        self.apply(InsertElement, &[vector, value, index])
    }

    fn with_member(&mut self, aggregate: Value, position: &[i64], value: Value) -> Value {
        let position = Attr::dense_array(Type::I64, position.iter().copied());
        self.create_with(
            InsertValue,
            &[aggregate, value],
            self.ty(aggregate),
            &[("position", position)],
        )
    }

    fn broadcast(&mut self, scalar: Value, like: Type) -> Value {
        if !like.is_vector() {
            return scalar;
        }
        let blank = self.create(Poison, &[], like.with_element(self.ty(scalar)));
        (0..lanes(like)).fold(blank, |vector, index| self.with_lane(vector, index, scalar))
    }

    fn reduce(&mut self, kind: OpKind, value: Value) -> Value {
        if !self.ty(value).is_vector() {
            return value;
        }
        let first = self.lane(value, 0);
        (1..lanes(self.ty(value))).fold(first, |total, index| {
            let next = self.lane(value, index);
            self.apply(kind, &[total, next])
        })
    }
}

/// The width of a number, or of each lane of a vector.
pub(super) fn width(ty: Type) -> u32 {
    ty.element_or_self().constant_bits()
}

pub(super) fn lanes(ty: Type) -> i64 {
    ty.element_count().unwrap_or(1) as i64
}
