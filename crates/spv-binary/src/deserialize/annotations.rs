//! The names and decorations of ids. They precede their targets, so they are kept until those are read.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spv_grammar::{Decoration, Op};
use spv_ir::{Attr, NamedAttr, Result};

use crate::decoration::{self, Shape};
use crate::words::Instruction;

/// No target has a use for more. It keeps groups of groups from multiplying.
const MAX_GROUP_SIZE: usize = 64;

const FILTER_WORDS: usize = 1024;

/// A decoration, and the instruction that has its operands left.
pub type Pending<'a> = (Decoration, Instruction<'a>);

#[derive(Default)]
pub struct Annotations<'a> {
    names: FxHashMap<u32, String>,
    decorations: FxHashMap<u32, SmallVec<[Pending<'a>; 1]>>,
    /// A bit for each decorated id, modulo their number, which spares nearly all searches.
    decorated: Vec<u64>,
    /// By the id of the struct and the index of the member.
    members: FxHashMap<(u32, u32), SmallVec<[Pending<'a>; 1]>>,
    attribute_names: FxHashMap<Decoration, &'static str>,
}

impl<'a> Annotations<'a> {
    pub fn record(&mut self, mut operands: Instruction<'a>) -> Result {
        let target = operands.word()?;
        match operands.opcode {
            Op::Name => _ = self.names.insert(target, operands.string()?),
            Op::Decorate | Op::DecorateString => {
                self.list_of(target).push((operands.enumerant()?, operands))
            }
            Op::MemberDecorate | Op::MemberDecorateString => {
                self.members
                    .entry((target, operands.word()?))
                    .or_default()
                    .push((operands.enumerant()?, operands));
            }
            Op::GroupDecorate => {
                let group: Vec<_> = self
                    .of(target)
                    .iter()
                    .take(MAX_GROUP_SIZE + 1)
                    .copied()
                    .collect();
                if group.len() > MAX_GROUP_SIZE {
                    return Err(operands.error(format_args!(
                        "a group may have {MAX_GROUP_SIZE} decorations"
                    )));
                }
                operands
                    .rest
                    .iter()
                    .for_each(|&id| self.list_of(id).extend_from_slice(&group));
            }
            // These promise something or describe the source, so a program means the same without them.
            Op::DecorateId => {
                use Decoration::*;
                let (AlignmentId | MaxByteOffsetId | UniformId | CounterBuffer) =
                    operands.enumerant()?
                else {
                    return Err(operands.error("unhandled decoration"));
                };
            }
            _ => {}
        }
        Ok(())
    }

    fn list_of(&mut self, id: u32) -> &mut SmallVec<[Pending<'a>; 1]> {
        self.decorated.resize(FILTER_WORDS, 0);
        self.decorated[id as usize / 64 % FILTER_WORDS] |= 1 << (id % 64);
        self.decorations.entry(id).or_default()
    }

    #[inline(always)]
    pub fn may_decorate(&self, id: u32) -> bool {
        self.decorated
            .get(id as usize / 64 % FILTER_WORDS)
            .is_some_and(|word| word >> (id % 64) & 1 == 1)
    }

    pub fn name(&self, id: u32) -> Option<&str> {
        self.names
            .get(&id)
            .map(String::as_str)
            .filter(|name| !name.is_empty())
    }

    #[inline]
    pub fn of(&self, id: u32) -> &[Pending<'a>] {
        self.may_decorate(id)
            .then(|| self.decorations.get(&id))
            .flatten()
            .map_or(&[], |list| list)
    }

    pub fn of_member(&self, id: u32, index: u32) -> &[Pending<'a>] {
        self.members.get(&(id, index)).map_or(&[], |list| list)
    }

    /// The operand of `wanted` on `id`.
    pub fn number(&self, id: u32, wanted: Decoration) -> Option<u32> {
        self.of(id)
            .iter()
            .find(|pending| pending.0 == wanted)?
            .1
            .rest
            .first()
            .copied()
    }

    /// The decorations of `id`, but for those that `keep` refuses.
    pub fn attributes(
        &mut self,
        id: u32,
        mut keep: impl FnMut(Decoration) -> bool,
    ) -> Result<Vec<NamedAttr<'static>>> {
        let mut values: Vec<(Decoration, Vec<Attr>)> = Vec::new();
        for &(decoration, operands) in self.of(id).iter().filter(|pending| keep(pending.0)) {
            let value = decoration::decode(decoration, operands)?;
            match values.iter_mut().find(|known| known.0 == decoration) {
                Some((_, known)) => known.push(value),
                None => values.push((decoration, vec![value])),
            }
        }
        let attribute = |(decoration, values): (Decoration, Vec<Attr>)| {
            let intern = || {
                Attr::string(&decoration::attribute_name(decoration))
                    .as_str()
                    .unwrap_or_default()
            };
            let name = *self
                .attribute_names
                .entry(decoration)
                .or_insert_with(intern);
            (
                name,
                if decoration::repeats(decoration) {
                    Attr::array(&values)
                } else {
                    values[0]
                },
            )
        };
        Ok(values.into_iter().map(attribute).collect())
    }
}

/// A decoration as it stands in a struct type, where even an enum is a plain number.
pub fn in_struct(&(decoration, mut operands): &Pending) -> Result<spv_spirv::Decorated> {
    let value = match Shape::of(decoration) {
        Shape::Number => Attr::i32(operands.word()? as i32),
        _ => decoration::decode(decoration, operands)?,
    };
    Ok((decoration, Some(value).filter(|value| !value.is_unit())))
}
