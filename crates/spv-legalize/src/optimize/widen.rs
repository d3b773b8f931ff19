//! `--gpu-widen-accesses`: loads and stores neighbouring scalars as one vector, and narrow ones as whole words.
//!
//! It runs on flat buffers and scalars, just before the lowering, so it makes no difference which ops they came from.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spv_grammar::{Capability, StorageClass};
use spv_ir::{Attr, DYNAMIC, Ir, Op, Result, Type, Value, Values};
use spv_pass::analysis::Integers;
use spv_pass::{OptionDef, PassContext, PassDef};
use spv_source::memref::AccessOp;
use spv_source::{gpu, memref, vector};
use spv_spirv::TargetEnv;

use super::dot_products::form_dot_products;
use super::positions::Divider;
use super::runs::{Access, Group, groups, storage_of};
use super::{INDEX_WIDTH, erase_with_operands, index_width};
use crate::views::flatten::allocate;
use crate::{Code, Types, kernels, regroup_bits};

pub static PASS: PassDef = PassDef::new(
    "gpu-widen-accesses",
    "Merge the loads and stores of neighbouring scalars in flat buffers, and form integer dot products",
    run,
)
.function_by_function()
.options(&[INDEX_WIDTH, ONE_WIDTH]);

/// WGSL binds a buffer only once, and its store to a lane may write the whole vector.
const ONE_WIDTH: OptionDef = OptionDef::flag(
    "one-width",
    false,
    "Leave a buffer alone unless all of its accesses become equally wide",
);

/// The widest access that GPUs have.
const MAX_BITS: u32 = 128;
const WORD_BITS: u32 = 32;
/// The longest vector that every target has.
const MAX_LANES: usize = 4;

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    let index_width = index_width(cx.options);
    for kernel in kernels(ir.op(root)) {
        let env = TargetEnv::lookup(ir.op(kernel));
        let groups = groups(ir.op(kernel), index_width);
        if env.allows(Capability::Addresses) {
            widen_through_pointers(ir, &groups);
        } else if !groups.is_empty() {
            let integers = Integers::new(ir.op(kernel), index_width);
            let divider = Divider::new(&integers);
            let mut plans = aligned_runs(ir, &groups, &divider);
            if cx.options.flag(ONE_WIDTH.name) {
                plans.retain(|plan| plan.has_one_width(ir));
            }
            widen_through_types(ir, kernel, &plans, divider);
        }
        if env.allows(Capability::DotProduct) && env.allows(Capability::DotProductInput4x8BitPacked)
        {
            form_dot_products(ir, kernel);
        }
    }
    Ok(())
}

/// Accesses to consecutive elements, in the order of those.
#[derive(Clone, Copy)]
struct Run<'a>(&'a [Access]);

/// Cuts `group` into runs that have one of `lengths`, which descend, and that `can_start` where they do.
fn runs<'a>(
    group: &'a Group,
    lengths: &[usize],
    can_start: impl Fn(Op, usize) -> bool,
) -> Vec<Run<'a>> {
    let mut runs = Vec::new();
    let mut rest = &group.accesses[..];
    while let Some(first) = rest.first() {
        let fits = |&length: &usize| {
            let last = rest.get(length - 1);
            last.is_some_and(|last| last.offset.abs_diff(first.offset) == length as u64 - 1)
                && can_start(first.op, length)
        };
        let length = lengths.iter().copied().find(fits);
        runs.extend(length.map(|length| Run(&rest[..length])));
        rest = &rest[length.unwrap_or(1)..];
    }
    runs
}

fn position_of(ir: &Ir, access: Op) -> Value {
    AccessOp::new(ir.op(access)).indices()[0]
}

impl Run<'_> {
    /// The scalars that it stores, or none if it loads.
    fn stored(self, ir: &Ir) -> Values {
        let value = |access: &Access| AccessOp::new(ir.op(access.op)).value();
        self.0.iter().filter_map(value).collect()
    }

    /// The access whose place the wide one takes: the first load, or the last store.
    fn anchor(self, ir: &Ir) -> Access {
        let accesses = self.0.iter().copied();
        let anchor = match ir.op(self.0[0].op).is(memref::Store) {
            true => accesses.max_by_key(|access| access.rank),
            false => accesses.min_by_key(|access| access.rank),
        };
        anchor.expect("a run has accesses")
    }
}

/// The accesses that wide ones stand for. They stay until all of those are built, since a position may depend on a load.
#[derive(Default)]
struct Replaced(Vec<(Op, Option<Value>)>);

