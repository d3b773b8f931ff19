//! Which function each call calls, and which functions have no other callers.

use rustc_hash::FxHashMap;
use spv_ir::{IdMap, Op, OpRef, SymbolTables, Traits, Walk};

/// The direct calls between the functions within one op.
#[derive(Default)]
pub struct CallGraph {
    functions: FxHashMap<Op, Function>,
    /// The function of each call and of each return.
    function_of: IdMap<Op, Option<Op>>,
}

#[derive(Default)]
struct Function {
    calls: Vec<Op>,
    returns: Vec<Op>,
    is_closed: bool,
}

impl CallGraph {
    /// Looks at the functions with a body within `root`, apart from `root` itself.
    pub fn new(root: OpRef) -> Self {
        let mut graph = Self::default();
        root.for_each(|op| {
            if op.id != root.id && op.has(Traits::FUNCTION) && op.entry(0).is_some() {
                graph.add_function(op, root);
            }
        });
        if graph.functions.is_empty() {
            return graph;
        }
        let mut tables = SymbolTables::default();
        root.for_each(|op| {
            let mut callee = if op.has(Traits::CALL) {
                op.attr("callee")
            } else {
                None
            };
            op.symbol_references(|reference| {
                let Some(target) = tables.lookup(op, reference) else {
                    return;
                };
                let Some(function) = graph.functions.get_mut(&target.id) else {
                    return;
                };
                if callee.take_if(|callee| *callee == reference).is_some() {
                    function.calls.push(op.id);
                    graph.function_of.set(op.id, Some(target.id));
                } else {
                    function.is_closed = false;
                }
            });
        });
        graph
    }

    fn add_function(&mut self, op: OpRef, root: OpRef) {
        let mut function = Function {
            is_closed: is_hidden(op, root),
            ..Function::default()
        };
        let mut has_unknown_exit = false;
        op.walk_within(&mut |inner| {
            if inner.has(Traits::ISOLATED) {
                return Walk::Skip;
            }
            if inner.next().is_some() || !inner.successors().is_empty() {
                return Walk::Descend;
            }
            let parent = inner.parent().unwrap_or(op);
            // A return may leave the function from within an inline region.
            let leaves_function = parent.id == op.id
                || parent.has(Traits::INLINE_REGION)
                    && parent
                        .region_edges(inner, &|_| None)
                        .is_some_and(|edges| edges.is_empty());
            has_unknown_exit |= leaves_function && inner.has(Traits::UNREGISTERED);
            if leaves_function && inner.has(Traits::RETURN) {
                function.returns.push(inner.id);
            }
            Walk::Descend
        });
        if !has_unknown_exit {
            for &end in &function.returns {
                self.function_of.set(end, Some(op.id));
            }
            self.functions.insert(op.id, function);
        }
    }

    /// The function that `call` calls, if all that it may return is known.
    pub fn callee(&self, call: Op) -> Option<Op> {
        self.function_of.get(call)
    }

    /// The function that the terminator `op` returns from.
    pub fn returns_from(&self, op: Op) -> Option<Op> {
        self.function_of.get(op)
    }

    /// The calls of `function`.
    pub fn calls(&self, function: Op) -> &[Op] {
        self.functions
            .get(&function)
            .map_or(&[], |function| &function.calls)
    }

    /// The ops that return from `function`.
    pub fn returns(&self, function: Op) -> &[Op] {
        self.functions
            .get(&function)
            .map_or(&[], |function| &function.returns)
    }

    /// Whether nothing but [`Self::calls`] can call `function`, or refers to it.
    pub fn is_closed(&self, function: Op) -> bool {
        self.functions
            .get(&function)
            .is_some_and(|function| function.is_closed)
    }
}

/// Whether no op outside `root` can refer to `symbol`.
fn is_hidden(symbol: OpRef, root: OpRef) -> bool {
    symbol.is_private() || !symbol.is_public() && root.parent().is_none()
}
