//! `--spirv-localize-variables` and `--spirv-split-variables`, which bring variables into the form that `--mem2reg` takes.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_grammar::StorageClass;
use spv_ir::{Attr, Ir, Op, OpRef, Result, Type, Value, Values};
use spv_pass::{PassContext, PassDef};
use spv_spirv::{self as spirv, AccessOp, ArrayType, ChainOp, StructType, VariableOp};

use super::functions;
use super::globals::{is_private_variable, unlist};
use super::pointers::{is_chain, plain_access};

pub static LOCALIZE: PassDef = PassDef::new(
    "spirv-localize-variables",
    "Move each Private variable that one entry point uses into that function",
    localize,
)
.on(spirv::Module);

pub static SPLIT: PassDef = PassDef::new(
    "spirv-split-variables",
    "Replace local composites by a variable for each member",
    split,
)
.on(spirv::Module);

/// A larger composite stays one value, since copying it whole would take an op for each member.
const MAX_MEMBERS: u32 = 100;

/// Whether `pointer` is only loaded from and stored to, directly or through the access chains that `accepts` takes.
fn is_only_accessed(ir: &Ir, pointer: Value, accepts: &impl Fn(OpRef) -> bool) -> bool {
    ir.uses(pointer).all(|used| {
        let user = ir.op(used.op);
        used.index == 0
            && (plain_access(user).is_some()
                || is_chain(user) && accepts(user) && is_only_accessed(ir, user.result(0), accepts))
    })
}

fn localize(cx: &mut PassContext, module: Op) -> Result {
    let ir = &mut *cx.ir;
    let mut users = FxHashMap::<Attr, Vec<Op>>::default();
    let mut entries = FxHashSet::default();
    ir.op(module).walk_within(&mut |op| {
        if op.is(spirv::EntryPoint) {
            entries.insert(spirv::EntryOp::new(op).function().as_symbol());
        } else {
            op.symbol_references(|reference| users.entry(reference).or_default().push(op.id));
        }
        spv_ir::Walk::Descend
    });
    let mut moved = FxHashSet::default();
    for global in Vec::from_iter(
        ir.op(module)
            .children()
            .filter(|&op| is_private_variable(op))
            .map(|op| op.id),
    ) {
        let name = ir.op(global).required("sym_name");
        let Some(users) = users.get(&Attr::symbol_ref(name)) else {
            continue;
        };
        let home = |user: Op| {
            ir.op(user)
                .enclosing(spv_ir::Traits::FUNCTION)
                .map(|function| function.id)
        };
        // An entry point runs once, so its own variables last as long as Private ones.
        let Some(function) =
            home(users[0]).filter(|&function| entries.contains(&ir.op(function).symbol_name()))
        else {
            continue;
        };
        let is_local = |&user: &Op| {
            ir.op(user).is(spirv::AddressOf)
                && home(user) == Some(function)
                && is_only_accessed(ir, ir.op(user).result(0), &|_| true)
        };
        if users.iter().all(is_local) && move_into(ir, global, function, users).is_some() {
            moved.insert(name);
        }
    }
    unlist(ir, module, &moved);
    Ok(())
}

