//! The host's ops on device memory, and the tokens that order them.

use spv_ir::constraint::*;
use spv_ir::{
    Attr, Effects, Ir, OP, Op, OpDef, OpRef, Result, Traits, Type, Value, Values, ensure, ops,
    verify,
};
use spv_syntax::{OpState, Operands, Parser, Printer, Syntax, Token};

use super::{AllocOp, AsyncOp, AsyncToken, DIALECT, MemcpyOp, MemsetOp};
use crate::memref::{self, MEMREF};

const TOKEN: TypeConstraint = TypeConstraint::new("async token type", Type::is::<AsyncToken>);

pub(super) const DEPENDENCIES: Slot = variadic("asyncDependencies", TOKEN);
pub(super) const ASYNC: OpDef = OP.results(&[optional("asyncToken", TOKEN)]);
const ON_MEMORY: OpDef = ASYNC.syntax(&Syntax::new(parse_memory_op, print_memory_op));

const UNRANKED: TypeConstraint = TypeConstraint::new("unranked.memref of any type values", |ty| {
    ty.is_memref() && ty.rank().is_none()
});
/// An op that lets devices reach memory of the host, or ends that.
const REGISTRATION: OpDef = OP
    .operands(&[one("value", UNRANKED)])
    .format(" {value}{attrs} : {type value}");

ops! { "gpu" in DIALECT;
    Alloc "alloc" = OP
        .operands(&[DEPENDENCIES, variadic("dynamicSizes", INDEX), variadic("symbolOperands", INDEX)])
        .results(&[one("memref", MEMREF), optional("asyncToken", TOKEN)])
        .props(&[prop("hostShared", UNIT_ATTR).optional(), SEGMENTS])
        .traits(Traits::NAMED_RESULTS)
        .effects(Effects::ALLOCATE)
        .syntax(&Syntax::new(parse_alloc, print_alloc))
        .verify(memref::verify_allocation);
    Dealloc "dealloc" = ON_MEMORY.operands(&[DEPENDENCIES, one("memref", MEMREF)]).effects(Effects::FREE);
    Memcpy "memcpy" = ON_MEMORY
        .operands(&[DEPENDENCIES, one("dst", MEMREF), one("src", MEMREF)])
        .effects(Effects::READ.with(Effects::WRITE))
        .verify(verify_memcpy)
        .fold(memref::fold_casts)
        .canonicalize(&[erase_unread_copy]);
    Memset "memset" = ON_MEMORY
        .operands(&[DEPENDENCIES, one("dst", MEMREF), one("value", ANY)])
        .effects(Effects::WRITE)
        .verify_signature(verify_memset)
        .fold(memref::fold_casts);
    HostRegister "host_register" = REGISTRATION;
    HostUnregister "host_unregister" = REGISTRATION;
    SetDefaultDevice "set_default_device" = OP
        .operands(&[one("devIndex", I32)])
        .effects(Effects::WRITE)
        .format("{attrs} {devIndex}");
    Wait "wait" = ASYNC
        .operands(&[DEPENDENCIES])
        .syntax(&Syntax::new(parse_wait, print_wait))
        .canonicalize(&[drop_ready_dependencies, erase_idle_wait]);
}

/// Reads `async [%a, %b]`, each part optional, and returns how many dependencies there are.
pub(super) fn parse_async(p: &mut Parser, state: &mut OpState) -> Result<usize> {
    let loc = p.loc();
    if p.eat_keyword("async") {
        if !state.is_named {
            return Err(p.op_error(loc, "needs to be named when marked 'async'"));
        }
        state.results.push(Type::of(AsyncToken));
    }
    let tokens = if p.at(Token::LeftSquare) {
        p.operands_in(Token::LeftSquare)?
    } else {
        Operands::new()
    };
    p.resolve_all(&tokens, Type::of(AsyncToken), &mut state.operands)?;
    Ok(tokens.len())
}

/// Prints a space, then what [`parse_async`] reads.
pub(super) fn print_async(p: &mut Printer, op: OpRef) {
    let is_async = op.result_types().any(Type::is::<AsyncToken>);
    let tokens = AsyncOp::new(op).dependencies();
    p.str(if is_async { " async" } else { " " });
    if !tokens.is_empty() {
        p.str(if is_async { " [" } else { "[" })
            .values(tokens)
            .str("]");
    }
}

fn parse_wait(p: &mut Parser, state: &mut OpState) -> Result {
    parse_async(p, state)?;
    p.op_attrs(state)
}

