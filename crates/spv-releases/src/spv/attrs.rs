//! Old spellings of attributes. Most of today's records were dictionaries.

use spv_grammar::{Enumerant, Scope, StorageClass};
use spv_ir::{Attr, AttrKind, DYNAMIC, NamedAttr, Result, StridedLayout, Type, Writer};
use spv_spirv::{
    self as spirv, CoopMatrixPropertiesNv, EntryPointAbi, EnumAttr, InterfaceVarAbi,
    ResourceLimits, TargetEnvAttr,
};
use spv_syntax::{Parser, Token};

use super::types::shorten_prefix;
use crate::Era;

pub fn parser(spelling: &str) -> Option<fn(&mut Parser) -> Result<Attr>> {
    match spelling {
        "offset" => Some(parse_strides),
        _ => spelling.starts_with("#spv.").then_some(parse_spv),
    }
}

/// Reads `offset: 0, strides: [4, 1]`.
fn parse_strides(p: &mut Parser) -> Result<Attr> {
    let size = |p: &mut Parser| {
        if p.eat(Token::Question) {
            Ok(DYNAMIC)
        } else {
            p.integer()
        }
    };
    p.bump();
    p.expect(Token::Colon)?;
    let offset = size(p)?;
    p.expect(Token::Comma)?;
    p.expect_keyword("strides")?;
    p.expect(Token::Colon)?;
    Ok(Attr::of(StridedLayout {
        offset,
        strides: p.list(Token::LeftSquare, size)?,
    }))
}

fn parse_spv(p: &mut Parser) -> Result<Attr> {
    let mnemonic = &p.bump()["#spv.".len()..];
    if let Some(def) = spirv::DIALECT
        .enums
        .iter()
        .find(|def| def.mnemonic == mnemonic)
    {
        return p.enum_attr_body(def);
    }
    if mnemonic == "coop_matrix_props" {
        return parse_matrix_properties(p);
    }
    let start = p.offset();
    if mnemonic == "entry_point_abi" && p.eat(Token::Less) && p.eat_keyword("local_size") {
        p.expect(Token::Equal)?;
        let loc = p.loc();
        let size = p.attr()?;
        p.expect(Token::Greater)?;
        return entry_point(size)
            .ok_or_else(|| p.error_at(loc, "expected 'local_size' to be up to three integers"));
    }
    p.seek(start);
    let attr = (spirv::SYNTAX.parse_attr)(p, mnemonic)?;
    attr.ok_or_else(|| p.error(format_args!("unknown SPIR-V attribute kind: {mnemonic}")))
}

/// Reads `<m_size = 8, ..., scope = 3 : i32>`.
pub fn parse_matrix_properties(p: &mut Parser) -> Result<Attr> {
    let loc = p.loc();
    let mut fields = p.list(Token::Less, |p| {
        let name = Attr::string(p.keyword()?).as_str().unwrap_or_default();
        p.expect(Token::Equal)?;
        Ok((
            name,
            if p.at(Token::Less) {
                p.enum_attr_body(Scope::DEF)?
            } else {
                p.attr()?
            },
        ))
    })?;
    fields.sort_by_key(|field| field.0);
    fields.dedup_by_key(|field| field.0);
    matrix_properties(Attr::dictionary(&fields)).ok_or_else(|| {
        p.error_at(
            loc,
            "expected the sizes, the types and the scope of a matrix product",
        )
    })
}

