//! Old spellings of the LLVM dialect's types: scalars of its own, typed pointers, and LLVM IR within quotes.

use spv_ir::{Attr, NamedAttr, OldText, Result, Type, Writer};
use spv_llvm::{LlvmType, is_value_type};
use spv_syntax::{Parser, Token};

use crate::Era;

const FLOATS: [(&str, Type); 3] = [
    ("half", Type::F16),
    ("float", Type::F32),
    ("double", Type::F64),
];

/// Reads `!llvm.type` or `!llvm<"type">`.
pub fn parse(p: &mut Parser) -> Result<Type> {
    if p.spelling() != "!llvm" {
        p.seek(p.offset() + "!llvm.".len());
        return bare(p);
    }
    p.bump();
    p.expect(Token::Less)?;
    let ty = if p.at(Token::String) {
        let end = p.offset() + p.spelling().len();
        p.seek(p.offset() + 1);
        let ty = quoted(p)?;
        p.require(
            p.offset() + 1 == end,
            p.loc(),
            "expected the end of the LLVM type",
        )?;
        p.seek(end);
        ty
    } else {
        bare(p)?
    };
    p.expect(Token::Greater).map(|()| ty)
}

/// Reads a typed pointer, and returns it with its pointee.
pub fn typed_pointer(p: &mut Parser) -> Result<(Type, Type)> {
    let loc = p.loc();
    let start = p.offset();
    let name = p.spelling();
    let ty = p.ty()?;
    let end = p.offset();
    p.seek(start);
    p.bump();
    let pointee = match name {
        "!llvm.ptr" if p.eat(Token::Less) => bare(p).ok(),
        "!llvm" if p.eat(Token::Less) && p.at(Token::String) => {
            p.seek(p.offset() + 1);
            quoted_with_pointee(p)?.1
        }
        _ => None,
    };
    p.seek(end);
    let pointee = pointee.filter(|&pointee| is_value_type(pointee));
    Ok((
        ty,
        pointee.ok_or_else(|| p.op_error(loc, "expected a typed LLVM pointer to a value"))?,
    ))
}

fn scalar(p: &mut Parser) -> Result<Type> {
    match FLOATS.into_iter().find(|float| p.eat_keyword(float.0)) {
        Some((_, ty)) => Ok(ty),
        None if p.eat_keyword("void") => Ok(LlvmType::Void.intern()),
        None => p.ty(),
    }
}

type Reader = fn(&mut Parser) -> Result<Type>;

fn member(p: &mut Parser, read: Reader) -> Result<Type> {
    let loc = p.loc();
    let ty = p.nested(read)?;
    p.require(
        is_value_type(ty),
        loc,
        format_args!("invalid LLVM element type: '{ty}'"),
    )
    .map(|()| ty)
}

/// Reads `4 x type`, as a vector or as an array.
fn sequence(p: &mut Parser, read: Reader, is_vector: bool) -> Result<Type> {
    let loc = p.loc();
    let shape = p.dimension_list(false)?;
    let [count] = shape[..] else {
        return Err(p.error_at(loc, "expected ? x <type>"));
    };
    let element = member(p, read)?;
    if !is_vector {
        return Ok(LlvmType::Array {
            count: count as u64,
            element,
        }
        .intern());
    }
    p.require(
        count > 0 && element.is_scalar(),
        loc,
        "expected a vector of one or more scalars",
    )?;
    Ok(Type::vector(&[count], element))
}

/// Reads the `(inputs)` of a function that returns `result`.
fn function(p: &mut Parser, result: Type, read: Reader) -> Result<Type> {
    let inputs = p.list(Token::LeftParen, |p| {
        (!p.eat(Token::Ellipsis))
            .then(|| member(p, read))
            .transpose()
    })?;
    let variadic = inputs.contains(&None);
    Ok(LlvmType::Function {
        result,
        inputs: inputs.into_iter().flatten().collect(),
        variadic,
    }
    .intern())
}

