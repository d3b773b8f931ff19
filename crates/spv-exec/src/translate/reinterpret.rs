//! The ops that treat a buffer as a whole: they give it other elements or another shape, resize it or fill it.

use spv_ir::DYNAMIC;
use spv_reflect::View;
use spv_source::memref;

use super::Translator;
use super::memref::Extent;
use crate::code::{Context, Reg};
use crate::memory::positions;
use crate::value::{Fallible, Lane, require};

/// The view of `memory` with this `shape` and no gaps.
fn contiguous(memory: usize, shape: Vec<i64>) -> Fallible<View> {
    require!(
        shape.iter().all(|&size| size >= 0),
        "makes the shape {shape:?}"
    );
    let mut strides = vec![1i64; shape.len()];
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis].saturating_mul(shape[axis]);
    }
    Ok(View {
        memory,
        offset: 0,
        shape,
        strides,
    })
}

fn element_count(view: &View) -> i64 {
    view.shape
        .iter()
        .fold(1, |count, &size| count.saturating_mul(size))
}

impl Translator<'_, '_> {
    pub(super) fn reinterpret(
        &mut self,
        name: &str,
        operands: &[Reg],
        results: &[Reg],
    ) -> Fallible {
        let op = self.op;
        let source = operands[0];
        let result = results[0];
        match name {
            "transpose" => {
                let order = memref::permutation(op);
                self.derive(source, result, move |_, view| {
                    let permute =
                        |numbers: &[i64]| order.iter().map(|&axis| numbers[axis]).collect();
                    Ok(View {
                        shape: permute(&view.shape),
                        strides: permute(&view.strides),
                        ..view
                    })
                })
            }
            "reshape" => self.reshape(source, operands[1], result),
            _ => self.retype(source, &operands[1..], result),
        }
    }

    /// `memref.view`, which takes a shift in bytes and the dynamic sizes, and `vector.type_cast`, which takes none.
    fn retype(&mut self, source: Reg, numbers: &[Reg], result: Reg) -> Fallible {
        let ty = self.op.result_type(0);
        let old_size = self.element(self.op.operand_type(0))?.bytes() as i64;
        let new_size = self.element(ty)?.bytes() as i64;
        let numbers = numbers.to_vec();
        self.act(move |cx| {
            let whole = cx.memref(source).view()?;
            let mut numbers = cx.indices(&numbers)?.into_iter();
            let shift = numbers.next().unwrap_or(0);
            let size = |&size: &i64| {
                if size == DYNAMIC {
                    numbers.next().unwrap_or(0)
                } else {
                    size
                }
            };
            let mut view =
                contiguous(0, ty.shape().unwrap_or_default().iter().map(size).collect())?;

            let length = element_count(&view).saturating_mul(new_size);
            let available = element_count(&whole).saturating_mul(old_size);
            require!(
                shift >= 0 && shift.saturating_add(length) <= available,
                "is out of bounds: {length} bytes from byte {shift} of {available}"
            );
            let (memory, position) = cx.shared.heap.resolve((whole.memory, whole.offset));
            let start = position.saturating_mul(old_size).saturating_add(shift);
            require!(
                start % new_size == 0,
                "starts at byte {start}, which is no multiple of its elements' {new_size}"
            );
            view.memory = cx.shared.heap.window(memory, start / new_size);
            cx.set_view(result, &view);
            Ok(())
        })
    }

    fn reshape(&mut self, source: Reg, sizes: Reg, result: Reg) -> Fallible {
        let element = self.element(self.op.operand_type(1))?;
        let ty = self.op.result_type(0);
        self.act(move |cx: &mut Context| {
            let sizes = cx.memref(sizes).view()?;
            let mut shape = Vec::new();
            for position in positions(&sizes) {
                let mut size = [Lane::default()];
                cx.shared
                    .heap
                    .read((sizes.memory, position), element, &mut size)?;
                shape.push(element.format.signed(size[0].bits));
            }
            require!(
                crate::memory::Descriptor::lanes(shape.len()) <= result.len,
                "makes a memref of too many dimensions"
            );
            let old = cx.memref(source).view()?;
            let view = contiguous(old.memory, shape)?;
            require!(
                element_count(&view) == element_count(&old),
                "turns the shape {:?} into {:?}",
                old.shape,
                view.shape
            );
            crate::memory::check_type(&view, ty)?;
            cx.set_view(result, &view);
            Ok(())
        })
    }

    pub(super) fn reallocate(&mut self, operands: &[Reg], result: Reg) -> Fallible {
        let source = operands[0];
        let ty = self.op.result_type(0);
        let element = self.element(ty)?;
        self.allocate(self.op, ty, Extent::Heap, operands[1..].to_vec(), result)?;
        self.act(move |cx| {
            let mut from = cx.memref(source).view()?;
            let mut to = cx.memref(result).view()?;
            from.shape[0] = from.shape[0].min(to.shape[0]);
            to.shape[0] = from.shape[0];
            cx.shared.heap.copy(&from, &to, element)
        })?;
        self.free(self.op.group("source")[0])
    }

    /// `gpu.memset`.
    pub(super) fn set_elements(&mut self) -> Fallible {
        let memset = spv_source::gpu::MemsetOp::new(self.op);
        let element = self.element_of(memset.target())?;
        let memref = self.operand(memset.target());
        let value = self.operand(memset.value());
        self.act(move |cx| {
            let view = cx.memref(memref).view()?;
            positions(&view).try_for_each(|position| {
                cx.move_lanes(true, (view.memory, position), element, value)
            })
        })
    }
}
