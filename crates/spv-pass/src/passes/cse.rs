//! `--cse`: replaces an op by an equal one that dominates it, and erases the dead ops that it meets.

use std::hash::Hasher;

use rustc_hash::{FxHashMap, FxHasher};
use spv_ir::{Block, Cfg, Dominators, Effects, Id, Ir, Loc, Op, OpRef, Region, Result, Traits};

use super::equivalence::{hash_signature, same_regions, same_signature};
use crate::{PassContext, PassDef};

pub static PASS: PassDef =
    PassDef::new("cse", "Compute equal expressions once", run).function_by_function();

/// Ops that differ only within their regions share a hash, and must not all be compared with each other.
const MAX_CANDIDATES: usize = 64;

const CLOBBERS: Effects = Effects::WRITE.with(Effects::UNKNOWN);
const UNREPEATABLE: Effects = CLOBBERS.with(Effects::ALLOCATE).with(Effects::FREE);

fn run(cx: &mut PassContext, root: Op) -> Result {
    Cse::default().regions(cx.ir, root);
    Ok(())
}

/// An op that dominates the one being visited.
struct Known {
    op: Op,
    hash: u32,
    /// The index of the previous one with this hash.
    shadowed: Option<u32>,
    /// [`Cse::writes`] when it was met.
    writes: u32,
}

#[derive(Default)]
struct Cse {
    /// A stack, which is cut back at the end of each scope.
    known: Vec<Known>,
    /// For each hash, the index of the latest known op.
    latest: FxHashMap<u32, u32>,
    /// Known ops below this index lie outside an isolated op.
    floor: usize,
    /// How many of the ops met so far may write to memory.
    writes: u32,
}

impl Cse {
    /// Simplifies the regions of `op`, and returns the effects of the ops in them.
    fn regions(&mut self, ir: &mut Ir, op: Op) -> Effects {
        let outer_floor = self.floor;
        let mut effects = Effects::NONE;
        if ir.op(op).has(Traits::ISOLATED.with(Traits::UNREGISTERED)) {
            self.floor = self.known.len();
        }
        for index in 0..ir.op(op).regions().len() {
            let region = ir.op(op).region(index);
            let scope = self.known.len();
            effects = effects.with(match ir.only_block(region) {
                Some(block) => self.block(ir, block),
                None => self.graph(ir, region),
            });
            self.forget_from(scope);
        }
        self.floor = outer_floor;
        effects
    }

    fn graph(&mut self, ir: &mut Ir, region: Region) -> Effects {
        let cfg = Cfg::new(ir, region);
        let mut scopes = Vec::new();
        let mut effects = Effects::NONE;
        for (number, entering) in Dominators::new(&cfg).traverse() {
            if entering {
                scopes.push(self.known.len());
                effects = effects.with(self.block(ir, cfg.blocks[number]));
            } else {
                self.forget_from(scopes.pop().unwrap_or_default());
            }
        }
        effects
    }

    fn forget_from(&mut self, scope: usize) {
        if scope == 0 && self.known.len() > self.latest.capacity() / 16 {
            self.latest.clear();
            self.known.clear();
        }
        for known in self.known.drain(scope..).rev() {
            match known.shadowed {
                Some(previous) => self.latest.insert(known.hash, previous),
                None => self.latest.remove(&known.hash),
            };
        }
    }

    fn block(&mut self, ir: &mut Ir, block: Block) -> Effects {
        let mut next = ir.first_op(block).map(|op| op.id);
        let mut all = Effects::NONE;
        while let Some(op) = next {
            next = ir.op(op).next().map(|op| op.id);
            let mut effects = ir.op(op).own_effects();
            if ir.op(op).has(Traits::SEALED) {
                effects = ir.op(op).effects();
            } else if !ir.op(op).regions().is_empty() {
                let nested = self.regions(ir, op);
                effects = if effects.has_any(Effects::NESTED) {
                    effects.with(nested)
                } else {
                    effects
                };
            }
            all = all.with(effects);
            if effects.has_any(CLOBBERS) {
                self.writes += 1;
            } else if ir.op(op).is_unused() && ir.op(op).is_removable() {
                ir.erase(op);
            } else if !effects.has_any(UNREPEATABLE)
                && !ir.op(op).has(Traits::TERMINATOR.with(Traits::SYMBOL))
            {
                self.reuse_or_remember(ir, op, effects.has_any(Effects::READ));
            }
        }
        all
    }

    fn reuse_or_remember(&mut self, ir: &mut Ir, id: Op, reads: bool) {
        let op = ir.op(id);
        let hash = hash(ir.op(id));
        let latest = self.latest.entry(hash);
        let shadowed = match &latest {
            std::collections::hash_map::Entry::Occupied(entry) => Some(*entry.get()),
            _ => None,
        };
        let indices = std::iter::successors(shadowed, |&index| self.known[index as usize].shadowed);
        let visible = indices
            .take_while(|&index| index as usize >= self.floor)
            .take(MAX_CANDIDATES);
        let equal = visible
            .map(|index| &self.known[index as usize])
            .find(|known| is_equal(ir.op(known.op), op));
        // A read is repeated only within its block, and with no write in between.
        match equal.filter(|known| {
            !reads || known.writes == self.writes && ir.op(known.op).block() == op.block()
        }) {
            Some(&Known { op: earlier, .. }) => {
                if ir.op(earlier).loc() == Loc::UNKNOWN {
                    ir.set_loc(earlier, op.loc());
                }
                for (old, new) in ir.op(id).results().zip(ir.op(earlier).results()) {
                    ir.replace_uses(old, new);
                }
                ir.erase(id);
            }
            None => {
                latest.insert_entry(self.known.len() as u32);
                self.known.push(Known {
                    op: id,
                    hash,
                    shadowed,
                    writes: self.writes,
                });
            }
        }
    }
}

fn is_commutative_pair(op: OpRef) -> bool {
    op.has(Traits::COMMUTATIVE) && op.operands().len() == 2
}

fn hash(op: OpRef) -> u32 {
    let mut hasher = FxHasher::default();
    hash_signature(op, &mut hasher);
    match *op.operands() {
        [a, b] if is_commutative_pair(op) => {
            for x in [a.min(b), a.max(b)] {
                hasher.write_usize(x.index());
            }
        }
        ref operands => {
            for operand in operands {
                hasher.write_usize(operand.index());
            }
        }
    }
    for child in op.children() {
        hash_signature(child, &mut hasher);
    }
    hasher.finish() as u32
}

fn is_equal(a: OpRef, b: OpRef) -> bool {
    let is_swapped = || is_commutative_pair(a) && a.operands().iter().eq(b.operands().iter().rev());
    same_signature(a, b) && (a.operands() == b.operands() || is_swapped()) && same_regions(a, b)
}
