//! `--spirv-rewrite-inserts`: a chain of insertions that fills a composite in order becomes one construction.

use spv_ir::{Op, OpRef, Result, Values};
use spv_pass::{PassContext, PassDef};
use spv_spirv as spirv;

pub(crate) static REWRITE_INSERTS: PassDef = PassDef::new(
    "spirv-rewrite-inserts",
    "Turn chains of CompositeInsert into CompositeConstruct",
    run,
)
.function_by_function()
.on(spirv::Module);

fn run(cx: &mut PassContext, module: Op) -> Result {
    let ir = &mut *cx.ir;
    for last in ir.op(module).find_all(|op| op.is(spirv::CompositeInsert)) {
        let Some(chain) = Some(ir.op(last))
            .filter(|op| !op.is_erased())
            .and_then(chain)
        else {
            continue;
        };
        let members: Values = chain
            .iter()
            .rev()
            .map(|&insert| ir.op(insert).operand(0))
            .collect();
        ir.build_at(last);
        ir.replace_with_new(last, spirv::CompositeConstruct, &members, &[]);
        for &insert in &chain[1..] {
            if ir.op(insert).is_unused() {
                ir.erase(insert);
            }
        }
    }
    Ok(())
}

/// The insertions of every member, from `last` back to that of the first member.
fn chain(last: OpRef) -> Option<Vec<Op>> {
    let mut next = Some(last);
    let insertion_at = |member: u32| {
        let insert = next?;
        next = insert
            .ir
            .def_of_kind(insert.operand(1), spirv::CompositeInsert);
        let [index] = spirv::PartOp::new(insert).indices().as_array()? else {
            return None;
        };
        (index.as_u64() == Some(member.into())).then_some(insert.id)
    };
    (0..spirv::member_count(last.result_type(0))?)
        .rev()
        .map(insertion_at)
        .collect()
}
