//! The dialect's types, and the questions that apply to any type.

mod handles;
mod parse;
mod structs;

pub use handles::HandleType;
pub use parse::parse_struct_members;
pub(crate) use parse::parse_type;
use spv_grammar::{
    AccessQualifier, CooperativeMatrixUse, Dim, ImageArrayedInfo, ImageDepthInfo, ImageFormat,
    ImageSamplerUseInfo, ImageSamplingInfo, Op, Scope, StorageClass,
};
use spv_ir::{Attr, Custom, Part, Type, TypeKind, Writer};
pub use structs::{Decorated, Member, StructType, struct_type};

use crate::enums::name_of;

/// `!spirv.array<4 x f32, stride=4>`
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ArrayType {
    /// The type of what it holds.
    pub element: Type,
    /// How many elements it has.
    pub count: u32,
    /// Zero if there is none.
    pub stride: u32,
}

/// `!spirv.array<@length x f32, stride=4>`, whose length is a specialization constant. MLIR 22 has no such type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SpecArrayType {
    /// The type of what it holds.
    pub element: Type,
    /// A flat symbol reference.
    pub length: Attr,
    /// Zero if there is none.
    pub stride: u32,
}

/// `!spirv.rtarray<f32, stride=4>`
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RuntimeArrayType {
    /// The type of what it holds.
    pub element: Type,
    /// Zero if there is none.
    pub stride: u32,
}

/// `!spirv.ptr<f32, Function>`
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PointerType {
    /// What it points to.
    pub pointee: Type,
    /// Where that lies.
    pub storage: StorageClass,
    /// The step of a `spirv.PtrAccessChain`, written `stride=4`; zero if there is none. MLIR 22 lacks it.
    pub stride: u32,
}

/// `!spirv.type<"TypePipe", [array<i32: 0>]>`: any type that has no form of its own. MLIR 22 lacks it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GeneralType {
    /// The instruction that declares it.
    pub opcode: Op,
    /// An array of [`Argument`](crate::Argument)s.
    pub arguments: Attr,
    /// A dictionary, like the decorations of an op.
    pub decorations: Attr,
}

impl Custom for GeneralType {
    fn write(&self, w: &mut Writer) {
        w.str("!spirv.type<\"")
            .str(spv_grammar::instruction(self.opcode).opname)
            .str("\", ")
            .attr(self.arguments);
        if self
            .decorations
            .as_dictionary()
            .is_some_and(|entries| !entries.is_empty())
        {
            w.str(", ").attr(self.decorations);
        }
        w.str(">");
    }

    fn parts(&self, visit: &mut dyn FnMut(Part)) {
        visit(Part::Attr(self.arguments));
        visit(Part::Attr(self.decorations));
    }
}

/// `!spirv.matrix<3 x vector<4xf32>>`
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MatrixType {
    /// A vector of floats.
    pub column: Type,
    /// How many columns it has.
    pub columns: u32,
}

/// `!spirv.coopmatrix<8x16xf32, Subgroup, MatrixA>`
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CoopMatrixType {
    /// The type of what it holds.
    pub element: Type,
    /// Rows, then columns.
    pub shape: [i64; 2],
    /// The invocations that share it.
    pub scope: Scope,
    /// Its part in a product.
    pub usage: CooperativeMatrixUse,
}

/// `!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>`
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ImageType {
    /// The type of what it holds.
    pub element: Type,
    /// Its dimensions.
    pub dim: Dim,
    /// Whether it holds depths.
    pub depth: ImageDepthInfo,
    /// Whether it has layers.
    pub arrayed: ImageArrayedInfo,
    /// Whether it has several samples for a texel.
    pub sampling: ImageSamplingInfo,
    /// Whether it is read through a sampler.
    pub sampler_use: ImageSamplerUseInfo,
    /// The format of its texels.
    pub format: ImageFormat,
    /// Only OpenCL's images have one, and those have `none` as their element.
    pub access: Option<AccessQualifier>,
}

/// `!spirv.sampled_image<!spirv.image<...>>`
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SampledImageType {
    /// The image that is sampled.
    pub image: Type,
}

/// `!spirv.arm.tensor<2x3xf32>`
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TensorArmType {
    /// Empty if the tensor is unranked.
    pub shape: Vec<i64>,
    /// The type of what it holds.
    pub element: Type,
}

impl SampledImageType {
    /// SPIR-V before 1.6 may sample a texel buffer. MLIR may not, so that has a mnemonic of its own.
    fn is_buffer(&self) -> bool {
        self.image
            .get::<ImageType>()
            .is_some_and(|image| image.dim == Dim::DimBuffer)
    }
}

