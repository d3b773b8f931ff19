//! Checks the folds of the SPIR-V dialect, which the reference cannot run: an arith op is respelled as the SPIR-V op
//! that means the same, and what is left after `--canonicalize` is spelled back.

use anyhow::{Result, ensure};
use spv_driver::Module;

use crate::operations::Operation;
use crate::types::{I1, Scalar};

type Twins = &'static [(&'static str, &'static str)];

const INTEGER: Twins = &[
    ("arith.addi", "spirv.IAdd"),
    ("arith.subi", "spirv.ISub"),
    ("arith.muli", "spirv.IMul"),
    ("arith.divsi", "spirv.SDiv"),
    ("arith.divui", "spirv.UDiv"),
    ("arith.remsi", "spirv.SRem"),
    ("arith.remui", "spirv.UMod"),
    ("arith.andi", "spirv.BitwiseAnd"),
    ("arith.ori", "spirv.BitwiseOr"),
    ("arith.xori", "spirv.BitwiseXor"),
    ("arith.shli", "spirv.ShiftLeftLogical"),
    ("arith.shrui", "spirv.ShiftRightLogical"),
    ("arith.shrsi", "spirv.ShiftRightArithmetic"),
    ("arith.cmpi eq,", "spirv.IEqual"),
    ("arith.cmpi ne,", "spirv.INotEqual"),
    ("arith.cmpi slt,", "spirv.SLessThan"),
    ("arith.cmpi sle,", "spirv.SLessThanEqual"),
    ("arith.cmpi sgt,", "spirv.SGreaterThan"),
    ("arith.cmpi sge,", "spirv.SGreaterThanEqual"),
    ("arith.cmpi ult,", "spirv.ULessThan"),
    ("arith.cmpi ule,", "spirv.ULessThanEqual"),
    ("arith.cmpi ugt,", "spirv.UGreaterThan"),
    ("arith.cmpi uge,", "spirv.UGreaterThanEqual"),
];

const BOOLEAN: Twins = &[
    ("arith.andi", "spirv.LogicalAnd"),
    ("arith.ori", "spirv.LogicalOr"),
    ("arith.cmpi eq,", "spirv.LogicalEqual"),
    ("arith.cmpi ne,", "spirv.LogicalNotEqual"),
    ("arith.select", "spirv.Select"),
];

/// The SPIR-V op that means the same as `operation`.
fn twin(operation: &Operation) -> Option<&'static str> {
    let twins = if operation.operands[0] == I1 {
        BOOLEAN
    } else {
        INTEGER
    };
    twins
        .iter()
        .find(|twin| twin.0 == operation.name)
        .map(|twin| twin.1)
}

pub fn has_twin(operation: &Operation) -> bool {
    let is_spirv_type =
        |scalar: &Scalar| [1, 16, 32, 64].contains(&scalar.bits) || scalar.name == "i8";
    twin(operation).is_some() && operation.operands.iter().all(is_spirv_type)
}

/// Respells the op `from` as `to` in each line that has it, and gives it the types that `types` makes of its own.
fn respell(text: &str, from: &str, to: &str, types: impl Fn(&str) -> String) -> String {
    let from = format!(" {from} ");
    let lines =
        text.lines().map(
            |line| match line.split_once(" : ").filter(|_| line.contains(&from)) {
                Some((op, own)) => format!(
                    "{} : {}\n",
                    op.replace(&from, &format!(" {to} ")),
                    types(own)
                ),
                None => format!("{line}\n"),
            },
        );
    lines.collect()
}

pub fn canonicalize(module: Module, operation: &Operation) -> Result<Module> {
    let source = &operation.name;
    let twin = twin(operation).unwrap();
    // A SPIR-V shift names the types of both operands. Its selection names the condition's, even if that is `i1`.
    let before = respell(&module.to_text(), source, twin, |types| match twin {
        "spirv.Select" if !types.contains(',') => format!("i1, {types}"),
        _ if twin.contains("Shift") => format!("{types}, {types}"),
        _ => types.into(),
    });
    let mut module = Module::parse("twins.mlir", &*before)?;
    module.run_passes("canonicalize")?;
    let after = module.to_text();
    ensure!(
        after.matches(twin).count() < before.matches(twin).count(),
        "no {twin} was folded"
    );
    let after = respell(&after, twin, source, |types| match types.split_once(", ") {
        Some((first, _)) if twin.contains("Shift") => first.into(),
        _ => types.into(),
    });
    Ok(Module::parse(
        "folded.mlir",
        after.replace("spirv.Constant", "arith.constant"),
    )?)
}
