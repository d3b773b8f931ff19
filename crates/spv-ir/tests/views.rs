//! Typed views find each part of an op by its name.
#![allow(non_upper_case_globals)]

use spv_ir::constraint::*;
use spv_ir::{Attr, Dialect, Ints, Ir, OP, Type, Value, builtin, ops, view};

static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    ..Dialect::named("toy")
};

ops! { "toy" in DIALECT;
    Load "load" = OP
        .operands(&[one("memRef", ANY), variadic("indices", INDEX)])
        .results(&[one("result", ANY)])
        .props(&[prop("strides", DENSE_I64_ARRAY_ATTR), prop("volatile", UNIT_ATTR).optional()]);
    Store "store" = OP
        .operands(&[one("value", ANY), one("memRef", ANY), variadic("indices", INDEX)])
        .props(&[prop("align", I64_ATTR).with_default(|| Attr::i64(4)), prop("strides", DENSE_I64_ARRAY_ATTR)]);
}

view! {
    AccessOp for Load | Store {
        memref: Value,
        indices: [Value],
        value: Option<Value>,
        result_type "result": Option<Type>,
        strides: Ints,
        volatile: bool,
        alignment "align": Option<i64>,
    }
    LoadOp like Load { memref: Value }
}

#[test]
fn one_view_reads_rows_of_different_layouts() {
    let mut ir = Ir::new(&[], Default::default());
    let source = ir.create_op(
        builtin::UnrealizedConversionCast,
        &[],
        &[Type::INDEX; 4],
        &[],
    );
    let v = Vec::from_iter(ir.op(source).results());
    let strides = ("strides", Attr::dense_array(Type::I64, [8, -1]));
    let load = ir.create_op(
        Load,
        &v[..3],
        &[Type::I32],
        &[strides, ("volatile", Attr::unit())],
    );
    let store = ir.create_op(Store, &v[..3], &[], &[strides]);
    assert!(AccessOp::of(ir.op(source)).is_none());
    assert!(LoadOp::new(ir.op(load)).memref() == v[0]);

    let load = AccessOp::new(ir.op(load));
    assert!(load.memref() == v[0] && load.indices() == &v[1..3] && load.value().is_none());
    assert!(load.result_type() == Some(Type::I32) && load.volatile() && load.alignment().is_none());
    assert_eq!(load.strides()[..], [8, -1]);

    let store = AccessOp::new(ir.op(store));
    assert!(store.memref() == v[1] && store.indices() == &v[2..3] && store.value() == Some(v[0]));
    assert!(store.result_type().is_none() && !store.volatile() && store.alignment() == Some(4));
    assert!(store.with_operands(&v[1..]).indices() == &v[3..]);
}
