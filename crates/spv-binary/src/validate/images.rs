//! Image types, and the instructions that sample, read, write and query images.

use spv_grammar::{
    Capability, Dim, Enumerant, ImageArrayedInfo, ImageFormat, ImageOperands, ImageSamplerUseInfo,
    ImageSamplingInfo, StorageClass, Version,
};
use spv_ir::{Result, Type};
use spv_spirv::{self as spirv, ImageType, SampledImageType, StructType};

use super::operation::Operation;
use super::shapes::{Array, Class, Numbers, member, member_count};
use super::{Validator, require};

/// How an instruction gets at texels.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Sample,
    Gather,
    Fetch,
    Read,
    Write,
}

/// What the name of an instruction says, as in `ImageSparseSampleProjDrefImplicitLod`.
struct Access {
    way: Way,
    is_sparse: bool,
    is_projective: bool,
    compares_depth: bool,
}

impl Access {
    fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("Image")?;
        let way = match name.trim_start_matches("Sparse") {
            "Gather" | "DrefGather" => Way::Gather,
            "Fetch" => Way::Fetch,
            "Read" => Way::Read,
            "Write" => Way::Write,
            rest if rest.ends_with("plicitLod") => Way::Sample,
            _ => return None,
        };
        Some(Self {
            way,
            is_sparse: name.starts_with("Sparse"),
            is_projective: name.contains("Proj"),
            compares_depth: name.contains("Dref"),
        })
    }
}

/// How many coordinates a texel has, apart from its array layer.
fn dimensions(image: &ImageType) -> u32 {
    match image.dim {
        Dim::Dim1D | Dim::DimBuffer => 1,
        Dim::Dim3D | Dim::DimCube => 3,
        _ => 2,
    }
}

fn is_arrayed(image: &ImageType) -> bool {
    image.arrayed == ImageArrayedInfo::Arrayed
}

fn is_multisampled(image: &ImageType) -> bool {
    image.sampling == ImageSamplingInfo::MultiSampled
}

fn has_levels(image: &ImageType) -> bool {
    matches!(
        image.dim,
        Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimCube
    ) && !is_multisampled(image)
}

/// How many integers address a texel. A cube's face and its layer share one.
fn address_lanes(image: &ImageType) -> u32 {
    dimensions(image) + u32::from(is_arrayed(image) && image.dim != Dim::DimCube)
}

/// How many numbers of `class` a `ty` is, or zero.
fn lanes(ty: Type, class: Class) -> u32 {
    let numbers = Numbers::of(ty).filter(|numbers| numbers.class == class);
    numbers.and_then(Numbers::lanes).unwrap_or(0)
}

/// Whether a format holds what an image of `element`s does.
fn suits(format: ImageFormat, element: Type) -> bool {
    let name = format.name().unwrap_or_default();
    let is_wide = element.bits() == Some(64);
    format == ImageFormat::Unknown
        || name.ends_with('i') == element.is_int() && name.contains("64") == is_wide
}

