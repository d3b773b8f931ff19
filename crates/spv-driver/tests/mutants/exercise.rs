//! Takes any bytes through the library. Errors are fine; only a panic or a hang is a fault.

use spv_driver::{
    BinaryOptions, DeserializeOptions, Input, Module, PrintOptions, ReadOptions, Target,
};

/// Reads text, and writes it in every form.
pub fn text(bytes: &[u8]) -> Option<Module> {
    read_text(bytes).inspect(write)
}

/// Reads text, runs what its first line names, and writes the result. The line is `// canonicalize, cse` or
/// `// --target vulkan1.1 +Int8`.
pub fn passes(bytes: &[u8]) -> Option<Module> {
    let line = std::str::from_utf8(bytes.split(|&byte| byte == b'\n').next()?)
        .ok()?
        .strip_prefix("// ")?;
    let mut module = read_text(bytes)?;
    let outcome = match line.strip_prefix("--target ") {
        Some(words) => {
            let mut words = words.split(' ').map(String::from);
            let name = words.next()?;
            let target = Target {
                name,
                features: words.collect(),
                block: Some([8, 1, 1]),
                ..Target::default()
            };
            module
                .compile(&target)
                .inspect(|_| _ = module.reflection().map(|reflection| reflection.to_json()))
        }
        None => module.run_passes(line),
    };
    outcome.map_err(|errors| errors.to_string()).ok()?;
    write(&module);
    Some(module)
}

/// Reads a binary, and writes it in every form. The generator word, which means nothing, chooses the options.
pub fn binary(bytes: &[u8]) -> Option<Module> {
    let binary = DeserializeOptions {
        structurize: bytes.get(8) != Some(&1),
    };
    read(
        &Input::binary("mutant.spv", bytes.into()),
        &ReadOptions {
            binary,
            ..ReadOptions::default()
        },
    )
    .inspect(write)
}

/// Reads bytecode, and writes it as text and as bytecode, which it reads again.
pub fn bytecode(bytes: &[u8]) -> Option<Module> {
    let module = read_text(bytes)?;
    write(&module);
    let mut again = Vec::new();
    if module.write_bytecode(&mut again).is_ok() {
        read_text(&again);
    }
    Some(module)
}

pub fn read_text(bytes: &[u8]) -> Option<Module> {
    let mut options = ReadOptions {
        show_op_on_error: true,
        ..ReadOptions::default()
    };
    options.parse.allow_unregistered = true;
    read(&Input::new("mutant.mlir", bytes).ok()?, &options)
}

fn read(input: &Input, options: &ReadOptions) -> Option<Module> {
    Module::read(input, input.whole(), options)
        .map_err(|errors| errors.to_string())
        .ok()
}

fn write(module: &Module) {
    let options = PrintOptions {
        debug_info: true,
        ..PrintOptions::default()
    };
    // The release of the input may have no form for it.
    _ = module.write_text(&options, &mut std::io::sink());
    _ = module.to_assembly(&BinaryOptions {
        module: Some("0".into()),
        allow_invalid: true,
        ..BinaryOptions::default()
    });
}
