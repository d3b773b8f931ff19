//! Puts an op that another release wrote, in any form, in the terms of the IR.

mod ops;

use spv_ir::{Attr, AttrKind, DYNAMIC, EnumDef, Ir, NamedAttr, OpKind, Prop, Type};
use spv_source::memref;
use spv_syntax::{OpState, Unlocated};

use crate::Era::{self, *};
use crate::history::tables::FORMER_RMW_KINDS;
use crate::history::{self, Elsewhere, History};
use crate::spellings::LLVM_OVERFLOW;
use crate::spv::names::modern_case;
pub use ops::{product_maps, specialize};

/// Gives an op that was written in generic form as `name` its properties. As in MLIR, unknown ones are left out.
pub fn read_generic(
    era: Era,
    state: &mut OpState,
    name: &str,
    properties: Option<&'static [NamedAttr<'static>]>,
) -> Unlocated {
    let kind = state.kind;
    let history = History::of(kind);
    for &(name, value) in properties.unwrap_or_default() {
        let is_renamed = history.renamings(kind).any(|row| row.1 == name);
        let eras = match history.property(name) {
            Some(property) => property.eras.clone(),
            None if is_renamed || kind.find_prop(name).is_some() => V11..=Main,
            None if kind.props.is_empty() => {
                return Err(format!("'{kind}' op has no property '{name}'"));
            }
            None => continue,
        };
        if era < Main && *eras.start() == Main {
            return Err(format!(
                "'{kind}' op has the property '{name}' only in {Main}"
            ));
        }
        if !is_neutral(kind, name, value) {
            state.replace_attr(name, value);
        }
    }
    // An old era also reads today's text, which has properties.
    if era <= V21 && (era >= V16 || properties.is_none()) {
        renumber_rmw_kinds(state);
    }
    specialize(state, name);
    Ok(())
}

/// Whether a property says no more than its absence.
fn is_neutral(kind: OpKind, name: &str, value: Attr) -> bool {
    match name {
        "disjoint" => value.as_bool() == Some(false),
        _ if kind.find_prop(name).is_some() => false,
        "invariant" => value.as_bool() == Some(false),
        "fastmath" | "fastmathFlags" | "tls_mode" => value.as_enum() == Some(0),
        _ => false,
    }
}

fn rmw_kinds() -> &'static EnumDef {
    let kind = memref::AtomicRmw
        .find_prop("kind")
        .and_then(|index| memref::AtomicRmw.props[index].constraint.enumeration);
    kind.expect("the kind is an enum")
}

/// The number that releases up to 21 have for this kind of `memref.atomic_rmw`.
pub fn former_rmw_kind(kind: Attr) -> Option<Attr> {
    let name = (rmw_kinds().name)(kind.as_enum()?)?;
    Some(Attr::i64(
        FORMER_RMW_KINDS.iter().position(|&former| former == name)? as i64,
    ))
}

fn renumber_rmw_kinds(state: &mut OpState) {
    let modern = |former: Attr| {
        let name = former
            .as_u64()
            .and_then(|number| FORMER_RMW_KINDS.get(number as usize));
        let number = name.and_then(|name| (rmw_kinds().from_name)(name));
        number.map_or(former, |number| rmw_kinds().attr(number))
    };
    match state.kind.name() {
        "memref.atomic_rmw" if let Some(kind) = state.attr("kind") => {
            state.replace_attr("kind", modern(kind))
        }
        "affine.parallel"
            if let Some(kinds) = state.attr("reductions").and_then(Attr::as_array) =>
        {
            state.replace_attr(
                "reductions",
                Attr::array(&Vec::from_iter(kinds.iter().copied().map(modern))),
            );
        }
        _ => {}
    }
}

/// Renames the properties of an op and converts their values, and then does what only that op needs.
pub fn upgrade(era: Era, ir: &mut Ir, state: &mut OpState) -> Unlocated {
    let kind = state.kind;
    let history = History::of(kind);
    if era < Main && history::is_of_main(kind) {
        return Err(format!("'{kind}' is only in {Main}"));
    }
    for property in &history.properties {
        if property.elsewhere == Elsewhere::Unsupported && state.attr(property.name).is_some() {
            return Err(format!(
                "'{kind}' op with '{}' is not supported",
                property.name
            ));
        }
    }
    for (name, other, eras) in history.renamings(kind) {
        // From release 19 on, this prefix makes another attribute.
        let is_read = if other.starts_with("gpu.") {
            eras.contains(&era)
        } else {
            era.is_old() || *eras.end() >= V16
        };
        if is_read && let Some(value) = state.remove_attr(other) {
            state.replace_attr(name, value);
        }
    }
    if era < V22 {
        if let Some(name @ ("max" | "min")) = state.attr("op").and_then(Attr::as_str)
            && state.results.iter().any(|ty| ty.is_float())
        {
            state.replace_attr("op", Attr::string(&format!("{name}f")));
        }
        for prop in kind.props {
            if let Some(value) = state
                .attr(prop.name)
                .and_then(|value| upgrade_value(prop, value))
            {
                state.replace_attr(prop.name, value);
            }
        }
    }
    ir.set_current_loc(state.loc);
    ops::upgrade(era, ir, state)
}

fn find_case(def: &EnumDef, name: &str) -> Option<u32> {
    (def.from_name)(name).or_else(|| (def.from_name)(&modern_case(name)?))
}

/// What stands for `value` now, if `prop` no longer takes it.
fn upgrade_value(prop: &Prop, value: Attr) -> Option<Attr> {
    if prop.constraint.accepts(value) {
        return None;
    }
    if let AttrKind::Enum(def, flags) = *value.kind()
        && *def == LLVM_OVERFLOW
    {
        return Some(Attr::int(Type::I32, flags.into()));
    }
    if let Some(def) = prop.constraint.enumeration {
        let named = value.as_str().and_then(|name| find_case(def, name));
        let is_known = |case: &u32| match def.separator {
            Some(_) => (0..32).all(|bit| case >> bit & 1 == 0 || (def.name)(1 << bit).is_some()),
            None => (def.name)(*case).is_some(),
        };
        return Some(
            def.attr(named.or_else(|| u32::try_from(value.as_u64()?).ok().filter(is_known))?),
        );
    }
    const MAX_NUMBERS: u64 = 1 << 10;
    let count = value
        .ty()
        .and_then(Type::element_count)
        .filter(|&count| value.is_dense() && count <= MAX_NUMBERS);
    let items = count
        .map(|count| Vec::from_iter((0..count as usize).filter_map(|index| value.element(index))));
    let numbers = items
        .as_deref()
        .or(value.as_array())?
        .iter()
        .map(|item| item.as_i64())
        .collect::<Option<Vec<_>>>()?;
    let modern = |&number: &i64| {
        if prop.name == "static_sizes" && number == -1 {
            DYNAMIC
        } else {
            number
        }
    };
    let arrays = [Type::I64, Type::I32].map(|ty| Attr::dense_array(ty, numbers.iter().map(modern)));
    arrays
        .into_iter()
        .find(|&array| (prop.constraint.kind)(array))
}
