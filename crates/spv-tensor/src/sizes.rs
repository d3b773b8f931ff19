//! The sizes of tensors and memrefs, as numbers where they are static and as values where they are not.

use rustc_hash::FxHashMap;
use spv_ir::{DYNAMIC, Op, OpKind, Type, Value, Values};
use spv_legalize::Code;
use spv_source::bufferization::AllocTensorOp;
use spv_source::linalg::Structured;
use spv_source::memref::{Slice, reassociation};
use spv_source::mixed::{Mixed, MixedList};
use spv_source::tensor::{self, DimOp, ExpandShapeOp, FilledOp, InsertOp, SliceOp, shape};
use spv_source::{arith, memref};

/// An index value, as a number if it is a constant.
pub fn mixed(c: &Code, value: Value) -> Mixed {
    Mixed::Dynamic(value).folded(&c.ir(), |_| true)
}

pub fn value(c: &Code, size: Mixed) -> Value {
    size.value(&mut c.edit())
}

fn combine(
    c: &Code,
    kind: OpKind,
    a: Mixed,
    b: Mixed,
    exact: fn(i64, i64) -> Option<i64>,
) -> Mixed {
    if let Mixed::Static(a) = a
        && let Mixed::Static(b) = b
        && let Some(number) = exact(a, b)
    {
        return Mixed::Static(number);
    }
    Mixed::Dynamic(c.binary(kind, value(c, a), value(c, b)))
}

pub fn add(c: &Code, a: Mixed, b: Mixed) -> Mixed {
    match (a, b) {
        (Mixed::Static(0), other) | (other, Mixed::Static(0)) => other,
        _ => combine(c, arith::AddI, a, b, i64::checked_add),
    }
}

pub fn multiply(c: &Code, a: Mixed, b: Mixed) -> Mixed {
    match (a, b) {
        (Mixed::Static(1), other) | (other, Mixed::Static(1)) => other,
        (Mixed::Static(0), _) | (_, Mixed::Static(0)) => Mixed::Static(0),
        _ => combine(c, arith::MulI, a, b, i64::checked_mul),
    }
}

pub fn product(c: &Code, sizes: &[Mixed]) -> Mixed {
    sizes.iter().fold(Mixed::Static(1), |product, &size| {
        multiply(c, product, size)
    })
}

/// How many groups of `size` it takes to hold `count`, which is not negative.
pub fn groups(c: &Code, count: Mixed, size: Mixed) -> Mixed {
    let spare = add(c, size, Mixed::Static(-1));
    combine(
        c,
        arith::DivUI,
        add(c, count, spare),
        size,
        i64::checked_div,
    )
}

/// Whether `count` is known to be a multiple of `size`.
pub fn is_multiple(count: Mixed, size: i64) -> bool {
    size == 1 || matches!(count, Mixed::Static(count) if count % size == 0)
}

/// One size of a ranked tensor or memref, asked of it at the insertion point.
pub fn size(c: &Code, array: Value, at: usize) -> Mixed {
    let ty = c.ty(array);
    match shape(ty)[at] {
        DYNAMIC => {
            let kind = if ty.is_tensor() {
                tensor::Dim
            } else {
                memref::Dim
            };
            Mixed::Dynamic(c.create(kind, &[array, c.index(at as i64)], Type::INDEX))
        }
        number => Mixed::Static(number),
    }
}

pub fn sizes(c: &Code, array: Value) -> MixedList {
    (0..shape(c.ty(array)).len())
        .map(|at| size(c, array, at))
        .collect()
}

/// The sizes of `ty`, with `operands` for its dynamic ones.
pub fn with_operands(ty: Type, operands: &[Value]) -> MixedList {
    let mut operands = operands.iter().copied().map(Mixed::Dynamic);
    shape(ty)
        .iter()
        .filter_map(|&size| {
            if size == DYNAMIC {
                operands.next()
            } else {
                Some(Mixed::Static(size))
            }
        })
        .collect()
}

/// Those of `sizes` that `ty` leaves dynamic.
pub fn operands_for(c: &Code, ty: Type, sizes: &[Mixed]) -> Values {
    let dynamic = shape(ty)
        .iter()
        .zip(sizes)
        .filter(|(stated, _)| **stated == DYNAMIC);
    dynamic.map(|(_, &size)| value(c, size)).collect()
}

pub fn tensor_type(sizes: &[Mixed], element: Type) -> Type {
    Type::tensor(
        &Vec::from_iter(sizes.iter().map(|size| size.number())),
        element,
    )
}

