//! What `--list-passes`, `--show-dialects` and `--dump-pass-pipeline` print.

use spv_driver::pass::{OptionDef, OptionKind, Pipeline};
use spv_driver::{DIALECTS, PASSES};

const NAME_WIDTH: usize = 44;

pub fn dialects() -> String {
    format!(
        "Available Dialects: {}\n",
        Vec::from_iter(DIALECTS.iter().map(|dialect| dialect.name)).join(",")
    )
}

pub fn passes() -> String {
    let mut passes = Vec::from_iter(PASSES.all());
    passes.sort_by_key(|def| def.name);
    let row = |name: String, text: &str| format!("{name:NAME_WIDTH$} - {text}\n");
    let mut text = String::from("Passes:\n");
    for def in passes {
        text += &row(format!("  --{}", def.name), def.summary);
        text.extend(def.aliases.iter().map(|alias| {
            row(
                format!("  --{alias}"),
                &format!("The same as --{}", def.name),
            )
        }));
        text.extend(def.options.iter().map(|option| {
            row(
                format!("      {}={}", option.name, option.default),
                &help(option),
            )
        }));
    }
    text
}

fn help(option: &OptionDef) -> String {
    match option.kind {
        OptionKind::Choice(choices) => format!("{} ({})", option.help, choices.join(", ")),
        _ => option.help.into(),
    }
}

/// The pipeline with one step to a line, in a form that `--pass-pipeline` reads.
pub fn pipeline(pipeline: &Pipeline) -> String {
    let mut text = String::new();
    let mut depth = 0;
    let mut braces = 0;
    let mut steps = usize::from(!pipeline.is_empty());
    let new_line = |depth: usize| format!("\n{}", "  ".repeat(depth));
    for character in pipeline.to_string().chars() {
        braces += i32::from(character == '{') - i32::from(character == '}');
        match character {
            '(' if braces == 0 => {
                depth += 1;
                text += &format!("({}", new_line(depth));
            }
            ')' if braces == 0 => {
                depth = depth.saturating_sub(1);
                text += &format!("{})", new_line(depth));
            }
            ',' if braces == 0 => {
                steps += usize::from(depth == 1);
                text += &format!(",{}", new_line(depth));
            }
            _ => text.push(character),
        }
    }
    format!("Pass Manager with {steps} passes:\n{text}\n\n")
}
