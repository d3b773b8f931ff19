//! `--test-spirv-target-env`: shows what a target allows, by replacing unregistered ops that stand in for SPIR-V ops.

use spv_grammar::{AddressingModel, MemoryModel, MemorySemantics, Scope};
use spv_ir::{Ir, NamedAttr, Op, OpKind, OpRef, Result, Traits, Values};
use spv_pass::{PassContext, PassDef};
use spv_spirv::{self as spirv, EnumAttr, TargetEnv};

pub static TEST_TARGET_ENV: PassDef = PassDef::new(
    "test-spirv-target-env",
    "Replace each test.convert_to_* op whose SPIR-V op the target allows",
    run,
);

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    for function in ir.op(root).find_all(|op| op.kind().name() == "func.func") {
        let function = ir.op(function);
        let target = function
            .attr(spirv::TARGET_ENV)
            .and_then(TargetEnv::from_attr);
        let target =
            target.ok_or_else(|| function.plain_error("missing 'spirv.target_env' attribute"))?;
        for op in function.find_all(|op| op.has(Traits::UNREGISTERED)) {
            replace(ir, op, target);
        }
    }
    Ok(())
}

/// The op that `op` stands for, with its attributes.
fn meaning(op: OpRef) -> Option<(OpKind, Vec<NamedAttr<'static>>)> {
    let name = op
        .kind()
        .name()
        .strip_prefix("test.convert_to_")?
        .strip_suffix("_op")?;
    let own = || op.discardable_attrs().to_vec();
    Some(match name {
        "atomic_compare_exchange_weak" => {
            let equal = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::ATOMIC_COUNTER_MEMORY;
            let attrs = vec![
                ("memory_scope", Scope::Workgroup.attr()),
                ("equal_semantics", equal.attr()),
                ("unequal_semantics", MemorySemantics::ACQUIRE.attr()),
            ];
            (spirv::AtomicCompareExchangeWeak, attrs)
        }
        "bit_reverse" => (spirv::BitReverse, Vec::new()),
        "group_non_uniform_ballot" => (
            spirv::GroupNonUniformBallot,
            vec![("execution_scope", Scope::Workgroup.attr())],
        ),
        "subgroup_ballot" => (spirv::KhrSubgroupBallot, Vec::new()),
        "module" => {
            let addressing = (
                "addressing_model",
                AddressingModel::PhysicalStorageBuffer64.attr(),
            );
            (
                spirv::Module,
                vec![addressing, ("memory_model", MemoryModel::Vulkan.attr())],
            )
        }
        "sdot" => (spirv::SDot, own()),
        "udot" => (spirv::UDot, own()),
        "sudot" => (spirv::SUDot, own()),
        "sdot_acc_sat" => (spirv::SDotAccSat, own()),
        "udot_acc_sat" => (spirv::UDotAccSat, own()),
        "sudot_acc_sat" => (spirv::SUDotAccSat, own()),
        _ => return None,
    })
}

fn replace(ir: &mut Ir, op: Op, target: TargetEnv) -> Option<()> {
    let old = ir.op(op);
    let (kind, attrs) = meaning(old)?;
    let operands = Values::from(old.operands());
    let results = Vec::from_iter(old.result_types());
    if operands.len() != kind.operands.len() || results.len() != kind.results.len() {
        return None;
    }
    ir.build_at(op);
    let new = ir.create_op(kind, &operands, &results, &attrs);
    if kind == spirv::Module {
        ir.add_block_to(new, 0, &[]);
    }
    let mut types = ir.op(new).operand_types().chain(results);
    let unmet = target
        .unmet_by_op(ir.op(new))
        .or_else(|| types.find_map(|ty| target.unmet_by_type(ty, None)));
    drop(types);
    match unmet {
        Some(_) => ir.erase(new),
        None => ir.replace_op(op, &Values::from_iter(ir.op(new).results())),
    }
    Some(())
}
