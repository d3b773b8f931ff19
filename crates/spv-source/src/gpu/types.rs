//! The types and the attributes of the `gpu` dialect.

use spv_ir::{AffineMap, Attr, AttrKind, Custom, EnumDef, Part, Result, Sign, Type, Writer, enums};
use spv_syntax::{DialectSyntax, Parser, Token};

enums! {
    pub AddressSpace, ADDRESS_SPACE = "gpu" "address_space" Angled, "::mlir::gpu::AddressSpace" "GPU_AddressSpaceAttr" {
        Global "global" = 1, Workgroup "workgroup" = 2, Private "private" = 3
    }
    pub Dimension, DIMENSION = "gpu" "dim" Spaced, "::mlir::gpu::Dimension" "GPU_DimensionAttr" { X "x", Y "y", Z "z" }
    pub Reduction, REDUCTION = "gpu" "all_reduce_op" Spaced, "::mlir::gpu::AllReduceOperation" "GPU_AllReduceOperationAttr" {
        Add "add", Mul "mul", MinUI "minui", MinSI "minsi", MinNumF "minnumf", MaxUI "maxui", MaxSI "maxsi",
        MaxNumF "maxnumf", And "and", Or "or", Xor "xor", MinimumF "minimumf", MaximumF "maximumf"
    }
    pub ShuffleMode, SHUFFLE_MODE = "gpu" "shuffle_mode" Spaced, "::mlir::gpu::ShuffleMode" "GPU_ShuffleModeAttr" {
        Xor "xor", Up "up", Down "down", Idx "idx"
    }
    pub Broadcast, BROADCAST = "gpu" "broadcast" Spaced, "::mlir::gpu::BroadcastType" "GPU_BroadcastTypeAttr" {
        FirstActiveLane "first_active_lane", SpecificLane "specific_lane"
    }
    pub Elementwise, ELEMENTWISE = "gpu" "mma_element_wise" Spaced, "::mlir::gpu::MMAElementwiseOp" "MMAElementWiseAttr" {
        AddF "addf", MulF "mulf", SubF "subf", MaxF "maxf", MinF "minf", DivF "divf", AddI "addi", MulI "muli",
        SubI "subi", DivS "divs", DivU "divu", NegateF "negatef", NegateS "negates", ExtF "extf"
    }
    MappingId, THREAD = "gpu" "thread" Angled, "::mlir::gpu::MappingId" "GPUThreadMappingAttr" {
        X "x", Y "y", Z "z", Linear0 "linear_dim_0", Linear1 "linear_dim_1", Linear2 "linear_dim_2",
        Linear3 "linear_dim_3", Linear4 "linear_dim_4", Linear5 "linear_dim_5", Linear6 "linear_dim_6",
        Linear7 "linear_dim_7", Linear8 "linear_dim_8", Linear9 "linear_dim_9"
    }
    /// What runs a dimension of a parallel loop.
    pub Processor, PROCESSOR = "gpu" "processor" Spaced, "::mlir::gpu::Processor" "ParallelLoopDimMappingAttr" {
        BlockX "block_x", BlockY "block_y", BlockZ "block_z", ThreadX "thread_x", ThreadY "thread_y",
        ThreadZ "thread_z", Sequential "sequential"
    }
}

static BLOCK: EnumDef = EnumDef {
    mnemonic: "block",
    attr_class: "GPUBlockMappingAttr",
    ..THREAD
};
static WARPGROUP: EnumDef = EnumDef {
    mnemonic: "warpgroup",
    attr_class: "GPUWarpgroupMappingAttr",
    ..THREAD
};
static WARP: EnumDef = EnumDef {
    mnemonic: "warp",
    attr_class: "GPUWarpMappingAttr",
    ..THREAD
};
static LANE: EnumDef = EnumDef {
    mnemonic: "lane",
    attr_class: "GPULaneMappingAttr",
    ..THREAD
};
static MEMORY_SPACE: EnumDef = EnumDef {
    mnemonic: "memory_space",
    attr_class: "GPUMemorySpaceMappingAttr",
    ..ADDRESS_SPACE
};

