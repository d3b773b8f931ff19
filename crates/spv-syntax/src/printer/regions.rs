//! Regions and blocks.

use spv_ir::{Block, Cfg, OpRef, Region, Traits, Value};

use super::Printer;

/// What a region's text shows besides its ops.
#[derive(Clone, Copy)]
pub struct RegionStyle {
    /// Whether an entry block that has arguments gets a label to declare them.
    pub entry_args: bool,
    /// Whether the entry block's terminator is printed.
    pub terminator: bool,
    /// Whether an empty entry block gets a label, to tell it from no block.
    pub empty_block: bool,
}

impl RegionStyle {
    /// Shows the arguments and the terminator.
    pub const FULL: Self = Self {
        entry_args: true,
        terminator: true,
        empty_block: false,
    };
    /// For a region whose arguments the op has printed.
    pub const BODY: Self = Self {
        entry_args: false,
        ..Self::FULL
    };
    /// As the generic form shows a region.
    pub const GENERIC: Self = Self {
        empty_block: true,
        ..Self::FULL
    };

    /// This style, with or without the terminator.
    pub const fn with_terminator(self, terminator: bool) -> Self {
        Self { terminator, ..self }
    }

    /// Leaves out an implicit terminator that says nothing.
    pub(crate) fn for_format(op: OpRef, region: usize) -> Self {
        let last = op.entry(region).and_then(|entry| op.ir.last_op(entry));
        let is_bare =
            last.is_some_and(|last| last.operands().is_empty() && last.dictionary().is_none());
        Self::FULL.with_terminator(op.kind().implicit_terminator.is_none() || !is_bare)
    }
}

impl Printer<'_> {
    /// Prints `{ ... }`.
    pub fn region(&mut self, region: Region, style: RegionStyle) -> &mut Self {
        if self.options.skip_regions {
            return self.str("{...}");
        }
        let ir = self.ir;
        let dialect = ir
            .region_parent(region)
            .map_or("", |parent| parent.kind().default_dialect);
        let outer_dialect = std::mem::replace(&mut self.default_dialect, dialect);
        self.str("{");
        if let Some(entry) = ir.first_block(region) {
            if style.entry_args && !ir.args(entry).is_empty()
                || style.empty_block && ir.first_op(entry).is_none()
            {
                self.block_label(entry);
            }
            self.block_body(entry, style.terminator);
        }
        if ir.first_block(region) != ir.last_block(region) {
            let cfg = Cfg::new(ir, region);
            for (&block, predecessors) in cfg.blocks.iter().zip(&cfg.predecessors).skip(1) {
                self.block_label(block);
                match predecessors.len() {
                    0 => self.str("  // no predecessors"),
                    1 => self.str("  // pred: "),
                    count => self.str("  // ").int(count).str(" preds: "),
                };
                self.list(predecessors, |p, &from| {
                    p.successor(cfg.blocks[from as usize])
                })
                .block_body(block, true);
            }
        }
        self.default_dialect = outer_dialect;
        self.newline().str("}")
    }

    /// Prints `%name: type`, then `attrs`, then the location.
    pub fn argument(&mut self, arg: Value, attrs: &[spv_ir::NamedAttr]) -> &mut Self {
        let ir = self.ir;
        self.value(arg)
            .str(": ")
            .ty(ir.ty(arg))
            .attr_dict(attrs)
            .argument_loc(arg)
    }

    /// Prints the ` loc(...)` of a block argument, if locations were asked for.
    pub fn argument_loc(&mut self, arg: Value) -> &mut Self {
        if self.options.debug_info {
            self.w.str(" ").argument_loc(self.ir.value_loc(arg));
        }
        self
    }

    fn block_label(&mut self, block: Block) {
        let args = self.ir.args(block);
        self.newline().successor(block);
        if !args.is_empty() {
            self.str("(")
                .list(args, |p, &arg| p.argument(arg, &[]))
                .str(")");
        }
        self.str(":");
    }

    fn block_body(&mut self, block: Block, with_terminator: bool) {
        let ir = self.ir;
        let is_shown =
            |op: &OpRef| op.next().is_some() || with_terminator || !op.has(Traits::TERMINATOR);
        if self.w.is_collecting_aliases() {
            for op in ir.ops(block).filter(is_shown) {
                self.next_line().collect_aliases(op);
            }
            return;
        }
        self.indented(|p| {
            let mut next = p.independent_ops(block);
            while let Some(op) = next.map(|op| ir.op(p.fill_stencils(ir.op(op)))) {
                next = op.next().map(|next| next.id);
                if is_shown(&op) {
                    p.next_line().operation(op);
                }
            }
        });
    }
}
