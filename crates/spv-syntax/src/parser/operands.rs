//! Value names: their uses and their definitions.

use smallvec::SmallVec;
use spv_ir::{Attr, Error, Loc, Result, Type, Value, Values};

use super::Parser;
use super::scopes::Definition;
use crate::Token;

/// A use of a value whose type is not known yet, such as `%x` or `%0#1`.
#[derive(Clone, Copy)]
pub struct Operand<'s> {
    name: &'s str,
    number: u32,
    /// Where it stands.
    pub loc: Loc,
}

/// A list of operands, which is usually short.
pub type Operands<'s> = SmallVec<[Operand<'s>; 4]>;

/// An argument of a region's entry block that is named before the region, as in a function's signature.
#[derive(Clone, Copy)]
pub struct Argument<'s> {
    /// Its `%name`.
    pub name: Operand<'s>,
    /// Its type.
    pub ty: Type,
    /// A dictionary.
    pub attrs: Option<Attr>,
    /// Its `loc(...)`.
    pub loc: Option<Loc>,
}

impl<'s> Argument<'s> {
    /// An argument without attributes or a location.
    pub fn new(name: Operand<'s>, ty: Type) -> Self {
        Self {
            name,
            ty,
            attrs: None,
            loc: None,
        }
    }
}

impl<'s> Parser<'s> {
    /// Reads `%name`, without a result number, as for a value being defined.
    #[inline]
    pub fn value_name(&mut self) -> Result<Operand<'s>> {
        if !self.at(Token::ValueName) {
            return Err(self.wrong_token("expected SSA operand"));
        }
        let name = self.next_name();
        self.seek(self.end);
        Ok(name)
    }

    /// The `%name` that comes next.
    #[inline(always)]
    pub(super) fn next_name(&self) -> Operand<'s> {
        Operand {
            loc: self.loc(),
            name: self.spelling(),
            number: 0,
        }
    }

    /// Reads `%name` or `%name#1`.
    #[inline]
    pub fn operand(&mut self) -> Result<Operand<'s>> {
        let mut operand = self.value_name()?;
        if self.at(Token::HashName) {
            operand.number = self.spelling()[1..]
                .parse()
                .map_err(|_| self.error("invalid SSA value result number"))?;
            self.bump();
        }
        Ok(operand)
    }

    /// Reads an operand, if one comes next.
    pub fn optional_operand(&mut self) -> Result<Option<Operand<'s>>> {
        self.at(Token::ValueName)
            .then(|| self.operand())
            .transpose()
    }

    /// Reads any number of operands with commas between them.
    #[inline]
    pub fn operands(&mut self) -> Result<Operands<'s>> {
        let mut operands = Operands::new();
        if self.at(Token::ValueName) {
            self.comma_separated(|p| p.operand().map(|operand| operands.push(operand)))?;
        }
        Ok(operands)
    }

    /// Reads exactly `N` operands with commas between them.
    #[inline]
    pub fn operand_array<const N: usize>(&mut self) -> Result<[Operand<'s>; N]> {
        let loc = self.loc();
        match self.peek() {
            Token::ValueName => {}
            Token::LeftParen | Token::LeftSquare => return Err(self.error("unexpected delimiter")),
            _ => return Err(self.wrong_token("expected operand")),
        }
        self.operands()?[..]
            .try_into()
            .map_err(|_| self.op_error(loc, format_args!("expected {N} operands")))
    }

    /// Reads any number of operands within `open` and its closing bracket.
    pub fn operands_in(&mut self, open: Token) -> Result<Operands<'s>> {
        let mut operands = Operands::new();
        self.delimited(open, " in operand list", |p| {
            p.operand().map(|operand| operands.push(operand))
        })?;
        Ok(operands)
    }

    /// The value that `operand` names, which must have type `ty`.
    #[inline]
    pub fn resolve(&mut self, operand: Operand<'s>, ty: Type) -> Result<Value> {
        let (value, prior) = match self.values.get(operand.name.as_bytes()).copied() {
            Some(definition) if operand.number == 0 => (definition.first, definition.loc),
            Some(definition) if operand.number < definition.count => (
                definition.first.sibling(operand.number as usize),
                definition.loc,
            ),
            Some(_) => return Err(self.error_at(operand.loc, "reference to invalid result number")),
            None => {
                let forward = self.values.forward.entry((operand.name, operand.number));
                *forward.or_insert_with(|| (self.ir.placeholder(ty), operand.loc))
            }
        };
        if self.ir.ty(value) != ty {
            let name = operand.name;
            let known = self.ir.ty(value);
            let message = format!(
                "use of value '{name}' expects different type than prior uses: '{ty}' vs '{known}'"
            );
            return Err(self
                .error_at(operand.loc, message)
                .note(prior, "prior use here"));
        }
        Ok(value)
    }

    /// The type of the value that `operand` names, if that is defined already.
    pub fn known_type(&self, operand: Operand) -> Option<Type> {
        let definition = self
            .values
            .get(operand.name.as_bytes())
            .copied()
            .filter(|definition| operand.number < definition.count)?;
        Some(
            self.ir
                .ty(definition.first.sibling(operand.number as usize)),
        )
    }

    /// Resolves operands that all have type `ty`.
    pub fn resolve_all(
        &mut self,
        operands: &[Operand<'s>],
        ty: Type,
        values: &mut Values,
    ) -> Result {
        operands
            .iter()
            .try_for_each(|&operand| self.resolve(operand, ty).map(|value| values.push(value)))
    }

    /// Resolves operands with one type for each. `loc` is where a wrong count is reported.
    pub fn resolve_each(
        &mut self,
        operands: &[Operand<'s>],
        types: &[Type],
        loc: Loc,
        values: &mut Values,
    ) -> Result {
        if operands.len() != types.len() {
            return Err(self.count_mismatch(loc, operands.len(), types.len()));
        }
        operands.iter().zip(types).try_for_each(|(&operand, &ty)| {
            self.resolve(operand, ty).map(|value| values.push(value))
        })
    }

    pub(crate) fn count_mismatch(&self, loc: Loc, operands: usize, types: usize) -> Error {
        self.op_error(
            loc,
            format_args!("number of operands and types do not match: got {operands} operands and {types} types"),
        )
    }

    /// Reads `%a, %b : t, u`, or nothing, and resolves the operands.
    pub fn typed_operands(&mut self, values: &mut Values) -> Result {
        let loc = self.loc();
        let operands = self.operands()?;
        if operands.is_empty() {
            return Ok(());
        }
        self.expect(Token::Colon)?;
        let types = self.types()?;
        self.resolve_each(&operands, &types, loc, values)
    }

    fn argument_name(&mut self) -> Result<Operand<'s>> {
        let name = self.value_name()?;
        self.require(
            !self.at(Token::HashName),
            self.loc(),
            "result number not allowed in argument list",
        )?;
        Ok(name)
    }

    /// Reads `%name` and a location, for an argument of type `ty` such as a loop's counter.
    pub fn untyped_argument(&mut self, ty: Type) -> Result<Argument<'s>> {
        Ok(Argument {
            name: self.argument_name()?,
            ty,
            attrs: None,
            loc: self.optional_trailing_loc()?,
        })
    }

    /// Reads `%name: type`, then a dictionary if `with_attrs`, then a location.
    pub fn argument(&mut self, with_attrs: bool) -> Result<Argument<'s>> {
        let name = self.argument_name()?;
        self.expect(Token::Colon)?;
        let ty = self.ty()?;
        let attrs = if with_attrs {
            self.optional_dictionary()?
        } else {
            None
        };
        Ok(Argument {
            name,
            ty,
            attrs,
            loc: self.optional_trailing_loc()?,
        })
    }

    /// Gives `name` to `count` consecutive values, from `first`.
    pub(super) fn define(&mut self, name: Operand<'s>, first: Value, count: u32) -> Result {
        if let Some(previous) = self.values.define(
            name.name.as_bytes(),
            Definition {
                first,
                count,
                loc: name.loc,
            },
        ) {
            return Err(self.redefinition(name, previous.loc));
        }
        if self.values.forward.is_empty() {
            Ok(())
        } else {
            self.fill_placeholders(name, first, count)
        }
    }

    /// As [`Self::define`], for one value whose name is this part of the text.
    #[inline(always)]
    pub(super) fn define_at(&mut self, name: std::ops::Range<usize>, first: Value) -> Result {
        let text = &self.bytes[name.start..];
        let loc = Loc::at(name.start);
        if self.values.define_new_number(
            text,
            Definition {
                first,
                count: 1,
                loc,
            },
        ) {
            return Ok(());
        }
        self.define(
            Operand {
                loc,
                name: &self.text[name],
                number: 0,
            },
            first,
            1,
        )
    }

    #[cold]
    fn redefinition(&self, name: Operand, previous: Loc) -> Error {
        let error = self.error_at(
            name.loc,
            format_args!("redefinition of SSA value '{}'", name.name),
        );
        error.note(previous, "previously defined here")
    }

    fn fill_placeholders(&mut self, name: Operand<'s>, first: Value, count: u32) -> Result {
        for number in 0..count {
            let Some((placeholder, used_at)) = self.values.forward.remove(&(name.name, number))
            else {
                continue;
            };
            let value = first.sibling(number as usize);
            let ty = self.ir.ty(value);
            let used_as = self.ir.ty(placeholder);
            if ty != used_as {
                let error = self.error_at(
                    name.loc,
                    format_args!(
                        "definition of SSA value '{}#{number}' has type '{ty}'",
                        name.name
                    ),
                );
                return Err(error.note(
                    used_at,
                    format!("previously used here with type '{used_as}'"),
                ));
            }
            self.ir.replace_uses(placeholder, value);
        }
        Ok(())
    }

    /// Fails if a region's argument has the name of a value in scope.
    pub(super) fn check_unused_name(&self, name: Operand) -> Result {
        let defined = self
            .values
            .get(name.name.as_bytes())
            .map(|definition| definition.loc);
        let Some(loc) = defined.or_else(|| Some(self.values.forward.get(&(name.name, 0))?.1))
        else {
            return Ok(());
        };
        let error = self.error_at(
            name.loc,
            format_args!("region entry argument '{}' is already in use", name.name),
        );
        Err(error.note(loc, "previously referenced here"))
    }
}
