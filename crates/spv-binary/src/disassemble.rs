//! Writes a binary in the syntax of spirv-as, one instruction after another, as the grammar describes them.

use std::fmt::{Display, Write};

use rspirv::binary::Disassemble;
use rspirv::dr::Operand;
use rustc_hash::FxHashMap;
use spv_grammar::{
    Enumerant, LogicalOperand, LoopControl, Op, OperandKind, OperandQuantifier,
    extended_instructions, instruction, parameters,
};
use spv_ir::{FloatKind, Result, sign_extend};

use crate::words::{Binary, HEADER_WORDS, Instruction};

/// How the literals of a type are written.
#[derive(Clone, Copy)]
enum Number {
    Int { bits: u32, is_signed: bool },
    Float(FloatKind),
}

#[derive(Default)]
struct Disassembler {
    text: String,
    /// For the ids of number types, and of their values.
    numbers: FxHashMap<u32, Number>,
    /// The name of each extended set.
    sets: FxHashMap<u32, String>,
    /// The kind of the literals in the current instruction.
    number: Option<Number>,
}

/// The assembly text of a binary.
pub fn disassemble(bytes: &[u8]) -> Result<String> {
    let binary = Binary::new(bytes)?;
    let [_, major, minor, _] = binary.version.header_word().to_be_bytes();
    let text = format!(
        "; SPIR-V\n; Version: {major}.{minor}\n; Bound: {}\n",
        binary.bound
    );
    let mut disassembler = Disassembler {
        text,
        ..Disassembler::default()
    };
    let mut offset = HEADER_WORDS;
    while let Some(mut instruction) = binary.instruction(offset)? {
        disassembler.instruction(&mut instruction)?;
        offset = instruction.end;
    }
    Ok(disassembler.text)
}

impl Disassembler {
    fn put(&mut self, text: impl Display) {
        write!(self.text, "{text}").expect("a string takes any text");
    }

    fn instruction(&mut self, from: &mut Instruction) -> Result {
        let encoding = from.encoding();
        let operands = encoding.operands;
        let mut take = |kind| {
            operands
                .iter()
                .any(|operand| operand.kind == kind)
                .then(|| from.word())
                .transpose()
        };
        let ty = take(OperandKind::IdResultType)?;
        let result = take(OperandKind::IdResult)?;
        self.number = ty
            .or(from.rest.first().copied())
            .and_then(|id| self.numbers.get(&id).copied());
        if let Some(id) = result {
            self.remember(id, *from, ty.is_some())?;
            self.put(format_args!("%{id} = "));
        }
        self.put(format_args!("Op{}", encoding.name));
        ty.inspect(|ty| self.put(format_args!(" %{ty}")));
        self.operands(from, operands)?;
        self.raw(from.remaining());
        self.put('\n');
        Ok(())
    }

    /// Notes what later instructions need to know of `id`.
    fn remember(&mut self, id: u32, mut from: Instruction, is_value: bool) -> Result {
        let number = match (from.opcode, from.rest) {
            (Op::TypeInt, &[bits @ 1..=64, sign]) => Some(Number::Int {
                bits,
                is_signed: sign != 0,
            }),
            (Op::TypeFloat, [16]) => Some(Number::Float(FloatKind::F16)),
            (Op::TypeFloat, [16, _]) => Some(Number::Float(FloatKind::BF16)),
            (Op::TypeFloat, [32]) => Some(Number::Float(FloatKind::F32)),
            (Op::TypeFloat, [64]) => Some(Number::Float(FloatKind::F64)),
            _ if is_value => self.number,
            _ => None,
        };
        self.numbers.extend(number.map(|number| (id, number)));
        if from.opcode == Op::ExtInstImport {
            self.sets.insert(id, from.string()?);
        }
        Ok(())
    }

    /// Words that the assembler takes as they are.
    fn raw(&mut self, words: &[u32]) {
        for word in words.iter() {
            self.put(format_args!(" !{word:#x}"));
        }
    }

    fn operands(&mut self, from: &mut Instruction, operands: &[LogicalOperand]) -> Result {
        for &LogicalOperand { kind, quantifier } in operands {
            while !from.rest.is_empty()
                && !matches!(kind, OperandKind::IdResultType | OperandKind::IdResult)
            {
                self.operand(from, kind)?;
                if quantifier != OperandQuantifier::ZeroOrMore {
                    break;
                }
            }
        }
        Ok(())
    }

