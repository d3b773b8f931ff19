//! The one form of every structured op: operands, a map for each, iterators and a body.

use spv_ir::{
    AffineExpr, AffineMap, Attr, Block, DYNAMIC, Ir, Op, OpKind, OpRef, Type, Value, Values,
};

use super::body::Body;
use super::{Generic, IteratorType};
use crate::tensor::shape;

/// Where mlir-opt keeps the maps of a named op once it has worked them out.
pub(super) const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

/// What a row says about a structured op.
pub(super) struct Row {
    pub loops: Loops,
    pub body: Body,
}

/// Where the maps and the iterators of an op come from.
#[derive(Clone, Copy)]
pub(super) enum Loops {
    /// Its attributes give both.
    Stated,
    /// As in `"mnK: mK, Kn, mn"`: a letter for each loop, in capitals for a reduction, and then the indices of each
    /// operand. In the first operand, `d`, `h` and `w` slide a window: `h * stride + H * dilation`.
    Einsum(&'static str),
    /// One parallel loop for each dimension of the output.
    Pointwise,
    /// Its attribute gives the maps, and it reduces the loops that the output lacks.
    Contraction,
    Reduce,
    Transpose,
    Broadcast,
}

pub(super) fn row(kind: OpKind) -> Option<&'static Row> {
    kind.data()
}

/// A structured op.
pub struct Structured {
    /// The op.
    pub op: Op,
    /// The operands that it only reads.
    pub inputs: Values,
    /// The operands that it updates, or whose updated copies it returns.
    pub outputs: Values,
    /// For each operand, the indices of its element at each point of the loops.
    pub maps: Vec<AffineMap>,
    /// One for each loop.
    pub iterators: Vec<IteratorType>,
}

pub(super) fn maps_of(list: Attr) -> Vec<AffineMap> {
    let maps = list.as_array().unwrap_or_default();
    maps.iter()
        .filter_map(|map| map.get::<AffineMap>().cloned())
        .collect()
}

pub(super) fn maps_attr(maps: Vec<AffineMap>) -> Attr {
    Attr::array(&Vec::from_iter(maps.into_iter().map(AffineMap::attr)))
}

fn projection(dims: usize, kept: impl IntoIterator<Item = usize>) -> AffineMap {
    AffineMap {
        dims,
        symbols: 0,
        results: kept.into_iter().map(AffineExpr::dim).collect(),
    }
}

/// The maps that a formula of [`Loops::Einsum`] gives with these strides and dilations.
pub(super) fn einsum_maps(
    formula: &str,
    strides: Option<Attr>,
    dilations: Option<Attr>,
) -> Vec<AffineMap> {
    let (loops, operands) = formula.split_once(':').unwrap_or_default();
    let counter = |letter: char| AffineExpr::dim(loops.find(letter).unwrap_or_default());
    let windows = Vec::from_iter(
        "dhw"
            .chars()
            .filter(|axis| loops.contains(axis.to_ascii_uppercase())),
    );
    let factor =
        |list: Option<Attr>, axis| list.and_then(|list| list.ints().nth(axis)).unwrap_or(1);
    let map = |(operand, letters): (usize, &str)| {
        let index = |letter: char| match windows.iter().position(|&axis| axis == letter) {
            Some(axis) if operand == 0 => {
                counter(letter) * factor(strides, axis)
                    + counter(letter.to_ascii_uppercase()) * factor(dilations, axis)
            }
            _ => counter(letter),
        };
        AffineMap {
            dims: loops.len(),
            symbols: 0,
            results: letters.trim().chars().map(index).collect(),
        }
    };
    operands.split(',').enumerate().map(map).collect()
}

/// The maps of [`Loops::Pointwise`] for operands of these types. A scalar is the same at every point.
pub(super) fn pointwise_maps(types: &[Type]) -> Vec<AffineMap> {
    let rank = types.last().map_or(0, |&output| shape(output).len());
    let map = |ty: &Type| {
        projection(
            rank,
            if ty.is_tensor() || ty.is_memref() {
                0..rank
            } else {
                0..0
            },
        )
    };
    types.iter().map(map).collect()
}

fn iterator(reduces: bool) -> IteratorType {
    if reduces {
        IteratorType::Reduction
    } else {
        IteratorType::Parallel
    }
}

/// The inputs and the outputs of a structured op.
pub(super) fn split_operands(op: OpRef<'_>) -> (&[Value], &[Value]) {
    let count = op.operands().len();
    let outputs = match op.kind() {
        kind if kind.find_group("outputs").is_some() => op.group("outputs").len(),
        kind if kind == super::Reduce => count / 2,
        _ => 1,
    };
    op.operands().split_at(count - outputs)
}

impl Structured {
    /// Whether `op` is one.
    pub fn accepts(op: OpRef) -> bool {
        row(op.kind()).is_some()
    }

