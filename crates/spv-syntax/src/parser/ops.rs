//! Ops, in generic and in custom form.

use smallvec::SmallVec;
use spv_ir::{Attr, Error, Ir, Loc, Op, OpKind, Prop, Result, Traits};

use super::known_lines::Line;
use super::types::integer_name;
use super::{OpState, Operand, ParseOptions, Parser};
use crate::custom::CustomForm;
use crate::{Token, Unlocated, did_you_mean};

/// A property up to release 16, which would pass for a discardable attribute.
const FORMER_SEGMENT_SIZES: &str = "operand_segment_sizes";

impl<'s> Parser<'s> {
    /// Reads one op with the names of its results, and creates it at the insertion point.
    #[inline(always)]
    pub(super) fn operation(&mut self) -> Result {
        let mut line = Line::EMPTY;
        if self.scan_line(&mut line).is_none() {
            return self.operation_in_full();
        }
        let name = self.at(Token::ValueName).then_some(self.start..self.end);
        let start = self.start;
        let before = self.ir.now();
        if let Some(op) = self.repeat_line(&line) {
            self.finish_line(&line, op)?;
            if cfg!(debug_assertions) {
                return self.check_repeated(op, start);
            }
            let Some(name) = name else { return Ok(()) };
            return self.define_at(name, self.ir.op(op).result(0));
        }
        self.operation_in_full()?;
        let mut created = self.ir.created_since(before);
        if let (Some(op), None) = (created.next(), created.next()) {
            self.learn_line(&line, op);
        }
        Ok(())
    }

    /// Reads the line of `repeated` again, in full. That holds every custom form to its rule: it parses by its
    /// text and its operands' types alone.
    fn check_repeated(&mut self, repeated: Op, start: usize) -> Result {
        let summary = |p: &Self, op: Op| {
            let op = p.ir.op(op);
            let types = Vec::from_iter(op.result_types());
            (
                op.kind(),
                op.operands().to_vec(),
                op.attrs(),
                types,
                op.loc(),
                p.start,
            )
        };
        let expected = summary(self, repeated);
        self.ir.erase(repeated);
        self.seek(start);
        let before = self.ir.now();
        self.operation_in_full()?;
        let found = self.ir.created_since(before).map(|op| summary(self, op));
        assert_eq!(
            Vec::from_iter(found),
            [expected],
            "a line reads unlike an earlier one"
        );
        Ok(())
    }

    /// [`Self::operation`], where speed does not call for a copy of its code.
    #[inline(never)]
    pub(super) fn any_operation(&mut self) -> Result {
        self.operation()
    }

    #[inline(never)]
    fn operation_in_full(&mut self) -> Result {
        let start = self.loc();
        let mut names = SmallVec::<[(Operand, u32); 2]>::new();
        if self.at(Token::ValueName) {
            self.comma_separated(|p| p.result_name().map(|name| names.push(name)))?;
            self.expect_or(Token::Equal, "expected '=' after SSA name")?;
        }
        let op = match self.peek() {
            Token::Identifier | Token::String
                if let Some(release) = self.options.release
                    && integer_name(self.spelling()).is_none() =>
            {
                match release.parse_op(self, !names.is_empty())? {
                    Some(op) => op,
                    None => {
                        return self.require(
                            names.is_empty(),
                            start,
                            "cannot name an operation with no results",
                        );
                    }
                }
            }
            Token::Identifier if integer_name(self.spelling()).is_none() => {
                self.custom_operation(!names.is_empty())?
            }
            Token::String => self.generic_operation()?,
            _ => return Err(self.wrong_token("expected operation name in quotes")),
        };
        if names.is_empty() {
            return Ok(());
        }
        let defined = self.ir.op(op).results().len();
        let bound = names.iter().map(|name| name.1 as usize).sum::<usize>();
        if defined == 0 {
            return Err(self.error_at(start, "cannot name an operation with no results"));
        }
        if defined != bound {
            return Err(self.error_at(
                start,
                format_args!(
                    "operation defines {defined} results but was provided {bound} to bind"
                ),
            ));
        }
        let mut index = 0;
        for &(name, count) in &names {
            self.define(name, self.ir.op(op).result(index), count)?;
            index += count as usize;
        }
        Ok(())
    }

