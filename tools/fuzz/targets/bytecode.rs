//! Reads MLIR bytecode, and writes it again.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if data.starts_with(b"ML\xEFR") {
        spv_fuzz::exercise::bytecode(data);
    }
});
