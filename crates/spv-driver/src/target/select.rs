//! `--gpu-select-kernels`: keeps the device code, and settles the target and each kernel's name and block size.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_grammar::Capability;
use spv_ir::{Attr, Ir, Op, OpRef, Position, Result, SymbolTables, Type, builtin};
use spv_pass::{OptionDef, PassContext, PassDef};
use spv_source::{arith, gpu};
use spv_spirv::{self as spirv, ENTRY_POINT_ABI, EntryPointAbi, TARGET_ENV};

use super::Target;
use super::reflect::TARGET;
use spv_legalize::kernels;

pub static PASS: PassDef = PassDef::new(
    "gpu-select-kernels",
    "Drop the host code, and give the kernels a target and a block size",
    run,
)
.on(builtin::Module)
.options(&[
    OptionDef::text("target", "vulkan1.1", "The target, as for --target"),
    OptionDef::list("features", "What the target has besides, as for --features"),
    OptionDef::list("block", "The block size of kernels that state none"),
    OptionDef::int(
        "subgroup-size",
        "32",
        "The subgroup size of kernels that need no larger one",
    ),
    OptionDef::list(
        "device-subgroup-sizes",
        "The least and the greatest size of the device's subgroups, if not that one",
    ),
    OptionDef::text(
        "kernel",
        "",
        "The one kernel to keep, as name or module::name",
    ),
]);

type BlockSize = [i32; 3];

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    let options = cx.options;
    let features = options.list("features").map(String::from).collect();
    let device_sizes = options.list("device-subgroup-sizes");
    let device_sizes = Vec::from_iter(device_sizes.map(|size| size.parse().unwrap_or(0)));
    let target = Target {
        name: options.text("target").into(),
        features,
        subgroup_size: Some(options.int("subgroup-size").try_into().unwrap_or(0)),
        device_subgroup_sizes: device_sizes
            .first()
            .zip(device_sizes.last())
            .map(|(&a, &b)| a..=b),
        ..Target::default()
    };
    let mut environment = target
        .environment()
        .map_err(|error| ir.op(root).plain_error(error))?;
    let given = Vec::from_iter(options.list("block").map(|size| size.parse().unwrap_or(0)));

    refuse_lowered_modules(ir.op(root))?;
    let launched = launched_sizes(ir.op(root));
    let mut names = FxHashSet::default();
    for kernel in choose(ir, root, options.text("kernel"))? {
        let block = block_size(
            ir.op(kernel),
            &given,
            launched.get(&kernel).copied().flatten(),
        )?;
        set_block_size(ir, kernel, block);
        make_name_unique(ir, kernel, &mut names);
    }
    keep_device_code(ir, root);
    // Matrices bring another memory model, which all kernels must share.
    let capabilities = &mut environment.spirv.vce.capabilities;
    let is_matrix = |op: OpRef| op.result_types().any(Type::is::<gpu::MmaMatrix>);
    capabilities.retain(|&it| {
        it != Capability::CooperativeMatrixKHR || !ir.op(root).find_all(is_matrix).is_empty()
    });
    ir.set_attr(root, TARGET_ENV, Attr::of(environment.spirv));
    environment.features.attach(ir, root);
    ir.set_attr(root, TARGET, Attr::string(&target.name));
    Ok(())
}

/// A binary is one module, and its reflection describes only kernels whose source is known.
fn refuse_lowered_modules(root: OpRef) -> Result {
    let Some(&module) = root.find_all(|op| op.is(spirv::Module)).first() else {
        return Ok(());
    };
    let error = root
        .ir
        .op(module)
        .error("is SPIR-V already, and --target would drop it");
    Err(error.help("move it to a file of its own, and write that without --target"))
}

fn name_of(symbol: OpRef) -> &'static str {
    symbol
        .symbol_name()
        .and_then(Attr::as_str)
        .unwrap_or_default()
}

fn full_name(kernel: OpRef) -> String {
    format!(
        "{}::{}",
        kernel.parent().map_or("", name_of),
        name_of(kernel)
    )
}

/// The kernels that `wanted` names, or all if it is empty. The others become ordinary functions.
fn choose(ir: &mut Ir, root: Op, wanted: &str) -> Result<Vec<Op>> {
    let is_wanted = |&kernel: &Op| {
        wanted.is_empty() || name_of(ir.op(kernel)) == wanted || full_name(ir.op(kernel)) == wanted
    };
    let (chosen, others): (Vec<_>, Vec<_>) = kernels(ir.op(root)).into_iter().partition(is_wanted);
    if chosen.is_empty() && others.is_empty() {
        let error = ir.op(root).plain_error("there is no kernel to compile");
        return Err(
            error.help("a kernel is a gpu.launch, or a gpu.func marked `kernel` in a gpu.module")
        );
    }
    if chosen.is_empty() {
        let names =
            Vec::from_iter(others.iter().map(|&kernel| full_name(ir.op(kernel)))).join(", ");
        return Err(ir.op(root).plain_error(format!(
            "there is no kernel '{wanted}'; the kernels are {names}"
        )));
    }
    for other in others {
        ir.remove_attr(other, gpu::KERNEL);
    }
    Ok(chosen)
}

