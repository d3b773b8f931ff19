//! What the source dialects add to the builder of expressions: memory, vectors and control flow.

mod vocabulary;

use std::ops::Deref;

use spv_ir::expr::Builder;
use spv_ir::{Attr, Ir, Op, OpKind, Position, Type, Value, Values};
use spv_source::arith::{self, CmpFPredicate, CmpIPredicate};
use spv_source::{memref, scf, vector};

/// A [`Builder`] of source ops. Its own methods work on plain values, and calls can nest: `c.load(m, &[c.add(i, 1)])`.
/// A longer formula reads better in [`Builder::formula`].
pub struct Code<'a>(Builder<'a>);

impl<'a> Deref for Code<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.0
    }
}

/// A value, or a literal that takes the type of the value beside it.
pub trait Operand: Copy {
    /// This as a value, which has type `ty` if it is a literal.
    fn build(self, c: &Code, ty: Type) -> Value;
}

impl Operand for Value {
    fn build(self, _: &Code, _: Type) -> Value {
        self
    }
}

impl Operand for i64 {
    fn build(self, c: &Code, ty: Type) -> Value {
        c.int(ty, self)
    }
}

impl Operand for f64 {
    fn build(self, c: &Code, ty: Type) -> Value {
        c.constant(Attr::float(ty, self))
    }
}

macro_rules! binary_ops {
    ($($method:ident $kind:ident,)*) => {$(
        #[doc = concat!("Builds [`arith::", stringify!($kind), "`].")]
        pub fn $method(&self, lhs: Value, rhs: impl Operand) -> Value {
            self.binary(arith::$kind, lhs, rhs)
        }
    )*};
}

macro_rules! comparisons {
    ($($method:ident $predicate:ident,)*) => {$(
        #[doc = concat!("Compares by [`CmpIPredicate::", stringify!($predicate), "`].")]
        pub fn $method(&self, lhs: Value, rhs: impl Operand) -> Value {
            self.compare(CmpIPredicate::$predicate, lhs, rhs)
        }
    )*};
}

impl<'a> Code<'a> {
    /// Builds at the insertion point of `ir`.
    pub fn new(ir: &'a mut Ir) -> Self {
        Self(Builder::new(ir, &vocabulary::Source))
    }

    /// The type of `value`.
    pub fn ty(&self, value: Value) -> Type {
        self.ir().ty(value)
    }

    /// The type of the first result of `op`.
    pub fn result_type(&self, op: Op) -> Type {
        self.ir().op(op).result_type(0)
    }

    /// The type of operand `index` of `op`.
    pub fn operand_type(&self, op: Op, index: usize) -> Type {
        self.ir().op(op).operand_type(index)
    }

    /// The attribute `name` of `op`.
    pub fn attr(&self, op: Op, name: &str) -> Option<Attr> {
        self.ir().op(op).attr(name)
    }

    /// The number that `value` is, if it is a constant.
    pub fn known(&self, value: Value) -> Option<i64> {
        self.ir().constant_int(value)
    }

    /// An `arith.constant`.
    pub fn constant(&self, value: Attr) -> Value {
        arith::constant(&mut self.edit(), value)
    }

    /// An integer constant.
    pub fn int(&self, ty: Type, value: i64) -> Value {
        self.constant(Attr::int(ty, value))
    }

    /// An `index` constant.
    pub fn index(&self, value: i64) -> Value {
        self.int(Type::INDEX, value)
    }

    /// An op with one result.
    pub fn create(&self, kind: OpKind, operands: &[Value], ty: Type) -> Value {
        self.edit().create(kind, operands, ty)
    }

    /// An op like `op`, with its attributes, on other operands and with other result types.
    pub fn like(&self, op: Op, operands: &[Value], results: &[Type]) -> Op {
        self.edit().create_like(op, operands, results)
    }

    /// The results of `op`.
    pub fn results(&self, op: Op) -> Values {
        self.ir().op(op).results().collect()
    }

    /// An op whose result has its operand's type.
    pub fn unary(&self, kind: OpKind, operand: Value) -> Value {
        self.create(kind, &[operand], self.ty(operand))
    }

    /// An op whose operands and result have one type.
    pub fn binary(&self, kind: OpKind, lhs: Value, rhs: impl Operand) -> Value {
        self.create(kind, &[lhs, rhs.build(self, self.ty(lhs))], self.ty(lhs))
    }

    binary_ops! { add AddI, sub SubI, mul MulI, div DivUI, rem RemUI, and AndI, or OrI, xor XOrI, shl ShLI, shr ShRUI, sar ShRSI, min MinUI, }

    /// An `arith.cmpi`.
    pub fn compare(&self, predicate: CmpIPredicate, lhs: Value, rhs: impl Operand) -> Value {
        let rhs = rhs.build(self, self.ty(lhs));
        arith::compare(&mut self.edit(), predicate, lhs, rhs)
    }

    comparisons! { eq Eq, ne Ne, below Ult, at_least Uge, less Slt, }

    /// An `arith.cmpf`.
    pub fn compare_floats(&self, predicate: CmpFPredicate, lhs: Value, rhs: impl Operand) -> Value {
        let rhs = rhs.build(self, self.ty(lhs));
        self.edit().create_with(
            arith::CmpF,
            &[lhs, rhs],
            Type::I1,
            &[("predicate", predicate.attr())],
        )
    }

