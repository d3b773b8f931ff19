//! Old spellings of types.

use spv_grammar::StorageClass::{self, *};
use spv_grammar::{CooperativeMatrixUse, Enumerant, Scope};
use spv_ir::{Attr, Result, StridedLayout, Type, TypeKind, Writer};
use spv_spirv::{
    self as spirv, COMMON_MEMORY_SPACES as MEMORY_SPACES, CoopMatrixType, EnumAttr, StructType,
};
use spv_syntax::{Parser, Token};

use super::llvm;
use crate::Era;

pub fn parse<'s>(
    era: Era,
    p: &mut Parser<'s>,
    modern: fn(&mut Parser<'s>) -> Result<Type>,
) -> Result<Type> {
    match p.spelling() {
        name if let Some(mnemonic) = name.strip_prefix("!spv.") => parse_spv(p, mnemonic),
        name if name == "!llvm" || name.starts_with("!llvm.") => llvm::parse(p),
        "memref" if era <= Era::V15 => modern(p).map(name_storage_class),
        _ => modern(p),
    }
}

/// The numbers from 11 on mean something else now, so they are replaced by what they meant.
fn name_storage_class(memref: Type) -> Type {
    let number = memref
        .memory_space()
        .and_then(Attr::as_u64)
        .filter(|&number| number >= 11);
    match (
        *memref.kind(),
        MEMORY_SPACES.iter().find(|row| Some(row.0) == number),
    ) {
        (
            TypeKind::MemRef {
                shape,
                element,
                layout,
                ..
            },
            Some((_, class)),
        ) => Type::new(TypeKind::MemRef {
            shape,
            element,
            layout,
            space: Some(class.attr()),
        }),
        _ => memref,
    }
}

fn parse_spv(p: &mut Parser, mnemonic: &str) -> Result<Type> {
    p.bump();
    let start = p.offset();
    let old = match mnemonic {
        "struct" if p.eat(Token::Less) && starts_members(p) => {
            let members = if p.at(Token::Greater) {
                Vec::new()
            } else {
                spirv::parse_struct_members(p)?
            };
            Some(StructType::literal(members, Vec::new()))
        }
        "coopmatrix" if p.eat(Token::Less) => parse_matrix_without_use(p)?,
        _ => None,
    };
    if let Some(ty) = old {
        return p.expect(Token::Greater).map(|()| ty);
    }
    p.seek(start);
    (spirv::SYNTAX.parse_type)(p, mnemonic)?
        .ok_or_else(|| p.error(format_args!("unknown SPIR-V type: {mnemonic}")))
}

/// Whether a struct's members come next without parentheses, as opposed to those or to its name.
fn starts_members(p: &Parser) -> bool {
    let stem = p.spelling().trim_end_matches(|c: char| c.is_ascii_digit());
    let is_scalar = stem != p.spelling() && ["i", "si", "ui", "f", "bf"].contains(&stem);
    p.at(Token::BangName) || p.at(Token::Greater) || p.at_keyword("vector") || is_scalar
}

/// Reads `8x16xf32, Device`, if the type ends there. Only an accumulator allows all that the old type did.
fn parse_matrix_without_use(p: &mut Parser) -> Result<Option<Type>> {
    let loc = p.loc();
    let shape = p.dimension_list(false)?;
    let shape = <[i64; 2]>::try_from(&shape[..])
        .ok()
        .filter(|shape| shape.iter().all(|&size| size <= u32::MAX.into()));
    let shape = shape.ok_or_else(|| p.error_at(loc, "expected rows and columns size"))?;
    let loc = p.loc();
    let element = p.ty()?;
    p.require(
        spirv::is_scalar(element),
        loc,
        format_args!("cannot use '{element}' to compose SPIR-V types"),
    )?;
    p.expect(Token::Comma)?;
    let scope = Scope::from_word(p.enum_case(Scope::DEF)?);
    if !p.at(Token::Greater) {
        return Ok(None);
    }
    Ok(scope.map(|scope| {
        Type::of(CoopMatrixType {
            shape,
            element,
            scope,
            usage: CooperativeMatrixUse::MatrixAccumulatorKHR,
        })
    }))
}

/// Turns the `!spirv.` or `#spirv.` at `start` into `!spv.` or `#spv.`.
pub fn shorten_prefix(w: &mut Writer, start: usize) {
    if w.bytes[start + 1..].starts_with(b"spirv.") {
        w.bytes.drain(start + 3..start + 5);
    }
}

fn replace_end(w: &mut Writer, end: &str, new: &str) {
    if w.bytes.ends_with(end.as_bytes()) {
        w.bytes.truncate(w.bytes.len() - end.len());
        w.str(new);
    }
}

pub fn write(era: Era, w: &mut Writer, ty: Type) -> bool {
    match *ty.kind() {
        TypeKind::Custom(custom) => {
            let start = w.bytes.len();
            custom.write(w);
            shorten_prefix(w, start);
            let is_plain =
                |fields: &StructType| fields.name().is_none() && fields.decorations().is_empty();
            if era == Era::V11 && ty.get().is_some_and(is_plain) {
                w.bytes.remove(start + "!spv.struct<".len());
                replace_end(w, ")>", ">");
            } else if ty.is::<CoopMatrixType>() {
                replace_end(w, ", MatrixAcc>", ">");
            }
        }
        TypeKind::MemRef {
            shape: Some(shape),
            element,
            layout,
            space,
        } if era <= Era::V15 => {
            shape
                .iter()
                .fold(w.str("memref<"), |w, &size| w.size(size).str("x"))
                .ty(element);
            match layout.map(|layout| (layout, layout.get::<StridedLayout>())) {
                Some((_, Some(strided))) => {
                    w.str(", offset: ").size(strided.offset).str(", strides: [");
                    w.list(&strided.strides, |w, &stride| w.size(stride))
                        .str("]");
                }
                Some((map, None)) => _ = w.str(", ").attr(map),
                None => {}
            }
            write_memory_space(w, space).str(">");
        }
        _ => return false,
    }
    true
}

fn write_memory_space(w: &mut Writer, space: Option<Attr>) -> &mut Writer {
    let Some(space) = space else { return w };
    match MEMORY_SPACES
        .iter()
        .find(|row| Some(row.1) == StorageClass::from_attr(space))
    {
        Some((_, StorageBuffer)) => w,
        Some(&(number, _)) => w.str(", ").int(number),
        None => w.str(", ").attr_without_default_type(space),
    }
}
