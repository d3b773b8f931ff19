//! Gives the structs in buffers their offsets and strides.

use rustc_hash::FxHashMap;
use spv_ir::{Attr, Ir, Op, Result, Type, Value};
use spv_pass::{PassContext, PassDef};
use spv_spirv::{self as spirv, ArrayType, PointerType, RuntimeArrayType, StructType};

use crate::illegal;

pub static DECORATE_LAYOUT: PassDef = PassDef::new(
    "decorate-spirv-composite-type-layout",
    "Lay out the structs of buffers by Vulkan's rules",
    run,
);

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    let mut laid_out = FxHashMap::default();
    let lacking = ir
        .op(root)
        .find_all(|op| op.is(spirv::GlobalVariable) && spirv::lacks_layout(spirv::global_type(op)));
    for global in lacking {
        let op = ir.op(global);
        let old = spirv::global_type(ir.op(global));
        let new = with_layout(old).ok_or_else(|| {
            let pointee = spirv::pointee(old).unwrap_or(old);
            op.plain_error(format!("failed to decorate (unsuported pointee type: '{pointee}')")).and(illegal(
                op,
                "pointers, images, identified structs and what follows a runtime array need offsets written by hand",
            ))
        })?;
        ir.set_attr(global, "type", Attr::from_type(new));
        laid_out.insert(old, new);
    }
    for address in ir.op(root).find_all(|op| op.is(spirv::AddressOf)) {
        let pointer = ir.op(address).result(0);
        if let Some(&ty) = laid_out.get(&ir.ty(pointer)) {
            ir.set_type(pointer, ty);
            retype_users(ir, pointer)?;
        }
    }
    Ok(())
}

/// Whether every struct in `ty` has its offsets, and every array its stride.
fn is_laid_out(ty: Type) -> bool {
    if let Some(fields) = ty.get::<StructType>() {
        return fields
            .members()
            .iter()
            .all(|member| member.offset.is_some() && is_laid_out(member.ty));
    }
    let array = ty
        .get::<ArrayType>()
        .map(|array| (array.stride, array.element));
    let array = array.or_else(|| {
        ty.get::<RuntimeArrayType>()
            .map(|array| (array.stride, array.element))
    });
    array.is_none_or(|(stride, element)| stride != 0 && is_laid_out(element))
}

/// The pointer type `ty`, with a layout if it points to a struct in a buffer. A complete one is kept as it is.
pub fn with_layout(ty: Type) -> Option<Type> {
    let &PointerType {
        pointee, storage, ..
    } = ty.get()?;
    if !spirv::needs_explicit_layout(storage) || !pointee.is::<StructType>() || is_laid_out(pointee)
    {
        return Some(ty);
    }
    Some(spirv::pointer_type(
        spirv::vulkan_layout(pointee)?.ty,
        storage,
    ))
}

/// Carries the new type of `pointer` through the access chains that start from it.
/// Nothing else may use an aggregate whose type changed, since a logical pointer cannot be cast.
pub fn retype_users(ir: &mut Ir, pointer: Value) -> Result {
    let mut changed = vec![pointer];
    while let Some(pointer) = changed.pop() {
        for user in Vec::from_iter(ir.users(pointer).map(|user| user.id)) {
            let op = ir.op(user);
            let is_chain = [
                spirv::AccessChain,
                spirv::PtrAccessChain,
                spirv::InBoundsPtrAccessChain,
            ]
            .contains(&op.kind());
            let indices = is_chain.then(|| &op.operands()[op.kind().operands.len() - 1..]);
            let Some(Ok(target)) =
                indices.map(|indices| spirv::chain_pointer(ir, ir.ty(pointer), indices))
            else {
                let ty = spirv::pointee(ir.ty(pointer)).unwrap_or(Type::NONE);
                return Err(illegal(
                    op,
                    format!("it uses a whole aggregate that has no layout; declare it as '{ty}'"),
                ));
            };
            let result = op.result(0);
            let ty = Type::of(target);
            if ir.ty(result) != ty {
                ir.set_type(result, ty);
                changed.push(result);
            }
        }
    }
    Ok(())
}
