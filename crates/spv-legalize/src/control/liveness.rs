//! Which variables each construct of a structured tree has to hand on.
//!
//! Statements are numbered in the order of their text. A variable outlives a construct if a later statement reads it,
//! or if a loop around the construct carries it.

use spv_ir::{Cfg, IdMap, Ir, OpRef, Value};

use super::structure::Statement;

/// The values that cross blocks, and how long each is needed.
pub struct Liveness<'a> {
    cfg: &'a Cfg,
    is_variable: IdMap<Value, bool>,
    needed_until: IdMap<Value, u32>,
    position: u32,
    /// The variables in the order in which they are assigned.
    writes: Vec<Value>,
    /// The constructs in pre-order.
    constructs: Vec<Construct>,
}

#[derive(Default)]
struct Construct {
    /// Which of all writes lie in it.
    writes: std::ops::Range<usize>,
    /// The position after which its variables are handed on.
    end: u32,
}

impl<'a> Liveness<'a> {
    /// `next` is the variable for the block that runs next, and `results` are those for the region's results.
    pub fn new(ir: &Ir, cfg: &'a Cfg, tree: &[Statement], next: Value, results: &[Value]) -> Self {
        let mut liveness = Self {
            cfg,
            is_variable: find_variables(ir, cfg),
            needed_until: IdMap::default(),
            position: 0,
            writes: Vec::new(),
            constructs: Vec::new(),
        };
        for &lasting in results.iter().chain([&next]) {
            liveness.is_variable.set(lasting, true);
            liveness.needed_until.set(lasting, u32::MAX);
        }
        liveness.visit(ir, tree, next, results);
        liveness
    }

    pub fn is_variable(&self, value: Value) -> bool {
        self.is_variable.get(value)
    }

    /// The variables that the ops of `block` define.
    pub fn defined_in(&self, ir: &Ir, block: u32) -> Vec<Value> {
        let results = ir
            .ops(self.cfg.blocks[block as usize])
            .flat_map(OpRef::results);
        results.filter(|&value| self.is_variable(value)).collect()
    }

    /// The variables that the construct with this number in pre-order assigns and that outlive it.
    pub fn handed_on(&self, construct: usize) -> Vec<Value> {
        let Construct { writes, end } = &self.constructs[construct];
        let assigned = self.writes[writes.clone()].iter().copied();
        let mut variables =
            Vec::from_iter(assigned.filter(|&variable| self.needed_until.get(variable) > *end));
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    fn need(&mut self, values: &[Value]) {
        for &value in values {
            let until = self.needed_until.get(value).max(self.position);
            self.needed_until.set(value, until);
        }
    }

    fn visit(&mut self, ir: &Ir, statements: &[Statement], next: Value, results: &[Value]) {
        for statement in statements {
            self.position += 1;
            let number = self.constructs.len();
            let first_write = self.writes.len();
            let end = match statement {
                &Statement::Block(block) => {
                    for op in ir.ops(self.cfg.blocks[block as usize]) {
                        op.for_each(|user| self.need(user.operands()));
                    }
                    self.writes.extend(self.defined_in(ir, block));
                    if self.cfg.successors[block as usize].is_empty() {
                        self.writes.extend(results);
                    }
                    continue;
                }
                &Statement::Edge { from, successor } => {
                    let branch = ir
                        .last_op(self.cfg.blocks[from as usize])
                        .expect("a block with an edge has a branch");
                    self.need(branch.successor_operands(successor));
                    self.writes.extend(ir.args(branch.successors()[successor]));
                    continue;
                }
                Statement::SetNext(_) => {
                    self.writes.push(next);
                    continue;
                }
                Statement::If { arms, .. } => {
                    self.constructs.push(Construct::default());
                    for arm in arms {
                        self.visit(ir, arm, next, results);
                    }
                    self.position
                }
                Statement::IfNext { body, .. } => {
                    self.constructs.push(Construct::default());
                    self.visit(ir, body, next, results);
                    self.position
                }
                Statement::Loop {
                    headers,
                    before,
                    after,
                    ..
                } => {
                    self.constructs.push(Construct::default());
                    self.visit(ir, before, next, results);
                    let end_of_before = self.position;
                    self.visit(ir, after, next, results);
                    // One header dominates its loop, so only its arguments come from an earlier round.
                    let mut carried = match headers[..] {
                        [header] => ir.args(self.cfg.blocks[header as usize]).to_vec(),
                        _ => self.writes[first_write..].to_vec(),
                    };
                    // What passes from the first region to the second is read again at the end of that.
                    let written = self.writes[first_write..].iter();
                    carried
                        .extend(written.filter(|&&it| self.needed_until.get(it) > end_of_before));
                    self.position += 1;
                    self.need(&carried);
                    end_of_before
                }
            };
            self.constructs[number] = Construct {
                writes: first_write..self.writes.len(),
                end,
            };
        }
    }
}

/// Marks the values, outside the entry block, that a terminator or another block uses.
fn find_variables(ir: &Ir, cfg: &Cfg) -> IdMap<Value, bool> {
    let mut home = IdMap::default();
    let mut is_variable = IdMap::default();
    for &block in &cfg.blocks[1..] {
        for &arg in ir.args(block) {
            is_variable.set(arg, true);
        }
        for result in ir.ops(block).flat_map(OpRef::results) {
            home.set(result, Some(block));
        }
    }
    for &block in &cfg.blocks {
        for op in ir.ops(block) {
            op.for_each(|user| {
                for &value in user.operands() {
                    if home
                        .get(value)
                        .is_some_and(|home| home != block || op.next().is_none())
                    {
                        is_variable.set(value, true);
                    }
                }
            });
        }
    }
    is_variable
}
