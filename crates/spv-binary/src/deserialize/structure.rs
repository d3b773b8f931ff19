//! Nests the blocks of a function into `spirv.mlir.selection` and `spirv.mlir.loop` ops, as its merge instructions say.
//!
//! A branch cannot leave a region, but a `break` or a `continue` leaves every selection around it. Such an edge goes
//! to the selection's merge block instead, with a flag set, and a branch after the selection takes it one level
//! further. No block is copied, and each construct keeps its place and its hints.

use smallvec::{SmallVec, smallvec};
use spv_ir::limits::MAX_NESTING;
use spv_ir::{
    Attr, Block, Cfg, CloneMap, Dominators, IdMap, Ir, Loc, Op, OpKind, OpRef, Position, Region,
    Type, Use, Value, Values,
};
use spv_spirv as spirv;

use super::branch::{create_branch, edges, set_edges};
use super::ops::is_repeatable;

/// A selection may be left for the merge block of a switch, and for the merge block or continue target of a loop.
const MAX_EXITS: usize = 3;

/// Leaves room for the modules and the function around the constructs.
const MAX_DEPTH: usize = MAX_NESTING - 8;

/// What a merge instruction declares.
#[derive(Clone, Copy)]
pub struct Construct {
    pub kind: OpKind,
    pub header: Block,
    pub merge: Block,
    /// A loop's continue target, unless that is its header.
    pub continue_target: Option<Block>,
    pub control: Attr,
    /// The numbers that the hints take.
    pub numbers: Option<Attr>,
    pub loc: Loc,
}

/// Why the blocks do not nest. The function is then in no usable state.
pub type Misshapen = &'static str;

#[derive(Clone, Copy, Default)]
struct BlockState {
    /// For how many constructs that are not nested yet this is the merge block or the continue target.
    exit_of: u32,
    /// How many constructs lie within each other in this block.
    depth: usize,
    predecessors: u32,
    /// A branch with no merge instruction chooses between this block and another inside its construct.
    is_choice: bool,
    is_continue_target: bool,
}

/// The region of a construct, while it is being filled.
struct Body {
    region: Region,
    header: Block,
    merge: Block,
    /// The branches that lead to `merge` or to one of `exits`.
    leaving: SmallVec<[Op; 4]>,
    exits: SmallVec<[Block; MAX_EXITS]>,
    depth: usize,
}

struct Nester<'a> {
    ir: &'a mut Ir,
    function: Region,
    blocks: IdMap<Block, BlockState>,
    /// The branch from each construct's op to what was its merge block, innermost first.
    joints: Vec<Op>,
    /// The function's region, and those made so far.
    regions: Vec<Region>,
}

/// `constructs` are in the order of their headers, which puts each before those within it.
pub fn nest(ir: &mut Ir, function: Region, constructs: &[Construct]) -> Result<(), Misshapen> {
    let mut nester = Nester {
        ir,
        function,
        blocks: IdMap::default(),
        joints: Vec::new(),
        regions: vec![function],
    };
    for construct in constructs {
        for exit in construct.exits() {
            nester.update(exit, |state| state.exit_of += 1);
        }
        for &block in construct.continue_target.iter() {
            nester.update(block, |state| state.is_continue_target = true);
        }
    }
    for construct in constructs.iter().rev() {
        for exit in construct.exits() {
            nester.update(exit, |state| state.exit_of -= 1);
        }
        nester.nest(construct)?;
    }
    std::mem::take(&mut nester.regions)
        .into_iter()
        .try_for_each(|region| nester.count_predecessors(region))?;
    nester.close_joints();
    for block in constructs
        .iter()
        .filter_map(|construct| construct.continue_target)
    {
        nester.join_continue(block);
    }
    Ok(())
}

impl Construct {
    fn exits(&self) -> impl Iterator<Item = Block> {
        std::iter::once(self.merge).chain(self.continue_target)
    }
}

