//! Reading bytecode: the sections, and the tables that ops refer to.
//!
//! Any bytes give IR or an error with an offset. Every count is checked against the bytes that are left before it
//! sizes anything, and attributes and types keep the invariants and the limits that the parser gives them.

mod affine;
mod attrs;
mod cursor;
mod ops;
mod properties;
mod resources;
mod types;

use std::ops::Range;

use rustc_hash::FxHashMap;
use spv_ir::limits::MAX_NESTING;
use spv_ir::{Attr, AttrKind, Ir, Loc, Op, Part, Resource, Result, Type};

use super::MAGIC;
use super::codes::{section, version};
use crate::parser::{in_module, parse_fragment};
use crate::{ParseOptions, Parser, Release};
use cursor::Cursor;

/// An attribute or a type, which is decoded at its first use.
struct Entry<T> {
    /// Where it lies in the file.
    offsets: Range<usize>,
    dialect: u32,
    is_text: bool,
    value: Option<T>,
}

/// An [`Entry`] as the file has it.
struct Encoded<'b> {
    dialect: &'b str,
    data: Cursor<'b>,
    is_text: bool,
}

/// What the entry of an attribute holds. Most are locations, which need no attribute made of them.
#[derive(Clone, Copy)]
enum AttrOrLoc {
    Attr(Attr),
    Loc(Loc),
}

impl From<Attr> for AttrOrLoc {
    fn from(attr: Attr) -> Self {
        match *attr.kind() {
            AttrKind::Location(loc) => Self::Loc(loc),
            _ => Self::Attr(attr),
        }
    }
}

impl AttrOrLoc {
    fn exceeded_limit(self) -> Option<String> {
        match self {
            Self::Attr(attr) => Part::Attr(attr).exceeded_limit(),
            Self::Loc(loc) => loc.exceeded_limit(),
        }
    }
}

struct Reader<'a, 'b> {
    ir: &'a mut Ir,
    options: &'a ParseOptions,
    release: &'a dyn Release,
    version: u64,
    strings: Vec<&'b [u8]>,
    dialects: Vec<&'b str>,
    op_names: Vec<ops::OpName<'b>>,
    /// The section that the entries lie in.
    entry_data: Cursor<'b>,
    attrs: Vec<Entry<AttrOrLoc>>,
    types: Vec<Entry<Type>>,
    resources: Vec<Resource>,
    /// The records of properties, and what each gave for each op name that has used it.
    records: Vec<Cursor<'b>>,
    decoded_records: FxHashMap<(u64, u64), Attr>,
    /// An op that was made of each description, as the model for the next.
    models: FxHashMap<ops::Description, Op>,
    values: ops::Values,
    depth: usize,
}

/// What the tool that wrote `bytes` calls itself, such as `MLIR22.1.0`.
pub fn producer(bytes: &[u8]) -> Option<&str> {
    let (_, producer) = header(&mut Cursor::new(bytes, Loc::UNKNOWN)).ok()?;
    str::from_utf8(producer).ok()
}

fn header<'b>(file: &mut Cursor<'b>) -> Result<(u64, &'b [u8])> {
    let magic = file.bytes(MAGIC.len() as u64)?;
    file.require(magic == MAGIC, "expected the magic number")?;
    let version = file.number()?;
    file.require(
        version <= version::NEWEST,
        format_args!(
            "the format has version {version}, and the newest known is {}",
            version::NEWEST
        ),
    )?;
    Ok((version, file.terminated()?))
}

