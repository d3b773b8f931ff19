//! The attributes that releases from 16 on spell otherwise than LLVM 22.

use spv_grammar::LinkageType;
use spv_ir::{Attr, AttrKind, EnumDef, EnumForm, Part, Result, Writer, enums};
use spv_source::{dlti, gpu};
use spv_spirv::{EnumAttr, Linkage};
use spv_syntax::{Parser, Token};

use crate::Era::{self, *};
use crate::spv::attrs::parse_matrix_properties;

enums! {
    /// What the main branch has in place of the last operand of `spirv.GroupNonUniformQuadSwap`.
    pub QuadSwap, QUAD_SWAP = "spirv" "quad_swap_direction" Angled, "::mlir::spirv::QuadSwapDirection" "" {
        Horizontal "Horizontal", Vertical "Vertical", Diagonal "Diagonal",
    }
    /// The flags of LLVM's integer ops, which were an attribute up to release 20 and are a number now.
    pub LlvmOverflow, LLVM_OVERFLOW = "llvm" "overflow" Angled, "::mlir::LLVM::IntegerOverflowFlags" "" mask ", " {
        None "none" = 0, Nsw "nsw" = 1, Nuw "nuw" = 2,
    }
}

/// The enum that the next token names as `#dialect.mnemonic`, which LLVM 22 writes as `#dialect<mnemonic case>`.
fn spaced_enum(p: &Parser) -> Option<&'static EnumDef> {
    let (dialect, mnemonic) = p.spelling().strip_prefix('#')?.split_once('.')?;
    let mut enums = p.ir.dialect(dialect)?.enums.iter().copied();
    enums.find(|def| def.mnemonic == mnemonic && matches!(def.form, EnumForm::Spaced))
}

/// Reads `<case>`, or `<a, b>` for a mask.
pub fn angled_case(p: &mut Parser, def: &EnumDef) -> Result<u32> {
    p.expect(Token::Less)?;
    let case = p.enum_case(def)?;
    p.expect(Token::Greater)?;
    Ok(case)
}

fn angled_enum(p: &mut Parser, def: &'static EnumDef) -> Result<Attr> {
    p.bump();
    Ok(def.attr(angled_case(p, def)?))
}

/// Reads `max` or `min`, which took their meaning from the type, as a string for the upgrade to decide on.
pub fn untyped_extremum(p: &Parser) -> Option<Attr> {
    matches!(p.spelling(), "max" | "min").then(|| Attr::string(p.spelling()))
}

/// Reads `#gpu<mnemonic case>`.
fn gpu_enum(p: &mut Parser) -> Result<Attr> {
    p.bump();
    p.expect(Token::Less)?;
    let def = gpu::DIALECT
        .enums
        .iter()
        .find(|def| p.eat_keyword(def.mnemonic));
    let def = def.ok_or_else(|| p.error("unknown attribute in dialect `gpu`"))?;
    let untyped = untyped_extremum(p);
    let case = p.enum_case(def)?;
    p.expect(Token::Greater)?;
    Ok(untyped.unwrap_or(def.attr(case)))
}

/// Release 17 left out the quotes of the name.
fn linkage(p: &mut Parser) -> Result<Attr> {
    p.bump();
    p.expect(Token::Less)?;
    p.expect_keyword("linkage_name")?;
    p.expect(Token::Equal)?;
    let linkage_name = match p.optional_keyword() {
        Some(name) => name.into(),
        None => String::from_utf8_lossy(&p.string()?).into_owned(),
    };
    p.expect(Token::Comma)?;
    p.expect_keyword("linkage_type")?;
    p.expect(Token::Equal)?;
    let linkage_type = LinkageType::from_attr(p.stripped_enum(LinkageType::DEF)?);
    let linkage_type = linkage_type.ok_or_else(|| p.error("expected a linkage type"))?;
    p.expect(Token::Greater)?;
    Ok(Attr::of(Linkage {
        linkage_name,
        linkage_type,
    }))
}

pub fn parser(era: Era, p: &Parser) -> Option<fn(&mut Parser) -> Result<Attr>> {
    match p.spelling() {
        "#llvm.overflow" => Some(|p| angled_enum(p, &LLVM_OVERFLOW)),
        "#gpu" if era < V22 => Some(gpu_enum),
        "#spirv.linkage_attributes" if era < V22 => Some(linkage),
        "#spirv.coop_matrix_props" if era < V22 => Some(|p| {
            p.bump();
            parse_matrix_properties(p)
        }),
        "#spirv.quad_swap_direction" if era == Main => Some(|p| angled_enum(p, &QUAD_SWAP)),
        _ if era == Main && spaced_enum(p).is_some() => {
            Some(|p| angled_enum(p, spaced_enum(p).expect("the enum was just found")))
        }
        _ => None,
    }
}

/// What `era` calls a case of an enum, if it has it.
pub fn case_name(era: Era, def: &EnumDef, case: u32) -> Option<&'static str> {
    let name = (def.name)(case).unwrap_or_default();
    if era > V17 {
        return Some(name);
    }
    match (def.mnemonic, name) {
        ("kind", "maximumf") => Some("maxf"),
        ("kind", "minimumf") => Some("minf"),
        ("all_reduce_op", "maxsi" | "maximumf") => Some("max"),
        ("all_reduce_op", "minsi" | "minimumf") => Some("min"),
        ("all_reduce_op", "maxui" | "minui")
        | ("kind" | "all_reduce_op", "maxnumf" | "minnumf") => None,
        _ => Some(name),
    }
}

/// Writes `attr` if `era` spells it otherwise, and says whether it did.
pub fn write(era: Era, w: &mut Writer, attr: Attr) -> bool {
    match *attr.kind() {
        AttrKind::Enum(def, case) => {
            let is_spaced = matches!(def.form, EnumForm::Spaced);
            let renamed = case_name(era, def, case)
                .filter(|&name| name != (def.name)(case).unwrap_or_default());
            if renamed.is_none() && !(is_spaced && era == Main) {
                return false;
            }
            let (before, after) = if is_spaced && era != Main {
                ("<", " ")
            } else {
                (".", "<")
            };
            w.str("#")
                .str(def.dialect)
                .str(before)
                .str(def.mnemonic)
                .str(after);
            match renamed {
                Some(name) => w.str(name),
                None => w.enum_case(def, case),
            };
            w.str(">");
        }
        _ if era <= V19 && attr.is::<dlti::DataLayout>() => {
            let mut parts = Vec::new();
            attr.kind().parts(&mut |part| {
                if let Part::Attr(attr) = part {
                    parts.push(attr);
                }
            });
            w.str("#dlti.dl_spec<")
                .list(parts.as_chunks().0, |w, &[key, value]| {
                    w.str("#dlti.dl_entry<")
                        .attr(key)
                        .str(", ")
                        .attr(value)
                        .str(">")
                })
                .str(">");
        }
        _ => return false,
    }
    true
}
