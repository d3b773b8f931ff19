//! The walk, and the search for a pattern that makes one op legal.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spv_ir::builtin::UnrealizedConversionCast;
use spv_ir::{Checkpoint, Diagnostic, Error, IdMap, Ir, Op, OpKind, Result, Value};

use super::{Conversion, Converted, Decline, Legality, Mode, Pattern, Target};
use crate::fold::{Outcome, try_fold};

/// How many times a pattern's new ops may be converted in turn. Only patterns that undo each other get that far.
const MAX_DEPTH: usize = 16;

/// Converts `root` and the ops within it. `patterns` are tables, tried in order.
pub fn convert<T: Target>(
    ir: &mut Ir,
    root: Op,
    target: &mut T,
    patterns: &[&[Pattern<T>]],
    mode: Mode,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result {
    PatternIndex::new(patterns).convert(ir, root, target, mode, diagnostics)
}

/// Patterns by the op that they convert. Build one for a pass that converts many roots.
pub struct PatternIndex<'a, T>(FxHashMap<OpKind, SmallVec<[&'a Pattern<T>; 2]>>);

impl<'a, T: Target> PatternIndex<'a, T> {
    /// Indexes `tables`, whose patterns are tried in order.
    pub fn new(tables: &[&'a [Pattern<T>]]) -> Self {
        let count = tables.iter().map(|table| table.len()).sum();
        let mut index = Self(FxHashMap::with_capacity_and_hasher(
            count,
            Default::default(),
        ));
        for pattern in tables.iter().copied().flatten() {
            index.0.entry(pattern.root).or_default().push(pattern);
        }
        index
    }

    /// As [`convert`].
    pub fn convert(
        &self,
        ir: &mut Ir,
        root: Op,
        target: &mut T,
        mode: Mode,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result {
        let ops = ir.op(root).find_all(|_| true);
        let cx = Conversion {
            ir,
            target,
            diagnostics,
            replacements: IdMap::default(),
            replaced_values: Vec::new(),
            retired: Vec::new(),
            is_retired: IdMap::default(),
            cast_of: IdMap::default(),
            casts: Vec::new(),
        };
        let mut driver = Driver {
            cx,
            patterns: self,
            operands: Vec::new(),
            reasons: Vec::new(),
            edited: false,
        };
        for op in ops {
            driver.reasons.clear();
            driver.edited = false;
            if driver.legalize(op, 0) {
                continue;
            }
            let op = driver.cx.ir.op(op);
            let is_marked = driver.cx.target.legality(op) == Legality::Illegal;
            if mode == Mode::Full || is_marked || driver.edited {
                let marked = if is_marked && mode == Mode::Partial {
                    " that was explicitly marked illegal"
                } else {
                    ""
                };
                let error = op.plain_error(format!(
                    "failed to legalize operation '{}'{marked}",
                    op.kind()
                ));
                if driver.reasons.is_empty() {
                    driver.reasons.push(driver.cx.target.objection(op));
                }
                return Err(driver.reasons.into_iter().fold(error, Error::because));
            }
        }
        driver.cx.finish()
    }
}

struct Driver<'a, 'p, T> {
    cx: Conversion<'a, T>,
    patterns: &'a PatternIndex<'p, T>,
    /// What the pattern that runs gets.
    operands: Vec<Value>,
    /// Why the op being converted is not legal yet.
    reasons: Vec<Decline>,
    /// Whether its conversion has edited existing ops, which cannot be undone.
    edited: bool,
}

/// How far the conversion had got before an attempt.
struct Mark {
    ops: Checkpoint,
    retired: usize,
    replaced_values: usize,
}

impl<T: Target> Driver<'_, '_, T> {
    #[inline]
    fn is_done(&mut self, op: Op) -> bool {
        let op = self.cx.ir.op(op);
        op.is_erased()
            || self.cx.is_retired(op.id)
            || self.cx.target.legality(op) == Legality::Legal
    }

    #[inline]
    fn legalize(&mut self, op: Op, depth: usize) -> bool {
        self.is_done(op)
            || depth < MAX_DEPTH && (self.fold(op, depth) || self.apply_patterns(op, depth))
    }

    #[inline]
    fn fold(&mut self, op: Op, depth: usize) -> bool {
        let mark = self.mark(self.cx.ir.now());
        loop {
            match try_fold(self.cx.ir, op) {
                Outcome::Unchanged => return false,
                Outcome::Updated => {}
                Outcome::Replacements(values) => {
                    let replaced = self.cx.replace(op, &values);
                    return self.settle(replaced, &mark, depth);
                }
            }
        }
    }

    fn apply_patterns(&mut self, op: Op, depth: usize) -> bool {
        let kind = self.cx.ir.op(op).kind();
        if depth == 0 && self.cx.target.spares(kind) {
            return false;
        }
        let was_edited = self.edited;
        for pattern in self
            .patterns
            .0
            .get(&kind)
            .map_or(&[][..], |patterns| patterns)
        {
            if let Err(reason) =
                self.cx
                    .operands_for(op, pattern.converts_operands, &mut self.operands)
            {
                self.explain(reason);
                continue;
            }
            self.cx.ir.build_at(op);
            let ops = self.cx.ir.checkpoint();
            let mark = self.mark(ops);
            let mut applied = (pattern.apply)(&mut self.cx, op, &self.operands);
            self.edited |= self.cx.ir.edited_since_checkpoint();
            if applied.is_ok() && !self.is_done(op) {
                applied = Err(self.cx.target.objection(self.cx.ir.op(op)));
            }
            if self.settle(applied, &mark, depth) {
                return true;
            }
            if self.edited != was_edited {
                break;
            }
        }
        false
    }

    fn mark(&self, ops: Checkpoint) -> Mark {
        Mark {
            ops,
            retired: self.cx.retired.len(),
            replaced_values: self.cx.replaced_values.len(),
        }
    }

    /// Keeps an attempt if it applied and all its new ops can be made legal, and takes it back otherwise.
    #[inline]
    fn settle(&mut self, applied: Converted, mark: &Mark, depth: usize) -> bool {
        match applied {
            Ok(())
                if self
                    .cx
                    .ir
                    .created_since(mark.ops)
                    .all(|new| self.legalize_new(new, depth + 1)) =>
            {
                return true;
            }
            Ok(()) => {}
            Err(reason) => self.explain(reason),
        }
        if !self.edited {
            let cx = &mut self.cx;
            cx.ir.erase_since(mark.ops);
            for op in cx.retired.drain(mark.retired..) {
                cx.is_retired.set(op, false);
            }
            for value in cx.replaced_values.drain(mark.replaced_values..) {
                cx.replacements.set(value, None);
            }
        }
        false
    }

    #[inline]
    fn legalize_new(&mut self, op: Op, depth: usize) -> bool {
        let known = self.reasons.len();
        let kind = self.cx.ir.op(op).kind();
        if kind == UnrealizedConversionCast || self.is_done(op) {
            return true;
        }
        let is_legal = self.legalize(op, depth);
        if !is_legal && self.reasons.len() == known {
            let reason = self.cx.target.objection(self.cx.ir.op(op));
            self.explain(reason);
        }
        is_legal
    }

    fn explain(&mut self, reason: Decline) {
        if !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
    }
}
