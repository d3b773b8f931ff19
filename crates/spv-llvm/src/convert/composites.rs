//! Constants, and the ops on vectors, arrays and structs.

use smallvec::SmallVec;
use spv_ir::AttrKind;

use super::build::lanes;
use super::*;

/// How many members a replicated constant may have, since each takes an op.
const MAX_REPLICAS: u32 = 1 << 16;

patterns! {
    Constant => constant();
    ExtConstantCompositeReplicate => replicate();
    Undef => direct(Undef);
    CompositeConstruct => formula(construct);
    CompositeExtract => extract();
    CompositeInsert => insert();
    VectorExtractDynamic => direct(ExtractElement);
    VectorInsertDynamic => direct(InsertElement);
    VectorShuffle => shuffle();
}

fn constant(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let ty = cx.result_type(op)?;
    let value = build_constant(cx.ir, cx.ir.op(op).required("value"), ty)?;
    cx.replace(op, &[value])
}

/// `value` as a constant of the LLVM type `ty`.
fn build_constant(ir: &mut Ir, value: Attr, ty: Type) -> Converted<Value> {
    let value = match *value.kind() {
        AttrKind::Int(own, _) | AttrKind::Float(own, _) | AttrKind::Dense(own, _) if own == ty => {
            value
        }
        AttrKind::Int(_, bits) if ty.is_int() => Attr::from_bits(ty, bits),
        AttrKind::Dense(own, bytes) => {
            let shaped =
                elements_type(ty).filter(|shaped| shaped.element_count() == own.element_count());
            Attr::dense_from_bytes(
                shaped.ok_or_else(|| format!("the elements of '{own}' do not fill '{ty}'"))?,
                bytes,
            )
        }
        AttrKind::Unit => return Ok(ir.create(Zero, &[], ty)),
        AttrKind::Array(items) => {
            let count = items.len() as i64;
            let fits = member_type(ty, count).is_none()
                && (count == 0 || member_type(ty, count - 1).is_some());
            require!(
                fits,
                "the constant lists {count} members, which is not how many '{ty}' has"
            );
            let types = (0..).map_while(|index| member_type(ty, index));
            let members = items
                .iter()
                .zip(types)
                .map(|(&item, ty)| build_constant(ir, item, ty));
            let members = members.collect::<Converted<Vec<_>>>()?;
            return Ok(construct(ir, &members, ty));
        }
        _ => {
            return Err(
                "this kind of attribute is no LLVM constant; write it as dense<...>".into(),
            );
        }
    };
    Ok(ir.create_with(Constant, &[], ty, &[("value", value)]))
}

/// The type of the dense elements that fill `ty`: a vector, or nested arrays of numbers or of vectors.
fn elements_type(mut ty: Type) -> Option<Type> {
    let mut shape = Vec::new();
    while let Some(&LlvmType::Array { count, element }) = ty.get() {
        shape.push(count as i64);
        ty = element;
    }
    if ty.is_vector() {
        shape.push(lanes(ty));
        return Some(Type::vector(&shape, ty.element()?));
    }
    ty.is_scalar().then(|| Type::tensor(&shape, ty))
}

fn replicate(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let ty = cx.result_type(op)?;
    let value = cx.ir.op(op).required("value");
    let built = match elements_type(ty).filter(|_| value.as_bits().is_some()) {
        Some(shaped) => build_constant(cx.ir, Attr::splat(shaped, value), ty)?,
        None => {
            let count = spirv::member_count(cx.ir.op(op).result_type(0))
                .filter(|&count| count <= MAX_REPLICAS);
            let count = count.ok_or_else(|| {
                format!("it has more than {MAX_REPLICAS} members to build one by one")
            })?;
            let member = member_type(ty, 0).ok_or("it has no members")?;
            let member = build_constant(cx.ir, value, member)?;
            construct(cx.ir, &vec![member; count as usize], ty)
        }
    };
    cx.replace(op, &[built])
}

fn construct(ir: &mut Ir, parts: &[Value], ty: Type) -> Value {
    let blank = ir.create(Poison, &[], ty);
    if !ty.is_vector() {
        return (0..).zip(parts).fold(blank, |whole, (index, &part)| {
            ir.with_member(whole, &[index], part)
        });
    }
    let mut scalars = SmallVec::<[Value; 4]>::new();
    for &part in parts {
        match ir.ty(part) {
            ty if ty.is_vector() => {
                scalars.extend((0..lanes(ty)).map(|index| ir.lane(part, index)))
            }
            _ => scalars.push(part),
        }
    }
    (0..).zip(scalars).fold(blank, |vector, (index, scalar)| {
        ir.with_lane(vector, index, scalar)
    })
}

/// A place in a composite: a path through arrays and structs, and then perhaps a lane of a vector.
struct Place {
    path: SmallVec<[i64; 4]>,
    /// What the path leads to.
    member: Type,
    lane: Option<i64>,
}

impl Place {
    fn new(op: OpRef, composite: Value) -> Self {
        let mut place = Self {
            path: SmallVec::new(),
            member: op.ir.ty(composite),
            lane: None,
        };
        for index in numbers(op.required("indices")) {
            match member_type(place.member, index) {
                Some(member) => {
                    place.path.push(index);
                    place.member = member;
                }
                None => place.lane = Some(index),
            }
        }
        place
    }

    fn read_member(&self, ir: &mut Ir, composite: Value) -> Value {
        if self.path.is_empty() {
            return composite;
        }
        let position = Attr::dense_array(Type::I64, self.path.iter().copied());
        ir.create_with(
            ExtractValue,
            &[composite],
            self.member,
            &[("position", position)],
        )
    }
}

fn extract(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let place = Place::new(cx.ir.op(op), x[0]);
    let member = place.read_member(cx.ir, x[0]);
    let value = place.lane.map_or(member, |lane| cx.ir.lane(member, lane));
    cx.replace(op, &[value])
}

fn insert(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let mut value = x[0];
    let place = Place::new(cx.ir.op(op), x[1]);
    if let Some(lane) = place.lane {
        let vector = place.read_member(cx.ir, x[1]);
        value = cx.ir.with_lane(vector, lane, value);
    }
    if !place.path.is_empty() {
        value = cx.ir.with_member(x[1], &place.path, value);
    }
    cx.replace(op, &[value])
}

fn shuffle(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let components = numbers(cx.ir.op(op).required("components"));
    let first = cx.ir.ty(x[0]);
    if first == cx.ir.ty(x[1]) {
        return cx.replace_with_new(
            op,
            ShuffleVector,
            x,
            &[("mask", Attr::dense_array(Type::I32, components))],
        );
    }
    formula(cx, op, x, |ir, x, ty| {
        let blank = ir.create(Poison, &[], ty);
        (0..)
            .zip(components)
            .filter(|&(_, component)| component >= 0)
            .fold(blank, |vector, (index, component)| {
                let position = ir.int(Type::I32, index);
                let value = if component < lanes(first) {
                    ir.lane(x[0], component)
                } else {
                    ir.lane(x[1], component - lanes(first))
                };
                ir.apply(InsertElement, &[vector, value, position])
            })
    })
}
