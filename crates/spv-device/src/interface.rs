//! Checks a reflection against the binary that it claims to describe. A stale one gives wrong results, or crashes a
//! driver.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use spirv::{
    AddressingModel, BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass,
};
use spv_reflect::{Api, Binding, EntryPoint, Place, Reflection};

use crate::Matrix;

type Id = u32;

#[derive(Default)]
struct Function {
    /// For each parameter, whether it is a pointer.
    parameters: Vec<bool>,
    /// The pointers that it goes through, and the functions that it calls.
    references: Vec<Id>,
    block_size: Option<[u32; 3]>,
    /// The constants of a `LocalSizeId`.
    block_size_ids: Option<[Id; 3]>,
}

/// What a binary asks of a device, and its reflection does not say.
#[derive(Default)]
pub struct Needs {
    /// The bits of its addresses, if it has any.
    pub address_width: Option<u32>,
    pub matrices: Vec<Matrix>,
}

/// What a host must agree with.
#[derive(Default)]
struct Interface {
    needs: Needs,
    floats: HashSet<Id>,
    entry_points: Vec<(ExecutionModel, String, Id)>,
    functions: HashMap<Id, Function>,
    /// The first argument of each decoration.
    decorations: HashMap<(Id, Decoration), u32>,
    /// The word of each scalar constant, and the parts of each composite one.
    constants: HashMap<Id, Vec<u32>>,
    /// The constant that overrides every kernel's block size.
    workgroup_size: Option<Id>,
    /// The offset of each struct's members.
    offsets: HashMap<(Id, u32), u32>,
    /// The bytes that each type reaches over.
    sizes: HashMap<Id, u32>,
    pointees: HashMap<Id, Id>,
    /// The size of each variable of push constants.
    push_constants: HashMap<Id, u32>,
}

/// Fails unless the entry points, the block sizes and the bindings or parameters of `reflection` are those of `words`.
pub fn check_reflection(words: &[u32], reflection: &Reflection) -> Result<Needs> {
    let interface = Interface::read(words)?;
    let advice =
        "the reflection describes another binary (spv-opt --emit=reflect writes a new one)";
    interface.check(reflection).context(advice)?;
    Ok(interface.needs)
}

fn string(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    String::from_utf8_lossy(&Vec::from_iter(bytes.take_while(|&byte| byte != 0))).into()
}

impl Interface {
    fn read(words: &[u32]) -> Result<Self> {
        let Some(([spirv::MAGIC_NUMBER, ..], mut rest)) = words.split_first_chunk::<5>() else {
            bail!("the binary is not SPIR-V");
        };
        let mut interface = Interface::default();
        let mut open_function = None;
        let mut defined = HashSet::new();
        while let Some(first) = rest.first() {
            let Some(([_, operands @ ..], tail)) = rest.split_at_checked((first >> 16) as usize)
            else {
                bail!("the binary is damaged at word {}", words.len() - rest.len());
            };
            rest = tail;
            match (Op::from_u32(first & 0xffff), operands, open_function) {
                (Some(Op::Function), &[_, id, ..], _) => open_function = Some(id),
                (Some(Op::FunctionEnd), ..) => defined.extend(open_function.take()),
                (Some(op), _, Some(function)) => interface.read_in_function(function, op, operands),
                (Some(op), _, None) => _ = interface.read_declaration(op, operands),
                (None, ..) => {}
            }
        }
        let has_all = interface
            .entry_points
            .iter()
            .all(|(.., id)| defined.contains(id));
        ensure!(
            has_all && open_function.is_none(),
            "the binary is cut short"
        );
        Ok(interface)
    }

