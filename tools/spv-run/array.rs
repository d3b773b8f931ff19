//! The contents of a memref argument, and their layout in a kernel's memory.

use anyhow::{Context, Result, ensure};
use spv_reflect::{BufferType, ScalarType, View};

use crate::npy::Dtype;
use crate::number;

/// Arrays and their memories are held whole, so larger ones are refused instead of exhausting the machine.
const MAX_SCALARS: u64 = 1 << 29;

#[derive(Clone)]
pub struct Array {
    pub ty: BufferType,
    /// How its file spells the elements.
    pub dtype: Dtype,
    /// The memref's sizes, and then those of a vector element.
    pub shape: Vec<u64>,
    /// Every lane of every element, in row-major order.
    pub scalars: Vec<u64>,
}

/// The number of scalars in `shape`.
pub fn count(shape: &[u64]) -> Result<usize> {
    let count = shape.iter().try_fold(1u64, |count, &size| {
        count.checked_mul(size).filter(|_| size <= MAX_SCALARS)
    });
    let count = count.filter(|&count| count <= MAX_SCALARS);
    Ok(
        count
            .with_context(|| format!("the shape {shape:?} has more than {MAX_SCALARS} elements"))?
            as usize,
    )
}

/// The positions of the elements of a strided layout, in row-major order.
pub fn positions(offset: i64, shape: &[i64], strides: &[i64]) -> impl Iterator<Item = usize> {
    (0..shape.iter().product()).map(move |mut rest: i64| {
        let mut position = offset;
        for (size, stride) in shape.iter().zip(strides).rev() {
            position += rest % size * stride;
            rest /= size;
        }
        position as usize
    })
}

impl Array {
    /// Checks that `shape` is one that a memref of type `ty` can have.
    pub fn check_shape(ty: &BufferType, shape: &[u64]) -> Result<()> {
        let fits = shape
            .split_at_checked(ty.shape.len())
            .is_some_and(|(sizes, lanes)| {
                sizes
                    .iter()
                    .zip(&ty.shape)
                    .all(|(&size, known)| known.is_none_or(|known| known as u64 == size))
                    && count(lanes).is_ok_and(|count| count == ty.element.lanes as usize)
                    && (ty.element.lanes > 1 || lanes.is_empty())
            });
        ensure!(fits, "the shape {shape:?} does not fit that type");
        Ok(())
    }

    pub fn show(&self, bits: u64) -> String {
        number::show(self.ty.element.scalar, self.dtype.is_unsigned(), bits)
    }

    /// The bytes of the memory that each scalar takes.
    fn byte_ranges(
        &self,
        view: &View,
        index_width: u32,
    ) -> impl Iterator<Item = std::ops::Range<usize>> {
        let lanes = self.ty.element.lanes as usize;
        let size = self.ty.element.scalar.size(index_width) as usize;
        let elements = positions(view.offset, &view.shape, &view.strides);
        elements
            .flat_map(move |at| at * lanes..(at + 1) * lanes)
            .map(move |at| at * size..(at + 1) * size)
    }

    /// Lays the array out as its type says, in a memory that will be number `memory` of the launch.
    pub fn to_memory(&self, memory: usize, index_width: u32) -> Result<(View, Vec<u8>)> {
        let shape: Vec<_> = self.shape[..self.ty.shape.len()]
            .iter()
            .map(|&size| size as i64)
            .collect();
        let view = View::for_type(&self.ty, &shape, memory).context("its strides overflow")?;
        let span = view
            .span()
            .filter(|span| span.start >= 0)
            .context("its layout reaches outside its memory")?;
        let element = self.ty.element;
        let mut bytes = vec![
            0;
            count(&[span.end as u64, element.lanes.into()])?
                * element.scalar.size(index_width) as usize
        ];
        for (range, &bits) in self.byte_ranges(&view, index_width).zip(&self.scalars) {
            let fits = element.scalar != ScalarType::Index
                || number::fits((bits as i64).into(), index_width);
            ensure!(
                fits,
                "{} does not fit in an index of {index_width} bits",
                self.show(bits)
            );
            bytes[range.clone()].copy_from_slice(&bits.to_le_bytes()[..range.len()]);
        }
        Ok((view, bytes))
    }

    /// The array that `view` shows of `bytes`.
    pub fn from_memory(ty: &BufferType, view: &View, bytes: &[u8], index_width: u32) -> Self {
        let lanes = (ty.element.lanes > 1).then_some(ty.element.lanes.into());
        let shape = view
            .shape
            .iter()
            .map(|&size| size as u64)
            .chain(lanes)
            .collect();
        let mut array = Array {
            ty: ty.clone(),
            dtype: Dtype::of(ty.element.scalar),
            shape,
            scalars: Vec::new(),
        };
        array.load_memory(view, bytes, index_width);
        array
    }

    /// Reads the array back from what [`Array::to_memory`] returned.
    pub fn load_memory(&mut self, view: &View, bytes: &[u8], index_width: u32) {
        let load = |range: std::ops::Range<usize>| {
            let bits = bytes[range]
                .iter()
                .rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
            match self.ty.element.scalar {
                ScalarType::I1 => u64::from(bits != 0),
                ScalarType::Index if !self.dtype.is_unsigned() => {
                    spv_ir::sign_extend(bits, index_width) as u64
                }
                _ => bits,
            }
        };
        self.scalars = self.byte_ranges(view, index_width).map(load).collect();
    }
}