    /// Reads `%name` or `%name:count`.
    #[inline]
    fn result_name(&mut self) -> Result<(Operand<'s>, u32)> {
        if !self.at(Token::ValueName) {
            return Err(self.wrong_token("expected valid ssa identifier"));
        }
        let name = self.value_name()?;
        if !self.eat(Token::Colon) {
            return Ok((name, 1));
        }
        if !self.at(Token::Integer) {
            return Err(self.wrong_token("expected integer number of results"));
        }
        let loc = self.loc();
        match self.integer() {
            Ok(count @ 1..) => Ok((name, count)),
            _ => Err(self.error_at(loc, "expected named operation to have at least 1 result")),
        }
    }

    /// The op with this full name.
    #[inline]
    fn find_op(&mut self, name: &'s str) -> Option<OpKind> {
        if let Some(&kind) = self.op_kinds.get(name) {
            return Some(kind);
        }
        let kind = self.ir.dialect_of(name)?.find_op(name)?;
        self.op_kinds.insert(name, kind);
        Some(kind)
    }

    /// The op that `name` means in a custom form, where the default dialect's prefix may be left out.
    #[inline]
    fn find_custom_op(&mut self, name: &'s str) -> Option<OpKind> {
        self.find_op(name).or_else(|| {
            let mut ops = self.ir.dialect(self.default_dialect)?.all_ops();
            ops.find(|kind| {
                kind.name()[self.default_dialect.len() + 1..] == *name && !name.contains('.')
            })
        })
    }

    fn custom_operation(&mut self, is_named: bool) -> Result<Op> {
        let loc = self.loc();
        let kind = self.custom_name()?;
        self.custom_operation_with(kind, loc, is_named, Self::custom_form)
    }

    /// Reads the name that a custom form starts with.
    #[inline]
    pub fn custom_name(&mut self) -> Result<OpKind> {
        let loc = self.loc();
        let name = self.bump();
        self.find_custom_op(name)
            .ok_or_else(|| self.unknown_custom_op(name, loc))
    }

    /// Reads what follows an op's name, in the form that the op declares.
    #[inline]
    pub fn custom_form(&mut self, state: &mut OpState) -> Result {
        match CustomForm::of(state.kind) {
            Some(form) => form.parse(self, state),
            None => Err(self.error_at(
                state.loc,
                format_args!("custom op '{}' has no custom assembly form", state.kind),
            )),
        }
    }

    /// Reads what follows an op's name with `form`, and creates the op.
    #[inline]
    pub fn custom_operation_with(
        &mut self,
        kind: OpKind,
        loc: Loc,
        is_named: bool,
        form: impl FnOnce(&mut Self, &mut OpState) -> Result,
    ) -> Result<Op> {
        let mut state = OpState::new(kind, loc);
        state.is_named = is_named;
        let outer = (
            self.custom_op.replace(kind.name()),
            std::mem::replace(&mut self.default_dialect, kind.default_dialect),
        );
        form(self, &mut state)?;
        (self.custom_op, self.default_dialect) = outer;
        if let Some(name) = state.duplicate_attr() {
            return Err(self.error_at(
                loc,
                format_args!("attribute '{name}' occurs more than once in the attribute list"),
            ));
        }
        self.finish_op(&mut state)
    }

    #[inline]
    fn finish_op(&mut self, state: &mut OpState) -> Result<Op> {
        if let Some(release) = self.options.release {
            release
                .upgrade_op(self.ir, state)
                .map_err(|problem| Error::new(state.loc, problem))?;
        }
        self.known_lines.form_end = self.consumed;
        state.loc = self.optional_trailing_loc()?.unwrap_or(state.loc);
        Ok(state.create(self.ir))
    }

