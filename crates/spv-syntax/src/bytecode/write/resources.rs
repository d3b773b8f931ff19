//! The two sections of resources.

use spv_ir::{Bytes, ResourceGroup};

use super::buffer::Buffer;
use super::tables::{BUILTIN, Tables};
use crate::bytecode::codes::{resource, section};
use crate::lexer::unescape;
use crate::parser::hex_bytes;

/// A blob that asks for more gets this much, since the padding takes room in the file.
const MAX_ALIGNMENT: usize = 1 << 20;

#[derive(Default)]
struct Sections {
    sizes: Buffer,
    data: Buffer,
    alignment: usize,
}

impl Sections {
    /// Lists the item whose value `write` writes, and returns the kind of.
    fn item(&mut self, key: u64, write: impl FnOnce(&mut Self) -> u8) {
        let start = self.data.len();
        let kind = write(self);
        self.sizes
            .number(key)
            .count(self.data.len() - start)
            .byte(kind);
    }

    /// `blob` has four bytes of alignment, then the data.
    fn blob(&mut self, blob: Bytes) -> u8 {
        let asked = blob
            .first_chunk()
            .map_or(0, |&bytes| u32::from_le_bytes(bytes));
        let alignment = (asked as usize).clamp(1, MAX_ALIGNMENT).next_power_of_two();
        self.alignment = self.alignment.max(alignment);
        self.data
            .count(alignment)
            .count(blob.len() - 4)
            .align(alignment)
            .share(blob, 4);
        resource::BLOB
    }

    fn literal(&mut self, tables: &mut Tables, literal: &str) -> u8 {
        if !literal.starts_with('"') {
            self.data.byte(u8::from(literal == "true"));
            return resource::BOOL;
        }
        if let Some(blob) = hex_bytes(literal).filter(|blob| blob.len() >= 4) {
            return self.blob(Bytes::Shared(blob.into()));
        }
        let text = unescape(literal.as_bytes()).into_owned();
        self.data.number(tables.strings.number(text.into()));
        resource::STRING
    }
}

/// Appends to `file` the resources that attributes have named, and the `external` ones.
pub fn write<'a>(file: &mut Buffer, tables: &mut Tables<'a>, external: &'a [ResourceGroup]) {
    let named = std::mem::take(&mut tables.resources.items);
    if named.is_empty() && external.is_empty() {
        return;
    }
    let mut sections = Sections {
        alignment: 1,
        ..Sections::default()
    };
    sections.sizes.count(external.len());
    for group in external {
        sections
            .sizes
            .number(tables.string(&group.owner))
            .count(group.entries.len());
        for (key, literal) in &group.entries {
            sections.item(tables.string(key), |sections| {
                sections.literal(tables, literal)
            });
        }
    }
    sections.sizes.number(BUILTIN).count(named.len());
    for resource in named {
        sections.item(tables.string(resource.name()), |sections| {
            match resource.blob() {
                Some(blob) => sections.blob(blob),
                None => resource::BLOB,
            }
        });
    }
    file.section(section::RESOURCE_SIZES, sections.sizes);
    file.aligned_section(section::RESOURCES, sections.data, sections.alignment);
}
