//! Writes the graphs of `SPV_ARM_graph`.

use spv_grammar::Op;
use spv_ir::{Attr, OpRef, Result, Type};
use spv_spirv as spirv;

use super::{Section, Serializer};

impl Serializer<'_> {
    pub(super) fn graph(&mut self, graph: OpRef) -> Result {
        let body = graph
            .entry(0)
            .ok_or_else(|| graph.error("has no body, so it cannot be serialized"))?;
        let (inputs, outputs) = graph
            .function_type()
            .and_then(Type::signature)
            .unwrap_or_default();
        let id = self.own_id();
        let reserved = self.fresh_id();
        let mut signature = self.type_ids(inputs.iter().chain(outputs).copied())?;
        signature.insert(0, inputs.len() as u32);
        let ty = self.declare_as(Some(reserved), Op::TypeGraphARM, &signature, 0)?;
        self.emit(Section::Body, Op::GraphARM, &[&[ty, id]])?;
        for (&input, index) in self.ir.args(body).iter().zip(0..) {
            let operands = [
                self.type_id(self.ir.ty(input))?,
                self.define_value(input),
                self.word_constant(index)?,
            ];
            self.emit(Section::Body, Op::GraphInputARM, &[&operands])?;
        }
        for op in graph.ir.ops(body) {
            self.loc = op.loc();
            if !op.is(spirv::ArmGraphOutputs) {
                self.op(op)?;
                continue;
            }
            for (&output, index) in op.operands().iter().zip(0..) {
                let operands = [self.value(output)?, self.word_constant(index)?];
                self.emit(Section::Body, Op::GraphSetOutputARM, &[&operands])?;
            }
        }
        self.emit(Section::Body, Op::GraphEndARM, &[])?;
        let words = std::mem::take(&mut self.sections[Section::Body as usize]);
        self.sections[Section::Graphs as usize].extend(words);
        Ok(())
    }

    pub(super) fn graph_entry_point(&mut self, op: OpRef) -> Result {
        let graph = spirv::EntryOp::new(op).function();
        let name = self.string(
            graph
                .as_symbol()
                .and_then(Attr::as_bytes)
                .unwrap_or_default(),
        )?;
        let id = self.symbol(graph)?;
        let interface = self.symbols(spirv::EntryPointOp::new(op).interface())?;
        self.emit(
            Section::GraphEntryPoints,
            Op::GraphEntryPointARM,
            &[&[id], &name, &interface],
        )
    }
}
