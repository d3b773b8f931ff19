//! The arguments that a Vulkan kernel gets after its own: a buffer for what it prints, and its place in a large grid.

use rustc_hash::FxHashMap;
use spv_ir::{Attr, DYNAMIC, Ir, Op, OpRef, Type, Value};
use spv_legalize::Code;
use spv_reflect::{EntryPoint, Message, Role};
use spv_source::gpu::{self, CoordinateOp, FuncOp, PrintfOp};
use spv_source::{arith, func, memref};

/// The attribute of a kernel that lists each [`Message`], as its format and then its arguments' types.
pub(super) const MESSAGES: &str = "spv_opt.messages";
/// The attribute of a kernel that takes its place in the grid.
pub(super) const LARGE_GRID: &str = "spv_opt.large_grid";

/// Adds what `kernel` needs, and has its ops use that.
pub(super) fn add_arguments(ir: &mut Ir, kernel: Op, allows_large_grids: bool) {
    let prints = ir.op(kernel).find_all(|op| op.is(gpu::Printf));
    if !prints.is_empty() {
        let buffer = add_argument(ir, kernel, Type::memref(&[DYNAMIC], Type::I32, None, None));
        let mut numbers = FxHashMap::default();
        let mut messages = Vec::new();
        for print in prints {
            let message = describe(ir.op(print));
            let number = *numbers.entry(message).or_insert_with(|| {
                messages.push(message);
                messages.len() as i64
            });
            ir.build_at(print);
            write_record(&Code::new(ir), print, number, buffer);
            ir.erase(print);
        }
        ir.set_attr(kernel, MESSAGES, Attr::array(&messages));
    }
    if allows_large_grids {
        let triple = Type::vector(&[3], Type::INDEX);
        let first_block = add_argument(ir, kernel, triple);
        let grid = add_argument(ir, kernel, triple);
        shift_grid(&Code::new(ir), kernel, first_block, grid);
        ir.set_attr(kernel, LARGE_GRID, Attr::unit());
    }
}

/// Gives the last arguments of `entry` their roles, by the record of its kernel.
pub(super) fn assign_roles(entry: &mut EntryPoint, record: Attr) {
    let mut roles = Vec::new();
    if let Some(messages) = record.entry(MESSAGES).and_then(Attr::as_array) {
        roles.push(Role::Messages);
        entry.messages = messages
            .iter()
            .filter_map(|&message| read_message(message))
            .collect();
    }
    if record.entry(LARGE_GRID).is_some() {
        roles.extend([Role::FirstBlock, Role::GridSize]);
    }
    for (argument, role) in entry
        .arguments
        .iter_mut()
        .rev()
        .zip(roles.into_iter().rev())
    {
        argument.role = Some(role);
    }
}

/// A new argument, which goes before the attributions.
fn add_argument(ir: &mut Ir, kernel: Op, ty: Type) -> Value {
    let inputs = func::signature(ir.op(kernel)).0;
    let body = FuncOp::new(ir.op(kernel)).body();
    let loc = ir.op(kernel).loc();
    let attributions = ir.args(body)[inputs.len()..].to_vec();
    let new = ir.add_arg(body, ty, loc);
    for &old in &attributions {
        let moved = ir.add_arg(body, ir.ty(old), ir.value_loc(old));
        ir.replace_uses(old, moved);
    }
    ir.retain_args(body, |index| {
        !(inputs.len()..inputs.len() + attributions.len()).contains(&index)
    });
    let signature = Type::function(&[inputs, &[ty]].concat(), &[]);
    ir.set_attr(kernel, "function_type", Attr::from_type(signature));
    new
}

/// The type in which a promoted argument of `gpu.printf` is recorded.
fn recorded_type(ty: Type) -> Type {
    if ty == Type::INDEX { Type::I32 } else { ty }
}

fn describe(print: OpRef) -> Attr {
    let format = Attr::string(&String::from_utf8_lossy(PrintfOp::new(print).format()));
    let types = print
        .operand_types()
        .map(recorded_type)
        .map(Attr::from_type);
    Attr::array(&Vec::from_iter([format].into_iter().chain(types)))
}

fn read_message(message: Attr) -> Option<Message> {
    let (format, types) = message.as_array()?.split_first()?;
    let scalar = |ty: &Attr| ty.as_type()?.to_string().parse().ok();
    Some(Message {
        format: format.as_str()?.into(),
        arguments: types.iter().map(scalar).collect::<Option<_>>()?,
    })
}

/// Claims words of `buffer` by adding to its first, and fills them if they are there.
fn write_record(c: &Code, print: Op, number: i64, buffer: Value) {
    let mut words = vec![c.int(Type::I32, number)];
    let args = c.ir().op(print).operands().to_vec();
    for arg in args {
        let arg = c.cast(arith::IndexCast, arg, recorded_type(c.ty(arg)));
        words.extend(spv_legalize::regroup_bits(c, &[arg], Type::I32));
    }
    let length = words.len() as i64;
    let operands = [c.int(Type::I32, length), buffer, c.index(0)];
    let kind = [("kind", memref::AtomicKind::AddI.attr())];
    let claimed = c
        .edit()
        .create_with(memref::AtomicRmw, &operands, Type::I32, &kind);
    let before = c.resize(claimed, Type::INDEX);
    let size = c.create(memref::Dim, &[buffer, c.index(0)], Type::INDEX);
    let fits = c.and(c.below(before, size), c.below(c.add(before, length), size));
    c.when(fits, || {
        for (offset, &word) in (1i64..).zip(&words) {
            c.store(word, buffer, &[c.add(before, offset)]);
        }
    });
}

/// Has `kernel` see the whole `grid`, of which one dispatch runs the blocks from `first_block` on.
fn shift_grid(c: &Code, kernel: Op, first_block: Value, grid: Value) {
    let block = FuncOp::new(c.ir().op(kernel))
        .block_size()
        .unwrap_or_default();
    let is_question = |op: OpRef| [gpu::BlockId, gpu::GlobalId, gpu::GridDim].contains(&op.kind());
    let questions = c.ir().op(kernel).find_all(is_question);
    for op in questions {
        let kind = c.ir().op(op).kind();
        let dimension = CoordinateOp::new(c.ir().op(op)).dimension();
        let axis = dimension as usize;
        c.edit().build_at(op);
        let answer = if kind == gpu::GridDim {
            c.split_lanes(grid)[axis]
        } else {
            let own = gpu::coordinate(&mut c.edit(), kind, dimension);
            let scale = if kind == gpu::GlobalId {
                block[axis]
            } else {
                1
            };
            c.add(own, c.mul(c.split_lanes(first_block)[axis], scale))
        };
        c.edit().replace_op(op, &[answer]);
    }
}
