//! Rebuilding the body of one structured op, with its producers in place of its reads.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_ir::{
    AffineExpr, AffineKind, AffineMap, Block, CloneMap, DYNAMIC, Effects, Op, OpRef, Position,
    Result, Traits, Type, Value, Values, Walk,
};
use spv_legalize::Code;
use spv_source::linalg::{self, IndexOp, Structured};
use spv_source::mixed::MixedList;
use spv_source::tensor::{self, ExtractOp, shape};
use spv_source::{cf, scf};

use super::{empty_like, views};
use crate::sizes::{self, Shapes};
use crate::{indices, structured};

// These limits keep the cost linear in the program, and each kernel within what devices allow.

/// How many ops one rebuilding takes in.
const MAX_OPS: usize = 400;
/// How many tensors an op may come to read. Each is a binding of its kernel.
const MAX_READS: usize = 6;
/// How long a chain of producers one rebuilding follows.
const MAX_DEPTH: usize = 24;
/// How many leaves an index may have before it is computed and named.
const MAX_INDEX_LEAVES: usize = 16;

/// What is known about a read, from the way that led to it.
#[derive(Clone, Copy)]
struct Read {
    depth: usize,
    /// Nothing else reads the tensors on the way.
    is_sole: bool,
    /// An index that is just a counter runs over its whole dimension.
    is_exact: bool,
    /// It happens under a condition, or in a loop, of the body.
    is_nested: bool,
}

/// What taking a producer's body in costs.
struct Cost {
    ops: usize,
    /// Whether it does more than move elements.
    computes: bool,
    reads: usize,
}

/// `None` if the body has effects, which must stay where they are, or is too long to grow or move.
fn cost(op: OpRef, form: &Structured) -> Option<Cost> {
    let is_read =
        |&(at, operand): &(usize, Value)| op.ir.ty(operand).is_tensor() && form.reads(op.ir, at);
    let mut cost = Cost {
        ops: 0,
        computes: false,
        reads: form.operands().enumerate().filter(is_read).count(),
    };
    let mut is_movable = true;
    op.walk_within(&mut |inner| {
        let is_on_indices = inner
            .operand_types()
            .chain(inner.result_types())
            .all(|ty| ty == Type::INDEX);
        let moves =
            inner.is(tensor::Extract) || inner.has(Traits::CONSTANT.with(Traits::TERMINATOR));
        cost.ops += 1;
        cost.computes |= !(moves || is_on_indices);
        cost.reads += usize::from(inner.is(tensor::Extract));
        is_movable &=
            inner.is(cf::Assert) || [Effects::NONE, Effects::NESTED].contains(&inner.own_effects());
        is_movable &= cost.ops <= MAX_OPS;
        if is_movable {
            Walk::Descend
        } else {
            Walk::Stop
        }
    });
    is_movable.then_some(cost)
}

/// The rebuilding of one op. An index is an expression of its counters, as dimensions, and of values, as symbols.
pub struct Fusion<'a, 'ir> {
    pub c: &'a Code<'ir>,
    pub shapes: &'a mut Shapes,
    epilogues: &'a FxHashSet<Value>,
    root: Op,
    is_parallel: bool,
    ranges: Vec<i64>,
    body: Block,
    counters: Values,
    symbols: Vec<Value>,
    /// The indices that have been computed.
    indices: FxHashMap<Value, AffineExpr>,
    /// The new inputs, whose elements are the arguments of `body` so far.
    inputs: Vec<(Value, Vec<AffineExpr>)>,
    /// The elements that have been read or computed, where the insertion point can use them.
    elements: Vec<(Value, Vec<AffineExpr>, Value)>,
    /// The producers that were taken in, each before its own.
    absorbed: Vec<Op>,
    ops: usize,
    reads: usize,
}

