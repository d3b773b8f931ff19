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
    /// The number of `pages[0]`.
    first: usize,
    key: PhantomData<K>,
}

impl<K, V> Default for IdMap<K, V> {
    fn default() -> Self {
        Self { pages: Vec::new(), first: 0, key: PhantomData }
    }
}

impl<K: Id, V: Copy + Default> IdMap<K, V> {
    #[inline]
    pub fn get(&self, key: K) -> V {
        match self.pages.get((key.index() / PAGE).wrapping_sub(self.first)) {
            Some(Some(page)) => page[key.index() % PAGE],
            _ => V::default(),
        }
    }

    /// Stores `value`, and returns what it replaces.
    #[inline]
    pub fn set(&mut self, key: K, value: V) -> V {
        let page = match self.pages.get_mut((key.index() / PAGE).wrapping_sub(self.first)) {
            Some(Some(page)) => page,
            _ => self.add_page(key.index() / PAGE),
        };
        std::mem::replace(&mut page[key.index() % PAGE], value)
    }

    #[cold]
    fn add_page(&mut self, number: usize) -> &mut Box<[V; PAGE]> {
        if self.pages.is_empty() {
            self.first = number;
        } else if number < self.first {
            // Growing by the present length keeps a walk towards lower ids linear.
            let first = number.saturating_sub(self.pages.len());
            self.pages.splice(0..0, (first..self.first).map(|_| None));
            self.first = first;
        }
        let index = number - self.first;
        self.pages.resize_with(self.pages.len().max(index + 1), || None);
        self.pages[index].insert(Box::new([V::default(); PAGE]))
    }
}
