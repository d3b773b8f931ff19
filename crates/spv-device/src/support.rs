//! What a device supports, and the checks of a kernel and a launch against it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};
use spv_reflect::{Api, EntryPoint, Version};

use crate::Kernel;
use crate::interface::Needs;

/// What a device can run.
#[derive(Clone, Debug)]
pub struct Support {
    /// What its driver calls it.
    pub name: String,
    /// Through which it was opened.
    pub api: Api,
    /// The newest version of that API which it has.
    pub api_version: Version,
    /// The newest version that the device reads.
    pub spirv_version: Version,
    /// Named as in the SPIR-V specification.
    pub capabilities: BTreeSet<&'static str>,
    /// Those of SPIR-V.
    pub extensions: BTreeSet<&'static str>,
    /// Vulkan's features and float controls by their names there, or OpenCL's `Physical32`.
    pub features: BTreeSet<String>,
    /// The bits of an `index` in its kernels.
    pub index_width: u32,
    /// Absent if it cannot promise full subgroups of a known size.
    pub subgroups: Option<SubgroupSizes>,
    /// The types of its subgroups' cooperative matrices.
    pub matrices: Vec<Matrix>,
    /// The sizes of the square `f16` matrices whose product it can add to one of `f32`.
    pub square_products: Vec<u32>,
    /// How large a launch may be.
    pub limits: Limits,
}

/// The type of a cooperative matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matrix {
    pub(crate) role: spirv::CooperativeMatrixUse,
    pub(crate) rows: u32,
    pub(crate) columns: u32,
    pub(crate) is_float: bool,
    pub(crate) bits: u32,
}

impl std::fmt::Display for Matrix {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let kind = if self.is_float { 'f' } else { 'i' };
        write!(
            f,
            "{}x{}x{kind}{} {:?}",
            self.rows, self.columns, self.bits, self.role
        )
    }
}

/// The sizes of which a device can give full subgroups: the powers of two in a range.
#[derive(Clone, Copy, Debug)]
pub struct SubgroupSizes {
    /// The least.
    pub min: u32,
    /// The greatest.
    pub max: u32,
    /// How many subgroups a block may have.
    pub max_per_block: u32,
}

/// The largest values that a launch may have.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The threads of a block along each axis.
    pub block_size: [u32; 3],
    /// The threads of a block in all.
    pub block_threads: u32,
    /// The blocks along each axis.
    pub grid: [u32; 3],
    /// In bytes.
    pub workgroup_memory: u64,
    /// In bytes.
    pub buffer_size: u64,
}

fn is_within(sizes: [u32; 3], limits: [u32; 3]) -> bool {
    sizes.iter().zip(&limits).all(|(size, limit)| size <= limit)
}

fn thread_count(block: [u32; 3]) -> u128 {
    block.into_iter().map(u128::from).product()
}

impl Support {
    /// The names of all its capabilities, extensions and features.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let spirv = self.capabilities.iter().chain(&self.extensions).copied();
        spirv.chain(self.features.iter().map(String::as_str))
    }

    /// The subgroup sizes that it can give to a block of this size. The range may be empty.
    pub fn subgroup_sizes(&self, block: [u32; 3]) -> RangeInclusive<u32> {
        let Some(sizes) = self.subgroups else {
            return RangeInclusive::new(1, 0);
        };
        let least = thread_count(block).div_ceil(sizes.max_per_block.max(1).into());
        sizes.min.max(least.try_into().unwrap_or(u32::MAX))..=sizes.max
    }

    pub(crate) fn check_kernel(&self, kernel: Kernel) -> Result<()> {
        let reflection = kernel.reflection;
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
        self.check_block(kernel.entry)?;
        self.check_subgroups(kernel.entry)?;

        let offered = BTreeSet::from_iter(self.names());
        let lists = [
            &reflection.capabilities,
            &reflection.extensions,
            &reflection.features,
        ];
        let needed = lists.into_iter().flatten().map(String::as_str);
        let missing = Vec::from_iter(needed.filter(|name| !offered.contains(name)));
        ensure!(
            missing.is_empty(),
            "the device lacks {}",
            missing.join(", ")
        );
        Ok(())
    }

    pub(crate) fn check_needs(&self, needs: &Needs) -> Result<()> {
        if let Some(matrix) = needs.matrices.iter().find(|it| !self.matrices.contains(it)) {
            bail!("the device has no cooperative matrix {matrix}");
        }
        self.check_addresses(needs.address_width)
    }

    /// `width` is that of a binary's addresses. Its index may be narrower.
    fn check_addresses(&self, width: Option<u32>) -> Result<()> {
        let own = self.index_width;
        let Some(width) = width.filter(|&width| width != own) else {
            return Ok(());
        };
        let sign = if own == 32 { '+' } else { '-' };
        bail!(
            "its addresses have {width} bits, and the device's have {own}; compile it with --features={sign}Physical32"
        )
    }

    fn check_block(&self, entry: &EntryPoint) -> Result<()> {
        let block = entry.block_size;
        ensure!(!block.contains(&0), "its block size {block:?} is empty");
        let most = self.limits.block_size;
        ensure!(
            is_within(block, most),
            "its block size {block:?} exceeds {most:?}"
        );
        let threads = thread_count(block);
        let most = self.limits.block_threads;
        ensure!(
            threads <= most.into(),
            "its block has {threads} threads, and the limit is {most}"
        );
        let needed = entry.workgroup_memory;
        let most = self.limits.workgroup_memory;
        ensure!(
            needed <= most,
            "it needs {needed} bytes of workgroup memory, and the limit is {most}"
        );
        Ok(())
    }

    fn check_subgroups(&self, entry: &EntryPoint) -> Result<()> {
        if !entry.native_subgroups {
            return Ok(());
        }
        let size = entry.subgroup_size.unwrap_or(0);
        ensure!(
            size.is_power_of_two() && entry.block_size[0].is_multiple_of(size),
            "its block {:?} cannot be made of full subgroups of {size}",
            entry.block_size
        );
        let offered = self.subgroup_sizes(entry.block_size);
        ensure!(
            !offered.is_empty(),
            "the device cannot promise it full subgroups; compile it without the GroupNonUniform features"
        );
        let nearest = size
            .clamp(*offered.start(), *offered.end())
            .next_power_of_two();
        ensure!(
            nearest == size,
            "it needs subgroups of {size}, and the device's have {nearest} lanes; compile it with --subgroup-size={nearest}"
        );
        Ok(())
    }

    pub(crate) fn check_grid(&self, entry: &EntryPoint, grid: [u32; 3]) -> Result<()> {
        let most = self.limits.grid;
        let advice = if self.api == Api::Vulkan {
            "; compile the kernel with --features=+LargeGrids"
        } else {
            ""
        };
        ensure!(
            is_within(grid, most) || entry.allows_large_grids(),
            "the grid {grid:?} exceeds {most:?}{advice}"
        );
        for (blocks, size) in grid.into_iter().zip(entry.block_size) {
            let threads = u64::from(blocks) * u64::from(size);
            let width = self.index_width;
            ensure!(
                threads <= 1 << (width - 1),
                "the grid has {threads} threads along one axis, more than an index of {width} bits can count"
            );
        }
        Ok(())
    }

    pub(crate) fn check_buffer(&self, size: usize) -> Result<()> {
        let most = self.limits.buffer_size;
        ensure!(
            size as u64 <= most / 4 * 4,
            "a buffer has {size} bytes, and the limit of {} is {most}",
            self.name
        );
        Ok(())
    }
}
