//! An input file: how it is encoded, and where it splits into sections.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_8};
use spv_ir::{Diagnostic, Loc, Severity, Source};

use crate::{Diagnostics, Era, Result};

/// The line that separates sections, unless another is asked for.
pub const SPLIT_MARKER: &str = "// -----";

/// MLIR text, MLIR bytecode or a SPIR-V binary, ready to be read as one [`Module`](crate::Module) or as several.
pub struct Input {
    source: Arc<Source>,
    pub(crate) content: Content,
    old_era: OnceLock<Option<Era>>,
}

pub(crate) enum Content {
    /// The text is the source.
    Text,
    Bytecode(Vec<u8>),
    Binary(Vec<u8>),
}

impl Input {
    /// Takes UTF-8 text, UTF-16 text that has a byte order mark, bytecode or a binary. Diagnostics show `name`.
    pub fn new(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        Ok(if spv_binary::is_binary(&bytes) {
            Self::binary(name, bytes)
        } else if spv_syntax::bytecode::is_bytecode(&bytes) {
            Self::with(Source::new(name, ""), Content::Bytecode(bytes))
        } else {
            Self::with(Source::from_bytes(name, decode_text(bytes)), Content::Text)
        })
    }

    /// Takes `bytes` as a SPIR-V binary, whatever they start with.
    pub fn binary(name: &str, bytes: Vec<u8>) -> Self {
        Self::with(Source::new(name, ""), Content::Binary(bytes))
    }

    fn with(source: Source, content: Content) -> Self {
        Self {
            source: Arc::new(source),
            content,
            old_era: OnceLock::new(),
        }
    }

    /// Whether it is a SPIR-V binary. Like bytecode, that has no text and is one section.
    pub fn is_binary(&self) -> bool {
        matches!(self.content, Content::Binary(_))
    }

    /// The name and the decoded text.
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// The era of its syntax, if that is a `spv.` one.
    pub fn old_era(&self) -> Option<Era> {
        *self.old_era.get_or_init(|| Era::detect(&self.source.text))
    }

    /// The era to answer it in: the one that was `asked` for, or else its own.
    pub fn era(&self, asked: Option<Era>) -> Era {
        match (asked, self.old_era()) {
            (Some(Era::V15), Some(Era::Late15)) => Era::Late15,
            (asked, own) => asked.or(own).unwrap_or(Era::V22),
        }
    }

    /// All of the input, as one section.
    pub fn whole(&self) -> Range<usize> {
        0..self.source.text.len()
    }

    /// The sections between occurrences of `marker`, and a warning for each marker that lacks its last characters.
    pub fn split(&self, marker: &str) -> (Vec<Range<usize>>, Diagnostics) {
        let text = self.source.text.as_bytes();
        let marker = marker.as_bytes();
        let stem = if marker.len() > 3 {
            &marker[..marker.len() - 2]
        } else {
            marker
        };
        let mut sections = Vec::new();
        let mut warnings = Vec::new();
        let mut start = 0;
        for found in memchr::memmem::find_iter(text, stem).take_while(|_| !marker.is_empty()) {
            if found < start {
                continue;
            }
            if let Some(rest) = text[found..].strip_prefix(marker) {
                sections.extend((found > 0).then_some(start..found));
                // A longer rule of dashes is the same marker.
                let excess = rest
                    .iter()
                    .take_while(|&&byte| byte == b'-' && marker.ends_with(b"-"))
                    .count();
                start = found + marker.len() + excess;
            } else {
                let loc = Loc::at(found + stem.len());
                warnings.push(Diagnostic::new(
                    Severity::Warning,
                    loc,
                    "near miss with file split marker",
                ));
            }
        }
        sections.push(start..text.len());
        (sections, Diagnostics::new(&self.source, warnings))
    }
}

/// The text of a file, in the encoding that its byte order mark names. Without a mark the bytes stay as they are.
pub fn decode_text(mut bytes: Vec<u8>) -> Vec<u8> {
    match Encoding::for_bom(&bytes) {
        Some((encoding, mark)) if encoding == UTF_8 => drop(bytes.drain(..mark)),
        Some((encoding, _)) => bytes = encoding.decode(&bytes).0.into_owned().into_bytes(),
        None => {}
    }
    // Lines that end in a bare carriage return would all count as one.
    if !bytes.contains(&b'\n') {
        for byte in bytes.iter_mut().filter(|byte| **byte == b'\r') {
            *byte = b'\n';
        }
    }
    bytes
}
