//! The IR: storage, types, attributes, op definitions, verifier and diagnostics.
//!
//! Things with identity ([`Op`], [`Value`], [`Block`], [`Region`]) are `u32` ids into one [`Ir`]. Things without
//! ([`Type`], [`Attr`]) are interned for the life of the process and compared by address.
//!
//! This crate names no dialect but `builtin`, and does no I/O.

#![warn(missing_docs)]

mod affine;
mod attr;
pub mod branch;
pub mod builtin;
mod cfg;
mod custom;
mod def;
mod diagnostic;
mod effects;
pub mod expr;
mod facts;
mod float;
mod id;
mod intern;
mod layout;
pub mod limits;
mod location;
pub mod parallel;
mod source;
mod storage;
mod suggest;
mod symbol;
mod text;
mod types;
pub mod verify;

pub use affine::{AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet};
pub use attr::blob::{Bytes, ConstantScope, DenseData};
pub use attr::extra::{
    DenseResource, DenseStrings, Distinct, OpaqueAttr, OpaqueType, Resource, SparseElements,
};
pub use attr::{Attr, AttrKind, NamedAttr, sign_extend, truncate};
pub use cfg::{Cfg, Dominators};
pub use custom::{Custom, Part};
pub use def::*;
pub use diagnostic::{Diagnostic, Error, Reason, Remedy, Result, Severity};
pub use facts::IntFacts;
pub use float::FloatKind;
pub use id::{Block, Id, IdMap, Op, Region, Value};
pub use layout::{StridedLayout, strides_and_offset};
pub use location::{Loc, LocKind, LocMap};
pub use source::Source;
pub use storage::{
    Change, Checkpoint, CloneMap, Ir, OpRef, Owner, Position, Results, Signature, SignatureCache,
    Use, Values, Walk,
};
pub use suggest::did_you_mean;
pub use symbol::{SymbolTable, SymbolTables};
pub use text::{Aliases, ElementLimits, OldText, ResourceGroup, Writer, decimal_digits};
pub use types::{DYNAMIC, Sign, Type, TypeKind};
