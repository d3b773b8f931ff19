//! Large constant data, which is freed with the last IR that made it.
//!
//! An attribute is interned for good, so it holds such data only weakly. The IR that [is being built](crate::Ir::own_constants)
//! on the thread keeps it alive. Data that is made for no IR stays until the process ends.

use std::borrow::Cow;
use std::cell::RefCell;
use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::intern::{compare_by_address, leak};
use crate::{Attr, AttrKind, Type};

/// Less than this is hardly more than what any attribute takes.
const MIN_BLOB_BYTES: usize = 256;

/// The stored bytes of dense elements.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DenseData<'a>(Storage<'a>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Storage<'a> {
    Interned(&'a [u8]),
    Blob(Blob),
}

impl DenseData<'_> {
    /// Interns the elements `bytes` of type `ty`. Large data that is owned is not copied.
    pub(super) fn attr(ty: Type, bytes: Cow<[u8]>) -> Attr {
        let storage = if bytes.len() < MIN_BLOB_BYTES {
            Storage::Interned(&bytes)
        } else {
            Storage::Blob(Blob::new(bytes))
        };
        Attr::new(AttrKind::Dense(ty, DenseData(storage)))
    }

    pub(super) fn leak(self) -> DenseData<'static> {
        DenseData(match self.0 {
            Storage::Interned(bytes) => Storage::Interned(leak(bytes)),
            Storage::Blob(blob) => Storage::Blob(blob),
        })
    }
}

impl DenseData<'static> {
    /// The bytes. The attribute's IR must still exist.
    #[inline]
    pub fn read(self) -> Bytes {
        match self.0 {
            Storage::Interned(bytes) => Bytes::Static(bytes),
            Storage::Blob(blob) => blob.read(),
        }
    }
}

/// Constant data, which lives at least as long as this. It dereferences to the bytes.
#[derive(Clone)]
pub enum Bytes {
    /// Data that is never freed.
    Static(&'static [u8]),
    /// Data that belongs to an IR.
    Shared(Arc<Vec<u8>>),
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Static(bytes) => bytes,
            Self::Shared(bytes) => bytes,
        }
    }
}

/// Equal data has one blob for as long as it lives.
#[derive(Clone, Copy)]
pub(crate) struct Blob(&'static Weak<Vec<u8>>);
compare_by_address!(Blob);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Blob {
    pub fn new(bytes: Cow<[u8]>) -> Self {
        static BLOBS: Mutex<HashTable<(u64, Blob)>> = Mutex::new(HashTable::new());
        let hash = FxBuildHasher.hash_one(&*bytes);
        let mut blobs = lock(&BLOBS);
        let living = |&(_, blob): &(u64, Blob)| Some((blob, blob.0.upgrade()?));
        let known = blobs
            .iter_hash(hash)
            .filter_map(living)
            .find(|(_, data)| ***data == *bytes);
        let (blob, data) = known.unwrap_or_else(|| {
            let data = Arc::new(bytes.into_owned());
            let blob = Self(Box::leak(Box::new(Arc::downgrade(&data))));
            if let Ok(dead) = blobs.find_entry(hash, |(_, blob)| blob.0.strong_count() == 0) {
                dead.remove();
            }
            blobs.insert_unique(hash, (hash, blob), |entry| entry.0);
            (blob, data)
        });
        OWNER.with_borrow(|owner| match owner {
            Some(owner) => _ = lock(&owner.0).insert(blob, data),
            None => std::mem::forget(data),
        });
        blob
    }

    pub fn read(self) -> Bytes {
        Bytes::Shared(
            self.0
                .upgrade()
                .expect("a large constant is read only while its IR exists"),
        )
    }
}

/// The large constants of an IR and of its scratch copies.
#[derive(Default)]
pub(crate) struct Blobs(Mutex<FxHashMap<Blob, Arc<Vec<u8>>>>);

impl Blobs {
    /// Keeps those of `other` alive too.
    pub fn share(&self, other: &Self) {
        if !std::ptr::eq(self, other) {
            let shared = lock(&other.0).clone();
            lock(&self.0).extend(shared);
        }
    }
}

thread_local!(static OWNER: RefCell<Option<Arc<Blobs>>> = const { RefCell::new(None) });

/// See [`Ir::own_constants`](crate::Ir::own_constants). It holds the previous owner.
#[must_use]
pub struct ConstantScope(Option<Arc<Blobs>>);

impl ConstantScope {
    pub(crate) fn enter(owner: &Arc<Blobs>) -> Self {
        Self(OWNER.replace(Some(owner.clone())))
    }
}

impl Drop for ConstantScope {
    fn drop(&mut self) {
        OWNER.set(self.0.take());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Ir;

    fn weights(ir: &Ir, seed: u64) -> (Attr, Weak<Vec<u8>>) {
        let _scope = ir.own_constants();
        let attr = Attr::dense_from_bits(Type::vector(&[1000], Type::I32), seed..seed + 1000);
        let AttrKind::Dense(_, DenseData(Storage::Blob(blob))) = *attr.kind() else {
            panic!("the elements are no blob");
        };
        (attr, blob.0.clone())
    }

    #[test]
    fn data_lives_as_long_as_any_ir_that_made_it() {
        let [first, second, third] = [(); 3].map(|()| Ir::new(&[], Arc::default()));
        let (attr, data) = weights(&first, 7);
        assert!(weights(&second.scratch(), 7).0 == attr);
        drop(first);
        assert_eq!(attr.element_bits().next_back(), Some(1006));
        drop(second);
        assert_eq!(data.strong_count(), 0);
        assert_eq!(weights(&third, 7).0.element_bits().next(), Some(7));
    }
}
