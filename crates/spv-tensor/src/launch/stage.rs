//! A structured op as a part of a kernel: what it reads and writes, in terms of the kernel's loops.

use rustc_hash::FxHashMap;
use spv_ir::{AffineExpr, AffineKind, Effects, Ir, OpRef, Value};
use spv_source::linalg::{IndexOp, Structured};
use spv_source::{cf, memref};

use super::aliases::may_overlap;
use super::combiner::Combiner;
use crate::indices;
use crate::loops::is_independent;

/// A set of loops, with a bit for each.
pub type LoopSet = u64;

pub fn set_of(loops: &[usize]) -> LoopSet {
    loops.iter().fold(0, |set, at| set | 1 << at)
}

fn loops_in(index: AffineExpr) -> LoopSet {
    let mut set = 0;
    index.for_each_leaf(&mut |leaf| {
        if let AffineKind::Dim(at) = leaf {
            set |= 1 << at;
        }
    });
    set
}

/// The element of an operand at each point of the loops. A scalar has no indices.
#[derive(Clone, PartialEq)]
pub struct Access {
    pub memory: Value,
    pub indices: Vec<AffineExpr>,
}

impl Access {
    /// The loops that move it.
    pub fn loops(&self) -> LoopSet {
        let each = self.indices.iter().map(|&index| loops_in(index));
        each.fold(0, |set, loops| set | loops)
    }
}

/// The loops of a structured op that have more than one round. The others count for nothing.
pub struct Loops {
    /// Those with an element of each output to each round, in the order of the first output.
    pub rows: Vec<usize>,
    /// Those that reduce.
    pub columns: Vec<usize>,
}

impl Loops {
    /// `None` unless a thread can keep the outputs of a row in registers, and the body writes nothing by itself.
    pub fn of(ir: &Ir, form: &Structured) -> Option<Self> {
        let ranges = form.static_ranges(ir);
        if ranges.len() > LoopSet::BITS as usize {
            return None;
        }
        let (mut rows, columns): (Vec<_>, Vec<_>) = (0..ranges.len())
            .filter(|&at| ranges[at] != 1)
            .partition(|&at| is_independent(form, at));
        let order = &form.output_maps().first()?.results;
        rows.sort_by_key(|&at| order.iter().position(|index| index.as_dim() == Some(at)));

        let mut written = form.output_maps().iter().flat_map(|map| &map.results);
        let moves_outputs = written.any(|&index| loops_in(index) & set_of(&columns) != 0);
        let reduces_itself =
            !columns.is_empty() && form.inputs.iter().any(|input| form.outputs.contains(input));
        let is_unruly = |op: OpRef| {
            let is_tame = [Effects::NONE, Effects::NESTED].contains(&op.own_effects())
                || op.is(memref::Load)
                || op.is(cf::Assert);
            let sees_outputs = op.operands().iter().any(|it| form.outputs.contains(it));
            op.id != form.op && (!is_tame || sees_outputs && !op.is(memref::Dim))
        };
        let is_plain = ir.op(form.op).find_all(is_unruly).is_empty();
        (is_plain && !moves_outputs && !reduces_itself).then_some(Self { rows, columns })
    }
}

pub enum Role {
    /// It computes once for each row.
    Row,
    /// It computes once for each column of each row.
    Wide,
    /// It makes a value for each row from the row's columns.
    Reduction(Combiner),
}

pub struct Stage {
    pub form: Structured,
    pub role: Role,
    /// For each of its own loops, one of the kernel's or zero.
    pub counters: Vec<AffineExpr>,
    /// For each operand, unless the body ignores it, what it reads.
    pub reads: Vec<Option<Access>>,
    /// For each output.
    pub writes: Vec<Access>,
    /// The memrefs from which the body loads by itself.
    pub gathered: Vec<Value>,
}

