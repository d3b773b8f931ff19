//! Random edits keep the use lists, the order of ops and the counts of edges equal to a plain model's, and a copy is
//! like its original. The seeds are fixed.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use spv_ir::{Block, CloneMap, Ir, Op, OpKind, OpRef, Position, Type, Value};

/// An IR under one root, and what its blocks and ops should hold.
struct Model {
    ir: Ir,
    root: Op,
    blocks: Vec<(Block, Vec<Op>)>,
    operands: HashMap<Op, Vec<Value>>,
    values: Vec<Value>,
}

fn kind() -> OpKind {
    OpKind::unregistered("test.op")
}

fn pick<T: Copy>(items: &[T], choice: usize) -> Option<T> {
    items.get(choice % items.len().max(1)).copied()
}

impl Model {
    fn new() -> Self {
        let mut ir = Ir::new(&[], Default::default());
        let root = ir.create_op(kind(), &[], &[], &[]);
        let region = ir.add_region(root);
        let blocks =
            Vec::from_iter((0..3).map(|_| (ir.add_block(region, &[Type::I32]), Vec::new())));
        let values = blocks.iter().map(|block| ir.args(block.0)[0]).collect();
        Self {
            ir,
            root,
            blocks,
            operands: HashMap::new(),
            values,
        }
    }

    fn ops(&self) -> Vec<Op> {
        self.blocks
            .iter()
            .flat_map(|block| block.1.clone())
            .collect()
    }

    /// Some values, and now and then more than an op's record can count.
    fn some_values(&self, choice: usize) -> Vec<Value> {
        let count = if choice.is_multiple_of(23) {
            300
        } else {
            choice % 4
        };
        (0..count)
            .filter_map(|index| pick(&self.values, choice / (index + 1)))
            .collect()
    }

    /// A block's index, a place among its ops, and that place as the IR names it.
    fn place(&self, choice: usize) -> (usize, usize, Position) {
        let number = choice % self.blocks.len();
        let (block, ops) = &self.blocks[number];
        let at = choice / 7 % (ops.len() + 1);
        (
            number,
            at,
            ops.get(at)
                .map_or(Position::End(*block), |&op| Position::Before(op)),
        )
    }

    fn forget_place(&mut self, op: Op) {
        for (_, ops) in &mut self.blocks {
            ops.retain(|&other| other != op);
        }
    }

    fn insert(
        &mut self,
        choice: usize,
        operands: Vec<Value>,
        build: impl FnOnce(&mut Ir, &[Value]) -> Op,
    ) {
        let (number, at, position) = self.place(choice);
        let op = self.ir.at(position, |ir| build(ir, &operands));
        self.blocks[number].1.insert(at, op);
        self.operands.insert(op, operands);
        self.values.extend(self.ir.op(op).results());
    }

    fn replace(&mut self, old: Value, new: Value) {
        for operand in self
            .operands
            .values_mut()
            .flatten()
            .filter(|operand| **operand == old)
        {
            *operand = new;
        }
    }

    fn edit(&mut self, (action, a, b): (u8, usize, usize)) {
        let value = pick(&self.values, b).expect("the blocks keep their arguments");
        let Some(op) = pick(&self.ops(), a).filter(|_| action > 2) else {
            let results = vec![Type::I32; a % 3];
            return self.insert(a, self.some_values(b), |ir, operands| {
                ir.create_op(kind(), operands, &results, &[])
            });
        };
        match action {
            3 if !self.operands[&op].is_empty() => {
                let index = b % self.operands[&op].len();
                self.ir.set_operand(op, index, value);
                self.operands.get_mut(&op).unwrap()[index] = value;
            }
            4 => {
                let operands = self.some_values(b);
                self.ir.set_operands(op, &operands);
                self.operands.insert(op, operands);
            }
            5 => {
                let old = pick(&self.values, a).unwrap();
                self.ir.replace_uses(old, value);
                self.replace(old, value);
            }
            6 => {
                let results = Vec::from_iter(self.ir.op(op).results());
                let argument = self.values[b % 3];
                self.ir.replace_op(op, &vec![argument; results.len()]);
                for &result in &results {
                    self.replace(result, argument);
                }
                self.values.retain(|value| !results.contains(value));
                self.operands.remove(&op);
                self.forget_place(op);
            }
            7 => {
                self.forget_place(op);
                let (number, at, position) = self.place(b);
                self.ir.move_op(op, position);
                self.blocks[number].1.insert(at, op);
            }
            8 => {
                let number = self
                    .blocks
                    .iter()
                    .position(|block| block.1.contains(&op))
                    .unwrap();
                let at = self.blocks[number]
                    .1
                    .iter()
                    .position(|&other| other == op)
                    .unwrap();
                let rest = self.blocks[number].1.split_off(at);
                self.blocks
                    .insert(number + 1, (self.ir.split_block(op), rest));
            }
            9 if let Some(number) = self.unused_block() => {
                let (block, ops) = self.blocks.remove(number);
                let (number, at, position) = self.place(b);
                self.ir.inline_block(block, position, &[]);
                self.blocks[number].1.splice(at..at, ops);
            }
            10 => {
                let targets = Vec::from_iter(
                    (0..b % 4).map(|index| self.blocks[(a + index * b) % self.blocks.len()].0),
                );
                self.ir.set_successors(op, &targets);
            }
            11 if self
                .ir
                .op(op)
                .results()
                .all(|result| !self.operands[&op].contains(&result)) =>
            {
                self.insert(b, self.operands[&op].clone(), |ir, _| {
                    ir.clone_op(op, &mut CloneMap::default())
                });
            }
            _ => {
                let moved = self.blocks.remove(a % self.blocks.len());
                let at = b % (self.blocks.len() + 1);
                let before = self.blocks.get(at).map(|block| block.0);
                self.ir
                    .move_block(moved.0, self.ir.op(self.root).region(0), before);
                self.blocks.insert(at, moved);
            }
        }
    }

