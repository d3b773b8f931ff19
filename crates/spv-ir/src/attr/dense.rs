//! Making and reading `dense<...>` and `array<...>` attributes.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::{Attr, AttrKind, Bytes, DenseData, Type, TypeKind, sign_extend, truncate};

impl Type {
    /// The bytes that one element of this type takes in a dense attribute.
    pub fn dense_size(self) -> usize {
        match *self.kind() {
            TypeKind::Complex(part) => 2 * part.dense_size(),
            _ => self.constant_bits().div_ceil(8).max(1) as usize,
        }
    }
}

fn pack(element: Type, values: impl IntoIterator<Item = u64>) -> SmallVec<[u8; 64]> {
    let size = element.dense_size();
    let bits = element.constant_bits();
    let mut bytes = SmallVec::new();
    for value in values {
        bytes.extend_from_slice(&truncate(value, bits).to_le_bytes()[..size.min(8)]);
        bytes.resize(bytes.len() + size.saturating_sub(8), 0);
    }
    bytes
}

fn unpack(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .take(8)
        .rev()
        .fold(0, |value, &byte| value << 8 | u64::from(byte))
}

impl Attr {
    /// The dense elements of shaped type `ty` that `bytes` holds: all of them, or one for a splat.
    pub fn dense_from_bytes(ty: Type, bytes: &[u8]) -> Self {
        Self::dense_from_data(ty, bytes.into())
    }

    /// As [`Self::dense_from_bytes`], without a copy of data that is owned.
    pub fn dense_from_data(ty: Type, bytes: Cow<[u8]>) -> Self {
        let size = ty.element_or_self().dense_size();
        if bytes.len() > size && bytes[size..] == bytes[..bytes.len() - size] {
            return DenseData::attr(ty, bytes[..size].into());
        }
        DenseData::attr(ty, bytes)
    }

    /// The dense elements of shaped type `ty` with these bits: all of them, or one for a splat.
    pub fn dense_from_bits(ty: Type, values: impl IntoIterator<Item = u64>) -> Self {
        Self::dense_from_bytes(ty, &pack(ty.element_or_self(), values))
    }

    /// The dense elements of shaped type `ty` that hold these numbers: all of them, or one for a splat.
    pub fn dense(ty: Type, elements: &[Attr]) -> Option<Self> {
        let mut bytes = SmallVec::<[u8; 64]>::new();
        for element in elements {
            match *element.kind() {
                AttrKind::Wide(_, wide) => bytes.extend_from_slice(wide),
                _ => bytes.extend(pack(ty.element_or_self(), [element.as_bits()?])),
            }
        }
        Some(Self::dense_from_bytes(ty, &bytes))
    }

    /// The number `scalar` in every element of `ty`; `scalar` itself if `ty` is not shaped.
    pub fn splat(ty: Type, scalar: Attr) -> Self {
        ty.element()
            .and_then(|_| Self::dense(ty, &[scalar]))
            .unwrap_or(scalar)
    }

    /// `array<element: values>`.
    pub fn dense_array(element: Type, values: impl IntoIterator<Item = i64>) -> Self {
        Self::new(AttrKind::DenseArray(
            element,
            &pack(element, values.into_iter().map(|value| value as u64)),
        ))
    }

    /// Whether these are dense elements of numbers.
    pub fn is_dense(self) -> bool {
        matches!(self.kind(), AttrKind::Dense(..))
    }

    /// The element type of an `array<...>`.
    pub fn dense_array_element(self) -> Option<Type> {
        let AttrKind::DenseArray(element, _) = *self.kind() else {
            return None;
        };
        Some(element)
    }

    /// Whether these are dense elements that are all equal.
    pub fn is_splat(self) -> bool {
        matches!(*self.kind(), AttrKind::Dense(ty, data) if data.read().len() == ty.element_or_self().dense_size())
    }

    /// The one value of a splat, or a number itself.
    #[inline]
    pub fn splat_value(self) -> Option<Attr> {
        match self.kind() {
            AttrKind::Int(..) | AttrKind::Float(..) | AttrKind::Wide(..) => Some(self),
            _ if self.is_splat() => self.element(0),
            _ => None,
        }
    }

    /// The element type, the stored bytes and the number of elements.
    fn dense_parts(self) -> Option<(Type, Bytes, usize)> {
        match *self.kind() {
            AttrKind::Dense(ty, data) => Some((
                ty.element()?,
                data.read(),
                ty.element_count()?.try_into().ok()?,
            )),
            AttrKind::DenseArray(element, bytes) => Some((
                element,
                Bytes::Static(bytes),
                bytes.len() / element.dense_size(),
            )),
            _ => None,
        }
    }

    /// Element `index`, in row-major order, of dense elements or a dense array of numbers.
    pub fn element(self, index: usize) -> Option<Attr> {
        let (element, bytes, _) = self
            .dense_parts()
            .filter(|parts| parts.0.is_scalar() && index < parts.2)?;
        let size = element.dense_size();
        let bytes = if bytes.len() == size {
            &bytes[..]
        } else {
            &bytes[index * size..][..size]
        };
        Some(if size > 8 {
            Self::new(AttrKind::Wide(element, bytes))
        } else {
            Self::from_bits(element, unpack(bytes))
        })
    }

    /// The low 64 bits of each element of dense elements or a dense array; nothing for any other attribute.
    /// A splat repeats its value, possibly billions of times.
    pub fn element_bits(self) -> impl ExactSizeIterator<Item = u64> + DoubleEndedIterator + Clone {
        let (element, bytes, count) =
            self.dense_parts()
                .unwrap_or((Type::I8, Bytes::Static(&[]), 0));
        let size = element.dense_size();
        let stride = if bytes.len() == size { 0 } else { size };
        (0..count).map(move |index| unpack(&bytes[index * stride..][..size]))
    }

    /// As [`Self::element_bits`], sign-extended.
    pub fn ints(self) -> impl ExactSizeIterator<Item = i64> + DoubleEndedIterator + Clone {
        let bits = self
            .dense_parts()
            .map_or(64, |parts| parts.0.constant_bits());
        self.element_bits()
            .map(move |value| sign_extend(value, bits))
    }
}
