//! Names for the global variables that lowering adds, found without a walk over the module for each.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_ir::{Attr, Op, OpRef};
use spv_spirv as spirv;

const MESSAGE: &str = "printfMsg";

/// A symbol that is added at the start of a module is noticed. One that is added elsewhere needs [`Names::note`].
#[derive(Default)]
pub struct Names(FxHashMap<Op, Symbols>);

#[derive(Default)]
struct Symbols {
    seen: FxHashSet<Op>,
    names: FxHashSet<Attr>,
    variables: usize,
    next_message: u64,
}

impl Symbols {
    /// Says whether `op` is new.
    fn add(&mut self, op: OpRef) -> bool {
        if !self.seen.insert(op.id) {
            return false;
        }
        self.names.extend(op.symbol_name());
        self.variables += usize::from(op.is(spirv::GlobalVariable));
        if let Some(number) = op
            .symbol_name()
            .and_then(|name| name.as_str()?.strip_prefix(MESSAGE)?.parse::<u32>().ok())
        {
            self.next_message = self.next_message.max(u64::from(number) + 1);
        }
        true
    }
}

impl Names {
    fn of(&mut self, module: OpRef) -> &Symbols {
        let symbols = self.0.entry(module.id).or_default();
        module.children().all(|op| symbols.add(op));
        symbols
    }

    pub fn note(&mut self, symbol: OpRef) {
        if let Some(symbols) = symbol
            .parent()
            .and_then(|module| self.0.get_mut(&module.id))
        {
            symbols.add(symbol);
        }
    }

    /// For an allocation of workgroup memory. Like upstream's, it is numbered after all the module's variables.
    pub fn for_allocation(&mut self, module: OpRef) -> String {
        let symbols = self.of(module);
        let mut names = (symbols.variables..).map(|number| format!("__workgroup_mem__{number}"));
        names
            .find(|name| !symbols.names.contains(&Attr::string(name)))
            .unwrap_or_default()
    }

    /// For the format of a `gpu.printf`.
    pub fn for_message(&mut self, module: OpRef) -> String {
        format!("{MESSAGE}{}", self.of(module).next_message)
    }
}
