//! The least and the greatest value that an integer can have, as far as the ops that compute it tell.

use rustc_hash::FxHashMap;
use spv_ir::{Attr, Ir, OpRef, Traits, Type, Value};
use spv_source::{arith, gpu, scf};

/// How far back the computation of a value is followed.
const MAX_DEPTH: usize = 64;

/// Both ends belong to it. Values are read as signed.
#[derive(Clone, Copy)]
struct Interval {
    least: i128,
    greatest: i128,
}

impl Interval {
    fn new(least: i128, greatest: i128) -> Self {
        Self { least, greatest }
    }

    fn of_type(ty: Type) -> Self {
        let half = 1 << (ty.constant_bits().clamp(1, 64) - 1);
        Self::new(-half, half - 1)
    }

    /// The results of an operation that is monotonic in each operand.
    fn corners(self, other: Self, operation: fn(i128, i128) -> i128) -> Self {
        let ends = [self.least, self.greatest]
            .map(|a| [other.least, other.greatest].map(|b| operation(a, b)));
        let ends = ends.as_flattened().iter().copied();
        Self::new(
            ends.clone().fold(i128::MAX, i128::min),
            ends.fold(i128::MIN, i128::max),
        )
    }
}

#[derive(Default)]
pub struct Bounds(FxHashMap<Value, Interval>);

impl Bounds {
    pub fn greatest(&mut self, ir: &Ir, value: Value) -> i64 {
        self.interval(ir, value, 0).greatest as i64
    }

    fn interval(&mut self, ir: &Ir, value: Value, depth: usize) -> Interval {
        if let Some(&known) = self.0.get(&value) {
            return known;
        }
        let whole = Interval::of_type(ir.ty(value));
        let derived = match ir.def(value) {
            _ if depth > MAX_DEPTH || ir.ty(value).bits() > Some(64) => None,
            Some(op) => self.of_result(op, depth + 1),
            None => self.of_counter(ir, value, depth + 1),
        };
        // A result that leaves its type wraps around.
        let fits = |it: &Interval| whole.least <= it.least && it.greatest <= whole.greatest;
        let interval = derived.filter(fits).unwrap_or(whole);
        self.0.insert(value, interval);
        interval
    }

    fn of_counter(&mut self, ir: &Ir, value: Value, depth: usize) -> Option<Interval> {
        let op = ir.block_parent(ir.value_block(value)?)?;
        if !op.is(scf::For) || ir.value_index(value) != 0 {
            return None;
        }
        let [lower, upper] = [0, 1].map(|index| self.interval(ir, op.operand(index), depth));
        let is_signed = !scf::is_unsigned(op) || lower.least >= 0 && upper.least >= 0;
        is_signed.then(|| Interval::new(lower.least, (upper.greatest - 1).max(lower.least)))
    }

    fn of_result(&mut self, op: OpRef, depth: usize) -> Option<Interval> {
        use arith::*;
        let kind = op.kind();
        if let Some(constant) = op.ir.constant_int(op.result(0)) {
            return Some(Interval::new(constant.into(), constant.into()));
        }
        if kind.belongs_to(&gpu::DIALECT) {
            return coordinate(op);
        }
        if !kind.belongs_to(&arith::DIALECT) || !op.operand_types().all(Type::is_int_or_index) {
            return None;
        }
        let last = op.operands().len().checked_sub(1)?;
        let [a, b] = [last.saturating_sub(1), last]
            .map(|index| self.interval(op.ir, op.operand(index), depth));
        let are_natural = a.least >= 0 && b.least >= 0;
        Some(match kind {
            _ if kind == AddI => a.corners(b, |a, b| a + b),
            _ if kind == SubI => a.corners(b, |a, b| a - b),
            _ if kind == MulI => a.corners(b, |a, b| a * b),
            _ if kind == MinSI => a.corners(b, i128::min),
            _ if kind == MaxSI || kind == MaxUI && are_natural => a.corners(b, i128::max),
            _ if kind == MinUI || kind == AndI => {
                let natural = [a, b].into_iter().filter(|it| it.least >= 0);
                Interval::new(0, natural.map(|it| it.greatest).min()?)
            }
            _ if kind == Select => Interval::new(a.least.min(b.least), a.greatest.max(b.greatest)),
            _ if kind == ShLI && are_natural && b.greatest < 63 => a.corners(b, |a, b| a << b),
            _ if (kind == ShRSI || kind == ShRUI) && are_natural => {
                a.corners(b, |a, b| a >> b.min(63))
            }
            _ if [ExtSI, IndexCast, TruncI].contains(&kind) => a,
            _ if [ExtUI, IndexCastUI].contains(&kind) && are_natural => a,
            _ if [ExtUI, IndexCastUI].contains(&kind) => {
                Interval::new(0, (1 << op.operand_type(0).bits()?.min(64)) - 1)
            }
            // The rest divide.
            _ if b.least <= 0 => return None,
            _ if kind == DivSI || kind == DivUI && are_natural => a.corners(b, |a, b| a / b),
            _ if kind == FloorDivSI => a.corners(b, i128::div_euclid),
            _ if kind == CeilDivSI || kind == CeilDivUI && are_natural => {
                a.corners(b, |a, b| -(-a).div_euclid(b))
            }
            _ if kind == RemUI || kind == RemSI && are_natural => Interval::new(0, b.greatest - 1),
            _ if kind == RemSI => Interval::new(1 - b.greatest, b.greatest - 1),
            _ => return None,
        })
    }
}

/// A thread's or a block's coordinate is below the size of the launch, or below the bound that it states.
fn coordinate(op: OpRef) -> Option<Interval> {
    let launched = |sizes| {
        let sizes = op.enclosing(Traits::FUNCTION)?.attr(sizes)?;
        sizes.ints().nth(gpu::dimension(op) as usize)
    };
    let size = match op.kind() {
        kind if kind == gpu::ThreadId => launched("known_block_size"),
        kind if kind == gpu::BlockId => launched("known_grid_size"),
        _ => None,
    };
    let greatest = size
        .map(|size| size - 1)
        .or_else(|| op.attr("upper_bound").and_then(Attr::as_i64))?;
    Some(Interval::new(0, greatest.max(0).into()))
}
