//! Targets, and the pipeline that takes an ordinary kernel to a valid SPIR-V module for one.

mod abi;
mod features;
mod finish;
mod floats;
mod hazards;
mod hidden;
mod ordering;
mod plan;
mod reflect;
mod requirements;
mod select;
mod webgpu;

use std::ops::RangeInclusive;

use spv_grammar::{Capability, Version};
use spv_ir::{OpRef, Remedy};
use spv_pass::{PassDef, Pipeline, Registry};
use spv_reflect::{Api, Reflection};

use crate::{Diagnostics, Module};
pub use reflect::argument_type;

/// The steps that only `--target` needs.
pub(crate) static PASSES: &[&PassDef] = &[
    &abi::PASS,
    &finish::GATHER,
    &finish::PASS,
    &floats::DECLARE_MODES,
    &floats::LEGALIZE,
    &floats::SET_FAST_MATH,
    &plan::PASS,
    &select::PASS,
    &webgpu::ADAPT,
];

/// What to compile kernels for, and how.
#[derive(Clone, Default, Debug)]
pub struct Target {
    /// Such as `vulkan1.1`, `opencl2.2` or `webgpu`.
    pub name: String,
    /// Capabilities and extensions beyond what the target guarantees, such as `+Int8`. With `-`, one is taken away.
    pub features: Vec<String>,
    /// The block size of kernels that state none.
    pub block: Option<[u32; 3]>,
    /// The one kernel to compile, as `name` or `module::name`. Without it, all are.
    pub kernel: Option<String>,
    /// Whether every op may be as inexact as the fastmath flags allow.
    pub fast_math: bool,
    /// The subgroup size of kernels that need no larger one: a power of two. Without it, 32.
    pub subgroup_size: Option<u32>,
    /// The sizes of which the device can give full subgroups. Without them, it is taken to have the size above.
    pub device_subgroup_sizes: Option<RangeInclusive<u32>>,
}

/// What every device of one kind has.
struct Baseline {
    name: &'static str,
    api: Api,
    version: Version,
    capabilities: &'static [Capability],
}

/// A host on wgpu binds as a Vulkan host does, but has less.
const WEBGPU: &str = "webgpu";

const BASELINES: &[Baseline] = {
    use {Api::*, Capability::*, Version::*};
    const OPENCL: &[Capability] = &[Kernel, Addresses, Int8, Int16, Int64, Vector16];
    const NARROW: &[Capability] = &[
        Shader,
        GroupNonUniform,
        Int8,
        Int16,
        StorageBuffer8BitAccess,
        StorageBuffer16BitAccess,
    ];
    const fn baseline(
        name: &'static str,
        api: Api,
        version: Version,
        capabilities: &'static [Capability],
    ) -> Baseline {
        Baseline {
            name,
            api,
            version,
            capabilities,
        }
    }
    &[
        baseline("vulkan1.0", Vulkan, V1_0, &[Shader]),
        baseline("vulkan1.1", Vulkan, V1_3, &[Shader, GroupNonUniform]),
        baseline("vulkan1.2", Vulkan, V1_5, &[Shader, GroupNonUniform]),
        baseline("vulkan1.3", Vulkan, V1_6, &[Shader, GroupNonUniform]),
        baseline("vulkan1.4", Vulkan, V1_6, NARROW),
        baseline("opencl1.2", OpenCl, V1_0, OPENCL),
        baseline("opencl2.0", OpenCl, V1_0, OPENCL),
        baseline("opencl2.1", OpenCl, V1_0, OPENCL),
        baseline("opencl2.2", OpenCl, V1_2, OPENCL),
        baseline("opencl3.0", OpenCl, V1_0, OPENCL),
        baseline(WEBGPU, Vulkan, V1_3, &[Shader]),
    ]
};

fn baseline(name: &str) -> Result<&'static Baseline, String> {
    let names = || Vec::from_iter(BASELINES.iter().map(|baseline| baseline.name)).join(", ");
    BASELINES
        .iter()
        .find(|baseline| baseline.name == name)
        .ok_or_else(|| format!("unknown target '{name}'; the targets are {}", names()))
}

impl Target {
    /// Whether `-O` may follow. It shares pointers between blocks, which wgpu cannot read.
    pub fn takes_optimized_binaries(&self) -> bool {
        self.name != WEBGPU
    }

