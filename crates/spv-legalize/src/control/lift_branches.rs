//! `--lift-cf-to-scf`: branches become `scf.if`, `scf.index_switch` and `scf.while`, as Vulkan needs.
//!
//! A value that crosses blocks is a variable here. Each construct returns those that it assigns and that are
//! still needed.

use super::inline_region;
use super::liveness::Liveness;
use super::structure::{Condition, Statement, structure};
use crate::{Code, Types};
use rustc_hash::FxHashMap;
use spv_ir::{Cfg, Ir, Op, OpKind, OpRef, Position, Region, Result, Type, Value, Values};
use spv_pass::{PassContext, PassDef};
use spv_source::{cf, func, gpu, scf, ub};

pub static PASS: PassDef = PassDef::new(
    "lift-cf-to-scf",
    "Turn branches into structured control flow",
    run,
)
.function_by_function();

/// The ops whose regions may have several blocks, and the op that leaves each.
const EXITS: [(OpKind, OpKind); 5] = [
    (func::Func, func::Return),
    (gpu::Func, gpu::Return),
    (gpu::Launch, gpu::Terminator),
    (gpu::AllReduce, gpu::Yield),
    (scf::ExecuteRegion, scf::Yield),
];

fn run(cx: &mut PassContext, root: Op) -> Result {
    let mut owners = Vec::new();
    cx.ir.op(root).for_each_post_order(&mut |op| {
        owners.extend(
            EXITS
                .iter()
                .find(|exit| op.is(exit.0))
                .map(|exit| (op.id, exit.1)),
        )
    });
    for (op, exit) in owners {
        let region = cx.ir.op(op).region(0);
        if cx.ir.blocks(region).nth(1).is_some() {
            lift(cx.ir, op, region, exit)?;
        }
        if cx.ir.op(op).is(scf::ExecuteRegion) {
            dissolve(cx.ir, op);
        }
    }
    Ok(())
}

/// Replaces an `scf.execute_region` of one block by that block's ops.
fn dissolve(ir: &mut Ir, op: Op) {
    if scf::terminator(ir.op(op), 0).is(scf::Yield) {
        let results = inline_region(ir, op);
        ir.replace_op(op, &results);
    }
}

fn lift(ir: &mut Ir, owner: Op, region: Region, exit: OpKind) -> Result {
    let cfg = Cfg::new(ir, region);
    let terminators = Vec::from_iter(
        cfg.blocks
            .iter()
            .filter_map(|&block| Some(ir.last_op(block)?.id)),
    );
    let is_known =
        |op: &OpRef| op.kind().belongs_to(&cf::DIALECT) || op.is(exit) || op.is(ub::Unreachable);
    if let Some(unknown) = terminators
        .iter()
        .map(|&op| ir.op(op))
        .find(|op| !is_known(op))
    {
        return Err(unknown.error("is no branch that can be made structured"));
    }
    let types = match ir.op(owner).function_type().and_then(Type::signature) {
        Some((_, results)) => results.to_vec(),
        None if exit == gpu::Terminator => Vec::new(),
        None => ir.op(owner).result_types().collect(),
    };
    ir.set_current_loc(ir.op(owner).loc());
    let next = ir.placeholder(Type::I32);
    let results = Values::from_iter(types.into_iter().map(|ty| ir.placeholder(ty)));

    // The entry block stays, with its ops, and the statements that follow it are built at its end.
    ir.set_position(Position::End(cfg.blocks[0]));
    let tree = structure(0, &cfg.successors);
    let liveness = Liveness::new(ir, &cfg, &tree, next, &results);
    let c = Code::new(ir);
    let mut lifter = Lifter {
        c: &c,
        cfg: &cfg,
        terminators: &terminators,
        liveness,
        constructs: 0,
        current: FxHashMap::default(),
        next,
        results,
    };
    lifter.statements(&tree);
    let results = lifter.read_all(&lifter.results.clone());
    ir.create_op(exit, &results, &[], &[]);
    ir.erase(terminators[0]);
    for &block in &cfg.blocks[1..] {
        ir.erase_block(block);
    }
    Ok(())
}

struct Lifter<'a, 'ir> {
    c: &'a Code<'ir>,
    cfg: &'a Cfg,
    terminators: &'a [Op],
    liveness: Liveness<'a>,
    /// How many constructs have been started.
    constructs: usize,
    /// What each variable holds at the insertion point. One that is missing is not assigned yet.
    current: FxHashMap<Value, Value>,
    /// The variables for the block that runs next, and for the region's results.
    next: Value,
    results: Values,
}

impl Lifter<'_, '_> {
    fn read(&self, value: Value) -> Value {
        match self.current.get(&value) {
            None if self.liveness.is_variable(value) => {
                self.c.create(ub::Poison, &[], self.c.ty(value))
            }
            held => held.copied().unwrap_or(value),
        }
    }

