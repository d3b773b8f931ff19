//! Reads what has no op or type of its own, as the grammar describes it.

use spv_grammar::{
    LogicalOperand, Op, OperandKind, OperandQuantifier, Piece, extended_instructions,
    split_operands,
};
use spv_ir::{Attr, AttrKind, NamedAttr, OpRef, Result, Sign, Type, Values};
use spv_spirv::{
    self as spirv, Argument, CoopMatrixType, GeneralType, HandleType, PointerType, StructType,
};

use super::{Def, Deserializer, expected, unhandled};
use crate::words::{Instruction, text_bytes};

/// Whether the instructions of the extended set `name` only describe the source.
pub fn is_debug_set(name: Attr) -> bool {
    let name = name.as_str().unwrap_or_default();
    name.contains("DebugInfo") || name == "SPIRV.debug"
}

/// Whether the dialect's objection to `op` is one that SPIR-V has too. So it is for memory, composites and arithmetic,
/// on the types that the dialect knows. Elsewhere it knows fewer operands than SPIR-V does.
pub fn is_judged_fully(op: OpRef, opcode: Op) -> bool {
    let types = || op.operand_types().chain(op.result_types());
    let is_judged = match opcode {
        Op::Select => types().all(|ty| ty.element_or_self().is_scalar()),
        Op::Bitcast => !types().any(Type::is::<PointerType>),
        Op::Load | Op::Store | Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain => {
            true
        }
        _ if (Op::VectorExtractDynamic..=Op::Transpose).contains(&opcode) => true,
        _ => {
            (Op::ConvertFToU..=Op::BitCount).contains(&opcode)
                && types().all(|ty| ty.element_or_self().sign() != Some(Sign::Signed))
        }
    };
    is_judged && !types().any(|ty| is_exotic(spirv::pointee(ty).unwrap_or(ty)))
}

fn is_exotic(ty: Type) -> bool {
    match ty.get::<StructType>() {
        Some(fields) => fields.members().iter().any(|member| is_exotic(member.ty)),
        None => {
            [Type::BF16, Type::NONE, HandleType::untyped()].contains(&ty)
                || ty.is::<GeneralType>()
                || ty.is::<CoopMatrixType>()
                || spirv::member_type(ty, 0).is_some_and(is_exotic)
        }
    }
}

