//! Views, and the ops that make one from another or ask about one.

use smallvec::smallvec;
use spv_ir::{Op, Value, Values};
use spv_source::mixed::Mixed;
use spv_source::{memref, vector};

use super::allocation;
use crate::Code;
use crate::views::layout::{Layout, ZERO, add, mixed, value};

/// A memref, as `index` values.
#[derive(Clone)]
pub struct View {
    /// The number of its buffer.
    pub buffer: Mixed,
    /// The byte of the buffer that the layout counts from. Only a `memref.view` moves it.
    pub base: Mixed,
    pub layout: Layout,
}

impl View {
    pub fn new(buffer: usize, layout: Layout) -> Self {
        Self {
            buffer: Mixed::Static(buffer as i64),
            base: ZERO,
            layout,
        }
    }

    /// How many values a view of this rank consists of.
    pub fn part_count(rank: usize) -> usize {
        3 + 2 * rank
    }

    pub fn from_parts(c: &Code, parts: &[Value]) -> Self {
        let list = |values: &[Value]| values.iter().map(|&part| mixed(c, part)).collect();
        let (sizes, strides) = parts[3..].split_at((parts.len() - 3) / 2);
        Self {
            buffer: mixed(c, parts[0]),
            base: mixed(c, parts[1]),
            layout: Layout {
                offset: mixed(c, parts[2]),
                sizes: list(sizes),
                strides: list(strides),
            },
        }
    }

    pub fn into_parts(mut self, c: &Code) -> Values {
        let entries = self.layout.entries().map(|entry| *entry);
        let parts = [self.buffer, self.base].into_iter().chain(entries);
        parts.map(|part| value(c, part)).collect()
    }
}

/// The results of `op`, unless it is not one of these ops.
pub fn rewrite(c: &Code, op: Op, operands: &[Values]) -> Option<Values> {
    let kind = c.ir().op(op).kind();
    let (parts, others) = operands.split_first()?;
    if !c.operand_type(op, 0).is_memref() {
        return None;
    }
    let numbers = others.concat();
    let source = View::from_parts(c, parts);
    let rank = source.layout.sizes.len();
    Some(match kind {
        _ if kind == memref::Dealloc => Values::new(),
        _ if kind == memref::Rank => smallvec![c.index(rank as i64)],
        _ if kind == memref::Dim && rank > 0 => {
            smallvec![c.pick(numbers[0], &parts[3..3 + rank])]
        }
        _ if kind == memref::ExtractStridedMetadata => {
            let (buffer, layout) = parts.split_at(2);
            [buffer, &[c.index(0)], layout].concat().into()
        }
        _ if kind == memref::View => View {
            buffer: source.buffer,
            base: add(
                c,
                add(c, source.base, source.layout.offset),
                mixed(c, numbers[0]),
            ),
            layout: allocation::layout(c, c.result_type(op), &numbers[1..]),
        }
        .into_parts(c),
        _ if kind == vector::TypeCast => {
            let layout = Layout::stated(c.result_type(op));
            View { layout, ..source }.into_parts(c)
        }
        _ => {
            let layout = source.layout.through(c, op)?;
            View { layout, ..source }.into_parts(c)
        }
    })
}
