//! The printer. Its public methods are what the custom forms of ops are written with; they chain.

mod function;
mod hints;
mod names;
mod ops;
mod parallel;
mod regions;
mod room;
mod spelling;
mod stencil;

use std::io::{self, Write};

use spv_ir::{
    AffineExpr, AffineKind, Aliases, Attr, Block, ElementLimits, EnumDef, Ir, Loc, NamedAttr,
    OpRef, SignatureCache, Type, Value, Writer,
};

pub use regions::RegionStyle;

/// A line break and the indentation after it, of which a line takes what it needs.
const LINE_START: &[u8; 32] = b"\n                               ";

/// How text is printed.
#[derive(Clone, Default)]
pub struct PrintOptions {
    /// Prints every op in generic form. Only that form is safe for IR that does not verify.
    pub generic: bool,
    /// Prints locations.
    pub debug_info: bool,
    /// Uses no aliases.
    pub local_scope: bool,
    /// Prints locations for people to read. They do not read back.
    pub pretty_locations: bool,
    /// Prints `{...}` for each region.
    pub skip_regions: bool,
    /// Never uses a value's number again in another region.
    pub unique_numbers: bool,
    /// When the data of a constant is printed in hexadecimal, or left out.
    pub element_limits: ElementLimits,
    /// Prints as another release did.
    pub release: Option<&'static dyn crate::Release>,
}

/// Fixed text. If it is short, as most is, it has a padded copy that is quicker to print.
pub(crate) struct Snippet(&'static str, [u8; 8]);

impl From<&'static str> for Snippet {
    fn from(text: &'static str) -> Self {
        Self(
            text,
            std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0)),
        )
    }
}

/// Text under construction, with the names of values and blocks.
pub struct Printer<'a> {
    /// The IR that is printed.
    pub ir: &'a Ir,
    /// How it is printed.
    pub options: &'a PrintOptions,
    /// The text so far, for whatever has no method here.
    pub w: Writer,
    out: &'a mut dyn Write,
    /// How much text is gathered before it goes to `out`.
    flush_at: usize,
    failure: Option<io::Error>,
    memory: &'a mut Memory,
    /// The names that the current op has printed, while a stencil is cut from it.
    holes: Option<stencil::Holes>,
    indent: usize,
    /// The dialect whose prefix op names leave out.
    default_dialect: &'static str,
}

/// What a thread keeps from op to op.
#[derive(Default)]
struct Memory {
    names: names::Names,
    stencils: SignatureCache<stencil::Stencil>,
    /// The signatures whose aliases are collected.
    collected: SignatureCache<()>,
}

/// Prints `op` and a line break, with the aliases that it uses.
pub fn print(op: OpRef, options: &PrintOptions, out: &mut dyn Write) -> io::Result<()> {
    let mut w = Writer::default();
    w.source = Some(op.ir.source().clone());
    w.element_limits = options.element_limits;
    w.is_drained = true;
    w.pretty_locations = options.pretty_locations;
    w.old_text = options.release.map(|release| release as _);
    if !options.local_scope && (options.debug_info || Aliases::may_be_needed()) {
        // Aliases are defined ahead of their uses, which only printing can find.
        w.aliases = Some(Aliases::default());
        w = Printer::run(op, options, w, &mut io::sink())?;
        w.name_aliases();
        w.write_alias_definitions(false, out)?;
    }
    w = Printer::run(op, options, w, out)?;
    w.write_alias_definitions(true, out)?;
    if !options.local_scope {
        w.write_file_metadata(&op.ir.external_resources);
    }
    w.drain_into(out)
}

/// The text of `op`, without aliases or a final line break.
pub fn print_to_string(op: OpRef, options: &PrintOptions) -> String {
    let mut bytes = Vec::new();
    print(
        op,
        &PrintOptions {
            local_scope: true,
            ..options.clone()
        },
        &mut bytes,
    )
    .expect("a vector takes any text");
    String::from_utf8_lossy(bytes.trim_ascii_end()).into_owned()
}

/// Declares the [`Writer`]'s methods again, so that a chain stays on the printer.
macro_rules! forward_to_writer {
    ($($method:ident($($arg:ident: $ty:ty),*);)*) => {$(
        #[doc = concat!("See [`Writer::", stringify!($method), "`].")]
        #[inline]
        pub fn $method(&mut self, $($arg: $ty),*) -> &mut Self {
            self.w.$method($($arg),*);
            self
        }
    )*};
}

impl<'a> Printer<'a> {
    fn new(
        ir: &'a Ir,
        options: &'a PrintOptions,
        w: Writer,
        out: &'a mut dyn Write,
        memory: &'a mut Memory,
    ) -> Self {
        let flush_at = Writer::PIECE_BYTES;
        let default_dialect = "builtin";
        Self {
            ir,
            options,
            w,
            out,
            flush_at,
            failure: None,
            memory,
            holes: None,
            indent: 0,
            default_dialect,
        }
    }

