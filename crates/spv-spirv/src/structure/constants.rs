//! Constants, and the specialization constants that a host may override.

use std::fmt::Write;

use spv_grammar::{Capability, Extension};
use spv_ir::constraint::*;
use spv_ir::{AttrKind, Position, SparseElements, SymbolTables, ops};
use spv_syntax::Syntax;

use super::*;
use crate::constraints::{COMPOSITE, SPIRV_TYPE};
use crate::views::{ReferenceOfOp, SpecCompositeOp, SpecConstantOp};
use crate::{
    ArrayType, CoopMatrixType, DIALECT, MatrixType, Opcode, StructType, TensorArmType, array_type,
    is_composite, is_spirv_type, member_count, member_type,
};

const REPLICATED: Instruction = Instruction::NONE
    .capabilities(&[Capability::ReplicatedCompositesEXT])
    .extensions(&[Extension::SPV_EXT_replicated_composites]);

ops! { "spirv" in DIALECT;
    Constant = PSEUDO
        .props(&[prop("value", ANY_ATTR)])
        .results(&[one("constant", SPIRV_TYPE)])
        .pure()
        .traits(Traits::CONSTANT)
        .syntax(&Syntax::new(parse_constant, print_constant))
        .name_results(name_constant)
        .verify_signature(verify_constant);
    ExtConstantCompositeReplicate "EXT.ConstantCompositeReplicate" = OP
        .data(&REPLICATED)
        .props(&[prop("value", ANY_ATTR)])
        .results(&[one("replicated_constant", COMPOSITE)])
        .pure()
        .format(" [{value}]{attrs} : {type replicated_constant}")
        .verify(verify_replicated);

    /// An OpenCL sampler, with the specification's numbers for its modes. MLIR 22 lacks it.
    ConstantSampler = OP
        .data(&core(Op::ConstantSampler))
        .props(&[prop("addressing_mode", I32_ATTR), prop("normalized", I32_ATTR), prop("filter_mode", I32_ATTR)])
        .results(&[one("sampler", SPIRV_TYPE)])
        .pure()
        .format("{attrs} : {type sampler}");

    SpecConstant = SYMBOL
        .props(&[SYM_NAME, prop("default_value", TYPED_ATTR)])
        .syntax(&Syntax::new(parse_spec_constant, print_spec_constant))
        .verify(verify_spec_constant);
    SpecConstantComposite = SYMBOL
        .props(&[prop("type", TYPE_ATTR), SYM_NAME, prop("constituents", SYMBOLS_ATTR)])
        .syntax(&Syntax::new(parse_spec_composite, print_spec_composite))
        .verify(verify_composite_type)
        .verify_symbols(verify_constituents);
    ExtSpecConstantCompositeReplicate "EXT.SpecConstantCompositeReplicate" = SYMBOL
        .data(&REPLICATED)
        .props(&[prop("type", TYPE_ATTR), SYM_NAME, prop("constituent", SYMBOL_REF_ATTR)])
        .format(" {symbol sym_name} ({constituent}) : {type}{attrs}")
        .verify(verify_composite_type)
        .verify_symbols(verify_replicated_constituent);
    /// An `OpSpecConstantOp` with a name, which types and other symbols can refer to. MLIR 22 lacks it.
    SpecConstantExpression = SYMBOL
        .props(&[
            prop("type", TYPE_ATTR), SYM_NAME, prop("opcode", STRING_ATTR), prop("arguments", ARRAY_ATTR),
            prop("literals", I32_ARRAY_ATTR).optional(),
        ])
        .format(" {symbol sym_name} = {opcode} {arguments}{attrs} : {type}")
        .verify_symbols(verify_expression);
    ReferenceOf "mlir.referenceof" = PSEUDO
        .props(&[prop("spec_const", FLAT_SYMBOL_REF_ATTR)])
        .results(&[one("reference", SPIRV_TYPE)])
        .pure()
        .format(" {spec_const}{attrs} : {type reference}")
        .verify(verify_early)
        .verify_symbols(verify_reference);

    SpecConstantOperation = IN_FUNCTION
        .results(&[one("result", ANY)])
        .regions(&["body"])
        .implicit_terminator(Yield)
        .traits(Traits::SEALED)
        .pure()
        .syntax(&Syntax::new(parse_operation, print_operation))
        .verify_regions(verify_operation);
    Yield "mlir.yield" = PSEUDO
        .operands(&[one("operand", ANY)])
        .parents(&[SpecConstantOperation])
        .pure()
        .terminator()
        .traits(Traits::RETURN)
        .format("{attrs} {operand} : {type operand}");
}

