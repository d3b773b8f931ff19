//! Recognizing a contraction, such as a matrix product or a convolution, and choosing its tiles.

use spv_ir::{Ir, Op, Type, Value};
use spv_source::arith::{self, CastOp};
use spv_source::cf;

use super::points::{WIDE, count};
use crate::launch::Limits;
use crate::launch::combiner::SumOfProducts;
use crate::launch::stage::{Dependence, Loops, Stage, set_of};

/// How many terms of each sum a block brings to workgroup memory at once.
pub const DEPTH: i64 = 16;
/// A contraction with fewer rows, columns or terms than this has little to reuse.
const MIN_EXTENT: i64 = 8;
/// Fewer products than this are not worth the barriers.
const MIN_PRODUCTS: i64 = 1 << 14;
/// Sums that are longer than this are shared by teams instead.
const MAX_TERMS: i64 = 1 << 17;
/// So few sums cannot keep a device busy. If they are long, teams share them.
const FEW_SUMS: i64 = 1 << 10;
/// What an extent that is not known is taken to be. It is small, since large tiles waste most on a wrong guess.
const GUESS: i64 = 96;
/// With fewer threads than this, smaller tiles pay even though they load more.
const BUSY: i64 = 1 << 10;

/// The tile of a block that multiplies matrices. Their rows must start at multiples of 16 bytes.
const MATRIX_EDGES: [Edge; 2] = [
    Edge {
        threads: 8,
        registers: 8,
        gap: 8,
    },
    Edge {
        threads: 16,
        registers: 4,
        gap: 8,
    },
];

/// One side of a tile.
#[derive(Clone, Copy)]
pub struct Edge {
    pub threads: i64,
    /// How many sums along it each thread keeps in registers.
    pub registers: i64,
    /// The unused elements after each term in workgroup memory. They spread those of one line over the banks.
    gap: i64,
}

impl Edge {
    pub fn length(self) -> i64 {
        self.threads * self.registers
    }

    /// The distance between its terms in workgroup memory.
    pub fn pitch(self) -> i64 {
        self.length() + self.gap
    }
}

/// What one operand of the multiplication needs.
pub struct Factor {
    /// In the anchor's body.
    pub value: Value,
    /// The loops of the output on which only this factor depends.
    pub loops: Vec<usize>,
    /// Whether the terms of a sum lie side by side in its memory.
    pub is_along_terms: bool,
    pub edge: Edge,
}

pub struct Tiling {
    pub product: Op,
    pub sum: Op,
    /// The second has the innermost loop of the output, if either does.
    pub factors: [Factor; 2],
    /// The other loops of the output.
    pub batch: Vec<usize>,
    /// The size of the matrices that subgroups multiply, if they do. The factors are then those before their extension.
    pub matrix_size: Option<i64>,
}

