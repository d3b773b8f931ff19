//! Loops and choices.

use spv_ir::{Block, Ir, Op, OpKind, Position, Type, Value, Values};
use spv_legalize::CounterPromise;
use spv_pass::conversion::{Converted, Pattern};
use spv_pass::fold::create_or_fold;
use spv_pass::{PassDef, require};
use spv_source::scf;
use spv_source::scf::{ForOp, IfOp, IndexSwitchOp};
use spv_spirv::{self as spirv, Construct};

use crate::lowering::needs_legalization;
use crate::options::{KERNEL_MEMREF, MEMORY_SPACES, MEMREF_ACCESS};
use crate::{Cx, Lowering, Patterns, arith, func, index, memref, scalar};

pub static PASS: PassDef = PassDef::new(
    "convert-scf-to-spirv",
    "Lower loops and choices, and what is in them, to SPIR-V",
    |pass, root| {
        let patterns = [
            PATTERNS,
            arith::PATTERNS,
            func::PATTERNS,
            memref::PATTERNS,
            index::PATTERNS,
        ];
        let mut lowering = Lowering::for_memrefs(pass, root)?;
        lowering.choose_word_buffers(pass.ir.op(root));
        lowering.run_partial(pass, root, &patterns)
    },
)
.options(&[KERNEL_MEMREF, MEMORY_SPACES, MEMREF_ACCESS]);

pub static PATTERNS: Patterns = &[
    Pattern::new(scf::For, lower_for),
    Pattern::new(scf::While, lower_while),
    Pattern::new(scf::If, lower_if),
    Pattern::new(scf::IndexSwitch, lower_switch),
    Pattern::new(scf::ExecuteRegion, lower_execute_region),
    Pattern::raw(scf::Parallel, |_, _, _| {
        Err("SPIR-V has no parallel loop; map it to threads, or use scf.for".into())
    }),
];

/// How the results of an op leave its construct: through function variables, as upstream has it, or else as the
/// arguments of the merge block.
struct Results {
    variables: Values,
    argument_types: Vec<Type>,
}

impl Results {
    fn of(cx: &mut Cx, op: Op) -> Converted<Self> {
        let mut results = Self {
            variables: Values::new(),
            argument_types: Vec::new(),
        };
        for result in cx.ir.op(op).results() {
            let ty = cx.convert_type(cx.ir.ty(result))?;
            if cx.target.options.optimized {
                results.argument_types.push(ty);
            } else {
                results.variables.push(spirv::variable(cx.ir, ty));
            }
        }
        Ok(results)
    }

    fn construct(&self, ir: &mut Ir, kind: OpKind) -> Construct {
        Construct::new(ir, kind, &self.argument_types)
    }

    /// Stores `values` in the variables, if there are any.
    fn store(&self, ir: &mut Ir, values: &[Value]) {
        for (&variable, &value) in self.variables.iter().zip(values) {
            spirv::store(ir, variable, value);
        }
    }

    /// Those of `values` that a branch to the merge block passes.
    fn passed<'a>(&self, values: &'a [Value]) -> &'a [Value] {
        &values[..self.argument_types.len()]
    }

    /// Replaces `op`. The last variable is loaded first, as upstream prints it.
    fn replace(&self, cx: &mut Cx, op: Op, construct: Construct) -> Converted {
        cx.ir.build_at(op);
        let last_first = self.variables.iter().rev();
        let mut values = Values::from_iter(last_first.map(|&it| spirv::load(cx.ir, it)));
        values.reverse();
        values.extend(cx.ir.op(construct.op).results());
        cx.replace(op, &values)
    }
}

/// Moves the block of one of the regions of `op` into `construct`.
fn adopt(cx: &mut Cx, construct: Construct, op: Op, region: usize) -> Block {
    let block = scf::body(cx.ir.op(op), region);
    cx.ir.move_block(
        block,
        cx.ir.op(construct.op).region(0),
        Some(construct.merge),
    );
    block
}

/// Erases the terminator of `block` and goes on building in its place. Returns its operands, converted.
fn reopen(cx: &mut Cx, block: Block) -> Converted<Values> {
    let last = cx.ir.last_op(block).ok_or("the block has no terminator")?;
    let loc = last.loc();
    let values = Values::from(last.operands());
    cx.ir.erase(last.id);
    cx.ir.set_position(Position::End(block));
    cx.ir.set_current_loc(loc);
    values
        .into_iter()
        .map(|value| cx.converted(value))
        .collect()
}

