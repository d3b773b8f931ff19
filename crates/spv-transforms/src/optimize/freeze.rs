//! `--spirv-freeze-constants`: gives specialization constants their values for good, and computes what follows from them.

use rustc_hash::FxHashMap;
use spv_grammar::ExecutionMode;
use spv_ir::verify::verify;
use spv_ir::{Attr, Ir, Op, OpRef, Position, Result, SymbolTable, Type, Values};
use spv_pass::fold::{Outcome, try_fold};
use spv_pass::{OptionDef, PassContext, PassDef};
use spv_spirv::{self as spirv, EnumAttr, Instruction, Opcode, get_enum};

use super::composites;
use super::numbers::Folder;

pub static PASS: PassDef = PassDef::new(
    "spirv-freeze-constants",
    "Give specialization constants their values for good",
    run,
)
.on(spirv::Module)
.options(&[OptionDef::list(
    "values",
    "ID=VALUE for each constant to set; a constant without an id is frozen too",
)]);

fn run(cx: &mut PassContext, module: Op) -> Result {
    for setting in cx.options.list("values") {
        set_value(cx.ir, module, setting)?;
    }
    freeze(cx.ir, module);
    Ok(())
}

/// Gives each specialization constant of `module` its default value, and erases the symbols whose values follow.
/// Returns those, by the references that types still hold.
pub fn take_default_values(ir: &mut Ir, module: Op) -> FxHashMap<Attr, Attr> {
    let children = Vec::from_iter(
        ir.op(module)
            .children()
            .filter(|op| op.regions().is_empty())
            .map(|op| op.id),
    );
    for &op in &children {
        if ir.op(op).is(spirv::SpecConstant) {
            ir.remove_attr(op, "spec_id");
        }
    }
    let values = freeze(ir, module);
    for id in children {
        let op = ir.op(id);
        if op.is_erased() {
            continue;
        }
        if let Some(&value) = op
            .attr("initializer")
            .and_then(|reference| values.get(&reference))
        {
            ir.remove_attr(id, "initializer");
            ir.set_attr(id, spirv::INITIAL_VALUE, value);
        } else if op
            .symbol_name()
            .is_some_and(|name| values.contains_key(&Attr::symbol_ref(name)))
        {
            ir.erase(id);
        } else if op.is(spirv::ExecutionModeId) {
            state_size(ir, id, &values);
        }
    }
    values
}

/// Replaces a `spirv.SpecConstantOperation` by the op that it wraps.
pub fn unwrap_operation(ir: &mut Ir, operation: Op) {
    let wrapped = ir.op(operation).children().next().map(|wrapped| wrapped.id);
    if let Some(wrapped) = wrapped {
        ir.move_op(wrapped, Position::Before(operation));
        ir.replace_op(operation, &[ir.op(wrapped).result(0)]);
    }
}

/// Turns a `LocalSizeId` of known values into a `LocalSize`.
fn state_size(ir: &mut Ir, mode: Op, values: &FxHashMap<Attr, Attr>) -> Option<()> {
    let op = ir.op(mode);
    if get_enum(op, "execution_mode") != Some(ExecutionMode::LocalSizeId) {
        return None;
    }
    let size = |reference| Some(Attr::i32(values.get(reference)?.as_i64()? as i32));
    let sizes: Vec<Attr> = spirv::ModeOp::new(op)
        .values()
        .as_array()?
        .iter()
        .map(size)
        .collect::<Option<_>>()?;
    let attrs = [
        ("fn", spirv::EntryOp::new(op).function()),
        ("execution_mode", ExecutionMode::LocalSize.attr()),
        ("values", Attr::array(&sizes)),
    ];
    ir.build_at(mode);
    ir.create_op(spirv::ExecutionMode, &[], &[], &attrs);
    ir.erase(mode);
    Some(())
}

/// Replaces the uses of the constants that no host can change. Returns their values.
fn freeze(ir: &mut Ir, module: Op) -> FxHashMap<Attr, Attr> {
    // A symbol follows those that it is made of, in whatever a binary gives.
    let mut values = FxHashMap::<Attr, Attr>::default();
    let symbols = SymbolTable::new(ir.op(module));
    for symbol in Vec::from_iter(ir.op(module).children().map(|op| op.id)) {
        if let Some(value) = value_of(ir, symbol, &symbols, &values) {
            values.insert(Attr::symbol_ref(ir.op(symbol).required("sym_name")), value);
        }
    }
    for id in ir
        .op(module)
        .find_all(|op| op.is(spirv::ReferenceOf) || op.is(spirv::SpecConstantOperation))
    {
        ir.build_at(id);
        let wrapped = ir.op(id).children().next().map(|wrapped| wrapped.id);
        let value = match wrapped {
            None => values
                .get(&spirv::ReferenceOfOp::new(ir.op(id)).spec_const())
                .copied(),
            Some(wrapped) => {
                let start = ir.now();
                let copy = ir.clone_op(wrapped, &mut Default::default());
                let value = evaluate(ir, copy);
                ir.erase_since(start);
                value
            }
        };
        if let Some(value) = value {
            ir.build_at(id);
            let constant = spirv::constant(ir, value, ir.op(id).result_type(0));
            ir.replace_op(id, &[constant]);
        }
    }
    values
}

