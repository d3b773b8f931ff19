//! Interfaces: the functions beside a row through which general passes understand an op.
//!
//! | A row's method | Says | Is read by |
//! |---|---|---|
//! | [`OpDef::region_flow`] | how control and values pass through its regions | `--sccp`, `--remove-dead-values` |
//! | [`OpDef::loop_like`] | that its regions repeat, and what counts | `--loop-invariant-code-motion`, integer facts |
//! | [`OpDef::speculatable_if`] | when it may run although it was not to | `--loop-invariant-code-motion` |
//! | [`OpDef::view_of`] | whose memory its result refers to | [`Ir::may_alias`](crate::Ir::may_alias) |
//! | [`OpDef::promotable`] | what it does to a variable | `--mem2reg` |
//! | [`OpDef::int_facts`] | what is known of its integers | integer facts |

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Attr, Effects, Group, IntFacts, Ir, OpDef, OpKind, OpRef, Type, Value};

/// The interfaces of one row.
#[derive(Clone, Copy)]
pub struct Interfaces {
    pub(crate) region_flow: Option<RegionFlow>,
    pub(crate) counters: Option<fn(OpRef) -> Counters>,
    pub(crate) speculatable: Option<fn(OpRef) -> bool>,
    /// The group of operands that it is a view of.
    pub(crate) viewed: Option<u8>,
    pub(crate) promotable: Option<fn(OpRef) -> Option<VariableUse>>,
    pub(crate) int_facts: Option<InferFacts>,
}

impl Interfaces {
    pub(crate) const NONE: Self = Self {
        region_flow: None,
        counters: None,
        speculatable: None,
        viewed: None,
        promotable: None,
        int_facts: None,
    };
}

/// Lists where control may go within `op` after `from`, which is `op` itself or a terminator without successors in
/// one of its regions. It may leave out what the constants that `known` gives for operands of `from` rule out.
pub type RegionFlow = fn(op: OpRef, from: OpRef, known: Known) -> RegionEdges;

/// The constant that a value is known to be.
pub type Known<'a> = &'a dyn Fn(Value) -> Option<Attr>;

/// The ways on from one point.
pub type RegionEdges = SmallVec<[RegionEdge; 2]>;

/// A way into a region of an op, or out of the op.
#[derive(Clone)]
pub struct RegionEdge {
    /// The region's index; `None` leaves the op.
    pub region: Option<usize>,
    /// The operands that become the last arguments of the region's entry block, or the op's results.
    pub operands: Range<usize>,
}

impl RegionEdge {
    /// The edge into region `index`.
    pub fn enter(index: usize, operands: Range<usize>) -> Self {
        Self {
            region: Some(index),
            operands,
        }
    }

    /// The edge out of the op.
    pub fn leave(operands: Range<usize>) -> Self {
        Self {
            region: None,
            operands,
        }
    }

    /// The values that receive its operands, where `op` has the regions.
    pub fn receivers(&self, op: OpRef) -> crate::Values {
        let Some(index) = self.region else {
            return op.results().collect();
        };
        let args = op.entry(index).map_or(&[][..], |entry| op.ir.args(entry));
        args[args.len() - self.operands.len()..].into()
    }
}

/// A bound or the step of a loop.
#[derive(Clone, Copy)]
pub enum Bound {
    /// An operand of the loop.
    Value(Value),
    /// A number in its attributes.
    Constant(i64),
    /// Anything else, such as the least of several expressions.
    Unknown,
}

impl Bound {
    /// Its signed value, if that is known.
    pub fn constant(self, ir: &Ir) -> Option<i64> {
        match self {
            Self::Value(value) => ir.constant_int(value),
            Self::Constant(constant) => Some(constant),
            Self::Unknown => None,
        }
    }
}

/// A value that runs from `lower` to below `upper`, by a positive `step`.
#[derive(Clone, Copy)]
pub struct Counter {
    /// The argument of the loop's body.
    pub value: Value,
    /// Its first value.
    pub lower: Bound,
    /// What it stays below.
    pub upper: Bound,
    /// What each trip adds.
    pub step: Bound,
    /// Whether the bounds compare as unsigned numbers.
    pub is_unsigned: bool,
}

impl Counter {
    /// How many values it takes, if its bounds and its step are constants.
    pub fn trip_count(&self, ir: &Ir) -> Option<u128> {
        let lower = i128::from(self.lower.constant(ir)?);
        let upper = i128::from(self.upper.constant(ir)?);
        let step = i128::from(self.step.constant(ir)?);
        if step <= 0 || self.is_unsigned && lower.min(upper) < 0 {
            return None;
        }
        Some(((upper - lower).max(0) as u128).div_ceil(step as u128))
    }
}

