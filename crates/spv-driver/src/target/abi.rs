//! `--gpu-lower-kernel-abi`: gives kernels the signatures of `docs/kernel-abi.md`, and flattens their memrefs.

use spv_grammar::StorageClass;
use spv_ir::{
    Attr, Block, DYNAMIC, Ir, Op, OpRef, Position, Result, SymbolTables, Type, Value, builtin,
};
use spv_legalize::{Code, NO_ALIAS, RESTRICTED_BUFFERS, Types};
use spv_pass::{PassContext, PassDef};
use spv_reflect::{Api, Argument, ArgumentType, Binding, EntryPoint, Place};
use spv_source::{func, gpu};
use spv_spirv::{EnumAttr, INTERFACE_VAR_ABI, InterfaceVarAbi};

use super::features::Features;
use super::{hidden, reflect};
use spv_legalize::{Flattener, join_scalars, kernels, scalars_of};

pub static PASS: PassDef = PassDef::new(
    "gpu-lower-kernel-abi",
    "Turn kernels' arguments into flat buffers and scalars, as a host passes them",
    run,
)
.on(builtin::Module)
.module_by_module();

fn run(cx: &mut PassContext, root: Op) -> Result {
    let kernels = kernels(cx.ir.op(root));
    let ir = &mut *cx.ir;
    let target = reflect::target_of(ir.op(root))?;
    let api = target.api;
    let features = Features::of(ir.op(root));
    let index_width = features.index_width(api);
    let mut symbols = SymbolTables::default();
    for kernel in kernels {
        if api == Api::Vulkan {
            hidden::add_arguments(ir, kernel, features.allows_large_grids());
        }
        let record = reflect::record(ir.op(kernel));
        let entry = reflect::entry_point(record, target, index_width)
            .map_err(|fault| ir.op(kernel).error(fault))?;
        check_arguments(ir.op(kernel), index_width)?;
        lower(ir, kernel, &entry, api, &mut symbols)?;
        ir.set_attr(kernel, reflect::RECORD, record);
    }

    // Kernels now refer to no symbol, so nothing else is needed.
    let modules = ir.op(root).children().filter(|op| op.is(gpu::Module));
    let others = modules
        .flat_map(OpRef::children)
        .filter(|&op| !gpu::is_kernel(op));
    for other in Vec::from_iter(others.map(|op| op.id)) {
        ir.move_op(other, Position::Detached);
    }
    Ok(())
}

/// The new arguments of one kernel.
struct Parameters<'a, 'ir> {
    c: &'a Code<'ir>,
    body: Block,
    api: Api,
    attrs: Vec<Attr>,
    /// Vulkan's scalar block, as words.
    words: Option<Value>,
}

fn lower(
    ir: &mut Ir,
    kernel: Op,
    entry: &EntryPoint,
    api: Api,
    symbols: &mut SymbolTables,
) -> Result {
    let Some(body) = ir.op(kernel).entry(0) else {
        return Ok(());
    };
    let ops = ir.op(kernel).find_all(|op| op.id != kernel);
    let [workgroup, private] = gpu::attributions(ir.op(kernel)).map(<[Value]>::to_vec);
    let old = ir.take_args(body);
    let start = ir.start_of(body);
    ir.set_position(start);
    ir.set_current_loc(ir.op(kernel).loc());

    let c = Code::new(ir);
    let mut flattener = Flattener::new(symbols);
    let mut parameters = Parameters {
        c: &c,
        body,
        api,
        attrs: Vec::new(),
        words: None,
    };
    if let Some(block) = entry.scalar_block {
        let storage = if block.binding.is_some() {
            StorageClass::StorageBuffer
        } else {
            StorageClass::PushConstant
        };
        let ty = Type::memref(
            &[i64::from(block.size / 4)],
            Type::I32,
            None,
            Some(storage.attr()),
        );
        parameters.words = Some(parameters.add(
            ty,
            Some(block.binding.unwrap_or(Binding { set: 0, binding: 0 })),
        ));
    }
    for (&arg, described) in old.iter().zip(&entry.arguments) {
        parameters.receive(arg, described, &mut flattener);
    }
    for (attributions, storage) in [
        (workgroup, StorageClass::Workgroup),
        (private, StorageClass::Function),
    ] {
        attributions
            .into_iter()
            .try_for_each(|arg| flattener.bind_attribution(&c, arg, storage))?;
    }
    let attrs = parameters.attrs;
    let restricted = restricted_buffers(ir.op(kernel), entry);
    ir.update_attr(
        kernel,
        RESTRICTED_BUFFERS,
        (!restricted.is_empty()).then(|| Attr::dense_array(Type::I32, restricted)),
    );

    let inputs = Types::from_iter(ir.types(ir.args(body)));
    ir.set_attr(
        kernel,
        "function_type",
        Attr::from_type(Type::function(&inputs, &[])),
    );
    ir.update_attr(
        kernel,
        "arg_attrs",
        (api == Api::Vulkan && !attrs.is_empty()).then(|| Attr::array(&attrs)),
    );
    ir.set_attr(kernel, gpu::WORKGROUP_ATTRIBUTIONS, Attr::i64(0));
    ir.remove_attr(kernel, "workgroup_attrib_attrs");
    ir.remove_attr(kernel, "private_attrib_attrs");
    flattener.run(ir, &ops)
}

