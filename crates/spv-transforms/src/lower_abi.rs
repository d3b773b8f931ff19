//! Turns the ABI attributes of functions and graphs into global variables, entry points and execution modes.

use spv_grammar::{Enumerant, ExecutionMode, StorageClass};
use spv_ir::{Attr, Error, Ir, NamedAttr, Op, OpRef, Position, Result, Type, Value};
use spv_pass::{PassContext, PassDef};
use spv_spirv::{
    self as spirv, ENTRY_POINT_ABI, EntryPointAbi, EnumAttr, Flavour, INTERFACE_VAR_ABI,
    InterfaceVarAbi, TargetEnv,
};

use crate::illegal;
use crate::interface::Interfaces;
use crate::layout::{retype_users, with_layout};

pub static LOWER_ABI: PassDef = PassDef::new(
    "spirv-lower-abi-attrs",
    "Turn ABI attributes into global variables and entry points",
    run,
)
.on(spirv::Module);

fn run(cx: &mut PassContext, module: Op) -> Result {
    let ir = &mut *cx.ir;
    let env = TargetEnv::find(ir.op(module))
        .ok_or_else(|| ir.op(module).error("missing SPIR-V target env attribute"))?;
    let Some(body) = ir.op(module).entry(0) else {
        return Ok(());
    };
    let mut entry_points = Vec::new();
    for op in ir.op_ids(body) {
        if ir.op(op).is(spirv::Func) {
            lower_arguments(ir, op, env)?;
            entry_points.extend(entry_point_abi(ir.op(op)).map(|abi| (op, abi)));
        } else if ir.op(op).is(spirv::ArmGraph)
            && ir.op(op).attr("entry_point") == Some(Attr::bool(true))
        {
            lower_graph(ir, op)?;
        }
    }
    let mut interfaces = Interfaces::new(ir.op(module), env.version());
    ir.set_position(Position::End(body));
    entry_points.into_iter().try_for_each(|(function, abi)| {
        declare_entry_point(ir, function, abi, env, &mut interfaces)
    })
}

fn entry_point_abi(function: OpRef) -> Option<&'static EntryPointAbi> {
    function.attr(ENTRY_POINT_ABI)?.get()
}

/// The ABI of one of the arguments or results whose dictionaries are in the property `list`.
fn variable_abi(op: OpRef, list: &str, index: usize) -> Option<&'static InterfaceVarAbi> {
    op.attr(list)?
        .as_array()?
        .get(index)?
        .entry(INTERFACE_VAR_ABI)?
        .get()
}

fn reference_to(op: OpRef) -> Attr {
    Attr::symbol_ref(op.required("sym_name"))
}

/// Declares, before `owner`, the variable `owner_role_index`.
fn bound_variable(
    ir: &mut Ir,
    owner: Op,
    (role, index): (&str, usize),
    ty: Type,
    abi: &InterfaceVarAbi,
) -> Op {
    let owner_name = ir
        .op(owner)
        .required("sym_name")
        .as_str()
        .unwrap_or_default();
    let name = [owner_name, role, &index.to_string()].join("_");
    let number = |value: u32| Attr::int(Type::I32, value.into());
    ir.build_at(owner);
    let binding = [
        ("descriptor_set", number(abi.descriptor_set)),
        ("binding", number(abi.binding)),
    ];
    // Push constants are not reached through a descriptor, and Vulkan refuses them with one.
    let is_bound = spirv::storage_class(ty) != Some(StorageClass::PushConstant);
    spirv::global_variable(ir, &name, ty, if is_bound { &binding } else { &[] })
}

fn missing_abi(op: OpRef, what: &str, index: usize) -> Error {
    illegal(
        op,
        format!("{what} {index} has no {INTERFACE_VAR_ABI}, which says where it is bound"),
    )
}

fn lower_arguments(ir: &mut Ir, function: Op, env: TargetEnv) -> Result {
    let op = ir.op(function);
    let (inputs, results) = spirv::signature(op);
    let is_entry_point = entry_point_abi(op).is_some();
    let has_abi = (0..inputs.len()).any(|index| variable_abi(op, "arg_attrs", index).is_some());
    if has_abi && !is_entry_point {
        return Err(illegal(
            op,
            format!("only a function with {ENTRY_POINT_ABI} can have {INTERFACE_VAR_ABI}"),
        ));
    }
    if !has_abi && (!is_entry_point || env.flavour() != Some(Flavour::Shader)) {
        return Ok(());
    }
    let entry = op
        .entry(0)
        .ok_or_else(|| illegal(op, "an entry point needs a body"))?;
    let start = ir.start_of(entry);
    for (index, arg) in ir.take_args(entry).into_iter().enumerate() {
        let op = ir.op(function);
        let abi = variable_abi(op, "arg_attrs", index)
            .ok_or_else(|| missing_abi(op, "argument", index))?;
        let ty = variable_type(ir.ty(arg), abi)
            .map_err(|fault| illegal(op, format!("argument {index} {fault}")))?;
        let global = bound_variable(ir, function, ("arg", index), ty, abi);
        ir.set_position(start);
        replace_argument(ir, arg, global)?;
    }
    ir.set_attr(
        function,
        "function_type",
        Attr::from_type(Type::function(&[], results)),
    );
    ir.remove_attr(function, "arg_attrs");
    Ok(())
}

