//! An era as the readers and the writers see it.

use spv_ir::{Attr, Ir, NamedAttr, OldText, Op, OpKind, OpRef, Result, Type, Writer};
use spv_source::{arith, func};
use spv_spirv as spirv;
use spv_syntax::bytecode::PropertySlot;
use spv_syntax::{OpState, Parser, Printer, Release, Token, Unlocated};

use crate::Era::{self, *};
use crate::forms::{self, CustomForm};
use crate::history::VARIANTS;
use crate::history::tables::{MERGED_OPS, RENAMED_OPS};
use crate::spv::{attrs, generic, llvm, names, types};
use crate::{layout, spellings, upgrade};

impl OldText for Era {
    fn write_type(&self, w: &mut Writer, ty: Type) -> bool {
        self.is_old() && types::write(*self, w, ty)
    }

    fn write_attr(&self, w: &mut Writer, attr: Attr) -> bool {
        if self.is_old() {
            attrs::write(*self, w, attr)
        } else {
            spellings::write(*self, w, attr)
        }
    }

    fn has_boolean_bytes(&self) -> bool {
        *self == Main
    }

    fn write_entry(&self, w: &mut Writer, entry: NamedAttr) -> bool {
        self.is_old() && attrs::write_entry(w, entry)
    }
}

impl Era {
    /// The op that a custom form means by `name`, unless it is today's.
    fn find_custom_op(self, ir: &Ir, name: &str) -> Unlocated<Option<OpKind>> {
        if self == Main {
            return Ok(VARIANTS
                .iter()
                .find(|row| row.0.name() == name)
                .map(|row| row.1));
        }
        if self.is_old()
            && let Some(kind) = names::find_op(name)?
        {
            return Ok(Some(kind));
        }
        let renamed = RENAMED_OPS.iter().map(|row| (row.1, row.0));
        let modern = renamed
            .chain(MERGED_OPS.iter().copied())
            .find(|row| row.0 == name);
        Ok(modern.and_then(|(_, name)| ir.dialect_of(name)?.find_op(name)))
    }
}

impl Release for Era {
    fn parse_op(&self, p: &mut Parser, is_named: bool) -> Result<Option<Op>> {
        let loc = p.loc();
        let name = p.spelling();
        if self.is_dropped(name.trim_matches('"')) {
            return skip_terminator(p).map(|()| None);
        }
        if p.at(Token::String) {
            return p.generic_operation().map(Some);
        }
        let mut kind = match self
            .find_custom_op(p.ir, name)
            .map_err(|why| p.error(why))?
        {
            Some(kind) => {
                p.bump();
                kind
            }
            None if name.starts_with("spv.") => {
                return Err(p.error(format_args!("custom op '{name}' is unknown")));
            }
            None => p.custom_name()?,
        };
        if self.is_old() && kind == arith::Constant && p.at(Token::SymbolName) {
            kind = func::Constant;
        }
        let form = |p: &mut Parser, state: &mut OpState| forms::parse(*self, name, p, state);
        p.custom_operation_with(kind, loc, is_named, form).map(Some)
    }

    fn find_op(&self, ir: &Ir, name: &str) -> Unlocated<Option<OpKind>> {
        // Only a custom form could leave out `std.`.
        if name.contains('.') || self.is_old() && names::first_era(name).is_some() {
            self.find_custom_op(ir, name)
        } else {
            Ok(None)
        }
    }

    fn is_dropped(&self, name: &str) -> bool {
        *self < V22 && names::DROPPED.contains(&name)
    }

    fn read_generic(
        &self,
        state: &mut OpState,
        name: &str,
        properties: Option<&'static [NamedAttr<'static>]>,
    ) -> Unlocated {
        upgrade::read_generic(*self, state, name, properties)
    }

    fn upgrade_op(&self, ir: &mut Ir, state: &mut OpState) -> Unlocated {
        upgrade::upgrade(*self, ir, state)
    }

    fn property_layouts(&self, kind: OpKind) -> Vec<Vec<PropertySlot>> {
        layout::layouts(*self, kind)
    }

    fn parse_type<'s>(
        &self,
        p: &mut Parser<'s>,
        modern: fn(&mut Parser<'s>) -> Result<Type>,
    ) -> Result<Type> {
        if self.is_old() {
            return types::parse(*self, p, modern);
        }
        // Pointers were typed up to release 17, and vectors of them had a type of their own up to 20.
        let start = p.offset();
        let may_be_typed = *self < V22 && p.spelling().starts_with("!llvm.");
        modern(p).or_else(|error| {
            if !may_be_typed {
                return Err(error);
            }
            p.seek(start);
            llvm::parse(p).map_err(|_| error)
        })
    }

    fn attr_parser(&self, p: &Parser) -> Option<fn(&mut Parser) -> Result<Attr>> {
        match attrs::parser(p.spelling()) {
            Some(parser) if self.is_old() => Some(parser),
            _ => spellings::parser(*self, p),
        }
    }

    fn upgrade_entry(&self, entry: NamedAttr<'static>) -> NamedAttr<'static> {
        if self.is_old() {
            attrs::upgrade_entry(entry)
        } else {
            entry
        }
    }

    fn modern_case(&self, name: &str) -> Option<String> {
        if *self < V22 {
            names::modern_case(name)
        } else {
            None
        }
    }

    fn print_op(&self, p: &mut Printer, op: OpRef, generic: bool) {
        if !self.is_old() {
            return print_recent(*self, p, op, generic);
        }
        let has_own_types = *self == V11 && op.kind().belongs_to(&spv_llvm::DIALECT);
        let outer = p.w.old_text.replace(if has_own_types {
            &llvm::WithinOp
        } else {
            self.syntax()
        });
        if generic || generic::is_only_form(*self, op) {
            generic::print(*self, p, op);
        } else if !forms::print_element(p, op) {
            print_old(*self, p, op);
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

/// Prints an op of IR that was [translated](Era::translate) for `era`.
fn print_recent(era: Era, p: &mut Printer, op: OpRef, generic: bool) {
    if generic || is_misprinted(op) {
        p.generic_form(op);
    } else {
        p.custom_name(op.kind().name());
        CustomForm::print(era, p, op);
    }
}

/// Whether upstream cannot read its own custom form of `op`. A translated file is there to be read.
pub fn is_misprinted(op: OpRef) -> bool {
    op.is(spirv::IntelSubgroupBlockWrite)
        || op.is(spirv::CompositeConstruct) && op.operands().is_empty()
}

fn print_old(era: Era, p: &mut Printer, op: OpRef) {
    let name = names::spelling(era, op.kind());
    p.custom_name(name.strip_prefix("std.").unwrap_or(name));
    let start = p.w.bytes.len();
    CustomForm::print(era, p, op);
    const PRIVATE: &[u8] = b" private";
    if era == V11
        && op.is(func::Func)
        && op.entry(0).is_none()
        && p.w.bytes[start..].starts_with(PRIVATE)
    {
        p.w.bytes.drain(start..start + PRIVATE.len());
    }
}
