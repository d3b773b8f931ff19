//! Loads, stores, copies and access chains.

use spv_grammar::{Enumerant, MemoryAccess, StorageClass};
use spv_ir::constraint::*;
use spv_ir::{Ir, Prop, Value, ops};
use spv_syntax::{Operand, Syntax};

use super::*;
use crate::constraints::{INTEGER, POINTER, SPIRV_TYPE};
use crate::enums::name_of;
use crate::{
    DIALECT, PointerType, StructType, enum_prop, get_enum, member_type, pointee, pointer_type,
    storage_class,
};

/// The constraint on an `alignment` property.
pub const ALIGNMENT_ATTR: AttrConstraint = I32_ATTR.such_that(
    "32-bit signless integer attribute whose value is positive and whose value is a power of two > 0",
    |attr| attr.as_i64().is_some_and(|value| value > 0 && value.count_ones() == 1),
);

/// The names of the two properties that say how one pointer is accessed.
struct Access {
    flags: &'static str,
    alignment: &'static str,
}

const TARGET: Access = Access {
    flags: "memory_access",
    alignment: "alignment",
};
const SOURCE: Access = Access {
    flags: "source_memory_access",
    alignment: "source_alignment",
};
const ACCESS_NAMES: &[&str] = &[
    TARGET.flags,
    TARGET.alignment,
    SOURCE.flags,
    SOURCE.alignment,
];
const ACCESS_PROPS: &[Prop] = &[
    enum_prop::<MemoryAccess>(TARGET.flags).optional(),
    prop(TARGET.alignment, ALIGNMENT_ATTR).optional(),
    enum_prop::<MemoryAccess>(SOURCE.flags).optional(),
    prop(SOURCE.alignment, ALIGNMENT_ATTR).optional(),
];

const PTR_CHAIN: OpDef = OP
    .operands(&[one("base_ptr", POINTER), one("element", INTEGER), variadic("indices", INTEGER)])
    .results(&[one("result", POINTER)])
    .pure()
    .format(
        " {base_ptr}[{element}{? {indices}}]{attrs} : {type base_ptr}, {type element}{?, {type indices}} -> {type result}",
    )
    .verify(verify_chain)
        .view_of("base_ptr");

ops! { "spirv" in DIALECT;
    Load = OP
        .data(&core(Op::Load))
        .props(ACCESS_PROPS.split_at(2).0)
        .operands(&[one("ptr", POINTER)])
        .results(&[one("value", SPIRV_TYPE)])
        .syntax(&Syntax::new(parse_load, print_load))
        .verify_signature(|op| verify_transfer(op, op.result_type(0)))
        .promotable(crate::interfaces::access);
    Store = OP
        .data(&core(Op::Store))
        .props(ACCESS_PROPS.split_at(2).0)
        .operands(&[one("ptr", POINTER), one("value", SPIRV_TYPE)])
        .syntax(&Syntax::new(parse_store, print_store))
        .verify_signature(|op| verify_transfer(op, op.operand_type(1)))
        .promotable(crate::interfaces::access);
    CopyMemory = OP
        .data(&core(Op::CopyMemory))
        .props(ACCESS_PROPS)
        .operands(&[one("target", POINTER), one("source", POINTER)])
        .syntax(&Syntax::new(parse_copy, print_copy))
        .verify(verify_copy);
    AccessChain = OP
        .data(&core(Op::AccessChain))
        .operands(&[one("base_ptr", POINTER), variadic("indices", INTEGER)])
        .results(&[one("component_ptr", POINTER)])
        .pure()
        .format(" {base_ptr}[{indices}]{attrs} : {type base_ptr}, {type indices} -> {type component_ptr}")
        .verify(verify_chain)
        .canonicalize(&[crate::fold::memory::join_access_chains])
        .view_of("base_ptr");
    PtrAccessChain = PTR_CHAIN.data(&core(Op::PtrAccessChain));
    InBoundsPtrAccessChain = PTR_CHAIN.data(&core(Op::InBoundsPtrAccessChain));
}

