//! What ops and the cases of enums used to be called.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use spv_ir::{OpKind, builtin};
use spv_source::{arith, cf, complex, func, math, memref, tensor, vector};

use crate::Era::{self, *};

const ERAS: [Era; 6] = [V11, V12, V13, V14, V15, Late15];

/// Each row has an op, an old name and the last era that used it. The older of an op's names comes first.
const RENAMED: &[(&str, &str, Era)] = &[
    ("spirv.mlir.merge", "spv._merge", V11),
    ("spirv.mlir.addressof", "spv._address_of", V11),
    ("spirv.mlir.referenceof", "spv._reference_of", V11),
    ("spirv.Constant", "spv.constant", V12),
    ("spirv.Undef", "spv.undef", V12),
    ("spirv.GlobalVariable", "spv.globalVariable", V12),
    ("spirv.SpecConstant", "spv.specConstant", V12),
    (
        "spirv.SpecConstantComposite",
        "spv.specConstantComposite",
        V12,
    ),
    ("spirv.mlir.loop", "spv.loop", V12),
    ("spirv.mlir.selection", "spv.selection", V12),
    ("spirv.KHR.SubgroupBallot", "spv.SubgroupBallotKHR", V15),
    ("spirv.KHR.AssumeTrue", "spv.AssumeTrueKHR", V15),
    ("spirv.EXT.AtomicFAdd", "spv.AtomicFAddEXT", V15),
    (
        "spirv.INTEL.SubgroupBlockRead",
        "spv.SubgroupBlockReadINTEL",
        V15,
    ),
    (
        "spirv.INTEL.SubgroupBlockWrite",
        "spv.SubgroupBlockWriteINTEL",
        V15,
    ),
    ("builtin.module", "module", V13),
    (
        "builtin.unrealized_conversion_cast",
        "unrealized_conversion_cast",
        V13,
    ),
    ("func.func", "func", V13),
    ("func.func", "builtin.func", V14),
    ("arith.divsi", "std.divi_signed", V13),
    ("arith.divui", "std.divi_unsigned", V13),
    ("arith.remsi", "std.remi_signed", V13),
    ("arith.remui", "std.remi_unsigned", V13),
    ("arith.ceildivsi", "std.ceildivi_signed", V13),
    ("arith.floordivsi", "std.floordivi_signed", V13),
    ("arith.andi", "std.and", V13),
    ("arith.ori", "std.or", V13),
    ("arith.xori", "std.xor", V13),
    ("arith.shli", "std.shift_left", V13),
    ("arith.shrsi", "std.shift_right_signed", V13),
    ("arith.shrui", "std.shift_right_unsigned", V13),
    ("arith.extsi", "std.sexti", V13),
    ("arith.extui", "std.zexti", V13),
    ("arith.extf", "std.fpext", V13),
    ("arith.truncf", "std.fptrunc", V13),
    ("arith.maximumf", "arith.maxf", Late15),
    ("arith.minimumf", "arith.minf", Late15),
    ("math.absf", "std.absf", V13),
    ("math.absf", "math.abs", V15),
    ("math.ceil", "std.ceilf", V13),
    ("math.floor", "std.floorf", V13),
    ("math.fma", "std.fmaf", V13),
    ("memref.cast", "std.memref_cast", V12),
    (
        "memref.reinterpret_cast",
        "std.memref_reinterpret_cast",
        V12,
    ),
    ("memref.global", "std.global_memref", V12),
    ("memref.get_global", "std.get_global_memref", V12),
    ("complex.create", "std.create_complex", V11),
    ("complex.re", "std.re", V11),
    ("complex.im", "std.im", V11),
    ("tensor.extract", "std.extract_element", V11),
];

/// The ops that left the `std` dialect under the same name: where they went, and the last era before that.
const FROM_STD: &[(&str, Era, &str)] = &[
    ("func", V14, "return call call_indirect constant"),
    ("cf", V14, "br cond_br switch assert"),
    ("arith", V14, "select"),
    (
        "arith",
        V13,
        "constant addi addf subi subf muli mulf divf remf negf cmpi cmpf",
    ),
    (
        "arith",
        V13,
        "index_cast trunci sitofp uitofp fptosi fptoui",
    ),
    ("math", V13, "copysign"),
    (
        "math",
        V12,
        "cos sin tanh exp exp2 log log2 log10 log1p sqrt rsqrt powf atan atan2",
    ),
    (
        "memref",
        V13,
        "atomic_rmw generic_atomic_rmw atomic_yield rank",
    ),
    (
        "memref",
        V12,
        "alloc alloca dealloc load store subview view dim assume_alignment",
    ),
];

