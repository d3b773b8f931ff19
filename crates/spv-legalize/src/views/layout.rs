//! What each kind of view does to the offset, the sizes and the strides of a memref.

use spv_ir::{DYNAMIC, Op, OpRef, Type, Value, strides_and_offset};
use spv_source::memref::{self, Slice, reassociation};
use spv_source::mixed::{Mixed, MixedList};

use crate::Code;

/// A number that neither a type nor an operand gives. Whatever is computed from it is unknown too.
pub const UNKNOWN: Mixed = Mixed::Static(DYNAMIC);
pub(crate) const ZERO: Mixed = Mixed::Static(0);
pub(crate) const ONE: Mixed = Mixed::Static(1);

/// How an op shows the memref that is its first operand. `groups` lists, for each dimension of the lower rank, the
/// dimensions of the higher rank that it stands for.
pub(crate) enum ViewOp {
    Same,
    /// `kept` says of each dimension of the source whether the result has it.
    Slice {
        slice: Slice,
        kept: Vec<bool>,
    },
    /// For each dimension of the result, that of the source.
    Transpose(Vec<usize>),
    Reinterpret(Slice),
    Expand {
        groups: Vec<Vec<usize>>,
        sizes: MixedList,
    },
    Collapse {
        groups: Vec<Vec<usize>>,
    },
}

impl ViewOp {
    pub fn of(op: OpRef) -> Option<Self> {
        use memref::{
            AssumeAlignment, Cast, CollapseShape, ExpandShape, MemorySpaceCast, ReinterpretCast,
            SubView,
        };
        Some(match op.kind() {
            kind if [Cast, MemorySpaceCast, AssumeAlignment].contains(&kind) => Self::Same,
            kind if kind == SubView => {
                let slice = Slice::of(op);
                let kept = slice.kept_dimensions(op)?;
                Self::Slice { slice, kept }
            }
            kind if kind == memref::Transpose => Self::Transpose(memref::permutation(op)),
            kind if kind == ReinterpretCast => Self::Reinterpret(Slice::of(op)),
            kind if kind == ExpandShape => Self::Expand {
                groups: reassociation(op),
                sizes: memref::output_shape(op),
            },
            kind if kind == CollapseShape => Self::Collapse {
                groups: reassociation(op),
            },
            _ => return None,
        })
    }
}

/// Element `(i, j)` of a memref is element `offset + i * strides[0] + j * strides[1]` of its buffer.
#[derive(Clone)]
pub struct Layout {
    /// Where the first element lies.
    pub offset: Mixed,
    /// The extent of each dimension.
    pub sizes: MixedList,
    /// The distance between neighbours in each dimension.
    pub strides: MixedList,
}

impl Layout {
    /// What the type of a memref states.
    #[inline]
    pub fn stated(ty: Type) -> Self {
        let shape = ty.shape().unwrap_or_default();
        let mut stated = Self {
            offset: UNKNOWN,
            sizes: shape.iter().copied().map(Mixed::Static).collect(),
            strides: MixedList::from_elem(UNKNOWN, shape.len()),
        };
        if ty.layout().is_none() {
            stated.offset = ZERO;
            let mut stride = Some(1i64);
            for (slot, &size) in stated.strides.iter_mut().zip(shape).rev() {
                let Some(known) = stride else { break };
                *slot = Mixed::Static(known);
                stride = if size == DYNAMIC {
                    None
                } else {
                    known.checked_mul(size)
                };
            }
        } else if let Some((strides, offset)) = strides_and_offset(ty) {
            stated.offset = Mixed::Static(offset);
            stated.strides = strides.into_iter().map(Mixed::Static).collect();
        }
        stated
    }

    /// Rows that follow each other without gaps.
    pub(crate) fn contiguous(c: &Code, sizes: MixedList) -> Self {
        Self {
            offset: ZERO,
            strides: row_major_strides(c, &sizes, ONE),
            sizes,
        }
    }

    /// Whether the position of every element can be computed.
    #[inline]
    pub fn is_known(&self) -> bool {
        self.offset != UNKNOWN && !self.strides.contains(&UNKNOWN)
    }

    /// The offset, then the sizes, then the strides.
    pub fn entries(&mut self) -> impl Iterator<Item = &mut Mixed> {
        std::iter::once(&mut self.offset)
            .chain(&mut self.sizes)
            .chain(&mut self.strides)
    }

    /// The layout of the result of `view`, whose source has this one, unless that op is no view. What the types leave
    /// open is computed by new `arith` ops.
    pub fn through(&self, c: &Code, view: Op) -> Option<Self> {
        let view_op = ViewOp::of(c.ir().op(view))?;
        let mut layout = match view_op {
            ViewOp::Same => self.clone(),
            ViewOp::Slice { slice, kept } => self.slice(c, &slice, &kept),
            ViewOp::Transpose(order) => Self {
                offset: self.offset,
                sizes: order.iter().map(|&at| self.sizes[at]).collect(),
                strides: order.iter().map(|&at| self.strides[at]).collect(),
            },
            ViewOp::Reinterpret(slice) => Self {
                offset: slice.offsets[0],
                sizes: slice.sizes,
                strides: slice.strides,
            },
            ViewOp::Expand { groups, sizes } => self.expand(c, &groups, sizes),
            ViewOp::Collapse { groups } => self.collapse(c, &groups),
        };
        for (entry, stated) in layout
            .entries()
            .zip(Self::stated(c.result_type(view)).entries())
        {
            if *stated != UNKNOWN {
                *entry = *stated;
            }
        }
        Some(layout)
    }