/// Reads a type as it stands after `!llvm.`, from release 12 on.
fn bare(p: &mut Parser) -> Result<Type> {
    let Some(mnemonic) = ["ptr", "vec", "array", "struct", "func"]
        .into_iter()
        .find(|word| p.eat_keyword(word))
    else {
        return scalar(p);
    };
    if mnemonic == "ptr" && !p.at(Token::Less) {
        return Ok(LlvmType::Pointer { space: 0 }.intern());
    }
    p.expect(Token::Less)?;
    let ty = match mnemonic {
        "ptr" => {
            let has_space = p.at(Token::Integer) || p.nested(bare).map(|_| p.eat(Token::Comma))?;
            LlvmType::Pointer {
                space: if has_space { p.integer()? } else { 0 },
            }
            .intern()
        }
        "struct" => {
            let packed = p.eat_keyword("packed");
            LlvmType::Struct {
                packed,
                members: p.list(Token::LeftParen, |p| member(p, bare))?,
            }
            .intern()
        }
        "func" => p
            .nested(bare)
            .and_then(|result| function(p, result, bare))?,
        _ => sequence(p, bare, mnemonic == "vec")?,
    };
    p.expect(Token::Greater).map(|()| ty)
}

/// Reads a type in the syntax of LLVM IR.
fn quoted(p: &mut Parser) -> Result<Type> {
    quoted_with_pointee(p).map(|(ty, _)| ty)
}

fn quoted_with_pointee(p: &mut Parser) -> Result<(Type, Option<Type>)> {
    let fields = |p: &mut Parser, packed| {
        p.list(Token::LeftBrace, |p| member(p, quoted))
            .map(|members| LlvmType::Struct { members, packed }.intern())
    };
    let mut ty = if p.eat(Token::Less) {
        let ty = if p.at(Token::LeftBrace) {
            fields(p, true)?
        } else {
            sequence(p, quoted, true)?
        };
        p.expect(Token::Greater).map(|()| ty)?
    } else if p.eat(Token::LeftSquare) {
        let ty = sequence(p, quoted, false)?;
        p.expect(Token::RightSquare).map(|()| ty)?
    } else if p.at(Token::LeftBrace) {
        fields(p, false)?
    } else {
        scalar(p)?
    };
    if p.at(Token::LeftParen) {
        ty = function(p, ty, quoted)?;
    }
    let mut pointee = None;
    while p.at(Token::Star) || p.at_keyword("addrspace") {
        let space = if p.eat_keyword("addrspace") {
            p.list(Token::LeftParen, Parser::integer)?
        } else {
            Vec::new()
        };
        p.expect(Token::Star)?;
        pointee = Some(ty);
        ty = LlvmType::Pointer {
            space: space.first().copied().unwrap_or(0),
        }
        .intern();
    }
    Ok((ty, pointee))
}

/// The text within an op of the LLVM dialect in release 11, where no type was a builtin one.
pub struct WithinOp;

impl OldText for WithinOp {
    fn write_type(&self, w: &mut Writer, ty: Type) -> bool {
        match ty.get::<LlvmType>() {
            _ if !is_value_type(ty) => return Era::V11.write_type(w, ty),
            None if ty.is_scalar() => write_quoted(w.str("!llvm."), ty),
            _ => write_quoted(w.str("!llvm<\""), ty).str("\">"),
        };
        true
    }

    /// Attributes kept their builtin types.
    fn write_attr(&self, w: &mut Writer, attr: Attr) -> bool {
        let within = w.old_text.replace(Era::V11.syntax());
        w.attr(attr).old_text = within;
        true
    }

    fn write_entry(&self, w: &mut Writer, entry: NamedAttr) -> bool {
        Era::V11.write_entry(w, entry)
    }
}

fn write_quoted(w: &mut Writer, ty: Type) -> &mut Writer {
    match ty.get() {
        // What it pointed to is no longer known.
        Some(LlvmType::Pointer { space: 0 }) => w.str("i8*"),
        Some(LlvmType::Pointer { space }) => w.str("i8 addrspace(").int(*space).str(")*"),
        Some(LlvmType::Array { count, element }) => {
            write_quoted(w.str("[").int(*count).str(" x "), *element).str("]")
        }
        Some(LlvmType::Struct { members, packed }) => {
            let (open, close) = if *packed {
                ("<{ ", " }>")
            } else {
                ("{ ", " }")
            };
            w.str(open)
                .list(members.iter().copied(), write_quoted)
                .str(close)
        }
        _ if let Some(&[count]) = ty.shape() => {
            write_quoted(w.str("<").int(count).str(" x "), ty.element_or_self()).str(">")
        }
        _ if let Some((name, _)) = FLOATS.iter().find(|float| float.1 == ty) => w.str(name),
        _ => w.display(ty),
    }
}