impl Access {
    /// Reads `["Aligned", 4]`, if that comes next.
    fn parse(&self, p: &mut Parser, state: &mut OpState) -> Result {
        if !p.eat(Token::LeftSquare) {
            return Ok(());
        }
        if parse_quoted_prop::<MemoryAccess>(p, state, self.flags)?.contains(MemoryAccess::ALIGNED)
        {
            p.expect(Token::Comma)?;
            state.set_attr(self.alignment, p.attr_of_type(Type::I32)?);
        }
        p.expect(Token::RightSquare)
    }

    #[inline]
    fn print(&self, p: &mut Printer, op: OpRef) {
        let Some(flags) = get_enum::<MemoryAccess>(op, self.flags) else {
            return;
        };
        p.str(" [\"")
            .enum_case(MemoryAccess::DEF, flags.word())
            .str("\"");
        if let Some(alignment) = op.attr(self.alignment) {
            p.str(", ").attr_without_type(alignment);
        }
        p.str("]");
    }

    #[inline]
    fn verify(&self, op: OpRef) -> Result {
        let is_aligned = get_enum(op, self.flags)
            .map(|flags: MemoryAccess| flags.contains(MemoryAccess::ALIGNED));
        Err(op.error(match (is_aligned, op.attr(self.alignment)) {
            (None, Some(_)) => {
                "invalid alignment specification without aligned memory access specification"
            }
            (Some(false), Some(_)) => {
                "invalid alignment specification with non-aligned memory access specification"
            }
            (Some(true), None) => "missing alignment value",
            _ => return Ok(()),
        }))
    }
}

/// `"Function" %pointer`, whose pointee type is read later.
struct Pointer<'s>(StorageClass, Operand<'s>);

impl<'s> Pointer<'s> {
    fn parse(p: &mut Parser<'s>) -> Result<Self> {
        Ok(Self(parse_quoted(p, "storage_class")?, p.operand()?))
    }

    fn resolve(self, p: &mut Parser<'s>, pointee: Type) -> Result<Value> {
        // The text leaves out a stride, so the definition has to say.
        let is_wanted = |known: &PointerType| known.pointee == pointee && known.storage == self.0;
        let known = p
            .known_type(self.1)
            .filter(|ty| ty.get().is_some_and(is_wanted));
        p.resolve(
            self.1,
            known.unwrap_or_else(|| pointer_type(pointee, self.0)),
        )
    }

    fn print(p: &mut Printer, op: OpRef, index: usize) {
        let storage = storage_class(op.operand_type(index)).map_or("", name_of);
        p.str(" \"")
            .str(storage)
            .str("\" ")
            .value(op.operand(index));
    }
}

fn parse_load(p: &mut Parser, state: &mut OpState) -> Result {
    let pointer = Pointer::parse(p)?;
    TARGET.parse(p, state)?;
    p.op_attrs(state)?;
    let ty = p.colon_type()?;
    state.operands.push(pointer.resolve(p, ty)?);
    state.results.push(ty);
    Ok(())
}

fn print_load(p: &mut Printer, op: OpRef) {
    Pointer::print(p, op, 0);
    TARGET.print(p, op);
    p.op_attrs(op, &ACCESS_NAMES[..2])
        .str(" : ")
        .ty(op.result_type(0));
}

fn parse_store(p: &mut Parser, state: &mut OpState) -> Result {
    let storage = parse_quoted(p, "storage_class")?;
    let [pointer, value] = p.operand_array()?;
    let pointer = Pointer(storage, pointer);
    TARGET.parse(p, state)?;
    let ty = p.colon_type()?;
    state
        .operands
        .extend([pointer.resolve(p, ty)?, p.resolve(value, ty)?]);
    p.op_attrs(state)
}

fn print_store(p: &mut Printer, op: OpRef) {
    Pointer::print(p, op, 0);
    TARGET.print(p.str(", ").value(op.operand(1)), op);
    p.str(" : ")
        .ty(op.operand_type(1))
        .op_attrs(op, &ACCESS_NAMES[..2]);
}

