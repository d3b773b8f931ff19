//! The types of a kernel's arguments, as its source states them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Error;

/// The type of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[allow(missing_docs, reason = "the variants are MLIR's types")]
pub enum ScalarType {
    I1,
    I8,
    I16,
    I32,
    I64,
    Index,
    F16,
    Bf16,
    F32,
    F64,
    /// An integer of another width below 64 bits.
    Int(u8),
    /// A float of 8 bits or fewer.
    SmallFloat(SmallFloat),
}

/// One of MLIR's floats of 4, 6 or 8 bits, such as `f8E4M3FN`. [`ScalarType`] parses and prints its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SmallFloat {
    name: &'static str,
    bits: u8,
}

impl SmallFloat {
    /// What MLIR calls it.
    pub fn name(self) -> &'static str {
        self.name
    }
}

const fn small(name: &'static str, bits: u8) -> (&'static str, ScalarType) {
    (name, ScalarType::SmallFloat(SmallFloat { name, bits }))
}

/// All types but [`ScalarType::Int`].
const NAMES: &[(&str, ScalarType)] = &[
    ("i1", ScalarType::I1),
    ("i8", ScalarType::I8),
    ("i16", ScalarType::I16),
    ("i32", ScalarType::I32),
    ("i64", ScalarType::I64),
    ("index", ScalarType::Index),
    ("f16", ScalarType::F16),
    ("bf16", ScalarType::Bf16),
    ("f32", ScalarType::F32),
    ("f64", ScalarType::F64),
    small("f4E2M1FN", 4),
    small("f6E2M3FN", 6),
    small("f6E3M2FN", 6),
    small("f8E3M4", 8),
    small("f8E4M3", 8),
    small("f8E4M3FN", 8),
    small("f8E4M3FNUZ", 8),
    small("f8E4M3B11FNUZ", 8),
    small("f8E5M2", 8),
    small("f8E5M2FNUZ", 8),
    small("f8E8M0FNU", 8),
];

impl ScalarType {
    /// The bits of a value.
    pub fn bits(self, index_width: u32) -> u32 {
        match self {
            Self::I1 => 1,
            Self::I8 => 8,
            Self::I16 | Self::F16 | Self::Bf16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 => 64,
            Self::Index => index_width,
            Self::Int(bits) | Self::SmallFloat(SmallFloat { bits, .. }) => bits.into(),
        }
    }

    /// The bytes that a value takes in a buffer.
    pub fn size(self, index_width: u32) -> u32 {
        self.bits(index_width).div_ceil(8).next_power_of_two()
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(
            self,
            Self::F16 | Self::Bf16 | Self::F32 | Self::F64 | Self::SmallFloat(_)
        )
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match NAMES.iter().find(|row| row.1 == *self) {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "i{}", self.bits(0)),
        }
    }
}

impl std::str::FromStr for ScalarType {
    type Err = Error;

    /// Reads MLIR's name of the type.
    fn from_str(name: &str) -> Result<Self, Error> {
        let named = NAMES.iter().find(|row| row.0 == name).map(|row| row.1);
        let width = name.strip_prefix('i').and_then(|bits| bits.parse().ok());
        named
            .or(width.filter(|bits| (2..64).contains(bits)).map(Self::Int))
            .filter(|ty| ty.to_string() == name)
            .ok_or_else(|| Error(format!("'{name}' is no type that a host can pass")))
    }
}

impl TryFrom<String> for ScalarType {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

impl From<ScalarType> for String {
    fn from(ty: ScalarType) -> String {
        ty.to_string()
    }
}

/// A scalar, or a vector or a complex number flattened to its lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Element {
    /// The type of each lane.
    #[serde(rename = "element")]
    pub scalar: ScalarType,
    /// 1 for a scalar.
    pub lanes: u32,
    /// Whether its two lanes are a real and an imaginary part.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub complex: bool,
}

impl Element {
    /// The bytes that an element takes in a buffer.
    pub fn size(self, index_width: u32) -> u64 {
        u64::from(self.scalar.size(index_width)) * u64::from(self.lanes)
    }
}

impl From<ScalarType> for Element {
    fn from(scalar: ScalarType) -> Self {
        Element {
            scalar,
            lanes: 1,
            complex: false,
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.lanes {
            _ if self.complex => write!(f, "complex<{}>", self.scalar),
            1 => self.scalar.fmt(f),
            lanes => write!(f, "vector<{lanes}x{}>", self.scalar),
        }
    }
}

/// A strided memref. Offset and strides count elements, and `None` means dynamic.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BufferType {
    /// What it holds at each index.
    #[serde(flatten)]
    pub element: Element,
    /// The position of its first element.
    pub offset: Option<i64>,
    /// The size of each dimension.
    pub shape: Vec<Option<i64>>,
    /// The distance between neighbours in each dimension.
    pub strides: Vec<Option<i64>>,
}

impl BufferType {
    /// A memref with the default, row-major layout.
    pub fn contiguous(element: Element, shape: Vec<Option<i64>>) -> Self {
        let mut strides = vec![None; shape.len()];
        let mut next = Some(1i64);
        for (stride, size) in strides.iter_mut().zip(&shape).rev() {
            *stride = next;
            next = next
                .zip(*size)
                .and_then(|(stride, size)| stride.checked_mul(size));
        }
        BufferType {
            element,
            offset: Some(0),
            shape,
            strides,
        }
    }

    /// The offset, the sizes and the strides, in the order in which the dynamic ones are passed.
    pub fn extents(&self) -> impl Iterator<Item = Option<i64>> {
        std::iter::once(&self.offset)
            .chain(&self.shape)
            .chain(&self.strides)
            .copied()
    }

    /// How many of the [`Self::extents`] are passed.
    pub fn dynamic_count(&self) -> usize {
        self.extents().filter(Option::is_none).count()
    }
}

impl fmt::Display for BufferType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = |extent: &Option<i64>| extent.map_or("?".into(), |extent| extent.to_string());
        let shape: String = self.shape.iter().map(|size| text(size) + "x").collect();
        write!(f, "memref<{shape}{}", self.element)?;
        if *self != Self::contiguous(self.element, self.shape.clone()) {
            let strides: Vec<_> = self.strides.iter().map(text).collect();
            write!(
                f,
                ", strided<[{}], offset: {}>",
                strides.join(", "),
                text(&self.offset)
            )?;
        }
        f.write_str(">")
    }
}

/// The type of an argument.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum ArgumentType {
    /// A scalar or a vector.
    Scalar(Element),
    /// A memref.
    Buffer(BufferType),
}

impl ArgumentType {
    /// The value itself, or what a memref holds.
    pub fn element(&self) -> Element {
        match self {
            Self::Scalar(element) | Self::Buffer(BufferType { element, .. }) => *element,
        }
    }
}

impl fmt::Display for ArgumentType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(element) => element.fmt(f),
            Self::Buffer(buffer) => buffer.fmt(f),
        }
    }
}