    /// Returns `None` for a declaration that it cannot make sense of.
    fn read_declaration(&mut self, op: Op, operands: &[u32]) -> Option<()> {
        match (op, operands) {
            (Op::MemoryModel, &[addressing, _]) => {
                self.needs.address_width = match AddressingModel::from_u32(addressing)? {
                    AddressingModel::Physical32 => Some(32),
                    AddressingModel::Physical64 => Some(64),
                    _ => None,
                };
            }
            (Op::EntryPoint, &[model, id, ref name @ ..]) => {
                let model = ExecutionModel::from_u32(model)?;
                self.entry_points.push((model, string(name), id));
                self.functions.entry(id).or_default();
            }
            (Op::ExecutionMode | Op::ExecutionModeId, &[id, mode, x, y, z]) => {
                let function = self.functions.get_mut(&id)?;
                match ExecutionMode::from_u32(mode)? {
                    ExecutionMode::LocalSize => function.block_size = Some([x, y, z]),
                    ExecutionMode::LocalSizeId => function.block_size_ids = Some([x, y, z]),
                    _ => {}
                }
            }
            (Op::Decorate, &[id, decoration, argument]) => {
                let decoration = Decoration::from_u32(decoration)?;
                if decoration == Decoration::BuiltIn && argument == BuiltIn::WorkgroupSize as u32 {
                    self.workgroup_size = Some(id);
                }
                self.decorations.insert((id, decoration), argument);
            }
            (Op::MemberDecorate, &[id, member, decoration, offset])
                if decoration == Decoration::Offset as u32 =>
            {
                self.offsets.insert((id, member), offset);
            }
            (
                Op::Constant | Op::SpecConstant | Op::ConstantComposite | Op::SpecConstantComposite,
                &[_, id, ref value @ ..],
            ) => {
                self.constants.insert(id, value.to_vec());
            }
            (Op::TypePointer, &[id, _, pointee]) => {
                self.pointees.insert(id, pointee);
            }
            (Op::Variable, &[ty, id, storage, ..])
                if storage == StorageClass::PushConstant as u32 =>
            {
                let size = self.sizes.get(self.pointees.get(&ty)?);
                self.push_constants.insert(id, size.copied().unwrap_or(0));
            }
            (Op::TypeCooperativeMatrixKHR, &[_, element, _, rows, columns, role]) => {
                self.needs.matrices.push(Matrix {
                    role: spirv::CooperativeMatrixUse::from_u32(self.scalar(role)?)?,
                    rows: self.scalar(rows)?,
                    columns: self.scalar(columns)?,
                    is_float: self.floats.contains(&element),
                    bits: self.sizes.get(&element)?.checked_mul(8)?,
                });
            }
            (_, &[id, ref parts @ ..]) => {
                self.floats.extend((op == Op::TypeFloat).then_some(id));
                let size = self.size_of_type(op, id, parts)?;
                self.sizes.insert(id, size);
            }
            _ => {}
        }
        Some(())
    }

    fn size_of_type(&self, op: Op, id: Id, parts: &[u32]) -> Option<u32> {
        match (op, parts) {
            (Op::TypeInt | Op::TypeFloat, &[bits, ..]) => Some(bits / 8),
            (Op::TypeVector, &[element, lanes]) => self.sizes.get(&element)?.checked_mul(lanes),
            (Op::TypeArray, &[_, length]) => {
                let stride = self.decorations.get(&(id, Decoration::ArrayStride))?;
                stride.checked_mul(self.scalar(length)?)
            }
            (Op::TypeStruct, members) => {
                let end = |(member, ty)| {
                    self.offsets
                        .get(&(id, member))?
                        .checked_add(*self.sizes.get(ty)?)
                };
                (0..).zip(members).filter_map(end).max()
            }
            _ => None,
        }
    }

    fn read_in_function(&mut self, function: Id, op: Op, operands: &[u32]) {
        let function = self.functions.entry(function).or_default();
        match (op, operands) {
            (Op::FunctionParameter, [ty, _]) => {
                function.parameters.push(self.pointees.contains_key(ty))
            }
            (Op::FunctionCall, [_, _, used @ ..]) => function.references.extend(used),
            (Op::CopyMemory, &[target, source, ..]) => function.references.extend([target, source]),
            (Op::Store, &[pointer, ..])
            | (
                Op::Load
                | Op::AccessChain
                | Op::InBoundsAccessChain
                | Op::ArrayLength
                | Op::CopyObject,
                &[_, _, pointer, ..],
            ) => function.references.push(pointer),
            _ => {}
        }
    }

    fn scalar(&self, constant: Id) -> Option<u32> {
        self.constants.get(&constant)?.first().copied()
    }

    fn block_size(&self, function: &Function) -> Option<[u32; 3]> {
        let overriding = self
            .workgroup_size
            .and_then(|id| self.constants.get(&id)?[..].try_into().ok());
        match overriding.or(function.block_size_ids) {
            Some([x, y, z]) => Some([self.scalar(x)?, self.scalar(y)?, self.scalar(z)?]),
            None => function.block_size,
        }
    }

