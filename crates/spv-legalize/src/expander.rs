//! The walk that replaces each value of an expanded type by its parts.
//!
//! It carries parts through regions, branches, calls and selections itself, so an [`Expansion`] only has rules for
//! the ops that compute.

use smallvec::{SmallVec, smallvec};
use spv_ir::{
    Block, Cfg, Error, IdMap, Ir, Op, OpRef, Region, Result, Traits, Type, Value, Values,
};
use spv_source::{arith, func, scf, ub};

use crate::Code;

/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

/// One way of splitting values.
pub trait Expansion {
    /// The types that a value of type `ty` becomes, unless it stays as it is.
    fn parts(&self, ty: Type) -> Option<Types>;

    /// Rewrites an op that uses or defines an expanded value. `operands` has the parts of each operand, or the
    /// operand itself, and the answer has those of all results in one list.
    fn rewrite(&mut self, c: &Code, op: Op, operands: &[Values]) -> Result<Values>;

    /// Whether `op` goes to [`Self::rewrite`] even if it only hands values on. Its signature and the arguments of
    /// its regions then stay, and must be [bound](Expander::bind) before the walk.
    fn keeps_types(&self, _op: OpRef) -> bool {
        false
    }
}

/// The error for an op that an expansion has no rule for. `task` completes "failed to ...".
pub fn unsupported(c: &Code, op: Op, task: &str) -> Error {
    c.ir()
        .op(op)
        .error(format_args!("is not supported here: failed to {task}"))
}

/// The first operands of an op, so that a rule can name them: `let [lhs, rhs] = leading(operands);`.
#[track_caller]
pub fn leading<const N: usize, T>(operands: &[T]) -> &[T; N] {
    operands
        .first_chunk()
        .expect("the verifier counts the operands")
}

/// Applies `expansion` to `root` and all within it.
pub fn expand(ir: &mut Ir, root: Op, expansion: &mut impl Expansion) -> Result {
    let ops = definitions_first(ir.op(root));
    Expander::default().run(ir, &ops, expansion)
}

/// `root` and the ops within it, each before the ops in its regions and before those that use its results.
pub fn definitions_first(root: OpRef) -> Vec<Op> {
    fn visit(op: OpRef, ops: &mut Vec<Op>) {
        ops.push(op.id);
        for &region in op.regions() {
            for block in dominators_first(op.ir, region) {
                for inner in op.ir.ops(block) {
                    visit(inner, ops);
                }
            }
        }
    }
    let mut ops = Vec::new();
    visit(root, &mut ops);
    ops
}

/// The reachable blocks of `region` in reverse post-order, and then the others.
fn dominators_first(ir: &Ir, region: Region) -> SmallVec<[Block; 1]> {
    let mut blocks = SmallVec::from_iter(ir.blocks(region));
    if blocks.len() > 1 {
        let cfg = Cfg::new(ir, region);
        let mut rank = vec![usize::MAX; blocks.len()];
        for (position, &number) in cfg.post_order().iter().rev().enumerate() {
            rank[number as usize] = position;
        }
        blocks.sort_by_key(|&block| rank[cfg.number(block)]);
    }
    blocks
}

/// What each expanded value has become so far.
#[derive(Default)]
pub struct Expander {
    /// Where the parts of a value start and end in `pool`.
    spans: IdMap<Value, Option<(u32, u32)>>,
    pool: Vec<Value>,
}

/// Whether `op` only hands its operands on, to regions, results or callers, so that it can hand on parts too.
fn passes_values_on(op: OpRef) -> bool {
    op.has(Traits::TERMINATOR.with(Traits::CALL)) || op.kind().belongs_to(&scf::DIALECT)
}

fn is_affected(op: OpRef, expansion: &impl Expansion) -> bool {
    op.operand_types()
        .chain(op.result_types())
        .any(|ty| expansion.parts(ty).is_some())
}

impl Expander {
    /// Says what `value` became, before or during the walk.
    pub fn bind(&mut self, value: Value, parts: &[Value]) {
        let start = self.pool.len() as u32;
        self.pool.extend_from_slice(parts);
        self.spans.set(value, Some((start, self.pool.len() as u32)));
    }

    /// Expands `ops`, whose [definitions come first](definitions_first), with the arguments of their regions.
    pub fn run(mut self, ir: &mut Ir, ops: &[Op], expansion: &mut impl Expansion) -> Result {
        let c = Code::new(ir);
        let mut replaced = Vec::new();
        for &op in ops {
            c.edit().build_at(op);
            self.regions(&mut c.edit(), op, expansion);
            if !is_affected(c.ir().op(op), expansion) {
                continue;
            }
            if c.ir().op(op).successors().is_empty() {
                self.op(&c, op, expansion)?;
                replaced.push(op);
            } else {
                self.branch(&mut c.edit(), op, expansion)?;
            }
        }
        for op in replaced {
            c.edit().erase(op);
        }
        Ok(())
    }

