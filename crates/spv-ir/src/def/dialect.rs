//! A dialect: its ops, and the hooks that are not tied to one op.

use std::any::Any;

use crate::{Attr, EnumDef, Ir, NamedAttr, OpKind, OpRef, Result, Type, Value};

/// Declare one as `pub static DIALECT: Dialect = Dialect { ops: &[OPS], ..Dialect::named("ub") };`.
pub struct Dialect {
    /// The prefix of its ops' names.
    pub name: &'static str,
    /// The `OPS` of each of its [`ops!`](crate::ops) tables.
    pub ops: &'static [&'static [OpKind]],
    /// Whether any op that it does not declare may be written in generic form.
    pub is_open: bool,
    /// The enums that are attributes of their own, which the parser then reads without a hook.
    pub enums: &'static [&'static EnumDef],
    /// The parser's hooks for its other types and attributes.
    pub syntax: Option<&'static (dyn Any + Sync)>,
    /// Builds, at the insertion point, the constant that a fold of one of its ops gave.
    pub materialize: fn(&mut Ir, Attr, Type) -> Option<Value>,
    /// Whether one of its ops still means the same once its function is inlined.
    pub may_inline: fn(OpRef) -> bool,
    /// The unconditional branch that its returns become when a function of several blocks is inlined.
    pub jump: Option<OpKind>,
    /// Checks an attribute named `dialect.x` on any op.
    pub verify_op_attr: fn(OpRef, NamedAttr) -> Result,
    /// Checks an attribute named `dialect.x` on a function's argument, given by its index.
    pub verify_arg_attr: fn(OpRef, usize, NamedAttr) -> Result,
    /// Checks an attribute named `dialect.x` on a function's result, given by its index.
    pub verify_result_attr: fn(OpRef, usize, NamedAttr) -> Result,
}

impl Dialect {
    /// A dialect without ops, whose hooks do nothing.
    pub const fn named(name: &'static str) -> Self {
        Self {
            name,
            ops: &[],
            is_open: false,
            enums: &[],
            syntax: None,
            materialize: |_, _, _| None,
            may_inline: |_| true,
            jump: None,
            verify_op_attr: |_, _| Ok(()),
            verify_arg_attr: |_, _, _| Ok(()),
            verify_result_attr: |_, _, _| Ok(()),
        }
    }

    /// The ops of all its tables.
    pub fn all_ops(&self) -> impl Iterator<Item = OpKind> + use<> {
        self.ops.iter().copied().flatten().copied()
    }

    /// The op with this full name. It is a linear search: the parser remembers the answers.
    pub fn find_op(&self, name: &str) -> Option<OpKind> {
        self.all_ops().find(|kind| kind.name() == name)
    }
}
