//! Variables, of a function and of a module.

use spv_grammar::StorageClass;
use spv_ir::constraint::*;
use spv_ir::{SymbolTables, ops};
use spv_syntax::Syntax;

use super::*;
use crate::constraints::{POINTER, SPIRV_TYPE};
use crate::enums::name_of;
use crate::views::AddressOfOp;
use crate::{ArrayType, DIALECT, PointerType, enum_prop, get_enum, pointee, storage_class};

/// The name of a constant, written as in `spirv.Constant`, that a global variable starts with. MLIR 22 lacks it.
pub const INITIAL_VALUE: &str = "initial_value";

/// On a global variable with an untyped pointer: the type of what it holds. MLIR 22 lacks it.
pub const DATA_TYPE: &str = "data_type";

ops! { "spirv" in DIALECT;
    Variable = OP
        .data(&core(Op::Variable))
        .props(&[enum_prop::<StorageClass>("storage_class")])
        .operands(&[optional("initializer", ANY)])
        .results(&[one("pointer", POINTER)])
        .syntax(&Syntax::new(parse_variable, print_variable))
        .verify(verify_variable)
        .promotable(crate::interfaces::variable);
    GlobalVariable = SYMBOL
        .props(&[
            prop("type", TYPE_ATTR), SYM_NAME, prop("initializer", FLAT_SYMBOL_REF_ATTR).optional(),
            prop("location", I32_ATTR).optional(), prop("binding", I32_ATTR).optional(),
            prop("descriptor_set", I32_ATTR).optional(), prop("built_in", STRING_ATTR).optional(), LINKAGE,
        ])
        .syntax(&Syntax::new(parse_global, print_global))
        .verify(verify_global)
        .verify_symbols(verify_initializer);
    AddressOf "mlir.addressof" = IN_FUNCTION
        .props(&[prop("variable", FLAT_SYMBOL_REF_ATTR)])
        .results(&[one("pointer", POINTER)])
        .pure()
        .format(" {variable}{attrs} : {type pointer}")
        .name_results(|op, _, name| name.extend([referenced_name(AddressOfOp::new(op).variable()), "_addr"]))
        .verify(verify_early)
        .verify_symbols(verify_address_of);
    Undef = OP.data(&core(Op::Undef)).results(&[one("result", SPIRV_TYPE)]).pure().format("{attrs} : {type result}");
}

/// The pointer type of a `spirv.GlobalVariable`.
pub fn global_type(global: OpRef) -> Type {
    declared_type(global)
}

/// The type of what a `spirv.GlobalVariable` holds.
pub fn data_type(global: OpRef) -> Option<Type> {
    global
        .attr(DATA_TYPE)
        .and_then(Attr::as_type)
        .or_else(|| pointee(global_type(global)))
}

/// Reads the decorations and the type, with which both kinds of variable end.
fn parse_declaration(p: &mut Parser, state: &mut OpState) -> Result<(Type, StorageClass)> {
    parse_clause(p, "bind", |p| {
        state.set_attr("descriptor_set", p.attr_of_kind(&I32_ATTR)?);
        p.expect(Token::Comma)?;
        p.attr_of_kind(&I32_ATTR)
            .map(|binding| state.set_attr("binding", binding))
    })?;
    if let Some(name) = parse_clause(p, "built_in", |p| p.attr_of_kind(&STRING_ATTR))? {
        state.set_attr("built_in", name);
    }
    p.op_attrs(state)?;
    let loc = p.loc();
    let ty = p.colon_type()?;
    Ok((
        ty,
        storage_class(ty).ok_or_else(|| p.op_error(loc, "expected spirv.ptr type"))?,
    ))
}

fn parse_variable(p: &mut Parser, state: &mut OpState) -> Result {
    let initializer = parse_clause(p, "init", Parser::operand)?;
    let (ty, storage) = parse_declaration(p, state)?;
    if let Some((initializer, ty)) = initializer.zip(pointee(ty)) {
        state.operands.push(p.resolve(initializer, ty)?);
    }
    state.results.push(ty);
    state.set_attr("storage_class", storage.attr());
    Ok(())
}

fn print_variable(p: &mut Printer, op: OpRef) {
    if let [initializer] = *op.operands() {
        p.str(" init(").value(initializer).str(")");
    }
    p.op_attrs(op, &["storage_class"])
        .str(" : ")
        .ty(op.result_type(0));
}