    fn run(
        op: OpRef,
        options: &PrintOptions,
        w: Writer,
        out: &mut dyn Write,
    ) -> io::Result<Writer> {
        let memory = &mut Memory::default();
        if !w.is_collecting_aliases() {
            memory.names = names::Names::new(op, options);
        }
        let mut p = Printer::new(op.ir, options, w, out, memory);
        p.operation(op).str("\n").flush();
        p.failure.map_or(Ok(p.w), Err)
    }

    fn flush(&mut self) {
        if self.failure.is_none() {
            self.failure = self.w.drain_into(self.out).err();
        } else {
            _ = self.w.drain_into(&mut io::sink());
        }
    }

    forward_to_writer! {
        str(text: &str);
        int(value: impl itoa::Integer);
        display(value: impl std::fmt::Display);
        quoted(text: &[u8]);
        symbol(name: Attr);
        enum_case(def: &EnumDef, value: u32);
        ty(ty: Type);
        types(types: impl IntoIterator<Item = Type>);
        result_types(types: impl ExactSizeIterator<Item = Type> + Clone);
        signature(inputs: impl IntoIterator<Item = Type>, results: impl ExactSizeIterator<Item = Type> + Clone);
        attr(attr: Attr);
        attr_without_type(attr: Attr);
    }

    #[inline]
    pub(crate) fn snippet(&mut self, Snippet(text, padded): &Snippet) -> &mut Self {
        _ = if text.len() <= padded.len() {
            self.w.padded(padded, text.len())
        } else {
            self.w.str(text)
        };
        self
    }

    /// Prints each item, with `, ` between them.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.str(", ");
            }
            print(self, item);
        }
        self
    }

    /// Prints the name of `value`.
    #[inline]
    pub fn value(&mut self, value: Value) -> &mut Self {
        let start = self.w.bytes.len();
        self.memory.names.write_use(&mut self.w, value);
        if let Some(holes) = &mut self.holes {
            holes.push((start..self.w.bytes.len(), value));
        }
        self
    }

    /// Prints the names of `values`, with commas between them.
    #[inline]
    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        self.list(values, |p, &value| p.value(value))
    }

    /// Prints the types of `values`.
    #[inline]
    pub fn types_of(&mut self, values: &[Value]) -> &mut Self {
        self.types(self.ir.types(values))
    }

    /// Prints `%a, %b : t, u`, or nothing.
    pub fn typed_values(&mut self, values: &[Value]) -> &mut Self {
        if values.is_empty() {
            self
        } else {
            self.values(values).str(" : ").types_of(values)
        }
    }

    /// Prints an affine expression of values, such as `%i + symbol(%n)`.
    pub fn affine_expr_of_values(
        &mut self,
        expr: AffineExpr,
        dims: &[Value],
        symbols: &[Value],
    ) -> &mut Self {
        // These names go past `value`, so no stencil would know of them.
        self.holes = None;
        self.w.affine_expr(expr, &mut |w, input| match input {
            AffineKind::Dim(position) => self.memory.names.write_use(w, dims[position]),
            AffineKind::Symbol(position) => {
                self.memory
                    .names
                    .write_use(w.str("symbol("), symbols[position]);
                w.str(")");
            }
            _ => {}
        });
        self
    }

    /// Prints `^bb1`.
    pub fn successor(&mut self, block: Block) -> &mut Self {
        self.memory.names.write_block(&mut self.w, block);
        self
    }

    /// Prints `^bb1` or `^bb1(%a, %b : t, u)`.
    pub(crate) fn successor_with_operands(&mut self, block: Block, values: &[Value]) -> &mut Self {
        self.successor(block);
        if values.is_empty() {
            self
        } else {
            self.str("(").typed_values(values).str(")")
        }
    }

    /// Prints ` {name = value, ...}`, or nothing.
    pub fn attr_dict(&mut self, attrs: &[NamedAttr]) -> &mut Self {
        if !attrs.is_empty() {
            self.w
                .str(" {")
                .list(attrs.iter().copied(), Writer::named_attr)
                .str("}");
        }
        self
    }

    /// Prints ` loc(...)`, if locations were asked for.
    #[inline]
    pub(crate) fn trailing_loc(&mut self, loc: Loc) -> &mut Self {
        if self.options.debug_info {
            self.w.str(" ").loc(loc);
        }
        self
    }

    /// Starts a new line, at the indentation of the op being printed.
    pub fn newline(&mut self) -> &mut Self {
        // The indentation may differ next time.
        self.holes = None;
        self.next_line()
    }

    #[inline(always)]
    fn next_line(&mut self) -> &mut Self {
        if self.w.bytes.len() >= self.flush_at {
            self.flush();
        }
        if self.indent < LINE_START.len() {
            self.w.padded(LINE_START, 1 + self.indent);
        } else {
            self.w
                .str("\n")
                .bytes
                .extend(std::iter::repeat_n(b' ', self.indent));
        }
        self
    }

    /// Runs `print` with new lines indented one step further.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) -> &mut Self {
        self.indent += 2;
        print(self);
        self.indent -= 2;
        self
    }
}
