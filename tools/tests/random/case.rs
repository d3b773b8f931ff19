//! A kernel with its arguments, the reference's results for it, and their comparison with others.

use anyhow::{Result, bail};
use spv_driver::Module;
use spv_driver::source::gpu;
use spv_reflect::{Arguments, Value, View};

use crate::types::Scalar;

/// What the names of the buffers start with whose floats need only be near the reference's.
pub const NEAR: &str = "near";

#[derive(Default)]
pub struct Case {
    pub body: String,
    pub arguments: Arguments,
    pub blocks: u32,
    pub threads: u32,
    parameters: Vec<String>,
    /// The name and the element of each memory.
    buffers: Vec<(String, Scalar)>,
}

impl Case {
    pub fn new(blocks: u32, threads: u32) -> Self {
        Case {
            blocks,
            threads,
            ..Case::default()
        }
    }

    pub fn add_scalar(&mut self, name: impl std::fmt::Display, scalar: Scalar, bits: u64) {
        self.parameters.push(format!("{name}: {}", scalar.name));
        self.arguments.values.push(Value::Scalar(vec![bits]));
    }

    /// Adds a buffer of type [`memref`].
    pub fn add_buffer(&mut self, name: &str, scalar: Scalar, columns: usize, elements: &[u64]) {
        let shape = vec![(elements.len() / columns) as i64, columns as i64];
        let view = View {
            memory: self.buffers.len(),
            offset: 0,
            shape,
            strides: vec![columns as i64, 1],
        };
        self.parameters
            .push(format!("{name}: {}", memref(scalar, columns)));
        self.buffers.push((name.into(), scalar));
        self.arguments.values.push(Value::Buffer(view));
        let bytes = elements
            .iter()
            .flat_map(|element| element.to_le_bytes().into_iter().take(scalar.bytes()));
        self.arguments.memories.push(bytes.collect());
    }

    pub fn text(&self) -> String {
        let parameters = self.parameters.join(", ");
        let Case { threads, body, .. } = self;
        format!(
            "gpu.module @kernels {{\ngpu.func @random({parameters}) kernel \
             attributes {{known_block_size = array<i32: {threads}, 1, 1>}} {{\n{body}  gpu.return\n}}\n}}\n"
        )
    }

    pub fn parse(&self) -> Result<Module> {
        Ok(Module::parse("random.mlir", self.text())?)
    }

    /// What the CPU reference makes of the arguments with the kernel in `module`.
    pub fn reference(&self, module: &Module, options: spv_exec::Options) -> Result<Arguments> {
        let top = module.op();
        let mut arguments = self.arguments.clone();
        let kernel = top.ir.op(top.find_all(|op| op.is(gpu::Func))[0]);
        let launch = spv_exec::Launch {
            shared_bytes: 0,
            kernel,
            grid: [self.blocks, 1, 1],
            block: [self.threads, 1, 1],
        };
        match spv_exec::run_kernel(launch, &mut arguments, options, &mut std::io::sink()) {
            Ok(()) => Ok(arguments),
            Err(error) => {
                Err(spv_driver::Diagnostics::new(top.ir.source(), error.into_diagnostics()).into())
            }
        }
    }

    /// Fails at the first element that differs, unless both are NaNs or are floats that `is_close` accepts.
    /// That also learns whether they need only be [`NEAR`].
    pub fn compare(
        &self,
        got: &Arguments,
        want: &Arguments,
        is_close: impl Fn(Scalar, u64, u64, bool) -> bool,
    ) -> Result<()> {
        for (memory, &(ref name, scalar)) in self.buffers.iter().enumerate() {
            let number = |bytes: &[u8]| {
                bytes
                    .iter()
                    .rev()
                    .fold(0, |number, &byte| number << 8 | u64::from(byte))
            };
            let [got, want] =
                [got, want].map(|side| side.memories[memory].chunks(scalar.bytes()).map(number));
            for (at, (got, want)) in got.zip(want).enumerate() {
                let are_nans = scalar.is_nan(got) && scalar.is_nan(want);
                if !(got == want
                    || are_nans
                    || scalar.is_float()
                        && is_close(scalar, got, want, name[1..].starts_with(NEAR)))
                {
                    bail!("element {at} of {name} is {got:#x}, not {want:#x}");
                }
            }
        }
        Ok(())
    }
}

pub fn memref(scalar: Scalar, columns: usize) -> String {
    format!("memref<?x{columns}x{}>", scalar.name)
}

/// Whether two floats differ by no more than docs/numbers.md allows a math function, and a device that flushes.
pub fn are_near(float: Scalar, a: u64, b: u64) -> bool {
    let error = if float.bits == 64 { 1e-12 } else { 1e-4 };
    let places = (error * float.least_normal() as f64).ceil() as u64;
    let is_tiny = |bits: u64| bits & !float.sign() <= float.least_normal() + places;
    let is_nan = float.is_nan(a) || float.is_nan(b);
    !is_nan && (a ^ b) & float.sign() == 0 && (a.abs_diff(b) <= places || is_tiny(a) && is_tiny(b))
}
