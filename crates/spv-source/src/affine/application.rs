//! An affine map together with the values that it is applied to.

use spv_ir::{AffineExpr, AffineKind, AffineMap, Ir, OpRef, Type, Value, Values};

use super::scope::Scope;
use super::{Apply, ForOp, IfOp};
use crate::mixed::Mixed;

/// The most producers that are folded into one map at a time. It also ends cycles, which graph regions allow.
const MAX_COMPOSED: usize = 64;

/// A map and its operands.
#[derive(Clone, PartialEq)]
pub struct Application {
    /// What is computed.
    pub map: AffineMap,
    /// Dimensions, then symbols.
    pub operands: Values,
}

/// The operands of a map under construction.
#[derive(Default)]
pub(super) struct Inputs {
    dims: Values,
    symbols: Values,
}

impl Inputs {
    pub fn push(&mut self, value: Value, is_symbol: bool) -> AffineExpr {
        let list = if is_symbol {
            &mut self.symbols
        } else {
            &mut self.dims
        };
        list.push(value);
        (if is_symbol {
            AffineExpr::symbol
        } else {
            AffineExpr::dim
        })(list.len() - 1)
    }

    pub fn find_or_push(&mut self, value: Value, is_symbol: bool) -> AffineExpr {
        match (if is_symbol { &self.symbols } else { &self.dims })
            .iter()
            .position(|&known| known == value)
        {
            Some(position) if is_symbol => AffineExpr::symbol(position),
            Some(position) => AffineExpr::dim(position),
            None => self.push(value, is_symbol),
        }
    }

    /// Takes on the operands of `other`, and returns its results in terms of these inputs.
    pub fn append(&mut self, other: &Application) -> Vec<AffineExpr> {
        let inputs: Vec<_> = other
            .inputs()
            .map(|(value, is_symbol)| self.push(value, is_symbol))
            .collect();
        other.map.replace(&inputs)
    }

    pub fn apply(self, results: Vec<AffineExpr>) -> Application {
        let map = AffineMap {
            dims: self.dims.len(),
            symbols: self.symbols.len(),
            results,
        };
        Application {
            map,
            operands: self.dims.into_iter().chain(self.symbols).collect(),
        }
    }
}

impl Application {
    /// The map of an affine op other than a loop. For a condition, it gives the left sides of the constraints.
    pub fn of(op: OpRef) -> Self {
        let set = IfOp::of(op).map(IfOp::condition);
        let map = set.map_or_else(|| map_of(op, "map"), |set| &set.sides);
        Self {
            map: map.clone(),
            operands: op.operands()[op.kind().operands.len() - 1..].into(),
        }
    }

    /// The lower and the upper bound of an `affine.for`.
    pub fn bounds(op: OpRef) -> [Self; 2] {
        let op = ForOp::new(op);
        [
            (op.lower_bound_map(), op.lower_bound_operands()),
            (op.upper_bound_map(), op.upper_bound_operands()),
        ]
        .map(|(map, operands)| Self {
            map: map.clone(),
            operands: operands.into(),
        })
    }

    /// The operands that are dimensions.
    pub fn dims(&self) -> &[Value] {
        &self.operands[..self.map.dims.min(self.operands.len())]
    }

    /// The operands that are symbols.
    pub fn symbols(&self) -> &[Value] {
        &self.operands[self.dims().len()..]
    }

    /// Each operand, and whether it is a symbol.
    pub(super) fn inputs(&self) -> impl Iterator<Item = (Value, bool)> {
        self.operands
            .iter()
            .enumerate()
            .map(|(index, &value)| (value, index >= self.map.dims))
    }

    /// The index of the operand that a dimension or a symbol stands for.
    fn index(&self, input: AffineKind) -> Option<usize> {
        match input {
            AffineKind::Dim(position) => Some(position),
            AffineKind::Symbol(position) => Some(self.map.dims + position),
            _ => None,
        }
    }

    /// The operand that `expr` is, if it is just a dimension or a symbol.
    pub fn operand(&self, expr: AffineKind) -> Option<Value> {
        self.operands.get(self.index(expr)?).copied()
    }

    /// The simplest form for `user`: with the `affine.apply` ops that feed it and with constants folded in, with
    /// symbols wherever they are allowed, and without unused or repeated operands.
    pub(super) fn canonical(&self, user: OpRef) -> Self {
        let scope = Scope::of(user);
        let mut composed = self.clone();
        for _ in 0..MAX_COMPOSED {
            let Some(next) = composed.with_producer(scope) else {
                break;
            };
            composed = next;
        }
        let simplify =
            |&result: &AffineExpr| composed.simplify_by_ranges(scope.ir, result.simplified());
        composed.map.results = composed.map.results.iter().map(simplify).collect();
        Some(composed.pruned(scope))
            .filter(Self::is_within_limits)
            .unwrap_or_else(|| self.clone())
    }

