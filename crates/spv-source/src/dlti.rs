//! The data layout attributes of the `dlti` dialect. They are carried along for later tools, and never read.

use spv_ir::{Attr, Custom, Dialect, Part, Result, Writer};
use spv_syntax::{DialectSyntax, Parser, Token};

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    syntax: Some(&DialectSyntax {
        parse_type: |_, _| Ok(None),
        parse_attr,
    }),
    ..Dialect::named("dlti")
};

/// The attribute of a module that holds its [`DataLayout`].
pub const DATA_LAYOUT: &str = "dlti.dl_spec";

/// `#dlti.dl_entry<key, value>`. The key is a type or a string.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Entry {
    key: Attr,
    value: Attr,
}

impl Custom for Entry {
    fn write(&self, w: &mut Writer) {
        w.str("#dlti.dl_entry<")
            .attr(self.key)
            .str(", ")
            .attr(self.value)
            .str(">");
    }

    fn parts(&self, visit: &mut dyn FnMut(Part)) {
        visit(Part::Attr(self.key));
        visit(Part::Attr(self.value));
    }
}

/// `#dlti.dl_spec<key = value, ...>`
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DataLayout(Vec<Entry>);

impl Custom for DataLayout {
    fn write(&self, w: &mut Writer) {
        w.str("#dlti.dl_spec<")
            .list(&self.0, |w, entry| {
                w.attr(entry.key).str(" = ").attr(entry.value)
            })
            .str(">");
    }

    fn parts(&self, visit: &mut dyn FnMut(Part)) {
        for entry in &self.0 {
            entry.parts(visit);
        }
    }
}

fn parse_attr(p: &mut Parser, mnemonic: &str) -> Result<Option<Attr>> {
    match mnemonic {
        "dl_spec" => Ok(Some(Attr::of(DataLayout(
            p.list(Token::Less, |p| parse_entry(p, Token::Equal))?,
        )))),
        "dl_entry" => {
            p.expect(Token::Less)?;
            let entry = parse_entry(p, Token::Comma)?;
            p.expect(Token::Greater).map(|()| Some(Attr::of(entry)))
        }
        _ => Ok(None),
    }
}

/// Reads a key and a value with `separator` between them, or a whole entry.
fn parse_entry(p: &mut Parser, separator: Token) -> Result<Entry> {
    let loc = p.loc();
    let key = p.attr()?;
    if let Some(entry) = key.get::<Entry>() {
        return Ok(entry.clone());
    }
    p.require(
        key.as_type().is_some() || key.as_bytes().is_some(),
        loc,
        "expected a type or a quoted string",
    )?;
    p.expect(separator)?;
    Ok(Entry {
        key,
        value: p.attr()?,
    })
}