/// Makes region `region` of `op` an arm of `selection`.
fn arm(
    cx: &mut Cx,
    selection: Construct,
    op: Op,
    region: usize,
    results: &Results,
) -> Converted<Block> {
    let block = adopt(cx, selection, op, region);
    let yielded = reopen(cx, block)?;
    results.store(cx.ir, &yielded);
    cx.ir.set_current_loc(cx.ir.op(op).loc());
    spirv::branch(cx.ir, selection.merge, results.passed(&yielded));
    Ok(block)
}

fn lower_if(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let choice = IfOp::new(cx.ir.op(op)).with_operands(operands);
    let condition = choice.condition();
    let has_else = choice.else_block().is_some();
    let results = Results::of(cx, op)?;
    let selection = results.construct(cx.ir, spirv::Selection);
    let then = arm(cx, selection, op, 0, &results)?;
    let otherwise = if has_else {
        arm(cx, selection, op, 1, &results)?
    } else {
        selection.merge
    };
    cx.ir.set_position(Position::End(selection.entry));
    spirv::branch_conditional(cx.ir, condition, (then, &[]), (otherwise, &[]));
    results.replace(cx, op, selection)
}

fn lower_switch(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let switch = IndexSwitchOp::new(cx.ir.op(op)).with_operands(operands);
    let selector = switch.arg();
    let values = switch.cases().into_iter();
    let bits = cx.target.index_type().constant_bits();
    if let Some(value) = values
        .clone()
        .find(|&value| bits == 32 && i32::try_from(value).is_err())
    {
        return Err(
            format!("the case {value} does not fit a 32-bit index; set use-64bit-index").into(),
        );
    }
    let results = Results::of(cx, op)?;
    let selection = results.construct(cx.ir, spirv::Selection);
    let mut cases = Vec::new();
    for (index, value) in values.enumerate() {
        cases.push((
            spv_ir::truncate(value as u64, bits),
            arm(cx, selection, op, 1 + index, &results)?,
            &[][..],
        ));
    }
    let default = arm(cx, selection, op, 0, &results)?;
    cx.ir.set_position(Position::End(selection.entry));
    spirv::switch(cx.ir, selector, (default, &[]), &cases);
    results.replace(cx, op, selection)
}

fn lower_execute_region(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let ends_in_yield =
        |&block: &Block| cx.ir.last_op(block).is_some_and(|last| last.is(scf::Yield));
    let block = cx
        .ir
        .only_block(cx.ir.op(op).region(0))
        .filter(ends_in_yield);
    let block =
        block.ok_or_else(|| needs_legalization("its region has branches", "use scf ops"))?;
    cx.convert_types(Vec::from_iter(cx.ir.op(op).result_types()))?;
    let yielded = reopen(cx, block)?;
    cx.ir.inline_block(block, Position::Before(op), &[]);
    cx.ir.build_at(op);
    cx.replace(op, &yielded)
}

/// The bounds and the step of a loop, converted and extended.
struct Counting {
    lower: Value,
    upper: Value,
    step: Value,
    is_signed: bool,
    /// Whether `counter + step` may leave the counter's type, and so seem to be below `upper` again.
    may_wrap: bool,
    surely_runs: bool,
}

impl Counting {
    fn of(cx: &mut Cx, op: Op, operands: &[Value]) -> Self {
        let looped = ForOp::new(cx.ir.op(op));
        let source = cx.ir.ty(looped.step());
        let is_signed = !looped.is_unsigned();
        let promise = CounterPromise::of(*looped);
        let converted = looped.with_operands(operands);
        let values = [
            converted.lower_bound(),
            converted.upper_bound(),
            converted.step(),
        ];
        let values = values.map(|value| scalar::extend(cx, value, source, is_signed));
        let [lower, upper, step] = values.map(|value| {
            let constant = cx.ir.constant(value)?;
            if is_signed {
                constant.as_i64().map(i128::from)
            } else {
                constant.as_u64().map(i128::from)
            }
        });

        // A narrow counter that is held in a wider type has bits to spare.
        let held_bits = cx.ir.ty(values[0]).constant_bits();
        let greatest = |bits: u32| (1i128 << (bits - u32::from(is_signed))) - 1;
        let most = greatest(source.bits().unwrap_or(held_bits));
        let last = match (lower, upper, step) {
            (Some(lower), Some(upper), Some(step @ 1..)) => {
                upper - 1 - (upper - 1 - lower).rem_euclid(step)
            }
            _ => upper.unwrap_or(most) - 1,
        };
        let mut counting = Self {
            lower: values[0],
            upper: values[1],
            step: values[2],
            is_signed,
            may_wrap: promise != Some(CounterPromise::NeverWraps)
                && last + step.unwrap_or(most) > greatest(held_bits),
            surely_runs: lower.zip(upper).is_some_and(|(lower, upper)| lower < upper),
        };
        let is_natural = lower >= Some(0) || promise == Some(CounterPromise::NeverNegative);
        if counting.may_wrap && is_signed && is_natural {
            counting.use_sign_bit(cx.ir);
        }
        counting
    }

