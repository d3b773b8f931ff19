//! Structured control flow, which a shader must have.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spv_ir::{Attr, Block, OpRef, Result};
use spv_spirv as spirv;

use super::{Validator, require};
use crate::serialize::is_one_block;

const MAX_CASES: usize = 16_383;
const STRUCTURE: &str = "put it in a spirv.mlir.selection or a spirv.mlir.loop, or run --lift-cf-to-scf before lowering";

#[derive(Clone, Copy, Default)]
struct Marks {
    /// A merge instruction or a branch with several targets has named the block.
    is_announced: bool,
    is_visited: bool,
    is_on_path: bool,
}

/// The marks of the blocks of one region, which is nearly always small.
#[derive(Default)]
struct Marked(rustc_hash::FxHashMap<Block, Marks>);

impl Marked {
    fn of(&mut self, block: Block) -> &mut Marks {
        self.0.entry(block).or_default()
    }
}

impl Validator<'_> {
    /// Checks the branches directly in a function, a selection or a loop, in the order that they are written.
    pub(super) fn check_flow(&mut self, parent: OpRef) -> Result {
        let ir = parent.ir;
        let (Some(entry), Some(last)) = (parent.entry(0), ir.last_block(parent.region(0))) else {
            return Ok(());
        };
        if entry == last {
            return Ok(());
        }
        let mut marks = Marked::default();
        let mut roots = SmallVec::<[Block; 2]>::from_slice(&[entry]);
        let mut header = parent.is(spirv::Selection).then_some(entry);
        if parent.is(spirv::Loop) {
            roots = ir
                .next_block(entry)
                .into_iter()
                .chain(ir.prev_block(last))
                .collect();
            header = Some(roots[0]).filter(|&block| is_one_block(ir, block, self.env.version()));
        }
        if parent.is(spirv::Loop) || parent.is(spirv::Selection) {
            for &block in roots.iter().chain([&last]) {
                *marks.of(block) = Marks {
                    is_announced: true,
                    is_visited: true,
                    is_on_path: false,
                };
            }
            self.check_arguments(last)?;
        }
        for root in roots {
            self.check_block(root, header, &mut marks)?;
            let mut path = vec![(root, ir.block_successors(root).iter())];
            while let Some((block, rest)) = path.last_mut() {
                let Some(&next) = rest.next() else {
                    marks.of(*block).is_on_path = false;
                    path.pop();
                    continue;
                };
                if marks.of(next).is_on_path && self.is_shader() {
                    self.loc = ir.first_op(next).map_or(self.loc, OpRef::loc);
                    return Err(self
                        .error("an unstructured loop starts here, which a shader does not allow")
                        .help(STRUCTURE));
                }
                if !std::mem::replace(&mut marks.of(next).is_visited, true) {
                    marks.of(next).is_on_path = true;
                    self.check_block(next, header, &mut marks)?;
                    path.push((next, ir.block_successors(next).iter()));
                }
            }
        }
        Ok(())
    }

    fn check_arguments(&mut self, block: Block) -> Result {
        let ir = self.module.ir;
        for ty in ir.types(ir.args(block)) {
            self.check_type(ty)?;
            if ir.prev_block(block).is_some() {
                self.check_variable_pointer(ty)?;
            }
        }
        Ok(())
    }

    /// Outside a header, a branch may add one way on: its other targets must be known already, as the merge block, the
    /// continue block or a case of the construct.
    fn check_block(&mut self, block: Block, header: Option<Block>, marks: &mut Marked) -> Result {
        self.check_arguments(block)?;
        let Some(branch) = self.module.ir.last_op(block).and_then(spirv::ChoiceOp::of) else {
            return Ok(());
        };
        self.loc = branch.loc();
        self.check_count(branch.successors().len() - 1, MAX_CASES, "switch cases")?;
        let mut literals = FxHashSet::default();
        for literal in branch.literals().into_iter().flat_map(Attr::element_bits) {
            require!(
                self,
                literals.insert(literal),
                "'spirv.Switch' op has the case {literal} twice"
            );
        }
        let is_new =
            |&&target: &&Block| !std::mem::replace(&mut marks.of(target).is_announced, true);
        let new_targets = branch.successors().iter().filter(is_new).count();
        if self.is_shader()
            && header != Some(block)
            && (new_targets > 1 || branch.is(spirv::Switch))
        {
            return Err(self
                .error(format_args!(
                    "'{}' op is unstructured, which a shader does not allow",
                    branch.kind()
                ))
                .help(STRUCTURE));
        }
        Ok(())
    }
}
