//! Reads and writes arrays as NumPy's `.npy` files.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, DTypeError, Endianness, NpyHeader, Order, TypeChar, TypeStr, WriterBuilder};
use spv_reflect::{BufferType, ScalarType};

use crate::array::{self, Array};
use crate::number::HOST_INDEX_WIDTH;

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

/// A scalar that npyz writes in whatever dtype the file has.
pub struct Bits {
    real: u64,
    imaginary: Option<u64>,
}

impl npyz::Serialize for Bits {
    type TypeWriter = Dtype;

    fn writer(dtype: &DType) -> Result<Dtype, DTypeError> {
        match dtype {
            DType::Plain(name) => Ok(Dtype(name.clone())),
            _ => Err(DTypeError::custom("expected a scalar type")),
        }
    }
}

impl npyz::TypeWrite for Dtype {
    type Value = Bits;

    fn write_one<W: Write>(&self, mut writer: W, value: &Bits) -> io::Result<()> {
        let size = self.size() / (1 + usize::from(value.imaginary.is_some()));
        for part in [value.real].into_iter().chain(value.imaginary) {
            match self.0.endianness() {
                Endianness::Big => writer.write_all(&part.to_be_bytes()[8 - size..])?,
                _ => writer.write_all(&part.to_le_bytes()[..size])?,
            }
        }
        Ok(())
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

/// Reads the contents of a memref of type `ty`.
pub fn read(path: &Path, ty: &BufferType) -> Result<Array> {
    let mut file = std::fs::read(path).context("cannot read the file")?;
    let mut data = &file[..];
    let header = NpyHeader::from_reader(&mut data).context("not a .npy file")?;
    let scalar = ty.element.scalar;
    let signed = |sizes: &[u64]| Vec::from_iter(sizes.iter().map(|&size| size as i64));
    let mut shape = header.shape().to_vec();
    let mut strides = signed(header.strides());
    let dtype = match header.dtype() {
        // The parts of complex numbers are one more dimension.
        DType::Plain(name) if ty.element.complex && name.type_char() == TypeChar::Complex => {
            shape.push(2);
            strides = strides.iter().map(|stride| 2 * stride).chain([1]).collect();
            Dtype(name.clone()).changed('f', name.size_field() as usize / 2)
        }
        DType::Plain(name) => Some(Dtype(name)),
        _ => None,
    };
    let Some(dtype) = dtype.filter(|dtype| dtype.holds(scalar)) else {
        let usual = Dtype::of(scalar);
        let needed = complex_dtype(ty, &usual).unwrap_or(usual);
        let element = if ty.element.complex {
            ty.element
        } else {
            scalar.into()
        };
        bail!(
            "its dtype is {}, but {element} needs '{}'",
            header.dtype().descr(),
            needed.0
        );
    };
    Array::check_shape(ty, &shape)?;
    let size = dtype.size();
    let needed = array::count(&shape)? * dtype.size();
    ensure!(
        data.len() >= needed,
        "the file is cut short: it has {} of {needed} bytes of data",
        data.len()
    );

    let width = scalar.bits(HOST_INDEX_WIDTH);
    if matches!(scalar, ScalarType::Int(_) | ScalarType::SmallFloat(_)) {
        for bits in data[..needed]
            .chunks(size)
            .map(|bytes| dtype.decode_whole(bytes))
        {
            let number = spv_ir::sign_extend(bits, 8 * size as u32);
            let fits = bits >> width == 0 || !scalar.is_float() && number >> (width - 1) == -1;
            ensure!(fits, "it holds {number}, which does not fit in {scalar}");
        }
    }
    let is_row_major = header.order() == Order::C;
    if is_row_major && dtype.0 == Dtype::of(scalar).0 && width as usize == 8 * size {
        let start = file.len() - data.len();
        file.truncate(start + needed);
        file.drain(..start);
        let empty = Array::new(ty, shape, std::iter::empty());
        return Ok(Array {
            bytes: file,
            ..empty
        });
    }
    let decode = |at: usize| dtype.decode(scalar, &data[at * size..][..size]);
    let array = if is_row_major {
        Array::new(ty, shape, (0..needed / size).map(decode))
    } else {
        let sizes = signed(&shape);
        Array::new(ty, shape, array::positions(0, &sizes, &strides).map(decode))
    };
    Ok(Array { dtype, ..array })
}

pub fn write(out: impl Write, array: &Array) -> io::Result<()> {
    let complex = complex_dtype(&array.ty, &array.dtype);
    let shape = &array.shape[..array.shape.len() - usize::from(complex.is_some())];
    let options = npyz::WriteOptions::new()
        .dtype(DType::Plain(
            complex.as_ref().unwrap_or(&array.dtype).0.clone(),
        ))
        .shape(shape);
    let mut writer = options.writer(out).begin_nd()?;
    let width = array.ty.element.scalar.bits(HOST_INDEX_WIDTH);
    let is_signed = array.dtype.0.type_char() == TypeChar::Int;
    let mut scalars = array.scalars();
    while let Some(bits) = scalars.next() {
        writer.push(&Bits {
            real: if is_signed {
                spv_ir::sign_extend(bits, width) as u64
            } else {
                bits
            },
            imaginary: complex.as_ref().and_then(|_| scalars.next()),
        })?;
    }
    writer.finish()
}
