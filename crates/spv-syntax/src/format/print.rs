//! Printing an op by its template.

use std::ops::Range;

use spv_ir::{Attr, EnumForm, Group, NamedAttr, OpRef, Type};

use super::{Element, Format, PropStyle, Subject};
use crate::{Printer, RegionStyle};

#[inline]
fn range(op: OpRef, subject: Subject) -> Range<usize> {
    match subject {
        Subject::Group(group) => op.group_range(group),
        Subject::Operands => 0..op.operands().len(),
        Subject::Results => 0..op.results().len(),
    }
}

#[inline]
fn types(op: OpRef<'_>, subject: Subject) -> impl ExactSizeIterator<Item = Type> + Clone {
    let of_results = matches!(
        subject,
        Subject::Results | Subject::Group(Group::Results(_))
    );
    range(op, subject).map(move |index| {
        if of_results {
            op.result_type(index)
        } else {
            op.operand_type(index)
        }
    })
}

impl Format {
    /// Whether `element` has something to show, if it is a directive.
    #[inline]
    fn is_present(&self, op: OpRef, element: &Element) -> Option<bool> {
        match *element {
            Element::Literal { .. } => None,
            Element::Operands(subject) | Element::Types(subject) => {
                Some(!range(op, subject).is_empty())
            }
            Element::Prop(index, _) if index < self.kind.props.len() => {
                Some(op.non_default_prop(index).is_some())
            }
            Element::Prop(index, _) => Some(self.value(op, index).is_some()),
            Element::Region(index) => Some(op.entry(index).is_some()),
            _ => Some(true),
        }
    }

    #[inline]
    fn value(&self, op: OpRef, index: usize) -> Option<Attr> {
        match op.props().get(index) {
            Some(&declared) => declared,
            None => op.attr(self.prop(index).name),
        }
    }

    #[inline]
    fn is_shown(&self, index: usize) -> bool {
        self.shown_props >> index & 1 == 1
    }

    /// The declared attributes of `op` that no directive names, and that are not at their defaults.
    fn unnamed_props(&self, op: OpRef) -> impl Iterator<Item = NamedAttr<'static>> {
        let unnamed = (0..self.kind.props.len()).filter(|&index| !self.is_shown(index));
        unnamed.filter_map(move |index| Some((self.prop(index).name, op.non_default_prop(index)?)))
    }

    fn has_properties(&self) -> bool {
        self.elements
            .iter()
            .any(|element| matches!(element, Element::Properties))
    }

    /// The attributes of `op` that `{attrs}` prints.
    pub fn other_attrs(&self, op: OpRef) -> Vec<NamedAttr<'static>> {
        let mut attrs = op.discardable_attrs().to_vec();
        attrs.retain(|attr| !self.named_undeclared().any(|name| name == attr.0));
        if !self.has_properties() {
            attrs.extend(self.unnamed_props(op));
        }
        attrs.sort_by_key(|attr| attr.0);
        attrs
    }

    fn named_undeclared(&self) -> impl Iterator<Item = &'static str> {
        let numbered = (self.kind.props.len()..).zip(self.undeclared);
        numbered
            .filter(|&(index, _)| self.is_shown(index))
            .map(|(_, prop)| prop.name)
    }

    /// Prints what follows the op's name.
    pub fn print(&self, p: &mut Printer, op: OpRef) {
        self.print_all(p, op, &self.elements);
    }

    fn print_all(&self, p: &mut Printer, op: OpRef, elements: &[Element]) {
        for element in elements {
            match *element {
                Element::Literal { ref text, .. } => p.snippet(text),
                Element::Operands(subject) => p.values(&op.operands()[range(op, subject)]),
                Element::Types(subject) => p.types(types(op, subject)),
                Element::Signature(inputs, results) => {
                    p.signature(types(op, inputs), types(op, results))
                }
                Element::Prop(index, style) => match self.value(op, index) {
                    Some(value) => self.print_prop(p, index, style, value),
                    None => continue,
                },
                Element::Region(index) => {
                    p.region(op.region(index), RegionStyle::for_format(op, index))
                }
                Element::Successor(index) => p.successor(op.successors()[index]),
                Element::Attrs { keyword } if self.undeclared.is_empty() => {
                    p.other_attrs(op, keyword, |index| self.is_shown(index), &[])
                }
                Element::Attrs { keyword } => match &self.other_attrs(op)[..] {
                    [] => continue,
                    attrs => p
                        .str(if keyword { " attributes" } else { "" })
                        .attr_dict(attrs),
                },
                Element::Properties => match &Vec::from_iter(self.unnamed_props(op))[..] {
                    [] => continue,
                    props => p.str(" <").attr(Attr::dictionary(props)).str(">"),
                },
                Element::Optional(ref inner) => {
                    if inner
                        .iter()
                        .find_map(|element| self.is_present(op, element))
                        == Some(true)
                    {
                        self.print_all(p, op, inner);
                    }
                    continue;
                }
            };
        }
    }

    fn print_prop<'p, 'a>(
        &self,
        p: &'p mut Printer<'a>,
        index: usize,
        style: PropStyle,
        value: Attr,
    ) -> &'p mut Printer<'a> {
        let constraint = &self.prop(index).constraint;
        match (style, constraint.enumeration.zip(value.as_enum())) {
            (PropStyle::Flag, _) => p,
            (PropStyle::Symbol, _) => p.symbol(value),
            (PropStyle::Bare, Some((def, case))) if (def.name)(case).is_some() => {
                p.enum_case(def, case)
            }
            (PropStyle::Quoted | PropStyle::Bare, Some((def, case))) => {
                p.str("\"").enum_case(def, case).str("\"")
            }
            (PropStyle::Plain, Some((def, case))) if matches!(def.form, EnumForm::Angled) => {
                p.str("<").enum_case(def, case).str(">")
            }
            (_, Some((def, case))) => p.enum_case(def, case),
            _ if constraint.value_type.is_some() => p.attr_without_type(value),
            _ => p.attr(value),
        }
    }
}
