//! The verifier. Tests see only the first failure, so the order is upstream's. For each op:
//!
//! 1. dialect attributes, then its declared parts, traits and own checks;
//! 2. the ops in its regions, with those that are isolated last, and in parallel;
//! 3. its terminators, its region check and, for a symbol table, its symbols and their users;
//! 4. if it is isolated, that each definition within it dominates its uses.
//!
//! The inside of a module that has not changed since it passed is skipped, and so are the checks of an op's
//! [signature](crate::Signature) once another op with that signature has passed them.

mod declared;
mod dominance;
mod function;
mod order;
mod shapes;
mod symbols;

pub use function::function_body;
pub use shapes::{compatible_shapes, elementwise, same_operand_types, same_shapes, same_types};

use std::cell::Cell;

use self::order::{Chain, Order};
use crate::{
    Block, Error, NamedAttr, Op, OpRef, Region, Result, SignatureCache, Traits, ensure, parallel,
};

/// Verifies `op` and all within it.
pub fn verify(op: OpRef) -> Result {
    verify_isolated(op).0
}

/// Also returns the ops whose symbol table lies around `op`.
fn verify_isolated(op: OpRef) -> (Result, Vec<Op>) {
    thread_local! {
        /// It lasts from call to call for what it remembers, which holds for any IR.
        static VERIFIER: Cell<Option<Box<Verifier>>> = const { Cell::new(None) };
    }
    let mut verifier = VERIFIER.take().unwrap_or_default();
    verifier.order.reset(op.ir);
    let outcome = (
        verifier.isolated(op),
        std::mem::take(&mut verifier.symbol_users),
    );
    verifier.regions.clear();
    VERIFIER.set(Some(verifier));
    outcome
}

