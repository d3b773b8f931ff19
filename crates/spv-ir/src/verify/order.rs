//! A quick proof of dominance, which the verifier makes as it walks.
//!
//! It counts on no more than that ops come in order, that an entry dominates its region, and that a block dominates those
//! that only it branches to. That covers nearly all structured code. Where it fails, [`super::dominance`] decides.

use smallvec::SmallVec;

use crate::{Block, Id, Ir, Value};

/// Each visit of a block is a scope with a number of its own, from 1. It lasts from one IR to the next, since what an
/// earlier walk has left lies below the floor.
#[derive(Default)]
pub(super) struct Order {
    /// For each value, the number of the scope in which a walk last met its definition.
    homes: Vec<u32>,
    /// For each number, whether the op being checked is within that scope.
    is_open: Vec<bool>,
    proof: Proof,
}

/// The state of the proof for one isolated op.
#[derive(Default)]
pub(super) struct Proof {
    /// Scopes below this number lie outside the op.
    floor: u32,
    has_failed: bool,
}

/// The open scopes of one region: its entry, and then blocks that only the one before branches to.
pub(super) type Chain = SmallVec<[(Block, u32); 8]>;

impl Order {
    /// Prepares for a walk over `ir`.
    pub fn reset(&mut self, ir: &Ir) {
        const MAX_SCOPES: usize = 1 << 22;
        if self.homes.len() <= ir.value_count() || self.is_open.len() > MAX_SCOPES {
            // Zeros take no memory until they are written.
            self.homes = vec![0; 2 * ir.value_count() + 1];
            self.is_open = vec![false];
        }
    }

    /// Starts the proof for an isolated op, and returns that of the op around it.
    pub fn start(&mut self) -> Proof {
        let proof = Proof {
            floor: self.is_open.len() as u32,
            has_failed: false,
        };
        std::mem::replace(&mut self.proof, proof)
    }

    /// Goes back to `outer`, and says whether the proof that ends has succeeded.
    pub fn finish(&mut self, outer: Proof) -> bool {
        !std::mem::replace(&mut self.proof, outer).has_failed
    }

    /// Opens the scope of `block`, which is the next in the region of `chain`, and returns its number.
    #[inline]
    pub fn enter(&mut self, ir: &Ir, block: Block, chain: &mut Chain) -> u32 {
        let predecessor = ir
            .only_edge_into(block)
            .and_then(|(branch, _)| branch.block());
        while let [_, .., (last, scope)] = chain[..]
            && Some(last) != predecessor
        {
            self.is_open[scope as usize] = false;
            chain.pop();
        }
        let scope = self.is_open.len() as u32;
        self.is_open.push(true);
        chain.push((block, scope));
        self.define(ir.args(block).iter().copied(), scope);
        scope
    }

    /// Closes the scopes of a region.
    #[inline]
    pub fn leave(&mut self, chain: &Chain) {
        for &(_, scope) in chain {
            self.is_open[scope as usize] = false;
        }
    }

    #[inline(always)]
    pub fn define(&mut self, values: impl Iterator<Item = Value>, scope: u32) {
        for value in values {
            self.homes[value.index()] = scope;
        }
    }

    #[inline(always)]
    pub fn note_uses(&mut self, values: &[Value]) {
        for value in values {
            let home = self.homes[value.index()];
            if home < self.proof.floor || !self.is_open[home as usize] {
                self.proof.has_failed = true;
            }
        }
    }
}
