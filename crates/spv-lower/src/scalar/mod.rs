//! The lowering of elementwise ops, each by a formula on the builder of expressions.
//!
//! A [`Val`] here is a converted value that remembers which source type it stands for. [`narrow`] says how a type that
//! the target lacks is held.

mod narrow;
mod vocabulary;

use std::cell::Cell;

pub use narrow::Emulated;
use spv_ir::expr::{Builder, Val};
use spv_ir::{Op, OpKind, OpRef, Type, Value};
use spv_pass::conversion::Converted;
use spv_pass::require;
use spv_source::arith::FastMath;
use spv_spirv::{Flavour, TargetEnv};
pub use vocabulary::{broadcast, pair};

use crate::Cx;
use crate::lowering::needs_legalization;

/// A row of a pattern table for an elementwise op: `rule!(arith::AddF, |a, b| a + b)`.
/// With `rule!(kind, site, |a| ...)` the formula also gets its [`Site`].
macro_rules! rule {
    ($kind:expr, |$($operand:ident),+| $result:expr) => {
        rule!($kind, _site, |$($operand),+| $result)
    };
    ($kind:expr, $site:ident, |$($operand:ident),+| $result:expr) => {
        spv_pass::conversion::Pattern::new($kind, |cx, op, operands| {
            $crate::scalar::expand(cx, op, operands, |$site, [$($operand),+]| Ok([$result]))
        })
    };
}
pub(crate) use rule;

/// Where a formula is built: the op that it replaces, and the target.
pub struct Site {
    op: Option<Op>,
    pub env: TargetEnv,
    /// The converted type of the op's first result, and the element type that this stands for.
    pub result: Type,
    pub result_source: Type,
    /// Whether the driver must leave float arithmetic as it is written.
    is_strict: Cell<bool>,
}

/// Gives an op's `M` results from its `N` operands.
pub type Rule<const N: usize, const M: usize> =
    for<'a> fn(&Site, [Val<'a>; N]) -> Converted<[Val<'a>; M]>;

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
#[inline]
fn require_computable(op: OpRef, source: Type, ty: Type) -> Converted {
    if source == Type::INDEX || source == ty && (ty == Type::F32 || ty == Type::I32) {
        return Ok(());
    }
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
    if element == Type::BF16 && !is_cast {
        return Err(needs_legalization(
            "SPIR-V has no arithmetic on bf16",
            "extend it to f32",
        ));
    }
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
    let sources: [Type; N] = std::array::from_fn(|index| old.operand_type(index));
    for (&source, &operand) in sources.iter().zip(operands) {
        require_computable(old, source, cx.ir.ty(operand))?;
    }
    require_computable(old, old.result_type(0), result)?;

    let may_be_rearranged = || FastMath::Contract.is_set(old) || FastMath::Reassoc.is_set(old);
    let site = Site {
        op: Some(op),
        env: cx.target.env,
        result,
        result_source: stands_for(old.result_type(0), result),
        is_strict: Cell::new(cx.target.options.strict_floats && !may_be_rearranged()),
    };
    let builder = Builder::new(cx.ir, &site);
    let operands = std::array::from_fn(|index| {
        let operand = builder.val(operands[index]);
        operand.standing_for(stands_for(sources[index], operand.ty))
    });
    let results = rule(&site, operands)?.map(|result| site.fit(result).value);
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
    let site = Site {
        op: None,
        env: cx.target.env,
        result: ty,
        result_source: source,
        is_strict: Cell::new(cx.target.options.strict_floats),
    };
    Builder::new(cx.ir, &site).formula([value], |[value]| expression(value.standing_for(source)))
}

impl Site {
    /// Reads something of the op that is being replaced. `beside` is any value of the formula.
    #[inline]
    pub fn inspect<R>(&self, beside: Val, read: impl FnOnce(OpRef) -> R) -> R {
        let op = self.op.expect("only a rule inspects its op");
        read(beside.builder.ir().op(op))
    }

    #[inline]
    pub fn is_kernel(&self) -> bool {
        self.env.flavour() == Some(Flavour::Kernel)
    }

    #[inline]
    pub fn is_shader(&self) -> bool {
        self.env.flavour() == Some(Flavour::Shader)
    }

    pub fn is_strict(&self) -> bool {
        self.is_strict.get()
    }

    /// One of two extended instructions: GLSL's, or OpenCL's.
    #[inline]
    pub fn pick(&self, gl: OpKind, cl: OpKind) -> OpKind {
        if self.is_kernel() { cl } else { gl }
    }

    /// Builds a formula whose steps a driver must not rearrange, on `f32` if its operands are `f16`.
    pub fn strictly<'a, const N: usize>(
        &self,
        operands: [Val<'a>; N],
        formula: impl FnOnce([Val<'a>; N]) -> Val<'a>,
    ) -> Val<'a> {
        let widen = |x: Val<'a>| match x.element() {
            element if element == Type::F16 => x.reformat(Type::F32),
            element if element.is_float() => x.reformat(element),
            _ => x,
        };
        let was_strict = self.is_strict.replace(true);
        let result = formula(operands.map(widen));
        self.is_strict.set(was_strict);
        result.reformat(operands[0].element())
    }
}