/// Reads the bytecode that `release` wrote, and returns the top-level op, which is not verified yet.
pub fn read(
    ir: &mut Ir,
    bytes: &[u8],
    release: &dyn Release,
    options: &ParseOptions,
) -> Result<Op> {
    in_module(ir, options, |ir, module| {
        let mut file = Cursor::new(bytes, ir.op(module).loc());
        let (version, _) = header(&mut file)?;
        let mut sections = [None; section::COUNT];
        while !file.is_empty() {
            let start = file;
            let (id, content) = file.section()?;
            match sections.get_mut(usize::from(id)) {
                Some(place @ None) => *place = Some(content),
                Some(_) => return Err(start.error(format_args!("section {id} occurs twice"))),
                None => return Err(start.error(format_args!("section {id} is unknown"))),
            }
        }
        let optional = |id: u8| sections[usize::from(id)].unwrap_or(file.emptied());
        let required = |id: u8| {
            sections[usize::from(id)]
                .ok_or_else(|| file.error(format_args!("section {id} is missing")))
        };

        let mut ops = required(section::IR)?;
        let mut reader = Reader {
            ir,
            options,
            release,
            version,
            strings: strings(required(section::STRINGS)?)?,
            dialects: Vec::new(),
            op_names: Vec::new(),
            entry_data: file.emptied(),
            attrs: Vec::new(),
            types: Vec::new(),
            resources: Vec::new(),
            records: Vec::new(),
            decoded_records: FxHashMap::default(),
            models: FxHashMap::default(),
            values: ops::Values::new(ops.rest().len()),
            depth: 0,
        };
        reader.read_dialects(required(section::DIALECTS)?)?;
        reader.read_entries(required(section::ENTRY_SIZES)?, required(section::ENTRIES)?)?;
        reader.read_resources(
            optional(section::RESOURCE_SIZES),
            optional(section::RESOURCES),
        )?;
        let mut records = optional(section::PROPERTIES);
        if !records.is_empty() {
            reader.records = records.list(Cursor::blob)?;
        }
        reader.top_level(&mut ops)?;
        ops.expect_end("the ops")
    })
}

/// The lengths come last first, and count the zero that ends each string.
fn strings(mut section: Cursor<'_>) -> Result<Vec<&[u8]>> {
    let lengths = section.list(Cursor::number)?;
    let mut strings = Vec::with_capacity(lengths.len());
    for length in lengths.into_iter().rev() {
        let string = section.bytes(length)?.strip_suffix(&[0]);
        strings.push(string.ok_or_else(|| section.error("a string has no end"))?);
    }
    section.expect_end("the strings")?;
    Ok(strings)
}

