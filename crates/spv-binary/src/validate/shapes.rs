//! Numbers, vectors, arrays and cooperative matrices, whether the dialect has a type for them or a `!spirv.type`
//! holds them.

use spv_grammar::{Enumerant, Op};
use spv_ir::{Attr, Sign, Type};
use spv_spirv::{self as spirv, CoopMatrixType, GeneralType, RuntimeArrayType, StructType};

/// A number in a type. It is `None` if a specialization constant gives it.
pub type Size = Option<u32>;

/// Whether two sizes can be equal.
pub fn agree(a: Size, b: Size) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}

/// The operands of the instruction that declares a `!spirv.type`.
#[derive(Clone, Copy)]
pub struct Declared {
    pub opcode: Op,
    pub arguments: &'static [Attr],
}

impl Declared {
    pub fn of(ty: Type) -> Option<Self> {
        let general: &GeneralType = ty.get()?;
        Some(Self {
            opcode: general.opcode,
            arguments: general.arguments.as_array()?,
        })
    }

    /// The type that comes first, as an element does.
    pub fn element(self) -> Option<Type> {
        self.arguments.first()?.as_type()
    }

    /// The literal or the constant at `index`.
    pub fn number(self, index: usize) -> Size {
        let argument = *self.arguments.get(index)?;
        let number = argument.as_bits().or(argument.element_bits().next())?;
        number.try_into().ok()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Bool,
    Int,
    Float,
}

/// The shape of a cooperative matrix.
#[derive(Clone, Copy, PartialEq)]
pub struct Tile {
    pub scope: Size,
    pub rows: Size,
    pub columns: Size,
    pub usage: Size,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Scalar,
    Vector(Size),
    Matrix(Tile),
}

impl Extent {
    /// Whether an instruction can pair their components.
    pub fn matches(self, other: Self) -> bool {
        match (self, other) {
            (Self::Vector(a), Self::Vector(b)) => agree(a, b),
            (Self::Matrix(a), Self::Matrix(b)) => {
                agree(a.scope, b.scope) && agree(a.rows, b.rows) && agree(a.columns, b.columns)
            }
            _ => self == other,
        }
    }
}

/// A scalar, or a vector or a cooperative matrix of them.
#[derive(Clone, Copy)]
pub struct Numbers {
    pub element: Type,
    pub class: Class,
    pub bits: u32,
    pub extent: Extent,
}

impl Numbers {
    pub fn of(ty: Type) -> Option<Self> {
        let Some((element, extent)) = components(ty) else {
            return Self::scalar(ty);
        };
        Some(Self {
            extent,
            ..Self::scalar(element)?
        })
    }

    pub fn scalar(element: Type) -> Option<Self> {
        let (class, bits) = match Declared::of(element) {
            Some(declared) if declared.opcode == Op::TypeInt => (Class::Int, declared.number(0)?),
            Some(declared) if declared.opcode == Op::TypeFloat => {
                (Class::Float, declared.number(0)?)
            }
            _ if spirv::is_bool(element) => (Class::Bool, 1),
            _ if element.is_int() => (Class::Int, element.bits()?),
            _ if element.is_float() => (Class::Float, element.bits()?),
            _ => return None,
        };
        Some(Self {
            element,
            class,
            bits,
            extent: Extent::Scalar,
        })
    }

    /// How many components a scalar or a vector has.
    pub fn lanes(self) -> Size {
        match self.extent {
            Extent::Scalar => Some(1),
            Extent::Vector(lanes) => lanes,
            Extent::Matrix(_) => None,
        }
    }

    pub fn is_vector(self) -> bool {
        matches!(self.extent, Extent::Vector(_))
    }

    pub fn is_signed(self) -> bool {
        self.element.sign() == Some(Sign::Signed)
    }

