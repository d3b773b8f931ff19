//! The names and decorations of ids. They precede their targets, so they are kept until those are read.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spv_grammar::{Decoration, Enumerant, LinkageType, Op, parameters};
use spv_ir::{Attr, NamedAttr, Result};
use spv_spirv::{Decorated, NUMBERED_DECORATION};

use super::Deserializer;
use crate::carried;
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
    /// By the id of the struct and the index of the member.
    member_names: FxHashMap<(u32, u32), String>,
    decorations: FxHashMap<u32, SmallVec<[Pending<'a>; 1]>>,
    /// Those that are newer than the grammar, each with its number left among its operands.
    recent: FxHashMap<u32, Vec<Instruction<'a>>>,
    /// A bit for each id with a name or a decoration, modulo their number, which spares nearly all searches.
    decorated: Vec<u64>,
    /// By the id of the struct and the index of the member.
    members: FxHashMap<(u32, u32), SmallVec<[Pending<'a>; 1]>>,
    attribute_names: FxHashMap<Decoration, &'static str>,
}

/// Whether a decoration, given by its number and its operands, is newer than the grammar.
fn is_recent(words: &[u32]) -> bool {
    match *words {
        [first, .., linkage] if first == Decoration::LinkageAttributes.word() => {
            LinkageType::from_word(linkage).is_none()
        }
        [first, ..] => Decoration::from_word(first).is_none(),
        [] => false,
    }
}

impl<'a> Annotations<'a> {
    pub fn record(&mut self, mut operands: Instruction<'a>) -> Result {
        let target = operands.word()?;
        match operands.opcode {
            Op::Name => {
                self.mark(target);
                self.names.insert(target, operands.string()?);
            }
            Op::MemberName => {
                _ = self
                    .member_names
                    .insert((target, operands.word()?), operands.string()?)
            }
            Op::Decorate | Op::DecorateString | Op::DecorateId if is_recent(operands.rest) => {
                self.mark(target);
                self.recent.entry(target).or_default().push(operands);
            }
            Op::Decorate | Op::DecorateString | Op::DecorateId => {
                self.list_of(target).push((operands.enumerant()?, operands))
            }
            Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT => {
                let list = self.members.entry((target, operands.word()?)).or_default();
                list.push((operands.enumerant()?, operands));
            }
            Op::GroupDecorate => {
                let group = self.group(operands, target)?;
                for &id in operands.rest {
                    self.list_of(id).extend_from_slice(&group);
                }
            }
            Op::GroupMemberDecorate => {
                let group = self.group(operands, target)?;
                for &[id, index] in operands.rest.as_chunks().0 {
                    self.members
                        .entry((id, index))
                        .or_default()
                        .extend_from_slice(&group);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn group(&self, user: Instruction, id: u32) -> Result<Vec<Pending<'a>>> {
        if self.has_recent(id) {
            return Err(user.error("the group has an unknown decoration"));
        }
        if self.of(id).len() > MAX_GROUP_SIZE {
            return Err(user.error(format_args!(
                "a group may have {MAX_GROUP_SIZE} decorations"
            )));
        }
        Ok(self.of(id).to_vec())
    }

    fn mark(&mut self, id: u32) {
        self.decorated.resize(FILTER_WORDS, 0);
        self.decorated[id as usize / 64 % FILTER_WORDS] |= 1 << (id % 64);
    }

    fn list_of(&mut self, id: u32) -> &mut SmallVec<[Pending<'a>; 1]> {
        self.mark(id);
        self.decorations.entry(id).or_default()
    }

    #[inline(always)]
    pub fn may_annotate(&self, id: u32) -> bool {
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

    pub fn member_name(&self, id: u32, index: u32) -> &str {
        self.member_names
            .get(&(id, index))
            .map_or("", String::as_str)
    }

    #[inline]
    pub fn of(&self, id: u32) -> &[Pending<'a>] {
        self.may_annotate(id)
            .then(|| self.decorations.get(&id))
            .flatten()
            .map_or(&[], |list| list)
    }

    pub fn has_recent(&self, id: u32) -> bool {
        self.recent.contains_key(&id)
    }

    pub fn is_decorated(&self, id: u32) -> bool {
        !self.of(id).is_empty() || self.has_recent(id)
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
}

impl Deserializer<'_> {
    fn decoration_value(&mut self, (decoration, mut operands): Pending) -> Result<Attr> {
        if decoration::takes_arguments(decoration, Shape::of(decoration)) {
            return self.arguments(&mut operands, &parameters(decoration));
        }
        decoration::decode(decoration, operands)
    }

    /// The decorations of `id` as attributes, but for those that `keep` refuses.
    pub(super) fn decorations(
        &mut self,
        id: u32,
        keep: impl Fn(Decoration) -> bool,
    ) -> Result<Vec<NamedAttr<'static>>> {
        let mut values: Vec<(Decoration, Vec<Attr>)> = Vec::new();
        for pending in self
            .annotations
            .of(id)
            .to_vec()
            .into_iter()
            .filter(|pending| keep(pending.0))
        {
            let value = self.decoration_value(pending)?;
            match values.iter_mut().find(|known| known.0 == pending.0) {
                Some((_, known)) => known.push(value),
                None => values.push((pending.0, vec![value])),
            }
        }
        let attribute = |(decoration, values): (Decoration, Vec<Attr>)| {
            let intern = || {
                Attr::string(&decoration::attribute_name(decoration))
                    .as_str()
                    .unwrap_or_default()
            };
            let name = *self
                .annotations
                .attribute_names
                .entry(decoration)
                .or_insert_with(intern);
            let value = if decoration::repeats(decoration) {
                Attr::array(&values)
            } else {
                values[0]
            };
            (name, value)
        };
        let mut attrs = Vec::from_iter(values.into_iter().map(attribute));
        for mut operands in self
            .annotations
            .recent
            .get(&id)
            .cloned()
            .unwrap_or_default()
        {
            let name = Attr::string(&format!("{NUMBERED_DECORATION}{}", operands.word()?));
            let name = name.as_str().unwrap_or_default();
            if attrs.iter().any(|attr| attr.0 == name) {
                return Err(operands.error("an unknown decoration is given twice"));
            }
            attrs.push((name, self.recent_operands(operands)?));
        }
        Ok(attrs)
    }

    /// The decorations and the name of a function's value.
    pub(super) fn local_attributes(&mut self, id: u32) -> Result<Vec<NamedAttr<'static>>> {
        let mut attrs = self.decorations(id, |_| true)?;
        attrs.extend(self.local_name(id));
        Ok(attrs)
    }

    pub(super) fn local_name(&self, id: u32) -> Option<NamedAttr<'static>> {
        Some((
            carried::LOCAL_NAME,
            Attr::string(self.annotations.name(id)?),
        ))
    }

    /// Decorations as they stand in a struct type, where even an enum is a plain number.
    pub(super) fn in_struct(&mut self, list: Vec<Pending>) -> Result<Vec<Decorated>> {
        let mut decorations = Vec::new();
        for (decoration, mut operands) in list {
            let value = match Shape::of(decoration) {
                Shape::Nothing => None,
                Shape::Number => Some(Attr::i32(operands.word()? as i32)),
                _ => Some(self.decoration_value((decoration, operands))?),
            };
            decorations.push((decoration, value));
        }
        Ok(decorations)
    }
}
