//! The releases whose syntax differs.

use std::fmt;
use std::str::FromStr;

use spv_syntax::Release;

/// The syntax and the defaults of a release of LLVM.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[expect(missing_docs, reason = "each is the release of its number")]
pub enum Era {
    V11,
    V12,
    V13,
    V14,
    V15,
    /// September 2022: after release 15, and before `spv.` became `spirv.`.
    Late15,
    V16,
    V17,
    V18,
    V19,
    V20,
    V21,
    V22,
    /// The main branch, which calls itself 24.
    Main,
}

use Era::*;

pub(crate) static ERAS: [Era; 14] = [
    V11, V12, V13, V14, V15, Late15, V16, V17, V18, V19, V20, V21, V22, Main,
];

impl Era {
    /// Whether it has the `spv.` syntax.
    pub fn is_old(self) -> bool {
        self < V16
    }

    /// Prints in this era. It reads LLVM 22's spellings, and those of all eras on its side of that: the `spv.` ones
    /// and 16 to 21 for an old era, 16 to 21 for one of those, and the main branch's for that.
    pub fn syntax(self) -> &'static dyn Release {
        &ERAS[self as usize]
    }

    /// The era of the tool that signs its bytecode as `producer`, such as `MLIR19.1.7`.
    pub fn of_producer(producer: &str) -> Option<Self> {
        let version = producer.strip_prefix("MLIR")?;
        let major = version.split(|c: char| !c.is_ascii_digit()).next()?;
        match major.parse::<u32>().ok()? {
            ..=16 => Some(V16),
            23.. => Some(Main),
            _ => major.parse().ok(),
        }
    }

    /// The number of its release.
    pub fn number(self) -> u32 {
        match self {
            Main => 24,
            _ if self >= Late15 => 10 + self as u32,
            _ => 11 + self as u32,
        }
    }
}

impl fmt::Display for Era {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Main => f.write_str("LLVM's main branch"),
            _ => write!(f, "LLVM {}", self.number()),
        }
    }
}

impl FromStr for Era {
    type Err = &'static str;

    fn from_str(release: &str) -> Result<Self, Self::Err> {
        if release == "main" {
            return Ok(Main);
        }
        let era = ERAS
            .into_iter()
            .find(|era| release.parse() == Ok(era.number()));
        era.ok_or("expected auto, 11 to 22, or main, which is also 24")
    }
}
