//! Views, and the ops that make one from another or ask about one.

use crate::Code;
use spv_ir::{Op, Value, Values};
use spv_source::memref::{self, Slice};
use spv_source::mixed::Mixed;

/// Element `(i, j)` is element `offset + i * strides[0] + j * strides[1]` of the buffer with number `buffer`.
#[derive(Clone)]
pub struct View {
    pub buffer: Value,
    pub offset: Value,
    pub sizes: Values,
    pub strides: Values,
}

impl View {
    pub fn from_parts(parts: &[Value]) -> Self {
        let (sizes, strides) = parts[2..].split_at(parts.len() / 2 - 1);
        Self {
            buffer: parts[0],
            offset: parts[1],
            sizes: sizes.into(),
            strides: strides.into(),
        }
    }

    pub fn parts(&self) -> Values {
        [&[self.buffer, self.offset], &self.sizes[..], &self.strides]
            .concat()
            .into()
    }

    pub fn position(&self, c: &Code, indices: &[Value]) -> Value {
        indices
            .iter()
            .zip(&self.strides)
            .fold(self.offset, |sum, (&index, &stride)| {
                c.add(sum, c.mul(index, stride))
            })
    }
}

fn values(c: &Code, list: &[Mixed]) -> Values {
    list.iter()
        .map(|entry| entry.value(&mut c.edit()))
        .collect()
}

/// The results of `op`, unless it is not one of these ops.
pub fn rewrite(c: &Code, op: Op, operands: &[Values]) -> Option<Values> {
    let kind = c.ir().op(op).kind();
    let source = View::from_parts(
        operands
            .first()
            .filter(|_| c.operand_type(op, 0).is_memref())?,
    );
    let view = match kind {
        _ if kind == memref::Dealloc => return Some(Values::new()),
        _ if kind == memref::Rank => return Some([c.index(source.sizes.len() as i64)][..].into()),
        _ if kind == memref::Dim && !source.sizes.is_empty() => {
            return Some([c.pick(operands[1][0], &source.sizes)][..].into());
        }
        _ if kind == memref::ExtractStridedMetadata => {
            return Some(
                [&[source.buffer, c.index(0)], &operands[0][1..]]
                    .concat()
                    .into(),
            );
        }
        _ if [
            memref::Cast,
            memref::MemorySpaceCast,
            memref::AssumeAlignment,
        ]
        .contains(&kind) =>
        {
            source
        }
        _ if kind == memref::SubView => subview(c, op, &source)?,
        _ if kind == memref::ReinterpretCast => {
            let slice = Slice::of(c.ir().op(op));
            View {
                offset: values(c, &slice.offsets)[0],
                sizes: values(c, &slice.sizes),
                strides: values(c, &slice.strides),
                ..source
            }
        }
        _ if kind == memref::CollapseShape => collapse(c, op, source),
        _ if kind == memref::ExpandShape => expand(c, op, source),
        _ => return None,
    };
    Some(view.parts())
}

fn subview(c: &Code, op: Op, source: &View) -> Option<View> {
    let slice = Slice::of(c.ir().op(op));
    let kept = slice.kept_dimensions(c.ir().op(op))?;
    let keep = |all: Values| {
        all.into_iter()
            .zip(&kept)
            .filter(|&(_, &kept)| kept)
            .map(|(value, _)| value)
            .collect()
    };
    let strides = values(c, &slice.strides)
        .into_iter()
        .zip(&source.strides)
        .map(|(step, &stride)| c.mul(step, stride))
        .collect();
    let offset = source.position(c, &values(c, &slice.offsets));
    Some(View {
        buffer: source.buffer,
        offset,
        sizes: keep(values(c, &slice.sizes)),
        strides: keep(strides),
    })
}

fn collapse(c: &Code, op: Op, source: View) -> View {
    let groups = memref::reassociation(c.ir().op(op));
    let size = |group: &Vec<usize>| {
        group
            .iter()
            .fold(c.index(1), |size, &dim| c.mul(size, source.sizes[dim]))
    };
    // The stride of a dimension of size one says nothing, so a group has that of its innermost larger one.
    let stride = |group: &Vec<usize>| {
        group.iter().fold(c.index(1), |outer, &dim| {
            c.select(c.eq(source.sizes[dim], 1), outer, source.strides[dim])
        })
    };
    View {
        sizes: groups.iter().map(size).collect(),
        strides: groups.iter().map(stride).collect(),
        ..source
    }
}

fn expand(c: &Code, op: Op, source: View) -> View {
    let shape = Mixed::list(
        c.ir().op(op).required("static_output_shape"),
        c.ir().op(op).group("output_shape"),
    );
    let sizes = values(c, &shape);
    let groups = memref::reassociation(c.ir().op(op));
    let mut strides = Values::from_elem(c.index(1), sizes.len());
    for (group, &innermost) in groups.iter().zip(&source.strides) {
        group.iter().rev().fold(innermost, |stride, &dim| {
            strides[dim] = stride;
            c.mul(stride, sizes[dim])
        });
    }
    View {
        sizes,
        strides,
        ..source
    }
}
