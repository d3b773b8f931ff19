//! `--convert-tensor-to-spirv`: reading an element of a tensor, which is a flat array.

use spv_grammar::StorageClass;
use spv_ir::{Attr, Op, Traits, Type, Value, Values};
use spv_pass::conversion::{Converted, Pattern};
use spv_pass::fold::create_or_fold;
use spv_pass::{PassDef, require};
use spv_source::tensor;
use spv_spirv::{self as spirv, ENTRY_POINT_ABI, EnumAttr};

use crate::options::{EMULATE_FLOATS, EMULATE_NARROW};
use crate::{Cx, Lowering, Patterns};

pub static PASS: PassDef = PassDef::new(
    "convert-tensor-to-spirv",
    "Lower tensor.extract to SPIR-V",
    |pass, root| {
        Lowering::for_pass(pass, root).run_partial(
            pass,
            root,
            &[PATTERNS, crate::arith::PATTERNS, crate::func::PATTERNS],
        )
    },
)
.options(&[EMULATE_NARROW, EMULATE_FLOATS]);

pub static PATTERNS: Patterns = &[
    Pattern::raw(tensor::Extract, read_table),
    Pattern::new(tensor::Extract, lower_extract),
];

/// In a kernel, all reads of a constant share one variable that has it as its initializer, which drivers turn into
/// constant memory.
fn read_table(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let operands = Values::from_slice(cx.ir.op(op).operands());
    let (&tensor, indices) = operands.split_first().ok_or("it has no tensor")?;
    let element = cx.ir.op(op).result_type(0);
    let function = cx.ir.op(op).enclosing(Traits::FUNCTION);
    let kernel = function.filter(|function| function.attr(ENTRY_POINT_ABI).is_some());
    let entry = kernel
        .and_then(|kernel| kernel.entry(0))
        .ok_or("it lies in no kernel")?;
    let contents = cx
        .ir
        .constant(tensor)
        .filter(|&value| Attr::is_dense(value));
    let contents = contents.ok_or("the tensor is no constant")?;
    require!(
        !indices.is_empty() && cx.convert_type(element)? == element,
        "the elements of the table have to be converted"
    );
    let indices = indices.iter().map(|&index| cx.converted(index));
    let indices = indices.collect::<Converted<Values>>()?;

    let shape = cx.ir.ty(tensor).shape().unwrap_or_default();
    let is_live = |&table: &Value| cx.ir.def(table).is_some_and(|op| !op.is_erased());
    let known = cx
        .target
        .tables
        .get(&(entry, contents))
        .copied()
        .filter(is_live);
    let table = known.unwrap_or_else(|| {
        let rows = shape.iter().rev();
        let array = rows.fold(element, |row, &size| spirv::array_type(row, size as u32, 0));
        let storage = StorageClass::Function;
        cx.ir.at(cx.ir.start_of(entry), |ir| {
            let initializer = spirv::constant(ir, contents, array);
            let pointer = spirv::pointer_type(array, storage);
            ir.create_with(
                spirv::Variable,
                &[initializer],
                pointer,
                &[("storage_class", storage.attr())],
            )
        })
    });
    cx.target.tables.insert((entry, contents), table);
    let address = spirv::access_chain(cx.ir, table, &indices).ok_or("an index is out of bounds")?;
    let value = spirv::load(cx.ir, address);
    cx.replace(op, &[value])
}

/// Only memory can be indexed by a value, so the array goes through a variable.
fn lower_extract(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let (&array, indices) = operands.split_first().ok_or("it has no tensor")?;
    let shape = cx.ir.op(op).operand_type(0).shape().unwrap_or_default();
    // Tests written for mlir-opt expect these to stay.
    require!(
        cx.ir.op(op).result_type(0) != Type::INDEX,
        "the elements are of type index; give them an integer type"
    );
    let index_type = cx.target.index_type();
    let variable = spirv::variable(cx.ir, cx.ir.ty(array));
    spirv::store(cx.ir, variable, array);
    let mut position = spirv::zero(cx.ir, index_type);
    for (dimension, &index) in indices.iter().enumerate() {
        let stride =
            spirv::constant_int(cx.ir, index_type, shape[dimension + 1..].iter().product());
        let offset = create_or_fold(cx.ir, spirv::IMul, &[index, stride], index_type);
        position = create_or_fold(cx.ir, spirv::IAdd, &[offset, position], index_type);
    }
    let address = spirv::access_chain(cx.ir, variable, &[position])
        .ok_or("the tensor did not become an array")?;
    let element = spirv::load(cx.ir, address);
    cx.replace(op, &[element])
}