/// Has each dialect check its discardable attributes on `op`.
#[inline]
fn dialect_attrs(op: OpRef) -> Result {
    for &attr in op.discardable_attrs() {
        if let Some(dialect) = op.ir.dialect_of(attr.0) {
            (dialect.verify_op_attr)(op, attr)?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Verifier {
    /// For each signature that has passed, whether its ops have further checks.
    valid_signatures: SignatureCache<bool>,
    order: Order,
    /// Ops with symbol references to check, which wait for their symbol table.
    symbol_users: Vec<Op>,
    /// The regions that count as verified once the isolated op around them has passed, each with whether it holds only
    /// ops of its own op's dialect.
    regions: Vec<(Region, bool)>,
}

impl Verifier {
    fn isolated(&mut self, op: OpRef) -> Result {
        if op.is_partition() {
            return op.children().try_for_each(|child| self.isolated(child));
        }
        // Nothing within an isolated symbol table depends on what is around it.
        let is_unchanged = |&region| op.ir.is_verified(region);
        if op.has(Traits::SYMBOL_TABLE)
            && op.has(Traits::ISOLATED)
            && op.regions().iter().all(is_unchanged)
        {
            self.own_parts(op)?;
            if let Some(check) = op.kind().region_check {
                check(op)?;
            }
            debug_assert!(
                Self::passes_afresh(op),
                "an edit within {} left it marked as verified",
                op.kind()
            );
            return Ok(());
        }
        let first_region = self.regions.len();
        let outer = self.order.start();
        self.whole_op(op)?;
        if self.order.finish(outer) {
            debug_assert!(dominance::check(op).is_ok(), "the quick proof is wrong");
        } else {
            dominance::check(op)?;
        }
        for (region, is_of_one) in self.regions.drain(first_region..) {
            op.ir.mark_verified(region, is_of_one);
        }
        Ok(())
    }

    fn passes_afresh(op: OpRef) -> bool {
        let mut verifier = Self::default();
        verifier.order.reset(op.ir);
        verifier.whole_op(op).is_ok() && dominance::check(op).is_ok()
    }

    /// Checks `op`, if its signature has passed before.
    #[inline(always)]
    fn known_op(&mut self, op: OpRef) -> Option<Result> {
        let outcome = if *self.valid_signatures.get(&op.signature()?)? {
            self.beyond_signature(op)
        } else {
            Ok(())
        };
        debug_assert_eq!(
            outcome.is_ok(),
            dialect_attrs(op).is_ok() && declared::check(op).is_ok(),
            "{} looks beyond its signature",
            op.kind()
        );
        Some(outcome)
    }

    #[inline(never)]
    fn whole_op(&mut self, op: OpRef) -> Result {
        self.own_parts(op)?;
        if !op.has(Traits::UNREGISTERED)
            && let Some(signature) = op.signature()
        {
            let has_dialect = |&(name, _): &NamedAttr| op.ir.dialect_of(name).is_some();
            let has_more = !op.kind().is_judged_by_signature()
                || op.discardable_attrs().iter().any(has_dialect);
            self.valid_signatures.insert(signature, has_more);
        }
        if op.regions().is_empty() {
            Ok(())
        } else {
            self.regions(op)
        }
    }

    #[inline(never)]
    fn beyond_signature(&mut self, op: OpRef) -> Result {
        dialect_attrs(op)?;
        if op.kind().symbol_check.is_some() {
            self.symbol_users.push(op.id);
        }
        declared::check_beyond_signature(op)
    }

    #[inline]
    fn own_parts(&mut self, op: OpRef) -> Result {
        dialect_attrs(op)?;
        if !op.has(Traits::UNREGISTERED) {
            declared::check(op)?;
        }
        if op.kind().symbol_check.is_some() {
            self.symbol_users.push(op.id);
        }
        Ok(())
    }

    fn regions(&mut self, op: OpRef) -> Result {
        let ir = op.ir;
        let outer_users = self.symbol_users.len();
        let mut isolated = Vec::new();
        for (index, &region) in op.regions().iter().enumerate() {
            let is_graph =
                op.has(Traits::GRAPH_REGIONS) && ir.first_block(region) != ir.last_block(region);
            ensure!(
                op,
                !is_graph,
                "expects graph region #{index} to have 0 or 1 blocks"
            );
            if ir
                .first_block(region)
                .is_some_and(|entry| ir.edge_count(entry) > 0)
            {
                return Err(op.plain_error("entry block of region may not have predecessors"));
            }
            let mut is_of_one_dialect = true;
            let mut chain = Chain::new();
            for block in ir.blocks(region) {
                let scope = self.order.enter(ir, block, &mut chain);
                is_of_one_dialect &= self.block(op, block, scope, &mut isolated)?;
            }
            self.order.leave(&chain);
            self.regions.push((region, is_of_one_dialect));
        }
        if !isolated.is_empty() {
            self.isolated_children(op, &isolated)?;
        }
        if let Some(terminator) = op.kind().implicit_terminator {
            declared::check_implicit_terminator(op, terminator)?;
        }
        if op.has(Traits::SYMBOL_TABLE) {
            symbols::check_table(op, &self.symbol_users.split_off(outer_users))?;
        }
        op.kind().region_check.map_or(Ok(()), |check| check(op))
    }

    /// Returns whether its ops are all of the dialect of `parent`.
    fn block(
        &mut self,
        parent: OpRef,
        block: Block,
        scope: u32,
        isolated: &mut Vec<Op>,
    ) -> Result<bool> {
        let ir = parent.ir;
        let is_alone = ir.prev_block(block).is_none() && ir.next_block(block).is_none();
        let needs_terminator =
            !(is_alone && parent.has(Traits::NO_TERMINATOR.with(Traits::UNREGISTERED)));
        let Some(last) = ir.last_op(block) else {
            return match needs_terminator {
                true => Err(parent.plain_error("empty block: expect at least a terminator")),
                false => Ok(true),
            };
        };
        let dialect = parent.kind().dialect();
        let mut is_of_one_dialect = true;
        for op in ir.ops(block) {
            is_of_one_dialect &= op.kind().belongs_to(dialect);
            self.order.note_uses(op.operands());
            let results = op.results();
            if let Some(outcome) = self.known_op(op) {
                outcome?;
            } else if !op.successors().is_empty() && op.id != last.id {
                return Err(op.plain_error(
                    "operation with block successors must terminate its parent block",
                ));
            } else if !op.regions().is_empty() && op.has(Traits::ISOLATED) {
                isolated.push(op.id);
            } else {
                self.whole_op(op)?;
            }
            self.order.define(results, scope);
        }
        let stays_inside = last
            .successors()
            .iter()
            .all(|&next| ir.block_region(next) == ir.block_region(block));
        ensure!(
            last,
            stays_inside,
            "branching to block of a different region"
        );
        if needs_terminator && !last.has(Traits::TERMINATOR.with(Traits::UNREGISTERED)) {
            return Err(last.plain_error(format!(
                "block with no terminator, has '{}' as its last op",
                last.kind()
            )));
        }
        Ok(is_of_one_dialect)
    }

    fn isolated_children(&mut self, parent: OpRef, children: &[Op]) -> Result {
        let ir = parent.ir;
        if children.len() < 8 || !parallel::is_worth_reading(ir.op_count()) {
            return Error::collect(children.iter().map(|&child| self.isolated(ir.op(child))));
        }
        let outcomes = parallel::map(
            children,
            ir.op_count(),
            || (),
            |(), &child| verify_isolated(ir.op(child)),
        );
        Error::collect(outcomes.into_iter().map(|(result, users)| {
            self.symbol_users.extend(users);
            result
        }))
    }
}
