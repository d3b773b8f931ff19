//! Flags, rounding modes and comparison predicates.

use std::cmp::Ordering;

use spv_ir::constraint::{AttrConstraint, prop};
use spv_ir::{OpRef, Prop, enums};

enums! {
    pub FastMath, FASTMATH = "arith" "fastmath" Angled, "::mlir::arith::FastMathFlags" "Arith_FastMathAttr" mask "," {
        Empty "none" = 0, Reassoc "reassoc" = 1, NoNan "nnan" = 2, NoInf "ninf" = 4, NoSignedZero "nsz" = 8,
        Reciprocal "arcp" = 16, Contract "contract" = 32, Approximate "afn" = 64, Fast "fast" = 127,
    }
    pub Overflow, OVERFLOW = "arith" "overflow" Angled,
        "::mlir::arith::IntegerOverflowFlags" "Arith_IntegerOverflowAttr" mask ", " {
        Empty "none" = 0, NoSignedWrap "nsw" = 1, NoUnsignedWrap "nuw" = 2,
    }
    pub RoundingMode, ROUNDING_MODE = "arith" "" Integer(32), "::mlir::arith::RoundingMode" "" {
        ToNearestEven "to_nearest_even", Downward "downward", Upward "upward", TowardZero "toward_zero",
        ToNearestAway "to_nearest_away",
    }
    pub CmpIPredicate, CMPI_PREDICATE = "arith" "" Integer(64), "::mlir::arith::CmpIPredicate" "" {
        Eq "eq", Ne "ne", Slt "slt", Sle "sle", Sgt "sgt", Sge "sge", Ult "ult", Ule "ule", Ugt "ugt", Uge "uge",
    }
    pub CmpFPredicate, CMPF_PREDICATE = "arith" "" Integer(64), "::mlir::arith::CmpFPredicate" "" {
        False "false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord",
        Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", Uno "uno", True "true",
    }
}

pub const OPTIONAL_FASTMATH: Prop = prop(
    "fastmath",
    AttrConstraint::of_enum("Floating point fast math flags", &FASTMATH),
)
.optional();
pub const FASTMATH_PROP: Prop = OPTIONAL_FASTMATH.with_default(|| FastMath::Empty.attr());
pub const OVERFLOW_PROP: Prop = prop(
    "overflowFlags",
    AttrConstraint::of_enum("Integer overflow arith flags", &OVERFLOW),
)
.with_default(|| Overflow::Empty.attr());

#[inline(always)]
fn has_flags(op: OpRef, name: &str, flags: u32) -> bool {
    op.attr(name)
        .and_then(|attr| attr.as_enum())
        .is_some_and(|set| set & flags == flags)
}

impl FastMath {
    /// Whether `op` has this flag.
    pub fn is_set(self, op: OpRef) -> bool {
        has_flags(op, "fastmath", self as u32)
    }
}

impl Overflow {
    /// Whether `op` has this flag.
    #[inline]
    pub fn is_set(self, op: OpRef) -> bool {
        has_flags(op, "overflowFlags", self as u32)
    }
}

impl CmpIPredicate {
    /// The predicate of an `arith.cmpi` or an `index.cmp`.
    #[inline]
    pub fn of(op: OpRef) -> Self {
        op.props()[0]
            .and_then(|attr| Self::from_value(attr.as_enum()?))
            .expect("the verifier checks the predicate")
    }

    /// Whether it orders its operands as signed numbers.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// Whether it holds of operands that compare as `order`, with the sign that it gives them.
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }

    /// The predicate that gives the same answer for exchanged operands.
    pub fn swapped(self) -> Self {
        use CmpIPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// The predicate that gives the opposite answer.
    pub fn inverted(self) -> Self {
        use CmpIPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }
}

impl CmpFPredicate {
    /// The predicate of an `arith.cmpf`.
    #[inline]
    pub fn of(op: OpRef) -> Self {
        super::CmpFOp::new(op).predicate()
    }

    /// Whether it holds of operands that compare as `order`, which is `None` if one is NaN.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        let Some(order) = order else {
            return self as u32 >= Self::Ueq as u32;
        };
        match self {
            Self::False | Self::Uno => false,
            Self::True | Self::Ord => true,
            Self::Oeq | Self::Ueq => order.is_eq(),
            Self::Ogt | Self::Ugt => order.is_gt(),
            Self::Oge | Self::Uge => order.is_ge(),
            Self::Olt | Self::Ult => order.is_lt(),
            Self::Ole | Self::Ule => order.is_le(),
            Self::One | Self::Une => order.is_ne(),
        }
    }
}
