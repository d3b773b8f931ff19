//! The ops that make one memref from another, or ask about one.

use spv_reflect::View;
use spv_source::memref::{Slice, reassociation};
use spv_source::mixed::Mixed;

use super::{Translator, cannot_run};
use crate::code::{Context, Reg};
use crate::memory::{Descriptor, MAX_UNRANKED, check_type};
use crate::value::{Fallible, require};

fn product(sizes: &[i64]) -> i64 {
    sizes
        .iter()
        .fold(1, |product, &size| product.saturating_mul(size))
}

pub(super) fn subview(
    source: View,
    [offsets, sizes, strides]: [&[i64]; 3],
    kept: &[bool],
) -> Fallible<View> {
    let mut view = View {
        shape: Vec::new(),
        strides: Vec::new(),
        ..source
    };
    for (axis, (&limit, &unit)) in source.shape.iter().zip(&source.strides).enumerate() {
        let first = offsets[axis];
        let size = sizes[axis];
        let stride = strides[axis];
        let last = first.saturating_add(size.saturating_sub(1).saturating_mul(stride));
        require!(
            size == 0 || size > 0 && (0..limit).contains(&first) && (0..limit).contains(&last),
            "is out of bounds: offsets {offsets:?}, sizes {sizes:?} and strides {strides:?} in a memref of shape {:?}",
            source.shape
        );
        view.offset = view.offset.saturating_add(first.saturating_mul(unit));
        if kept[axis] {
            view.shape.push(size);
            view.strides.push(stride.saturating_mul(unit));
        }
    }
    Ok(view)
}

pub(super) fn collapse(source: View, groups: &[Vec<usize>]) -> Fallible<View> {
    let mut view = View {
        shape: Vec::new(),
        strides: Vec::new(),
        ..source
    };
    for group in groups {
        let mut long = group
            .iter()
            .rev()
            .map(|&axis| (source.shape[axis], source.strides[axis]))
            .filter(|axis| axis.0 != 1);
        let (mut total, unit) = long.next().unwrap_or((1, 1));
        for (size, stride) in long {
            require!(
                stride == total.saturating_mul(unit) || source.shape.contains(&0),
                "joins dimensions that are not contiguous"
            );
            total = total.saturating_mul(size);
        }
        view.shape.push(total);
        view.strides.push(unit);
    }
    Ok(view)
}

pub(super) fn expand(source: View, groups: &[Vec<usize>], shape: Vec<i64>) -> Fallible<View> {
    let mut strides = vec![1; shape.len()];
    for (group, (&size, &unit)) in groups.iter().zip(source.shape.iter().zip(&source.strides)) {
        let sizes = Vec::from_iter(group.iter().map(|&axis| shape[axis]));
        require!(
            product(&sizes) == size && sizes.iter().all(|&size| size >= 0),
            "splits the size {size} into {sizes:?}"
        );
        for (at, &axis) in group.iter().enumerate() {
            strides[axis] = unit.saturating_mul(product(&sizes[at + 1..]));
        }
    }
    Ok(View {
        shape,
        strides,
        ..source
    })
}

impl Translator<'_, '_> {
    pub(super) fn derive(
        &mut self,
        source: Reg,
        result: Reg,
        make: impl Fn(&Context, View) -> Fallible<View> + 'static,
    ) -> Fallible {
        self.act(move |cx| {
            let view = make(cx, cx.memref(source).view()?)?;
            require!(
                Descriptor::lanes(view.shape.len()) <= result.len,
                "makes an unranked memref of more than {MAX_UNRANKED} dimensions"
            );
            cx.set_view(result, &view);
            Ok(())
        })
    }

    fn ask(
        &mut self,
        source: Reg,
        result: Reg,
        answer: impl Fn(&Context, View) -> Fallible<i64> + 'static,
    ) -> Fallible {
        self.act(move |cx| {
            cx.set_index(result, answer(cx, cx.memref(source).view()?)?);
            Ok(())
        })
    }

    pub(super) fn view(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        let (op, &[source, ..], &[result, ..]) = (self.op, operands, results) else {
            return cannot_run();
        };
        let ty = op.result_type(0);
        match name {
            "assume_alignment" | "memory_space_cast" => self.assign(results, operands),
            "cast" => self.derive(source, result, move |_, view| {
                check_type(&view, ty).and(Ok(view))
            }),
            "subview" | "reinterpret_cast" => {
                let slice = Slice::of(op);
                let kept = if name == "subview" {
                    Some(slice.kept_dimensions(op).map_or_else(cannot_run, Ok)?)
                } else {
                    None
                };
                let offsets = self.mixed(&slice.offsets)?;
                let sizes = self.mixed(&slice.sizes)?;
                let strides = self.mixed(&slice.strides)?;
                self.derive(source, result, move |cx, view| {
                    let offsets = cx.indices(&offsets)?;
                    let sizes = cx.indices(&sizes)?;
                    let strides = cx.indices(&strides)?;
                    match &kept {
                        Some(kept) => subview(view, [&offsets, &sizes, &strides], kept),
                        None => Ok(View {
                            offset: offsets[0],
                            shape: sizes.to_vec(),
                            strides: strides.to_vec(),
                            ..view
                        }),
                    }
                })
            }
            "collapse_shape" => {
                let groups = reassociation(op);
                self.derive(source, result, move |_, view| collapse(view, &groups))
            }
            "expand_shape" => {
                let groups = reassociation(op);
                let sizes = self.mixed(&Mixed::list(
                    op.required("static_output_shape"),
                    &op.operands()[1..],
                ))?;
                self.derive(source, result, move |cx, view| {
                    expand(view, &groups, cx.indices(&sizes)?.to_vec())
                })
            }
            "rank" => self.ask(source, result, |_, view| Ok(view.shape.len() as i64)),
            "dim" => {
                let axis = operands[1];
                self.ask(source, result, move |cx, view| {
                    let axis = cx.index_value(axis)?;
                    let rank = view.shape.len();
                    Ok(*view
                        .shape
                        .get(axis as usize)
                        .ok_or_else(|| format!("is out of bounds: dimension {axis} of {rank}"))?)
                })
            }
            "extract_aligned_pointer_as_index" => {
                self.ask(source, result, |_, view| Ok(address(&view)))
            }
            "extract_strided_metadata" => {
                let numbers = results[1..].to_vec();
                self.act(move |cx| {
                    let View {
                        memory,
                        offset,
                        shape,
                        strides,
                    } = cx.memref(source).view()?;
                    cx.set_view(
                        result,
                        &View {
                            memory,
                            offset: 0,
                            shape: Vec::new(),
                            strides: Vec::new(),
                        },
                    );
                    for (&reg, number) in
                        numbers.iter().zip([vec![offset], shape, strides].concat())
                    {
                        cx.set_index(reg, number);
                    }
                    Ok(())
                })
            }
            _ => cannot_run(),
        }
    }
}

/// A made-up address: aligned, not null, different for each memory and the same in every run.
pub(super) fn address(view: &View) -> i64 {
    (view.memory as i64 + 1) << 12
}
