//! Checks argument values against an entry point, and packs them for a driver.

use std::collections::BTreeMap;

use crate::{
    Api, Argument, ArgumentType, Binding, BufferType, EntryPoint, Error, Place, Reflection,
    ScalarType,
};

/// Far above any real kernel's scalars; keeps a damaged file from sizing an allocation.
const MAX_SCALAR_BLOCK: u32 = 1 << 24;

/// The arguments of one launch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments {
    /// One for each argument.
    pub values: Vec<Value>,
    /// The little-endian bytes that buffers view. Several buffers may view one memory.
    pub memories: Vec<Vec<u8>>,
}

/// The value of one argument.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// The bits of each lane. An integer may be sign- or zero-extended, and an `index` is sign-extended.
    Scalar(Vec<u64>),
    /// A memref.
    Buffer(View),
}

/// Where a memref's elements lie in a memory. Offset and strides count elements.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// An index into [`Arguments::memories`].
    pub memory: usize,
    /// The position of its first element.
    pub offset: i64,
    /// The size of each dimension.
    pub shape: Vec<i64>,
    /// The distance between neighbours in each dimension.
    pub strides: Vec<i64>,
}

/// What a driver takes. Memories are named by their index in [`Arguments::memories`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Packed {
    /// Vulkan: the contents of the entry point's scalar block.
    pub scalar_block: Vec<u8>,
    /// Vulkan: the memory at each binding, but for the scalar block's.
    pub descriptors: BTreeMap<Binding, usize>,
    /// OpenCL: the kernel's parameters.
    pub parameters: BTreeMap<u32, Parameter>,
}

/// One parameter of an OpenCL kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// A pointer to a memory.
    Memory(usize),
    /// A value of 1, 2, 4 or 8 bytes.
    Scalar {
        /// Zero-extended.
        bits: u64,
        /// In bytes.
        size: u32,
    },
}

impl View {
    /// The tightest view of `shape` that keeps the static offset and strides of `ty`.
    /// `None` if its extents overflow.
    pub fn for_type(ty: &BufferType, shape: &[i64], memory: usize) -> Option<View> {
        let mut strides = vec![0; shape.len()];
        // The static strides come first, so that dynamic ones step over them wherever they stand.
        let mut reach = 1i64;
        for dynamic in [false, true] {
            for ((stride, known), &size) in strides.iter_mut().zip(&ty.strides).zip(shape).rev() {
                if known.is_none() == dynamic {
                    *stride = known.unwrap_or(reach);
                    reach =
                        reach.checked_add(stride.checked_abs()?.checked_mul(size.max(1) - 1)?)?;
                }
            }
        }
        let mut view = View {
            memory,
            offset: 0,
            shape: shape.to_vec(),
            strides,
        };
        view.offset = ty.offset.unwrap_or(view.span()?.start.checked_neg()?);
        Some(view)
    }

    /// The positions from the view's lowest element to its highest. `None` if they overflow.
    pub fn span(&self) -> Option<std::ops::Range<i64>> {
        if self.shape.contains(&0) {
            return Some(0..0);
        }
        let mut span = self.offset..self.offset.checked_add(1)?;
        for (size, stride) in self.shape.iter().zip(&self.strides) {
            let step = size.checked_sub(1)?.checked_mul(*stride)?;
            let end = if step < 0 {
                &mut span.start
            } else {
                &mut span.end
            };
            *end = end.checked_add(step)?;
        }
        Some(span)
    }

    fn extents(&self) -> impl Iterator<Item = i64> {
        std::iter::once(&self.offset)
            .chain(&self.shape)
            .chain(&self.strides)
            .copied()
    }

    fn check(
        &self,
        ty: &BufferType,
        element_size: u32,
        memory_sizes: &[usize],
    ) -> Result<(), String> {
        let View {
            memory,
            offset,
            shape,
            strides,
        } = self;
        let fits = shape.len() == ty.shape.len()
            && strides.len() == shape.len()
            && shape.iter().all(|&size| size >= 0)
            && ty
                .extents()
                .zip(self.extents())
                .all(|(known, given)| known.is_none_or(|known| known == given));
        if !fits {
            return Err(format!(
                "is given shape {shape:?}, strides {strides:?} and offset {offset}"
            ));
        }
        let bytes = *memory_sizes
            .get(*memory)
            .ok_or_else(|| format!("views memory {memory}, which does not exist"))?;
        let count = (bytes / element_size as usize) as i64;
        match self.span() {
            Some(span) if span.start >= 0 && span.end <= count => Ok(()),
            _ => Err(format!("reaches outside its memory of {bytes} bytes")),
        }
    }
}

struct Packer {
    api: Api,
    index_width: u32,
    packed: Packed,
}

