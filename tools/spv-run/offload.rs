//! Sends launches of source kernels to a device: compiles each for it, runs it, and checks it if asked.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

use anyhow::{Context, Result};
use spv_device::{Device, Kernel, Support};
use spv_driver::Target;
use spv_exec::Launch;
use spv_ir::Op;
use spv_reflect::{Api, ArgumentType, Arguments, Value, Version};

use crate::array::Array;
use crate::binary::Binary;
use crate::options::Options;
use crate::source::{self, Source};

const NEWEST_VULKAN: Version = Version(1, 4);

pub struct Offload<'a> {
    source: &'a Source,
    options: &'a Options,
    device: Device,
    /// By kernel and block size.
    binaries: HashMap<(Op, [u32; 3]), Binary>,
    /// The time of all launches, if the device measures it.
    pub time: Option<Duration>,
}

/// The target with all that a device reports.
fn native_target(support: &Support) -> Target {
    let name = match support.api {
        Api::Vulkan => format!("vulkan{}", support.api_version.min(NEWEST_VULKAN)),
        Api::OpenCl if support.spirv_version >= Version(1, 2) => "opencl2.2".into(),
        Api::OpenCl => "opencl1.2".into(),
    };
    let features = support
        .capabilities
        .iter()
        .chain(&support.extensions)
        .filter(|name| Target::is_feature(name));
    Target {
        name,
        features: features.map(|name| format!("+{name}")).collect(),
        ..Target::default()
    }
}

impl<'a> Offload<'a> {
    pub fn new(source: &'a Source, options: &'a Options, device: Device) -> Self {
        Offload {
            source,
            options,
            device,
            binaries: HashMap::new(),
            time: Some(Duration::ZERO),
        }
    }

    pub fn index_width(&self) -> u32 {
        self.device.support().api.index_width()
    }

    pub fn launch(&mut self, launch: Launch, arguments: &mut Arguments) -> Result<()> {
        // The reference goes first: a kernel that it rejects may well crash a driver.
        let expected = self
            .options
            .check
            .then(|| self.reference(launch, arguments.clone()))
            .transpose()?;
        let Binary { words, reflection } =
            match self.binaries.entry((launch.kernel.id, launch.block)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(room) => {
                    let named = |name: &String| Target {
                        name: name.clone(),
                        ..Target::default()
                    };
                    let mut target = self
                        .options
                        .target
                        .as_ref()
                        .map_or_else(|| native_target(self.device.support()), named);
                    target.features.extend_from_slice(&self.options.features);
                    (target.kernel, target.block) =
                        (Some(source::full_name(launch.kernel)), Some(launch.block));
                    room.insert(self.source.compile(&target)?)
                }
            };
        let kernel = Kernel {
            words,
            reflection,
            entry: reflection.entry_point(None)?,
        };
        let time = self.device.launch(kernel, launch.grid, arguments)?;
        self.time = self.time.zip(time).map(|(before, time)| before + time);
        expected.map_or(Ok(()), |expected| {
            self.compare(launch, arguments, &expected)
        })
    }

    fn reference(&self, launch: Launch, mut arguments: Arguments) -> Result<Arguments> {
        let mut options = spv_exec::Options {
            index_width: self.index_width(),
            ..self.options.reference()
        };
        options.subgroup_size = self
            .device
            .support()
            .subgroup_size
            .unwrap_or(options.subgroup_size);
        let ran = spv_exec::run_kernel(launch, &mut arguments, options, &mut std::io::sink());
        ran.map(|()| arguments)
            .map_err(|error| source::located(launch.kernel, error))
    }

    fn compare(
        &self,
        Launch { kernel, .. }: Launch,
        got: &Arguments,
        want: &Arguments,
    ) -> Result<()> {
        for (index, pair) in source::signature(kernel)?
            .iter()
            .zip(&got.values)
            .enumerate()
        {
            let (ArgumentType::Buffer(ty), Value::Buffer(view)) = pair else {
                continue;
            };
            let [got, want] = [got, want].map(|side| {
                Array::from_memory(ty, view, &side.memories[view.memory], self.index_width())
            });
            let heading = || {
                format!(
                    "{} differs from the CPU reference in '{}'",
                    self.device.support().name,
                    source::full_name(kernel)
                )
            };
            self.options
                .tolerance
                .compare(index, &got, &want)
                .with_context(heading)?;
        }
        Ok(())
    }
}