impl Replaced {
    /// `loaded` has a scalar for each load of `run`.
    fn add(&mut self, run: Run, loaded: &[Value]) {
        let accesses = run.0.iter().enumerate();
        self.0
            .extend(accesses.map(|(lane, access)| (access.op, loaded.get(lane).copied())));
    }

    fn erase(self, ir: &mut Ir) {
        for &(op, loaded) in &self.0 {
            if let Some(loaded) = loaded {
                ir.replace_uses(ir.op(op).result(0), loaded);
            }
        }
        for (op, _) in self.0 {
            erase_with_operands(ir, op);
        }
    }
}

/// Stores `scalars` as a vector of type `ty` at `place`, a memref and its indices. Without any, loads those of one.
fn move_vector(c: &Code, scalars: &[Value], ty: Type, place: &[Value]) -> Values {
    if scalars.is_empty() {
        return c.split_lanes(c.create(vector::Load, place, ty));
    }
    let operands = [&[c.join_lanes(scalars, ty)], place].concat();
    c.edit().create_op(vector::Store, &operands, &[], &[]);
    Values::new()
}

/// The same for a whole element of `memory`, which may be a scalar.
fn move_element(c: &Code, scalars: &[Value], memory: Value, indices: &[Value]) -> Values {
    if scalars.is_empty() {
        return c.split_lanes(c.load(memory, indices));
    }
    let element = c.join_lanes(scalars, c.ty(memory).element_or_self());
    c.store(element, memory, indices);
    Values::new()
}

/// The bits of the elements of `memory`, if they fill their bytes.
fn element_bits(ir: &Ir, memory: Value) -> Option<u32> {
    let element = ir.ty(memory).element_or_self();
    let bits = element.is_scalar().then(|| element.bits())?;
    bits.filter(|bits| [8, 16, 32, 64].contains(bits))
}

/// OpenCL can load a vector from any element on.
fn widen_through_pointers(ir: &mut Ir, groups: &[Group]) {
    let mut replaced = Replaced::default();
    let c = Code::new(ir);
    for group in groups {
        if element_bits(&c.ir(), group.memory).is_none() {
            continue;
        }
        for run in runs(group, &[MAX_LANES, 2], |_, _| true) {
            let anchor = run.anchor(&c.ir());
            c.edit().build_at(anchor.op);
            // The position of a later load may not have been computed yet.
            let stored = run.stored(&c.ir());
            let first = run.0[0];
            let start = if stored.is_empty() && anchor.op != first.op {
                let position = position_of(&c.ir(), anchor.op);
                c.sub(position, anchor.offset - first.offset)
            } else {
                position_of(&c.ir(), first.op)
            };
            let element = c.ty(group.memory).element_or_self();
            let ty = Type::vector(&[run.0.len() as i64], element);
            replaced.add(run, &move_vector(&c, &stored, ty, &[group.memory, start]));
        }
    }
    replaced.erase(ir);
}

/// How the elements of a buffer make up the words in which it is accessed. A wide element is a word by itself.
#[derive(Clone, Copy)]
struct Packing {
    element: Type,
    word: Type,
    per_word: usize,
}

impl Packing {
    fn of(ir: &Ir, memory: Value) -> Option<Self> {
        let element = ir.ty(memory).element_or_self();
        let per_word = (WORD_BITS / element_bits(ir, memory)?).max(1) as usize;
        Some(Self {
            element,
            word: if per_word > 1 { Type::I32 } else { element },
            per_word,
        })
    }

    /// How many elements one access can move, from the most down.
    fn lengths(self) -> SmallVec<[usize; 3]> {
        let most = (MAX_BITS / self.element.constant_bits()) as usize;
        let halved = std::iter::successors(Some(most), |length| Some(length / 2));
        halved
            .take_while(|&length| length >= self.per_word.max(2))
            .collect()
    }

    /// The type of so many words.
    fn unit(self, words: usize) -> Type {
        match words {
            1 => self.word,
            _ => Type::vector(&[words as i64], self.word),
        }
    }

    /// A pair of floats is cast at once, which needs no integer of their width.
    fn halves(self) -> Option<Type> {
        (self.per_word > 1 && self.element.is_float()).then(|| Type::vector(&[2], self.element))
    }

    fn pack(self, c: &Code, elements: &[Value]) -> Values {
        let word = |elements: &[Value]| match self.halves() {
            Some(halves) => {
                let pair = c.join_lanes(elements, halves);
                c.split_lanes(c.create(vector::BitCast, &[pair], Type::vector(&[1], self.word)))[0]
            }
            None if self.per_word == 1 => elements[0],
            None => regroup_bits(c, elements, self.word)[0],
        };
        elements.chunks(self.per_word).map(word).collect()
    }