fn set_value(ir: &mut Ir, module: Op, setting: &str) -> Result {
    let module = ir.op(module);
    let (id, text) = setting.split_once('=').ok_or_else(|| {
        module.plain_error(format!(
            "expected ID=VALUE for a specialization constant, but got '{setting}'"
        ))
    })?;
    let has_id = |op: &OpRef| {
        op.is(spirv::SpecConstant)
            && op
                .attr("spec_id")
                .and_then(Attr::as_u64)
                .is_some_and(|own| id.parse() == Ok(own))
    };
    let constants = Vec::from_iter(module.children().filter(has_id).map(|op| op.id));
    if constants.is_empty() {
        return Err(module.plain_error(format!("no specialization constant has the id {id}")));
    }
    for constant in constants {
        let op = ir.op(constant);
        let ty = spirv::spec_constant_type(op).unwrap_or(Type::NONE);
        let value = parse_number(ty, text).ok_or_else(|| {
            op.plain_error(format!(
                "specialization constant {id} is a '{ty}', which cannot hold '{text}'"
            ))
        })?;
        ir.set_attr(constant, "default_value", value);
        ir.remove_attr(constant, "spec_id");
    }
    Ok(())
}

fn parse_number(ty: Type, text: &str) -> Option<Attr> {
    if ty.is_float() {
        return Some(Attr::float(ty, text.parse().ok()?));
    }
    let number = match (text, text.strip_prefix("0x")) {
        ("true" | "false", _) if ty == Type::I1 => (text == "true").into(),
        (_, Some(digits)) => i128::from_str_radix(digits, 16).ok()?,
        _ => text.parse().ok()?,
    };
    let limit = 1i128 << ty.bits()?;
    (-limit / 2..limit)
        .contains(&number)
        .then(|| Attr::from_bits(ty, number as u64))
}

/// What `op` folds to, if that is a constant. This leaves ops behind.
fn evaluate(ir: &mut Ir, op: Op) -> Option<Attr> {
    if !ir
        .op(op)
        .operands()
        .iter()
        .all(|&operand| ir.constant(operand).is_some())
        || verify(ir.op(op)).is_err()
    {
        return None;
    }
    // A pattern replaces the op, so a user tells by what.
    let result = ir.op(op).result(0);
    ir.set_position(ir.after(op));
    let user = ir.create_op(spirv::CopyObject, &[result], &[ir.ty(result)], &[]);
    ir.build_at(op);
    match try_fold(ir, op) {
        Outcome::Replacements(values) => return ir.constant(values[0]),
        _ if ir.op(op).is(spirv::VectorShuffle) || ir.op(op).is(spirv::CompositeInsert) => {
            composites::rebuild(ir, op)?
        }
        _ => Folder::EXACT.fold(ir, op)?,
    }
    ir.op(user).constant(0)
}

/// The value of a symbol that no host can change.
fn value_of(
    ir: &mut Ir,
    symbol: Op,
    symbols: &SymbolTable,
    values: &FxHashMap<Attr, Attr>,
) -> Option<Attr> {
    let op = ir.op(symbol);
    let ty = spirv::spec_constant_type(op)?;
    if op.is(spirv::SpecConstant) {
        return op
            .attr("spec_id")
            .is_none()
            .then(|| spirv::SpecConstantOp::new(op).default_value());
    }
    let known = |part: &Attr| {
        if part.as_symbol().is_some() {
            values.get(part).copied()
        } else {
            Some(*part)
        }
    };
    if op.is(spirv::SpecConstantComposite) {
        let members: Vec<Attr> = spirv::SpecCompositeOp::new(op)
            .constituents()
            .as_array()?
            .iter()
            .map(known)
            .collect::<Option<_>>()?;
        return if ty.is_vector() {
            Attr::dense(ty, &members)
        } else {
            Some(Attr::array(&members))
        };
    }
    if op.is(spirv::ExtSpecConstantCompositeReplicate) {
        let member = known(&op.required("constituent"))?;
        let count = spirv::member_count(ty).filter(|&count| count <= u16::MAX.into())?;
        return Some(if ty.is_vector() {
            Attr::splat(ty, member)
        } else {
            Attr::array(&vec![member; count as usize])
        });
    }
    if !op.is(spirv::SpecConstantExpression) {
        return None;
    }
    let opcode = Opcode::Core(spirv::expression_opcode(op)?);
    let kind = spirv::DIALECT.all_ops().find(|&kind| {
        Instruction::of(kind).is_some_and(|instruction| instruction.opcode == opcode)
    })?;
    let typed = |part: &Attr| {
        let declared = part
            .as_symbol()
            .and_then(|name| spirv::spec_constant_type(ir.op(symbols.get(name)?)));
        Some((known(part)?, declared.or(part.ty())?))
    };
    let mut arguments: Vec<(Attr, Type)> = op
        .required("arguments")
        .as_array()?
        .iter()
        .map(typed)
        .collect::<Option<_>>()?;
    // The ops want one signedness where the instructions do not mind.
    let model = [ty, arguments.last()?.1]
        .into_iter()
        .find(|&ty| spirv::is_integer(ty));
    for (value, ty) in &mut arguments {
        if let Some(model) = model.filter(|model| ty.is_int() && model.bits() == ty.bits()) {
            *value = Attr::from_bits(model, value.as_bits()?);
            *ty = model;
        }
    }
    let literals = op.attr("literals");
    let start = ir.now();
    ir.build_at(symbol);
    let operands: Values = arguments
        .into_iter()
        .map(|(value, ty)| spirv::constant(ir, value, ty))
        .collect();
    let computed = ir.create_op(kind, &operands, &[ty], &[]);
    if !kind.props.is_empty() {
        ir.set_prop(computed, 0, literals);
    }
    let value = evaluate(ir, computed);
    ir.erase_since(start);
    value
}
