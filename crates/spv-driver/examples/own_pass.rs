//! Runs a pass of one's own among the built-in ones.

use std::error::Error;

use spv_driver::ir::{Ir, Op};
use spv_driver::pass::greedy::Greedy;
use spv_driver::pass::{PassDef, Pipeline, Registry, Runner};
use spv_driver::source::arith;
use spv_driver::{Module, PASSES};

static OWN_PASSES: &[&PassDef] = &[&DOUBLE_BY_ADDING];

static DOUBLE_BY_ADDING: PassDef =
    PassDef::new("double-by-adding", "Turn x * 2 into x + x", |cx, root| {
        Greedy::with(&[(arith::MulI, double_by_adding)]).run(cx.ir, root);
        Ok(())
    });

fn double_by_adding(ir: &mut Ir, op: Op) -> Option<()> {
    let (x, factor) = (ir.op(op).operand(0), ir.op(op).operand(1));
    (ir.constant_int(factor)? == 2).then(|| _ = ir.replace_with_new(op, arith::AddI, &[x, x], &[]))
}

const TEXT: &str = "
    func.func @double(%x: i32) -> i32 {
      %two = arith.constant 2 : i32
      %0 = arith.muli %two, %x : i32
      return %0 : i32
    }";

fn main() -> Result<(), Box<dyn Error>> {
    let mut passes = PASSES.0.to_vec();
    passes.push(OWN_PASSES);
    let pipeline = Pipeline::parse("builtin.module(cse, double-by-adding)", Registry(&passes))?;
    let mut module = Module::parse("double.mlir", TEXT)?;
    module.run(&pipeline, &mut Runner::default())?;
    assert!(module.to_text().contains("arith.addi %arg0, %arg0"));
    print!("{}", module.to_text());
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
