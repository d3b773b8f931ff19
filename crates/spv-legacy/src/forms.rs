//! The custom forms that have changed.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use spv_grammar::{GroupOperation, Scope, StorageClass};
use spv_ir::{Attr, DYNAMIC, Error, OpKind, OpRef, Result, Type, Value};
use spv_source::{arith, gpu, memref, vector};
use spv_spirv::{self as spirv, EnumAttr};
use spv_syntax::format::Format;
use spv_syntax::{OpState, Operand, Parser, Printer, Token};

use crate::Era::{self, *};
use crate::typed_pointers;

pub type Parse = fn(&mut Parser, &mut OpState) -> Result;
type Print = fn(&mut Printer, OpRef);

#[derive(Clone, Copy)]
enum Spec {
    Template(&'static str),
    Code(Parse, Print),
}

use Spec::{Code, Template};

const PRINT_AS_TODAY: Print = |p, op| p.custom_form(op);

const ATOMICS: &[OpKind] = {
    use spirv::*;
    &[
        AtomicAnd,
        AtomicOr,
        AtomicXor,
        AtomicIAdd,
        AtomicISub,
        AtomicSMax,
        AtomicSMin,
        AtomicUMax,
        AtomicUMin,
        AtomicIIncrement,
        AtomicIDecrement,
        AtomicExchange,
        ExtAtomicFAdd,
    ]
};
const REDUCTIONS: &[OpKind] = {
    use spirv::*;
    &[
        GroupNonUniformIAdd,
        GroupNonUniformIMul,
        GroupNonUniformSMax,
        GroupNonUniformSMin,
        GroupNonUniformUMax,
        GroupNonUniformUMin,
        GroupNonUniformFAdd,
        GroupNonUniformFMul,
        GroupNonUniformFMax,
        GroupNonUniformFMin,
    ]
};
const CHAINS: &[OpKind] = &[
    spirv::AccessChain,
    spirv::PtrAccessChain,
    spirv::InBoundsPtrAccessChain,
];
const BROADCASTS: &[OpKind] = &[spirv::GroupBroadcast, spirv::GroupNonUniformBroadcast];

/// Each row has ops, the last era that gave them a form, and the form. The older of an op's forms comes first.
#[rustfmt::skip]
const TABLE: &[(&[OpKind], Era, Spec)] = &[
    (CHAINS, Late15, Code(parse_chain, print_chain)),
    (REDUCTIONS, Late15, Code(parse_reduction, print_reduction)),
    (&[spirv::CompositeConstruct], V15, Code(parse_construct, print_construct)),
    (&[spirv::IntelSubgroupBlockRead], Late15, Code(parse_block_read, print_block_read)),
    (ATOMICS, Late15, Template(" {quoted memory_scope} {quoted semantics} {operands}{attrs} : {type pointer}")),
    (&[spirv::AtomicCompareExchange, spirv::AtomicCompareExchangeWeak], Late15, Template(
        " {quoted memory_scope} {quoted equal_semantics} {quoted unequal_semantics} {operands}{attrs} : {type pointer}")),
    (&[spirv::ControlBarrier], V11, Template(" {quoted execution_scope}, {quoted memory_scope}, {quoted memory_semantics}{attrs}")),
    (&[spirv::ControlBarrier], V15, Template(" {bare execution_scope}, {bare memory_scope}, {bare memory_semantics}{attrs}")),
    (&[spirv::MemoryBarrier], V11, Template(" {quoted memory_scope}, {quoted memory_semantics}{attrs}")),
    (&[spirv::MemoryBarrier], V15, Template(" {bare memory_scope}, {bare memory_semantics}{attrs}")),
    (BROADCASTS, V11, Template(" {quoted execution_scope} {operands}{attrs} : {type operands}")),
    (BROADCASTS, V15, Template(" {bare execution_scope} {operands}{attrs} : {type operands}")),
    (&[spirv::GroupNonUniformBallot], V11, Template(" {quoted execution_scope} {predicate}{attrs} : {type result}")),
    (&[spirv::GroupNonUniformBallot], V15, Template(" {bare execution_scope} {predicate}{attrs} : {type result}")),
    (&[spirv::GroupNonUniformElect], V11, Template(" {quoted execution_scope}{attrs} : {type result}")),
    (&[spirv::GroupNonUniformElect], V15, Template(" {bare execution_scope}{attrs} : {type result}")),
    (&[spirv::MatrixTimesScalar], Late15, Template(" {matrix}, {scalar}{attrs} : {type matrix}, {type scalar} -> {type result}")),
    (&[spirv::VectorShuffle], Late15, Template(
        "{attrs} {components} {vector1} : {type vector1}, {vector2} : {type vector2} -> {type result}")),
    (&[spirv::ImageDrefGather], Late15, Template(concat!(
        " {sampled_image} : {type sampled_image}, {coordinate} : {type coordinate}, {dref} : {type dref}",
        "{? [{quoted image_operands}]}{? ({operand_arguments} : {type operand_arguments})}{attrs} -> {type result}"))),
    (&[arith::CmpI, arith::CmpF], V11, Template(" {quoted predicate}, {lhs}, {rhs}{attrs} : {type lhs}")),
    (&[memref::AtomicRmw], V11, Template(
        " {quoted kind} {value}, {memref}[{indices}]{attrs} : ({type value}, {type memref}) -> {type result}")),
    (&[gpu::Shuffle], V13, Template(" {value}, {offset}, {width} {bare mode}{attrs} : {type value}")),
    (&[vector::Reduction], V14, Template(" {quoted kind}, {vector}{?, {acc}}{attrs} : {type vector} into {type dest}")),
    (&[vector::Extract], Late15, Code(parse_extract, print_extract)),
    (&[vector::Insert], V11, Code(parse_insert, PRINT_AS_TODAY)),
    (&[spv_llvm::Load, spv_llvm::Store], Late15, Code(typed_pointers::parse_access, PRINT_AS_TODAY)),
    (&[spv_llvm::GetElementPtr], Late15, Code(typed_pointers::parse_address, PRINT_AS_TODAY)),
];

pub enum Form {
    Compiled(Format),
    Written(Parse, Print),
}

/// Built when old text is first met.
static FORMS: LazyLock<FxHashMap<OpKind, Vec<(Era, Form)>>> = LazyLock::new(|| {
    let mut forms = FxHashMap::<_, Vec<_>>::default();
    for &(kinds, last, spec) in TABLE {
        for &kind in kinds {
            let form = match spec {
                Template(template) => Form::Compiled(Format::new(kind, template)),
                Code(parse, print) => Form::Written(parse, print),
            };
            forms.entry(kind).or_default().push((last, form));
        }
    }
    forms
});

impl Form {
    /// The form that `era` gave to `kind`, if that is not today's.
    pub fn of(era: Era, kind: OpKind) -> Option<&'static Self> {
        FORMS
            .get(&kind)?
            .iter()
            .find(|row| era <= row.0)
            .map(|row| &row.1)
    }

