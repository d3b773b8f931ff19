//! Typed ids, and a side table keyed by them.

use std::marker::PhantomData;
use std::num::NonZeroU32;

/// An index into one of the tables of an [`Ir`](crate::Ir).
pub trait Id: Copy {
    /// Its place in the table, from 0.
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
    /// A list of ops, with arguments.
    pub Block;
    /// A list of blocks within an op.
    pub Region;
    /// One operand of one op.
    pub(crate) Operand;
}

impl Value {
    /// Something to fill the unused places of an array with.
    pub const FILLER: Self = Self(NonZeroU32::MAX);

    /// The result that comes `distance` places after this one in its op.
    #[inline]
    pub fn sibling(self, distance: usize) -> Self {
        Self::new(self.index() + distance)
    }
}

const PAGE: usize = 256;
const CHAPTER: usize = 64;

type Chapter<V> = [Option<Box<[V; PAGE]>>; CHAPTER];

/// A side table in which every id starts at `V::default()`.
///
/// Pages appear on the first write, so a table for one function costs little however large the whole IR is.
pub struct IdMap<K, V> {
    chapters: Vec<Option<Box<Chapter<V>>>>,
    key: PhantomData<K>,
}

impl<K, V> Default for IdMap<K, V> {
    fn default() -> Self {
        Self {
            chapters: Vec::new(),
            key: PhantomData,
        }
    }
}

impl<K: Id, V: Copy + Default> IdMap<K, V> {
    /// The value of `key`.
    #[inline]
    pub fn get(&self, key: K) -> V {
        self.slot(key).copied().unwrap_or_default()
    }

    /// Where the value of `key` lies, unless nothing was ever stored near it.
    #[inline]
    pub fn slot(&self, key: K) -> Option<&V> {
        let chapter = self.chapters.get(key.index() / PAGE / CHAPTER)?.as_ref()?;
        Some(&chapter[key.index() / PAGE % CHAPTER].as_ref()?[key.index() % PAGE])
    }

    /// Stores `value`, and returns what it replaces.
    #[inline]
    pub fn set(&mut self, key: K, value: V) -> V {
        let number = key.index() / PAGE;
        let chapter = self
            .chapters
            .get_mut(number / CHAPTER)
            .and_then(Option::as_mut);
        let page = match chapter.and_then(|chapter| chapter[number % CHAPTER].as_mut()) {
            Some(page) => page,
            None => self.add_page(number),
        };
        std::mem::replace(&mut page[key.index() % PAGE], value)
    }

    #[cold]
    fn add_page(&mut self, number: usize) -> &mut Box<[V; PAGE]> {
        self.chapters
            .resize_with(self.chapters.len().max(number / CHAPTER + 1), || None);
        let chapter = self.chapters[number / CHAPTER]
            .get_or_insert_with(|| Box::new([const { None }; CHAPTER]));
        chapter[number % CHAPTER].insert(Box::new([V::default(); PAGE]))
    }
}
