//! Names symbols, and reads global variables and entry points.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_grammar::{Enumerant, ExecutionMode, ExecutionModel, Op, StorageClass};
use spv_ir::{Attr, Result, Type};
use spv_spirv::{self as spirv, EnumAttr};

use super::{Def, Deserializer, Namespace, expected, i32_array};
use crate::decoration::ENTRY_POINT_NAME;
use crate::words::Instruction;

#[derive(Default)]
pub struct State<'a> {
    pub names: Namespace,
    by_id: FxHashMap<u32, Attr>,
    /// The function of each id that has been read.
    pub functions: FxHashMap<u32, spv_ir::Op>,
    /// The name under which each function or graph is an entry point.
    pub entry_names: FxHashMap<u32, String>,
    /// The entry points and execution modes, which follow the functions in the IR.
    deferred: Vec<Instruction<'a>>,
    /// A constant that is the built-in `WorkgroupSize` overrides every `LocalSize`.
    pub workgroup_size: Option<Vec<u32>>,
    /// The symbols made for plain constants.
    pub fixed: FxHashMap<(Attr, Type), Attr>,
    /// The symbols made for `OpSpecConstantOp`s, by id.
    pub expressions: FxHashMap<u32, Attr>,
}

impl<'a> Deserializer<'a> {
    /// The name of the symbol `id`, from its `OpName` or else from `prefix`.
    pub(super) fn symbol_name(&mut self, id: u32, prefix: &str) -> Attr {
        *self.symbols.by_id.entry(id).or_insert_with(|| {
            let wanted = self
                .annotations
                .name(id)
                .map_or_else(|| format!("{prefix}_{id}"), str::to_owned);
            Attr::string(&self.symbols.names.claim(&wanted))
        })
    }

    /// The dialect knows an entry point by its symbol, so that takes the entry point's name, ahead of all others.
    pub(super) fn name_entry_point(&mut self, operands: &mut Instruction) -> Result<Attr> {
        let id = operands.word()?;
        let name = operands.string()?;
        let symbol = *self
            .symbols
            .by_id
            .entry(id)
            .or_insert_with(|| Attr::string(&self.symbols.names.claim(&name)));
        match self.symbols.entry_names.insert(id, name.clone()) {
            Some(other) if other != name => {
                Err(operands.error("a function cannot be an entry point under two names"))
            }
            _ => Ok(symbol),
        }
    }

    pub(super) fn defer(&mut self, mut instruction: Instruction<'a>) -> Result {
        self.symbols.deferred.push(instruction);
        if instruction.opcode == Op::EntryPoint {
            instruction.word()?;
            self.name_entry_point(&mut instruction)?;
        }
        Ok(())
    }

    pub(super) fn global_variable(&mut self, operands: &mut Instruction) -> Result {
        let ty = self.value_ty(operands)?;
        let id = operands.word()?;
        let storage = operands.enumerant::<StorageClass>()?;
        if spirv::storage_class(ty) != Some(storage) {
            return Err(operands.error(format_args!(
                "mismatch in storage class of pointer type '{ty}' and that of the variable"
            )));
        }
        let name = self.symbol_name(id, "spirv_var");
        let mut attrs = self.annotations.attributes(id, |_| true)?;
        attrs.extend([("sym_name", name), ("type", Attr::from_type(ty))]);
        match operands
            .optional()
            .map(|initializer| (initializer, self.defs.get(initializer)))
        {
            None | Some((_, Def::Undef(_))) => {}
            Some((_, Def::Constant(value, found))) if spirv::pointee(ty) == Some(found) => {
                attrs.push((spirv::INITIAL_VALUE, value))
            }
            Some((initializer, _)) => {
                attrs.push(("initializer", self.spec_symbol(*operands, initializer)?))
            }
        }
        self.ir.create_op(spirv::GlobalVariable, &[], &[], &attrs);
        self.define(*operands, id, Def::Global(Attr::symbol_ref(name), ty))
    }

