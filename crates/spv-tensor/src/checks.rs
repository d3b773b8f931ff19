//! `--linalg-assert-sizes`. A kernel trusts the sizes that it is given, so the host checks those that types leave open.

use spv_ir::{AffineKind, Attr, DYNAMIC, Op, OpRef, Result, Value, Walk};
use spv_legalize::Code;
use spv_pass::{PassContext, PassDef};
use spv_source::arith::CmpIPredicate;
use spv_source::linalg::Structured;
use spv_source::memref::{Slice, reassociation};
use spv_source::mixed::Mixed;
use spv_source::tensor::{self, ConcatOp, ExpandShapeOp, RetypeOp, SliceOp, shape};
use spv_source::{cf, gpu, scf};

use crate::sizes::{self, size};
use crate::{indices, structured};

pub static PASS: PassDef = PassDef::new(
    "linalg-assert-sizes",
    "Assert on the host that the dynamic sizes of tensors fit together",
    run,
);

fn has_dynamic_sizes(op: OpRef) -> bool {
    let is_dynamic = |ty: spv_ir::Type| ty.is_tensor() && shape(ty).contains(&DYNAMIC);
    op.operand_types().chain(op.result_types()).any(is_dynamic)
}

fn run(cx: &mut PassContext, root: Op) -> Result {
    let mut ops = Vec::new();
    cx.ir.op(root).walk(&mut |op| {
        if has_dynamic_sizes(op) || SliceOp::of(op).is_some() {
            ops.push(op.id);
        }
        let is_kernel = [gpu::Module, gpu::Launch, scf::Forall, scf::Parallel].contains(&op.kind());
        if is_kernel || Structured::accepts(op) {
            Walk::Skip
        } else {
            Walk::Descend
        }
    });
    let c = &Code::new(cx.ir);
    for op in ops {
        c.edit().build_at(op);
        let kind = c.ir().op(op).kind();
        match structured::form(c, op) {
            Some(form) => loops(c, &form)?,
            None if kind == tensor::Cast => cast(c, op),
            None if kind == tensor::ExpandShape => expansion(c, op),
            None if kind == tensor::Concat => concatenation(c, op),
            None if kind == tensor::ExtractSlice || kind == tensor::InsertSlice => slice(c, op),
            None => {}
        }
    }
    Ok(())
}

fn assert(c: &Code, condition: Value, message: &str) {
    c.edit().create_op(
        cf::Assert,
        &[condition],
        &[],
        &[("msg", Attr::string(message))],
    );
}

pub fn assert_equal(c: &Code, a: Mixed, b: Mixed, message: &str) {
    if a != b {
        assert(c, c.eq(sizes::value(c, a), sizes::value(c, b)), message);
    }
}

/// Asserts that the first and the last of `count` indices lie below `limit`, unless there are none.
fn assert_within(c: &Code, count: Mixed, ends: [Value; 2], limit: Mixed, message: &str) {
    let [first, last] = ends.map(|end| c.below(end, sizes::value(c, limit)));
    assert(
        c,
        c.or(c.eq(sizes::value(c, count), 0), c.and(first, last)),
        message,
    );
}

fn loops(c: &Code, form: &Structured) -> Result {
    let ranges = sizes::ranges(c, form, |operand, at| size(c, operand, at));
    let first = vec![c.index(0); ranges.len()];
    let last = Vec::from_iter(ranges.iter().map(|&range| c.sub(sizes::value(c, range), 1)));
    for (number, (operand, map)) in form.operands().zip(&form.maps).enumerate() {
        for (at, &index) in map.results.iter().enumerate() {
            let found = size(c, operand, at);
            let message = format!(
                "dimension {at} of operand {number} does not fit the sizes of the other operands"
            );
            if let AffineKind::Dim(counter) = index.kind() {
                assert_equal(c, found, ranges[counter], &message);
            } else {
                let ends = [
                    indices::evaluate(c, index, &first, &[])?,
                    indices::evaluate(c, index, &last, &[])?,
                ];
                assert_within(c, sizes::product(c, &ranges), ends, found, &message);
            }
        }
    }
    Ok(())
}

fn cast(c: &Code, op: Op) {
    let source = RetypeOp::new(c.ir().op(op)).source();
    for (found, &stated) in sizes::sizes(c, source)
        .into_iter()
        .zip(shape(c.result_type(op)))
    {
        if stated != DYNAMIC {
            assert_equal(
                c,
                found,
                Mixed::Static(stated),
                "the tensor lacks the shape that it is cast to",
            );
        }
    }
}

fn expansion(c: &Code, op: Op) {
    let source = ExpandShapeOp::new(c.ir().op(op)).src();
    let parts = ExpandShapeOp::new(c.ir().op(op)).sizes();
    let runs = reassociation(c.ir().op(op));
    for (at, run) in runs.iter().enumerate() {
        let product = sizes::product(c, &parts[run[0]..][..run.len()]);
        assert_equal(
            c,
            size(c, source, at),
            product,
            &format!("dimension {at} cannot be split into these sizes"),
        );
    }
}

fn concatenation(c: &Code, op: Op) {
    let inputs = ConcatOp::new(c.ir().op(op)).inputs().to_vec();
    let joined = ConcatOp::new(c.ir().op(op)).dim() as usize;
    for at in (0..shape(c.result_type(op)).len()).filter(|&at| at != joined) {
        for &input in &inputs[1..] {
            assert_equal(
                c,
                size(c, input, at),
                size(c, inputs[0], at),
                &format!("the inputs differ in dimension {at}"),
            );
        }
    }
}

fn slice(c: &Code, op: Op) {
    let ir = c.ir();
    let view = SliceOp::new(ir.op(op));
    let source = view.source();
    let dest = view.dest();
    let kept = view.kept_dimensions().unwrap_or_default();
    let slice = Slice::of(*view);
    drop(ir);
    for at in 0..kept.len() {
        let limit = size(c, dest.unwrap_or(source), at);
        let [offset, count, stride] =
            [&slice.offsets, &slice.sizes, &slice.strides].map(|list| list[at]);
        if [offset, count, stride, limit]
            .iter()
            .all(|entry| matches!(entry, Mixed::Static(_)))
        {
            continue;
        }
        let message = format!("the slice is out of bounds in dimension {at}");
        assert(
            c,
            c.compare(CmpIPredicate::Sge, sizes::value(c, count), 0),
            &message,
        );
        let reach = sizes::multiply(c, sizes::add(c, count, Mixed::Static(-1)), stride);
        let ends = [offset, sizes::add(c, offset, reach)].map(|end| sizes::value(c, end));
        assert_within(c, count, ends, limit, &message);
    }
    if dest.is_some() {
        let stated = slice.sizes.iter().zip(kept).filter(|(_, is_kept)| *is_kept);
        for ((&stated, _), found) in stated.zip(sizes::sizes(c, source)) {
            assert_equal(
                c,
                found,
                stated,
                "the inserted tensor lacks the sizes of the slice",
            );
        }
    }
}
