//! The `#map` and `#loc` names that stand for attributes in printed IR.
//!
//! The IR is written twice. The first text is thrown away: it only collects what has an alias, in order.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;

use super::attrs::TypeSuffix;
use crate::{Attr, AttrKind, Loc, LocMap, Type, TypeKind, Writer};

static ANY_INTERNED: AtomicBool = AtomicBool::new(false);

/// Something that may print as an alias.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Aliased {
    Type(Type),
    Attr(Attr),
    Loc(Loc),
}

impl From<Attr> for Aliased {
    fn from(attr: Attr) -> Self {
        if let AttrKind::Location(loc) = *attr.kind() {
            Self::Loc(loc)
        } else {
            Self::Attr(attr)
        }
    }
}

impl Aliased {
    #[inline]
    fn stem(self) -> Option<&'static str> {
        match self {
            Self::Type(ty) => ty.kind().alias(),
            Self::Attr(attr) => attr.kind().alias(),
            Self::Loc(_) => Some("loc"),
        }
    }
}

impl TypeKind<'_> {
    pub(crate) fn alias(&self) -> Option<&'static str> {
        const LONGEST_INLINE_TUPLE: usize = 16;
        match self {
            Self::Tuple(types) if types.len() > LONGEST_INLINE_TUPLE => Some("tuple"),
            Self::Custom(custom) => custom.alias(),
            _ => None,
        }
    }
}

