//! The record of kernels' source signatures, which outlives the lowering, and the reflection made from it.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use spv_grammar::{Enumerant, StorageClass};
use spv_ir::{
    Attr, DYNAMIC, Ir, NamedAttr, Op, OpRef, Result, SymbolTable, Type, strides_and_offset,
};
use spv_legalize::Subgroups;
use spv_reflect::{
    Api, ArgumentType, Binding, BufferType, Element, EntryPoint, FORMAT_VERSION, Reflection,
};
use spv_spirv::{self as spirv, Vce};

use super::features::Features;
use super::{Baseline, WEBGPU, baseline, hidden, requirements};

/// The attribute of the top-level module that names its target.
pub(super) const TARGET: &str = "spv_opt.target";
/// The attribute of the top-level module that lists a [`record`] for each kernel.
const KERNELS: &str = "spv_opt.kernels";
/// The attribute in which a kernel carries its [`record`] through the lowering.
pub(super) const RECORD: &str = "spv_opt.record";
/// The field of a [`record`] that holds its kernel's [`Subgroups`].
const SUBGROUPS: &str = "subgroups";

pub(super) fn target_of(module: OpRef) -> Result<&'static Baseline> {
    let name = module
        .attr(TARGET)
        .and_then(Attr::as_str)
        .ok_or_else(|| module.plain_error("the module has no target; pass --target"))?;
    baseline(name).map_err(|error| module.plain_error(error))
}

pub(super) fn record(kernel: OpRef) -> Attr {
    let fields = [
        "sym_name",
        "known_block_size",
        "function_type",
        hidden::MESSAGES,
        hidden::LARGE_GRID,
    ]
    .map(|name| Some((name, kernel.attr(name)?)));
    Attr::dictionary(&Vec::from_iter(
        fields.into_iter().flatten().map(without_memory_spaces),
    ))
}

/// A field of a [`record`] without the memory spaces of its signature. They mean nothing to a host, and the lowering
/// would take them for its business.
fn without_memory_spaces((name, value): NamedAttr) -> NamedAttr {
    let Some((inputs, _)) = value.as_type().and_then(Type::signature) else {
        return (name, value);
    };
    let plain = |&ty: &Type| match (ty.shape(), ty.element()) {
        (Some(shape), Some(element)) if ty.is_memref() => {
            Type::memref(shape, element, ty.layout(), None)
        }
        _ => ty,
    };
    let signature = Type::function(&Vec::from_iter(inputs.iter().map(plain)), &[]);
    (name, Attr::from_type(signature))
}

/// Moves the [`record`] of each lowered kernel, with what it says of its subgroups, to `root`. A binary has no place for it.
pub(super) fn collect_records(ir: &mut Ir, root: Op) {
    let symbols = ir.op(root).children().flat_map(OpRef::children);
    let mut records = Vec::new();
    for kernel in Vec::from_iter(symbols.map(|op| op.id)) {
        let Some(record) = ir.op(kernel).attr(RECORD).and_then(Attr::as_dictionary) else {
            continue;
        };
        let mut fields = Vec::from_iter(record.iter().copied().map(without_memory_spaces));
        fields.extend(
            ir.op(kernel)
                .attr(Subgroups::ATTR)
                .map(|it| (SUBGROUPS, it)),
        );
        records.push(Attr::dictionary(&fields));
        ir.remove_attr(kernel, RECORD);
        ir.remove_attr(kernel, Subgroups::ATTR);
    }
    ir.set_attr(root, KERNELS, Attr::array(&records));
}

/// How a host passes a value of type `ty`, if it can.
pub fn argument_type(ty: Type) -> Option<ArgumentType> {
    let element = |ty: Type| {
        let (scalar, lanes) = spv_legalize::scalars_of(ty);
        if ty.is_tensor() || ty.is_memref() || ty.is_scalable() || lanes > spv_legalize::MAX_LANES {
            return None;
        }
        Some(Element {
            scalar: scalar.to_string().parse().ok()?,
            lanes: lanes as u32,
            complex: spv_source::complex::part_type(ty).is_some(),
        })
    };
    if !ty.is_memref() {
        return element(ty).map(ArgumentType::Scalar);
    }
    let (strides, offset) = strides_and_offset(ty)?;
    let known = |&number: &i64| (number != DYNAMIC).then_some(number);
    let shape = ty.shape()?.iter().map(known).collect();
    let strides = strides.iter().map(known).collect();
    Some(ArgumentType::Buffer(BufferType {
        element: element(ty.element()?)?,
        offset: known(&offset),
        shape,
        strides,
    }))
}

