//! Entry points: their functions, their modes, and what they reach.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_grammar::{Capability, Enumerant, ExecutionMode, ExecutionModel, StorageClass};
use spv_ir::{Attr, Op, OpRef, Result};
use spv_spirv::{self as spirv, ENTRY_POINT_NAME, get_enum};

use super::locations::Taken;
use super::{Validator, require};

use ExecutionModel::*;

pub const COMPUTE_STAGES: &[ExecutionModel] =
    &[GLCompute, Kernel, TaskNV, MeshNV, TaskEXT, MeshEXT];
pub const BARRIER_STAGES: &[ExecutionModel] = &[
    GLCompute,
    Kernel,
    TaskNV,
    MeshNV,
    TaskEXT,
    MeshEXT,
    TessellationControl,
];

/// The stages that may have `mode`, unless all may.
fn stages_with(mode: ExecutionMode) -> Option<&'static [ExecutionModel]> {
    use ExecutionMode::*;
    Some(match mode {
        Invocations
        | InputPoints
        | InputLines
        | InputLinesAdjacency
        | InputTrianglesAdjacency
        | OutputLineStrip
        | OutputTriangleStrip => &[Geometry],
        SpacingEqual
        | SpacingFractionalEven
        | SpacingFractionalOdd
        | VertexOrderCw
        | VertexOrderCcw
        | PointMode
        | Quads
        | Isolines => &[TessellationControl, TessellationEvaluation],
        Triangles => &[Geometry, TessellationControl, TessellationEvaluation],
        OutputVertices => &[
            Geometry,
            TessellationControl,
            TessellationEvaluation,
            MeshNV,
            MeshEXT,
        ],
        OutputPoints => &[Geometry, MeshNV, MeshEXT],
        OutputLinesEXT | OutputTrianglesEXT | OutputPrimitivesEXT => &[MeshNV, MeshEXT],
        PixelCenterInteger
        | OriginUpperLeft
        | OriginLowerLeft
        | EarlyFragmentTests
        | DepthReplacing
        | DepthGreater
        | DepthLess
        | DepthUnchanged
        | PixelInterlockOrderedEXT
        | PixelInterlockUnorderedEXT
        | SampleInterlockOrderedEXT
        | SampleInterlockUnorderedEXT => &[Fragment],
        LocalSize | LocalSizeId => COMPUTE_STAGES,
        LocalSizeHint | LocalSizeHintId | VecTypeHint | ContractionOff => &[Kernel],
        _ => return None,
    })
}

/// The groups of modes that exclude each other in a stage, and whether it needs one of each.
fn choices_of(model: ExecutionModel) -> &'static [(&'static [ExecutionMode], bool)] {
    use ExecutionMode::*;
    match model {
        Fragment => &[
            (&[OriginUpperLeft, OriginLowerLeft], true),
            (&[DepthGreater, DepthLess, DepthUnchanged], false),
        ],
        TessellationControl | TessellationEvaluation => &[
            (
                &[SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd],
                false,
            ),
            (&[Triangles, Quads, Isolines], false),
            (&[VertexOrderCw, VertexOrderCcw], false),
        ],
        Geometry => &[
            (
                &[
                    InputPoints,
                    InputLines,
                    InputLinesAdjacency,
                    Triangles,
                    InputTrianglesAdjacency,
                ],
                true,
            ),
            (&[OutputPoints, OutputLineStrip, OutputTriangleStrip], true),
        ],
        MeshEXT => &[
            (&[OutputPoints, OutputLinesEXT, OutputTrianglesEXT], true),
            (&[OutputVertices], true),
            (&[OutputPrimitivesEXT], true),
        ],
        _ => &[],
    }
}

fn mode_of(op: OpRef) -> ExecutionMode {
    get_enum(op, "execution_mode").expect("the verifier checks it")
}