    /// Σ step * stride
    pub(crate) fn distance(&self, c: &Code, steps: impl IntoIterator<Item = Mixed>) -> Mixed {
        let terms = steps.into_iter().zip(&self.strides);
        terms.fold(ZERO, |sum, (step, &stride)| {
            add(c, sum, multiply(c, step, stride))
        })
    }

    pub(crate) fn position(&self, c: &Code, indices: impl IntoIterator<Item = Mixed>) -> Mixed {
        add(c, self.offset, self.distance(c, indices))
    }

    fn slice(&self, c: &Code, slice: &Slice, kept: &[bool]) -> Self {
        let dimensions = || (0..kept.len()).filter(|&dimension| kept[dimension]);
        let stride = |at: usize| multiply(c, slice.strides[at], self.strides[at]);
        Self {
            offset: self.position(c, slice.offsets.iter().copied()),
            sizes: dimensions().map(|at| slice.sizes[at]).collect(),
            strides: dimensions().map(stride).collect(),
        }
    }

    fn expand(&self, c: &Code, groups: &[Vec<usize>], sizes: MixedList) -> Self {
        let mut strides = MixedList::new();
        for (group, &innermost) in groups.iter().zip(&self.strides) {
            let sizes = &sizes[strides.len()..][..group.len()];
            strides.extend(row_major_strides(c, sizes, innermost));
        }
        // A memref of rank 0 has no group.
        strides.resize(sizes.len(), ONE);
        Self {
            offset: self.offset,
            sizes,
            strides,
        }
    }

    fn collapse(&self, c: &Code, groups: &[Vec<usize>]) -> Self {
        let size = |group: &Vec<usize>| product(c, group.iter().map(|&at| self.sizes[at]));
        // The stride of a dimension of size one says nothing, so a group has that of its innermost larger one.
        let innermost = |outer: Mixed, &at: &usize| match (self.sizes[at], self.strides[at]) {
            (ONE, _) => outer,
            (Mixed::Dynamic(size), stride) if ![stride, outer].contains(&UNKNOWN) => {
                Mixed::Dynamic(c.select(c.eq(size, 1), value(c, outer), value(c, stride)))
            }
            (_, stride) => stride,
        };
        let stride = |group: &Vec<usize>| match group.split_first() {
            Some((&outermost, inner)) => inner.iter().fold(self.strides[outermost], innermost),
            None => ONE,
        };
        Self {
            offset: self.offset,
            sizes: groups.iter().map(size).collect(),
            strides: groups.iter().map(stride).collect(),
        }
    }
}

fn row_major_strides(c: &Code, sizes: &[Mixed], innermost: Mixed) -> MixedList {
    let mut strides = MixedList::from_elem(innermost, sizes.len());
    for at in (1..sizes.len()).rev() {
        strides[at - 1] = multiply(c, strides[at], sizes[at]);
    }
    strides
}

/// `index`, as a number if it is a constant.
pub(crate) fn mixed(c: &Code, index: Value) -> Mixed {
    Mixed::Dynamic(index).folded(&c.ir(), |_| true)
}

pub(crate) fn value(c: &Code, index: Mixed) -> Value {
    index.value(&mut c.edit())
}

pub(crate) fn add(c: &Code, a: Mixed, b: Mixed) -> Mixed {
    match (a, b) {
        (UNKNOWN, _) | (_, UNKNOWN) => UNKNOWN,
        (ZERO, other) | (other, ZERO) => other,
        (Mixed::Static(a), Mixed::Static(b)) => Mixed::Static(a.wrapping_add(b)),
        (Mixed::Dynamic(a), b) | (b, Mixed::Dynamic(a)) => Mixed::Dynamic(c.add(a, value(c, b))),
    }
}

pub(crate) fn multiply(c: &Code, a: Mixed, b: Mixed) -> Mixed {
    match (a, b) {
        (ZERO, _) | (_, ZERO) => ZERO,
        (UNKNOWN, _) | (_, UNKNOWN) => UNKNOWN,
        (ONE, other) | (other, ONE) => other,
        (Mixed::Static(a), Mixed::Static(b)) => Mixed::Static(a.wrapping_mul(b)),
        (Mixed::Dynamic(a), b) | (b, Mixed::Dynamic(a)) => Mixed::Dynamic(c.mul(a, value(c, b))),
    }
}

pub(crate) fn product(c: &Code, factors: impl IntoIterator<Item = Mixed>) -> Mixed {
    let factors = factors.into_iter();
    factors.fold(ONE, |product, factor| multiply(c, product, factor))
}
