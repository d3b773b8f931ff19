//! Instructions that have no op of their own. MLIR 22 lacks these forms.
//!
//! `opcode` is the instruction's name without `Op`. With a `set`, it is the name or the number of an instruction of
//! that extended set. `arguments` lists what follows the result, as [`Argument`]s.

use spv_grammar::{Encoding, Enumerant, ExecutionMode};
use spv_ir::constraint::*;
use spv_ir::{AttrKind, Prop, SymbolTables, ops};

use super::*;
use crate::constraints::SPIRV_TYPE;
use crate::{DIALECT, is_spirv_type};

/// Marks an op that only describes the source, and that `--strip-debuginfo` erases.
pub const DEBUG_ONLY: &str = "debug.only";

/// What the name of a decoration that is newer than the grammar starts with. Its number follows, and its value is an
/// array of [`Argument`]s.
pub const NUMBERED_DECORATION: &str = "binary.decoration.";

const OPCODE: Prop = prop("opcode", STRING_ATTR);
const SET: Prop = prop("set", STRING_ATTR).optional();

const INSTRUCTION: OpDef = PSEUDO
    .props(&[OPCODE, SET, prop("arguments", ARRAY_ATTR).optional()])
    .operands(&[variadic("inputs", SPIRV_TYPE)])
    .results(&[optional("result", SPIRV_TYPE)])
    .format(" {opcode}({inputs}){attrs} : {signature}")
    .verify_symbols(verify_general);

ops! { "spirv" in DIALECT;
    /// Any instruction that does not end a block. Without `arguments`, it takes just its operands.
    General "mlir.instruction" = INSTRUCTION;
    /// Any instruction that ends the invocation.
    GeneralExit "mlir.exit" = INSTRUCTION.terminator();
    /// Any instruction with a result that stands outside functions.
    Declaration "mlir.declaration" = SYMBOL
        .props(&[OPCODE, SET, prop("arguments", ARRAY_ATTR), SYM_NAME, prop("type", TYPE_ATTR)])
        .format(" {symbol sym_name} = {opcode} {arguments}{attrs} : {type}")
        .verify_symbols(verify_general);
}

spv_ir::view! {
    /// An instruction that has no op of its own.
    pub GeneralOp for General | GeneralExit | Declaration {
        opcode: Attr,
        set: Option<Attr>,
        arguments: Option<&'static [Attr]>,
    }
}

/// An operand of an instruction, a type or a decoration, as an attribute holds it.
#[derive(Clone, Copy)]
pub enum Argument {
    /// `unit`: the op's next operand.
    Operand,
    /// `array<i32: 3>`: words as they stand.
    Literal(Attr),
    /// `"text"`: a literal string.
    Text(&'static [u8]),
    /// `["text"]`: the id of an `OpString`.
    String(Attr),
    /// `f32`: the id of a type.
    Type(Type),
    /// `@name`: the id of a symbol.
    Symbol(Attr),
    /// `3 : i32`, or `[value, type]` with a value as in `spirv.Constant`: the id of a constant.
    Constant(Attr, Type),
    /// `[f32]`: the id of an `OpUndef`.
    Undef(Type),
}

impl Argument {
    /// `None` if `attr` has none of the forms.
    pub fn from_attr(attr: Attr) -> Option<Self> {
        Some(match *attr.kind() {
            AttrKind::Unit => Self::Operand,
            AttrKind::DenseArray(element, _) if element == Type::I32 => Self::Literal(attr),
            AttrKind::String(text, _) => Self::Text(text),
            AttrKind::Type(ty) => Self::Type(ty),
            AttrKind::Int(ty, _) | AttrKind::Float(ty, _) if is_spirv_type(ty) => {
                Self::Constant(attr, ty)
            }
            AttrKind::Array(&[text]) if text.as_bytes().is_some() => Self::String(text),
            AttrKind::Array(&[ty]) => Self::Undef(ty.as_type()?),
            AttrKind::Array(&[value, ty]) => Self::Constant(value, ty.as_type()?),
            _ => return attr.as_symbol().map(|_| Self::Symbol(attr)),
        })
    }