    #[cold]
    fn unknown_custom_op(&self, name: &str, loc: Loc) -> Error {
        let prefix = name.split_once('.').map(|(prefix, _)| prefix);
        let tried = match (prefix, self.default_dialect) {
            (None, dialect) => format!(" (tried '{dialect}.{name}' as well)"),
            _ => String::new(),
        };
        let dialect = prefix.unwrap_or(self.default_dialect);
        if self
            .ir
            .dialect(dialect)
            .is_some_and(|dialect| !dialect.is_open)
        {
            return self.suggest_op(
                self.error_at(loc, format_args!("custom op '{name}' is unknown{tried}")),
                name,
            );
        }
        let error = self.error_at(
            loc,
            format_args!("Dialect `{dialect}' not found for custom op '{name}' {tried}"),
        );
        let known =
            Vec::from_iter(self.ir.dialects().iter().map(|dialect| dialect.name)).join(", ");
        self.suggest_op(
            error.note(loc, format!("Available dialects: {known}")),
            name,
        )
        .help(format!(
            "ops of the '{dialect}' dialect are read only in generic form: get that from \
             `mlir-opt --mlir-print-op-generic`, and pass --allow-unregistered-dialect"
        ))
    }

    fn suggest_op(&self, error: Error, name: &str) -> Error {
        if let Some(advice) = super::foreign::lowering_advice(name) {
            return error.help(advice);
        }
        let names = || {
            self.ir
                .dialects()
                .iter()
                .flat_map(|dialect| dialect.all_ops())
                .map(OpKind::name)
        };
        let unprefixed =
            || names().find(|full| full.split_once('.').is_some_and(|(_, rest)| rest == name));
        match unprefixed().or_else(|| did_you_mean(name, names())) {
            Some(near) => error.help(format!("did you mean '{near}'?")),
            None => error,
        }
    }

    /// Reads `"name"(operands)[successors] <properties> (regions) {attributes} : signature`, and creates the op.
    pub fn generic_operation(&mut self) -> Result<Op> {
        let loc = self.loc();
        let name = self.spelling().trim_matches('"');
        let kind = self.generic_name()?;
        if kind.has(Traits::UNREGISTERED) {
            self.unregistered_ops.insert(kind);
        }
        let mut state = OpState::new(kind, loc);
        let custom_op = self.custom_op.take();
        self.expect_or(Token::LeftParen, "expected '(' to start operand list")?;
        let operands = self.operands()?;
        self.expect_or(Token::RightParen, "expected ')' to end operand list")?;
        if self.at(Token::LeftSquare) {
            if !kind.has(Traits::TERMINATOR.with(Traits::UNREGISTERED)) {
                return Err(self.error("successors in non-terminator"));
            }
            self.bump();
            if self.at(Token::RightSquare) {
                return Err(self.wrong_token("expected list element"));
            }
            self.list_until(Token::RightSquare, |p| {
                p.successor().map(|block| state.successors.push(block))
            })?;
        }
        let properties = self.eat(Token::Less).then(|| self.attr()).transpose()?;
        if properties.is_some() {
            self.expect_or(Token::Greater, "expected '>' to close properties")?;
        }
        if self.eat(Token::LeftParen) {
            self.comma_separated(|p| p.region(&mut state, &[]).map(drop))?;
            self.expect_or(Token::RightParen, "expected ')' to end region list")?;
        }
        self.op_attrs(&mut state)?;
        self.expect_or(Token::Colon, "expected ':' followed by operation type")?;
        let type_loc = self.loc();
        let ty = self.ty()?;
        let (inputs, results) = ty
            .signature()
            .ok_or_else(|| self.error_at(type_loc, "expected function type"))?;
        if inputs.len() != operands.len() {
            let count = operands.len();
            let plural = if operands.len() == 1 { "" } else { "s" };
            let found = inputs.len();
            return Err(self.error_at(
                type_loc,
                format_args!("expected {count} operand type{plural} but had {found}"),
            ));
        }
        self.resolve_each(&operands, inputs, loc, &mut state.operands)?;
        state.results = results.into();
        state
            .finish_generic(self.options.release, name, properties)
            .map_err(|problem| Error::new(loc, problem))?;
        for &(name, _) in properties.and_then(Attr::as_dictionary).unwrap_or_default() {
            if kind.find_prop(name).is_none() {
                self.ignored_properties.insert((kind, name));
            }
        }
        if state.attr(FORMER_SEGMENT_SIZES).is_some() {
            self.ignored_properties.insert((kind, FORMER_SEGMENT_SIZES));
        }
        self.custom_op = custom_op;
        self.finish_op(&mut state)
    }

