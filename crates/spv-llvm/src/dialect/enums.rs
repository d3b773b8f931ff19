//! The enums of the dialect, and the properties that hold them.

use spv_ir::constraint::prop;
use spv_ir::{AttrConstraint, EnumDef, Prop, enums};

enums! {
    pub FastMath, FAST_MATH = "llvm" "fastmath" Angled, "::mlir::LLVM::FastmathFlags" "LLVM_FastmathFlagsAttr" mask ", " {
        None "none" = 0, NoNan "nnan" = 1, NoInf "ninf" = 2, NoSignedZero "nsz" = 4, Reciprocal "arcp" = 8,
        Contract "contract" = 16, Approximate "afn" = 32, Reassociate "reassoc" = 64, Fast "fast" = 127,
    }
    pub Overflow, OVERFLOW = "llvm" "overflow" Integer(32), "::mlir::LLVM::IntegerOverflowFlags" "" mask ", " {
        None "none", NoSignedWrap "nsw", NoUnsignedWrap "nuw", Both "nsw, nuw",
    }
    pub Linkage, LINKAGE = "llvm" "linkage" Angled, "::mlir::LLVM::linkage::Linkage" "LinkageAttr" {
        External "external", AvailableExternally "available_externally", LinkOnce "linkonce", LinkOnceOdr "linkonce_odr",
        Weak "weak", WeakOdr "weak_odr", Appending "appending", Internal "internal", Private "private",
        ExternWeak "extern_weak", Common "common",
    }
    pub CallingConvention, CALLING_CONVENTION = "llvm" "cconv" Angled, "::mlir::LLVM::cconv::CConv" "CConvAttr" {
        C "ccc", Fast "fastcc", Cold "coldcc", SpirFunction "spir_funccc", SpirKernel "spir_kernelcc",
    }
    pub TailCall, TAIL_CALL = "llvm" "tailcallkind" Angled, "::mlir::LLVM::tailcallkind::TailCallKind" "TailCallKindAttr" {
        None "none", Tail "tail", MustTail "musttail", NoTail "notail",
    }
    pub IntPredicate, INT_PREDICATE = "llvm" "icmp" Integer(64), "::mlir::LLVM::ICmpPredicate" "" {
        Eq "eq", Ne "ne", Slt "slt", Sle "sle", Sgt "sgt", Sge "sge", Ult "ult", Ule "ule", Ugt "ugt", Uge "uge",
    }
    pub FloatPredicate, FLOAT_PREDICATE = "llvm" "fcmp" Integer(64), "::mlir::LLVM::FCmpPredicate" "" {
        False "_false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord", Ueq "ueq", Ugt "ugt",
        Uge "uge", Ult "ult", Ule "ule", Une "une", Uno "uno", True "_true",
    }
    pub Ordering, ORDERING = "llvm" "ordering" Integer(64), "::mlir::LLVM::AtomicOrdering" "" {
        NotAtomic "not_atomic" = 0, Unordered "unordered" = 1, Monotonic "monotonic" = 2, Acquire "acquire" = 4,
        Release "release" = 5, AcquireRelease "acq_rel" = 6, Sequential "seq_cst" = 7,
    }
    pub AtomicUpdate, ATOMIC_UPDATE = "llvm" "bin_op" Integer(64), "::mlir::LLVM::AtomicBinOp" "" {
        Exchange "xchg", Add "add", Sub "sub", And "_and", Nand "nand", Or "_or", Xor "_xor", Max "max", Min "min",
        UMax "umax", UMin "umin", FAdd "fadd", FSub "fsub", FMax "fmax", FMin "fmin",
    }
}

pub(super) const fn enum_prop(
    name: &'static str,
    phrase: &'static str,
    def: &'static EnumDef,
) -> Prop {
    prop(name, AttrConstraint::of_enum(phrase, def))
}

pub(super) const fn ordering(name: &'static str) -> Prop {
    enum_prop(name, "Atomic ordering for LLVM's memory model", &ORDERING)
}

pub(super) const FAST_MATH_FLAGS: Prop =
    enum_prop("fastmathFlags", "LLVM fastmath flags", &FAST_MATH)
        .with_default(|| FastMath::None.attr());
pub(super) const OVERFLOW_FLAGS: Prop =
    enum_prop("overflowFlags", "LLVM integer overflow flags", &OVERFLOW)
        .with_default(|| Overflow::None.attr());
