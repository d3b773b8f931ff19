//! The parts that the custom forms of functions share.

use spv_ir::{Attr, Result, Type};

use super::{Argument, OpState, Parser};
use crate::Token;

/// `(%a: t {attrs}, ...) -> (u {attrs}, ...)`, in which the arguments may also have no names.
#[derive(Default)]
pub struct Signature<'s> {
    /// Empty if the arguments have no names.
    pub args: Vec<Argument<'s>>,
    /// The types of the arguments.
    pub inputs: Vec<Type>,
    /// The types of the results.
    pub results: Vec<Type>,
    /// Whether the arguments end in `...`.
    pub is_variadic: bool,
    arg_attrs: Vec<Option<Attr>>,
    result_attrs: Vec<Option<Attr>>,
}

impl Signature<'_> {
    /// Sets `arg_attrs` and `res_attrs`.
    pub fn set_attrs(&self, state: &mut OpState) {
        for (name, attrs) in [
            ("arg_attrs", &self.arg_attrs),
            ("res_attrs", &self.result_attrs),
        ] {
            if attrs.iter().any(Option::is_some) {
                let all = attrs
                    .iter()
                    .map(|attrs| attrs.unwrap_or_else(|| Attr::dictionary(&[])));
                state.set_attr(name, Attr::array(&Vec::from_iter(all)));
            }
        }
    }

    /// Sets `function_type`, `arg_attrs` and `res_attrs`.
    pub fn apply(&self, state: &mut OpState) {
        state.set_attr(
            "function_type",
            Attr::from_type(Type::function(&self.inputs, &self.results)),
        );
        self.set_attrs(state);
    }
}

impl<'s> Parser<'s> {
    /// Reads `public`, `private` or `nested`, if one comes next.
    pub fn optional_visibility(&mut self, state: &mut OpState) {
        if let Some(visibility) = ["public", "private", "nested"]
            .into_iter()
            .find(|word| self.eat_keyword(word))
        {
            state.set_attr("sym_visibility", Attr::string(visibility));
        }
    }

    /// Reads the arguments of a function, and its results if an arrow follows.
    pub fn signature(&mut self, allow_variadic: bool) -> Result<Signature<'s>> {
        let mut signature = Signature::default();
        self.delimited(Token::LeftParen, "", |p| {
            p.signature_input(&mut signature, allow_variadic)
        })?;
        if !self.eat(Token::Arrow) {
            return Ok(signature);
        }
        if !self.at(Token::LeftParen) {
            signature.results.push(self.ty()?);
            return Ok(signature);
        }
        self.delimited(Token::LeftParen, "", |p| {
            signature.results.push(p.ty()?);
            signature.result_attrs.push(p.optional_dictionary()?);
            Ok(())
        })?;
        Ok(signature)
    }

    fn signature_input(&mut self, signature: &mut Signature<'s>, allow_variadic: bool) -> Result {
        let loc = self.loc();
        if signature.is_variadic {
            return Err(self.op_error(
                loc,
                "variadic arguments must be in the end of the argument list",
            ));
        }
        if allow_variadic && self.eat(Token::Ellipsis) {
            signature.is_variadic = true;
        } else if self.at(Token::ValueName) {
            let arg = self.argument(true)?;
            if signature.args.len() != signature.inputs.len() {
                return Err(self.op_error(loc, "expected type instead of SSA identifier"));
            }
            signature.args.push(arg);
            signature.inputs.push(arg.ty);
            signature.arg_attrs.push(arg.attrs);
        } else if signature.args.is_empty() {
            signature.inputs.push(self.ty()?);
            signature.arg_attrs.push(self.optional_dictionary()?);
            self.optional_trailing_loc()?;
        } else {
            return Err(self.op_error(loc, "expected SSA identifier"));
        }
        Ok(())
    }

    /// Reads a function's body, or gives it an empty region if none comes next.
    pub fn optional_body(&mut self, state: &mut OpState, args: &[Argument<'s>]) -> Result {
        let loc = self.loc();
        if !self.at(Token::LeftBrace) {
            self.empty_region(state);
            return Ok(());
        }
        let body = self.region(state, args)?;
        self.ir
            .first_block(body)
            .map(drop)
            .ok_or_else(|| self.op_error(loc, "expected non-empty function body"))
    }
}