impl<'a, 'ir> Fusion<'a, 'ir> {
    /// Replaces the op of `form`, unless there is nothing to take in.
    pub fn rebuild(
        c: &'a Code<'ir>,
        form: &Structured,
        shapes: &'a mut Shapes,
        epilogues: &'a FxHashSet<Value>,
    ) -> Result<Option<Op>> {
        let Some(Cost { ops, reads, .. }) = cost(c.ir().op(form.op), form) else {
            return Ok(None);
        };
        c.edit().build_at(form.op);
        let region = c.edit().new_region();
        let body = c.edit().add_block(region, &[]);
        let ranges = form.static_ranges(&c.ir());
        let counters = c.at(Position::End(body), || {
            Values::from_iter((0..ranges.len()).map(|at| structured::counter(c, at)))
        });
        let indices = counters
            .iter()
            .enumerate()
            .map(|(at, &counter)| (counter, AffineExpr::dim(at)))
            .collect();
        let mut fusion = Fusion {
            c,
            shapes,
            epilogues,
            root: form.op,
            is_parallel: form.is_parallel(),
            ranges,
            body,
            counters,
            symbols: Vec::new(),
            indices,
            inputs: Vec::new(),
            elements: Vec::new(),
            absorbed: Vec::new(),
            ops,
            reads,
        };

        // An elementwise op that updates what another one computes reads that like an input.
        let point = AffineMap::identity(form.iterators.len()).results;
        let read = Read {
            depth: 0,
            is_sole: true,
            is_exact: true,
            is_nested: false,
        };
        let mut outputs = form.outputs.clone();
        let mut stand_ins = Vec::new();
        for (at, output) in (form.inputs.len()..).zip(&mut outputs) {
            let is_computed = c
                .ir()
                .def(*output)
                .and_then(Structured::of)
                .is_some_and(|def| def.is_parallel());
            if is_computed && form.is_one_to_one(at) {
                *output = empty_like(c, *output, fusion.shapes);
                stand_ins.push(None);
            } else {
                let ty = structured::element_type(c, *output);
                stand_ins.push(Some(c.edit().placeholder(ty)));
            }
        }
        c.at(Position::End(body), || -> Result {
            let yielded = fusion.compute(form, &point, &stand_ins, read)?;
            c.edit().create_op(linalg::Yield, &yielded, &[], &[]);
            Ok(())
        })?;
        if fusion.absorbed.is_empty() {
            c.edit().clear_region(region);
            return Ok(None);
        }
        let fused = fusion.finish(form, &outputs, &stand_ins);
        let into = c.ir().op(fused).region(0);
        c.edit().move_blocks(region, into, None);
        Ok(Some(fused))
    }

    /// Creates the new op, and erases what it stands for.
    fn finish(mut self, form: &Structured, outputs: &[Value], stand_ins: &[Option<Value>]) -> Op {
        let c = self.c;
        let loc = c.ir().current_loc();

        // A loop whose range came from a producer now takes it from a tensor that is never read.
        let maps = self
            .inputs
            .iter()
            .map(|(_, indices)| indices)
            .chain(form.output_maps().iter().map(|map| &map.results));
        let spanned = Vec::from_iter(maps.flatten().filter_map(|index| index.as_dim()));
        let unspanned = Vec::from_iter((0..self.ranges.len()).filter(|at| !spanned.contains(at)));
        if !unspanned.is_empty() {
            let ranges = sizes::ranges(c, form, |operand, at| self.shapes.of(c, operand)[at]);
            let sizes = MixedList::from_iter(unspanned.iter().map(|&at| ranges[at]));
            let extent = sizes::empty(c, sizes::tensor_type(&sizes, Type::I1), &sizes);
            self.inputs
                .push((extent, unspanned.into_iter().map(AffineExpr::dim).collect()));
            c.edit().add_arg(self.body, Type::I1, loc);
        }
        for (&output, &stand_in) in outputs.iter().zip(stand_ins) {
            let ty = structured::element_type(c, output);
            let argument = c.edit().add_arg(self.body, ty, loc);
            if let Some(stand_in) = stand_in {
                c.edit().replace_uses(stand_in, argument);
            }
        }

        let ir = &mut *c.edit();
        let dims = self.ranges.len();
        let inputs = Values::from_iter(self.inputs.iter().map(|&(input, _)| input));
        let maps = self.inputs.into_iter().map(|(_, results)| AffineMap {
            dims,
            symbols: 0,
            results,
        });
        let maps = maps.chain(form.output_maps().iter().cloned()).collect();
        let fused = linalg::create_generic(ir, &inputs, outputs, maps, &form.iterators);
        ir.replace_op(form.op, &Values::from_iter(ir.op(fused).results()));
        for op in ir.op_ids(self.body).into_iter().rev().chain(self.absorbed) {
            let is_producer = Structured::accepts(ir.op(op));
            if !ir.op(op).is_erased()
                && ir.op(op).is_unused()
                && (is_producer || ir.op(op).is_removable())
            {
                ir.erase(op);
            }
        }
        fused
    }