impl<'a> Validator<'a> {
    pub(super) fn check_entry_points(&mut self) -> Result {
        let module = self.module;
        let entry_points = Vec::from_iter(module.children().filter(|op| op.is(spirv::EntryPoint)));
        let functions = FxHashSet::from_iter(
            entry_points
                .iter()
                .map(|&op| spirv::EntryOp::new(op).function()),
        );
        let mut modes = FxHashMap::<Attr, Vec<OpRef>>::default();
        for mode in module
            .children()
            .filter(|op| op.is(spirv::ExecutionMode) || op.is(spirv::ExecutionModeId))
        {
            self.loc = mode.loc();
            require!(
                self,
                functions.contains(&spirv::EntryOp::new(mode).function()),
                "{} has an execution mode, but is no entry point",
                spirv::EntryOp::new(mode).function()
            );
            modes
                .entry(spirv::EntryOp::new(mode).function())
                .or_default()
                .push(mode);
        }
        self.loc = module.loc();
        let is_library =
            self.env.allows(Capability::Linkage) || self.env.allows(Capability::GraphARM);
        require!(
            self,
            is_library || !entry_points.is_empty(),
            "a module needs an entry point, or the capability Linkage"
        );

        let has_size_constant = module
            .children()
            .any(|op| op.attr("built_in").and_then(Attr::as_str) == Some("WorkgroupSize"));
        let mut names = FxHashSet::default();
        for entry_point in entry_points {
            self.loc = entry_point.loc();
            let reference = spirv::EntryOp::new(entry_point).function();
            let (Some(function), Some(model)) = (
                self.symbol(reference),
                get_enum(entry_point, "execution_model"),
            ) else {
                continue;
            };
            let name = entry_point
                .attr(ENTRY_POINT_NAME)
                .or(function.attr(ENTRY_POINT_NAME))
                .or(function.symbol_name());
            require!(
                self,
                names.insert((name, model)),
                "two entry points of one stage have one name"
            );
            let (inputs, results) = spirv::signature(function);
            require!(
                self,
                results.is_empty(),
                "the entry point {reference} cannot return a value"
            );
            require!(
                self,
                inputs.is_empty() || model == Kernel,
                "the entry point {reference} of a shader cannot have parameters"
            );
            require!(
                self,
                function.attr("linkage_attributes").is_none(),
                "the entry point {reference} cannot have linkage"
            );
            self.check_modes(
                model,
                modes.get(&reference).map_or(&[], Vec::as_slice),
                has_size_constant,
            )?;
            let mut globals = spirv::EntryPointOp::new(entry_point).interface().to_vec();
            let listed = globals.len();
            self.check_calls(function, model, &functions, &mut globals)?;
            let used = FxHashSet::from_iter(globals[listed..].iter().copied());
            self.check_reached(model, globals, &used)?;
        }
        Ok(())
    }

    fn check_modes(
        &mut self,
        model: ExecutionModel,
        modes: &[OpRef],
        has_size_constant: bool,
    ) -> Result {
        use ExecutionMode::*;
        let stage = model.spelled();
        let count = |wanted: &[ExecutionMode]| {
            modes
                .iter()
                .filter(|&&op| wanted.contains(&mode_of(op)))
                .count()
        };
        for &(choice, is_needed) in choices_of(model) {
            let how_many = if is_needed { "exactly" } else { "at most" };
            require!(
                self,
                (usize::from(is_needed)..=1).contains(&count(choice)),
                "a {stage} shader has {how_many} one of the execution modes {choice:?}"
            );
        }
        if self.vulkan.is_some() && model == GLCompute {
            require!(
                self,
                has_size_constant || count(&[LocalSize, LocalSizeId, TileShadingRateQCOM]) > 0,
                "Vulkan needs a compute shader to have a LocalSize"
            );
        }
        let mut seen = FxHashSet::default();
        for &op in modes {
            self.loc = op.loc();
            let mode = mode_of(op);
            let values = spirv::ModeOp::new(op)
                .values()
                .as_array()
                .unwrap_or_default();
            require!(
                self,
                stages_with(mode).is_none_or(|stages| stages.contains(&model)),
                "a {stage} entry point cannot have the execution mode {}",
                mode.spelled()
            );
            let is_per_type = (DenormPreserve..=RoundingModeRTZ).contains(&mode)
                || mode == FPFastMathDefault
                || (RoundingModeRTPINTEL..=FloatingPointModeIEEEINTEL).contains(&mode);
            require!(
                self,
                seen.insert((mode, values.first().filter(|_| is_per_type))),
                "the execution mode {} is given twice",
                mode.spelled()
            );
            require!(
                self,
                mode != LocalSize
                    || has_size_constant
                    || values.iter().all(|size| size.as_u64() != Some(0)),
                "a LocalSize cannot be zero"
            );
            require!(
                self,
                self.vulkan.is_none() || !matches!(mode, OriginLowerLeft | PixelCenterInteger),
                "Vulkan has no execution mode {}",
                mode.spelled()
            );
        }
        Ok(())
    }