/// Renames an entry whose name starts with `spv.`, and turns a dictionary into its record.
/// A malformed one stays, for whatever reads it to refuse.
pub fn upgrade_entry((name, value): NamedAttr<'static>) -> NamedAttr<'static> {
    let modern = name
        .strip_prefix("spv.")
        .and_then(|rest| Attr::string(&format!("spirv.{rest}")).as_str());
    let record = value
        .as_dictionary()
        .and_then(|entries| match modern.unwrap_or(name) {
            spirv::ENTRY_POINT_ABI => entry_point(value.entry("local_size")?),
            spirv::INTERFACE_VAR_ABI => interface_variable(value),
            spirv::RESOURCE_LIMITS => limits(entries),
            _ => None,
        });
    (modern.unwrap_or(name), record.unwrap_or(value))
}

fn number<T: TryFrom<i64>>(attr: Attr) -> Option<T> {
    attr.as_i64()?.try_into().ok()
}

/// The integers of `dense<[x, y, z]>`.
fn sizes(dense: Attr) -> Option<Vec<i32>> {
    if !dense.is_dense() {
        return None;
    }
    let count = dense.ty()?.element_count().filter(|&count| count <= 3)?;
    (0..count as usize)
        .map(|index| number(dense.element(index)?))
        .collect()
}

fn dense_sizes(sizes: &[i32]) -> Option<Attr> {
    let ty = (!sizes.is_empty()).then(|| Type::vector(&[sizes.len() as i64], Type::I32))?;
    Attr::dense(ty, &Vec::from_iter(sizes.iter().copied().map(Attr::i32)))
}

fn entry_point(local_size: Attr) -> Option<Attr> {
    Some(Attr::of(EntryPointAbi {
        workgroup_size: Some(sizes(local_size)?),
        ..EntryPointAbi::default()
    }))
}

fn interface_variable(fields: Attr) -> Option<Attr> {
    let storage = match fields.entry("storage_class") {
        Some(class) => Some(StorageClass::from_word(number(class)?)?),
        None => None,
    };
    let descriptor_set = number(fields.entry("descriptor_set")?)?;
    let binding = number(fields.entry("binding")?)?;
    Some(Attr::of(InterfaceVarAbi {
        descriptor_set,
        binding,
        storage,
    }))
}

fn limits(entries: &[NamedAttr]) -> Option<Attr> {
    let mut limits = ResourceLimits::default();
    for &(name, value) in entries {
        match name {
            "max_compute_shared_memory_size" => {
                limits.max_compute_shared_memory_size = number(value)?
            }
            "max_compute_workgroup_invocations" => {
                limits.max_compute_workgroup_invocations = number(value)?
            }
            "subgroup_size" => limits.subgroup_size = number(value)?,
            "max_compute_workgroup_size" => {
                limits.max_compute_workgroup_size =
                    Attr::array(&Vec::from_iter(sizes(value)?.into_iter().map(Attr::i32)));
            }
            "cooperative_matrix_properties_nv" => {
                let all = value
                    .as_array()?
                    .iter()
                    .map(|&fields| matrix_properties(fields))
                    .collect::<Option<Vec<_>>>()?;
                limits.cooperative_matrix_properties_nv = Some(Attr::array(&all));
            }
            _ => return None,
        }
    }
    Some(Attr::of(limits))
}

fn matrix_properties(fields: Attr) -> Option<Attr> {
    let size = |name| number(fields.entry(name)?);
    let ty = |name| fields.entry(name)?.as_type();
    Some(Attr::of(CoopMatrixPropertiesNv {
        m_size: size("m_size")?,
        n_size: size("n_size")?,
        k_size: size("k_size")?,
        a_type: ty("a_type")?,
        b_type: ty("b_type")?,
        c_type: ty("c_type")?,
        result_type: ty("result_type")?,
        scope: fields
            .entry("scope")
            .and_then(|scope| Scope::from_word(scope.as_enum().or(number(scope))?))?,
    }))
}

pub fn write_entry(w: &mut Writer, (name, value): NamedAttr) -> bool {
    name.strip_prefix("spirv.")
        .map(|rest| w.named_attr((&format!("spv.{rest}"), value)))
        .is_some()
}

pub fn write(era: Era, w: &mut Writer, attr: Attr) -> bool {
    let start = w.bytes.len();
    match *attr.kind() {
        _ if let Some(size) = attr.get().and_then(local_size) => match era <= Era::V14 {
            true => _ = w.str("{local_size = ").attr(size).str("}"),
            false => {
                _ = w
                    .str("#spv.entry_point_abi<local_size = ")
                    .attr(size)
                    .str(">")
            }
        },
        _ if let Some(env) = attr.get() => write_target(era, w, env),
        _ if let Some(properties) = attr.get::<CoopMatrixPropertiesNv>() => {
            w.str("#spv.coop_matrix_props<")
                .list(matrix_fields(properties), |w, (name, value)| match name {
                    "scope" => w.named_attr((name, value)),
                    _ => w.str(name).str(" = ").attr_without_type(value),
                });
            w.str(">");
        }
        AttrKind::Enum(def, value) if def.dialect == "spirv" => {
            w.str("#spv.")
                .str(def.mnemonic)
                .str("<")
                .enum_case(def, value)
                .str(">");
        }
        AttrKind::Custom(custom) if attr.ty().is_none() => {
            custom.write(w);
            shorten_prefix(w, start);
        }
        _ => return false,
    }
    true
}

/// The size of an entry point that states nothing newer.
fn local_size(abi: &EntryPointAbi) -> Option<Attr> {
    let sizes = abi
        .workgroup_size
        .as_deref()
        .filter(|sizes| sizes.len() <= 3)?;
    if abi.subgroup_size.is_some() || abi.target_width.is_some() {
        return None;
    }
    dense_sizes(sizes)
}

fn write_target(era: Era, w: &mut Writer, env: &TargetEnvAttr) {
    let head = Attr::of(TargetEnvAttr {
        limits: ResourceLimits::default(),
        ..env.clone()
    })
    .to_string();
    w.str(
        &head
            .trim_end_matches("#spirv.resource_limits<>>")
            .replace("#spirv.", "#spv."),
    );
    let dictionary = if era <= Era::V14 {
        limits_dictionary(era, &env.limits)
    } else {
        None
    };
    w.attr(dictionary.unwrap_or_else(|| Attr::of(env.limits.clone())))
        .str(">");
}

/// `given` as a dictionary, if one can say it all. Release 11 demanded both limits on a workgroup.
fn limits_dictionary(era: Era, given: &ResourceLimits) -> Option<Attr> {
    let entries = |limits: &ResourceLimits| {
        let sizes = limits
            .max_compute_workgroup_size
            .as_array()?
            .iter()
            .map(|&size| number(size));
        Some([
            (
                "max_compute_shared_memory_size",
                Attr::i32(limits.max_compute_shared_memory_size),
            ),
            (
                "max_compute_workgroup_invocations",
                Attr::i32(limits.max_compute_workgroup_invocations),
            ),
            (
                "max_compute_workgroup_size",
                dense_sizes(&sizes.collect::<Option<Vec<_>>>()?)?,
            ),
            ("subgroup_size", Attr::i32(limits.subgroup_size)),
        ])
    };
    let defaults = entries(&ResourceLimits::default())?;
    let is_needed = |entry: &NamedAttr| {
        !defaults.contains(entry) || era == Era::V11 && entry.0.contains("workgroup")
    };
    let mut needed = Vec::from_iter(entries(given)?.into_iter().filter(is_needed));
    if let Some(all) = given.cooperative_matrix_properties_nv {
        let all = all
            .as_array()?
            .iter()
            .map(|properties| Some(Attr::dictionary(&matrix_fields(properties.get()?))));
        needed.push((
            "cooperative_matrix_properties_nv",
            Attr::array(&all.collect::<Option<Vec<_>>>()?),
        ));
    }
    (limits(&needed)?.get() == Some(given)).then(|| Attr::dictionary(&needed))
}

fn matrix_fields(properties: &CoopMatrixPropertiesNv) -> [NamedAttr<'static>; 8] {
    [
        ("m_size", Attr::i32(properties.m_size)),
        ("n_size", Attr::i32(properties.n_size)),
        ("k_size", Attr::i32(properties.k_size)),
        ("a_type", Attr::from_type(properties.a_type)),
        ("b_type", Attr::from_type(properties.b_type)),
        ("c_type", Attr::from_type(properties.c_type)),
        ("result_type", Attr::from_type(properties.result_type)),
        ("scope", Attr::i32(properties.scope.word() as i32)),
    ]
}
