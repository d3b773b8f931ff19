//! `--expand-webgpu-atomics`: rewrites the atomic updates that WebGPU has no instruction for.

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use spv_ir::{Attr, Ir, Op, OpKind, Result, Type, Value, Values};
use spv_pass::{PassContext, PassDef};
use spv_source::memref::{self, AtomicKind, AtomicRmwOp};
use spv_source::{arith, scf};

use crate::Code;
use crate::types::{expose_atomic_steps, identity};

pub(crate) static PASS: PassDef = PassDef::new(
    "expand-webgpu-atomics",
    "Turn the atomic updates that WebGPU lacks into loops",
    run,
)
.function_by_function();

/// The attribute of a `memref.atomic_rmw` that orders no other memory.
pub const RELAXED: &str = "spv_opt.relaxed";

/// WebGPU has these too, but takes their sign from the buffer's type, which is unsigned.
const SIGNED: [OpKind; 2] = [arith::MinSI, arith::MaxSI];

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    let mut accumulates = FxHashMap::default();
    for op in ir.op(root).find_all(|op| op.is(memref::AtomicRmw)) {
        let update = AtomicRmwOp::new(ir.op(op));
        let ty = update.result_type(0);
        let lacks = |&step: &OpKind| {
            ty == Type::F32 || ty == Type::I32 && (step == arith::MulI || SIGNED.contains(&step))
        };
        if let Some(step) = update.kind_of_update().arith_op().filter(lacks)
            && *accumulates
                .entry(update.memref())
                .or_insert_with(|| only_accumulates(ir, update.memref(), update.kind_of_update()))
        {
            accumulate_by_exchanges(ir, op, step);
        }
    }
    expose_atomic_steps(ir, root, |step| SIGNED.contains(&step));
    Ok(())
}

/// Whether all atomics on `memory` are of one `kind`, and none of them looks at what it held.
fn only_accumulates(ir: &Ir, memory: Value, kind: AtomicKind) -> bool {
    ir.users(memory).all(|user| match AtomicRmwOp::of(user) {
        Some(update) => update.kind_of_update() == kind && update.is_unused(),
        None => !user.is(memref::GenericAtomicRmw),
    })
}

/// wgpu 29 and earlier refuse a binary that uses the result of a compare-and-swap. So a thread takes the total out,
/// leaving the identity, and puts it back with its own value. If it then gets another thread's, it goes on with that.
fn accumulate_by_exchanges(ir: &mut Ir, op: Op, step: OpKind) {
    let operands = Values::from_slice(ir.op(op).operands());
    let (value, place) = (operands[0], &operands[1..]);
    ir.build_at(op);
    let c = Code::new(ir);
    let ty = c.ty(value);
    let exchange = |new: Value| {
        let attrs = [("kind", AtomicKind::Assign.attr()), (RELAXED, Attr::unit())];
        c.edit()
            .create_with(memref::AtomicRmw, &[&[new], place].concat(), ty, &attrs)
    };
    let nothing = c.constant(identity(step, ty));
    let repeat = c.edit().create_op(scf::While, &[value], &[ty], &[]);
    c.fill(repeat, 0, &[ty], scf::Condition, |pending| {
        let total = c.binary(step, exchange(nothing), pending[0]);
        let displaced = exchange(total);
        let differ = |a, b| c.ne(c.bitcast(a, Type::I32), c.bitcast(b, Type::I32));
        // Lavapipe 22 runs this loop in the spare lanes of a block too, where each exchange gives zero. They end here.
        let matters = differ(c.binary(step, total, displaced), total);
        smallvec![
            c.binary(arith::AndI, differ(displaced, nothing), matters),
            displaced
        ]
    });
    c.fill(repeat, 1, &[ty], scf::Yield, |displaced| displaced.into());
    c.edit().erase(op);
}