    /// Reads the remaining operands as references to global variables.
    pub(super) fn interface(&self, operands: &mut Instruction) -> Result<Attr> {
        let variables = operands
            .remaining()
            .iter()
            .map(|&id| match self.defs.get(id) {
                Def::Global(reference, _) => Ok(reference),
                _ => Err(operands.error(format_args!("<id> {id} is not a global variable"))),
            });
        Ok(Attr::array(&variables.collect::<Result<Vec<_>>>()?))
    }

    /// Reads the id of a function. Returns the function, and a reference to it.
    fn known_function(&self, operands: &mut Instruction) -> Result<(spv_ir::Op, Attr)> {
        let id = operands.word()?;
        let missing = || operands.error(format_args!("no function matching <id> {id}"));
        let function = *self.symbols.functions.get(&id).ok_or_else(missing)?;
        Ok((
            function,
            Attr::symbol_ref(self.ir.op(function).required("sym_name")),
        ))
    }

    pub(super) fn entry_points(&mut self) -> Result {
        let mut compute = Vec::new();
        let mut sized = FxHashSet::default();
        for mut operands in std::mem::take(&mut self.symbols.deferred) {
            self.visit(operands);
            if operands.opcode != Op::EntryPoint {
                let (_, function) = self.known_function(&mut operands)?;
                let mode = operands.enumerant()?;
                match self.symbols.workgroup_size.clone() {
                    Some(size)
                        if matches!(
                            mode,
                            ExecutionMode::LocalSize | ExecutionMode::LocalSizeId
                        ) =>
                    {
                        sized.insert(function);
                        self.create_mode(function, ExecutionMode::LocalSize, &size);
                    }
                    _ => self.execution_mode(operands, function, mode)?,
                }
                continue;
            }
            let model = operands.enumerant::<ExecutionModel>()?;
            let (function, reference) = self.known_function(&mut operands)?;
            let name = Attr::string(&operands.string()?);
            if self.ir.op(function).symbol_name() != Some(name) {
                self.ir.set_attr(function, ENTRY_POINT_NAME, name);
            }
            let attrs = [
                ("execution_model", model.attr()),
                ("fn", reference),
                ("interface", self.interface(&mut operands)?),
            ];
            self.ir.create_op(spirv::EntryPoint, &[], &[], &attrs);
            compute.extend((model == ExecutionModel::GLCompute).then_some(reference));
        }
        if let Some(size) = self.symbols.workgroup_size.take() {
            compute.retain(|function| !sized.contains(function));
            compute
                .into_iter()
                .for_each(|function| self.create_mode(function, ExecutionMode::LocalSize, &size));
        }
        Ok(())
    }

    fn create_mode(&mut self, function: Attr, mode: ExecutionMode, values: &[u32]) {
        let attrs = [
            ("fn", function),
            ("execution_mode", mode.attr()),
            ("values", i32_array(values)),
        ];
        self.ir.create_op(spirv::ExecutionMode, &[], &[], &attrs);
    }

    fn execution_mode(
        &mut self,
        operands: Instruction,
        function: Attr,
        mode: ExecutionMode,
    ) -> Result {
        let numbers: Result<Vec<u32>> = operands
            .rest
            .iter()
            .map(|&id| self.word_constant(operands, id))
            .collect();
        match (operands.opcode, mode, numbers) {
            (Op::ExecutionMode, ..) => self.create_mode(function, mode, operands.rest),
            (_, ExecutionMode::LocalSizeId, Ok(size)) => {
                self.create_mode(function, ExecutionMode::LocalSize, &size)
            }
            _ => {
                let value =
                    |&id: &u32| match self.defs.get(id) {
                        Def::Type(_) => Err(operands
                            .error(format_args!("unhandled execution mode {}", mode.spelled()))),
                        Def::Undefined => Err(expected(operands, id, "a constant")),
                        _ => self.spec_symbol(operands, id),
                    };
                let values = Attr::array(
                    &operands
                        .rest
                        .iter()
                        .map(value)
                        .collect::<Result<Vec<_>>>()?,
                );
                let attrs = [
                    ("fn", function),
                    ("execution_mode", mode.attr()),
                    ("values", values),
                ];
                self.ir.create_op(spirv::ExecutionModeId, &[], &[], &attrs);
            }
        }
        Ok(())
    }
}