    fn parts_of(&self, user: OpRef, value: Value, expansion: &impl Expansion) -> Result<Values> {
        match self.spans.get(value) {
            Some((start, end)) => Ok(self.pool[start as usize..end as usize].into()),
            None if expansion.parts(user.ir.ty(value)).is_none() => Ok(smallvec![value]),
            None => Err(user.error(format_args!(
                "uses a {} whose definition does not come first, so it cannot be split",
                user.ir.ty(value)
            ))),
        }
    }

    fn regions(&mut self, ir: &mut Ir, op: Op, expansion: &impl Expansion) {
        if ir.op(op).regions().is_empty() {
            return;
        }
        let keeps_types = expansion.keeps_types(ir.op(op));
        if ir.op(op).has(Traits::FUNCTION) && !keeps_types {
            func::expand_signature(ir, op, |ty| flatten([ty], expansion));
        }
        for index in 0..ir.op(op).regions().len() {
            let blocks = ir.blocks(ir.op(op).region(index)).skip(keeps_types.into());
            for block in SmallVec::<[Block; 2]>::from_iter(blocks) {
                self.block_args(ir, block, expansion);
            }
        }
    }

    fn block_args(&mut self, ir: &mut Ir, block: Block, expansion: &impl Expansion) {
        let args = ir.args(block);
        if ir.types(args).all(|ty| expansion.parts(ty).is_none()) {
            return;
        }
        let locs = Vec::from_iter(args.iter().map(|&arg| ir.value_loc(arg)));
        for (old, loc) in ir.take_args(block).into_iter().zip(locs) {
            let types = flatten([ir.ty(old)], expansion);
            let new = Values::from_iter(types.into_iter().map(|ty| ir.add_arg(block, ty, loc)));
            self.define(ir, old, &new, expansion);
        }
    }

    fn define(&mut self, ir: &mut Ir, old: Value, new: &[Value], expansion: &impl Expansion) {
        match expansion.parts(ir.ty(old)) {
            Some(_) => self.bind(old, new),
            None => ir.replace_uses(old, new[0]),
        }
    }

    fn branch(&mut self, ir: &mut Ir, op: Op, expansion: &impl Expansion) -> Result {
        let mut outcome = Ok(());
        ir.edit_edges(op, |ir, _, _, passed| {
            let parts = passed
                .iter()
                .map(|&value| self.parts_of(ir.op(op), value, expansion));
            match parts.collect::<Result<Vec<_>>>() {
                Ok(parts) => *passed = parts.concat().into(),
                Err(error) => outcome = Err(error),
            }
        });
        outcome?;
        if is_affected(ir.op(op), expansion) {
            let message = "branches on a value that has to be split; run --lift-cf-to-scf first";
            return Err(ir.op(op).error(message));
        }
        Ok(())
    }

    fn op(&mut self, c: &Code, op: Op, expansion: &mut impl Expansion) -> Result {
        let ir = c.ir();
        let old = ir.op(op);
        let kind = old.kind();
        let passes_on = passes_values_on(old) && !expansion.keeps_types(old);
        let is_selection =
            arith::SelectOp::of(old).is_some_and(|select| ir.ty(select.condition()) == Type::I1);
        let types = flatten(old.result_types(), expansion);
        let parts = |&operand| self.parts_of(old, operand, expansion);
        let operands: Vec<Values> = old.operands().iter().map(parts).collect::<Result<_>>()?;
        drop(ir);

        let new: Values = if passes_on {
            c.results(c.like(op, &operands.concat(), &types))
        } else if kind == ub::Poison {
            let poison = |&ty| c.create(ub::Poison, &[], ty);
            types.iter().map(poison).collect()
        } else if is_selection {
            let [condition, then, otherwise] = leading(&operands);
            let select = |(&then, &otherwise)| c.select(condition[0], then, otherwise);
            then.iter().zip(otherwise).map(select).collect()
        } else {
            expansion.rewrite(c, op, &operands)?
        };

        let mut rest = &new[..];
        for old in c.results(op) {
            let parts;
            (parts, rest) = rest.split_at(flatten([c.ty(old)], expansion).len());
            self.define(&mut c.edit(), old, parts, expansion);
        }
        Ok(())
    }
}

fn flatten(types: impl IntoIterator<Item = Type>, expansion: &impl Expansion) -> Types {
    types
        .into_iter()
        .flat_map(|ty| expansion.parts(ty).unwrap_or_else(|| smallvec![ty]))
        .collect()
}
