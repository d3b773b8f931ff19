//! The text of types, attributes and locations, which diagnostics need as much as the printer does.

mod aliases;
mod attrs;
mod digits;
mod elements;
mod locations;
mod numbers;
mod types;

use std::fmt;
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

pub use aliases::Aliases;
pub use digits::decimal_digits;
pub use elements::{ElementLimits, ResourceGroup};
use rustc_hash::FxHashMap;

use crate::{Attr, Bytes, EnumDef, Resource, Source, Type};

/// How an older release wrote types and attributes. Each method says whether it has written its subject.
pub trait OldText: Sync {
    /// Writes a type.
    fn write_type(&self, w: &mut Writer, ty: Type) -> bool;
    /// Writes an attribute.
    fn write_attr(&self, w: &mut Writer, attr: Attr) -> bool;
    /// Writes an entry of a dictionary.
    fn write_entry(&self, w: &mut Writer, entry: crate::NamedAttr) -> bool;

    /// Whether hexadecimal data has a byte for each boolean, and not a bit.
    fn has_boolean_bytes(&self) -> bool {
        false
    }
}

/// Text under construction. Its methods chain, and cannot fail.
#[derive(Default)]
pub struct Writer {
    /// The text so far.
    pub bytes: Vec<u8>,
    /// The names that attributes print as. Without them, everything is written in place.
    pub aliases: Option<Aliases>,
    /// What source offsets point into.
    pub source: Option<Arc<Source>>,
    /// When dense elements are elided, or written in hexadecimal.
    pub element_limits: ElementLimits,
    /// Writes locations for people, without `loc(...)` or quotes around file names.
    pub pretty_locations: bool,
    /// Spellings that take the place of today's.
    pub old_text: Option<&'static dyn OldText>,
    /// Whether the text is read only through [`Self::drain_into`], so that large constants need not be in `bytes`.
    pub is_drained: bool,
    /// Those constants, each with the place in `bytes` where its hexadecimal digits belong.
    postponed: Vec<(usize, Bytes)>,
    /// The resources written so far, with repeats.
    resources: Vec<Resource>,
    distinct_numbers: FxHashMap<u64, usize>,
    /// How many types and attributes are being written around the current one.
    depth: usize,
    /// Whether the outermost of them wrote something that another writer would write differently.
    depends_on_context: bool,
    /// The recursive types being written.
    open_types: Vec<Type>,
}

/// Longer text is rarely repeated, and would double the memory that a large constant takes.
const MAX_CACHED_BYTES: usize = 1024;

impl Writer {
    /// Text is handed on in pieces of about this size, so that it is never all in memory.
    pub const PIECE_BYTES: usize = 1 << 16;

    /// Moves the text so far to `out`.
    pub fn drain_into(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut start = 0;
        let mut hex = Vec::new();
        for (place, data) in self.postponed.drain(..) {
            out.write_all(&self.bytes[start..place])?;
            start = place;
            for piece in data.chunks(Self::PIECE_BYTES / 2) {
                hex.clear();
                digits::append_hex(&mut hex, piece);
                out.write_all(&hex)?;
            }
        }
        out.write_all(&self.bytes[start..])?;
        self.bytes.clear();
        Ok(())
    }

    /// Whether `bytes` has all the text from the offset `start` on.
    pub fn is_complete_from(&self, start: usize) -> bool {
        self.postponed
            .last()
            .is_none_or(|&(place, _)| place < start)
    }

    /// A writer for a part of the same text, unless that needs this one's aliases.
    pub fn fork(&self) -> Option<Self> {
        let Self {
            element_limits,
            pretty_locations,
            old_text,
            ..
        } = *self;
        let source = self.source.clone();
        self.aliases.is_none().then(|| Self {
            source,
            element_limits,
            pretty_locations,
            old_text,
            ..Self::default()
        })
    }

    /// Whether the text refers to something that is numbered or defined once for a whole file.
    pub fn has_file_state(&self) -> bool {
        !self.resources.is_empty() || !self.distinct_numbers.is_empty()
    }

    /// Writes `text` as it is.
    #[inline(always)]
    pub fn str(&mut self, text: &str) -> &mut Self {
        self.bytes.extend_from_slice(text.as_bytes());
        self
    }

    /// Writes the first `length` bytes of `padded`. A copy of a fixed size is a move or two instead of a call.
    #[inline(always)]
    pub fn padded<const N: usize>(&mut self, padded: &[u8; N], length: usize) -> &mut Self {
        let end = self.bytes.len() + length;
        self.bytes.extend_from_slice(padded);
        self.bytes.truncate(end);
        self
    }

    /// Writes a number in decimal.
    #[inline]
    pub fn int(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.str(itoa::Buffer::new().format(value))
    }

    /// Writes anything that has a `Display`, slowly.
    pub fn display(&mut self, value: impl fmt::Display) -> &mut Self {
        self.str(&value.to_string())
    }

