//! `--symbol-dce`: erases the symbols that nothing live refers to and that cannot be seen from outside.

use spv_ir::{Attr, IdMap, Ir, Op, OpRef, Result, SymbolTables, Traits, Walk, ensure};

use crate::{PassContext, PassDef};

pub static PASS: PassDef =
    PassDef::new("symbol-dce", "Erase private symbols that are not used", run);

fn run(cx: &mut PassContext, root: Op) -> Result {
    let is_table = cx.ir.op(root).has(Traits::SYMBOL_TABLE);
    ensure!(
        cx.ir.op(root),
        is_table,
        " was scheduled to run under SymbolDCE, but does not define a symbol table"
    );
    erase_dead_symbols(cx.ir, root, |_| true)
}

/// Erases the dead symbols that `may_go` accepts, in the symbol table `root` and in those within it.
pub fn erase_dead_symbols(ir: &mut Ir, root: Op, may_go: fn(OpRef) -> bool) -> Result {
    let root = ir.op(root);
    let mut liveness = Liveness {
        may_go,
        tables: SymbolTables::default(),
        live: IdMap::default(),
        pending: Vec::new(),
        hidden: IdMap::default(),
        candidates: Vec::new(),
    };
    liveness.seed(root, root.parent().is_none() || root.is_private());
    liveness.propagate(root)?;
    for dead in liveness
        .candidates
        .into_iter()
        .filter(|&op| !liveness.live.get(op))
    {
        ir.erase(dead);
    }
    Ok(())
}

fn is_symbol(op: OpRef) -> bool {
    op.has(Traits::SYMBOL) && op.symbol_name().is_some()
}

struct Liveness {
    may_go: fn(OpRef) -> bool,
    tables: SymbolTables,
    live: IdMap<Op, bool>,
    /// Live ops whose references are still to be followed.
    pending: Vec<Op>,
    /// The tables that no one outside the IR can look into.
    hidden: IdMap<Op, bool>,
    /// The symbols that go unless they turn out to be live.
    candidates: Vec<Op>,
}

impl Liveness {
    /// Marks what is live in `table` of its own accord. In a hidden table, that excludes `nested` symbols.
    fn seed(&mut self, table: OpRef, is_hidden: bool) {
        self.hidden.set(table.id, is_hidden);
        for op in table.children() {
            let is_unseen = is_symbol(op) && (op.is_private() || is_hidden && !op.is_public());
            if is_unseen && op.is_unused() && (self.may_go)(op) {
                self.candidates.push(op.id);
            } else {
                self.mark(op);
            }
        }
    }

    fn mark(&mut self, op: OpRef) {
        if !self.live.set(op.id, true) {
            self.pending.push(op.id);
        }
    }

    fn propagate(&mut self, root: OpRef) -> Result {
        while let Some(live) = self.pending.pop() {
            let is_understood = root.ir.op(live).walk(&mut |op| {
                if op.has(Traits::UNREGISTERED) && op.regions().len() == 1 {
                    return Walk::Stop;
                }
                op.symbol_references(|reference| self.follow(op, reference));
                if !op.has(Traits::SYMBOL_TABLE) {
                    return Walk::Descend;
                }
                let is_in_hidden = op
                    .enclosing(Traits::SYMBOL_TABLE)
                    .is_some_and(|outer| self.hidden.get(outer.id));
                self.seed(op, is_in_hidden || !is_symbol(op) || op.is_private());
                Walk::Skip
            });
            if !is_understood {
                return Err(root.ir.op(live).plain_error(
                    // The slip in the grammar is mlir-opt's, and tests may expect it.
                    "operation contains potentially unknown symbol table, meaning that we can't reliable compute symbol uses",
                ));
            }
        }
        Ok(())
    }

    /// Marks each symbol along the path `reference`.
    fn follow(&mut self, user: OpRef, reference: Attr) {
        let mut scope = user.enclosing(Traits::SYMBOL_TABLE);
        for &name in reference.as_symbol_path().unwrap_or_default() {
            scope = scope.and_then(|table| self.tables.lookup_in(table, name));
            if let Some(symbol) = scope {
                self.mark(symbol);
            }
        }
    }
}
