//! Old values and their replacements, and the casts between them.

use rustc_hash::FxHashMap;
use spv_ir::builtin::UnrealizedConversionCast;
use spv_ir::{Block, Error, NamedAttr, Op, OpKind, Region, Result, Type, Value};

use super::{Conversion, Converted, Target};

impl<T: Target> Conversion<'_, T> {
    /// What the target makes of `ty`.
    #[inline]
    pub fn convert_type(&mut self, ty: Type) -> Converted<Type> {
        self.target.convert_type(ty)
    }

    /// The converted type of the op's first result.
    #[inline]
    pub fn result_type(&mut self, op: Op) -> Converted<Type> {
        self.target.convert_type(self.ir.op(op).result_type(0))
    }

    /// What has replaced `value` so far, or itself.
    #[inline]
    pub fn latest(&self, mut value: Value) -> Value {
        while let Some(next) = self.replacements.get(value) {
            value = next;
        }
        value
    }

    /// `value` in its converted type: its replacement, or a cast.
    #[inline(always)]
    pub fn converted(&mut self, value: Value) -> Converted<Value> {
        let ty = self.target.convert_type(self.ir.ty(value))?;
        let latest = self.latest(value);
        Ok(if self.ir.ty(latest) == ty {
            latest
        } else {
            self.cast(latest, value, ty)
        })
    }

    #[inline(never)]
    fn cast(&mut self, latest: Value, original: Value, ty: Type) -> Value {
        let is_usable = |&cast: &Value| {
            self.ir.ty(cast) == ty && self.ir.def(cast).is_some_and(|op| !op.is_erased())
        };
        self.cast_of
            .get(latest)
            .filter(is_usable)
            .unwrap_or_else(|| {
                let cast = self.after_definition(latest, original, |cx| {
                    cx.ir.create(UnrealizedConversionCast, &[latest], ty)
                });
                self.cast_of.set(latest, Some(cast));
                self.casts.extend(self.ir.def(cast).map(|op| op.id));
                cast
            })
    }

    /// A value of type `source` that converts to `value`, as an operand for new ops that are converted in turn.
    #[inline]
    pub fn unconverted(&mut self, value: Value, source: Type) -> Value {
        if self.ir.ty(value) == source {
            return value;
        }
        let stand_in = self.ir.placeholder(source);
        self.replace_value(stand_in, value);
        stand_in
    }

    /// Builds directly after the definition of `value`, with the location of `original`.
    fn after_definition(
        &mut self,
        value: Value,
        original: Value,
        build: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let position = self.ir.set_position(self.ir.after_value(value));
        let loc = self.ir.current_loc();
        self.ir.set_current_loc(self.ir.value_loc(original));
        let built = build(self);
        self.ir.set_position(position);
        self.ir.set_current_loc(loc);
        built
    }

    /// Has `new` take the place of `old`, which is a block's argument or a result of an op that goes.
    #[inline]
    pub fn replace_value(&mut self, old: Value, new: Value) {
        if self.latest(new) != old {
            self.replacements.set(old, Some(new));
            self.replaced_values.push(old);
        }
    }

    /// Replaces the results of `op` by `values`. It returns `Ok`, so that a pattern can end with it.
    #[inline]
    pub fn replace(&mut self, op: Op, values: &[Value]) -> Converted {
        let results = self.ir.op(op).results();
        if results.len() > values.len() {
            self.replaced_values
                .extend(results.clone().skip(values.len()));
        }
        for (old, &new) in results.zip(values) {
            self.replace_value(old, new);
        }
        self.retired.push(op);
        self.is_retired.set(op, true);
        if !self.ir.op(op).regions().is_empty() {
            self.ir.op(op).for_each(|inner| {
                if !self.is_retired.set(inner.id, true) {
                    self.retired.push(inner.id);
                }
            });
        }
        Ok(())
    }

    /// Replaces `op`, which has one result, by one new op whose result has the converted type.
    #[inline]
    pub fn replace_with_new(
        &mut self,
        op: Op,
        kind: OpKind,
        operands: &[Value],
        attrs: &[NamedAttr],
    ) -> Converted {
        let ty = self.result_type(op)?;
        let value = self.ir.create_with(kind, operands, ty, attrs);
        self.replace(op, &[value])
    }

    /// Has `op` go, with whatever is still in its regions. Move regions out before calling this.
    pub fn erase(&mut self, op: Op) -> Converted {
        self.replace(op, &[])
    }

    /// Whether `op` was replaced or erased, though it is still in place.
    pub(super) fn is_retired(&self, op: Op) -> bool {
        self.is_retired.get(op)
    }

    /// Gives `block` new arguments of `types`, each replacing the old one with its index. This is an edit.
    pub fn retype_args(&mut self, block: Block, types: &[Type]) {
        if self.ir.types(self.ir.args(block)).eq(types.iter().copied()) {
            return;
        }
        let locs = Vec::from_iter(
            self.ir
                .args(block)
                .iter()
                .map(|&arg| self.ir.value_loc(arg)),
        );
        for ((old, loc), &ty) in self.ir.take_args(block).into_iter().zip(locs).zip(types) {
            let new = self.ir.add_arg(block, ty, loc);
            self.replace_value(old, new);
        }
    }

    /// What the target makes of each of `types`.
    pub fn convert_types(&mut self, types: impl IntoIterator<Item = Type>) -> Converted<Vec<Type>> {
        types
            .into_iter()
            .map(|ty| self.target.convert_type(ty))
            .collect()
    }

    /// Converts the argument types of every block of `region`. Unless it declines, this is an edit.
    pub fn convert_region_args(&mut self, region: Region) -> Converted {
        let mut converted = Vec::new();
        for block in self
            .ir
            .blocks(region)
            .filter(|&block| !self.ir.args(block).is_empty())
        {
            let types = self
                .ir
                .types(self.ir.args(block))
                .map(|ty| self.target.convert_type(ty));
            converted.push((block, types.collect::<Converted<Vec<_>>>()?));
        }
        for (block, types) in converted {
            self.retype_args(block, &types);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn operands_for(
        &mut self,
        op: Op,
        convert: bool,
        operands: &mut Vec<Value>,
    ) -> Converted {
        operands.clear();
        for index in 0..self.ir.op(op).operands().len() {
            let operand = self.ir.op(op).operand(index);
            operands.push(if convert {
                self.converted(operand)?
            } else {
                self.latest(operand)
            });
        }
        Ok(())
    }

    /// Erases the old ops, and rewires the users that remain.
    pub(super) fn finish(&mut self) -> Result {
        for &op in &self.retired {
            self.ir.erase(op);
        }
        self.erase_needless_casts();
        let mut casts_back = FxHashMap::default();
        for old in std::mem::take(&mut self.replaced_values) {
            let Some(user) = self.ir.users(old).next() else {
                continue;
            };
            let mut new = self.latest(old);
            let ty = self.ir.ty(old);
            if self.ir.def(new).is_some_and(|op| op.is_erased()) {
                let message = format!(
                    "failed to legalize unresolved materialization from () to ('{ty}') that remained live after conversion"
                );
                return Err(Error::new(self.ir.value_loc(old), message)
                    .note(user.loc(), "see existing live user here"));
            }
            if self.ir.ty(new) != ty {
                new = *casts_back.entry((new, ty)).or_insert_with(|| {
                    self.after_definition(new, old, |cx| {
                        cx.target
                            .cast_back(cx.ir, new, ty)
                            .unwrap_or_else(|| cx.ir.create(UnrealizedConversionCast, &[new], ty))
                    })
                });
            }
            self.ir.replace_uses(old, new);
        }
        Ok(())
    }

    /// Erases our casts that nothing uses, and those of a value that was converted later.
    fn erase_needless_casts(&mut self) {
        let still_used = self
            .replaced_values
            .iter()
            .filter(|&&old| self.ir.is_used(old));
        let replacements =
            rustc_hash::FxHashSet::from_iter(still_used.map(|&old| self.latest(old)));
        for cast in std::mem::take(&mut self.casts).into_iter().rev() {
            let op = self.ir.op(cast);
            if op.is_erased() {
                continue;
            }
            let input = self.latest(op.operand(0));
            if op.is_unused() && !replacements.contains(&op.result(0))
                || self.ir.ty(input) == op.result_type(0)
            {
                self.replacements.set(op.result(0), Some(input));
                self.ir.replace_op(cast, &[input]);
            }
        }
    }
}
