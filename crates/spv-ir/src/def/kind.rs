//! The handle to an op's definition, and the table that declares ops.

use std::any::Any;
use std::fmt;
use std::sync::OnceLock;

use once_cell::race::OnceBox;

use crate::intern::{Interner, Recent, compare_by_address, leak_str};
use crate::storage::SHARED_PROPS;
use crate::{Attr, Dialect, OP, OpDef, Prop, Traits, constraint};

/// Which op something is, such as `arith::AddI`. It dereferences to the op's [`OpDef`].
#[derive(Clone, Copy)]
pub struct OpKind(&'static OpInfo);
compare_by_address!(OpKind);

/// The static behind an [`OpKind`]. Only [`ops!`](crate::ops) makes one.
pub struct OpInfo {
    name: &'static str,
    dialect: &'static Dialect,
    def: OpDef,
    is_judged_by_signature: bool,
    starts_without_props: bool,
    /// Where it keeps what is derived from it, if not in `own_memo`.
    memo: Option<&'static OpMemo>,
    own_memo: OpMemo,
}

/// What is derived from an op's definition at its first use.
///
/// These start as zeros, so the linker puts them side by side. Within the definitions, which fill half a megabyte,
/// nearly each first use would have the kernel copy a page.
#[doc(hidden)]
#[derive(Default)]
pub struct OpMemo(OnceBox<Derived>);

#[derive(Default)]
struct Derived {
    /// What each property starts as, and then each one's default.
    initial_props: OnceLock<Box<[Option<Attr>]>>,
    compiled_syntax: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl OpMemo {
    pub const fn new() -> Self {
        Self(OnceBox::new())
    }
}

impl OpInfo {
    /// The op with the full name `name`.
    pub const fn new(name: &'static str, dialect: &'static Dialect, def: OpDef) -> Self {
        let is_judged_by_signature = def.wider_checks == 0
            && def.parents.is_empty()
            && def.symbol_check.is_none()
            && !def.traits.has_any(
                Traits::TERMINATOR
                    .with(Traits::SYMBOL)
                    .with(Traits::FUNCTION),
            );
        let starts_without_props = def.props.len() <= SHARED_PROPS && !stores_defaults(def.props);
        Self {
            name,
            dialect,
            def,
            is_judged_by_signature,
            starts_without_props,
            memo: None,
            own_memo: OpMemo::new(),
        }
    }

    #[doc(hidden)]
    pub const fn with_memo(mut self, memo: &'static OpMemo) -> Self {
        self.memo = Some(memo);
        self
    }

    /// The handle to it.
    pub const fn kind(&'static self) -> OpKind {
        OpKind(self)
    }
}

const fn stores_defaults(props: &[Prop]) -> bool {
    matches!(props, [first, rest @ ..] if first.stores_default || stores_defaults(rest))
}

thread_local!(static RECENT: Recent<OpInfo> = const { Recent::new() });
static UNREGISTERED: Interner<OpInfo> = Interner::new(&RECENT);
static NO_DIALECT: Dialect = Dialect::named("");

impl OpKind {
    /// The one property of an unregistered op: whatever stood in its `<...>`.
    pub const OPAQUE_PROPERTIES: &str = "<properties>";

    /// The kind of an op that no dialect declares.
    pub fn unregistered(name: &str) -> Self {
        const PROPS: &[Prop] =
            &[constraint::prop(OpKind::OPAQUE_PROPERTIES, constraint::ANY_ATTR).optional()];
        let create = || {
            OpInfo::new(
                leak_str(name),
                &NO_DIALECT,
                OP.props(PROPS).traits(Traits::UNREGISTERED),
            )
        };
        Self(UNREGISTERED.intern(&name, |info| info.name == name, create))
    }

    /// The full name, such as `arith.addi`.
    #[inline]
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Its dialect. That of an unregistered op has no name.
    #[inline]
    pub fn dialect(self) -> &'static Dialect {
        self.0.dialect
    }

    /// Whether `dialect` declares it.
    #[inline]
    pub fn belongs_to(self, dialect: &'static Dialect) -> bool {
        std::ptr::eq(self.0.dialect, dialect)
    }

    /// Its row, for longer than the handle is borrowed.
    #[inline]
    pub fn def(self) -> &'static OpDef {
        &self.0.def
    }

    /// What the dialect attached with [`OpDef::data`].
    #[inline]
    pub fn data<T: Any>(self) -> Option<&'static T> {
        (self.0.def.data? as &dyn Any).downcast_ref()
    }

    /// Where the parser and the printer keep the op's format once it is compiled.
    #[inline]
    pub fn compiled_syntax(self) -> &'static OnceLock<Box<dyn Any + Send + Sync>> {
        &self.derived().compiled_syntax
    }

    #[inline]
    fn derived(self) -> &'static Derived {
        self.0
            .memo
            .unwrap_or(&self.0.own_memo)
            .0
            .get_or_init(Box::default)
    }

    /// Whether an op is valid, wherever it stands, if another with the same signature is.
    #[inline]
    pub(crate) fn is_judged_by_signature(self) -> bool {
        self.0.is_judged_by_signature
    }

    /// What a new op's properties are, or nothing if all are absent and there are few.
    #[inline]
    pub(crate) fn initial_props(self) -> &'static [Option<Attr>] {
        if self.0.starts_without_props {
            &[]
        } else {
            self.prop_values().0
        }
    }

    #[inline]
    pub(crate) fn default_props(self) -> &'static [Option<Attr>] {
        self.prop_values().1
    }

    #[inline]
    fn prop_values(self) -> (&'static [Option<Attr>], &'static [Option<Attr>]) {
        let default = |prop: &Prop| prop.default.map(|default| default());
        let initial = self.def().props.iter().map(|prop| {
            if prop.stores_default {
                default(prop)
            } else {
                None
            }
        });
        let values = self
            .derived()
            .initial_props
            .get_or_init(|| initial.chain(self.props.iter().map(default)).collect());
        values.split_at(self.props.len())
    }
}

