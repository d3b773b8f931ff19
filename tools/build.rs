//! Links the tools at a fixed address on Linux.
//!
//! The op tables hold some 30,000 pointers. In a position-independent program the loader patches them all at each
//! start, which takes a third of the time that compiling one kernel does.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
