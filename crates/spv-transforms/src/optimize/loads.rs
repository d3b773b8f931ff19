//! `--spirv-forward-loads`: replaces a load by the value that an earlier load or store has seen there.
//!
//! What is read-only is known wherever the first load dominates. Anything else is known until a store that may overlap
//! it, an op with unknown effects, or a block where paths meet.

use rustc_hash::FxHashMap;
use spv_ir::{Attr, Block, Cfg, Dominators, Effects, Ir, Op, OpRef, Region, Result, Value};
use spv_pass::{PassContext, PassDef};
use spv_spirv::{self as spirv, AccessOp};

use super::pointers::{Place, Places, Sharing, plain_access};
use super::{functions, is_construct};

pub static PASS: PassDef = PassDef::new(
    "spirv-forward-loads",
    "Replace loads by values that are known to be in memory",
    run,
)
.on(spirv::Module);

/// Each store looks at all that is known, so only the latest facts are kept.
const MAX_KNOWN: usize = 48;

/// What is in memory.
#[derive(Clone)]
struct Fact {
    pointer: Value,
    place: Place,
    value: Value,
}

type Known = Vec<Fact>;

fn run(cx: &mut PassContext, module: Op) -> Result {
    let mut forwarder = Forwarder::default();
    for function in functions(cx.ir.op(module)) {
        forwarder.region(cx.ir, cx.ir.op(function).region(0), Known::new());
    }
    Ok(())
}

#[derive(Default)]
struct Forwarder {
    places: Places,
    /// The loads of read-only memory that dominate the current op, by their pointers and decorations.
    fixed: FxHashMap<(Value, Option<Attr>), Value>,
    fixed_order: Vec<(Value, Option<Attr>)>,
    /// How many ops that may write have been met.
    writes: usize,
}

fn may_write(op: OpRef) -> bool {
    op.kind()
        .effects
        .has_any(Effects::WRITE.with(Effects::UNKNOWN))
        && !op.is(spirv::Variable)
        && op.attr(spirv::DEBUG_ONLY).is_none()
}

impl Forwarder {
    fn region(&mut self, ir: &mut Ir, region: Region, at_entry: Known) {
        let cfg = Cfg::new(ir, region);
        // For each block around the current one in the dominator tree: what is known at its end, and the fixed loads before it.
        let mut scopes = vec![(at_entry, 0)];
        for (number, is_entering) in Dominators::new(&cfg).traverse() {
            if !is_entering {
                let (_, earlier) = scopes.pop().unwrap_or_default();
                for key in self.fixed_order.drain(earlier..) {
                    self.fixed.remove(&key);
                }
                continue;
            }
            let is_straight = cfg.predecessors[number].len() <= 1;
            let mut known = match scopes.last() {
                Some((inherited, _)) if is_straight => inherited.clone(),
                _ => Known::new(),
            };
            let earlier = self.fixed_order.len();
            self.block(ir, cfg.blocks[number], &mut known);
            scopes.push((known, earlier));
        }
    }

    fn block(&mut self, ir: &mut Ir, block: Block, known: &mut Known) {
        for id in ir.op_ids(block) {
            let op = ir.op(id);
            if is_construct(op) {
                let writes = self.writes;
                self.region(ir, op.region(0), known.clone());
                if self.writes != writes {
                    known.clear();
                }
            } else if op.is(spirv::Load) && plain_access(op).is_some() {
                self.load(ir, id, known);
            } else if let Some(store) = plain_access(op) {
                self.writes += 1;
                let place = self.places.of(ir, store.pointer());
                known.retain(|fact| !fact.place.may_overlap(&place));
                remember(known, store, place);
            } else if may_write(op) {
                self.writes += 1;
                known.clear();
            }
        }
    }

    fn load(&mut self, ir: &mut Ir, id: Op, known: &mut Known) {
        let op = AccessOp::new(ir.op(id));
        let pointer = op.pointer();
        let place = self.places.of(ir, pointer);
        let earlier = if place.sharing == Sharing::ReadOnly {
            let key = (pointer, op.dictionary());
            let earlier = self.fixed.get(&key).copied();
            if earlier.is_none() {
                self.fixed.insert(key, op.value());
                self.fixed_order.push(key);
            }
            earlier
        } else if op.attr("non_uniform").is_some() {
            None
        } else {
            let earlier = known
                .iter()
                .find(|fact| fact.pointer == pointer)
                .map(|fact| fact.value);
            if earlier.is_none() {
                remember(known, op, place);
            }
            earlier
        };
        if let Some(value) = earlier {
            ir.replace_op(id, &[value]);
        }
    }
}

fn remember(known: &mut Known, access: AccessOp, place: Place) {
    if !matches!(place.sharing, Sharing::Exclusive | Sharing::Aliased) {
        return;
    }
    if known.len() == MAX_KNOWN {
        known.remove(0);
    }
    known.push(Fact {
        pointer: access.pointer(),
        place,
        value: access.value(),
    });
}
