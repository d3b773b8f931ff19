//! The layouts of memrefs.

use crate::{
    AffineExpr, AffineKind, AffineMap, AffineOp, Attr, Custom, DYNAMIC, Type, TypeKind, Writer,
};

/// `strided<[4, 1], offset: ?>`. Unknown numbers are [`DYNAMIC`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct StridedLayout {
    /// How many elements lie between neighbours in each dimension.
    pub strides: Vec<i64>,
    /// How many elements come before the first.
    pub offset: i64,
}

impl Custom for StridedLayout {
    fn write(&self, w: &mut Writer) {
        w.str("strided<[")
            .list(&self.strides, |w, &stride| w.size(stride))
            .str("]");
        if self.offset != 0 {
            w.str(", offset: ").size(self.offset);
        }
        w.str(">");
    }
}

/// Combines two numbers that may be [`DYNAMIC`]. A result that overflows is dynamic too.
fn combine(left: i64, right: i64, operation: fn(i64, i64) -> Option<i64>) -> i64 {
    if left == DYNAMIC || right == DYNAMIC {
        DYNAMIC
    } else {
        operation(left, right).unwrap_or(DYNAMIC)
    }
}

impl StridedLayout {
    /// The row-major layout of `shape`, without gaps.
    pub fn contiguous(shape: &[i64]) -> Self {
        let mut strides = vec![1; shape.len()];
        for dimension in (1..shape.len()).rev() {
            let size = if shape[dimension] == 0 {
                DYNAMIC
            } else {
                shape[dimension]
            };
            strides[dimension - 1] = combine(strides[dimension], size, i64::checked_mul);
        }
        Self { strides, offset: 0 }
    }

    /// Adds `term * factor`. Fails if that is not linear in the dimensions.
    fn add_term(&mut self, term: AffineExpr, factor: i64) -> Option<()> {
        let value = |expr: AffineExpr| expr.as_constant().unwrap_or(DYNAMIC);
        let (sum, addend) = match term.kind() {
            AffineKind::Binary(AffineOp::Add, left, right) => {
                return self
                    .add_term(left, factor)
                    .and(self.add_term(right, factor));
            }
            AffineKind::Binary(AffineOp::Mul, left, right) if right.is_symbolic() => {
                return self.add_term(left, combine(factor, value(right), i64::checked_mul));
            }
            AffineKind::Binary(..) => return None,
            AffineKind::Dim(position) => (self.strides.get_mut(position)?, factor),
            _ => (
                &mut self.offset,
                combine(factor, value(term), i64::checked_mul),
            ),
        };
        *sum = combine(*sum, addend, i64::checked_add);
        Some(())
    }
}

/// The strides and the offset of a ranked memref, in elements. `None` if its layout has no such form.
pub fn strides_and_offset(memref: Type) -> Option<(Vec<i64>, i64)> {
    let TypeKind::MemRef {
        shape: Some(shape),
        layout,
        ..
    } = *memref.kind()
    else {
        return None;
    };
    let layout = match layout {
        None => StridedLayout::contiguous(shape),
        Some(layout) if let Some(strided) = layout.get::<StridedLayout>() => strided.clone(),
        Some(layout) => {
            let &[address] = layout.get::<AffineMap>()?.results.as_slice() else {
                return None;
            };
            let mut strided = StridedLayout {
                strides: vec![0; shape.len()],
                offset: 0,
            };
            strided.add_term(address.simplified(), 1)?;
            strided
        }
    };
    Some((layout.strides, layout.offset))
}

impl Type {
    /// The layout of a memref, unless it is the identity.
    pub fn layout(self) -> Option<Attr> {
        let TypeKind::MemRef { layout, .. } = *self.kind() else {
            return None;
        };
        layout
    }
}
