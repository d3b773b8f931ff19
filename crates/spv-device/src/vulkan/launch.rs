//! One Vulkan launch: upload, dispatch, download.
//!
//! Kernels see device-local buffers, which one host-visible staging buffer fills and drains, so that discrete GPUs
//! take the same path as all others.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ash::vk::{
    self, AccessFlags as Access, MemoryPropertyFlags as Memory, PipelineStageFlags as Stage,
};
use spv_reflect::Binding;

use super::Driver;
use crate::{Kernel, Launch};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
const STORAGE_BUFFER: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;

/// A device-local buffer, and its part of the staging buffer.
struct Buffer {
    raw: vk::Buffer,
    start: u64,
    size: u64,
}

/// Owns the objects of a launch, so that they are destroyed however it ends. Those not yet created are null.
#[derive(Default)]
struct Objects {
    buffers: Vec<vk::Buffer>,
    allocations: Vec<vk::DeviceMemory>,
    set_layouts: Vec<vk::DescriptorSetLayout>,
    descriptor_pool: vk::DescriptorPool,
    layout: vk::PipelineLayout,
    shader: vk::ShaderModule,
    pipeline: vk::Pipeline,
    clock: vk::QueryPool,
    command_pool: vk::CommandPool,
}

struct Job<'a> {
    driver: &'a Driver,
    device: &'a ash::Device,
    objects: Objects,
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        let Job {
            device, objects, ..
        } = self;
        // SAFETY: the queue is idle or the device is lost, and destroying a null handle does nothing.
        unsafe {
            device.destroy_command_pool(objects.command_pool, None);
            device.destroy_query_pool(objects.clock, None);
            device.destroy_pipeline(objects.pipeline, None);
            device.destroy_shader_module(objects.shader, None);
            device.destroy_pipeline_layout(objects.layout, None);
            device.destroy_descriptor_pool(objects.descriptor_pool, None);
            objects
                .set_layouts
                .iter()
                .for_each(|&layout| device.destroy_descriptor_set_layout(layout, None));
            objects
                .buffers
                .iter()
                .for_each(|&buffer| device.destroy_buffer(buffer, None));
            objects
                .allocations
                .iter()
                .for_each(|&memory| device.free_memory(memory, None));
        }
    }
}

impl Driver {
    pub fn launch(&self, launch: Launch) -> Result<Option<Duration>> {
        let Launch {
            kernel,
            grid,
            packed,
            memories,
        } = launch;
        let mut descriptors = packed.descriptors;
        let mut scalars = packed.scalar_block;
        let mut contents: Vec<&mut [u8]> = memories.iter_mut().map(Vec::as_mut_slice).collect();
        let mut push_constants: &[u8] = &[];
        match kernel.entry.scalar_block.and_then(|block| block.binding) {
            Some(binding) if !scalars.is_empty() => {
                ensure!(
                    descriptors.insert(binding, contents.len()).is_none(),
                    "its scalars share a buffer's binding"
                );
                contents.push(&mut scalars);
            }
            _ => push_constants = &scalars,
        }
        self.check_interface(&descriptors, push_constants)?;

        let mut job = Job {
            driver: self,
            device: &self.device,
            objects: Objects::default(),
        };
        let mut buffers = Vec::new();
        let mut total = 0;
        for content in &contents {
            let size = content.len() as u64;
            let (raw, _) = job.allocate(size, Memory::empty(), Memory::DEVICE_LOCAL)?;
            buffers.push(Buffer {
                raw,
                start: total,
                size,
            });
            total += size;
        }
        let (staging, memory) = job.allocate(
            total.max(4),
            Memory::HOST_VISIBLE | Memory::HOST_COHERENT,
            Memory::HOST_CACHED,
        )?;
        // SAFETY: the memory is host-visible and not yet mapped. Freeing it unmaps it.
        let mapped = unsafe {
            self.device
                .map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())
        }?
        .cast::<u8>();
        for (buffer, content) in buffers.iter().zip(&contents) {
            // SAFETY: the buffer's part lies within the mapping, which the device is not using yet.
            unsafe {
                mapped
                    .add(buffer.start as usize)
                    .copy_from(content.as_ptr(), content.len())
            };
        }

        let sets = job.bind(&descriptors, &buffers)?;
        job.compile(kernel, push_constants.len() as u32)?;
        let commands = job.begin()?;
        job.record(commands, staging, &buffers, &sets, push_constants, grid);
        job.submit(commands)?;

