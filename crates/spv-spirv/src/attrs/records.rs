//! The attributes that are lists of `name = value`. A field that has its default is left out.

use spv_grammar::{LinkageType, LoadCacheControl, Scope, StoreCacheControl};
use spv_ir::{Attr, Custom, Part, Result, Type, Writer};
use spv_syntax::{Parser, Token};

use crate::EnumAttr;
use crate::enums::name_of;

trait Field: Sized {
    /// The name that upstream's parse errors give its type.
    const CLASS: &str;

    fn parse(p: &mut Parser) -> Result<Self>;
    fn write(&self, w: &mut Writer);

    fn part(&self) -> Option<Part> {
        None
    }
}

macro_rules! fields {
    ($($ty:ty, $class:literal, |$p:ident| $parse:expr, |$value:ident, $w:ident| $write:expr $(, $part:path)?;)*) => {$(
        impl Field for $ty {
            const CLASS: &str = $class;

            fn parse($p: &mut Parser) -> Result<Self> {
                $parse
            }

            fn write(&self, $w: &mut Writer) {
                let $value = self;
                $write;
            }

            $(fn part(&self) -> Option<Part> {
                Some($part(*self))
            })?
        }
    )*};
}

fields! {
    i32, "int", |p| p.integer(), |value, w| w.int(*value);
    u32, "unsigned", |p| p.integer(), |value, w| w.int(*value);
    bool, "bool", |p| parse_bool(p), |value, w| w.display(value);
    String, "StringAttr",
        |p| Ok(String::from_utf8_lossy(&p.string()?).into_owned()), |text, w| w.quoted(text.as_bytes());
    Type, "mlir::Type", |p| p.ty(), |ty, w| w.ty(*ty), Part::Type;
    Attr, "ArrayAttr", |p| parse_array(p), |array, w| w.attr(*array), Part::Attr;
    Vec<i32>, "DenseI32ArrayAttr",
        |p| p.list(Token::LeftSquare, Parser::integer), |list, w| w.str("[").list(list, |w, &item| w.int(item)).str("]");
    Scope, "mlir::spirv::ScopeAttr", |p| parse_angled(p), |case, w| w.str("<").str(name_of(*case)).str(">");
    LinkageType, "mlir::spirv::LinkageTypeAttr", |p| parse_angled(p), |case, w| w.str("<").str(name_of(*case)).str(">");
    LoadCacheControl, "mlir::spirv::LoadCacheControl", |p| parse_bare(p), |case, w| w.str(name_of(*case));
    StoreCacheControl, "mlir::spirv::StoreCacheControl", |p| parse_bare(p), |case, w| w.str(name_of(*case));
}

impl<T: Field> Field for Option<T> {
    const CLASS: &str = T::CLASS;

    fn parse(p: &mut Parser) -> Result<Self> {
        T::parse(p).map(Some)
    }

    fn write(&self, w: &mut Writer) {
        for value in self.iter() {
            value.write(w);
        }
    }

    fn part(&self) -> Option<Part> {
        self.as_ref()?.part()
    }
}

fn parse_bool(p: &mut Parser) -> Result<bool> {
    let loc = p.loc();
    let attr = p.attr()?;
    attr.as_bits()
        .map(|bits| bits != 0)
        .ok_or_else(|| p.error_at(loc, "expected integer value"))
}

fn parse_array(p: &mut Parser) -> Result<Attr> {
    let loc = p.loc();
    let attr = p.attr()?;
    attr.as_array()
        .map(|_| attr)
        .ok_or_else(|| p.error_at(loc, "invalid kind of attribute specified"))
}

fn parse_angled<E: EnumAttr>(p: &mut Parser) -> Result<E> {
    E::from_attr(p.stripped_enum(E::DEF)?)
        .ok_or_else(|| p.error("invalid kind of attribute specified"))
}

fn parse_bare<E: EnumAttr>(p: &mut Parser) -> Result<E> {
    E::from_word(p.enum_case(E::DEF)?).ok_or_else(|| p.error("invalid kind of attribute specified"))
}

fn parse_field<T: Field>(p: &mut Parser, class: &str, name: &str) -> Result<T> {
    T::parse(p).map_err(|error| {
        error.and(p.error(format_args!(
            "failed to parse {class} parameter '{name}' which is to be a `{}`",
            T::CLASS
        )))
    })
}

