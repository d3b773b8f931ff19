//! The table of `linalg` ops.

use spv_ir::constraint::*;
use spv_ir::{AffineMap, Attr, Effects, OP, OpDef, OpRef, Prop, Traits, Type, ops};
use spv_syntax::Syntax;

use super::body::{Body, FUNCTION, Function};
use super::structured::{Loops, Row, split_operands};
use super::{DIALECT, IteratorType, TYPE_FN, pack, syntax, verify};
use crate::tensor::RANKED;

const SHAPED: TypeConstraint = TypeConstraint::new("shaped of any type values", |ty| {
    ty.is_tensor() || ty.is_memref() || ty.is_vector()
});
const ARRAY: TypeConstraint = TypeConstraint::new(
    "memref of any type values or ranked tensor of any type values",
    |ty| (ty.is_tensor() || ty.is_memref()) && ty.rank().is_some(),
);

fn is_list_of(list: Attr, accepts: fn(Attr) -> bool) -> bool {
    list.as_array()
        .is_some_and(|items| items.iter().copied().all(accepts))
}

const MAPS: Prop = prop(
    "indexing_maps",
    ARRAY_ATTR.such_that("AffineMap array attribute", |maps| {
        is_list_of(maps, Attr::is::<AffineMap>)
    }),
);
const ITERATORS: Prop = prop(
    "iterator_types",
    ARRAY_ATTR.such_that("Iterator type should be an enum.", |iterators| {
        is_list_of(iterators, |iterator| {
            IteratorType::from_attr(iterator).is_some()
        })
    }),
);
const CAST: Prop = prop(
    "cast",
    AttrConstraint::of_enum("allowed 32-bit signless integer cases: 0, 1", &TYPE_FN),
)
.optional();
const DIM: AttrConstraint = I64_ATTR.such_that(
    "64-bit signless integer attribute whose minimum value is 0",
    |dim| dim.as_i64() >= Some(0),
);
const INCREASING: AttrConstraint = DENSE_I64_ARRAY_ATTR.such_that(
    "i64 dense array attribute should be in increasing order",
    |list| list.ints().is_sorted_by(|a, b| a < b),
);

/// The properties of an op that slides a window along `RANK` dimensions.
const fn window_props<const RANK: i64>(phrase: &'static str) -> [Prop; 3] {
    let integers = AttrConstraint::new(phrase, |list| {
        list.is_dense()
            && list
                .ty()
                .is_some_and(|ty| ty.element_or_self().is_int_or_index())
    });
    let factors = integers.such_that(phrase, |list| {
        list.ty()
            .is_some_and(|ty| ty.element() == Some(Type::I64) && ty.shape() == Some(&[RANK]))
    });
    [
        prop("strides", factors).optional(),
        prop("dilations", factors).optional(),
        SEGMENTS,
    ]
}

fn name_argument(op: OpRef, index: usize) -> &'static str {
    match split_operands(op) {
        (inputs, _) if index < inputs.len() => "in",
        _ if op.is(Generic) => "out",
        _ => "init",
    }
}

const STRUCTURED: OpDef = OP
    .results(&[variadic("result_tensors", RANKED)])
    .regions(&["region"])
    .traits(Traits::SINGLE_BLOCK)
    .effects(Effects::ON_MEMREFS.with(Effects::NESTED))
    .verify_regions(verify::structured);

/// An op whose text leaves out its region.
const NAMED: OpDef = STRUCTURED
    .operands(&[variadic("inputs", ANY), variadic("outputs", SHAPED)])
    .props(&[SEGMENTS])
    .syntax(&Syntax::new(syntax::parse_named, syntax::print_named))
    .verify(verify::named);
const MATMUL: OpDef = NAMED
    .props(&[MAPS.optional(), CAST, SEGMENTS])
    .verify(verify::matmul);
const WINDOW: OpDef = NAMED.verify(verify::window);
const WINDOW_1D: OpDef = WINDOW.props(&window_props::<1>(
    "64-bit signless int elements attribute of shape [1]",
));
const WINDOW_2D: OpDef = WINDOW.props(&window_props::<2>(
    "64-bit signless int elements attribute of shape [2]",
));
const WINDOW_3D: OpDef = WINDOW.props(&window_props::<3>(
    "64-bit signless int elements attribute of shape [3]",
));

