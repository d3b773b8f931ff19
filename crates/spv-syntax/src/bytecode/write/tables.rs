//! The tables that ops refer to. Each item is encoded when it is first met.
//!
//! The format lets any attribute or type be its text. Only those that hold data, an identity or other attributes are
//! encoded.

use std::borrow::Cow;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use spv_ir::{
    Attr, AttrKind, DenseResource, Distinct, Loc, LocKind, LocMap, OpKind, OpRef, Resource, Source,
    Type, Writer,
};

use super::WriteOptions;
use super::buffer::Buffer;
use crate::bytecode::codes::{attr, section};

/// Items with numbers, in the order of their first use.
pub struct Numbering<T> {
    pub items: Vec<T>,
    numbers: FxHashMap<T, u64>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    pub fn number(&mut self, item: T) -> u64 {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as u64 - 1
        })
    }
}

/// Encoded attributes, or types.
#[derive(Default)]
struct Entries {
    data: Buffer,
    sizes: Buffer,
    count: u64,
}

impl Entries {
    fn push(&mut self, entry: Buffer, is_encoded: bool) -> u64 {
        self.sizes.flagged(entry.len() as u64, is_encoded);
        self.data.append(entry);
        self.count += 1;
        self.count - 1
    }
}

/// The number of the builtin dialect, under which all attributes and types are listed.
pub const BUILTIN: u64 = 0;

pub struct Tables<'a> {
    options: &'a WriteOptions,
    source: &'a Source,
    pub strings: Numbering<Cow<'a, [u8]>>,
    /// Each with whether its readers know it.
    op_names: Numbering<(OpKind, bool)>,
    pub resources: Numbering<Resource>,
    attrs: Entries,
    types: Entries,
    attr_numbers: FxHashMap<Attr, u64>,
    type_numbers: FxHashMap<Type, u64>,
    loc_numbers: LocMap<Option<u32>>,
}

impl<'a> Tables<'a> {
    pub fn new(options: &'a WriteOptions, source: &'a Source) -> Self {
        Self {
            options,
            source,
            strings: Numbering::default(),
            op_names: Numbering::default(),
            resources: Numbering::default(),
            attrs: Entries::default(),
            types: Entries::default(),
            attr_numbers: FxHashMap::default(),
            type_numbers: FxHashMap::default(),
            loc_numbers: LocMap::default(),
        }
    }

    pub fn string(&mut self, text: &'a str) -> u64 {
        self.strings.number(text.as_bytes().into())
    }

    pub fn op_name(&mut self, op: OpRef) -> u64 {
        self.op_names
            .number((op.kind(), super::properties::is_known(op)))
    }

    fn text(&self, write: impl FnOnce(&mut Writer) -> &mut Writer) -> Buffer {
        let mut w = Writer::default();
        w.old_text = Some(self.options.release);
        let mut entry = Buffer::default();
        entry.bytes(&write(&mut w).bytes).byte(0);
        entry
    }

    pub fn ty(&mut self, ty: Type) -> u64 {
        if let Some(&number) = self.type_numbers.get(&ty) {
            return number;
        }
        let number = self.types.push(self.text(|w| w.ty(ty)), false);
        self.type_numbers.insert(ty, number);
        number
    }

    pub fn attr(&mut self, attr: Attr) -> u64 {
        if let AttrKind::Location(loc) = *attr.kind() {
            return self.loc(loc);
        }
        if let Some(&number) = self.attr_numbers.get(&attr) {
            return number;
        }
        let number = match self.encode(attr) {
            Some(entry) => self.attrs.push(entry, true),
            None => self.attrs.push(self.text(|w| w.attr(attr)), false),
        };
        self.attr_numbers.insert(attr, number);
        number
    }

    fn encode(&mut self, value: Attr) -> Option<Buffer> {
        let mut entry = Buffer::default();
        match *value.kind() {
            AttrKind::String(bytes, None) => {
                entry.numbers(&[attr::STRING, self.strings.number(bytes.into())])
            }
            AttrKind::Array(items) => {
                let items = Vec::from_iter(items.iter().map(|&item| self.attr(item)));
                entry.number(attr::ARRAY).list(&items)
            }
            AttrKind::Dictionary(entries) => {
                entry.number(attr::DICTIONARY).count(entries.len());
                for &(name, value) in entries {
                    entry.numbers(&[self.attr(Attr::string(name)), self.attr(value)]);
                }
                &mut entry
            }
            AttrKind::Dense(ty, data) => {
                entry.numbers(&[attr::DENSE_NUMBERS, self.ty(ty)]);
                let data = data.read();
                if ty.element_or_self().bits() == Some(1) {
                    let packed = pack_bits(&data);
                    entry.count(packed.len()).bytes(&packed)
                } else {
                    entry.count(data.len()).share(data, 0)
                }
            }
            _ if let Some(&DenseResource { ty, resource }) = value.get() => entry.numbers(&[
                attr::DENSE_RESOURCE,
                self.ty(ty),
                self.resources.number(resource),
            ]),
            _ if let Some(distinct) = value.get::<Distinct>() => {
                entry.numbers(&[attr::DISTINCT, self.attr(distinct.referenced)])
            }
            _ => return None,
        };
        Some(entry)
    }

