//! Expressions on scalars and vectors, from which the lowerings of elementwise ops are written.
//!
//! A [`Val`] is a converted value that remembers which source type it stands for, and whose methods and operators
//! build SPIR-V ops. [`narrow`] says how a type that the target lacks is held.

mod narrow;
mod operators;

use std::cell::RefCell;

use spv_ir::{Attr, Ir, Op, OpKind, OpRef, Type, Value};
use spv_pass::conversion::Converted;
use spv_pass::require;
use spv_spirv::{self as spirv, Flavour, TargetEnv};

use crate::Cx;

/// A row of a pattern table for an elementwise op: `rule!(arith::AddF, |a, b| a + b)`.
macro_rules! rule {
    ($kind:expr, |$($operand:ident),+| $result:expr) => {
        spv_pass::conversion::Pattern::new($kind, |cx, op, operands| {
            $crate::scalar::expand(cx, op, operands, |[$($operand),+]| Ok([$result]))
        })
    };
}
pub(crate) use rule;

/// Builds the ops that replace one source op.
pub struct Builder<'a> {
    ir: RefCell<&'a mut Ir>,
    op: Option<Op>,
    pub env: TargetEnv,
    /// The converted type of the op's first result, and the element type that this stands for.
    pub result: Type,
    pub result_source: Type,
}

#[derive(Clone, Copy)]
pub struct Val<'a> {
    pub builder: &'a Builder<'a>,
    pub value: Value,
    pub ty: Type,
    /// The element type that it stands for, which is narrower than that of `ty` if it is emulated.
    pub source: Type,
}

