//! Assertions within kernels. A thread cannot stop the program, so it raises a flag, which the host asserts on.

use spv_ir::{Op, Type, Value};
use spv_legalize::Code;
use spv_source::mixed::Mixed;
use spv_source::{arith, cf, memref};

use super::kernel::launch_threads;
use crate::{bufferize, sizes};

/// Moves the assertions of `launch` to the host, right after it.
pub fn report_to_host(c: &Code, launch: Op) {
    let asserts = c.ir().op(launch).find_all(|op| op.is(cf::Assert));
    if asserts.is_empty() {
        return;
    }
    keep_loads_in_bounds(c, launch);
    c.edit().build_at(launch);
    let count = [Mixed::Static(asserts.len() as i64)];
    let flags = bufferize::allocate(c, sizes::tensor_type(&count, Type::I32), &count);
    launch_threads(c, "clear", count[0], 32, |index| {
        c.store(c.int(Type::I32, 0), flags, &[index])
    });

    let after = c.ir().after(launch);
    for (number, assert) in (0..).zip(asserts) {
        c.edit().build_at(assert);
        let condition = cf::AssertOp::new(c.ir().op(assert)).condition();
        c.when(c.xor(condition, 1), || {
            c.store(c.int(Type::I32, 1), flags, &[c.index(number)])
        });
        c.at(after, || {
            c.like(assert, &[c.eq(c.load(flags, &[c.index(number)]), 0)], &[])
        });
        c.edit().erase(assert);
    }
    c.at(after, || {
        c.edit().create_op(memref::Dealloc, &[flags], &[], &[])
    });
}

/// A thread goes on after a failed assertion, which most often was about an index.
fn keep_loads_in_bounds(c: &Code, launch: Op) {
    let loads = c.ir().op(launch).find_all(|op| op.is(memref::Load));
    for load in loads {
        c.edit().build_at(load);
        let operands = Vec::<Value>::from(c.ir().op(load).operands());
        for (at, &index) in operands[1..].iter().enumerate() {
            let size = sizes::value(c, sizes::size(c, operands[0], at));
            let bounded = c.min(index, c.sub(c.binary(arith::MaxUI, size, 1), 1));
            c.edit().set_operand(load, 1 + at, bounded);
        }
    }
}
