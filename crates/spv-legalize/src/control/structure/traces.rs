//! Runs graphs and their trees on the same decisions, and compares what they do.

use super::{Condition, MAX_DEPTH, Statement, structure};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Graph = Vec<Vec<u32>>;

/// Walks the graph in step with the tree, and fails where the tree departs from it.
struct Run<'a> {
    graph: &'a Graph,
    decisions: std::slice::Iter<'a, usize>,
    /// The block that the graph runs next, once the edge to it has been taken.
    due: Option<u32>,
    /// The edge that the graph takes next.
    edge: Option<(u32, usize)>,
    next: Option<u32>,
}

impl Run<'_> {
    fn choice(&self, block: u32) -> usize {
        let (from, successor) = self.edge.unwrap();
        assert_eq!(from, block);
        successor
    }

    /// Returns `None` when the decisions run out.
    fn run(&mut self, statements: &[Statement]) -> Option<()> {
        for statement in statements {
            match statement {
                Statement::Block(block) => {
                    assert_eq!(self.due.take(), Some(*block));
                    let choice = self
                        .decisions
                        .next()?
                        .checked_rem(self.graph[*block as usize].len());
                    self.edge = choice.map(|successor| (*block, successor));
                    // A stale selector must never be read.
                    self.next = None;
                }
                Statement::Edge { from, successor } => {
                    assert_eq!(self.edge.take(), Some((*from, *successor)));
                    self.due = Some(self.graph[*from as usize][*successor]);
                }
                Statement::If { block, arms } => self.run(&arms[self.choice(*block)])?,
                Statement::SetNext(target) => self.next = Some(*target),
                Statement::IfNext { targets, body } if targets.contains(&self.next.unwrap()) => {
                    self.run(body)?
                }
                Statement::IfNext { .. } => {}
                Statement::Loop {
                    headers,
                    before,
                    condition,
                    after,
                } => loop {
                    self.run(before)?;
                    match condition {
                        Condition::Takes { block, successor }
                            if self.choice(*block) != *successor =>
                        {
                            break;
                        }
                        Condition::NextIsHeader if !headers.contains(&self.next.unwrap()) => {
                            break;
                        }
                        _ => self.run(after)?,
                    }
                },
            }
        }
        Some(())
    }
}

#[derive(Default)]
struct Census {
    blocks: Vec<u32>,
    writes: usize,
    depth: usize,
}

impl Census {
    fn visit(&mut self, statements: &[Statement], depth: usize) {
        self.depth = self.depth.max(depth);
        for statement in statements {
            match statement {
                Statement::Block(block) => self.blocks.push(*block),
                Statement::SetNext(_) => self.writes += 1,
                Statement::Edge { .. } => {}
                Statement::If { arms, .. } => {
                    for arm in arms {
                        self.visit(arm, depth + 1);
                    }
                }
                Statement::IfNext { body, .. } => self.visit(body, depth + 1),
                Statement::Loop { before, after, .. } => {
                    self.visit(before, depth + 1);
                    self.visit(after, depth + 1);
                }
            }
        }
    }
}

fn check(graph: &Graph, walks: &[Vec<usize>]) -> Census {
    let tree = structure(0, graph);
    for decisions in walks {
        let mut run = Run {
            graph,
            decisions: decisions.iter(),
            due: Some(0),
            edge: None,
            next: None,
        };
        if run.run(&tree).is_some() {
            assert_eq!(
                (run.due, run.edge),
                (None, None),
                "the tree ends before the graph"
            );
        }
    }
    let mut census = Census::default();
    census.visit(&tree, 0);
    census.blocks.sort_unstable();
    assert!(
        census.blocks.is_sorted_by(|a, b| a < b),
        "a block is duplicated"
    );
    assert!(census.depth <= MAX_DEPTH);
    census
}

/// Graphs whose edges mostly go a short way forward, as in programs, but may go anywhere.
fn graphs() -> impl Strategy<Value = Graph> {
    let step = prop_oneof![6 => 1..4i32, 2 => -4..1i32, 1 => -60..60i32];
    let block = prop_oneof![1 => Just(vec![]), 12 => prop::collection::vec(step, 1..4)];
    prop::collection::vec(block, 1..60).prop_map(|blocks| {
        let last = blocks.len() as i32 - 1;
        let targets = |(block, steps): (i32, Vec<i32>)| {
            steps
                .iter()
                .map(|step| (block + step).clamp(0, last) as u32)
                .collect()
        };
        (0..).zip(blocks).map(targets).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_tree_does_what_its_graph_does(
        graph in graphs(),
        walks in prop::collection::vec(prop::collection::vec(0..6usize, 80), 8),
    ) {
        check(&graph, &walks);
    }
}

#[test]
fn plain_shapes_need_no_selector() {
    let diamond = vec![vec![1, 2], vec![3], vec![3], vec![]];
    let do_while = vec![vec![1], vec![1, 2], vec![]];
    let early_return = vec![vec![1, 2], vec![], vec![]];
    let diamond_in_while = vec![vec![1, 5], vec![2, 3], vec![4], vec![4], vec![0], vec![]];
    let nested_whiles = vec![vec![4, 1], vec![2, 3], vec![1], vec![0], vec![]];
    for graph in [
        diamond,
        do_while,
        early_return,
        diamond_in_while,
        nested_whiles,
    ] {
        assert_eq!(
            check(&graph, &[vec![0; 20], vec![1; 20]]).writes,
            0,
            "{graph:?}"
        );
    }
}

#[test]
fn a_long_run_of_early_exits_stays_shallow() {
    let length = 50_000;
    let graph = (0..length)
        .map(|block| vec![block + 1, length])
        .chain([vec![]])
        .collect();
    let census = check(
        &graph,
        &[vec![0; 60_000], [vec![0; 100], vec![1; 2]].concat()],
    );
    assert_eq!(census.blocks.len(), graph.len());
    assert!(census.depth < 20);
}

#[test]
fn a_deep_nest_of_loops_is_flattened() {
    let length = 2_000u32;
    let graph = (0..length)
        .map(|block| vec![block + 1, block.saturating_sub(1)])
        .chain([vec![]])
        .collect();
    let census = check(
        &graph,
        &[
            vec![0; 3_000],
            [0, 0, 1].repeat(3_000),
            [vec![0; 50], vec![1; 60]].concat(),
        ],
    );
    assert_eq!(census.blocks.len(), graph.len());
}
