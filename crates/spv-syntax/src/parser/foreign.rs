//! Which of mlir-opt's flags get rid of the ops that no dialect here declares.

/// A dialect or one op, and the flags that lower it to ops that are read. The first row that fits counts.
const LOWERINGS: &[(&str, &str)] = &[
    ("ml_program", "--one-shot-bufferize"),
    ("quant", "--lower-quant-ops --strip-func-quant-types"),
    (
        "shape.assuming",
        "--remove-shape-constraints --canonicalize",
    ),
    (
        "shape.cstr_broadcastable",
        "--convert-shape-constraints --convert-shape-to-std",
    ),
    (
        "shape.cstr_eq",
        "--convert-shape-constraints --convert-shape-to-std",
    ),
    ("shape.cstr_require", "--convert-shape-constraints"),
    (
        "shape.num_elements",
        "--shape-to-shape-lowering --convert-shape-to-std",
    ),
    ("shape", "--convert-shape-to-std"),
    ("shard", "--shard-partition"),
    ("sparse_tensor", "--sparsification-and-bufferization"),
    ("tosa.apply_scale", "--tosa-to-arith=include-apply-rescale"),
    ("tosa.concat", "--tosa-to-tensor"),
    ("tosa.cond_if", "--tosa-to-scf"),
    ("tosa.const", "--tosa-to-arith"),
    ("tosa.const_shape", "--tosa-to-tensor --canonicalize"),
    ("tosa.pad", "--tosa-to-tensor"),
    ("tosa.reshape", "--tosa-to-tensor"),
    ("tosa.scatter", "--tosa-to-scf"),
    ("tosa.slice", "--tosa-to-tensor"),
    ("tosa.while_loop", "--tosa-to-scf"),
    ("tosa", "--tosa-to-linalg-pipeline"),
    (
        "transform",
        "--transform-interpreter --test-transform-dialect-erase-schedule",
    ),
];

/// The advice for the op `name`, if mlir-opt can lower it.
pub(super) fn lowering_advice(name: &str) -> Option<String> {
    let dialect = name.split_once('.')?.0;
    let (_, flags) = LOWERINGS
        .iter()
        .find(|row| row.0 == name || row.0 == dialect)?;
    Some(format!("lower it first, with `mlir-opt {flags}`"))
}