    fn unpack(self, c: &Code, words: &[Value]) -> Values {
        let elements = |&word: &Value| match self.halves() {
            Some(halves) => {
                let word = c.join_lanes(&[word], Type::vector(&[1], self.word));
                c.split_lanes(c.create(vector::BitCast, &[word], halves))
            }
            None if self.per_word == 1 => Values::from_slice(&[word]),
            None => regroup_bits(c, &[word], self.element),
        };
        words.iter().flat_map(elements).collect()
    }
}

/// The runs of one buffer.
struct Plan<'a> {
    memory: Value,
    packing: Packing,
    runs: Vec<Run<'a>>,
}

impl Plan<'_> {
    /// Whether its runs are equally long, and all that accesses its buffer.
    fn has_one_width(&self, ir: &Ir) -> bool {
        let length = self.runs[0].0.len();
        self.runs.iter().all(|run| run.0.len() == length)
            && ir.uses(self.memory).count() == self.runs.len() * length
    }
}

/// The runs that start at a multiple of their length, for each buffer that has any.
fn aligned_runs<'a>(ir: &Ir, groups: &'a [Group], divider: &Divider) -> Vec<Plan<'a>> {
    let mut plans = Vec::<Plan>::new();
    let mut numbers = FxHashMap::default();
    for group in groups {
        let Some(packing) = Packing::of(ir, group.memory) else {
            continue;
        };
        let is_aligned =
            |first, length| divider.known_remainder(ir, position_of(ir, first), length) == Some(0);
        let runs = runs(group, &packing.lengths(), is_aligned);
        if runs.is_empty() {
            continue;
        }
        let number = *numbers.entry(group.memory).or_insert(plans.len());
        match plans.get_mut(number) {
            Some(plan) => plan.runs.extend(runs),
            None => plans.push(Plan {
                memory: group.memory,
                packing,
                runs,
            }),
        }
    }
    plans
}

/// Vulkan's pointers cannot be cast, so each buffer is declared anew, with wide elements.
fn widen_through_types(ir: &mut Ir, kernel: Op, plans: &[Plan], divider: Divider) {
    let body = gpu::FuncOp::new(ir.op(kernel)).body();
    let arguments = ir.args(body).to_vec();
    let mut widener = Widener {
        c: &Code::new(ir),
        divider,
        replaced: Replaced::default(),
    };
    let mut aliases = FxHashMap::default();
    for plan in plans {
        let storage = storage_of(&widener.c.ir(), plan.memory);
        if storage == Some(StorageClass::Workgroup) {
            widener.workgroup_memory(plan);
        } else {
            aliases.insert(plan.memory, widener.storage_buffer(plan));
        }
    }
    let Widener { replaced, .. } = widener;
    replaced.erase(ir);
    for plan in plans {
        if let Some(allocation) = ir.def(plan.memory).filter(|op| op.is_unused()) {
            ir.erase(allocation.id);
        }
    }
    if !aliases.is_empty() {
        bind_aliases(ir, kernel, &arguments, &aliases);
    }
}

struct Widener<'a, 'ir> {
    c: &'a Code<'ir>,
    divider: Divider<'a>,
    replaced: Replaced,
}

impl Widener<'_, '_> {
    /// Replaces `run`. `move_words` gets the position of one of its elements, and stores the given words or loads them.
    fn replace(
        &mut self,
        run: Run,
        packing: Packing,
        move_words: impl FnOnce(&mut Divider, Value, &[Value]) -> Values,
    ) {
        let c = self.c;
        let anchor = run.anchor(&c.ir()).op;
        let position = position_of(&c.ir(), anchor);
        let stored = run.stored(&c.ir());
        c.edit().build_at(anchor);
        let loaded = move_words(&mut self.divider, position, &packing.pack(c, &stored));
        self.replaced.add(run, &packing.unpack(c, &loaded));
    }

    /// Each width gets an argument of its own, which is returned. Accesses to single elements keep the old one.
    fn storage_buffer(&mut self, plan: &Plan) -> Values {
        let c = self.c;
        let body = c.ir().value_block(plan.memory);
        let body = body.expect("a storage buffer is an argument");
        let loc = c.ir().value_loc(plan.memory);
        let space = c.ty(plan.memory).memory_space();
        let mut aliases = Values::new();
        for &run in &plan.runs {
            let length = run.0.len();
            let unit = plan.packing.unit(length / plan.packing.per_word);
            let ty = Type::memref(&[DYNAMIC], unit, None, space);
            let known = aliases.iter().copied().find(|&alias| c.ty(alias) == ty);
            let alias = known.unwrap_or_else(|| c.edit().add_arg(body, ty, loc));
            if known.is_none() {
                aliases.push(alias);
            }
            self.replace(run, plan.packing, |divider, position, words| {
                move_element(c, words, alias, &[divider.quotient(c, position, length)])
            });
        }
        aliases
    }

