//! Builds the tree.
//!
//! At each point of a statement list, control is on its way along one of some *pending* edges. A block or loop is
//! placed in the first list in which all its edges are pending, under a guard if edges to other goals are too.
//! Every edge writes the selector at first; the writes that nothing reads are dropped at the end.

use std::collections::{BTreeMap, VecDeque};

use super::loops::{Forest, Goal};
use super::{Condition, END, MAX_BRANCH_DEPTH, Statement};

pub fn place(forest: &Forest) -> Vec<Statement> {
    let mut placer = Placer {
        forest,
        is_read: vec![false; forest.edges.len()],
    };
    let mut list = List::new(None, 0);
    placer.take_edge(&mut list, 0);
    placer.fill(&mut list);
    placer.resolve_writes(&mut list.statements);
    list.statements
}

/// A statement list under construction.
#[derive(Default)]
struct List {
    /// Until `resolve_writes`, a `SetNext` holds the id of its edge.
    statements: Vec<Statement>,
    /// The innermost loop around the list.
    within: Option<usize>,
    /// How many arms lie around the list.
    depth: usize,
    /// The number of pending edges to each goal.
    pending: BTreeMap<Goal, usize>,
    /// The goals that can be placed.
    ready: VecDeque<Goal>,
    /// The pending edges that are not yet known to need their write.
    unread: Vec<usize>,
    /// If the list ends in a two-way branch of which one arm always repeats the loop and the other never: that arm.
    repeating_arm: Option<usize>,
}

impl List {
    fn new(within: Option<usize>, depth: usize) -> Self {
        List {
            within,
            depth,
            ..List::default()
        }
    }
}

struct Placer<'a> {
    forest: &'a Forest,
    /// For each edge, whether its write of the selector can be read.
    is_read: Vec<bool>,
}