    pub fn tile(self) -> Option<Tile> {
        match self.extent {
            Extent::Matrix(tile) => Some(tile),
            _ => None,
        }
    }
}

fn components(ty: Type) -> Option<(Type, Extent)> {
    if ty.is_vector() {
        return Some((ty.element()?, Extent::Vector(spirv::member_count(ty))));
    }
    if let Some(matrix) = ty.get::<CoopMatrixType>() {
        let tile = Tile {
            scope: Some(matrix.scope.word()),
            rows: Some(matrix.rows()),
            columns: Some(matrix.columns()),
            usage: Some(matrix.usage.word()),
        };
        return Some((matrix.element, Extent::Matrix(tile)));
    }
    let declared = Declared::of(ty)?;
    let extent = match declared.opcode {
        Op::TypeVector | Op::TypeVectorIdEXT => Extent::Vector(declared.number(1)),
        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => Extent::Matrix(Tile {
            scope: declared.number(1),
            rows: declared.number(2),
            columns: declared.number(3),
            usage: declared.number(4),
        }),
        _ => return None,
    };
    Some((declared.element()?, extent))
}

/// Any kind of array.
#[derive(Clone, Copy)]
pub struct Array {
    pub element: Type,
    pub count: Size,
    /// Zero if none is stated.
    pub stride: Size,
    pub is_runtime: bool,
}

impl Array {
    pub fn of(ty: Type) -> Option<Self> {
        if let Some((element, stride)) = spirv::array_parts(ty) {
            return Some(Self {
                element,
                count: spirv::member_count(ty),
                stride: Some(stride),
                is_runtime: ty.is::<RuntimeArrayType>(),
            });
        }
        let declared = Declared::of(ty)?;
        if !matches!(declared.opcode, Op::TypeArray | Op::TypeRuntimeArray) {
            return None;
        }
        let decorations = ty.get::<GeneralType>()?.decorations;
        let stride = decorations.entry("array_stride").and_then(Attr::as_enum);
        let is_by_id = decorations.entry("array_stride_id_ext").is_some();
        Some(Self {
            element: declared.element()?,
            count: declared.number(1),
            stride: (!is_by_id).then_some(stride.unwrap_or(0)),
            is_runtime: declared.opcode == Op::TypeRuntimeArray,
        })
    }
}

pub fn is_runtime_array(ty: Type) -> bool {
    Array::of(ty).is_some_and(|array| array.is_runtime)
}

/// What the arrays `ty` hold in the end.
pub fn without_arrays(mut ty: Type) -> Type {
    while let Some(array) = Array::of(ty) {
        ty = array.element;
    }
    ty
}

/// The type of member `index` of a composite. Only a struct's index is checked.
pub fn member(ty: Type, index: usize) -> Option<Type> {
    let Some(declared) = Declared::of(ty) else {
        return spirv::member_type(ty, index);
    };
    let is_composite = components(ty).is_some()
        || Array::of(ty).is_some()
        || matches!(declared.opcode, Op::TypeMatrix | Op::TypeTensorARM);
    declared.element().filter(|_| is_composite)
}

/// How many members a composite has.
pub fn member_count(ty: Type) -> Size {
    match Declared::of(ty) {
        Some(declared) if declared.opcode == Op::TypeMatrix => declared.number(1),
        Some(_) => Array::of(ty).map_or_else(|| Numbers::of(ty)?.lanes(), |array| array.count),
        None => spirv::member_count(ty),
    }
}

/// The first that `wanted` accepts among `ty` and the parts of it that no pointer leads to.
pub fn find_part(ty: Type, wanted: &impl Fn(Type) -> bool) -> Option<Type> {
    match ty.get::<StructType>() {
        _ if wanted(ty) => Some(ty),
        Some(fields) => fields
            .members()
            .iter()
            .find_map(|member| find_part(member.ty, wanted)),
        None => find_part(member(ty, 0)?, wanted),
    }
}

pub fn holds(ty: Type, wanted: &impl Fn(Type) -> bool) -> bool {
    find_part(ty, wanted).is_some()
}
