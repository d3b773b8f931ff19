//! Reading the dialect's types.

use std::cell::RefCell;

use spv_grammar::{Dim, Enumerant};
use spv_ir::{DYNAMIC, Result, Type, TypeKind};
use spv_syntax::{Parser, Token};

use super::*;
use crate::enums::parse_case;

thread_local! {
    /// The identified structs whose bodies are being read.
    static OPEN_STRUCTS: RefCell<Vec<Type>> = const { RefCell::new(Vec::new()) };
}

pub(crate) fn parse_type(p: &mut Parser, mnemonic: &str) -> Result<Option<Type>> {
    let parse_body = match mnemonic {
        "ptr" => pointer,
        "array" => array,
        "rtarray" => runtime_array,
        "struct" => any_struct,
        "matrix" => matrix,
        "coopmatrix" => coop_matrix,
        "image" => image,
        "sampled_image" => sampled_image,
        "sampled_buffer" => sampled_buffer,
        "arm.tensor" => tensor,
        "type" => general,
        _ if let Some(handle) = HandleType::from_mnemonic(mnemonic) => {
            return Ok(Some(Type::of(handle)));
        }
        _ => return Err(p.error(format_args!("unknown SPIR-V type: {mnemonic}"))),
    };
    p.expect(Token::Less)?;
    let ty = parse_body(p)?;
    p.expect(Token::Greater)?;
    Ok(Some(ty))
}

/// Reads a type, and fails with what `fault` has against it.
fn checked_type(p: &mut Parser, fault: impl FnOnce(Type) -> Option<String>) -> Result<Type> {
    let loc = p.loc();
    let ty = p.ty()?;
    fault(ty).map_or(Ok(ty), |message| Err(p.error_at(loc, message)))
}

fn element(p: &mut Parser) -> Result<Type> {
    checked_type(p, |ty| match *ty.kind() {
        TypeKind::Float(_)
        | TypeKind::Int {
            bits: 1 | 8 | 16 | 32 | 64,
            ..
        } => None,
        TypeKind::Int { .. } => Some(format!(
            "only 1/8/16/32/64-bit integer type allowed but found '{ty}'"
        )),
        // Lowerings make vectors of 8 and 16 under Vector16, and their output must read back.
        TypeKind::Vector {
            shape: [..=4 | 8 | 16],
            ..
        } => None,
        TypeKind::Vector {
            shape: [length], ..
        } => Some(format!(
            "vector length has to be less than or equal to 4 but found {length}"
        )),
        TypeKind::Vector { .. } => Some(format!("only 1-D vector allowed but found '{ty}'")),
        _ => (!is_dialect_type(ty)).then(|| format!("cannot use '{ty}' to compose SPIR-V types")),
    })
}

/// Reads `4x` or `4x8x`, with exactly `N` sizes.
fn counts<const N: usize>(p: &mut Parser, otherwise: &str) -> Result<[u32; N]> {
    let loc = p.loc();
    let sizes = p.dimension_list(false)?;
    let sizes = <[i64; N]>::try_from(&sizes[..]).map_err(|_| p.error_at(loc, otherwise))?;
    match sizes.iter().find(|&&size| u32::try_from(size).is_err()) {
        Some(size) => Err(p.error_at(loc, format_args!("size {size} does not fit in 32 bits"))),
        None => Ok(sizes.map(|size| size as u32)),
    }
}

fn optional_stride(p: &mut Parser) -> Result<u32> {
    if !p.eat(Token::Comma) {
        return Ok(0);
    }
    p.expect_keyword("stride")?;
    p.expect(Token::Equal)?;
    let loc = p.loc();
    let stride = p.integer()?;
    if stride == 0 {
        Err(p.error_at(loc, "ArrayStride must be greater than zero"))
    } else {
        Ok(stride)
    }
}

fn next_case<E: Enumerant>(p: &mut Parser, unknown: fn(&str) -> String) -> Result<E> {
    p.expect(Token::Comma)?;
    parse_case(p, unknown)
}

fn unknown_attribute(name: &str) -> String {
    format!("unknown attribute: '{name}'")
}

fn pointer(p: &mut Parser) -> Result<Type> {
    Ok(Type::of(PointerType {
        pointee: element_or_void(p)?,
        storage: next_case(p, |name| format!("unknown storage class: {name}"))?,
        stride: optional_stride(p)?,
    }))
}

