//! The remaining image instructions.

use spv_ir::constraint::ANY;
use spv_ir::{Effects, OpDef};

use crate::ops::image::*;
use crate::ops::shared::*;

const QUERY: OpDef = computed(op!(image: IMAGE => INTEGER));

instructions! {
    SampledImage = op!(image: IMAGE, sampler: ANY => SAMPLED_IMAGE)
        // Its result may be used only within its block, so two are never merged across blocks.
        .effects(Effects::READ)
        .derive_type("image", "result", sampled_image, "type of 'image' matches image type of 'result'")
        .format(ALL_TYPES);
    ImageSampleProjImplicitLod = IMPLICIT_SAMPLE;
    ImageSampleProjExplicitLod = EXPLICIT_SAMPLE;
    ImageSampleDrefImplicitLod = IMPLICIT_DEPTH_SAMPLE;
    ImageSampleDrefExplicitLod = EXPLICIT_DEPTH_SAMPLE;
    ImageSampleProjDrefExplicitLod = EXPLICIT_DEPTH_SAMPLE;
    ImageGather =
        access!(sampled_image: SAMPLED_IMAGE, coordinate: FLOAT_LIKE, component: INTEGER => TEXEL)
            .effects(Effects::READ)
            .verify(verify_gather);
    ImageTexelPointer = computed(op!(image: POINTER, coordinate: INT_LIKE, sample: INTEGER => POINTER));
    ImageQuerySizeLod = computed(op!(image: IMAGE, lod: INTEGER => INT_LIKE)).verify(verify_size_components);
    ImageQueryLod =
        op!(sampled_image: SAMPLED_IMAGE, coordinate: NUMBER_LIKE => FLOAT_VECTOR)
            .effects(Effects::READ)
            .format(ALL_TYPES);
    ImageQueryLevels = QUERY;
    ImageQuerySamples = QUERY;
    ImageQueryFormat = QUERY;
    ImageQueryOrder = QUERY;
}
