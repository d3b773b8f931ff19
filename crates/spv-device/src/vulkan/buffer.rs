//! Buffers. Kernels see device-local ones, which host-visible ones fill and drain, so that discrete GPUs take the
//! same path as all others.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Memory};

use super::{Driver, Gpu};

pub struct Buffer {
    pub(super) gpu: Arc<Gpu>,
    pub(super) raw: vk::Buffer,
    memory: vk::DeviceMemory,
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: every submission is waited for, and destroying a null handle does nothing.
        unsafe {
            self.gpu.device.destroy_buffer(self.raw, None);
            self.gpu.device.free_memory(self.memory, None);
        }
    }
}

impl Buffer {
    /// `size` must not be zero.
    fn new(gpu: &Arc<Gpu>, size: usize, required: Memory, preferred: Memory) -> Result<Self> {
        let device = &gpu.device;
        let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default()
            .size(size as u64)
            .usage(usage);
        // SAFETY: the memory is of a type and a size that the buffer asks for.
        unsafe {
            let mut buffer = Buffer {
                raw: device.create_buffer(&info, None)?,
                memory: vk::DeviceMemory::null(),
                gpu: gpu.clone(),
            };
            let needs = device.get_buffer_memory_requirements(buffer.raw);
            let find = |flags| {
                let mut types = (0..).zip(gpu.memory.memory_types_as_slice());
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
            buffer.memory = device.allocate_memory(&info, None)?;
            device.bind_buffer_memory(buffer.raw, buffer.memory, 0)?;
            Ok(buffer)
        }
    }

    /// A buffer of `size` bytes, and where the host sees them until it is dropped.
    fn staging(gpu: &Arc<Gpu>, size: usize) -> Result<(Self, *mut u8)> {
        let visible = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
        let buffer = Buffer::new(gpu, size, visible, Memory::HOST_CACHED)?;
        // SAFETY: the memory is host-visible and not yet mapped. Freeing it unmaps it.
        let mapped = unsafe {
            gpu.device
                .map_memory(buffer.memory, 0, vk::WHOLE_SIZE, Default::default())
        }?;
        Ok((buffer, mapped.cast()))
    }
}

impl Driver {
    /// A buffer of `size` bytes, a nonzero multiple of 4, that holds `start` and then zeros.
    pub fn create_buffer(&mut self, size: usize, start: &[u8]) -> Result<Buffer> {
        let buffer = Buffer::new(&self.gpu, size, Memory::empty(), Memory::DEVICE_LOCAL)?;
        if start.is_empty() {
            // SAFETY: the buffer outlives the submission.
            self.submit(|device, commands| unsafe {
                device.cmd_fill_buffer(commands, buffer.raw, 0, vk::WHOLE_SIZE, 0);
            })?;
            return Ok(buffer);
        }
        let (staging, mapped) = Buffer::staging(&self.gpu, size)?;
        // SAFETY: the mapping has `size` bytes, which the device is not using yet.
        unsafe {
            mapped.copy_from(start.as_ptr(), start.len());
            mapped.add(start.len()).write_bytes(0, size - start.len());
        }
        self.copy(&staging, &buffer, size)?;
        Ok(buffer)
    }

    /// Fills `bytes`, which are some and no more than `buffer` has.
    pub fn read(&mut self, buffer: &Buffer, bytes: &mut [u8]) -> Result<()> {
        ensure!(Arc::ptr_eq(&buffer.gpu, &self.gpu), crate::FOREIGN);
        let (staging, mapped) = Buffer::staging(&self.gpu, bytes.len())?;
        self.copy(buffer, &staging, bytes.len())?;
        // SAFETY: the device has finished, and a barrier has made its writes visible to the host.
        unsafe { mapped.copy_to(bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    fn copy(&mut self, source: &Buffer, target: &Buffer, size: usize) -> Result<()> {
        let part = vk::BufferCopy::default().size(size as u64);
        // SAFETY: both buffers have `size` bytes, and outlive the submission.
        self.submit(|device, commands| unsafe {
            device.cmd_copy_buffer(commands, source.raw, target.raw, &[part]);
        })
    }
}
