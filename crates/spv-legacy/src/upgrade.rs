//! Turns the attributes of ops, as they used to be stored, into today's.
//!
//! There were no properties. Enums were integers or strings, and lists of numbers were arrays or dense elements.

use spv_ir::{Attr, DYNAMIC, Prop, SEGMENT_SIZES, Type};
use spv_source::{arith, func, gpu, vector};
use spv_spirv::{self as spirv, DECORATION, EnumAttr};
use spv_syntax::{OpState, Parser};

use crate::Era::{self, *};

/// Each row has a property, its old name and the last era that used that.
pub const RENAMED: &[(&str, &str, Era)] = &[
    ("function_type", "type", V14),
    (SEGMENT_SIZES, "operand_segment_sizes", Late15),
    ("static_position", "position", Late15),
];

/// Brings an op that has been read in any form up to date.
pub fn upgrade(p: &mut Parser, state: &mut OpState) {
    let kind = state.kind;
    for &(new, old, _) in RENAMED.iter().filter(|row| kind.find_prop(row.0).is_some()) {
        if let Some(value) = state.remove_attr(old) {
            state.set_attr(new, value);
        }
    }
    for prop in kind.props {
        if let Some(value) = state
            .attr(prop.name)
            .and_then(|value| upgrade_value(p, prop, value))
        {
            replace(state, prop.name, value);
        }
    }
    if kind == gpu::LaunchFunc {
        upgrade_launch(state);
    } else if kind == vector::Extract || kind == vector::Insert {
        upgrade_element(p, state);
    } else if kind == vector::TransferRead || kind == vector::TransferWrite {
        upgrade_transfer(state);
    } else if kind == vector::Reduction || kind == gpu::AllReduce {
        upgrade_extremum(p, state);
    } else if kind == arith::Constant && state.attr("value").and_then(Attr::as_symbol).is_some() {
        let value = state.remove_attr("value");
        state.kind = func::Constant;
        value
            .into_iter()
            .for_each(|value| state.set_attr("value", value));
    }
}

fn replace(state: &mut OpState, name: &'static str, value: Attr) {
    state.remove_attr(name);
    state.set_attr(name, value);
}

/// What stands for `value` now, if `prop` no longer takes it.
fn upgrade_value(p: &Parser, prop: &Prop, value: Attr) -> Option<Attr> {
    if prop.constraint.accepts(value) {
        return None;
    }
    if let Some(def) = prop.constraint.enumeration {
        let named = value
            .as_str()
            .and_then(|name| p.find_case(name, def.from_name));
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

/// Launches had no clusters and no stream. At first they had no dependencies or shared memory either.
fn upgrade_launch(state: &mut OpState) {
    let sizes = state
        .attr(SEGMENT_SIZES)
        .filter(|sizes| sizes.dense_array_element().is_some());
    let (dependencies, shared, arguments) =
        match sizes.map(|sizes| Vec::from_iter(sizes.ints())).as_deref() {
            None => (0, 0, state.operands.len().saturating_sub(6) as i64),
            Some(&[dependencies, 1, 1, 1, 1, 1, 1, arguments]) => (dependencies, 0, arguments),
            Some(&[dependencies, 1, 1, 1, 1, 1, 1, shared, arguments]) => {
                (dependencies, shared, arguments)
            }
            Some(_) => return,
        };
    let sizes = [
        dependencies,
        1,
        1,
        1,
        1,
        1,
        1,
        0,
        0,
        0,
        shared,
        arguments,
        0,
    ];
    replace(state, SEGMENT_SIZES, Attr::dense_array(Type::I32, sizes));
}

/// `vector.extractelement` and `vector.insertelement` had no static position, and took any integer as the index.
fn upgrade_element(p: &mut Parser, state: &mut OpState) {
    if state.attr("static_position").is_some() {
        return;
    }
    let indices = state
        .operands
        .get_mut(state.kind.operands.len() - 1..)
        .unwrap_or_default();
    p.ir.set_current_loc(state.loc);
    for index in indices.iter_mut() {
        if p.ir.ty(*index).is_int() {
            *index = p.ir.create(arith::IndexCast, &[*index], Type::INDEX);
        }
    }
    let position = Attr::dense_array(Type::I64, indices.iter().map(|_| DYNAMIC));
    state.set_attr("static_position", position);
}

/// `masked` said the opposite of `in_bounds`.
fn upgrade_transfer(state: &mut OpState) {
    if let Some(masked) = state.remove_attr("masked").and_then(Attr::as_array) {
        let in_bounds = masked
            .iter()
            .map(|flag| Attr::bool(flag.as_bool() == Some(false)));
        replace(state, "in_bounds", Attr::array(&Vec::from_iter(in_bounds)));
    }
}

/// `min` and `max` were read as those of signed integers.
fn upgrade_extremum(p: &Parser, state: &mut OpState) -> Option<()> {
    let prop = state
        .kind
        .def()
        .props
        .first()
        .filter(|_| state.results.iter().any(|ty| ty.is_float()))?;
    let def = prop.constraint.enumeration?;
    let name = (def.name)(def.value(state.attr(prop.name)?)?)?.strip_suffix("si")?;
    replace(
        state,
        prop.name,
        def.attr(p.find_case(&format!("{name}f"), def.from_name)?),
    );
    Some(())
}

/// A physical pointer among a function's arguments did not have to say whether it is aliased. Assuming so is safe.
pub fn declare_aliasing(state: &mut OpState) -> Option<()> {
    let needed = |input| spirv::aliasing_decorations(input).map(|[aliased, _]| aliased);
    let inputs = state.attr("function_type")?.as_type()?.signature()?.0;
    inputs.iter().find_map(|&input| needed(input))?;
    let given = state
        .attr("arg_attrs")
        .map_or(Some(&[][..]), Attr::as_array)?;
    let all = inputs.iter().enumerate().map(|(index, &input)| {
        let mut entries = given
            .get(index)
            .and_then(|attrs| attrs.as_dictionary())
            .unwrap_or_default()
            .to_vec();
        if entries.iter().all(|entry| entry.0 != DECORATION) {
            entries.extend(needed(input).map(|decoration| (DECORATION, decoration.attr())));
        }
        Attr::dictionary(&entries)
    });
    replace(state, "arg_attrs", Attr::array(&Vec::from_iter(all)));
    Some(())
}