impl Validator<'_> {
    pub(super) fn check_image_type(&self, ty: Type, image: &ImageType) -> Result {
        let element = image.element;
        self.check_enumerant(image.format)?;
        if image.dim != Dim::Dim2D {
            self.check_enumerant(image.dim)?;
        }
        require!(self, element != Type::I1, "'{ty}' cannot hold booleans");
        if element.is_int() && element.bits() == Some(64) {
            self.check_capability(ty, &[Capability::Int64ImageEXT])?;
        }
        let is_storage = image.sampler_use == ImageSamplerUseInfo::NoSampler;
        if matches!(image.dim, Dim::DimSubpassData | Dim::DimTileImageDataEXT) {
            require!(
                self,
                is_storage && image.format == ImageFormat::Unknown,
                "'{ty}' is an attachment, so it must be NoSampler and of Unknown format"
            );
        } else if is_storage && is_multisampled(image) {
            self.check_capability(ty, &[Capability::StorageImageMultisample])?;
        }
        if self.vulkan.is_none() {
            return Ok(());
        }
        require!(
            self,
            image.sampler_use != ImageSamplerUseInfo::SamplerUnknown,
            "Vulkan needs to know whether '{ty}' is sampled"
        );
        let is_texel = element == Type::F32 || element.is_int() && element.bits() >= Some(32);
        require!(
            self,
            is_texel || self.is_open || self.env.allows(Capability::Float16ImageAMD),
            "Vulkan has no images of '{element}'"
        );
        require!(
            self,
            image.dim != Dim::DimRect && (image.dim != Dim::DimSubpassData || !is_arrayed(image)),
            "Vulkan has no images like '{ty}'"
        );
        require!(
            self,
            suits(image.format, element),
            "the format of '{ty}' does not hold '{element}'"
        );
        Ok(())
    }

    pub(super) fn check_sampled_image_type(&self, ty: Type, image: &ImageType) -> Result {
        require!(
            self,
            image.sampler_use != ImageSamplerUseInfo::NoSampler,
            "'{ty}' cannot sample an image that is NoSampler"
        );
        require!(
            self,
            image.dim != Dim::DimBuffer || self.env.version() < Version::V1_6,
            "sampled buffers were removed after SPIR-V v1.5"
        );
        Ok(())
    }

    /// Checks an instruction whose first operand is an image, a sampled one, or a pointer to one.
    pub(super) fn check_image_use(&self, op: &Operation) -> Result {
        let name = op.name;
        let first = op.operand(0);
        let sampled = first.get::<SampledImageType>();
        let image = sampled.map_or(first, |sampled| sampled.image);
        let image = spirv::pointee(first).unwrap_or(image).get::<ImageType>();
        if let Some(access) = Access::named(name) {
            let needs_sampler = matches!(access.way, Way::Sample | Way::Gather);
            let image = image.filter(|_| sampled.is_some() == needs_sampler);
            let image =
                image.ok_or_else(|| self.error(format_args!("{name} cannot use a '{first}'")))?;
            return self.check_texel_access(op, &access, image);
        }
        let Some(image) = image else { return Ok(()) };
        let is_sampled = image.sampler_use == ImageSamplerUseInfo::NeedSampler;
        let fits = match name {
            "ImageQuerySizeLod" | "ImageQueryLevels" => {
                has_levels(image) && (is_sampled || self.vulkan.is_none())
            }
            "ImageQueryLod" => {
                has_levels(image)
                    && lanes(op.result, Class::Float) == 2
                    && lanes(op.operand(1), Class::Float) >= dimensions(image)
            }
            "ImageGatherQCOM" => {
                op.result.element() == Some(image.element) && member_count(op.result) == Some(4)
            }
            "ImageQuerySamples" => image.dim == Dim::Dim2D && is_multisampled(image),
            "ImageTexelPointer" => {
                let has_sample = is_multisampled(image) || op.constants.get(2) == Some(&Some(0));
                // Atomics on halves take the whole texel.
                let is_texel =
                    |held: Type| held == image.element || held.element() == Some(Type::F16);
                spirv::storage_class(op.result) == Some(StorageClass::Image)
                    && spirv::pointee(op.result).is_some_and(is_texel)
                    && lanes(op.operand(1), Class::Int) == address_lanes(image)
                    && has_sample
            }
            "SampledImage" => {
                let combined = op.result.get::<SampledImageType>();
                let combined = combined.and_then(|sampled| sampled.image.get::<ImageType>());
                let sampler = op.operand(1).get::<spirv::HandleType>();
                combined.is_some_and(|other| {
                    ImageType {
                        depth: image.depth,
                        ..*other
                    } == *image
                }) && sampler.is_some_and(|handle| handle.opcode() == spv_grammar::Op::TypeSampler)
            }
            _ => true,
        };
        require!(
            self,
            fits,
            "the operands and the result of {name} do not suit '{first}'"
        );
        Ok(())
    }

    fn check_texel_access(&self, op: &Operation, access: &Access, image: &ImageType) -> Result {
        let name = op.name;
        let first = op.operand(0);
        let is_storage = image.sampler_use == ImageSamplerUseInfo::NoSampler;
        let is_sampled = image.sampler_use == ImageSamplerUseInfo::NeedSampler;
        let is_allowed = match access.way {
            Way::Sample if access.is_projective => {
                !is_multisampled(image)
                    && !is_arrayed(image)
                    && matches!(
                        image.dim,
                        Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimRect
                    )
            }
            Way::Sample => !is_multisampled(image),
            Way::Gather => {
                !is_multisampled(image)
                    && matches!(image.dim, Dim::Dim2D | Dim::DimCube | Dim::DimRect)
            }
            Way::Fetch => is_sampled && image.dim != Dim::DimCube,
            Way::Read => !(is_sampled || access.is_sparse && image.dim == Dim::DimSubpassData),
            Way::Write => !is_sampled && image.dim != Dim::DimSubpassData,
        };
        let compares_volume = access.compares_depth && image.dim == Dim::Dim3D;
        require!(
            self,
            is_allowed && !(compares_volume && self.vulkan.is_some()),
            "{name} cannot use a '{first}'"
        );
        if is_storage {
            let needed: &[_] = match image.dim {
                Dim::Dim1D => &[Capability::Image1D],
                Dim::DimRect => &[Capability::ImageRect],
                Dim::DimBuffer => &[Capability::ImageBuffer],
                Dim::DimCube if is_arrayed(image) => &[Capability::ImageCubeArray],
                _ if is_arrayed(image) && is_multisampled(image) => &[Capability::ImageMSArray],
                _ => &[],
            };
            self.check_capability(first, needed)?;
        }
        self.check_coordinate(op, access, image)?;
        self.check_texel(op, access, image)?;
        self.check_image_operands(op, access, image)
    }

    fn check_coordinate(&self, op: &Operation, access: &Access, image: &ImageType) -> Result {
        let coordinate = op.operand(1);
        let (class, wanted) = match access.way {
            Way::Sample | Way::Gather => (
                Class::Float,
                dimensions(image) + u32::from(is_arrayed(image)) + u32::from(access.is_projective),
            ),
            _ => (Class::Int, address_lanes(image)),
        };
        // A kernel may sample at integers.
        let other = if self.is_shader() { class } else { Class::Int };
        require!(
            self,
            lanes(coordinate, class).max(lanes(coordinate, other)) >= wanted,
            "{} needs {wanted} coordinates of this image, not '{coordinate}'",
            op.name
        );
        let is_origin = op.constants.get(1) == Some(&Some(0)) && lanes(coordinate, class) == 2;
        require!(
            self,
            image.dim != Dim::DimSubpassData || is_origin,
            "a subpass input is read at the constant (0, 0)"
        );
        Ok(())
    }

    fn check_texel(&self, op: &Operation, access: &Access, image: &ImageType) -> Result {
        let name = op.name;
        let mut texel = if access.way == Way::Write {
            op.operand(2)
        } else {
            op.result
        };
        if access.is_sparse {
            let has_code = texel.is::<StructType>()
                && member_count(texel) == Some(2)
                && member(texel, 0).is_some_and(spirv::is_integer);
            require!(
                self,
                has_code,
                "{name} must give a struct of an integer and a texel"
            );
            texel = member(texel, 1).unwrap_or(texel);
        }
        let found = lanes(texel, Class::Int).max(lanes(texel, Class::Float));
        let has_lanes = match access.way {
            Way::Sample if access.compares_depth => found == 1,
            Way::Read if self.vulkan.is_some() && !access.is_sparse => found == 4,
            Way::Read | Way::Write => found > 0,
            _ => found == 4,
        };
        require!(
            self,
            has_lanes && [Type::NONE, texel.element_or_self()].contains(&image.element),
            "{name} cannot have a texel of type '{texel}' with this image"
        );
        Ok(())
    }

    fn check_image_operands(&self, op: &Operation, access: &Access, image: &ImageType) -> Result {
        use ImageOperands as Has;
        let name = op.name;
        let mask = Has::from_bits_truncate(op.literals.first().copied().unwrap_or(0));
        require!(
            self,
            mask.contains(Has::SAMPLE) == is_multisampled(image),
            "{name} takes a Sample exactly if its image is multisampled"
        );
        let has_third = access.compares_depth || matches!(access.way, Way::Gather | Way::Write);
        let mut operands = op.operands.iter().skip(2 + usize::from(has_third));
        let mut next = || operands.next().copied().unwrap_or(Type::NONE);
        let is_offset =
            |ty| image.dim != Dim::DimCube && lanes(ty, Class::Int) == dimensions(image);
        for bit in mask.iter() {
            let fits = match bit {
                Has::BIAS | Has::MIN_LOD => has_levels(image) && lanes(next(), Class::Float) == 1,
                Has::LOD => has_levels(image) && Numbers::scalar(next()).is_some(),
                Has::GRAD => [next(), next()]
                    .iter()
                    .all(|&ty| lanes(ty, Class::Float) == dimensions(image)),
                Has::CONST_OFFSET | Has::OFFSET => is_offset(next()),
                Has::CONST_OFFSETS => Array::of(next())
                    .is_some_and(|array| array.count == Some(4) && is_offset(array.element)),
                Has::SAMPLE => lanes(next(), Class::Int) == 1,
                Has::MAKE_TEXEL_AVAILABLE | Has::MAKE_TEXEL_VISIBLE => {
                    mask.contains(Has::NON_PRIVATE_TEXEL)
                        && (bit == Has::MAKE_TEXEL_AVAILABLE) == (access.way == Way::Write)
                }
                _ => true,
            };
            require!(
                self,
                fits,
                "the operand {} of {name} does not suit '{}'",
                bit.spelled(),
                op.operand(0)
            );
        }
        // A scope comes last, if there is one.
        let has_scope = mask.intersects(Has::MAKE_TEXEL_AVAILABLE | Has::MAKE_TEXEL_VISIBLE);
        match op.constants.last() {
            Some(&Some(word)) if has_scope => self.check_memory_scope(name, self.scope(word)?),
            _ => Ok(()),
        }
    }
}