impl std::ops::Deref for OpKind {
    type Target = OpDef;

    #[inline]
    fn deref(&self) -> &OpDef {
        &self.0.def
    }
}

impl fmt::Display for OpKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for OpKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Declares ops, one to a row: a constant, a name and an [`OpDef`]. It also defines `OPS`, which lists them.
///
/// ```
/// use spv_ir::{Dialect, OP, OpDef, constraint::*};
///
/// static DIALECT: Dialect = Dialect { ops: &[OPS], ..Dialect::named("toy") };
/// const BINARY: OpDef = OP.operands(&[one("lhs", I32), one("rhs", I32)]).results(&[one("result", I32)]).pure();
///
/// spv_ir::ops! { "toy" in DIALECT;
///     Add "add" = BINARY.commutative().format(" {lhs}, {rhs}{attrs}");
/// }
/// assert_eq!(Add.name(), "toy.add");
/// ```
///
/// A row without a name, as in `IAdd = ...`, is named after its constant.
#[macro_export]
macro_rules! ops {
    (@name $kind:ident) => { stringify!($kind) };
    (@name $kind:ident $name:literal) => { $name };
    ($prefix:literal in $dialect:path; $($(#[$doc:meta])* $kind:ident $($name:literal)? = $def:expr;)*) => {
        $(
            #[doc = concat!("`", $prefix, ".", $crate::ops!(@name $kind $($name)?), "`.\n")]
            $(#[$doc])*
            #[allow(non_upper_case_globals)]
            pub const $kind: $crate::OpKind = {
                static MEMO: $crate::OpMemo = $crate::OpMemo::new();
                static INFO: $crate::OpInfo =
                    $crate::OpInfo::new(concat!($prefix, ".", $crate::ops!(@name $kind $($name)?)), &$dialect, *$kind::DEF)
                        .with_memo(&MEMO);
                INFO.kind()
            };

            // A constant cannot read `INFO`, which has a mutable part, so `view!` finds the row through a type of the same name.
            #[doc(hidden)]
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            pub enum $kind {}

            impl $kind {
                #[doc(hidden)]
                pub const DEF: &$crate::OpDef = {
                    static DEF: $crate::OpDef = $def;
                    &DEF
                };
            }
        )*
        pub(crate) const OPS: &[$crate::OpKind] = &[$($kind),*];
    };
}
