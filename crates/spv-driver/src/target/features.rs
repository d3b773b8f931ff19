//! What a target has: its baseline, changed by `--features`.

use std::collections::BTreeSet;

use spv_grammar::{Capability, Enumerant, Extension};
use spv_ir::{Attr, Ir, Op, OpRef, did_you_mean};
use spv_reflect::Api;
pub(super) use spv_reflect::vulkan::FloatControl;
use spv_spirv::{TargetEnvAttr, Vce};

use super::{Target, WEBGPU, baseline};

/// The attribute of the top-level module that lists its [`Features`].
const FEATURES: &str = "spv_opt.features";

/// The feature of OpenCL devices whose addresses have 32 bits.
const PHYSICAL_32: &str = "Physical32";

/// With it, a Vulkan kernel takes its place in the grid as arguments, so that a host can run a grid in parts.
const LARGE_GRIDS: &str = "LargeGrids";

/// The largest subgroups that can be asked for.
const MAX_SUBGROUP_SIZE: u32 = 1 << 16;

/// The features for which `spirv.target_env` has no place.
#[derive(Default)]
pub(super) struct Features(BTreeSet<String>);

impl Features {
    /// Those of a top-level module whose kernels have been selected.
    pub fn of(root: OpRef) -> Self {
        let names = root
            .attr(FEATURES)
            .and_then(Attr::as_array)
            .unwrap_or_default();
        Features(
            names
                .iter()
                .filter_map(|name| Some(name.as_str()?.into()))
                .collect(),
        )
    }

    pub fn attach(&self, ir: &mut Ir, root: Op) {
        let names = Vec::from_iter(self.0.iter().map(|name| Attr::string(name)));
        ir.update_attr(
            root,
            FEATURES,
            (!names.is_empty()).then(|| Attr::array(&names)),
        );
    }

    /// Whether the target has `control` for floats of `width` bits. A device may need one setting for several widths,
    /// so a kernel that asks for an execution mode asks for it at every width that is offered.
    pub fn offers(&self, control: FloatControl, width: u32) -> bool {
        self.0.contains(&control.feature(width))
    }

    pub fn allows_large_grids(&self) -> bool {
        self.0.contains(LARGE_GRIDS)
    }

    pub fn index_width(&self, api: Api) -> u32 {
        if self.0.contains(PHYSICAL_32) {
            32
        } else {
            api.index_width()
        }
    }

    fn toggle(&mut self, name: String, wanted: bool) {
        if wanted {
            self.0.insert(name);
        } else {
            self.0.remove(&name);
        }
    }
}

/// All that passes may know of a target.
pub(super) struct Environment {
    pub spirv: TargetEnvAttr,
    pub features: Features,
}

fn toggle<T: PartialEq>(list: &mut Vec<T>, item: T, wanted: bool) {
    list.retain(|other| *other != item);
    if wanted {
        list.push(item);
    }
}

fn capability_of(control: FloatControl) -> Capability {
    Capability::from_spelling(control.capability()).expect("SPIR-V has each control's capability")
}

impl Environment {
    /// Adds or removes the feature `name`. Returns `None` if there is no such feature.
    fn toggle(&mut self, name: &str, wanted: bool) -> Option<()> {
        if let Some(capability) = Capability::from_spelling(name) {
            self.toggle_capability(capability, wanted);
        } else if let Some(extension) = Extension::from_spelling(name) {
            toggle(&mut self.spirv.vce.extensions, extension, wanted);
        } else if name == PHYSICAL_32 || name == LARGE_GRIDS {
            self.features.toggle(name.into(), wanted);
        } else {
            let control = FloatControl::from_feature(name)?;
            self.features.toggle(name.into(), wanted);
            self.toggle_capability(capability_of(control), self.offers_any_width(control));
        }
        Some(())
    }

    fn toggle_capability(&mut self, capability: Capability, wanted: bool) {
        let vce = &mut self.spirv.vce;
        toggle(&mut vce.capabilities, capability, wanted);
        if wanted && let Some(&extension) = capability.requirement().extensions.first() {
            toggle(&mut vce.extensions, extension, true);
        }
    }

    fn offers_any_width(&self, control: FloatControl) -> bool {
        FloatControl::WIDTHS
            .into_iter()
            .any(|width| self.features.offers(control, width))
    }

    /// A float control's capability alone stands for 32 bits, and without it there is no width.
    fn settle_float_controls(&mut self) {
        for control in FloatControl::ALL {
            if !self
                .spirv
                .vce
                .capabilities
                .contains(&capability_of(control))
            {
                for width in FloatControl::WIDTHS {
                    self.features.toggle(control.feature(width), false);
                }
            } else if !self.offers_any_width(control) {
                self.features.toggle(control.feature(32), true);
            }
        }
    }
}

fn unknown_feature(name: &str) -> String {
    let capabilities = Capability::values().filter_map(Capability::name);
    let extensions = Extension::values().filter_map(Extension::name);
    let near = did_you_mean(
        name,
        capabilities
            .chain(extensions)
            .chain([PHYSICAL_32, LARGE_GRIDS]),
    );
    let advice = near
        .map(|near| format!("; did you mean '{near}'?"))
        .unwrap_or_default();
    format!("unknown feature '{name}': it is no SPIR-V capability or extension{advice}")
}

impl Target {
    /// Whether [`Self::features`] can name `name`.
    pub fn is_feature(name: &str) -> bool {
        Capability::from_spelling(name).is_some()
            || Extension::from_spelling(name).is_some()
            || FloatControl::from_feature(name).is_some()
            || name == PHYSICAL_32
            || name == LARGE_GRIDS
    }

    pub(super) fn environment(&self) -> Result<Environment, String> {
        let baseline = baseline(&self.name)?;
        let extensions = match baseline.api {
            Api::Vulkan => vec![Extension::SPV_KHR_storage_buffer_storage_class],
            Api::OpenCl => Vec::new(),
        };
        let mut environment = Environment {
            spirv: TargetEnvAttr::new(Vce {
                version: baseline.version,
                capabilities: baseline.capabilities.to_vec(),
                extensions,
            }),
            features: Features::default(),
        };
        for feature in &self.features {
            let name = feature.trim_start_matches(['+', '-']);
            if baseline.name == WEBGPU && name != LARGE_GRIDS {
                return Err(format!(
                    "the target {WEBGPU} has no optional feature, such as '{name}'"
                ));
            }
            let known = environment.toggle(name, !feature.starts_with('-'));
            known.ok_or_else(|| unknown_feature(name))?;
        }
        environment.settle_float_controls();
        if baseline.api == Api::Vulkan && environment.features.0.contains(PHYSICAL_32) {
            return Err(format!("{PHYSICAL_32} is a feature of OpenCL targets"));
        }

        let limits = &mut environment.spirv.limits;
        if let Some(size) = self.subgroup_size {
            if !size.is_power_of_two() || size > MAX_SUBGROUP_SIZE {
                return Err(format!(
                    "the subgroup size {size} is not a power of two up to {MAX_SUBGROUP_SIZE}"
                ));
            }
            limits.subgroup_size = size as i32;
        }
        if let Some(sizes) = &self.device_subgroup_sizes {
            let bounded = |&size: &u32| Some(size.min(MAX_SUBGROUP_SIZE) as i32);
            limits.min_subgroup_size = bounded(sizes.start());
            limits.max_subgroup_size = bounded(sizes.end());
        }
        Ok(environment)
    }
}
