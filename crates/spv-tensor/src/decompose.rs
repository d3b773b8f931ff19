//! Turning the other ops that compute tensors into structured ones.

use spv_ir::{AffineExpr, AffineMap, Attr, Ir, Op, OpKind, OpRef, Traits, Type, Value, Values};
use spv_legalize::Code;
use spv_pass::PassDef;
use spv_source::linalg::{self, IteratorType, SoftmaxOp, Tiling, TilingOp};
use spv_source::memref::Slice;
use spv_source::mixed::{Mixed, MixedList};
use spv_source::tensor::{
    self, ConcatOp, FilledOp, GenerateOp, IndexedOp, PadOp, ReshapeOp, shape,
};
use spv_source::{arith, math, memref};

use crate::checks::assert_equal;
use crate::indices::{delinearize, linearize};
use crate::sizes::{self, size, sizes};
use crate::structured::{copy_body, forward, generate, generic, pointwise};

pub static ELEMENTWISE: PassDef = PassDef::new(
    "convert-elementwise-to-linalg",
    "Turn the ops of arith and math on tensors into linalg.generic",
    |cx, root| {
        rewrite(cx.ir, root, |op| is_elementwise(op).then_some(elementwise));
        Ok(())
    },
);

pub static TENSOR: PassDef = PassDef::new(
    "convert-tensor-to-linalg",
    "Turn pads, gathers, packs, softmax and the like into structured ops and slices",
    |cx, root| {
        rewrite(cx.ir, root, decomposition);
        Ok(())
    },
);

/// The longest `tensor.from_elements` that becomes a choice among its operands. The host stores longer ones.
const MAX_PICKED: usize = 16;

/// Builds what replaces an op.
type Decomposition = fn(&Code, Op) -> Values;

fn rewrite(ir: &mut Ir, root: Op, choose: fn(OpRef) -> Option<Decomposition>) {
    // A decomposition copies the body of its op, so the ops within come first.
    let mut chosen = Vec::new();
    ir.op(root)
        .for_each_post_order(&mut |op| chosen.extend(choose(op).map(|build| (op.id, build))));
    for (op, build) in chosen {
        ir.build_at(op);
        let results = build(&Code::new(ir), op);
        ir.replace_op(op, &results);
    }
}

/// Runs both passes.
pub fn all(ir: &mut Ir, root: Op) {
    rewrite(ir, root, |op| {
        if is_elementwise(op) {
            Some(elementwise)
        } else {
            decomposition(op)
        }
    });
}

fn is_ranked(ty: Type) -> bool {
    ty.is_tensor() && ty.rank().is_some()
}

fn is_elementwise(op: OpRef) -> bool {
    (op.has(Traits::ELEMENTWISE) || op.is(arith::Select))
        && op.results().len() > 0
        && op.result_types().all(is_ranked)
}

fn decomposition(op: OpRef) -> Option<Decomposition> {
    const TABLE: &[(OpKind, Decomposition)] = &[
        (tensor::Bitcast, bitcast),
        (tensor::Concat, concat),
        (tensor::FromElements, from_elements),
        (tensor::Gather, gather),
        (tensor::Generate, generated),
        (tensor::Pad, pad),
        (tensor::Reshape, reshape),
        (tensor::Splat, splat),
        (linalg::Pack, pack),
        (linalg::Softmax, softmax),
        (linalg::Unpack, unpack),
    ];
    let &(kind, build) = TABLE.iter().find(|(kind, _)| op.is(*kind))?;
    let is_unranked = op
        .operand_types()
        .chain(op.result_types())
        .any(|ty| ty.is_tensor() && ty.rank().is_none());
    let is_left = is_unranked
        || kind == tensor::FromElements && !(1..=MAX_PICKED).contains(&op.operands().len());
    (!is_left).then_some(build)
}

fn one(value: Value) -> Values {
    Values::from_iter([value])
}

fn operands(c: &Code, op: Op) -> Values {
    c.ir().op(op).operands().into()
}

fn extract(c: &Code, tensor: Value, indices: &[Value]) -> Value {
    c.create(
        tensor::Extract,
        &[&[tensor], indices].concat(),
        c.ty(tensor).element_or_self(),
    )
}

