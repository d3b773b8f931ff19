//! Splits vectors of any size and rank: into scalars for `--target`, and into SPIR-V's vectors for upstream's passes.
//!
//! Both are one walk. An op that moves lanes about only regroups pieces. An op that works lane by lane is repeated for
//! each piece. Any other has a [rule](rules) on scalars.

mod contraction;
mod cost;
mod loops;
mod masks;
mod pieces;
mod rules;
pub(crate) mod signatures;

use smallvec::smallvec;
use spv_ir::{Ir, Op, OpKind, OpRef, Result, Traits, Type, Value, Values, Walk};
use spv_pass::PassDef;
use spv_pass::greedy::Greedy;
use spv_source::arith::FastMath;
use spv_source::vector::{CombiningKind, Lane, LaneMap, delinearize, lane_count, shape};
use spv_source::{gpu, math, memref, scf, vector};

pub use cost::MAX_LANES;
use cost::MAX_POINTS;
pub(crate) use cost::check_cost;
pub(crate) use masks::unmask_access;
use pieces::{Pieces, locate, scalars};

use crate::expander::{definitions_first, expand};
use crate::types::identity;
use crate::{Code, Expander, Expansion, Types, unsupported};

pub static SCALARIZE: PassDef = PassDef::new(
    "scalarize-vectors",
    "Replace each vector by one scalar for each lane, and each complex number by two",
    |cx, root| {
        crate::types::complex::split_complex(cx.ir, root)?;
        scalarize_vectors(cx.ir, root)
    },
)
.function_by_function();

pub static UNROLL: PassDef = PassDef::new(
    "spirv-unroll-vectors",
    "Split vectors, also in signatures, into SPIR-V's sizes",
    |pass, root| {
        signatures::unroll_signatures(pass.ir, root);
        unroll_vectors(pass.ir, root)
    },
)
.aliases(&["test-spirv-vector-unrolling"]);

/// Replaces every vector within `root` by scalars. A vector in memory is loaded and stored whole.
pub fn scalarize_vectors(ir: &mut Ir, root: Op) -> Result {
    check_cost(ir, &ir.op(root).find_all(|_| true))?;
    loops::roll_costly_ops(ir, root);
    expand(ir, root, &mut Pieces::Scalars)?;
    for masking in ir.op(root).find_all(|op| op.is(vector::Mask)) {
        let results = crate::control::inline_region(ir, masking);
        ir.replace_op(masking, &results);
    }
    Ok(())
}

/// Splits the vectors within `root` that SPIR-V lacks, and folds. One stays whole only in a signature, and where an
/// op that is not understood needs it so.
pub fn unroll_vectors(ir: &mut Ir, root: Op) -> Result {
    let mut pieces = Pieces::Narrow;
    let is_all_narrow = ir.op(root).walk(&mut |op| {
        let mut types = op.operand_types().chain(op.result_types());
        if types.any(|ty| pieces.splits(ty)) {
            Walk::Stop
        } else {
            Walk::Descend
        }
    });
    if !is_all_narrow {
        let ops = definitions_first(ir.op(root));
        let mut expander = Expander::default();
        for &op in &ops {
            if pieces.keeps_types(ir.op(op)) {
                split_region_args(&Code::new(ir), op, &mut expander);
            }
        }
        expander.run(ir, &ops, &mut pieces)?;
    }
    // Upstream folds while it unrolls, which shows in its output.
    Greedy::with(&[]).run(ir, root);
    Ok(())
}

fn split_region_args(c: &Code, op: Op, expander: &mut Expander) {
    let count = c.ir().op(op).regions().len();
    for index in 0..count {
        let Some(entry) = c.ir().op(op).entry(index) else {
            continue;
        };
        let start = c.ir().start_of(entry);
        let args = Values::from_slice(c.ir().args(entry));
        for arg in args {
            if Pieces::Narrow.splits(c.ty(arg)) {
                let loc = c.ir().value_loc(arg);
                c.edit().set_current_loc(loc);
                expander.bind(arg, &c.at(start, || Pieces::Narrow.split(c, arg)));
            }
        }
    }
}

/// These work lane by lane without being elementwise, since their other operands and results are scalars.
const COLLECTIVES: [OpKind; 4] = [
    gpu::Shuffle,
    gpu::Rotate,
    gpu::SubgroupReduce,
    gpu::SubgroupBroadcast,
];

const STRUCTURED: [OpKind; 5] = [
    scf::For,
    scf::If,
    scf::While,
    scf::IndexSwitch,
    scf::ExecuteRegion,
];

