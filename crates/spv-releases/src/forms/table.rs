//! The custom forms that differ from LLVM 22's.

use spv_ir::constraint::{ARRAY_ATTR, AttrConstraint, BOOL_ATTR, UNIT_ATTR, prop};
use spv_ir::{OpRef, Prop, Result};
use spv_source::arith::FASTMATH;
use spv_syntax::{OpState, Parser, Printer};

use super::earlier::*;
use super::later::*;
use crate::Era::*;
use crate::history::tables::Eras;
use crate::spv::typed_pointers;

pub type Parse = fn(&mut Parser, &mut OpState) -> Result;

#[derive(Clone, Copy)]
pub enum Spec {
    Template(&'static str),
    /// Today's template, with this before its `{attrs}`.
    Clauses(&'static str),
    Code(Parse, fn(&mut Printer, OpRef)),
    /// A form that is only read. The generic form is written in its place.
    Read(Parse),
    /// There is no custom form.
    Generic,
}

use Spec::*;

/// The discardable attributes that templates name.
pub const UNDECLARED: &[Prop] = &[
    prop("nonNeg", UNIT_ATTR),
    prop("invariant", BOOL_ATTR),
    prop("address_spaces", ARRAY_ATTR),
    prop(
        "fastmath",
        AttrConstraint::of_enum("fast math flags", &FASTMATH),
    ),
];

const ATOMICS: &str = "spirv: AtomicAnd AtomicOr AtomicXor AtomicIAdd AtomicISub AtomicSMax AtomicSMin AtomicUMax \
    AtomicUMin AtomicIIncrement AtomicIDecrement AtomicExchange EXT.AtomicFAdd";
const REDUCTIONS: &str = "spirv: GroupNonUniformIAdd GroupNonUniformIMul GroupNonUniformSMax GroupNonUniformSMin \
    GroupNonUniformUMax GroupNonUniformUMin GroupNonUniformFAdd GroupNonUniformFMul GroupNonUniformFMax \
    GroupNonUniformFMin GroupNonUniformBitwiseAnd GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor \
    GroupNonUniformLogicalAnd GroupNonUniformLogicalOr GroupNonUniformLogicalXor";
const BROADCASTS: &str = "spirv: GroupBroadcast GroupNonUniformBroadcast";
const LLVM_FLOATS: &str = "llvm: fadd fcmp fdiv fmul fneg frem fsub select intr.acos intr.asin intr.atan intr.atan2 \
    intr.ceil intr.copysign intr.cos intr.cosh intr.exp intr.exp10 intr.exp2 intr.fabs intr.floor intr.fma \
    intr.fmuladd intr.ldexp intr.log intr.log10 intr.log2 intr.maxnum intr.minnum intr.pow intr.rint intr.round \
    intr.roundeven intr.sin intr.sinh intr.sqrt intr.tan intr.tanh intr.trunc";
const AS_TODAY: fn(&mut Printer, OpRef) = |p, op| p.custom_form(op);

/// Each row has ops, the eras that give them a form, and the form.
#[rustfmt::skip]
pub const FORMS: &[(&str, Eras, Spec)] = &[
    ("spirv: AccessChain PtrAccessChain InBoundsPtrAccessChain", V11..=V19, Code(parse_chain, print_chain)),
    (REDUCTIONS, V11..=V19, Code(parse_reduction, print_reduction)),
    ("spirv: CompositeConstruct", V11..=V15, Code(parse_construct, print_construct)),
    ("spirv: INTEL.SubgroupBlockRead", V11..=Late15, Code(parse_block_read, print_block_read)),
    ("spirv: INTEL.SubgroupBlockRead", V16..=V19, Read(parse_block_read)),
    (ATOMICS, V11..=V17, Template(" {quoted memory_scope} {quoted semantics} {operands}{attrs} : {type pointer}")),
    ("spirv: AtomicCompareExchange AtomicCompareExchangeWeak", V11..=V17, Template(
        " {quoted memory_scope} {quoted equal_semantics} {quoted unequal_semantics} {operands}{attrs} : {type pointer}")),
    ("spirv: ControlBarrier", V11..=V11, Template(" {quoted execution_scope}, {quoted memory_scope}, {quoted memory_semantics}{attrs}")),
    ("spirv: ControlBarrier", V12..=V15, Template(" {bare execution_scope}, {bare memory_scope}, {bare memory_semantics}{attrs}")),
    ("spirv: MemoryBarrier", V11..=V11, Template(" {quoted memory_scope}, {quoted memory_semantics}{attrs}")),
    ("spirv: MemoryBarrier", V12..=V15, Template(" {bare memory_scope}, {bare memory_semantics}{attrs}")),
    (BROADCASTS, V11..=V11, Template(" {quoted execution_scope} {operands}{attrs} : {type operands}")),
    (BROADCASTS, V12..=V15, Template(" {bare execution_scope} {operands}{attrs} : {type operands}")),
    ("spirv: GroupNonUniformBallot", V11..=V11, Template(" {quoted execution_scope} {predicate}{attrs} : {type result}")),
    ("spirv: GroupNonUniformBallot", V12..=V15, Template(" {bare execution_scope} {predicate}{attrs} : {type result}")),
    ("spirv: GroupNonUniformElect", V11..=V11, Template(" {quoted execution_scope}{attrs} : {type result}")),
    ("spirv: GroupNonUniformElect", V12..=V15, Template(" {bare execution_scope}{attrs} : {type result}")),
    ("spirv: MatrixTimesScalar", V11..=Late15, Template(" {matrix}, {scalar}{attrs} : {type matrix}, {type scalar} -> {type result}")),
    ("spirv: VectorShuffle", V11..=V17, Template(
        "{attrs} {components} {vector1} : {type vector1}, {vector2} : {type vector2} -> {type result}")),
    ("spirv: ImageDrefGather", V11..=V20, Template(concat!(
        " {sampled_image} : {type sampled_image}, {coordinate} : {type coordinate}, {dref} : {type dref}",
        "{? [{quoted image_operands}]}{? ({operand_arguments} : {type operand_arguments})}{attrs} -> {type result}"))),
    ("spirv: SDot SUDot UDot SDotAccSat SUDotAccSat UDotAccSat", V16..=V17, Template(" {operands}{attrs} : {signature}")),
    ("spirv: CL.printf", V17..=V19, Read(parse_printf)),
    ("spirv: KHR.CooperativeMatrixLoad", V17..=V17, Read(parse_matrix_load)),
    ("spirv: KHR.CooperativeMatrixStore", V17..=V17, Read(parse_matrix_store)),
    ("spirv: ARM.GraphConstant", Main..=Main, Clauses(" id = {graph_constant_id}")),
    ("spirv: GroupNonUniformQuadSwap", Main..=Main, Read(parse_quad_swap)),

    ("arith: cmpi cmpf", V11..=V11, Template(" {quoted predicate}, {lhs}, {rhs}{attrs} : {type lhs}")),
    ("arith: extui index_castui uitofp", Main..=Main, Clauses("{? nneg{flag nonNeg}}")),
    ("bufferization: to_buffer to_tensor", V16..=V19, Read(parse_buffer_cast)),
    ("bufferization: alloc_tensor", Main..=Main, Code(parse_alloc_tensor, AS_TODAY)),
    ("func: call, llvm: atomicrmw cmpxchg load store", Main..=Main, Clauses("{properties}")),
    ("linalg: elementwise", Main..=Main, Read(parse_elementwise)),
    ("memref: expand_shape, tensor: expand_shape", V16..=V18, Read(parse_expand)),
    ("scf: reduce", V16..=V17, Read(parse_reduce)),

    ("gpu: shuffle", V11..=V13, Template(" {value}, {offset}, {width} {bare mode}{attrs} : {type value}")),
    ("gpu: printf", V11..=V19, Template(" {format}{attrs}{? {args} : {type args}}")),
    ("gpu: yield", V16..=V17, Generic),
    ("gpu: rotate", V21..=V21, Read(parse_rotate)),
    ("gpu: barrier", Main..=Main, Clauses("{? memfence {address_spaces}}")),
    ("gpu: subgroup_mma_load_matrix subgroup_mma_store_matrix", Main..=Main,
        Clauses(" leadDimension {leadDimension}{? transpose{flag transpose}}")),
    ("gpu: subgroup_mma_compute", Main..=Main, Clauses("{? a_transpose{flag a_transpose}}{? b_transpose{flag b_transpose}}")),

    ("memref: atomic_rmw", V11..=V11, Template(
        " {quoted kind} {value}, {memref}[{indices}]{attrs} : ({type value}, {type memref}) -> {type result}")),
    ("memref: alloc alloca realloc", Main..=Main, Clauses("{? alignment = {alignment}}")),
    ("memref: load", Main..=Main, Clauses("{? alignment({alignment})}{? nontemporal({nontemporal})}{? invariant({invariant})}")),
    ("memref: store", Main..=Main, Clauses("{? alignment({alignment})}{? nontemporal({nontemporal})}")),
    ("memref: global", Main..=Main, Code(parse_global, print_global)),

    ("vector: reduction", V11..=V14, Template(" {quoted kind}, {vector}{?, {acc}}{attrs} : {type vector} into {type dest}")),
    ("vector: extract", V11..=V17, Code(parse_extract, print_extract)),
    ("vector: insert", V11..=V11, Code(parse_insert, AS_TODAY)),
    ("vector: load store", Main..=Main, Clauses("{? alignment = {alignment}}{? nontemporal = {nontemporal}}")),
    ("vector: compressstore expandload gather maskedload maskedstore scatter", Main..=Main, Clauses("{? alignment = {alignment}}")),
    ("vector: extract_strided_slice", Main..=Main, Clauses(" offsets = {offsets}, sizes = {sizes}, strides = {strides}")),
    ("vector: insert_strided_slice", Main..=Main, Clauses(" offsets = {offsets}, strides = {strides}")),
    ("vector: multi_reduction", Main..=Main, Clauses("{? fastmath{fastmath}}")),
    ("vector: scan", Main..=Main, Clauses(" reduction_dim = {reduction_dim}, inclusive = {inclusive}")),

    ("llvm: load store", V11..=V17, Code(typed_pointers::parse_access, AS_TODAY)),
    ("llvm: getelementptr", V11..=V17, Code(typed_pointers::parse_address, AS_TODAY)),
    (LLVM_FLOATS, Main..=Main, Clauses("{? fastmath{fastmathFlags}}")),
];
