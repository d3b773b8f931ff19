//! When a lowered kernel reads and writes each of its buffers, and so what its barriers and atomics have to order.
//!
//! A time is the rank of an op in post-order. An op in a loop may run at any time of that loop.

use rustc_hash::FxHashMap;
use spv_grammar::{MemorySemantics, StorageClass};
use spv_ir::{IdMap, Ir, Op, OpKind, OpRef, SymbolTable, Traits, Value};
use spv_legalize::is_restricted;
use spv_spirv::{self as spirv, EnumAttr};

const LOADS: [OpKind; 2] = [spirv::Load, spirv::KhrCooperativeMatrixLoad];
const STORES: [OpKind; 2] = [spirv::Store, spirv::KhrCooperativeMatrixStore];

/// The times from `first` to `last`.
#[derive(Clone, Copy)]
struct Span {
    first: u32,
    last: u32,
}

impl Default for Span {
    fn default() -> Self {
        Self {
            first: u32::MAX,
            last: 0,
        }
    }
}

impl Span {
    fn is_empty(self) -> bool {
        self.first > self.last
    }

    fn with(self, other: Self) -> Self {
        Self {
            first: self.first.min(other.first),
            last: self.last.max(other.last),
        }
    }

    /// Whether something at these times can happen before something at the `other` ones.
    fn may_precede(self, other: Self) -> bool {
        self.first < other.last
    }
}

/// When some memory is accessed.
#[derive(Clone, Copy, Default)]
struct Usage {
    reads: Span,
    writes: Span,
    /// From the loads to the last effects that depend on them. A driver may load at any of these times.
    in_flight: Span,
}

impl Usage {
    fn with(self, other: Self) -> Self {
        Self {
            reads: self.reads.with(other.reads),
            writes: self.writes.with(other.writes),
            in_flight: self.in_flight.with(other.in_flight),
        }
    }

    fn accesses(self) -> Span {
        self.reads.with(self.writes)
    }
}

/// Memory that threads share: a binding, a parameter or a workgroup variable.
#[derive(Default)]
pub(super) struct Buffer {
    /// Its global variables. A binding has one for each width of its accesses.
    pub variables: Vec<Op>,
    /// Its loads and stores.
    pub accesses: Vec<Op>,
    pub is_workgroup: bool,
    /// Whether no other buffer can be the same memory.
    pub is_restricted: bool,
    /// Whether a barrier or an atomic orders its accesses.
    pub is_ordered: bool,
    /// Whether a thread may have to see what another one wrote there.
    pub is_coherent: bool,
    /// The load that can happen last, and when.
    last_load: Option<(Op, Span)>,
    /// When its plain stores happen.
    stores: Span,
    own: Usage,
    /// That of all buffers which may be the same memory.
    aliased: Usage,
}

impl Buffer {
    pub fn is_read(&self) -> bool {
        !self.own.reads.is_empty()
    }

    pub fn is_written(&self) -> bool {
        !self.own.writes.is_empty()
    }

    /// Whether it, or a buffer that may be the same, is written.
    pub fn may_change(&self) -> bool {
        !self.aliased.writes.is_empty()
    }

    /// Whether its loads give the same whenever they happen, which is what drivers take `NonWritable` to mean.
    pub fn is_constant(&self) -> bool {
        let loads = self.own.reads.with(self.own.in_flight);
        !self.is_written() && !self.is_ordered && !self.aliased.writes.may_precede(loads)
    }

    /// Notes what synchronizing at `span` does for this buffer, and says whether it does anything. `is_unfinished`
    /// tells whether the reads of a usage may still be under way there.
    fn synchronize(&mut self, span: Span, is_unfinished: impl Fn(Usage) -> bool) -> bool {
        let publishes = |before: Usage, after: Usage| {
            before.writes.may_precede(span) && span.may_precede(after.accesses())
        };
        let protects =
            |before: Usage, after: Usage| is_unfinished(before) && span.may_precede(after.writes);
        let (own, aliased) = (self.own, self.aliased);
        let is_coherent = publishes(own, aliased) || publishes(aliased, own);
        let is_ordered = is_coherent || protects(own, aliased) || protects(aliased, own);
        self.is_coherent |= is_coherent;
        self.is_ordered |= is_ordered;
        is_ordered
    }
}

/// What the synchronization of one kernel is needed for.
pub(super) struct Hazards {
    pub buffers: Vec<Buffer>,
    /// Each control barrier, and whether it has to order more than workgroup memory.
    pub barriers: Vec<(Op, bool)>,
    /// The atomics, and the fences around those that are loops.
    pub atomics: Vec<Op>,
    /// Whether a thread may learn from an atomic that another one is done with some memory.
    pub atomics_synchronize: bool,
    /// One case in which that memory is then loaded through the same argument.
    pub handover: Option<Handover>,
}

