//! Snapshots of the whole text that the example kernels lower to.

use std::fs;

use insta::assert_snapshot;
use spv_driver::{Module, Target};

fn example(name: &str) -> Module {
    Module::parse(
        name,
        fs::read(crate::in_repository("docs/examples").join(name)).unwrap(),
    )
    .unwrap()
}

#[test]
fn compiled_for_a_target() {
    for target in ["vulkan1.1", "opencl2.2"] {
        let mut module = example("saxpy.mlir");
        module
            .compile(&Target {
                name: target.into(),
                ..Target::default()
            })
            .unwrap();
        assert_snapshot!(format!("saxpy-{target}"), module.to_text());
    }
}

#[test]
fn lowered_by_plain_passes() {
    let mut module = example("square-vulkan.mlir");
    module
        .run_passes("convert-gpu-to-spirv, spirv-lower-abi-attrs, spirv-update-vce")
        .unwrap();
    assert_snapshot!("square-vulkan", module.to_text());
}
