//! Replaces buffers that alias one binding by one of them, for APIs that allow a single type per binding.
//!
//! Each must be a struct of one runtime array of numbers or vectors. The one with the smallest vectors stays, or
//! without vectors the one with the smallest numbers.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spv_grammar::MemoryAccess;
use spv_ir::{Attr, Ir, Op, OpRef, Result, Type, Value, Values};
use spv_pass::{PassContext, PassDef};
use spv_spirv::{self as spirv, EnumAttr, RuntimeArrayType, StructType};

use crate::illegal;
use crate::interface::redirect_symbols;

pub static UNIFY_ALIASED: PassDef = PassDef::new(
    "spirv-unify-aliased-resource",
    "Reach buffers that share a binding through one variable",
    run,
)
.on(spirv::Module);

fn run(cx: &mut PassContext, module: Op) -> Result {
    let ir = &mut *cx.ir;
    let mut bindings = BTreeMap::<_, Vec<Op>>::new();
    for global in ir
        .op(module)
        .children()
        .filter(|op| op.is(spirv::GlobalVariable) && op.attr("aliased").is_some())
    {
        if let [Some(set), Some(binding)] =
            ["descriptor_set", "binding"].map(|name| global.attr(name)?.as_u64())
        {
            bindings.entry((set, binding)).or_default().push(global.id);
        }
    }
    let mut names = FxHashMap::default();
    let mut types = FxHashMap::default();
    for globals in bindings.into_values() {
        let Some(kept) = choose(ir, &globals) else {
            continue;
        };
        let name = ir.op(kept).required("sym_name");
        let ty = spirv::global_type(ir.op(kept));
        types.insert(Attr::symbol_ref(name), ty);
        ir.remove_attr(kept, "aliased");
        for other in globals.into_iter().filter(|&global| global != kept) {
            names.insert(ir.op(other).required("sym_name"), name);
            ir.erase(other);
        }
    }
    redirect_symbols(ir, module, &names);
    for address in ir.op(module).find_all(|op| op.is(spirv::AddressOf)) {
        let pointer = ir.op(address).result(0);
        if let Some(&ty) = types
            .get(&spirv::AddressOfOp::new(ir.op(address)).variable())
            .filter(|&&ty| ty != ir.ty(pointer))
        {
            redirect_address(ir, pointer, ty)?;
        }
    }
    Ok(())
}

/// The element of a pointer to a struct of one runtime array, if it is made of numbers.
fn buffer_element(pointer: Type) -> Option<Type> {
    let [member] = spirv::pointee(pointer)?.get::<StructType>()?.members() else {
        return None;
    };
    let element = member.ty.get::<RuntimeArrayType>()?.element;
    let is_plain =
        member.offset.unwrap_or(0) == 0 && (spirv::is_scalar(element) || spirv::is_vector(element));
    (is_plain && spirv::size_in_bytes(element).is_some()).then_some(element)
}

fn size(ty: Type) -> u64 {
    spirv::size_in_bytes(ty).unwrap_or(1)
}

/// The variable through which all of `globals` can be reached.
fn choose(ir: &Ir, globals: &[Op]) -> Option<Op> {
    if let [only] = *globals {
        return Some(only);
    }
    let pointers = Vec::from_iter(
        globals
            .iter()
            .map(|&global| spirv::global_type(ir.op(global))),
    );
    let elements: Vec<_> = pointers
        .iter()
        .copied()
        .map(buffer_element)
        .collect::<Option<_>>()?;
    let (index, kept) = elements
        .iter()
        .enumerate()
        .min_by_key(|&(_, &ty)| (!ty.is_vector(), size(ty)))?;
    let fits = |ty: &Type| {
        ty.shape() != Some(&[3]) && size(ty.element_or_self()) >= size(kept.element_or_self())
    };
    let same_storage = pointers
        .iter()
        .all(|&ty| spirv::storage_class(ty) == spirv::storage_class(pointers[0]));
    (same_storage && elements.iter().all(fits)).then_some(globals[index])
}

fn users(ir: &Ir, value: Value) -> Vec<Op> {
    ir.users(value).map(|user| user.id).collect()
}

fn redirect_address(ir: &mut Ir, pointer: Value, ty: Type) -> Result {
    let Some((old, new)) = buffer_element(ir.ty(pointer)).zip(buffer_element(ty)) else {
        return Ok(());
    };
    ir.set_type(pointer, ty);
    for chain in users(ir, pointer) {
        ir.build_at(chain);
        let operands = ir
            .op(chain)
            .is(spirv::AccessChain)
            .then(|| chain_operands(ir, chain, old, new))
            .flatten();
        let target = operands
            .as_ref()
            .and_then(|operands| spirv::chain_pointer(ir, ty, &operands[1..]).ok());
        let Some((operands, target)) = operands.zip(target) else {
            let reason = format!(
                "a buffer of '{old}' can become one of '{new}' only where whole elements are accessed"
            );
            return Err(illegal(ir.op(chain), reason));
        };
        let result = ir.op(chain).result(0);
        let target = Type::of(target);
        ir.set_operands(chain, &operands);
        if ir.ty(result) != target {
            ir.set_type(result, target);
            users(ir, result)
                .into_iter()
                .try_for_each(|access| convert_access(ir, access, &operands))?;
        }
    }
    Ok(())
}

