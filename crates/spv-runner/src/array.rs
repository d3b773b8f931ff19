//! The contents of a memref argument, and their layout in a kernel's memory.

use anyhow::{Context, Result, bail, ensure};
use spv_reflect::{BufferType, Element, ScalarType, View};

use crate::dtype::Dtype;
use crate::number::{self, HOST_INDEX_WIDTH};

/// Arrays and their memories are held whole, so larger ones are refused instead of exhausting the machine.
const MAX_SCALARS: u64 = 1 << 29;

/// The contents of a memref or a tensor.
#[derive(Clone)]
pub struct Array {
    /// The type that it is passed as.
    pub ty: BufferType,
    /// How NumPy spells the elements.
    pub(crate) dtype: Dtype,
    /// The memref's sizes, and then those of a vector element.
    pub shape: Vec<u64>,
    /// Every lane of every element, in row-major order, little-endian and at its natural size.
    pub(crate) bytes: Vec<u8>,
}

/// The number of scalars in `shape`.
pub fn count(shape: &[u64]) -> Result<usize> {
    let product = shape
        .iter()
        .try_fold(1u64, |count, &size| count.checked_mul(size));
    match product {
        Some(count)
            if shape
                .iter()
                .chain([&count])
                .all(|&size| size <= MAX_SCALARS) =>
        {
            Ok(count as usize)
        }
        _ => bail!("the shape {shape:?} has more than {MAX_SCALARS} elements"),
    }
}

/// The positions of the elements of a strided layout, in row-major order.
pub(crate) fn positions(
    offset: i64,
    shape: &[i64],
    strides: &[i64],
) -> impl Iterator<Item = usize> {
    (0..shape.iter().product()).map(move |mut rest: i64| {
        let mut position = offset;
        for (size, stride) in shape.iter().zip(strides).rev() {
            position += rest % size * stride;
            rest /= size;
        }
        position as usize
    })
}

fn pack(ty: ScalarType, scalars: impl Iterator<Item = u64>) -> Vec<u8> {
    let size = ty.size(HOST_INDEX_WIDTH) as usize;
    let mut bytes = Vec::with_capacity(scalars.size_hint().0 * size);
    for bits in scalars {
        bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
    }
    bytes
}

impl Array {
    /// An array of the bits of each scalar, in row-major order.
    pub fn new(ty: &BufferType, shape: Vec<u64>, scalars: impl Iterator<Item = u64>) -> Self {
        Array {
            ty: ty.clone(),
            dtype: Dtype::of(ty.element.scalar),
            shape,
            bytes: pack(ty.element.scalar, scalars),
        }
    }

    /// A scalar or a vector, as an array without dimensions of its own.
    pub(crate) fn of_value(element: Element, lanes: &[u64]) -> Self {
        let shape = if element.lanes > 1 {
            vec![element.lanes.into()]
        } else {
            Vec::new()
        };
        Array::new(
            &BufferType::contiguous(element, Vec::new()),
            shape,
            lanes.iter().copied(),
        )
    }

    fn scalar_size(&self) -> usize {
        self.ty.element.scalar.size(HOST_INDEX_WIDTH) as usize
    }

    /// How many scalars it has.
    pub fn scalar_count(&self) -> usize {
        self.bytes.len() / self.scalar_size()
    }

    /// The bits of one scalar.
    pub fn get(&self, at: usize) -> u64 {
        let size = self.scalar_size();
        number::from_bytes(&self.bytes[at * size..][..size])
    }

    pub(crate) fn scalars(&self) -> impl Iterator<Item = u64> {
        self.bytes
            .chunks_exact(self.scalar_size())
            .map(number::from_bytes)
    }

    /// Whether `view` shows a memory that is, byte for byte, the array.
    fn is_whole_memory(&self, view: &View, index_width: u32) -> bool {
        let scalar = self.ty.element.scalar;
        let dense = BufferType::contiguous(
            self.ty.element,
            view.shape.iter().copied().map(Some).collect(),
        );
        scalar != ScalarType::I1
            && scalar.size(index_width) as usize == self.scalar_size()
            && view.offset == 0
            && view.strides.iter().copied().map(Some).eq(dense.strides)
    }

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

    /// The literal of a scalar with these bits.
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
    /// It has no values then, until [`Array::take_back`].
    pub(crate) fn give_away(&mut self, memory: usize, index_width: u32) -> Result<(View, Vec<u8>)> {
        let shape: Vec<_> = self.shape[..self.ty.shape.len()]
            .iter()
            .map(|&size| size as i64)
            .collect();
        let view = View::for_type(&self.ty, &shape, memory).context("its strides overflow")?;
        let span = view
            .span()
            .filter(|span| span.start >= 0)
            .context("its layout reaches outside its memory")?;
        if self.is_whole_memory(&view, index_width) {
            return Ok((view, std::mem::take(&mut self.bytes)));
        }
        let element = self.ty.element;
        let mut bytes = vec![
            0;
            count(&[span.end as u64, element.lanes.into()])?
                * element.scalar.size(index_width) as usize
        ];
        for (range, bits) in self.byte_ranges(&view, index_width).zip(self.scalars()) {
            let fits = element.scalar != ScalarType::Index
                || spv_ir::sign_extend(bits, index_width) == bits as i64;
            ensure!(
                fits,
                "{} does not fit in an index of {index_width} bits",
                self.show(bits)
            );
            bytes[range.clone()].copy_from_slice(&bits.to_le_bytes()[..range.len()]);
        }
        self.bytes = Vec::new();
        Ok((view, bytes))
    }

    /// The array that `view` shows of `bytes`.
    pub(crate) fn from_memory(
        ty: &BufferType,
        view: &View,
        bytes: &[u8],
        index_width: u32,
    ) -> Self {
        let lanes = (ty.element.lanes > 1).then_some(ty.element.lanes.into());
        let shape = view
            .shape
            .iter()
            .map(|&size| size as u64)
            .chain(lanes)
            .collect();
        let mut array = Array::new(ty, shape, std::iter::empty());
        array.bytes = array.gather(view, bytes, index_width);
        array
    }

    /// Reads the array back from what [`Array::give_away`] returned.
    pub(crate) fn take_back(&mut self, view: &View, bytes: Vec<u8>, index_width: u32) {
        self.bytes = if self.is_whole_memory(view, index_width) {
            bytes
        } else {
            self.gather(view, &bytes, index_width)
        };
    }

    fn gather(&self, view: &View, bytes: &[u8], index_width: u32) -> Vec<u8> {
        if self.is_whole_memory(view, index_width) {
            let count = self.shape.iter().product::<u64>() as usize;
            return bytes[..count * self.scalar_size()].to_vec();
        }
        let load = |range: std::ops::Range<usize>| {
            let bits = number::from_bytes(&bytes[range]);
            match self.ty.element.scalar {
                ScalarType::I1 => u64::from(bits != 0),
                ScalarType::Index => spv_ir::sign_extend(bits, index_width) as u64,
                _ => bits,
            }
        };
        pack(
            self.ty.element.scalar,
            self.byte_ranges(view, index_width).map(load),
        )
    }
}
