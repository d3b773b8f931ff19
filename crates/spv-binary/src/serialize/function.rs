//! Writes functions: regions become merge instructions, and block arguments become phis.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spv_grammar::{Enumerant, LoopControl, Op, Version};
use spv_ir::{Attr, Block, IdMap, Ir, Loc, OpRef, Result, Type, Value};
use spv_spirv as spirv;

use super::constants::number_words;
use super::{Section, Serializer, array_words, enum_word};
use crate::decoration::plain_loop_control;
use crate::words::Words;

/// A branch that passes arguments.
struct Edge {
    target: u32,
    source: u32,
    /// Where the arguments' ids lie in [`State::passed`].
    values: Range<usize>,
}

#[derive(Default)]
pub struct State {
    /// Zero until something refers to the block.
    labels: IdMap<Block, u32>,
    written: IdMap<Block, bool>,
    /// The label of the instructions that are being written. An op with regions ends one and starts another.
    pub label: u32,
    /// Whether a function with a body has been written.
    pub has_body_been_written: bool,
    /// The label under which each `spirv.SampledImage` was last written.
    pub sampled_in: IdMap<spv_ir::Op, u32>,
    /// The merge blocks that some of their edges go past.
    pub is_bypassed: IdMap<Block, bool>,
    /// The block that goes on under the current label.
    joined: Option<Block>,
    /// The ids of the phis that nothing has decorated yet.
    pub undecorated_phis: FxHashSet<u32>,
    /// Whether control may reach them more than once.
    pub may_repeat: bool,
    /// Where in the body each phi belongs, with its block and its index there. Phis wait until all edges are known.
    phis: Vec<(usize, Block, usize)>,
    edges: Vec<Edge>,
    passed: Words,
}

/// A merge instruction, which directly precedes the terminator of its header.
struct Merge {
    opcode: Op,
    operands: Words,
    loc: Loc,
}

/// Whether both edges of a conditional branch reach one block, in a way that one label cannot express.
fn needs_two_labels(op: OpRef, version: Version) -> bool {
    op.successors()[0] == op.successors()[1]
        && (version >= Version::V1_6 || op.successor_operands(0) != op.successor_operands(1))
}

/// Whether a loop's `header` becomes a single block, with a terminator that may follow `OpLoopMerge`.
pub fn is_one_block(ir: &Ir, header: Block, version: Version) -> bool {
    let ends_well = |op: OpRef| {
        op.is(spirv::Branch) || op.is(spirv::BranchConditional) && !needs_two_labels(op, version)
    };
    ir.last_op(header).is_some_and(ends_well)
        && !ir
            .ops(header)
            .any(|op| op.is(spirv::Selection) || op.is(spirv::Loop))
}

/// The hints of a loop, and their numbers. mlir-opt's text has no numbers, so the hints that need them go.
fn loop_control(op: OpRef) -> Words {
    let control = spirv::get_enum(op, "loop_control").unwrap_or(LoopControl::NONE);
    match op.attr(spirv::CONTROL_NUMBERS) {
        Some(numbers) => [control.word()]
            .into_iter()
            .chain(numbers.element_bits().map(|number| number as u32))
            .collect(),
        None => Words::from_slice(&[plain_loop_control(control).word()]),
    }
}

