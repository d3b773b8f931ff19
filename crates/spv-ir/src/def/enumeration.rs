//! Enum attributes.

use crate::{Attr, AttrKind, Type};

/// How an enum is stored and spelled as an attribute.
#[derive(Clone, Copy)]
pub enum EnumForm {
    /// `#dialect.mnemonic<case>`
    Angled,
    /// `#dialect<mnemonic case>`
    Spaced,
    /// A plain integer attribute of this width.
    Integer(u32),
}

/// An enum. It is compared by address, so it must be a `static`; [`enums!`](crate::enums) declares small ones.
pub struct EnumDef {
    /// The name of its dialect.
    pub dialect: &'static str,
    /// Its own name in the attribute's text.
    pub mnemonic: &'static str,
    /// How it is stored and spelled.
    pub form: EnumForm,
    /// The name that upstream's parse errors use, such as `::mlir::gpu::Dimension`.
    pub class: &'static str,
    /// The name that they give the attribute, such as `GPU_DimensionAttr`.
    pub attr_class: &'static str,
    /// For a bit mask: what is printed between the names of its bits, such as `|` or `, `.
    pub separator: Option<&'static str>,
    /// The value of a case.
    pub from_name: fn(&str) -> Option<u32>,
    /// The name of exactly this value. A mask without one prints bit by bit.
    pub name: fn(u32) -> Option<&'static str>,
    /// Every name, for error messages.
    pub names: fn() -> Vec<&'static str>,
}

impl EnumDef {
    /// `value` as an attribute.
    pub fn attr(&'static self, value: u32) -> Attr {
        match self.form {
            EnumForm::Integer(bits) => Attr::int(Type::int(bits), value.into()),
            _ => Attr::new(AttrKind::Enum(self, value)),
        }
    }

    /// The value of `attr`, if it is one of this enum's.
    #[inline]
    pub fn value(&'static self, attr: Attr) -> Option<u32> {
        match (*attr.kind(), self.form) {
            (AttrKind::Enum(def, value), _) => (def == self).then_some(value),
            (AttrKind::Int(ty, value), EnumForm::Integer(bits)) if ty == Type::int(bits) => {
                u32::try_from(value)
                    .ok()
                    .filter(|&value| (self.name)(value).is_some())
            }
            _ => None,
        }
    }
}

impl PartialEq for EnumDef {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for EnumDef {}

impl std::hash::Hash for EnumDef {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_usize(std::ptr::from_ref(self).addr());
    }
}

/// Declares Rust enums together with their [`EnumDef`]s.
///
/// ```
/// spv_ir::enums! {
///     pub Dimension, DIMENSION = "gpu" "dim" Spaced, "::mlir::gpu::Dimension" "GPU_DimensionAttr" { X "x", Y "y", Z "z" }
/// }
/// assert_eq!(Dimension::Y.attr().to_string(), "#gpu<dim y>");
/// assert_eq!(Dimension::from_attr(Dimension::Y.attr()), Some(Dimension::Y));
/// ```
///
/// Cases count from 0 unless given `= value`. A mask names its separator after the classes: `"..." mask ", " { ... }`.
#[macro_export]
macro_rules! enums {
    ($($(#[$doc:meta])* $vis:vis $name:ident, $def:ident = $dialect:literal $mnemonic:literal
        $form:ident $(($bits:literal))?, $class:literal $attr_class:literal $(mask $separator:literal)?
        { $($case:ident $text:literal $(= $value:literal)?),* $(,)? })*) => {$(
        #[doc = concat!("The cases of `", $class, "`.\n")]
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        $vis enum $name { $(#[doc = concat!("`", $text, "`")] $case $(= $value)?),* }

        #[doc = concat!("How [`", stringify!($name), "`] is stored and spelled.")]
        $vis static $def: $crate::EnumDef = $crate::EnumDef {
            dialect: $dialect,
            mnemonic: $mnemonic,
            form: $crate::EnumForm::$form $(($bits))?,
            class: $class,
            attr_class: $attr_class,
            separator: [$(Some($separator),)? None][0],
            from_name: |name| match name { $($text => Some($name::$case as u32),)* _ => None },
            name: |value| $name::from_value(value).map($name::name),
            names: || vec![$($text),*],
        };

        impl $crate::FromAttr for $name {
            fn from_attr(attr: $crate::Attr) -> Option<Self> {
                Self::from_attr(attr)
            }
        }

        #[allow(dead_code)]
        impl $name {
            /// The case with this number.
            $vis fn from_value(value: u32) -> Option<Self> {
                $(if value == Self::$case as u32 { return Some(Self::$case); })*
                None
            }

            /// The case that `attr` holds.
            $vis fn from_attr(attr: $crate::Attr) -> Option<Self> {
                Self::from_value($def.value(attr)?)
            }

            /// This case as an attribute.
            $vis fn attr(self) -> $crate::Attr {
                $def.attr(self as u32)
            }

            /// How this case is spelled.
            $vis fn name(self) -> &'static str {
                match self { $(Self::$case => $text),* }
            }
        }
    )*};
}