    /// A counter that is never negative can overflow into its sign bit, if it is compared as unsigned. That costs
    /// nothing within the loop.
    fn use_sign_bit(&mut self, ir: &mut Ir) {
        let ty = ir.ty(self.upper);
        let runs = create_or_fold(ir, spirv::SLessThan, &[self.lower, self.upper], Type::I1);
        self.upper = create_or_fold(ir, spirv::Select, &[runs, self.upper, self.lower], ty);
        self.is_signed = false;
        self.may_wrap = false;
    }

    fn goes_on(&self, ir: &mut Ir, counter: Value) -> Value {
        let less = if self.is_signed {
            spirv::SLessThan
        } else {
            spirv::ULessThan
        };
        ir.create(less, &[counter, self.upper], Type::I1)
    }

    /// counter + step, or the upper bound if that is nearer
    fn next(&self, ir: &mut Ir, counter: Value) -> Value {
        let ty = ir.ty(counter);
        let sum = ir.create(spirv::IAdd, &[counter, self.step], ty);
        if !self.may_wrap {
            return sum;
        }
        let left = ir.create(spirv::ISub, &[self.upper, counter], ty);
        let fits = ir.create(spirv::ULessThan, &[self.step, left], Type::I1);
        ir.create(spirv::Select, &[fits, sum, self.upper], ty)
    }
}

fn lower_for(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let source = ForOp::new(cx.ir.op(op));
    let loc = source.loc();
    let inits = source.with_operands(operands).inits();
    require!(
        cx.ir.ty(source.step()) != Type::I1,
        "SPIR-V cannot count in a boolean; use a wider counter"
    );
    let counting = Counting::of(cx, op, operands);
    let results = Results::of(cx, op)?;

    // A loop that does not run gives back its initial values.
    if !counting.surely_runs {
        results.store(cx.ir, inits);
    }

    let first = Values::from_iter([counting.lower].iter().chain(inits).copied());
    let looped = results.construct(cx.ir, spirv::Loop);
    let header = looped.add_block(cx.ir, &Vec::from_iter(cx.ir.types(&first)));
    let body = adopt(cx, looped, op, 0);
    let counter = cx.ir.args(header)[0];
    for (index, arg) in cx.ir.take_args(body).into_iter().enumerate() {
        cx.replace_value(arg, cx.ir.args(header)[index]);
    }
    cx.ir.set_position(Position::End(looped.entry));
    spirv::branch(cx.ir, header, &first);
    cx.ir.set_position(Position::End(header));
    let goes_on = counting.goes_on(cx.ir, counter);
    let carried = Values::from_slice(&cx.ir.args(header)[1..]);
    let exit = (looped.merge, results.passed(&carried));
    spirv::branch_conditional(cx.ir, goes_on, (body, &[]), exit);
    let mut next = reopen(cx, body)?;
    results.store(cx.ir, &next);
    cx.ir.set_current_loc(loc);
    next.insert(0, counting.next(cx.ir, counter));
    spirv::branch(cx.ir, header, &next);
    results.replace(cx, op, looped)
}

fn lower_while(cx: &mut Cx, op: Op, inits: &[Value]) -> Converted {
    let results = Results::of(cx, op)?;
    let looped = results.construct(cx.ir, spirv::Loop);
    let [header, body] = [0, 1].map(|region| adopt(cx, looped, op, region));
    cx.convert_region_args(cx.ir.op(looped.op).region(0))?;
    cx.ir.set_position(Position::End(looped.entry));
    spirv::branch(cx.ir, header, inits);
    let tested = reopen(cx, header)?;
    results.store(cx.ir, &tested[1..]);
    let exit = (looped.merge, results.passed(&tested[1..]));
    spirv::branch_conditional(cx.ir, tested[0], (body, &tested[1..]), exit);
    let next = reopen(cx, body)?;
    spirv::branch(cx.ir, header, &next);
    results.replace(cx, op, looped)
}