impl Expansion for Pieces {
    #[inline]
    fn parts(&self, ty: Type) -> Option<Types> {
        self.splits(ty).then(|| self.types(ty))
    }

    fn keeps_types(&self, op: OpRef) -> bool {
        let owner = if op.has(Traits::TERMINATOR) {
            op.parent().unwrap_or(op)
        } else {
            op
        };
        *self == Self::Narrow && !STRUCTURED.contains(&owner.kind())
    }

    fn rewrite(&mut self, c: &Code, op: Op, operands: &[Values]) -> Result<Values> {
        let kind = c.ir().op(op).kind();
        if kind == vector::Mask && *self == Self::Scalars {
            // It lasts until the walk is over, with the lanes of its mask as operands, for the op in it to read.
            let types =
                Types::from_iter(c.ir().op(op).result_types().flat_map(|ty| self.types(ty)));
            return Ok(c.results(c.like(op, &operands[0], &types)));
        }
        if self.understands(c.ir().op(op))
            && let Some(pieces) = self.split_op(c, op, operands)
        {
            return Ok(pieces);
        }
        if *self == Self::Narrow || kind == memref::Load || kind == memref::Store {
            return Ok(self.keep_whole(c, op, operands));
        }
        Err(unsupported(c, op, "split its vectors"))
    }
}

impl Pieces {
    fn understands(self, op: OpRef) -> bool {
        let is_countable =
            |ty: Type| !ty.is_tensor() && !ty.is_scalable() && lane_count(ty) <= MAX_LANES;
        let stays_masked = self == Self::Narrow && vector::masking_op(op).is_some();
        !stays_masked
            && op
                .operand_types()
                .chain(op.result_types())
                .all(is_countable)
            && cost::points(op) <= MAX_POINTS
    }

    fn split_op(self, c: &Code, op: Op, operands: &[Values]) -> Option<Values> {
        let kind = c.ir().op(op).kind();
        let has_regions = !c.ir().op(op).regions().is_empty();
        if kind == vector::ToElements {
            let lanes = operands[0].iter().flat_map(|&piece| c.split_lanes(piece));
            return Some(lanes.collect());
        }
        if kind == vector::FromElements {
            return Some(self.regroup(c, &operands.concat(), c.result_type(op)));
        }
        if kind == vector::Reduction {
            return Some(smallvec![reduce_pieces(c, op, operands)]);
        }
        if kind == vector::Load || kind == vector::Store {
            return self.access_pieces(c, op, operands);
        }
        if kind.has(Traits::ELEMENTWISE) && !has_regions || COLLECTIVES.contains(&kind) {
            return Some(self.piece_by_piece(c, op, operands));
        }
        if let Some(rearranged) = self.rearrange(c, op, operands) {
            return Some(rearranged);
        }
        let rule = rules::rule_for(kind)?;
        let lanes = Vec::from_iter(operands.iter().map(|pieces| scalars(c, pieces)));
        let mut computed = rule(c, op, &lanes).into_iter();
        let regroup = |result| {
            let ty = c.ty(result);
            let own = Values::from_iter(computed.by_ref().take(lane_count(ty)));
            self.regroup(c, &own, ty)
        };
        Some(c.results(op).into_iter().flat_map(regroup).collect())
    }

    fn regroup(self, c: &Code, scalars: &[Value], ty: Type) -> Values {
        let lanes = Vec::from_iter(scalars.iter().map(|&scalar| Lane::Of(scalar, 0)));
        self.assemble(c, &lanes, ty)
    }

    /// Builds `op` again on whole vectors.
    fn keep_whole(self, c: &Code, op: Op, operands: &[Values]) -> Values {
        let join =
            |(index, pieces): (usize, &Values)| self.join(c, pieces, c.operand_type(op, index));
        let joined = Values::from_iter(operands.iter().enumerate().map(join));
        let types = Types::from_iter(c.ir().op(op).result_types());
        let results = c.results(c.like(op, &joined, &types)).into_iter();
        results.flat_map(|whole| self.split(c, whole)).collect()
    }

    /// The results of an op that moves lanes to places that are known.
    fn rearrange(self, c: &Code, op: Op, operands: &[Values]) -> Option<Values> {
        let mut pieces = Values::new();
        for result in c.results(op) {
            let ir = c.ir();
            let among_pieces = |lane| match lane {
                Lane::Of(source, lane) => {
                    let index = ir.op(op).operands().iter().position(|&it| it == source)?;
                    Some(locate(&ir, &operands[index], lane))
                }
                Lane::Poison => Some(Lane::Poison),
            };
            let lanes = LaneMap::of(&ir, result)?
                .lanes()
                .map(among_pieces)
                .collect::<Option<Vec<_>>>()?;
            drop(ir);
            pieces.extend(self.assemble(c, &lanes, c.ty(result)));
        }
        (!pieces.is_empty()).then_some(pieces)
    }

