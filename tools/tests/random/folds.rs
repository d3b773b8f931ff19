//! Runs each op on corner values in the reference, before and after `--canonicalize`.

use anyhow::Result;
use spv_driver::Module;

use crate::case::{Case, memref};
use crate::operations::Operation;
use crate::types::{F64, Scalar};
use crate::writer::{Value, Writer};

/// Each thread takes one corner value for the operands that are no constants.
const THREADS: usize = 13;

/// Folds the ops of one kind in a module.
pub type Fold = fn(Module, &Operation) -> Result<Module>;

pub fn canonicalize(mut module: Module, _: &Operation) -> Result<Module> {
    module.run_passes("canonicalize")?;
    Ok(module)
}

/// Every choice of operands: each is a constant or, if it is `None`, the thread's own.
fn choices(operands: &[Scalar]) -> Vec<Vec<Option<u64>>> {
    operands.iter().fold(vec![Vec::new()], |choices, scalar| {
        let options = || scalar.corners().into_iter().map(Some).chain([None]);
        choices
            .iter()
            .flat_map(|choice| options().map(move |option| [&choice[..], &[option]].concat()))
            .collect()
    })
}

/// A failure comes with the text of its kernel.
pub fn check(
    operation: &Operation,
    lanes: usize,
    fold: Fold,
) -> Result<(), (String, anyhow::Error)> {
    let mut case = Case::new(1, THREADS as u32);
    let mut w = Writer::default();
    w.line("%id = gpu.thread_id x");
    let first = w.index(0);
    let mut unknowns = Vec::<Value>::new();
    for (number, &scalar) in operation.operands.iter().enumerate() {
        let corners = Vec::from_iter(scalar.corners().into_iter().cycle().take(THREADS));
        case.add_buffer(&format!("%in{number}"), scalar, THREADS, &corners);
        let ty = scalar.lanes(lanes);
        let mut own = w.define(
            scalar.lanes(0),
            format_args!(
                "memref.load %in{number}[{first}, %id] : {}",
                memref(scalar, THREADS)
            ),
        );
        if lanes > 0 {
            own = w.define(
                ty,
                format_args!("vector.broadcast {own} : {} to {ty}", scalar.name),
            );
        }
        // One value for all operands of a type reaches the folds of `x - x` and the like.
        unknowns.push(
            unknowns
                .iter()
                .copied()
                .find(|other| other.ty == ty)
                .unwrap_or(own),
        );
    }
    let choices = choices(&operation.operands);
    for (row, choice) in choices.iter().enumerate() {
        let operands = Vec::from_iter(
            choice
                .iter()
                .zip(&unknowns)
                .map(|(bits, &own)| bits.map_or(own, |bits| w.constant(own.ty, bits))),
        );
        let row = w.index(row);
        for (number, mut result) in operation.write(&mut w, &operands).into_iter().enumerate() {
            let scalar = result.ty.scalar;
            if lanes > 0 {
                result = w.define(
                    scalar.lanes(0),
                    format_args!(
                        "vector.extract {result}[1] : {} from {}",
                        scalar.name, result.ty
                    ),
                );
            }
            w.line(format_args!(
                "memref.store {result}, %out{number}[{row}, %id] : {}",
                memref(scalar, THREADS)
            ));
        }
    }
    for (number, &scalar) in operation.results.iter().enumerate() {
        case.add_buffer(
            &format!("%out{number}"),
            scalar,
            THREADS,
            &vec![0; choices.len() * THREADS],
        );
    }
    case.body = w.text;
    compare(&case, operation, fold).map_err(|error| (case.text(), error))
}

fn compare(case: &Case, operation: &Operation, fold: Fold) -> Result<()> {
    let module = case.parse()?;
    let want = case.reference(&module, Default::default())?;
    let module = fold(module, operation)?;
    // Narrower floats are computed as `f64` on both sides, which hides most of the error.
    let units = |float| if float == F64 { 8 } else { 1 };
    let is_close = |float, a: u64, b, _| !operation.is_exact && a.abs_diff(b) <= units(float);
    case.compare(
        &case.reference(&module, Default::default())?,
        &want,
        is_close,
    )
}
