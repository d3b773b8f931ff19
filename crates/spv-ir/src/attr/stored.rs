//! The elements of a constant, whether it holds them itself or in a resource.

use super::blob::Bytes;
use super::extra::DenseResource;
use super::{Attr, AttrKind};

/// The bytes of all elements of a constant, or of the one that a splat repeats. It dereferences to them.
pub struct StoredElements {
    bytes: Bytes,
    start: usize,
}

impl std::ops::Deref for StoredElements {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[self.start..]
    }
}

impl Attr {
    /// The elements of a `dense` or a `dense_resource`, without a copy. `None` if a blob is missing or has another size.
    pub fn stored_elements(self) -> Option<StoredElements> {
        const ALIGNMENT_BYTES: usize = 4;
        if let AttrKind::Dense(_, data) = *self.kind() {
            return Some(StoredElements {
                bytes: data.read(),
                start: 0,
            });
        }
        let dense = self.get::<DenseResource>()?;
        let bytes = dense.resource.blob()?;
        let found = bytes.len().checked_sub(ALIGNMENT_BYTES)? as u64;
        let size = dense.ty.element_or_self().dense_size() as u64;
        let fits = found == size || Some(found) == dense.ty.element_count()?.checked_mul(size);
        fits.then_some(StoredElements {
            bytes,
            start: ALIGNMENT_BYTES,
        })
    }
}
