//! Marks kernels as entry points.

use spv_ir::{Attr, Op, OpRef, Result, Traits};
use spv_pass::{OptionDef, PassContext, PassDef};
use spv_spirv::{ENTRY_POINT_ABI, EntryPointAbi};

pub static SET_ENTRY_POINT_ABI: PassDef = PassDef::new(
    "spirv-set-entry-point-abi",
    "Give spirv.entry_point_abi to each GPU kernel that has none",
    run,
)
.aliases(&["test-spirv-entry-point-abi"])
.options(&[
    OptionDef::list("workgroup-size", "Up to three sizes; the rest are 1"),
    OptionDef::int("subgroup-size", "0", "The subgroup size; 0 leaves it open"),
    OptionDef::int(
        "target-width",
        "0",
        "The width of the floats whose special values are kept; 0 for none",
    ),
]);

fn run(cx: &mut PassContext, root: Op) -> Result {
    let wrong = |option: &str, wanted: &str| {
        cx.ir
            .op(root)
            .plain_error(format!("{option} must be {wanted}"))
    };
    let sizes = cx
        .options
        .list("workgroup-size")
        .map(|size| size.trim().parse().ok().filter(|&size: &i32| size > 0));
    let sizes = sizes
        .collect::<Option<Vec<_>>>()
        .filter(|sizes| sizes.len() <= 3);
    let mut sizes =
        sizes.ok_or_else(|| wrong("workgroup-size", "up to three positive 32-bit integers"))?;
    sizes.resize(3, 1);
    let optional = |option| match i32::try_from(cx.options.int(option)) {
        Ok(value @ 0..) => Ok((value > 0).then_some(value)),
        _ => Err(wrong(option, "a 32-bit integer that is not negative")),
    };
    let abi = Attr::of(EntryPointAbi {
        workgroup_size: Some(sizes),
        subgroup_size: optional("subgroup-size")?,
        target_width: optional("target-width")?,
    });
    let is_kernel = |op: OpRef| op.has(Traits::FUNCTION) && op.attr("gpu.kernel").is_some();
    for kernel in cx
        .ir
        .op(root)
        .find_all(|op| is_kernel(op) && op.attr(ENTRY_POINT_ABI).is_none())
    {
        cx.ir.set_attr(kernel, ENTRY_POINT_ABI, abi);
    }
    Ok(())
}