impl Tiling {
    /// `None` unless the associative reduction `anchor` is a contraction that gains by tiles.
    pub fn choose(
        ir: &Ir,
        anchor: &Stage,
        loops: &Loops,
        ranges: &[i64],
        limits: Limits,
    ) -> Option<Self> {
        let SumOfProducts { sum, product } = SumOfProducts::of(ir, &anchor.form)?;
        if !ir
            .op(anchor.form.op)
            .find_all(|op| op.is(cf::Assert))
            .is_empty()
        {
            return None;
        }

        // Sort the loops of the output by the factors that depend on them.
        let dependence = Dependence::of(ir, anchor);
        let mut values: [Value; 2] = ir.op(product).operands().try_into().ok()?;
        let is_own =
            |value, other, at: usize| dependence.on(value) & !dependence.on(other) & 1 << at != 0;
        if is_own(values[0], values[1], *loops.rows.last()?) {
            values.reverse();
        }
        let own = [0, 1].map(|side| {
            let rows = loops.rows.iter().copied();
            Vec::from_iter(rows.filter(|&at| is_own(values[side], values[1 - side], at)))
        });
        let is_batch = |at: &usize| !own.iter().any(|own| own.contains(at));
        let batch = Vec::from_iter(loops.rows.iter().copied().filter(is_batch));

        let extent = |loops: &[usize]| count(loops, ranges).unwrap_or(GUESS);
        let extents = [extent(&own[0]), extent(&own[1])];
        let batches = count(&batch, ranges).unwrap_or(1);
        let terms = extent(&loops.columns);
        let sums = extents
            .iter()
            .fold(batches, |sums, &it| sums.saturating_mul(it));
        let is_long = count(&loops.columns, ranges).is_none_or(|terms| terms > 4 * FEW_SUMS);
        if extents.iter().chain([&terms]).any(|&it| it < MIN_EXTENT)
            || sums.saturating_mul(terms) < MIN_PRODUCTS
            || terms > MAX_TERMS
            || is_long && sums <= FEW_SUMS
        {
            return None;
        }

        let bytes = i64::from(ir.op(product).result_type(0).bits()?.max(32) / 8);
        let halves = extended_halves(ir, values).filter(|_| has_matrices(limits));
        let (values, edges) = match halves {
            Some(halves) => (halves, MATRIX_EDGES),
            None => (values, best_edges(extents, batches, bytes, limits)?),
        };
        let factor = |side: usize| Factor {
            value: values[side],
            loops: own[side].clone(),
            is_along_terms: dependence.innermost(dependence.on(values[side])) & set_of(&own[side])
                == 0,
            edge: edges[side],
        };
        Some(Self {
            product,
            sum,
            factors: [0, 1].map(factor),
            batch,
            matrix_size: halves.map(|_| limits.matrix_size),
        })
    }
}

/// The `f16` values that the `f32` `factors` extend, if both do.
fn extended_halves(ir: &Ir, factors: [Value; 2]) -> Option<[Value; 2]> {
    let [left, right] = factors.map(|factor| {
        let cast = CastOp::new(ir.def_of_kind(factor, arith::ExtF)?);
        (cast.from() == Type::F16 && cast.to() == Type::F32).then(|| cast.input())
    });
    Some([left?, right?])
}

/// Whether the target has matrices, and room for the slabs and the sums of their tile.
fn has_matrices(limits: Limits) -> bool {
    let [rows, columns] = MATRIX_EDGES;
    let bytes = (rows.pitch() + columns.pitch()) * DEPTH * 2 + rows.length() * columns.length() * 4;
    limits.matrix_size > 0
        && rows.threads * columns.threads <= limits.threads
        && bytes <= limits.workgroup_memory
}

/// The tile that loads least for an output of these `extents`, among those that fit the target and keep it busy.
fn best_edges(extents: [i64; 2], batches: i64, bytes: i64, limits: Limits) -> Option<[Edge; 2]> {
    // Wide elements take two registers each.
    let most = if bytes > 4 { 1 } else { 2 };
    let edges = [4, 8, 16].into_iter().flat_map(|threads| {
        (1..=most).map(move |count| Edge {
            threads,
            registers: count * WIDE,
            gap: WIDE,
        })
    });
    let tiles = edges
        .clone()
        .flat_map(|rows| edges.clone().map(move |columns| [rows, columns]));
    let fits = |&[rows, columns]: &[Edge; 2]| {
        (32..=limits.threads).contains(&(rows.threads * columns.threads))
            && (rows.pitch() + columns.pitch()) * DEPTH * bytes <= limits.workgroup_memory
    };
    let cost = |&[rows, columns]: &[Edge; 2]| {
        let along = |extent: i64, edge: Edge| (extent as f64 / edge.length() as f64).ceil();
        let blocks = batches as f64 * along(extents[0], rows) * along(extents[1], columns);
        let threads = rows.threads * columns.threads;
        // For each term, a block loads and stores its two edges, and each thread loads a part of both.
        let accesses =
            2 * (rows.length() + columns.length()) + threads * (rows.registers + columns.registers);
        accesses as f64 * blocks.max(BUSY as f64 / threads as f64)
    };
    tiles
        .filter(fits)
        .min_by(|a, b| cost(a).total_cmp(&cost(b)))
}
