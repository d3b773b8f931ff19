//! Runs the passes that the first line of a text names.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| drop(spv_fuzz::exercise::passes(data)));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    spv_fuzz::mutate_text(data, size, max_size, seed)
});
