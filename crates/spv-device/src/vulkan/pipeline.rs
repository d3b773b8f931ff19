//! Compiling a kernel, and dispatching it.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ash::vk;
use spv_reflect::{Binding, EntryPoint, Packed};

use super::{Buffer, Driver, Gpu};
use crate::{Kernel, Support};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
const STORAGE_BUFFER: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;

/// Drivers size their tables by the highest binding, and Vulkan states no limit for it.
const MAX_BINDING: u32 = 1 << 16;

/// Owns its objects, so that they are destroyed however compiling ends. Those not yet created are null.
pub struct Pipeline {
    gpu: Arc<Gpu>,
    set_layouts: Vec<vk::DescriptorSetLayout>,
    descriptor_pool: vk::DescriptorPool,
    sets: Vec<vk::DescriptorSet>,
    layout: vk::PipelineLayout,
    shader: vk::ShaderModule,
    raw: vk::Pipeline,
    /// The storage buffer that holds the scalars, if they are not push constants.
    scalar_binding: Option<Binding>,
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let device = &self.gpu.device;
        // SAFETY: every submission is waited for, and destroying a null handle does nothing.
        unsafe {
            device.destroy_pipeline(self.raw, None);
            device.destroy_shader_module(self.shader, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_pool(self.descriptor_pool, None);
            for &layout in &self.set_layouts {
                device.destroy_descriptor_set_layout(layout, None);
            }
        }
    }
}

fn push_constant_size(entry: &EntryPoint) -> u32 {
    match entry.scalar_block {
        Some(block) if block.binding.is_none() => block.size,
        _ => 0,
    }
}

fn check_limits(
    entry: &EntryPoint,
    bindings: &BTreeSet<Binding>,
    limits: &vk::PhysicalDeviceLimits,
) -> Result<()> {
    let count = bindings.len();
    ensure!(
        count == entry.bindings().count(),
        "two of its buffers share a binding"
    );
    let most = (limits.max_per_stage_descriptor_storage_buffers)
        .min(limits.max_descriptor_set_storage_buffers)
        .min(limits.max_per_stage_resources);
    ensure!(
        count <= most as usize,
        "it has {count} buffers, and the limit is {most}"
    );
    let size = push_constant_size(entry);
    let most = limits.max_push_constants_size;
    ensure!(
        size <= most,
        "it has {size} bytes of push constants, and the limit is {most}"
    );
    for &Binding { set, binding } in bindings {
        let sets = limits.max_bound_descriptor_sets;
        ensure!(
            set < sets,
            "it uses descriptor set {set}, and the device has {sets} sets"
        );
        ensure!(
            binding < MAX_BINDING,
            "it uses binding {binding}, and bindings must be below {MAX_BINDING}"
        );
    }
    Ok(())
}

impl Pipeline {
    /// Creates every descriptor set up to the highest one in use.
    fn create_sets(&mut self, bindings: &BTreeSet<Binding>) -> Result<()> {
        let Some(last) = bindings.last() else {
            return Ok(());
        };
        let device = &self.gpu.device;
        let slot = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(STORAGE_BUFFER)
            .descriptor_count(1)
            .stage_flags(COMPUTE);
        let sizes = [vk::DescriptorPoolSize {
            ty: STORAGE_BUFFER,
            descriptor_count: bindings.len() as u32,
        }];
        // SAFETY: the counts are within the device's limits, and each record borrows all that it points to.
        unsafe {
            for set in 0..=last.set {
                let in_set = bindings.iter().filter(|at| at.set == set);
                let slots = Vec::from_iter(in_set.map(|at| slot.binding(at.binding)));
                let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
                self.set_layouts
                    .push(device.create_descriptor_set_layout(&info, None)?);
            }
            let info = vk::DescriptorPoolCreateInfo::default()
                .max_sets(last.set + 1)
                .pool_sizes(&sizes);
            self.descriptor_pool = device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(self.descriptor_pool)
                .set_layouts(&self.set_layouts);
            self.sets = device.allocate_descriptor_sets(&info)?;
        }
        Ok(())
    }

    fn create_layout(&mut self, push_constant_size: u32) -> Result<()> {
        let range = [vk::PushConstantRange::default()
            .stage_flags(COMPUTE)
            .size(push_constant_size)];
        let mut info = vk::PipelineLayoutCreateInfo::default().set_layouts(&self.set_layouts);
        if push_constant_size > 0 {
            info = info.push_constant_ranges(&range);
        }
        // SAFETY: `info` borrows all that it points to.
        self.layout = unsafe { self.gpu.device.create_pipeline_layout(&info, None) }?;
        Ok(())
    }

    fn bind(&self, at: Binding, buffer: &Buffer) -> Result<()> {
        ensure!(Arc::ptr_eq(&buffer.gpu, &self.gpu), crate::FOREIGN);
        let whole = [vk::DescriptorBufferInfo::default()
            .buffer(buffer.raw)
            .range(vk::WHOLE_SIZE)];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.sets[at.set as usize])
            .dst_binding(at.binding)
            .descriptor_type(STORAGE_BUFFER)
            .buffer_info(&whole);
        // SAFETY: the set has this binding. Only a dispatch, which has the driver to itself, uses the set.
        unsafe { self.gpu.device.update_descriptor_sets(&[write], &[]) };
        Ok(())
    }
}

