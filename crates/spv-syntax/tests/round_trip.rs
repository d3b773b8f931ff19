//! Any builtin type or attribute reads back from its text, with aliases and without.

use std::sync::Arc;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use spv_ir::{
    AffineExpr, AffineMap, AffineOp, Attr, AttrKind, DYNAMIC, Dialect, FloatKind, Ir, Loc, LocKind,
    Sign, Source, StridedLayout, Type, TypeKind, builtin,
};
use spv_syntax::{ParseOptions, PrintOptions, parse, print};

static DIALECTS: &[&Dialect] = &[&builtin::DIALECT];

/// The attribute of the module in `text`, and the module as it prints.
fn read(text: String) -> (Attr, String) {
    let mut ir = Ir::new(DIALECTS, Arc::new(Source::new("test", &text)));
    let module = parse(&mut ir, 0..text.len(), &ParseOptions::default())
        .unwrap_or_else(|error| panic!("{error:?}: {text}"));
    let mut printed = Vec::new();
    print(ir.op(module), &PrintOptions::default(), &mut printed).unwrap();
    (
        ir.op(module).required("test.value"),
        String::from_utf8(printed).unwrap(),
    )
}

fn scalar_type() -> impl Strategy<Value = Type> + Clone {
    let sign = select(&[Sign::Signless, Sign::Signed, Sign::Unsigned]);
    prop_oneof![
        Just(Type::INDEX),
        (select(&[1, 7, 8, 32, 64, 65, 200]), sign)
            .prop_map(|(bits, sign)| Type::new(TypeKind::Int { bits, sign })),
        select(FloatKind::ALL).prop_map(|kind| Type::new(TypeKind::Float(kind))),
    ]
}

fn any_type() -> impl Strategy<Value = Type> {
    let size = || prop_oneof![Just(DYNAMIC), 0..20i64];
    let leaf = prop_oneof![
        scalar_type(),
        (vec(1..9i64, 0..3), scalar_type())
            .prop_map(|(shape, element)| Type::vector(&shape, element)),
        (vec(size(), 0..3), scalar_type())
            .prop_map(|(shape, element)| Type::tensor(&shape, element)),
        (vec((size(), size()), 0..3), size(), scalar_type()).prop_map(|(dims, offset, element)| {
            let (shape, strides): (Vec<_>, _) = dims.into_iter().unzip();
            Type::memref(
                &shape,
                element,
                Some(Attr::of(StridedLayout { strides, offset })),
                Some(Attr::i64(3)),
            )
        }),
    ];
    leaf.prop_recursive(2, 30, 18, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..20).prop_map(|types| Type::new(TypeKind::Tuple(&types))),
            (vec(inner.clone(), 0..3), vec(inner, 0..3))
                .prop_map(|(inputs, results)| Type::function(&inputs, &results)),
        ]
    })
}

fn number(ty: Type, bits: u64) -> Attr {
    match ty.constant_bits() {
        ..=64 => Attr::from_bits(ty, bits),
        _ if ty.is_float() => Attr::float(ty, f64::from(bits as i32) / 64.0),
        _ => Attr::int(ty, bits as i64),
    }
}

fn affine_expr() -> impl Strategy<Value = AffineExpr> {
    let leaf = prop_oneof![
        (0..2usize).prop_map(AffineExpr::dim),
        Just(AffineExpr::symbol(0)),
        (-9..9i64).prop_map(AffineExpr::constant)
    ];
    leaf.prop_recursive(4, 16, 2, |inner| {
        let op = select(&[
            AffineOp::Mul,
            AffineOp::Mod,
            AffineOp::FloorDiv,
            AffineOp::CeilDiv,
        ]);
        prop_oneof![
            (inner.clone(), inner.clone()).prop_map(|(left, right)| left - right),
            (inner, op, 1..7i64).prop_map(|(left, op, right)| left.combine(op, right.into())),
        ]
    })
}

fn any_attr() -> impl Strategy<Value = Attr> {
    let leaf = prop_oneof![
        any_type().prop_map(Attr::from_type),
        (scalar_type(), any::<u64>()).prop_map(|(ty, bits)| number(ty, bits)),
        vec(any::<u8>(), 0..6).prop_map(|bytes| Attr::new(AttrKind::String(&bytes, None))),
        vec(any::<i64>(), 0..4).prop_map(|values| Attr::dense_array(Type::I16, values)),
        (scalar_type(), 1..3i64, vec(any::<u64>(), 1..70)).prop_map(|(ty, rows, row)| {
            let elements: Vec<_> = row.iter().map(|&bits| number(ty, bits)).collect();
            Attr::dense(
                Type::tensor(&[rows, row.len() as i64], ty),
                &elements.repeat(rows as usize),
            )
            .unwrap()
        }),
        any::<(String, u32, u32)>().prop_map(|(name, line, column)| {
            let name = Attr::string(&name);
            let child = Loc::new(LocKind::File {
                name,
                line,
                column,
                end: None,
            });
            Attr::new(AttrKind::Location(Loc::new(LocKind::Name { name, child })))
        }),
    ];
    leaf.prop_recursive(2, 12, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(|items| Attr::array(&items)),
            btree_map(select(&["a", "b.c", "with space", "0"]), inner, 0..4)
                .prop_map(|entries| Attr::dictionary(&Vec::from_iter(entries))),
        ]
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(500) })]

    #[test]
    fn attributes_read_back(attr in any_attr()) {
        let (first, with_aliases) = read(format!("module attributes {{test.value = {attr}}} {{}}"));
        prop_assert_eq!((first, read(with_aliases).0), (attr, attr));
    }

    /// Sums print without parentheses, so a map may read back in another shape.
    #[test]
    fn affine_maps_keep_their_values(expr in affine_expr(), inputs in vec(-50..50i64, 3)) {
        let map = AffineMap { dims: 2, symbols: 1, results: vec![expr, expr.simplified()] };
        let expected = expr.evaluate(&inputs[..2], &inputs[2..]).map(|value| vec![value; 2]);
        let (attr, _) = read(format!("module attributes {{test.value = {}}} {{}}", map.attr()));
        prop_assert_eq!(attr.get::<AffineMap>().unwrap().evaluate(&inputs), expected);
    }
}
