//! A binary and its reflection as a header for C and C++.

use std::collections::BTreeSet;
use std::io::{self, Write};

use crate::{Argument, ArgumentType, EntryPoint, Place, Reflection};

const WORDS_PER_LINE: usize = 8;

/// Writes `words` as the array `NAME_spirv`, and macros that say how to call each kernel of `reflection`.
pub fn write_c_header(
    name: &str,
    words: &[u32],
    reflection: Option<&Reflection>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let name = match identifier(name) {
        name if name.starts_with(|c: char| c.is_ascii_alphabetic()) => name,
        name => identifier(&format!("kernel_{name}")),
    };
    let prefix = name.to_ascii_uppercase();
    writeln!(out, "/* Written by spv-opt. */")?;
    writeln!(out, "#ifndef {prefix}_SPIRV_H\n#define {prefix}_SPIRV_H\n")?;
    writeln!(out, "#include <stdint.h>\n")?;

    let mut taken = BTreeSet::new();
    for entry in reflection.iter().flat_map(|it| &it.entry_points) {
        let plain = identifier(&format!("{prefix}_{}", entry.name)).to_ascii_uppercase();
        let numbered = (taken.len()..).map(|number| format!("{plain}_{number}"));
        let mut candidates = std::iter::once(plain.clone()).chain(numbered);
        let unique = candidates.find(|it| taken.insert(it.clone()));
        let unique = unique.expect("the numbers do not run out");
        for (suffix, value) in macros(entry) {
            writeln!(out, "#define {unique}_{suffix} {value}")?;
        }
        writeln!(out)?;
    }

    writeln!(
        out,
        "static const uint32_t {name}_spirv[{}] = {{",
        words.len()
    )?;
    for line in words.chunks(WORDS_PER_LINE) {
        write!(out, " ")?;
        line.iter()
            .try_for_each(|word| write!(out, " {word:#010x},"))?;
        writeln!(out)?;
    }
    writeln!(out, "}};\n\n#endif")
}

/// The runs of letters and digits in `name`, joined by underscores.
fn identifier(name: &str) -> String {
    let runs = name.split(|c: char| !c.is_ascii_alphanumeric());
    Vec::from_iter(runs.filter(|run| !run.is_empty())).join("_")
}

fn string_literal(text: &str) -> String {
    // An octal escape ends after three digits, whatever follows.
    let escape = |byte: u8| match byte {
        b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'.' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(escape)))
}

/// The ends of the names of a kernel's macros, and their values.
fn macros(entry: &EntryPoint) -> Vec<(String, String)> {
    let mut macros = vec![("NAME".into(), string_literal(&entry.name))];
    let mut define = |name: &str, number: u32| macros.push((name.into(), number.to_string()));
    for (axis, size) in ["BLOCK_X", "BLOCK_Y", "BLOCK_Z"]
        .into_iter()
        .zip(entry.block_size)
    {
        define(axis, size);
    }
    if let Some(size) = entry.subgroup_size.filter(|_| entry.native_subgroups) {
        define("SUBGROUP_SIZE", size);
    }
    if let Some(block) = entry.scalar_block {
        define("SCALARS_SIZE", block.size);
        if let Some(at) = block.binding {
            define("SCALARS_BINDING", at.binding);
        }
    }
    for (index, argument) in entry.arguments.iter().enumerate() {
        for (piece, &place) in pieces(argument).iter().zip(&argument.places) {
            let (kind, number) = match place {
                Place::Descriptor(at) => ("BINDING", at.binding),
                Place::Slot { offset } => ("OFFSET", offset),
                Place::Parameter { parameter } => ("PARAMETER", parameter),
            };
            define(&format!("ARG{index}_{piece}{kind}"), number);
        }
    }
    macros
}

/// What tells the pieces of `argument` apart, in the order of its places.
fn pieces(argument: &Argument) -> Vec<String> {
    let dynamic = |name: &'static str, numbers: &[Option<i64>]| {
        let unknown = (0..numbers.len()).filter(|&at| numbers[at].is_none());
        Vec::from_iter(unknown.map(|at| format!("{name}{at}_")))
    };
    match &argument.ty {
        ArgumentType::Scalar(element) if element.lanes == 1 => vec![String::new()],
        ArgumentType::Scalar(element) => (0..element.lanes)
            .map(|lane| format!("LANE{lane}_"))
            .collect(),
        ArgumentType::Buffer(buffer) => [
            vec![String::new()],
            Vec::from_iter(buffer.offset.is_none().then(|| "START_".into())),
            dynamic("SIZE", &buffer.shape),
            dynamic("STRIDE", &buffer.strides),
        ]
        .concat(),
    }
}
