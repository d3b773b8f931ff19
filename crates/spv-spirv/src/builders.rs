//! Builders of the ops that lowerings make most. All build at the insertion point.

use spv_grammar::StorageClass;
use spv_ir::{Attr, Block, Ir, NamedAttr, Op, OpKind, Position, Type, Value};

use crate::*;

/// A `spirv.Constant`.
pub fn constant(ir: &mut Ir, value: Attr, ty: Type) -> Value {
    ir.create_nullary(Constant, value, ty)
}

/// `value` as an integer or a float of type `ty`, or in every element of a vector of them.
pub fn constant_int(ir: &mut Ir, ty: Type, value: i64) -> Value {
    let element = ty.element_or_self();
    let scalar = if element.is_float() {
        Attr::float(element, value as f64)
    } else {
        Attr::int(element, value)
    };
    constant(ir, Attr::splat(ty, scalar), ty)
}

/// The value of a `spirv.Constant` that is all zeros. Only numbers have a dense form; `unit` stands for any other.
pub fn null(ty: Type) -> Attr {
    match ty.element() {
        None if ty.is_scalar() => Attr::from_bits(ty, 0),
        Some(_) if ty.element_count().is_some() && ty.rank() != Some(0) => {
            Attr::dense_from_bits(ty, [0])
        }
        _ => Attr::unit(),
    }
}

/// Zero, as a number or in every element.
pub fn zero(ir: &mut Ir, ty: Type) -> Value {
    constant_int(ir, ty, 0)
}

/// One, as a number or in every element.
pub fn one(ir: &mut Ir, ty: Type) -> Value {
    constant_int(ir, ty, 1)
}

pub(crate) fn materialize(ir: &mut Ir, value: Attr, ty: Type) -> Option<Value> {
    (is_scalar(ty) || is_vector(ty) || ty.is::<ArrayType>()).then(|| constant(ir, value, ty))
}

/// The attribute with which `spirv.CompositeExtract` or `spirv.CompositeInsert` picks member `index`.
#[inline]
pub fn member_path(index: i32) -> NamedAttr<'static> {
    ("indices", Attr::array(&[Attr::i32(index)]))
}

/// `pointer` must have a pointer type.
pub fn load(ir: &mut Ir, pointer: Value) -> Value {
    let ty = pointee(ir.ty(pointer)).expect("only a pointer is loaded from");
    ir.create(Load, &[pointer], ty)
}

/// Stores `value` through `pointer`.
pub fn store(ir: &mut Ir, pointer: Value, value: Value) -> Op {
    ir.create_op(Store, &[pointer, value], &[], &[])
}

/// `None` if `indices` do not fit the type of `base`.
pub fn access_chain(ir: &mut Ir, base: Value, indices: &[Value]) -> Option<Value> {
    let ty = Type::of(chain_pointer(ir, ir.ty(base), indices).ok()?);
    let operands: spv_ir::Values = [base].iter().chain(indices).copied().collect();
    Some(ir.create(AccessChain, &operands, ty))
}

/// A variable of the function, which holds a `ty`.
pub fn variable(ir: &mut Ir, ty: Type) -> Value {
    let storage = StorageClass::Function;
    ir.create_with(
        Variable,
        &[],
        pointer_type(ty, storage),
        &[("storage_class", storage.attr())],
    )
}

/// A variable of the module. `ty` is its pointer type.
pub fn global_variable(ir: &mut Ir, name: &str, ty: Type, attrs: &[NamedAttr]) -> Op {
    let global = ir.create_op(GlobalVariable, &[], &[], attrs);
    ir.set_attr(global, "sym_name", Attr::string(name));
    ir.set_attr(global, "type", Attr::from_type(ty));
    global
}

/// The pointer to `global`, a `spirv.GlobalVariable`.
pub fn address_of(ir: &mut Ir, global: Op) -> Value {
    let name = ir.op(global).required("sym_name");
    let ty = global_type(ir.op(global));
    ir.create_with(AddressOf, &[], ty, &[("variable", Attr::symbol_ref(name))])
}

/// Jumps to `target` with the values `passed`.
pub fn branch(ir: &mut Ir, target: Block, passed: &[Value]) -> Op {
    ir.create_branch(Branch, &[passed], &[target])
}

/// Each target comes with the values that it is passed.
pub fn branch_conditional(
    ir: &mut Ir,
    condition: Value,
    yes: (Block, &[Value]),
    no: (Block, &[Value]),
) -> Op {
    ir.create_branch(
        BranchConditional,
        &[&[condition], yes.1, no.1],
        &[yes.0, no.0],
    )
}

/// A selection or a loop under construction.
#[derive(Clone, Copy)]
pub struct Construct {
    /// The selection or the loop.
    pub op: Op,
    /// Empty.
    pub entry: Block,
    /// Complete: it takes the op's results as arguments, and hands them on.
    pub merge: Block,
}

impl Construct {
    /// `kind` is [`Selection`] or [`Loop`]. Its control is `None`.
    pub fn new(ir: &mut Ir, kind: OpKind, results: &[Type]) -> Self {
        let op = ir.create_op(kind, &[], results, &[]);
        ir.set_prop(
            op,
            0,
            kind.props[0]
                .constraint
                .enumeration
                .map(|control| control.attr(0)),
        );
        let entry = ir.add_block_to(op, 0, &[]);
        let merge = ir.add_block_to(op, 0, results);
        let merged = spv_ir::Values::from_slice(ir.args(merge));
        ir.at(Position::End(merge), |ir| {
            ir.create_op(Merge, &merged, &[], &[])
        });
        Self { op, entry, merge }
    }

    /// Adds an empty block before the merge block.
    pub fn add_block(self, ir: &mut Ir, args: &[Type]) -> Block {
        let block = ir.add_block_to(self.op, 0, args);
        ir.move_block(block, ir.op(self.op).region(0), Some(self.merge));
        block
    }
}