fn verify_variable(op: OpRef) -> Result {
    ensure!(
        op,
        get_enum(op, "storage_class") == Some(StorageClass::Function),
        "can only be used to model function-level variables. Use spirv.GlobalVariable for module-level variables."
    );
    let Some(&PointerType {
        pointee,
        storage: StorageClass::Function,
        ..
    }) = op.result_type(0).get()
    else {
        return Err(op.error("storage class must match result pointer's storage class"));
    };
    if let [initializer] = *op.operands() {
        ensure!(
            op,
            op.ir
                .def(initializer)
                .is_some_and(|def| [Constant, ReferenceOf, AddressOf].contains(&def.kind())),
            "initializer must be the result of a constant or spirv.GlobalVariable op"
        );
    }
    for name in ["descriptor_set", "binding", "built_in"] {
        ensure!(
            op,
            op.attr(name).is_none(),
            "cannot have '{name}' attribute (only allowed in spirv.GlobalVariable)"
        );
    }
    if is_physical_pointer(
        pointee
            .get::<ArrayType>()
            .map_or(pointee, |array| array.element),
    ) {
        let aliased = op.attr("aliased_pointer").is_some();
        let restrict = op.attr("restrict_pointer").is_some();
        ensure!(
            op,
            aliased || restrict,
            " with physical buffer pointer must be decorated either 'AliasedPointer' or 'RestrictPointer'"
        );
        ensure!(
            op,
            aliased != restrict,
            " with physical buffer pointer must have exactly one aliasing decoration"
        );
    }
    Ok(())
}

fn parse_global(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("sym_name", p.symbol_name()?);
    if let Some(initializer) =
        parse_clause(p, "initializer", |p| p.attr_of_kind(&FLAT_SYMBOL_REF_ATTR))?
    {
        state.set_attr("initializer", initializer);
    }
    let (ty, _) = parse_declaration(p, state)?;
    state.set_attr("type", Attr::from_type(ty));
    Ok(())
}

fn print_global(p: &mut Printer, op: OpRef) {
    let mut shown = &[
        "descriptor_set",
        "binding",
        "sym_name",
        "type",
        "initializer",
        "built_in",
        "storage_class",
    ][..];
    p.str(" ").symbol(op.required("sym_name"));
    if let Some(initializer) = op.attr("initializer") {
        p.str(" initializer(").attr(initializer).str(")");
    }
    match op.attr("descriptor_set").zip(op.attr("binding")) {
        Some((set, binding)) => {
            _ = p
                .str(" bind(")
                .attr_without_type(set)
                .str(", ")
                .attr_without_type(binding)
                .str(")")
        }
        None => shown = &shown[2..],
    }
    if let Some(name) = op.attr("built_in") {
        p.str(" built_in(").attr(name).str(")");
    }
    p.op_attrs(op, shown).str(" : ").ty(global_type(op));
}

fn verify_global(op: OpRef) -> Result {
    match storage_class(global_type(op)) {
        None => Err(op.error("result must be of a !spv.ptr type")),
        Some(storage @ (StorageClass::Generic | StorageClass::Function)) => Err(op.error(
            format_args!("storage class cannot be '{}'", name_of(storage)),
        )),
        Some(_) => Ok(()),
    }
}

fn verify_initializer(op: OpRef, symbols: &mut SymbolTables) -> Result {
    if let Some((value, ty)) = op.attr(INITIAL_VALUE).zip(data_type(op)) {
        ensure!(
            op,
            op.attr("initializer").is_none(),
            "cannot have both an initializer and an initial value"
        );
        super::constants::verify_value(op, value, ty)?;
    }
    let Some(initializer) = op.attr("initializer") else {
        return Ok(());
    };
    ensure!(
        op,
        symbols
            .lookup(op, initializer)
            .and_then(spec_constant_type)
            .is_some(),
        "initializer must be result of a spirv.SpecConstant or spirv.SpecConstantCompositeOp op"
    );
    Ok(())
}

fn verify_address_of(op: OpRef, symbols: &mut SymbolTables) -> Result {
    let global = symbols
        .lookup(op, AddressOfOp::new(op).variable())
        .filter(|global| global.is(GlobalVariable));
    let ty = global
        .map(global_type)
        .ok_or_else(|| op.error("expected spirv.GlobalVariable symbol"))?;
    ensure!(
        op,
        op.result_type(0) == ty,
        "result type mismatch with the referenced global variable's type"
    );
    Ok(())
}