    /// Copies the body of `form` for one `point` of its loops. `stand_ins` has elements for its outputs, or else none.
    fn compute(
        &mut self,
        form: &Structured,
        point: &[AffineExpr],
        stand_ins: &[Option<Value>],
        read: Read,
    ) -> Result<Values> {
        let c = self.c;
        let body = form.body(&c.ir());
        let mut map = CloneMap::default();
        for (at, operand) in form.operands().enumerate() {
            let parameter = c.ir().args(body)[at];
            if !c.ir().is_used(parameter) {
                continue;
            }
            let stand_in = at
                .checked_sub(form.inputs.len())
                .and_then(|at| *stand_ins.get(at)?);
            let element = match stand_in {
                Some(stand_in) => stand_in,
                None if !c.ty(operand).is_tensor() => self.scalar(operand, &mut map, 0),
                None => self.element(operand, &form.maps[at].replace(point), form.op, read)?,
            };
            map.set(parameter, element);
        }

        let mut ops = c.ir().op_ids(body);
        let terminator = ops.pop().expect("a verified body has a terminator");
        for op in ops {
            let counter = IndexOp::of(c.ir().op(op)).map(|index| index.dim() as usize);
            if let Some(counter) = counter {
                map.set(c.results(op)[0], self.value(point[counter])?);
                continue;
            }
            let operands = Values::from(c.ir().op(op).operands());
            for operand in operands {
                if !c.ir().is_defined_within(operand, form.op) {
                    self.scalar(operand, &mut map, 0);
                }
            }
            let copy = c.edit().clone_op(op, &mut map);
            let extracts = c.ir().op(copy).find_all(|op| op.is(tensor::Extract));
            for extract in extracts {
                let element = self.replace_extract(
                    extract,
                    form.op,
                    Read {
                        is_nested: read.is_nested || extract != copy,
                        ..read
                    },
                )?;
                if extract == copy {
                    map.set(c.results(op)[0], element);
                }
            }
        }
        let yielded = Values::from(c.ir().op(terminator).operands());
        let outer = |value| !c.ir().is_defined_within(value, form.op);
        Ok(yielded
            .into_iter()
            .map(|value| {
                if outer(value) {
                    self.scalar(value, &mut map, 0)
                } else {
                    map.get(value)
                }
            })
            .collect())
    }

    /// A scalar from outside. What the host would compute from floats or from a tensor's elements is computed here
    /// instead, which spares it the wait for the device.
    fn scalar(&mut self, value: Value, map: &mut CloneMap, depth: usize) -> Value {
        let c = self.c;
        let is_wanted = |op: &OpRef| {
            let is_plain = op.kind().effects == Effects::NONE
                && op.regions().is_empty()
                && op.results().len() == 1;
            let reads = op.is(tensor::Extract) && self.reads < MAX_READS;
            let computes = !op.has(Traits::CONSTANT) && op.operand_types().all(Type::is_scalar);
            is_plain && op.result_type(0).bits().is_some() && (reads || computes)
        };
        let def = c.ir().def(value).filter(is_wanted).map(|op| op.id);
        let Some(op) = def else { return map.get(value) };
        if map.get(value) != value || depth > MAX_DEPTH || self.ops > MAX_OPS {
            return map.get(value);
        }
        self.ops += 1;
        self.reads += usize::from(c.ir().op(op).is(tensor::Extract));
        self.absorbed.push(op);
        let operands = Values::from(c.ir().op(op).operands());
        for operand in operands {
            self.scalar(operand, map, depth + 1);
        }
        c.edit().clone_op(op, map);
        map.get(value)
    }

