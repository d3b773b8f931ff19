//! What a pass is.

use std::fmt;
use std::sync::Arc;

use spv_ir::{Diagnostic, Ir, Op, OpKind, Result};

use crate::{OptionDef, Options};

/// A pass. Declare one as `static X: PassDef = PassDef::new("name", "What it does", run).options(&[...]);`.
pub struct PassDef {
    /// Its flag without the dashes, and its name in a pipeline.
    pub name: &'static str,
    /// Other names that it answers to.
    pub aliases: &'static [&'static str],
    /// One line for `--help`.
    pub summary: &'static str,
    /// The op that it runs on. Given any other, it runs on each of these within.
    pub anchor: Option<OpKind>,
    /// What may stand in the braces after its name.
    pub options: &'static [OptionDef],
    /// Does its work on one op.
    pub run: fn(&mut PassContext, Op) -> Result,
    /// How much it must see at once.
    pub scope: Scope,
}

/// How much a pass must see at once. The parts of a large op go through passes of a finer scope side by side.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// All of the op that it runs on.
    Whole,
    /// It works on each op directly in a `builtin.module` alone: it reads that op and the attributes around it, and puts
    /// what it makes into it or beside it.
    Module,
    /// The same in every module at any depth, so it looks up no symbol. It may be run on a function, too.
    Function,
}

impl PassDef {
    /// A pass without options, which sees the whole of any op.
    pub const fn new(
        name: &'static str,
        summary: &'static str,
        run: fn(&mut PassContext, Op) -> Result,
    ) -> Self {
        Self {
            name,
            aliases: &[],
            summary,
            anchor: None,
            options: &[],
            run,
            scope: Scope::Whole,
        }
    }

    /// Gives it other names.
    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// Has it run on each op of kind `anchor`.
    pub const fn on(self, anchor: OpKind) -> Self {
        Self {
            anchor: Some(anchor),
            ..self
        }
    }

    /// Declares its options.
    pub const fn options(self, options: &'static [OptionDef]) -> Self {
        Self { options, ..self }
    }

    /// Promises [`Scope::Module`].
    pub const fn module_by_module(self) -> Self {
        Self {
            scope: Scope::Module,
            ..self
        }
    }

    /// Promises [`Scope::Function`].
    pub const fn function_by_function(self) -> Self {
        Self {
            scope: Scope::Function,
            ..self
        }
    }
}

/// What a pass works with. It may change its op and what is within, but must not erase the op.
pub struct PassContext<'a> {
    /// The IR that its op lies in.
    pub ir: &'a mut Ir,
    /// The values of its options.
    pub options: &'a Options,
    /// Diagnostics that do not fail the pass.
    pub diagnostics: &'a mut Vec<Diagnostic>,
    /// What a pass that reports writes. It is shown before the IR.
    pub report: &'a mut String,
}

/// What a pass does, with whatever state that needs. Several threads may call it at once.
type Body = dyn Fn(&mut PassContext, Op) -> Result + Send + Sync;

/// A pass with its options, as a [`Pipeline`](crate::Pipeline) holds it.
#[derive(Clone)]
pub struct Pass {
    /// Its name, and what it promises.
    pub def: &'static PassDef,
    /// The values of its options.
    pub options: Options,
    body: Arc<Body>,
    /// Only a debug build verifies what it leaves.
    pub(crate) is_trusted: bool,
}

impl Pass {
    /// `options` is as on the command line: `a=1 b=true`.
    pub fn new(def: &'static PassDef, options: &str) -> std::result::Result<Self, String> {
        let options = Options::parse(def.options, options)
            .map_err(|error| format!("{}: {error}", def.name))?;
        Ok(Self {
            def,
            options,
            body: Arc::new(def.run),
            is_trusted: false,
        })
    }

    /// A pass that calls `body`, which may have state. It sees the whole of any op that it is run on.
    pub fn from_fn(body: impl Fn(&mut PassContext, Op) -> Result + Send + Sync + 'static) -> Self {
        static CLOSURE: PassDef = PassDef::new(
            "closure",
            "A function of the calling program",
            |_, _| Ok(()),
        );
        Self {
            def: &CLOSURE,
            options: Options::default(),
            body: Arc::new(body),
            is_trusted: false,
        }
    }

    pub(crate) fn apply(&self, cx: &mut PassContext, op: Op) -> Result {
        (self.body)(cx, op)
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.def.name)?;
        if self.def.options.is_empty() {
            Ok(())
        } else {
            write!(f, "{{{}}}", self.options)
        }
    }
}

/// The passes that can be named: the `PASSES` of several crates.
#[derive(Clone, Copy)]
pub struct Registry<'a>(pub &'a [&'a [&'static PassDef]]);

impl Registry<'_> {
    /// Every pass, in order.
    pub fn all(&self) -> impl Iterator<Item = &'static PassDef> {
        self.0.iter().copied().flatten().copied()
    }

    /// The pass with this name or alias.
    pub fn find(&self, name: &str) -> Option<&'static PassDef> {
        self.all()
            .find(|def| def.name == name || def.aliases.contains(&name))
    }
}
