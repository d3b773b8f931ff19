//! Reads and writes arrays as NumPy's `.npy` files.

use std::io::{self, BufWriter, Write};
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
    let file = std::fs::read(path).context("cannot read the file")?;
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

    let decode = |at: usize| dtype.decode(scalar, &data[at * size..][..size]);
    let scalars = match header.order() {
        Order::C => (0..needed / size).map(decode).collect(),
        Order::Fortran => {
            let signed = |sizes: &[u64]| sizes.iter().map(|&size| size as i64).collect::<Vec<_>>();
            array::positions(0, &signed(&shape), &signed(header.strides()))
                .map(decode)
                .collect()
        }
    };
    Ok(Array {
        ty: ty.clone(),
        dtype,
        shape,
        scalars,
    })
}

/// Writes `array`, and replaces a file at `path` only once that has succeeded.
pub fn write(path: &Path, array: &Array) -> Result<()> {
    let draft = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |path| {
        std::fs::File::create_new(path)
    })?;
    let options = npyz::WriteOptions::new()
        .dtype(DType::Plain(array.dtype.0.clone()))
        .shape(&array.shape);
    let mut file = BufWriter::new(draft);
    let mut writer = options.writer(&mut file).begin_nd()?;
    array
        .scalars
        .iter()
        .try_for_each(|&bits| writer.push(&Bits(bits)))?;
    writer.finish()?;
    file.into_inner()?.persist(path)?;
    Ok(())
}
