//! Names symbols, and reads global variables and entry points.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_grammar::{Enumerant, ExecutionMode, ExecutionModel, Op, StorageClass};
use spv_ir::{Attr, NamedAttr, Result, Type};
use spv_spirv::{self as spirv, ENTRY_POINT_NAME, EnumAttr};

use super::{Def, Deserializer, Namespace, expected, i32_array};
use crate::carried;
use crate::words::Instruction;

#[derive(Default)]
pub struct State<'a> {
    pub names: Namespace,
    by_id: FxHashMap<u32, Attr>,
    /// The function of each id that has been read.
    pub functions: FxHashMap<u32, spv_ir::Op>,
    /// The functions and graphs that are entry points.
    pub entries: FxHashSet<u32>,
    /// The entry points and execution modes, which follow the functions in the IR.
    deferred: Vec<Instruction<'a>>,

    /// The plain constants that only a declaration can hold.
    pub declared_constants: FxHashSet<u32>,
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

    /// Adds the attributes that name the symbol `id` to `attrs`, and returns its name.
    pub(super) fn name_symbol(
        &mut self,
        id: u32,
        prefix: &str,
        attrs: &mut Vec<NamedAttr>,
    ) -> Attr {
        let symbol = self.symbol_name(id, prefix);
        attrs.push(("sym_name", symbol));
        if let Some(name) = self.annotations.name(id)
            && (symbol.as_str() != Some(name) || carried::is_invented(name))
        {
            attrs.push((carried::NAME, Attr::string(name)));
        }
        symbol
    }

    /// Whether each entry point states `size` as its `LocalSize`, so that the built-in constant would add nothing.
    pub(super) fn is_every_local_size(&self, size: &[u32]) -> bool {
        let sized: FxHashSet<u32> = self
            .symbols
            .deferred
            .iter()
            .filter_map(|instruction| match (instruction.opcode, instruction.rest) {
                (Op::ExecutionMode, [function, mode, values @ ..])
                    if *mode == ExecutionMode::LocalSize.word() && values == size =>
                {
                    Some(*function)
                }
                _ => None,
            })
            .collect();
        self.symbols.entries.is_subset(&sized)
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
        self.symbols.entries.insert(id);
        Ok(symbol)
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
        let mut attrs = self.decorations(id, |_| true)?;
        let name = self.name_symbol(id, "spirv_var", &mut attrs);
        attrs.push(("type", Attr::from_type(ty)));
        if operands.opcode == Op::UntypedVariableKHR && !operands.rest.is_empty() {
            attrs.push((spirv::DATA_TYPE, Attr::from_type(self.value_ty(operands)?)));
        }
        match operands
            .optional()
            .map(|initializer| (initializer, self.defs.get(initializer)))
        {
            None | Some((_, Def::Undef(_))) => {}
            Some((_, Def::Constant(value, found)))
                if operands.opcode == Op::UntypedVariableKHR
                    || spirv::pointee(ty) == Some(found) =>
            {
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
        let mut named = FxHashSet::default();
        for mut operands in std::mem::take(&mut self.symbols.deferred) {
            self.visit(operands);
            if operands.opcode != Op::EntryPoint {
                self.execution_mode(operands)?;
                continue;
            }
            let model = operands.enumerant::<ExecutionModel>()?;
            let (function, reference) = self.known_function(&mut operands)?;
            let name = Attr::string(&operands.string()?);
            let attrs = [
                ("execution_model", model.attr()),
                ("fn", reference),
                ("interface", self.interface(&mut operands)?),
            ];
            let entry_point = self.ir.create_op(spirv::EntryPoint, &[], &[], &attrs);
            // mlir-opt reads the name on the function, which has room for one.
            let holder = if named.insert(function) {
                function
            } else {
                entry_point
            };
            let function = self.ir.op(function);
            if function.attr(ENTRY_POINT_NAME).or(function.symbol_name()) != Some(name) {
                self.ir.set_attr(holder, ENTRY_POINT_NAME, name);
            }
        }
        Ok(())
    }

    fn recent_mode(&mut self, operands: Instruction, function: Attr, mode: u32) -> Result {
        let mut arguments = vec![function, Attr::dense_array(Type::I32, [mode.into()])];
        arguments.extend(
            self.recent_operands(operands)?
                .as_array()
                .unwrap_or_default(),
        );
        let attrs = [
            ("opcode", Attr::string(operands.encoding().name)),
            ("arguments", Attr::array(&arguments)),
        ];
        self.ir.create_op(spirv::General, &[], &[], &attrs);
        Ok(())
    }

    fn execution_mode(&mut self, mut operands: Instruction) -> Result {
        let (_, function) = self.known_function(&mut operands)?;
        let word = operands.word()?;
        let Some(mode) = ExecutionMode::from_word(word) else {
            return self.recent_mode(operands, function, word);
        };
        let numbers: Result<Vec<u32>> = operands
            .rest
            .iter()
            .map(|&id| self.word_constant(operands, id))
            .collect();
        let (kind, mode, values) = match (operands.opcode, mode, numbers) {
            (Op::ExecutionMode, ..) => (spirv::ExecutionMode, mode, i32_array(operands.rest)),
            (_, ExecutionMode::LocalSizeId, Ok(size)) => (
                spirv::ExecutionMode,
                ExecutionMode::LocalSize,
                i32_array(&size),
            ),
            _ => {
                let value = |&id: &u32| match self.defs.get(id) {
                    Def::Type(ty) => Ok(Attr::from_type(ty)),
                    Def::Undefined => Err(expected(operands, id, "a constant")),
                    _ => self.spec_symbol(operands, id),
                };
                let values: Vec<Attr> = operands.rest.iter().map(value).collect::<Result<_>>()?;
                (spirv::ExecutionModeId, mode, Attr::array(&values))
            }
        };
        self.ir.create_op(
            kind,
            &[],
            &[],
            &[
                ("fn", function),
                ("execution_mode", mode.attr()),
                ("values", values),
            ],
        );
        Ok(())
    }
}
