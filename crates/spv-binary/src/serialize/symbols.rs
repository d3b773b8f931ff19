//! Writes the ops that stand directly in a module.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_grammar::{Enumerant, ExecutionMode, Op, StorageClass, Version, parameters};
use spv_ir::limits::MAX_NESTING;
use spv_ir::{Attr, OpRef, Result, Type};
use spv_spirv::{self as spirv, ENTRY_POINT_NAME, PointerType};

use super::constants::{is_zero, number_words};
use super::{Section, Serializer, array_words, enum_word};
use crate::carried;
use crate::words::Words;

struct Symbol<'a> {
    op: OpRef<'a>,
    /// It gets one when it is first mentioned.
    id: Option<u32>,
    progress: Progress,
    /// The symbols that it refers to.
    uses: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    Started,
    Done,
}

#[derive(Default)]
pub struct Symbols<'a> {
    all: Vec<Symbol<'a>>,
    by_name: FxHashMap<Attr, usize>,
    /// The symbols that are being written, each of which needs the next.
    open: Vec<usize>,
}

fn has_body(op: OpRef) -> bool {
    op.is(spirv::Func) || op.is(spirv::ArmGraph)
}

fn declared_type(op: OpRef) -> Type {
    op.attr("type")
        .and_then(Attr::as_type)
        .or_else(|| op.attr("default_value")?.ty())
        .unwrap_or(Type::NONE)
}

fn items(op: OpRef, name: &str) -> &'static [Attr] {
    op.attr(name).and_then(Attr::as_array).unwrap_or_default()
}

impl<'a> Serializer<'a> {
    pub(super) fn module_body(&mut self, module: OpRef<'a>) -> Result {
        for op in module.children() {
            if let Some(name) = op.symbol_name() {
                self.symbols.by_name.insert(name, self.symbols.all.len());
                self.symbols.all.push(Symbol {
                    op,
                    id: None,
                    progress: Progress::Waiting,
                    uses: Vec::new(),
                });
            }
        }
        let is_declaration = |op: &OpRef| op.is(spirv::Func) && op.entry(0).is_none();
        for op in module
            .children()
            .filter(is_declaration)
            .chain(module.children().filter(|op| !is_declaration(op)))
        {
            self.loc = op.loc();
            if let Some(name) = op.symbol_name() {
                self.define(self.symbols.by_name[&name])?;
            } else if op.is(spirv::ExecutionMode) || op.is(spirv::ExecutionModeId) {
                self.execution_mode(op)?;
            } else if op.is(spirv::ArmGraphEntryPoint) {
                self.graph_entry_point(op)?;
            } else if op.is(spirv::General) {
                self.general_global(op)?;
            } else if !op.is(spirv::EntryPoint) && !self.global_value(op)? {
                return Err(op.error("cannot be serialized outside a function"));
            }
        }
        // An entry point needs to know what all functions use.
        module
            .children()
            .filter(|op| op.is(spirv::EntryPoint))
            .try_for_each(|op| self.entry_point(op))
    }

    fn symbol_id(&mut self, index: usize) -> u32 {
        let id = self.symbols.all[index]
            .id
            .unwrap_or_else(|| self.fresh_id());
        *self.symbols.all[index].id.insert(id)
    }

    /// The id of the symbol that is being written.
    pub(super) fn own_id(&mut self) -> u32 {
        self.symbols
            .open
            .last()
            .copied()
            .map_or(0, |index| self.symbol_id(index))
    }

    /// As [`Self::own_id`], and gives it the name of `op`.
    pub(super) fn named_id(&mut self, op: OpRef) -> Result<u32> {
        let id = self.own_id();
        match op.attr(carried::NAME).and_then(Attr::as_bytes) {
            Some(name) => self.name(id, name)?,
            None => self
                .name_unless_invented(id, op.required("sym_name").as_bytes().unwrap_or_default())?,
        }
        Ok(id)
    }

    fn find(&self, reference: Attr) -> Result<usize> {
        let found = reference
            .as_symbol()
            .and_then(|name| self.symbols.by_name.get(&name));
        found
            .copied()
            .ok_or_else(|| self.error(format_args!("unknown symbol {reference}")))
    }

