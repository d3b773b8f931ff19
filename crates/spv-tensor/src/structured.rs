//! Building `linalg.generic` ops and copying bodies, and `--linalg-generalize-named-ops`.

use rustc_hash::FxHashSet;
use spv_ir::{AffineMap, Attr, Block, CloneMap, Ir, Op, Result, Type, Value, Values};
use spv_legalize::Code;
use spv_pass::greedy::Greedy;
use spv_pass::{PassContext, PassDef};
use spv_source::linalg::{self, IndexOp, IteratorType, Structured};
use spv_source::mixed::Mixed;
use spv_source::tensor::shape;

use crate::sizes;

pub static GENERALIZE: PassDef = PassDef::new(
    "linalg-generalize-named-ops",
    "Turn each named linalg op into a linalg.generic",
    generalize,
);

fn generalize(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    for op in ir
        .op(root)
        .find_all(|op| !op.is(linalg::Generic) && Structured::accepts(op))
    {
        let Some(form) = Structured::of(ir.op(op)) else {
            continue;
        };
        ir.build_at(op);
        let generic =
            linalg::create_generic(ir, &form.inputs, &form.outputs, form.maps, &form.iterators);
        ir.move_blocks(ir.op(op).region(0), ir.op(generic).region(0), None);
        ir.replace_op(op, &Values::from_iter(ir.op(generic).results()));
    }
    Greedy::with(&[]).run(ir, root);
    Ok(())
}

/// The form of `op`, if it is structured.
pub fn form(c: &Code, op: Op) -> Option<Structured> {
    Structured::of(c.ir().op(op))
}

/// What a body sees of `operand`.
pub fn element_type(c: &Code, operand: Value) -> Type {
    linalg::element_type(c.ty(operand))
}

/// The counter of a loop of the structured op whose body is being built.
pub fn counter(c: &Code, at: usize) -> Value {
    c.edit().create_with(
        linalg::Index,
        &[],
        Type::INDEX,
        &[("dim", Attr::i64(at as i64))],
    )
}

/// Builds a `linalg.generic`, whose `body` gets an element of each operand. Returns its results.
pub fn generic(
    c: &Code,
    inputs: &[Value],
    outputs: &[Value],
    maps: Vec<AffineMap>,
    iterators: &[IteratorType],
    body: impl FnOnce(&[Value]) -> Values,
) -> Values {
    let op = linalg::create_generic(&mut c.edit(), inputs, outputs, maps, iterators);
    let types = Vec::from_iter(
        inputs
            .iter()
            .chain(outputs)
            .map(|&operand| element_type(c, operand)),
    );
    c.fill(op, 0, &types, linalg::Yield, body);
    c.results(op)
}

/// As [`generic`], for operands that have one shape or are scalars.
pub fn pointwise(
    c: &Code,
    inputs: &[Value],
    outputs: &[Value],
    body: impl FnOnce(&[Value]) -> Values,
) -> Values {
    let rank = shape(c.ty(outputs[0])).len();
    let map = |&operand: &Value| AffineMap::minor_identity(rank, shape(c.ty(operand)).len());
    let maps = inputs.iter().chain(outputs).map(map).collect();
    generic(
        c,
        inputs,
        outputs,
        maps,
        &vec![IteratorType::Parallel; rank],
        body,
    )
}

/// A tensor whose elements `element` computes from their indices.
pub fn generate(
    c: &Code,
    ty: Type,
    sizes: &[Mixed],
    element: impl FnOnce(&[Value]) -> Value,
) -> Value {
    let output = sizes::empty(c, ty, sizes);
    let body = |_: &[Value]| {
        Values::from_iter([element(&Values::from_iter(
            (0..sizes.len()).map(|at| counter(c, at)),
        ))])
    };
    pointwise(c, &[], &[output], body)[0]
}

/// Builds the named op `kind`, which passes each element of `input` on to `output`.
pub fn forward(c: &Code, kind: spv_ir::OpKind, input: Value, output: Value) -> Values {
    let results = Vec::from_iter([c.ty(output)].into_iter().filter(|ty| ty.is_tensor()));
    let op = c
        .edit()
        .create_grouped(kind, &[&[input], &[output]], &results, &[]);
    c.fill(
        op,
        0,
        &[element_type(c, output); 2],
        linalg::Yield,
        |elements| elements[..1].into(),
    );
    c.results(op)
}

/// Copies the ops of `body` to the insertion point, and returns what it yields. `arguments` may leave out unused ones.
pub fn copy_body(c: &Code, body: Block, arguments: &[Option<Value>], counters: &[Value]) -> Values {
    let mut ops = c.ir().op_ids(body);
    let terminator = ops.pop().expect("a verified body has a terminator");
    let copies = copy_ops(c, body, &ops, arguments, counters);
    let ir = c.ir();
    let yielded = ir.op(terminator).operands();
    yielded.iter().map(|&value| copies.get(value)).collect()
}

/// As [`copy_body`], for some of its ops.
pub fn copy_ops(
    c: &Code,
    body: Block,
    ops: &[Op],
    arguments: &[Option<Value>],
    counters: &[Value],
) -> CloneMap {
    let ir = &mut *c.edit();
    let mut copies = CloneMap::default();
    for (&parameter, argument) in ir.args(body).iter().zip(arguments) {
        copies.set(parameter, argument.unwrap_or(parameter));
    }
    for &op in ops {
        match IndexOp::of(ir.op(op)) {
            Some(index) => copies.set(index.result(0), counters[index.dim() as usize]),
            None => _ = ir.clone_op(op, &mut copies),
        }
    }
    copies
}

/// The part of a body that computes one value.
pub struct Slice {
    pub ops: Vec<Op>,
    /// For each argument of the body.
    pub uses_argument: Vec<bool>,
}

impl Slice {
    pub fn of(ir: &Ir, body: Block, wanted: Value) -> Self {
        let mut needed = FxHashSet::from_iter([wanted]);
        let mut ops = Vec::new();
        for op in ir.op_ids(body).into_iter().rev().map(|op| ir.op(op)) {
            if op.results().any(|result| needed.contains(&result)) {
                op.for_each(|inner| needed.extend(inner.operands()));
                ops.push(op.id);
            }
        }
        ops.reverse();
        let uses_argument = ir.args(body).iter().map(|it| needed.contains(it)).collect();
        Self { ops, uses_argument }
    }
}
