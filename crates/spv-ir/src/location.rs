//! Locations. Most are a source offset; those that `loc(...)` spells out are interned.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::custom::Extent;
use crate::intern::leak;
use crate::{Attr, Id, IdMap, Source};

/// Where something came from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Loc(u32);

/// What a location is. File names and names are string attributes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LocKind<'a> {
    /// No place.
    Unknown,
    /// A byte offset into the [`Source`] of the IR.
    Offset(usize),
    /// `end` is the last line and column of a range.
    File {
        /// The file.
        name: Attr,
        /// The line, from 1.
        line: u32,
        /// The column, from 1.
        column: u32,
        /// Where a range ends.
        end: Option<(u32, u32)>,
    },
    /// A place with a name.
    Name {
        /// The name.
        name: Attr,
        /// The place.
        child: Loc,
    },
    /// A place in a function that was inlined.
    CallSite {
        /// The place in that function.
        callee: Loc,
        /// The call.
        caller: Loc,
    },
    /// Several places at once.
    Fused {
        /// The places.
        locations: &'a [Loc],
        /// What a tool says of them.
        metadata: Option<Attr>,
    },
}

impl LocKind<'_> {
    fn extent(self) -> Extent {
        let mut extent = Extent::LEAF;
        match self {
            Self::Name { child, .. } => extent.enclose(child.extent()),
            Self::CallSite { callee, caller } => {
                for loc in [callee, caller] {
                    extent.enclose(loc.extent());
                }
            }
            Self::Fused {
                locations,
                metadata,
            } => {
                for loc in locations {
                    extent.enclose(loc.extent());
                }
                if let Some(attr) = metadata {
                    extent.enclose(attr.extent());
                }
            }
            Self::Unknown | Self::Offset(_) | Self::File { .. } => {}
        }
        extent
    }

    /// Near places of a file get near slots, so reading their locations in order seldom misses the cache.
    fn table_hash(self) -> u32 {
        // The low bits choose the slot, and the top seven tell neighbours apart.
        const SLOT_BITS: u32 = u32::MAX >> 7;
        let own = FxBuildHasher.hash_one(self) as u32;
        let Self::File {
            name,
            line,
            column,
            end,
        } = self
        else {
            return own;
        };
        let end = end.map(|(last_line, last)| (last_line.wrapping_sub(line), last / 8));
        let area = FxBuildHasher.hash_one((name, line / 16, column / 8, end)) as u32;
        area.wrapping_add(line % 16) & SLOT_BITS | own & !SLOT_BITS
    }

    fn leak(self) -> LocKind<'static> {
        match self {
            Self::Unknown => LocKind::Unknown,
            Self::Offset(offset) => LocKind::Offset(offset),
            Self::File {
                name,
                line,
                column,
                end,
            } => LocKind::File {
                name,
                line,
                column,
                end,
            },
            Self::Name { name, child } => LocKind::Name { name, child },
            Self::CallSite { callee, caller } => LocKind::CallSite { callee, caller },
            Self::Fused {
                locations,
                metadata,
            } => LocKind::Fused {
                locations: leak(locations),
                metadata,
            },
        }
    }
}

const INTERNED: u32 = 1 << 31;

/// An interned location. A file may have a place for each op, so those take least room.
#[derive(Clone, Copy)]
enum Stored {
    Place { name: Attr, line: u32, column: u32 },
    Other(&'static (LocKind<'static>, Extent)),
}

impl Stored {
    fn new(kind: LocKind) -> Self {
        match kind {
            LocKind::File {
                name,
                line,
                column,
                end: None,
            } => Self::Place { name, line, column },
            _ => Self::Other(Box::leak(Box::new((kind.leak(), kind.extent())))),
        }
    }

    #[inline]
    fn parts(self) -> (LocKind<'static>, Extent) {
        match self {
            Self::Place { name, line, column } => (
                LocKind::File {
                    name,
                    line,
                    column,
                    end: None,
                },
                Extent::LEAF,
            ),
            Self::Other(&parts) => parts,
        }
    }
}

static KINDS: boxcar::Vec<Stored> = boxcar::Vec::new();

/// The hash and the index of each of [`KINDS`]. A file may have a location for each op, so the entries are small.
static INDICES: Mutex<HashTable<(u32, u32)>> = Mutex::new(HashTable::new());