fn move_into(ir: &mut Ir, global: Op, function: Op, addresses: &[Op]) -> Option<()> {
    let op = ir.op(global);
    let held = spirv::data_type(op)?;
    let initial = op.attr(spirv::INITIAL_VALUE);
    let is_decorated = op.attrs().iter().any(|(name, _)| {
        !name.contains('.')
            && ![
                "sym_name",
                "type",
                "relaxed_precision",
                spirv::INITIAL_VALUE,
            ]
            .contains(name)
    });
    let innermost = std::iter::successors(Some(held), |&ty| {
        spirv::array_parts(ty).map(|parts| parts.0)
    })
    .last()?;
    if is_decorated || innermost.is::<spirv::PointerType>() || innermost.is::<spirv::HandleType>() {
        return None;
    }
    let entry = ir.op(function).entry(0)?;
    ir.build_at(global);
    ir.set_position(ir.start_of(entry));
    let initial = initial.map(|value| spirv::constant(ir, value, held));
    let variable = spirv::variable(ir, held);
    ir.set_operands(ir.def(variable)?.id, initial.as_slice());
    for &address in addresses {
        ir.replace_op(address, &[variable]);
    }
    let mut pointers = vec![variable];
    while let Some(pointer) = pointers.pop() {
        ir.set_type(
            pointer,
            spirv::pointer_type(spirv::pointee(ir.ty(pointer))?, StorageClass::Function),
        );
        pointers.extend(
            ir.users(pointer)
                .filter(|&user| is_chain(user))
                .map(|chain| chain.result(0)),
        );
    }
    ir.erase(global);
    Some(())
}

fn split(cx: &mut PassContext, module: Op) -> Result {
    let ir = &mut *cx.ir;
    for function in functions(ir.op(module)) {
        let mut pending = ir
            .op(function)
            .find_all(|op| op.is(spirv::Variable) && op.attr("volatile").is_none());
        while let Some(variable) = pending.pop() {
            let pointer = ir.op(variable).result(0);
            if !ir.users(pointer).any(is_chain) {
                continue;
            }
            if let Some(members) = split_members(ir, variable) {
                pending.extend(members);
            } else if is_only_accessed(ir, pointer, &|chain| constant_path(chain).is_some()) {
                access_whole(ir, pointer, pointer, &[]);
            } else {
                start_as_constant(ir, variable, function);
            }
        }
    }
    Ok(())
}

/// The indices of an access chain, if all are constant and within bounds.
fn constant_path(chain: OpRef) -> Option<Vec<i32>> {
    let chain = ChainOp::new(chain);
    let mut ty = spirv::pointee(chain.ir.ty(chain.base()))?;
    let step = |&index: &Value| {
        let index = member_index(chain.ir, ty, index)?;
        ty = spirv::member_type(ty, index)?;
        Some(index as i32)
    };
    chain.indices().iter().map(step).collect()
}

fn member_index(ir: &Ir, ty: Type, index: Value) -> Option<usize> {
    let index = ir.constant_int(index)?;
    (0..spirv::member_count(ty)?.into())
        .contains(&index)
        .then_some(index as usize)
}

/// Gives each member of a struct or an array a variable, if no index into it varies. Returns those.
fn split_members(ir: &mut Ir, variable: Op) -> Option<Vec<Op>> {
    let pointer = ir.op(variable).result(0);
    let ty = spirv::pointee(ir.ty(pointer))?;
    let count = spirv::member_count(ty)
        .filter(|&count| count <= MAX_MEMBERS && (ty.is::<StructType>() || ty.is::<ArrayType>()))?;
    let types: Vec<Type> = (0..count as usize)
        .map(|index| spirv::member_type(ty, index))
        .collect::<Option<_>>()?;
    let can_split = |used: spv_ir::Use| {
        let user = ir.op(used.op);
        let first =
            ChainOp::of(user).and_then(|chain| member_index(ir, ty, *chain.indices().first()?));
        // A kernel may step from one member to the next.
        used.index == 0
            && (plain_access(user).is_some()
                || first.is_some() && is_only_accessed(ir, user.result(0), &|_| true))
    };
    let is_pointer = |ty: &Type| {
        spirv::array_parts(*ty)
            .map_or(*ty, |parts| parts.0)
            .is::<spirv::PointerType>()
    };
    if !ir.uses(pointer).all(can_split) {
        return None;
    }
    ir.build_at(variable);
    let members: Values = types.iter().map(|&ty| spirv::variable(ir, ty)).collect();
    for (&member, ty) in members.iter().zip(&types) {
        if is_pointer(ty) && spirv::aliasing_decorations(ir.ty(member)).is_some() {
            ir.set_attr(ir.def(member)?.id, "aliased_pointer", Attr::unit());
        }
    }
    let store_members = |ir: &mut Ir, whole: Value| {
        for (index, (&member, &ty)) in members.iter().zip(&types).enumerate() {
            let part = ir.create_with(
                spirv::CompositeExtract,
                &[whole],
                ty,
                &[spirv::member_path(index as i32)],
            );
            spirv::store(ir, member, part);
        }
    };
    if let Some(initial) = VariableOp::new(ir.op(variable)).initializer() {
        store_members(ir, initial);
    }
    for user in Vec::from_iter(ir.users(pointer).map(|user| user.id)) {
        ir.build_at(user);
        let op = ir.op(user);
        if let Some(chain) = ChainOp::of(op) {
            let (&first, rest) = chain.indices().split_first()?;
            let member = members[member_index(ir, ty, first)?];
            match rest {
                [] => ir.replace_op(user, &[member]),
                _ => ir.set_operands(user, &[&[member], rest].concat()),
            }
        } else if op.is(spirv::Store) {
            let whole = AccessOp::new(op).value();
            store_members(ir, whole);
            ir.erase(user);
        } else {
            let parts: Values = members
                .iter()
                .map(|&member| spirv::load(ir, member))
                .collect();
            ir.replace_with_new(user, spirv::CompositeConstruct, &parts, &[]);
        }
    }
    ir.erase(variable);
    members
        .iter()
        .map(|&member| Some(ir.def(member)?.id))
        .collect()
}

