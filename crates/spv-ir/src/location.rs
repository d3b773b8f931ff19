//! Locations. Most are a source offset; those that `loc(...)` spells out are interned.

use crate::custom::Extent;
use crate::intern::{Interner, Recent, leak};
use crate::{Attr, Source};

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
}

struct LocData {
    kind: LocKind<'static>,
    loc: Loc,
}

const INTERNED: u32 = 1 << 31;

thread_local!(static RECENT: Recent<LocData> = const { Recent::new() });
static LOCATIONS: Interner<LocData> = Interner::new(&RECENT);
static KINDS: boxcar::Vec<(LocKind<'static>, Extent)> = boxcar::Vec::new();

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
        let leak = || match kind {
            LocKind::Unknown => LocKind::Unknown,
            LocKind::Offset(offset) => LocKind::Offset(offset),
            LocKind::File {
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
            LocKind::Name { name, child } => LocKind::Name { name, child },
            LocKind::CallSite { callee, caller } => LocKind::CallSite { callee, caller },
            LocKind::Fused {
                locations,
                metadata,
            } => LocKind::Fused {
                locations: leak(locations),
                metadata,
            },
        };
        let create = || {
            let kind = leak();
            LocData {
                kind,
                loc: Self(INTERNED | KINDS.push((kind, kind.extent())) as u32),
            }
        };
        match kind {
            LocKind::Unknown => Self::UNKNOWN,
            LocKind::Offset(offset) => Self::at(offset),
            _ => {
                LOCATIONS
                    .intern(&kind, |data| data.kind == kind, create)
                    .loc
            }
        }
    }

    /// What it is, for matching.
    pub fn kind(self) -> LocKind<'static> {
        match self {
            Self::UNKNOWN => LocKind::Unknown,
            Self(offset) if offset < INTERNED => LocKind::Offset(offset as usize),
            Self(index) => KINDS[(index - INTERNED) as usize].0,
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
            .map_or(Extent::LEAF, |index| KINDS[index as usize].1)
    }

    /// Why this is too large to work with, if it is. Whatever nests locations asks after each step.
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