/// An op whose operands are followed by a list of dimensions, by a body, or by both.
const PRIMITIVE: OpDef = STRUCTURED
    .operands(&[one("input", ARRAY), one("init", ARRAY)])
    .name_arguments(name_argument)
    .syntax(&Syntax::new(
        syntax::parse_primitive,
        syntax::print_primitive,
    ));

const TILING: OpDef = OP
    .results(&[one("result", RANKED)])
    .pure()
    .name_results(|op, _, name| name.push_str(&op.kind().name()["linalg.".len()..]))
    .syntax(&Syntax::new(pack::parse, pack::print))
    .verify(pack::verify)
    .speculatable_if(crate::interfaces::memory::tiles_fit);

const fn pointwise(body: Body) -> Row {
    Row {
        loops: Loops::Pointwise,
        body,
    }
}

const fn product(formula: &'static str) -> Row {
    Row {
        loops: Loops::Einsum(formula),
        body: Body::MultiplyAdd,
    }
}

const fn quantized(formula: &'static str) -> Row {
    Row {
        loops: Loops::Einsum(formula),
        body: Body::Quantized,
    }
}

const fn pool(formula: &'static str, function: Function) -> Row {
    Row {
        loops: Loops::Einsum(formula),
        body: Body::Pool(function),
    }
}

