//! `--mem2reg`: replaces the variables that are only loaded and stored by values and block arguments.
//!
//! All variables of a function are promoted together:
//!
//! 1. each gets a merge wherever its stores meet, which is their iterated dominance frontier;
//! 2. one walk down the dominator trees finds the definition that each load and each merge sees;
//! 3. the merges that a load needs become block arguments.
//!
//! A store within an [inline region](Traits::INLINE_REGION) counts as a store by that op, whose new result it becomes.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_ir::{
    Block, Cfg, Dominators, IdMap, Ir, Op, OpKind, OpRef, Position, Region, Result, Traits, Type,
    Value, VariableUse,
};

use crate::{OptionDef, PassContext, PassDef};

pub static PASS: PassDef = PassDef::new("mem2reg", "Turn variables in memory into values", run)
    .function_by_function()
    .options(&[OptionDef::flag(
        "region-simplify",
        true,
        "Has no effect, as in mlir-opt",
    )]);

fn run(cx: &mut PassContext, root: Op) -> Result {
    // Promoting a variable that held a pointer can set another variable free.
    loop {
        let homes = variables_by_home(cx.ir.op(root));
        if homes.is_empty() {
            return Ok(());
        }
        for (home, variables) in homes {
            Promotion::new(cx.ir, variables).run(cx.ir, home);
        }
    }
}

struct Variable {
    declaration: Op,
    ty: Type,
    undefined: OpKind,
}

/// The variables that can be promoted, by the outermost region that each is seen from through inline regions.
fn variables_by_home(root: OpRef) -> Vec<(Region, Vec<Variable>)> {
    let mut homes = Vec::<(Region, Vec<Variable>)>::new();
    let mut indices = FxHashMap::default();
    let mut has_unknown_branch = FxHashSet::default();
    root.for_each(|op| {
        if !op.successors().is_empty() && op.kind().successor_operands.is_none() {
            has_unknown_branch.extend(home_of(op));
        }
        if let Some(VariableUse::Declare { ty, undefined, .. }) = op.variable_use()
            && let Some(home) = home_of(op)
            && op
                .ir
                .users(op.result(0))
                .all(|user| is_access(user, op.result(0)) && home_of(user) == Some(home))
        {
            let index = *indices.entry(home).or_insert_with(|| {
                homes.push((home, Vec::new()));
                homes.len() - 1
            });
            homes[index].1.push(Variable {
                declaration: op.id,
                ty,
                undefined,
            });
        }
    });
    // Nothing says how an unknown branch would pass a value on.
    homes.retain_mut(|(home, variables)| {
        variables.retain(|variable| {
            let declaration = root.ir.op(variable.declaration);
            !has_unknown_branch.contains(home)
                || root
                    .ir
                    .users(declaration.result(0))
                    .all(|user| user.block() == declaration.block())
        });
        !variables.is_empty()
    });
    homes
}

/// The region around `op` and the inline regions that it lies in, unless the order of its ops means nothing.
fn home_of(op: OpRef) -> Option<Region> {
    let parent = op.parent()?;
    if parent.has(Traits::INLINE_REGION) {
        return home_of(parent);
    }
    let region = op.parent_region()?;
    let is_ordered = !parent.has(
        Traits::GRAPH_REGIONS
            .with(Traits::UNREGISTERED)
            .with(Traits::SEALED),
    );
    is_ordered.then_some(region)
}

fn is_access(user: OpRef, variable: Value) -> bool {
    match user.variable_use() {
        Some(VariableUse::Load(pointer)) => pointer == variable,
        Some(VariableUse::Store { pointer, value }) => pointer == variable && value != variable,
        _ => false,
    }
}

/// What a variable holds at some point.
#[derive(Clone, Copy)]
enum Definition {
    Undefined,
    /// What this store, or this declaration, writes. The value itself may be replaced before it is needed.
    Written(Op),
    /// The merge with this index.
    Merged(usize),
}

/// A new block argument, or a new result of an op with an inline region.
struct Merge {
    variable: usize,
    /// What arrives from each terminator that leads to it.
    incoming: FxHashMap<Op, Definition>,
    is_needed: bool,
    value: Option<Value>,
}

#[derive(Default)]
struct Promotion {
    variables: Vec<Variable>,
    /// The index of the variable that each pointer is.
    numbers: IdMap<Value, Option<u32>>,
    /// The variables that each op writes, in itself or in its inline region.
    written_by: FxHashMap<Op, Vec<usize>>,
    merges: Vec<Merge>,
    /// The blocks that have merges, and those; likewise the ops with an inline region.
    arguments: Vec<(Block, Vec<usize>)>,
    results: Vec<(Op, Vec<usize>)>,
    /// What each variable holds at the point that the walk has reached, and how to go back.
    current: Vec<Definition>,
    undo: Vec<(usize, Definition)>,
    loads: Vec<(Op, usize, Definition)>,
    undefined: FxHashMap<usize, Value>,
}

