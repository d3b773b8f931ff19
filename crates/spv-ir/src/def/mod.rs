//! Static descriptions of dialects and ops. An op is one row of an [`ops!`](crate::ops) table.

pub mod constraint;
mod dialect;
mod enumeration;
mod interface;
mod kind;
mod op;
pub mod view;

pub use constraint::{Arity, AttrConstraint, Prop, Slot, TypeConstraint};
pub use dialect::Dialect;
pub use enumeration::{EnumDef, EnumForm};
pub use interface::{
    Bound, Counter, Counters, InferFacts, Known, RegionEdge, RegionEdges, RegionFlow, VariableUse,
};
pub use kind::{OpInfo, OpKind, OpMemo};
pub use op::{
    Check, Effects, Fold, Folded, Group, OP, OpDef, Rewrite, SEGMENT_SIZES, Traits, TypeRule,
};
pub use view::{FromAttr, Ints};
