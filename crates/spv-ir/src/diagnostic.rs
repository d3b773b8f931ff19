//! Diagnostics as values. Only the driver renders them.

use crate::Loc;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Severity {
    Error,
    Warning,
    Remark,
    Note,
    /// A note that mlir-opt does not give. `--verify-diagnostics` ignores it, so that existing tests still pass.
    Help,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub loc: Loc,
    pub message: String,
    pub notes: Vec<Diagnostic>,
}

impl Diagnostic {
    pub fn new(severity: Severity, loc: Loc, message: impl Into<String>) -> Self {
        Self {
            severity,
            loc,
            message: message.into(),
            notes: Vec::new(),
        }
    }
}

/// A failure: one diagnostic, and any that followed it. It is one word, to keep a `Result` in registers.
#[derive(Clone, Debug)]
pub struct Error(Box<(Diagnostic, Vec<Diagnostic>)>);

pub type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(loc: Loc, message: impl Into<String>) -> Self {
        Self(Box::new((
            Diagnostic::new(Severity::Error, loc, message),
            Vec::new(),
        )))
    }

    pub fn first(&self) -> &Diagnostic {
        &self.0.0
    }

    fn attach(mut self, note: Diagnostic) -> Self {
        let (first, rest) = &mut *self.0;
        rest.last_mut().unwrap_or(first).notes.push(note);
        self
    }

    /// Adds a note that mlir-opt gives too.
    pub fn note(self, loc: Loc, message: impl Into<String>) -> Self {
        self.attach(Diagnostic::new(Severity::Note, loc, message))
    }

    /// Adds a reason or a remedy of our own.
    pub fn help(self, message: impl Into<String>) -> Self {
        let loc = self.0.1.last().unwrap_or(self.first()).loc;
        self.attach(Diagnostic::new(Severity::Help, loc, message))
    }

    /// This failure, followed by `later`.
    pub fn and(mut self, later: Error) -> Self {
        self.0.1.extend(later.into_diagnostics());
        self
    }

    /// Fails with every failure among `results`, in order.
    pub fn collect(results: impl IntoIterator<Item = Result>) -> Result {
        results
            .into_iter()
            .filter_map(Result::err)
            .reduce(Self::and)
            .map_or(Ok(()), Err)
    }

    pub fn into_diagnostics(self) -> impl Iterator<Item = Diagnostic> {
        std::iter::once(self.0.0).chain(self.0.1)
    }
}

/// Unless the condition holds, returns the error `'dialect.op' op <message>`.
#[macro_export]
macro_rules! ensure {
    ($op:expr, $condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($op.error(format_args!($($message)+)));
        }
    };
}

/// As [`ensure!`], for an error that does not name the op.
#[macro_export]
macro_rules! ensure_plain {
    ($op:expr, $condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($op.plain_error(format!($($message)+)));
        }
    };
}