impl MatrixType {
    /// How many rows it has.
    pub fn rows(&self) -> u32 {
        member_count(self.column).unwrap_or(0)
    }

    /// The type of what it holds.
    pub fn element(&self) -> Type {
        self.column.element_or_self()
    }
}

impl CoopMatrixType {
    /// How many rows it has.
    pub fn rows(&self) -> u32 {
        self.shape[0] as u32
    }

    /// How many columns it has.
    pub fn columns(&self) -> u32 {
        self.shape[1] as u32
    }
}

/// A row names the one type inside, the field that holds the shape if there is one, and writes the text.
macro_rules! custom_types {
    ($($name:ident($inner:ident $(, $shape:ident)?) = |$this:ident, $w:ident| $write:expr;)*) => {$(
        impl Custom for $name {
            fn write(&self, $w: &mut Writer) {
                let $this = self;
                $write.str(">");
            }

            fn parts(&self, visit: &mut dyn FnMut(Part)) {
                visit(Part::Type(self.$inner));
            }

            $(fn shaped(&self) -> Option<(&[i64], Type)> {
                Some((&self.$shape, self.$inner))
            })?
        }
    )*};
}

custom_types! {
    ArrayType(element) = |t, w| write_stride(w.str("!spirv.array<").int(t.count).str(" x ").ty(t.element), t.stride);
    SpecArrayType(element) = |t, w| write_stride(w.str("!spirv.array<").attr(t.length).str(" x ").ty(t.element), t.stride);
    RuntimeArrayType(element) = |t, w| write_stride(w.str("!spirv.rtarray<").ty(t.element), t.stride);
    PointerType(pointee) = |t, w| write_stride(write_cases(w.str("!spirv.ptr<").ty(t.pointee), &[name_of(t.storage)]), t.stride);
    MatrixType(column) = |t, w| w.str("!spirv.matrix<").int(t.columns).str(" x ").ty(t.column);
    SampledImageType(image) = |t, w| w.str(if t.is_buffer() { "!spirv.sampled_buffer<" } else { "!spirv.sampled_image<" }).ty(t.image);
    TensorArmType(element, shape) = |t, w| write_shape(w.str("!spirv.arm.tensor<"), &t.shape).ty(t.element);
    CoopMatrixType(element, shape) = |t, w| write_cases(
        write_shape(w.str("!spirv.coopmatrix<"), &t.shape).ty(t.element),
        &[name_of(t.scope), name_of(t.usage)],
    );
    ImageType(element) = |t, w| write_cases(
        write_cases(
            w.str("!spirv.image<").ty(t.element),
            &[
                name_of(t.dim), name_of(t.depth), name_of(t.arrayed), name_of(t.sampling), name_of(t.sampler_use),
                name_of(t.format),
            ],
        ),
        t.access.map(name_of).as_slice(),
    );
}

fn write_stride(w: &mut Writer, stride: u32) -> &mut Writer {
    if stride == 0 {
        w
    } else {
        w.str(", stride=").int(stride)
    }
}

fn write_cases<'w>(w: &'w mut Writer, names: &[&str]) -> &'w mut Writer {
    names.iter().fold(w, |w, name| w.str(", ").str(name))
}

fn write_shape<'w>(w: &'w mut Writer, shape: &[i64]) -> &'w mut Writer {
    if shape.is_empty() {
        w.str("*x")
    } else {
        shape.iter().fold(w, |w, &size| w.size(size).str("x"))
    }
}

/// A `stride` of zero is none.
pub fn array_type(element: Type, count: u32, stride: u32) -> Type {
    Type::of(ArrayType {
        element,
        count,
        stride,
    })
}

/// A `stride` of zero is none.
pub fn runtime_array_type(element: Type, stride: u32) -> Type {
    Type::of(RuntimeArrayType { element, stride })
}

/// A pointer without a stride.
pub fn pointer_type(pointee: Type, storage: StorageClass) -> Type {
    Type::of(PointerType {
        pointee,
        storage,
        stride: 0,
    })
}

/// What a pointer type points to.
#[inline]
pub fn pointee(ty: Type) -> Option<Type> {
    Some(ty.get::<PointerType>()?.pointee)
}

/// The storage class of a pointer type.
#[inline]
pub fn storage_class(ty: Type) -> Option<StorageClass> {
    Some(ty.get::<PointerType>()?.storage)
}

/// `i1`.
#[inline]
pub fn is_bool(ty: Type) -> bool {
    ty == Type::I1
}

/// An integer of 8, 16, 32 or 64 bits, of any signedness.
#[inline]
pub fn is_integer(ty: Type) -> bool {
    matches!(
        ty.kind(),
        TypeKind::Int {
            bits: 8 | 16 | 32 | 64,
            ..
        }
    )
}

