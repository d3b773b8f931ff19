//! Lets plain `cargo build` link the extension on macOS too, as the tests do.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
