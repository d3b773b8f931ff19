//! Reads an MLIR file, finds what to run in it, and compiles its kernels.

use anyhow::{Context, Result, bail};
use spv_driver::pass::{Pipeline, Runner};
use spv_driver::source::{func, gpu};
use spv_driver::{Diagnostics, Input, Module, PASSES, ReadOptions, Target};
use spv_ir::{Attr, Error, OpRef, Type};
use spv_reflect::ArgumentType;

use crate::binary::Binary;

pub struct Source(Input);

fn name(symbol: OpRef) -> &'static str {
    symbol
        .symbol_name()
        .and_then(Attr::as_str)
        .unwrap_or_default()
}

/// `module::name` for a kernel, and the plain name for a host function.
pub fn full_name(function: OpRef) -> String {
    match function.parent().filter(|parent| parent.is(gpu::Module)) {
        Some(module) => format!("{}::{}", name(module), name(function)),
        None => name(function).into(),
    }
}

fn is_kernel(op: OpRef) -> bool {
    op.is(gpu::Func) && gpu::is_kernel(op)
}

fn is_on_tensors(function: OpRef) -> bool {
    let (inputs, results) = func::signature(function);
    function.is_public() && inputs.iter().chain(results).any(|ty| ty.is_tensor())
}

/// The error for a fault in the IR that `op` is part of.
pub fn located(op: OpRef, error: Error) -> anyhow::Error {
    Diagnostics::new(op.ir.source(), error.into_diagnostics()).into()
}

/// The kernel or the host function that is `wanted`. Without a name it is `@main` unless there is a grid, and else
/// the only kernel. A function with a `gpu.launch` counts as one, and so does a public one on tensors.
pub fn choose<'a>(top: OpRef<'a>, wanted: Option<&str>, has_grid: bool) -> Result<OpRef<'a>> {
    let all = Vec::from_iter(
        top.find_all(|op| is_kernel(op) || op.is(func::Func))
            .into_iter()
            .map(|op| top.ir.op(op)),
    );
    let select = |accepts: &dyn Fn(OpRef) -> bool| {
        Vec::from_iter(all.iter().copied().filter(|&op| accepts(op)))
    };
    let names = |ops: &[OpRef]| Vec::from_iter(ops.iter().map(|&op| full_name(op))).join(", ");
    let kernels = select(&|op| {
        is_kernel(op) || is_on_tensors(op) || !op.find_all(|op| op.is(gpu::Launch)).is_empty()
    });
    let main = select(&|op| full_name(op) == "main" && !has_grid);
    let exact = select(&|op| Some(&*full_name(op)) == wanted);
    let found = match wanted {
        Some(_) if !exact.is_empty() => exact,
        Some(wanted) => select(&|op| name(op) == wanted),
        None if main.is_empty() => kernels.clone(),
        None => main,
    };
    match (&found[..], wanted) {
        ([only], _) => Ok(*only),
        ([], Some(wanted)) if !kernels.is_empty() => {
            bail!(
                "there is no kernel '{wanted}'; the kernels are {}",
                names(&kernels)
            )
        }
        ([], Some(wanted)) => bail!("there is no kernel or function '{wanted}'"),
        ([], None) => bail!(
            "there is nothing to run: no kernel{}",
            if has_grid { "" } else { " and no @main" }
        ),
        (several, _) => bail!(
            "there are several kernels; choose one of {} with --kernel",
            names(several)
        ),
    }
}

/// The types of the arguments of `function`.
pub fn signature(function: OpRef) -> Result<Vec<ArgumentType>> {
    host_types(function, "takes", func::signature(function).0)
}

pub fn result_types(function: OpRef) -> Result<Vec<ArgumentType>> {
    host_types(function, "returns", func::signature(function).1)
}

fn host_types(function: OpRef, verb: &str, types: &[Type]) -> Result<Vec<ArgumentType>> {
    let refusal = |ty| {
        located(
            function,
            function.error(format_args!("{verb} a {ty}, which spv-run cannot pass")),
        )
    };
    let passed = |ty: Type| match ty.shape() {
        Some(shape) if ty.is_tensor() => Type::memref(shape, ty.element_or_self(), None, None),
        _ => ty,
    };
    let convert = |&ty| spv_driver::argument_type(passed(ty)).ok_or_else(|| refusal(ty));
    types.iter().map(convert).collect()
}

/// A host function sizes its own launches, so `--grid` and `--block` can only agree with it.
pub fn check_launches(function: OpRef, flags: [Option<[u32; 3]>; 2]) -> Result<()> {
    for launch in function.find_all(|op| op.is(gpu::Launch) || op.is(gpu::LaunchFunc)) {
        let launch = function.ir.op(launch);
        for ((flag, given), sizes) in ["--grid", "--block"]
            .into_iter()
            .zip(flags)
            .zip(gpu::launch_sizes(launch))
        {
            let differs = |(&size, given): (_, u32)| {
                launch
                    .ir
                    .constant_int(size)
                    .is_some_and(|size| size != i64::from(given))
            };
            if let Some(given) = given
                && sizes.iter().zip(given).any(differs)
            {
                return Err(located(
                    launch,
                    launch.error(format_args!(
                        "has sizes of its own, which are not the {given:?} of {flag}"
                    )),
                ));
            }
        }
    }
    Ok(())
}

impl Source {
    pub fn new(name: &str, bytes: Vec<u8>) -> Result<Self> {
        Ok(Source(Input::new(name, bytes)?))
    }

    pub fn parse(&self) -> Result<Module> {
        Ok(Module::read(
            &self.0,
            self.0.whole(),
            &ReadOptions::default(),
        )?)
    }

    /// The file with each `gpu.launch` turned into the kernel that compiling it makes.
    pub fn outlined(&self) -> Result<Module> {
        let mut module = self.parse()?;
        module.run_passes(
            "convert-tensors-to-gpu, gpu-launch-sink-index-computations, gpu-kernel-outlining",
        )?;
        Ok(module)
    }

    /// The block size that the compiler gives `kernel`, from the file or from `given`.
    pub fn block_size(&self, kernel: OpRef, given: Option<[u32; 3]>) -> Result<[u32; 3]> {
        let mut module = self.parse()?;
        let block = given
            .map(|[x, y, z]| format!("{x},{y},{z}"))
            .unwrap_or_default();
        let mut select =
            Pipeline::parse_steps(&format!("gpu-select-kernels{{block={{{block}}}}}"), PASSES)
                .map_err(anyhow::Error::msg)?;
        select.for_each_pass(&mut |pass| pass.options.set_default("kernel", &full_name(kernel)));
        module.run(&select, &mut Runner::default())?;
        let sizes = choose(module.op(), None, true)?.attr("known_block_size");
        let sizes = sizes.and_then(|sizes| {
            Vec::from_iter(sizes.ints().map(|size| size as u32))
                .try_into()
                .ok()
        });
        sizes.context("the kernel has no block size")
    }

    pub fn compile(&self, target: &Target) -> Result<Binary> {
        let mut module = self.parse()?;
        spv_tools::show(&module.compile(target)?, None);
        Ok(Binary {
            words: module.to_words()?,
            reflection: module.reflection()?,
        })
    }
}
