//! Allocation, addressing, loads, stores and atomics.

use spv_ir::constraint::*;
use spv_ir::{Attr, Effects, OP, OpRef, ensure, ops};
use spv_syntax::{OpState, Printer, Syntax};

use super::*;

/// In `rawConstantIndices`, an index that is an operand.
pub const DYNAMIC_INDEX: i64 = i32::MIN as i64;

/// The keywords of `getelementptr`, with their bits.
const NO_WRAP: [(&str, i64); 3] = [("inbounds", 3), ("nusw", 2), ("nuw", 4)];

pub(super) const ALIGNMENT: Prop = prop("alignment", I64_ATTR).optional();
const ELEMENT_TYPE: Prop = prop("elem_type", TYPE_ATTR);
const ACCESS: &[Prop] = &[
    ALIGNMENT,
    flag("volatile_"),
    flag("nontemporal"),
    ordering("ordering").with_default(|| Ordering::NotAtomic.attr()),
];

ops! { "llvm" in DIALECT;
    Alloca "alloca" = OP
        .operands(&[one("arraySize", INTEGER)])
        .results(&[one("res", POINTER)])
        .props(&[ALIGNMENT, ELEMENT_TYPE])
        .effects(Effects::ALLOCATE)
        .syntax(&Syntax::new(parse_alloca, print_alloca));
    GetElementPtr "getelementptr" = OP
        .operands(&[one("base", POINTER), variadic("dynamicIndices", INTEGER)])
        .results(&[one("res", POINTER)])
        .props(&[
            prop("rawConstantIndices", DENSE_I32_ARRAY_ATTR), ELEMENT_TYPE,
            prop("noWrapFlags", I32_ATTR).with_default(|| Attr::i32(0)),
        ])
        .pure()
        .syntax(&Syntax::new(parse_address, print_address))
        .verify(verify_address);
    Load "load" = OP
        .operands(&[one("addr", POINTER)])
        .results(&[one("res", VALUE)])
        .props(ACCESS)
        .format("{? volatile{flag volatile_}} {addr}{? atomic {ordering}}{attrs} : {type addr} -> {type res}");
    Store "store" = OP
        .operands(&[one("value", VALUE), one("addr", POINTER)])
        .props(ACCESS)
        .format("{? volatile{flag volatile_}} {value}, {addr}{? atomic {ordering}}{attrs} : {type value}, {type addr}");
    AtomicRmw "atomicrmw" = OP
        .operands(&[one("ptr", POINTER), one("val", VALUE)])
        .results(&[one("res", VALUE)])
        .props(&[enum_prop("bin_op", "llvm.atomicrmw binary operations", &ATOMIC_UPDATE), ordering("ordering"), ALIGNMENT])
        .match_types(&["val", "res"])
        .format(" {bin_op} {ptr}, {val} {ordering}{attrs} : {type ptr}, {type val}");
    CmpXchg "cmpxchg" = OP
        .operands(&[one("ptr", POINTER), one("cmp", VALUE), one("val", VALUE)])
        .results(&[one("res", VALUE)])
        .props(&[ordering("success_ordering"), ordering("failure_ordering"), ALIGNMENT])
        .match_types(&["cmp", "val"])
        .derive_type("res", "val", |ty| Some(with_success(ty)), "result #0 has an LLVM struct type consisting of the type of operand #2 and a bool")
        .format(" {ptr}, {cmp}, {val} {success_ordering} {failure_ordering}{attrs} : {type ptr}, {type val}");
    Fence "fence" = OP.props(&[ordering("ordering")]).format(" {ordering}{attrs}");
}

/// The result of a `cmpxchg` on `ty`.
pub(crate) fn with_success(ty: Type) -> Type {
    LlvmType::Struct {
        members: vec![ty, Type::I1],
        packed: false,
    }
    .intern()
}