/// Turns the loads and stores of `pointer`, which is the part `path` of `variable`, into those of the whole.
fn access_whole(ir: &mut Ir, variable: Value, pointer: Value, path: &[i32]) {
    let indices = [(
        "indices",
        Attr::array(&Vec::from_iter(path.iter().copied().map(Attr::i32))),
    )];
    for user in Vec::from_iter(ir.users(pointer).map(|user| user.id)) {
        let op = ir.op(user);
        if is_chain(op) {
            let longer = [path, &constant_path(op).unwrap_or_default()].concat();
            access_whole(ir, variable, op.result(0), &longer);
            ir.erase(user);
        } else if !path.is_empty() {
            let stored = op.is(spirv::Store).then(|| AccessOp::new(op).value());
            let decorations = op.discardable_attrs();
            ir.build_at(user);
            let whole = spirv::load(ir, variable);
            let Some(stored) = stored else {
                ir.replace_with_new(
                    user,
                    spirv::CompositeExtract,
                    &[whole],
                    &[&indices, decorations].concat(),
                );
                continue;
            };
            let changed = ir.create_with(
                spirv::CompositeInsert,
                &[stored, whole],
                ir.ty(whole),
                &indices,
            );
            spirv::store(ir, variable, changed);
            ir.erase(user);
        }
    }
}

/// A table whose one store writes a constant can start as that constant.
fn start_as_constant(ir: &mut Ir, variable: Op, function: Op) -> Option<()> {
    fn is_only_read(ir: &Ir, user: OpRef) -> bool {
        user.is(spirv::Load)
            || is_chain(user) && ir.users(user.result(0)).all(|user| is_only_read(ir, user))
    }
    let pointer = ir.op(variable).result(0);
    let [store] = Vec::from_iter(ir.users(pointer).filter(|&user| !is_only_read(ir, user)))[..]
    else {
        return None;
    };
    let store = AccessOp::of(store).filter(|store| store.pointer() == pointer)?;
    if VariableOp::new(ir.op(variable)).initializer().is_some() {
        return None;
    }
    let value = ir.constant(store.value())?;
    let ty = ir.ty(store.value());
    ir.erase(store.id);
    ir.set_position(ir.start_of(ir.op(function).entry(0)?));
    let initial = spirv::constant(ir, value, ty);
    ir.move_op(variable, ir.after_value(initial));
    ir.set_operands(variable, &[initial]);
    Some(())
}
