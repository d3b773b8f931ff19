//! Which words of an instruction are ids, which are strings, and which are numbers.

use rspirv::dr::Operand;

use crate::{Encoding, LogicalOperand, OperandKind, OperandQuantifier};

/// What some words of an instruction are.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Piece<'a> {
    /// A reference to something that the module defines.
    Id(u32),
    /// A string, with its terminator.
    Text(&'a [u32]),
    /// A number, an enumerant or a mask.
    Literal(&'a [u32]),
}

/// Splits `words`, which follow the result of an instruction, as its `operands` say. Words that the grammar does not
/// account for count as ids, as those of every non-semantic instruction and of every recent mask bit are.
pub fn split_operands<'a>(operands: &[LogicalOperand], mut words: &'a [u32]) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    split_into(&mut pieces, operands, &mut words);
    pieces.extend(words.iter().copied().map(Piece::Id));
    pieces
}

fn split_into<'a>(pieces: &mut Vec<Piece<'a>>, operands: &[LogicalOperand], words: &mut &'a [u32]) {
    use OperandKind::*;
    for &LogicalOperand { kind, quantifier } in operands {
        while let Some(&first) = words.first() {
            let length = match kind {
                IdResultType | IdResult => break,
                LiteralContextDependentNumber => words.len(),
                LiteralString => words
                    .iter()
                    .position(|word| word >> 24 == 0)
                    .map_or(words.len(), |last| last + 1),
                _ => 1,
            };
            let (taken, rest) = words.split_at(length);
            *words = rest;
            pieces.push(match kind {
                IdRef | IdScope | IdMemorySemantics | PairIdRefIdRef | PairIdRefLiteralInteger => {
                    Piece::Id(first)
                }
                LiteralString => Piece::Text(taken),
                _ => Piece::Literal(taken),
            });
            split_into(pieces, &following(kind, first), words);
            if quantifier != OperandQuantifier::ZeroOrMore {
                break;
            }
        }
    }
}

/// The operands that `word`, an operand of this `kind`, brings with it.
fn following(kind: OperandKind, word: u32) -> Vec<LogicalOperand> {
    use OperandKind::*;
    let one = |kind| {
        vec![LogicalOperand {
            kind,
            quantifier: OperandQuantifier::One,
        }]
    };
    let of_bit: fn(u32) -> Operand = match kind {
        PairIdRefLiteralInteger => return one(LiteralInteger),
        PairLiteralIntegerIdRef => return one(IdRef),
        LiteralSpecConstantOpInteger => {
            return Encoding::numbered(word).map_or(Vec::new(), |inner| inner.operands.to_vec());
        }
        ImageOperands => |bit| spirv::ImageOperands::from_bits_retain(bit).into(),
        MemoryAccess => |bit| spirv::MemoryAccess::from_bits_retain(bit).into(),
        TensorAddressingOperands => {
            |bit| spirv::TensorAddressingOperands::from_bits_retain(bit).into()
        }
        TensorOperands => |bit| spirv::TensorOperands::from_bits_retain(bit).into(),
        _ => return Vec::new(),
    };
    let bits = (0..u32::BITS)
        .map(|bit| word & 1 << bit)
        .filter(|&bit| bit != 0);
    bits.flat_map(|bit| of_bit(bit).additional_operands())
        .collect()
}