    fn piece_by_piece(self, c: &Code, op: Op, operands: &[Values]) -> Values {
        let results = Vec::from_iter(c.ir().op(op).result_types().map(|ty| self.types(ty)));
        let types = Types::from_iter(results.iter().map(|pieces| pieces[0]));
        let is_scalar_fma = c.ir().op(op).is(vector::Fma) && self == Self::Scalars;
        let copy = |index: usize| -> Values {
            let operands = Values::from_iter(operands.iter().map(|all| all[index % all.len()]));
            if is_scalar_fma {
                // Unlike `math.fma`, it may round twice.
                let flags = [("fastmath", FastMath::Contract.attr())];
                smallvec![c.edit().create_with(math::Fma, &operands, types[0], &flags)]
            } else {
                c.results(c.like(op, &operands, &types))
            }
        };
        let count = operands.iter().map(|pieces| pieces.len()).max();
        let copies = Vec::from_iter((0..count.unwrap_or(0)).map(copy));
        let mut all = Values::new();
        for (index, pieces) in results.iter().enumerate() {
            all.extend(copies[..pieces.len()].iter().map(|copy| copy[index]));
        }
        all
    }

    /// A `vector.load` or a `vector.store` for each piece, unless the memref's own elements are vectors.
    fn access_pieces(self, c: &Code, op: Op, operands: &[Values]) -> Option<Values> {
        let is_store = c.ir().op(op).is(vector::Store);
        let (stored, place) = operands.split_at(is_store.into());
        let memory = place[0][0];
        let ty = if is_store {
            c.operand_type(op, 0)
        } else {
            c.result_type(op)
        };
        if c.ty(memory).element()?.is_vector() {
            return None;
        }
        let piece = self.piece_type(ty)?;
        let mut attrs = c.ir().op(op).attrs();
        attrs.retain(|&(name, _)| name != "alignment");
        let mut loaded = Values::new();
        for index in 0..lane_count(ty) / lane_count(piece) {
            let mut indices = place[1..].concat();
            let offsets = delinearize(index * lane_count(piece), shape(ty));
            for (index, offset) in indices.iter_mut().rev().zip(offsets.into_iter().rev()) {
                if offset != 0 {
                    *index = c.add(*index, offset);
                }
            }
            let value = stored.first().map(|pieces| pieces[index]);
            let operands = [value.as_slice(), &[memory], &indices].concat();
            let kind = match (is_store, self) {
                (true, Self::Narrow) => vector::Store,
                (true, Self::Scalars) => memref::Store,
                (false, Self::Narrow) => vector::Load,
                (false, Self::Scalars) => memref::Load,
            };
            let types: &[Type] = if is_store { &[] } else { &[piece] };
            let access = c.edit().create_op(kind, &operands, types, &attrs);
            loaded.extend(c.results(access));
        }
        Some(loaded)
    }
}

/// Reduces each piece, and combines those results in order, after the accumulator.
fn reduce_pieces(c: &Code, op: Op, operands: &[Values]) -> Value {
    let element = c.result_type(op);
    let kind = CombiningKind::of(c.ir().op(op)).arith_op(element);
    let flags = match c.attr(op, "fastmath") {
        Some(flags) if element.is_float() => Some(("fastmath", flags)),
        _ => None,
    };
    let partial = |&piece: &Value| match lane_count(c.ty(piece)) {
        1 => scalars(c, &[piece])[0],
        _ => c.results(c.like(op, &[piece], &[element]))[0],
    };
    let combine = |sum, term| {
        c.edit()
            .create_with(kind, &[sum, term], element, flags.as_slice())
    };
    let mask = contraction::mask_lanes(c, op);
    let mut sum = operands.get(1).map(|accumulator| accumulator[0]);
    // Under a mask and without an accumulator, the sum starts as the value that changes nothing.
    if sum.is_none() && !mask.is_empty() {
        sum = Some(c.constant(identity(kind, element)));
    }
    for (index, term) in operands[0].iter().map(partial).enumerate() {
        sum = Some(match (sum, mask.get(index)) {
            (None, _) => term,
            (Some(sum), None) => combine(sum, term),
            (Some(sum), Some(&is_on)) => c.select(is_on, combine(sum, term), sum),
        });
    }
    sum.expect("a vector has elements")
}