    /// Walks the calls from `entry`, and adds the variables that they use to `globals`.
    fn check_calls(
        &mut self,
        entry: OpRef<'a>,
        model: ExecutionModel,
        entries: &FxHashSet<Attr>,
        globals: &mut Vec<Attr>,
    ) -> Result {
        // For each function that was met: whether its calls are still being followed.
        let mut is_open = FxHashMap::<Op, bool>::from_iter([(entry.id, true)]);
        let mut path = vec![(entry.id, 0)];
        while let Some((function, next)) = path.pop() {
            let reach = &self.reaches[&function];
            let Some(&call) = reach.calls.get(next) else {
                is_open.insert(function, false);
                globals.extend(&reach.globals);
                if let Some((op, _)) = reach
                    .restricted
                    .iter()
                    .find(|(_, stages)| !stages.contains(&model))
                {
                    return Err(op.error(format_args!(
                        "cannot run in a {} entry point",
                        model.spelled()
                    )));
                }
                continue;
            };
            path.push((function, next + 1));
            self.loc = call.loc();
            let name = spirv::CallOp::new(call).callee();
            require!(
                self,
                !entries.contains(&name),
                "the entry point {name} cannot be called"
            );
            let Some(callee) = self.symbol(name) else {
                continue;
            };
            match is_open.get(&callee.id) {
                Some(true) => require!(
                    self,
                    !self.is_shader(),
                    "this call of {name} is recursive, which a shader does not allow"
                ),
                Some(false) => {}
                None => {
                    is_open.insert(callee.id, true);
                    path.push((callee.id, 0));
                }
            }
        }
        Ok(())
    }

    fn check_reached(
        &mut self,
        model: ExecutionModel,
        mut globals: Vec<Attr>,
        used: &FxHashSet<Attr>,
    ) -> Result {
        use StorageClass::*;
        let mut seen = FxHashSet::default();
        globals.retain(|&name| seen.insert(name));
        let mut taken = Taken::default();
        let mut push_constants = 0;
        for name in globals {
            let Some(global) = self.symbol(name) else {
                continue;
            };
            self.loc = global.loc();
            self.check_reached_struct(global)?;
            if self.vulkan.is_none() {
                self.check_resource(global)?;
                continue;
            }
            match spirv::storage_class(spirv::global_type(global)) {
                Some(Output) if model == GLCompute => {
                    return Err(self.error("a compute shader has no outputs"));
                }
                Some(Input | Output)
                    if !used.contains(&name) && global.attr("built_in").is_some() => {}
                Some(Input | Output) => self.check_interface(global, model, &mut taken)?,
                Some(Workgroup) => require!(
                    self,
                    COMPUTE_STAGES.contains(&model),
                    "a {} shader has no Workgroup memory",
                    model.spelled()
                ),
                Some(PushConstant) => push_constants += 1,
                _ => {}
            }
            let may_have_several = self.env.allows(Capability::PushConstantBanksNV);
            require!(
                self,
                push_constants <= 1 || may_have_several,
                "Vulkan gives an entry point one block of push constants"
            );
        }
        Ok(())
    }
}
