//! The grammar's enums as attributes, such as `#spirv.scope<Workgroup>`.

use spv_grammar::*;
use spv_ir::constraint::prop;
use spv_ir::{Attr, AttrConstraint, AttrKind, EnumDef, EnumForm, OpRef, Prop, Result};
use spv_syntax::Parser;

/// An enum that has an attribute.
pub trait EnumAttr: Enumerant {
    /// Its definition as an attribute.
    const DEF: &'static EnumDef;
    /// Accepts its attributes.
    const CONSTRAINT: AttrConstraint;

    /// The attribute for this value.
    fn attr(self) -> Attr {
        Self::DEF.attr(self.word())
    }

    /// `None` unless `attr` is one of this enum's.
    #[inline]
    fn from_attr(attr: Attr) -> Option<Self> {
        Self::from_word(Self::DEF.value(attr)?)
    }
}

/// A required property that holds an `E`.
pub const fn enum_prop<E: EnumAttr>(name: &'static str) -> Prop {
    prop(name, E::CONSTRAINT)
}

/// The attribute `name` of `op`, if it is an `E`.
#[inline(always)]
pub fn get_enum<E: EnumAttr>(op: OpRef, name: &str) -> Option<E> {
    E::from_attr(op.attr(name)?)
}

/// The decoration that an attribute's name stands for, such as `NoContraction` for `no_contraction`.
pub fn decoration_named(name: &str) -> Option<Decoration> {
    const MAX_WORDS: usize = 8;
    let words = Vec::from_iter(name.split('_').take(MAX_WORDS + 1));
    if name.contains('.') || words.len() > MAX_WORDS {
        return None;
    }
    // Any word may be an acronym, as in `fp_fast_math_mode`.
    (0..1 << words.len()).find_map(|acronyms: u32| {
        let mut spelling = String::new();
        for (index, word) in words.iter().enumerate() {
            let (capitals, rest) = word.split_at_checked(if acronyms >> index & 1 == 1 {
                word.len()
            } else {
                1
            })?;
            spelling.extend([&capitals.to_ascii_uppercase(), rest]);
        }
        Decoration::from_spelling(&spelling)
    })
}

/// Reads a bare case. `unknown` words the error for any other keyword.
pub(crate) fn parse_case<E: Enumerant>(
    p: &mut Parser,
    unknown: impl FnOnce(&str) -> String,
) -> Result<E> {
    let loc = p.loc();
    let name = p.keyword()?;
    p.find_case(name, E::from_spelling)
        .ok_or_else(|| p.op_error(loc, unknown(name)))
}

/// The name of a value that is no mask.
pub(crate) fn name_of(value: impl Enumerant) -> &'static str {
    value.name().unwrap_or_default()
}

/// A row gives the names that upstream's errors use, where those are not the enum's own.
macro_rules! enum_attrs {
    (@first $chosen:expr $(, $other:expr)?) => { $chosen };
    ($($enum:ident $(= $class:literal)? $(as $attr_class:literal $phrase:literal)?,)*) => {
        $(impl EnumAttr for $enum {
            const DEF: &'static EnumDef = {
                static DEF: EnumDef = EnumDef {
                    dialect: "spirv",
                    mnemonic: $enum::MNEMONIC,
                    form: EnumForm::Angled,
                    class: concat!("::mlir::spirv::", enum_attrs!(@first $($class,)? stringify!($enum))),
                    attr_class: concat!("SPIRV_", enum_attrs!(@first $($attr_class,)? stringify!($enum)), "Attr"),
                    separator: if $enum::IS_MASK { Some("|") } else { None },
                    from_name: |name| $enum::from_spelling(name).map($enum::word),
                    name: |word| $enum::from_word(word)?.name(),
                    names: || $enum::values().filter_map($enum::name).collect(),
                };
                &DEF
            };
            const CONSTRAINT: AttrConstraint = AttrConstraint::of_enum(
                concat!("valid SPIR-V ", enum_attrs!(@first $($phrase,)? stringify!($enum))),
                Self::DEF,
            );
        })*

        pub(crate) const ENUMS: &[&EnumDef] = &[$($enum::DEF),*];

        /// Visits what the value of an enum attribute requires. Any other attribute requires nothing.
        pub fn enum_requirements(attr: Attr, visit: &mut dyn FnMut(Requirement)) {
            let AttrKind::Enum(def, word) = *attr.kind() else { return };
            $(if def == $enum::DEF {
                return $enum::from_word(word).into_iter().flat_map($enum::requirements).for_each(visit);
            })*
        }
    };
}

enum_attrs! {
    StorageClass, SelectionControl, LoopControl, FunctionControl, MemoryAccess, Scope, MemorySemantics, GroupOperation,
    AddressingModel, MemoryModel, ExecutionModel, ExecutionMode, BuiltIn, Capability, ClientAPI, Decoration, DeviceType,
    Dim, Extension, FPEncoding, FPFastMathMode, FPRoundingMode, ImageFormat, ImageOperands, LinkageType, MatrixLayout,
    PackedVectorFormat, Vendor, Version,
    CooperativeMatrixLayout = "CooperativeMatrixLayoutKHR"
        as "KHR_CooperativeMatrixLayout" "Cooperative Matrix Layout (KHR)",
    CooperativeMatrixOperands = "CooperativeMatrixOperandsKHR"
        as "KHR_CooperativeMatrixOperands" "Cooperative Matrix Operands (KHR)",
    CooperativeMatrixUse = "CooperativeMatrixUseKHR" as "KHR_CooperativeMatrixUse" "Cooperative Matrix Use (KHR)",
    ImageArrayedInfo as "Arrayed" "Image Arrayed specification",
    ImageDepthInfo as "Depth" "Image Depth specification",
    ImageSamplerUseInfo as "SamplerUse" "Sampler Use specification",
    ImageSamplingInfo as "Sampling" "Image Sampling specification",
    LoadCacheControl as "INTEL_LoadCacheControl" "LoadCacheControl",
    StoreCacheControl as "INTEL_StoreCacheControl" "StoreCacheControl",
}
