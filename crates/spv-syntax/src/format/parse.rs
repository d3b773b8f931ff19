//! Reading an op by its template.

use smallvec::SmallVec;
use spv_ir::{Arity, Attr, EnumForm, Loc, Result, Traits, Type};

use super::{Element, Format, PropStyle, Subject, TypeSource};
use crate::{OpState, Operand, Parser, Token};

/// The most groups of operands and results that an op with a template can have.
const MAX_GROUPS: usize = 14;
const ALL_OPERANDS: usize = MAX_GROUPS;
const ALL_RESULTS: usize = MAX_GROUPS + 1;

/// Items that were read, and which of them belong to each group.
struct Gathered<T> {
    items: SmallVec<[T; 6]>,
    spans: [(u32, u32); MAX_GROUPS + 2],
    present: u16,
}

impl<T> Gathered<T> {
    #[inline]
    fn new() -> Self {
        Self {
            items: SmallVec::new(),
            spans: Default::default(),
            present: 0,
        }
    }

    /// Gives `group` the items from `start` on.
    #[inline]
    fn close(&mut self, group: usize, start: usize) {
        self.spans[group] = (start as u32, self.items.len() as u32);
        self.present |= 1 << group;
    }

    #[inline]
    fn has(&self, group: usize) -> bool {
        self.present >> group & 1 == 1
    }

    #[inline]
    fn of(&self, group: usize) -> &[T] {
        &self.items[self.spans[group].0 as usize..self.spans[group].1 as usize]
    }
}

struct Reader<'a, 's> {
    format: &'a Format,
    p: &'a mut Parser<'s>,
    state: &'a mut OpState,
    operands: Gathered<Operand<'s>>,
    types: Gathered<Type>,
}

impl Format {
    /// Reads what follows the op's name.
    pub fn parse(&self, p: &mut Parser, state: &mut OpState) -> Result {
        let loc = p.loc();
        let mut reader = Reader {
            format: self,
            p,
            state,
            operands: Gathered::new(),
            types: Gathered::new(),
        };
        reader.elements(&self.elements)?;
        reader.resolve_results()?;
        reader.resolve_operands(loc)
    }

    #[inline]
    fn locate(&self, subject: Subject) -> (usize, Arity) {
        match subject {
            Subject::Group(group) => (self.index(group), self.slot(self.index(group)).arity),
            Subject::Operands => (ALL_OPERANDS, Arity::Variadic),
            Subject::Results => (ALL_RESULTS, Arity::Variadic),
        }
    }
}

impl Reader<'_, '_> {
    fn elements(&mut self, elements: &[Element]) -> Result {
        elements
            .iter()
            .try_for_each(|element| self.element(element))
    }

    #[inline(always)]
    fn element(&mut self, element: &Element) -> Result {
        match *element {
            Element::Literal { ref tokens, .. } => {
                tokens.iter().try_for_each(|&(token, text)| match token {
                    Token::Identifier => self.p.expect_keyword(text),
                    _ => self.p.expect(token),
                })
            }
            Element::Operands(subject) => self.read_operands(subject),
            Element::Types(subject) => self.read_types(subject),
            Element::Signature(inputs, results) => self.read_signature(inputs, results),
            Element::Prop(index, style) => self
                .read_prop(index, style)
                .map(|value| self.set_prop(index, value)),
            Element::Properties => self.read_properties(),
            Element::Region(_) => self.read_region(),
            Element::Successor(_) => self
                .p
                .successor()
                .map(|block| self.state.successors.push(block)),
            Element::Attrs { keyword: false } => self.p.checked_op_attrs(self.state),
            Element::Attrs { keyword: true } => self.p.op_attrs_with_keyword(self.state),
            Element::Optional(ref elements) if self.comes_next(elements) => self.elements(elements),
            Element::Optional(ref elements) => {
                for _ in elements
                    .iter()
                    .filter(|element| matches!(element, Element::Region(_)))
                {
                    self.p.empty_region(self.state);
                }
                Ok(())
            }
        }
    }

    #[inline]
    fn comes_next(&self, elements: &[Element]) -> bool {
        let p = &*self.p;
        let starts = |element: &Element| match *element {
            Element::Literal { ref tokens, .. } => match *tokens.first()? {
                (Token::Identifier, keyword) => Some(p.at_keyword(keyword)),
                (token, _) => Some(p.at(token)),
            },
            Element::Region(_) => Some(p.at(Token::LeftBrace)),
            Element::Prop(_, PropStyle::Symbol) => Some(p.at(Token::SymbolName)),
            Element::Prop(_, PropStyle::Quoted) => Some(p.at(Token::String)),
            Element::Prop(index, _) => Some(match self.format.prop(index).constraint.enumeration {
                Some(def) if matches!(def.form, EnumForm::Angled) => {
                    p.at(Token::Less) || p.at(Token::HashName)
                }
                Some(def) => p.at(Token::Identifier) && (def.from_name)(p.spelling()).is_some(),
                None => matches!(
                    p.peek(),
                    Token::String
                        | Token::Integer
                        | Token::SymbolName
                        | Token::LeftSquare
                        | Token::HashName
                ),
            }),
            _ => Some(p.at(Token::ValueName)),
        };
        elements.iter().find_map(starts).unwrap_or(false)
    }

