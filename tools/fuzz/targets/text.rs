//! Parses, verifies and writes text.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| drop(spv_fuzz::exercise::text(data)));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    spv_fuzz::mutate_text(data, size, max_size, seed)
});