    fn binding(&self, variable: Id) -> Option<Binding> {
        Some(Binding {
            set: *self
                .decorations
                .get(&(variable, Decoration::DescriptorSet))?,
            binding: *self.decorations.get(&(variable, Decoration::Binding))?,
        })
    }

    /// All that `function` refers to, itself or through its callees.
    fn references(&self, function: Id) -> BTreeSet<Id> {
        let mut seen = BTreeSet::new();
        let mut pending = vec![function];
        while let Some(id) = pending.pop() {
            if seen.insert(id)
                && let Some(callee) = self.functions.get(&id)
            {
                pending.extend(&callee.references);
            }
        }
        seen
    }

    fn check(&self, reflection: &Reflection) -> Result<()> {
        let api = reflection.api;
        let model = match api {
            Api::Vulkan => ExecutionModel::GLCompute,
            Api::OpenCl => ExecutionModel::Kernel,
        };
        let kernels = self.entry_points.iter().filter(|entry| entry.0 == model);
        let mut kernels = HashMap::<_, _>::from_iter(kernels.map(|(_, name, id)| (name, *id)));
        let declared = BTreeSet::from_iter(
            self.decorations
                .keys()
                .filter_map(|&(id, _)| self.binding(id)),
        );
        for entry in &reflection.entry_points {
            let name = &entry.name;
            let id = kernels.remove(name);
            let id = id.with_context(|| format!("the binary has no {api} kernel '{name}'"))?;
            let function = &self.functions[&id];
            if let Some(size) = self.block_size(function) {
                let stated = entry.block_size;
                ensure!(
                    size == stated,
                    "kernel '{name}' has the block size {size:?}, not {stated:?}"
                );
            }
            match api {
                Api::Vulkan => self.check_resources(id, entry, &declared)?,
                Api::OpenCl => check_parameters(function, entry)?,
            }
        }
        if let Some(name) = kernels.keys().min() {
            bail!("the binary also has a kernel '{name}'");
        }
        if let Some(width) = self.needs.address_width {
            let stated = reflection.index_width;
            ensure!(
                width >= stated,
                "the binary's addresses have {width} bits, not {stated}"
            );
        }
        Ok(())
    }

    fn check_resources(
        &self,
        function: Id,
        entry: &EntryPoint,
        declared: &BTreeSet<Binding>,
    ) -> Result<()> {
        let name = &entry.name;
        let bound = BTreeSet::from_iter(entry.bindings());
        let pushed = match entry.scalar_block {
            Some(block) if block.binding.is_none() => block.size,
            _ => 0,
        };
        for variable in self.references(function) {
            if let Some(at @ Binding { set, binding }) = self.binding(variable) {
                ensure!(
                    bound.contains(&at),
                    "kernel '{name}' uses binding {binding} of set {set}, which no argument fills"
                );
            }
            if let Some(&size) = self.push_constants.get(&variable) {
                ensure!(
                    size <= pushed,
                    "kernel '{name}' has {size} bytes of push constants, not {pushed}"
                );
            }
        }
        let used = entry.arguments.iter().filter(|argument| !argument.unused);
        for at @ Binding { set, binding } in used.filter_map(|argument| argument.binding()) {
            ensure!(
                declared.contains(&at),
                "the binary has no binding {binding} in set {set}"
            );
        }
        Ok(())
    }
}

fn check_parameters(function: &Function, entry: &EntryPoint) -> Result<()> {
    let name = &entry.name;
    let mut count = 0;
    for argument in &entry.arguments {
        for (piece, place) in argument.places.iter().enumerate() {
            let &Place::Parameter { parameter } = place else {
                continue;
            };
            let is_memory =
                piece == 0 && matches!(argument.ty, spv_reflect::ArgumentType::Buffer(_));
            let kind = if is_memory { "pointer" } else { "scalar" };
            ensure!(
                function.parameters.get(parameter as usize) == Some(&is_memory),
                "kernel '{name}' has no {kind} as parameter {parameter}"
            );
            count += 1;
        }
    }
    let declared = function.parameters.len();
    ensure!(
        declared == count,
        "kernel '{name}' has {declared} parameters, not {count}"
    );
    Ok(())
}