    /// The attribute that holds it.
    pub fn attr(self) -> Attr {
        match self {
            Self::Operand => Attr::unit(),
            Self::Literal(attr) | Self::Symbol(attr) => attr,
            Self::Text(text) => Attr::new(AttrKind::String(text, None)),
            Self::String(text) => Attr::array(&[text]),
            Self::Type(ty) => Attr::from_type(ty),
            Self::Constant(value, ty) if ty.is_scalar() => value,
            Self::Constant(value, ty) => Attr::array(&[value, Attr::from_type(ty)]),
            Self::Undef(ty) => Attr::array(&[Attr::from_type(ty)]),
        }
    }
}

impl GeneralOp<'_, '_> {
    /// The core instruction, which is `OpExtInst` for one of an extended set. `None` if the name is unknown.
    pub fn encoding(self) -> Option<Encoding> {
        match self.set() {
            Some(_) if self.attr(FORWARD_REFERENCES).is_some() => {
                Some(Op::ExtInstWithForwardRefsKHR.into())
            }
            Some(_) => Some(Op::ExtInst.into()),
            None => Encoding::named(self.opcode().as_str()?),
        }
    }

    /// Whether it gives an entry point an execution mode that is newer than the grammar.
    pub fn is_recent_mode(self) -> bool {
        let opcode = self.encoding().and_then(Encoding::opcode);
        let Some(&[_, mode, ..]) = self.arguments() else {
            return false;
        };
        let word = mode.element_bits().next();
        matches!(opcode, Some(Op::ExecutionMode | Op::ExecutionModeId))
            && self.parent().is_some_and(|parent| parent.is(Module))
            && word.is_some_and(|word| ExecutionMode::from_word(word as u32).is_none())
    }

    /// The number of an instruction of an extended set.
    pub fn extended_number(self) -> Option<u32> {
        let name = self.opcode().as_str()?;
        let mut known = spv_grammar::extended_instructions(self.set()?.as_str()?);
        name.parse()
            .ok()
            .or_else(|| Some(known.find(|(_, found)| found.opname == name)?.0))
    }
}

/// Marks an extended instruction that is written as `OpExtInstWithForwardRefsKHR`.
pub const FORWARD_REFERENCES: &str = "binary.forward_references";

/// Whether `opcode` shapes a module or a function, so that only the ops for those can stand for it.
pub fn is_structural(opcode: Op) -> bool {
    use Op::*;
    let is_type = spv_grammar::instruction(opcode).opname.starts_with("Type");
    is_type
        || (Phi..=Unreachable).contains(&opcode)
        || (SourceContinued..=Capability).contains(&opcode)
        || (Function..=FunctionCall).contains(&opcode)
        || (Decorate..=GroupMemberDecorate).contains(&opcode)
        || matches!(
            opcode,
            ExecutionModeId
                | DecorateId
                | DecorateString
                | MemberDecorateString
                | MemberDecorateIdEXT
        )
}

/// Whether `op` has a decoration that is newer than the grammar, and that may therefore say anything about it.
pub fn has_numbered_decoration(op: OpRef) -> bool {
    let mut attrs = op.discardable_attrs().iter();
    attrs.any(|(name, _)| name.starts_with(NUMBERED_DECORATION))
}

fn verify_general(op: OpRef, symbols: &mut SymbolTables) -> Result {
    let general = GeneralOp::new(op);
    let name = general.opcode();
    let fits = |encoding: Encoding| {
        encoding.ends_invocation() == op.is(GeneralExit)
            && (!encoding.opcode().is_some_and(is_structural) || general.is_recent_mode())
    };
    let is_known = match general.set() {
        Some(_) => general.extended_number().is_some() && !op.is(GeneralExit),
        None => general.encoding().is_some_and(fits),
    };
    ensure!(op, is_known, "cannot stand for the instruction {name}");
    let Some(arguments) = general.arguments() else {
        return Ok(());
    };
    let mut operands = 0;
    for &attr in arguments {
        match Argument::from_attr(attr) {
            None => return Err(op.error(format_args!("cannot have the argument {attr}"))),
            Some(Argument::Operand) => operands += 1,
            Some(Argument::Symbol(reference)) => {
                ensure!(
                    op,
                    symbols.lookup(op, reference).is_some(),
                    "refers to the unknown symbol {reference}"
                );
            }
            Some(_) => {}
        }
    }
    ensure!(
        op,
        operands == op.operands().len(),
        "needs a 'unit' among its arguments for each operand"
    );
    Ok(())
}
