//! Compiling ordinary kernels for a target, and describing the result.

use spv_kernel::Target;
use spv_reflect::Reflection;

use crate::{Diagnostics, Module, PASSES, Result};

impl Module {
    /// Lowers the kernels to one `spirv.module` for `target`. Returns the warnings and remarks.
    pub fn compile(&mut self, target: &Target) -> Result<Diagnostics> {
        self.run_if_valid(target.pipeline(PASSES))
    }

    /// How a host calls the kernels that [`Self::compile`] lowered.
    pub fn reflection(&self) -> Result<Reflection> {
        self.ensure_verified()?;
        spv_kernel::reflect(self.op()).map_err(|error| self.failure(error))
    }
}
