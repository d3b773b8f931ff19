//! The process-wide interner behind types and attributes.
//!
//! Entries are never freed, which lets a handle be a plain reference that any thread reads without a lock.
//! Addresses vary from run to run, so nothing may be sorted by handle or emitted in hash order.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};
use std::thread::LocalKey;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 16;
const RECENT: usize = 512;

/// A thread's latest hits, which spare it the lock on nearly every lookup.
pub(crate) struct Recent<T: 'static>([Cell<Option<&'static T>>; RECENT]);

impl<T> Recent<T> {
    pub const fn new() -> Self {
        Self([const { Cell::new(None) }; RECENT])
    }
}

pub(crate) struct Interner<T: 'static> {
    shards: [Mutex<HashTable<(u64, &'static T)>>; SHARDS],
    recent: &'static LocalKey<Recent<T>>,
}

impl<T> Interner<T> {
    pub const fn new(recent: &'static LocalKey<Recent<T>>) -> Self {
        Self {
            shards: [const { Mutex::new(HashTable::new()) }; SHARDS],
            recent,
        }
    }

    /// The entry that `matches` accepts, made by `create` if there is none. Neither may intern anything.
    #[inline]
    pub fn intern(
        &self,
        key: &impl Hash,
        matches: impl Fn(&T) -> bool,
        create: impl FnOnce() -> T,
    ) -> &'static T {
        let hash = FxBuildHasher.hash_one(key);
        self.recent.with(|recent| {
            let slot = &recent.0[hash as usize % RECENT];
            if let Some(entry) = slot.get().filter(|entry| matches(entry)) {
                return entry;
            }
            let mut shard = self.shards[(hash >> 32) as usize % SHARDS]
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            let found = shard.entry(
                hash,
                |&(other, entry)| other == hash && matches(entry),
                |&(hash, _)| hash,
            );
            let entry = found
                .or_insert_with(|| (hash, Box::leak(Box::new(create()))))
                .get()
                .1;
            slot.set(Some(entry));
            entry
        })
    }
}

pub(crate) fn leak<T: Copy>(items: &[T]) -> &'static [T] {
    items.to_vec().leak()
}

pub(crate) fn leak_str(text: &str) -> &'static str {
    String::from(text).leak()
}

/// Makes a wrapper of a `&'static` reference compare and hash by address.
macro_rules! compare_by_address {
    ($handle:ty) => {
        impl $handle {
            #[inline]
            pub(crate) fn address(self) -> u64 {
                std::ptr::from_ref(self.0).addr() as u64
            }
        }

        impl PartialEq for $handle {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.0, other.0)
            }
        }

        impl Eq for $handle {}

        impl std::hash::Hash for $handle {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                state.write_u64(self.address());
            }
        }
    };
}
pub(crate) use compare_by_address;
