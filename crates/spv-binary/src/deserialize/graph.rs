//! Reads the graphs of `SPV_ARM_graph`.

use spv_grammar::Op;
use spv_ir::{Attr, Position, Result, Value};
use spv_spirv as spirv;

use super::{Def, Deserializer};
use crate::words::Instruction;

impl Deserializer<'_> {
    pub(super) fn graph_entry_point(&mut self, operands: &mut Instruction) -> Result {
        let graph = Attr::symbol_ref(self.name_entry_point(operands)?);
        let attrs = [("fn", graph), ("interface", self.interface(operands)?)];
        self.ir
            .create_op(spirv::ArmGraphEntryPoint, &[], &[], &attrs);
        Ok(())
    }

    /// Returns the offset after the graph.
    pub(super) fn graph(&mut self, mut opener: Instruction) -> Result<usize> {
        let ty = self.ty(&mut opener)?;
        let id = opener.word()?;
        let (inputs, outputs) = ty
            .signature()
            .ok_or_else(|| opener.error("expected a graph type"))?;
        self.define(opener, id, Def::Other)?;
        let attrs = [
            ("sym_name", self.symbol_name(id, "spirv_graph")),
            ("function_type", Attr::from_type(ty)),
            (
                "entry_point",
                Attr::bool(self.symbols.entries.contains(&id)),
            ),
        ];
        let graph = self.ir.create_op(spirv::ArmGraph, &[], &[], &attrs);
        let body = self.ir.add_block_to(graph, 0, inputs);
        self.ir.set_position(Position::End(body));
        self.defined.clear();

        let mut results: Vec<Option<Value>> = vec![None; outputs.len()];
        let mut operands = self.continuation(opener, opener.end)?;
        while operands.opcode != Op::GraphEndARM {
            self.visit(operands);
            let out_of_range = |operands: Instruction| operands.error("the index is out of range");
            match operands.opcode {
                Op::GraphInputARM => {
                    let [_, id, index] = operands.words()?;
                    let input = self
                        .ir
                        .args(body)
                        .get(self.word_constant(operands, index)? as usize);
                    self.define(
                        operands,
                        id,
                        Def::Value(*input.ok_or_else(|| out_of_range(operands))?),
                    )?;
                }
                Op::GraphSetOutputARM => {
                    let [value, index] = operands.words()?;
                    let result = results.get_mut(self.word_constant(operands, index)? as usize);
                    *result.ok_or_else(|| out_of_range(operands))? =
                        Some(self.value(operands, value)?);
                }
                _ => _ = self.op(&mut operands)?,
            }
            operands.finish()?;
            operands = self.continuation(opener, operands.end)?;
        }
        let results: Vec<Value> = results
            .into_iter()
            .collect::<Option<_>>()
            .ok_or_else(|| operands.error("an output is not set"))?;
        self.ir
            .create_op(spirv::ArmGraphOutputs, &results, &[], &[]);
        self.forget_locals(Def::Other);
        Ok(operands.end)
    }
}
