//! Pointers, arrays, structs, function types and void.

use spv_ir::{Custom, Part, Result, Type, TypeConstraint, Writer};
use spv_syntax::{Parser, Token};

/// A type of the dialect.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum LlvmType {
    /// No value.
    Void,
    /// An opaque pointer.
    Pointer {
        /// Its address space.
        space: u32,
    },
    /// An array.
    Array {
        /// How many elements it has.
        count: u64,
        /// Their type.
        element: Type,
    },
    /// A literal struct.
    Struct {
        /// The types of its members.
        members: Vec<Type>,
        /// Whether they lie without padding.
        packed: bool,
    },
    /// A function.
    Function {
        /// What it returns.
        result: Type,
        /// What it takes.
        inputs: Vec<Type>,
        /// Whether it takes more.
        variadic: bool,
    },
}

impl LlvmType {
    /// The interned type.
    pub fn intern(self) -> Type {
        Type::of(self)
    }

    /// Writes the type without `!llvm.`, as it stands within another.
    fn write_bare(&self, w: &mut Writer) {
        match self {
            Self::Void => w.str("void"),
            Self::Pointer { space: 0 } => w.str("ptr"),
            Self::Pointer { space } => w.str("ptr<").int(*space).str(">"),
            Self::Array { count, element } => {
                write_inner(w.str("array<").int(*count).str(" x "), *element).str(">")
            }
            Self::Struct { members, packed } => {
                let open = if *packed {
                    "struct<packed ("
                } else {
                    "struct<("
                };
                w.str(open)
                    .list(members.iter().copied(), write_inner)
                    .str(")>")
            }
            Self::Function {
                result,
                inputs,
                variadic,
            } => {
                write_inner(w.str("func<"), *result)
                    .str(" (")
                    .list(inputs.iter().copied(), write_inner);
                if *variadic {
                    w.str(if inputs.is_empty() { "..." } else { ", ..." });
                }
                w.str(")>")
            }
        };
    }
}

fn write_inner(w: &mut Writer, ty: Type) -> &mut Writer {
    let Some(own) = ty.get::<LlvmType>() else {
        return w.ty(ty);
    };
    own.write_bare(w);
    w
}

impl Custom for LlvmType {
    fn write(&self, w: &mut Writer) {
        self.write_bare(w.str("!llvm."));
    }

    fn parts(&self, visit: &mut dyn FnMut(Part)) {
        let (first, rest) = match self {
            Self::Void | Self::Pointer { .. } => return,
            Self::Array { element, .. } => (Some(element), &[][..]),
            Self::Struct { members, .. } => (None, &members[..]),
            Self::Function { result, inputs, .. } => (Some(result), &inputs[..]),
        };
        for &ty in first.into_iter().chain(rest) {
            visit(Part::Type(ty));
        }
    }

    fn is_vector_element(&self) -> bool {
        matches!(self, Self::Pointer { .. })
    }
}

pub fn is_pointer(ty: Type) -> bool {
    matches!(ty.get(), Some(LlvmType::Pointer { .. }))
}

/// Whether a value of the dialect can have this type.
pub fn is_value_type(ty: Type) -> bool {
    match ty.get::<LlvmType>() {
        Some(own) => !matches!(own, LlvmType::Void | LlvmType::Function { .. }),
        None if ty.is_vector() => ty.rank() == Some(1) && is_value_type(ty.element_or_self()),
        None => ty.is_signless_int() || ty.is_float(),
    }
}

/// The type of member `index` of an array or a struct.
pub fn member_type(ty: Type, index: i64) -> Option<Type> {
    let index = u64::try_from(index).ok()?;
    match ty.get()? {
        LlvmType::Array { count, element } => (index < *count).then_some(*element),
        LlvmType::Struct { members, .. } => members.get(index as usize).copied(),
        _ => None,
    }
}

fn lane(ty: Type) -> Type {
    if ty.is_vector() && ty.rank() == Some(1) {
        ty.element_or_self()
    } else {
        ty
    }
}

pub(super) const VALUE: TypeConstraint =
    TypeConstraint::new("LLVM dialect-compatible type", is_value_type);
