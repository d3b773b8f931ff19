//! The encodings of builtin attributes and of locations.

use spv_ir::limits::MAX_CONSTANT_BITS;
use spv_ir::{
    Attr, AttrKind, DYNAMIC, DenseResource, DenseStrings, Distinct, Loc, LocKind, Result,
    SparseElements, StridedLayout, Type,
};

use super::{AttrOrLoc, Cursor, Reader, affine};
use crate::bytecode::codes::attr;
use crate::rules;

fn check_width(data: &Cursor, ty: Type) -> Result {
    data.require(
        ty.constant_bits() <= MAX_CONSTANT_BITS,
        format_args!("a constant may have {MAX_CONSTANT_BITS} bits, but is an '{ty}'"),
    )
}

/// Reads the bits of a number of type `ty`: a byte, a word, or a list of words, by its width.
fn number(data: &mut Cursor, ty: Type) -> Result<Attr> {
    check_width(data, ty)?;
    match ty.constant_bits() {
        ..=8 => Ok(Attr::from_bits(ty, data.byte()?.into())),
        9..=64 => Ok(Attr::from_bits(ty, data.signed()? as u64)),
        _ => {
            let mut bytes = data
                .list(|data| Ok(data.signed()?.to_le_bytes()))?
                .into_flattened();
            bytes.resize(ty.dense_size(), 0);
            Ok(Attr::new(AttrKind::Wide(
                ty,
                &rules::without_padding(ty, &bytes),
            )))
        }
    }
}

fn strided(data: &mut Cursor) -> Result<Attr> {
    let offset = data.signed()?;
    let strides = data.list(Cursor::signed)?;
    Ok(Attr::of(StridedLayout { offset, strides }))
}