impl<'b> Reader<'_, 'b> {
    fn string(&self, data: &mut Cursor<'b>) -> Result<&'b [u8]> {
        data.item(&self.strings, "string")
    }

    fn name(&self, data: &Cursor<'b>, number: u64) -> Result<&'b str> {
        data.text(data.pick(&self.strings, number, "string")?)
    }

    fn read_dialects(&mut self, mut section: Cursor<'b>) -> Result {
        for _ in 0..section.count()? {
            let (name, has_version) =
                section.flagged_if(self.version >= version::DIALECT_VERSIONS)?;
            self.dialects.push(self.name(&section, name)?);
            // No dialect of ours has versions.
            if has_version == Some(true) {
                section.section()?;
            }
        }
        if self.version >= version::OPTIONAL_ARGUMENT_LOCATIONS {
            let _op_name_count = section.number()?;
        }
        while !section.is_empty() {
            let dialect = section.item(&self.dialects, "dialect")?;
            for _ in 0..section.count()? {
                let (name, was_registered) =
                    section.flagged_if(self.version >= version::PROPERTIES)?;
                let name = self.name(&section, name)?;
                self.op_names
                    .push(ops::OpName::new(dialect, name, was_registered));
            }
        }
        Ok(())
    }

    fn read_entries(&mut self, mut sizes: Cursor<'b>, mut data: Cursor<'b>) -> Result {
        self.entry_data = data;
        let attr_count = sizes.count()?;
        let type_count = sizes.count()?;
        self.attrs = self.entries(attr_count, &mut sizes, &mut data)?;
        self.types = self.entries(type_count, &mut sizes, &mut data)?;
        sizes.expect_end("the sizes of attributes and types")
    }

    fn entries<T>(
        &self,
        count: usize,
        sizes: &mut Cursor<'b>,
        data: &mut Cursor<'b>,
    ) -> Result<Vec<Entry<T>>> {
        let mut entries = Vec::new();
        while entries.len() < count {
            let dialect = sizes.number()?;
            sizes.pick(&self.dialects, dialect, "dialect")?;
            for _ in 0..sizes.count()? {
                let (size, is_encoded) = sizes.flagged()?;
                let start = data.offset();
                data.bytes(size)?;
                entries.push(Entry {
                    offsets: start..data.offset(),
                    dialect: dialect as u32,
                    is_text: !is_encoded,
                    value: None,
                });
            }
        }
        Ok(entries)
    }

    /// Runs `read` one level deeper. That also ends any cycle among the entries.
    fn nested<T>(
        &mut self,
        at: Cursor<'b>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        at.require(
            self.depth < MAX_NESTING,
            format_args!("input nests deeper than the limit of {MAX_NESTING} levels"),
        )?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn open<T>(&self, entry: &Entry<T>) -> Encoded<'b> {
        Encoded {
            dialect: self.dialects[entry.dialect as usize],
            data: self.entry_data.slice(entry.offsets.clone()),
            is_text: entry.is_text,
        }
    }

    #[inline(never)]
    fn decode<T: Copy>(
        &mut self,
        entry: Encoded<'b>,
        parse: fn(&mut Parser) -> Result<T>,
        builtin: fn(&mut Self, &mut Cursor<'b>) -> Result<T>,
        exceeded_limit: fn(T) -> Option<String>,
    ) -> Result<T> {
        let start = entry.data;
        let mut data = entry.data;
        let value = if entry.is_text {
            parse_fragment(self.ir, data.terminated()?, self.options, parse)
                .map_err(|error| start.error(&error.first().message))?
        } else {
            start.require(
                entry.dialect == "builtin",
                format_args!("the '{}' dialect has an encoding of its own, which is not supported; have the writer print text", entry.dialect),
            )?;
            self.nested(start, |reader| builtin(reader, &mut data))?
        };
        data.expect_end("an attribute or a type")?;
        match exceeded_limit(value) {
            Some(message) => Err(start.error(message)),
            None => Ok(value),
        }
    }

    #[inline]
    fn attr_or_loc(&mut self, at: &Cursor<'b>, number: u64) -> Result<AttrOrLoc> {
        let entry = at.pick(&self.attrs, number, "attribute")?;
        if let Some(value) = entry.value {
            return Ok(value);
        }
        let parse = |p: &mut Parser| p.attr().map(AttrOrLoc::from);
        let entry = self.open(entry);
        let value = self.decode(entry, parse, Self::builtin_attr, AttrOrLoc::exceeded_limit)?;
        self.attrs[number as usize].value = Some(value);
        Ok(value)
    }

    fn numbered_attr(&mut self, at: &Cursor<'b>, number: u64) -> Result<Attr> {
        Ok(match self.attr_or_loc(at, number)? {
            AttrOrLoc::Attr(attr) => attr,
            AttrOrLoc::Loc(loc) => Attr::new(AttrKind::Location(loc)),
        })
    }

    #[inline]
    fn numbered_type(&mut self, at: &Cursor<'b>, number: u64) -> Result<Type> {
        let entry = at.pick(&self.types, number, "type")?;
        if let Some(ty) = entry.value {
            return Ok(ty);
        }
        let exceeded_limit = |ty| Part::Type(ty).exceeded_limit();
        let ty = self.decode(
            self.open(entry),
            |p| p.ty(),
            Self::builtin_type,
            exceeded_limit,
        )?;
        self.types[number as usize].value = Some(ty);
        Ok(ty)
    }

    fn attr(&mut self, data: &mut Cursor<'b>) -> Result<Attr> {
        let number = data.number()?;
        self.numbered_attr(data, number)
    }

    fn ty(&mut self, data: &mut Cursor<'b>) -> Result<Type> {
        let number = data.number()?;
        self.numbered_type(data, number)
    }

    fn dictionary(&mut self, data: &mut Cursor<'b>) -> Result<Attr> {
        let attr = self.attr(data)?;
        data.require(attr.as_dictionary().is_some(), "expected a dictionary")?;
        Ok(attr)
    }
}
