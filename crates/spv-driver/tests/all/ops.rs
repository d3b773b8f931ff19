//! Every registered op has an example under test/ops/, which survives the trip through generic form.

use std::collections::HashSet;
use std::fs;

use spv_driver::{DIALECTS, Input, Module, PrintOptions, ReadOptions, SPLIT_MARKER};
use spv_ir::OpKind;
use spv_syntax::format::Format;
use spv_syntax::print_to_string;

fn registered_ops() -> impl Iterator<Item = OpKind> {
    DIALECTS.iter().flat_map(|dialect| dialect.all_ops())
}

fn read_sections(name: &str, text: Vec<u8>) -> Vec<Module> {
    let mut options = ReadOptions::default();
    options.parse.allow_unregistered = true;
    let input = Input::new(name, text).unwrap();
    input
        .split(SPLIT_MARKER)
        .0
        .into_iter()
        .map(|section| Module::read(&input, section, &options).unwrap())
        .collect()
}

fn examples() -> Vec<Module> {
    let files = fs::read_dir(crate::in_repository("test/ops")).unwrap();
    let paths = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "mlir"));
    paths
        .flat_map(|path| read_sections(&path.to_string_lossy(), fs::read(&path).unwrap()))
        .collect()
}

#[test]
fn every_op_has_an_example() {
    let mut shown = HashSet::new();
    for module in examples() {
        module.op().for_each(|op| shown.extend([op.kind()]));
    }
    let missing = Vec::from_iter(registered_ops().filter(|kind| !shown.contains(kind)));
    assert!(
        missing.is_empty(),
        "test/ops/ has no example of {missing:?}"
    );
}

#[test]
fn examples_read_back_from_both_forms() {
    for module in examples() {
        module.verify_roundtrip().unwrap();
        let mut generic = Vec::new();
        module
            .write_text(
                &PrintOptions {
                    generic: true,
                    ..PrintOptions::default()
                },
                &mut generic,
            )
            .unwrap();
        assert_eq!(
            read_sections("<generic>", generic)[0].to_text(),
            module.to_text()
        );
    }
}

/// The parser and the printer take a short cut for an op that is like an earlier one.
#[test]
fn examples_are_the_same_the_second_time() {
    for (module, generic) in examples()
        .iter()
        .flat_map(|module| [(module, false), (module, true)])
    {
        let options = PrintOptions {
            generic,
            ..PrintOptions::default()
        };
        let once = print_to_string(module.op(), &options);
        let twice = &read_sections(
            "<twice>",
            format!("module {{\n{once}\n}}\nmodule {{\n{once}\n}}\n").into(),
        )[0];
        let [first, second] = [0, 1].map(|index| twice.op().children().nth(index).unwrap());
        assert_eq!(
            print_to_string(first, &options),
            print_to_string(second, &options)
        );

        let text = print_to_string(twice.op(), &PrintOptions::default());
        let lines = Vec::from_iter(text.lines());
        let (first, second) = lines[1..lines.len() - 1].split_at(lines.len() / 2 - 1);
        assert_eq!(first, second);
    }
}

/// Compiling a faulty template panics.
#[test]
fn every_format_compiles() {
    let compiled = registered_ops().filter_map(|kind| Some(Format::new(kind, kind.format?)));
    assert_ne!(compiled.count(), 0);
}