fn verify_transfer(op: OpRef, value: Type) -> Result {
    ensure!(
        op,
        pointee(op.operand_type(0)) == Some(value),
        "mismatch in result type and pointer type"
    );
    TARGET.verify(op)
}

fn parse_copy(p: &mut Parser, state: &mut OpState) -> Result {
    let target = Pointer::parse(p)?;
    p.expect(Token::Comma)?;
    let source = Pointer::parse(p)?;
    TARGET.parse(p, state)?;
    if p.eat(Token::Comma) {
        SOURCE.parse(p, state)?;
        // A lone access holds for both pointers, and is printed twice.
        if state.attr(SOURCE.flags) == state.attr(TARGET.flags)
            && state.attr(SOURCE.alignment) == state.attr(TARGET.alignment)
        {
            state.remove_attr(SOURCE.flags);
            state.remove_attr(SOURCE.alignment);
        }
    }
    // Upstream prints other attributes before the type, and reads them after it.
    p.op_attrs(state)?;
    let ty = p.colon_type()?;
    state
        .operands
        .extend([target.resolve(p, ty)?, source.resolve(p, ty)?]);
    p.op_attrs(state)
}

fn print_copy(p: &mut Printer, op: OpRef) {
    Pointer::print(p.str(" "), op, 0);
    Pointer::print(p.str(", "), op, 1);
    TARGET.print(p, op);
    if let Some(access) = [SOURCE, TARGET]
        .iter()
        .find(|access| op.attr(access.flags).is_some())
    {
        access.print(p.str(", "), op);
    }
    p.op_attrs(op, ACCESS_NAMES)
        .str(" : ")
        .ty(pointee(op.operand_type(0)).unwrap_or(Type::NONE));
}

fn verify_copy(op: OpRef) -> Result {
    let is_same = pointee(op.operand_type(0)) == pointee(op.operand_type(1));
    ensure!(
        op,
        is_same,
        "both operands must be pointers to the same type"
    );
    TARGET.verify(op)?;
    SOURCE.verify(op)
}

/// The pointer that an access chain gives from one of type `base`, or what is wrong with `indices`.
pub fn chain_pointer(
    ir: &Ir,
    base: Type,
    indices: &[Value],
) -> std::result::Result<PointerType, String> {
    let mut pointer = *base
        .get::<PointerType>()
        .ok_or_else(|| format!("expected a pointer, but provided '{base}'"))?;
    if !indices.is_empty() {
        pointer.stride = 0;
    }
    let mut position = 0;
    for &index in indices {
        let ty = pointer.pointee;
        if !ty.is::<StructType>() {
            let fault =
                || format!("cannot extract from non-composite type '{ty}' with index {position}");
            (pointer.pointee, position) = (member_type(ty, 0).ok_or_else(fault)?, 0);
            continue;
        }
        let constant = ir
            .def_of_kind(index, Constant)
            .and_then(|constant| constant.attr("value")?.as_i64());
        position = constant.ok_or_else(|| {
            let provided = ir.def(index).map(|def| format!(", but provided {}", def.kind())).unwrap_or_default();
            format!("index must be an integer spirv.Constant to access element of spirv.struct{provided}")
        })?;
        let member = usize::try_from(position)
            .ok()
            .and_then(|position| member_type(ty, position));
        pointer.pointee =
            member.ok_or_else(|| format!("index {position} out of bounds for '{ty}'"))?;
    }
    Ok(pointer)
}

pub(crate) fn verify_chain(op: OpRef) -> Result {
    let indices = &op.operands()[op.kind().operands.len() - 1..];
    let wanted =
        chain_pointer(op.ir, op.operand_type(0), indices).map_err(|fault| op.error(fault))?;
    let found = op.result_type(0);
    ensure!(
        op,
        pointee(found) == Some(wanted.pointee) && storage_class(found) == Some(wanted.storage),
        "invalid result type: expected '{}', but provided '{found}'",
        pointer_type(wanted.pointee, wanted.storage)
    );
    Ok(())
}