    pub(super) fn is_within_limits(&self) -> bool {
        /// Simplifying takes time for each part of an expression, and composing can double their number.
        const MAX_LEAVES: usize = 128;
        self.map.results.iter().all(|result| {
            let mut leaves = 0;
            result.part().exceeded_limit().is_none() && {
                result.for_each_leaf(&mut |_| leaves += 1);
                leaves <= MAX_LEAVES
            }
        })
    }

    /// Replaces the first operand that an `affine.apply` gives by the expression of that.
    fn with_producer(&self, scope: Scope) -> Option<Self> {
        let (index, producer) =
            self.inputs()
                .enumerate()
                .find_map(|(index, (value, is_symbol))| {
                    let producer = Self::of(scope.ir.def_of_kind(value, Apply)?);
                    // A dimension must not end up where only symbols are affine.
                    (!is_symbol
                        || producer
                            .dims()
                            .iter()
                            .all(|&dim| scope.is_symbol(dim) == Some(true)))
                    .then_some((index, producer))
                })?;
        let mut inputs = Inputs::default();
        let others = self
            .inputs()
            .enumerate()
            .filter(|&(other, _)| other != index);
        let mut replacements: Vec<_> = others
            .map(|(_, (value, is_symbol))| inputs.push(value, is_symbol))
            .collect();
        replacements.insert(index, inputs.append(&producer)[0]);
        Some(inputs.apply(self.map.replace(&replacements))).filter(Self::is_within_limits)
    }

    pub(super) fn pruned(&self, scope: Scope) -> Self {
        let mut is_used = vec![false; self.operands.len()];
        for result in &self.map.results {
            result.for_each_leaf(&mut |leaf| {
                if let Some(index) = self.index(leaf) {
                    is_used[index] = true;
                }
            });
        }
        let mut inputs = Inputs::default();
        let mut replacements = vec![AffineExpr::constant(0); self.operands.len()];
        // Dimensions that become symbols go after the other symbols.
        for index in (self.map.dims..self.operands.len())
            .chain(0..self.map.dims)
            .filter(|&index| is_used[index])
        {
            let value = self.operands[index];
            let is_symbol = index >= self.map.dims || scope.is_symbol(value) == Some(true);
            replacements[index] = scope
                .ir
                .constant_int(value)
                .map_or_else(|| inputs.find_or_push(value, is_symbol), Into::into);
        }
        inputs.apply(self.map.replace(&replacements))
    }
}

pub(super) fn map_of(op: OpRef, name: &str) -> &'static AffineMap {
    op.required(name)
        .get()
        .expect("the declared constraint is checked first")
}

/// Builds what `formula` makes of `operands` in its simplest form: a number, a value that exists, or one
/// `affine.apply` into which those that feed it are composed.
pub fn apply_folded(
    ir: &mut Ir,
    operands: &[Mixed],
    formula: impl FnOnce(&[AffineExpr]) -> AffineExpr,
) -> Mixed {
    let op = ir.create_op(Apply, &[], &[Type::INDEX], &[]);
    let scope = Scope::of(ir.op(op));
    let mut inputs = Inputs::default();
    let exprs = Vec::from_iter(operands.iter().map(|&operand| match operand {
        Mixed::Static(number) => number.into(),
        Mixed::Dynamic(value) => inputs.push(
            value,
            scope.is_symbol(value) == Some(true) || scope.is_dim(value) != Some(true),
        ),
    }));
    let applied = inputs.apply(vec![formula(&exprs)]).canonical(ir.op(op));
    let result = applied.map.results[0];

    let existing = result
        .as_constant()
        .map(Mixed::Static)
        .or_else(|| applied.operand(result.kind()).map(Mixed::Dynamic));
    // No map can hold the product of two counters.
    let expanded = || {
        super::expand(ir, result, applied.dims(), applied.symbols())
            .ok()
            .map(Mixed::Dynamic)
    };
    if let Some(value) = existing.or_else(|| (!is_affine(result)).then(expanded)?) {
        ir.erase(op);
        return value;
    }
    ir.set_operands(op, &applied.operands);
    ir.set_attr(op, "map", applied.map.attr());
    Mixed::Dynamic(ir.op(op).result(0))
}

fn is_affine(expr: AffineExpr) -> bool {
    let AffineKind::Binary(op, left, right) = expr.kind() else {
        return true;
    };
    let is_linear = op == spv_ir::AffineOp::Add || left.is_symbolic() || right.is_symbolic();
    is_linear && is_affine(left) && is_affine(right)
}
