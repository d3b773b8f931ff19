//! Links the tools so that they start quickly on Linux, where starting is most of the time that one kernel takes.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// spv-run loads drivers, which needs the shared C library.
const STATIC_TOOLS: [&str; 3] = ["spv-opt", "spv-translate", "spv-filecheck"];

/// What Rust's standard library asks the linker for, and the archives that hold the same.
const SHARED_LIBRARIES: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];
const ARCHIVES: &str = "GROUP(-l:libc.a -l:libdl.a -l:libgcc.a -l:libgcc_eh.a -l:libm.a -l:libpthread.a -l:librt.a)";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=SPV_LINK_SHARED");
    let variable = |name| env::var(name).unwrap_or_default();
    if !variable("TARGET").ends_with("-linux-gnu") {
        return;
    }
    // The op tables hold some 30,000 pointers, which the loader patches in a position-independent program.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // The trial link knows nothing of other targets, linkers or flags.
    let is_plain = variable("TARGET") == variable("HOST")
        && ["SPV_LINK_SHARED", "RUSTC_LINKER", "CARGO_ENCODED_RUSTFLAGS"].iter().all(|name| variable(name).is_empty());
    for argument in is_plain.then(|| static_link(Path::new(&variable("OUT_DIR")))).flatten().into_iter().flatten() {
        STATIC_TOOLS.iter().for_each(|tool| println!("cargo::rustc-link-arg-bin={tool}={argument}"));
    }
}

/// The linker's arguments for a program without shared libraries, if a trial shows that this system can link one.
///
/// Cargo cannot set `crt-static` for some programs of a package, so scripts stand in for the shared libraries.
fn static_link(folder: &Path) -> Option<[String; 2]> {
    for library in SHARED_LIBRARIES {
        fs::write(folder.join(format!("lib{library}.so")), ARCHIVES).ok()?;
    }
    let arguments = ["-static".into(), format!("-L{}", folder.to_str()?)];
    let (source, trial) = (folder.join("trial.rs"), folder.join("trial"));
    fs::write(&source, "fn main() { std::thread::spawn(|| std::hint::black_box(1f64).exp()).join().unwrap(); }")
        .ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(source).arg("-o").arg(&trial).arg("-Clink-arg=-no-pie");
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |mut command: Command| command.output().is_ok_and(|output| output.status.success());
    (succeeds(rustc) && succeeds(Command::new(trial))).then_some(arguments)
}
