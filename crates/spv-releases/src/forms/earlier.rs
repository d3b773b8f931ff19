//! The custom forms of earlier releases that no template describes.

use spv_grammar::{GroupOperation, Scope, StorageClass};
use spv_ir::{Attr, DYNAMIC, Error, OpRef, Result, Type, TypeKind, Value};
use spv_source::vector;
use spv_spirv::{self as spirv, EnumAttr};
use spv_syntax::{OpState, Operand, Parser, Printer, Token};

/// Reads `{attrs} : type`.
pub fn parse_type_suffix(p: &mut Parser, state: &mut OpState) -> Result<Type> {
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    p.ty()
}

/// Resolves an operand whose type the text leaves out. One that is defined later must have type `usual`.
pub fn resolve_untyped<'s>(p: &mut Parser<'s>, operand: Operand<'s>, usual: Type) -> Result<Value> {
    p.resolve(operand, p.known_type(operand).unwrap_or(usual))
}

/// `%base[%i, %j] : pointer, i32, i32`. The first releases had no types for the indices.
pub fn parse_chain(p: &mut Parser, state: &mut OpState) -> Result {
    let base = p.operand()?;
    let indices = p.operands_in(Token::LeftSquare)?;
    let ty = parse_type_suffix(p, state)?;
    let kind = state.kind;
    let loc = state.loc;
    let fault = |message: String| Error::new(loc, format!("'{kind}' op {message}"));
    state.operands.push(p.resolve(base, ty)?);
    if p.eat(Token::Comma) {
        let types = p.types()?;
        if types.len() != indices.len() {
            return Err(fault(
                "indices types' count must be equal to indices info count".into(),
            ));
        }
        p.resolve_each(&indices, &types, loc, &mut state.operands)?;
    } else {
        p.resolve_all(&indices, Type::I32, &mut state.operands)?;
    }
    if indices.is_empty() {
        return Err(fault("expected at least one index".into()));
    }
    p.look_beyond_text();
    let path = &state.operands[kind.operands.len() - 1..];
    state.results.push(Type::of(
        spirv::chain_pointer(p.ir, ty, path).map_err(fault)?,
    ));
    Ok(())
}

pub fn print_chain(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .value(op.operand(0))
        .str("[")
        .values(&op.operands()[1..])
        .str("]");
    p.op_attrs(op, &[]).str(" : ").types_of(op.operands());
}

/// `"Workgroup" "ClusteredReduce" %value cluster_size(%size) : type`
pub fn parse_reduction(p: &mut Parser, state: &mut OpState) -> Result {
    for (name, def) in [
        ("execution_scope", Scope::DEF),
        ("group_operation", GroupOperation::DEF),
    ] {
        state.set_attr(name, p.enum_keyword_or_string(def, name)?);
    }
    let value = p.operand()?;
    let size = if p.eat_keyword("cluster_size") {
        p.operands_in(Token::LeftParen)?
    } else {
        Default::default()
    };
    let ty = parse_type_suffix(p, state)?;
    state.operands.push(p.resolve(value, ty)?);
    state.results.push(ty);
    size.into_iter().try_for_each(|size| {
        resolve_untyped(p, size, Type::I32).map(|size| state.operands.push(size))
    })
}

pub fn print_reduction(p: &mut Printer, op: OpRef) {
    const NAMES: [&str; 2] = ["execution_scope", "group_operation"];
    for (name, def) in NAMES.into_iter().zip([Scope::DEF, GroupOperation::DEF]) {
        p.str(" \"")
            .enum_case(def, op.required(name).as_enum().unwrap_or_default())
            .str("\"");
    }
    p.str(" ").value(op.operand(0));
    if let Some(&size) = op.operands().get(1) {
        p.str(" cluster_size(").value(size).str(")");
    }
    p.op_attrs(op, &NAMES).str(" : ").ty(op.result_type(0));
}

/// `%a, %b : composite`
pub fn parse_construct(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let parts = p.operands()?;
    let ty = parse_type_suffix(p, state)?;
    p.require(
        spirv::is_composite(ty),
        loc,
        format_args!("result type must be a composite type, but provided '{ty}'"),
    )?;
    for (index, part) in parts.into_iter().enumerate() {
        state.operands.push(resolve_untyped(
            p,
            part,
            spirv::member_type(ty, index).unwrap_or(ty),
        )?);
    }
    state.results.push(ty);
    Ok(())
}

pub fn print_construct(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .values(op.operands())
        .op_attrs(op, &[])
        .str(" : ")
        .ty(op.result_type(0));
}

