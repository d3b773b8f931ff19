//! Ops, in generic and in custom form.

use spv_ir::{OpRef, SEGMENT_SIZES, Traits, Writer};

use super::{Printer, RegionStyle};
use crate::custom::CustomForm;

impl Printer<'_> {
    pub(super) fn operation(&mut self, op: OpRef) -> &mut Self {
        if self.w.is_collecting_aliases() {
            self.collect_aliases(op);
            return self;
        }
        // A name without its dialect depends on the op around it.
        let is_plain = !is_of_dialect(op.kind().name(), self.default_dialect);
        if !is_plain || self.fill_stencil(op).is_none() {
            self.memory.names.write_definitions(&mut self.w, op);
            self.memory.names.enter(op);
            if is_plain {
                self.cut_stencil(op)
            } else {
                self.form(op)
            }
        }
        self.trailing_loc(op.loc())
    }

    /// Shows the writer all that may print as an alias in `op`. The text and the names in it do not matter.
    #[inline]
    pub(super) fn collect_aliases(&mut self, op: OpRef) {
        // Aliases are numbered as they are met, and MLIR meets an op's location first.
        if self.options.debug_info {
            self.w.loc(op.loc());
        }
        if let Some(signature) = op.signature() {
            if self.memory.collected.get(&signature).is_some() {
                return;
            }
            self.memory.collected.insert(signature, ());
        }
        self.form(op);
    }

    pub(super) fn form(&mut self, op: OpRef) {
        let form = if self.options.generic {
            None
        } else {
            CustomForm::of(op.kind())
        };
        match form {
            _ if let Some(release) = self.options.release => {
                release.print_op(self, op, form.is_none())
            }
            Some(form) => {
                self.str(short_name(op.kind().name(), self.default_dialect));
                form.print(self, op);
            }
            None => _ = self.generic_operation(op),
        }
    }

    /// Prints the name that a custom form starts with.
    pub fn custom_name(&mut self, name: &'static str) -> &mut Self {
        self.str(short_name(name, self.default_dialect))
    }

    /// Prints what follows the name of `op`, in the form that it declares.
    pub fn custom_form(&mut self, op: OpRef) {
        CustomForm::of(op.kind()).inspect(|form| form.print(self, op));
    }

    /// Prints `op` in generic form, without the names of its results.
    pub fn generic_operation(&mut self, op: OpRef) -> &mut Self {
        if let Some(release) = self.options.release {
            release.print_op(self, op, true);
            return self;
        }
        self.generic_form(op)
    }

    /// As [`Self::generic_operation`], in today's syntax.
    pub fn generic_form(&mut self, op: OpRef) -> &mut Self {
        if self.w.is_collecting_aliases() {
            // The text does not matter, but the order does.
            self.list(op.regions(), |p, &region| {
                p.region(region, RegionStyle::GENERIC)
            });
            return self
                .types(op.operand_types().chain(op.result_types()))
                .attr_dict(&op.attrs());
        }
        self.quoted(op.kind().name().as_bytes())
            .str("(")
            .values(op.operands())
            .str(")");
        if !op.successors().is_empty() {
            self.str("[")
                .list(op.successors(), |p, &block| p.successor(block))
                .str("]");
        }
        let is_property = |&(name, _): &(&str, _)| {
            op.kind()
                .props
                .iter()
                .any(|prop| prop.name == name && !prop.looks_discardable)
        };
        let (props, attrs): (Vec<_>, Vec<_>) = op.attrs().into_iter().partition(is_property);

        match props[..] {
            [] => &mut self.w,
            [(_, opaque)] if op.has(Traits::UNREGISTERED) => self.w.str(" <").attr(opaque).str(">"),
            _ => self.w.str(" <{").list(props, Writer::named_attr).str("}>"),
        };
        if !op.regions().is_empty() {
            self.str(" (")
                .list(op.regions(), |p, &region| {
                    p.region(region, RegionStyle::GENERIC)
                })
                .str(")");
        }
        self.attr_dict(&attrs)
            .str(" : ")
            .signature(op.operand_types(), op.result_types())
    }

    /// Prints ` {...}` with the op's attributes, but for defaults, segment sizes and those in `elided`.
    #[inline]
    pub fn op_attrs(&mut self, op: OpRef, elided: &[&str]) -> &mut Self {
        self.other_attrs(
            op,
            false,
            |index| op.kind().props[index].name == SEGMENT_SIZES,
            elided,
        )
    }

    /// As [`Self::op_attrs`], after the keyword `attributes`.
    pub fn op_attrs_with_keyword(&mut self, op: OpRef, elided: &[&str]) -> &mut Self {
        self.other_attrs(
            op,
            true,
            |index| op.kind().props[index].name == SEGMENT_SIZES,
            elided,
        )
    }

    #[inline]
    pub(crate) fn other_attrs(
        &mut self,
        op: OpRef,
        keyword: bool,
        is_shown: impl Fn(usize) -> bool,
        elided: &[&str],
    ) -> &mut Self {
        let is_silent = |(index, value): (usize, &Option<_>)| {
            value.is_none() || is_shown(index) || op.non_default_prop(index).is_none()
        };
        if op.dictionary().is_none() && op.props().iter().enumerate().all(is_silent) {
            return self;
        }
        let mut attrs = Vec::new();
        for (index, prop) in op.kind().def().props.iter().enumerate() {
            if op.props()[index].is_some() && !is_shown(index) && !elided.contains(&prop.name) {
                attrs.extend(op.non_default_prop(index).map(|value| (prop.name, value)));
            }
        }
        attrs.extend(
            op.discardable_attrs()
                .iter()
                .filter(|attr| !elided.contains(&attr.0)),
        );
        if attrs.is_empty() {
            return self;
        }
        attrs.sort_by_key(|attr| attr.0);
        self.str(if keyword { " attributes" } else { "" })
            .attr_dict(&attrs)
    }
}

#[inline(always)]
pub(super) fn is_of_dialect(name: &str, dialect: &str) -> bool {
    // These are too short for the call that `starts_with` makes.
    name.as_bytes().get(dialect.len()) == Some(&b'.')
        && name.bytes().zip(dialect.bytes()).all(|(a, b)| a == b)
}

/// `name`, without the prefix of the default dialect if that leaves it unambiguous.
#[inline]
fn short_name(name: &'static str, default_dialect: &str) -> &'static str {
    let rest = is_of_dialect(name, default_dialect).then(|| &name[default_dialect.len() + 1..]);
    rest.filter(|rest| !rest.contains('.')).unwrap_or(name)
}
