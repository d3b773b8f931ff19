//! The releases whose syntax differs.

use std::str::FromStr;

use spv_syntax::OldSyntax;

/// The syntax and the defaults of a release of LLVM.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Era {
    V11,
    V12,
    V13,
    V14,
    V15,
    /// September 2022: after release 15, and before `spv.` became `spirv.`.
    Late15,
    V22,
}

pub(crate) static ERAS: [Era; 7] = [
    Era::V11,
    Era::V12,
    Era::V13,
    Era::V14,
    Era::V15,
    Era::Late15,
    Era::V22,
];

impl Era {
    pub fn is_old(self) -> bool {
        self != Self::V22
    }

    /// Reads the spellings of every era, and prints in this one.
    pub fn syntax(self) -> &'static dyn OldSyntax {
        &ERAS[self as usize]
    }

    /// What the printer needs in order to write in this era.
    pub fn printer(self) -> Option<&'static dyn OldSyntax> {
        self.is_old().then(|| self.syntax())
    }
}

impl FromStr for Era {
    type Err = &'static str;

    fn from_str(release: &str) -> Result<Self, Self::Err> {
        Ok(match release {
            "11" => Self::V11,
            "12" => Self::V12,
            "13" => Self::V13,
            "14" => Self::V14,
            "15" => Self::V15,
            "22" => Self::V22,
            _ => return Err("expected auto, 11, 12, 13, 14, 15 or 22"),
        })
    }
}