    fn operand(&mut self, from: &mut Instruction, kind: OperandKind) -> Result {
        // rspirv has no names for the hints that are newer than it.
        let is_recent = |&word: &u32| LoopControl::from_bits(word).is_none();
        if kind == OperandKind::LoopControl && from.rest.first().is_some_and(is_recent) {
            self.raw(from.remaining());
            return Ok(());
        }
        macro_rules! enums {
            ($($name:ident)*) => {
                match kind {
                    $(OperandKind::$name => return self.enumerant::<spv_grammar::$name>(from),)*
                    _ => {}
                }
            };
        }
        enums!(AccessQualifier AddressingModel BuiltIn Capability Decoration Dim ExecutionMode ExecutionModel FPEncoding
            FPFastMathMode FPRoundingMode FunctionControl FunctionParameterAttribute GroupOperation ImageFormat
            ImageOperands LinkageType LoadCacheControl LoopControl MemoryAccess MemoryModel PackedVectorFormat
            SelectionControl SourceLanguage StorageClass StoreCacheControl);
        match kind {
            OperandKind::IdRef
                if matches!(from.opcode, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) =>
            {
                return self.extended(from);
            }
            OperandKind::IdRef
            | OperandKind::IdScope
            | OperandKind::IdMemorySemantics
            | OperandKind::PairIdRefIdRef => self.put(format_args!(" %{}", from.word()?)),
            OperandKind::LiteralInteger => self.put(format_args!(" {}", from.word()?)),
            OperandKind::LiteralString => self.put(format_args!(
                " \"{}\"",
                from.string()?.replace('\\', "\\\\").replace('"', "\\\"")
            )),
            OperandKind::LiteralContextDependentNumber => self.literal(from)?,
            OperandKind::PairLiteralIntegerIdRef => {
                self.literal(from)?;
                self.put(format_args!(" %{}", from.word()?));
            }
            OperandKind::LiteralSpecConstantOpInteger => {
                let inner = instruction(from.enumerant()?);
                self.put(format_args!(" {}", inner.opname));
                self.operands(from, inner.operands)?;
            }
            _ => self.raw(from.remaining()),
        }
        Ok(())
    }

    fn enumerant<E: Enumerant + Into<Operand>>(&mut self, from: &mut Instruction) -> Result {
        let Some(value) = from.rest.first().copied().and_then(E::from_word) else {
            self.raw(from.remaining());
            return Ok(());
        };
        from.word()?;
        self.put(format_args!(" {}", value.into().disassemble()));
        self.operands(from, &parameters(value))
    }

    fn extended(&mut self, from: &mut Instruction) -> Result {
        let [set, number] = from.words()?;
        let name = self.sets.get(&set).map_or("", String::as_str);
        let Some((_, found)) = extended_instructions(name).find(|&(known, _)| known == number)
        else {
            self.put(format_args!(" %{set} {number}"));
            for id in from.remaining() {
                self.put(format_args!(" %{id}"));
            }
            return Ok(());
        };
        self.put(format_args!(" %{set} {}", found.opname));
        let mut rest = *from;
        rest.opcode = Op::Nop;
        rest.rest = from.remaining();
        self.operands(&mut rest, found.operands)?;
        // Non-semantic sets grow, and take only ids.
        for id in rest.remaining() {
            self.put(format_args!(" %{id}"));
        }
        Ok(())
    }

    fn literal(&mut self, from: &mut Instruction) -> Result {
        let Some(number) = self.number else {
            self.raw(from.remaining());
            return Ok(());
        };
        match number {
            Number::Int {
                bits,
                is_signed: true,
            } => self.put(format_args!(" {}", sign_extend(from.number(bits)?, bits))),
            Number::Int { bits, .. } => self.put(format_args!(" {}", from.number(bits)?)),
            Number::Float(kind) => {
                let words = from.rest;
                match kind.decode(from.number(kind.bits())?) {
                    // No decimal stands for an infinity or a NaN, and some assemblers refuse a subnormal double.
                    value if value != 0.0 && !value.is_normal() => self.raw(words),
                    value if kind == FloatKind::F64 => self.put(format_args!(" {value:?}")),
                    value => self.put(format_args!(" {:?}", value as f32)),
                }
            }
        }
        Ok(())
    }
}