fn elementwise(c: &Code, op: Op) -> Values {
    let inputs = operands(c, op);
    let types = Vec::from_iter(c.ir().op(op).result_types());
    // With one condition for all elements, the two choices need not have the same sizes.
    if c.ir().op(op).is(arith::Select)
        && c.ty(inputs[0]) == Type::I1
        && shape(types[0]).contains(&spv_ir::DYNAMIC)
    {
        return c.if_else(inputs[0], &types, |holds| {
            one(inputs[if holds { 1 } else { 2 }])
        });
    }
    let model = inputs
        .iter()
        .copied()
        .find(|&input| c.ty(input).is_tensor())
        .unwrap_or(inputs[0]);
    let output = |&ty: &Type| match inputs.iter().find(|&&input| c.ty(input) == ty) {
        Some(&input) => input,
        None => sizes::empty(c, ty, &sizes(c, model)),
    };
    let outputs = Values::from_iter(types.iter().map(output));
    let scalars = Vec::from_iter(types.iter().map(|ty| ty.element_or_self()));
    pointwise(c, &inputs, &outputs, |elements| {
        c.results(c.like(op, &elements[..inputs.len()], &scalars))
    })
}

fn bitcast(c: &Code, op: Op) -> Values {
    let source = operands(c, op)[0];
    let ty = c.result_type(op);
    let output = sizes::empty(c, ty, &sizes(c, source));
    pointwise(c, &[source], &[output], |elements| {
        one(c.bitcast(elements[0], ty.element_or_self()))
    })
}

fn splat(c: &Code, op: Op) -> Values {
    let ty = c.result_type(op);
    let sizes = sizes::with_operands(ty, FilledOp::new(c.ir().op(op)).dynamic_sizes());
    forward(
        c,
        linalg::Fill,
        operands(c, op)[0],
        sizes::empty(c, ty, &sizes),
    )
}

fn from_elements(c: &Code, op: Op) -> Values {
    let ty = c.result_type(op);
    let sizes = sizes::with_operands(ty, &[]);
    one(generate(c, ty, &sizes, |indices| {
        c.pick(linearize(c, indices, &sizes), &operands(c, op))
    }))
}

fn given(indices: &[Value]) -> Vec<Option<Value>> {
    indices.iter().copied().map(Some).collect()
}

fn generated(c: &Code, op: Op) -> Values {
    let ty = c.result_type(op);
    let body = GenerateOp::new(c.ir().op(op)).body();
    let sizes = sizes::with_operands(ty, GenerateOp::new(c.ir().op(op)).dynamic_extents());
    one(generate(c, ty, &sizes, |indices| {
        copy_body(c, body, &given(indices), &[])[0]
    }))
}

/// The element of `source` at `indices`, or `padding` unless each dimension in `limits` has its index below the limit.
fn element_or(
    c: &Code,
    source: Value,
    indices: &[Value],
    limits: &[(usize, Mixed)],
    padding: impl Fn() -> Value,
) -> Value {
    let tests = limits
        .iter()
        .map(|&(at, limit)| c.below(indices[at], sizes::value(c, limit)));
    let Some(is_inside) = tests.reduce(|all, test| c.and(all, test)) else {
        return extract(c, source, indices);
    };
    let ty = c.ty(source).element_or_self();
    c.if_else(is_inside, &[ty], |is_inside| {
        one(if is_inside {
            extract(c, source, indices)
        } else {
            padding()
        })
    })[0]
}

fn pad(c: &Code, op: Op) -> Values {
    let source = PadOp::new(c.ir().op(op)).source();
    let body = PadOp::new(c.ir().op(op)).body();
    let [low, high] = PadOp::new(c.ir().op(op)).widths();
    let inner = sizes(c, source);
    let outer = MixedList::from_iter(
        (0..inner.len()).map(|at| sizes::add(c, sizes::add(c, inner[at], low[at]), high[at])),
    );
    let is_padded = |&(at, _): &(usize, Mixed)| [low[at], high[at]] != [Mixed::Static(0); 2];
    let limits = Vec::from_iter(inner.iter().copied().enumerate().filter(is_padded));
    one(generate(c, c.result_type(op), &outer, |indices| {
        // An index within the low border wraps around, and so is beyond the source too.
        let shifted = Values::from_iter(
            indices
                .iter()
                .zip(&low)
                .map(|(&index, &low)| c.sub(index, sizes::value(c, low))),
        );
        element_or(c, source, &shifted, &limits, || {
            copy_body(c, body, &given(indices), &[])[0]
        })
    }))
}

