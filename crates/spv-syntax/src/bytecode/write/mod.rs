//! Writing bytecode: the file, and its ops.

mod buffer;
mod properties;
mod resources;
mod tables;

use std::io::{self, Write};

use spv_ir::{Block, IdMap, Ir, Loc, OpRef, Region, Traits, Value};

use super::MAGIC;
use super::codes::{part, section, version};
use crate::Release;
use buffer::Buffer;
use properties::Records;
use tables::Tables;

/// How bytecode is written.
pub struct WriteOptions {
    /// What the file says wrote it. Readers take the release from a start such as `MLIR22`.
    pub producer: String,
    /// The release that is to read it.
    pub release: &'static dyn Release,
    /// Whether a location may be a range. Otherwise only its start is written.
    pub has_ranges: bool,
}

/// Writes `top`, which must have no operands or results, as a file of bytecode.
pub fn write(top: OpRef, options: &WriteOptions, out: &mut dyn Write) -> io::Result<()> {
    let mut encoder = Encoder {
        ir: top.ir,
        tables: Tables::new(options, top.ir.source()),
        release: options.release,
        records: Records::default(),
        values: IdMap::default(),
        blocks: IdMap::default(),
    };
    let mut ops = Buffer::default();
    encoder.op(ops.flagged(1, false), top, 0);

    let mut file = Buffer::default();
    file.bytes(MAGIC)
        .number(version::NEWEST)
        .bytes(options.producer.as_bytes())
        .byte(0);
    file.section(section::IR, ops)
        .section(section::PROPERTIES, encoder.records.section());
    resources::write(&mut file, &mut encoder.tables, &top.ir.external_resources);
    encoder.tables.finish(&mut file);
    file.write_to(out)
}

struct Encoder<'a> {
    ir: &'a Ir,
    tables: Tables<'a>,
    release: &'a dyn Release,
    records: Records,
    values: IdMap<Value, u32>,
    blocks: IdMap<Block, u32>,
}

impl Encoder<'_> {
    /// The values within `op` are numbered from `first_value`, unless it is isolated.
    fn op(&mut self, out: &mut Buffer, op: OpRef, first_value: u32) {
        let (dictionary, record) = self.records.place(op, self.release, &mut self.tables);
        let parts = [
            (part::ATTRIBUTES, dictionary.is_some()),
            (part::PROPERTIES, record.is_some()),
            (part::RESULTS, op.results().len() > 0),
            (part::OPERANDS, !op.operands().is_empty()),
            (part::SUCCESSORS, !op.successors().is_empty()),
            (part::REGIONS, !op.regions().is_empty()),
        ];
        out.number(self.tables.op_name(op));
        out.byte(parts.iter().filter(|part| part.1).map(|part| part.0).sum());
        out.number(self.tables.loc(op.loc()));
        out.numbers(
            dictionary
                .map(|dictionary| self.tables.attr(dictionary))
                .as_slice(),
        );
        out.numbers(record.as_slice());
        list_if_any(out, op.result_types().map(|ty| self.tables.ty(ty)));
        list_if_any(
            out,
            op.operands()
                .iter()
                .map(|&value| self.values.get(value).into()),
        );
        list_if_any(
            out,
            op.successors()
                .iter()
                .map(|&block| self.blocks.get(block).into()),
        );
        if op.regions().is_empty() {
            return;
        }

        let is_isolated = op.has(Traits::ISOLATED) || op.parent().is_none();
        out.flagged(op.regions().len() as u64, is_isolated);
        if is_isolated {
            let mut regions = Buffer::default();
            self.regions(&mut regions, op, 0);
            out.section(section::IR, regions);
        } else {
            self.regions(out, op, first_value);
        }
    }

    fn regions(&mut self, out: &mut Buffer, op: OpRef, first_value: u32) {
        let ir = self.ir;
        for &region in op.regions() {
            out.count(ir.blocks(region).count());
            if ir.first_block(region).is_none() {
                continue;
            }
            let next_value = self.number_region(region, first_value);
            out.number((next_value - first_value).into());
            for block in ir.blocks(region) {
                self.block_header(out, block);
                for op in ir.ops(block) {
                    self.op(out, op, next_value);
                }
            }
        }
    }

    /// Numbers the blocks and the values directly in `region`, and returns the next number of a value.
    fn number_region(&mut self, region: Region, mut next: u32) -> u32 {
        let ir = self.ir;
        for (block, number) in ir.blocks(region).zip(0..) {
            self.blocks.set(block, number);
            let results = ir.ops(block).flat_map(OpRef::results);
            for value in ir.args(block).iter().copied().chain(results) {
                self.values.set(value, next);
                next += 1;
            }
        }
        next
    }

    fn block_header(&mut self, out: &mut Buffer, block: Block) {
        let arguments = self.ir.args(block);
        out.flagged(self.ir.ops(block).count() as u64, !arguments.is_empty());
        if arguments.is_empty() {
            return;
        }
        out.count(arguments.len());
        for &argument in arguments {
            let loc = self.ir.value_loc(argument);
            out.flagged(self.tables.ty(self.ir.ty(argument)), loc != Loc::UNKNOWN);
            if loc != Loc::UNKNOWN {
                out.number(self.tables.loc(loc));
            }
        }
        // No orders of uses follow.
        out.byte(0);
    }
}

fn list_if_any(out: &mut Buffer, numbers: impl ExactSizeIterator<Item = u64>) {
    if numbers.len() > 0 {
        out.count(numbers.len());
    }
    for number in numbers {
        out.number(number);
    }
}
