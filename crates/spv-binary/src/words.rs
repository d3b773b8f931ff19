//! The physical layer: a header, then instructions that each state their length.

use std::borrow::Cow;
use std::fmt::Display;

use smallvec::SmallVec;
use spv_grammar::{Encoding, Enumerant, MAGIC_NUMBER, Op, Version};
use spv_ir::{Error, Loc, Result};

pub const HEADER_WORDS: usize = 5;

/// An instruction states its length in 16 bits.
pub const MAX_INSTRUCTION_WORDS: usize = 0xFFFF;

/// The largest id bound that every consumer must accept.
pub const MAX_ID_BOUND: u32 = 0x3F_FFFF;

/// The operands of an instruction that is being written.
pub type Words = SmallVec<[u32; 16]>;

/// Whether `bytes` starts with SPIR-V's magic number, in either byte order.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// The words of a literal string, unless `text` holds a zero byte, which would end it early.
pub fn string_words(text: &[u8]) -> Option<Words> {
    let pack = |bytes: &[u8]| {
        bytes
            .iter()
            .rev()
            .fold(0, |word, &byte| word << 8 | u32::from(byte))
    };
    let terminator = text.len().is_multiple_of(4).then_some(0);
    (!text.contains(&0)).then(|| text.chunks(4).map(pack).chain(terminator).collect())
}

/// The bytes of the literal string that `words` start with.
pub fn text_bytes(words: &[u32]) -> Vec<u8> {
    words
        .iter()
        .flat_map(|word| word.to_le_bytes())
        .take_while(|&byte| byte != 0)
        .collect()
}

#[cold]
pub fn error_at(offset: usize, message: impl Display) -> Error {
    Error::new(Loc::UNKNOWN, format!("word {offset}: {message}"))
}

/// A binary whose header has been checked.
pub struct Binary<'a> {
    pub words: Cow<'a, [u32]>,
    pub version: Version,
    /// Every id is below this. It may be far larger than the binary.
    pub bound: u32,
    /// The opcodes with the lowest numbers, which are nearly all that occur. `Op::from_u32` has to search.
    common_opcodes: [Option<Op>; 256],
}

impl<'a> Binary<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let (chunks, rest) = bytes.as_chunks();
        if !rest.is_empty() {
            return Err(error_at(
                chunks.len(),
                "SPIR-V binary module must contain integral number of 32-bit words",
            ));
        }
        let copy = |_| Cow::Owned(chunks.iter().copied().map(u32::from_ne_bytes).collect());
        let mut words = bytemuck::try_cast_slice(bytes).map_or_else(copy, Cow::Borrowed);
        if words.first() == Some(&MAGIC_NUMBER.swap_bytes()) {
            for word in words.to_mut().iter_mut() {
                *word = word.swap_bytes();
            }
        }
        let &[magic, version, _generator, bound, _schema, ..] = &*words else {
            return Err(error_at(
                words.len(),
                "SPIR-V binary module must have a 5-word header",
            ));
        };
        if magic != MAGIC_NUMBER {
            return Err(error_at(0, "incorrect magic number"));
        }
        let unsupported = || {
            error_at(
                1,
                format_args!(
                    "unsupported SPIR-V version {}.{}",
                    version >> 16,
                    version >> 8 & 0xFF
                ),
            )
        };
        let version = Version::from_header_word(version).ok_or_else(unsupported)?;
        Ok(Self {
            words,
            version,
            bound,
            common_opcodes: std::array::from_fn(|opcode| Op::from_u32(opcode as u32)),
        })
    }

    /// The offset of the first instruction from `offset` on that may be `wanted`, or faulty.
    #[inline(always)]
    pub fn skip(&self, mut offset: usize, wanted: impl Fn(Op) -> bool) -> usize {
        let words = &*self.words;
        while let Some(&first) = words.get(offset)
            && let Some(&Some(opcode)) = self.common_opcodes.get(first as usize & 0xFFFF)
            && !wanted(opcode)
            && (1..=words.len() - offset).contains(&(first as usize >> 16))
        {
            offset += first as usize >> 16;
        }
        offset
    }

    /// The instruction at word `offset`, or `None` at the end.
    #[inline(always)]
    pub fn instruction(&self, offset: usize) -> Result<Option<Instruction<'_>>> {
        let Some(&first) = self.words.get(offset) else {
            return Ok(None);
        };
        let length = first as usize >> 16;
        let number = first as u16;
        let known = self
            .common_opcodes
            .get(usize::from(number))
            .copied()
            .unwrap_or_else(|| rare_opcode(number));
        let opcode =
            known.ok_or_else(|| error_at(offset, format_args!("unknown opcode {number}")))?;
        let mut instruction = Instruction {
            opcode,
            number,
            offset,
            end: offset + length,
            rest: &[],
        };
        if length == 0 {
            return Err(instruction.error("word count cannot be zero"));
        }
        let cut_short = || instruction.error("insufficient words for the last instruction");
        instruction.rest = self
            .words
            .get(offset + 1..offset + length)
            .ok_or_else(cut_short)?;
        Ok(Some(instruction))
    }
}

