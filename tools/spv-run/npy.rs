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
    /// The usual spelling of `ty`. NumPy has no bf16, so that is stored as its bits.
    pub fn of(ty: ScalarType) -> Self {
        let size = ty.size(HOST_INDEX_WIDTH);
        let kind = match ty {
            ScalarType::I1 => 'b',
            ScalarType::Bf16 => 'u',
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

    fn holds(&self, ty: ScalarType) -> bool {
        let same_size = self.size() == ty.size(HOST_INDEX_WIDTH) as usize;
        match (ty, self.0.type_char()) {
            (ScalarType::I1, kind) => kind == TypeChar::Bool,
            (ScalarType::Bf16, kind) => {
                same_size && matches!(kind, TypeChar::Uint | TypeChar::RawData)
            }
            (ScalarType::Index, TypeChar::Int | TypeChar::Uint) => matches!(self.size(), 4 | 8),
            (_, TypeChar::Int | TypeChar::Uint) => same_size && !ty.is_float(),
            (_, kind) => same_size && ty.is_float() && kind == TypeChar::Float,
        }
    }

    fn decode(&self, ty: ScalarType, bytes: &[u8]) -> u64 {
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let big = self.0.endianness() == Endianness::Big;
        let bits = if big {
            bytes.iter().fold(0, push)
        } else {
            bytes.iter().rfold(0, push)
        };
        match ty {
            ScalarType::I1 => u64::from(bits != 0),
            ScalarType::Index if !self.is_unsigned() => {
                spv_ir::sign_extend(bits, 8 * bytes.len() as u32) as u64
            }
            _ => bits,
        }
    }
}

/// A scalar that npyz writes in whatever dtype the file has.
pub struct Bits(u64);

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
        match self.0.endianness() {
            Endianness::Big => writer.write_all(&value.0.to_be_bytes()[8 - self.size()..]),
            _ => writer.write_all(&value.0.to_le_bytes()[..self.size()]),
        }
    }
}

/// Reads the contents of a memref of type `ty`.
pub fn read(path: &Path, ty: &BufferType) -> Result<Array> {
    let mut file = std::fs::read(path).context("cannot read the file")?;
    let mut data = &file[..];
    let header = NpyHeader::from_reader(&mut data).context("not a .npy file")?;
    let scalar = ty.element.scalar;
    let dtype = match header.dtype() {
        DType::Plain(name) if Dtype(name.clone()).holds(scalar) => Dtype(name),
        other => bail!(
            "its dtype is {}, but {scalar} needs '{}'",
            other.descr(),
            Dtype::of(scalar).0
        ),
    };
    let shape = header.shape().to_vec();
    Array::check_shape(ty, &shape)?;
    let size = dtype.size();
    let needed = array::count(&shape)? * dtype.size();
    ensure!(
        data.len() >= needed,
        "the file is cut short: it has {} of {needed} bytes of data",
        data.len()
    );

    let is_row_major = header.order() == Order::C;
    if is_row_major && dtype.0 == Dtype::of(scalar).0 && scalar != ScalarType::I1 {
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
        let signed = |sizes: &[u64]| Vec::from_iter(sizes.iter().map(|&size| size as i64));
        let sizes = signed(&shape);
        let strides = signed(header.strides());
        Array::new(ty, shape, array::positions(0, &sizes, &strides).map(decode))
    };
    Ok(Array { dtype, ..array })
}

pub fn write(out: impl Write, array: &Array) -> io::Result<()> {
    let options = npyz::WriteOptions::new()
        .dtype(DType::Plain(array.dtype.0.clone()))
        .shape(&array.shape);
    let mut writer = options.writer(out).begin_nd()?;
    writer.extend(array.scalars().map(Bits))?;
    writer.finish()
}