impl Nester<'_> {
    fn update(&mut self, block: Block, change: impl FnOnce(&mut BlockState)) {
        let mut state = self.blocks.get(block);
        change(&mut state);
        self.blocks.set(block, state);
    }

    fn terminator(&self, block: Block) -> Op {
        self.ir
            .last_op(block)
            .expect("the reader ends each block with a terminator")
            .id
    }

    fn arg_types(&self, block: Block) -> SmallVec<[Type; 4]> {
        self.ir.types(self.ir.args(block)).collect()
    }

    fn block_after(&mut self, block: Block) -> Block {
        let new = self.ir.new_block();
        self.ir
            .move_block(new, self.function, self.ir.next_block(block));
        new
    }

    fn branch(&mut self, from: Block, to: Block, args: &[Value]) -> Op {
        self.ir.set_position(Position::End(from));
        create_branch(self.ir, spirv::Branch, None, &[(to, args.into())])
    }

    /// Leaves the construct's op where its header was, followed by branches to wherever its blocks led.
    fn nest(&mut self, construct: &Construct) -> Result<(), Misshapen> {
        let is_outside = |block| self.ir.block_region(block) == Some(self.function);
        if construct.header == construct.merge
            || !construct.exits().chain([construct.header]).all(is_outside)
        {
            return Err("two constructs overlap");
        }
        self.ir.set_current_loc(construct.loc);
        let region = self.ir.new_region();
        self.regions.push(region);
        let is_loop = construct.kind == spirv::Loop;
        let (outer, header) = if is_loop {
            self.open_loop(construct, region)
        } else {
            self.open_selection(construct, region)
        };
        let merge = self.ir.new_block();
        let mut body = Body {
            region,
            header,
            merge,
            leaving: smallvec![],
            exits: smallvec![],
            depth: 0,
        };
        self.collect(construct, &mut body)?;
        if body.depth >= MAX_DEPTH {
            return Err("constructs nest too deeply");
        }
        self.update(outer, |state| state.depth = body.depth + 1);
        self.ir.move_block(merge, region, None);
        self.route_exits(construct, &body);

        let mut yielded: Values = self.ir.args(merge).into();
        let escaping = self.escaping_values(&body, &mut yielded);
        let types: SmallVec<[Type; 4]> = self.ir.types(&yielded).collect();
        self.ir.set_current_loc(construct.loc);
        self.ir.set_position(Position::End(merge));
        self.ir.create_op(spirv::Merge, &yielded, &[], &[]);
        self.ir.set_position(Position::End(outer));
        let op = self.ir.create_bare(construct.kind, &[], &types);
        self.ir.set_prop(op, 0, Some(construct.control));
        if let Some(numbers) = construct.numbers {
            self.ir.set_attr(op, spirv::CONTROL_NUMBERS, numbers);
        }
        self.ir.attach_region(op, region);

        let results: Values = self.ir.op(op).results().collect();
        for (&value, &result) in escaping
            .iter()
            .zip(&results[results.len() - escaping.len()..])
        {
            self.ir.replace_uses_if(value, result, |ir, used| {
                is_outside_of(region, ir.op(used.op))
            });
        }
        self.dispatch(construct, &body, outer, &results);
        Ok(())
    }

    /// Returns the block for the op, and the region's header block.
    fn open_selection(&mut self, construct: &Construct, region: Region) -> (Block, Block) {
        let block = construct.header;
        let terminator = self.terminator(construct.header);
        let needs_own_block = self.ir.op(terminator).prev().is_some()
            || self.blocks.get(block).exit_of > 0
            || self.ir.prev_block(block).is_none();
        let header = self.ir.add_block(region, &[]);
        self.ir.move_op(terminator, Position::End(header));
        if !needs_own_block {
            return (block, header);
        }
        let outer = self.block_after(block);
        self.branch(block, outer, &[]);
        (outer, header)
    }

    fn open_loop(&mut self, construct: &Construct, region: Region) -> (Block, Block) {
        let outer = construct.header;
        let entry = self.ir.add_block(region, &[]);
        let header = self.ir.add_block(region, &self.arg_types(outer));
        while let Some(op) = self.ir.first_op(outer) {
            self.ir.move_op(op.id, Position::End(header));
        }
        let args: Values = self.ir.args(outer).into();
        for (index, &arg) in args.iter().enumerate() {
            self.ir.replace_uses(arg, self.ir.args(header)[index]);
        }
        self.branch(entry, header, &args);
        (outer, header)
    }

    /// Moves the construct's blocks into its region, breadth first.
    fn collect(&mut self, construct: &Construct, body: &mut Body) -> Result<(), Misshapen> {
        let mut latch = None;
        let mut next = Some(body.header);
        while let Some(block) = next {
            body.depth = body.depth.max(self.blocks.get(block).depth);
            let terminator = self.terminator(block);
            for index in 0..self.ir.op(terminator).successors().len() {
                let target = self.ir.op(terminator).successors()[index];
                if target == construct.header {
                    if construct.kind != spirv::Loop
                        || latch.replace(block).is_some_and(|other| other != block)
                    {
                        return Err(
                            "a branch leads back to a header, and is not the one back edge of a loop",
                        );
                    }
                } else if target == construct.merge || self.blocks.get(target).exit_of > 0 {
                    body.leave(terminator, (target != construct.merge).then_some(target))?;
                } else if self.ir.block_region(target) == Some(self.function) {
                    self.ir.move_block(target, body.region, None);
                }
            }
            // Nothing need branch to the continue target.
            let left_out = |&block: &Block| self.ir.block_region(block) == Some(self.function);
            if let (None, Some(unreached)) = (
                self.ir.next_block(block),
                construct.continue_target.filter(left_out),
            ) {
                self.ir.move_block(unreached, body.region, None);
            }
            next = self.ir.next_block(block);
        }
        if construct.kind == spirv::Loop {
            self.close_loop(construct, body, latch.ok_or("a loop has no back edge")?);
        }
        Ok(())
    }

    /// Makes the block with the back edge the region's continue block, which must differ from its header.
    fn close_loop(&mut self, construct: &Construct, body: &Body, latch: Block) {
        let mut target = body.header;
        if latch == body.header {
            target = self.ir.add_block(body.region, &self.arg_types(body.header));
            self.branch(target, body.header, &Values::from(self.ir.args(target)));
        } else {
            self.ir.move_block(latch, body.region, None);
        }
        self.retarget(self.terminator(latch), construct.header, target);
    }

    fn retarget(&mut self, branch: Op, old: Block, new: Block) {
        let successors = self.ir.op(branch).successors().iter();
        let successors: SmallVec<[Block; 2]> = successors
            .map(|&block| if block == old { new } else { block })
            .collect();
        self.ir.set_successors(branch, &successors);
    }

    /// Sends every edge that leaves the construct to the region's merge block. Its arguments are those of the
    /// construct's merge block and then, for each other exit, a flag and that exit's arguments.
    fn route_exits(&mut self, construct: &Construct, body: &Body) {
        let targets = || std::iter::once(construct.merge).chain(body.exits.iter().copied());
        for target in targets() {
            for ty in (target != construct.merge)
                .then_some(Type::I1)
                .into_iter()
                .chain(self.arg_types(target))
            {
                self.ir.add_arg(body.merge, ty, construct.loc);
            }
        }
        for &branch in &body.leaving {
            if body.exits.is_empty() {
                self.retarget(branch, construct.merge, body.merge);
                continue;
            }
            self.ir.build_at(branch);
            let mut edges = edges(self.ir.op(branch));
            for (taken, args) in edges
                .iter_mut()
                .filter(|edge| targets().any(|target| target == edge.0))
            {
                let mut routed = Values::new();
                for target in targets() {
                    if target != construct.merge {
                        let flag = [("value", Attr::bool(target == *taken))];
                        routed.push(self.ir.create_with(spirv::Constant, &[], Type::I1, &flag));
                    }
                    if target == *taken {
                        routed.extend_from_slice(args);
                    } else {
                        routed.extend(
                            self.arg_types(target)
                                .into_iter()
                                .map(|ty| self.ir.create(spirv::Undef, &[], ty)),
                        );
                    }
                }
                (*taken, *args) = (body.merge, routed);
            }
            set_edges(self.ir, branch, &edges);
        }
    }

    /// The values of the region that are used after it. Adds what the region must yield for each to `yielded`.
    fn escaping_values(&mut self, body: &Body, yielded: &mut Values) -> Values {
        let mut escaping = find_escaping(self.ir, body.region);
        if escaping
            .iter()
            .any(|&value| self.ir.def(value).is_some_and(is_repeatable))
        {
            self.repeat_handles(body.region);
            escaping = find_escaping(self.ir, body.region);
        }
        if escaping
            .iter()
            .all(|&value| self.ir.value_block(value) == Some(body.header))
        {
            yielded.extend_from_slice(&escaping);
            return escaping;
        }
        let dominance = Dominance::new(self.ir, body.region);
        let mut partial = Values::new();
        for &value in &escaping {
            if dominance.is_available(self.ir, value, body.merge) {
                yielded.push(value);
            } else {
                partial.push(value);
                yielded.push(self.ir.add_arg(
                    body.merge,
                    self.ir.ty(value),
                    self.ir.value_loc(value),
                ));
            }
        }
        // The paths that miss a value's definition also miss its uses.
        if partial.is_empty() {
            return escaping;
        }
        for &branch in &body.leaving {
            self.ir.build_at(branch);
            let from = self
                .ir
                .op(branch)
                .block()
                .expect("a branch lies in a block");
            let pass = |&value: &Value| match dominance.is_available(self.ir, value, from) {
                true => value,
                false => self.ir.create(spirv::Undef, &[], self.ir.ty(value)),
            };
            let passed: Values = partial.iter().map(pass).collect();
            let mut edges = edges(self.ir.op(branch));
            for edge in edges.iter_mut().filter(|edge| edge.0 == body.merge) {
                edge.1.extend_from_slice(&passed);
            }
            set_edges(self.ir, branch, &edges);
        }
        escaping
    }

    /// A shader may not pass a pointer or an image through a phi, which yielding it could need here or further out.
    /// So it is made again where it is used, with its constant indices.
    fn repeat_handles(&mut self, region: Region) {
        let ops = self.ir.blocks(region).flat_map(|block| self.ir.ops(block));
        let handles: Vec<_> = ops
            .filter(|&op| is_repeatable(op))
            .map(|op| (op.id, op.result(0)))
            .collect();
        for &(op, value) in handles.iter().rev() {
            let uses: Vec<Use> = self
                .ir
                .uses(value)
                .filter(|&used| is_outside_of(region, self.ir.op(used.op)))
                .collect();
            for used in uses {
                self.ir.build_at(used.op);
                let copy = self.ir.clone_op(op, &mut CloneMap::default());
                self.ir
                    .set_operand(used.op, used.index, self.ir.op(copy).result(0));
            }
        }
    }

    /// Branches from the construct's op in `block` to the exit whose flag is set, or else to its merge block.
    fn dispatch(
        &mut self,
        construct: &Construct,
        body: &Body,
        mut block: Block,
        results: &[Value],
    ) {
        let (merge_args, mut rest) = results.split_at(self.ir.args(construct.merge).len());
        for &exit in &body.exits {
            let (own, later) = rest.split_at(1 + self.ir.args(exit).len());
            let next = self.block_after(block);
            self.ir.set_position(Position::End(block));
            create_branch(
                self.ir,
                spirv::BranchConditional,
                Some(own[0]),
                &[(exit, own[1..].into()), (next, smallvec![])],
            );
            (block, rest) = (next, later);
        }
        let joint = self.branch(block, construct.merge, merge_args);
        self.joints.push(joint);
    }

    /// Also checks that no branch enters a region from outside.
    fn count_predecessors(&mut self, region: Region) -> Result<(), Misshapen> {
        let merge = self.ir.last_block(region);
        let mut next = self.ir.first_block(region);
        while let Some(block) = next {
            let successors: SmallVec<[Block; 2]> = self.ir.block_successors(block).into();
            let is_choice =
                successors.len() > 1 && !successors.iter().any(|&target| Some(target) == merge);
            for target in successors {
                if self.ir.block_region(target) != Some(region) {
                    return Err("a branch enters a construct other than by its header");
                }
                self.update(target, |state| {
                    (state.predecessors, state.is_choice) =
                        (state.predecessors + 1, state.is_choice | is_choice)
                });
            }
            next = self.ir.next_block(block);
        }
        Ok(())
    }

    /// Puts the ops of the only successor of `branch` in its place, and its block where that successor stood.
    fn absorb(&mut self, branch: Op) {
        let op = self.ir.op(branch);
        let (Some(block), Some(region), target) =
            (op.block(), op.parent_region(), op.successors()[0])
        else {
            return;
        };
        let args: Values = op.operands().into();
        self.ir.erase(branch);
        self.ir.move_block(block, region, Some(target));
        self.ir.inline_block(target, Position::End(block), &args);
    }

    fn close_joints(&mut self) {
        while let Some(joint) = self.joints.pop() {
            let target = self.ir.op(joint).successors()[0];
            let state = self.blocks.get(target);
            // The joint was itself sent elsewhere if its target is also the exit of a construct around it.
            if state.predecessors == 1
                && self.ir.op(joint).block() != Some(target)
                && !state.is_continue_target
                && !self.ir.op(self.terminator(target)).is(spirv::Merge)
            {
                self.absorb(joint);
            }
        }
    }

    /// A `continue` is valid only as a branch to the loop's continue block, so that block must start at its target.
    fn join_continue(&mut self, block: Block) {
        let state = self.blocks.get(block);
        if state.predecessors <= 1 && !state.is_choice {
            return;
        }
        let Some(region) = self.ir.block_region(block) else {
            return;
        };
        while let &[target] = self.ir.block_successors(block)
            && self.ir.op(self.terminator(block)).is(spirv::Branch)
            && self.blocks.get(target).predecessors == 1
            && target != block
            && Some(target) != self.ir.last_block(region)
        {
            self.absorb(self.terminator(block));
        }
    }
}

