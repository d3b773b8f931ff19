//! Locations. Most are a source offset; those that `loc(...)` spells out are interned.

use crate::intern::{Interner, Recent, leak};
use crate::{Attr, Source};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Loc(u32);

/// What a location is. File names and names are string attributes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LocKind<'a> {
    Unknown,
    /// A byte offset into the [`Source`] of the IR.
    Offset(usize),
    /// `end` is the last line and column of a range.
    File {
        name: Attr,
        line: u32,
        column: u32,
        end: Option<(u32, u32)>,
    },
    Name {
        name: Attr,
        child: Loc,
    },
    CallSite {
        callee: Loc,
        caller: Loc,
    },
    Fused {
        locations: &'a [Loc],
        metadata: Option<Attr>,
    },
}

struct LocData {
    kind: LocKind<'static>,
    loc: Loc,
}

const INTERNED: u32 = 1 << 31;

thread_local!(static RECENT: Recent<LocData> = const { Recent::new() });
static LOCATIONS: Interner<LocData> = Interner::new(&RECENT);
static KINDS: boxcar::Vec<LocKind<'static>> = boxcar::Vec::new();

impl Loc {
    pub const UNKNOWN: Self = Self(INTERNED - 1);

    #[inline]
    pub fn at(offset: usize) -> Self {
        Self(offset as u32)
    }

    pub fn new(kind: LocKind) -> Self {
        let leak = || match kind {
            LocKind::Unknown => LocKind::Unknown,
            LocKind::Offset(offset) => LocKind::Offset(offset),
            LocKind::File { name, line, column, end } => LocKind::File { name, line, column, end },
            LocKind::Name { name, child } => LocKind::Name { name, child },
            LocKind::CallSite { callee, caller } => LocKind::CallSite { callee, caller },
            LocKind::Fused { locations, metadata } => LocKind::Fused { locations: leak(locations), metadata },
        };
        let create = || {
            let kind = leak();
            LocData { kind, loc: Self(INTERNED | KINDS.push(kind) as u32) }
        };
        match kind {
            LocKind::Unknown => Self::UNKNOWN,
            LocKind::Offset(offset) => Self::at(offset),
            _ => LOCATIONS.intern(&kind, |data| data.kind == kind, create).loc,
        }
    }

    pub fn kind(self) -> LocKind<'static> {
        match self {
            Self::UNKNOWN => LocKind::Unknown,
            Self(offset) if offset < INTERNED => LocKind::Offset(offset as usize),
            Self(index) => KINDS[(index - INTERNED) as usize],
        }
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
                LocKind::File { name, line, column, .. } => return Some((name.as_str()?, line, column)),
                LocKind::Name { child, .. } => pending.push(child),
                LocKind::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocKind::Fused { locations, .. } => pending.extend(locations.iter().rev()),
            }
        }
        None
    }
}
