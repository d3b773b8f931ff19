//! A `build.rs` that compiles `src/kernel.mlir`. With spv-driver under `[build-dependencies]`, the crate then has:
//!
//! ```text
//! static BINARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernel.spv"));
//! static REFLECTION: &str = include_str!(concat!(env!("OUT_DIR"), "/kernel.json"));
//! ```

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use spv_driver::{Module, Target, words_to_bytes};

const KERNEL: &str = "src/kernel.mlir";

fn main() {
    println!("cargo::rerun-if-changed={KERNEL}");
    let out_dir = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR for a build script");
    if let Err(error) = compile(Path::new(KERNEL), Path::new(&out_dir)) {
        error
            .to_string()
            .lines()
            .for_each(|line| println!("cargo::error={line}"));
    }
}

fn compile(kernel: &Path, out_dir: &Path) -> Result<(), Box<dyn Error>> {
    let mut module = Module::parse(&kernel.to_string_lossy(), fs::read(kernel)?)?;
    let warnings = module.compile(&Target {
        name: "vulkan1.1".into(),
        ..Target::default()
    })?;
    warnings
        .to_string()
        .lines()
        .for_each(|line| println!("cargo::warning={line}"));
    fs::write(
        out_dir.join("kernel.spv"),
        words_to_bytes(&module.to_words()?),
    )?;
    fs::write(out_dir.join("kernel.json"), module.reflection()?.to_json())?;
    Ok(())
}

#[test]
fn writes_the_binary_and_its_reflection() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let file = |name| folder.path().join(name);
    let text = "gpu.module @m { gpu.func @f() kernel attributes {known_block_size = array<i32: 8, 1, 1>} { gpu.return } }";
    fs::write(file("kernel.mlir"), text)?;
    compile(&file("kernel.mlir"), folder.path())?;
    assert!(
        Module::parse("kernel.spv", fs::read(file("kernel.spv"))?)?
            .to_text()
            .contains("\"GLCompute\" @f")
    );
    let reflection = spv_driver::Reflection::from_json(&fs::read_to_string(file("kernel.json"))?)?;
    assert_eq!(reflection.entry_point(Some("f"))?.block_size, [8, 1, 1]);
    Ok(())
}
