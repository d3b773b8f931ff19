//! Which values may be the dimensions and the symbols of a map.
//!
//! A symbol is constant throughout the function, kernel or module around an op. A dimension may also depend on the
//! counters of affine loops.

use spv_ir::{DYNAMIC, Effects, Ir, OpRef, Traits, Type, Value};

use super::{Apply, DelinearizeIndex, For, LinearizeIndex, Parallel};
use crate::memref;
use crate::shared::count_dynamic;

/// How many values one question may look at, so that long chains of ops do not make verifying quadratic.
const MAX_VISITS: u32 = 200;

/// The questions give `None` when the answer is too costly to find.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub ir: &'a Ir,
    owner: Option<OpRef<'a>>,
}

impl<'a> Scope<'a> {
    pub fn of(op: OpRef<'a>) -> Self {
        Self {
            ir: op.ir,
            owner: op.enclosing(Traits::AFFINE_SCOPE),
        }
    }

    pub fn is_symbol(self, value: Value) -> Option<bool> {
        self.symbol(value, &mut { MAX_VISITS })
    }

    pub fn is_dim(self, value: Value) -> Option<bool> {
        self.dim(value, &mut { MAX_VISITS })
    }

    fn holder(self, value: Value) -> Option<OpRef<'a>> {
        self.ir.block_parent(self.ir.value_block(value)?)
    }

    fn is_top_level(self, value: Value) -> bool {
        self.holder(value)
            .is_some_and(|holder| holder.has(Traits::AFFINE_SCOPE))
    }

    fn all(
        self,
        op: OpRef,
        visits: &mut u32,
        ask: fn(Self, Value, &mut u32) -> Option<bool>,
    ) -> Option<bool> {
        op.operands()
            .iter()
            .map(|&operand| ask(self, operand, visits))
            .find(|&answer| answer != Some(true))
            .unwrap_or(Some(true))
    }

    fn symbol(self, value: Value, visits: &mut u32) -> Option<bool> {
        *visits = visits.checked_sub(1)?;
        if self.ir.ty(value) != Type::INDEX {
            return Some(false);
        }
        if self.is_top_level(value)
            || self
                .owner
                .is_some_and(|owner| !self.ir.is_defined_within(value, owner.id))
        {
            return Some(true);
        }
        match self.ir.def(value) {
            Some(op) if op.is(memref::Dim) => self.size_is_symbol(op, visits),
            Some(op) if op.effects() == Effects::NONE => self.all(op, visits, Self::symbol),
            _ => Some(false),
        }
    }

    fn size_is_symbol(self, dim: OpRef, visits: &mut u32) -> Option<bool> {
        let mut source = *dim.operands().first()?;
        if self.is_top_level(source) {
            return Some(true);
        }
        while let Some(cast) = self.ir.def_of_kind(source, memref::Cast) {
            *visits = visits.checked_sub(1)?;
            source = *cast.operands().first()?;
        }
        let index = self
            .ir
            .constant_int(*dim.operands().get(1)?)
            .and_then(|index| usize::try_from(index).ok());
        let shape = index.and_then(|index| self.ir.ty(source).shape()?.get(..=index));
        let Some([before @ .., size]) = shape else {
            return Some(false);
        };
        let Some(maker) = self.ir.def(source) else {
            return Some(false);
        };
        let sizes = match maker.kind() {
            kind if kind == memref::Alloc => "dynamicSizes",
            kind if kind == memref::SubView || kind == memref::View => "sizes",
            _ => return Some(false),
        };
        if *size != DYNAMIC {
            return Some(true);
        }
        self.symbol(*maker.group(sizes).get(count_dynamic(before))?, visits)
    }

    fn dim(self, value: Value, visits: &mut u32) -> Option<bool> {
        *visits = visits.checked_sub(1)?;
        match self.ir.def(value) {
            Some(op) if op.is(Apply) && !self.is_top_level(value) => {
                self.all(op, visits, Self::dim)
            }
            Some(op)
                if (op.is(LinearizeIndex) || op.is(DelinearizeIndex))
                    && !self.is_top_level(value) =>
            {
                self.all(op, visits, Self::dim)
            }
            None if self.holder(value).is_some_and(|op| {
                op.is(Parallel) || op.is(For) && self.ir.value_index(value) == 0
            }) =>
            {
                Some(true)
            }
            _ => self.symbol(value, visits),
        }
    }
}