    /// The passes that leave one `spirv.module` in the top-level module. `registry` must have the standard ones.
    pub fn pipeline(&self, registry: Registry) -> Result<Pipeline, String> {
        let environment = self.environment()?;
        let name = &self.name;
        let features = self.features.join(",");
        let block = self
            .block
            .map(|[x, y, z]| format!("{x},{y},{z}"))
            .unwrap_or_default();
        let subgroups = self.subgroup_options();
        let wide_index = environment.features.index_width(baseline(name)?.api) == 64;
        let (flags, modes) = if self.fast_math {
            ("set-fast-math,", "")
        } else {
            ("", "spirv-declare-float-modes,")
        };
        // A plan would name kernels that are left out.
        let index_width = if wide_index { 64 } else { 32 };
        let plans = match self.kernel {
            Some(_) => String::new(),
            None => format!("gpu-plan-launches{{index-width={index_width}}},"),
        };
        let schedules = self.schedule_options();
        let one_width = name == WEBGPU;
        let (atomics, adaptations) = match name.as_str() {
            WEBGPU => (
                "expand-webgpu-atomics,",
                "canonicalize, spirv.module(spirv-webgpu-prepare, spirv-adapt-to-webgpu),",
            ),
            _ => ("", ""),
        };
        let passes = format!(
            "convert-tensors-to-gpu{{{schedules}}}, expand-newer-ops,
             gpu-launch-sink-index-computations, gpu-kernel-outlining,
             {plans} gpu-fold-launch-sizes,
             gpu-select-kernels{{target={name} features={{{features}}} block={{{block}}}{subgroups}}},
             lower-affine, scf-forall-to-for, scf-parallel-to-loops, lift-cf-to-scf,
             gpu-inline-calls, gpu-prepare-kernels, canonicalize,
             gpu-lower-kernel-abi, scalarize-vectors, fold-by-ranges{{index-width={index_width}}}, canonicalize, cse,
             gpu-emulate-collectives, {flags} {atomics} legalize-floats, emulate-missing-types, canonicalize,
             loop-invariant-code-motion, cse, gpu-widen-accesses{{index-width={index_width} one-width={one_width}}},
             convert-gpu-to-spirv{{use-64bit-index={wide_index} strict-floats optimized}}, {adaptations}
             spirv-lower-abi-attrs, spirv-finish-kernels, {modes} canonicalize, spirv-gather-kernels, spirv-update-vce"
        );
        let mut pipeline = Pipeline::parse_steps(&passes, registry)?;
        // A name may hold anything, even the brackets of a pipeline's text.
        pipeline.for_each_pass(&mut |pass| {
            pass.options
                .set_default("kernel", self.kernel.as_deref().unwrap_or_default())
        });
        Ok(pipeline)
    }

    /// The options that tell `--convert-tensors-to-gpu` what every device of this target has.
    pub fn schedule_options(&self) -> String {
        use Capability::{CooperativeMatrixKHR, Float16, VulkanMemoryModel};
        let capabilities = self
            .environment()
            .map(|it| it.spirv.vce.capabilities)
            .unwrap_or_default();
        if [CooperativeMatrixKHR, Float16, VulkanMemoryModel]
            .iter()
            .all(|it| capabilities.contains(it))
        {
            "max-threads=256 workgroup-memory=32768 matrix-size=16".into()
        } else if [WEBGPU, "vulkan1.4"].contains(&self.name.as_str()) {
            "max-threads=256".into()
        } else {
            String::new()
        }
    }

    /// The options that tell `--gpu-select-kernels` about subgroups.
    fn subgroup_options(&self) -> String {
        let mut options = String::new();
        if let Some(size) = self.subgroup_size {
            options += &format!(" subgroup-size={size}");
        }
        if let Some(sizes) = &self.device_subgroup_sizes {
            options += &format!(
                " device-subgroup-sizes={{{},{}}}",
                sizes.start(),
                sizes.end()
            );
        }
        options
    }
}

/// The capabilities that come with an API, and cannot be added to another.
const API_FEATURES: [&str; 3] = ["Shader", "Kernel", "Addresses"];

/// The name of the target that the top-level module `top` is compiled for.
pub(crate) fn name_of(top: OpRef) -> Option<&'static str> {
    top.attr(reflect::TARGET)?.as_str()
}

/// How to apply `remedy` with flags, if they chose the target of `top`. Lowerings word it for `spirv.target_env`.
pub(crate) fn advice(top: OpRef, remedy: Remedy) -> Option<String> {
    let has_features = name_of(top)? != WEBGPU;
    Some(match remedy {
        Remedy::Feature(name) if has_features && !API_FEATURES.contains(&name) => {
            format!("pass --features=+{name}")
        }
        Remedy::Feature(_) | Remedy::OtherTarget => "pass another --target".into(),
        Remedy::Legalization => "a kernel cannot use it".into(),
        Remedy::WideIndex => "use i64 instead".into(),
    })
}

impl Module {
    /// Lowers the kernels to one `spirv.module` for `target`. Returns the warnings and remarks.
    pub fn compile(&mut self, target: &Target) -> crate::Result<Diagnostics> {
        self.run_if_valid(target.pipeline(crate::PASSES))
    }

    /// Whether [`Self::compile`] found a tensor program, and so the reflection has launch plans.
    pub fn has_plans(&self) -> bool {
        plan::has_plans(self.op())
    }

    /// Writes the file of weights that those plans read.
    pub fn write_weights(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        let target = reflect::target_of(self.op())
            .map_err(|_| std::io::Error::other("the module has no target"))?;
        plan::write_weights(
            self.op(),
            features::Features::of(self.op()).index_width(target.api),
            out,
        )
    }

    /// How a host calls the kernels that [`Self::compile`] lowered.
    pub fn reflection(&self) -> crate::Result<Reflection> {
        self.ensure_verified()?;
        reflect::reflect(self.op()).map_err(|error| self.failure(error))
    }
}
