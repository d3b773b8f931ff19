//! `--gpu-merge-kernels`: the layers of a model repeat, and each kernel is compiled twice, here and by the driver.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};
use spv_ir::{Attr, AttrKind, Op, OpRef, Result, builtin};
use spv_pass::{PassContext, PassDef, same_regions};
use spv_source::gpu;

pub static PASS: PassDef = PassDef::new(
    "gpu-merge-kernels",
    "Launch the first of the equal kernels of a module, and drop the others",
    run,
)
.on(builtin::Module);

fn nameless_attrs(kernel: OpRef) -> Vec<spv_ir::NamedAttr<'static>> {
    kernel
        .attrs()
        .into_iter()
        .filter(|(name, _)| *name != "sym_name")
        .collect()
}

fn fingerprint(kernel: OpRef) -> u64 {
    let mut hasher = FxHasher::default();
    kernel.for_each(|op| (op.kind(), op.props()).hash(&mut hasher));
    hasher.finish()
}

fn path(kernel: OpRef) -> Option<Attr> {
    Some(Attr::new(AttrKind::SymbolRef(&[
        kernel.parent()?.symbol_name()?,
        kernel.symbol_name()?,
    ])))
}

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    let mut launches = FxHashMap::<Attr, Vec<Op>>::default();
    for launch in ir.op(root).find_all(|op| op.is(gpu::LaunchFunc)) {
        if let Some(kernel) = gpu::LaunchOp::new(ir.op(launch)).kernel() {
            launches.entry(kernel).or_default().push(launch);
        }
    }
    let mut kept = FxHashMap::<_, Vec<Op>>::default();
    let modules = ir.op(root).children().filter(|op| op.is(gpu::Module));
    let kernels = Vec::from_iter(
        modules
            .flat_map(OpRef::children)
            .filter(|&op| gpu::is_kernel(op))
            .map(|op| op.id),
    );
    for id in kernels {
        let kernel = ir.op(id);
        let Some(users) = path(kernel).and_then(|path| launches.get(&path)) else {
            continue;
        };
        let alike = kept
            .entry((kernel.block(), fingerprint(kernel)))
            .or_default();
        let is_equal = |other: &OpRef| {
            nameless_attrs(*other) == nameless_attrs(kernel) && same_regions(*other, kernel)
        };
        let Some(twin) = alike
            .iter()
            .map(|&other| ir.op(other))
            .find(is_equal)
            .and_then(path)
        else {
            alike.push(id);
            continue;
        };
        for &launch in users {
            ir.set_attr(launch, "kernel", twin);
        }
        ir.erase(id);
    }
    Ok(())
}
