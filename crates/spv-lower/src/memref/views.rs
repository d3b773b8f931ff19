//! Views of buffers. A view has no pointer of its own: an access through it indexes the buffer underneath.

use smallvec::SmallVec;
use spv_grammar::{Capability, StorageClass};
use spv_ir::{Attr, DYNAMIC, Ir, Op, OpRef, Type, Value};
use spv_legalize::{Code, Layout, UNKNOWN};
use spv_pass::conversion::Converted;
use spv_pass::require;
use spv_source::memref::{self, Slice};
use spv_source::mixed::Mixed;
use spv_spirv as spirv;

use super::access::{accessed_operand, contents, stored_bits, unit_of};
use super::{compute, compute_with};
use crate::Cx;

/// The longest chain of views that is followed.
const MAX_VIEWS: usize = 256;

#[inline]
fn is_view(op: OpRef) -> bool {
    use memref::*;
    [
        SubView,
        Cast,
        ReinterpretCast,
        CollapseShape,
        ExpandShape,
        Transpose,
        AssumeAlignment,
    ]
    .contains(&op.kind())
}

/// The views that `memref` is made through, the last first.
#[inline]
fn views(ir: &Ir, memref: Value) -> impl Iterator<Item = OpRef<'_>> {
    let view = |value| {
        ir.def(value)
            .filter(|&op| is_view(op) && op.operand_type(0).rank().is_some())
    };
    std::iter::successors(view(memref), move |op| view(op.operand(0))).take(MAX_VIEWS)
}

/// The memref that `memref` is a view of, or itself.
#[inline]
pub(super) fn root(ir: &Ir, memref: Value) -> Value {
    views(ir, memref)
        .last()
        .map_or(memref, |view| view.operand(0))
}

#[inline]
fn index_value(cx: &mut Cx, entry: Mixed) -> Value {
    match entry {
        Mixed::Static(number) => spirv::constant_int(cx.ir, cx.target.index_type(), number),
        Mixed::Dynamic(value) => value,
    }
}

/// The layout of `memref` within its [`root`], with converted values for what the types leave open.
fn derive_layout(cx: &mut Cx, memref: Value) -> Converted<Layout> {
    let chain = SmallVec::<[Op; 4]>::from_iter(views(cx.ir, memref).map(|view| view.id));
    let mut layout = Layout::stated(cx.ir.ty(root(cx.ir, memref)));
    for view in chain.into_iter().rev() {
        let next = layout.through(&Code::new(cx.ir), view);
        layout = next.ok_or("the layout of a view is not strided")?;
    }
    for entry in layout.entries() {
        if let Mixed::Dynamic(value) = entry {
            *value = cx.converted(*value)?;
        }
    }
    Ok(layout)
}

/// How a memref is indexed within its [`root`].
pub(super) struct Addressing(Layout);

impl Addressing {
    #[inline]
    pub fn of(cx: &mut Cx, memref: Value) -> Converted<Self> {
        let ty = cx.ir.ty(memref);
        let mut layout = Layout::stated(ty);
        if !layout.is_known() {
            layout = derive_layout(cx, memref)?;
        }
        require!(
            layout.is_known(),
            "the strides or the offset of {ty} are not known, since a SPIR-V pointer carries none; make them static, \
             or compile with --target, which passes them to the kernel"
        );
        Ok(Self(layout))
    }

    /// Whether the memref is just the first element of its buffer.
    #[inline]
    pub fn is_origin(&self) -> bool {
        self.0.strides.is_empty() && self.0.offset == Mixed::Static(0)
    }

    /// offset + Σ index * stride, with the ops and in the order that upstream prints.
    #[inline]
    pub fn index(&self, cx: &mut Cx, indices: &[Value]) -> Value {
        let Layout {
            offset, strides, ..
        } = &self.0;
        let mut sum = index_value(cx, *offset);
        for (at, (&index, &stride)) in indices.iter().zip(strides).enumerate() {
            let step = index_value(cx, stride);
            if cx.target.options.literal_access {
                let ty = cx.ir.ty(sum);
                let term = cx.ir.create(spirv::IMul, &[step, index], ty);
                sum = cx.ir.create(spirv::IAdd, &[sum, term], ty);
                continue;
            }
            let term = if stride == Mixed::Static(1) {
                index
            } else {
                compute(cx.ir, spirv::IMul, &[index, step])
            };
            sum = if at == 0 && *offset == Mixed::Static(0) {
                term
            } else {
                compute(cx.ir, spirv::IAdd, &[term, sum])
            };
        }
        sum
    }
}

/// Whether every use of `view` looks through it.
fn is_transparent(cx: &Cx, view: Value) -> bool {
    let mut pending = SmallVec::<[(Value, usize); 4]>::from_slice(&[(view, 0)]);
    while let Some((view, depth)) = pending.pop() {
        for used in cx.ir.uses(view) {
            let user = cx.ir.op(used.op);
            let is_matrix_access = [
                spv_source::gpu::SubgroupMmaLoadMatrix,
                spv_source::gpu::SubgroupMmaStoreMatrix,
            ]
            .contains(&user.kind());
            let looks_through = accessed_operand(user) == Some(used.index)
                || user.is(memref::Dim)
                || is_matrix_access;
            if is_view(user) && depth < MAX_VIEWS && user.result_type(0).rank().is_some() {
                pending.push((user.result(0), depth + 1));
            } else if !looks_through || cx.target.legal_ops.contains(&user.kind()) {
                return false;
            }
        }
    }
    true
}

