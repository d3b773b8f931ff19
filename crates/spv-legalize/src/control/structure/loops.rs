//! Finds the nest of loops, and says of each edge what it leads to.
//!
//! A loop is a strongly connected component, and its headers are the blocks entered from outside. Without the
//! edges back to its headers, its inner loops are the components that remain.

use std::ops::Range;

use super::{END, MAX_LOOP_DEPTH};

/// What an edge leads to. With each loop seen as one node, the edges that do not repeat a loop form no cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    Block(u32),
    Enter(usize),
    Repeat(usize),
    End,
}

/// Where a block or a loop stands.
#[derive(Clone, Copy, Default)]
pub struct Node {
    /// The innermost loop around it.
    pub parent: Option<usize>,
    /// How many edges have it as their goal. The start of a loop's body counts as one to each header.
    pub arrivals: usize,
}

pub struct Loop {
    pub node: Node,
    pub headers: Vec<u32>,
}

pub struct Edge {
    pub target: u32,
    /// `None` until it is known, which for an unreachable edge is never.
    goal: Option<Goal>,
}

pub struct Forest {
    /// Edge 0 enters the graph. A block without successors has one edge, to [`END`].
    pub edges: Vec<Edge>,
    first_edge: Vec<usize>,
    pub blocks: Vec<Node>,
    pub loops: Vec<Loop>,
}

impl Forest {
    pub fn new(entry: u32, successors: &[&[u32]]) -> Self {
        let mut edges = vec![Edge {
            target: entry,
            goal: None,
        }];
        let mut first_edge = vec![1];
        for targets in successors {
            edges.extend(targets.iter().map(|&target| Edge { target, goal: None }));
            if targets.is_empty() {
                edges.push(Edge {
                    target: END,
                    goal: Some(Goal::End),
                });
            }
            first_edge.push(edges.len());
        }
        let mut forest = Forest {
            edges,
            first_edge,
            blocks: vec![Node::default(); successors.len()],
            loops: vec![],
        };
        let mut search = Search {
            order: vec![UNSEEN; successors.len()],
            component: vec![0; successors.len()],
        };
        forest.split(&mut search, None, &[entry], 1);
        forest
    }

    pub fn edges_of(&self, block: u32) -> Range<usize> {
        self.first_edge[block as usize]..self.first_edge[block as usize + 1]
    }

    pub fn goal(&self, edge: usize) -> Goal {
        self.edges[edge].goal.expect("a reachable edge has a goal")
    }

    /// The target of an edge that has no goal yet, and so lies within the part being split.
    fn open_target(&self, edge: usize) -> Option<u32> {
        self.edges[edge]
            .goal
            .is_none()
            .then_some(self.edges[edge].target)
    }

    /// Splits the body of `parent`, which starts at `roots`, into blocks and loops.
    fn split(&mut self, search: &mut Search, parent: Option<usize>, roots: &[u32], depth: usize) {
        let components = search.components(self, roots);
        let first_loop = self.loops.len();
        let node = Node {
            parent,
            arrivals: 0,
        };
        let mut goals = Vec::with_capacity(components.len());
        for blocks in &components {
            let first = blocks[0];
            if blocks.len() > 1
                || self
                    .edges_of(first)
                    .any(|edge| self.open_target(edge) == Some(first))
            {
                goals.push(Goal::Enter(self.loops.len()));
                let headers = if depth < MAX_LOOP_DEPTH {
                    Vec::new()
                } else {
                    blocks.clone()
                };
                self.loops.push(Loop { node, headers });
            } else {
                goals.push(Goal::Block(first));
                self.blocks[first as usize] = node;
            }
        }

        let goal_of = |block: u32| goals[search.component[block as usize]];
        for &root in roots {
            self.arrive(goal_of(root), root);
        }
        if parent.is_none() {
            self.edges[0].goal = Some(goal_of(roots[0]));
        }
        let mut inner_edges = Vec::new();
        for &block in components.iter().flatten() {
            for edge in self.edges_of(block) {
                let Some(target) = self.open_target(edge) else {
                    continue;
                };
                match goal_of(target) {
                    goal @ Goal::Enter(id) if goal == goal_of(block) => {
                        inner_edges.push((edge, id))
                    }
                    goal => {
                        self.edges[edge].goal = Some(goal);
                        self.arrive(goal, target);
                    }
                }
            }
        }

        for new in &mut self.loops[first_loop..] {
            new.headers.sort_unstable();
            new.headers.dedup();
        }
        for (edge, id) in inner_edges {
            if self.loops[id]
                .headers
                .binary_search(&self.edges[edge].target)
                .is_ok()
            {
                self.edges[edge].goal = Some(Goal::Repeat(id));
            }
        }
        for id in first_loop..self.loops.len() {
            self.split(search, Some(id), &self.loops[id].headers.clone(), depth + 1);
        }
    }

    fn arrive(&mut self, goal: Goal, target: u32) {
        if let Goal::Enter(id) = goal {
            self.loops[id].node.arrivals += 1;
            self.loops[id].headers.push(target);
        } else {
            self.blocks[target as usize].arrivals += 1;
        }
    }
}

const UNSEEN: usize = usize::MAX;
const FINISHED: usize = usize::MAX - 1;

/// The tables of the path-based search for strongly connected components, shared by all its runs.
struct Search {
    /// A block's position among those that await their component, or `UNSEEN` or `FINISHED`.
    order: Vec<usize>,
    /// A block's index in the latest result.
    component: Vec<usize>,
}

impl Search {
    /// The components that `roots` reach over edges without a goal.
    fn components(&mut self, forest: &Forest, roots: &[u32]) -> Vec<Vec<u32>> {
        let mut components: Vec<Vec<u32>> = Vec::new();
        let mut waiting = Vec::new();
        // The positions in `waiting` at which a component may start.
        let mut starts: Vec<usize> = Vec::new();
        let mut path: Vec<(u32, Range<usize>)> = Vec::new();
        let mut roots = roots.iter().copied();
        loop {
            let next = match path.last_mut() {
                Some((_, edges)) => edges.find_map(|edge| forest.open_target(edge)),
                None => roots.next(),
            };
            if let Some(block) = next {
                let position = self.order[block as usize];
                if position == UNSEEN {
                    self.order[block as usize] = waiting.len();
                    starts.push(waiting.len());
                    waiting.push(block);
                    path.push((block, forest.edges_of(block)));
                } else {
                    while starts.pop_if(|start| *start > position).is_some() {}
                }
                continue;
            }
            let Some((block, _)) = path.pop() else { break };
            if let Some(start) = starts.pop_if(|start| *start == self.order[block as usize]) {
                for &member in &waiting[start..] {
                    self.order[member as usize] = FINISHED;
                    self.component[member as usize] = components.len();
                }
                components.push(waiting.split_off(start));
            }
        }
        for &block in components.iter().flatten() {
            self.order[block as usize] = UNSEEN;
        }
        components
    }
}
