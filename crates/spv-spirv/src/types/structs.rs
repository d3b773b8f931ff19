//! Struct types. A literal struct is known by its body; an identified one by its name, so that it can refer to itself.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use spv_grammar::Decoration;
use spv_ir::limits::{MAX_NESTING, MAX_TYPE_PARTS};
use spv_ir::{Attr, Custom, Ir, Part, Type, Writer};

use super::PointerType;
use crate::enums::name_of;

/// A decoration, with its value if it has one.
pub type Decorated = (Decoration, Option<Attr>);

/// A member of a struct.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Member {
    /// Its type.
    pub ty: Type,
    /// Either all members of a struct have one, or none has.
    pub offset: Option<u32>,
    /// Its decorations, but for the offset.
    pub decorations: Vec<Decorated>,
}

impl Member {
    /// A member without decorations.
    pub fn new(ty: Type, offset: Option<u32>) -> Self {
        Self {
            ty,
            offset,
            decorations: Vec::new(),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Body {
    members: Vec<Member>,
    decorations: Vec<Decorated>,
}

impl Body {
    fn new(mut members: Vec<Member>, mut decorations: Vec<Decorated>) -> Self {
        for list in members
            .iter_mut()
            .map(|member| &mut member.decorations)
            .chain([&mut decorations])
        {
            list.sort_by_key(|&(decoration, _)| decoration as u32);
        }
        Self {
            members,
            decorations,
        }
    }
}

/// `!spirv.struct<(f32 [0], i32 [4, NonWritable]), Block>`, or `!spirv.struct<name, (...)>`
#[derive(Clone)]
pub struct StructType {
    /// With the identity of the IR that it belongs to.
    name: Option<(u32, String)>,
    body: OnceLock<Body>,
}

/// A literal struct without offsets or decorations.
pub fn struct_type(members: &[Type]) -> Type {
    StructType::literal(
        members.iter().map(|&ty| Member::new(ty, None)).collect(),
        Vec::new(),
    )
}

impl StructType {
    /// The struct that is known by this body.
    pub fn literal(members: Vec<Member>, decorations: Vec<Decorated>) -> Type {
        Type::of(Self {
            name: None,
            body: Body::new(members, decorations).into(),
        })
    }

    /// The struct `name` of `ir`. It has no members until it is [defined](Self::define).
    pub fn identified(ir: &Ir, name: &str) -> Type {
        Type::of(Self {
            name: Some((ir.identity(), name.to_owned())),
            body: OnceLock::new(),
        })
    }

    /// Gives an identified struct its body, or says why it cannot have that one.
    pub fn define(&self, members: Vec<Member>, decorations: Vec<Decorated>) -> Result<(), String> {
        let name = self.name().unwrap_or_default();
        let body = Body::new(members, decorations);
        if self.body.get().is_none() {
            self.check_members(&body.members)?;
        }
        let is_same = *self.body.get_or_init(|| body.clone()) == body;
        if is_same {
            Ok(())
        } else {
            Err(format!(
                "struct '{name}' is already defined with another body"
            ))
        }
    }

    /// Checks the limits again, once the structs that this one points to have their bodies.
    pub fn check_limits(&self) -> Result<(), String> {
        self.check_members(self.members())
    }

    fn check_members(&self, members: &[Member]) -> Result<(), String> {
        let mut expansion = Expansion {
            open: vec![self],
            parts: 0,
        };
        let checked = members
            .iter()
            .try_for_each(|member| expansion.visit(member.ty, 1, true));
        checked.map_err(|fault| format!("struct '{}' {fault}", self.name().unwrap_or_default()))
    }

    /// The identifier, unless it is literal.
    pub fn name(&self) -> Option<&str> {
        Some(&self.name.as_ref()?.1)
    }

    /// None, until an identified struct is defined.
    pub fn members(&self) -> &[Member] {
        self.body.get().map_or(&[], |body| &body.members)
    }

    /// The decorations of the struct as a whole.
    pub fn decorations(&self) -> &[Decorated] {
        self.body.get().map_or(&[], |body| &body.decorations)
    }

    /// Whether its members have offsets.
    pub fn has_offsets(&self) -> bool {
        self.members()
            .first()
            .is_some_and(|member| member.offset.is_some())
    }

    fn key(&self) -> (&Option<(u32, String)>, Option<&Body>) {
        (&self.name, self.body.get().filter(|_| self.name.is_none()))
    }

    fn write_body(&self, w: &mut Writer) {
        w.str("(").list(self.members(), write_member).str(")");
        for decoration in self.decorations() {
            write_decoration(w.str(", "), decoration);
        }
    }
}

/// The interner cannot see into an identified struct, so its limits are checked by walking the body in full.
struct Expansion<'a> {
    /// The struct being defined, then the identified structs around the current type.
    open: Vec<&'a StructType>,
    parts: u32,
}

impl Expansion<'_> {
    fn visit(&mut self, ty: Type, depth: usize, by_value: bool) -> Result<(), &'static str> {
        self.parts += 1;
        if depth > MAX_NESTING || self.parts > MAX_TYPE_PARTS {
            return Err("nests too deeply, or is too large when written out");
        }
        let Some(inner) = ty.get::<StructType>().filter(|inner| inner.name.is_some()) else {
            let mut outcome = Ok(());
            let by_value = by_value && !ty.is::<PointerType>();
            ty.kind().parts(&mut |part| {
                if let (Part::Type(part), Ok(())) = (part, outcome) {
                    outcome = self.visit(part, depth + 1, by_value);
                }
            });
            return outcome;
        };
        if self.open.contains(&inner) {
            return if by_value {
                Err("contains itself, other than through a pointer")
            } else {
                Ok(())
            };
        }
        self.open.push(inner);
        inner
            .members()
            .iter()
            .try_for_each(|member| self.visit(member.ty, depth + 1, by_value))?;
        self.open.pop();
        Ok(())
    }
}

impl PartialEq for StructType {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for StructType {}

impl Hash for StructType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl Custom for StructType {
    fn write(&self, w: &mut Writer) {
        w.str("!spirv.struct<");
        if let Some(name) = self.name() {
            let ty = Type::of(Self {
                name: self.name.clone(),
                body: OnceLock::new(),
            });
            w.keyword_or_string(name.as_bytes())
                .unless_recursing(ty, |w| self.write_body(w.str(", ")));
        } else {
            self.write_body(w);
        }
        w.str(">");
    }

    fn parts(&self, visit: &mut dyn FnMut(Part)) {
        let Some(body) = self.key().1 else { return };
        for member in body.members.iter() {
            visit(Part::Type(member.ty));
        }
        let decorations = body
            .members
            .iter()
            .flat_map(|member| &member.decorations)
            .chain(&body.decorations);
        for value in decorations.filter_map(|&(_, value)| value) {
            visit(Part::Attr(value));
        }
    }
}

fn write_member<'w>(w: &'w mut Writer, member: &Member) -> &'w mut Writer {
    w.ty(member.ty);
    match member.offset {
        None if member.decorations.is_empty() => return w,
        None => w.str(" ["),
        Some(offset) => w
            .str(" [")
            .int(offset)
            .str(if member.decorations.is_empty() {
                ""
            } else {
                ", "
            }),
    };
    w.list(&member.decorations, write_decoration).str("]")
}

fn write_decoration<'w>(w: &'w mut Writer, &(decoration, value): &Decorated) -> &'w mut Writer {
    value
        .into_iter()
        .fold(w.str(name_of(decoration)), |w, value| {
            w.str("=").attr_without_type(value)
        })
}