/// A load that may follow an atomic which follows a store to its buffer.
#[derive(Clone, Copy)]
pub(super) struct Handover {
    pub atomic: Op,
    pub load: Op,
}

/// The property that says what a barrier or an atomic orders.
pub(super) fn semantics_name(op: OpRef) -> Option<&'static str> {
    let names = ["memory_semantics", "semantics", "equal_semantics"];
    let props = op.kind().props.iter();
    props
        .map(|prop| prop.name)
        .find(|name| names.contains(name))
}

impl Hazards {
    /// With `trusts_dependences`, a load is over once all that depends on it has had its effect. GLSL's `barrier()`
    /// counts on that, but the formal memory models do not allow it.
    pub fn of(function: OpRef, symbols: &SymbolTable, trusts_dependences: bool) -> Self {
        let ir = function.ir;
        let events = Timeline::events(function);
        let mut buffers = usage_of_buffers(function, symbols, &events);

        // Any atomic may release, but only one whose result matters can acquire.
        let is_barrier = |event: &&Event| ir.op(event.op).is(spirv::ControlBarrier);
        let mut atomics = Vec::new();
        let mut exchange = Span::default();
        let mut acquirer = None;
        for event in events.iter().filter(|event| !is_barrier(event)) {
            let op = ir.op(event.op);
            let Some(name) = semantics_name(op) else {
                continue;
            };
            atomics.push(event.op);
            if op.required(name) != MemorySemantics::RELAXED.attr() {
                exchange.last = exchange.last.max(event.span.last);
                if event.needed_until > 0 {
                    exchange.first = exchange.first.min(event.span.first);
                    acquirer = acquirer.or(Some(event.op));
                }
            }
        }
        let mut atomics_synchronize = false;
        for buffer in &mut buffers {
            atomics_synchronize |=
                buffer.synchronize(exchange, |usage| usage.reads.may_precede(exchange));
        }
        // Within a block, barriers are taken to do the ordering if there are any.
        let has_barriers = events.iter().any(|event| is_barrier(&event));
        let handover = buffers
            .iter()
            .filter(|it| !(it.is_workgroup && has_barriers))
            .find_map(|buffer| {
                let (load, span) = buffer.last_load?;
                let is_between = buffer.stores.may_precede(exchange) && exchange.may_precede(span);
                acquirer
                    .filter(|_| is_between)
                    .map(|atomic| Handover { atomic, load })
            });

        // A barrier also passes on what an atomic has released or acquired.
        let mut barriers = Vec::new();
        for barrier in events.iter().filter(is_barrier) {
            let is_unfinished = |usage: Usage| match trusts_dependences {
                true => (usage.in_flight.first..usage.in_flight.last).contains(&barrier.time),
                false => usage.reads.may_precede(barrier.span),
            };
            let mut orders_buffers = atomics_synchronize;
            for buffer in buffers.iter_mut().filter(|buffer| !buffer.is_workgroup) {
                orders_buffers |= buffer.synchronize(barrier.span, is_unfinished);
            }
            barriers.push((barrier.op, orders_buffers));
        }
        Self {
            buffers,
            barriers,
            atomics,
            atomics_synchronize,
            handover,
        }
    }
}

/// A load, a store, an atomic or a barrier.
struct Event {
    op: Op,
    time: u32,
    /// Its time, or those of the outermost loop around it.
    span: Span,
    /// When the innermost loop around it ends.
    loop_end: u32,
    /// The time of the last effect that depends on its result, or 0 if none does.
    needed_until: u32,
}

#[derive(Default)]
struct Timeline {
    /// The op of time `n` is at index `n - 1`.
    ops: Vec<Op>,
    events: Vec<Event>,
}

impl Timeline {
    fn events(function: OpRef) -> Vec<Event> {
        let mut timeline = Self::default();
        timeline.visit(function);
        timeline.trace_dependences(function.ir);
        timeline.events
    }

    fn visit(&mut self, op: OpRef) {
        let first = self.ops.len() as u32 + 1;
        let first_event = self.events.len();
        if !op.regions().is_empty() {
            op.children().for_each(|child| self.visit(child));
        }
        self.ops.push(op.id);
        let time = self.ops.len() as u32;
        let span = Span { first, last: time };
        let kind = op.kind();
        if kind == spirv::Loop {
            for event in &mut self.events[first_event..] {
                event.span = span;
                event.loop_end = event.loop_end.min(time);
            }
        } else if LOADS.contains(&kind) || STORES.contains(&kind) || semantics_name(op).is_some() {
            self.events.push(Event {
                op: op.id,
                time,
                span,
                loop_end: u32::MAX,
                needed_until: 0,
            });
        }
    }