fn parse_constant(p: &mut Parser, state: &mut OpState) -> Result {
    let value = p.attr()?;
    let is_own = |ty: &Type| {
        *ty != Type::NONE && !ty.is_tensor() && !(ty.is::<TensorArmType>() && p.at(Token::Colon))
    };
    let own_type = value.ty().filter(is_own);
    state
        .results
        .push(own_type.map_or_else(|| p.colon_type(), Ok)?);
    state.set_attr("value", value);
    Ok(())
}

fn print_constant(p: &mut Printer, op: OpRef) {
    p.str(" ").attr(op.required("value"));
    if op.result_type(0).is::<ArrayType>() || op.required("value").ty().is_none() {
        p.str(" : ").ty(op.result_type(0));
    }
}

/// `%true`, `%cst42_i32`, `%cst_f32`, `%cst_vec_3xi32` or `%cst`.
fn name_constant(op: OpRef, _: usize, name: &mut String) {
    let value = op.required("value");
    let ty = op.result_type(0);
    if let Some(value) = value.as_bool() {
        return name.push_str(if value { "true" } else { "false" });
    }
    name.push_str("cst");
    let mut number = itoa::Buffer::new();
    match (ty.sign(), value.as_i64()) {
        (Some(spv_ir::Sign::Unsigned), Some(value)) => name.push_str(number.format(value as u64)),
        (_, Some(value)) => name.push_str(number.format(value)),
        _ => {}
    }
    match ty.shape() {
        Some(&[length]) if ty.is_vector() => name.extend(["_vec_", number.format(length), "x"]),
        _ if ty.is_scalar() => name.push('_'),
        _ => return,
    }
    // The most common types are spelled out, since `Display` allocates.
    match ty.element_or_self() {
        element if element == Type::I32 => name.push_str("i32"),
        element if element == Type::F32 => name.push_str("f32"),
        element => _ = write!(name, "{element}"),
    }
}

fn verify_constant(op: OpRef) -> Result {
    let value = op.required("value");
    let ty = op.result_type(0);
    ensure!(
        op,
        !(value.is_dense() && !value.is_splat() && ty.is::<CoopMatrixType>()),
        "expected a splat dense attribute for cooperative matrix constant, but found {value}"
    );
    verify_value(op, value, ty)
}

/// Beyond MLIR 22, an array attribute also fills a struct or a matrix, and `unit` is the null value of a type that
/// has no numeric form.
pub(super) fn verify_value(op: OpRef, value: Attr, ty: Type) -> Result {
    match *value.kind() {
        AttrKind::Int(own, _) | AttrKind::Float(own, _) | AttrKind::Wide(own, _) => {
            ensure!(
                op,
                own == ty,
                "result type ('{ty}') does not match value type ('{own}')"
            );
            Ok(())
        }
        AttrKind::Dense(own, _) => verify_elements(op, own, ty),
        AttrKind::Unit if crate::is_dialect_type(ty) => Ok(()),
        AttrKind::Array(members) if ty.is::<StructType>() || ty.is::<MatrixType>() => {
            verify_count(
                op,
                member_count(ty).unwrap_or(0).into(),
                members.len() as u64,
            )?;
            let types = (0..).map_while(|index| member_type(ty, index));
            members
                .iter()
                .zip(types)
                .try_for_each(|(&member, ty)| verify_value(op, member, ty))
        }
        AttrKind::Array(members) => {
            let array = ty.get::<ArrayType>();
            let array = array
                .ok_or_else(|| op.error("must have spirv.array result type for array value"))?;
            // mlir-opt takes a list of any length, and its tests rely on that. The serializer refuses a wrong one.
            members
                .iter()
                .try_for_each(|&member| verify_value(op, member, array.element))
        }
        _ => match value.get::<SparseElements>() {
            Some(sparse) => verify_elements(op, sparse.ty, ty),
            None => Err(op.error(format_args!("cannot have attribute: {value}"))),
        },
    }
}

