//! Printing an op by its template.

use std::ops::Range;

use spv_ir::{Attr, EnumForm, Group, OpRef, Type};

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

/// Whether `element` has something to show, if it is a directive.
#[inline]
fn is_present(op: OpRef, element: &Element) -> Option<bool> {
    match *element {
        Element::Literal { .. } => None,
        Element::Operands(subject) | Element::Types(subject) => {
            Some(!range(op, subject).is_empty())
        }
        Element::Prop(index, _) => Some(op.non_default_prop(index).is_some()),
        Element::Region(index) => Some(op.entry(index).is_some()),
        _ => Some(true),
    }
}

impl Format {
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
                Element::Prop(index, style) => match op.props()[index] {
                    Some(value) => self.print_prop(p, index, style, value),
                    None => continue,
                },
                Element::Region(index) => {
                    p.region(op.region(index), RegionStyle::for_format(op, index))
                }
                Element::Successor(index) => p.successor(op.successors()[index]),
                Element::Attrs { keyword } => {
                    p.other_attrs(op, keyword, |index| self.shown_props >> index & 1 == 1, &[])
                }
                Element::Optional(ref inner) => {
                    if inner.iter().find_map(|element| is_present(op, element)) == Some(true) {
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
        let constraint = &self.kind.props[index].constraint;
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
