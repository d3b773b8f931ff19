//! Where the properties of an op go.
//!
//! A reader takes a property from the op's dictionary of attributes as well as from a record. The dictionary has
//! names, so it suits every release, and is used unless the op has a property that is no attribute.

use rustc_hash::FxHashMap;
use spv_ir::{Attr, NamedAttr, OpKind, OpRef, Traits};

use super::buffer::Buffer;
use super::tables::{Numbering, Tables};
use crate::Release;
use crate::bytecode::PropertySlot;

#[derive(Default)]
pub struct Records {
    records: Numbering<Vec<u8>>,
    /// The layouts of the ops that need a record.
    layouts: FxHashMap<OpKind, Option<Vec<PropertySlot>>>,
}

/// Whether the tools that read `op` know it. An op that was translated for a release is unregistered only here.
pub fn is_known(op: OpRef) -> bool {
    !op.has(Traits::UNREGISTERED)
        || op
            .ir
            .dialect_of(op.kind().name())
            .is_some_and(|dialect| !dialect.is_open)
}

impl Records {
    /// The dictionary of `op`, and the number of its record.
    pub fn place(
        &mut self,
        op: OpRef,
        release: &dyn Release,
        tables: &mut Tables,
    ) -> (Option<Attr>, Option<u64>) {
        let mut properties = Vec::from_iter(op.named_props());
        if let [(_, opaque)] = properties[..]
            && op.has(Traits::UNREGISTERED)
        {
            let entries = if is_known(op) {
                opaque.as_dictionary()
            } else {
                None
            };
            let Some(entries) = entries else {
                let mut record = Buffer::default();
                record.number(tables.attr(opaque));
                return (
                    op.dictionary(),
                    Some(self.records.number(record.into_bytes())),
                );
            };
            properties = entries.to_vec();
        }
        if properties.is_empty() {
            return (op.dictionary(), None);
        }

        let layout = self.layouts.entry(op.kind()).or_insert_with(|| {
            let name = op.kind().name();
            let kind = op.ir.dialect_of(name)?.find_op(name)?;
            let layout = release.property_layouts(kind).into_iter().next()?;
            layout.iter().any(|slot| slot.is_plain()).then_some(layout)
        });
        if let Some(record) = layout
            .as_ref()
            .and_then(|layout| encode(layout, &properties, tables))
        {
            return (op.dictionary(), Some(self.records.number(record)));
        }
        properties.extend(op.discardable_attrs());
        properties.sort_by_key(|entry| entry.0);
        properties.dedup_by_key(|entry| entry.0);
        (Some(Attr::dictionary(&properties)), None)
    }

    pub fn section(self) -> Buffer {
        let mut section = Buffer::default();
        section.count(self.records.items.len());
        for record in self.records.items {
            section.count(record.len()).bytes(&record);
        }
        section
    }
}

fn encode(
    layout: &[PropertySlot],
    properties: &[NamedAttr],
    tables: &mut Tables,
) -> Option<Vec<u8>> {
    let mut record = Buffer::default();
    let mut segments = None;
    for &slot in layout {
        let value = properties
            .iter()
            .find(|entry| entry.0 == slot.name())
            .map(|entry| entry.1);
        match slot {
            PropertySlot::Required(_) => record.number(tables.attr(value?)),
            PropertySlot::Optional(_) => {
                record.flagged(value.map_or(0, |value| tables.attr(value)), value.is_some())
            }
            PropertySlot::Integer(_) => {
                record.number(value.and_then(Attr::as_enum).unwrap_or(0).into())
            }
            PropertySlot::Flag(_) => record.byte(
                value
                    .is_some_and(|flag| flag.as_bool() != Some(false))
                    .into(),
            ),
            PropertySlot::Segments(_) => {
                segments = Some(Vec::from_iter(value?.element_bits()));
                continue;
            }
        };
    }
    if let Some(sizes) = segments {
        record.flagged(sizes.len() as u64, false).numbers(&sizes);
    }
    Some(record.into_bytes())
}
