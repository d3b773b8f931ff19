//! Runs a tensor program from the files that `spv-opt model.mlir --target=vulkan1.1 -o model.spv` writes.
//!
//! Usage: `run_model model.spv`. Each argument is a tensor of f32 with a static shape, and gets 0, 1, 2, ...

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use spv_device::{Device, Model};
use spv_reflect::{ArgumentType, Arguments, Reflection, Value, View};

fn main() -> Result<()> {
    let path = PathBuf::from(
        std::env::args_os()
            .nth(1)
            .context("usage: run_model model.spv")?,
    );
    let binary = std::fs::read(&path)?;
    let words = Vec::from_iter(binary.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    let reflection = Reflection::from_json(&std::fs::read_to_string(path.with_extension("json"))?)?;
    let weights = std::fs::read(path.with_extension("spv.weights"))?;
    let plan = reflection
        .plans
        .first()
        .context("the binary is not that of a tensor program")?;

    let mut arguments = Arguments::default();
    for port in &plan.arguments {
        let ArgumentType::Buffer(ty) = &port.ty else {
            bail!("an argument is a scalar")
        };
        let shape: Vec<i64> = ty
            .shape
            .iter()
            .copied()
            .collect::<Option<_>>()
            .context("a shape is dynamic")?;
        let view = View::for_type(ty, &shape, arguments.memories.len())
            .context("a tensor is too large")?;
        arguments.values.push(Value::Buffer(view));
        arguments.memories.push(
            (0..shape.iter().product())
                .flat_map(|at| (at as f32).to_le_bytes())
                .collect(),
        );
    }

    let mut device = Device::open(reflection.api, 0)?;
    // SAFETY: spv-opt wrote the binary, and its kernels stay within the buffers that its plan gives them.
    let returned = unsafe {
        let mut model = device.load_model(Model {
            words: &words,
            reflection: &reflection,
            plan,
            weights: &weights,
        })?;
        device.run_model(&mut model, &mut arguments, &mut |_| {})?
    };
    for value in returned.values {
        if let Value::Buffer(view) = value {
            let elements = arguments.memories[view.memory]
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(f32::from_le_bytes);
            println!(
                "{:?}",
                Vec::from_iter(elements.take(view.shape.iter().product::<i64>() as usize))
            );
        }
    }
    Ok(())
}