fn element_or_void(p: &mut Parser) -> Result<Type> {
    if p.eat_keyword("none") {
        Ok(Type::NONE)
    } else {
        element(p)
    }
}

fn general(p: &mut Parser) -> Result<Type> {
    let loc = p.loc();
    let name = p.string()?;
    let opcode = str::from_utf8(&name)
        .ok()
        .filter(|name| name.starts_with("Type"))
        .and_then(spv_grammar::opcode_named);
    let opcode = opcode.ok_or_else(|| {
        p.error_at(
            loc,
            "expected the name of an instruction that declares a type",
        )
    })?;
    p.expect(Token::Comma)?;
    let arguments = p.attr_of_kind(&spv_ir::constraint::ARRAY_ATTR)?;
    let mut decorations = Vec::new();
    if p.eat(Token::Comma) {
        p.attr_dict(&mut decorations)?;
    }
    Ok(Type::of(GeneralType {
        opcode,
        arguments,
        decorations: Attr::dictionary(&decorations),
    }))
}

fn array(p: &mut Parser) -> Result<Type> {
    if let Some(name) = p.optional_symbol_name() {
        p.dimension_separator()?;
        return Ok(Type::of(SpecArrayType {
            length: Attr::symbol_ref(name),
            element: element(p)?,
            stride: optional_stride(p)?,
        }));
    }
    let loc = p.loc();
    let [count] = counts(p, "expected single integer for array element count")?;
    if count == 0 {
        return Err(p.error_at(loc, "expected array length greater than 0"));
    }
    Ok(array_type(element(p)?, count, optional_stride(p)?))
}

fn runtime_array(p: &mut Parser) -> Result<Type> {
    Ok(runtime_array_type(element(p)?, optional_stride(p)?))
}

fn matrix(p: &mut Parser) -> Result<Type> {
    let loc = p.loc();
    let [columns] = counts(p, "expected single unsigned integer for number of columns")?;
    if !(2..=4).contains(&columns) {
        return Err(p.error_at(loc, "matrix is expected to have 2, 3, or 4 columns"));
    }
    let column = checked_type(p, |ty| match *ty.kind() {
        TypeKind::Vector {
            shape: [2..=4],
            element,
            ..
        } => (!element.is_float())
            .then(|| format!("matrix columns' elements must be of Float type, got '{element}'")),
        TypeKind::Vector { shape: [rows], .. } => Some(format!(
            "matrix columns size has to be less than or equal to 4 and greater than or equal 2, but found {rows}"
        )),
        TypeKind::Vector { .. } => Some(format!("only 1-D vector allowed but found '{ty}'")),
        _ => Some(format!(
            "matrix must be composed using vector type, got '{ty}'"
        )),
    })?;
    Ok(Type::of(MatrixType { column, columns }))
}

fn coop_matrix(p: &mut Parser) -> Result<Type> {
    Ok(Type::of(CoopMatrixType {
        shape: counts(p, "expected row and column count")?.map(i64::from),
        element: element(p)?,
        scope: next_case(p, |name| {
            format!("invalid scope <id> attribute specification: {name}")
        })?,
        usage: next_case(p, |name| {
            format!("invalid use <id> attribute specification: {name}")
        })?,
    }))
}

fn image(p: &mut Parser) -> Result<Type> {
    Ok(Type::of(ImageType {
        element: element_or_void(p)?,
        dim: next_case(p, unknown_attribute)?,
        depth: next_case(p, unknown_attribute)?,
        arrayed: next_case(p, unknown_attribute)?,
        sampling: next_case(p, unknown_attribute)?,
        sampler_use: next_case(p, unknown_attribute)?,
        format: next_case(p, unknown_attribute)?,
        access: p
            .at(Token::Comma)
            .then(|| next_case(p, unknown_attribute))
            .transpose()?,
    }))
}

fn sampled_image(p: &mut Parser) -> Result<Type> {
    let image = checked_type(p, |ty| match ty.get::<ImageType>().map(|image| image.dim) {
        None => Some(format!(
            "sampled image must be composed using image type, got '{ty}'"
        )),
        Some(dim @ (Dim::DimSubpassData | Dim::DimBuffer)) => Some(format!(
            "sampled image Dim must not be SubpassData or Buffer, got {}",
            name_of(dim)
        )),
        Some(_) => None,
    })?;
    Ok(Type::of(SampledImageType { image }))
}