/// Elements of type `own` may also fill nested arrays of numbers.
fn verify_elements(op: OpRef, own: Type, ty: Type) -> Result {
    if own == ty {
        return Ok(());
    }
    ensure!(
        op,
        ty.is::<ArrayType>(),
        "result or element type ('{ty}') does not match value type ('{own}'), must be the same or spirv.array"
    );
    let mut element = ty;
    let mut count = 1u64;
    let own_element = own.element_or_self();
    while let Some(array) = element.get::<ArrayType>() {
        (element, count) = (array.element, count.saturating_mul(array.count.into()));
    }
    ensure!(
        op,
        element.bits().is_some(),
        "only support nested array result type"
    );
    ensure!(
        op,
        element == own_element,
        "result element type ('{element}') does not match value element type ('{own_element}')"
    );
    verify_count(op, count, own.element_count().unwrap_or(0))
}

fn verify_count(op: OpRef, wanted: u64, found: u64) -> Result {
    ensure!(
        op,
        wanted == found,
        "result number of elements ({wanted}) does not match value number of elements ({found})"
    );
    Ok(())
}

fn value_type(value: Attr) -> Option<Type> {
    match value.as_array() {
        Some(members) => Some(array_type(
            value_type(*members.first()?)?,
            members.len().try_into().ok()?,
            0,
        )),
        None => value.ty(),
    }
}

/// The value may fill the composite's members, or their members, at any depth.
fn verify_replicated(op: OpRef) -> Result {
    let found = value_type(op.required("value"))
        .ok_or_else(|| op.plain_error("unknown value attribute type"))?;
    let first_member = |ty: &Type| member_type(*ty, 0);
    let levels = || std::iter::successors(first_member(&op.result_type(0)), first_member);
    if levels().any(|ty| ty == found) {
        return Ok(());
    }
    let wanted = Vec::from_iter(levels().map(|ty| format!("'{ty}'"))).join(" or ");
    Err(op.plain_error(format!(
        "expected value attribute type {wanted}, but got: '{found}'"
    )))
}

/// The type of the specialization constant that `op` defines, if it defines one.
pub fn spec_constant_type(op: OpRef) -> Option<Type> {
    match op.is(SpecConstant) {
        true => op.attr("default_value")?.ty(),
        false => [
            SpecConstantComposite,
            ExtSpecConstantCompositeReplicate,
            SpecConstantExpression,
            Declaration,
        ]
        .contains(&op.kind())
        .then(|| declared_type(op)),
    }
}

fn parse_spec_constant(p: &mut Parser, state: &mut OpState) -> Result {
    const INTEGER: AttrConstraint =
        AttrConstraint::new("integer attribute", |attr| attr.as_i64().is_some());
    state.set_attr("sym_name", p.symbol_name()?);
    if let Some(id) = parse_clause(p, "spec_id", |p| p.attr_of_kind(&INTEGER))? {
        state.set_attr("spec_id", id);
    }
    p.expect(Token::Equal)?;
    state.set_attr("default_value", p.attr()?);
    p.op_attrs(state)
}