/// `"StorageBuffer" %pointer : type`. The old releases printed it without the storage class.
pub fn parse_block_read(p: &mut Parser, state: &mut OpState) -> Result {
    let written = p
        .at(Token::String)
        .then(|| p.enum_keyword_or_string(StorageClass::DEF, "storage_class"))
        .transpose()?;
    let pointer = p.operand()?;
    let ty = parse_type_suffix(p, state)?;
    let storage = written
        .and_then(StorageClass::from_attr)
        .or_else(|| spirv::storage_class(p.known_type(pointer)?));
    let storage = storage.ok_or_else(|| {
        p.op_error(
            pointer.loc,
            "expected storage_class attribute specified as string",
        )
    })?;
    state
        .operands
        .push(p.resolve(pointer, spirv::pointer_type(ty.element_or_self(), storage))?);
    state.results.push(ty);
    Ok(())
}

pub fn print_block_read(p: &mut Printer, op: OpRef) {
    p.str(" ").value(op.operand(0));
    p.op_attrs(op, &[]).str(" : ").ty(op.result_type(0));
}

/// Reads `[1, 2 : i32]`.
fn parse_position(p: &mut Parser) -> Result<Vec<i64>> {
    p.list(Token::LeftSquare, |p| {
        let loc = p.loc();
        let number = p.attr()?;
        number
            .as_i64()
            .ok_or_else(|| p.op_error(loc, "expected an integer position"))
    })
}

/// `%part, %vector[1 : i32] : part into vector`
pub fn parse_insert(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let operands = p.operands()?;
    state.set_attr(
        "static_position",
        Attr::dense_array(Type::I64, parse_position(p)?),
    );
    let part = parse_type_suffix(p, state)?;
    p.expect_keyword("into")?;
    let ty = p.ty()?;
    state.results.push(ty);
    p.resolve_each(&operands, &[part, ty], loc, &mut state.operands)
}

/// `%vector[1, 2] : vector`
pub fn parse_extract(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    let position = parse_position(p)?;
    let loc = p.loc();
    let ty = parse_type_suffix(p, state)?;
    let shape = if ty.is_vector() { ty.shape() } else { None };
    let rest = shape.and_then(|shape| shape.get(position.len()..));
    let rest = rest.ok_or_else(|| {
        p.op_error(
            loc,
            "expected position attribute of rank smaller than vector rank",
        )
    })?;
    state.results.push(if rest.is_empty() {
        ty.element_or_self()
    } else {
        Type::vector(rest, ty.element_or_self())
    });
    state.set_attr("static_position", Attr::dense_array(Type::I64, position));
    p.resolve_all(&[source], ty, &mut state.operands)
}

pub fn print_extract(p: &mut Printer, op: OpRef) {
    let position = op.required("static_position").ints();
    if op.operands().len() > 1 || op.operand_type(0).is_scalable() {
        return p.custom_form(op);
    }
    p.str(" ")
        .value(op.operand(0))
        .str("[")
        .list(position, |p, number| p.int(number))
        .str("]");
    p.op_attrs(op, &["static_position"])
        .str(" : ")
        .ty(op.operand_type(0));
}

/// `%scalar : vector`
pub fn parse_splat(p: &mut Parser, state: &mut OpState) -> Result {
    let scalar = p.operand()?;
    let ty = parse_type_suffix(p, state)?;
    state.results.push(ty);
    p.resolve_all(&[scalar], ty.element_or_self(), &mut state.operands)
}

/// `%vector[%index : i32] : vector`, after `%scalar,` for an insertion.
pub fn parse_element(p: &mut Parser, state: &mut OpState) -> Result {
    let is_insertion = state.kind == vector::Insert;
    let scalar = is_insertion
        .then(|| {
            p.operand()
                .and_then(|scalar| p.expect(Token::Comma).and(Ok(scalar)))
        })
        .transpose()?;
    let source = p.operand()?;
    let mut index = Default::default();
    p.expect(Token::LeftSquare)?;
    p.typed_operands(&mut index)?;
    p.expect(Token::RightSquare)?;
    let ty = parse_type_suffix(p, state)?;
    p.resolve_all(scalar.as_slice(), ty.element_or_self(), &mut state.operands)?;
    p.resolve_all(&[source], ty, &mut state.operands)?;
    state.operands.extend(index);
    state.results.push(if is_insertion {
        ty
    } else {
        ty.element_or_self()
    });
    Ok(())
}

/// Prints `op` if it is a `vector.extract` or a `vector.insert` of the one element at a computed index.
pub fn print_element(p: &mut Printer, op: OpRef) -> bool {
    let (name, values, source, index) = match *op.operands() {
        [source, index] if op.is(vector::Extract) => {
            ("vector.extractelement ", &op.operands()[..1], source, index)
        }
        [_, source, index] if op.is(vector::Insert) => {
            ("vector.insertelement ", &op.operands()[..2], source, index)
        }
        _ => return false,
    };
    let ty = op.ir.ty(source);
    let is_element = ty.rank() == Some(1) && op.required("static_position").ints().eq([DYNAMIC]);
    if is_element {
        p.str(name)
            .values(values)
            .str("[")
            .typed_values(&[index])
            .str("]");
        p.op_attrs(op, &["static_position"]).str(" : ").ty(ty);
    }
    is_element
}