    /// Writes each item, with `, ` between them.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.str(", ");
            }
            write(self, item);
        }
        self
    }

    /// Writes a string literal.
    pub fn quoted(&mut self, text: &[u8]) -> &mut Self {
        const HEX: &[u8; 16] = b"0123456789ABCDEF";
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~') & (byte != b'"') & (byte != b'\\');
        self.bytes.push(b'"');
        // Without an early exit, the loop is vectorized.
        if text.iter().fold(true, |all, &byte| all & is_plain(byte)) {
            self.bytes.extend_from_slice(text);
            return self.str("\"");
        }
        for &byte in text {
            match byte {
                b'\\' => self.bytes.extend(b"\\\\"),
                _ if is_plain(byte) => self.bytes.push(byte),
                _ => self.bytes.extend([
                    b'\\',
                    HEX[usize::from(byte >> 4)],
                    HEX[usize::from(byte & 15)],
                ]),
            }
        }
        self.str("\"")
    }

    /// Writes `text` bare if it is an identifier, and quoted otherwise.
    pub fn keyword_or_string(&mut self, text: &[u8]) -> &mut Self {
        let starts_well = text
            .first()
            .is_some_and(|&first| first.is_ascii_alphabetic() || first == b'_');
        if !starts_well
            || !text
                .iter()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(byte))
        {
            return self.quoted(text);
        }
        self.bytes.extend_from_slice(text);
        self
    }

    /// Writes `@name`, where `name` is a string attribute.
    pub fn symbol(&mut self, name: Attr) -> &mut Self {
        self.str("@")
            .keyword_or_string(name.as_bytes().unwrap_or_default())
    }

    /// Writes the name of an enum's value; for a mask, the names of its bits.
    pub fn enum_case(&mut self, def: &EnumDef, value: u32) -> &mut Self {
        if let Some(name) = (def.name)(value) {
            return self.str(name);
        }
        let names = (0..32)
            .filter(|bit| value >> bit & 1 == 1)
            .filter_map(|bit| (def.name)(1 << bit));
        for (index, name) in names.enumerate() {
            if index > 0 {
                self.str(def.separator.unwrap_or_default());
            }
            self.str(name);
        }
        self
    }

    /// Writes a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        self.cached(ty.cached_text(), |w| w.write_type(ty))
    }

    /// Writes types with commas between them.
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        self.list(types, Self::ty)
    }

    /// Writes the results of a function type: in parentheses, unless there is one and it is no function.
    pub fn result_types(
        &mut self,
        types: impl ExactSizeIterator<Item = Type> + Clone,
    ) -> &mut Self {
        match types.clone().next() {
            Some(only) if types.len() == 1 && only.signature().is_none() => self.ty(only),
            _ => self.str("(").types(types).str(")"),
        }
    }

    /// Writes `(inputs) -> results`.
    pub fn signature(
        &mut self,
        inputs: impl IntoIterator<Item = Type>,
        results: impl ExactSizeIterator<Item = Type> + Clone,
    ) -> &mut Self {
        self.str("(")
            .types(inputs)
            .str(") -> ")
            .result_types(results)
    }

    /// Writes an attribute, with its type if it has one.
    #[inline]
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        self.cached(attr.cached_text(), |w| {
            w.write_attr(attr, attrs::TypeSuffix::Always)
        })
    }

    /// Writes an attribute whose type is known from its surroundings.
    pub fn attr_without_type(&mut self, attr: Attr) -> &mut Self {
        self.write_attr(attr, attrs::TypeSuffix::Never);
        self
    }

    /// Writes `name = value`, or just the name for a unit attribute.
    pub fn named_attr(&mut self, (name, value): crate::NamedAttr) -> &mut Self {
        if self
            .old_text
            .is_some_and(|old| old.write_entry(self, (name, value)))
        {
            return self;
        }
        self.keyword_or_string(name.as_bytes());
        if value.is_unit() {
            self
        } else {
            self.str(" = ").attr(value)
        }
    }

    /// For a [`Custom`](crate::Custom) type that may contain itself: runs `write_body` unless `ty` is already open.
    pub fn unless_recursing(&mut self, ty: Type, write_body: impl FnOnce(&mut Self)) -> &mut Self {
        self.depends_on_context = true;
        if !self.open_types.contains(&ty) {
            self.open_types.push(ty);
            write_body(self);
            self.open_types.pop();
        }
        self
    }

    /// Most ops repeat the same few types and attributes, so the text of each is kept.
    #[inline]
    fn cached(&mut self, cache: &OnceLock<Box<[u8]>>, write: impl FnOnce(&mut Self)) -> &mut Self {
        if self.element_limits != ElementLimits::default() || self.old_text.is_some() {
            write(self);
            return self;
        }
        if let Some(text) = cache.get() {
            self.bytes.extend_from_slice(text);
            return self;
        }
        let start = self.bytes.len();
        let is_outermost = self.depth == 0;
        self.depends_on_context &= !is_outermost;
        self.depth += 1;
        write(self);
        self.depth -= 1;
        if is_outermost && !self.depends_on_context && self.bytes.len() - start <= MAX_CACHED_BYTES
        {
            cache.get_or_init(|| self.bytes[start..].into());
        }
        self
    }

    /// The text that `write` writes.
    pub fn text(write: impl FnOnce(&mut Self) -> &mut Self) -> String {
        String::from_utf8_lossy(&write(&mut Self::default()).bytes).into_owned()
    }
}

macro_rules! display_through_writer {
    ($($handle:ty: $method:ident),*) => {$(
        impl fmt::Display for $handle {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(&Writer::text(|w| w.$method(*self)))
            }
        }

        impl fmt::Debug for $handle {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}
display_through_writer!(Type: ty, Attr: attr);