fn print_spec_constant(p: &mut Printer, op: OpRef) {
    p.str(" ").symbol(op.required("sym_name"));
    if let Some(id) = op.attr("spec_id").and_then(Attr::as_i64) {
        p.str(" spec_id(").int(id).str(")");
    }
    p.str(" = ")
        .attr(SpecConstantOp::new(op).default_value())
        .op_attrs(op, &["sym_name", "spec_id", "default_value"]);
}

fn verify_spec_constant(op: OpRef) -> Result {
    ensure!(
        op,
        op.attr("spec_id")
            .and_then(Attr::as_i64)
            .is_none_or(|id| id >= 0),
        "SpecId cannot be negative"
    );
    let ty = spec_constant_type(op).unwrap_or(Type::NONE);
    ensure!(
        op,
        ty.is_scalar(),
        "default value can only be a bool, integer, or float scalar"
    );
    ensure!(op, is_spirv_type(ty), "default value bitwidth disallowed");
    Ok(())
}

fn parse_spec_composite(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("sym_name", p.symbol_name()?);
    state.set_attr(
        "constituents",
        Attr::array(&p.list(Token::LeftParen, |p| p.attr_of_kind(&FLAT_SYMBOL_REF_ATTR))?),
    );
    p.op_attrs(state)?;
    state.set_attr("type", Attr::from_type(p.colon_type()?));
    Ok(())
}

fn print_spec_composite(p: &mut Printer, op: OpRef) {
    p.str(" ").symbol(op.required("sym_name")).str(" (");
    p.list(
        items(SpecCompositeOp::new(op).constituents()),
        |p, &name| p.attr(name),
    )
    .str(")");
    p.op_attrs(op, &["sym_name", "constituents", "type"])
        .str(" : ")
        .ty(declared_type(op));
}

fn verify_composite_type(op: OpRef) -> Result {
    match declared_type(op) {
        ty if is_composite(ty) => Ok(()),
        ty => Err(op.plain_error(format!(
            "result type must be a composite type, but provided '{ty}'"
        ))),
    }
}

fn verify_constituents(op: OpRef, symbols: &mut SymbolTables) -> Result {
    let ty = declared_type(op);
    let constituents = items(SpecCompositeOp::new(op).constituents());
    let count = member_count(ty)
        .ok_or_else(|| op.plain_error(format!("unsupported composite type  '{ty}'")))?;
    if count as usize != constituents.len() {
        let found = constituents.len();
        return Err(op.plain_error(format!(
            "has incorrect number of operands: expected {count}, but provided {found}"
        )));
    }
    for (index, &name) in constituents.iter().enumerate() {
        let found = symbols.lookup(op, name).and_then(spec_constant_type);
        let found = found
            .ok_or_else(|| op.plain_error(format!("constituent {name} is not a spec constant")))?;
        if let Some(wanted) = member_type(ty, index).filter(|&wanted| wanted != found) {
            let message = format!(
                "has incorrect types of operands: expected '{wanted}', but provided '{found}'"
            );
            return Err(op.plain_error(message));
        }
    }
    Ok(())
}

fn verify_replicated_constituent(op: OpRef, symbols: &mut SymbolTables) -> Result {
    let found = symbols
        .lookup(op, op.required("constituent"))
        .map(spec_constant_type);
    Err(op.plain_error(
        match (
            found,
            member_type(declared_type(op), 0).unwrap_or(Type::NONE),
        ) {
            (None, _) => "splat spec constant reference defining constituent not found".into(),
            (Some(None), _) => "constituent is not a spec constant".into(),
            (Some(Some(found)), wanted) if found == wanted => return Ok(()),
            (Some(Some(found)), wanted) => {
                format!(
                    "constituent has incorrect type: expected '{wanted}', but provided '{found}'"
                )
            }
        },
    ))
}

/// The instruction that a `spirv.SpecConstantExpression` names.
pub fn expression_opcode(op: OpRef) -> Option<Op> {
    spv_grammar::opcode_named(op.required("opcode").as_str()?)
}

