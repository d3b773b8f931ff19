//! A module as a SPIR-V binary.

use std::io::{self, Write};

use spv_binary::SerializeOptions;
use spv_ir::{OpRef, Traits, Walk};
use spv_spirv as spirv;

use crate::{Module, Result};

/// How a binary is written.
#[derive(Clone, Default)]
pub struct BinaryOptions {
    /// Which `spirv.module` to write, if there are several: its name, that of a module around it, or its number.
    pub module: Option<String>,
    /// Writes each op's location as an `OpLine`.
    pub debug_info: bool,
    /// Writes a module that is known to be invalid, instead of failing.
    pub allow_invalid: bool,
}

impl Module {
    /// The binary of the one `spirv.module` within.
    pub fn to_words(&self) -> Result<Vec<u32>> {
        self.serialize(&BinaryOptions::default())
    }

    /// As [`Self::to_words`], with options.
    pub fn serialize(&self, options: &BinaryOptions) -> Result<Vec<u32>> {
        self.ensure_verified()?;
        let BinaryOptions {
            debug_info,
            allow_invalid,
            ..
        } = *options;
        let serialize = |module| {
            spv_binary::serialize(
                module,
                &SerializeOptions {
                    debug_info,
                    allow_invalid,
                },
            )
        };
        choose(self.op(), options.module.as_deref())
            .and_then(serialize)
            .map_err(|error| self.failure(error))
    }

    /// The binary as assembly text, in the syntax of spirv-as.
    pub fn to_assembly(&self, options: &BinaryOptions) -> Result<String> {
        spv_binary::disassemble(&words_to_bytes(&self.serialize(options)?))
            .map_err(|error| self.failure(error))
    }
}

/// The bytes of a `.spv` file.
pub fn words_to_bytes(words: &[u32]) -> Vec<u8> {
    Vec::from_iter(words.iter().map(|word| word.to_le_bytes())).into_flattened()
}

/// Writes [`words_to_bytes`] of `words`, without making a copy of them all.
pub fn write_words(words: &[u32], out: &mut dyn Write) -> io::Result<()> {
    words
        .chunks(1 << 14)
        .try_for_each(|chunk| out.write_all(&words_to_bytes(chunk)))
}

/// The names that `module` answers to, innermost first.
fn names(module: OpRef<'_>) -> impl Iterator<Item = &str> {
    [module]
        .into_iter()
        .chain(module.ancestors())
        .filter_map(|op| op.symbol_name()?.as_str())
}

fn choose<'a>(top: OpRef<'a>, wanted: Option<&str>) -> spv_ir::Result<OpRef<'a>> {
    const MAX_LISTED: usize = 20;
    let mut all = Vec::new();
    top.walk(&mut |op| {
        all.extend(op.is(spirv::Module).then_some(op));
        if op.is(spirv::Module) || op.has(Traits::FUNCTION) {
            Walk::Skip
        } else {
            Walk::Descend
        }
    });
    if all.is_empty() {
        let error = top.plain_error(format!(
            "expected a 'spirv.module' op, got '{}' without one",
            top.kind()
        ));
        return Err(error.help("compile the kernels first, as spv-opt --target=vulkan1.1 does"));
    }
    let is_wanted =
        |number: usize, module| match wanted.map(|wanted| wanted.trim_start_matches('@')) {
            // --convert-gpu-to-spirv puts this prefix before the name of a gpu.module.
            Some(wanted) => {
                wanted.parse() == Ok(number)
                    || names(module)
                        .any(|name| [name, name.trim_start_matches("__spv__")].contains(&wanted))
            }
            None => true,
        };
    let chosen = Vec::from_iter(
        all.iter()
            .enumerate()
            .filter(|&(number, &module)| is_wanted(number, module)),
    );
    let problem = match (chosen.as_slice(), wanted) {
        (&[(_, &only)], _) => return Ok(only),
        (_, Some(wanted)) => format!("{} 'spirv.module' ops match '{wanted}'", chosen.len()),
        (_, None) => format!(
            "there are {} 'spirv.module' ops, and a binary holds one",
            all.len()
        ),
    };
    let label = |(number, &module)| {
        names(module)
            .next()
            .map_or(format!("{number}"), |name| format!("{number} (@{name})"))
    };
    let labels = Vec::from_iter(all.iter().enumerate().take(MAX_LISTED).map(label)).join(", ");
    let more = if all.len() > MAX_LISTED { ", ..." } else { "" };
    Err(top.plain_error(problem).help(format!(
        "choose by name or number with --spirv-module: {labels}{more}"
    )))
}
