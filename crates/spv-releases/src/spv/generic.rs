//! Prints the generic form of the old releases.

use spv_ir::{Attr, AttrKind, DYNAMIC, NamedAttr, OpRef, SEGMENT_SIZES, Traits, Type};
use spv_source::{gpu, memref, vector};
use spv_syntax::{Printer, RegionStyle};

use super::names;
use crate::Era::{self, *};
use crate::upgrade;

/// Whether `era` had no custom form for `op`.
pub fn is_only_form(era: Era, op: OpRef) -> bool {
    let kind = op.kind();
    if kind == vector::Extract {
        // The custom form could not ask for a vector of one element in place of a scalar.
        return op.result_type(0).is_vector()
            && Some(op.required("static_position").ints().len()) == op.operand_type(0).rank();
    }
    era <= V13
        && [
            gpu::ThreadId,
            gpu::BlockId,
            gpu::BlockDim,
            gpu::GridDim,
            gpu::AllReduce,
        ]
        .contains(&kind)
        || era == V11 && kind == gpu::LaunchFunc
}

pub fn print(era: Era, p: &mut Printer, op: OpRef) {
    p.quoted(names::spelling(era, op.kind()).as_bytes())
        .str("(")
        .values(op.operands())
        .str(")");
    if !op.successors().is_empty() {
        p.str("[")
            .list(op.successors(), |p, &block| p.successor(block))
            .str("]");
    }
    let mut attrs = op.discardable_attrs().to_vec();
    for (index, prop) in op.kind().def().props.iter().enumerate() {
        match if prop.stores_default {
            op.non_default_prop(index)
        } else {
            op.props()[index]
        } {
            Some(opaque) if op.has(Traits::UNREGISTERED) => _ = p.str(" <").attr(opaque).str(">"),
            value => attrs.extend(value.and_then(|value| old_entry(era, op, prop.name, value))),
        }
    }
    attrs.sort_by_key(|attr| attr.0);
    if !op.regions().is_empty() {
        p.str(" (")
            .list(op.regions(), |p, &region| {
                p.region(region, RegionStyle::GENERIC)
            })
            .str(")");
    }
    p.attr_dict(&attrs)
        .str(" : ")
        .signature(op.operand_types(), op.result_types());
}

fn old_entry(era: Era, op: OpRef, name: &'static str, value: Attr) -> Option<NamedAttr<'static>> {
    let old = match *value.kind() {
        AttrKind::Enum(def, case) if def.dialect == "spirv" && era <= V15 => {
            Attr::int(Type::I32, case.into())
        }
        AttrKind::Enum(def, case) if era <= V13 => (def.name)(case).map_or(value, Attr::string),
        AttrKind::DenseArray(..) if name == SEGMENT_SIZES => {
            let sizes = old_segments(era, op, value.ints().collect())?;
            Attr::dense_from_bits(
                Type::vector(&[sizes.len() as i64], Type::I32),
                sizes.iter().map(|&size| size as u64),
            )
        }
        AttrKind::DenseArray(element, _) if element == Type::I64 => {
            let old = |number| {
                if name == "static_sizes" && number == DYNAMIC {
                    -1
                } else {
                    number
                }
            };
            Attr::array(&Vec::from_iter(value.ints().map(old).map(Attr::i64)))
        }
        _ if name == "kind" && op.is(memref::AtomicRmw) => {
            upgrade::former_rmw_kind(value).unwrap_or(value)
        }
        _ => value,
    };
    Some((era.property_name(op.kind(), name), old))
}

fn old_segments(era: Era, op: OpRef, sizes: Vec<i64>) -> Option<Vec<i64>> {
    match sizes[..] {
        _ if !op.is(gpu::LaunchFunc) => Some(sizes),
        [0, .., 0, 0, 0, 0, _, 0] if era == V11 => None,
        [ref head @ .., 0, 0, 0, 0, arguments, 0] if era <= V13 => {
            Some([head, &[arguments]].concat())
        }
        [ref head @ .., 0, 0, 0, shared, arguments, 0] => {
            Some([head, &[shared, arguments]].concat())
        }
        _ => Some(sizes),
    }
}
