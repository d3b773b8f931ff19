//! The `#map` and `#loc` names that stand for attributes in printed IR.
//!
//! The IR is written twice. The first text is thrown away: it only collects what has an alias, in order.

use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;

use super::attrs::TypeSuffix;
use crate::{Attr, AttrKind, Loc, Type, TypeKind, Writer};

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
    stem: &'static str,
    /// Tells aliases of one stem apart. Zero is not written.
    number: usize,
    /// More than that of any alias inside, so that sorting by it defines each before its uses.
    depth: usize,
    /// Whether only the locations of ops use it, so that its definition can follow them.
    is_deferred: bool,
}

/// The aliases of one printed file. A new one collects until [`Writer::name_aliases`].
#[derive(Default, Clone)]
pub struct Aliases {
    list: Vec<Alias>,
    positions: FxHashMap<Aliased, usize>,
    is_named: bool,
    is_deferring: bool,
    /// The greatest depth among the parts so far of what is being collected.
    inner_depth: usize,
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
}

impl Writer {
    /// Whether this is the first writing, whose text is thrown away.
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
        let Some(aliases) = &mut self.aliases else {
            return;
        };
        aliases.list.sort_by_key(|alias| {
            (
                alias.depth,
                !matches!(alias.target, Aliased::Type(_)),
                alias.stem,
            )
        });
        let mut counts = FxHashMap::default();
        for (position, alias) in aliases.list.iter_mut().enumerate() {
            alias.number = *counts
                .entry(alias.stem)
                .and_modify(|count| *count += 1)
                .or_default();
            aliases.positions.insert(alias.target, position);
        }
        aliases.is_named = true;
    }

    /// Writes a line for each alias that goes before the IR, or for each that goes after it.
    pub fn write_alias_definitions(&mut self, deferred: bool) {
        let list = self
            .aliases
            .as_ref()
            .map(|aliases| aliases.list.clone())
            .unwrap_or_default();
        for alias in list
            .into_iter()
            .filter(|alias| alias.is_deferred == deferred)
        {
            self.alias_name(alias).str(" = ");
            match alias.target {
                Aliased::Type(ty) => self.type_in_place(ty),
                Aliased::Attr(attr) => self.attr_in_place(attr, TypeSuffix::Always),
                Aliased::Loc(loc) => _ = self.loc_in_place(loc),
            }
            self.str("\n");
        }
    }

    fn alias_name(&mut self, alias: Alias) -> &mut Self {
        self.str(if matches!(alias.target, Aliased::Type(_)) {
            "!"
        } else {
            "#"
        })
        .str(alias.stem);
        if alias.number > 0 {
            self.int(alias.number)
        } else {
            self
        }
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
    pub(super) fn alias_or(&mut self, target: Aliased, write: impl FnOnce(&mut Self)) {
        let stem = target.stem();
        self.depends_on_context |= stem.is_some();
        match &self.aliases {
            Some(aliases) if !aliases.is_named => self.collect(target, stem, write),
            Some(aliases)
                if let Some(&position) = stem.and_then(|_| aliases.positions.get(&target)) =>
            {
                self.alias_name(aliases.list[position]);
            }
            _ => write(self),
        }
    }

    fn collect(
        &mut self,
        target: Aliased,
        stem: Option<&'static str>,
        write: impl FnOnce(&mut Self),
    ) {
        let aliases = self.aliases.get_or_insert_default();
        let position = stem.map(|stem| {
            *aliases.positions.entry(target).or_insert_with(|| {
                aliases.list.push(Alias {
                    target,
                    stem,
                    number: 0,
                    depth: 0,
                    is_deferred: true,
                });
                aliases.list.len() - 1
            })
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
        let depth = aliases.inner_depth + usize::from(aliases.inner_depth > 0 || stem.is_some());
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
