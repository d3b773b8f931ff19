//! Checks that each use is dominated by its definition, in one walk down the dominator tree.

use crate::{Block, Cfg, Dominators, Error, IdMap, Ir, Op, OpRef, Owner, Region, Result, Traits, Value};

/// How much of a block the op being checked can see.
#[derive(Clone, Copy, Default, PartialEq)]
enum Visible {
    #[default]
    Nothing,
    /// Its arguments, and the ops already passed.
    SoFar,
    Everything,
}

#[derive(Default)]
pub(super) struct Scopes {
    blocks: IdMap<Block, Visible>,
    passed: IdMap<Op, bool>,
}

impl Scopes {
    /// Checks the ops within `root`, apart from those within other isolated ops.
    pub fn check(&mut self, root: OpRef) -> Result {
        let checked = self.regions(root, root);
        if checked.is_err() {
            *self = Self::default();
        }
        checked
    }

    fn regions(&mut self, root: OpRef, op: OpRef) -> Result {
        for &region in op.regions() {
            if let Some(block) = op.ir.only_block(region) {
                let is_graph = op.has(Traits::GRAPH_REGIONS.with(Traits::UNREGISTERED));
                self.blocks.set(block, if is_graph { Visible::Everything } else { Visible::SoFar });
                self.block(root, block)?;
                self.blocks.set(block, Visible::Nothing);
            } else {
                self.graph(root, region)?;
            }
        }
        Ok(())
    }

    fn graph(&mut self, root: OpRef, region: Region) -> Result {
        let cfg = Cfg::new(root.ir, region);
        let dominators = Dominators::new(&cfg);
        for (number, entering) in dominators.traverse() {
            self.blocks.set(cfg.blocks[number], if entering { Visible::SoFar } else { Visible::Nothing });
            if entering {
                self.block(root, cfg.blocks[number])?;
            }
        }
        // Every block of the region dominates one that is never reached.
        let unreachable = Vec::from_iter((0..cfg.blocks.len()).filter(|&number| !dominators.is_reachable(number)));
        if !unreachable.is_empty() {
            self.show(&cfg.blocks, Visible::Everything);
            unreachable.into_iter().try_for_each(|number| self.block(root, cfg.blocks[number]))?;
            self.show(&cfg.blocks, Visible::Nothing);
        }
        Ok(())
    }

    fn show(&mut self, blocks: &[Block], visible: Visible) {
        for &block in blocks {
            self.blocks.set(block, visible);
        }
    }

    fn block(&mut self, root: OpRef, block: Block) -> Result {
        for op in root.ir.ops(block) {
            for (index, &operand) in op.operands().iter().enumerate() {
                if !self.sees(op.ir, operand) {
                    unseen_operand(root, op, index)?;
                }
            }
            if !op.regions().is_empty() && !op.has(Traits::ISOLATED) {
                self.regions(root, op)?;
            }
            self.passed.set(op.id, true);
        }
        Ok(())
    }

    #[inline]
    fn sees(&self, ir: &Ir, value: Value) -> bool {
        match ir.owner(value) {
            Owner::Block(block) => self.blocks.get(block) != Visible::Nothing,
            Owner::Op(op) => match ir.op(op).block().map(|block| self.blocks.get(block)) {
                Some(Visible::SoFar) => self.passed.get(op),
                visible => visible == Some(Visible::Everything),
            },
        }
    }
}

#[cold]
fn unseen_operand(root: OpRef, user: OpRef, index: usize) -> Result {
    let (ir, value) = (user.ir, user.operand(index));
    let Some(home) = ir.value_block(value).filter(|&block| ir.block_region(block).is_some()) else {
        return Err(user.error(format_args!("operand #{index} has no definition")));
    };
    if !ir.is_defined_within(value, root.id) {
        // The walk began at `root`, so it knows nothing of the values around it.
        return match root.has(Traits::ISOLATED) {
            true => Err(user
                .error("using value defined outside the region")
                .note(root.loc(), "required by region isolation constraints")),
            false => Ok(()),
        };
    }
    let (used_in, defined_in) = (user.parent_region(), ir.block_region(home));
    let encloses = |outer: Option<Region>, inner: Option<OpRef>| {
        std::iter::successors(inner, |op| op.parent()).any(|op| op.parent_region() == outer)
    };
    let place = if user.block() == Some(home) {
        "in the same block"
    } else if used_in == defined_in {
        "in the same region"
    } else if encloses(defined_in, Some(user)) {
        "in a parent region"
    } else if encloses(used_in, ir.block_parent(home)) {
        "in a child region"
    } else {
        "neither in a parent nor in a child region"
    };
    let error = Error::new(user.loc(), format!("operand #{index} does not dominate this use"));
    Err(match ir.def(value) {
        Some(def) => error.note(def.loc(), format!("operand defined here (op {place})")),
        None => {
            let number = std::iter::successors(ir.prev_block(home), |&block| ir.prev_block(block)).count();
            let loc = ir.block_parent(home).unwrap_or(user).loc();
            error.note(loc, format!("operand defined as a block argument (block #{number} {place})"))
        }
    })
}
