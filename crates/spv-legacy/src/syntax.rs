//! An era as the parser and the printer see it.

use spv_ir::{Attr, NamedAttr, OldText, Op, OpKind, OpRef, Result, Type, Writer};
use spv_source::{arith, func};
use spv_spirv as spirv;
use spv_syntax::{OldSyntax, OpState, Parser, Printer, Token};

use crate::forms::{self, Form};
use crate::{Era, attrs, generic, llvm, names, types, upgrade};

impl OldText for Era {
    fn write_type(&self, w: &mut Writer, ty: Type) -> bool {
        self.is_old() && types::write(*self, w, ty)
    }

    fn write_attr(&self, w: &mut Writer, attr: Attr) -> bool {
        self.is_old() && attrs::write(*self, w, attr)
    }

    fn write_entry(&self, w: &mut Writer, entry: NamedAttr) -> bool {
        self.is_old() && attrs::write_entry(w, entry)
    }
}

impl OldSyntax for Era {
    fn parse_op(&self, p: &mut Parser, is_named: bool) -> Result<Option<Op>> {
        let loc = p.loc();
        let name = p.spelling();
        if names::DROPPED.contains(&name.trim_matches('"')) {
            return skip_terminator(p).map(|()| None);
        }
        if p.at(Token::String) {
            return p.generic_operation().map(Some);
        }
        let kind = match names::find_op(name).map_err(|why| p.error(why))? {
            Some(kind) => (p.bump(), kind).1,
            None if name.starts_with("spv.") => {
                return Err(p.error(format_args!("custom op '{name}' is unknown")));
            }
            None => p.custom_name()?,
        };
        let kind = if kind == arith::Constant && p.at(Token::SymbolName) {
            func::Constant
        } else {
            kind
        };
        let form: forms::Parse = match name {
            "splat" | "std.splat" | "vector.splat" => forms::parse_splat,
            "vector.extractelement" | "vector.insertelement" => forms::parse_element,
            "func" => parse_function,
            _ => forms::parse_either,
        };
        p.custom_operation_with(kind, loc, is_named, form).map(Some)
    }

    fn find_op(&self, name: &str) -> std::result::Result<Option<OpKind>, String> {
        // Only a custom form could leave out `std.`.
        if name.contains('.') || names::first_era(name).is_some() {
            names::find_op(name)
        } else {
            Ok(None)
        }
    }

    fn upgrade_op(&self, p: &mut Parser, state: &mut OpState) {
        upgrade::upgrade(p, state);
        if self.is_old() && state.kind == spirv::Func {
            upgrade::declare_aliasing(state);
        }
    }

    fn parse_type<'s>(
        &self,
        p: &mut Parser<'s>,
        modern: fn(&mut Parser<'s>) -> Result<Type>,
    ) -> Result<Type> {
        types::parse(*self, p, modern)
    }

    fn attr_parser(&self, spelling: &str) -> Option<fn(&mut Parser) -> Result<Attr>> {
        attrs::parser(spelling)
    }

    fn upgrade_entry(&self, entry: NamedAttr<'static>) -> NamedAttr<'static> {
        attrs::upgrade_entry(entry)
    }

    fn modern_case(&self, name: &str) -> Option<String> {
        names::modern_case(name)
    }

    fn print_op(&self, p: &mut Printer, op: OpRef, generic: bool) {
        if !self.is_old() {
            return print_upgraded(p, op, generic);
        }
        let has_own_types = *self == Era::V11 && op.kind().belongs_to(&spv_llvm::DIALECT);
        let outer = p.w.old_text.replace(if has_own_types {
            &llvm::WithinOp
        } else {
            self.syntax()
        });
        if generic || generic::is_only_form(*self, op) {
            generic::print(*self, p, op);
        } else if !forms::print_element(p, op) {
            print_custom(*self, p, op);
        }
        p.w.old_text = outer;
    }
}

/// Reads a module's terminator, in either form.
fn skip_terminator(p: &mut Parser) -> Result {
    if p.bump().starts_with('"') {
        p.operands_in(Token::LeftParen)?;
        p.expect(Token::Colon)?;
        p.function_type()?;
    }
    p.optional_trailing_loc().map(drop)
}

/// A declaration used to be private without saying so.
fn parse_function(p: &mut Parser, state: &mut OpState) -> Result {
    p.custom_form(state)?;
    let has_body = state
        .regions
        .iter()
        .any(|&body| p.ir.first_block(body).is_some());
    if !has_body && state.attr("sym_visibility").is_none() {
        state.set_attr("sym_visibility", Attr::string("private"));
    }
    Ok(())
}

/// LLVM 22 cannot read its own custom form of two ops, and an upgraded file is there to be read.
fn print_upgraded(p: &mut Printer, op: OpRef, generic: bool) {
    if generic
        || op.is(spirv::IntelSubgroupBlockWrite)
        || op.is(spirv::CompositeConstruct) && op.operands().is_empty()
    {
        p.generic_form(op);
    } else {
        p.custom_name(op.kind().name()).custom_form(op);
    }
}

fn print_custom(era: Era, p: &mut Printer, op: OpRef) {
    let name = names::spelling(era, op.kind());
    p.custom_name(name.strip_prefix("std.").unwrap_or(name));
    let start = p.w.bytes.len();
    match Form::of(era, op.kind()) {
        Some(form) => form.print(p, op),
        None => p.custom_form(op),
    }
    const PRIVATE: &[u8] = b" private";
    if era == Era::V11
        && op.is(func::Func)
        && op.entry(0).is_none()
        && p.w.bytes[start..].starts_with(PRIVATE)
    {
        p.w.bytes.drain(start..start + PRIVATE.len());
    }
}
