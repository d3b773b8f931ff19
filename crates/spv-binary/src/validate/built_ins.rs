//! The types that Vulkan gives the built-ins, and the stages that have them.

use spv_grammar::{BuiltIn, Enumerant, ExecutionModel, StorageClass};
use spv_ir::{Result, Type};
use spv_spirv::MatrixType;

use super::entry_points::COMPUTE_STAGES;
use super::shapes::{Array, Class, Numbers};
use super::{Validator, require};

use ExecutionModel::*;

type Stages = &'static [ExecutionModel];

const NONE: Stages = &[];
const FRAGMENT: Stages = &[Fragment];
const MESH: Stages = &[MeshNV, MeshEXT];
const AFTER_VERTEX: Stages = &[TessellationControl, TessellationEvaluation, Geometry];
const BEFORE_FRAGMENT: Stages = &[
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    MeshNV,
    MeshEXT,
];
const LAST_BEFORE_FRAGMENT: Stages = &[Vertex, TessellationEvaluation, Geometry, MeshNV, MeshEXT];
const HITS: Stages = &[IntersectionKHR, AnyHitKHR, ClosestHitKHR];
const RAYS: Stages = &[IntersectionKHR, AnyHitKHR, ClosestHitKHR, MissKHR];
const LAUNCHED: Stages = &[
    RayGenerationKHR,
    IntersectionKHR,
    AnyHitKHR,
    ClosestHitKHR,
    MissKHR,
    CallableKHR,
];

/// What a built-in holds. Its numbers have 32 bits.
#[derive(Clone, Copy)]
enum Form {
    Lanes(Class, u32),
    /// An array of such, with its length if that is fixed.
    Array(Class, u32, Option<u32>),
    /// Four columns of three floats.
    Transform,
}

impl Form {
    fn accepts(self, ty: Type) -> bool {
        match self {
            Self::Lanes(class, lanes) => Numbers::of(ty).is_some_and(|found| {
                found.class == class
                    && found.lanes() == Some(lanes)
                    && (found.bits == 32 || class == Class::Bool)
            }),
            Self::Array(class, lanes, count) => Array::of(ty).is_some_and(|array| {
                Self::Lanes(class, lanes).accepts(array.element)
                    && count.is_none_or(|count| array.count == Some(count))
            }),
            Self::Transform => ty.get().is_some_and(|matrix: &MatrixType| {
                matrix.columns == 4 && Self::Lanes(Class::Float, 3).accepts(matrix.column)
            }),
        }
    }
}

struct Rule {
    form: Form,
    /// The stages that have it as an input, unless all do.
    inputs: Option<Stages>,
    outputs: Stages,
}