fn print_wait(p: &mut Printer, op: OpRef) {
    print_async(p, op);
    p.op_attrs(op, &[]);
}

fn parse_memory_op(p: &mut Parser, state: &mut OpState) -> Result {
    parse_async(p, state)?;
    let mut memories = vec![p.operand()?];
    if state.kind != Dealloc {
        p.expect(Token::Comma)?;
        memories.push(p.operand()?);
    }
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let types = p.types()?;
    p.op_attrs(state)?;
    p.resolve_each(&memories, &types, memories[0].loc, &mut state.operands)
}

fn print_memory_op(p: &mut Printer, op: OpRef) {
    let memories = &op.operands()[AsyncOp::new(op).dependencies().len()..];
    print_async(p, op);
    if op.is(Dealloc) {
        p.str(" ")
            .values(memories)
            .op_attrs(op, &[])
            .str(" : ")
            .types_of(memories);
    } else {
        p.str(" ").typed_values(memories).op_attrs(op, &[]);
    }
}

fn parse_alloc(p: &mut Parser, state: &mut OpState) -> Result {
    let tokens = parse_async(p, state)?;
    if p.eat_keyword("host_shared") {
        state.set_attr("hostShared", Attr::unit());
    }
    let sizes = p.operands_in(Token::LeftParen)?;
    let symbols = if p.at(Token::LeftSquare) {
        p.operands_in(Token::LeftSquare)?
    } else {
        Operands::new()
    };
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    state.results.insert(0, p.constrained_type(&MEMREF)?);
    state.set_segments([tokens, sizes.len(), symbols.len()]);
    p.resolve_all(&[sizes, symbols].concat(), Type::INDEX, &mut state.operands)
}

fn print_alloc(p: &mut Printer, op: OpRef) {
    print_async(p, op);
    p.str(if AllocOp::new(op).is_host_shared() {
        " host_shared ("
    } else {
        " ("
    })
    .values(AllocOp::new(op).dynamic_sizes())
    .str(")");
    if !AllocOp::new(op).symbols().is_empty() {
        p.str("[").values(AllocOp::new(op).symbols()).str("]");
    }
    p.op_attrs(op, &["hostShared"])
        .str(" : ")
        .ty(op.result_type(0));
}

fn verify_memcpy(op: OpRef) -> Result {
    let copy = MemcpyOp::new(op);
    let to = op.ir.ty(copy.target());
    let from = op.ir.ty(copy.source());
    ensure!(
        op,
        to.element() == from.element(),
        "arguments have incompatible element type"
    );
    ensure!(
        op,
        verify::compatible_shapes(to, from),
        "arguments have incompatible shape"
    );
    Ok(())
}

/// A copy into memory that is only allocated and freed does nothing.
fn erase_unread_copy(ir: &mut Ir, op: Op) -> Option<()> {
    let copy = MemcpyOp::new(ir.op(op));
    let to = copy.target();
    let tokens = Values::from(copy.dependencies());
    let is_fresh = ir.def(to)?.kind().effects == Effects::ALLOCATE;
    let is_unread = ir
        .users(to)
        .all(|user| user.id == op || user.kind().effects == Effects::FREE);
    (is_fresh && is_unread && tokens.len() == ir.op(op).results().len())
        .then(|| ir.replace_op(op, &tokens))
}

/// The token of a wait for nothing is ready from the start.
fn drop_ready_dependencies(ir: &mut Ir, op: Op) -> Option<()> {
    let is_pending = |&token: &Value| {
        ir.def_of_kind(token, Wait)
            .is_none_or(|wait| !wait.operands().is_empty())
    };
    let pending = Values::from_iter(ir.op(op).operands().iter().copied().filter(is_pending));
    (pending.len() < ir.op(op).operands().len()).then(|| ir.set_operands(op, &pending))
}

fn erase_idle_wait(ir: &mut Ir, op: Op) -> Option<()> {
    match (ir.op(op).results().next(), ir.op(op).operands()) {
        (Some(_), &[token]) => ir.replace_op(op, &[token]),
        (Some(token), _) if !ir.is_used(token) => ir.erase(op),
        (None, []) => ir.erase(op),
        _ => return None,
    }
    Some(())
}

fn verify_memset(op: OpRef) -> Result {
    let fill = MemsetOp::new(op);
    let [dest, value] =
        [fill.target(), fill.value()].map(|value| op.ir.ty(value).element_or_self());
    ensure!(
        op,
        dest == value,
        "failed to verify that all of {{dst, value}} have same element type"
    );
    Ok(())
}