/// The counters of a loop, outermost first.
pub type Counters = SmallVec<[Counter; 1]>;

/// What an op does with a variable, which is memory that holds one value and may become that value.
#[derive(Clone, Copy)]
pub enum VariableUse {
    /// Its one result points to a new variable.
    Declare {
        /// The type of the value.
        ty: Type,
        /// What it holds at first.
        initial: Option<Value>,
        /// An op without operands that gives any value of that type.
        undefined: OpKind,
    },
    /// Its one result is all that lies at the pointer.
    Load(Value),
    /// It overwrites all that lies at `pointer`.
    Store {
        /// Where it writes.
        pointer: Value,
        /// What it writes.
        value: Value,
    },
}

/// Says what holds for the first result of an op, given `facts` of any value, the result's width included.
pub type InferFacts = fn(op: OpRef, facts: &dyn Fn(Value) -> IntFacts) -> Option<IntFacts>;

impl OpDef {
    /// Says how control passes through its regions.
    pub const fn region_flow(mut self, flow: RegionFlow) -> Self {
        self.interfaces.region_flow = Some(flow);
        self
    }

    /// Makes it a loop: its regions run any number of times, and see all values from before it.
    pub const fn loop_like(mut self, counters: fn(OpRef) -> Counters) -> Self {
        self.interfaces.counters = Some(counters);
        self
    }

    /// An op without effects counts as safe to run where it was not to. This limits that, for one that may trap or
    /// never end.
    pub const fn speculatable_if(mut self, is_safe: fn(OpRef) -> bool) -> Self {
        self.interfaces.speculatable = Some(is_safe);
        self
    }

    /// Its first result refers to memory within that of the operand `source`.
    pub const fn view_of(mut self, source: &str) -> Self {
        self.interfaces.viewed = Some(self.expect_operands(source));
        self
    }

    /// Says what it does with a variable; `None` for an op that keeps its variable in memory, such as a volatile one.
    pub const fn promotable(mut self, describe: fn(OpRef) -> Option<VariableUse>) -> Self {
        self.interfaces.promotable = Some(describe);
        self
    }

    /// Says what is known of its result, if that is an integer or an index of at most 64 bits.
    pub const fn int_facts(mut self, infer: InferFacts) -> Self {
        self.interfaces.int_facts = Some(infer);
        self
    }
}

impl OpRef<'_> {
    /// Whether its row has a [`RegionFlow`].
    #[inline]
    pub fn has_region_flow(self) -> bool {
        self.kind().interfaces.region_flow.is_some()
    }

    /// Where control may go after `from`, as [`RegionFlow`] says, if the row has that.
    pub fn region_edges(self, from: OpRef, known: Known) -> Option<RegionEdges> {
        Some(self.kind().interfaces.region_flow?(self, from, known))
    }

    /// Whether it is [a loop](OpDef::loop_like).
    #[inline]
    pub fn is_loop(self) -> bool {
        self.kind().interfaces.counters.is_some()
    }

    /// The counters of a loop; none for any other op.
    pub fn counters(self) -> Counters {
        let counters = self.kind().interfaces.counters;
        counters.map(|counters| counters(self)).unwrap_or_default()
    }

    /// Whether it has no effects, and is safe to run although the program would not have.
    pub fn is_speculatable(self) -> bool {
        let effects = self.own_effects();
        let is_safe = self.kind().interfaces.speculatable;
        if is_safe.is_some_and(|is_safe| !is_safe(self)) {
            return false;
        }
        effects == Effects::NONE
            || effects == Effects::NESTED && self.children().all(Self::is_speculatable)
    }

    /// The operand that it is [a view of](OpDef::view_of).
    pub(crate) fn viewed(self) -> Option<Value> {
        let group = Group::Operands(self.kind().interfaces.viewed?);
        Some(self.operand(self.group_range(group).next()?))
    }

    /// What it does with a variable.
    #[inline]
    pub fn variable_use(self) -> Option<VariableUse> {
        self.kind().interfaces.promotable?(self)
    }

    /// What [`OpDef::int_facts`] says of its first result.
    pub fn infer_facts(self, facts: &dyn Fn(Value) -> IntFacts) -> Option<IntFacts> {
        self.kind().interfaces.int_facts?(self, facts)
    }
}
