//! Reads functions. A first look finds the blocks and their phis, so that a branch can be made with its arguments.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use smallvec::SmallVec;
use spv_grammar::{Decoration, FunctionControl, LoopControl, Op, SelectionControl};
use spv_ir::{Attr, Block, Position, Region, Result, Type, Values};
use spv_spirv::{self as spirv, EnumAttr};

use super::branch::{Edge, create_branch};
use super::structure::{Construct, nest};
use super::{Def, Deserializer, i32_array, unhandled};
use crate::carried;
use crate::words::Instruction;

/// A block as the first look finds it.
struct Outline<'a> {
    label: Instruction<'a>,
    id: u32,
    /// Where its phis lie in [`Function::phis`].
    phis: Range<usize>,
    /// It is made when something first refers to it.
    block: Option<Block>,
    is_read: bool,
}

/// What a phi takes from one predecessor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Incoming {
    predecessor: u32,
    /// An index into [`Function::phis`].
    phi: usize,
    value: u32,
}

#[derive(Default)]
struct Function<'a> {
    parameters: Vec<Instruction<'a>>,
    blocks: Vec<Outline<'a>>,
    phis: Vec<Instruction<'a>>,
    /// Sorted, so the arguments of one edge are adjacent.
    incoming: Vec<Incoming>,
    /// The blocks to read, by index. Those that only a merge instruction names come last, and any others never:
    /// a block is read after one that branches to it, and so after the definitions that it may use.
    pending: BinaryHeap<Reverse<(bool, usize)>>,
    constructs: Vec<Construct>,
    /// The offset after `OpFunctionEnd`.
    end: usize,
}

impl<'a> Deserializer<'a> {
    /// Returns the offset after the function.
    pub(super) fn function(&mut self, mut opener: Instruction<'a>) -> Result<usize> {
        let result = self.ty(&mut opener)?;
        let id = opener.word()?;
        let control = opener.enumerant::<FunctionControl>()?;
        let ty = self.ty(&mut opener)?;
        if ty
            .signature()
            .is_none_or(|(_, results)| results.first().copied().unwrap_or(Type::NONE) != result)
        {
            return Err(opener.error(format_args!(
                "mismatch in function type '{ty}' and return type '{result}' specified"
            )));
        }
        opener.finish()?;
        self.define(opener, id, Def::Other)?;
        let mut attrs = self.decorations(id, |_| true)?;
        self.name_symbol(id, "spirv_fn", &mut attrs);
        attrs.push(("function_type", Attr::from_type(ty)));
        attrs.push(("function_control", control.attr()));
        let op = self.ir.create_op(spirv::Func, &[], &[], &attrs);
        self.symbols.functions.insert(id, op);
        self.defined.clear();

        let function = self.body(opener, op)?;
        let region = self.ir.op(op).region(0);
        if !function.constructs.is_empty()
            && let Err(fault) = nest(self.ir, region, &function.constructs)
        {
            if self.is_shader() {
                return Err(
                    opener.error(format_args!("failed control flow structurization: {fault}"))
                );
            }
            // A kernel's merge instructions are only hints, and need not describe nested constructs.
            self.ir.clear_region(region);
            self.forget_locals(Def::Undefined);
            self.body(opener, op)?;
        }
        self.forget_locals(Def::Other);
        self.clear_line();
        Ok(function.end)
    }

