//! Arrays as NumPy holds them.

use std::borrow::Cow;

use anyhow::{Result, bail, ensure};
use npyz::{Endianness, TypeChar, TypeStr};
use spv_reflect::{BufferType, ScalarType};

use crate::array::{self, Array};
use crate::number::HOST_INDEX_WIDTH;

/// An array in NumPy's terms.
pub struct NumpyArray<'a> {
    /// The type of its elements, such as `<f4`.
    pub dtype: String,
    /// Its sizes.
    pub shape: Vec<u64>,
    /// Whether its first index varies fastest.
    pub is_column_major: bool,
    /// Its elements, without gaps.
    pub bytes: Cow<'a, [u8]>,
}

/// A NumPy scalar type, such as `<f4`.
#[derive(Clone)]
pub struct Dtype(TypeStr);

impl Dtype {
    /// The usual spelling of `ty`. NumPy has no bf16 and no smaller floats, so those are stored as their bits.
    pub fn of(ty: ScalarType) -> Self {
        let size = ty.size(HOST_INDEX_WIDTH);
        let kind = match ty {
            ScalarType::I1 => 'b',
            ScalarType::Bf16 | ScalarType::SmallFloat(_) => 'u',
            _ if ty.is_float() => 'f',
            _ => 'i',
        };
        Dtype(
            format!("{}{kind}{size}", if size == 1 { '|' } else { '<' })
                .parse()
                .expect("a type that NumPy has"),
        )
    }

    pub fn is_unsigned(&self) -> bool {
        self.0.type_char() == TypeChar::Uint
    }

    fn size(&self) -> usize {
        self.0.size_field() as usize
    }

    /// The type of the same byte order with another kind and size.
    fn changed(&self, kind: char, size: usize) -> Option<Self> {
        Some(Dtype(
            format!("{}{kind}{size}", self.0.endianness().to_str())
                .parse()
                .ok()?,
        ))
    }

    fn holds(&self, ty: ScalarType) -> bool {
        let same_size = self.size() == ty.size(HOST_INDEX_WIDTH) as usize;
        match (ty, self.0.type_char()) {
            (ScalarType::I1, kind) => kind == TypeChar::Bool,
            (ScalarType::Int(_), TypeChar::RawData) => same_size,
            (ScalarType::Bf16 | ScalarType::SmallFloat(_), kind) => {
                same_size && matches!(kind, TypeChar::Uint | TypeChar::RawData)
            }
            (ScalarType::Index, TypeChar::Int | TypeChar::Uint) => matches!(self.size(), 4 | 8),
            (_, TypeChar::Int | TypeChar::Uint) => same_size && !ty.is_float(),
            (_, kind) => same_size && ty.is_float() && kind == TypeChar::Float,
        }
    }

    /// Whether its bytes are those that an [`Array`] of `ty` has.
    fn is_plain(&self, ty: ScalarType) -> bool {
        self.0.endianness() != Endianness::Big
            && 8 * self.size() == ty.bits(HOST_INDEX_WIDTH) as usize
    }

    fn encode(&self, ty: ScalarType, bits: u64, out: &mut Vec<u8>) {
        let bits = match self.0.type_char() {
            TypeChar::Int => spv_ir::sign_extend(bits, ty.bits(HOST_INDEX_WIDTH)) as u64,
            _ => bits,
        };
        match self.0.endianness() {
            Endianness::Big => out.extend(&bits.to_be_bytes()[8 - self.size()..]),
            _ => out.extend(&bits.to_le_bytes()[..self.size()]),
        }
    }

    fn decode_whole(&self, bytes: &[u8]) -> u64 {
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        match self.0.endianness() {
            Endianness::Big => bytes.iter().fold(0, push),
            _ => bytes.iter().rfold(0, push),
        }
    }

    fn decode(&self, ty: ScalarType, bytes: &[u8]) -> u64 {
        let bits = self.decode_whole(bytes);
        match ty {
            ScalarType::I1 => u64::from(bits != 0),
            ScalarType::Index if !self.is_unsigned() => {
                spv_ir::sign_extend(bits, 8 * bytes.len() as u32) as u64
            }
            _ => spv_ir::truncate(bits, ty.bits(HOST_INDEX_WIDTH)),
        }
    }
}