    fn parse(&self, p: &mut Parser, state: &mut OpState) -> Result {
        match self {
            Self::Compiled(format) => format.parse(p, state),
            Self::Written(parse, _) => parse(p, state),
        }
    }

    pub fn print(&self, p: &mut Printer, op: OpRef) {
        match self {
            Self::Compiled(format) => format.print(p, op),
            Self::Written(_, print) => print(p, op),
        }
    }
}

/// Reads an op in its old form or in today's. The oldest form will do, since it reads the later old ones too.
/// If neither fits, the error is that of the form which got further.
pub fn parse_either(p: &mut Parser, state: &mut OpState) -> Result {
    let Some(old) = Form::of(V11, state.kind) else {
        return p.custom_form(state);
    };
    let start = p.offset();
    let mut attempt = OpState::new(state.kind, state.loc);
    let outcome = old.parse(p, &mut attempt);
    let reached = p.offset();
    // Several of today's forms only go on where the old ones end.
    if outcome.is_ok() && !p.at(Token::Arrow) && !p.at(Token::Comma) && !p.at_keyword("from") {
        *state = attempt;
        return Ok(());
    }
    p.seek(start);
    p.custom_form(state).map_err(|error| {
        outcome
            .err()
            .filter(|_| reached >= p.offset())
            .unwrap_or(error)
    })
}

/// Reads `{attrs} : type`.
fn parse_type_suffix(p: &mut Parser, state: &mut OpState) -> Result<Type> {
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    p.ty()
}

/// Resolves an operand whose type the text leaves out. One that is defined later must have type `usual`.
fn resolve_untyped<'s>(p: &mut Parser<'s>, operand: Operand<'s>, usual: Type) -> Result<Value> {
    p.resolve(operand, p.known_type(operand).unwrap_or(usual))
}

/// `%base[%i, %j] : pointer, i32, i32`. The first releases had no types for the indices.
fn parse_chain(p: &mut Parser, state: &mut OpState) -> Result {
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
    let path = &state.operands[kind.operands.len() - 1..];
    state.results.push(Type::of(
        spirv::chain_pointer(p.ir, ty, path).map_err(fault)?,
    ));
    Ok(())
}

fn print_chain(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .value(op.operand(0))
        .str("[")
        .values(&op.operands()[1..])
        .str("]");
    p.op_attrs(op, &[]).str(" : ").types_of(op.operands());
}

/// `"Workgroup" "ClusteredReduce" %value cluster_size(%size) : type`
fn parse_reduction(p: &mut Parser, state: &mut OpState) -> Result {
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

fn print_reduction(p: &mut Printer, op: OpRef) {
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
fn parse_construct(p: &mut Parser, state: &mut OpState) -> Result {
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

fn print_construct(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .values(op.operands())
        .op_attrs(op, &[])
        .str(" : ")
        .ty(op.result_type(0));
}

/// `"StorageBuffer" %pointer : type`. The old releases printed it without the storage class.
fn parse_block_read(p: &mut Parser, state: &mut OpState) -> Result {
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

fn print_block_read(p: &mut Printer, op: OpRef) {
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
fn parse_insert(p: &mut Parser, state: &mut OpState) -> Result {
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
fn parse_extract(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    let position = parse_position(p)?;
    let loc = p.loc();
    let ty = parse_type_suffix(p, state)?;
    let rest = ty
        .shape()
        .filter(|_| ty.is_vector())
        .and_then(|shape| shape.get(position.len()..));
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

fn print_extract(p: &mut Printer, op: OpRef) {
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