    /// Fills the function's region with a plain graph of blocks.
    fn body(&mut self, opener: Instruction<'a>, op: spv_ir::Op) -> Result<Function<'a>> {
        let mut function = self.outline(opener)?;
        let (inputs, _) = self
            .ir
            .op(op)
            .function_type()
            .and_then(Type::signature)
            .unwrap_or_default();
        if function.parameters.len() != inputs.len() {
            return Err(opener.error(format_args!(
                "expected {} OpFunctionParameter instructions",
                inputs.len()
            )));
        }
        let region = self.ir.op(op).region(0);
        let entry = function
            .blocks
            .first_mut()
            .map(|entry| *entry.block.insert(self.ir.add_block(region, inputs)));
        let mut decorations = Vec::with_capacity(inputs.len());
        for (index, mut parameter) in function.parameters.iter().copied().enumerate() {
            let ty = self.ty(&mut parameter)?;
            let id = parameter.word()?;
            if ty != inputs[index] {
                return Err(parameter.error(format_args!(
                    "mismatch in argument type: expected '{}', but found '{ty}'",
                    inputs[index]
                )));
            }
            self.define(
                parameter,
                id,
                entry.map_or(Def::Other, |entry| Def::Value(self.ir.args(entry)[index])),
            )?;
            decorations.push(self.parameter_attributes(id, ty)?);
        }
        if decorations
            .iter()
            .any(|attrs| attrs.as_dictionary().is_some_and(|attrs| !attrs.is_empty()))
        {
            self.ir.set_attr(op, "arg_attrs", Attr::array(&decorations));
        }
        function.pending.extend(entry.map(|_| Reverse((false, 0))));
        while let Some(Reverse((_, index))) = function.pending.pop() {
            if !std::mem::replace(&mut function.blocks[index].is_read, true) {
                self.block(&mut function, region, index)?;
            }
        }
        Ok(function)
    }

    /// `spirv.decoration` holds one decoration without operands, which is one about aliasing if there is such.
    fn parameter_attributes(&mut self, id: u32, ty: Type) -> Result<Attr> {
        use Decoration::*;
        let has = |wanted: &Decoration| {
            self.annotations
                .of(id)
                .iter()
                .any(|pending| pending.0 == *wanted)
        };
        let main = match spirv::aliasing_decorations(ty) {
            // The dialect wants it said that a physical pointer may be aliased.
            Some([aliased, restrict]) => Some(if has(&restrict) { restrict } else { aliased }),
            None => [
                AliasedPointer,
                RestrictPointer,
                Aliased,
                Restrict,
                RelaxedPrecision,
            ]
            .into_iter()
            .find(has),
        };
        let mut attrs = Vec::from_iter(main.map(|main| (spirv::DECORATION, main.attr())));
        let others = self.decorations(id, |decoration| Some(decoration) != main)?;
        if !others.is_empty() {
            attrs.push((spirv::DECORATIONS, Attr::dictionary(&others)));
        }
        attrs.extend(self.local_name(id));
        Ok(Attr::dictionary(&attrs))
    }

    fn outline(&mut self, opener: Instruction<'a>) -> Result<Function<'a>> {
        let mut function = Function::default();
        let mut instruction = self.continuation(opener, opener.end)?;
        while instruction.opcode != Op::FunctionEnd {
            match (instruction.opcode, &mut function.blocks[..]) {
                (Op::Label, blocks) => {
                    let id = instruction.word()?;
                    let phis = function.phis.len()..function.phis.len();
                    self.define(instruction, id, Def::Label(blocks.len()))?;
                    function.blocks.push(Outline {
                        label: instruction,
                        id,
                        phis,
                        block: None,
                        is_read: false,
                    });
                }
                (Op::Phi, [_, .., block]) => {
                    let phi = function.phis.len();
                    let (pairs, _) = instruction.rest.get(2..).unwrap_or_default().as_chunks();
                    function
                        .incoming
                        .extend(pairs.iter().map(|&[value, predecessor]| Incoming {
                            predecessor,
                            phi,
                            value,
                        }));
                    function.phis.push(instruction);
                    block.phis.end += 1;
                }
                (Op::FunctionParameter, []) => function.parameters.push(instruction),
                (Op::Phi | Op::Function, _) => return Err(unhandled(instruction)),
                (_, [])
                    if !self.location(instruction)? && !self.is_debug_instruction(instruction) =>
                {
                    return Err(unhandled(instruction));
                }
                _ => {}
            }
            let is_marked =
                |opcode| matches!(opcode, Op::Label | Op::Phi | Op::Function | Op::FunctionEnd);
            let next = if function.blocks.is_empty() {
                instruction.end
            } else {
                self.binary.skip(instruction.end, is_marked)
            };
            instruction = self.continuation(opener, next)?;
        }
        function.incoming.sort_unstable();
        function
            .incoming
            .dedup_by_key(|incoming| (incoming.predecessor, incoming.phi));
        function.end = instruction.end;
        Ok(function)
    }

    /// Reads a label, and returns the index of its block. That is made, and queued, if this is the first mention.
    fn target(
        &mut self,
        function: &mut Function,
        region: Region,
        operands: &mut Instruction,
    ) -> Result<(Block, usize)> {
        let id = operands.word()?;
        let Def::Label(index @ 1..) = self.defs.get(id) else {
            return Err(operands.error(format_args!(
                "<id> {id} is not a block that the function may branch to"
            )));
        };
        let outline = &mut function.blocks[index];
        if !outline.is_read {
            function.pending.push(Reverse((
                matches!(operands.opcode, Op::SelectionMerge | Op::LoopMerge),
                index,
            )));
        }
        if let Some(block) = outline.block {
            return Ok((block, index));
        }
        let block = *outline.block.insert(self.ir.add_block(region, &[]));
        for mut phi in function.phis[outline.phis.clone()].iter().copied() {
            let ty = self.value_ty(&mut phi)?;
            let id = phi.word()?;
            let arg = self.ir.add_arg(block, ty, self.ir.current_loc());
            self.define(phi, id, Def::Value(arg))?;
        }
        Ok((block, index))
    }

    /// Reads a label, and makes what the block `from` passes to it.
    fn edge(
        &mut self,
        function: &mut Function,
        region: Region,
        from: u32,
        operands: &mut Instruction,
    ) -> Result<Edge> {
        let (block, index) = self.target(function, region, operands)?;
        let phis = function.blocks[index].phis.clone();
        let mut args = Values::new();
        let first = function
            .incoming
            .partition_point(|incoming| (incoming.predecessor, incoming.phi) < (from, phis.start));
        for (phi, position) in phis.zip(first..) {
            let instruction = function.phis[phi];
            let incoming = function
                .incoming
                .get(position)
                .filter(|incoming| (incoming.predecessor, incoming.phi) == (from, phi));
            let incoming = incoming.ok_or_else(|| {
                instruction.error(format_args!("has no value for the block <id> {from}"))
            })?;
            let value = self.value(instruction, incoming.value)?;
            if self.ir.ty(value) != self.ir.ty(self.ir.args(block)[args.len()]) {
                return Err(
                    instruction.error(format_args!("<id> {} has another type", incoming.value))
                );
            }
            args.push(value);
        }
        Ok((block, args))
    }

    fn block(&mut self, function: &mut Function<'a>, region: Region, index: usize) -> Result {
        let Outline {
            label,
            id,
            block: Some(block),
            ..
        } = function.blocks[index]
        else {
            return Ok(());
        };
        self.ir.set_position(Position::End(block));
        self.clear_line();
        let mut offset = label.end;
        let mut construct = None;
        loop {
            let mut operands = self.continuation(label, offset)?;
            self.visit(operands);
            offset = operands.end;
            if self.plain_op(operands)? {
                continue;
            }
            let is_last = match operands.opcode {
                Op::Phi => {
                    self.annotate_phi(operands)?;
                    continue;
                }
                Op::Label | Op::FunctionEnd => {
                    return Err(label.error("the block has no terminator"));
                }
                Op::SelectionMerge | Op::LoopMerge => {
                    construct = self
                        .options
                        .structurize
                        .then(|| self.merge(function, region, block, operands))
                        .transpose()?;
                    continue;
                }
                Op::Branch | Op::BranchConditional | Op::Switch => {
                    function.constructs.extend(construct);
                    self.branch(function, region, id, &mut operands)
                        .map(|()| true)?
                }
                _ => self.op(&mut operands)?,
            };
            operands.finish()?;
            if is_last {
                return self.check_block_end(label, offset);
            }
        }
    }

    /// A block's argument can have no attribute, so a copy of it takes the phi's place.
    fn annotate_phi(&mut self, mut phi: Instruction) -> Result {
        let [_, id] = phi.words()?;
        if !self.annotations.is_decorated(id) {
            return Ok(());
        }
        let mut attrs = self.local_attributes(id)?;
        attrs.push((carried::PHI, Attr::unit()));
        let argument = self.value(phi, id)?;
        let copy =
            self.ir
                .create_with(spirv::CopyObject, &[argument], self.ir.ty(argument), &attrs);
        self.defs.set(id, Def::Value(copy));
        Ok(())
    }

    fn check_block_end(&mut self, label: Instruction, mut offset: usize) -> Result {
        loop {
            let next = self.continuation(label, offset)?;
            match next.opcode {
                Op::Label | Op::FunctionEnd => return Ok(()),
                _ if self.location(next)? || self.is_debug_instruction(next) => offset = next.end,
                _ => return Err(next.error("follows the terminator of its block")),
            }
        }
    }

    fn merge(
        &mut self,
        function: &mut Function,
        region: Region,
        header: Block,
        mut operands: Instruction,
    ) -> Result<Construct> {
        let (merge, _) = self.target(function, region, &mut operands)?;
        let (kind, continue_target, control) = match operands.opcode {
            Op::SelectionMerge => (
                spirv::Selection,
                None,
                operands.enumerant::<SelectionControl>()?.attr(),
            ),
            _ => {
                let (target, _) = self.target(function, region, &mut operands)?;
                (
                    spirv::Loop,
                    (target != header).then_some(target),
                    operands.enumerant::<LoopControl>()?.attr(),
                )
            }
        };
        Ok(Construct {
            kind,
            header,
            merge,
            continue_target,
            control,
            numbers: (!operands.rest.is_empty()).then(|| {
                Attr::dense_array(Type::I32, operands.rest.iter().map(|&word| word.into()))
            }),
            loc: self.ir.current_loc(),
        })
    }

    fn branch(
        &mut self,
        function: &mut Function,
        region: Region,
        from: u32,
        operands: &mut Instruction,
    ) -> Result {
        let choice = (operands.opcode != Op::Branch)
            .then(|| self.value(*operands, operands.word()?))
            .transpose()?;
        let mut edges = SmallVec::<[Edge; 2]>::new();
        edges.push(self.edge(function, region, from, operands)?);
        let (kind, attr) = match (operands.opcode, choice.map(|choice| self.ir.ty(choice))) {
            (Op::Switch, Some(ty)) => {
                let bits = ty
                    .bits()
                    .filter(|_| spirv::is_integer(ty))
                    .ok_or_else(|| operands.error("the selector is not an integer"))?;
                let mut literals = Vec::new();
                while !operands.rest.is_empty() {
                    literals.push(operands.number(bits)?);
                    edges.push(self.edge(function, region, from, operands)?);
                }
                let count = literals.len() as i64;
                (
                    spirv::Switch,
                    (count > 0).then(|| {
                        (
                            "literals",
                            Attr::dense_from_bits(Type::vector(&[count], ty), literals),
                        )
                    }),
                )
            }
            (Op::BranchConditional, _) => {
                edges.push(self.edge(function, region, from, operands)?);
                let weights = Some(operands.remaining()).filter(|weights| !weights.is_empty());
                (
                    spirv::BranchConditional,
                    weights.map(|weights| ("branch_weights", i32_array(weights))),
                )
            }
            _ => (spirv::Branch, None),
        };
        let op = create_branch(self.ir, kind, choice, &edges);
        if let Some((name, value)) = attr {
            self.ir.set_attr(op, name, value);
        }
        Ok(())
    }
}