fn rule(built_in: BuiltIn) -> Option<Rule> {
    use BuiltIn::*;
    use Class::{Bool, Float, Int};
    use Form::{Array, Lanes};
    const INT: Form = Lanes(Int, 1);
    const FLOAT: Form = Lanes(Float, 1);
    let both = |form, inputs, outputs| Rule {
        form,
        inputs: Some(inputs),
        outputs,
    };
    let input = |form, stages| both(form, stages, NONE);
    let everywhere = |form| Rule {
        form,
        inputs: None,
        outputs: NONE,
    };
    Some(match built_in {
        NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId => {
            input(Lanes(Int, 3), COMPUTE_STAGES)
        }
        LocalInvocationIndex | NumSubgroups | SubgroupId => input(INT, COMPUTE_STAGES),
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
            everywhere(Lanes(Int, 4))
        }
        SubgroupSize
        | SubgroupLocalInvocationId
        | DeviceIndex
        | ViewIndex
        | WarpsPerSMNV
        | SMCountNV
        | WarpIDNV
        | SMIDNV
        | CoreIDARM
        | CoreCountARM
        | CoreMaxIDARM
        | WarpIDARM
        | WarpMaxIDARM => everywhere(INT),

        VertexIndex | InstanceIndex | BaseVertex | BaseInstance => input(INT, &[Vertex]),
        DrawIndex => input(INT, &[Vertex, TaskNV, MeshNV, TaskEXT, MeshEXT]),
        Position => both(Lanes(Float, 4), AFTER_VERTEX, BEFORE_FRAGMENT),
        PointSize => both(FLOAT, AFTER_VERTEX, BEFORE_FRAGMENT),
        ClipDistance | CullDistance => both(
            Array(Float, 1, None),
            &[
                TessellationControl,
                TessellationEvaluation,
                Geometry,
                Fragment,
            ],
            BEFORE_FRAGMENT,
        ),
        InvocationId => input(INT, &[TessellationControl, Geometry]),
        PatchVertices => input(INT, &[TessellationControl, TessellationEvaluation]),
        TessCoord => input(Lanes(Float, 3), &[TessellationEvaluation]),
        TessLevelOuter | TessLevelInner => both(
            Array(
                Float,
                1,
                Some(if built_in == TessLevelOuter { 4 } else { 2 }),
            ),
            &[TessellationEvaluation],
            &[TessellationControl],
        ),
        PrimitiveId => both(
            INT,
            &[
                TessellationControl,
                TessellationEvaluation,
                Geometry,
                Fragment,
                IntersectionKHR,
                AnyHitKHR,
                ClosestHitKHR,
            ],
            &[Geometry, MeshNV, MeshEXT],
        ),
        Layer | ViewportIndex => both(INT, FRAGMENT, LAST_BEFORE_FRAGMENT),
        PrimitiveShadingRateKHR => both(INT, NONE, &[Vertex, Geometry, MeshNV, MeshEXT]),
        PrimitivePointIndicesEXT => both(Array(Int, 1, None), NONE, MESH),
        PrimitiveLineIndicesEXT => both(Array(Int, 2, None), NONE, MESH),
        PrimitiveTriangleIndicesEXT => both(Array(Int, 3, None), NONE, MESH),
        CullPrimitiveEXT => both(Lanes(Bool, 1), NONE, MESH),

        FragCoord => input(Lanes(Float, 4), FRAGMENT),
        PointCoord | SamplePosition => input(Lanes(Float, 2), FRAGMENT),
        BaryCoordKHR | BaryCoordNoPerspKHR => input(Lanes(Float, 3), FRAGMENT),
        FrontFacing | HelperInvocation | FullyCoveredEXT => input(Lanes(Bool, 1), FRAGMENT),
        SampleId | ShadingRateKHR | FragInvocationCountEXT => input(INT, FRAGMENT),
        FragSizeEXT => input(Lanes(Int, 2), FRAGMENT),
        SampleMask => both(Array(Int, 1, None), FRAGMENT, FRAGMENT),
        FragDepth => both(FLOAT, NONE, FRAGMENT),
        FragStencilRefEXT => both(INT, NONE, FRAGMENT),

        LaunchIdKHR | LaunchSizeKHR => input(Lanes(Int, 3), LAUNCHED),
        WorldRayOriginKHR | WorldRayDirectionKHR => input(Lanes(Float, 3), RAYS),
        RayTminKHR | RayTmaxKHR => input(FLOAT, RAYS),
        IncomingRayFlagsKHR | CullMaskKHR => input(INT, RAYS),
        ObjectRayOriginKHR | ObjectRayDirectionKHR => input(Lanes(Float, 3), HITS),
        InstanceId | InstanceCustomIndexKHR | RayGeometryIndexKHR => input(INT, HITS),
        ObjectToWorldKHR | WorldToObjectKHR => input(Form::Transform, HITS),
        HitKindKHR => input(INT, &[AnyHitKHR, ClosestHitKHR]),
        HitTNV => input(FLOAT, &[AnyHitKHR, ClosestHitKHR]),
        _ => return None,
    })
}

impl Validator<'_> {
    /// A stage that works on several vertices or primitives may have an array of what the others have one of.
    pub(super) fn check_built_in_type(&self, built_in: BuiltIn, held: Type) -> Result {
        use BuiltIn::*;
        require!(
            self,
            built_in != VertexId,
            "Vulkan has no built-in VertexId"
        );
        let Some(Rule { form, outputs, .. }) = rule(built_in) else {
            return Ok(());
        };
        let may_repeat =
            outputs.contains(&MeshEXT) || matches!(built_in, ClipDistance | CullDistance);
        let repeated = Array::of(held).filter(|_| may_repeat);
        require!(
            self,
            form.accepts(held) || repeated.is_some_and(|array| form.accepts(array.element)),
            "Vulkan does not give the built-in {} the type '{held}'",
            built_in.spelled()
        );
        Ok(())
    }

    /// Checks a built-in of any stage, or of the stage `model`.
    pub(super) fn check_built_in_place(
        &self,
        built_in: BuiltIn,
        storage: StorageClass,
        model: Option<ExecutionModel>,
    ) -> Result {
        let Some(rule) = rule(built_in) else {
            return Ok(());
        };
        let (direction, stages) = match storage {
            StorageClass::Input => ("input", rule.inputs),
            StorageClass::Output => ("output", Some(rule.outputs)),
            _ => ("variable of this storage class", Some(NONE)),
        };
        let name = built_in.spelled();
        require!(
            self,
            stages != Some(NONE),
            "the built-in {name} is no {direction}"
        );
        if let Some((stages, model)) = stages.zip(model) {
            require!(
                self,
                stages.contains(&model),
                "the built-in {name} is no {direction} of a {} shader",
                model.spelled()
            );
        }
        Ok(())
    }
}
