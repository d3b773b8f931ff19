//! The operands that whole families of ops share, for the folds and the checks that serve several rows at once.

use spv_ir::{Arity, OpRef, Type, Value};

/// An op that combines two operands, or that makes something of one. Debug builds check that it is one.
pub trait Family: Copy {
    fn lhs(self) -> Value;
    fn rhs(self) -> Value;
    fn lhs_type(self) -> Type;
    fn rhs_type(self) -> Type;
    /// What a cast, a view, a slice or a unary op starts from.
    fn source(self) -> Value;
    fn source_type(self) -> Type;
}

fn is_binary(op: OpRef) -> bool {
    matches!(op.kind().operands, [first, _, ..] if ["lhs", "v1", "real"].contains(&first.name))
}

impl Family for OpRef<'_> {
    #[inline]
    fn lhs(self) -> Value {
        debug_assert!(is_binary(self), "{} has no left operand", self.kind());
        self.operand(0)
    }

    #[inline]
    fn rhs(self) -> Value {
        debug_assert!(is_binary(self), "{} has no right operand", self.kind());
        self.operand(1)
    }

    #[inline]
    fn lhs_type(self) -> Type {
        self.ir.ty(self.lhs())
    }

    #[inline]
    fn rhs_type(self) -> Type {
        self.ir.ty(self.rhs())
    }

    #[inline]
    fn source(self) -> Value {
        let has_source = self.kind().operands[0].arity == Arity::One && !is_binary(self);
        debug_assert!(has_source, "{} has no source", self.kind());
        self.operand(0)
    }

    #[inline]
    fn source_type(self) -> Type {
        self.ir.ty(self.source())
    }
}