/// The block size of each kernel that is launched, if all its launches give the same constants.
fn launched_sizes(root: OpRef) -> FxHashMap<Op, Option<BlockSize>> {
    let mut sizes = FxHashMap::default();
    let mut symbols = SymbolTables::default();
    root.for_each(|launch| {
        if let Some(name) = gpu::LaunchOp::of(launch).and_then(gpu::LaunchOp::kernel)
            && let Some(kernel) = symbols.lookup(launch, name)
        {
            let constants = gpu::launch_sizes(launch)[1]
                .iter()
                .filter_map(|&size| root.ir.constant_int(size)?.try_into().ok());
            let size = BlockSize::try_from(Vec::from_iter(constants)).ok();
            let known = sizes.entry(kernel.id).or_insert(size);
            if *known != size {
                *known = None;
            }
        }
    });
    sizes
}

fn block_size(kernel: OpRef, given: &[i32], launched: Option<BlockSize>) -> Result<BlockSize> {
    let hint = |name| {
        kernel
            .attr(name)
            .map(|sizes| Vec::from_iter(sizes.ints().map(|size| size as i32)))
    };
    let abi = kernel
        .attr(ENTRY_POINT_ABI)
        .and_then(|abi| abi.get::<EntryPointAbi>()?.workgroup_size.clone());
    let sources = [
        ("known_block_size", hint("known_block_size")),
        ("gpu.known_block_size", hint("gpu.known_block_size")),
        (ENTRY_POINT_ABI, abi),
        ("--block", (!given.is_empty()).then(|| given.to_vec())),
    ];
    let mut found: Option<(&str, BlockSize)> = None;
    for (source, sizes) in sources
        .into_iter()
        .filter_map(|(source, sizes)| Some((source, sizes?)))
    {
        let size = [0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1));
        let threads = size.into_iter().try_fold(1, i32::checked_mul);
        if sizes.len() > 3 || threads.is_none() || size.iter().any(|&size| size <= 0) {
            return Err(kernel.error(format_args!(
                "has the invalid block size {sizes:?} from {source}"
            )));
        }
        match found.get_or_insert((source, size)) {
            (first, other) if *other != size => {
                return Err(kernel.error(format_args!(
                    "has the block size {other:?} from {first}, but {size:?} from {source}"
                )));
            }
            _ => {}
        }
    }
    found
        .map(|(_, size)| size)
        .or(launched.filter(|size| size.iter().all(|size| (1..=1024).contains(size))))
        .ok_or_else(|| {
            kernel
                .error("has no block size")
                .help("add `attributes {known_block_size = array<i32: 64, 1, 1>}`, or pass --block=64,1,1")
        })
}

/// OpenCL would have a kernel ask for its block size at run time, so those questions are answered here.
fn set_block_size(ir: &mut Ir, kernel: Op, size: BlockSize) {
    let abi = ir
        .op(kernel)
        .attr(ENTRY_POINT_ABI)
        .and_then(|abi| abi.get::<EntryPointAbi>())
        .cloned()
        .unwrap_or_default();
    ir.set_attr(
        kernel,
        ENTRY_POINT_ABI,
        Attr::of(EntryPointAbi {
            workgroup_size: Some(size.to_vec()),
            ..abi
        }),
    );
    ir.set_attr(
        kernel,
        "known_block_size",
        Attr::dense_array(Type::I32, size.map(i64::from)),
    );
    for question in ir.op(kernel).find_all(|op| op.is(gpu::BlockDim)) {
        ir.build_at(question);
        let extent = size[gpu::dimension(ir.op(question)) as usize];
        let answer = arith::index_constant(ir, extent.into());
        ir.replace_op(question, &[answer]);
    }
}

/// All kernels end in one binary. Of two with one name, the later takes its module's, or a number.
fn make_name_unique(ir: &mut Ir, kernel: Op, taken: &mut FxHashSet<String>) {
    let own = name_of(ir.op(kernel));
    let module = ir.op(kernel).parent();
    let is_free = |name: &String| {
        !taken.contains(name)
            && (name == own
                || !module.is_some_and(|module| module.children().any(|op| name_of(op) == name)))
    };
    let numbered = (taken.len()..).map(|number| format!("{own}_{number}"));
    let name = [own.into(), module.map_or(own, name_of).into()]
        .into_iter()
        .chain(numbered)
        .find(is_free)
        .unwrap_or_default();
    ir.set_attr(kernel, "sym_name", Attr::string(&name));
    taken.insert(name);
}

/// Leaves in `root` only the `gpu.module`s that have kernels, from whatever depth.
fn keep_device_code(ir: &mut Ir, root: Op) {
    let modules = ir
        .op(root)
        .find_all(|op| op.is(gpu::Module) && op.children().any(gpu::is_kernel));
    for &module in &modules {
        ir.move_op(module, Position::Detached);
    }
    ir.clear_region(ir.op(root).region(0));
    let body = ir.add_block_to(root, 0, &[]);
    let mut names = FxHashSet::default();
    for (number, module) in modules.into_iter().enumerate() {
        if !names.insert(name_of(ir.op(module))) {
            ir.set_attr(
                module,
                "sym_name",
                Attr::string(&format!("{}#{number}", name_of(ir.op(module)))),
            );
        }
        ir.remove_attr(module, "targets");
        ir.remove_attr(module, TARGET_ENV);
        ir.move_op(module, Position::End(body));
    }
}
