//! The layout, the JSON form and packing.

use spv_reflect::{ScalarType::*, *};

fn scalar(ty: ScalarType) -> ArgumentType {
    ArgumentType::Scalar(ty.into())
}

fn matrix() -> BufferType {
    BufferType::contiguous(F32.into(), vec![None, None])
}

fn reflect(api: Api, signature: Vec<ArgumentType>) -> Reflection {
    Reflection {
        plans: Vec::new(),
        version: FORMAT_VERSION,
        api,
        target: "vulkan1.1".into(),
        spirv_version: Version(1, 3),
        capabilities: vec!["Shader".into()],
        extensions: vec![],
        features: vec![],
        index_width: 32,
        entry_points: vec![EntryPoint::lay_out("scale", [8, 8, 1], api, 32, signature)],
    }
}

fn example(api: Api) -> Reflection {
    reflect(
        api,
        vec![scalar(I8), ArgumentType::Buffer(matrix()), scalar(I64)],
    )
}

fn pack(api: Api, first: i64, bytes: usize) -> Result<Packed, Error> {
    let view = View::for_type(&matrix(), &[2, 3], 0).unwrap();
    let values = vec![
        Value::Scalar(vec![first as u64]),
        Value::Buffer(view),
        Value::Scalar(vec![7 << 32]),
    ];
    let reflection = example(api);
    reflection.pack(
        &reflection.entry_points[0],
        &Arguments {
            values,
            memories: vec![vec![0; bytes]],
        },
    )
}

#[test]
fn reading_ignores_unknown_fields_and_rejects_unknown_versions() {
    let json = example(Api::OpenCl)
        .to_json()
        .replace('{', "{\"later\": 1,");
    assert_eq!(Reflection::from_json(&json), Ok(example(Api::OpenCl)));
    let error = Reflection::from_json("{\"version\": 2}").unwrap_err();
    assert_eq!(
        error.to_string(),
        "reflection version 2 is unknown; this tool reads version 1"
    );
}

#[test]
fn scalars_and_dynamic_extents_are_packed_in_order() {
    let words = [0xffu32, 2, 3, 3, 0, 7];
    assert_eq!(
        pack(Api::Vulkan, -1, 24).unwrap().scalar_block,
        words.map(u32::to_le_bytes).concat()
    );
    let parameters = pack(Api::OpenCl, -1, 24).unwrap().parameters;
    assert_eq!(parameters.len(), 6);
    assert_eq!(
        parameters[&0],
        Parameter::Scalar {
            bits: 0xff,
            size: 1
        }
    );
    assert_eq!(parameters[&1], Parameter::Memory(0));
}

#[test]
fn misfits_are_refused() {
    let message = |first, bytes| pack(Api::Vulkan, first, bytes).unwrap_err().to_string();
    assert_eq!(
        message(256, 24),
        "argument 0 of 'scale', of type i8, is given 256, which does not fit in 8 bits"
    );
    assert!(message(0, 23).ends_with("reaches outside its memory of 23 bytes"));
}

#[test]
fn a_large_scalar_block_becomes_a_buffer() {
    let block = |count| {
        let signature = [
            vec![ArgumentType::Buffer(matrix())],
            vec![scalar(F32); count],
        ]
        .concat();
        reflect(Api::Vulkan, signature).entry_points[0]
            .scalar_block
            .unwrap()
    };
    assert_eq!(
        block(29),
        ScalarBlock {
            size: 128,
            binding: None
        }
    );
    assert_eq!(
        block(30),
        ScalarBlock {
            size: 132,
            binding: Some(Binding { set: 0, binding: 1 })
        }
    );
}
