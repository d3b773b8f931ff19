//! Values in registers, and what can go wrong with them.
//!
//! A value is a run of lanes: one for a scalar, two for a complex number, the elements of a vector, a tensor or a
//! matrix in row-major order, and a descriptor for a memref.

use spv_ir::{Error, Op, OpRef, Type, TypeKind};
use spv_source::gpu::MmaMatrix;

use crate::float::Float;

/// A scalar's zero-extended bits.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Lane {
    pub bits: u64,
    /// The op at which the lane became poison, if it is.
    pub poison: Option<Op>,
}

impl From<u64> for Lane {
    fn from(bits: u64) -> Self {
        Lane { bits, poison: None }
    }
}

impl Lane {
    pub fn poison(origin: Op) -> Self {
        Lane {
            bits: 0,
            poison: Some(origin),
        }
    }

    /// The bits, for a use that poison makes undefined. `action` completes "the op ... poison".
    #[inline]
    pub fn defined(self, action: &str) -> Fallible<u64> {
        match self.poison {
            None => Ok(self.bits),
            Some(origin) => Err(poison_fault(action, origin)),
        }
    }
}

#[cold]
fn poison_fault(action: &str, origin: Op) -> Fault {
    Fault::from(format!("{action} poison")).note(origin, "the poison arises here")
}

/// Why an op cannot go on, as words that follow its name, and a note on another op.
pub struct Fault(Box<(String, Option<(Op, String)>)>);

pub type Fallible<T = ()> = Result<T, Fault>;

impl<T: Into<String>> From<T> for Fault {
    #[cold]
    fn from(message: T) -> Self {
        Fault(Box::new((message.into(), None)))
    }
}

impl Fault {
    pub fn into_message(self) -> String {
        self.0.0
    }

    pub fn note(mut self, op: Op, text: impl Into<String>) -> Self {
        self.0.1 = Some((op, text.into()));
        self
    }

    /// The error at `op`. `place` ends its message.
    pub fn at(self, op: OpRef, place: &str) -> Error {
        let (message, note) = *self.0;
        let error = op.error(format_args!("{message}{place}"));
        note.into_iter().fold(error, |error, (other, text)| {
            error.note(op.ir.op(other).loc(), text)
        })
    }
}

/// Unless the condition holds, returns a fault with the formatted message.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+).into());
        }
    };
}
pub(crate) use require;

/// How a lane's bits are read.
#[derive(Clone, Copy)]
pub struct Format {
    pub width: u32,
    pub float: Option<Float>,
}

impl Format {
    pub const fn int(width: u32) -> Self {
        Format { width, float: None }
    }

    /// The format of the scalars in `ty`.
    pub fn of(ty: Type, index_width: u32) -> Fallible<Self> {
        let float = match *ty.kind() {
            TypeKind::Index => return Ok(Self::int(index_width)),
            TypeKind::Int {
                bits: bits @ 1..=64,
                ..
            } => return Ok(Self::int(bits)),
            TypeKind::Complex(part) => return Self::of(part, index_width),
            TypeKind::Float(kind) => Float::of(kind).ok_or_else(|| unsupported(ty))?,
            _ => {
                let element = ty
                    .get::<MmaMatrix>()
                    .map(|matrix| matrix.element)
                    .or(ty.element());
                return Self::of(element.ok_or_else(|| unsupported(ty))?, index_width);
            }
        };
        Ok(Format {
            width: float.width(),
            float: Some(float),
        })
    }

    #[inline]
    pub fn bytes(self) -> usize {
        self.width.div_ceil(8).next_power_of_two() as usize
    }

    #[inline]
    pub fn wrap(self, bits: u64) -> u64 {
        bits & u64::MAX >> (64 - self.width)
    }

    #[inline]
    pub fn signed(self, bits: u64) -> i64 {
        (bits << (64 - self.width)) as i64 >> (64 - self.width)
    }

    #[inline]
    pub fn number(self, bits: u64, signed: bool) -> i128 {
        if signed {
            self.signed(bits).into()
        } else {
            bits.into()
        }
    }

    #[inline]
    pub fn holds(self, number: i128, signed: bool) -> bool {
        self.number(self.wrap(number as u64), signed) == number
    }
}

pub fn unsupported(ty: Type) -> Fault {
    format!("uses {ty}, which the CPU reference cannot hold").into()
}
