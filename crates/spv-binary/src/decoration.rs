//! Decorations as attributes: `NoSignedWrap` is `no_signed_wrap`, and `Location 2` is `location = 2 : i32`.

use spv_grammar::{
    BuiltIn, Decoration, Enumerant, FPFastMathMode, FPRoundingMode, FunctionParameterAttribute,
    LoopControl, OperandKind, OperandQuantifier, parameters,
};
use spv_ir::{Attr, Result, Type};
use spv_spirv::{CacheControlLoad, CacheControlStore, EnumAttr, Linkage};

use crate::words::{Instruction, Words, string_words};

/// `control` without the hints that take a number, which a loop op has no place for.
pub fn plain_loop_control(control: LoopControl) -> LoopControl {
    control
        .parts()
        .filter(|&bit| parameters(bit).is_empty())
        .collect()
}

pub fn attribute_name(decoration: Decoration) -> String {
    let letters = decoration.name().unwrap_or_default().as_bytes();
    let is_lower = |index: usize| letters.get(index).is_some_and(u8::is_ascii_lowercase);
    let mut name = String::new();
    for (index, letter) in letters.iter().enumerate() {
        if index > 0 && letter.is_ascii_uppercase() && (is_lower(index - 1) || is_lower(index + 1))
        {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase().into());
    }
    name
}

/// What follows a decoration in its instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Nothing,
    Number,
    Numbers,
    Text,
    /// Ids, or a mix of kinds. The attribute is an array of [`Argument`](spv_spirv::Argument)s.
    Other,
}

impl Shape {
    pub fn of(decoration: Decoration) -> Self {
        use OperandKind::*;
        let operands = parameters(decoration);
        let is_number = |kind| !matches!(kind, LiteralString | IdRef | IdScope | IdMemorySemantics);
        match operands[..] {
            [] => Self::Nothing,
            _ if operands
                .iter()
                .any(|operand| operand.quantifier != OperandQuantifier::One) =>
            {
                Self::Other
            }
            [ref only] if only.kind == LiteralString => Self::Text,
            [ref only] if is_number(only.kind) => Self::Number,
            _ if operands.iter().all(|operand| is_number(operand.kind)) => Self::Numbers,
            _ => Self::Other,
        }
    }
}

/// Whether its attribute is an array of [`Argument`](spv_spirv::Argument)s.
pub fn takes_arguments(decoration: Decoration, shape: Shape) -> bool {
    shape == Shape::Other && decoration != Decoration::LinkageAttributes
}

/// Whether one target may have it several times. Its attribute is then an array.
pub fn repeats(decoration: Decoration) -> bool {
    use Decoration::*;
    matches!(
        decoration,
        CacheControlLoadINTEL | CacheControlStoreINTEL | FuncParamAttr | UserSemantic
    )
}

/// The operands that follow `decoration`, or what its value should have been.
pub fn encode(
    decoration: Decoration,
    shape: Shape,
    value: Option<Attr>,
) -> std::result::Result<Words, &'static str> {
    let one = |word: u32| Words::from_slice(&[word]);
    let Some(value) = value.filter(|value| !value.is_unit()) else {
        return if shape == Shape::Nothing {
            Ok(Words::new())
        } else {
            Err("an attribute with a value")
        };
    };
    let named = |from_name: fn(&str) -> Option<u32>| {
        value
            .as_str()
            .and_then(from_name)
            .or(value.as_enum())
            .map(one)
    };
    match (decoration, shape) {
        (Decoration::BuiltIn, _) => named(|name| BuiltIn::from_spelling(name).map(BuiltIn::word))
            .ok_or("the name of a built-in"),
        (Decoration::FuncParamAttr, _) => {
            let from_name =
                |name: &str| FunctionParameterAttribute::from_spelling(name).map(Enumerant::word);
            named(from_name).ok_or("the name of a parameter attribute")
        }
        (Decoration::LinkageAttributes, _) => {
            let linkage = value.get::<Linkage>().ok_or("linkage attributes")?;
            let mut words = string_words(linkage.linkage_name.as_bytes())
                .ok_or("a name without a zero byte")?;
            words.push(linkage.linkage_type.word());
            Ok(words)
        }
        (Decoration::CacheControlLoadINTEL, _) => {
            let control = value
                .get::<CacheControlLoad>()
                .ok_or("CacheControlLoadINTEL")?;
            Ok(Words::from_slice(&[
                control.cache_level,
                control.load_cache_control.word(),
            ]))
        }
        (Decoration::CacheControlStoreINTEL, _) => {
            let control = value
                .get::<CacheControlStore>()
                .ok_or("CacheControlStoreINTEL")?;
            Ok(Words::from_slice(&[
                control.cache_level,
                control.store_cache_control.word(),
            ]))
        }
        (_, Shape::Nothing) => Err("unit attribute or decoration attribute"),
        (_, Shape::Number) => value.as_enum().map(one).ok_or("integer attribute"),
        (_, Shape::Numbers) if value.element_bits().len() == parameters(decoration).len() => {
            Ok(value.element_bits().map(|bits| bits as u32).collect())
        }
        (_, Shape::Numbers) => Err("an array<i32> with a number for each operand"),
        (_, Shape::Text) => value
            .as_bytes()
            .and_then(string_words)
            .ok_or("string attribute"),
        (_, Shape::Other) => Err("an array of operands"),
    }
}

/// The value of the attribute for `decoration`, whose operands are what is left of `operands`.
pub fn decode(decoration: Decoration, mut operands: Instruction) -> Result<Attr> {
    let name = |name: Option<&str>| Attr::string(name.unwrap_or_default());
    let value = match decoration {
        Decoration::BuiltIn => name(operands.enumerant::<BuiltIn>()?.name()),
        Decoration::FuncParamAttr => {
            name(operands.enumerant::<FunctionParameterAttribute>()?.name())
        }
        Decoration::FPFastMathMode => operands.enumerant::<FPFastMathMode>()?.attr(),
        Decoration::FPRoundingMode => operands.enumerant::<FPRoundingMode>()?.attr(),
        Decoration::LinkageAttributes => Attr::of(Linkage {
            linkage_name: operands.string()?,
            linkage_type: operands.enumerant()?,
        }),
        Decoration::CacheControlLoadINTEL => Attr::of(CacheControlLoad {
            cache_level: operands.word()?,
            load_cache_control: operands.enumerant()?,
        }),
        Decoration::CacheControlStoreINTEL => Attr::of(CacheControlStore {
            cache_level: operands.word()?,
            store_cache_control: operands.enumerant()?,
        }),
        _ => match Shape::of(decoration) {
            Shape::Nothing => Attr::unit(),
            Shape::Number => Attr::i32(operands.word()? as i32),
            Shape::Numbers => Attr::dense_array(
                Type::I32,
                operands.remaining().iter().map(|&word| word.into()),
            ),
            Shape::Text => Attr::string(&operands.string()?),
            Shape::Other => {
                return Err(operands.error(format_args!(
                    "unhandled decoration {}",
                    decoration.spelled()
                )));
            }
        },
    };
    operands.finish().map(|()| value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_attribute_name_leads_back_to_its_decoration() {
        for decoration in Decoration::values() {
            let name = attribute_name(decoration);
            assert_eq!(
                spv_spirv::decoration_named(&name),
                Some(decoration),
                "{name}"
            );
        }
    }
}
