//! Reads a binary, and writes it again.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| drop(spv_fuzz::exercise::binary(data)));