impl Driver {
    /// # Safety
    /// The binary must be valid, agree with its reflection, and need only what `support` lists.
    pub unsafe fn compile(&self, kernel: Kernel, support: &Support) -> Result<Pipeline> {
        let entry = kernel.entry;
        let device = &self.gpu.device;
        let bindings = BTreeSet::from_iter(entry.bindings());
        check_limits(entry, &bindings, &self.gpu.adapter.properties.limits)?;
        let mut pipeline = Pipeline {
            gpu: self.gpu.clone(),
            set_layouts: Vec::new(),
            descriptor_pool: vk::DescriptorPool::null(),
            sets: Vec::new(),
            layout: vk::PipelineLayout::null(),
            shader: vk::ShaderModule::null(),
            raw: vk::Pipeline::null(),
            scalar_binding: entry.scalar_block.and_then(|block| block.binding),
        };
        pipeline.create_sets(&bindings)?;
        pipeline.create_layout(push_constant_size(entry))?;

        let mut words = std::borrow::Cow::Borrowed(kernel.words);
        if super::lavapipe::mistakes_fences_for_barriers(&self.gpu.adapter.properties) {
            words = super::lavapipe::without_ordering(&words).into();
        }
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: the caller's promise.
        let shader = unsafe { device.create_shader_module(&info, None) };
        pipeline.shader = shader.context("the driver refuses the binary")?;
        let name = CString::new(entry.name.as_str())?;
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(COMPUTE)
            .module(pipeline.shader)
            .name(&name);
        let mut size = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
            .required_subgroup_size(entry.subgroup_size.unwrap_or(0));
        if entry.native_subgroups {
            stage = stage.flags(vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS);
            // A device with one size need not let it be asked for.
            if support.subgroups.is_some_and(|sizes| sizes.min < sizes.max) {
                stage = stage.push_next(&mut size);
            }
        }
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(stage)
            .layout(pipeline.layout);
        // SAFETY: the caller's promise, and `info` borrows all that it points to.
        let created =
            unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        let created = created.map_err(|(_, error)| error);
        pipeline.raw = created.context("the driver cannot compile the binary")?[0];
        Ok(pipeline)
    }

    /// # Safety
    /// `packed` must fit the pipeline's kernel, `grid` the limits, and the kernel must stay within its memory.
    pub unsafe fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        [x, y, z]: [u32; 3],
        packed: Packed,
        buffers: &[&Buffer],
    ) -> Result<Option<Duration>> {
        ensure!(Arc::ptr_eq(&pipeline.gpu, &self.gpu), crate::FOREIGN);
        for (&at, &memory) in &packed.descriptors {
            pipeline.bind(at, buffers[memory])?;
        }
        let mut push_constants = &packed.scalar_block[..];
        let scalars;
        if let Some(at) = pipeline.scalar_binding {
            scalars = self.create_buffer(crate::padded(push_constants.len()), push_constants)?;
            pipeline.bind(at, &scalars)?;
            push_constants = &[];
        }

        let clock = self.clock;
        let has_clock = self.gpu.adapter.timestamp_bits > 0;
        let point = vk::PipelineBindPoint::COMPUTE;
        // SAFETY: the caller's promise, and every object outlives the submission.
        self.submit(|device, commands| unsafe {
            let timestamp = |query| {
                if has_clock {
                    let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
                    device.cmd_write_timestamp(commands, stage, clock, query);
                }
            };
            device.cmd_reset_query_pool(commands, clock, 0, 2);
            device.cmd_bind_pipeline(commands, point, pipeline.raw);
            if !pipeline.sets.is_empty() {
                device.cmd_bind_descriptor_sets(
                    commands,
                    point,
                    pipeline.layout,
                    0,
                    &pipeline.sets,
                    &[],
                );
            }
            if !push_constants.is_empty() {
                device.cmd_push_constants(commands, pipeline.layout, COMPUTE, 0, push_constants);
            }
            // Lavapipe makes a kernel's machine code at its first dispatch, which is not the kernel's time.
            device.cmd_dispatch(commands, 0, 0, 0);
            timestamp(0);
            device.cmd_dispatch(commands, x, y, z);
            timestamp(1);
        })?;
        has_clock.then(|| self.elapsed()).transpose()
    }

    fn elapsed(&self) -> Result<Duration> {
        let adapter = &self.gpu.adapter;
        let mut stamps = [0u64; 2];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: both queries have been written.
        unsafe {
            self.gpu
                .device
                .get_query_pool_results(self.clock, 0, &mut stamps, flags)
        }?;
        let ticks = stamps[1].wrapping_sub(stamps[0]) & (u64::MAX >> (64 - adapter.timestamp_bits));
        let period = f64::from(adapter.properties.limits.timestamp_period);
        Ok(Duration::from_nanos((ticks as f64 * period) as u64))
    }
}