    /// The id of the symbol that `reference` names. A global is written first if it has not been.
    pub(super) fn symbol(&mut self, reference: Attr) -> Result<u32> {
        let index = self.find(reference)?;
        let Symbol { op, progress, .. } = self.symbols.all[index];
        let user = self.symbols.open.last().copied();
        // Describing a variable does not put it in an interface.
        if let Some(user) = user
            && self.symbols.all[user].op.attr(spirv::DEBUG_ONLY).is_none()
        {
            self.symbols.all[user].uses.push(index);
        }
        // Extended instructions may refer to each other in a circle, so they keep their order.
        let is_extended = |op: OpRef| op.is(spirv::Declaration) && op.attr("set").is_some();
        let keeps_order =
            is_extended(op) && user.is_some_and(|user| is_extended(self.symbols.all[user].op));
        if progress != Progress::Done && !has_body(op) && !keeps_order {
            self.define(index)?;
        }
        Ok(self.symbol_id(index))
    }

    pub(super) fn symbols(&mut self, references: &[Attr]) -> Result<Words> {
        references
            .iter()
            .map(|&reference| self.symbol(reference))
            .collect()
    }

    pub(super) fn array_length(&mut self, reference: Attr) -> Result<u32> {
        if !spirv::is_integer(declared_type(self.symbols.all[self.find(reference)?].op)) {
            return Err(self.error(format_args!(
                "array length {reference} is not an integer specialization constant"
            )));
        }
        self.symbol(reference)
    }

    fn define(&mut self, index: usize) -> Result {
        let Symbol { op, progress, .. } = self.symbols.all[index];
        match progress {
            Progress::Done => return Ok(()),
            Progress::Started => return Err(op.error("is defined in terms of itself")),
            Progress::Waiting if self.symbols.open.len() > MAX_NESTING => {
                return Err(op.error(format_args!(
                    "ends a chain of over {MAX_NESTING} symbols, each used before its definition"
                )));
            }
            Progress::Waiting => self.symbols.all[index].progress = Progress::Started,
        }
        let user = std::mem::replace(&mut self.loc, op.loc());
        self.symbols.open.push(index);
        match op.kind() {
            kind if kind == spirv::Func => self.function(op)?,
            kind if kind == spirv::ArmGraph => self.graph(op)?,
            kind if kind == spirv::GlobalVariable => self.global_variable(op)?,
            kind if kind == spirv::Declaration => self.declaration(op, declared_type(op))?,
            _ => self.spec_constant(op, index)?,
        }
        self.symbols.open.pop();
        self.symbols.all[index].progress = Progress::Done;
        self.loc = user;
        Ok(())
    }

    fn global_variable(&mut self, op: OpRef) -> Result {
        let ty = declared_type(op);
        let mut initializer = None;
        let mut data_type = None;
        let (Some(storage), Some(pointee)) = (spirv::storage_class(ty), spirv::data_type(op))
        else {
            return Err(op.error("must have a pointer type"));
        };
        let pointer = self.type_id(ty)?;
        self.mark_block(ty)?;
        let id = self.named_id(op)?;
        for (name, value) in op.attrs() {
            match name {
                "type" | "sym_name" | "sym_visibility" => {}
                spirv::DATA_TYPE => data_type = Some(self.type_id(pointee)?),
                "initializer" => initializer = Some(self.symbol(value)?),
                // Workgroup memory can only start as a null constant.
                spirv::INITIAL_VALUE if storage == StorageClass::Workgroup && is_zero(value) => {
                    initializer = Some(self.constant(pointee, Attr::unit())?)
                }
                spirv::INITIAL_VALUE => initializer = Some(self.constant(pointee, value)?),
                _ => self.decorate_by_name(id, (name, value))?,
            }
        }
        let is_untyped = spirv::pointee(ty) == Some(spirv::HandleType::untyped());
        if data_type.is_some() && !is_untyped {
            return Err(op.error(format_args!(
                "needs an untyped pointer to have a '{}'",
                spirv::DATA_TYPE
            )));
        }
        let opcode = if is_untyped {
            Op::UntypedVariableKHR
        } else {
            Op::Variable
        };
        self.line(Section::Globals, op.loc())?;
        self.emit(
            Section::Globals,
            opcode,
            &[
                &[pointer, id, storage.word()],
                data_type.as_slice(),
                initializer.as_slice(),
            ],
        )
    }

