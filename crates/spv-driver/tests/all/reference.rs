//! Generates docs/passes.md and docs/ops.md from the tables, and fails if the files differ.
//! With `REFRESH_DOCS=1` it rewrites them.

use std::{env, fs};

use spv_driver::pass::{OptionDef, OptionKind, PassDef};
use spv_driver::spirv::{Instruction, Opcode};
use spv_driver::{DIALECTS, PASSES};
use spv_grammar::{Enumerant, Version};
use spv_ir::{Arity, Dialect, OpKind, Slot};

const REFRESH: &str = "REFRESH_DOCS=1 cargo test -p spv-driver reference";

fn check(path: &str, title: &str, body: &str) {
    let page = format!("# {title}\n\n<!-- Generated. To refresh: {REFRESH} -->\n\n{body}");
    let file = crate::in_repository(path);
    if env::var_os("REFRESH_DOCS").is_some() {
        fs::write(&file, &page).unwrap();
    }
    assert!(
        fs::read_to_string(file).unwrap().lines().eq(page.lines()),
        "{path} is stale; run {REFRESH}"
    );
}

fn row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    String::from_iter(
        cells
            .into_iter()
            .map(|cell| format!("| {} ", cell.as_ref().replace('|', "\\|"))),
    ) + "|\n"
}

fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    format!(
        "\n{}{}|\n{}",
        row(headings),
        "|---".repeat(headings.len()),
        String::from_iter(rows.map(row))
    )
}

fn code_list(items: impl IntoIterator<Item = impl std::fmt::Display>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| format!("`{item}`"))).join(separator)
}

fn option_row(option: &OptionDef) -> Vec<String> {
    let values = match option.kind {
        OptionKind::Flag => "switch".into(),
        OptionKind::Int => "integer".into(),
        OptionKind::Text => "text".into(),
        OptionKind::List => "list".into(),
        OptionKind::Choice(choices) => code_list(choices, ", "),
    };
    let default = code_list(Some(option.default).filter(|text| !text.is_empty()), "");
    vec![
        format!("`{}`", option.name),
        values,
        default,
        option.help.into(),
    ]
}

fn pass_section(def: &PassDef) -> String {
    let mut text = format!("\n## --{}\n\n{}.", def.name, def.summary);
    text.extend(
        def.anchor
            .map(|anchor| format!(" It runs on each `{anchor}`.")),
    );
    text.extend(
        def.aliases
            .iter()
            .map(|alias| format!(" It is also named `--{alias}`.")),
    );
    text.push('\n');
    if !def.options.is_empty() {
        text += &table(
            &["Option", "Value", "Default", "Effect"],
            def.options.iter().map(option_row),
        );
    }
    text
}

#[test]
fn passes() {
    let mut passes = Vec::from_iter(PASSES.all());
    passes.sort_by_key(|def| def.name);
    let mut text = String::from(
        "Every pass of `spv-opt`. [command-line.md](command-line.md#passes) says how to order, nest and configure them.\n",
    );
    text.extend(passes.into_iter().map(pass_section));
    check("docs/passes.md", "Passes", &text);
}

fn slot_list(slots: &[Slot]) -> String {
    let mark = |slot: &Slot| match slot.arity {
        Arity::One => "",
        Arity::Optional => "?",
        Arity::Variadic => "*",
    };
    code_list(
        slots
            .iter()
            .map(|slot| format!("{}{}", slot.name, mark(slot))),
        " ",
    )
}

fn needs(instruction: &Instruction) -> String {
    let requirement = instruction.requirement();
    let version = (requirement.version > Version::V1_0).then_some(requirement.version);
    let parts = [
        code_list(version.map(Enumerant::spelled), ""),
        code_list(
            requirement
                .capabilities
                .iter()
                .map(|capability| capability.spelled()),
            " or ",
        ),
        code_list(
            requirement
                .extensions
                .iter()
                .map(|extension| extension.spelled()),
            " or ",
        ),
    ];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("; ")
}

fn op_row(kind: OpKind) -> Vec<String> {
    let props = kind
        .props
        .iter()
        .map(|prop| format!("{}{}", prop.name, if prop.required { "" } else { "?" }));
    let rewrites = [
        kind.fold.map(|_| "fold"),
        kind.patterns.first().map(|_| "patterns"),
    ];
    let mut cells = vec![
        format!("`{kind}`"),
        slot_list(kind.operands),
        slot_list(kind.results),
        code_list(props, " "),
        Vec::from_iter(rewrites.into_iter().flatten()).join(", "),
    ];
    cells.extend(
        Instruction::of(kind)
            .filter(|instruction| instruction.opcode != Opcode::None)
            .map(needs),
    );
    cells
}

fn dialect_section(dialect: &Dialect) -> String {
    let mut ops = Vec::from_iter(dialect.all_ops());
    ops.sort_by_key(|kind| kind.name());
    let mut headings = vec!["Op", "Operands", "Results", "Properties", "Simplified by"];
    headings.extend(
        ops.iter()
            .find_map(|&kind| Instruction::of(kind))
            .map(|_| "Needs"),
    );
    format!(
        "\n## {}\n{}",
        dialect.name,
        table(&headings, ops.into_iter().map(op_row))
    )
}

#[test]
fn ops() {
    let mut text = String::from(
        "Every op that the tools read, with the names of its parts. `?` marks an optional part, and `*` any number.\n\
         A SPIR-V op needs the listed version, capability and extension, besides those of its types and attributes.\n\
         [test/ops/](../test/ops) shows each op's syntax.\n",
    );
    let with_ops = DIALECTS
        .iter()
        .filter(|dialect| dialect.all_ops().next().is_some());
    text.extend(with_ops.map(|dialect| dialect_section(dialect)));
    check("docs/ops.md", "Ops", &text);
}