    fn unused_block(&self) -> Option<usize> {
        self.blocks
            .iter()
            .position(|block| self.ir.args(block.0).is_empty() && self.ir.edge_count(block.0) == 0)
    }

    fn check(&self) {
        let ir = &self.ir;
        let ops = self.ops();
        assert!(
            ir.blocks(ir.op(self.root).region(0))
                .eq(self.blocks.iter().map(|block| block.0))
        );
        for (block, expected) in &self.blocks {
            assert_eq!(ir.op_ids(*block), *expected);
            let backwards = std::iter::successors(ir.last_op(*block), |op| op.prev());
            assert!(
                backwards
                    .map(|op| (op.id, op.block()))
                    .eq(expected.iter().rev().map(|&op| (op, Some(*block))))
            );

            let edges_of = |&op: &Op| {
                (0..)
                    .zip(ir.op(op).successors())
                    .filter(|edge| edge.1 == block)
                    .map(move |edge| (op, edge.0))
            };
            let edges = Vec::from_iter(ops.iter().flat_map(edges_of));
            assert_eq!(ir.edge_count(*block), edges.len());
            let only = ir.only_edge_into(*block).map(|(op, index)| (op.id, index));
            assert_eq!(only, (edges.len() == 1).then(|| edges[0]));
        }
        let mut uses = Vec::new();
        for &value in &self.values {
            assert_eq!(ir.has_one_use(value), ir.uses(value).count() == 1);
            uses.extend(ir.uses(value).map(|used| (used.op, used.index, value)));
        }
        let mut expected = Vec::new();
        for op in ops {
            assert_eq!(ir.op(op).operands(), self.operands[&op]);
            expected.extend(
                self.operands[&op]
                    .iter()
                    .enumerate()
                    .map(|(index, &value)| (op, index, value)),
            );
        }
        uses.sort();
        expected.sort();
        assert_eq!(uses, expected);
    }
}

/// For each op within `root`: its block, its operands, its successors and the uses of its results, all by number.
fn outline(root: OpRef) -> Vec<[Vec<usize>; 4]> {
    let ir = root.ir;
    let blocks = Vec::from_iter(ir.blocks(root.region(0)));
    let args = blocks.iter().flat_map(|&block| ir.args(block)).copied();
    let values: HashMap<Value, usize> = args
        .chain(root.children().flat_map(OpRef::results))
        .zip(0..)
        .collect();
    let number = |block: &Block| {
        blocks
            .iter()
            .position(|other| other == block)
            .expect("the block is within")
    };
    let describe = |op: OpRef| {
        [
            op.block().iter().map(number).collect(),
            op.operands()
                .iter()
                .map(|operand| values[operand])
                .collect(),
            op.successors().iter().map(number).collect(),
            op.results().map(|result| ir.uses(result).count()).collect(),
        ]
    };
    root.children().map(describe).collect()
}

fn edits() -> impl Strategy<Value = Vec<(u8, usize, usize)>> {
    prop::collection::vec((0..13u8, 0..10_000usize, 0..10_000usize), 0..60)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn edits_keep_the_lists_right(edits in edits()) {
        let mut model = Model::new();
        for edit in edits {
            model.edit(edit);
            model.check();
        }
    }

    #[test]
    fn a_copy_is_like_its_original_and_leaves_it_alone(edits in edits()) {
        let mut model = Model::new();
        for edit in edits {
            model.edit(edit);
        }
        let original = outline(model.ir.op(model.root));
        let copy = model.ir.at(Position::Detached, |ir| ir.clone_op(model.root, &mut CloneMap::default()));
        assert_eq!(outline(model.ir.op(copy)), original);
        let mut scratch = model.ir.scratch();
        let imported = scratch.import(&model.ir, model.root);
        assert_eq!(outline(scratch.op(imported)), original);
        model.check();
        model.ir.erase(copy);
        model.check();
    }
}