    /// The form of `op`, if it is structured.
    pub fn of(op: OpRef) -> Option<Self> {
        let loops = row(op.kind())?.loops;
        let (inputs, outputs) = split_operands(op);
        let rank =
            |operand: Option<&Value>| operand.map_or(0, |&operand| shape(op.ir.ty(operand)).len());
        let listed = |name| Vec::from_iter(op.required(name).ints().map(|number| number as usize));
        let without = |dims, left_out: &[usize]| {
            projection(dims, (0..dims).filter(|at| !left_out.contains(at)))
        };
        let parallel = vec![IteratorType::Parallel; rank(outputs.first())];
        let stated = op
            .attr("indexing_maps")
            .or(op.attr(MEMOIZED_MAPS))
            .map(maps_of);
        let (maps, iterators) = match loops {
            Loops::Stated => {
                let names = op.required("iterator_types").as_array().unwrap_or_default();
                (
                    stated?,
                    names
                        .iter()
                        .filter_map(|&name| IteratorType::from_attr(name))
                        .collect(),
                )
            }
            Loops::Einsum(formula) => {
                let letters = formula.chars().take_while(|&letter| letter != ':');
                (
                    stated.unwrap_or_else(|| {
                        einsum_maps(formula, op.attr("strides"), op.attr("dilations"))
                    }),
                    letters
                        .map(|letter| iterator(letter.is_uppercase()))
                        .collect(),
                )
            }
            Loops::Pointwise => (
                stated.unwrap_or_else(|| pointwise_maps(&Vec::from_iter(op.operand_types()))),
                parallel,
            ),
            Loops::Contraction => {
                let maps = stated?;
                let output = maps.last()?;
                let iterators = (0..output.dims)
                    .map(|at| iterator(!output.results.contains(&AffineExpr::dim(at))));
                let iterators = iterators.collect();
                (maps, iterators)
            }
            Loops::Reduce => {
                let dims = rank(inputs.first());
                let reduced = listed("dimensions");
                let maps = [
                    vec![AffineMap::identity(dims); inputs.len()],
                    vec![without(dims, &reduced); outputs.len()],
                ];
                (
                    maps.concat(),
                    (0..dims)
                        .map(|at| iterator(reduced.contains(&at)))
                        .collect(),
                )
            }
            Loops::Transpose => {
                let dims = parallel.len();
                let permutation = listed("permutation");
                let mut inverse = Vec::from_iter(0..permutation.len());
                inverse.sort_by_key(|&at| permutation[at]);
                (
                    vec![projection(dims, inverse), AffineMap::identity(dims)],
                    parallel,
                )
            }
            Loops::Broadcast => {
                let dims = parallel.len();
                (
                    vec![
                        without(dims, &listed("dimensions")),
                        AffineMap::identity(dims),
                    ],
                    parallel,
                )
            }
        };
        Some(Self {
            op: op.id,
            inputs: inputs.into(),
            outputs: outputs.into(),
            maps,
            iterators,
        })
    }

    /// The block that takes an element of each operand, and yields one for each output.
    pub fn body(&self, ir: &Ir) -> Block {
        ir.op(self.op)
            .entry(0)
            .expect("a verified structured op has a body")
    }

    /// What the body yields.
    pub fn yielded<'a>(&self, ir: &'a Ir) -> &'a [Value] {
        ir.last_op(self.body(ir)).map_or(&[], OpRef::operands)
    }

    /// Whether the body uses the element of this operand.
    pub fn reads(&self, ir: &Ir, operand: usize) -> bool {
        ir.is_used(ir.args(self.body(ir))[operand])
    }

    /// The inputs and then the outputs.
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        self.inputs.iter().chain(&self.outputs).copied()
    }

    /// Whether each point of the loops has an element of this operand to itself, and each element a point.
    pub fn is_one_to_one(&self, operand: usize) -> bool {
        let indices = &self.maps[operand].results;
        indices.len() == self.iterators.len()
            && (0..indices.len()).all(|at| indices.contains(&AffineExpr::dim(at)))
    }

    /// The maps of the outputs.
    pub fn output_maps(&self) -> &[AffineMap] {
        &self.maps[self.inputs.len()..]
    }

    /// Whether no loop is a reduction.
    pub fn is_parallel(&self) -> bool {
        !self.iterators.contains(&IteratorType::Reduction)
    }

    /// Whether its operands are tensors rather than memrefs.
    pub fn is_on_tensors(&self, ir: &Ir) -> bool {
        ir.op(self.op).operand_types().any(Type::is_tensor)
    }

    /// The operands and their dimensions that are indexed by just this loop, and so have its number of rounds.
    pub fn dimensions_of_loop(&self, counter: usize) -> impl Iterator<Item = (Value, usize)> {
        self.operands()
            .zip(&self.maps)
            .flat_map(move |(operand, map)| {
                let indices = map.results.iter().enumerate();
                indices
                    .filter(move |(_, index)| index.as_dim() == Some(counter))
                    .map(move |(at, _)| (operand, at))
            })
    }

    /// The number of rounds of each loop, or [`DYNAMIC`].
    pub fn static_ranges(&self, ir: &Ir) -> Vec<i64> {
        let range = |counter| {
            let mut sizes = self
                .dimensions_of_loop(counter)
                .map(|(operand, at)| shape(ir.ty(operand))[at]);
            sizes.find(|&size| size != DYNAMIC).unwrap_or(DYNAMIC)
        };
        (0..self.iterators.len()).map(range).collect()
    }
}

/// Builds a `linalg.generic` whose region is still empty.
pub fn create_generic(
    ir: &mut Ir,
    inputs: &[Value],
    outputs: &[Value],
    maps: Vec<AffineMap>,
    iterators: &[IteratorType],
) -> Op {
    let results = Vec::from_iter(ir.types(outputs).filter(|ty| ty.is_tensor()));
    let iterators = Attr::array(&Vec::from_iter(
        iterators.iter().map(|iterator| iterator.attr()),
    ));
    let attrs = [
        ("indexing_maps", maps_attr(maps)),
        ("iterator_types", iterators),
    ];
    ir.create_grouped(Generic, &[inputs, outputs], &results, &attrs)
}

/// The types that the body of an op with these operands takes.
pub(super) fn element_types(ir: &Ir, operands: &Values) -> Vec<Type> {
    ir.types(operands).map(element_type).collect()
}

/// What the body sees of an operand of this type.
pub fn element_type(ty: Type) -> Type {
    if ty.is_tensor() || ty.is_memref() {
        ty.element_or_self()
    } else {
        ty
    }
}