    pub fn loc(&mut self, loc: Loc) -> u64 {
        if let Some(number) = self.loc_numbers.get(loc) {
            return number.into();
        }
        let mut entry = Buffer::default();
        match loc.kind() {
            LocKind::Unknown => entry.number(attr::UNKNOWN_LOCATION),
            LocKind::Offset(offset) => {
                let (line, column) = self.source.line_and_column(offset);
                let name = self.attr(Attr::string(&self.source.name));
                entry.numbers(&[attr::FILE_POSITION, name, line.into(), column.into()])
            }
            LocKind::File {
                name,
                line,
                column,
                end: Some((last_line, last)),
            } if self.options.has_ranges => {
                let range = [line, column, last_line, last].map(u64::from);
                entry
                    .numbers(&[attr::FILE_RANGE, self.attr(name)])
                    .list(&range)
            }
            LocKind::File {
                name, line, column, ..
            } => entry.numbers(&[
                attr::FILE_POSITION,
                self.attr(name),
                line.into(),
                column.into(),
            ]),
            LocKind::Name { name, child } => {
                entry.numbers(&[attr::NAMED_LOCATION, self.attr(name), self.loc(child)])
            }
            LocKind::CallSite { callee, caller } => {
                entry.numbers(&[attr::CALL_SITE, self.loc(callee), self.loc(caller)])
            }
            LocKind::Fused {
                locations,
                metadata,
            } => {
                let locations = Vec::from_iter(locations.iter().map(|&loc| self.loc(loc)));
                match metadata {
                    Some(metadata) => entry
                        .number(attr::FUSED_WITH_METADATA)
                        .list(&locations)
                        .number(self.attr(metadata)),
                    None => entry.number(attr::FUSED).list(&locations),
                }
            }
        };
        let number = self.attrs.push(entry, true);
        self.loc_numbers.set(loc, Some(number as u32));
        number
    }

    fn dialects(&mut self) -> Buffer {
        let mut dialects = Numbering::default();
        dialects.number("builtin");
        let mut groups = Buffer::default();
        let kinds = std::mem::take(&mut self.op_names.items);
        for &(kind, is_known) in &kinds {
            let (dialect, name) = kind.name().split_once('.').unwrap_or((kind.name(), ""));

            groups
                .number(dialects.number(dialect))
                .count(1)
                .flagged(self.string(name), is_known);
        }
        let mut section = Buffer::default();
        section.count(dialects.items.len());
        for dialect in dialects.items {
            section.flagged(self.string(dialect), false);
        }
        section.count(kinds.len()).append(groups);
        section
    }

    /// Appends their sections to `file`.
    pub fn finish(mut self, file: &mut Buffer) {
        file.section(section::DIALECTS, self.dialects());

        let mut sizes = Buffer::default();
        let mut data = Buffer::default();
        sizes.numbers(&[self.attrs.count, self.types.count]);
        for entries in [self.attrs, self.types] {
            if entries.count > 0 {
                sizes
                    .numbers(&[BUILTIN, entries.count])
                    .append(entries.sizes);
                data.append(entries.data);
            }
        }
        file.section(section::ENTRY_SIZES, sizes)
            .section(section::ENTRIES, data);

        let mut strings = Buffer::default();
        strings.count(self.strings.items.len());
        for string in self.strings.items.iter().rev() {
            strings.count(string.len() + 1);
        }
        for string in &self.strings.items {
            strings.bytes(string).byte(0);
        }
        file.section(section::STRINGS, strings);
    }
}

/// Eight booleans to a byte. A splat fills its one byte.
fn pack_bits(booleans: &[u8]) -> Vec<u8> {
    if let [splat] = booleans {
        return vec![splat.wrapping_neg()];
    }
    let pack = |eight: &[u8]| eight.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
    booleans.chunks(8).map(pack).collect()
}
