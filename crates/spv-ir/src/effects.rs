//! What an op does to memory, and which values may refer to the same memory.

use crate::{Effects, Group, Ir, OpRef, Owner, Traits, Type, Value, Values, Walk};

impl OpRef<'_> {
    /// What the op itself does. [`Effects::NESTED`] stands for what the ops in its regions do.
    #[inline]
    pub fn own_effects(self) -> Effects {
        let declared = self.kind().effects;
        if !declared.has_any(Effects::NOT_ON_TENSORS) {
            declared
        } else if self.operand_types().any(Type::is_memref) {
            declared.without(Effects::NOT_ON_TENSORS)
        } else {
            declared.without(Effects::ON_MEMREFS)
        }
    }

    /// What the op does, with what the ops in its regions do in place of [`Effects::NESTED`].
    #[inline]
    pub fn effects(self) -> Effects {
        let mut all = Effects::NONE;
        self.walk(&mut |op| {
            let own = op.own_effects();
            all = all.with(own);
            if own.has_any(Effects::NESTED) {
                Walk::Descend
            } else {
                Walk::Skip
            }
        });
        all.without(Effects::NESTED)
    }

    /// Whether erasing the op would change nothing but its results.
    #[inline]
    pub fn is_removable(self) -> bool {
        const LASTING: Effects = Effects::WRITE.with(Effects::FREE).with(Effects::UNKNOWN);
        fn is_harmless(op: OpRef) -> bool {
            let effects = op.own_effects();
            !effects.has_any(LASTING)
                && (!effects.has_any(Effects::NESTED) || op.children().all(is_harmless))
        }
        !self.has(Traits::TERMINATOR.with(Traits::SYMBOL)) && is_harmless(self)
    }

    /// The operands on whose memory the op itself has `effect`, which is [`Effects::READ`] or [`Effects::WRITE`].
    /// `None` means that it may be any memory.
    pub fn accessed(self, effect: Effects) -> Option<Values> {
        let own = self.own_effects();
        if own.has_any(Effects::UNKNOWN) {
            return None;
        }
        if !own.has_any(effect) {
            return Some(Values::new());
        }
        let def = self.kind().def();
        let named = if effect == Effects::READ {
            def.read_groups
        } else {
            def.written_groups
        };
        let groups = (0..def.operands.len() as u8).filter(|group| named >> group & 1 == 1);
        let indices = groups.flat_map(|group| self.group_range(Group::Operands(group)));
        (named != 0).then(|| indices.map(|index| self.operand(index)).collect())
    }

    /// Whether the op, or one within it, may have `effect` on the memory that `pointer` refers to.
    pub fn may_access(self, effect: Effects, pointer: Value) -> bool {
        let is_same = |operands: Values| {
            operands
                .iter()
                .any(|&operand| self.ir.may_alias(operand, pointer))
        };
        self.accessed(effect).is_none_or(is_same)
            || self.own_effects().has_any(Effects::NESTED)
                && self
                    .children()
                    .any(|child| child.may_access(effect, pointer))
    }
}

impl Ir {
    /// What `value` is [a view of](crate::OpDef::view_of), through any number of views; itself if it is none.
    pub fn underlying(&self, value: Value) -> Value {
        // In unreachable code a view may be of itself.
        let views = std::iter::successors(Some(value), |&view| self.def(view)?.viewed());
        views.take(self.op_count() + 1).last().unwrap_or(value)
    }

    /// Whether two memrefs or pointers of one function may refer to the same memory. They do not if one lies in an
    /// allocation, and the other in another or in an argument of the function.
    pub fn may_alias(&self, a: Value, b: Value) -> bool {
        let is_allocated = |base| {
            self.def(base)
                .is_some_and(|op| op.own_effects() == Effects::ALLOCATE)
        };
        let is_argument = |base| match self.owner(base) {
            Owner::Block(block) => {
                let parent = self.block_parent(block);
                parent.is_some_and(|op| op.has(Traits::FUNCTION) && op.entry(0) == Some(block))
            }
            Owner::Op(_) => false,
        };
        let is_newer = |new, old| is_allocated(new) && (is_allocated(old) || is_argument(old));
        let a = self.underlying(a);
        let b = self.underlying(b);
        a == b || !(is_newer(a, b) || is_newer(b, a))
    }
}
