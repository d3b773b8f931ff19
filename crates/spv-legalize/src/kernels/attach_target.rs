//! Giving `gpu.module`s a target environment from the command line.

use regex::bytes::Regex;
use spv_grammar::Enumerant;
use spv_ir::{Attr, Op, Result, did_you_mean};
use spv_pass::{OptionDef, Options, PassContext, PassDef};
use spv_source::gpu;
use spv_spirv::{TargetEnvAttr, Vce};

pub static ATTACH_TARGET: PassDef = PassDef::new(
    "spirv-attach-target",
    "Add a #spirv.target_env to the targets of gpu.modules",
    run,
)
.options(&[
    OptionDef::text(
        "module",
        "",
        "Only the modules whose name this regular expression matches",
    ),
    OptionDef::text("ver", "v1.0", "The SPIR-V version"),
    OptionDef::list("caps", "The capabilities"),
    OptionDef::list("exts", "The extensions"),
    OptionDef::text("client_api", "Unknown", "The API that runs the module"),
    OptionDef::text("vendor", "Unknown", "The maker of the device"),
    OptionDef::text("device_type", "Unknown", "The sort of device"),
    OptionDef::int(
        "device_id",
        "2147483647",
        "The id of the device; the default stands for none",
    ),
]);

fn case<E: Enumerant>(option: &str, name: &str) -> std::result::Result<E, String> {
    E::from_spelling(name).ok_or_else(|| {
        let near = did_you_mean(name, E::values().filter_map(E::name))
            .map(|near| format!("; did you mean '{near}'?"));
        format!(
            "invalid value '{name}' for option {option}{}",
            near.unwrap_or_default()
        )
    })
}

fn target(options: &Options) -> std::result::Result<Attr, String> {
    let vce = Vce {
        version: case("ver", options.text("ver"))?,
        capabilities: options
            .list("caps")
            .map(|name| case("caps", name))
            .collect::<std::result::Result<_, _>>()?,
        extensions: options
            .list("exts")
            .map(|name| case("exts", name))
            .collect::<std::result::Result<_, _>>()?,
    };
    let id = u32::try_from(options.int("device_id"))
        .map_err(|_| "device_id must fit 32 bits, without a sign")?;
    Ok(Attr::of(TargetEnvAttr {
        client_api: case("client_api", options.text("client_api"))?,
        vendor: case("vendor", options.text("vendor"))?,
        device_type: case("device_type", options.text("device_type"))?,
        device_id: (id != i32::MAX as u32).then_some(id),
        ..TargetEnvAttr::new(vce)
    }))
}

fn run(pass: &mut PassContext, root: Op) -> Result {
    let root = pass.ir.op(root);
    let target = target(pass.options).map_err(|message| root.plain_error(message))?;
    let wanted = Regex::new(&format!("(?-u){}", pass.options.text("module")));
    let wanted = wanted
        .map_err(|_| root.plain_error("the option module is not a valid regular expression"))?;
    let modules = root.children().filter(|op| {
        op.is(gpu::Module)
            && wanted.is_match(op.required("sym_name").as_bytes().unwrap_or_default())
    });
    for module in Vec::from_iter(modules.map(|op| op.id)) {
        let mut targets = pass
            .ir
            .op(module)
            .attr("targets")
            .and_then(Attr::as_array)
            .unwrap_or_default()
            .to_vec();
        targets.push(target);
        targets.dedup();
        pass.ir.set_attr(module, "targets", Attr::array(&targets));
    }
    Ok(())
}