    /// Goes from the last op to the first, so it meets a construct before its ops, and users before definitions.
    fn trace_dependences(&mut self, ir: &Ir) {
        let mut needed = IdMap::<Value, u32>::default();
        let mut ends = IdMap::<Op, u32>::default();
        let results_needed = |op: OpRef, needed: &IdMap<Value, u32>| {
            op.results().map(|it| needed.get(it)).max().unwrap_or(0)
        };
        for (index, &op) in self.ops.iter().enumerate().rev() {
            let op = ir.op(op);
            let time = index as u32 + 1;
            let own = results_needed(op, &needed);
            let until = if !op.regions().is_empty() {
                let passes_values = op.is(spirv::Loop) || op.results().len() > 0;
                ends.set(op.id, if passes_values { own.max(time) } else { 0 });
                continue;
            } else if op.has(Traits::TERMINATOR) {
                // What a branch passes or tests may be needed as long as its construct's results are.
                time.max(op.parent().map_or(0, |construct| ends.get(construct.id)))
            } else if op.is(spirv::Store) && is_private(op) {
                u32::MAX
            } else if LOADS.contains(&op.kind()) || op.is_removable() {
                own
            } else {
                own.max(time)
            };
            for &operand in op.operands() {
                needed.set(operand, needed.get(operand).max(until));
            }
        }
        for event in &mut self.events {
            // The fence after a loop of swaps acquires for that loop.
            let op = ir.op(event.op);
            let source = op.prev().filter(|_| op.is(spirv::MemoryBarrier));
            let source = source.filter(|source| source.is(spirv::Loop));
            event.needed_until = results_needed(source.unwrap_or(op), &needed);
        }
    }
}

fn is_private(access: OpRef) -> bool {
    spirv::storage_class(access.operand_type(0)) == Some(StorageClass::Function)
}

/// What identifies a buffer.
#[derive(PartialEq, Eq, Hash)]
enum Name {
    /// Its binding, or the number of its parameter.
    Argument(u32),
    Workgroup(Op),
}

/// The buffer that `access` is to, with the variable that it goes through, unless no other thread can write there.
fn buffer_of(access: OpRef, symbols: &SymbolTable) -> Option<(Name, Option<Op>)> {
    use StorageClass::{CrossWorkgroup, StorageBuffer, Workgroup};
    let ir = access.ir;
    let mut pointer = *access.operands().first()?;
    let storage = spirv::storage_class(ir.ty(pointer))?;
    if !matches!(storage, StorageBuffer | CrossWorkgroup | Workgroup) {
        return None;
    }
    while let Some(&base) = ir.def(pointer).and_then(|op| op.operands().first()) {
        pointer = base;
    }
    let Some(address) = ir.def(pointer) else {
        return Some((Name::Argument(ir.value_index(pointer) as u32), None));
    };
    let variable = symbols.get(address.attr("variable")?.as_symbol()?)?;
    let binding = ir.op(variable).attr("binding").and_then(|it| it.as_i64());
    let name = binding.map_or(Name::Workgroup(variable), |it| Name::Argument(it as u32));
    Some((name, Some(variable)))
}

fn usage_of_buffers(function: OpRef, symbols: &SymbolTable, events: &[Event]) -> Vec<Buffer> {
    let mut buffers = Vec::<Buffer>::new();
    let mut numbers = FxHashMap::default();
    for event in events {
        let op = function.ir.op(event.op);
        let Some((name, variable)) = buffer_of(op, symbols) else {
            continue;
        };
        let number = *numbers.entry(name).or_insert_with_key(|name| {
            buffers.push(Buffer {
                is_workgroup: matches!(name, Name::Workgroup(_)),
                is_restricted: match *name {
                    Name::Argument(number) => is_restricted(function, number),
                    Name::Workgroup(_) => true,
                },
                ..Buffer::default()
            });
            buffers.len() - 1
        });
        let buffer = &mut buffers[number];
        if let Some(variable) = variable
            && !buffer.variables.contains(&variable)
        {
            buffer.variables.push(variable);
        }

        // An atomic both reads and writes.
        let is_load = LOADS.contains(&op.kind());
        let is_store = STORES.contains(&op.kind());
        let usage = &mut buffer.own;
        if !is_store {
            usage.reads = usage.reads.with(event.span);
        }
        if !is_load {
            usage.writes = usage.writes.with(event.span);
        }
        if is_load {
            let is_carried = event.needed_until >= event.loop_end;
            usage.in_flight = usage.in_flight.with(Span {
                first: if is_carried {
                    event.span.first
                } else {
                    event.time
                },
                last: event.needed_until,
            });
            buffer.last_load = Some((event.op, event.span));
        }
        if is_store {
            buffer.stores = buffer.stores.with(event.span);
        }
        if is_load || is_store {
            buffer.accesses.push(event.op);
        }
    }

    let unrestricted = buffers.iter().filter(|buffer| !buffer.is_restricted);
    let shared = unrestricted.fold(Usage::default(), |all, buffer| all.with(buffer.own));
    for buffer in &mut buffers {
        buffer.aliased = if buffer.is_restricted {
            buffer.own
        } else {
            shared
        };
    }
    buffers
}