    fn read_all(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.read(value)).collect()
    }

    fn write_all(&mut self, variables: &[Value], values: &[Value]) {
        self.current
            .extend(variables.iter().copied().zip(values.iter().copied()));
    }

    fn terminator_operands(&self, block: u32) -> Values {
        self.c
            .ir()
            .op(self.terminators[block as usize])
            .operands()
            .into()
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                &Statement::Block(block) => self.block(block),
                &Statement::Edge { from, successor } => {
                    let branch = self.terminators[from as usize];
                    let passed =
                        Values::from_slice(self.c.ir().op(branch).successor_operands(successor));
                    self.write_all(&self.edge_targets(from, successor), &self.read_all(&passed));
                }
                &Statement::SetNext(block) => {
                    self.write_all(&[self.next], &[self.c.int(Type::I32, block.into())])
                }
                Statement::If { block, arms } if arms.len() == 2 => {
                    self.choose(self.takes(*block, 0), &[&arms[0], &arms[1]])
                }
                Statement::If { block, arms } => self.choose(
                    self.successor(*block),
                    &Vec::from_iter(arms.iter().map(Vec::as_slice)),
                ),
                Statement::IfNext { targets, body } => {
                    self.choose(self.next_is_in(targets), &[body, &[]])
                }
                Statement::Loop {
                    headers,
                    before,
                    condition,
                    after,
                } => self.repeat(headers, before, condition, after),
            }
        }
    }

    fn edge_targets(&self, from: u32, successor: usize) -> Values {
        self.c
            .ir()
            .args(self.cfg.blocks[self.cfg.successors[from as usize][successor] as usize])
            .into()
    }

    fn block(&mut self, block: u32) {
        let defined = self.liveness.defined_in(&self.c.ir(), block);
        let terminator = self.terminators[block as usize];
        self.write_all(&defined, &defined);
        let ops = if block == 0 {
            Vec::new()
        } else {
            self.c.ir().op_ids(self.cfg.blocks[block as usize])
        };
        for op in ops.into_iter().filter(|&op| op != terminator) {
            let users = self.c.ir().op(op).find_all(|_| true);
            for user in users {
                let operands = Values::from_slice(self.c.ir().op(user).operands());
                let values = self.read_all(&operands);
                if values != operands {
                    self.c.edit().set_operands(user, &values);
                }
            }
            let position = self.c.ir().position();
            self.c.edit().move_op(op, position);
        }
        let loc = self.c.ir().op(terminator).loc();
        self.c.edit().set_current_loc(loc);
        if self.cfg.successors[block as usize].is_empty() {
            self.write_all(
                &self.results.clone(),
                &self.read_all(&self.terminator_operands(block)),
            );
        }
    }

    /// The index of the successor that the switch at the end of `block` picks.
    fn successor(&self, block: u32) -> Value {
        let c = self.c;
        let flag = self.read(self.terminator_operands(block)[0]);
        let cases = cf::case_values(c.ir().op(self.terminators[block as usize]));
        (1..).zip(cases).fold(c.index(0), |picked, (index, case)| {
            c.select(c.eq(flag, c.constant(case)), index, picked)
        })
    }

    /// Whether the terminator of `block` picks `successor`.
    fn takes(&self, block: u32, successor: usize) -> Value {
        if self
            .c
            .ir()
            .op(self.terminators[block as usize])
            .is(cf::Switch)
        {
            return self.c.eq(self.successor(block), successor as i64);
        }
        let condition = self.read(self.terminator_operands(block)[0]);
        if successor == 0 {
            condition
        } else {
            self.c.xor(condition, 1)
        }
    }

    fn next_is_in(&self, blocks: &[u32]) -> Value {
        let tests = blocks
            .iter()
            .map(|&block| self.c.eq(self.read(self.next), i64::from(block)));
        tests
            .reduce(|any, test| self.c.or(any, test))
            .unwrap_or_else(|| self.c.int(Type::I1, 0))
    }

    /// The variables that the next construct hands on, with their types.
    fn start_construct(&mut self) -> (Vec<Value>, Types) {
        let variables = self.liveness.handed_on(self.constructs);
        self.constructs += 1;
        let types = self.c.ir().types(&variables).collect();
        (variables, types)
    }

    /// Runs one of `arms`: for a boolean `selector` the first if it is true, and otherwise the one with its index.
    fn choose(&mut self, selector: Value, arms: &[&[Statement]]) {
        let c = self.c;
        let (variables, types) = self.start_construct();
        let before = self.read_all(&variables);
        let mut arm = |index: usize| {
            self.write_all(&variables, &before);
            self.statements(arms[index]);
            self.read_all(&variables)
        };
        let after = match c.ty(selector) == Type::I1 {
            true => c.if_else(selector, &types, |is_first| arm(usize::from(!is_first))),
            false => c.switch(selector, arms.len(), &types, arm),
        };
        self.write_all(&variables, &after);
    }

    fn repeat(
        &mut self,
        headers: &[u32],
        before: &[Statement],
        condition: &Condition,
        after: &[Statement],
    ) {
        let c = self.c;
        let (variables, types) = self.start_construct();
        let initial = self.read_all(&variables);
        let op = c.edit().create_op(scf::While, &initial, &types, &[]);
        c.fill(op, 0, &types, scf::Condition, |args| {
            self.write_all(&variables, args);
            self.statements(before);
            let goes_on = match condition {
                Condition::Always => c.int(Type::I1, 1),
                &Condition::Takes { block, successor } => self.takes(block, successor),
                Condition::NextIsHeader => self.next_is_in(headers),
            };
            std::iter::once(goes_on)
                .chain(self.read_all(&variables))
                .collect()
        });
        c.fill(op, 1, &types, scf::Yield, |args| {
            self.write_all(&variables, args);
            self.statements(after);
            self.read_all(&variables)
        });
        self.write_all(&variables, &c.results(op));
    }
}