const PREFIXES: &[(&str, &str, Era)] = &[
    ("spirv.GL.", "spv.GLSL.", V14),
    ("spirv.CL.", "spv.OCL.", V14),
    ("spirv.", "spv.", Late15),
];

/// The terminators that modules used to have.
pub const DROPPED: [&str; 4] = [
    "spv._module_end",
    "spv.mlir.endmodule",
    "gpu.module_end",
    "module_terminator",
];

/// What `era` called the op or the attribute `modern`.
pub fn old_name(era: Era, modern: &str) -> String {
    let renamed = || {
        RENAMED
            .iter()
            .find(|row| row.0 == modern && era <= row.2)
            .map(|row| row.1.into())
    };
    let moved = || {
        let (dialect, name) = modern.split_once('.')?;
        let mut rows = FROM_STD
            .iter()
            .filter(|row| row.0 == dialect && era <= row.1);
        rows.any(|row| row.2.split(' ').any(|other| other == name))
            .then(|| format!("std.{name}"))
    };
    let mut prefixes = PREFIXES.iter().filter(|row| era <= row.2);
    let prefixed = || prefixes.find_map(|row| Some([row.1, modern.strip_prefix(row.0)?].concat()));
    renamed()
        .or_else(moved)
        .or_else(prefixed)
        .unwrap_or_else(|| modern.into())
}

#[derive(Default)]
struct Names {
    /// Each spelling, with its op and the first era that has it.
    ops: FxHashMap<String, (OpKind, Era)>,
    spellings: FxHashMap<OpKind, [String; ERAS.len()]>,
}

/// Built when old text is first met.
static NAMES: LazyLock<Names> = LazyLock::new(|| {
    let sources = [
        &func::DIALECT,
        &cf::DIALECT,
        &arith::DIALECT,
        &math::DIALECT,
        &memref::DIALECT,
        &tensor::DIALECT,
        &complex::DIALECT,
    ];
    let mut names = Names::default();
    for kind in sources
        .into_iter()
        .chain([&builtin::DIALECT, &spv_spirv::DIALECT])
        .flat_map(|dialect| dialect.all_ops())
    {
        let spellings = ERAS.map(|era| old_name(era, kind.name()));
        for (era, spelling) in ERAS.into_iter().zip(&spellings) {
            names.ops.entry(spelling.clone()).or_insert((kind, era));
        }
        names.spellings.insert(kind, spellings);
    }
    // Functions had this name too. It is told apart by the symbol that follows it.
    names
        .ops
        .insert("std.constant".into(), (arith::Constant, V11));
    names
        .ops
        .insert("std.splat".into(), (vector::Broadcast, V11));
    names
});

/// The op that `name` meant in any era, or why nothing takes its place.
pub fn find_op(name: &str) -> Result<Option<OpKind>, String> {
    if name.starts_with("spv.CooperativeMatrix") || name.starts_with("spv.NV.CooperativeMatrix") {
        return Err(format!(
            "'{name}' has no modern form; rewrite it with a 'KHR.CooperativeMatrix' op, which takes other operands"
        ));
    }
    let found = NAMES
        .ops
        .get(name)
        .or_else(|| NAMES.ops.get(&format!("std.{name}")));
    Ok(found.map(|found| found.0))
}

pub fn first_era(name: &str) -> Option<Era> {
    NAMES.ops.get(name).map(|found| found.1)
}

pub fn spelling(era: Era, kind: OpKind) -> &'static str {
    NAMES
        .spellings
        .get(&kind)
        .map_or(kind.name(), |spellings| &spellings[era as usize])
}

/// What a case that is no longer known may be called now.
pub fn modern_case(name: &str) -> Option<String> {
    match name {
        "GLShared" => Some("GLSLShared".into()),
        "GLPacked" => Some("GLSLPacked".into()),
        "maxf" => Some("maximumf".into()),
        "minf" => Some("minimumf".into()),
        // These took their meaning from the type. Floats are put right once that is known.
        "max" => Some("maxsi".into()),
        "min" => Some("minsi".into()),
        _ if let Some(stem) = name.strip_suffix("NV") => Some(format!("{stem}KHR")),
        _ => name
            .strip_suffix("KHR")
            .or(name.strip_suffix("EXT"))
            .map(String::from),
    }
}