/// Gives an op's `M` results from its `N` operands.
pub type Rule<const N: usize, const M: usize> = for<'a> fn([Val<'a>; N]) -> Converted<[Val<'a>; M]>;

/// The element type that a value of type `source`, converted to `ty`, stands for.
#[inline]
fn stands_for(source: Type, ty: Type) -> Type {
    let element = source.element_or_self();
    if element == Type::INDEX {
        ty.element_or_self()
    } else {
        element
    }
}

/// Declines unless `op` can compute with a `source` that is held in `ty`.
fn require_computable(op: OpRef, source: Type, ty: Type) -> Converted {
    require!(
        ty.is_scalar() || ty.is_vector(),
        "SPIR-V computes on scalars and vectors, not on {source}; bufferize it, and loop over its elements"
    );
    let source = source.element_or_self();
    let element = ty.element_or_self();
    let is_cast = op.kind().find_group("in").is_some();
    require!(
        source.is_float() == element.is_float() || op.is(spv_source::arith::Bitcast),
        "{source} is only held as its bits; arith.bitcast it, and decode it with integer ops"
    );
    require!(
        element != Type::BF16 || is_cast,
        "SPIR-V has no arithmetic on bf16; extend it to f32, or compile with --target"
    );
    Ok(())
}

/// Replaces the elementwise `op` by what `rule` builds.
pub fn expand<const N: usize, const M: usize>(
    cx: &mut Cx,
    op: Op,
    operands: &[Value],
    rule: Rule<N, M>,
) -> Converted {
    let result = cx.result_type(op)?;
    let old = cx.ir.op(op);
    let types: [_; N] =
        std::array::from_fn(|index| (old.operand_type(index), cx.ir.ty(operands[index])));
    for (source, ty) in types.into_iter().chain([(old.result_type(0), result)]) {
        if !(source == ty && (ty == Type::F32 || ty == Type::I32) || source == Type::INDEX) {
            require_computable(old, source, ty)?;
        }
    }
    let result_source = stands_for(old.result_type(0), result);
    let builder = Builder {
        ir: RefCell::new(cx.ir),
        op: Some(op),
        env: cx.target.env,
        result,
        result_source,
    };
    let operands = std::array::from_fn(|index| {
        let (source, ty) = types[index];
        Val {
            builder: &builder,
            value: operands[index],
            ty,
            source: stands_for(source, ty),
        }
    });
    let results = rule(operands)?.map(|result| result.fitted().value);
    cx.replace(op, &results)
}

/// The converted integer `value` of type `source`, with the high bits that emulation leaves unspecified filled in.
/// A boolean becomes an `i32`.
pub fn extend(cx: &mut Cx, value: Value, source: Type, signed: bool) -> Value {
    derive(cx, value, source, |value| value.extended(signed))
}

/// Builds an expression of the converted `value` of type `source`.
pub fn derive(
    cx: &mut Cx,
    value: Value,
    source: Type,
    expression: impl FnOnce(Val) -> Val,
) -> Value {
    let ty = cx.ir.ty(value);
    let source = stands_for(source, ty);
    let builder = Builder {
        ir: RefCell::new(cx.ir),
        op: None,
        env: cx.target.env,
        result: ty,
        result_source: source,
    };
    expression(Val {
        builder: &builder,
        value,
        ty,
        source,
    })
    .value
}

impl<'a> Builder<'a> {
    #[inline]
    pub fn create(&'a self, kind: OpKind, operands: &[Value], ty: Type) -> Val<'a> {
        self.wrap(self.ir.borrow_mut().create(kind, operands, ty), ty)
    }

    #[inline]
    fn wrap(&'a self, value: Value, ty: Type) -> Val<'a> {
        Val {
            builder: self,
            value,
            ty,
            source: ty.element_or_self(),
        }
    }

    fn splat(&'a self, ty: Type, scalar: Attr) -> Val<'a> {
        self.wrap(
            spirv::constant(&mut self.ir.borrow_mut(), Attr::splat(ty, scalar), ty),
            ty,
        )
    }

    pub fn int(&'a self, ty: Type, value: i64) -> Val<'a> {
        self.splat(ty, Attr::int(ty.element_or_self(), value))
    }

    pub fn float(&'a self, ty: Type, value: f64) -> Val<'a> {
        self.splat(ty, Attr::float(ty.element_or_self(), value))
    }

    /// Reads something of the op that is being replaced.
    #[inline]
    pub fn inspect<R>(&self, read: impl FnOnce(OpRef) -> R) -> R {
        read(
            self.ir
                .borrow()
                .op(self.op.expect("only a rule inspects its op")),
        )
    }

    #[inline]
    pub fn is_kernel(&self) -> bool {
        self.env.flavour() == Some(Flavour::Kernel)
    }

    #[inline]
    pub fn is_shader(&self) -> bool {
        self.env.flavour() == Some(Flavour::Shader)
    }

    /// One of two extended instructions: GLSL's, or OpenCL's.
    #[inline]
    pub fn pick(&self, gl: OpKind, cl: OpKind) -> OpKind {
        if self.is_kernel() { cl } else { gl }
    }
}

impl<'a> Val<'a> {
    #[inline]
    pub fn element(self) -> Type {
        self.ty.element_or_self()
    }

    /// The width of the type that it stands for.
    #[inline]
    pub fn bits(self) -> u32 {
        self.source.constant_bits()
    }

    /// The integer, read as signed, that it has in all elements, if it is a constant.
    pub fn known_int(self) -> Option<i64> {
        self.builder
            .ir
            .borrow()
            .constant(self.value)?
            .splat_value()?
            .as_i64()
    }

    /// An integer or a boolean constant of its type.
    pub fn int(self, value: i64) -> Self {
        self.builder.int(self.ty, value)
    }

    /// A float constant of its type.
    pub fn float(self, value: f64) -> Self {
        self.builder.float(self.ty, value)
    }

    /// Gives the op that made this value an attribute.
    pub fn with_attr(self, name: &str, value: Attr) -> Self {
        let mut ir = self.builder.ir.borrow_mut();
        if let Some(op) = ir.def(self.value).map(|op| op.id) {
            ir.set_attr(op, name, value);
        }
        self
    }

    #[inline]
    pub fn unary(self, kind: OpKind) -> Self {
        self.builder.create(kind, &[self.value], self.ty)
    }

    #[inline]
    pub fn binary(self, kind: OpKind, rhs: impl Operand<'a>) -> Self {
        self.builder
            .create(kind, &[self.value, rhs.beside(self).value], self.ty)
    }

    /// An op that gives each element another type.
    #[inline]
    pub fn cast(self, kind: OpKind, element: Type) -> Self {
        self.builder
            .create(kind, &[self.value], self.ty.with_element(element))
    }

    /// As [`Self::cast`], unless it has that type already.
    #[inline]
    pub fn convert(self, kind: OpKind, element: Type) -> Self {
        if self.element() == element {
            Self {
                source: element,
                ..self
            }
        } else {
            self.cast(kind, element)
        }
    }

    #[inline]
    pub fn compare(self, kind: OpKind, rhs: impl Operand<'a>) -> Self {
        self.builder.create(
            kind,
            &[self.value, rhs.beside(self).value],
            self.ty.with_element(Type::I1),
        )
    }

    /// `self ? yes : no`
    #[inline]
    pub fn select(self, yes: Self, no: impl Operand<'a>) -> Self {
        self.builder.create(
            spirv::Select,
            &[self.value, yes.value, no.beside(yes).value],
            yes.ty,
        )
    }

    /// `special` where `condition` holds, and `self` elsewhere.
    pub fn unless(self, condition: Self, special: impl Operand<'a>) -> Self {
        condition.select(special.beside(self), self)
    }

    /// This scalar in each element of a value shaped as `like`.
    pub fn broadcast(self, like: Type) -> Self {
        let Some(count) = like.element_count() else {
            return self;
        };
        self.builder.create(
            spirv::CompositeConstruct,
            &vec![self.value; count as usize],
            like.with_element(self.ty),
        )
    }

    /// Builds an op whose result is a struct of two values, and takes that apart.
    pub fn pair(self, kind: OpKind, operands: &[Value], second: Type) -> [Self; 2] {
        let both = self
            .builder
            .create(kind, operands, spirv::struct_type(&[self.ty, second]));
        [(0, self.ty), (1, second)].map(|(index, ty)| {
            let path = [spirv::member_path(index)];
            self.builder.wrap(
                self.builder.ir.borrow_mut().create_with(
                    spirv::CompositeExtract,
                    &[both.value],
                    ty,
                    &path,
                ),
                ty,
            )
        })
    }
}

/// A value, or a number that becomes a constant of the other operand's type.
pub trait Operand<'a> {
    fn beside(self, other: Val<'a>) -> Val<'a>;
}

impl<'a> Operand<'a> for Val<'a> {
    #[inline]
    fn beside(self, _: Val<'a>) -> Val<'a> {
        self
    }
}

impl<'a> Operand<'a> for i64 {
    fn beside(self, other: Val<'a>) -> Val<'a> {
        other.int(self)
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Val<'a>) -> Val<'a> {
        other.float(self)
    }
}