    /// It has only one type, so it becomes rows of words that are as long as its longest run, if that pays.
    fn workgroup_memory(&mut self, plan: &Plan) {
        let c = self.c;
        let Packing { word, per_word, .. } = plan.packing;
        let length = plan.runs.iter().map(|run| run.0.len()).max().unwrap_or(1);
        let Some(singles) = self.single_accesses(plan, length) else {
            return;
        };
        let row_words = length / per_word;
        let rows = c.ty(plan.memory).element_count().unwrap_or(0) as usize / length;
        let shape = [rows as i64, row_words as i64];
        let shape = &shape[..if row_words > 1 { 2 } else { 1 }];
        let ty = Type::memref(shape, word, None, c.ty(plan.memory).memory_space());
        let after = c.ir().after_value(plan.memory);
        let memory = c.at(after, || allocate(c, memref::Alloc, ty));

        let singles = singles.iter().map(std::slice::from_ref).map(Run);
        for run in plan.runs.iter().copied().chain(singles) {
            let count = run.0.len() / per_word;
            self.replace(run, plan.packing, |divider, position, words| {
                let row = divider.quotient(c, position, length);
                if row_words == 1 {
                    return move_element(c, words, memory, &[row]);
                }
                if count == row_words {
                    return move_vector(
                        c,
                        words,
                        plan.packing.unit(count),
                        &[memory, row, c.index(0)],
                    );
                }
                // A shorter run goes word by word.
                let known = divider.known_remainder(&c.ir(), position, length);
                let first = match known {
                    Some(element) => c.index(element / run.0.len() as i64 * count as i64),
                    None => c.and(
                        divider.quotient(c, position, per_word),
                        (row_words - count) as i64,
                    ),
                };
                let move_word = |index: usize| {
                    let column = c.add(first, index as i64);
                    let word = words.get(index..=index).unwrap_or_default();
                    move_element(c, word, memory, &[row, column])
                };
                (0..count).flat_map(move_word).collect()
            });
        }
    }

    /// The accesses to the memory of `plan` that are in no run, if rows of `length` elements suit them all.
    fn single_accesses(&self, plan: &Plan, length: usize) -> Option<Vec<Access>> {
        let ir = self.c.ir();
        if ir.ty(plan.memory).element_count()? % length as u64 != 0 {
            return None;
        }
        let in_runs = plan.runs.iter().flat_map(|run| run.0);
        let in_runs = FxHashSet::from_iter(in_runs.map(|access| access.op));
        let others = ir.users(plan.memory).filter(|op| !in_runs.contains(&op.id));
        let single = |op: spv_ir::OpRef| {
            // A tile is loaded far more often than it is stored, so a load must not have to compute its lane.
            let has_known_lane = || {
                let position = position_of(&ir, op.id);
                self.divider
                    .known_remainder(&ir, position, length)
                    .is_some()
            };
            let suits = op.is(memref::Store) || op.is(memref::Load) && has_known_lane();
            (suits && plan.packing.per_word == 1).then_some(Access {
                op: op.id,
                offset: 0,
                rank: 0,
            })
        };
        others.map(single).collect()
    }
}

/// Moves the `aliases` of each of the old `arguments` of `kernel` beside it, or into its place, and gives them its binding.
fn bind_aliases(ir: &mut Ir, kernel: Op, arguments: &[Value], aliases: &FxHashMap<Value, Values>) {
    let body = gpu::FuncOp::new(ir.op(kernel)).body();
    let mut bound = Vec::new();
    for (index, &argument) in arguments.iter().enumerate() {
        let attrs = Attr::dictionary(ir.op(kernel).arg_attrs(index));
        let others = aliases.get(&argument);
        let own = (others.is_none() || ir.is_used(argument)).then_some(&argument);
        let all = own.into_iter().chain(others.into_iter().flatten());
        bound.extend(all.map(|&value| (value, attrs)));
    }
    let loc = ir.op(kernel).loc();
    ir.take_args(body);
    for &(old, _) in &bound {
        let new = ir.add_arg(body, ir.ty(old), loc);
        ir.replace_uses(old, new);
    }
    let inputs = Types::from_iter(ir.types(ir.args(body)));
    let attrs = Vec::from_iter(bound.into_iter().map(|(_, attrs)| attrs));
    let signature = Attr::from_type(Type::function(&inputs, &[]));
    ir.set_attr(kernel, "function_type", signature);
    ir.set_attr(kernel, "arg_attrs", Attr::array(&attrs));
}
