//! What a device supports, in SPIR-V's terms, and the check of a launch against it.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use spv_reflect::{Api, Arguments, Version};

use crate::Kernel;

#[derive(Clone, Debug)]
pub struct Support {
    pub name: String,
    pub api: Api,
    pub api_version: Version,
    /// The newest version that the device reads.
    pub spirv_version: Version,
    /// Named as in the SPIR-V specification.
    pub capabilities: BTreeSet<&'static str>,
    pub extensions: BTreeSet<&'static str>,
    /// Absent if the device does not state one size for all kernels.
    pub subgroup_size: Option<u32>,
    pub limits: Limits,
}

/// The largest values that a launch may have.
#[derive(Clone, Debug)]
pub struct Limits {
    pub block_size: [u32; 3],
    pub block_threads: u32,
    pub grid: [u32; 3],
    /// In bytes.
    pub workgroup_memory: u64,
    /// In bytes.
    pub buffer_size: u64,
}

impl Support {
    pub(crate) fn check(
        &self,
        kernel: Kernel,
        grid: [u32; 3],
        arguments: &Arguments,
    ) -> Result<()> {
        let Kernel {
            reflection, entry, ..
        } = kernel;
        let limits = &self.limits;
        ensure!(
            reflection.api == self.api,
            "it is compiled for {}, not for {}",
            reflection.api,
            self.api
        );
        let needed = reflection.spirv_version;
        let newest = self.spirv_version;
        ensure!(
            needed <= newest,
            "it is SPIR-V {needed}, and the device reads up to {newest}"
        );

        let capabilities = reflection
            .capabilities
            .iter()
            .filter(|name| !self.capabilities.contains(name.as_str()));
        let extensions = reflection
            .extensions
            .iter()
            .filter(|name| !self.extensions.contains(name.as_str()));
        let missing: Vec<_> = capabilities.chain(extensions).map(String::as_str).collect();
        ensure!(
            missing.is_empty(),
            "the device lacks {}",
            missing.join(", ")
        );

        let within = |sizes: [u32; 3], limit: [u32; 3]| {
            sizes.iter().zip(&limit).all(|(size, limit)| size <= limit)
        };
        let block = entry.block_size;
        ensure!(!block.contains(&0), "its block size {block:?} is empty");
        ensure!(
            within(block, limits.block_size),
            "its block size {block:?} exceeds {:?}",
            limits.block_size
        );
        let threads: u128 = block.iter().map(|&size| u128::from(size)).product();
        let most = limits.block_threads;
        ensure!(
            threads <= u128::from(most),
            "its block has {threads} threads, and the limit is {most}"
        );
        ensure!(
            within(grid, limits.grid),
            "the grid {grid:?} exceeds {:?}",
            limits.grid
        );

        let needed = entry.workgroup_memory;
        let most = limits.workgroup_memory;
        ensure!(
            needed <= most,
            "it needs {needed} bytes of workgroup memory, and the limit is {most}"
        );
        for memory in &arguments.memories {
            let size = crate::padded(memory.len()) as u64;
            let most = limits.buffer_size;
            ensure!(
                size <= most,
                "a buffer has {size} bytes, and the limit is {most}"
            );
        }
        Ok(())
    }
}