fn parse_alloca(p: &mut Parser, state: &mut OpState) -> Result {
    let size = p.operand()?;
    p.expect_keyword("x")?;
    state.set_attr("elem_type", Attr::from_type(p.ty()?));
    p.op_attrs(state)?;
    let loc = p.loc();
    let (inputs, results) = colon_signature(p)?;
    state.results.extend_from_slice(results);
    p.resolve_each(&[size], inputs, loc, &mut state.operands)
}

fn print_alloca(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .value(op.operand(0))
        .str(" x ")
        .attr(op.required("elem_type"))
        .op_attrs(op, &["elem_type"]);
    p.str(" : (")
        .ty(op.operand_type(0))
        .str(") -> ")
        .ty(op.result_type(0));
}

fn parse_address(p: &mut Parser, state: &mut OpState) -> Result {
    let mut flags = 0;
    while let Some((_, bits)) = NO_WRAP.into_iter().find(|(word, _)| p.eat_keyword(word)) {
        flags |= bits;
        if p.spelling() == "|" {
            p.bump();
        }
    }
    let mut operands = vec![p.operand()?];
    let indices = p.list(Token::LeftSquare, |p| {
        let Some(index) = p.optional_operand()? else {
            return p.integer::<i32>().map(i64::from);
        };
        operands.push(index);
        Ok(DYNAMIC_INDEX)
    })?;
    state.set_attr("noWrapFlags", Attr::int(Type::I32, flags));
    state.set_attr("rawConstantIndices", Attr::dense_array(Type::I32, indices));
    p.op_attrs(state)?;
    let loc = p.loc();
    let (inputs, results) = colon_signature(p)?;
    p.expect(Token::Comma)?;
    state.set_attr("elem_type", Attr::from_type(p.ty()?));
    state.results.extend_from_slice(results);
    p.resolve_each(&operands, inputs, loc, &mut state.operands)
}

fn print_address(p: &mut Printer, op: OpRef) {
    let mut flags = op.attr("noWrapFlags").and_then(Attr::as_i64).unwrap_or(0);
    let mut separator = " ";
    for (word, bits) in NO_WRAP {
        if flags & bits == bits {
            p.str(std::mem::replace(&mut separator, "|")).str(word);
            flags &= !bits;
        }
    }
    let mut dynamic = op.operands()[1..].iter();
    p.str(" ").value(op.operand(0)).str("[").list(
        op.required("rawConstantIndices").ints(),
        |p, index| match (index == DYNAMIC_INDEX).then(|| dynamic.next()).flatten() {
            Some(&value) => p.value(value),
            None => p.int(index),
        },
    );
    p.str("]")
        .op_attrs(op, &["rawConstantIndices", "elem_type", "noWrapFlags"]);
    p.str(" : (")
        .types_of(op.operands())
        .str(") -> ")
        .ty(op.result_type(0))
        .str(", ")
        .attr(op.required("elem_type"));
}

/// What an index of `getelementptr` selects in `ty`. Only in a struct does its value matter.
pub fn addressed_type(ty: Type, index: i64) -> Option<Type> {
    match ty.get() {
        Some(LlvmType::Array { element, .. }) => Some(*element),
        Some(_) => member_type(ty, index),
        None => ty.element(),
    }
}

fn verify_address(op: OpRef) -> Result {
    let indices = op.required("rawConstantIndices").ints();
    let dynamic = indices
        .clone()
        .filter(|&index| index == DYNAMIC_INDEX)
        .count();
    ensure!(
        op,
        dynamic + 1 == op.operands().len(),
        "expected as many dynamic indices as specified in 'rawConstantIndices'"
    );
    let mut ty = op.required("elem_type").as_type().unwrap_or(Type::NONE);
    for (position, index) in indices.enumerate().skip(1) {
        ty = addressed_type(ty, index).ok_or_else(|| {
            op.error(format_args!("index {position} selects no member of '{ty}'"))
        })?;
    }
    Ok(())
}