fn concat(c: &Code, op: Op) -> Values {
    let inputs = operands(c, op);
    let joined = ConcatOp::new(c.ir().op(op)).dim() as usize;
    let ty = c.result_type(op);
    let parts = Vec::from_iter(inputs.iter().map(|&input| sizes(c, input)));
    let mut total = parts[0].clone();
    total[joined] = parts.iter().fold(Mixed::Static(0), |sum, part| {
        sizes::add(c, sum, part[joined])
    });
    let mut whole = sizes::empty(c, ty, &total);
    let mut offsets = MixedList::from_elem(Mixed::Static(0), total.len());
    for (&input, sizes) in inputs.iter().zip(parts) {
        let length = sizes[joined];
        if !sizes.contains(&Mixed::Static(0)) {
            let strides = MixedList::from_elem(Mixed::Static(1), total.len());
            whole = insert_slice(
                c,
                input,
                whole,
                &Slice {
                    offsets: offsets.clone(),
                    sizes,
                    strides,
                },
            );
        }
        offsets[joined] = sizes::add(c, offsets[joined], length);
    }
    one(whole)
}

fn insert_slice(c: &Code, source: Value, dest: Value, slice: &Slice) -> Value {
    let [offsets, sizes, strides] =
        [&slice.offsets, &slice.sizes, &slice.strides].map(|list| Mixed::split(list));
    let attrs = [
        ("static_offsets", offsets.0),
        ("static_sizes", sizes.0),
        ("static_strides", strides.0),
    ];
    let groups: [&[Value]; 5] = [&[source], &[dest], &offsets.1, &sizes.1, &strides.1];
    let ty = c.ty(dest);
    let op = c
        .edit()
        .create_grouped(tensor::InsertSlice, &groups, &[ty], &attrs);
    c.results(op)[0]
}

fn reshape(c: &Code, op: Op) -> Values {
    let source = ReshapeOp::new(c.ir().op(op)).source();
    let list = ReshapeOp::new(c.ir().op(op)).shape();
    let ty = c.result_type(op);
    let before = sizes(c, source);
    let size = |(at, &stated)| match stated {
        spv_ir::DYNAMIC => Mixed::Dynamic(c.cast(
            arith::IndexCast,
            extract(c, list, &[c.index(at)]),
            Type::INDEX,
        )),
        _ => Mixed::Static(stated),
    };
    let after = MixedList::from_iter((0..).zip(shape(ty)).map(size));
    assert_equal(
        c,
        sizes::product(c, &before),
        sizes::product(c, &after),
        "the new shape has another number of elements",
    );
    one(generate(c, ty, &after, |indices| {
        extract(
            c,
            source,
            &delinearize(c, linearize(c, indices, &after), &before),
        )
    }))
}

/// Where the element at `indices` of the result of a gather, or of the source of a scatter, lies in the whole tensor.
pub fn indexed_position(
    c: &Code,
    op: Op,
    coordinates: Value,
    rank: usize,
    indices: &[Value],
) -> Values {
    let selected = IndexedOp::new(c.ir().op(op)).dimensions();
    let (batch, rest) = indices.split_at(shape(c.ty(coordinates)).len() - 1);
    let keeps_units = rest.len() == rank;
    let index = |at| match selected.binary_search(&at) {
        Ok(which) => {
            let place = [batch, &[c.index(which as i64)]].concat();
            let is_tensor = c.ty(coordinates).is_tensor();
            let coordinate = if is_tensor {
                extract(c, coordinates, &place)
            } else {
                c.load(coordinates, &place)
            };
            c.cast(arith::IndexCast, coordinate, Type::INDEX)
        }
        Err(_) if keeps_units => rest[at],
        Err(earlier) => rest[at - earlier],
    };
    (0..rank).map(index).collect()
}

fn gather(c: &Code, op: Op) -> Values {
    let source = IndexedOp::new(c.ir().op(op)).source();
    let coordinates = IndexedOp::new(c.ir().op(op)).indices();
    let selected = IndexedOp::new(c.ir().op(op)).dimensions();
    let ty = c.result_type(op);
    let rank = shape(c.ty(source)).len();
    let mut sizes = sizes(c, coordinates);
    sizes.pop();
    let keeps_units = shape(ty).len() == sizes.len() + rank;
    for at in 0..rank {
        if !selected.contains(&at) {
            sizes.push(size(c, source, at));
        } else if keeps_units {
            sizes.push(Mixed::Static(1));
        }
    }
    one(generate(c, ty, &sizes, |indices| {
        extract(
            c,
            source,
            &indexed_position(c, op, coordinates, rank, indices),
        )
    }))
}