pub(super) const ENUMS: &[&EnumDef] = &[
    &ADDRESS_SPACE,
    &super::newer::BARRIER_SCOPE,
    &DIMENSION,
    &REDUCTION,
    &SHUFFLE_MODE,
    &BROADCAST,
    &ELEMENTWISE,
    &THREAD,
    &BLOCK,
    &WARPGROUP,
    &WARP,
    &LANE,
    &MEMORY_SPACE,
];

pub(super) const SYNTAX: DialectSyntax = DialectSyntax {
    parse_type,
    parse_attr,
};

/// `!gpu.async.token`
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AsyncToken;

impl Custom for AsyncToken {
    fn write(&self, w: &mut Writer) {
        w.str("!gpu.async.token");
    }
}

/// Which operand of `A * B + C` a matrix is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MatrixRole {
    /// The left factor.
    A,
    /// The right factor.
    B,
    /// The accumulator.
    C,
}

const ROLES: [(MatrixRole, &str); 3] = [
    (MatrixRole::A, "AOp"),
    (MatrixRole::B, "BOp"),
    (MatrixRole::C, "COp"),
];

/// `!gpu.mma_matrix<16x16xf16, "AOp">`: a matrix that a subgroup holds together.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MmaMatrix {
    /// Its height.
    pub rows: i64,
    /// Its width.
    pub columns: i64,
    /// The type of each entry.
    pub element: Type,
    /// What it is used as.
    pub role: MatrixRole,
}

impl Custom for MmaMatrix {
    fn write(&self, w: &mut Writer) {
        w.str("!gpu.mma_matrix<")
            .int(self.rows)
            .str("x")
            .int(self.columns)
            .str("x")
            .ty(self.element);
        w.str(", \"").str(ROLES[self.role as usize].1).str("\">");
    }
}

/// `si8` or `ui8`.
pub(super) fn is_signed_or_unsigned_byte(ty: Type) -> bool {
    ty.bits() == Some(8) && ty.sign().is_some_and(|sign| sign != Sign::Signless)
}

/// `#gpu.select_object<target>`: which of a module's targets to launch, by index or by value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SelectObject(Option<Attr>);

impl Custom for SelectObject {
    fn write(&self, w: &mut Writer) {
        w.str("#gpu.select_object");
        if let Some(target) = self.0 {
            w.str("<").attr(target).str(">");
        }
    }

    fn parts(&self, visit: &mut dyn FnMut(Part)) {
        if let Some(target) = self.0 {
            visit(Part::Attr(target));
        }
    }
}

/// `#gpu.loop_dim_map<...>`: the processor that runs one dimension of a parallel loop.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LoopDimMap {
    /// What runs the dimension.
    pub processor: Processor,
    /// The affine map from the processor's id to the number of its round.
    pub map: Attr,
    /// The affine map from the number of rounds to the number of processors.
    pub bound: Attr,
}

impl Custom for LoopDimMap {
    fn write(&self, w: &mut Writer) {
        w.str("#gpu.loop_dim_map<processor = ")
            .str(self.processor.name());
        for (label, map) in [(", map = ", self.map), (", bound = ", self.bound)] {
            let text = map.to_string();
            w.str(label).str(&text["affine_map<".len()..text.len() - 1]);
        }
        w.str(">");
    }
}

/// `#gpu.mask<bits>`: which processors take part in a mapped `scf.forall`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct MappingMask(u64);

impl Custom for MappingMask {
    fn write(&self, w: &mut Writer) {
        w.str("#gpu.mask<").int(self.0).str(">");
    }
}

/// Whether `attr` may stand in the `mapping` of an `scf.forall`. Dialects that we lack have such attributes too.
pub(crate) fn is_device_mapping(attr: Attr) -> bool {
    let levels = [&THREAD, &BLOCK, &WARPGROUP, &WARP, &LANE, &MEMORY_SPACE];
    attr.is::<MappingMask>()
        || attr.is::<spv_ir::OpaqueAttr>()
        || levels.iter().any(|level| level.value(attr).is_some())
}

