//! Typed views of the `scf` ops.

use spv_ir::{Attr, Block, Ints, Region, Value};

use super::*;

spv_ir::view! {
    /// A counted loop. Its body takes the counter, and then the carried values.
    pub ForOp for For {
        lower_bound: Value,
        upper_bound: Value,
        step: Value,
        inits "initArgs": [Value],
        is_unsigned "unsignedCmp": bool,
        body "region": Block,
    }
    /// A choice between two regions.
    pub IfOp for If {
        condition: Value,
        then_block "thenRegion": Block,
        else_block "elseRegion": Option<Block>,
        then_region: Region,
        else_region: Region,
    }
    /// A loop with a condition.
    pub WhileOp for While { inits: [Value], before: Block, after: Block }
    /// The end of the first block of an `scf.while`.
    pub ConditionOp for Condition { condition: Value, args: [Value] }
    /// A choice by number. The regions of its cases follow the default one.
    pub IndexSwitchOp for IndexSwitch {
        arg: Value,
        cases: Ints,
        default_block "defaultRegion": Block,
    }
    /// A nest of loops with reductions.
    pub ParallelOp for Parallel {
        lower_bounds "lowerBound": [Value],
        upper_bounds "upperBound": [Value],
        steps "step": [Value],
        inits "initVals": [Value],
        body "region": Block,
    }
    /// A nest of loops with shared tensors. [`ForallBounds`] has its bounds.
    pub ForallOp for Forall {
        static_lower_bounds "staticLowerBound": Ints,
        outputs: [Value],
        mapping: Option<&'static [Attr]>,
        body "region": Block,
    }
    /// A region that runs once.
    pub ExecuteRegionOp for ExecuteRegion { no_inline: bool, entry_block "region": Block }
}
