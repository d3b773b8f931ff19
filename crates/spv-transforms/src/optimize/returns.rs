//! `--spirv-merge-returns`: gives each function that is called one return at the end of one block, as `--inline` needs.
//!
//! The body moves into a selection with one path, which a return leaves as a `break` would. Each construct in between
//! yields a flag and the value, and a test after it takes them one level further. A function that is `DontInline`,
//! or that is exported and so would stay beside its copies, is marked `no_inline` instead.

use rustc_hash::FxHashSet;
use spv_grammar::FunctionControl;
use spv_ir::{Attr, Ir, Op, OpRef, Position, Result, Traits, Type, Value, Values, Walk};
use spv_pass::{PassContext, PassDef};
use spv_spirv::{self as spirv, Construct, get_enum};

use super::control_flow::simplify;
use super::{functions, is_construct, is_exported, merge_of, with_results};

pub static PASS: PassDef = PassDef::new(
    "spirv-merge-returns",
    "Give each function that is called a single return",
    run,
)
.on(spirv::Module);

fn run(cx: &mut PassContext, module: Op) -> Result {
    let ir = &mut *cx.ir;
    let calls = ir.op(module).find_all(|op| op.is(spirv::FunctionCall));
    let callees = FxHashSet::from_iter(
        calls
            .into_iter()
            .map(|call| spirv::CallOp::new(ir.op(call)).callee().as_symbol()),
    );
    for function in functions(ir.op(module)) {
        let op = ir.op(function);
        if !callees.contains(&op.symbol_name()) {
            continue;
        }
        let is_hinted = get_enum(op, "function_control")
            .is_some_and(|control: FunctionControl| control.contains(FunctionControl::DONT_INLINE));
        if is_hinted || is_exported(op) {
            ir.set_attr(function, "no_inline", Attr::unit());
        } else {
            simplify(ir, function);
            merge_returns(ir, function);
        }
    }
    Ok(())
}

fn is_return(op: OpRef) -> bool {
    op.is(spirv::Return) || op.is(spirv::ReturnValue)
}

fn holds_return(op: OpRef) -> bool {
    !op.walk_within(&mut |inner| {
        if is_return(inner) {
            Walk::Stop
        } else {
            Walk::Descend
        }
    })
}

/// Whether a test can follow each construct that returns, which it cannot within a header or a continue block.
fn has_room(construct: OpRef) -> bool {
    let mut returning = construct
        .children()
        .filter(|&op| is_construct(op) && holds_return(op));
    returning.all(|inner| {
        let is_latch = construct.is(spirv::Loop)
            && inner.block().and_then(|block| inner.ir.next_block(block))
                == inner.ir.last_block(construct.region(0));
        let is_header = construct.is(spirv::Selection) && inner.block() == construct.entry(0);
        !is_latch && !is_header && has_room(inner)
    })
}

fn merge_returns(ir: &mut Ir, function: Op) -> Option<()> {
    let op = ir.op(function);
    let entry = ir.only_block(op.region(0))?;
    let (_, results) = spirv::signature(op);
    // Logical addressing cannot pass a pointer or an image through a phi.
    let is_data = |ty: &Type| ty.element_or_self().is_scalar() || spirv::is_composite(*ty);
    if !op.children().any(|op| is_construct(op) && holds_return(op))
        || !has_room(op)
        || !results.iter().all(is_data)
    {
        return None;
    }
    let ops = ir.op_ids(entry);
    ir.set_current_loc(ir.op(function).loc());
    ir.set_position(Position::End(entry));
    let wrapper = Construct::new(ir, spirv::Selection, results);
    create_return(ir, &Values::from_iter(ir.op(wrapper.op).results()));
    let body = wrapper.add_block(ir, &[]);
    for op in ops {
        ir.move_op(op, Position::End(body));
    }
    ir.at(Position::End(wrapper.entry), |ir| {
        spirv::branch(ir, body, &[])
    });
    lift_returns(ir, wrapper.op, results);
    redirect_returns(ir, wrapper.op, |_, returned| returned);
    simplify(ir, function);
    Some(())
}

