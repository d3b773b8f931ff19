//! `--gpu-plan-launches`: records what the host functions of a tensor program do, before `--target` drops them.

mod planner;

use std::io::{self, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use spv_ir::{Attr, Diagnostic, Op, OpRef, Result, Severity, SymbolTables, Type, builtin};
use spv_pass::{OptionDef, PassContext, PassDef};
use spv_reflect::plan::Plan;

use super::argument_type;
use planner::{Planner, Unplanned};

pub static PASS: PassDef = PassDef::new(
    "gpu-plan-launches",
    "Record the launches and the weights of a tensor program, for the reflection",
    run,
)
.on(builtin::Module)
.options(&[OptionDef::int(
    "index-width",
    "32",
    "The bits of an index in the kernels",
)]);

/// The attribute of the top-level module that holds the JSON of its plans.
const PLANS: &str = "spv_opt.plans";
/// The attribute of the top-level module that lists the constants in its file of weights.
const WEIGHTS: &str = "spv_opt.weights";

/// Each constant starts at a multiple of this, which every device allows as the offset of a binding.
const WEIGHT_ALIGNMENT: u64 = 256;

/// A splat can state more elements than a disk holds.
const MAX_WEIGHT_BYTES: i64 = 1 << 32;

fn run(cx: &mut PassContext, root: Op) -> Result {
    let module = cx.ir.op(root);
    let functions = module.find_all(spv_tensor::is_program);
    if functions.is_empty() {
        return Ok(());
    }
    let mut shared = Shared::new(module, cx.options.int("index-width") as u32);
    let mut plans = Vec::new();
    for function in functions {
        let function = cx.ir.op(function);
        let name = function
            .symbol_name()
            .and_then(Attr::as_str)
            .unwrap_or_default()
            .to_string();
        plans.push(match Planner::plan(function, &mut shared) {
            Ok(plan) => Plan { name, ..plan },
            Err(Unplanned(op, reason)) => {
                let op = cx.ir.op(op);
                let reason = format!("its host code {reason}");
                let message = format!(
                    "'{name}' gets no launch plan, and can only run from its source: {reason}"
                );
                cx.diagnostics
                    .push(Diagnostic::new(Severity::Warning, op.loc(), message));
                Plan {
                    name,
                    needs_source: Some(reason),
                    ..Plan::default()
                }
            }
        });
    }
    let weights = Attr::array(&shared.weights);
    cx.ir.set_attr(
        root,
        PLANS,
        Attr::string(&spv_reflect::plan::to_json(&plans)),
    );
    cx.ir.set_attr(root, WEIGHTS, weights);
    Ok(())
}

pub(super) fn has_plans(top: OpRef) -> bool {
    top.attr(PLANS).is_some()
}

/// The plans that the pass has left in `top`.
pub(super) fn plans(top: OpRef) -> Result<Vec<Plan>> {
    let json = top.attr(PLANS).and_then(Attr::as_str).unwrap_or("[]");
    spv_reflect::plan::from_json(json).map_err(|error| top.plain_error(error.to_string()))
}

/// The bytes of one element of a buffer of type `ty`.
fn element_size(ty: Type, index_width: u32) -> Option<u64> {
    Some(
        argument_type(ty.element_or_self())?
            .element()
            .size(index_width),
    )
}

/// Writes the constants that the plans of `top` read.
pub(super) fn write_weights(top: OpRef, index_width: u32, out: &mut dyn Write) -> io::Result<()> {
    for &constant in top
        .attr(WEIGHTS)
        .and_then(Attr::as_array)
        .unwrap_or_default()
    {
        let invalid =
            || io::Error::other("a weight is no constant of a type that a buffer can hold");
        let ty = constant.ty().ok_or_else(invalid)?;
        let size = element_size(ty, index_width).ok_or_else(invalid)? as usize;
        let count = ty.element_count().ok_or_else(invalid)? as usize;
        let bytes = constant.stored_elements().ok_or_else(invalid)?;
        if bytes.len() == count * size {
            out.write_all(&bytes)?;
        } else {
            // A splat has one element, and an index is stored wider than it may be on the device.
            let padding = [0; 16];
            for element in bytes
                .chunks(ty.element_or_self().dense_size())
                .cycle()
                .take(count)
            {
                let kept = element.len().min(size);
                out.write_all(&element[..kept])?;
                out.write_all(&padding[..size - kept])?;
            }
        }
        let written = (count * size) as u64;
        out.write_all(
            &[0; WEIGHT_ALIGNMENT as usize]
                [..(written.next_multiple_of(WEIGHT_ALIGNMENT) - written) as usize],
        )?;
    }
    Ok(())
}

/// What the plans of one module share.
struct Shared {
    index_width: u32,
    symbols: SymbolTables,
    /// The kernels that lose their name when all come into one binary.
    has_namesakes: bool,
    weights: Vec<Attr>,
    /// Where each of those starts in the file.
    offsets: FxHashMap<Attr, u64>,
    end: u64,
}

impl Shared {
    fn new(module: OpRef, index_width: u32) -> Self {
        let mut names = FxHashSet::default();
        let kernels = spv_legalize::kernels(module);
        let has_namesakes = !kernels
            .into_iter()
            .all(|kernel| names.insert(module.ir.op(kernel).symbol_name()));
        Self {
            index_width,
            symbols: SymbolTables::default(),
            has_namesakes,
            weights: Vec::new(),
            offsets: FxHashMap::default(),
            end: 0,
        }
    }
}