pub(super) const POINTER: TypeConstraint = TypeConstraint::new("LLVM pointer type", is_pointer);
pub(super) const INTEGER: TypeConstraint =
    TypeConstraint::new("signless integer", Type::is_signless_int);
pub(super) const VECTOR: TypeConstraint =
    TypeConstraint::new("LLVM dialect-compatible vector type", |ty| {
        ty.is_vector() && is_value_type(ty)
    });
pub(super) const BOOLS: TypeConstraint = TypeConstraint::new(
    "1-bit signless integer or LLVM dialect-compatible vector of 1-bit signless integer",
    |ty| lane(ty) == Type::I1,
);
pub(super) const INTEGERS: TypeConstraint = TypeConstraint::new(
    "signless integer or LLVM dialect-compatible vector of signless integer",
    |ty| lane(ty).is_signless_int(),
);
pub(super) const FLOATS: TypeConstraint = TypeConstraint::new(
    "floating point LLVM type or LLVM dialect-compatible vector of floating point LLVM type",
    |ty| lane(ty).is_float(),
);
pub(super) const COMPARABLE: TypeConstraint = TypeConstraint::new(
    "signless integer or LLVM pointer type, or a vector of them",
    |ty| lane(ty).is_signless_int() || is_pointer(lane(ty)),
);

pub(super) fn parse_type(p: &mut Parser, mnemonic: &str) -> Result<Option<Type>> {
    let parse_body = match mnemonic {
        "void" => return Ok(Some(LlvmType::Void.intern())),
        "ptr" if !p.at(Token::Less) => return Ok(Some(LlvmType::Pointer { space: 0 }.intern())),
        "ptr" => |p: &mut Parser| {
            Ok(LlvmType::Pointer {
                space: p.integer()?,
            })
        },
        "array" => parse_array,
        "struct" => parse_struct,
        "func" => parse_function,
        _ => return Ok(None),
    };
    p.expect(Token::Less)?;
    let ty = p.nested(parse_body)?;
    p.expect(Token::Greater)?;
    Ok(Some(ty.intern()))
}

/// Reads a type within another, where `!llvm.` may be left out.
fn parse_inner(p: &mut Parser) -> Result<Type> {
    match ["void", "ptr", "array", "struct", "func"]
        .into_iter()
        .find(|word| p.eat_keyword(word))
    {
        Some(mnemonic) => parse_type(p, mnemonic)?.ok_or_else(|| p.error("expected an LLVM type")),
        None => p.ty(),
    }
}

fn parse_member(p: &mut Parser, what: &str) -> Result<Type> {
    let loc = p.loc();
    let ty = parse_inner(p)?;
    p.require(
        is_value_type(ty),
        loc,
        format_args!("invalid {what} type: '{ty}'"),
    )?;
    Ok(ty)
}

fn parse_array(p: &mut Parser) -> Result<LlvmType> {
    let loc = p.loc();
    let shape = p.dimension_list(false)?;
    let [count] = shape[..] else {
        return Err(p.error_at(loc, "expected ? x <type>"));
    };
    Ok(LlvmType::Array {
        count: count as u64,
        element: parse_member(p, "array element")?,
    })
}

fn parse_struct(p: &mut Parser) -> Result<LlvmType> {
    let packed = p.eat_keyword("packed");
    Ok(LlvmType::Struct {
        packed,
        members: p.list(Token::LeftParen, |p| {
            parse_member(p, "LLVM structure element")
        })?,
    })
}

fn parse_function(p: &mut Parser) -> Result<LlvmType> {
    let result = parse_inner(p)?;
    let mut inputs = Vec::new();
    let mut variadic = false;
    p.delimited(Token::LeftParen, "", |p| {
        p.require(!variadic, p.loc(), "expected ')'")?;
        variadic = p.eat(Token::Ellipsis);
        if !variadic {
            inputs.push(parse_member(p, "function argument")?);
        }
        Ok(())
    })?;
    Ok(LlvmType::Function {
        result,
        inputs,
        variadic,
    })
}
