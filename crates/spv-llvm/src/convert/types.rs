//! SPIR-V types as LLVM types. A type converts only if LLVM lays it out as its offsets and strides demand.

use rustc_hash::FxHashMap;
use spv_grammar::{Decoration, StorageClass};
use spv_spirv::{ArrayType, MatrixType, PointerType, RuntimeArrayType, SpecArrayType, StructType};

use super::*;

pub(super) struct TypeConverter {
    has_address_spaces: bool,
    known: FxHashMap<Type, Type>,
    /// The default value of each specialization constant, unless modules disagree on it.
    lengths: FxHashMap<Attr, Option<u32>>,
}

impl TypeConverter {
    pub fn new(has_address_spaces: bool) -> Self {
        Self {
            has_address_spaces,
            known: FxHashMap::default(),
            lengths: FxHashMap::default(),
        }
    }

    pub fn add_lengths(&mut self, constants: FxHashMap<Attr, Attr>) {
        for (reference, value) in constants {
            let length = value.as_enum();
            let known = self.lengths.entry(reference).or_insert(length);
            if *known != length {
                *known = None;
            }
        }
    }

    /// OpenCL's numbering, if the client has one.
    pub fn address_space(&self, storage: StorageClass) -> u32 {
        match storage {
            _ if !self.has_address_spaces => 0,
            StorageClass::CrossWorkgroup | StorageClass::Input => 1,
            StorageClass::UniformConstant => 2,
            StorageClass::Workgroup => 3,
            StorageClass::Generic => 4,
            StorageClass::DeviceOnlyINTEL => 5,
            StorageClass::HostOnlyINTEL => 6,
            _ => 0,
        }
    }

    #[inline]
    pub fn convert(&mut self, ty: Type) -> Converted<Type> {
        if ty.is_signless_int() || ty.is_float() {
            return Ok(ty);
        }
        if let Some(&known) = self.known.get(&ty) {
            return Ok(known);
        }
        self.convert_afresh(ty)
            .inspect(|&converted| _ = self.known.insert(ty, converted))
    }

    fn convert_afresh(&mut self, ty: Type) -> Converted<Type> {
        if ty.is_int_or_index() {
            Ok(Type::int(ty.constant_bits()))
        } else if ty.is_vector() && ty.rank() == Some(1) {
            Ok(ty.with_element(self.convert(ty.element_or_self())?))
        } else if let Some(pointer) = ty.get::<PointerType>() {
            Ok(LlvmType::Pointer {
                space: self.address_space(pointer.storage),
            }
            .intern())
        } else if let Some(array) = ty.get::<ArrayType>() {
            self.array(array.element, array.count, array.stride)
        } else if let Some(array) = ty.get::<SpecArrayType>()
            && let Some(&Some(count)) = self.lengths.get(&array.length)
        {
            self.array(array.element, count, array.stride)
        } else if let Some(array) = ty.get::<RuntimeArrayType>() {
            self.array(array.element, 0, array.stride)
        } else if let Some(matrix) = ty.get::<MatrixType>() {
            self.array(matrix.column, matrix.columns, 0)
        } else if let Some(fields) = ty.get::<StructType>() {
            self.structure(fields)
        } else {
            require!(
                is_value_type(ty),
                "the LLVM dialect has no type like '{ty}'"
            );
            Ok(ty)
        }
    }

    fn array(&mut self, source: Type, count: u32, stride: u32) -> Converted<Type> {
        let element = self.convert(source)?;
        if stride != 0 {
            let size = layout(element).size;
            require!(
                size == stride.into(),
                "LLVM puts elements of '{source}' {size} bytes apart, but the stride is {stride}"
            );
        }
        Ok(LlvmType::Array {
            count: count.into(),
            element,
        }
        .intern())
    }

    fn structure(&mut self, fields: &StructType) -> Converted<Type> {
        use Decoration::{NonReadable, NonWritable, Restrict};
        for (decoration, _) in fields
            .members()
            .iter()
            .flat_map(|member| &member.decorations)
        {
            let is_promise = matches!(*decoration, NonReadable | NonWritable | Restrict);
            require!(
                is_promise,
                "a member of an LLVM struct cannot be decorated {decoration:?}; remove the decoration"
            );
        }
        let members = fields
            .members()
            .iter()
            .map(|member| self.convert(member.ty))
            .collect::<Converted<Vec<_>>>()?;
        let fits = |packed| {
            let (offsets, _) = place(&members, packed);
            fields
                .members()
                .iter()
                .zip(offsets)
                .all(|(member, offset)| member.offset.map(u64::from) == Some(offset))
        };
        let packed = !fields.has_offsets() || !fits(false);
        require!(
            !fields.has_offsets() || fits(packed),
            "LLVM puts the members of this struct at {:?}, not at the given offsets; fill the gaps with members",
            place(&members, false).0
        );
        Ok(LlvmType::Struct { members, packed }.intern())
    }
}

/// In bytes, on a 64-bit target that aligns numbers and vectors to their size.
pub(super) struct Layout {
    pub size: u64,
    alignment: u64,
}

pub(super) fn layout(ty: Type) -> Layout {
    match ty.get() {
        Some(&LlvmType::Array { count, element }) => {
            let element = layout(element);
            Layout {
                size: element.size.saturating_mul(count),
                ..element
            }
        }
        Some(LlvmType::Struct { members, packed }) => place(members, *packed).1,
        _ => {
            let bits = u64::from(ty.element_or_self().constant_bits())
                .saturating_mul(ty.element_count().unwrap_or(1));
            let size = bits.div_ceil(8).next_power_of_two();
            Layout {
                size,
                alignment: size,
            }
        }
    }
}

/// The offset of each member, and the layout of the whole.
fn place(members: &[Type], packed: bool) -> (Vec<u64>, Layout) {
    let align = |offset: u64, alignment| {
        offset
            .checked_next_multiple_of(alignment)
            .unwrap_or(u64::MAX)
    };
    let mut offsets = Vec::new();
    let mut end = 0;
    let mut alignment = 1;
    for member in members.iter().map(|&member| layout(member)) {
        let own = if packed { 1 } else { member.alignment };
        offsets.push(align(end, own));
        (end, alignment) = (
            align(end, own).saturating_add(member.size),
            own.max(alignment),
        );
    }
    (
        offsets,
        Layout {
            size: align(end, alignment),
            alignment,
        },
    )
}