/// `f16`, `f32` or `f64`.
#[inline]
pub fn is_float(ty: Type) -> bool {
    ty == Type::F32 || ty == Type::F16 || ty == Type::F64
}

/// As [`is_float`], or `bf16`.
#[inline]
pub fn is_any_float(ty: Type) -> bool {
    is_float(ty) || ty == Type::BF16
}

/// A boolean, an integer or a float that SPIR-V has.
#[inline]
pub fn is_scalar(ty: Type) -> bool {
    is_integer(ty) || is_any_float(ty) || is_bool(ty)
}

/// A vector of 2, 3, 4, 8 or 16 elements that `accepts` takes.
#[inline]
pub fn is_vector_of(ty: Type, accepts: impl Fn(Type) -> bool) -> bool {
    matches!(*ty.kind(), TypeKind::Vector { shape: [2 | 3 | 4 | 8 | 16], scalable: [], element } if accepts(element))
}

/// A type that `accepts` takes, or a vector of such.
#[inline]
pub fn is_scalar_or_vector_of(ty: Type, accepts: impl Fn(Type) -> bool) -> bool {
    accepts(ty) || is_vector_of(ty, accepts)
}

/// A vector that SPIR-V has.
#[inline]
pub fn is_vector(ty: Type) -> bool {
    is_vector_of(ty, is_scalar)
}

/// A type that has members.
pub fn is_composite(ty: Type) -> bool {
    is_vector(ty) || ty.is::<StructType>() || uniform_member(ty).is_some()
}

/// One of the types that are written `!spirv.`.
pub fn is_dialect_type(ty: Type) -> bool {
    ty.is::<PointerType>()
        || ty.is::<StructType>()
        || uniform_member(ty).is_some()
        || ty.is::<ImageType>()
        || ty.is::<SampledImageType>()
        || ty.is::<HandleType>()
        || ty.is::<GeneralType>()
}

/// A type that a SPIR-V value can have.
#[inline]
pub fn is_spirv_type(ty: Type) -> bool {
    is_scalar(ty) || is_vector(ty) || is_dialect_type(ty)
}

/// The type of all members of a composite, other than a vector or a struct.
fn uniform_member(ty: Type) -> Option<Type> {
    (ty.get::<ArrayType>().map(|array| array.element))
        .or_else(|| Some(ty.get::<RuntimeArrayType>()?.element))
        .or_else(|| Some(ty.get::<MatrixType>()?.column))
        .or_else(|| Some(ty.get::<CoopMatrixType>()?.element))
        .or_else(|| Some(ty.get::<TensorArmType>()?.element))
        .or_else(|| Some(ty.get::<SpecArrayType>()?.element))
}

/// How many members a composite has, if that is known before it runs.
pub fn member_count(ty: Type) -> Option<u32> {
    if ty.is_vector()
        || ty
            .get::<TensorArmType>()
            .is_some_and(|tensor| !tensor.shape.is_empty())
    {
        return ty.element_count()?.try_into().ok();
    }
    (ty.get::<ArrayType>().map(|array| array.count))
        .or_else(|| Some(ty.get::<StructType>()?.members().len() as u32))
        .or_else(|| Some(ty.get::<MatrixType>()?.columns))
}

/// The type of member `index` of a composite. Only a struct's index is checked.
pub fn member_type(ty: Type, index: usize) -> Option<Type> {
    match ty.get::<StructType>() {
        Some(fields) => Some(fields.members().get(index)?.ty),
        None if ty.is_vector() => ty.element(),
        None => uniform_member(ty),
    }
}

/// The bytes that a number takes, or a vector, a tensor or an array of numbers. A boolean has no size.
pub fn size_in_bytes(ty: Type) -> Option<u64> {
    if is_scalar(ty) {
        return ty
            .bits()
            .filter(|&bits| bits > 1)
            .map(|bits| u64::from(bits / 8));
    }
    let stride = match ty.get::<ArrayType>() {
        Some(array) => size_in_bytes(array.element)?.max(array.stride.into()),
        None => size_in_bytes(ty.element()?)?,
    };
    stride.checked_mul(member_count(ty)?.into())
}

/// The element and the stride of any kind of array.
pub fn array_parts(ty: Type) -> Option<(Type, u32)> {
    (ty.get::<ArrayType>()
        .map(|array| (array.element, array.stride)))
    .or_else(|| {
        ty.get::<RuntimeArrayType>()
            .map(|array| (array.element, array.stride))
    })
    .or_else(|| {
        ty.get::<SpecArrayType>()
            .map(|array| (array.element, array.stride))
    })
}