impl Promotion {
    fn new(ir: &Ir, variables: Vec<Variable>) -> Self {
        let mut promotion = Self {
            current: vec![Definition::Undefined; variables.len()],
            ..Self::default()
        };
        for (number, variable) in variables.iter().enumerate() {
            let declaration = ir.op(variable.declaration);
            let pointer = declaration.result(0);
            promotion.numbers.set(pointer, Some(number as u32));
            let stores = ir
                .users(pointer)
                .filter(|user| !matches!(user.variable_use(), Some(VariableUse::Load(_))));
            for writer in stores.chain([declaration]) {
                // Nothing after the region of its declaration can see the variable.
                let around = writer
                    .ancestors()
                    .take_while(|op| !op.contains(declaration.id));
                for op in [writer].into_iter().chain(around) {
                    let written = promotion.written_by.entry(op.id).or_default();
                    if written.last() == Some(&number) {
                        break;
                    }
                    written.push(number);
                }
            }
        }
        Self {
            variables,
            ..promotion
        }
    }

    fn run(mut self, ir: &mut Ir, home: Region) {
        self.walk_region(ir, home, &[]);
        self.mark_needed();
        self.add_arguments_and_results(ir);
        self.pass_incoming(ir);
        for (load, variable, definition) in std::mem::take(&mut self.loads) {
            let value = self.value_of(ir, variable, definition);
            ir.replace_op(load, &[value]);
        }
        for variable in &self.variables {
            let pointer = ir.op(variable.declaration).result(0);
            for store in Vec::from_iter(ir.users(pointer).map(|user| user.id)) {
                ir.erase(store);
            }
            ir.erase(variable.declaration);
        }
    }

    fn new_merge(&mut self, variable: usize) -> usize {
        self.merges.push(Merge {
            variable,
            incoming: FxHashMap::default(),
            is_needed: false,
            value: None,
        });
        self.merges.len() - 1
    }

    /// The merges at the start of each block.
    fn place_merges(&mut self, ir: &Ir, cfg: &Cfg, dominators: &Dominators) -> Vec<Vec<usize>> {
        let mut writes = Vec::new();
        for (number, &block) in cfg.blocks.iter().enumerate() {
            let written = ir
                .ops(block)
                .filter_map(|op| self.written_by.get(&op.id))
                .flatten();
            writes.extend(written.map(|&variable| (variable, number)));
        }
        writes.sort_unstable();
        writes.dedup();

        let frontiers = dominators.frontiers(cfg);
        let mut merges = vec![Vec::new(); cfg.blocks.len()];
        for writes in writes.chunk_by(|a, b| a.0 == b.0) {
            let variable = writes[0].0;
            let mut pending = Vec::from_iter(writes.iter().map(|write| write.1));
            let mut has_merge = FxHashSet::default();
            while let Some(block) = pending.pop() {
                for &join in frontiers[block]
                    .iter()
                    .filter(|&&join| has_merge.insert(join))
                {
                    merges[join as usize].push(self.new_merge(variable));
                    pending.push(join as usize);
                }
            }
        }
        merges
    }

    /// `results` are the merges that the terminators which leave `region` lead to.
    fn walk_region(&mut self, ir: &Ir, region: Region, results: &[usize]) {
        let cfg = Cfg::new(ir, region);
        let dominators = Dominators::new(&cfg);
        let merges = self.place_merges(ir, &cfg, &dominators);
        let unreachable = (0..cfg.blocks.len()).filter(|&number| !dominators.is_reachable(number));
        let visits = dominators
            .traverse()
            .chain(unreachable.flat_map(|number| [(number, true), (number, false)]));
        let mut marks = Vec::new();
        for (number, entering) in visits {
            if !entering {
                for (variable, earlier) in self.undo.drain(marks.pop().unwrap_or_default()..).rev()
                {
                    self.current[variable] = earlier;
                }
                continue;
            }
            marks.push(self.undo.len());
            self.define_by_merges(&merges[number]);
            for op in ir.ops(cfg.blocks[number]) {
                self.visit(op);
            }
            let Some(last) = ir.last_op(cfg.blocks[number]) else {
                continue;
            };
            let next = cfg.successors[number]
                .iter()
                .flat_map(|&next| &merges[next as usize]);
            for &merge in next.chain(if leaves_parent(last) { results } else { &[] }) {
                let merge = &mut self.merges[merge];
                merge.incoming.insert(last.id, self.current[merge.variable]);
            }
        }
        self.arguments.extend(cfg.blocks.into_iter().zip(merges));
    }

    fn visit(&mut self, op: OpRef) {
        let number = |pointer| self.numbers.get(pointer).map(|number| number as usize);
        match op.variable_use() {
            Some(VariableUse::Load(pointer)) if let Some(variable) = number(pointer) => {
                self.loads.push((op.id, variable, self.current[variable]));
            }
            Some(VariableUse::Store { pointer, .. }) if let Some(variable) = number(pointer) => {
                self.define(variable, Definition::Written(op.id));
            }
            Some(VariableUse::Declare { .. }) if let Some(variable) = number(op.result(0)) => {
                self.define(variable, Definition::Written(op.id));
            }
            _ if op.has(Traits::INLINE_REGION) => {
                let written = self.written_by.get(&op.id).cloned().unwrap_or_default();
                let results =
                    Vec::from_iter(written.into_iter().map(|variable| self.new_merge(variable)));
                self.walk_region(op.ir, op.region(0), &results);
                self.define_by_merges(&results);
                self.results.push((op.id, results));
            }
            _ => {}
        }
    }

