//! The text of dense elements, dense arrays and the resources that hold elements.

use std::sync::Arc;

use crate::{Attr, AttrKind, Bytes, DenseStrings, Resource, Type, TypeKind, Writer};

/// How large constants are shortened. Splats never are.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ElementLimits {
    /// Above this, elements are written as one hexadecimal string.
    pub hex_above: u64,
    /// Above this, elements are left out.
    pub elide_above: u64,
    /// A resource whose text has more bytes than this is left out.
    pub resource_bytes: usize,
}

impl Default for ElementLimits {
    fn default() -> Self {
        Self {
            hex_above: 100,
            elide_above: u64::MAX,
            resource_bytes: usize::MAX,
        }
    }
}

/// What one owner keeps in the `{-# ... #-}` of a file: keys, and the text of their values.
#[derive(Clone)]
pub struct ResourceGroup {
    /// The dialect or the tool that they are for.
    pub owner: String,
    /// Each key, with the text of its value.
    pub entries: Vec<(String, String)>,
}

/// The value of an entry in the `{-# ... #-}` of a file.
enum ResourceValue<'a> {
    Text(&'a str),
    Blob(Bytes),
}

impl ResourceValue<'_> {
    fn text_length(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Blob(blob) => "\"0x\"".len() + 2 * blob.len(),
        }
    }
}

impl Writer {
    /// Writes the stand-in for the elements of a constant of type `ty`, if they are too many.
    pub(crate) fn elided(&mut self, ty: Type) -> bool {
        let is_too_large = ty
            .element_count()
            .is_some_and(|count| count > self.element_limits.elide_above);
        self.str(if is_too_large {
            "dense_resource<__elided__>"
        } else {
            ""
        });
        is_too_large
    }

    /// Writes `dense<...>`.
    pub(super) fn dense(&mut self, attr: Attr) -> &mut Self {
        if !attr.is_splat() && attr.ty().is_some_and(|ty| self.elided(ty)) {
            return self;
        }
        self.str("dense<").elements(attr, true).str(">")
    }

    /// Writes what stands between the brackets of `dense<...>`.
    pub(crate) fn elements(&mut self, attr: Attr, allow_hex: bool) -> &mut Self {
        if let Some(DenseStrings { ty, strings }) = attr.get() {
            return self.nested_lists(*ty, strings.len(), |w, index| _ = w.quoted(&strings[index]));
        }
        let AttrKind::Dense(ty, data) = *attr.kind() else {
            return self;
        };
        let bytes = &*data.read();
        let element = ty.element_or_self();
        let size = element.dense_size();
        let count = bytes.len() / size;
        if !allow_hex || count <= 1 || count as u64 <= self.element_limits.hex_above {
            return self.nested_lists(ty, count, |w, index| {
                w.element(element, &bytes[index * size..][..size])
            });
        }
        if element.bits() != Some(1) || self.old_text.is_some_and(|old| old.has_boolean_bytes()) {
            return self.hex_string(data.read());
        }
        let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
        self.hex_string(Bytes::Shared(Arc::new(bytes.chunks(8).map(pack).collect())))
    }

    /// Writes `stored` elements in the brackets that the shape of `ty` asks for. A splat has none.
    fn nested_lists(
        &mut self,
        ty: Type,
        stored: usize,
        mut write: impl FnMut(&mut Self, usize),
    ) -> &mut Self {
        let shape = if stored > 1 {
            ty.shape().unwrap_or_default()
        } else {
            &[]
        };
        // How many lists end just before element `index`.
        let boundaries = |index: usize| {
            let lengths = shape.iter().rev().scan(1, |length, &size| {
                *length *= size as usize;
                Some(*length)
            });
            lengths
                .take_while(|&length| index.is_multiple_of(length))
                .count()
        };
        let mut lists = shape.len();
        for index in 0..stored {
            self.str(if index > 0 { ", " } else { "" })
                .bytes
                .extend(std::iter::repeat_n(b'[', lists));
            write(self, index);
            lists = boundaries(index + 1);
            self.bytes.extend(std::iter::repeat_n(b']', lists));
        }
        self
    }

    fn element(&mut self, ty: Type, bytes: &[u8]) {
        match *ty.kind() {
            TypeKind::Int { bits: 1, .. } => {
                _ = self.str(if bytes == [0] { "false" } else { "true" })
            }
            TypeKind::Complex(part) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                self.str("(").element(part, real);
                self.str(",").element(part, imaginary);
                self.str(")");
            }
            _ => _ = self.number(ty, bytes),
        }
    }

    pub(super) fn dense_array(&mut self, element: Type, bytes: &[u8]) -> &mut Self {
        self.str("array<").ty(element);
        for (index, bytes) in bytes.chunks(element.dense_size()).enumerate() {
            self.str(if index == 0 { ": " } else { ", " })
                .element(element, bytes);
        }
        self.str(">")
    }

    /// Writes the name of a resource, and remembers it for [`Self::write_file_metadata`].
    pub(crate) fn resource(&mut self, resource: Resource) -> &mut Self {
        self.depends_on_context = true;
        self.resources.push(resource);
        self.keyword_or_string(resource.name().as_bytes())
    }

    /// Writes the `{-# ... #-}` that ends a file, with the resources written so far. Usually there is none.
    pub fn write_file_metadata(&mut self, external: &[ResourceGroup]) {
        let mut seen = rustc_hash::FxHashSet::default();
        let used = std::mem::take(&mut self.resources)
            .into_iter()
            .filter(|used| seen.insert(used.name().as_ptr()));
        let blob = |used: Resource| Some((used.name(), ResourceValue::Blob(used.blob()?)));
        let builtin = ("builtin", Vec::from_iter(used.filter_map(blob)));
        let external = external.iter().map(|group| {
            let entries = group.entries.iter();
            let entries = entries.map(|(key, text)| (key.as_str(), ResourceValue::Text(text)));
            (group.owner.as_str(), Vec::from_iter(entries))
        });
        let mut sections = vec![
            ("dialect_resources", vec![builtin]),
            ("external_resources", external.collect()),
        ];
        let limit = self.element_limits.resource_bytes;
        for (_, groups) in &mut sections {
            groups.retain_mut(|(_, entries)| {
                entries.retain(|(_, value)| value.text_length() <= limit);
                !entries.is_empty()
            });
        }
        sections.retain(|(_, groups)| !groups.is_empty());
        if sections.is_empty() {
            return;
        }
        self.str("\n{-#")
            .lines(1, sections, |w, (section, groups)| {
                w.str(section)
                    .str(": {")
                    .lines(2, groups, |w, (owner, entries)| {
                        w.str(owner)
                            .str(": {")
                            .lines(3, entries, |w, (key, value)| w.resource_entry(key, value))
                            .str("}")
                    })
                    .str("}")
            });
        self.str("#-}\n");
    }

    fn resource_entry(&mut self, key: &str, value: ResourceValue) -> &mut Self {
        self.keyword_or_string(key.as_bytes()).str(": ");
        match value {
            ResourceValue::Text(text) => self.str(text),
            ResourceValue::Blob(blob) => self.hex_string(blob),
        }
    }

    /// Writes each item on a line indented `depth` times, and starts the line of the closing bracket.
    fn lines<T>(
        &mut self,
        depth: usize,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            write(
                self.str(if index > 0 { ",\n" } else { "\n" })
                    .str(&"  ".repeat(depth)),
                item,
            );
        }
        self.str("\n").str(&"  ".repeat(depth - 1))
    }
}