    /// Replaces `extract`, which is a copy of an op within `reader`.
    fn replace_extract(&mut self, extract: Op, reader: Op, read: Read) -> Result<Value> {
        let c = self.c;
        let tensor = ExtractOp::new(c.ir().op(extract)).tensor();
        let values = Values::from(ExtractOp::new(c.ir().op(extract)).indices());
        let old = c.results(extract)[0];
        if c.ir().is_defined_within(tensor, reader) || c.ir().value_block(tensor) == Some(self.body)
        {
            return Ok(old);
        }
        let indices = Vec::from_iter(values.into_iter().map(|value| self.index(value)));
        let is_in_loop = c
            .ir()
            .op(extract)
            .ancestors()
            .any(|outer| outer.id != extract && !outer.is(scf::If));

        // The copy must not count as another reader.
        let after = c.ir().after(extract);
        let ty = c.ty(old);
        let stand_in = c.edit().placeholder(ty);
        c.edit().replace_op(extract, &[stand_in]);
        let known = self.elements.len();
        let read = Read {
            is_exact: false,
            is_sole: read.is_sole && !is_in_loop,
            ..read
        };
        let element = c.at(after, || self.element(tensor, &indices, reader, read))?;
        if read.is_nested {
            self.elements.truncate(known);
        }
        c.edit().replace_uses(stand_in, element);
        Ok(element)
    }

    pub fn index(&mut self, value: Value) -> AffineExpr {
        if let Some(number) = self.c.known(value) {
            return number.into();
        }
        *self.indices.entry(value).or_insert_with(|| {
            self.symbols.push(value);
            AffineExpr::symbol(self.symbols.len() - 1)
        })
    }

    pub fn value(&mut self, index: AffineExpr) -> Result<Value> {
        let value = indices::evaluate(self.c, index, &self.counters, &self.symbols)?;
        self.indices.insert(value, index);
        Ok(value)
    }

    pub fn values(&mut self, indices: &[AffineExpr]) -> Result<Values> {
        indices.iter().map(|&index| self.value(index)).collect()
    }

    /// `index`, simplified, and as a symbol if it has grown too long.
    fn tidy(&mut self, index: AffineExpr) -> Result<AffineExpr> {
        let index = indices::simplify(index, &self.ranges);
        let mut leaves = 0;
        index.for_each_leaf(&mut |_| leaves += 1);
        if leaves <= MAX_INDEX_LEAVES {
            return Ok(index);
        }
        let value = indices::evaluate(self.c, index, &self.counters, &self.symbols)?;
        Ok(self.index(value))
    }

    /// The element of `tensor` at `indices`, which `reader` asks for.
    fn element(
        &mut self,
        tensor: Value,
        indices: &[AffineExpr],
        reader: Op,
        read: Read,
    ) -> Result<Value> {
        let c = self.c;
        let indices = indices
            .iter()
            .map(|&index| self.tidy(index))
            .collect::<Result<Vec<_>>>()?;
        if let Some((.., element)) = self
            .elements
            .iter()
            .find(|known| known.0 == tensor && known.1 == indices)
        {
            return Ok(*element);
        }
        let is_sole = read.is_sole
            && c.ir()
                .users(tensor)
                .all(|user| c.ir().op(reader).contains(user.id));
        let read = Read {
            is_sole,
            depth: read.depth + 1,
            ..read
        };
        let element = match self.take_in(tensor, &indices, read)? {
            Some(element) => element,
            None => self.load(tensor, &indices, read)?,
        };
        self.elements.push((tensor, indices, element));
        Ok(element)
    }

    /// Reads an element from memory.
    fn load(&mut self, tensor: Value, indices: &[AffineExpr], read: Read) -> Result<Value> {
        let c = self.c;
        let ty = c.ty(tensor);
        let fits_a_map = |(index, &size): (&AffineExpr, &i64)| match index.kind() {
            AffineKind::Dim(at) => read.is_exact || size == self.ranges[at] && size != DYNAMIC,
            _ => {
                let mut has_symbols = false;
                index.for_each_leaf(&mut |leaf| {
                    has_symbols |= matches!(leaf, AffineKind::Symbol(_))
                });
                !has_symbols
            }
        };
        if read.is_nested || !indices.iter().zip(shape(ty)).all(fits_a_map) {
            let operands = [&[tensor], &self.values(indices)?[..]].concat();
            return Ok(c.create(tensor::Extract, &operands, ty.element_or_self()));
        }
        self.inputs.push((tensor, indices.to_vec()));
        let loc = c.ir().current_loc();
        Ok(c.edit().add_arg(self.body, ty.element_or_self(), loc))
    }