        for (buffer, content) in buffers.iter().zip(&mut contents) {
            // SAFETY: as above; the device has finished, and a barrier has made its writes visible to the host.
            unsafe {
                mapped
                    .add(buffer.start as usize)
                    .copy_to(content.as_mut_ptr(), content.len())
            };
        }
        job.elapsed()
    }

    fn check_interface(
        &self,
        descriptors: &BTreeMap<Binding, usize>,
        push_constants: &[u8],
    ) -> Result<()> {
        // Drivers size their tables by the highest binding, and Vulkan states no limit for it.
        const MAX_BINDING: u32 = 1 << 16;
        let limits = &self.adapter.properties.limits;
        let count = descriptors.len();
        let most = limits.max_per_stage_descriptor_storage_buffers;
        ensure!(
            count <= most as usize,
            "it has {count} buffers, and the limit is {most}"
        );
        let size = push_constants.len();
        let most = limits.max_push_constants_size;
        ensure!(
            size <= most as usize,
            "it has {size} bytes of push constants, and the limit is {most}"
        );
        for &Binding { set, binding } in descriptors.keys() {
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
}

impl Job<'_> {
    fn allocate(
        &mut self,
        size: u64,
        required: Memory,
        preferred: Memory,
    ) -> Result<(vk::Buffer, vk::DeviceMemory)> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        // SAFETY: the size is not zero, and the memory is of a type and size that the buffer asks for.
        unsafe {
            let buffer = self.device.create_buffer(
                &vk::BufferCreateInfo::default().size(size).usage(usage),
                None,
            )?;
            self.objects.buffers.push(buffer);
            let needs = self.device.get_buffer_memory_requirements(buffer);
            let find = |flags| {
                let mut types = (0..).zip(self.driver.memory.memory_types_as_slice());
                types.find(|(index, ty)| {
                    needs.memory_type_bits >> index & 1 == 1 && ty.property_flags.contains(flags)
                })
            };
            let (index, _) = find(required | preferred)
                .or_else(|| find(required))
                .context("no memory type fits")?;
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(index);
            let memory = self
                .device
                .allocate_memory(&info, None)
                .with_context(|| format!("cannot allocate {size} bytes"))?;
            self.objects.allocations.push(memory);
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            Ok((buffer, memory))
        }
    }

    /// Creates and fills every descriptor set up to the highest one in use.
    fn bind(
        &mut self,
        descriptors: &BTreeMap<Binding, usize>,
        buffers: &[Buffer],
    ) -> Result<Vec<vk::DescriptorSet>> {
        let Some((last, _)) = descriptors.last_key_value() else {
            return Ok(Vec::new());
        };
        let device = self.device;
        let objects = &mut self.objects;
        let slot = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(STORAGE_BUFFER)
            .descriptor_count(1)
            .stage_flags(COMPUTE);
        // SAFETY: the counts are within the device's limits, and each record borrows all that it points to.
        unsafe {
            for set in 0..=last.set {
                let slots: Vec<_> = descriptors
                    .keys()
                    .filter(|at| at.set == set)
                    .map(|at| slot.binding(at.binding))
                    .collect();
                let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
                objects
                    .set_layouts
                    .push(device.create_descriptor_set_layout(&info, None)?);
            }
            let sizes = [vk::DescriptorPoolSize {
                ty: STORAGE_BUFFER,
                descriptor_count: descriptors.len() as u32,
            }];
            let info = vk::DescriptorPoolCreateInfo::default()
                .max_sets(last.set + 1)
                .pool_sizes(&sizes);
            objects.descriptor_pool = device.create_descriptor_pool(&info, None)?;
            let info =
                vk::DescriptorSetAllocateInfo::default().descriptor_pool(objects.descriptor_pool);
            let sets = device.allocate_descriptor_sets(&info.set_layouts(&objects.set_layouts))?;
            for (at, &index) in descriptors {
                let whole = [vk::DescriptorBufferInfo {
                    buffer: buffers[index].raw,
                    offset: 0,
                    range: vk::WHOLE_SIZE,
                }];
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(sets[at.set as usize])
                    .dst_binding(at.binding);
                device.update_descriptor_sets(
                    &[write.descriptor_type(STORAGE_BUFFER).buffer_info(&whole)],
                    &[],
                );
            }
            Ok(sets)
        }
    }

    fn compile(&mut self, kernel: Kernel, push_size: u32) -> Result<()> {
        let device = self.device;
        let objects = &mut self.objects;
        let name = CString::new(kernel.entry.name.as_str())?;
        let range = (push_size > 0).then_some(vk::PushConstantRange {
            stage_flags: COMPUTE,
            offset: 0,
            size: push_size,
        });
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&objects.set_layouts);
        // SAFETY: the binary is valid and agrees with its reflection, as `Kernel` requires.
        unsafe {
            objects.layout = device
                .create_pipeline_layout(&info.push_constant_ranges(range.as_slice()), None)?;
            let info = vk::ShaderModuleCreateInfo::default().code(kernel.words);
            objects.shader = device
                .create_shader_module(&info, None)
                .context("the driver refuses the binary")?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(COMPUTE)
                .module(objects.shader)
                .name(&name);
            let info = vk::ComputePipelineCreateInfo::default()
                .stage(stage)
                .layout(objects.layout);
            let pipelines =
                device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            objects.pipeline = pipelines
                .map_err(|(_, error)| error)
                .context("the driver cannot compile the binary")?[0];
        }
        Ok(())
    }

    fn begin(&mut self) -> Result<vk::CommandBuffer> {
        let device = self.device;
        let objects = &mut self.objects;
        // SAFETY: the queue family is the device's own, and the command buffer is new.
        unsafe {
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::TIMESTAMP)
                .query_count(2);
            objects.clock = device.create_query_pool(&info, None)?;
            let info = vk::CommandPoolCreateInfo::default()
                .queue_family_index(self.driver.adapter.queue_family);
            objects.command_pool = device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(objects.command_pool)
                .command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?[0];
            device.begin_command_buffer(commands, &Default::default())?;
            device.cmd_reset_query_pool(commands, objects.clock, 0, 2);
            Ok(commands)
        }
    }

    fn record(
        &self,
        commands: vk::CommandBuffer,
        staging: vk::Buffer,
        buffers: &[Buffer],
        sets: &[vk::DescriptorSet],
        push_constants: &[u8],
        [x, y, z]: [u32; 3],
    ) {
        let Job {
            device,
            objects,
            driver,
        } = self;
        let point = vk::PipelineBindPoint::COMPUTE;
        // SAFETY: `commands` is recording, every object outlives its execution, and the grid is within the limits.
        unsafe {
            let barrier = |from, to| {
                let both = Access::MEMORY_READ | Access::MEMORY_WRITE;
                let memory = vk::MemoryBarrier::default()
                    .src_access_mask(Access::MEMORY_WRITE)
                    .dst_access_mask(both);
                device.cmd_pipeline_barrier(
                    commands,
                    from,
                    to,
                    Default::default(),
                    &[memory],
                    &[],
                    &[],
                );
            };
            let timestamp = |query| {
                if driver.adapter.timestamp_bits > 0 {
                    device.cmd_write_timestamp(
                        commands,
                        Stage::BOTTOM_OF_PIPE,
                        objects.clock,
                        query,
                    );
                }
            };
            for &Buffer { raw, start, size } in buffers {
                device.cmd_copy_buffer(
                    commands,
                    staging,
                    raw,
                    &[vk::BufferCopy {
                        src_offset: start,
                        dst_offset: 0,
                        size,
                    }],
                );
            }
            barrier(Stage::TRANSFER, Stage::COMPUTE_SHADER | Stage::TRANSFER);
            device.cmd_bind_pipeline(commands, point, objects.pipeline);
            if !sets.is_empty() {
                device.cmd_bind_descriptor_sets(commands, point, objects.layout, 0, sets, &[]);
            }
            if !push_constants.is_empty() {
                device.cmd_push_constants(commands, objects.layout, COMPUTE, 0, push_constants);
            }
            timestamp(0);
            device.cmd_dispatch(commands, x, y, z);
            timestamp(1);
            barrier(Stage::COMPUTE_SHADER, Stage::TRANSFER);
            for &Buffer { raw, start, size } in buffers {
                device.cmd_copy_buffer(
                    commands,
                    raw,
                    staging,
                    &[vk::BufferCopy {
                        src_offset: 0,
                        dst_offset: start,
                        size,
                    }],
                );
            }
            barrier(Stage::TRANSFER, Stage::HOST);
        }
    }

    fn submit(&self, commands: vk::CommandBuffer) -> Result<()> {
        let submission = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&commands));
        // SAFETY: `commands` is recording, and `Device::launch` has the queue to itself.
        unsafe {
            self.device.end_command_buffer(commands)?;
            self.device
                .queue_submit(self.driver.queue, &[submission], vk::Fence::null())?;
            Ok(self.device.queue_wait_idle(self.driver.queue)?)
        }
    }

    fn elapsed(&self) -> Result<Option<Duration>> {
        let adapter = &self.driver.adapter;
        if adapter.timestamp_bits == 0 {
            return Ok(None);
        }
        let mut stamps = [0u64; 2];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: both queries have been written.
        unsafe {
            self.device
                .get_query_pool_results(self.objects.clock, 0, &mut stamps, flags)
        }?;
        let ticks = stamps[1].wrapping_sub(stamps[0]) & (u64::MAX >> (64 - adapter.timestamp_bits));
        Ok(Some(Duration::from_nanos(
            (ticks as f64 * f64::from(adapter.properties.limits.timestamp_period)) as u64,
        )))
    }
}
