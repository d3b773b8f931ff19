//! Typed views of the ops that passes and the binary format read most.

use spv_grammar::MemoryAccess;
use spv_ir::view::Ints;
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
    pub PartOp for CompositeExtract | CompositeInsert {
        object: Option<Value>,
        composite: Value,
        indices: Attr,
        path "indices": Ints,
    }
    /// The same, at an index that is a value.
    pub DynamicPartOp for VectorExtractDynamic | VectorInsertDynamic {
        vector: Value,
        component: Option<Value>,
        index: Value,
    }
    /// A shuffle of two vectors.
    pub ShuffleOp for VectorShuffle { components: Attr, selectors "components": Ints }
    /// A choice between two values.
    pub SelectOp for Select { condition: Value, true_value: Value, false_value: Value }
    /// A branch with several targets.
    pub ChoiceOp for BranchConditional | Switch {
        condition: Option<Value>,
        selector: Option<Value>,
        branch_weights: Option<Attr>,
        literals: Option<Attr>,
    }
    /// A load or a store. The `value` is what it yields or writes.
    pub AccessOp for Load | Store {
        pointer "ptr": Value,
        value: Value,
        memory_access: Option<u32>,
        alignment: Option<u32>,
    }
    /// An access chain that stays within what its base points to.
    pub ChainOp for AccessChain | InBoundsAccessChain { base "base_ptr": Value, indices: [Value] }
    /// A variable of a function.
    pub VariableOp for Variable { initializer: Option<Value>, pointer: Value }
    /// A variable of a module.
    pub GlobalOp for GlobalVariable {
        initializer: Option<Attr>,
        location: Option<u32>,
        binding: Option<u32>,
        descriptor_set: Option<u32>,
    }
}

impl AccessOp<'_, '_> {
    /// What the access asks for.
    pub fn flags(self) -> MemoryAccess {
        MemoryAccess::from_bits_truncate(self.memory_access().unwrap_or(0))
    }
}