impl AttrKind<'_> {
    pub(crate) fn alias(&self) -> Option<&'static str> {
        match self {
            Self::Location(_) => Some("loc"),
            Self::Custom(custom) => custom.alias(),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
struct Alias {
    target: Aliased,
    /// Tells aliases of one stem apart. Zero is not written.
    number: u32,
    /// More than that of any alias inside, so that sorting by it defines each before its uses.
    depth: u16,
    /// Whether only the locations of ops use it, so that its definition can follow them.
    is_deferred: bool,
}

/// The aliases of one printed file. A new one collects until [`Writer::name_aliases`].
#[derive(Default)]
pub struct Aliases {
    /// In the order in which they were met.
    list: Vec<Alias>,
    /// Where in `list` each location is, and each other target.
    loc_positions: LocMap<Option<u32>>,
    positions: FxHashMap<Aliased, u32>,
    /// Once they are named, the positions in the order of the definitions.
    order: Vec<u32>,
    is_named: bool,
    is_deferring: bool,
    /// The greatest depth among the parts so far of what is being collected.
    inner_depth: u16,
}

impl Aliases {
    /// Whether anything that prints as an alias was ever made. Locations of ops do not count.
    pub fn may_be_needed() -> bool {
        ANY_INTERNED.load(Ordering::Relaxed)
    }

    /// Called for each new type and attribute, with the stem of its alias.
    pub(crate) fn notice(stem: Option<&str>) {
        if stem.is_some() {
            ANY_INTERNED.store(true, Ordering::Relaxed);
        }
    }

    /// The number in the name of `loc`, as in `#loc12`.
    #[inline]
    pub fn loc_number(&self, loc: Loc) -> Option<u32> {
        Some(self.list[self.position(Aliased::Loc(loc))?].number)
    }

    #[inline]
    fn position(&self, target: Aliased) -> Option<usize> {
        let position = match target {
            Aliased::Loc(loc) => self.loc_positions.get(loc),
            _ => self.positions.get(&target).copied(),
        };
        position.map(|position| position as usize)
    }

    #[inline]
    fn add(&mut self, target: Aliased) -> usize {
        let position = self.list.len() as u32;
        self.list.push(Alias {
            target,
            number: 0,
            depth: 0,
            is_deferred: true,
        });
        match target {
            Aliased::Loc(loc) => self.loc_positions.set(loc, Some(position)),
            _ => _ = self.positions.insert(target, position),
        }
        position as usize
    }

    /// Orders them by depth, with types first, then by stem, and numbers those of each stem in that order.
    fn name(&mut self) {
        let rank = |alias: &Alias| {
            let is_attr = !matches!(alias.target, Aliased::Type(_));
            (alias.depth, is_attr, alias.target.stem())
        };
        let mut groups = BTreeMap::<_, Vec<u32>>::new();
        let mut positions = 0..;
        for run in self.list.chunk_by(|a, b| rank(a) == rank(b)) {
            let group = groups.entry(rank(&run[0])).or_default();
            group.extend(positions.by_ref().take(run.len()));
        }
        let mut counts = FxHashMap::<_, u32>::default();
        for ((.., stem), group) in groups {
            let count = counts.entry(stem).or_default();
            for &position in &group {
                self.list[position as usize].number = *count;
                *count += 1;
            }
            self.order.extend(group);
        }
        self.is_named = true;
    }
}

impl Writer {
    /// Whether this is the first writing, whose text is thrown away.
    #[inline]
    pub fn is_collecting_aliases(&self) -> bool {
        self.aliases
            .as_ref()
            .is_some_and(|aliases| !aliases.is_named)
    }

    /// Ends the collecting, and drops the text written so far.
    pub fn name_aliases(&mut self) {
        self.bytes.clear();
        self.resources.clear();
        self.distinct_numbers.clear();
        if let Some(aliases) = &mut self.aliases {
            aliases.name();
        }
    }

    /// Writes a line for each alias that goes before the IR, or for each that goes after it. Most of a long text goes
    /// to `out` on the way.
    pub fn write_alias_definitions(
        &mut self,
        deferred: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let nth = |w: &Self, index: usize| {
            let aliases = w.aliases.as_ref()?;
            Some(aliases.list[*aliases.order.get(index)? as usize])
        };
        for index in 0.. {
            let Some(alias) = nth(self, index) else { break };
            if alias.is_deferred != deferred {
                continue;
            }
            self.alias_name(alias).str(" = ");
            match alias.target {
                Aliased::Type(ty) => self.type_in_place(ty),
                Aliased::Attr(attr) => self.attr_in_place(attr, TypeSuffix::Always),
                Aliased::Loc(loc) => _ = self.loc_in_place(loc),
            }
            self.str("\n");
            if self.bytes.len() >= Self::PIECE_BYTES {
                self.drain_into(out)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn alias_name(&mut self, alias: Alias) -> &mut Self {
        let stem = alias.target.stem().unwrap_or_default();
        match alias.target {
            Aliased::Type(_) => self.str("!").str(stem),
            Aliased::Attr(_) => self.str("#").str(stem),
            Aliased::Loc(_) => self.str("#loc"),
        };
        if alias.number > 0 {
            self.decimal(alias.number);
        }
        self
    }

    pub(super) fn deferring_aliases(&mut self, write: impl FnOnce(&mut Self)) -> &mut Self {
        if let Some(aliases) = &mut self.aliases {
            aliases.is_deferring = true;
        }
        write(self);
        if let Some(aliases) = &mut self.aliases {
            aliases.is_deferring = false;
        }
        self
    }

    /// Writes the alias of `target` if it has one, and calls `write` otherwise.
    #[inline]
    pub(super) fn alias_or(&mut self, target: Aliased, write: impl FnOnce(&mut Self)) {
        let stem = target.stem();
        self.depends_on_context |= stem.is_some();
        match &self.aliases {
            Some(aliases) if !aliases.is_named => self.collect(target, stem.is_some(), write),
            Some(aliases) if let Some(position) = stem.and_then(|_| aliases.position(target)) => {
                self.alias_name(aliases.list[position]);
            }
            _ => write(self),
        }
    }

    #[inline]
    fn collect(&mut self, target: Aliased, has_alias: bool, write: impl FnOnce(&mut Self)) {
        let aliases = self.aliases.get_or_insert_default();
        let position = has_alias.then(|| {
            aliases
                .position(target)
                .unwrap_or_else(|| aliases.add(target))
        });
        if let Some(alias) = position.map(|position| &mut aliases.list[position]) {
            // A deferred alias is visited again when it is needed earlier, since its parts then are too.
            if alias.depth > 0 && (aliases.is_deferring || !alias.is_deferred) {
                aliases.inner_depth = aliases.inner_depth.max(alias.depth);
                return;
            }
            alias.is_deferred = aliases.is_deferring;
        }
        let outer_depth = std::mem::take(&mut aliases.inner_depth);
        write(self);
        let aliases = self.aliases.get_or_insert_default();
        let depth = aliases.inner_depth + u16::from(aliases.inner_depth > 0 || has_alias);
        if let Some(position) = position {
            aliases.list[position].depth = depth;
        }
        aliases.inner_depth = outer_depth.max(depth);
    }

    /// Writes the number of the distinct attribute `id`. They are numbered as they are first written.
    pub(crate) fn distinct_number(&mut self, id: u64) -> &mut Self {
        self.depends_on_context = true;
        let next = self.distinct_numbers.len();
        let number = *self.distinct_numbers.entry(id).or_insert(next);
        self.int(number)
    }
}
