//! The tables of what changed between releases, and the questions that they answer.

pub mod tables;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use spv_ir::OpKind;
use spv_source::{arith, gpu, math};
use spv_syntax::Evidence;
use spv_syntax::bytecode::PropertySlot;

use crate::Era;
use tables::Eras;

/// What a property is in the releases that lack it.
#[derive(Clone, Copy, PartialEq)]
pub enum Elsewhere {
    /// A discardable attribute of the same meaning.
    Discardable,
    /// Nothing. It only permits or suggests, so the op is right without it.
    Hint,
    /// Operands or types say the same.
    Implied,
    /// Nothing, and the op would mean something else without it.
    Refused,
    /// Nothing, nor does the IR have it.
    Unsupported,
}

pub struct Property {
    pub name: &'static str,
    pub eras: Eras,
    pub elsewhere: Elsewhere,
}

/// The rows about one op.
#[derive(Default)]
pub struct History {
    added: Option<Era>,
    pub properties: Vec<Property>,
    /// A property, its other name, and the eras that use that.
    renamed: Vec<(&'static str, &'static str, Eras)>,
    pub encodings: Vec<(PropertySlot, Eras)>,
}

/// Ops, and their variants with the properties that only the main branch has. A variant is an op of its own, so that
/// nothing takes it for the plain one.
pub const VARIANTS: [(OpKind, OpKind); 6] = [
    (arith::AddF, arith::RoundedAddF),
    (arith::SubF, arith::RoundedSubF),
    (arith::MulF, arith::RoundedMulF),
    (arith::DivF, arith::RoundedDivF),
    (math::Fma, math::RoundedFma),
    (gpu::Barrier, gpu::ScopedBarrier),
];

/// The op that `kind` is a variant of.
pub fn plain(kind: OpKind) -> Option<OpKind> {
    VARIANTS.iter().find(|row| row.1 == kind).map(|row| row.0)
}

/// The full names in a list such as `arith: addi subi, math: fma`.
pub fn op_names(list: &str) -> impl Iterator<Item = String> {
    let groups = list.split(',').filter_map(|group| group.split_once(':'));
    groups.flat_map(|(dialect, names)| {
        names
            .split_whitespace()
            .map(move |name| format!("{}.{name}", dialect.trim()))
    })
}

/// Built when another release is first met.
static HISTORIES: LazyLock<FxHashMap<String, History>> = LazyLock::new(|| {
    let mut all = FxHashMap::<String, History>::default();
    for &(era, ops) in tables::ADDED {
        for op in op_names(ops) {
            all.entry(op).or_default().added = Some(era);
        }
    }
    for (ops, names, eras, elsewhere) in tables::PROPERTIES {
        for op in op_names(ops) {
            let rows = names.split_whitespace().map(|name| Property {
                name,
                eras: eras.clone(),
                elsewhere: *elsewhere,
            });
            all.entry(op).or_default().properties.extend(rows);
        }
    }
    for (ops, name, other, eras) in tables::RENAMED_PROPERTIES {
        for op in op_names(ops) {
            all.entry(op)
                .or_default()
                .renamed
                .push((name, other, eras.clone()));
        }
    }
    for (ops, slot, eras) in tables::ENCODINGS {
        for op in op_names(ops) {
            all.entry(op)
                .or_default()
                .encodings
                .push((*slot, eras.clone()));
        }
    }
    all
});

impl History {
    pub fn of(kind: OpKind) -> &'static Self {
        static UNCHANGED: LazyLock<History> = LazyLock::new(History::default);
        HISTORIES.get(kind.name()).unwrap_or(&UNCHANGED)
    }

    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties
            .iter()
            .find(|property| property.name == name)
    }

    /// The renamings of the properties of `kind`, whose history this is.
    pub fn renamings(
        &self,
        kind: OpKind,
    ) -> impl Iterator<Item = (&'static str, &'static str, &Eras)> {
        let of_all = tables::RENAMED_PROPERTIES
            .iter()
            .filter(move |row| row.0.is_empty() && kind.find_prop(row.1).is_some());
        let own = self
            .renamed
            .iter()
            .map(|(name, other, eras)| (*name, *other, eras));
        own.chain(of_all.map(|(_, name, other, eras)| (*name, *other, eras)))
    }
}

impl Era {
    /// Whether some release has `kind`, and this is no earlier.
    pub(crate) fn has_op(self, kind: OpKind) -> bool {
        match History::of(kind).added {
            Some(added) => added <= self,
            None => !spv_spirv::is_added(kind),
        }
    }

    /// Whether the attribute `name` of `kind` is a property, by today's name.
    pub(crate) fn has_property(self, kind: OpKind, name: &str) -> bool {
        match History::of(kind).property(name) {
            Some(property) => property.eras.contains(&self),
            None => kind.find_prop(name).is_some(),
        }
    }

    /// What it calls the attribute `name` of `kind`.
    pub(crate) fn property_name(self, kind: OpKind, name: &'static str) -> &'static str {
        let mut rows = History::of(kind).renamings(kind);
        rows.find(|row| row.0 == name && row.2.contains(&self))
            .map_or(name, |row| row.1)
    }

    /// How many groups of operands it gives `kind`.
    pub(crate) fn group_count(self, kind: OpKind) -> usize {
        // The main branch's launch may name a stream.
        let added = usize::from(self == Era::Main && kind == gpu::Launch);
        kind.operands.len() + added - self.missing_groups(kind).len()
    }

    /// The groups of operands of `kind` that it lacks.
    pub(crate) fn missing_groups(self, kind: OpKind) -> &'static [usize] {
        let row = tables::MISSING_GROUPS
            .iter()
            .find(|row| row.0 == kind.name() && self <= row.2);
        row.map_or(&[], |row| row.1)
    }
}

/// Whether only the main branch could have written `kind`. Those of its SPIR-V ops that LLVM 22 lacks do not count,
/// since a binary gives them too.
pub fn is_of_main(kind: OpKind) -> bool {
    arith::NEWER_OPS.contains(&kind)
        || gpu::NEWER_OPS.contains(&kind)
        || math::NEWER_OPS.contains(&kind)
}

/// Whether a text that reads as LLVM 22's has parts of another release, and so must be read as that.
pub fn is_foreign(evidence: &Evidence) -> bool {
    let is_known = |&(kind, name): &(OpKind, &str)| {
        let history = History::of(kind);
        let property = history.property(name);
        property.is_some_and(|property| !property.eras.contains(&Era::V22))
            || history.renamings(kind).any(|row| row.1 == name)
    };
    let is_former = |kind: &OpKind| {
        let name = kind.name();
        name == "gpu.module_end"
            || tables::RENAMED_OPS.iter().any(|row| row.1 == name)
            || tables::MERGED_OPS.iter().any(|row| row.0 == name)
    };
    evidence
        .ops
        .iter()
        .any(|kind| is_of_main(*kind) || is_former(kind))
        || evidence.ignored_properties.iter().any(is_known)
}
