//! The conversion driver: one pre-order walk that replaces each op that a [`Target`] does not allow.
//!
//! An op is first folded, then offered to its patterns in order. A pattern gets the old op and its converted
//! operands, builds new ops, and calls [`Conversion::replace`]. Old ops stay in place and readable until the end,
//! when their remaining users are rewired through casts.
//!
//! There is no undo log. If a pattern declines, or one of its new ops cannot be made legal, the new ops are erased
//! and the next pattern is tried. So a pattern that moves regions or edits existing ops must finish its checks
//! first: after such an edit, a failure fails the whole conversion.

mod driver;
mod values;

pub use driver::{PatternIndex, convert};
use spv_ir::{Diagnostic, IdMap, Ir, Op, OpKind, OpRef, Type, Value};

/// Why an op or a type cannot be converted, and if possible what to do about it. It is shown to the user.
pub use spv_ir::Reason as Decline;

/// What a pattern returns. A reason converts with `?`, as in `.ok_or("the size is not a constant")?`.
pub type Converted<T = ()> = Result<T, Decline>;

/// Unless the condition holds, declines with this reason.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($reason:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::conversion::Decline::from(format!($($reason)+)));
        }
    };
}

/// Whether an op may stay.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Legality {
    /// It stays.
    Legal,
    /// It is converted if it can be. A partial conversion leaves it otherwise.
    Unknown,
    /// It must go.
    Illegal,
}

/// Which ops may be left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Only [`Legality::Illegal`] ops have to go.
    Partial,
    /// Every op has to end up legal.
    Full,
}

/// What a conversion converts to. It is also the state that its patterns share.
pub trait Target {
    /// Whether `op` may stay.
    fn legality(&mut self, op: OpRef) -> Legality;

    /// Whether the input's ops of this kind get no pattern, although those that patterns build do.
    fn spares(&self, _kind: OpKind) -> bool {
        false
    }

    /// Why `op`, which is not legal and has no pattern, is not.
    fn objection(&mut self, op: OpRef) -> Decline;

    /// This is asked for every operand, so it should remember its answers.
    fn convert_type(&mut self, ty: Type) -> Converted<Type>;

    /// Builds a real op that turns a converted `value` back into `ty`, in place of an unrealized cast.
    fn cast_back(&mut self, _ir: &mut Ir, _value: Value, _ty: Type) -> Option<Value> {
        None
    }
}

/// Converts an op, given its converted operands.
pub type Apply<T> = fn(&mut Conversion<T>, Op, &[Value]) -> Converted;

/// A way to convert one kind of op. It runs with the insertion point before the op, and with the op's location.
pub struct Pattern<T> {
    root: OpKind,
    apply: Apply<T>,
    converts_operands: bool,
}

impl<T> Pattern<T> {
    /// A pattern for the ops of kind `root`.
    pub const fn new(root: OpKind, apply: Apply<T>) -> Self {
        Self {
            root,
            apply,
            converts_operands: true,
        }
    }

    /// A pattern that gets each operand's latest replacement, of whatever type that has.
    pub const fn raw(root: OpKind, apply: Apply<T>) -> Self {
        Self {
            root,
            apply,
            converts_operands: false,
        }
    }
}

/// A conversion under way.
pub struct Conversion<'a, T> {
    /// The IR, with the insertion point before the op.
    pub ir: &'a mut Ir,
    /// What it is converted to.
    pub target: &'a mut T,
    diagnostics: &'a mut Vec<Diagnostic>,
    replacements: IdMap<Value, Option<Value>>,
    /// The values that have a replacement, or whose op was erased, oldest first.
    replaced_values: Vec<Value>,
    /// The ops that go at the end, oldest first, and a mark on each.
    retired: Vec<Op>,
    is_retired: IdMap<Op, bool>,
    /// The latest cast of each value to its converted type, and all such casts.
    cast_of: IdMap<Value, Option<Value>>,
    casts: Vec<Op>,
}

impl<T> Conversion<'_, T> {
    /// Reports something that is no error.
    pub fn remark(&mut self, remark: Diagnostic) {
        self.diagnostics.push(remark);
    }

    /// Reports an error without stopping. The pattern should then decline.
    pub fn emit(&mut self, error: spv_ir::Error) {
        self.diagnostics.extend(error.into_diagnostics());
    }
}