impl Stage {
    /// `ranges` are those of the kernel's loops.
    pub fn new(
        ir: &Ir,
        form: Structured,
        role: Role,
        counters: Vec<AffineExpr>,
        ranges: &[i64],
    ) -> Self {
        let access = |(at, memory): (usize, Value)| {
            let indices = form.maps[at].replace(&counters).into_iter();
            Access {
                memory,
                indices: indices.map(|it| indices::simplify(it, ranges)).collect(),
            }
        };
        let operands = || form.operands().enumerate();
        let reads = operands().map(|it| form.reads(ir, it.0).then(|| access(it)));
        let loads = ir.op(form.op).find_all(|op| op.is(memref::Load));
        let source = |load| memref::AccessOp::new(ir.op(load)).memref();
        Self {
            reads: reads.collect(),
            writes: operands().skip(form.inputs.len()).map(access).collect(),
            gathered: loads.into_iter().map(source).collect(),
            form,
            role,
            counters,
        }
    }

    pub fn is_row(&self) -> bool {
        matches!(self.role, Role::Row)
    }

    /// What it reads of its inputs.
    pub fn inputs(&self) -> impl Iterator<Item = &Access> {
        self.reads[..self.form.inputs.len()].iter().flatten()
    }

    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.reads.iter().flatten().chain(&self.writes)
    }

    pub fn reads_any(&self, accesses: &[Access]) -> bool {
        self.reads
            .iter()
            .flatten()
            .any(|read| accesses.contains(read))
    }

    /// Whether it writes an element that `other` may touch at another point of the loops.
    pub fn disturbs(&self, ir: &Ir, other: &Stage) -> bool {
        self.writes.iter().any(|write| {
            let overlaps = |memory| may_overlap(ir, write.memory, memory);
            other.gathered.iter().any(|&memory| overlaps(memory))
                || other
                    .accesses()
                    .any(|it| it != write && overlaps(it.memory))
        })
    }
}

/// How a read moves through its memory.
#[derive(Clone, Copy)]
pub struct Stream {
    /// The loops that move it at all.
    pub loops: LoopSet,
    /// Those that move it along the innermost dimension.
    pub innermost: LoopSet,
}

impl Stream {
    fn new(indices: impl Iterator<Item = LoopSet>) -> Self {
        let mut stream = Self {
            loops: 0,
            innermost: 0,
        };
        for loops in indices.filter(|&loops| loops != 0) {
            stream.loops |= loops;
            stream.innermost = loops;
        }
        stream
    }
}

/// The loops on which the values of a stage's body depend.
pub struct Dependence {
    loops: FxHashMap<Value, LoopSet>,
    /// One for each read of an input, and each load.
    streams: Vec<Stream>,
}

impl Dependence {
    pub fn of(ir: &Ir, stage: &Stage) -> Self {
        let body = stage.form.body(ir);
        let arguments = ir.args(body).iter().zip(&stage.reads);
        let stream = |read: &Access| Stream::new(read.indices.iter().map(|&it| loops_in(it)));
        let mut this = Self {
            loops: arguments
                .filter_map(|(&argument, read)| Some((argument, read.as_ref()?.loops())))
                .collect(),
            streams: stage.inputs().map(stream).collect(),
        };
        for op in ir.ops(body) {
            // An op with regions depends on all that it uses within them.
            let mut loops = 0;
            op.for_each(|inner| {
                let used = inner.operands().iter().map(|&operand| this.on(operand));
                let own = match IndexOp::of(inner) {
                    Some(index) => loops_in(stage.counters[index.dim() as usize]),
                    None => used.fold(0, |set, loops| set | loops),
                };
                if inner.is(memref::Load) {
                    let indices = memref::AccessOp::new(inner).indices().iter();
                    let stream = Stream::new(indices.map(|&index| this.on(index)));
                    this.streams.push(stream);
                }
                this.loops
                    .extend(inner.results().map(|result| (result, own)));
                loops |= own;
            });
            this.loops
                .extend(op.results().map(|result| (result, loops)));
        }
        this
    }

    pub fn on(&self, value: Value) -> LoopSet {
        self.loops.get(&value).copied().unwrap_or(0)
    }

    /// The loops along which the largest read that only `loops` move finds neighbouring elements.
    pub fn innermost(&self, loops: LoopSet) -> LoopSet {
        let streams = self.streams.iter().filter(|it| it.loops & !loops == 0);
        let largest = streams.max_by_key(|stream| stream.loops.count_ones());
        largest.map_or(0, |stream| stream.innermost)
    }
}
