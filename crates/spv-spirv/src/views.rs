//! Typed views of the ops that passes and the binary format read most.

use spv_ir::{Attr, Value};

use crate::*;

spv_ir::view! {
    /// Any op with two operands that play like parts.
    pub BinaryOp like IAdd { lhs "operand1": Value, rhs "operand2": Value }
    /// A call.
    pub CallOp for FunctionCall { callee: Attr }
    /// The address of a global variable.
    pub AddressOfOp for AddressOf { variable: Attr }
    /// The value of a specialization constant.
    pub ReferenceOfOp for ReferenceOf { spec_const: Attr }
    /// A scalar specialization constant.
    pub SpecConstantOp for SpecConstant { default_value: Attr }
    /// A composite of specialization constants.
    pub SpecCompositeOp for SpecConstantComposite { constituents: Attr }
    /// An entry point, or one of its modes.
    pub EntryOp for EntryPoint | ArmGraphEntryPoint | ExecutionMode | ExecutionModeId { function "fn": Attr }
    /// An entry point of a function or of a graph.
    pub EntryPointOp for EntryPoint | ArmGraphEntryPoint { interface: &'static [Attr] }
    /// An execution mode.
    pub ModeOp for ExecutionMode | ExecutionModeId { values: Attr }
    /// An extraction from a composite, or an insertion into one.
    pub PartOp for CompositeExtract | CompositeInsert { composite: Value, indices: Attr }
    /// A shuffle of two vectors.
    pub ShuffleOp for VectorShuffle { components: Attr }
}
