//! Patterns that see through building composites and taking them apart.

use smallvec::SmallVec;
use spv_ir::{Attr, Ints, Ir, Op, OpRef, Type, Value, Values};
use spv_spirv::{self as spirv, PartOp};

/// How far a pattern looks back, which keeps long chains from taking quadratic time.
const MAX_STEPS: usize = 64;
/// The selector of a component whose value is undefined.
const UNDEFINED: i32 = -1;

type Path = SmallVec<[i32; 4]>;

fn narrow(numbers: Ints) -> Path {
    numbers.into_iter().map(|number| number as i32).collect()
}

fn path_of(op: PartOp) -> Path {
    narrow(op.path())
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
    if let Some(part) = PartOp::of(def) {
        let own = path_of(part);
        return match (part.object(), path.strip_prefix(&own[..])) {
            (None, _) => Some((part.composite(), own.iter().chain(path).copied().collect())),
            (Some(object), Some(within)) => Some((object, within.into())),
            _ => (!own.starts_with(path)).then(|| (part.composite(), path.into())),
        };
    }
    let (&first, rest) = path.split_first()?;
    let mut index = match def.kind() {
        kind if kind == spirv::VectorShuffle => {
            Some(narrow(spirv::ShuffleOp::new(def).selectors())[first as usize])
                .filter(|&index| index != UNDEFINED)?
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
    let op = PartOp::new(ir.op(id));
    plain_def(ir, op.result(0))?;
    let (source, path) = origin(ir, op.composite(), &path_of(op));
    if path.is_empty() {
        ir.replace_op(id, &[source]);
    } else if let Some(value) = constant_part(ir, source, &path) {
        replace_by_constant(ir, id, value)?;
    } else if is_undefined(ir, source) {
        ir.replace_with_new(id, spirv::Undef, &[], &[]);
    } else if source == op.composite() {
        return None;
    } else {
        ir.set_operand(id, 0, source);
        ir.set_attr(id, "indices", numbers_attr(&path));
    }
    Some(())
}

/// Skips the insertions that are overwritten, and builds a composite whose members are all at hand in one step.
pub fn insert(ir: &mut Ir, id: Op) -> Option<()> {
    let op = PartOp::new(ir.op(id));
    plain_def(ir, op.result(0))?;
    let path = path_of(op);
    let object = op.object()?;
    let composite = op.composite();
    if is_undefined(ir, object) || origin(ir, object, &[]) == origin(ir, composite, &path) {
        ir.replace_op(id, &[composite]);
        return Some(());
    }
    if rebuild(ir, id).is_some() {
        return Some(());
    }
    let mut later = PartOp::new(ir.op(id));
    for _ in 0..MAX_STEPS {
        let earlier = PartOp::new(ir.def_of_kind(later.composite(), spirv::CompositeInsert)?);
        if path_of(earlier).starts_with(&path) {
            ir.set_operand(later.id, 1, earlier.composite());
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
    construct_from(ir, id, &origins)
}

/// What a member of a composite can be had as without an op that extracts it.
enum Member {
    Value(Value),
    Constant(Attr),
    Undefined,
}

/// Replaces `id` by a construction, if each of its members is at hand.
fn construct_from(ir: &mut Ir, id: Op, origins: &[(Value, Path)]) -> Option<()> {
    let result = ir.op(id).result(0);
    let ty = ir.ty(result);
    let at_hand = |(index, (source, path)): (usize, &(Value, Path))| {
        member_at_hand(ir, result, index as i32)
            .map(Member::Value)
            .or_else(|| constant_part(ir, *source, path).map(Member::Constant))
            .or_else(|| is_undefined(ir, *source).then_some(Member::Undefined))
    };
    let found: Vec<Member> = origins
        .iter()
        .enumerate()
        .map(at_hand)
        .collect::<Option<_>>()?;
    let mut members = Values::new();
    for (index, member) in found.into_iter().enumerate() {
        let ty = spirv::member_type(ty, index)?;
        members.push(match member {
            Member::Value(value) => value,
            Member::Constant(value) => spirv::constant(ir, value, ty),
            Member::Undefined => ir.create(spirv::Undef, &[], ty),
        });
    }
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
    let op = spirv::DynamicPartOp::new(plain_def(ir, ir.op(id).result(0))?);
    let vector = op.vector();
    let index = ir
        .constant_int(op.index())
        .filter(|index| (0..lanes(ir.ty(vector)).into()).contains(index))?;
    let path = [spirv::member_path(index as i32)];
    match op.component() {
        Some(component) => {
            ir.replace_with_new(id, spirv::CompositeInsert, &[component, vector], &path)
        }
        None => ir.replace_with_new(id, spirv::CompositeExtract, &[vector], &path),
    };
    Some(())
}