/// Whether `attr` describes a device. Each dialect names such an attribute `target` or `target_env`.
pub(super) fn is_target(attr: Attr) -> bool {
    matches!(attr.kind(), AttrKind::Custom(_))
        && attr
            .to_string()
            .split('<')
            .next()
            .is_some_and(|name| name.ends_with(".target") || name.ends_with(".target_env"))
}

fn parse_type(p: &mut Parser, mnemonic: &str) -> Result<Option<Type>> {
    match mnemonic {
        "async.token" => Ok(Some(Type::of(AsyncToken))),
        "mma_matrix" => parse_matrix(p).map(Some),
        _ => Err(p.error(format_args!("unknown gpu type: {mnemonic}"))),
    }
}

fn parse_matrix(p: &mut Parser) -> Result<Type> {
    let loc = p.loc();
    p.expect(Token::Less)?;
    let shape = p.dimension_list(false)?;
    let element = p.ty()?;
    p.expect(Token::Comma)?;
    let name = p.string()?;
    p.expect(Token::Greater)?;
    let role = ROLES.iter().find(|role| role.1.as_bytes() == &*name);
    let role = role
        .ok_or_else(|| p.error_at(loc, "operand expected to be one of AOp, BOp or COp"))?
        .0;
    let [rows, columns] = shape[..] else {
        return Err(p.error_at(loc, "MMAMatrixType must have exactly two dimensions"));
    };
    let is_valid = [Type::F16, Type::F32, Type::F64].contains(&element)
        || is_signed_or_unsigned_byte(element)
        || element.is_int() && element.bits() == Some(32);
    p.require(
        is_valid,
        loc,
        "MMAMatrixType elements must be SI8, UI8, I32, F16, F32, or F64",
    )?;
    Ok(Type::of(MmaMatrix {
        rows,
        columns,
        element,
        role,
    }))
}

fn parse_attr(p: &mut Parser, mnemonic: &str) -> Result<Option<Attr>> {
    match mnemonic {
        "select_object" => parse_select_object(p).map(Some),
        "mask" => {
            p.expect(Token::Less)?;
            let bits = p.integer()?;
            p.expect(Token::Greater)?;
            Ok(Some(Attr::of(MappingMask(bits))))
        }
        "loop_dim_map" => parse_loop_dim_map(p).map(Some),
        _ => Ok(None),
    }
}

fn parse_select_object(p: &mut Parser) -> Result<Attr> {
    let loc = p.loc();
    if !p.eat(Token::Less) {
        return Ok(Attr::of(SelectObject(None)));
    }
    let target = p.attr()?;
    p.expect(Token::Greater)?;
    match target.as_i64() {
        Some(index) => p.require(index >= 0, loc, "the object index must be positive")?,
        None => p.require(
            is_target(target),
            loc,
            "the target attribute must be a GPU Target attribute",
        )?,
    }
    Ok(Attr::of(SelectObject(Some(target))))
}

fn parse_bare_map(p: &mut Parser) -> Result<Attr> {
    let loc = p.loc();
    let map = p.map_or_set()?;
    p.require(
        map.is::<AffineMap>(),
        loc,
        "expected AffineMap, but got IntegerSet",
    )
    .map(|()| map)
}

fn parse_loop_dim_map(p: &mut Parser) -> Result<Attr> {
    let loc = p.loc();
    let mut processor = None;
    let mut map = None;
    let mut bound = None;
    p.delimited(Token::Less, "", |p| {
        let loc = p.loc();
        let name = p.keyword()?;
        p.expect(Token::Equal)?;
        match name {
            "processor" if processor.is_none() => {
                processor = Processor::from_value(p.enum_case(&PROCESSOR)?)
            }
            "map" if map.is_none() => map = Some(parse_bare_map(p)?),
            "bound" if bound.is_none() => bound = Some(parse_bare_map(p)?),
            _ => {
                return Err(p.error_at(
                    loc,
                    format_args!("duplicate or unknown struct parameter name: {name}"),
                ));
            }
        }
        Ok(())
    })?;
    let (Some(processor), Some(map), Some(bound)) = (processor, map, bound) else {
        return Err(p.error_at(loc, "expected the parameters processor, map and bound"));
    };
    Ok(Attr::of(LoopDimMap {
        processor,
        map,
        bound,
    }))
}
