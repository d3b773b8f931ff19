//! Links the tools so that they start quickly on Linux, where starting is most of the time that one kernel takes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// spv-run loads drivers, which needs the shared C library.
const STATIC_TOOLS: [&str; 3] = ["spv-opt", "spv-translate", "spv-filecheck"];

const COMPILERS: [&str; 2] = ["spv-opt", "spv-translate"];

/// A linker script that gathers the functions which a small job runs, so that fewer pages have to be mapped.
const START_ORDER: &str = "common/start_order.ld";

/// What Rust's standard library asks the linker for, and the archives that hold the same.
const SHARED_LIBRARIES: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];
const ARCHIVES: &str =
    "GROUP(-l:libc.a -l:libdl.a -l:libgcc.a -l:libgcc_eh.a -l:libm.a -l:libpthread.a -l:librt.a)";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed={START_ORDER}");
    println!("cargo::rerun-if-env-changed=SPV_LINK_SHARED");
    let variable = |name| env::var(name).unwrap_or_default();
    if !variable("TARGET").ends_with("-linux-gnu") {
        return;
    }
    // The op tables hold some 30,000 pointers, which the loader patches in a position-independent program.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // The trial link knows nothing of other targets, linkers or flags.
    let is_plain = variable("TARGET") == variable("HOST")
        && ["SPV_LINK_SHARED", "RUSTC_LINKER", "CARGO_ENCODED_RUSTFLAGS"]
            .iter()
            .all(|name| variable(name).is_empty());
    if !is_plain {
        return;
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    let pass_on = |tools: &[&str], arguments: Vec<String>| {
        for tool in tools {
            arguments
                .iter()
                .for_each(|argument| println!("cargo::rustc-link-arg-bin={tool}={argument}"));
        }
    };
    if let Some(arguments) = static_link(&folder).filter(|arguments| links(&folder, arguments)) {
        pass_on(&STATIC_TOOLS, arguments);
    }
    // Matching its patterns would slow the link of a debug build, which has ten times the functions.
    let order = vec![format!(
        "-T{}/{START_ORDER}",
        variable("CARGO_MANIFEST_DIR")
    )];
    if variable("PROFILE") == "release" && links(&folder, &order) {
        pass_on(&COMPILERS, order);
    }
}

/// The linker's arguments for a program without shared libraries.
///
/// Cargo cannot set `crt-static` for some programs of a package, so scripts stand in for the shared libraries.
fn static_link(folder: &Path) -> Option<Vec<String>> {
    for library in SHARED_LIBRARIES {
        fs::write(folder.join(format!("lib{library}.so")), ARCHIVES).ok()?;
    }
    Some(vec!["-static".into(), format!("-L{}", folder.to_str()?)])
}

/// Whether a trial program links with `arguments` on this system, and runs.
fn links(folder: &Path, arguments: &[String]) -> bool {
    const PROGRAM: &str =
        "fn main() { std::thread::spawn(|| std::hint::black_box(1f64).exp()).join().unwrap(); }";
    let source = folder.join("trial.rs");
    let trial = folder.join("trial");
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_default());
    rustc
        .arg(&source)
        .arg("-o")
        .arg(&trial)
        .arg("-Clink-arg=-no-pie");
    rustc.args(
        arguments
            .iter()
            .map(|argument| format!("-Clink-arg={argument}")),
    );
    let succeeds =
        |mut command: Command| command.output().is_ok_and(|output| output.status.success());
    fs::write(source, PROGRAM).is_ok() && succeeds(rustc) && succeeds(Command::new(trial))
}