/// The numbers of the buffers that are promised to be no other one, and of those that are added to the kernel's own.
fn restricted_buffers(kernel: OpRef, entry: &EntryPoint) -> Vec<i64> {
    let number = |(index, argument): (usize, &Argument)| {
        let is_promised = kernel
            .arg_attrs(index)
            .iter()
            .any(|attr| attr.0 == NO_ALIAS);
        let is_buffer = matches!(argument.ty, ArgumentType::Buffer(_));
        if !is_buffer || !is_promised && argument.role.is_none() {
            return None;
        }
        match argument.places[0] {
            Place::Parameter { parameter } => Some(parameter),
            _ => Some(argument.binding()?.binding),
        }
    };
    let arguments = entry.arguments.iter().enumerate().filter_map(number);
    let scalars = entry.scalar_block.and_then(|block| block.binding);
    let numbers = arguments.chain(scalars.map(|scalars| scalars.binding));
    numbers.map(i64::from).collect()
}

fn check_arguments(kernel: OpRef, bits: u32) -> Result {
    let args = kernel.entry(0).map_or(&[][..], |body| kernel.ir.args(body));
    for (index, (&ty, &arg)) in func::signature(kernel).0.iter().zip(args).enumerate() {
        if ty.is_memref() && spv_legalize::local_storage(ty).is_some() {
            let message = format!(
                "argument {index} is workgroup or private memory, which a host cannot pass"
            );
            return Err(spv_ir::Error::new(kernel.ir.value_loc(arg), message)
                .help("declare it with `workgroup(...)` or `private(...)` instead"));
        }
        let sizes = ty
            .shape()
            .unwrap_or_default()
            .iter()
            .filter(|&&size| size != DYNAMIC);
        let lanes = scalars_of(ty.element_or_self()).1 as u64;
        if sizes.fold(u128::from(lanes), |count, &size| {
            count.saturating_mul(size as u128)
        }) > 1 << (bits - 1)
        {
            let message = format!(
                "argument {index}, a {ty}, has more elements than an index of {bits} bits can reach"
            );
            return Err(spv_ir::Error::new(kernel.ir.value_loc(arg), message));
        }
    }
    Ok(())
}

impl Parameters<'_, '_> {
    fn add(&mut self, ty: Type, binding: Option<Binding>) -> Value {
        let abi = binding.map(|Binding { set, binding }| InterfaceVarAbi {
            descriptor_set: set,
            binding,
            storage: None,
        });
        self.attrs
            .extend(abi.map(|abi| Attr::dictionary(&[(INTERFACE_VAR_ABI, Attr::of(abi))])));
        let loc = self.c.ir().current_loc();
        self.c.edit().add_arg(self.body, ty, loc)
    }

    /// Rebuilds the old argument `arg` from its pieces.
    fn receive(&mut self, arg: Value, described: &Argument, flattener: &mut Flattener) {
        let c = self.c;
        let ty = self.c.ty(arg);
        if let ArgumentType::Scalar(_) = described.ty {
            let lanes = Vec::from_iter(
                described
                    .places
                    .iter()
                    .map(|&place| self.scalar(place, scalars_of(ty).0)),
            );
            let value = join_scalars(c, &lanes, ty);
            return c.edit().replace_uses(arg, value);
        }
        let storage = if self.api == Api::Vulkan {
            StorageClass::StorageBuffer
        } else {
            StorageClass::CrossWorkgroup
        };
        let flat = Type::memref(
            &[DYNAMIC],
            scalars_of(ty.element_or_self()).0,
            None,
            Some(storage.attr()),
        );
        let memory = self.add(flat, described.binding());
        let dynamic = Vec::from_iter(
            described.places[1..]
                .iter()
                .map(|&place| self.scalar(place, Type::INDEX)),
        );
        flattener.bind_argument(c, arg, memory, &dynamic);
    }

    fn scalar(&mut self, place: Place, ty: Type) -> Value {
        let c = self.c;
        let bits = if ty.is_float() {
            Type::int(ty.constant_bits())
        } else {
            ty
        };
        let received = match (place, self.words) {
            (Place::Slot { offset }, Some(words)) => {
                let word = |index: u32| c.load(words, &[c.index((offset / 4 + index).into())]);
                if bits.bits() > Some(32) {
                    c.or(c.resize(word(0), bits), c.shl(c.resize(word(1), bits), 32))
                } else {
                    word(0)
                }
            }
            _ if matches!(ty.bits(), None | Some(32 | 64)) => return self.add(ty, None),
            _ => self.add(
                Type::int(ty.constant_bits().next_power_of_two().max(8)),
                None,
            ),
        };
        c.bitcast(c.resize(received, bits), ty)
    }
}
