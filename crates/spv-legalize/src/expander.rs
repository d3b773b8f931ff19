//! The walk that replaces each value of an expanded type by its parts.

use smallvec::SmallVec;
use spv_ir::{Block, Error, IdMap, Ir, Op, OpRef, Result, Traits, Type, Value, Values};
use spv_source::{arith, func, scf, ub};

use crate::Code;

pub type Types = SmallVec<[Type; 4]>;

/// One way of taking values apart.
pub trait Expansion {
    /// The types that a value of type `ty` becomes, unless it stays as it is.
    fn parts(&self, ty: Type) -> Option<Types>;

    /// Rewrites an op that uses or defines an expanded value. `operands` has the parts of each operand, or the
    /// operand itself, and the answer has those of all results in one list.
    fn rewrite(&mut self, c: &Code, op: Op, operands: &[Values]) -> Result<Values>;
}

/// The error for an op that an expansion has no rule for. `task` completes "failed to ...".
pub fn unsupported(c: &Code, op: Op, task: &str) -> Error {
    c.ir()
        .op(op)
        .error(format_args!("is not supported here: failed to {task}"))
}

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

impl Expander {
    /// Says what `value` became, before or during the walk.
    pub fn bind(&mut self, value: Value, parts: &[Value]) {
        self.spans.set(
            value,
            Some((
                self.pool.len() as u32,
                (self.pool.len() + parts.len()) as u32,
            )),
        );
        self.pool.extend_from_slice(parts);
    }

    fn parts_of(&self, value: Value) -> Values {
        self.spans
            .get(value)
            .map_or([value][..].into(), |(start, end)| {
                self.pool[start as usize..end as usize].into()
            })
    }

    /// Expands `ops`, which are in pre-order, with the arguments of their regions.
    pub fn run(mut self, ir: &mut Ir, ops: &[Op], expansion: &mut impl Expansion) -> Result {
        let c = Code::new(ir);
        let mut replaced = Vec::new();
        for &op in ops {
            let is_expanded = |ty: Type| expansion.parts(ty).is_some();
            let has_expanded =
                |op: OpRef| op.operand_types().chain(op.result_types()).any(is_expanded);
            let affected = has_expanded(c.ir().op(op));
            let blocks = entry_blocks(c.ir().op(op));
            c.edit().build_at(op);
            if c.ir().op(op).has(Traits::FUNCTION) {
                func::expand_signature(&mut c.edit(), op, |ty| flatten([ty], expansion));
            }
            for block in blocks {
                self.block_args(&mut c.edit(), block, expansion);
            }
            if affected {
                self.op(&c, op, expansion)?;
                replaced.push(op);
            }
        }
        replaced.into_iter().for_each(|op| c.edit().erase(op));
        Ok(())
    }

    fn block_args(&mut self, ir: &mut Ir, block: Block, expansion: &impl Expansion) {
        if ir
            .types(ir.args(block))
            .all(|ty| expansion.parts(ty).is_none())
        {
            return;
        }
        let locs = Vec::from_iter(ir.args(block).iter().map(|&arg| ir.value_loc(arg)));
        for (old, loc) in ir.take_args(block).into_iter().zip(locs) {
            let new = Values::from_iter(
                flatten([ir.ty(old)], expansion)
                    .into_iter()
                    .map(|ty| ir.add_arg(block, ty, loc)),
            );
            self.define(ir, old, &new, expansion);
        }
    }

    fn define(&mut self, ir: &mut Ir, old: Value, new: &[Value], expansion: &impl Expansion) {
        match expansion.parts(ir.ty(old)) {
            Some(_) => self.bind(old, new),
            None => ir.replace_uses(old, new[0]),
        }
    }

    fn op(&mut self, c: &Code, op: Op, expansion: &mut impl Expansion) -> Result {
        let kind = c.ir().op(op).kind();
        let passes_on = passes_values_on(c.ir().op(op));
        let in_graph = c.ir().op(op).ancestors().any(|up| {
            up.regions()
                .iter()
                .any(|&region| up.ir.blocks(region).nth(1).is_some())
        });
        if in_graph {
            return Err(c
                .ir()
                .op(op)
                .error("lies among branches; run --lift-cf-to-scf first"));
        }
        let operands = Vec::from_iter(
            c.ir()
                .op(op)
                .operands()
                .iter()
                .map(|&operand| self.parts_of(operand)),
        );
        let results = flatten(c.ir().op(op).result_types(), expansion);
        let new: Values = if passes_on {
            c.results(c.like(
                op,
                &operands.iter().flatten().copied().collect::<Values>(),
                &results,
            ))
        } else if kind == ub::Poison {
            results
                .iter()
                .map(|&ty| c.create(ub::Poison, &[], ty))
                .collect()
        } else if kind == arith::Select && operands[0].len() == 1 {
            operands[1]
                .iter()
                .zip(&operands[2])
                .map(|(&then, &otherwise)| c.select(operands[0][0], then, otherwise))
                .collect()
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

fn entry_blocks(op: OpRef) -> SmallVec<[Block; 2]> {
    op.regions()
        .iter()
        .filter_map(|&region| op.ir.first_block(region))
        .collect()
}

fn flatten(types: impl IntoIterator<Item = Type>, expansion: &impl Expansion) -> Types {
    types
        .into_iter()
        .flat_map(|ty| expansion.parts(ty).unwrap_or_else(|| [ty][..].into()))
        .collect()
}