    #[inline]
    fn read_operands(&mut self, subject: Subject) -> Result {
        let (group, arity) = self.format.locate(subject);
        let start = self.operands.items.len();
        if arity == Arity::One || self.p.at(Token::ValueName) {
            self.operands.items.push(self.p.operand()?);
            while arity == Arity::Variadic && self.p.eat(Token::Comma) {
                self.operands.items.push(self.p.operand()?);
            }
        }
        self.operands.close(group, start);
        Ok(())
    }

    #[inline]
    fn read_types(&mut self, subject: Subject) -> Result {
        let (group, arity) = self.format.locate(subject);
        let start = self.types.items.len();
        let may_be_empty = self.operands.has(group) && self.operands.of(group).is_empty();
        match arity {
            Arity::One => self.types.items.push(
                self.p
                    .constrained_type(&self.format.slot(group).constraint)?,
            ),
            Arity::Variadic if !may_be_empty => self.types.items.extend(self.p.types()?),
            _ => self.types.items.extend(self.p.optional_type()?),
        }
        self.types.close(group, start);
        Ok(())
    }

    fn read_signature(&mut self, inputs: Subject, results: Subject) -> Result {
        let (given, returned) = self.p.function_type()?;
        for (subject, types) in [(inputs, given), (results, returned)] {
            let start = self.types.items.len();
            self.types.items.extend_from_slice(types);
            self.types.close(self.format.locate(subject).0, start);
        }
        Ok(())
    }

    #[inline]
    fn set_prop(&mut self, index: usize, value: Attr) {
        if index < self.format.kind.props.len() {
            self.state.set_prop(index, value);
        } else {
            self.state.set_attr(self.format.prop(index).name, value);
        }
    }

    fn read_properties(&mut self) -> Result {
        if !self.p.eat(Token::Less) {
            return Ok(());
        }
        if self.p.at(Token::LeftBrace) {
            self.p.op_attrs(self.state)?;
        } else {
            self.p.comma_separated(|p| {
                let name = Attr::string(p.keyword()?).as_str().unwrap_or_default();
                let value = if p.eat(Token::Equal) {
                    p.attr()?
                } else {
                    Attr::unit()
                };
                self.state.set_attr(name, value);
                Ok(())
            })?;
        }
        self.p.expect(Token::Greater)
    }

    fn read_prop(&mut self, index: usize, style: PropStyle) -> Result<Attr> {
        let prop = self.format.prop(index);
        match (style, prop.constraint.enumeration) {
            (PropStyle::Flag, _) => Ok(Attr::unit()),
            (PropStyle::Symbol, _) => self.p.symbol_name(),
            (_, Some(def))
                if matches!(style, PropStyle::Quoted | PropStyle::Bare)
                    || matches!(def.form, EnumForm::Integer(_)) && def.separator.is_none() =>
            {
                self.p.enum_keyword_or_string(def, prop.name)
            }
            (_, Some(def)) => self.p.stripped_enum(def),
            (_, None) => self.p.attr_of_kind(&prop.constraint),
        }
    }

    fn read_region(&mut self) -> Result {
        let region = self.p.region(self.state, &[])?;
        match self.format.kind.implicit_terminator {
            Some(terminator) => self.p.ensure_terminator(region, terminator, self.state.loc),
            None if self.format.kind.has(Traits::SINGLE_BLOCK) => _ = self.p.ensure_block(region),
            None => {}
        }
        Ok(())
    }

    /// The one type of all values in a group.
    #[inline]
    fn group_type(&self, group: usize) -> Result<Type> {
        match self.format.type_sources[group] {
            TypeSource::Same(other) if let [ty, ..] = *self.types.of(other) => Ok(ty),
            TypeSource::Exact(ty) => Ok(ty),
            _ => self.infer_type(group),
        }
    }