/// A pointer stays one, and a scalar is wrapped in a struct.
fn variable_type(argument: Type, abi: &InterfaceVarAbi) -> std::result::Result<Type, &'static str> {
    let pointer = match (spirv::pointee(argument), abi.storage) {
        (Some(_), _) => argument,
        (None, Some(storage)) => spirv::pointer_type(spirv::struct_type(&[argument]), storage),
        (None, None) => {
            return Err("must be a pointer, or a scalar whose ABI names a storage class");
        }
    };
    with_layout(pointer).ok_or("has a type that cannot be laid out in a buffer")
}

fn replace_argument(ir: &mut Ir, arg: Value, global: Op) -> Result {
    let mut value = spirv::address_of(ir, global);
    if spirv::pointee(ir.ty(arg)).is_none() {
        let first = spirv::zero(ir, Type::I32);
        let member =
            spirv::access_chain(ir, value, &[first]).expect("a scalar is wrapped in a struct");
        value = spirv::load(ir, member);
    }
    ir.replace_uses(arg, value);
    if ir.ty(value) == ir.ty(arg) {
        Ok(())
    } else {
        retype_users(ir, value)
    }
}

fn declare_entry_point(
    ir: &mut Ir,
    function: Op,
    abi: &EntryPointAbi,
    env: TargetEnv,
    interfaces: &mut Interfaces,
) -> Result {
    let op = ir.op(function);
    let model = env.execution_model().ok_or_else(|| {
        op.plain_error("lower entry point failure: could not select execution model based on 'spirv.target_env'")
            .help("add the Shader or the Kernel capability to it")
    })?;
    if abi
        .workgroup_size
        .as_ref()
        .is_some_and(|size| size.len() > 3)
    {
        return Err(op.error("has a workgroup size of more than three dimensions"));
    }
    let name = ("fn", reference_to(op));
    let interface = interfaces.of(op, &[]);
    ir.set_current_loc(op.loc());
    ir.create_op(
        spirv::EntryPoint,
        &[],
        &[],
        &[
            ("execution_model", model.attr()),
            name,
            ("interface", interface),
        ],
    );

    if let Some(size) = &abi.workgroup_size {
        let size = [0, 1, 2].map(|dimension| size.get(dimension).copied().unwrap_or(1));
        declare_mode(ir, name, ExecutionMode::LocalSize, &size);
    }
    // What the target cannot express stays in the attribute, for the host to act on.
    let mut rest = EntryPointAbi {
        workgroup_size: None,
        ..*abi
    };
    for (field, mode) in [
        (&mut rest.subgroup_size, ExecutionMode::SubgroupSize),
        (
            &mut rest.target_width,
            ExecutionMode::SignedZeroInfNanPreserve,
        ),
    ] {
        if let Some(value) = field.take_if(|_| {
            env.capabilities()
                .satisfies(mode.requirement().capabilities)
        }) {
            declare_mode(ir, name, mode, &[value]);
        }
    }
    ir.update_attr(
        function,
        ENTRY_POINT_ABI,
        (rest != EntryPointAbi::default()).then(|| Attr::of(rest)),
    );
    Ok(())
}

fn declare_mode(ir: &mut Ir, function: NamedAttr, mode: ExecutionMode, values: &[i32]) {
    let values = Attr::array(&Vec::from_iter(values.iter().copied().map(Attr::i32)));
    ir.create_op(
        spirv::ExecutionMode,
        &[],
        &[],
        &[
            function,
            ("execution_mode", mode.attr()),
            ("values", values),
        ],
    );
}

/// A graph keeps its signature, and gets a variable for each input and output.
fn lower_graph(ir: &mut Ir, graph: Op) -> Result {
    let (inputs, results) = spirv::signature(ir.op(graph));
    let mut interface = Vec::new();
    let lists = [
        ("arg_attrs", "arg", "argument", inputs),
        ("res_attrs", "res", "result", results),
    ];
    let op = ir.op(graph);
    if lists.iter().all(|&(list, .., types)| {
        (0..types.len()).all(|index| variable_abi(op, list, index).is_none())
    }) {
        return Ok(());
    }
    for (list, role, what, types) in lists {
        for (index, &ty) in types.iter().enumerate() {
            let abi = variable_abi(ir.op(graph), list, index)
                .ok_or_else(|| missing_abi(ir.op(graph), what, index))?;
            let ty = spirv::pointer_type(ty, StorageClass::UniformConstant);
            let global = bound_variable(ir, graph, (role, index), ty, abi);
            interface.push(reference_to(ir.op(global)));
        }
        remove_variable_abis(ir, graph, list);
    }
    let attrs = [
        ("fn", reference_to(ir.op(graph))),
        ("interface", Attr::array(&interface)),
    ];
    ir.create_op(spirv::ArmGraphEntryPoint, &[], &[], &attrs);
    Ok(())
}

fn remove_variable_abis(ir: &mut Ir, op: Op, list: &str) {
    let without_abi = |attrs: &Attr| {
        let others = attrs
            .as_dictionary()
            .unwrap_or_default()
            .iter()
            .filter(|attr| attr.0 != INTERFACE_VAR_ABI);
        Attr::dictionary(&Vec::from_iter(others.copied()))
    };
    let all = Vec::from_iter(
        ir.op(op)
            .attr(list)
            .and_then(Attr::as_array)
            .unwrap_or_default()
            .iter()
            .map(without_abi),
    );
    ir.update_attr(
        op,
        list,
        all.iter()
            .any(|&attrs| attrs != Attr::dictionary(&[]))
            .then(|| Attr::array(&all)),
    );
}