macro_rules! records {
    (@default) => { None };
    (@default $default:expr) => { Some($default) };
    ($($(#[$doc:meta])* $record:ident $mnemonic:literal $class:literal {
        $($(#[$field_doc:meta])* $field:ident: $ty:ty $(= $default:expr)?,)*
    })*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, PartialEq, Eq, Hash)]
            #[doc = concat!("The fields of a `", stringify!($name), "` attribute.")]
            pub struct $record {
                $($(#[$field_doc])* #[doc = concat!("`", stringify!($field), "`")] pub $field: $ty,)*
            }

            impl $record {
                fn parse(p: &mut Parser) -> Result<Self> {
                    $(let mut $field: Option<$ty> = None;)*
                    p.delimited(Token::Less, "", |p| {
                        let name = p.optional_keyword().ok_or_else(|| p.error("expected a parameter name in struct"))?;
                        p.expect(Token::Equal)?;
                        match name {
                            $(stringify!($field) if $field.is_none() => $field = Some(parse_field(p, $class, name)?),)*
                            _ => return Err(p.error(format_args!("duplicate or unknown struct parameter name: {name}"))),
                        }
                        Ok(())
                    })?;
                    let missing = |name: &str| p.wrong_token(format_args!("expected ',' and the parameter '{name}'"));
                    Ok(Self {
                        $($field: $field.or(records!(@default $($default)?)).ok_or_else(|| missing(stringify!($field)))?,)*
                    })
                }
            }

            impl Custom for $record {
                fn write(&self, w: &mut Writer) {
                    let start = w.str(concat!("#spirv.", $mnemonic, "<")).bytes.len();
                    $(if Some(&self.$field) != records!(@default $(&$default)?) {
                        let separator = if w.bytes.len() > start { ", " } else { "" };
                        self.$field.write(w.str(separator).str(concat!(stringify!($field), " = ")));
                    })*
                    w.str(">");
                }

                fn parts(&self, visit: &mut dyn FnMut(Part)) {
                    [$(self.$field.part()),*].into_iter().flatten().for_each(visit);
                }
            }
        )*

        pub(super) fn parse_record(p: &mut Parser, mnemonic: &str) -> Result<Attr> {
            match mnemonic {
                $($mnemonic => $record::parse(p).map(Attr::of),)*
                _ => Err(p.error(format_args!("unknown SPIR-V attribute kind: {mnemonic}"))),
            }
        }
    };
}

records! {
    /// What makes a function an entry point.
    #[derive(Default)]
    EntryPointAbi "entry_point_abi" "SPIRV_EntryPointABIAttr" {
        workgroup_size: Option<Vec<i32>> = None,
        subgroup_size: Option<i32> = None,
        /// The width of the floats for which signed zeros, infinities and NaNs must be preserved.
        target_width: Option<i32> = None,
    }
    /// What a device can do. The defaults are the least that Vulkan guarantees.
    ResourceLimits "resource_limits" "SPIRV_ResourceLimitsAttr" {
        max_compute_shared_memory_size: i32 = ResourceLimits::default().max_compute_shared_memory_size,
        max_compute_workgroup_invocations: i32 = ResourceLimits::default().max_compute_workgroup_invocations,
        /// An array of three integers.
        max_compute_workgroup_size: Attr = ResourceLimits::default().max_compute_workgroup_size,
        subgroup_size: i32 = ResourceLimits::default().subgroup_size,
        min_subgroup_size: Option<i32> = None,
        max_subgroup_size: Option<i32> = None,
        /// An array of [`CoopMatrixProperties`].
        cooperative_matrix_properties_khr: Option<Attr> = None,
        /// An array of [`CoopMatrixPropertiesNv`].
        cooperative_matrix_properties_nv: Option<Attr> = None,
    }
    /// The name under which a function or a variable is imported or exported.
    Linkage "linkage_attributes" "SPIRV_LinkageAttributesAttr" {
        linkage_name: String,
        linkage_type: LinkageType,
    }
    CacheControlLoad "cache_control_load_intel" "SPIRV_CacheControlLoadINTELAttr" {
        cache_level: u32,
        load_cache_control: LoadCacheControl,
    }
    CacheControlStore "cache_control_store_intel" "SPIRV_CacheControlStoreINTELAttr" {
        cache_level: u32,
        store_cache_control: StoreCacheControl,
    }
    /// One shape of matrix product that a device supports.
    CoopMatrixProperties "coop_matrix_props_khr" "SPIRV_CooperativeMatrixPropertiesKHRAttr" {
        m_size: u32, n_size: u32, k_size: u32, a_type: Type, b_type: Type, c_type: Type, result_type: Type,
        acc_sat: bool, scope: Scope,
    }
    CoopMatrixPropertiesNv "coop_matrix_props_nv" "SPIRV_CooperativeMatrixPropertiesNVAttr" {
        m_size: i32, n_size: i32, k_size: i32, a_type: Type, b_type: Type, c_type: Type, result_type: Type,
        scope: Scope,
    }
}

impl Default for ResourceLimits {
    fn default() -> Self {
        Self {
            max_compute_shared_memory_size: 16384,
            max_compute_workgroup_invocations: 128,
            max_compute_workgroup_size: Attr::array(&[128, 128, 64].map(Attr::i32)),
            subgroup_size: 32,
            min_subgroup_size: None,
            max_subgroup_size: None,
            cooperative_matrix_properties_khr: None,
            cooperative_matrix_properties_nv: None,
        }
    }
}