    /// Whether different points of the loops read different elements, as far as that shows.
    fn reads_once(&self, indices: &[AffineExpr]) -> bool {
        let mut is_used = Vec::from_iter(self.ranges.iter().map(|&range| range == 1));
        for index in indices {
            index.for_each_leaf(&mut |leaf| match leaf {
                AffineKind::Dim(at) => is_used[at] = true,
                AffineKind::Symbol(_) if indices.len() >= self.ranges.len() => is_used.fill(true),
                _ => {}
            });
        }
        !is_used.contains(&false)
    }

    /// Whether an op that reads an epilogue at `indices` is one too.
    fn stays_epilogue(&self, indices: &[AffineExpr]) -> bool {
        let counters = indices::counters(&self.ranges);
        let is_plain = |index: &AffineExpr| {
            !matches!(index.replace(&counters, &[]).kind(), AffineKind::Binary(..))
        };
        self.is_parallel && indices.iter().all(is_plain)
    }

    /// Computes an element as the producer of `tensor` does, if that pays.
    fn take_in(
        &mut self,
        tensor: Value,
        indices: &[AffineExpr],
        read: Read,
    ) -> Result<Option<Value>> {
        let c = self.c;
        let def = c.ir().def(tensor).map(|op| (op.id, op.kind()));
        let Some((op, kind)) = def else {
            return Ok(None);
        };
        if read.depth > MAX_DEPTH || self.ops > MAX_OPS {
            return Ok(None);
        }
        let splat = c
            .ir()
            .constant(tensor)
            .and_then(|elements| elements.splat_value());
        if let Some(scalar) = splat.filter(|scalar| scalar.as_bits().is_some()) {
            self.absorbed.push(op);
            self.reads = self.reads.saturating_sub(1);
            return Ok(Some(c.constant(scalar)));
        }
        if let Some(form) = structured::form(c, op) {
            return self.take_in_structured(&form, indices, read);
        }
        let Some(source) = views::source(c.ir().op(op)) else {
            return Ok(None);
        };
        let indices = match kind {
            _ if kind == tensor::ExtractSlice => self.through_slice(op, indices)?,
            _ if kind == tensor::ExpandShape => self.through_expansion(op, tensor, indices)?,
            _ if kind == tensor::CollapseShape => self.through_collapse(op, source, indices)?,
            _ => indices.to_vec(),
        };
        self.ops += 1;
        self.absorbed.push(op);
        let is_exact = read.is_exact && views::unit_source(c.ir().op(op)).is_some();
        self.element(source, &indices, op, Read { is_exact, ..read })
            .map(Some)
    }

    fn take_in_structured(
        &mut self,
        form: &Structured,
        indices: &[AffineExpr],
        read: Read,
    ) -> Result<Option<Value>> {
        let c = self.c;
        let output = form.inputs.len();
        if form.outputs.len() != 1 || !form.is_one_to_one(output) {
            return Ok(None);
        }
        let Some(cost) = cost(c.ir().op(form.op), form) else {
            return Ok(None);
        };
        let is_beside = c.ir().op(form.op).block() == c.ir().op(self.root).block();
        let is_epilogue = self.epilogues.contains(&c.results(form.op)[0]);
        let is_better_apart = is_epilogue && !self.stays_epilogue(indices);
        let pays = !cost.computes
            || read.is_sole && is_beside && self.reads_once(indices) && !is_better_apart;
        let reads = (self.reads + cost.reads).saturating_sub(1);
        if !pays || self.ops + cost.ops > MAX_OPS || reads > MAX_READS.max(self.reads) {
            return Ok(None);
        }
        self.ops += cost.ops;
        self.reads = reads;
        self.absorbed.push(form.op);
        let mut point = indices.to_vec();
        for (counter, &index) in form.maps[output].results.iter().zip(indices) {
            point[counter.as_dim().unwrap_or_default()] = index;
        }
        Ok(Some(self.compute(form, &point, &[], read)?[0]))
    }
}