    fn spec_constant(&mut self, op: OpRef, index: usize) -> Result {
        let ty = declared_type(op);
        let name = op.required("sym_name").as_str().unwrap_or_default();
        let is_fixed = name.starts_with(carried::FIXED) && carried::is_invented(name);
        if is_fixed && op.is(spirv::SpecConstant) && op.dictionary().is_none() {
            self.symbols.all[index].id =
                Some(self.constant(ty, spirv::SpecConstantOp::new(op).default_value())?);
            return Ok(());
        }
        let type_id = self.type_id(ty)?;
        let id = self.named_id(op)?;
        let (opcode, operands) = if op.is(spirv::SpecConstant) {
            match spirv::SpecConstantOp::new(op).default_value().as_bits() {
                None => return Err(op.error("must have a default value of at most 64 bits")),
                Some(0) if ty == Type::I1 => (Op::SpecConstantFalse, Words::new()),
                Some(_) if ty == Type::I1 => (Op::SpecConstantTrue, Words::new()),
                Some(bits) => (Op::SpecConstant, number_words(ty, bits)),
            }
        } else if op.is(spirv::SpecConstantComposite) {
            (
                if is_fixed {
                    Op::ConstantComposite
                } else {
                    Op::SpecConstantComposite
                },
                self.symbols(items(op, "constituents"))?,
            )
        } else if op.is(spirv::ExtSpecConstantCompositeReplicate) {
            (
                Op::SpecConstantCompositeReplicateEXT,
                self.symbols(&[op.required("constituent")])?,
            )
        } else if op.is(spirv::SpecConstantExpression) {
            (Op::SpecConstantOp, self.expression(op)?)
        } else {
            return Err(op.error("cannot be serialized"));
        };
        for &attr in op.discardable_attrs() {
            self.decorate_if_named(id, attr)?;
        }
        self.emit(Section::Globals, opcode, &[&[type_id, id], &operands])
    }

    fn expression(&mut self, op: OpRef) -> Result<Words> {
        let opcode =
            spirv::expression_opcode(op).ok_or_else(|| op.error("names no instruction"))?;
        let mut words = Words::from_slice(&[opcode as u32]);
        for &argument in items(op, "arguments") {
            words.push(match argument.ty() {
                Some(ty) => self.constant(ty, argument)?,
                None => self.symbol(argument)?,
            });
        }
        words.extend(array_words(op.attr("literals")));
        Ok(words)
    }

    fn entry_point(&mut self, op: OpRef) -> Result {
        self.loc = op.loc();
        let index = self.find(spirv::EntryOp::new(op).function())?;
        let function = self.symbols.all[index].op;
        let id = self.symbol_id(index);
        let name = op
            .attr(ENTRY_POINT_NAME)
            .or(function.attr(ENTRY_POINT_NAME))
            .or(function.symbol_name())
            .and_then(Attr::as_bytes);
        let parts = [
            &[enum_word(op, "execution_model"), id],
            &self.string(name.unwrap_or_default())?[..],
        ];

        let mut interface = Words::new();
        for index in self.reached(op, index)? {
            let Symbol {
                op: variable, id, ..
            } = self.symbols.all[index];
            let Some(pointer) = variable
                .is(spirv::GlobalVariable)
                .then(|| declared_type(variable).get::<PointerType>())
                .flatten()
            else {
                continue;
            };

            let is_io = matches!(pointer.storage, StorageClass::Input | StorageClass::Output);
            if is_io || self.version >= Version::V1_4 {
                interface.extend(id);
            }
        }
        self.emit(
            Section::EntryPoints,
            Op::EntryPoint,
            &[parts[0], parts[1], &interface],
        )
    }

    /// The variables that an entry point lists, then any other symbol that it reaches.
    fn reached(&self, entry_point: OpRef, function: usize) -> Result<Vec<usize>> {
        let listed = items(entry_point, "interface")
            .iter()
            .map(|&variable| self.find(variable));
        let mut reached = listed.chain([Ok(function)]).collect::<Result<Vec<_>>>()?;
        let mut seen = FxHashSet::default();
        reached.retain(|&index| seen.insert(index));
        let mut next = 0;
        while let Some(&index) = reached.get(next) {
            reached.extend(
                self.symbols.all[index]
                    .uses
                    .iter()
                    .filter(|&&used| seen.insert(used)),
            );
            next += 1;
        }
        Ok(reached)
    }

    fn execution_mode(&mut self, op: OpRef) -> Result {
        let target = [
            self.symbol(spirv::EntryOp::new(op).function())?,
            enum_word(op, "execution_mode"),
        ];
        let (opcode, values) = match op.is(spirv::ExecutionModeId) {
            true => (
                Op::ExecutionModeId,
                self.arguments(items(op, "values"), &[])?,
            ),
            false => (Op::ExecutionMode, array_words(op.attr("values"))),
        };
        let mode = spirv::get_enum::<ExecutionMode>(op, "execution_mode");
        if let Some((mode, wanted)) = mode
            .map(|mode| (mode, parameters(mode).len()))
            .filter(|mode| mode.1 != values.len())
        {
            let opcode = opcode.spelled();
            let mode = mode.spelled();
            let found = values.len();
            return Err(self.error(format_args!(
                "{opcode}: {mode} takes {wanted} values, not {found}"
            )));
        }

        self.emit(Section::ExecutionModes, opcode, &[&target, &values])
    }
}