/// A declaration used to be private without saying so.
pub fn parse_function(p: &mut Parser, state: &mut OpState) -> Result {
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

/// `(%value) : type { ... }`
pub fn parse_reduce(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let operands = p.operands_in(Token::LeftParen)?;
    let ty = p.colon_type()?;
    p.resolve_each(&operands, &[ty], loc, &mut state.operands)?;
    p.region(state, &[]).map(drop)
}

/// `%format, %a, %b : (pointer, (t, u)) -> i32`
pub fn parse_printf(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let mut operands = vec![p.operand()?];
    p.expect(Token::Comma)?;
    operands.extend(p.operands()?);
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    p.expect(Token::LeftParen)?;
    let mut types = vec![p.ty()?];
    p.expect(Token::Comma)?;
    types.extend(p.type_list_in_parens()?);
    p.expect(Token::RightParen)?;
    p.expect(Token::Arrow)?;
    state.results.push(p.ty()?);
    p.resolve_each(&operands, &types, loc, &mut state.operands)
}

/// `%source [[0, 1], [2]] : type into type`. The upgrade works out the sizes.
pub fn parse_expand(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    state.set_attr("reassociation", p.attr()?);
    let ty = parse_type_suffix(p, state)?;
    p.expect_keyword("into")?;
    state.results.push(p.ty()?);
    p.resolve_all(&[source], ty, &mut state.operands)
}

/// `%value flags : memref`, for both directions between a tensor and a buffer.
pub fn parse_buffer_cast(p: &mut Parser, state: &mut OpState) -> Result {
    let value = p.operand()?;
    for flag in ["restrict", "writable", "read_only"] {
        if p.eat_keyword(flag) {
            state.set_attr(flag, Attr::unit());
        }
    }
    let memref = parse_type_suffix(p, state)?;
    p.require(memref.is_memref(), state.loc, "expected a memref type")?;
    let tensor = Type::new(TypeKind::Tensor {
        shape: memref.shape(),
        element: memref.element_or_self(),
        encoding: None,
    });
    let is_to_tensor = state.kind.name() == "bufferization.to_tensor";
    let (from, to) = if is_to_tensor {
        (memref, tensor)
    } else {
        (tensor, memref)
    };
    state.results.push(to);
    p.resolve_all(&[value], from, &mut state.operands)
}

/// `%value, %offset, %width : type`
pub fn parse_rotate(p: &mut Parser, state: &mut OpState) -> Result {
    let operands = p.operand_array::<3>()?;
    let ty = parse_type_suffix(p, state)?;
    state.results.extend([ty, Type::I1]);
    p.resolve_each(
        &operands,
        &[ty, Type::I32, Type::I32],
        state.loc,
        &mut state.operands,
    )
}

/// Reads `, RowMajor` and the `, Volatile` that may follow, and then the first type.
fn parse_matrix_access(p: &mut Parser, state: &mut OpState) -> Result<Type> {
    for name in ["matrix_layout", "memory_operand"] {
        let prop = state
            .kind
            .find_prop(name)
            .map(|index| state.kind.props[index]);
        if let Some(def) = prop.and_then(|prop| prop.constraint.enumeration)
            && p.eat(Token::Comma)
        {
            let is_angled = name == "memory_operand" && p.at(Token::Less);
            let value = if is_angled {
                p.stripped_enum(def)?
            } else {
                p.enum_keyword_or_string(def, name)?
            };
            state.set_attr(name, value);
        }
    }
    p.require(
        state.attr("matrix_layout").is_some(),
        p.loc(),
        "expected a layout",
    )?;
    parse_type_suffix(p, state)
}

/// `%pointer, %stride, RowMajor : pointer as matrix`
pub fn parse_matrix_load(p: &mut Parser, state: &mut OpState) -> Result {
    let pointer = p.operand()?;
    p.expect(Token::Comma)?;
    let stride = p.operand()?;
    let ty = parse_matrix_access(p, state)?;
    p.expect_keyword("as")?;
    state.results.push(p.ty()?);
    p.resolve_each(
        &[pointer, stride],
        &[ty, Type::I32],
        state.loc,
        &mut state.operands,
    )
}

/// `%pointer, %matrix, %stride, RowMajor : pointer, matrix`
pub fn parse_matrix_store(p: &mut Parser, state: &mut OpState) -> Result {
    let mut operands = vec![p.operand()?];
    for _ in 0..2 {
        p.expect(Token::Comma)?;
        operands.push(p.operand()?);
    }
    let pointer = parse_matrix_access(p, state)?;
    p.expect(Token::Comma)?;
    let types = [pointer, p.ty()?, Type::I32];
    p.resolve_each(&operands, &types, state.loc, &mut state.operands)
}
