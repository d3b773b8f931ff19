//! Writes what has no op or type of its own, and the instructions that describe the source.

use spv_grammar::{Encoding, Op};
use spv_ir::{Attr, OpRef, Result, Type, Value};
use spv_spirv::{self as spirv, Argument, GeneralOp, GeneralType};

use super::{Section, Serializer};
use crate::carried;
use crate::words::Words;

impl Serializer<'_> {
    /// The words of `arguments`, in which each `unit` takes the next of `operands`.
    pub(super) fn arguments(
        &mut self,
        arguments: &[Attr],
        mut operands: &[Value],
    ) -> Result<Words> {
        let mut words = Words::new();
        for &attr in arguments {
            match Argument::from_attr(attr) {
                Some(Argument::Operand) if let Some(&operand) = operands.split_off_first() => {
                    words.push(self.value(operand)?)
                }
                Some(Argument::Literal(numbers)) => {
                    words.extend(numbers.element_bits().map(|word| word as u32))
                }
                Some(Argument::Text(text)) => words.extend(self.string(text)?),
                Some(Argument::String(text)) => {
                    words.push(self.string_id(text.as_bytes().unwrap_or_default())?)
                }
                Some(Argument::Type(ty)) => words.push(self.type_id(ty)?),
                Some(Argument::Symbol(reference)) => words.push(self.symbol(reference)?),
                Some(Argument::Constant(value, ty)) => words.push(self.constant(ty, value)?),
                Some(Argument::Undef(ty)) => words.push(self.undef(ty)?),
                _ => {
                    return Err(self.error(format_args!(
                        "{attr} cannot be an operand of an instruction"
                    )));
                }
            }
        }
        Ok(words)
    }

    /// The instruction that `op` is, and its operands after the result.
    fn general_operands(&mut self, op: GeneralOp) -> Result<(Encoding, Words)> {
        let encoding = op.encoding().expect("the verifier knows the instruction");
        let mut words = Words::new();
        if let Some(set) = op.set().and_then(Attr::as_bytes) {
            words.extend([self.import(set)?, op.extended_number().unwrap_or_default()]);
        }
        match op.arguments() {
            Some(arguments) => words.extend(self.arguments(arguments, op.operands())?),
            None => self.push_values(&mut words, op.operands())?,
        }
        Ok((encoding, words))
    }

    /// Writes a `spirv.mlir.instruction` of a function.
    pub(super) fn general_op(&mut self, op: OpRef) -> Result {
        let (encoding, operands) = self.general_operands(GeneralOp::new(op))?;
        let mut result = Words::new();
        if encoding.has_result() {
            result.push(self.type_id(op.result_types().next().unwrap_or(Type::NONE))?);
        }
        if encoding.has_id() {
            result.push(self.define_result(op)?);
        } else if op.results().len() > 0 {
            return Err(op.error("cannot have a result"));
        }
        let section = match encoding.opcode() {
            Some(Op::UntypedVariableKHR | Op::Variable) => Section::Variables,
            _ => Section::Body,
        };
        self.line(section, op.loc())?;
        self.emit_encoded(section, encoding, &[&result, &operands])
    }

    /// Writes a `spirv.mlir.instruction` of the module.
    pub(super) fn general_global(&mut self, op: OpRef) -> Result {
        let (encoding, operands) = self.general_operands(GeneralOp::new(op))?;
        let section = match encoding.opcode() {
            _ if encoding.has_id() => {
                return Err(op.error("must be a spirv.mlir.declaration, since it defines an id"));
            }
            Some(Op::SamplerImageAddressingModeNV) => Section::MemoryModel,
            Some(Op::ExecutionMode | Op::ExecutionModeId) => Section::ExecutionModes,
            _ => Section::Globals,
        };
        self.emit_encoded(section, encoding, &[&operands])
    }

    pub(super) fn declaration(&mut self, op: OpRef, ty: Type) -> Result {
        let (encoding, operands) = self.general_operands(GeneralOp::new(op))?;
        let ty = self.type_ids(encoding.has_result().then_some(ty))?;
        let id = self.named_id(op)?;
        for &attr in op.discardable_attrs() {
            self.decorate_by_name(id, attr)?;
        }
        // A non-semantic instruction may follow the functions, in order to refer to them.
        let follows_functions =
            encoding.opcode() == Some(Op::ExtInst) && self.function.has_body_been_written;
        let section = if follows_functions && op.attr(spirv::DEBUG_ONLY).is_none() {
            Section::Functions
        } else {
            Section::Globals
        };
        self.emit_encoded(section, encoding, &[&ty, &[id], &operands])
    }

    pub(super) fn declare_general_type(&mut self, id: u32, ty: &GeneralType) -> Result<u32> {
        let operands = self.arguments(ty.arguments.as_array().unwrap_or_default(), &[])?;
        let decorations = ty.decorations.as_dictionary().unwrap_or_default();
        for &attr in decorations {
            self.decorate_by_name(id, attr)?;
        }
        // Types with decorations of their own are distinct.
        let variant = if decorations.is_empty() { 0 } else { id };
        self.declare_as(Some(id), ty.opcode, &operands, variant)
    }

    /// Writes `OpSource` and its kin.
    pub(super) fn describe_source(&mut self, module: OpRef) -> Result {
        for &entry in module
            .attr(carried::SOURCE)
            .and_then(Attr::as_array)
            .unwrap_or_default()
        {
            let parts = entry.as_array().and_then(<[_]>::split_first);
            let (section, opcode) = match parts
                .and_then(|(name, _)| spv_grammar::opcode_named(name.as_str()?))
            {
                Some(opcode @ (Op::Source | Op::SourceContinued | Op::SourceExtension)) => {
                    (Section::Source, opcode)
                }
                Some(opcode @ Op::ModuleProcessed) => (Section::Processes, opcode),
                _ => {
                    return Err(module.error(format_args!("cannot describe its source by {entry}")));
                }
            };
            let operands = self.arguments(parts.unwrap_or((&entry, &[])).1, &[])?;
            self.emit(section, opcode, &[&operands])?;
        }
        Ok(())
    }
}