impl Deserializer<'_> {
    /// What stands for `id` outside a function. An id that is not defined yet must become a symbol.
    fn argument(&mut self, user: Instruction, id: u32) -> Result<Argument> {
        Ok(match self.defs.get(id) {
            Def::Type(ty) => Argument::Type(ty),
            Def::String(text) => Argument::String(text),
            Def::Constant(value, ty) => Argument::Constant(value, ty),
            Def::Undef(ty) => Argument::Undef(ty),
            Def::Global(reference, _) | Def::Spec(reference, _) => Argument::Symbol(reference),
            Def::Other if !self.symbols.functions.contains_key(&id) => {
                return Err(expected(user, id, "a value"));
            }
            Def::Undefined | Def::Other => {
                Argument::Symbol(Attr::symbol_ref(self.symbol_name(id, "spirv_id")))
            }
            _ => Argument::Symbol(self.spec_symbol(user, id)?),
        })
    }

    /// Reads the remaining operands as an array of arguments. `as_operand` picks the ids that become operands instead.
    fn mixed_arguments(
        &mut self,
        operands: &mut Instruction,
        grammar: &[LogicalOperand],
        as_operand: impl Fn(Def) -> bool,
    ) -> Result<(Attr, Values)> {
        let mut arguments = Vec::new();
        let mut values = Values::new();
        for piece in split_operands(grammar, operands.remaining()) {
            arguments.push(match piece {
                Piece::Id(id) if as_operand(self.defs.get(id)) => {
                    values.push(self.value(*operands, id)?);
                    Argument::Operand.attr()
                }
                Piece::Id(id) => self.argument(*operands, id)?.attr(),
                Piece::Text(words) => Attr::new(AttrKind::String(&text_bytes(words), None)),
                Piece::Literal(words) => {
                    Attr::dense_array(Type::I32, words.iter().map(|&word| word.into()))
                }
            });
        }
        Ok((Attr::array(&arguments), values))
    }

    /// Reads the remaining operands, none of which may be a function's value, as an array of arguments.
    pub(super) fn arguments(
        &mut self,
        operands: &mut Instruction,
        grammar: &[LogicalOperand],
    ) -> Result<Attr> {
        Ok(self.mixed_arguments(operands, grammar, |_| false)?.0)
    }

    /// Reads what remains of an instruction that gives a decoration or an execution mode which the grammar lacks.
    /// The instruction tells what kind its operands are.
    pub(super) fn recent_operands(&mut self, mut operands: Instruction) -> Result<Attr> {
        let kind = match operands.opcode {
            Op::DecorateId | Op::ExecutionModeId => OperandKind::IdRef,
            Op::DecorateString => OperandKind::LiteralString,
            _ => OperandKind::LiteralInteger,
        };
        let quantifier = OperandQuantifier::ZeroOrMore;
        self.arguments(&mut operands, &[LogicalOperand { kind, quantifier }])
    }

    /// Reads which instruction this is. Returns the attributes that say so, and the grammar of its other operands.
    fn identify(
        &self,
        operands: &mut Instruction,
    ) -> Result<(Vec<NamedAttr<'static>>, &'static [LogicalOperand])> {
        if !matches!(operands.opcode, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) {
            if spirv::is_structural(operands.opcode) {
                return Err(unhandled(*operands));
            }
            let grammar = operands.encoding();
            return Ok((
                vec![("opcode", Attr::string(grammar.name))],
                grammar.operands,
            ));
        }
        let [set, number] = operands.words()?;
        let Def::Set(_, set) = self.defs.get(set) else {
            return Err(expected(*operands, set, "an instruction set"));
        };
        let grammar = extended_instructions(set.as_str().unwrap_or_default())
            .find(|&(known, _)| known == number);
        let name = grammar.map_or_else(
            || number.to_string(),
            |(_, grammar)| grammar.opname.to_owned(),
        );
        let mut attrs = vec![("opcode", Attr::string(&name)), ("set", set)];
        if is_debug_set(set) {
            attrs.push((spirv::DEBUG_ONLY, Attr::unit()));
        }
        if operands.opcode == Op::ExtInstWithForwardRefsKHR {
            attrs.push((spirv::FORWARD_REFERENCES, Attr::unit()));
        }
        Ok((attrs, grammar.map_or(&[], |(_, grammar)| grammar.operands)))
    }

    /// Makes a `spirv.mlir.instruction` from the operands after the result.
    pub(super) fn general_op(
        &mut self,
        operands: &mut Instruction,
        ty: Option<Type>,
    ) -> Result<spv_ir::Op> {
        let (mut attrs, grammar) = self.identify(operands)?;
        // What only describes the source should not keep constants alive, or get them made.
        let is_debug = attrs.iter().any(|attr| attr.0 == spirv::DEBUG_ONLY);
        let as_operand = |def| match def {
            Def::Value(_) => true,
            Def::Type(_) | Def::String(_) | Def::Undefined | Def::Other => false,
            Def::Spec(_, ty) if ty == Type::NONE => false,
            _ => !is_debug,
        };
        let (arguments, values) = self.mixed_arguments(operands, grammar, as_operand)?;
        if arguments
            .as_array()
            .is_some_and(|arguments| arguments.len() > values.len())
        {
            attrs.push(("arguments", arguments));
        }
        let kind = if operands.encoding().ends_invocation() {
            spirv::GeneralExit
        } else {
            spirv::General
        };
        Ok(self.ir.create_op(kind, &values, ty.as_slice(), &attrs))
    }

    /// Reads a whole instruction that stands outside functions.
    pub(super) fn general_global(&mut self, operands: &mut Instruction) -> Result {
        if !operands.encoding().has_id() {
            let (mut attrs, grammar) = self.identify(operands)?;
            attrs.push(("arguments", self.arguments(operands, grammar)?));
            self.ir.create_op(spirv::General, &[], &[], &attrs);
            return Ok(());
        }
        let ty = if operands.encoding().has_result() {
            self.ty(operands)?
        } else {
            Type::NONE
        };
        let id = operands.word()?;
        let def = self.declaration(operands, id, ty)?;
        self.define(*operands, id, def)
    }

    /// Makes a `spirv.mlir.declaration` from the operands after the result.
    pub(super) fn declaration(
        &mut self,
        operands: &mut Instruction,
        id: u32,
        ty: Type,
    ) -> Result<Def> {
        let (mut attrs, grammar) = self.identify(operands)?;
        attrs.push(("arguments", self.arguments(operands, grammar)?));
        attrs.push(("type", Attr::from_type(ty)));
        if operands.encoding().name.starts_with("Constant") {
            self.symbols.declared_constants.insert(id);
        }
        attrs.extend(self.decorations(id, |_| true)?);
        let name = self.name_symbol(id, "spirv_id", &mut attrs);
        self.ir.at(self.top, |ir| {
            ir.create_op(spirv::Declaration, &[], &[], &attrs)
        });
        Ok(Def::Spec(Attr::symbol_ref(name), ty))
    }

    /// Reads the operands after the result as those of a `!spirv.type`.
    pub(super) fn general_type(&mut self, id: u32, operands: &mut Instruction) -> Result<Type> {
        let opcode = operands.opcode;
        Ok(Type::of(GeneralType {
            opcode,
            arguments: self.arguments(operands, spv_grammar::instruction(opcode).operands)?,
            decorations: Attr::dictionary(&self.decorations(id, |_| true)?),
        }))
    }
}