/// The index of `kind` in [`KINDS`].
#[inline]
fn intern(kind: LocKind) -> u32 {
    // The table takes bits from both ends of a hash.
    let widened = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
    let hash = kind.table_hash();
    let is_same =
        |&(other, index): &(u32, u32)| other == hash && KINDS[index as usize].parts().0 == kind;
    let mut indices = INDICES.lock().unwrap_or_else(PoisonError::into_inner);
    let entry = indices
        .entry(widened(hash), is_same, |entry| widened(entry.0))
        .or_insert_with(|| (hash, KINDS.push(Stored::new(kind)) as u32));
    entry.get().1
}

impl Loc {
    /// No place.
    pub const UNKNOWN: Self = Self(INTERNED - 1);

    /// The byte `offset` of the source.
    #[inline]
    pub fn at(offset: usize) -> Self {
        Self(offset as u32)
    }

    /// Interns `kind`.
    pub fn new(kind: LocKind) -> Self {
        match kind {
            LocKind::Unknown => Self::UNKNOWN,
            LocKind::Offset(offset) => Self::at(offset),
            _ => Self(INTERNED | intern(kind)),
        }
    }

    /// What it is, for matching.
    #[inline]
    pub fn kind(self) -> LocKind<'static> {
        match self {
            Self::UNKNOWN => LocKind::Unknown,
            Self(offset) if offset < INTERNED => LocKind::Offset(offset as usize),
            Self(index) => KINDS[(index - INTERNED) as usize].parts().0,
        }
    }

    /// The location that stands for all of `locations`. It is flat, and has no unknown or repeated ones.
    pub fn fused(locations: &[Loc], metadata: Option<Attr>) -> Self {
        let mut flat = Vec::new();
        for &loc in locations {
            match loc.kind() {
                LocKind::Unknown => {}
                LocKind::Fused {
                    locations,
                    metadata: inner,
                } if inner == metadata => flat.extend(locations),
                _ => flat.push(loc),
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        flat.retain(|&loc| seen.insert(loc));
        match (flat.as_slice(), metadata) {
            ([], None) => Self::UNKNOWN,
            ([], Some(_)) => Self::new(LocKind::Fused {
                locations: &[Self::UNKNOWN],
                metadata,
            }),
            (&[only], None) => only,
            (locations, _) => Self::new(LocKind::Fused {
                locations,
                metadata,
            }),
        }
    }

    pub(crate) fn extent(self) -> Extent {
        self.0
            .checked_sub(INTERNED)
            .map_or(Extent::LEAF, |index| KINDS[index as usize].parts().1)
    }

    /// Why this is too large to work with, if it is. Whatever nests locations asks after each step.
    #[inline]
    pub fn exceeded_limit(self) -> Option<String> {
        self.extent()
            .exceeded_limit("location", crate::limits::MAX_EXPANDED_PARTS)
    }

    /// The file, line and column that a diagnostic shows: the first ones found inside this location.
    pub fn position(self, source: &Source) -> Option<(&str, u32, u32)> {
        let mut pending = vec![self];
        while let Some(loc) = pending.pop() {
            match loc.kind() {
                LocKind::Unknown => {}
                LocKind::Offset(offset) => {
                    let (line, column) = source.line_and_column(offset);
                    return Some((&source.name, line, column));
                }
                LocKind::File {
                    name, line, column, ..
                } => return Some((name.as_str()?, line, column)),
                LocKind::Name { child, .. } => pending.push(child),
                LocKind::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocKind::Fused { locations, .. } => pending.extend(locations.iter().rev()),
            }
        }
        None
    }
}

/// An index into [`KINDS`].
#[derive(Clone, Copy)]
struct Interned(u32);

impl Id for Interned {
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A side table in which every location starts at `V::default()`.
#[derive(Default)]
pub struct LocMap<V> {
    interned: IdMap<Interned, V>,
    others: FxHashMap<Loc, V>,
}

impl<V: Copy + Default> LocMap<V> {
    /// The value of `loc`.
    #[inline]
    pub fn get(&self, loc: Loc) -> V {
        match loc.0.checked_sub(INTERNED) {
            Some(index) => self.interned.get(Interned(index)),
            None => self.others.get(&loc).copied().unwrap_or_default(),
        }
    }

    /// Stores `value`.
    #[inline]
    pub fn set(&mut self, loc: Loc, value: V) {
        match loc.0.checked_sub(INTERNED) {
            Some(index) => _ = self.interned.set(Interned(index), value),
            None => _ = self.others.insert(loc, value),
        }
    }
}