    fn generic_name(&mut self) -> Result<OpKind> {
        let loc = self.loc();
        let literal = self.spelling();
        let bytes = self.string()?;
        if self.options.release.is_none()
            && let Some(kind) = self.find_op(&literal[1..literal.len() - 1])
        {
            return Ok(kind);
        }
        let name = str::from_utf8(&bytes)
            .map_err(|_| self.error_at(loc, "operation name is not valid UTF-8"))?;
        resolve_op_name(self.ir, self.options, name)
            .map_err(|problem| self.suggest_op(self.error_at(loc, problem), name))
    }

    /// Reads the op's attribute dictionary, if one comes next.
    #[inline]
    pub fn op_attrs(&mut self, state: &mut OpState) -> Result {
        if self.at(Token::LeftBrace) {
            let mut attrs = Vec::new();
            self.attr_dict(&mut attrs)?;
            for (name, value) in attrs {
                state.set_attr(name, value);
            }
        }
        Ok(())
    }

    /// As [`Self::op_attrs`], but a declared attribute of the wrong kind is refused where it stands.
    #[inline]
    pub fn checked_op_attrs(&mut self, state: &mut OpState) -> Result {
        if !self.at(Token::LeftBrace) {
            return Ok(());
        }
        let loc = self.loc();
        let kind = state.kind;
        self.op_attrs(state)?;
        let is_wrong = |prop: &&Prop| {
            state
                .attr(prop.name)
                .is_some_and(|value| !prop.constraint.accepts(value))
        };
        let Some(Prop {
            name, constraint, ..
        }) = kind.def().props.iter().find(is_wrong)
        else {
            return Ok(());
        };
        let phrase = constraint.phrase;
        Err(self.op_error(
            loc,
            format_args!("'{kind}' op attribute '{name}' failed to satisfy constraint: {phrase}"),
        ))
    }

    /// Reads `attributes {...}`, if that comes next.
    pub fn op_attrs_with_keyword(&mut self, state: &mut OpState) -> Result {
        if !self.eat_keyword("attributes") {
            return Ok(());
        }
        if !self.at(Token::LeftBrace) {
            return Err(self.wrong_token("expected '{' in attribute dictionary"));
        }
        self.op_attrs(state)
    }

    /// Reads a dictionary, if one comes next.
    pub(crate) fn optional_dictionary(&mut self) -> Result<Option<Attr>> {
        let mut attrs = Vec::new();
        if self.at(Token::LeftBrace) {
            self.attr_dict(&mut attrs)?;
        }
        Ok((!attrs.is_empty()).then(|| Attr::dictionary(&attrs)))
    }
}

/// The op that `name` means in generic form.
pub(crate) fn resolve_op_name(ir: &Ir, options: &ParseOptions, name: &str) -> Unlocated<OpKind> {
    if let Some(release) = options.release
        && let Some(kind) = release.find_op(ir, name)?
    {
        return Ok(kind);
    }
    match ir.dialect_of(name) {
        _ if name.is_empty() => Err("empty operation name is invalid".into()),
        _ if name.contains('\0') => Err("null character not allowed in operation name".into()),
        Some(dialect) if let Some(kind) = dialect.find_op(name) => Ok(kind),
        Some(dialect) if dialect.is_open => Ok(OpKind::unregistered(name)),
        // Only a part of most dialects is implemented, so the flag lets the rest of their ops through too.
        _ if options.allow_unregistered => Ok(OpKind::unregistered(name)),
        Some(dialect) => Err(format!(
            "unregistered operation '{name}' found in dialect ('{}') that does not allow unknown operations",
            dialect.name
        )),
        None => Err(
            "operation being parsed with an unregistered dialect. If this is intended, please use \
                     -allow-unregistered-dialect with the MLIR tool used"
                .into(),
        ),
    }
}
