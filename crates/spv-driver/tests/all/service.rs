//! What a long-running program needs of the library: passes with state, and constants that are freed.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use spv_driver::Module;
use spv_driver::ir::{AttrKind, Bytes};
use spv_driver::pass::{Pass, Pipeline, Runner};

#[test]
fn a_closure_is_a_pass() {
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = runs.clone();
    let mut on_functions = Pipeline::default();
    on_functions.push(Pass::from_fn(move |_, _| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }));
    let mut pipeline = Pipeline::default();
    pipeline.nest("func.func", on_functions);
    let mut module = Module::parse(
        "two.mlir",
        "func.func @a() { return } func.func @b() { return }",
    )
    .unwrap();
    module.run(&pipeline, &mut Runner::default()).unwrap();
    assert_eq!(runs.load(Ordering::Relaxed), 2);
}

/// The data of each large constant in `module`.
fn weights(module: &Module) -> Vec<Weak<Vec<u8>>> {
    let mut found = Vec::new();
    module.op().for_each(|op| {
        if let Some(value) = op.attr("value")
            && let AttrKind::Dense(_, data) = *value.kind()
            && let Bytes::Shared(bytes) = data.read()
        {
            found.push(Arc::downgrade(&bytes));
        }
    });
    found
}

#[test]
fn weights_are_freed_with_their_module() {
    for seed in 0..1000 {
        let elements = Vec::from_iter(seed..seed + 64);
        let text = format!(
            "func.func @f() -> vector<64xi32> {{
               %0 = arith.constant dense<{elements:?}> : vector<64xi32>
               %1 = arith.addi %0, %0 : vector<64xi32>
               return %1 : vector<64xi32>
             }}"
        );
        let mut module = Module::parse("weights.mlir", text).unwrap();
        let mut data = weights(&module);
        module.run_passes("canonicalize").unwrap();
        data.extend(weights(&module));
        assert!(
            data.len() == 2 && !data[0].ptr_eq(&data[1]),
            "one constant is read, and one is computed"
        );
        drop(module);
        assert!(data.iter().all(|data| data.strong_count() == 0));
    }
}