impl Body {
    fn leave(&mut self, branch: Op, exit: Option<Block>) -> Result<(), Misshapen> {
        if self.leaving.last() != Some(&branch) {
            self.leaving.push(branch);
        }
        self.exits
            .extend(exit.filter(|exit| !self.exits.contains(exit)));
        if self.exits.len() > MAX_EXITS {
            Err("a branch leaves more constructs than a break may")
        } else {
            Ok(())
        }
    }
}

fn is_outside_of(region: Region, user: OpRef) -> bool {
    std::iter::successors(Some(user), |op| op.parent()).all(|op| op.parent_region() != Some(region))
}

fn find_escaping(ir: &Ir, region: Region) -> Values {
    let mut escaping = Values::new();
    for block in ir.blocks(region) {
        let mut check = |value| {
            if ir
                .users(value)
                .any(|user| user.block() != Some(block) && is_outside_of(region, user))
            {
                escaping.push(value);
            }
        };
        for op in ir.ops(block) {
            op.results().for_each(&mut check);
        }
        ir.args(block).iter().copied().for_each(check);
    }
    escaping
}

/// Says in constant time whether one block of a region dominates another.
struct Dominance {
    cfg: Cfg,
    dominators: Dominators,
}

impl Dominance {
    fn new(ir: &Ir, region: Region) -> Self {
        let cfg = Cfg::new(ir, region);
        Self {
            dominators: Dominators::new(&cfg),
            cfg,
        }
    }

    /// Whether `value`, which is defined directly in the region, may be used at the end of `block`.
    fn is_available(&self, ir: &Ir, value: Value, block: Block) -> bool {
        let user = self.cfg.number(block);
        match ir.value_block(value) {
            Some(home) => self.dominators.dominates(self.cfg.number(home), user),
            None => !self.dominators.is_reachable(user),
        }
    }
}