fn sampled_buffer(p: &mut Parser) -> Result<Type> {
    let fault = |image| {
        (!SampledImageType { image }.is_buffer())
            .then(|| format!("expected an image of Dim Buffer, got '{image}'"))
    };
    Ok(Type::of(SampledImageType {
        image: checked_type(p, fault)?,
    }))
}

fn tensor(p: &mut Parser) -> Result<Type> {
    let loc = p.loc();
    if p.eat(Token::Star) {
        if !p.spelling().starts_with('x') {
            return Err(p.wrong_token("expected 'x' in dimension list"));
        }
        p.seek(p.offset() + 1);
        return Ok(Type::of(TensorArmType {
            shape: Vec::new(),
            element: element(p)?,
        }));
    }
    let shape = p.dimension_list(true)?.to_vec();
    let fault = if shape.is_empty() {
        "arm.tensors do not support rank zero"
    } else if shape.contains(&0) {
        "arm.tensors do not support zero dimensions"
    } else if shape.contains(&DYNAMIC) && shape.iter().any(|&size| size != DYNAMIC) {
        "arm.tensor shape dimensions must be either fully dynamic or completed shaped"
    } else {
        return Ok(Type::of(TensorArmType {
            shape,
            element: element(p)?,
        }));
    };
    Err(p.error_at(loc, fault))
}

fn any_struct(p: &mut Parser) -> Result<Type> {
    let loc = p.loc();
    let name = p.optional_keyword().map(str::to_owned);
    let Some(name) =
        name.or_else(|| Some(String::from_utf8_lossy(&p.optional_string()?).into_owned()))
    else {
        return struct_body(p)
            .map(|(members, decorations)| StructType::literal(members, decorations));
    };

    let ty = StructType::identified(p.ir, &name);
    let is_open = OPEN_STRUCTS.with_borrow(|open| open.contains(&ty));
    if p.at(Token::Greater) {
        let stray = || {
            p.error_at(
                loc,
                "recursive struct reference not nested in struct definition",
            )
        };
        return is_open.then_some(ty).ok_or_else(stray);
    }
    p.expect(Token::Comma)?;
    if is_open {
        return Err(p.error_at(loc, "identifier already used for an enclosing struct"));
    }
    OPEN_STRUCTS.with_borrow_mut(|open| open.push(ty));
    let body = struct_body(p);
    OPEN_STRUCTS.with_borrow_mut(Vec::pop);
    let (members, decorations) = body?;
    let defined = ty
        .get::<StructType>()
        .map_or(Ok(()), |named| named.define(members, decorations));
    defined.map(|()| ty).map_err(|fault| p.error_at(loc, fault))
}

/// Reads one or more members of a struct.
pub fn parse_struct_members(p: &mut Parser) -> Result<Vec<Member>> {
    let mut members = Vec::<Member>::new();
    p.comma_separated(|p| {
        let loc = p.loc();
        let member = member(p)?;
        if members
            .first()
            .is_some_and(|first| first.offset.is_some() != member.offset.is_some())
        {
            return Err(p.error_at(loc, "offset specification must be given for all members"));
        }
        members.push(member);
        Ok(())
    })?;
    Ok(members)
}

fn struct_body(p: &mut Parser) -> Result<(Vec<Member>, Vec<Decorated>)> {
    p.expect(Token::LeftParen)?;
    let members = if p.at(Token::RightParen) {
        Vec::new()
    } else {
        parse_struct_members(p)?
    };
    p.expect(Token::RightParen)?;
    let mut decorations = Vec::new();
    while p.eat(Token::Comma) {
        decorations.push(decoration(p)?);
    }
    Ok((members, decorations))
}

fn member(p: &mut Parser) -> Result<Member> {
    let mut member = Member::new(p.ty()?, None);
    if !p.eat(Token::LeftSquare) {
        return Ok(member);
    }
    member.offset = p.optional_integer()?;
    if !p.at(Token::RightSquare) {
        if member.offset.is_some() {
            p.expect(Token::Comma)?;
        }
        p.comma_separated(|p| decoration(p).map(|decoration| member.decorations.push(decoration)))?;
    }
    p.expect(Token::RightSquare)?;
    Ok(member)
}

fn decoration(p: &mut Parser) -> Result<Decorated> {
    Ok((
        parse_case(p, unknown_attribute)?,
        if p.eat(Token::Equal) {
            Some(p.attr()?)
        } else {
            None
        },
    ))
}