impl Placer<'_> {
    fn add_pending(&self, list: &mut List, goal: Goal, count: usize) {
        let total = list.pending.entry(goal).or_default();
        *total += count;
        let node = match goal {
            Goal::Block(block) => self.forest.blocks[block as usize],
            Goal::Enter(id) => self.forest.loops[id].node,
            Goal::Repeat(_) | Goal::End => return,
        };
        if node.arrivals == *total && node.parent == list.within {
            list.ready.push_back(goal);
        }
    }

    fn take_edge(&self, list: &mut List, edge: usize) {
        list.statements.push(Statement::SetNext(edge as u32));
        list.unread.push(edge);
        self.add_pending(list, self.forest.goal(edge), 1);
    }

    /// Lets control fall out of `inner` into `outer`, and returns the statements of `inner`.
    fn close(&self, outer: &mut List, inner: List) -> Vec<Statement> {
        for (goal, count) in inner.pending {
            self.add_pending(outer, goal, count);
        }
        outer.unread.extend(inner.unread);
        inner.statements
    }

    fn read_selector(&mut self, list: &mut List) {
        for edge in list.unread.drain(..) {
            self.is_read[edge] = true;
        }
    }

    /// Places all that can be placed in `list`.
    fn fill(&mut self, list: &mut List) {
        loop {
            self.fill_unguarded(list);
            let Some(goal) = list.ready.pop_front() else {
                return;
            };
            list.pending.remove(&goal);
            self.read_selector(list);
            // The body ends where it would need a guard itself, so that guards follow each other and do not nest.
            let mut body = List::new(list.within, list.depth);
            self.place_goal(&mut body, goal);
            self.fill_unguarded(&mut body);
            let targets = match goal {
                Goal::Block(block) => vec![block],
                Goal::Enter(id) => self.forest.loops[id].headers.clone(),
                Goal::Repeat(_) | Goal::End => unreachable!("only blocks and loops become ready"),
            };
            let body = self.close(list, body);
            list.statements.push(Statement::IfNext { targets, body });
            list.repeating_arm = None;
        }
    }

    fn fill_unguarded(&mut self, list: &mut List) {
        while list.pending.len() == 1
            && let Some(goal) = list.ready.pop_front()
        {
            list.pending.clear();
            self.place_goal(list, goal);
        }
    }

    fn place_goal(&mut self, list: &mut List, goal: Goal) {
        list.repeating_arm = None;
        match goal {
            Goal::Block(block) => self.place_block(list, block),
            Goal::Enter(id) => self.place_loop(list, id),
            Goal::Repeat(_) | Goal::End => unreachable!("only blocks and loops become ready"),
        }
    }

    fn place_block(&mut self, list: &mut List, block: u32) {
        list.unread.clear();
        list.statements.push(Statement::Block(block));
        let edges = self.forest.edges_of(block);
        if edges.len() == 1 {
            if self.forest.edges[edges.start].target != END {
                list.statements.push(Statement::Edge {
                    from: block,
                    successor: 0,
                });
            }
            return self.take_edge(list, edges.start);
        }
        let mut arms = Vec::with_capacity(edges.len());
        for (successor, edge) in edges.enumerate() {
            let mut arm = List::new(list.within, list.depth + 1);
            arm.statements.push(Statement::Edge {
                from: block,
                successor,
            });
            self.take_edge(&mut arm, edge);
            if list.depth < MAX_BRANCH_DEPTH {
                self.fill(&mut arm);
            }
            arms.push(arm);
        }
        if arms.len() == 2
            && let Some(id) = list.within
        {
            let repeats = |arm: usize| arms[arm].pending.contains_key(&Goal::Repeat(id));
            list.repeating_arm = (0..2)
                .find(|&arm| repeats(arm) && arms[arm].pending.len() == 1 && !repeats(1 - arm));
        }
        let arms = arms.into_iter().map(|arm| self.close(list, arm)).collect();
        list.statements.push(Statement::If { block, arms });
    }

    fn place_loop(&mut self, list: &mut List, id: usize) {
        let headers = &self.forest.loops[id].headers;
        let mut body = List::new(Some(id), list.depth);
        for &header in headers {
            self.add_pending(&mut body, Goal::Block(header), 1);
        }
        self.fill(&mut body);
        body.pending.remove(&Goal::Repeat(id));
        if headers.len() > 1 {
            self.read_selector(list);
            self.read_selector(&mut body);
        }
        list.unread.clear();

        let mut after = Vec::new();
        let mut exit = Vec::new();
        let condition = if body.pending.is_empty() {
            Condition::Always
        } else if let Some(successor) = body.repeating_arm
            && let Some(Statement::If { block, mut arms }) = body.statements.pop()
        {
            after = arms.swap_remove(successor);
            exit = arms.swap_remove(0);
            Condition::Takes { block, successor }
        } else {
            self.read_selector(&mut body);
            Condition::NextIsHeader
        };
        body.unread
            .retain(|&edge| self.forest.goal(edge) != Goal::Repeat(id));
        let before = self.close(list, body);
        list.statements.push(Statement::Loop {
            headers: headers.clone(),
            before,
            condition,
            after,
        });
        list.statements.append(&mut exit);
    }

    /// Drops the writes that nothing reads, and gives the others their edge's target.
    fn resolve_writes(&self, statements: &mut Vec<Statement>) {
        statements.retain(|statement| !matches!(statement, Statement::SetNext(edge) if !self.is_read[*edge as usize]));
        for statement in statements {
            match statement {
                Statement::SetNext(edge) => *edge = self.forest.edges[*edge as usize].target,
                Statement::If { arms, .. } => {
                    for arm in arms {
                        self.resolve_writes(arm);
                    }
                }
                Statement::IfNext { body, .. } => self.resolve_writes(body),
                Statement::Loop { before, after, .. } => {
                    self.resolve_writes(before);
                    self.resolve_writes(after);
                }
                Statement::Block(_) | Statement::Edge { .. } => {}
            }
        }
    }
}
