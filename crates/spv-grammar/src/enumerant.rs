//! The trait that every enum implements, and the macro for enums that are defined in this crate.

use std::fmt;

use crate::Requirement;
use crate::memo::WORD_LIMIT;

/// A value of a SPIR-V enum, or a combination of bits of a SPIR-V mask.
pub trait Enumerant: Copy + Eq + 'static {
    /// The enum's name in MLIR's diagnostics, such as `StorageClass`.
    const KIND: &'static str;
    /// The attribute's name after `#spirv.`, such as `storage_class`.
    const MNEMONIC: &'static str;
    /// Whether values are combinations of bits.
    const IS_MASK: bool = false;

    /// `None` for an unknown value, or a mask with an unknown bit.
    fn from_word(word: u32) -> Option<Self>;

    /// The value as it is written in a binary.
    fn word(self) -> u32;

    /// Reads MLIR's spelling or Khronos's. A mask may be several names joined by `|`.
    fn from_spelling(name: &str) -> Option<Self>;

    /// MLIR's spelling. `None` only for a mask with several bits set: see [`Self::spelled`].
    fn name(self) -> Option<&'static str>;

    /// What a module must declare to use this value. Ask a mask through [`Self::requirements`]:
    /// for several bits this says nothing.
    fn requirement(self) -> Requirement {
        Requirement::NONE
    }

    /// Every value, for diagnostics and tests; of a mask, zero and each single bit.
    fn values() -> impl Iterator<Item = Self> {
        (0..WORD_LIMIT).filter_map(Self::from_word)
    }

    /// The value itself; of a mask, each bit that is set (none for zero), in the order that MLIR prints them.
    fn parts(self) -> impl Iterator<Item = Self> {
        std::iter::once(self)
    }

    /// The requirement of each of the [`Self::parts`]. All of them must be met.
    fn requirements(self) -> impl Iterator<Item = Requirement> {
        self.parts().map(Self::requirement)
    }

    /// Displays the name, or a mask's names joined by `|`.
    fn spelled(self) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            if let Some(name) = self.name() {
                return out.write_str(name);
            }
            let mut names = self.parts().filter_map(Self::name);
            out.write_str(names.next().unwrap_or_default())?;
            names.try_for_each(|name| write!(out, "|{name}"))
        })
    }
}

/// Expands to its last argument, so that an optional macro argument can replace a default before it.
macro_rules! last {
    ($only:expr) => {
        $only
    };
    ($default:expr, $given:expr) => {
        $given
    };
}
pub(crate) use last;

/// Defines enums whose words count from zero and whose names are their variants', unless one is given.
macro_rules! define_enums {
    ($($(#[$meta:meta])* $enum:ident $mnemonic:literal { $($variant:ident $(= $name:literal)?),* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $enum {
            $(#[doc = stringify!($variant)] $variant),*
        }

        impl $enum {
            const ALL: &[Self] = &[$(Self::$variant),*];
            const NAMES: &[&str] = &[$($crate::enumerant::last!(stringify!($variant) $(, $name)?)),*];
        }

        impl $crate::Enumerant for $enum {
            const KIND: &'static str = stringify!($enum);
            const MNEMONIC: &'static str = $mnemonic;

            fn from_word(word: u32) -> Option<Self> {
                Self::ALL.get(word as usize).copied()
            }

            fn word(self) -> u32 {
                self as u32
            }

            fn from_spelling(name: &str) -> Option<Self> {
                Self::NAMES.iter().position(|known| *known == name).map(|index| Self::ALL[index])
            }

            fn name(self) -> Option<&'static str> {
                Some(Self::NAMES[self as usize])
            }

            fn values() -> impl Iterator<Item = Self> {
                Self::ALL.iter().copied()
            }
        }
    )*};
}
pub(crate) use define_enums;
