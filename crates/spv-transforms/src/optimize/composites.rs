//! Patterns that see through building composites and taking them apart.

use smallvec::SmallVec;
use spv_ir::{Attr, Ir, Op, OpRef, Type, Value, Values};
use spv_spirv as spirv;

/// How far a pattern looks back, which keeps long chains from taking quadratic time.
const MAX_STEPS: usize = 64;
/// The selector of a component whose value is undefined.
const UNDEFINED: i32 = -1;

type Path = SmallVec<[i32; 4]>;

fn numbers(op: OpRef, name: &str) -> Path {
    op.required(name)
        .as_array()
        .unwrap_or_default()
        .iter()
        .filter_map(|index| Some(index.as_i64()? as i32))
        .collect()
}

fn numbers_attr(numbers: &[i32]) -> Attr {
    Attr::array(
        &numbers
            .iter()
            .copied()
            .map(Attr::i32)
            .collect::<SmallVec<[Attr; 4]>>(),
    )
}

fn lanes(ty: Type) -> i32 {
    ty.element_count().unwrap_or(1) as i32
}

fn is_undefined(ir: &Ir, value: Value) -> bool {
    ir.def_of_kind(value, spirv::Undef).is_some()
}

/// The op that defines `value`, unless its decorations would be missed by a user that looks past it.
fn plain_def(ir: &Ir, value: Value) -> Option<OpRef<'_>> {
    ir.def(value).filter(|op| op.attr("non_uniform").is_none())
}

/// One step towards where the part `path` of `value` comes from.
fn step_back(ir: &Ir, value: Value, path: &[i32]) -> Option<(Value, Path)> {
    let def = plain_def(ir, value)?;
    if def.is(spirv::CompositeExtract) {
        return Some((
            def.operand(0),
            numbers(def, "indices")
                .into_iter()
                .chain(path.iter().copied())
                .collect(),
        ));
    }
    let (&first, rest) = path.split_first()?;
    if def.is(spirv::CompositeInsert) {
        let written = numbers(def, "indices");
        return match path.strip_prefix(&written[..]) {
            Some(within) => Some((def.operand(0), within.into())),
            None => (!written.starts_with(path)).then(|| (def.operand(1), path.into())),
        };
    }
    let mut index = match def.kind() {
        kind if kind == spirv::VectorShuffle => {
            Some(numbers(def, "components")[first as usize]).filter(|&index| index != UNDEFINED)?
        }
        kind if kind == spirv::CompositeConstruct && ir.ty(value).is_vector() => first,
        kind if kind == spirv::CompositeConstruct
            && spirv::member_count(ir.ty(value)).is_some() =>
        {
            return Some((def.operand(first as usize), rest.into()));
        }
        _ => return None,
    };
    // The operands are laid end to end.
    for &part in def.operands() {
        let ty = ir.ty(part);
        if index < lanes(ty) {
            return Some((
                part,
                if ty.is_vector() {
                    Path::from_slice(&[index])
                } else {
                    Path::new()
                },
            ));
        }
        index -= lanes(ty);
    }
    None
}

/// The earliest value, and the part of it, that the part `path` of `value` is.
fn origin(ir: &Ir, value: Value, path: &[i32]) -> (Value, Path) {
    let steps = std::iter::successors(Some((value, Path::from(path))), |(value, path)| {
        step_back(ir, *value, path)
    });
    steps
        .take(MAX_STEPS)
        .last()
        .unwrap_or_else(|| (value, path.into()))
}

/// The constant that is the part `path` of `value`.
fn constant_part(ir: &Ir, value: Value, path: &[i32]) -> Option<Attr> {
    let mut ty = ir.ty(value);
    let mut constant = ir.constant(value)?;
    for &index in path {
        let is_vector = ty.is_vector();
        ty = spirv::member_type(ty, index as usize)?;
        constant = match constant.as_array() {
            Some(members) => *members.get(index as usize)?,
            None if constant.is_unit() => spirv::null(ty),
            None if is_vector => constant.element(index as usize)?,
            None => return None,
        };
    }
    Some(constant)
}

fn replace_by_constant(ir: &mut Ir, id: Op, value: Attr) -> Option<()> {
    let constant = spirv::constant(ir, value, ir.op(id).result_type(0));
    ir.replace_op(id, &[constant]);
    Some(())
}

/// Takes a part from where it was first made.
pub fn extract(ir: &mut Ir, id: Op) -> Option<()> {
    let op = ir.op(id);
    plain_def(ir, op.result(0))?;
    let (source, path) = origin(ir, op.operand(0), &numbers(op, "indices"));
    if path.is_empty() {
        ir.replace_op(id, &[source]);
    } else if let Some(value) = constant_part(ir, source, &path) {
        replace_by_constant(ir, id, value)?;
    } else if is_undefined(ir, source) {
        ir.replace_with_new(id, spirv::Undef, &[], &[]);
    } else if source == op.operand(0) {
        return None;
    } else {
        ir.set_operand(id, 0, source);
        ir.set_attr(id, "indices", numbers_attr(&path));
    }
    Some(())
}

/// Skips the insertions that are overwritten, and builds a composite whose members are all at hand in one step.
pub fn insert(ir: &mut Ir, id: Op) -> Option<()> {
    let op = ir.op(id);
    plain_def(ir, op.result(0))?;
    let path = numbers(op, "indices");
    let composite = spirv::PartOp::new(op).composite();
    if is_undefined(ir, op.operand(0))
        || origin(ir, op.operand(0), &[]) == origin(ir, composite, &path)
    {
        ir.replace_op(id, &[composite]);
        return Some(());
    }
    if rebuild(ir, id).is_some() {
        return Some(());
    }
    let mut later = ir.op(id);
    for _ in 0..MAX_STEPS {
        let earlier = ir.def_of_kind(
            spirv::PartOp::new(later).composite(),
            spirv::CompositeInsert,
        )?;
        if numbers(earlier, "indices").starts_with(&path) {
            ir.set_operand(later.id, 1, earlier.operand(1));
            return Some(());
        }
        if !ir.has_one_use(earlier.result(0)) {
            return None;
        }
        later = earlier;
    }
    None
}