fn create_return(ir: &mut Ir, returned: &[Value]) {
    let kind = if returned.is_empty() {
        spirv::Return
    } else {
        spirv::ReturnValue
    };
    ir.create_op(kind, returned, &[], &[]);
}

/// Makes each return directly in `construct` a jump to its merge block, with what `pass` makes of the returned values.
fn redirect_returns(ir: &mut Ir, construct: Op, pass: impl Fn(&mut Ir, Values) -> Values) {
    let Some(merge) = ir.last_block(ir.op(construct).region(0)) else {
        return;
    };
    for op in Vec::from_iter(
        ir.op(construct)
            .children()
            .filter(|&op| is_return(op))
            .map(|op| op.id),
    ) {
        ir.build_at(op);
        let passed = pass(ir, ir.op(op).operands().into());
        spirv::branch(ir, merge, &passed);
        ir.erase(op);
    }
}

/// Moves the returns within the constructs in `parent` out of them.
fn lift_returns(ir: &mut Ir, parent: Op, results: &[Type]) {
    let returning = Vec::from_iter(
        ir.op(parent)
            .children()
            .filter(|&op| is_construct(op) && holds_return(op))
            .map(|op| op.id),
    );
    for construct in returning.into_iter().rev() {
        lift_returns(ir, construct, results);
        lift_out_of(ir, construct, results);
    }
}

fn lift_out_of(ir: &mut Ir, construct: Op, results: &[Type]) -> Option<()> {
    let op = ir.op(construct);
    let merge = ir.last_block(op.region(0))?;
    let own_results = op.results().len();
    let mut yielded = Values::from(merge_of(op)?.operands());
    let branches = Vec::from_iter(
        op.children()
            .filter(|op| op.has(Traits::TERMINATOR) && op.successors().contains(&merge))
            .map(|op| op.id),
    );
    let block = op.block()?;
    ir.build_at(construct);
    let loc = ir.current_loc();

    // The new edges miss what the old ones pass by, so all that is yielded becomes an argument of the merge block.
    let mut added = Values::new();
    for value in &mut yielded {
        if ir.value_block(*value) != Some(merge) && ir.is_defined_within(*value, construct) {
            added.push(*value);
            *value = ir.add_arg(merge, ir.ty(*value), loc);
        }
    }
    let undefined = |ir: &mut Ir, types: &[Type]| -> Values {
        types
            .iter()
            .map(|&ty| ir.create(spirv::Undef, &[], ty))
            .collect()
    };
    let types = Vec::from_iter(ir.types(ir.args(merge)));
    let mut on_return = undefined(ir, &types);
    on_return.push(spirv::constant(ir, Attr::bool(true), Type::I1));
    added.push(spirv::constant(ir, Attr::bool(false), Type::I1));
    added.extend(undefined(ir, results));
    for &ty in [Type::I1].iter().chain(results) {
        yielded.push(ir.add_arg(merge, ty, loc));
    }
    for branch in branches {
        ir.edit_edges(branch, |_, _, target, passed| {
            if *target == merge {
                passed.extend_from_slice(&added);
            }
        });
    }
    redirect_returns(ir, construct, |_, returned| {
        on_return.iter().copied().chain(returned).collect()
    });

    let new = with_results(ir, construct, &yielded);
    let values = Values::from_iter(ir.op(new).results());
    ir.replace_op(construct, &values[..own_results]);
    let rest = ir.split_block(ir.op(new).next()?.id);
    let exit = ir.new_block();
    ir.move_block(exit, ir.block_region(block)?, Some(rest));
    ir.at(Position::End(exit), |ir| {
        create_return(ir, &values[own_results + 1..])
    });
    ir.at(Position::End(block), |ir| {
        spirv::branch_conditional(ir, values[own_results], (exit, &[]), (rest, &[]))
    });
    Some(())
}
