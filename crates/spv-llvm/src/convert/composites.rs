//! Constants, and the ops on vectors, arrays and structs.

use spv_ir::{AttrKind, NamedAttr};

use super::*;

/// How many members a replicated constant may have, since each takes an op.
const MAX_REPLICAS: u32 = 1 << 16;

patterns! {
    Constant => constant();
    ExtConstantCompositeReplicate => replicate();
    Undef => direct(Undef);
    CompositeConstruct => construct();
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
                &bytes.read(),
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
            return Ok(assemble(ir, &members, ty));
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
            assemble(cx.ir, &vec![member; count as usize], ty)
        }
    };
    cx.replace(op, &[built])
}

pub(super) fn lanes(ty: Type) -> i64 {
    ty.element_count().unwrap_or(1) as i64
}

fn lane(vector: Val, index: i64) -> Val {
    let index = vector.builder.int(Type::I32, index);
    vector
        .builder
        .op_on(ExtractElement, &[vector, index], vector.element())
}

fn with_lane<'a>(vector: Val<'a>, index: i64, value: Val<'a>) -> Val<'a> {
    let index = vector.builder.int(Type::I32, index);
    vector
        .builder
        .op_on(InsertElement, &[vector, value, index], vector.ty)
}

fn position(path: &[i64]) -> NamedAttr<'static> {
    let indices = Attr::dense_array(Type::I64, path.iter().copied());
    ("position", indices)
}

pub(super) fn with_member<'a>(aggregate: Val<'a>, path: &[i64], value: Val<'a>) -> Val<'a> {
    let operands = [aggregate.value, value.value];
    aggregate
        .builder
        .op_with(InsertValue, &operands, aggregate.ty, &[position(path)])
}

/// `scalar` in as many lanes as `like` has, or itself if that is no vector.
pub(super) fn broadcast(scalar: Val, like: Type) -> Val {
    if !like.is_vector() {
        return scalar;
    }
    let blank = scalar.builder.op(Poison, &[], like.with_element(scalar.ty));
    (0..lanes(like)).fold(blank, |vector, index| with_lane(vector, index, scalar))
}

/// The lanes of `x` combined by `kind`, from first to last. A scalar is itself.
pub(super) fn reduce(kind: OpKind, x: Val) -> Val {
    if !x.ty.is_vector() {
        return x;
    }
    (1..lanes(x.ty)).fold(lane(x, 0), |total, index| {
        total.binary(kind, lane(x, index))
    })
}

fn construct(cx: &mut Cx, op: Op, parts: &[Value]) -> Converted {
    let ty = cx.result_type(op)?;
    let whole = assemble(cx.ir, parts, ty);
    cx.replace(op, &[whole])
}

fn assemble(ir: &mut Ir, parts: &[Value], ty: Type) -> Value {
    let builder = Builder::new(ir, &Llvm);
    let parts = parts.iter().map(|&part| builder.val(part));
    let mut whole = builder.op(Poison, &[], ty);
    if !ty.is_vector() {
        for (index, part) in (0..).zip(parts) {
            whole = with_member(whole, &[index], part);
        }
        return whole.value;
    }
    let mut scalars = SmallVec::<[Val; 4]>::new();
    for part in parts {
        if part.ty.is_vector() {
            scalars.extend((0..lanes(part.ty)).map(|index| lane(part, index)));
        } else {
            scalars.push(part);
        }
    }
    for (index, scalar) in (0..).zip(scalars) {
        whole = with_lane(whole, index, scalar);
    }
    whole.value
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
        for index in numbers(spirv::PartOp::new(op).indices()) {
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

    fn read_member<'a>(&self, composite: Val<'a>) -> Val<'a> {
        if self.path.is_empty() {
            return composite;
        }
        let attrs = [position(&self.path)];
        composite
            .builder
            .op_with(ExtractValue, &[composite.value], self.member, &attrs)
    }
}

fn extract(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let place = Place::new(cx.ir.op(op), x[0]);
    formula(cx, op, x, |x, _| {
        let member = place.read_member(x[0]);
        place.lane.map_or(member, |index| lane(member, index))
    })
}

fn insert(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let place = Place::new(cx.ir.op(op), x[1]);
    formula(cx, op, x, |x, _| {
        let mut value = x[0];
        if let Some(index) = place.lane {
            value = with_lane(place.read_member(x[1]), index, value);
        }
        if !place.path.is_empty() {
            value = with_member(x[1], &place.path, value);
        }
        value
    })
}

fn shuffle(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let components = numbers(spirv::ShuffleOp::new(cx.ir.op(op)).components());
    let first = cx.ir.ty(x[0]);
    if first == cx.ir.ty(x[1]) {
        return cx.replace_with_new(
            op,
            ShuffleVector,
            x,
            &[("mask", Attr::dense_array(Type::I32, components))],
        );
    }
    formula(cx, op, x, |x, ty| {
        let builder = x[0].builder;
        let mut vector = builder.op(Poison, &[], ty);
        for (index, component) in (0..).zip(components).filter(|&(_, from)| from >= 0) {
            let index = builder.int(Type::I32, index);
            let value = if component < lanes(first) {
                lane(x[0], component)
            } else {
                lane(x[1], component - lanes(first))
            };
            vector = builder.op_on(InsertElement, &[vector, value, index], ty);
        }
        vector
    })
}