    fn infer_type(&self, group: usize) -> Result<Type> {
        let wrong = |message: String| self.p.op_error(self.state.loc, message);
        match self.format.type_sources[group] {
            TypeSource::Exact(ty) => Ok(ty),
            TypeSource::Same(other) => self.group_type(other),
            TypeSource::Derived(other, derive) => {
                let ty = self.group_type(other)?;
                let slot = self.format.slot(other);
                let derived = (slot.constraint.accepts)(ty).then(|| derive(ty)).flatten();
                derived.ok_or_else(|| {
                    wrong(format!(
                        "'{}' must be {}, but got '{ty}'",
                        slot.name, slot.constraint.phrase
                    ))
                })
            }
            TypeSource::Written => {
                let written = match group.checked_sub(self.format.kind.operands.len()) {
                    _ if self.types.has(group) => self.types.of(group).first(),
                    Some(result) => self.types.of(ALL_RESULTS).get(result),
                    None => self.types.of(ALL_OPERANDS).get(group),
                };
                written.copied().ok_or_else(|| {
                    wrong(format!(
                        "expected the type of '{}'",
                        self.format.slot(group).name
                    ))
                })
            }
        }
    }

    #[inline]
    fn resolve_results(&mut self) -> Result {
        if self.types.has(ALL_RESULTS) {
            self.state
                .results
                .extend_from_slice(self.types.of(ALL_RESULTS));
            return Ok(());
        }
        for group in self.format.kind.operands.len()..self.format.type_sources.len() {
            match self.format.type_sources[group] {
                TypeSource::Written => self.state.results.extend_from_slice(self.types.of(group)),
                _ => self.state.results.push(self.group_type(group)?),
            }
        }
        Ok(())
    }

    #[inline]
    fn resolve_operands(&mut self, loc: Loc) -> Result {
        let groups = 0..self.format.kind.operands.len();
        if self.format.has_segments {
            self.state
                .set_segments(groups.clone().map(|group| self.operands.of(group).len()));
        }
        if self.operands.has(ALL_OPERANDS) || self.types.has(ALL_OPERANDS) {
            return self.resolve_flat(loc);
        }
        for group in groups.filter(|&group| self.operands.has(group)) {
            let operands = self.operands.of(group);
            if self.types.has(group) {
                let loc = operands.first().map_or(loc, |first| first.loc);
                self.p.resolve_each(
                    operands,
                    self.types.of(group),
                    loc,
                    &mut self.state.operands,
                )?;
            } else if !operands.is_empty() {
                self.p
                    .resolve_all(operands, self.group_type(group)?, &mut self.state.operands)?;
            }
        }
        Ok(())
    }

    /// Resolves the operands when they, or their types, were written as one list.
    fn resolve_flat(&mut self, loc: Loc) -> Result {
        let slots = self.format.kind.def().operands;
        let lists = (0..slots.len()).chain([ALL_OPERANDS]);
        let operands: SmallVec<[Operand; 4]> = lists
            .flat_map(|group| self.operands.of(group))
            .copied()
            .collect();
        let mut types = SmallVec::<[Type; 4]>::from_slice(self.types.of(ALL_OPERANDS));
        let untyped = if self.types.has(ALL_OPERANDS) {
            &[]
        } else {
            slots
        };
        for (group, slot) in untyped.iter().enumerate() {
            let count = if slot.arity == Arity::One {
                1
            } else {
                (operands.len() + 1).saturating_sub(slots.len())
            };
            match self.format.type_sources[group] {
                TypeSource::Written => types.extend_from_slice(self.types.of(group)),
                _ => types.extend(std::iter::repeat_n(self.group_type(group)?, count)),
            }
        }
        self.p
            .resolve_each(&operands, &types, loc, &mut self.state.operands)
    }
}

impl Parser<'_> {
    /// Reads a function type, and returns its inputs and its results.
    pub fn function_type(&mut self) -> Result<(&'static [Type], &'static [Type])> {
        let loc = self.loc();
        let ty = self.ty()?;
        let wrong = || {
            self.op_error(
                loc,
                format_args!(
                    "invalid kind of type specified: expected builtin.function, but found '{ty}'"
                ),
            )
        };
        ty.signature().ok_or_else(wrong)
    }

    /// Reads a type of the kind that `constraint` asks for.
    #[inline]
    pub fn constrained_type(&mut self, constraint: &spv_ir::TypeConstraint) -> Result<Type> {
        let loc = self.loc();
        let ty = self.ty()?;
        let Some((name, _)) = constraint.kind.filter(|(_, accepts)| !accepts(ty)) else {
            return Ok(ty);
        };
        let detail = if name.is_empty() {
            String::new()
        } else {
            format!(": expected {name}, but found '{ty}'")
        };
        Err(self.op_error(loc, format_args!("invalid kind of type specified{detail}")))
    }

    /// Reads an attribute of the kind that `constraint` asks for.
    pub fn attr_of_kind(&mut self, constraint: &spv_ir::AttrConstraint) -> Result<Attr> {
        let loc = self.loc();
        let attr = match constraint.value_type {
            Some(ty) => self.attr_of_type(ty)?,
            None => self.attr()?,
        };
        if (constraint.kind)(attr) {
            Ok(attr)
        } else {
            Err(self.op_error(loc, "invalid kind of attribute specified"))
        }
    }
}
