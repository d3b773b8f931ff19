//! A whole file, or one section of it.

use std::ops::Range;

use spv_ir::limits::MAX_SOURCE_BYTES;
use spv_ir::{Attr, Error, Ir, Loc, LocKind, Op, Position, Result, Source, builtin};

use super::Parser;
use crate::{OldSyntax, Token};

/// A little less text than an op usually takes.
const BYTES_PER_OP: usize = 32;

#[derive(Clone, Default)]
pub struct ParseOptions {
    /// Lets ops, types and attributes that no dialect declares through, in generic form.
    pub allow_unregistered: bool,
    /// Demands a single top-level op, instead of wrapping the top-level ops in a module.
    pub no_implicit_module: bool,
    /// Reads the spellings of an older release too.
    pub old_syntax: Option<&'static dyn OldSyntax>,
}

/// Reads the bytes `section` of the source of `ir`, and returns the top-level op, which is not verified yet.
pub fn parse(ir: &mut Ir, section: Range<usize>, options: &ParseOptions) -> Result<Op> {
    let source = ir.source().clone();
    let file_loc = Loc::new(LocKind::File {
        name: Attr::string(&source.name),
        line: 0,
        column: 0,
        end: None,
    });
    if source.text.len() > MAX_SOURCE_BYTES {
        return Err(Error::new(
            file_loc,
            "the input is larger than the limit of 2 GiB",
        ));
    }
    ir.reserve(section.len() / BYTES_PER_OP);
    ir.set_position(Position::Detached);
    ir.set_current_loc(file_loc);
    let module = ir.create_op(builtin::Module, &[], &[], &[]);
    let body = ir.add_block_to(module, 0, &[]);
    ir.set_position(Position::End(body));
    Parser::new(ir, &source, section, options).file(module)?;
    ir.set_position(Position::Detached);

    let only = ir.first_op(body).filter(|first| first.next().is_none());
    match only
        .filter(|only| options.no_implicit_module || only.is(builtin::Module))
        .map(|only| only.id)
    {
        Some(top) => {
            ir.move_op(top, Position::Detached);
            Ok(top)
        }
        None if options.no_implicit_module => {
            let count = ir.ops(body).count();
            Err(Error::new(
                file_loc,
                format!("source must contain a single top-level operation, found: {count}"),
            ))
        }
        None => Ok(module),
    }
}

impl<'s> Parser<'s> {
    pub(super) fn new(
        ir: &'s mut Ir,
        source: &'s Source,
        section: Range<usize>,
        options: &'s ParseOptions,
    ) -> Self {
        let start = section.start;
        let mut parser = Self {
            ir,
            options,
            text: &source.text[..section.end],
            bytes: &source.bytes()[..section.end],
            section_start: start,
            token: Token::End,
            start,
            end: start,
            depth: 0,
            custom_op: None,
            default_dialect: "builtin",
            op_kinds: Default::default(),
            recent_types: Default::default(),
            known_lines: Default::default(),
            values: Default::default(),
            blocks: Vec::new(),
            definitions: Default::default(),
        };
        parser.seek(start);
        parser
    }

    fn file(&mut self, module: Op) -> Result {
        self.scoped(|p| {
            loop {
                match p.peek() {
                    Token::End => return p.values.check_all_defined(),
                    Token::HashName | Token::BangName => p.alias_definition()?,
                    Token::MetadataStart => p.file_metadata()?,
                    _ => p.any_operation()?,
                }
            }
        })?;
        self.resolve_deferred_locations(module)
    }
}
