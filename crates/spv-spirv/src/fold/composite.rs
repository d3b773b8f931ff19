//! Folding an extraction from a composite.

use spv_ir::{Attr, Fold, OpRef, Type};

use crate::ops::composite::indices;
use crate::{CompositeConstruct, CompositeInsert, member_count, member_type};

/// How many insertions an extraction looks through, which keeps long chains from taking quadratic time.
const MAX_INSERTIONS: usize = 256;

/// insert(x, c, i)[i] = x, insert(x, c, j)[i] = c[i] if the paths part, construct(x0, x1, ...)[i] = xi
pub(crate) fn extract(op: OpRef) -> Option<Fold> {
    let mut composite = op.operand(0);
    for _ in 0..MAX_INSERTIONS {
        let Some(insert) = op.ir.def_of_kind(composite, CompositeInsert) else {
            break;
        };
        if insert.attr("indices") == op.attr("indices") {
            return Some(insert.operand(0).into());
        }
        if indices(insert)
            .zip(indices(op))
            .all(|(written, read)| written == read)
        {
            return None;
        }
        composite = insert.operand(1);
    }
    let path: Vec<_> = indices(op)
        .map(|index| usize::try_from(index).ok())
        .collect::<Option<_>>()?;
    if let (Some(construct), &[index]) =
        (op.ir.def_of_kind(composite, CompositeConstruct), &path[..])
    {
        let has_every_member =
            member_count(op.operand_type(0)) == Some(construct.operands().len() as u32);
        return has_every_member.then(|| construct.operand(index).into());
    }
    constant_member(op.constant(0)?, op.operand_type(0), &path).map(Fold::from)
}

fn constant_member(value: Attr, ty: Type, path: &[usize]) -> Option<Attr> {
    let [first, rest @ ..] = path else {
        return Some(value);
    };
    if let Some(members) = value.as_array() {
        return constant_member(*members.get(*first)?, member_type(ty, *first)?, rest);
    }
    // Dense elements hold the scalars of nested composites in one flat list.
    let (ty, flat) = path.iter().try_fold((ty, 0usize), |(ty, flat), &index| {
        let count = member_count(ty)? as usize;
        Some((
            member_type(ty, index)?,
            flat.checked_mul(count)?.checked_add(index)?,
        ))
    })?;
    value
        .element(flat)
        .filter(|element| element.ty() == Some(ty))
}