    /// `condition ? then : otherwise`
    pub fn select(&self, condition: Value, then: impl Operand, otherwise: Value) -> Value {
        let ty = self.ty(otherwise);
        self.create(
            arith::Select,
            &[condition, then.build(self, ty), otherwise],
            ty,
        )
    }

    /// The one of `values`, which are not none, that `position` names.
    pub fn pick(&self, position: Value, values: &[Value]) -> Value {
        let others = (1..).zip(&values[1..]);
        others.fold(values[0], |picked, (at, &value)| {
            self.select(self.eq(position, at), value, picked)
        })
    }

    /// The cast `kind` of `value`, unless that has type `ty` already.
    pub fn cast(&self, kind: OpKind, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty {
            value
        } else {
            self.create(kind, &[value], ty)
        }
    }

    /// The same bits as a `ty`.
    pub fn bitcast(&self, value: Value, ty: Type) -> Value {
        self.cast(arith::Bitcast, value, ty)
    }

    /// An integer or an index as another, truncated or extended with zeros.
    pub fn resize(&self, value: Value, ty: Type) -> Value {
        match (self.ty(value).bits(), ty.bits()) {
            (Some(from), Some(to)) => self.cast(
                if from < to {
                    arith::ExtUI
                } else {
                    arith::TruncI
                },
                value,
                ty,
            ),
            _ => self.cast(arith::IndexCastUI, value, ty),
        }
    }

    /// The lanes of a vector, or a scalar itself.
    pub fn split_lanes(&self, value: Value) -> Values {
        let ty = self.ty(value);
        if !ty.is_vector() {
            return [value][..].into();
        }
        let op = self.edit().create_op(
            vector::ToElements,
            &[value],
            &vec![ty.element_or_self(); vector::lane_count(ty)],
            &[],
        );
        self.results(op)
    }

    /// The inverse of [`Self::split_lanes`].
    pub fn join_lanes(&self, lanes: &[Value], ty: Type) -> Value {
        if ty.is_vector() {
            self.create(vector::FromElements, lanes, ty)
        } else {
            lanes[0]
        }
    }

    /// A `memref.load`.
    pub fn load(&self, memory: Value, indices: &[Value]) -> Value {
        self.create(
            memref::Load,
            &[&[memory], indices].concat(),
            self.ty(memory).element_or_self(),
        )
    }

    /// A `memref.store`.
    pub fn store(&self, value: Value, memory: Value, indices: &[Value]) {
        self.edit().create_op(
            memref::Store,
            &[&[value, memory], indices].concat(),
            &[],
            &[],
        );
    }

    /// Fills region `index` of `op` with a block that takes `args` and passes what `build` returns to `terminator`.
    pub fn fill(
        &self,
        op: Op,
        index: usize,
        args: &[Type],
        terminator: OpKind,
        build: impl FnOnce(&[Value]) -> Values,
    ) {
        let block = self.edit().add_block_to(op, index, args);
        let args = Values::from_slice(self.ir().args(block));
        self.at(Position::End(block), || {
            let passed = build(&args);
            self.edit().create_op(terminator, &passed, &[], &[]);
        });
    }

    /// An `scf.if`. `arm` builds each side, and is told whether the condition holds there.
    pub fn if_else(
        &self,
        condition: Value,
        results: &[Type],
        mut arm: impl FnMut(bool) -> Values,
    ) -> Values {
        let op = self.edit().create_op(scf::If, &[condition], results, &[]);
        self.fill(op, 0, &[], scf::Yield, |_| arm(true));
        self.fill(op, 1, &[], scf::Yield, |_| arm(false));
        self.results(op)
    }

    /// An `scf.if` without results or an `else`.
    pub fn when(&self, condition: Value, then: impl FnOnce()) {
        let op = self.edit().create_op(scf::If, &[condition], &[], &[]);
        self.fill(op, 0, &[], scf::Yield, |_| {
            then();
            Values::new()
        });
    }

    /// Runs arm `position` of `count`, or arm 0 if there is no such arm.
    pub fn switch(
        &self,
        position: Value,
        count: usize,
        results: &[Type],
        mut arm: impl FnMut(usize) -> Values,
    ) -> Values {
        let cases = Attr::dense_array(Type::I64, 1..count as i64);
        let op = self
            .edit()
            .create_bare(scf::IndexSwitch, &[position], results);
        self.edit().set_attr(op, "cases", cases);
        for index in 0..count {
            self.edit().add_region(op);
            self.fill(op, index, &[], scf::Yield, |_| arm(index));
        }
        self.results(op)
    }

    /// A loop from zero to `count`. `body` gets the counter and the carried values, and returns the next ones.
    pub fn repeat(
        &self,
        count: Value,
        carried: &[Value],
        body: impl FnOnce(Value, &[Value]) -> Values,
    ) -> Values {
        let counter = self.ty(count);
        let operands = [
            &[self.int(counter, 0), count, self.int(counter, 1)],
            carried,
        ]
        .concat();
        let types = Vec::from_iter(self.ir().types(&operands[2..]));
        let op = self.edit().create_op(scf::For, &operands, &types[1..], &[]);
        self.fill(op, 0, &types, scf::Yield, |args| body(args[0], &args[1..]));
        self.results(op)
    }
}