/// Makes the result of `id` from the origins of its members, if one op or none can.
pub fn rebuild(ir: &mut Ir, id: Op) -> Option<()> {
    let op = plain_def(ir, ir.op(id).result(0))?;
    let result = op.result(0);
    let ty = op.result_type(0);
    let count = spirv::member_count(ty)
        .filter(|&count| count as usize <= MAX_STEPS || op.is(spirv::CompositeConstruct))?;
    let origins = Vec::from_iter((0..count as i32).map(|index| origin(ir, result, &[index])));
    if origins.is_empty() || origins.iter().any(|(source, _)| *source == result) {
        return None;
    }
    let constants: Option<Vec<Attr>> = origins
        .iter()
        .map(|(source, path)| constant_part(ir, *source, path))
        .collect();
    if let Some(constants) = constants {
        let value = if ty.is_vector() {
            Attr::dense(ty, &constants)?
        } else {
            Attr::array(&constants)
        };
        return replace_by_constant(ir, id, value);
    }

    // The members of one composite, in their order, are that composite.
    let (first, first_path) = &origins[0];
    if let Some((_, around)) = first_path.split_last() {
        let is_in_place = |(index, (source, path)): (usize, &(Value, Path))| {
            source == first && path.split_last() == Some((&(index as i32), around))
        };
        let whole = around.iter().try_fold(ir.ty(*first), |ty, &index| {
            spirv::member_type(ty, index as usize)
        });
        if whole == Some(ty) && origins.iter().enumerate().all(is_in_place) {
            match around {
                [] => ir.replace_op(id, &[*first]),
                _ => {
                    _ = ir.replace_with_new(
                        id,
                        spirv::CompositeExtract,
                        &[*first],
                        &[("indices", numbers_attr(around))],
                    )
                }
            }
            return Some(());
        }
    }
    if ty.is_vector() && as_shuffle(ir, id, &origins).is_some() {
        return Some(());
    }
    if ir.op(id).is(spirv::CompositeConstruct) {
        return None;
    }
    let at_hand = |index: usize| {
        member_at_hand(ir, result, index as i32)
            .map(Ok)
            .or_else(|| {
                let (source, path) = &origins[index];
                constant_part(ir, *source, path)
                    .map(Some)
                    .or(is_undefined(ir, *source).then_some(None))
                    .map(Err)
            })
    };
    let members: Vec<Result<Value, Option<Attr>>> =
        (0..origins.len()).map(at_hand).collect::<Option<_>>()?;
    let make = |(index, member): (usize, Result<Value, Option<Attr>>)| {
        let ty = spirv::member_type(ty, index)?;
        Some(match member {
            Ok(value) => value,
            Err(Some(value)) => spirv::constant(ir, value, ty),
            Err(None) => ir.create(spirv::Undef, &[], ty),
        })
    };
    let members: Values = members
        .into_iter()
        .enumerate()
        .map(make)
        .collect::<Option<_>>()?;
    ir.replace_with_new(id, spirv::CompositeConstruct, &members, &[]);
    Some(())
}

/// A value that is member `index` of `composite` as it stands.
fn member_at_hand(ir: &Ir, composite: Value, index: i32) -> Option<Value> {
    let steps = std::iter::successors(
        Some((composite, Path::from_slice(&[index]))),
        |(value, path)| step_back(ir, *value, path),
    );
    steps
        .take(MAX_STEPS)
        .find(|(_, path)| path.is_empty())
        .map(|(value, _)| value)
}

/// Replaces `id` by a shuffle, if its components come from two vectors.
fn as_shuffle(ir: &mut Ir, id: Op, origins: &[(Value, Path)]) -> Option<()> {
    let mut sources = SmallVec::<[Value; 2]>::new();
    let mut components = Path::new();
    for (source, path) in origins {
        let &[index] = &path[..] else { return None };
        if !sources.contains(source) {
            sources.push(*source);
        }
        components.push(if *source == sources[0] {
            index
        } else {
            lanes(ir.ty(sources[0])) + index
        });
    }
    let op = ir.op(id);
    // Moving a shuffle to earlier vectors helps only if it gets past an op.
    let is_settled = sources.iter().all(|source| op.operands().contains(source))
        && !op.is(spirv::CompositeInsert);
    if sources.len() > 2 || !ir.types(&sources).all(Type::is_vector) || is_settled {
        return None;
    }
    let operands = [sources[0], sources[sources.len() - 1]];
    ir.replace_with_new(
        id,
        spirv::VectorShuffle,
        &operands,
        &[("components", numbers_attr(&components))],
    );
    Some(())
}

/// A dynamic index that is a constant within bounds is a static one.
pub fn known_index(ir: &mut Ir, id: Op) -> Option<()> {
    let op = plain_def(ir, ir.op(id).result(0))?;
    let (&index, operands) = op.operands().split_last()?;
    let index = ir
        .constant_int(index)
        .filter(|index| (0..lanes(op.operand_type(0)).into()).contains(index))?;
    let path = [spirv::member_path(index as i32)];
    match *operands {
        [vector, component] => {
            ir.replace_with_new(id, spirv::CompositeInsert, &[component, vector], &path)
        }
        _ => ir.replace_with_new(id, spirv::CompositeExtract, &[operands[0]], &path),
    };
    Some(())
}
