//! A whole file, or one section of it.

use std::ops::Range;

use spv_ir::limits::MAX_SOURCE_BYTES;
use spv_ir::{Attr, Error, Ir, Loc, LocKind, Op, OpKind, Position, Result, Source, builtin};

use super::Parser;
use super::definitions::Definitions;
use crate::{Release, Token};

/// A little less text than an op usually takes.
const BYTES_PER_OP: usize = 32;

/// How text is read.
#[derive(Clone, Default)]
pub struct ParseOptions {
    /// Lets ops, types and attributes that no dialect declares through, in generic form.
    pub allow_unregistered: bool,
    /// Demands a single top-level op, instead of wrapping the top-level ops in a module.
    pub no_implicit_module: bool,
    /// Reads the spellings of another release too.
    pub release: Option<&'static dyn Release>,
}

/// What a text that reads as today's may hold of another release.
#[derive(Default)]
pub struct Evidence {
    /// The ops that it names in full.
    pub ops: Vec<OpKind>,
    /// The properties in generic forms that their ops do not declare. As in MLIR, they are left out.
    pub ignored_properties: Vec<(OpKind, &'static str)>,
}

/// Reads the bytes `section` of the source of `ir`, and returns the top-level op, which is not verified yet.
pub fn parse(ir: &mut Ir, section: Range<usize>, options: &ParseOptions) -> Result<Op> {
    parse_with_evidence(ir, section, options).map(|(top, _)| top)
}

/// As [`parse`], and says what it met.
pub fn parse_with_evidence(
    ir: &mut Ir,
    section: Range<usize>,
    options: &ParseOptions,
) -> Result<(Op, Evidence)> {
    let source = ir.source().clone();
    let mut evidence = Evidence::default();
    let top = in_module(ir, options, |ir, module| {
        if source.text.len() > MAX_SOURCE_BYTES {
            return Err(ir
                .op(module)
                .plain_error("the input is larger than the limit of 2 GiB"));
        }
        ir.reserve(section.len() / BYTES_PER_OP);
        let mut parser = Parser::new(ir, &source, section, options);
        parser.file()?;
        evidence
            .ops
            .extend(parser.op_kinds.into_values().chain(parser.unregistered_ops));
        evidence
            .ignored_properties
            .extend(parser.ignored_properties);
        Ok(())
    })?;
    Ok((top, evidence))
}

/// Reads all of `text`, which is not the source of `ir`, with `parse`.
pub(crate) fn parse_fragment<T>(
    ir: &mut Ir,
    text: &[u8],
    options: &ParseOptions,
    parse: fn(&mut Parser) -> Result<T>,
) -> Result<T> {
    let source = Source::from_bytes("", text.into());
    let mut parser = Parser::new(ir, &source, 0..text.len(), options);
    let value = parse(&mut parser)?;
    parser.expect_or(Token::End, "unexpected text at the end")?;
    Ok(value)
}

/// Has `read` create the ops of a file within a new module, and returns the top-level op.
pub(crate) fn in_module(
    ir: &mut Ir,
    options: &ParseOptions,
    read: impl FnOnce(&mut Ir, Op) -> Result,
) -> Result<Op> {
    let file_loc = Loc::new(LocKind::File {
        name: Attr::string(&ir.source().name),
        line: 0,
        column: 0,
        end: None,
    });
    ir.set_position(Position::Detached);
    ir.set_current_loc(file_loc);
    let module = ir.create_op(builtin::Module, &[], &[], &[]);
    let body = ir.add_block_to(module, 0, &[]);
    ir.set_position(Position::End(body));
    read(ir, module)?;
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
            consumed: start,
            depth: 0,
            custom_op: None,
            default_dialect: "builtin",
            op_kinds: Default::default(),
            unregistered_ops: Default::default(),
            ignored_properties: Default::default(),
            recent_types: Default::default(),
            known_lines: Default::default(),
            values: Default::default(),
            blocks: Vec::new(),
            definitions: Definitions::new(section.len()),
        };
        parser.seek(start);
        parser
    }

    fn file(&mut self) -> Result {
        self.scoped(|p| {
            loop {
                match p.peek() {
                    Token::End => return p.values.check_all_defined(),
                    Token::HashName if p.file_location_aliases() => {}
                    Token::HashName | Token::BangName => p.alias_definition()?,
                    Token::MetadataStart => p.file_metadata()?,
                    _ => p.any_operation()?,
                }
            }
        })?;
        self.resolve_awaited_locations()
    }
}
