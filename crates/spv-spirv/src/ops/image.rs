//! Sampling, reading, writing and querying images.

use spv_grammar::{Dim, ImageArrayedInfo, ImageOperands, ImageSamplerUseInfo, ImageSamplingInfo};
use spv_ir::{Effects, OpDef, OpRef, Prop, Result, Type, TypeConstraint, ensure};

use super::shared::*;
use crate::types::*;
use crate::{enum_prop, get_enum};

fn is_texel(ty: Type) -> bool {
    has_lanes(ty, 4, |ty| is_integer(ty) || is_float(ty))
}

pub(super) const TEXEL: TypeConstraint = TypeConstraint::new(
    concat!(
        "vector of ",
        phrase!(integer),
        " values of length 4 or vector of ",
        phrase!(float),
        " values of length 4"
    ),
    is_texel,
);
const FETCHED_TEXEL: TypeConstraint = TypeConstraint::new(
    concat!(
        "vector of ",
        phrase!(float),
        " values of length 4 or vector of ",
        phrase!(integer),
        " values of length 4"
    ),
    is_texel,
);
const NUMBER: TypeConstraint =
    TypeConstraint::new(concat!(phrase!(integer), " or ", phrase!(float)), |ty| {
        is_integer(ty) || is_float(ty)
    });
pub(super) const IMAGE_OPERANDS: Prop = enum_prop::<ImageOperands>("image_operands");

/// An op whose operands end in those that its `image_operands` announce.
macro_rules! access {
    ($first:ident: $image:expr $(, $name:ident: $constraint:expr)* $(=> $result:expr)?) => {
        op!($(=> $result)?)
            .operands(&[
                spv_ir::constraint::one(stringify!($first), $image),
                $(spv_ir::constraint::one(stringify!($name), $constraint),)*
                spv_ir::constraint::variadic("operand_arguments", SPIRV_TYPE),
            ])
            .props(&[IMAGE_OPERANDS.optional()])
            .format(concat!(
                " {", stringify!($first), $("}, {", stringify!($name),)*
                "} {?[{quoted image_operands}]}{?, {operand_arguments}}{attrs} : {type operands}",
                $(access!(@result $result))?
            ))
    };
    (@result $result:expr) => { " -> {type result}" };
}
pub(super) use access;

/// Where an op's level of detail comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    Implicit,
    Explicit,
    Fetch,
    /// It has none.
    Base,
}

pub(super) const IMPLICIT_SAMPLE: OpDef =
    access!(sampled_image: SAMPLED_IMAGE, coordinate: FLOAT_LIKE => TEXEL)
        .effects(Effects::READ)
        .verify(verify_sample)
        .verify(|op| verify_image_operands(op, Level::Implicit));
pub(super) const EXPLICIT_SAMPLE: OpDef = explicit(
    access!(sampled_image: SAMPLED_IMAGE, coordinate: NUMBER_LIKE => TEXEL).verify(verify_sample),
);
const DEPTH_SAMPLE: OpDef =
    access!(sampled_image: SAMPLED_IMAGE, coordinate: NUMBER_LIKE, dref: FLOAT32 => NUMBER)
        .effects(Effects::READ)
        .verify(verify_depth_sample);
pub(super) const IMPLICIT_DEPTH_SAMPLE: OpDef =
    DEPTH_SAMPLE.verify(|op| verify_image_operands(op, Level::Implicit));
pub(super) const EXPLICIT_DEPTH_SAMPLE: OpDef = explicit(DEPTH_SAMPLE);

const fn explicit(def: OpDef) -> OpDef {
    def.props(&[IMAGE_OPERANDS])
        .verify(|op| verify_image_operands(op, Level::Explicit))
}

instructions! {
    Image = op!(sampled_image: SAMPLED_IMAGE => IMAGE)
        .pure()
        .derive_type("result", "sampled_image", sampled_image, "type of 'result' matches image type of 'sampled_image'")
        .format(OPERAND_TYPES);
    ImageQuerySize = op!(image: IMAGE => INT_LIKE).pure().verify(verify_query_size).format(ALL_TYPES);
    ImageSampleImplicitLod = IMPLICIT_SAMPLE;
    ImageSampleExplicitLod = EXPLICIT_SAMPLE;
    ImageSampleProjDrefImplicitLod = IMPLICIT_DEPTH_SAMPLE;
    ImageDrefGather =
        access!(sampled_image: SAMPLED_IMAGE, coordinate: FLOAT_LIKE, dref: FLOAT32 => TEXEL)
            .pure()
            .verify(verify_gather);
    ImageFetch = access!(image: IMAGE, coordinate: INT_LIKE => FETCHED_TEXEL).effects(Effects::READ).verify(verify_fetch);
    ImageRead = access!(image: IMAGE, coordinate: NUMBER_LIKE => NUMBER_LIKE).verify(verify_read);
    ImageWrite = access!(image: IMAGE, coordinate: NUMBER_LIKE, texel: NUMBER_LIKE).verify(verify_write);
}

