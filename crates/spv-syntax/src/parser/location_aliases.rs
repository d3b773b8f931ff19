//! The aliases of locations, of which a file may have one for each op. Names are given without their `#`.

use rustc_hash::FxHashMap;
use spv_ir::Loc;

use crate::lexer::small_number;

#[derive(Clone, Copy, Default)]
enum Alias {
    #[default]
    Unmet,
    /// Not defined yet, and first used at this offset.
    Awaited(u32),
    Defined(Loc),
}

#[derive(Default)]
pub(super) struct LocationAliases<'s> {
    /// Printers call them `loc1`, `loc2` and so on, which needs no hashing.
    numbered: Vec<Alias>,
    /// A number from here on counts as any other name, so that a short text cannot ask for a long table.
    number_limit: usize,
    named: FxHashMap<&'s str, Alias>,
    /// Whether any was used before its definition.
    pub were_awaited: bool,
}

/// An index into [`LocationAliases::numbered`].
#[derive(Clone, Copy)]
pub(super) struct Number(usize);

impl<'s> LocationAliases<'s> {
    /// None yet, for a text of this many bytes.
    pub fn new(length: usize) -> Self {
        Self {
            number_limit: length / 8,
            ..Self::default()
        }
    }

    /// The number of the name that `text` starts with, and what follows its digits.
    #[inline(always)]
    pub fn number<'t>(&self, text: &'t [u8]) -> Option<(Number, &'t [u8])> {
        let digits = text.strip_prefix(b"loc")?;
        let (number, length) = small_number(digits)?;
        ((number as usize) < self.number_limit)
            .then(|| (Number(number as usize), &digits[length..]))
    }

    #[inline(always)]
    fn numbered_mut(&mut self, Number(number): Number) -> &mut Alias {
        if number >= self.numbered.len() {
            self.numbered.resize(number + 1024, Alias::Unmet);
        }
        &mut self.numbered[number]
    }

    fn alias_mut(&mut self, name: &'s str) -> &mut Alias {
        match self.number(name.as_bytes()) {
            Some((number, [])) => self.numbered_mut(number),
            _ => self.named.entry(name).or_default(),
        }
    }

    /// The location that `name` is defined as.
    pub fn get(&self, name: &str) -> Option<Loc> {
        match self.number(name.as_bytes()) {
            Some((number, [])) => self.get_numbered(number),
            _ => self.named.get(name)?.definition(),
        }
    }

    #[inline(always)]
    pub fn get_numbered(&self, Number(number): Number) -> Option<Loc> {
        self.numbered.get(number)?.definition()
    }

    pub fn define(&mut self, name: &'s str, loc: Loc) {
        *self.alias_mut(name) = Alias::Defined(loc);
    }

    #[inline(always)]
    pub fn define_numbered(&mut self, number: Number, loc: Loc) {
        *self.numbered_mut(number) = Alias::Defined(loc);
    }

    /// The location for a use of `name` whose `#` is at `offset`. Until it is defined, that place stands in for it.
    pub fn refer(&mut self, name: &'s str, offset: usize) -> Loc {
        let loc = self.alias_mut(name).refer(offset);
        self.or_stand_in(loc, offset)
    }

    #[inline(always)]
    pub fn refer_numbered(&mut self, number: Number, offset: usize) -> Loc {
        let loc = self.numbered_mut(number).refer(offset);
        self.or_stand_in(loc, offset)
    }

    #[inline(always)]
    fn or_stand_in(&mut self, loc: Option<Loc>, offset: usize) -> Loc {
        self.were_awaited |= loc.is_none();
        loc.unwrap_or(Loc::at(offset))
    }

    /// The offset of the first use of one that has no definition.
    pub fn first_undefined(&self) -> Option<usize> {
        let first_use = |alias: &Alias| match *alias {
            Alias::Awaited(offset) => Some(offset as usize),
            _ => None,
        };
        let all = self.numbered.iter().chain(self.named.values());
        all.filter_map(first_use).min()
    }
}

impl Alias {
    #[inline(always)]
    fn definition(self) -> Option<Loc> {
        match self {
            Self::Defined(loc) => Some(loc),
            _ => None,
        }
    }

    #[inline(always)]
    fn refer(&mut self, offset: usize) -> Option<Loc> {
        if let Self::Unmet = self {
            *self = Self::Awaited(offset as u32);
        }
        self.definition()
    }
}