ops! { "linalg" in DIALECT;
    Generic "generic" = STRUCTURED
        .operands(&[variadic("inputs", ANY), variadic("outputs", SHAPED)])
        .props(&[MAPS, ITERATORS, prop("doc", STRING_ATTR).optional(), prop("library_call", STRING_ATTR).optional(), SEGMENTS])
        .name_arguments(name_argument)
        .syntax(&Syntax::new(syntax::parse_generic, syntax::print_generic))
        .data(&Row { loops: Loops::Stated, body: Body::Written });
    Yield "yield" = crate::shared::RETURN.verify(verify::yielded);
    Index "index" = OP
        .results(&[one("result", INDEX)])
        .props(&[prop("dim", DIM)])
        .pure()
        .format(" {dim}{attrs} : {type result}")
        .verify(verify::index);

    Map "map" = PRIMITIVE
        .operands(&[variadic("inputs", ARRAY), one("init", ARRAY)])
        .name_results(|_, index, name| name.push_str(if index == 0 { "mapped" } else { "" }))
        .verify(verify::map)
        .data(&pointwise(Body::Written));
    Reduce "reduce" = PRIMITIVE
        .operands(&[variadic("operands", ARRAY)])
        .props(&[prop("dimensions", INCREASING)])
        .name_results(|_, index, name| name.push_str(if index == 0 { "reduced" } else { "" }))
        .verify(verify::reduce)
        .data(&Row { loops: Loops::Reduce, body: Body::Written });
    Transpose "transpose" = PRIMITIVE
        .props(&[prop("permutation", DENSE_I64_ARRAY_ATTR)])
        .name_results(|_, _, name| name.push_str("transposed"))
        .verify(verify::transpose)
        .data(&Row { loops: Loops::Transpose, body: Body::Forward });
    Broadcast "broadcast" = PRIMITIVE
        .props(&[prop("dimensions", DENSE_I64_ARRAY_ATTR)])
        .name_results(|_, _, name| name.push_str("broadcasted"))
        .verify(verify::broadcast)
        .data(&Row { loops: Loops::Broadcast, body: Body::Forward });

    Softmax "softmax" = OP
        .operands(&[one("input", ARRAY), one("output", ARRAY)])
        .results(&[variadic("result", RANKED)])
        .props(&[prop("dimension", I64_ATTR)])
        .effects(Effects::ON_MEMREFS)
        .format("{attrs} dimension({dimension}) ins({input} : {type input}) outs({output} : {type output}){? -> {type result}}")
        .verify_signature(verify::softmax);
    Pack "pack" = TILING
        .operands(&[one("source", RANKED), one("dest", RANKED), optional("padding_value", ANY), variadic("inner_tiles", INDEX)])
        .props(&[pack::OUTER_ORDER, pack::TILED, pack::TILES, SEGMENTS]);
    Unpack "unpack" = TILING
        .operands(&[one("source", RANKED), one("dest", RANKED), variadic("inner_tiles", INDEX)])
        .props(&[pack::OUTER_ORDER, pack::TILED, pack::TILES]);

    Fill "fill" = NAMED.verify(verify::fill).data(&pointwise(Body::Forward));
    FillRng2d "fill_rng_2d" = NAMED.data(&Row { loops: Loops::Einsum("mn: , , , mn"), body: Body::Random });
    Copy "copy" = NAMED.props(&[CAST, SEGMENTS]).data(&pointwise(Body::Convert));
    Contract "contract" = NAMED
        .props(&[MAPS, CAST, SEGMENTS])
        .verify(verify::contract)
        .data(&Row { loops: Loops::Contraction, body: Body::MultiplyAdd });
    Elementwise "elementwise" = NAMED
        .props(&[prop("kind", AttrConstraint::of_enum("elementwise kind", &FUNCTION)), MAPS.optional(), SEGMENTS])
        .data(&pointwise(Body::ApplyKind));
    Abs "abs" = NAMED.data(&pointwise(Body::Apply(Function::Abs)));
    Ceil "ceil" = NAMED.data(&pointwise(Body::Apply(Function::Ceil)));
    Erf "erf" = NAMED.data(&pointwise(Body::Apply(Function::Erf)));
    Exp "exp" = NAMED.data(&pointwise(Body::Apply(Function::Exp)));
    Floor "floor" = NAMED.data(&pointwise(Body::Apply(Function::Floor)));
    Log "log" = NAMED.data(&pointwise(Body::Apply(Function::Log)));
    NegF "negf" = NAMED.data(&pointwise(Body::Apply(Function::NegF)));
    Reciprocal "reciprocal" = NAMED.data(&pointwise(Body::Apply(Function::Reciprocal)));
    Round "round" = NAMED.data(&pointwise(Body::Apply(Function::Round)));
    Rsqrt "rsqrt" = NAMED.data(&pointwise(Body::Apply(Function::Rsqrt)));
    Sqrt "sqrt" = NAMED.data(&pointwise(Body::Apply(Function::Sqrt)));
    Square "square" = NAMED.data(&pointwise(Body::Apply(Function::Square)));
    Tanh "tanh" = NAMED.data(&pointwise(Body::Apply(Function::Tanh)));
    Add "add" = NAMED.data(&pointwise(Body::Apply(Function::Add)));
    Sub "sub" = NAMED.data(&pointwise(Body::Apply(Function::Sub)));
    Mul "mul" = NAMED.data(&pointwise(Body::Apply(Function::Mul)));
    Div "div" = NAMED.data(&pointwise(Body::Apply(Function::Div)));
    DivUnsigned "div_unsigned" = NAMED.data(&pointwise(Body::Apply(Function::DivUnsigned)));
    Max "max" = NAMED.data(&pointwise(Body::Apply(Function::MaxSigned)));
    Min "min" = NAMED.data(&pointwise(Body::Apply(Function::MinSigned)));
    PowF "powf" = NAMED.data(&pointwise(Body::Apply(Function::PowF)));
    Select "select" = NAMED.data(&pointwise(Body::Apply(Function::Select)));

    Dot "dot" = NAMED.data(&product("K: K, K,"));
    Matvec "matvec" = NAMED.data(&product("mK: mK, K, m"));
    Vecmat "vecmat" = NAMED.data(&product("nK: K, Kn, n"));
    BatchMatvec "batch_matvec" = NAMED.data(&product("bmK: bmK, bK, bm"));
    BatchVecmat "batch_vecmat" = NAMED.data(&product("bnK: bK, bKn, bn"));
    Mmt4d "mmt4d" = NAMED.data(&product("mnKijL: mKiL, nKjL, mnij"));
    BatchMmt4d "batch_mmt4d" = NAMED.data(&product("bmnKijL: bmKiL, bnKjL, bmnij"));
    Matmul "matmul" = MATMUL.data(&product("mnK: mK, Kn, mn"));
    BatchMatmul "batch_matmul" = MATMUL.data(&product("bmnK: bmK, bKn, bmn"));
    BatchReduceMatmul "batch_reduce_matmul" = MATMUL.data(&product("BmnK: BmK, BKn, mn"));
    QuantizedMatmul "quantized_matmul" = NAMED.data(&quantized("mnK: mK, Kn, , , mn"));
    QuantizedBatchMatmul "quantized_batch_matmul" = NAMED.data(&quantized("bmnK: bmK, bKn, , , bmn"));

    Conv1d "conv_1d" = NAMED.data(&product("wW: w, W, w"));
    Conv2d "conv_2d" = NAMED.data(&product("hwHW: hw, HW, hw"));
    Conv3d "conv_3d" = NAMED.data(&product("dhwDHW: dhw, DHW, dhw"));
    Conv1dNcwFcw "conv_1d_ncw_fcw" = WINDOW_1D.data(&product("nfwCW: nCw, fCW, nfw"));
    Conv1dNwcWcf "conv_1d_nwc_wcf" = WINDOW_1D.data(&product("nwfWC: nwC, WCf, nwf"));
    Conv2dNchwFchw "conv_2d_nchw_fchw" = WINDOW_2D.data(&product("nfhwCHW: nChw, fCHW, nfhw"));
    Conv2dNchwFchwQ "conv_2d_nchw_fchw_q" = WINDOW_2D.data(&quantized("nfhwCHW: nChw, fCHW, , , nfhw"));
    Conv2dNgchwFgchw "conv_2d_ngchw_fgchw" = WINDOW_2D.data(&product("ngfhwCHW: ngChw, fgCHW, ngfhw"));
    Conv2dNgchwGfchw "conv_2d_ngchw_gfchw" = WINDOW_2D.data(&product("ngfhwCHW: ngChw, gfCHW, ngfhw"));
    Conv2dNgchwGfchwQ "conv_2d_ngchw_gfchw_q" = WINDOW_2D.data(&quantized("ngfhwCHW: ngChw, gfCHW, , , ngfhw"));
    Conv2dNhwcFhwc "conv_2d_nhwc_fhwc" = WINDOW_2D.data(&product("nhwfHWC: nhwC, fHWC, nhwf"));
    Conv2dNhwcFhwcQ "conv_2d_nhwc_fhwc_q" = WINDOW_2D.data(&quantized("nhwfHWC: nhwC, fHWC, , , nhwf"));
    Conv2dNhwcHwcf "conv_2d_nhwc_hwcf" = WINDOW_2D.data(&product("nhwfHWC: nhwC, HWCf, nhwf"));
    Conv2dNhwcHwcfQ "conv_2d_nhwc_hwcf_q" = WINDOW_2D.data(&quantized("nhwfHWC: nhwC, HWCf, , , nhwf"));
    Conv2dNhwgcGfhwc "conv_2d_nhwgc_gfhwc" = WINDOW_2D.data(&product("nhwgfHWC: nhwgC, gfHWC, nhwgf"));
    Conv2dNhwgcGfhwcQ "conv_2d_nhwgc_gfhwc_q" = WINDOW_2D.data(&quantized("nhwgfHWC: nhwgC, gfHWC, , , nhwgf"));
    Conv3dNcdhwFcdhw "conv_3d_ncdhw_fcdhw" = WINDOW_3D.data(&product("nfdhwCDHW: nCdhw, fCDHW, nfdhw"));
    Conv3dNdhwcDhwcf "conv_3d_ndhwc_dhwcf" = WINDOW_3D.data(&product("ndhwfDHWC: ndhwC, DHWCf, ndhwf"));
    Conv3dNdhwcDhwcfQ "conv_3d_ndhwc_dhwcf_q" = WINDOW_3D.data(&quantized("ndhwfDHWC: ndhwC, DHWCf, , , ndhwf"));
    DepthwiseConv1dNcwCw "depthwise_conv_1d_ncw_cw" = WINDOW_1D.data(&product("nwcW: ncw, cW, ncw"));
    DepthwiseConv1dNwcWc "depthwise_conv_1d_nwc_wc" = WINDOW_1D.data(&product("nwcW: nwc, Wc, nwc"));
    DepthwiseConv1dNwcWcm "depthwise_conv_1d_nwc_wcm" = WINDOW_1D.data(&product("nwcmW: nwc, Wcm, nwcm"));
    DepthwiseConv2dNchwChw "depthwise_conv_2d_nchw_chw" = WINDOW_2D.data(&product("nhwcHW: nchw, cHW, nchw"));
    DepthwiseConv2dNhwcHwc "depthwise_conv_2d_nhwc_hwc" = WINDOW_2D.data(&product("nhwcHW: nhwc, HWc, nhwc"));
    DepthwiseConv2dNhwcHwcQ "depthwise_conv_2d_nhwc_hwc_q" = WINDOW_2D.data(&quantized("nhwcHW: nhwc, HWc, , , nhwc"));
    DepthwiseConv2dNhwcHwcm "depthwise_conv_2d_nhwc_hwcm" = WINDOW_2D.data(&product("nhwcmHW: nhwc, HWcm, nhwcm"));
    DepthwiseConv2dNhwcHwcmQ "depthwise_conv_2d_nhwc_hwcm_q" = WINDOW_2D.data(&quantized("nhwcmHW: nhwc, HWcm, , , nhwcm"));
    DepthwiseConv3dNcdhwCdhw "depthwise_conv_3d_ncdhw_cdhw" = WINDOW_3D.data(&product("ndhwDHWc: ncdhw, cDHW, ncdhw"));
    DepthwiseConv3dNdhwcDhwc "depthwise_conv_3d_ndhwc_dhwc" = WINDOW_3D.data(&product("ndhwDHWc: ndhwc, DHWc, ndhwc"));
    DepthwiseConv3dNdhwcDhwcm "depthwise_conv_3d_ndhwc_dhwcm" = WINDOW_3D.data(&product("ndhwmDHWc: ndhwc, DHWcm, ndhwcm"));

    PoolingNcwSum "pooling_ncw_sum" = WINDOW_1D.data(&pool("ncwW: ncw, W, ncw", Function::Add));
    PoolingNcwMax "pooling_ncw_max" = WINDOW_1D.data(&pool("ncwW: ncw, W, ncw", Function::MaxSigned));
    PoolingNwcSum "pooling_nwc_sum" = WINDOW_1D.data(&pool("nwcW: nwc, W, nwc", Function::Add));
    PoolingNwcMax "pooling_nwc_max" = WINDOW_1D.data(&pool("nwcW: nwc, W, nwc", Function::MaxSigned));
    PoolingNwcMin "pooling_nwc_min" = WINDOW_1D.data(&pool("nwcW: nwc, W, nwc", Function::MinSigned));
    PoolingNwcMaxUnsigned "pooling_nwc_max_unsigned" = WINDOW_1D.data(&pool("nwcW: nwc, W, nwc", Function::MaxUnsigned));
    PoolingNwcMinUnsigned "pooling_nwc_min_unsigned" = WINDOW_1D.data(&pool("nwcW: nwc, W, nwc", Function::MinUnsigned));
    PoolingNchwSum "pooling_nchw_sum" = WINDOW_2D.data(&pool("nchwHW: nchw, HW, nchw", Function::Add));
    PoolingNchwMax "pooling_nchw_max" = WINDOW_2D.data(&pool("nchwHW: nchw, HW, nchw", Function::MaxSigned));
    PoolingNhwcSum "pooling_nhwc_sum" = WINDOW_2D.data(&pool("nhwcHW: nhwc, HW, nhwc", Function::Add));
    PoolingNhwcMax "pooling_nhwc_max" = WINDOW_2D.data(&pool("nhwcHW: nhwc, HW, nhwc", Function::MaxSigned));
    PoolingNhwcMin "pooling_nhwc_min" = WINDOW_2D.data(&pool("nhwcHW: nhwc, HW, nhwc", Function::MinSigned));
    PoolingNhwcMaxUnsigned "pooling_nhwc_max_unsigned" = WINDOW_2D.data(&pool("nhwcHW: nhwc, HW, nhwc", Function::MaxUnsigned));
    PoolingNhwcMinUnsigned "pooling_nhwc_min_unsigned" = WINDOW_2D.data(&pool("nhwcHW: nhwc, HW, nhwc", Function::MinUnsigned));
    PoolingNdhwcSum "pooling_ndhwc_sum" = WINDOW_3D.data(&pool("ndhwcDHW: ndhwc, DHW, ndhwc", Function::Add));
    PoolingNdhwcMax "pooling_ndhwc_max" = WINDOW_3D.data(&pool("ndhwcDHW: ndhwc, DHW, ndhwc", Function::MaxSigned));
    PoolingNdhwcMin "pooling_ndhwc_min" = WINDOW_3D.data(&pool("ndhwcDHW: ndhwc, DHW, ndhwc", Function::MinSigned));
}
