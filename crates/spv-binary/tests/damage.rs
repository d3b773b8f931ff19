//! A damaged binary is refused, or gives a module whose text reads back. It never causes a panic.

use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use spv_binary::{DeserializeOptions, SerializeOptions, deserialize, serialize};
use spv_ir::{Dialect, Ir, Op, Source, builtin, verify::verify};
use spv_syntax::{ParseOptions, PrintOptions, parse, print_to_string};

static DIALECTS: &[&Dialect] = &[&builtin::DIALECT, &spv_spirv::DIALECT];

/// The modules need not declare what they use, and a damaged one should reach the end of the writer.
const WRITE_ANYWAY: SerializeOptions = SerializeOptions {
    debug_info: false,
    allow_invalid: true,
};

static BINARIES: LazyLock<[Vec<u32>; 3]> = LazyLock::new(|| {
    let texts = [
        include_str!("../../../test/Binary/serialize.mlir"),
        include_str!("../../../test/Binary/extensions.mlir"),
        include_str!("../../../test/Binary/Inputs/nested.mlir"),
    ];
    texts.map(|text| {
        let (ir, top) = read(text);
        let module = ir.op(top).find_all(|op| op.is(spv_spirv::Module))[0];
        serialize(ir.op(module), &WRITE_ANYWAY).unwrap()
    })
});

fn read(text: &str) -> (Ir, Op) {
    let mut ir = Ir::new(DIALECTS, Arc::new(Source::new("text", text)));
    let top = parse(&mut ir, 0..text.len(), &ParseOptions::default())
        .and_then(|top| verify(ir.op(top)).map(|()| top));
    (
        ir,
        top.unwrap_or_else(|error| panic!("{}\n{text}", error.first().message)),
    )
}

/// Most words are ids, counts or enums, so a small number or another word gets further than random bits do.
fn damage(words: &mut [u32], (place, how, other): (Index, u8, Index)) {
    let place = place.index(words.len());
    words[place] = match how {
        0 => words[place] ^ 1 << other.index(32),
        1 => words[other.index(words.len())],
        2 => words[place]
            .wrapping_add(other.index(7) as u32)
            .wrapping_sub(3),
        _ => other.index(words[3].clamp(1, 200) as usize) as u32,
    };
}

fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(3000)
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn damaged_binaries(binary: Index, edits in prop::collection::vec((any::<Index>(), 0..4u8, any::<Index>()), 1..3)) {
        let mut words = binary.get(&BINARIES[..]).clone();
        edits.into_iter().for_each(|edit| damage(&mut words, edit));
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let mut ir = Ir::new(DIALECTS, Arc::default());
        match deserialize(&mut ir, &bytes, &DeserializeOptions::default()) {
            Ok(module) => {
                read(&print_to_string(ir.op(module), &PrintOptions::default()));
                _ = serialize(ir.op(module), &WRITE_ANYWAY);
            }
            Err(error) => prop_assert!(error.first().message.starts_with("word "), "{}", error.first().message),
        }
    }
}