pub(super) fn sampled_image(ty: Type) -> Option<Type> {
    Some(ty.get::<SampledImageType>()?.image)
}

/// The image that the first operand is, or samples.
fn image(op: OpRef) -> &'static ImageType {
    let ty = op.operand_type(0);
    sampled_image(ty)
        .unwrap_or(ty)
        .get()
        .expect("the first operand's constraint was checked")
}

/// How many coordinates a texel has, apart from its array layer.
fn dimensions(dim: Dim) -> u64 {
    match dim {
        Dim::Dim1D | Dim::DimBuffer => 1,
        Dim::Dim3D | Dim::DimCube => 3,
        _ => 2,
    }
}

fn has_levels(dim: Dim) -> bool {
    matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimCube)
}

fn check(op: OpRef, holds: bool, rule: &str) -> Result {
    ensure!(op, holds, "failed to verify that {rule}");
    Ok(())
}

/// `role` names the value of type `ty`.
fn check_component(op: OpRef, ty: Type, role: &str) -> Result {
    let sampled = image(op).element;
    let matches = sampled == Type::NONE || sampled == ty.element_or_self();
    ensure!(
        op,
        matches,
        "failed to verify that the {role} component type must match the image sampled type"
    );
    Ok(())
}

fn check_single_sampled(op: OpRef) -> Result {
    let is_single = image(op).sampling == ImageSamplingInfo::SingleSampled;
    check(
        op,
        is_single,
        "the MS operand of the underlying image type must be SingleSampled",
    )
}

fn check_storage_image(op: OpRef) -> Result {
    let is_storage = image(op).sampler_use != ImageSamplerUseInfo::NeedSampler;
    check(
        op,
        is_storage,
        "the sampled operand of the underlying image must be SamplerUnknown or NoSampler",
    )
}

fn verify_sample(op: OpRef) -> Result {
    check_single_sampled(op)?;
    check_component(op, op.result_type(0), "result")
}

fn verify_depth_sample(op: OpRef) -> Result {
    check_single_sampled(op)?;
    check(
        op,
        op.result_type(0) == image(op).element,
        "type of 'result' matches image type of 'sampled_image'",
    )
}

pub(super) fn verify_gather(op: OpRef) -> Result {
    let is_flat = matches!(image(op).dim, Dim::Dim2D | Dim::DimCube | Dim::DimRect);
    check(
        op,
        is_flat,
        "the Dim operand of the underlying image must be Dim2D or Cube or Rect",
    )?;
    verify_sample(op)?;
    verify_image_operands(op, Level::Base)
}

fn verify_fetch(op: OpRef) -> Result {
    check(
        op,
        image(op).dim != Dim::DimCube,
        "the Dim operand of the underlying image must not be Cube",
    )?;
    let is_sampled = image(op).sampler_use == ImageSamplerUseInfo::NeedSampler;
    check(
        op,
        is_sampled,
        "the sampled operand of the underlying image must be NeedSampler",
    )?;
    check_component(op, op.result_type(0), "result")?;
    verify_image_operands(op, Level::Fetch)
}

fn verify_read(op: OpRef) -> Result {
    check_storage_image(op)?;
    check_component(op, op.result_type(0), "result")?;
    verify_image_operands(op, Level::Base)
}

fn verify_write(op: OpRef) -> Result {
    check_storage_image(op)?;
    check(
        op,
        image(op).dim != Dim::DimSubpassData,
        "the Dim operand of the underlying image must not be SubpassData",
    )?;
    check_component(op, op.operand_type(2), "texel")?;
    verify_image_operands(op, Level::Base)
}

fn verify_query_size(op: OpRef) -> Result {
    let ImageType {
        dim,
        sampling,
        sampler_use,
        ..
    } = *image(op);
    ensure_plain!(
        op,
        !has_levels(dim)
            || sampling == ImageSamplingInfo::MultiSampled
            || sampler_use != ImageSamplerUseInfo::NeedSampler,
        "if Dim is 1D, 2D, 3D, or Cube, it must also have either an MS of 1 or a Sampled of 0 or 2"
    );
    ensure_plain!(
        op,
        has_levels(dim) || matches!(dim, Dim::DimBuffer | Dim::DimRect),
        "the Dim operand of the image type must be 1D, 2D, 3D, Buffer, Cube, or Rect"
    );
    verify_size_components(op)
}

