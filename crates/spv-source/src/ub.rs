//! The `ub` dialect: poison values, and places that are never reached.

use spv_ir::constraint::{ANY, AttrConstraint, one, prop};
use spv_ir::{Attr, Custom, Dialect, Ir, OP, Traits, Type, Value, Writer, ops};
use spv_syntax::DialectSyntax;

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    syntax: Some(&SYNTAX),
    materialize,
    ..Dialect::named("ub")
};

static SYNTAX: DialectSyntax = DialectSyntax {
    parse_attr: |_, name| Ok((name == "poison").then(poison)),
    parse_type: |_, _| Ok(None),
};

#[derive(Clone, PartialEq, Eq, Hash)]
struct PoisonAttr;

impl Custom for PoisonAttr {
    fn write(&self, w: &mut Writer) {
        w.str("#ub.poison");
    }
}

/// The attribute `#ub.poison`.
pub fn poison() -> Attr {
    Attr::of(PoisonAttr)
}

/// Whether `attr` is `#ub.poison`.
#[inline]
pub fn is_poison(attr: Attr) -> bool {
    attr.is::<PoisonAttr>()
}

ops! { "ub" in DIALECT;
    Poison "poison" = OP
        .results(&[one("result", ANY)])
        .props(&[prop("value", AttrConstraint::new("PoisonAttrInterface instance", is_poison)).with_default(poison)])
        .pure()
        .traits(Traits::CONSTANT)
        .format("{attrs}{? <{value}>} : {type result}");
    Unreachable "unreachable" = OP.terminator().format("{attrs}");
}

/// Builds `ub.poison`, if `value` is poison.
pub fn materialize(ir: &mut Ir, value: Attr, ty: Type) -> Option<Value> {
    is_poison(value).then(|| ir.create(Poison, &[], ty))
}
