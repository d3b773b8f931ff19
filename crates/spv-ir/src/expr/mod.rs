//! The one builder of expressions, for any dialect.
//!
//! A formula is written with the operators and methods of [`Val`], which name a [`Word`]. A dialect's [`Vocabulary`]
//! spells each word as its own ops. So an algorithm is written once, and gives source ops, SPIR-V or LLVM.

mod val;
mod vocabulary;

use std::cell::{Ref, RefCell, RefMut};

pub use val::{Operand, Val};
pub use vocabulary::{Comparison, Vocabulary, Word};

use crate::{Attr, Ir, NamedAttr, OpKind, Position, Type, Value, Values};

/// Builds ops at the insertion point. Its methods take `&self`, so that calls can nest.
pub struct Builder<'a> {
    ir: RefCell<&'a mut Ir>,
    vocabulary: &'a dyn Vocabulary,
}

impl<'a> Builder<'a> {
    /// A builder of the ops that `vocabulary` names.
    #[inline]
    pub fn new(ir: &'a mut Ir, vocabulary: &'a dyn Vocabulary) -> Self {
        Self {
            ir: RefCell::new(ir),
            vocabulary,
        }
    }

    /// The IR, for reading. Let go of it before building anything.
    #[inline]
    pub fn ir(&self) -> Ref<'_, Ir> {
        Ref::map(self.ir.borrow(), |ir| &**ir)
    }

    /// The IR, for one edit.
    #[inline]
    pub fn edit(&self) -> RefMut<'_, Ir> {
        RefMut::map(self.ir.borrow_mut(), |ir| &mut **ir)
    }

    /// `value`, as the start of an expression.
    #[inline]
    pub fn val(&'a self, value: Value) -> Val<'a> {
        Val::new(self, value, self.ir().ty(value))
    }

    /// Builds an op of this dialect's own, with one result.
    #[inline]
    pub fn op(&'a self, kind: OpKind, operands: &[Value], ty: Type) -> Val<'a> {
        Val::new(self, self.edit().create(kind, operands, ty), ty)
    }

    /// As [`Self::op`], with attributes.
    #[inline]
    pub fn op_with(
        &'a self,
        kind: OpKind,
        operands: &[Value],
        ty: Type,
        attrs: &[NamedAttr],
    ) -> Val<'a> {
        Val::new(self, self.edit().create_with(kind, operands, ty, attrs), ty)
    }

    /// The constant `scalar`, in every lane if `ty` is a vector.
    #[inline]
    pub fn splat(&'a self, ty: Type, scalar: Attr) -> Val<'a> {
        let value = Attr::splat(ty, scalar);
        let constant = self.vocabulary.constant(&mut self.edit(), value, ty);
        Val::new(self, constant, ty)
    }

    /// An integer or a boolean constant.
    #[inline]
    pub fn int(&'a self, ty: Type, value: i64) -> Val<'a> {
        self.splat(ty, Attr::int(ty.element_or_self(), value))
    }

    /// A float constant.
    #[inline]
    pub fn float(&'a self, ty: Type, value: f64) -> Val<'a> {
        self.splat(ty, Attr::float(ty.element_or_self(), value))
    }

    /// Builds an op of this dialect's own on the values of `operands`, with one result.
    #[inline]
    pub fn op_on(&'a self, kind: OpKind, operands: &[Val], ty: Type) -> Val<'a> {
        let values = Values::from_iter(operands.iter().map(|operand| operand.value));
        self.op(kind, &values, ty)
    }

    /// What `formula` makes of `operands`.
    pub fn formula<const N: usize>(
        &self,
        operands: [Value; N],
        formula: impl for<'b> FnOnce([Val<'b>; N]) -> Val<'b>,
    ) -> Value {
        let mut ir = self.edit();
        let builder = Builder::new(&mut ir, self.vocabulary);
        formula(operands.map(|operand| builder.val(operand))).value
    }

    /// Runs `build` at `position`, and comes back.
    pub fn at<R>(&self, position: Position, build: impl FnOnce() -> R) -> R {
        let saved = self.edit().set_position(position);
        let built = build();
        self.edit().set_position(saved);
        built
    }
}