/// NumPy's complex type for the elements of `ty`, whose parts are spelled as `part`, if it has one.
fn complex_dtype(ty: &BufferType, part: &Dtype) -> Option<Dtype> {
    let has_one =
        ty.element.complex && matches!(ty.element.scalar, ScalarType::F32 | ScalarType::F64);
    if has_one {
        part.changed('c', 2 * part.size())
    } else {
        None
    }
}

/// The distances between neighbours in a dense array whose first index varies fastest.
fn column_major_strides(sizes: &[i64]) -> impl Iterator<Item = i64> {
    sizes.iter().scan(1i64, |reach, &size| {
        Some(std::mem::replace(reach, reach.saturating_mul(size)))
    })
}

impl Array {
    /// Takes `given` as the contents of a memref of type `ty`, if its dtype and its shape fit.
    pub fn from_numpy(ty: &BufferType, given: NumpyArray) -> Result<Self> {
        let scalar = ty.element.scalar;
        let mut shape = given.shape;
        let mut dtype = given.dtype.parse().ok().map(Dtype);
        // The parts of complex numbers are one more dimension.
        let mut parts = 1;
        if let Some(whole) = &dtype
            && ty.element.complex
            && whole.0.type_char() == TypeChar::Complex
        {
            parts = 2;
            shape.push(2);
            dtype = whole.changed('f', whole.size() / 2);
        }
        let Some(dtype) = dtype.filter(|dtype| dtype.holds(scalar)) else {
            let usual = Dtype::of(scalar);
            let needed = complex_dtype(ty, &usual).unwrap_or(usual);
            let element = if ty.element.complex {
                ty.element
            } else {
                scalar.into()
            };
            bail!(
                "its dtype is '{}', but {element} needs '{}'",
                given.dtype,
                needed.0
            );
        };
        Array::check_shape(ty, &shape)?;
        let size = dtype.size();
        let needed = array::count(&shape)? * size;
        ensure!(
            given.bytes.len() >= needed,
            "the file is cut short: it has {} of {needed} bytes of data",
            given.bytes.len()
        );
        let data = &given.bytes[..needed];

        let width = scalar.bits(HOST_INDEX_WIDTH);
        let has_spare_bits = (width as usize) < 8 * size;
        if has_spare_bits && matches!(scalar, ScalarType::Int(_) | ScalarType::SmallFloat(_)) {
            for bits in data.chunks(size).map(|bytes| dtype.decode_whole(bytes)) {
                let number = spv_ir::sign_extend(bits, 8 * size as u32);
                let fits = bits >> width == 0 || !scalar.is_float() && number >> (width - 1) == -1;
                ensure!(fits, "it holds {number}, which does not fit in {scalar}");
            }
        }
        let decode = |at: usize| dtype.decode(scalar, &data[at * size..][..size]);
        let array = if given.is_column_major {
            let sizes = Vec::from_iter(shape.iter().map(|&size| size as i64));
            let mut strides = Vec::from_iter(column_major_strides(&sizes).map(|it| it * parts));
            if parts == 2 {
                strides[sizes.len() - 1] = 1;
            }
            Array::new(ty, shape, array::positions(0, &sizes, &strides).map(decode))
        } else if dtype.is_plain(scalar) {
            let mut bytes = given.bytes.into_owned();
            bytes.truncate(needed);
            Array {
                bytes,
                ..Array::new(ty, shape, std::iter::empty())
            }
        } else {
            Array::new(ty, shape, (0..needed / size).map(decode))
        };
        Ok(Array { dtype, ..array })
    }

    /// The array in row-major order, and in the dtype that it came in.
    pub fn to_numpy(&self) -> NumpyArray<'_> {
        let scalar = self.ty.element.scalar;
        let complex = complex_dtype(&self.ty, &self.dtype);
        let rank = self.shape.len() - usize::from(complex.is_some());
        let bytes = if self.dtype.is_plain(scalar) {
            Cow::Borrowed(&self.bytes[..])
        } else {
            let mut bytes = Vec::new();
            for bits in self.scalars() {
                self.dtype.encode(scalar, bits, &mut bytes);
            }
            Cow::Owned(bytes)
        };
        NumpyArray {
            dtype: complex.as_ref().unwrap_or(&self.dtype).0.to_string(),
            shape: self.shape[..rank].to_vec(),
            is_column_major: false,
            bytes,
        }
    }
}