#[cold]
fn rare_opcode(number: u16) -> Option<Op> {
    Some(
        Encoding::numbered(number.into())?
            .opcode()
            .unwrap_or(RECENT),
    )
}

/// What stands for the instructions that are newer than [`Op`]. The reader treats none of them specially, and no
/// more does it this one.
const RECENT: Op = Op::SizeOf;

/// An instruction that is being read.
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    /// What to dispatch on. [`Self::encoding`] also tells the recent instructions apart.
    pub opcode: Op,
    number: u16,
    pub offset: usize,
    /// The offset of the next instruction.
    pub end: usize,
    /// The operands that are not read yet.
    pub rest: &'a [u32],
}

impl<'a> Instruction<'a> {
    pub fn encoding(&self) -> Encoding {
        Encoding::numbered(self.number.into()).expect("an unknown opcode is refused")
    }

    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        error_at(
            self.offset,
            format_args!("Op{}: {message}", self.encoding().name),
        )
    }

    #[inline]
    pub fn optional(&mut self) -> Option<u32> {
        self.rest.split_off_first().copied()
    }

    #[inline]
    pub fn word(&mut self) -> Result<u32> {
        self.optional()
            .ok_or_else(|| self.error("too few operands"))
    }

    pub fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let (&words, rest) = self
            .rest
            .split_first_chunk()
            .ok_or_else(|| self.error("too few operands"))?;
        self.rest = rest;
        Ok(words)
    }

    pub fn remaining(&mut self) -> &'a [u32] {
        std::mem::take(&mut self.rest)
    }

    /// A number of `bits` bits, which takes one word or two.
    pub fn number(&mut self, bits: u32) -> Result<u64> {
        let low = u64::from(self.word()?);
        Ok(if bits > 32 {
            low | u64::from(self.word()?) << 32
        } else {
            low
        })
    }

    pub fn decode<E: Enumerant>(&self, word: u32) -> Result<E> {
        E::from_word(word).ok_or_else(|| self.error(format_args!("unknown {} {word}", E::KIND)))
    }

    pub fn enumerant<E: Enumerant>(&mut self) -> Result<E> {
        let word = self.word()?;
        self.decode(word)
    }

    pub fn bytes(&mut self) -> Result<Vec<u8>> {
        let bytes = text_bytes(self.rest);
        self.rest = self
            .rest
            .get(bytes.len() / 4 + 1..)
            .ok_or_else(|| self.error("a string has no end"))?;
        Ok(bytes)
    }

    pub fn string(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).into_owned())
    }

    /// Fails unless every operand has been read.
    #[inline]
    pub fn finish(&self) -> Result {
        if self.rest.is_empty() {
            Ok(())
        } else {
            Err(self.error("has more operands than are supported"))
        }
    }
}