impl Serializer<'_> {
    pub(super) fn function(&mut self, op: OpRef) -> Result {
        let ty = op.function_type().unwrap_or(Type::NONE);
        let (inputs, results) = ty.signature().unwrap_or_default();
        let [ty, result] = [
            self.type_id(ty)?,
            self.type_id(results.first().copied().unwrap_or(Type::NONE))?,
        ];
        let id = self.named_id(op)?;
        self.line(Section::Functions, op.loc())?;
        self.emit(
            Section::Functions,
            Op::Function,
            &[&[result, id, enum_word(op, "function_control"), ty]],
        )?;
        for attr in op
            .named_props()
            .chain(op.discardable_attrs().iter().copied())
        {
            self.decorate_if_named(id, attr)?;
        }
        for (index, &input) in inputs.iter().enumerate() {
            let input = self.type_id(input)?;
            let id = match op.entry(0) {
                Some(entry) => self.define_value(self.ir.args(entry)[index]),
                None => self.fresh_id(),
            };
            self.emit(Section::Functions, Op::FunctionParameter, &[&[input, id]])?;
            op.arg_attrs(index)
                .iter()
                .try_for_each(|&attr| self.decorate_parameter(id, attr))?;
        }
        if let Some(entry) = op.entry(0) {
            self.function.label = self.fresh_id();
            self.emit(Section::Functions, Op::Label, &[&[self.function.label]])?;
            self.function.may_repeat = false;

            self.function.has_body_been_written = true;
            self.current_line = Loc::UNKNOWN;
            self.contents(entry, None)?;
            self.function.may_repeat = true;
            self.successors_of(entry)?;
            self.finish_body()?;
        }
        self.emit(Section::Functions, Op::FunctionEnd, &[])
    }

    /// Moves the variables and the body to the end of the functions, and puts the phis in.
    fn finish_body(&mut self) -> Result {
        let [functions, variables, body] =
            [Section::Functions, Section::Variables, Section::Body].map(|section| section as usize);
        let mut words = std::mem::take(&mut self.sections[body]);
        let mut edges = std::mem::take(&mut self.function.edges);
        let variables = std::mem::take(&mut self.sections[variables]);
        self.sections[functions].extend(variables);
        edges.sort_by_key(|edge| edge.target);
        let mut copied = 0;
        for (position, block, index) in std::mem::take(&mut self.function.phis) {
            self.sections[functions].extend_from_slice(&words[copied..position]);
            copied = position;
            let label = self.function.labels.get(block);
            let incoming = &edges[edges.partition_point(|edge| edge.target < label)
                ..edges.partition_point(|edge| edge.target <= label)];
            let arg = self.ir.args(block)[index];
            let result = [self.type_id(self.ir.ty(arg))?, self.values.get(arg)];
            let pair = |edge: &Edge| {
                [
                    self.function.passed[edge.values.clone()][index],
                    edge.source,
                ]
            };
            let pairs: Words = incoming.iter().rev().flat_map(pair).collect();
            let opcode = if pairs.is_empty() { Op::Undef } else { Op::Phi };
            self.emit(Section::Functions, opcode, &[&result, &pairs])?;
        }
        self.sections[functions].extend_from_slice(&words[copied..]);
        words.clear();
        self.sections[body] = words;
        self.function.passed.clear();
        self.function.undecorated_phis.clear();
        Ok(())
    }

    fn label(&mut self, block: Block) -> u32 {
        if self.function.labels.get(block) == 0 {
            let id = self.fresh_id();
            self.function.labels.set(block, id);
        }
        self.function.labels.get(block)
    }

    fn label_blocks_from(&mut self, first: Block) {
        let ir = self.ir;
        for block in std::iter::successors(Some(first), |&block| ir.next_block(block)) {
            self.label(block);
        }
    }

    fn start(&mut self, label: u32) -> Result {
        self.function.label = label;
        self.current_line = Loc::UNKNOWN;
        self.emit(Section::Body, Op::Label, &[&[label]])
    }

    fn jump(&mut self, label: u32) -> Result {
        self.emit(Section::Body, Op::Branch, &[&[label]])
    }

    fn start_block(&mut self, block: Block) -> Result {
        self.start_block_after(block, self.function.edges.len())
    }

    /// Starts `block`. If it is bypassed, all edges to it come after the first `earlier_edges`.
    fn start_block_after(&mut self, block: Block, earlier_edges: usize) -> Result {
        if self.function.joined.take() == Some(block) {
            return Ok(());
        }
        let label = self.label(block);
        self.start(label)?;
        for (index, &arg) in self.ir.args(block).iter().enumerate() {
            self.type_id(self.ir.ty(arg))?;
            if self.function.is_bypassed.get(block) {
                let edges = self.function.edges[earlier_edges..]
                    .iter()
                    .filter(|edge| edge.target == label);
                let incoming: Words = edges
                    .map(|edge| self.function.passed[edge.values.start + index])
                    .collect();
                if let Some(id) = self.sole_incoming(self.ir.ty(arg), &incoming)? {
                    self.values.set(arg, id);
                    continue;
                }
            }
            let id = self.define_value(arg);
            self.function.undecorated_phis.insert(id);
            self.function
                .phis
                .push((self.sections[Section::Body as usize].len(), block, index));
        }
        Ok(())
    }

    /// Writes the blocks that `block` leads to, depth first, which puts each after its dominators.
    fn successors_of(&mut self, block: Block) -> Result {
        let mut path = SmallVec::<[_; 8]>::from_iter([self.ir.block_successors(block).iter()]);
        while let Some(rest) = path.last_mut() {
            match rest.next() {
                None => _ = path.pop(),
                Some(&next) if self.function.written.set(next, true) => {}
                Some(&next) => {
                    self.start_block(next)?;
                    self.contents(next, None)?;
                    path.push(self.ir.block_successors(next).iter());
                }
            }
        }
        Ok(())
    }

    fn contents(&mut self, block: Block, merge: Option<Merge>) -> Result {
        for op in self.ir.ops(block) {
            self.loc = op.loc();
            match op.kind() {
                _ if op.next().is_none() => return self.terminator(op, merge),
                kind if kind == spirv::Selection => self.selection(op)?,
                kind if kind == spirv::Loop => self.loop_(op)?,
                _ => self.op(op)?,
            }
        }
        Ok(())
    }

    /// Keeps `block` for the construct that it belongs to, which writes it in its place.
    fn reserve(&mut self, block: Block) {
        self.function.written.set(block, true);
    }

    fn selection(&mut self, op: OpRef) -> Result {
        let (Some(header), Some(last)) = (op.entry(0), self.ir.last_block(op.region(0))) else {
            return Ok(());
        };
        self.label_blocks_from(header);
        // MLIR starts a block for each header. The reader has set it apart already, so that would be a second.
        let is_set_apart = match op.prev() {
            Some(before) => before.is(spirv::Selection) || before.is(spirv::Loop),
            None => !op
                .parent()
                .is_some_and(|parent| parent.is(spirv::Func) && parent.entry(0) == op.block()),
        };
        if !is_set_apart {
            let label = self.label(header);
            self.jump(label)?;
            self.start(label)?;
        }
        self.reserve(last);
        let earlier_edges = self.function.edges.len();
        let operands = Words::from_slice(&[self.label(last), enum_word(op, "selection_control")]);
        self.contents(
            header,
            Some(Merge {
                opcode: Op::SelectionMerge,
                operands,
                loc: op.loc(),
            }),
        )?;
        self.successors_of(header)?;
        self.start_block_after(last, earlier_edges)?;
        self.leave(op, last)
    }

    fn loop_(&mut self, op: OpRef) -> Result {
        let (Some(entry), Some(last)) = (op.entry(0), self.ir.last_block(op.region(0))) else {
            return Ok(());
        };
        let (Some(header), Some(latch)) = (self.ir.next_block(entry), self.ir.prev_block(last))
        else {
            return Ok(());
        };
        self.label_blocks_from(header);
        self.contents(entry, None)?;
        let may_repeat = std::mem::replace(&mut self.function.may_repeat, true);
        for block in [header, latch, last] {
            self.reserve(block);
        }
        let mut operands = Words::from_slice(&[self.label(last), self.label(latch)]);
        operands.extend(loop_control(op));
        let mut merge = Some(Merge {
            opcode: Op::LoopMerge,
            operands,
            loc: op.loc(),
        });
        self.start_block(header)?;
        // The merge instruction must be in the very block that the back edge leads to.
        if !is_one_block(self.ir, header, self.version) {
            let rest = self.fresh_id();
            self.announce(op.loc(), merge.take())?;
            self.jump(rest)?;
            self.start(rest)?;
        }
        self.contents(header, merge)?;
        self.successors_of(header)?;
        self.start_block(latch)?;
        self.contents(latch, None)?;
        self.successors_of(latch)?;
        self.function.may_repeat = may_repeat;
        self.start_block(last)?;
        self.leave(op, last)
    }

    /// Gives the results of a construct the ids that its merge block yields.
    fn leave(&mut self, construct: OpRef, merge: Block) -> Result {
        for (result, &yielded) in construct
            .results()
            .zip(self.ir.last_op(merge).map_or(&[][..], OpRef::operands))
        {
            let id = self.value(yielded)?;
            self.values.set(result, id);
        }
        Ok(())
    }

    /// Writes what precedes a terminator. Not even a line may come between it and a merge instruction.
    fn announce(&mut self, terminator: Loc, merge: Option<Merge>) -> Result {
        self.line(
            Section::Body,
            merge.as_ref().map_or(terminator, |merge| merge.loc),
        )?;
        merge.map_or(Ok(()), |merge| {
            self.emit(Section::Body, merge.opcode, &[&merge.operands])
        })
    }

    fn ids(&mut self, values: &[Value]) -> Result<Words> {
        let mut ids = Words::new();
        self.push_values(&mut ids, values).map(|()| ids)
    }

    /// Records that the current block passes `ids` to `target`, and returns the label of that.
    fn edge(&mut self, target: Block, ids: &[u32]) -> u32 {
        let target = self.label(target);
        let state = &mut self.function;
        if !ids.is_empty() {
            let start = state.passed.len();
            state.passed.extend_from_slice(ids);
            state.edges.push(Edge {
                target,
                source: state.label,
                values: start..state.passed.len(),
            });
        }
        target
    }

    /// The edge that a test of a selection's flag always takes, now that the others go past the selection's merge block.
    fn decided_edge(&self, op: OpRef) -> Option<usize> {
        if !op.is(spirv::BranchConditional) {
            return None;
        }
        let selection = self.ir.def_of_kind(op.operand(0), spirv::Selection)?;
        let edge = usize::from(!self.truth_of(self.values.get(op.operand(0)))?);
        let is_bypassed = self
            .function
            .is_bypassed
            .get(self.ir.last_block(selection.region(0))?);
        // The other target must be a merge block or a continue block, which are written whatever leads to them.
        let other = op.successors()[1 - edge];
        let is_exit = |block| self.ir.next_block(block).is_none();
        let is_reserved = is_exit(other)
            || op.parent()?.is(spirv::Loop) && self.ir.next_block(other).is_some_and(is_exit);
        (is_bypassed && is_reserved && self.function.written.get(other)).then_some(edge)
    }

    /// The edge to a block that only the dialect sets apart: one that starts with a construct, or follows a decided test.
    fn edge_without_branch(&self, op: OpRef) -> Option<usize> {
        let starts_construct = |block| {
            self.ir
                .first_op(block)
                .is_some_and(|op| op.is(spirv::Selection) || op.is(spirv::Loop))
        };
        let edge = match op.is(spirv::Branch) {
            true => starts_construct(op.successors()[0]).then_some(0)?,
            false => self.decided_edge(op)?,
        };
        let target = op.successors()[edge];
        (self.ir.edge_count(target) == 1 && !self.function.written.get(target)).then_some(edge)
    }

    fn terminator(&mut self, op: OpRef, merge: Option<Merge>) -> Result {
        if !(op.is(spirv::Branch) || op.is(spirv::BranchConditional) || op.is(spirv::Switch)) {
            return self.op(op);
        }

        if merge.is_none()
            && let Some(edge) = self.edge_without_branch(op)
        {
            let target = op.successors()[edge];
            for (&arg, &passed) in self.ir.args(target).iter().zip(op.successor_operands(edge)) {
                let id = self.value(passed)?;
                self.values.set(arg, id);
            }
            self.function.joined = Some(target);
            return Ok(());
        }
        if merge.is_none()
            && let Some(edge) = self.decided_edge(op)
        {
            let ids = self.ids(op.successor_operands(edge))?;
            let (target, ids) = self.shortcut(op.successors()[edge], ids)?;
            let label = self.edge(target, &ids);
            return self.jump(label);
        }
        if op.is(spirv::BranchConditional) && merge.is_none() && needs_two_labels(op, self.version)
        {
            return self.choose_arguments(op);
        }
        let heads_selection = merge
            .as_ref()
            .is_some_and(|merge| merge.opcode == Op::SelectionMerge);
        // The targets of a switch must lie within it.
        let is_switch = op.is(spirv::Switch) || heads_selection && op.is(spirv::Branch);
        let mut edges = SmallVec::<[(Block, Words); 2]>::new();
        for (index, &target) in op.successors().iter().enumerate() {
            let ids = self.ids(op.successor_operands(index))?;
            edges.push(if is_switch || ids.is_empty() {
                (target, ids)
            } else {
                self.shortcut(target, ids)?
            });
        }
        // A phi has one value for each block before it, so another edge from this block needs a block of its own.
        let must_differ = op.is(spirv::BranchConditional) && self.version >= Version::V1_6;
        let mut labels = Words::new();
        let mut detours = Vec::new();
        let mut first_edges = FxHashMap::default();
        for (index, (target, ids)) in edges.iter().enumerate() {
            let first = match edges.len() {
                ..=2 => usize::from(*target != edges[0].0),
                _ => *first_edges.entry(*target).or_insert(index),
            };
            if first == index {
                labels.push(self.edge(*target, ids));
            } else if must_differ || edges[first].1 != *ids {
                labels.push(self.fresh_id());
                detours.push((labels[index], *target, ids));
            } else {
                labels.push(labels[first]);
            }
        }
        let (opcode, operands) = self.branch(op, &labels, heads_selection)?;
        self.announce(op.loc(), merge)?;
        self.emit(Section::Body, opcode, &[&operands])?;
        for (label, target, ids) in detours {
            self.start(label)?;
            let target = self.edge(target, ids);
            self.jump(target)?;
        }
        Ok(())
    }

    fn branch(&mut self, op: OpRef, labels: &[u32], heads_selection: bool) -> Result<(Op, Words)> {
        if op.is(spirv::Branch) {
            // `OpBranch` cannot follow `OpSelectionMerge`, but a switch without cases can.
            let selector = heads_selection.then(|| self.word_constant(0)).transpose()?;
            return Ok((
                if heads_selection {
                    Op::Switch
                } else {
                    Op::Branch
                },
                selector.into_iter().chain([labels[0]]).collect(),
            ));
        }
        let mut words = Words::from_slice(&[self.value(op.operand(0))?, labels[0]]);
        if op.is(spirv::BranchConditional) {
            words.push(labels[1]);
            words.extend(array_words(op.attr("branch_weights")));
            return Ok((Op::BranchConditional, words));
        }
        for (literal, &label) in op
            .attr("literals")
            .into_iter()
            .flat_map(Attr::element_bits)
            .zip(&labels[1..])
        {
            words.extend(
                number_words(op.operand_type(0), literal)
                    .into_iter()
                    .chain([label]),
            );
        }
        Ok((Op::Switch, words))
    }

    /// Writes a conditional branch with one target as a selection of the arguments, and a plain branch.
    fn choose_arguments(&mut self, op: OpRef) -> Result {
        let source = self.function.label;
        let taken = self.fresh_id();
        let joined = self.fresh_id();
        let (opcode, operands) = self.branch(op, &[taken, joined], true)?;
        self.announce(
            op.loc(),
            Some(Merge {
                opcode: Op::SelectionMerge,
                operands: Words::from_slice(&[joined, 0]),
                loc: op.loc(),
            }),
        )?;
        self.emit(Section::Body, opcode, &[&operands])?;
        self.start(taken)?;
        self.jump(joined)?;
        self.start(joined)?;
        let mut chosen = Words::new();
        for (&if_true, &if_false) in op
            .successor_operands(0)
            .iter()
            .zip(op.successor_operands(1))
        {
            let mut id = self.value(if_true)?;
            if if_true != if_false {
                let result = [self.type_id(self.ir.ty(if_true))?, self.fresh_id()];
                let pairs = [id, taken, self.value(if_false)?, source];
                self.emit(Section::Body, Op::Phi, &[&result, &pairs])?;
                id = result[1];
            }
            chosen.push(id);
        }
        let target = self.edge(op.successors()[0], &chosen);
        self.jump(target)
    }
}
