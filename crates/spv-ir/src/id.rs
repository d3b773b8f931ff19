//! Typed ids, and a side table keyed by them.

use std::marker::PhantomData;
use std::num::NonZeroU32;

/// An index into one of the tables of an [`Ir`](crate::Ir).
pub trait Id: Copy {
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $vis:vis $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        $vis struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }
        }

        impl Id for $name {
            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )*};
}

ids! {
    /// An operation. Its id is never reused, so it stays safe to hold after the op is erased.
    pub Op;
    /// An op's result or a block's argument.
    pub Value;
    pub Block;
    pub Region;
    /// One operand of one op.
    pub(crate) Operand;
    /// The record of an op that has regions, successors or discardable attributes.
    pub(crate) Extra;
}

impl Value {
    /// The result that comes `distance` places after this one in its op.
    #[inline]
    pub fn sibling(self, distance: usize) -> Self {
        Self::new(self.index() + distance)
    }
}

const PAGE: usize = 256;

/// A side table in which every id starts at `V::default()`.
///
/// Pages appear on the first write, so a table for one function costs little however large the whole IR is.
pub struct IdMap<K, V> {
    pages: Vec<Option<Box<[V; PAGE]>>>,
    key: PhantomData<K>,
}

impl<K, V> Default for IdMap<K, V> {
    fn default() -> Self {
        Self { pages: Vec::new(), key: PhantomData }
    }
}

impl<K: Id, V: Copy + Default> IdMap<K, V> {
    #[inline]
    pub fn get(&self, key: K) -> V {
        match self.pages.get(key.index() / PAGE) {
            Some(Some(page)) => page[key.index() % PAGE],
            _ => V::default(),
        }
    }

    /// Stores `value`, and returns what it replaces.
    #[inline]
    pub fn set(&mut self, key: K, value: V) -> V {
        let page = key.index() / PAGE;
        if page >= self.pages.len() {
            self.pages.resize_with(page + 1, || None);
        }
        let page = self.pages[page].get_or_insert_with(|| Box::new([V::default(); PAGE]));
        std::mem::replace(&mut page[key.index() % PAGE], value)
    }
}