impl Packer {
    fn argument(
        &mut self,
        argument: &Argument,
        value: &Value,
        memory_sizes: &[usize],
    ) -> Result<(), String> {
        argument.validate(self.index_width)?;
        let places = &argument.places;
        match (&argument.ty, value) {
            (ArgumentType::Scalar(element), Value::Scalar(lanes))
                if lanes.len() == places.len() =>
            {
                places
                    .iter()
                    .zip(lanes)
                    .try_for_each(|(place, bits)| self.scalar(*place, element.scalar, *bits))
            }
            (ArgumentType::Buffer(ty), Value::Buffer(view)) => {
                view.check(ty, argument.element_size, memory_sizes)?;
                let reach = view.span().map_or(0, |span| span.end);
                let scalars = i128::from(reach) * i128::from(ty.element.lanes);
                if scalars > 1 << (self.index_width - 1) {
                    let width = self.index_width;
                    return Err(format!(
                        "has more elements than an index of {width} bits can reach"
                    ));
                }
                self.put(places[0], Parameter::Memory(view.memory))?;
                let dynamic = ty
                    .extents()
                    .zip(view.extents())
                    .filter(|(known, _)| known.is_none());
                for (place, (_, extent)) in places[1..].iter().zip(dynamic) {
                    self.scalar(*place, ScalarType::Index, extent as u64)?;
                }
                Ok(())
            }
            (_, Value::Scalar(lanes)) => Err(format!("is given a scalar of {} lanes", lanes.len())),
            (_, Value::Buffer(_)) => Err("is given a buffer".into()),
        }
    }

    fn scalar(&mut self, place: Place, ty: ScalarType, bits: u64) -> Result<(), String> {
        let width = ty.bits(self.index_width);
        let kept = bits & (u64::MAX >> (64 - width));
        // Casts, comparisons and loops read an index as signed, so its top bit is not for magnitude.
        let fits_signed = matches!((bits as i64) >> (width - 1), 0 | -1);
        let fits_unsigned = kept == bits && ty != ScalarType::Index;
        if !fits_signed && !fits_unsigned {
            return Err(format!(
                "is given {}, which does not fit in {width} bits",
                bits as i64
            ));
        }
        self.put(
            place,
            Parameter::Scalar {
                bits: kept,
                size: ty.size(self.index_width),
            },
        )
    }

    fn put(&mut self, place: Place, piece: Parameter) -> Result<(), String> {
        let taken = match (self.api, place, piece) {
            (Api::OpenCl, Place::Parameter { parameter }, _) => {
                self.packed.parameters.insert(parameter, piece).is_some()
            }
            (Api::Vulkan, Place::Descriptor(binding), Parameter::Memory(memory)) => {
                self.packed.descriptors.insert(binding, memory).is_some()
            }
            (Api::Vulkan, Place::Slot { offset }, Parameter::Scalar { bits, size }) => {
                let start = offset as usize;
                let size = size as usize;
                let slot = self.packed.scalar_block.get_mut(start..start + size);
                let slot = slot
                    .ok_or_else(|| format!("has a slot at {offset}, outside the scalar block"))?;
                slot.copy_from_slice(&bits.to_le_bytes()[..size]);
                false
            }
            _ => return Err(format!("has a place of the wrong kind for {}", self.api)),
        };
        if taken {
            Err("shares a place with another argument".into())
        } else {
            Ok(())
        }
    }
}

impl Reflection {
    /// Checks `arguments` against the signature of `entry`, and puts each piece in its place.
    pub fn pack(&self, entry: &EntryPoint, arguments: &Arguments) -> Result<Packed, Error> {
        let sizes = Vec::from_iter(arguments.memories.iter().map(Vec::len));
        self.pack_values(entry, &arguments.values, &sizes)
    }

    /// As [`Self::pack`], for memories that are elsewhere and have these sizes in bytes.
    pub fn pack_values(
        &self,
        entry: &EntryPoint,
        values: &[Value],
        memory_sizes: &[usize],
    ) -> Result<Packed, Error> {
        let name = &entry.name;
        let expected = entry.arguments.len();
        let given = values.len();
        if expected != given {
            return Err(Error(format!(
                "kernel '{name}' takes {expected} arguments, but is given {given}"
            )));
        }
        let size = entry.scalar_block.map_or(0, |block| block.size);
        if size > MAX_SCALAR_BLOCK || !size.is_multiple_of(4) {
            return Err(Error(format!(
                "kernel '{name}' has a scalar block of {size} bytes, which is not a valid size"
            )));
        }
        let packed = Packed {
            scalar_block: vec![0; size as usize],
            ..Packed::default()
        };
        let mut packer = Packer {
            api: self.api,
            index_width: self.index_width,
            packed,
        };
        for (index, (argument, value)) in entry.arguments.iter().zip(values).enumerate() {
            let located = |cause| {
                Error(format!(
                    "argument {index} of '{name}', of type {}, {cause}",
                    argument.ty
                ))
            };
            packer
                .argument(argument, value, memory_sizes)
                .map_err(located)?;
        }
        Ok(packer.packed)
    }
}