/// The operands with which `chain` reaches the start of the same data, in a buffer of `new` instead of `old`.
fn chain_operands(ir: &mut Ir, chain: Op, old: Type, new: Type) -> Option<Values> {
    let mut operands = Values::from_slice(ir.op(chain).operands());
    if old.shape() == new.shape() && size(old) == size(new) {
        return Some(operands);
    }
    let [_, _, index] = operands[..] else {
        return None;
    };
    let ty = ir.ty(index);
    let scale = |ir: &mut Ir, index, factor: u64| {
        let factor = spirv::constant_int(ir, ty, factor as i64);
        ir.create(spirv::IMul, &[index, factor], ty)
    };
    if old.is_vector() == new.is_vector() {
        operands[2] = scale(ir, index, size(old) / size(new));
    } else if size(new) >= size(old) {
        let per_vector = size(new) / size(old);
        let lanes = size(old) / size(new.element_or_self());
        let divisor = spirv::constant_int(ir, ty, per_vector as i64);
        operands[2] = ir.create(spirv::SDiv, &[index, divisor], ty);
        let within = ir.create(spirv::SMod, &[index, divisor], ty);
        operands.push(if per_vector > 1 && lanes > 1 {
            scale(ir, within, lanes)
        } else {
            within
        });
    } else {
        return None;
    }
    Some(operands)
}

fn bitcast(ir: &mut Ir, value: Value, ty: Type) -> Value {
    if ir.ty(value) == ty {
        value
    } else {
        ir.create(spirv::Bitcast, &[value], ty)
    }
}

fn stored_type(access: OpRef) -> Type {
    spirv::pointee(access.operand_type(0)).unwrap_or(Type::NONE)
}

/// Mends an op whose pointer, made by a chain with the operands `chain`, now points to another type.
fn convert_access(ir: &mut Ir, access: Op, chain: &[Value]) -> Result {
    ir.build_at(access);
    let op = ir.op(access);
    let is_plain = |ty| spirv::is_scalar(ty) || spirv::is_vector(ty);
    if op.is(spirv::Store)
        && is_plain(op.operand_type(1))
        && size(op.operand_type(1)) == size(stored_type(op))
    {
        let value = op.operand(1);
        let ty = stored_type(op);
        let value = bitcast(ir, value, ty);
        ir.set_operand(access, 1, value);
    } else if op.is(spirv::Load)
        && is_plain(op.result_type(0))
        && size(op.result_type(0)) <= 4 * size(stored_type(op))
    {
        let value = load_in_pieces(ir, access, chain);
        ir.replace_op(access, &[value]);
    } else {
        return Err(illegal(
            op,
            "through the unified buffer, only a load of up to four elements or a store of one works",
        ));
    }
    Ok(())
}

fn load_in_pieces(ir: &mut Ir, load: Op, chain: &[Value]) -> Value {
    let op = ir.op(load);
    let first = op.operand(0);
    let wanted = op.result_type(0);
    let piece = stored_type(op);
    // The alignment of the whole says nothing of a later piece.
    let flags = spirv::get_enum(op, "memory_access")
        .map(|flags: MemoryAccess| flags - MemoryAccess::ALIGNED);
    let load_piece = |ir: &mut Ir, pointer| {
        let load = ir.create_op(spirv::Load, &[pointer], &[piece], &[]);
        ir.update_attr(
            load,
            "memory_access",
            flags.filter(|flags| !flags.is_empty()).map(EnumAttr::attr),
        );
        ir.op(load).result(0)
    };
    let count = size(wanted) / size(piece);
    let mut pieces = vec![load_piece(ir, first)];
    if count == 1 {
        return bitcast(ir, pieces[0], wanted);
    }
    let (mut chain, last) = (Values::from_slice(chain), chain.len() - 1);
    let index_type = ir.ty(chain[last]);
    let one = spirv::one(ir, index_type);
    for _ in 1..count {
        chain[last] = ir.create(spirv::IAdd, &[chain[last], one], index_type);
        let pointer = ir.create(spirv::AccessChain, &chain, ir.ty(first));
        pieces.push(load_piece(ir, pointer));
    }
    // Pieces are joined as parts of the wanted vector if each holds whole lanes of it, and as they are otherwise.
    let repeat = |element, lanes| {
        if lanes == 1 {
            element
        } else {
            Type::vector(&[lanes as i64], element)
        }
    };
    let lane = if size(piece) >= size(wanted.element_or_self()) {
        wanted
    } else {
        piece
    }
    .element_or_self();
    for value in &mut pieces {
        *value = bitcast(ir, *value, repeat(lane, size(piece) / size(lane)));
    }
    let joined = ir.create(
        spirv::CompositeConstruct,
        &pieces,
        repeat(lane, size(wanted) / size(lane)),
    );
    bitcast(ir, joined, wanted)
}