/// Drops a view that is only accessed.
pub fn dissolve(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let view = cx.ir.op(op).result(0);
    require!(
        is_transparent(cx, view),
        "a view can be loaded from and stored to, but not passed on, since it has no pointer of its own; \
         inline the function that takes it, or pass the whole buffer and the offsets"
    );
    let buffer = Some(root(cx.ir, view))
        .filter(|&buffer| buffer != view)
        .ok_or("the source has no rank; cast it outside the kernel")?;
    cx.convert_type(cx.ir.ty(buffer))?;
    // An access that cannot be converted keeps the view alive, so it must stay one of the same buffer.
    let pointer = cx.converted(buffer)?;
    cx.replace(op, &[pointer])
}

pub fn cast(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let from = cx.ir.ty(operands[0]);
    let to = cx.result_type(op)?;
    require!(
        from == to,
        "the cast would change the pointer's type from {from} to {to}"
    );
    cx.replace(op, &operands[..1])
}

/// Moves a Kernel's pointer, if the result's type does not state the offset.
pub fn reinterpret_cast(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let old = cx.ir.op(op);
    let converted = memref::SliceOp::new(old).with_operands(operands);
    let pointer = converted.source();
    let offsets = converted.offsets();
    let ty = cx.ir.ty(pointer);
    let offset = Slice::of(old).offsets[0].folded(cx.ir, |_| true);
    let stated = Layout::stated(old.result_type(0)).offset;
    if offset == Mixed::Static(0) || stated != UNKNOWN {
        return cast(cx, op, operands);
    }
    let element = old.result_type(0).element_or_self();
    let is_plain = spirv::pointee(ty) == Some(cx.convert_type(element)?)
        && stored_bits(element).is_none_or(|bits| Some(bits) == unit_of(ty).bits());
    require!(
        is_plain && cx.result_type(op)? == ty,
        "only a Kernel's pointer to unpacked elements can be moved"
    );
    let offset = if offset.number() == DYNAMIC {
        offsets[0]
    } else {
        index_value(cx, offset)
    };
    cx.replace_with_new(op, spirv::InBoundsPtrAccessChain, &[pointer, offset], &[])
}

pub fn memory_space_cast(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    require!(
        cx.target.env.allows(Capability::Kernel),
        "only Kernel targets can cast between storage classes; copy the elements instead"
    );
    let mut pointer = operands[0];
    let from = cx.ir.ty(pointer);
    let to = cx.result_type(op)?;
    let generic = spirv::pointer_type(
        spirv::pointee(from).ok_or("the memref did not become a pointer")?,
        StorageClass::Generic,
    );
    for (kind, ty) in [
        (spirv::PtrCastToGeneric, generic),
        (spirv::GenericCastToPtr, to),
    ] {
        if cx.ir.ty(pointer) != ty {
            pointer = cx.ir.create(kind, &[pointer], ty);
        }
    }
    cx.replace(op, &[pointer])
}

/// A size comes from the view that set it, or from the length of the buffer.
pub fn dim(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let question = memref::DimOp::new(cx.ir.op(op));
    let memref = question.source();
    let index = cx.ir.constant_int(question.index());
    let index = index.ok_or("the dimension must be a constant")?;
    let sizes = derive_layout(cx, memref)?.sizes;
    let size = *usize::try_from(index)
        .ok()
        .and_then(|index| sizes.get(index))
        .ok_or("the memref has no such dimension")?;
    let size = if size == UNKNOWN {
        outer_size(cx, memref, &sizes[1..])?
    } else {
        index_value(cx, size)
    };
    cx.replace(op, &[size])
}

/// The outermost size of a contiguous buffer, from its length at run time.
fn outer_size(cx: &mut Cx, memref: Value, inner: &[Mixed]) -> Converted<Value> {
    let ty = cx.ir.ty(memref);
    let whole = root(cx.ir, memref);
    let buffer = cx.converted(whole)?;
    let pointer = cx.ir.ty(buffer);
    let element = ty.element_or_self().element_or_self();
    let row = inner.iter().try_fold(1i64, |row, size| {
        row.checked_mul(Some(size.number()).filter(|&size| size > 0)?)
    });
    let is_measurable = contents(pointer).is::<spirv::RuntimeArrayType>()
        && spirv::storage_class(pointer) == Some(StorageClass::StorageBuffer)
        && stored_bits(element)
            .is_none_or(|bits| Some(bits) == unit_of(pointer).element_or_self().bits())
        && views(cx.ir, memref).all(|view| {
            ![memref::SubView, memref::ReinterpretCast, memref::Transpose].contains(&view.kind())
        })
        && cx.ir.ty(whole).layout().is_none();
    let unknown = || {
        format!(
            "this size of {ty} is not known: SPIR-V only gives the length of a storage buffer of unpacked elements; \
         pass the size as an argument, or compile with --target, which does"
        )
    };
    require!(is_measurable, "{}", unknown());
    let row = row.ok_or_else(unknown)?;
    let length = cx.ir.create_with(
        spirv::ArrayLength,
        &[buffer],
        Type::I32,
        &[("array_member", Attr::i32(0))],
    );
    let length = super::access::recast(cx.ir, length, cx.target.index_type());
    Ok(if row == 1 {
        length
    } else {
        compute_with(cx.ir, spirv::UDiv, length, row)
    })
}
