//! Checks that each use is dominated by its definition, in a walk down the dominator tree.

use smallvec::SmallVec;

use crate::{Block, Cfg, Dominators, Error, IdMap, OpRef, Region, Result, Traits, Value};

/// Checks the ops within `root`, apart from those within other isolated ops.
pub(super) fn check(root: OpRef) -> Result {
    Scopes {
        homes: IdMap::default(),
        is_open: vec![false],
    }
    .regions(root, root)
}

/// Each visit of a block is a scope with a number of its own, from 1.
struct Scopes {
    /// For each value that the walk has passed, the number of its scope.
    homes: IdMap<Value, u32>,
    /// For each number, whether the op being checked is within that scope.
    is_open: Vec<bool>,
}

impl Scopes {
    fn regions(&mut self, root: OpRef, op: OpRef) -> Result {
        for &region in op.regions() {
            match op.ir.only_block(region) {
                Some(block) if op.has(Traits::GRAPH_REGIONS.with(Traits::UNREGISTERED)) => {
                    self.in_any_order(root, &[block], &[block])?;
                }
                Some(block) => {
                    let scope = self.open();
                    self.block(root, block, scope)?;
                    self.close(scope);
                }
                None => self.graph(root, region)?,
            }
        }
        Ok(())
    }

    fn graph(&mut self, root: OpRef, region: Region) -> Result {
        if root.ir.first_block(region).is_none() {
            return Ok(());
        }
        let cfg = Cfg::new(root.ir, region);
        let dominators = Dominators::new(&cfg);
        let mut scopes = SmallVec::<[u32; 8]>::new();
        for (number, entering) in dominators.traverse() {
            if entering {
                scopes.push(self.open());
                self.block(root, cfg.blocks[number], scopes[scopes.len() - 1])?;
            } else if let Some(scope) = scopes.pop() {
                self.close(scope);
            }
        }
        // Every block of the region dominates one that is never reached.
        let unreachable = (0..cfg.blocks.len()).filter(|&number| !dominators.is_reachable(number));
        let unreachable = Vec::from_iter(unreachable.map(|number| cfg.blocks[number]));
        if unreachable.is_empty() {
            Ok(())
        } else {
            self.in_any_order(root, &unreachable, &cfg.blocks)
        }
    }

    /// Checks `blocks`, which may use all that the `visible` ones define.
    fn in_any_order(&mut self, root: OpRef, blocks: &[Block], visible: &[Block]) -> Result {
        let ir = root.ir;
        let scope = self.open();
        for &block in visible {
            self.define(
                ir.args(block)
                    .iter()
                    .copied()
                    .chain(ir.ops(block).flat_map(OpRef::results)),
                scope,
            );
        }
        blocks
            .iter()
            .try_for_each(|&block| self.block(root, block, scope))?;
        self.close(scope);
        Ok(())
    }

    fn open(&mut self) -> u32 {
        self.is_open.push(true);
        self.is_open.len() as u32 - 1
    }

    fn close(&mut self, scope: u32) {
        self.is_open[scope as usize] = false;
    }

    #[inline(always)]
    fn define(&mut self, values: impl Iterator<Item = Value>, scope: u32) {
        for value in values {
            self.homes.set(value, scope);
        }
    }

    fn block(&mut self, root: OpRef, block: Block, scope: u32) -> Result {
        self.define(root.ir.args(block).iter().copied(), scope);
        for op in root.ir.ops(block) {
            for (index, &operand) in op.operands().iter().enumerate() {
                if !self.sees(operand) {
                    unseen_operand(root, op, index)?;
                }
            }
            if !op.regions().is_empty() && !op.has(Traits::ISOLATED) {
                self.regions(root, op)?;
            }
            self.define(op.results(), scope);
        }
        Ok(())
    }

    #[inline(always)]
    fn sees(&self, value: Value) -> bool {
        self.is_open[self.homes.get(value) as usize]
    }
}

#[cold]
fn unseen_operand(root: OpRef, user: OpRef, index: usize) -> Result {
    let ir = user.ir;
    let value = user.operand(index);
    let Some(home) = ir
        .value_block(value)
        .filter(|&block| ir.block_region(block).is_some())
    else {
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
    let used_in = user.parent_region();
    let defined_in = ir.block_region(home);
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
    let error = Error::new(
        user.loc(),
        format!("operand #{index} does not dominate this use"),
    );
    Err(match ir.def(value) {
        Some(def) => error.note(def.loc(), format!("operand defined here (op {place})")),
        None => {
            let number =
                std::iter::successors(ir.prev_block(home), |&block| ir.prev_block(block)).count();
            let loc = ir.block_parent(home).unwrap_or(user).loc();
            error.note(
                loc,
                format!("operand defined as a block argument (block #{number} {place})"),
            )
        }
    })
}