pub fn empty(c: &Code, ty: Type, sizes: &[Mixed]) -> Value {
    c.create(tensor::Empty, &operands_for(c, ty, sizes), ty)
}

/// The number of rounds of each loop of `form`. `size` gives a dynamic size of an operand.
pub fn ranges(
    c: &Code,
    form: &Structured,
    mut size: impl FnMut(Value, usize) -> Mixed,
) -> MixedList {
    let known = form.static_ranges(&c.ir());
    let range = |(counter, number)| match form.dimensions_of_loop(counter).next() {
        Some((operand, at)) if number == DYNAMIC => size(operand, at),
        _ => Mixed::Static(number),
    };
    known.into_iter().enumerate().map(range).collect()
}

/// The sizes of tensors in terms of what they are made from, so that asking for one does not keep a tensor alive.
#[derive(Default)]
pub struct Shapes(FxHashMap<Value, MixedList>);

impl Shapes {
    /// Works out the sizes of all tensors within `root`, and answers each `tensor.dim` with them.
    pub fn resolve(c: &Code, root: Op) -> Self {
        let mut shapes = Self::default();
        let ops = c
            .ir()
            .op(root)
            .find_all(|op| op.is(tensor::Dim) || op.result_types().any(Type::is_tensor));
        for op in ops {
            c.edit().build_at(op);
            let question = DimOp::of(c.ir().op(op)).map(|dim| (dim.source(), dim.index()));
            if let Some((source, index)) = question {
                let at = c.known(index).and_then(|at| usize::try_from(at).ok());
                if let Some(&size) = at.and_then(|at| shapes.0.get(&source)?.get(at)) {
                    let answer = value(c, size);
                    c.edit().replace_op(op, &[answer]);
                }
                continue;
            }
            for result in c.results(op) {
                shapes.of(c, result);
            }
        }
        shapes
    }

    /// The sizes of `tensor`, which can be used wherever it can.
    pub fn of(&mut self, c: &Code, tensor: Value) -> MixedList {
        let ty = c.ty(tensor);
        if !shape(ty).contains(&DYNAMIC) {
            return with_operands(ty, &[]);
        }
        if let Some(known) = self.0.get(&tensor) {
            return known.clone();
        }
        let after = c.ir().after_value(tensor);
        let found = self
            .derive(c, tensor)
            .unwrap_or_else(|| c.at(after, || sizes(c, tensor)));
        let stated = shape(ty).iter().zip(found);
        let found = MixedList::from_iter(stated.map(|(&stated, size)| {
            if stated == DYNAMIC {
                size
            } else {
                Mixed::Static(stated)
            }
        }));
        self.0.insert(tensor, found.clone());
        found
    }

    fn derive(&mut self, c: &Code, tensor: Value) -> Option<MixedList> {
        let ir = c.ir();
        let op = ir.def(tensor)?;
        if let Some(filled) = FilledOp::of(op) {
            return Some(with_operands(ir.ty(tensor), filled.dynamic_sizes()));
        }
        if let Some(expand) = ExpandShapeOp::of(op) {
            return Some(expand.sizes());
        }
        if op.is(tensor::ExtractSlice) {
            let all = Slice::of(op)
                .sizes
                .into_iter()
                .zip(SliceOp::new(op).kept_dimensions()?);
            return Some(
                all.filter_map(|(size, is_kept)| is_kept.then_some(size))
                    .collect(),
            );
        }
        let source = match op.kind() {
            _ if Structured::accepts(op) => Structured::of(op)?.outputs[ir.value_index(tensor)],
            kind if kind == tensor::InsertSlice => SliceOp::new(op).dest()?,
            kind if kind == tensor::Insert => InsertOp::new(op).dest(),
            kind if kind == tensor::Cast => tensor::RetypeOp::new(op).source(),
            kind if kind == tensor::CollapseShape => tensor::RegroupOp::new(op).source(),
            _ => AllocTensorOp::of(op)?.copy()?,
        };
        ir.ty(source).rank()?;
        let runs = op.is(tensor::CollapseShape).then(|| reassociation(op));
        let before = spv_ir::Position::Before(op.id);
        drop(ir);
        let sizes = self.of(c, source);
        let Some(runs) = runs else {
            return Some(sizes);
        };
        Some(c.at(before, || {
            runs.iter()
                .map(|run| product(c, &sizes[run[0]..][..run.len()]))
                .collect()
        }))
    }
}