/// Lays out the kernel of a [`record`]. The error completes a sentence about the kernel.
pub(super) fn entry_point(
    record: Attr,
    target: &Baseline,
    index_width: u32,
) -> std::result::Result<EntryPoint, String> {
    let fields = || {
        let block = Vec::from_iter(
            record
                .entry("known_block_size")?
                .ints()
                .map(|size| size as u32),
        )
        .try_into()
        .ok()?;
        Some((
            record.entry("sym_name")?.as_str()?,
            block,
            record.entry("function_type")?.as_type()?.signature()?.0,
        ))
    };
    let (name, block, inputs) = fields().ok_or("has no block size, or a name that is not UTF-8")?;
    let argument = |(index, &ty): (usize, &Type)| {
        argument_type(ty).ok_or_else(|| {
            format!(
                "takes {ty} as argument {index}, but a host can pass only signless integers of up to 64 bits, \
                 index, floats of up to 16 bits, f32, f64, vectors and complex numbers of those, and strided memrefs of all those"
            )
        })
    };
    let signature = inputs
        .iter()
        .enumerate()
        .map(argument)
        .collect::<std::result::Result<Vec<_>, _>>()?;
    let mut entry = EntryPoint::lay_out(name, block, target.api, index_width, signature);
    if target.name == WEBGPU {
        entry.bind_scalars();
    }
    hidden::assign_roles(&mut entry, record);
    if let Some(subgroups) = record.entry(SUBGROUPS).and_then(Subgroups::from_attr) {
        entry.subgroup_size = Some(subgroups.size);
        entry.native_subgroups = subgroups.is_native;
    }
    Ok(entry)
}

/// Describes the kernels of a top-level module that went through [`Target::pipeline`](crate::Target::pipeline).
pub fn reflect(top: OpRef) -> Result<Reflection> {
    let target = target_of(top)?;
    let incomplete = || {
        top.plain_error(
            "the module was not compiled with --target, so its kernels cannot be described",
        )
    };
    let module = top
        .children()
        .find(|op| op.is(spirv::Module))
        .ok_or_else(incomplete)?;
    let vce = module
        .attr("vce_triple")
        .and_then(|vce| vce.get::<Vce>())
        .ok_or_else(incomplete)?;
    let symbols = SymbolTable::new(module);
    let index_width = Features::of(top).index_width(target.api);
    let describe = |&record: &Attr| {
        let mut entry = entry_point(record, target, index_width)
            .map_err(|fault| top.plain_error(format!("a recorded kernel {fault}")))?;
        let function = symbols
            .get(Attr::string(&entry.name))
            .ok_or_else(incomplete)?;
        entry.workgroup_memory = workgroup_bytes(top.ir.op(function));
        if target.api == Api::Vulkan {
            let used = used_bindings(top.ir.op(function), &symbols);
            for argument in &mut entry.arguments {
                argument.unused = argument.binding().is_some_and(|at| !used.contains(&at));
            }
            entry.limits = entry.vulkan_limits();
        }
        Ok(entry)
    };
    let records = top
        .attr(KERNELS)
        .and_then(Attr::as_array)
        .ok_or_else(incomplete)?;
    let entry_points: Vec<_> = records.iter().map(describe).collect::<Result<_>>()?;
    let capabilities = Vec::from_iter(vce.capabilities.iter().map(|name| format!("{name:?}")));
    let features = match target.api {
        Api::Vulkan => requirements::vulkan_features(module, &capabilities, &entry_points),
        Api::OpenCl => Vec::new(),
    };
    let version = vce
        .version
        .name()
        .and_then(|name| name.trim_start_matches('v').parse().ok())
        .ok_or_else(incomplete)?;
    Ok(Reflection {
        plans: super::plan::plans(top)?,
        version: FORMAT_VERSION,
        api: target.api,
        target: target.name.into(),
        spirv_version: version,
        capabilities,
        extensions: vce
            .extensions
            .iter()
            .filter_map(|extension| extension.name())
            .map(String::from)
            .collect(),
        features,
        index_width,
        entry_points,
    })
}

fn used_bindings(function: OpRef, symbols: &SymbolTable) -> BTreeSet<Binding> {
    let ir = function.ir;
    let binding = |address: Op| {
        let variable = ir.op(symbols.get(ir.op(address).attr("variable")?.as_symbol()?)?);
        let number = |name| Some(variable.attr(name)?.as_i64()? as u32);
        Some(Binding {
            set: number("descriptor_set")?,
            binding: number("binding")?,
        })
    };
    let addresses = function.find_all(|op| op.is(spirv::AddressOf));
    addresses.into_iter().filter_map(binding).collect()
}

fn workgroup_bytes(function: OpRef) -> u64 {
    let mut seen = FxHashSet::default();
    let mut bytes = 0;
    function.for_each(|op| {
        if op.is(spirv::AddressOf)
            && spirv::storage_class(op.result_type(0)) == Some(StorageClass::Workgroup)
            && seen.insert(op.attr("variable"))
        {
            let array = spirv::pointee(op.result_type(0)).map(|ty| {
                ty.get::<spirv::StructType>()
                    .and_then(|_| spirv::member_type(ty, 0))
                    .unwrap_or(ty)
            });
            bytes += array.and_then(spirv::size_in_bytes).unwrap_or(0);
        }
    });
    bytes
}