impl<'b> Reader<'_, 'b> {
    pub(super) fn builtin_attr(&mut self, data: &mut Cursor<'b>) -> Result<AttrOrLoc> {
        Ok(AttrOrLoc::Attr(match data.number()? {
            attr::UNIT => Attr::unit(),
            attr::TYPE => Attr::from_type(self.ty(data)?),
            attr::ARRAY => Attr::array(&data.list(|data| self.attr(data))?),
            attr::DICTIONARY => self.entries_of_dictionary(data)?,
            attr::STRING => Attr::new(AttrKind::String(self.string(data)?, None)),
            attr::TYPED_STRING => {
                let text = self.string(data)?;
                let ty = self.ty(data)?;
                Attr::new(AttrKind::String(text, (ty != Type::NONE).then_some(ty)))
            }
            attr::FLAT_SYMBOL => Attr::symbol_ref(self.string_attr(data)?),
            attr::NESTED_SYMBOL => {
                let mut path = vec![self.string_attr(data)?];
                for _ in 0..data.count()? {
                    let name = self.attr(data)?.as_symbol();
                    path.push(name.ok_or_else(|| data.error("expected a flat symbol reference"))?);
                }
                Attr::new(AttrKind::SymbolRef(&path))
            }
            attr::INTEGER => self.scalar(data, Type::is_int_or_index)?,
            attr::FLOAT => self.scalar(data, Type::is_float)?,
            attr::DENSE_ARRAY => self.dense_array(data)?,
            attr::DENSE_NUMBERS => {
                let ty = self.elements_type(data)?;
                let dense = rules::dense_from_raw(ty, data.blob()?.rest().into());
                dense.ok_or_else(|| {
                    data.error(format_args!("the data does not fit the type '{ty}'"))
                })?
            }
            attr::DENSE_STRINGS => self.dense_strings(data)?,
            attr::DENSE_RESOURCE => {
                let ty = self.ty(data)?;
                data.require(
                    ty.element().is_some(),
                    "`dense_resource` expected a shaped type",
                )?;
                Attr::of(DenseResource {
                    ty,
                    resource: data.item(&self.resources, "resource")?,
                })
            }
            attr::SPARSE => {
                let sparse = SparseElements {
                    ty: self.elements_type(data)?,
                    indices: self.attr(data)?,
                    values: self.attr(data)?,
                };
                rules::check_sparse(&sparse).map_err(|problem| data.error(problem))?;
                Attr::of(sparse)
            }
            attr::DISTINCT => Attr::of(Distinct::new(self.attr(data)?)),
            attr::AFFINE_MAP => affine::map(data)?,
            attr::INTEGER_SET => affine::set(data)?,
            attr::STRIDED => strided(data)?,
            code => return self.encoded_location(data, code).map(AttrOrLoc::Loc),
        }))
    }

    fn string_attr(&mut self, data: &mut Cursor<'b>) -> Result<Attr> {
        let attr = self.attr(data)?;
        match *attr.kind() {
            AttrKind::String(_, None) => Ok(attr),
            AttrKind::String(bytes, Some(_)) => Ok(Attr::new(AttrKind::String(bytes, None))),
            _ => Err(data.error("expected a string")),
        }
    }

    fn entries_of_dictionary(&mut self, data: &mut Cursor<'b>) -> Result<Attr> {
        let mut entries = data.list(|data| {
            let name = self.attr(data)?.as_str().filter(|name| !name.is_empty());
            let name = name.ok_or_else(|| data.error("expected valid attribute name"))?;
            Ok(self.release.upgrade_entry((name, self.attr(data)?)))
        })?;
        entries.sort_unstable_by_key(|entry| entry.0);
        data.require(
            entries.is_sorted_by(|a, b| a.0 < b.0),
            "duplicate key in dictionary attribute",
        )?;
        Ok(Attr::dictionary(&entries))
    }

    fn scalar(&mut self, data: &mut Cursor<'b>, is_allowed: fn(Type) -> bool) -> Result<Attr> {
        let ty = self.ty(data)?;
        data.require(
            is_allowed(ty),
            format_args!("a number cannot have the type '{ty}'"),
        )?;
        number(data, ty)
    }

    fn elements_type(&mut self, data: &mut Cursor<'b>) -> Result<Type> {
        let ty = self.ty(data)?;
        let is_static = ty.shape().is_some_and(|shape| !shape.contains(&DYNAMIC));
        data.require(
            is_static && ty.element_count().is_some(),
            format_args!("elements cannot have the type '{ty}'"),
        )?;
        check_width(data, rules::number_type(ty.element_or_self()))?;
        Ok(ty)
    }

    fn dense_array(&mut self, data: &mut Cursor<'b>) -> Result<Attr> {
        let element = self.ty(data)?;
        check_width(data, element)?;
        let count = data.number()?;
        let bytes = data.blob()?.rest();
        let is_whole = element
            .bits()
            .is_some_and(|bits| bits == 1 || bits.is_multiple_of(8));
        let fits = count.checked_mul(element.dense_size() as u64) == Some(bytes.len() as u64);
        data.require(
            is_whole && fits,
            format_args!("the data is no array of {count} '{element}'"),
        )?;
        Ok(Attr::new(AttrKind::DenseArray(
            element,
            &rules::without_padding(element, bytes),
        )))
    }

    fn dense_strings(&mut self, data: &mut Cursor<'b>) -> Result<Attr> {
        let ty = self.elements_type(data)?;
        data.require(
            !rules::number_type(ty.element_or_self()).is_scalar(),
            format_args!("strings cannot have the type '{ty}'"),
        )?;
        let is_splat = data.number()? != 0;
        let count = if is_splat {
            1
        } else {
            ty.element_count().unwrap_or(0)
        };
        let strings = (0..data.bounded(count)?).map(|_| self.string(data).map(Vec::from));
        Ok(rules::dense_strings(DenseStrings {
            ty,
            strings: strings.collect::<Result<_>>()?,
        }))
    }

    pub(super) fn location(&mut self, data: &mut Cursor<'b>) -> Result<Loc> {
        let number = data.number()?;
        match self.attr_or_loc(data, number)? {
            AttrOrLoc::Loc(loc) => Ok(loc),
            AttrOrLoc::Attr(_) => Err(data.error("expected a location")),
        }
    }

    fn encoded_location(&mut self, data: &mut Cursor<'b>, code: u64) -> Result<Loc> {
        let kind = match code {
            attr::UNKNOWN_LOCATION => LocKind::Unknown,
            attr::NAMED_LOCATION => LocKind::Name {
                name: self.string_attr(data)?,
                child: self.location(data)?,
            },
            attr::CALL_SITE => LocKind::CallSite {
                callee: self.location(data)?,
                caller: self.location(data)?,
            },
            attr::FILE_POSITION => LocKind::File {
                name: self.string_attr(data)?,
                line: data.small()?,
                column: data.small()?,
                end: None,
            },
            attr::FILE_RANGE => {
                let name = self.string_attr(data)?;
                let (line, column, end) = match data.list(Cursor::small)?[..] {
                    [] => (0, 0, None),
                    [line] => (line, 0, None),
                    [line, column] => (line, column, None),
                    [line, column, last] => (line, column, Some((line, last))),
                    [line, column, last_line, last] => (line, column, Some((last_line, last))),
                    _ => return Err(data.error("a range has more than four numbers")),
                };
                LocKind::File {
                    name,
                    line,
                    column,
                    end,
                }
            }
            attr::FUSED | attr::FUSED_WITH_METADATA => {
                let locations = data.list(|data| self.location(data))?;
                let metadata = (code == attr::FUSED_WITH_METADATA)
                    .then(|| self.attr(data))
                    .transpose()?;
                return Ok(Loc::fused(&locations, metadata));
            }
            _ => return Err(data.error(format_args!("builtin attribute code {code} is unknown"))),
        };
        Ok(Loc::new(kind))
    }
}
