//! The tests that need every dialect and pass. They share one binary, which saves linking.

mod kernels;
mod ops;
mod reference;
mod service;

use std::path::{Path, PathBuf};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}
