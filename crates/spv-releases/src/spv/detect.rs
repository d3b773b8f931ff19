//! Telling the era of a text from its tokens.

use memchr::{memchr, memmem, memrchr};

use super::names;
use crate::Era::{self, *};

impl Era {
    /// The oldest era that has all the spellings in `text`, or `None` if it has no old spelling, or a `spirv.` one.
    pub fn detect(text: &str) -> Option<Era> {
        let is_modern = |word: &str| word.trim_start_matches(['!', '#']).starts_with("spirv.");
        // Most modern files say so in their first line, which spares searching them whole.
        if words(&text[..text.floor_char_boundary(200)]).any(|word| is_modern(word.text))
            || !may_be_old(text.as_bytes())
        {
            return None;
        }
        let mut era = V11;
        let mut says_spv = false;
        let mut says_std = false;
        let mut says_func_func = false;
        for word in words(text) {
            let name = word.text.trim_start_matches(['!', '#']);
            if is_modern(name) {
                return None;
            }
            says_spv |= name.starts_with("spv.");
            says_std |= name.starts_with("std.")
                || matches!(name, "func" | "builtin.func") && names_function(word.rest);
            says_func_func |= name == "func.func";
            era = era.max(word.first_era());
        }
        // Within a `func.func`, a bare `func` is still valid.
        (says_spv || says_std && !says_func_func).then_some(era)
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$.".contains(&byte)
}

fn names_function(rest: &str) -> bool {
    ["@", "private ", "public ", "nested "]
        .iter()
        .any(|next| rest.starts_with(next))
}

/// A test at the speed of a substring search, which spares modern text the reading of every word.
fn may_be_old(text: &[u8]) -> bool {
    ["spv.", "func ", "\"std."].into_iter().any(|needle| {
        let finder = memmem::Finder::new(needle);
        let mut from = 0;
        while let Some(found) = finder.find(&text[from..]).map(|found| from + found) {
            let before = &text[..found];
            from = found + needle.len();
            if before.last().is_some_and(|&byte| is_word_byte(byte))
                && !before.ends_with(b"builtin.")
            {
                continue;
            }
            let line = &before[memrchr(b'\n', before).unwrap_or(0)..];
            if memmem::find(line, b"//").is_none_or(|comment| line[..comment].contains(&b'"')) {
                return true;
            }
            from += memchr(b'\n', &text[from..]).unwrap_or(text.len() - from);
        }
        false
    })
}

/// A keyword, the name of a type or an attribute with its sigil, or the name of an op in generic form.
struct Word<'t> {
    text: &'t str,
    is_quoted: bool,
    /// What follows, without leading spaces.
    rest: &'t str,
}

fn words(mut rest: &str) -> impl Iterator<Item = Word<'_>> {
    std::iter::from_fn(move || {
        loop {
            let bytes = rest.as_bytes();
            let length = match *bytes {
                [] => return None,
                [b'/', b'/', ..] => memchr(b'\n', bytes).unwrap_or(bytes.len()),
                [b'"', ..] => string_length(bytes),
                [first, ref more @ ..] if is_word_byte(first) || b"!#%@^".contains(&first) => {
                    1 + more.iter().take_while(|&&byte| is_word_byte(byte)).count()
                }
                _ => 1,
            };
            let token;
            (token, rest) = rest.split_at(rest.ceil_char_boundary(length));
            let is_quoted = token.starts_with('"') && rest.starts_with('(');
            if is_quoted
                || token
                    .starts_with(|first: char| first.is_ascii_alphabetic() || "!#".contains(first))
            {
                return Some(Word {
                    text: token.trim_matches('"'),
                    is_quoted,
                    rest: rest.trim_ascii_start(),
                });
            }
        }
    })
}

fn string_length(literal: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = literal.get(at).filter(|byte| !b"\"\n".contains(byte)) {
        at += if byte == b'\\' { 2 } else { 1 };
    }
    literal.len().min(at + 1)
}

impl Word<'_> {
    /// The first era in which this word could stand here.
    fn first_era(&self) -> Era {
        let is_custom = !self.is_quoted;
        match self.text {
            "#spv.storage_class" => Late15,
            "#spv.resource_limits" | "#spv.entry_point_abi" => V15,
            "gpu.thread_id" | "gpu.block_id" | "gpu.block_dim" | "gpu.grid_dim" if is_custom => V14,
            "gpu.launch_func" if is_custom => V12,
            "!spv.struct" if self.rest.starts_with("<(") => V12,
            "spv.module" if self.rest.starts_with('@') => V12,
            "func" if self.rest.starts_with("private ") => V12,
            "cmpi" | "cmpf" | "spv.ControlBarrier" | "spv.MemoryBarrier"
                if is_custom && !self.rest.starts_with('"') =>
            {
                V12
            }
            name => names::first_era(name).unwrap_or(V11),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_spelling_decides() {
        for (text, era) in [
            ("func @f() { return }", V11),
            ("\"spv.Return\"() : () -> ()", V11),
            ("func private @f(!spv.struct<(f32)>)", V12),
            ("spv.Constant 1 : i32 // func.func", V13),
            ("func @f() { arith.constant 1 : i32 }", V14),
            ("func.func @f() { spv.Return }", V15),
            ("memref<f32, #spv.storage_class<Input>>", Late15),
        ] {
            assert_eq!(Era::detect(text), Some(era), "{text}");
        }
    }

    #[test]
    fn comments_strings_and_names_are_no_evidence() {
        for text in [
            "// spv.module\n// func @f",
            "func.func @spv.f(%spv.a: i32) attributes {a = \"spv.x\"} loc(\"spv.mlir\":1:1)",
            "func.func @f() { func @g() }",
            "spirv.module attributes {spv.x}",
            "gpu.func @é() \"\\",
        ] {
            assert_eq!(Era::detect(text), None, "{text}");
        }
    }
}