fn verify_expression(op: OpRef, symbols: &mut SymbolTables) -> Result {
    ensure!(
        op,
        expression_opcode(op).is_some(),
        "unknown instruction {}",
        op.required("opcode")
    );
    ensure!(
        op,
        is_spirv_type(declared_type(op)),
        "must have a SPIR-V type"
    );
    for &argument in items(op.required("arguments")) {
        let is_constant =
            |symbol: OpRef| symbol.is(GlobalVariable) || spec_constant_type(symbol).is_some();
        let is_valid = match argument.ty() {
            Some(ty) => is_spirv_type(ty),
            None => {
                argument.as_symbol().is_some()
                    && symbols.lookup(op, argument).is_some_and(is_constant)
            }
        };
        ensure!(
            op,
            is_valid,
            "argument {argument} is not a number, a spec constant or a global variable"
        );
    }
    Ok(())
}

fn verify_reference(op: OpRef, symbols: &mut SymbolTables) -> Result {
    let ty = symbols
        .lookup(op, ReferenceOfOp::new(op).spec_const())
        .and_then(spec_constant_type);
    let ty = ty.ok_or_else(|| {
        op.error("expected spirv.SpecConstant or spirv.SpecConstantComposite symbol")
    })?;
    ensure!(
        op,
        op.result_type(0) == ty,
        "result type mismatch with the referenced specialization constant's type"
    );
    Ok(())
}

fn parse_operation(p: &mut Parser, state: &mut OpState) -> Result {
    p.expect_keyword("wraps")?;
    let body = p.empty_region(state);
    let inside = Position::End(p.ensure_block(body));
    let outside = p.ir.set_position(inside);
    let wrapped = p.nested(Parser::generic_operation)?;
    let result = p.ir.op(wrapped).results().next();
    let result =
        result.ok_or_else(|| p.op_error(state.loc, "expected the wrapped op to have a result"))?;
    p.ir.create_op(Yield, &[result], &[], &[]);
    p.ir.set_position(outside);
    state.results.push(p.ir.ty(result));
    p.op_attrs(state)
}

fn print_operation(p: &mut Printer, op: OpRef) {
    if let Some(wrapped) = op.children().next() {
        p.str(" wraps ").generic_operation(wrapped);
    }
}

/// Whether `OpSpecConstantOp` takes `opcode` under every capability.
pub fn is_specializable(opcode: Op) -> bool {
    use Op::*;
    let blocks = [
        LogicalEqual..=SLessThanEqual,
        ShiftRightLogical..=Not,
        UConvert..=FConvert,
    ];
    let others = [
        SNegate,
        IAdd,
        ISub,
        IMul,
        UDiv,
        SDiv,
        UMod,
        SRem,
        SMod,
        VectorShuffle,
        CompositeExtract,
        CompositeInsert,
    ];
    blocks.iter().any(|block| block.contains(&opcode)) || others.contains(&opcode)
}

fn verify_operation(op: OpRef) -> Result {
    let mut ops = op.children();
    let (Some(wrapped), Some(end), None) = (ops.next(), ops.next(), ops.next()) else {
        return Err(op.error("expected exactly 2 nested ops"));
    };
    let opcode = Instruction::of(wrapped.kind()).map(|instruction| instruction.opcode);
    ensure!(
        op,
        matches!(opcode, Some(Opcode::Core(opcode)) if is_specializable(opcode)),
        "invalid enclosed op"
    );
    let is_constant =
        |def: OpRef| [Constant, ReferenceOf, SpecConstantOperation].contains(&def.kind());
    ensure!(
        op,
        wrapped
            .operands()
            .iter()
            .all(|&operand| op.ir.def(operand).is_some_and(is_constant)),
        "invalid operand, must be defined by a constant operation"
    );
    let yields_result =
        wrapped.results().eq([end.operand(0)]) && end.operand_type(0) == op.result_type(0);
    ensure!(
        op,
        yields_result,
        "must yield the result of the enclosed op, and have its type"
    );
    Ok(())
}