fn pack(c: &Code, op: Op) -> Values {
    let tiling = Tiling::of(c.ir().op(op));
    let source = TilingOp::new(c.ir().op(op)).source();
    let dest = TilingOp::new(c.ir().op(op)).dest();
    let padding = TilingOp::new(c.ir().op(op)).padding_value();
    let limits = Vec::from_iter(tiling.tiled.iter().map(|&at| (at, size(c, source, at))));
    one(generate(c, c.ty(dest), &sizes(c, dest), |indices| {
        let (outer, within) = indices.split_at(tiling.outer.len());
        let mut plain = Values::from(outer);
        for (&at, &index) in tiling.outer.iter().zip(outer) {
            plain[at] = match tiling.tile_along(at) {
                Some(tile) => c.add(
                    c.mul(index, sizes::value(c, tiling.tiles[tile])),
                    within[tile],
                ),
                None => index,
            };
        }
        match padding {
            Some(padding) => element_or(c, source, &plain, &limits, || padding),
            None => extract(c, source, &plain),
        }
    }))
}

fn unpack(c: &Code, op: Op) -> Values {
    let tiling = Tiling::of(c.ir().op(op));
    let source = TilingOp::new(c.ir().op(op)).source();
    let dest = TilingOp::new(c.ir().op(op)).dest();
    one(generate(c, c.ty(dest), &sizes(c, dest), |indices| {
        let tiles = Values::from_iter(tiling.tiles.iter().map(|&tile| sizes::value(c, tile)));
        let outer = tiling.outer.iter().map(|&at| {
            tiling
                .tile_along(at)
                .map_or(indices[at], |tile| c.div(indices[at], tiles[tile]))
        });
        let within = tiling
            .tiled
            .iter()
            .zip(&tiles)
            .map(|(&at, &tile)| c.rem(indices[at], tile));
        extract(c, source, &Values::from_iter(outer.chain(within)))
    }))
}

/// softmax(x) = exp(x - max(x)) / sum(exp(x - max(x)))
fn softmax(c: &Code, op: Op) -> Values {
    let input = SoftmaxOp::new(c.ir().op(op)).input();
    let output = SoftmaxOp::new(c.ir().op(op)).output();
    let along = SoftmaxOp::new(c.ir().op(op)).dimension() as usize;
    let element = c.ty(input).element_or_self();
    let mut rows = sizes(c, input);
    let rank = rows.len();
    rows.remove(along);
    let whole = AffineMap::identity(rank);
    let row = AffineMap {
        results: (0..rank)
            .filter(|&at| at != along)
            .map(AffineExpr::dim)
            .collect(),
        ..whole
    };
    let mut iterators = vec![IteratorType::Parallel; rank];
    iterators[along] = IteratorType::Reduction;

    // On memrefs, an op updates its output and has no result.
    let is_on_tensors = c.ty(input).is_tensor();
    let updated = |results: Values, output| results.first().copied().unwrap_or(output);
    let start = |number| {
        let ty = sizes::tensor_type(&rows, element);
        let blank = if is_on_tensors {
            sizes::empty(c, ty, &rows)
        } else {
            crate::bufferize::allocate(c, ty, &rows)
        };
        updated(
            forward(
                c,
                linalg::Fill,
                c.constant(Attr::float(element, number)),
                blank,
            ),
            blank,
        )
    };
    let exponential =
        |elements: &[Value]| c.unary(math::Exp, c.binary(arith::SubF, elements[0], elements[1]));

    let peak = start(f64::NEG_INFINITY);
    let larger = |elements: &[Value]| one(c.binary(arith::MaximumF, elements[1], elements[0]));
    let peak = updated(
        generic(
            c,
            &[input],
            &[peak],
            vec![whole.clone(), row.clone()],
            &iterators,
            larger,
        ),
        peak,
    );
    let sum = start(0.0);
    let maps = vec![whole.clone(), row.clone(), row];
    let add = |elements: &[Value]| one(c.binary(arith::AddF, elements[2], exponential(elements)));
    let sum = updated(
        generic(c, &[input, peak], &[sum], maps.clone(), &iterators, add),
        sum,
    );
    let share = |elements: &[Value]| one(c.binary(arith::DivF, exponential(elements), elements[2]));
    let parallel = vec![IteratorType::Parallel; rank];
    let results = generic(
        c,
        &[input, peak, sum],
        &[output],
        [maps, vec![whole]].concat(),
        &parallel,
        share,
    );
    if !is_on_tensors {
        for buffer in [peak, sum] {
            c.edit().create_op(memref::Dealloc, &[buffer], &[], &[]);
        }
    }
    results
}
