//! The order in which bytecode has the properties of an op: attributes by name, and then plain numbers.

use spv_ir::{OpKind, SEGMENT_SIZES};
use spv_syntax::bytecode::PropertySlot::{self, *};

use crate::Era;
use crate::era::ERAS;
use crate::history::History;

fn layout(era: Era, kind: OpKind) -> Vec<PropertySlot> {
    let history = History::of(kind);
    let declared = kind.props.iter().map(|prop| prop.name);
    let mut names =
        Vec::from_iter(declared.chain(history.properties.iter().map(|property| property.name)));
    names.retain(|name| era.has_property(kind, name));
    names.sort_unstable_by_key(|name| era.property_name(kind, name));
    names.dedup();

    let slot = |name: &'static str| {
        let listed = history
            .encodings
            .iter()
            .find(|row| row.0.name() == name && row.1.contains(&era));
        let is_required =
            |index: usize| kind.props[index].required && kind.props[index].default.is_none();
        match listed {
            Some(row) => row.0,
            None if name == SEGMENT_SIZES => Segments(era.group_count(kind)),
            None if kind.find_prop(name).is_some_and(is_required) => {
                Required(era.property_name(kind, name))
            }
            None => Optional(era.property_name(kind, name)),
        }
    };
    let mut slots = Vec::from_iter(names.into_iter().map(slot));
    // A trait adds `dlti`, after the op's own.
    slots.sort_by_key(|slot| slot.is_plain() || slot.name() == "dlti");
    slots
}

/// The different layouts that `kind` has had, from that of `era` outwards.
pub fn layouts(era: Era, kind: OpKind) -> Vec<Vec<PropertySlot>> {
    let mut eras = ERAS[Era::V17 as usize..].to_vec();
    eras.sort_by_key(|&other| (other as usize).abs_diff(era as usize));
    let mut layouts = Vec::new();
    for layout in eras.into_iter().map(|era| layout(era, kind)) {
        if !layouts.contains(&layout) {
            layouts.push(layout);
        }
    }
    layouts
}
