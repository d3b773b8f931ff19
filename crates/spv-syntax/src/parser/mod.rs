//! The parser. Its public methods are what the custom forms of ops, types and attributes are written with.

mod affine;

mod attrs;
mod definitions;
mod dialect_symbols;
mod elements;
mod enums;
mod file;
mod foreign;
mod function;
mod known_lines;
mod location_aliases;
mod locations;
mod numbers;
mod operands;
mod ops;
mod recent_types;
mod regions;
mod scopes;
mod state;
mod tokens;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};
use spv_ir::{Attr, Ir, OpKind, Result, Type};

pub(crate) use elements::hex_bytes;
pub use file::{Evidence, ParseOptions, parse, parse_with_evidence};
pub(crate) use file::{in_module, parse_fragment};
pub use function::Signature;
pub use operands::{Argument, Operand, Operands};
pub(crate) use ops::resolve_op_name;
pub use state::OpState;
pub use types::Types;

use crate::Token;

/// The hooks that read a dialect's types and attributes. Put one in [`Dialect::syntax`](spv_ir::Dialect).
///
/// A hook gets the mnemonic, which is already consumed: `ptr` for both `!spirv.ptr<...>` and `!spirv<ptr<...>>`.
/// It returns `None` for a mnemonic that it does not know.
pub struct DialectSyntax {
    /// Reads what follows the mnemonic of a type.
    pub parse_type: fn(&mut Parser, &str) -> Result<Option<Type>>,
    /// Reads what follows the mnemonic of an attribute.
    pub parse_attr: fn(&mut Parser, &str) -> Result<Option<Attr>>,
}

/// A place in the text, with the names that are in scope there.
pub struct Parser<'s> {
    /// Where the ops go.
    pub ir: &'s mut Ir,
    options: &'s ParseOptions,
    /// The source, up to the end of the section being read.
    text: &'s str,
    /// The same, with the bytes that are not UTF-8 as the file has them.
    bytes: &'s [u8],
    section_start: usize,
    token: Token,
    start: usize,
    end: usize,
    /// Where the search for `token` began, which is the end of the one before.
    consumed: usize,
    depth: usize,
    /// The op whose custom form is being read. It is `None` within types, attributes and nested ops.
    custom_op: Option<&'s str>,
    /// The dialect of op names that have no prefix.
    default_dialect: &'static str,
    op_kinds: FxHashMap<&'s str, OpKind>,
    unregistered_ops: FxHashSet<OpKind>,
    ignored_properties: FxHashSet<(OpKind, &'static str)>,
    recent_types: recent_types::RecentTypes<'s>,
    known_lines: known_lines::KnownLines,
    values: scopes::ValueScopes<'s>,
    blocks: Vec<regions::BlockScope<'s>>,
    definitions: definitions::Definitions<'s>,
}
