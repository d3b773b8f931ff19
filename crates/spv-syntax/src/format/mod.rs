//! Templates of custom forms, such as `" {lhs}, {rhs}{attrs} : {type result}"`.
//!
//! Text outside braces is printed as it stands, spaces included, and is read token by token.
//!
//! | Directive | Stands for |
//! |---|---|
//! | `{name}` | the declared operands, attribute, region or successor `name` |
//! | `{operands}` | all operands |
//! | `{type name}` | the types of the declared operands or results `name`; also `operands` and `results` |
//! | `{signature}`, `{signature a b}` | `(inputs) -> results`, of all operands and results, or of `a` and `b` |
//! | `{attrs}`, `{attributes}` | the other attributes, if any: ` {...}`, or ` attributes {...}` |
//! | `{properties}` | the other declared attributes, if any: ` <{...}>`, which may be read without its braces |
//! | `{symbol name}` | a string attribute, as `@name` |
//! | `{quoted name}` | an enum, as `"Case"` |
//! | `{bare name}` | an enum, as `Case`, or as `"A\|B"` for several bits |
//! | `{flag name}` | a unit attribute, which has no text: its optional group says it is there |
//! | `{? ...}` | an optional group |
//!
//! An enum prints without its `#dialect.mnemonic`: as `<case>` if its form is angled, else as `case`.
//!
//! An optional group is printed if its first directive has something to show, which for an attribute is a value
//! other than its default. It is read if its first token, operand, region or attribute comes next.
//!
//! A type that the template leaves out must follow from a constraint that has an exact type, or from
//! `same_types`, `same_operand_types`, `match_types` or `derive_type`. A wrong template is a bug, and panics.

mod compile;
mod parse;
mod print;

use smallvec::SmallVec;
use spv_ir::{Group, OpKind, Prop, Type};

use crate::Token;

/// A compiled template.
pub struct Format {
    kind: OpKind,
    /// The discardable attributes that it may name. They are numbered after the declared ones.
    undeclared: &'static [Prop],
    elements: Vec<Element>,
    /// Where the types of each declared group come from, operands first.
    type_sources: Vec<TypeSource>,
    /// A bit for each declared attribute that `{attrs}` leaves out.
    shown_props: u64,
    has_segments: bool,
}

/// One declared group, or all of them.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Group(Group),
    Operands,
    Results,
}

#[derive(Clone, Copy, PartialEq)]
enum PropStyle {
    Plain,
    Symbol,
    Quoted,
    Bare,
    Flag,
}

enum Element {
    Literal {
        text: crate::printer::Snippet,
        tokens: SmallVec<[(Token, &'static str); 1]>,
    },
    Operands(Subject),
    Types(Subject),
    Signature(Subject, Subject),
    Prop(usize, PropStyle),
    Region(usize),
    Successor(usize),
    Attrs {
        keyword: bool,
    },
    Properties,
    Optional(Vec<Element>),
}

#[derive(Clone, Copy)]
enum TypeSource {
    Written,
    Exact(Type),
    /// The type of another group, by its index.
    Same(usize),
    Derived(usize, fn(Type) -> Option<Type>),
}

impl Format {
    #[inline]
    fn prop(&self, index: usize) -> &'static Prop {
        let declared = self.kind.def().props;
        declared
            .get(index)
            .unwrap_or_else(|| &self.undeclared[index - declared.len()])
    }

    /// The index of `group` among all declared groups, operands first.
    #[inline]
    fn index(&self, group: Group) -> usize {
        match group {
            Group::Operands(index) => index.into(),
            Group::Results(index) => self.kind.operands.len() + usize::from(index),
        }
    }

    #[inline]
    fn slot(&self, index: usize) -> &'static spv_ir::Slot {
        let def = self.kind.def();
        def.operands
            .get(index)
            .unwrap_or_else(|| &def.results[index - def.operands.len()])
    }
}
