//! What the fuzz targets share with the seeded test in spv-driver.

#[path = "../../crates/spv-driver/tests/mutants/exercise.rs"]
pub mod exercise;
#[path = "../../crates/spv-driver/tests/mutants/mutate.rs"]
mod mutate;

/// Changes the text in `data[..size]`, and returns its new size. Changes to bytes seldom get past the parser, so
/// most are made to tokens.
pub fn mutate_text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let text = std::str::from_utf8(&data[..size])
        .ok()
        .filter(|_| !seed.is_multiple_of(4));
    let mutant = text.map(|text| mutate::mutate(&mut mutate::Random(seed.into()), text, text));
    match mutant.filter(|mutant| mutant.len() <= max_size) {
        Some(mutant) => {
            data[..mutant.len()].copy_from_slice(mutant.as_bytes());
            mutant.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}
