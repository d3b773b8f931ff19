//! Reads and writes arrays as NumPy's `.npy` files.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use npyz::{DType, DTypeError, NpyHeader, Order, TypeStr, WriterBuilder};
use spv_reflect::BufferType;
use spv_runner::{Array, NumpyArray};

/// Reads the contents of a memref of type `ty`.
pub fn read(path: &Path, ty: &BufferType) -> Result<Array> {
    let mut file = std::fs::read(path).context("cannot read the file")?;
    let mut data = &file[..];
    let header = NpyHeader::from_reader(&mut data).context("not a .npy file")?;
    let start = file.len() - data.len();
    file.drain(..start);
    let given = NumpyArray {
        dtype: match header.dtype() {
            DType::Plain(name) => name.to_string(),
            record => record.descr(),
        },
        shape: header.shape().to_vec(),
        is_column_major: header.order() == Order::Fortran,
        bytes: file.into(),
    };
    Array::from_numpy(ty, given)
}

/// The bytes of an element, which npyz writes whatever the dtype.
struct Element<'a>(&'a [u8]);

impl npyz::Serialize for Element<'_> {
    type TypeWriter = Self;

    fn writer(_: &DType) -> Result<Self, DTypeError> {
        Ok(Element(&[]))
    }
}

impl npyz::TypeWrite for Element<'_> {
    type Value = Self;

    fn write_one<W: Write>(&self, mut writer: W, value: &Self) -> io::Result<()> {
        writer.write_all(value.0)
    }
}

pub fn write(out: impl Write, array: &Array) -> io::Result<()> {
    let array = array.to_numpy();
    let dtype: TypeStr = array.dtype.parse().map_err(io::Error::other)?;
    let size = dtype.size_field() as usize;
    let options = npyz::WriteOptions::new()
        .dtype(DType::Plain(dtype))
        .shape(&array.shape);
    let mut writer = options.writer(out).begin_nd()?;
    writer.extend(array.bytes.chunks(size).map(Element))?;
    writer.finish()
}