    fn define(&mut self, variable: usize, definition: Definition) {
        self.undo.push((
            variable,
            std::mem::replace(&mut self.current[variable], definition),
        ));
    }

    fn define_by_merges(&mut self, merges: &[usize]) {
        for &merge in merges {
            self.define(self.merges[merge].variable, Definition::Merged(merge));
        }
    }

    /// Keeps only the merges that some load sees.
    fn mark_needed(&mut self) {
        let mut pending = Vec::from_iter(self.loads.iter().map(|load| load.2));
        while let Some(definition) = pending.pop() {
            if let Definition::Merged(merge) = definition
                && !std::mem::replace(&mut self.merges[merge].is_needed, true)
            {
                pending.extend(self.merges[merge].incoming.values());
            }
        }
        let arguments = self.arguments.iter_mut().map(|entry| &mut entry.1);
        for merges in arguments.chain(self.results.iter_mut().map(|entry| &mut entry.1)) {
            merges.retain(|&merge| self.merges[merge].is_needed);
        }
        self.results.retain(|entry| !entry.1.is_empty());
    }

    fn add_arguments_and_results(&mut self, ir: &mut Ir) {
        for (block, merges) in &self.arguments {
            for &merge in merges {
                let variable = &self.variables[self.merges[merge].variable];
                self.merges[merge].value =
                    Some(ir.add_arg(*block, variable.ty, ir.op(variable.declaration).loc()));
            }
        }
        for (op, merges) in &mut self.results {
            let old = ir.op(*op);
            let added = merges
                .iter()
                .map(|&merge| self.variables[self.merges[merge].variable].ty);
            let types = Vec::from_iter(old.result_types().chain(added));
            let operands = old.operands().to_vec();
            let kept = old.results().len();
            ir.build_at(*op);
            let new = ir.create_like(*op, &operands, &types);
            let results = Vec::from_iter(ir.op(new).results());
            ir.replace_op(std::mem::replace(op, new), &results[..kept]);
            for (&merge, &result) in merges.iter().zip(&results[kept..]) {
                self.merges[merge].value = Some(result);
            }
        }
    }

    /// Gives each terminator what the merges after it receive.
    fn pass_incoming(&mut self, ir: &mut Ir) {
        let arguments = std::mem::take(&mut self.arguments);
        let merges_of =
            FxHashMap::from_iter(arguments.iter().map(|(block, merges)| (*block, merges)));
        for (block, _) in &arguments {
            let Some(branch) = ir.last_op(*block).map(|op| op.id) else {
                continue;
            };
            let successors = ir.op(branch).successors().to_vec();
            let added = Vec::from_iter(
                successors
                    .iter()
                    .map(|next| self.incoming(ir, merges_of[next], branch)),
            );
            ir.edit_edges(branch, |_, edge, _, passed| {
                passed.extend_from_slice(&added[edge])
            });
        }
        for (op, merges) in std::mem::take(&mut self.results) {
            for exit in Vec::from_iter(
                ir.op(op)
                    .children()
                    .filter(|&child| leaves_parent(child))
                    .map(|exit| exit.id),
            ) {
                let added = self.incoming(ir, &merges, exit);
                ir.set_operands(exit, &[ir.op(exit).operands(), &added].concat());
            }
        }
    }

    fn incoming(&mut self, ir: &mut Ir, merges: &[usize], terminator: Op) -> Vec<Value> {
        let value = |&merge: &usize| {
            let Merge {
                variable, incoming, ..
            } = &self.merges[merge];
            self.value_of(ir, *variable, incoming[&terminator])
        };
        merges.iter().map(value).collect()
    }

    fn value_of(&mut self, ir: &mut Ir, variable: usize, definition: Definition) -> Value {
        let known = match definition {
            Definition::Undefined => None,
            Definition::Merged(merge) => self.merges[merge].value,
            Definition::Written(op) => match ir.op(op).variable_use() {
                Some(VariableUse::Store { value, .. }) => Some(value),
                Some(VariableUse::Declare { initial, .. }) => initial,
                _ => None,
            },
        };
        known.unwrap_or_else(|| {
            *self.undefined.entry(variable).or_insert_with(|| {
                let Variable {
                    declaration,
                    ty,
                    undefined,
                } = self.variables[variable];
                ir.build_at(declaration);
                let start = ir
                    .op(declaration)
                    .block()
                    .map_or(Position::Detached, |block| ir.start_of(block));
                ir.at(start, |ir| ir.create(undefined, &[], ty))
            })
        })
    }
}

/// Whether `op` is a terminator after which control goes on behind its parent.
fn leaves_parent(op: OpRef) -> bool {
    op.has(Traits::TERMINATOR)
        && op.successors().is_empty()
        && op
            .parent()
            .and_then(|parent| parent.region_edges(op, &|_| None))
            .is_some_and(|edges| !edges.is_empty())
}