pub(super) fn verify_size_components(op: OpRef) -> Result {
    let ImageType { dim, arrayed, .. } = *image(op);
    let sides = if dim == Dim::DimCube {
        2
    } else {
        dimensions(dim)
    };
    let wanted = sides + u64::from(arrayed == ImageArrayedInfo::Arrayed);
    let found = lanes(op.result_type(0));
    ensure_plain!(
        op,
        wanted == found,
        "expected the result to have {wanted} component(s), but found {found} component(s)"
    );
    Ok(())
}

fn verify_image_operands(op: OpRef, level: Level) -> Result {
    use ImageOperands as Has;
    let mut arguments = op.ir.types(op.group("operand_arguments"));
    let Some(mask) = get_enum::<Has>(op, "image_operands") else {
        ensure_plain!(
            op,
            arguments.len() == 0,
            "the Image Operands should encode what operands follow, as per Image Operands"
        );
        return Ok(());
    };
    let has_level = mask.intersects(Has::LOD | Has::GRAD);
    check(
        op,
        has_level || level != Level::Explicit,
        "either Lod or Grad image operands must be present",
    )?;
    ensure_plain!(
        op,
        !mask.contains(Has::LOD | Has::GRAD),
        "it is invalid to set both the Lod and Grad bits"
    );
    let missing = |name: &str| op.plain_error(format!("{name} operand requires 1 argument"));
    if mask.contains(Has::BIAS) {
        ensure_plain!(
            op,
            level == Level::Implicit,
            "Bias is only valid with implicit-lod instructions"
        );
        ensure_plain!(
            op,
            arguments.next().ok_or_else(|| missing("Bias"))?.is_float(),
            "Bias must be a floating-point type scalar"
        );
        verify_has_levels(op, "Bias")?;
    }
    if mask.contains(Has::LOD) {
        ensure_plain!(
            op,
            matches!(level, Level::Explicit | Level::Fetch),
            "Lod is only valid with explicit-lod and fetch instructions"
        );
        let lod = arguments.next().ok_or_else(|| missing("Lod"))?;
        ensure_plain!(
            op,
            level == Level::Fetch || lod.is_float(),
            "for sampling operations, Lod must be a floating-point type scalar"
        );
        ensure_plain!(
            op,
            level != Level::Fetch || lod.is_int(),
            "for fetch operations, Lod must be an integer type scalar"
        );
        verify_has_levels(op, "Lod")?;
    }
    if mask.contains(Has::GRAD) {
        ensure_plain!(
            op,
            level == Level::Explicit,
            "Grad is only valid with explicit-lod instructions"
        );
        ensure_plain!(
            op,
            arguments.len() >= 2,
            "Grad operand requires 2 arguments (scalars or vectors)"
        );
        arguments
            .by_ref()
            .take(2)
            .try_for_each(|gradient| verify_gradient(op, gradient))?;
    }
    let offsets = Has::CONST_OFFSET | Has::OFFSET | Has::CONST_OFFSETS | Has::OFFSETS;
    let with_argument =
        offsets | Has::SAMPLE | Has::MIN_LOD | Has::MAKE_TEXEL_AVAILABLE | Has::MAKE_TEXEL_VISIBLE;
    let wanted = (mask & with_argument).bits().count_ones() as usize;
    ensure_plain!(
        op,
        arguments.len() <= wanted,
        "too many image operand arguments have been provided"
    );
    ensure_plain!(
        op,
        arguments.len() == wanted,
        "too few image operand arguments have been provided"
    );
    Ok(())
}

fn verify_has_levels(op: OpRef, name: &str) -> Result {
    let ImageType { dim, sampling, .. } = *image(op);
    ensure_plain!(
        op,
        has_levels(dim),
        "{name} must only be used with an image type that has a dim operand of 1D, 2D, 3D, or Cube"
    );
    let is_single = sampling == ImageSamplingInfo::SingleSampled;
    ensure_plain!(
        op,
        is_single,
        "{name} must only be used with an image type that has a MS operand of 0"
    );
    Ok(())
}

fn verify_gradient(op: OpRef, gradient: Type) -> Result {
    let ImageType { dim, arrayed, .. } = *image(op);
    ensure_plain!(
        op,
        gradient.is_vector() || gradient.is_float(),
        "Grad arguments must be a scalar or vector of floating-point type"
    );
    // A coordinate may also carry a projection, or components that are not used.
    let coordinates = lanes(op.operand_type(1)) - u64::from(arrayed == ImageArrayedInfo::Arrayed);
    ensure_plain!(
        op,
        [coordinates, dimensions(dim)].contains(&lanes(gradient)),
        "number of components of each Grad argument must equal the number of components in coordinate, minus the array \
         layer component, if present"
    );
    ensure_plain!(
        op,
        gradient.element_or_self().is_float(),
        "Grad arguments must be a vector of floating-point type"
    );
    Ok(())
}
