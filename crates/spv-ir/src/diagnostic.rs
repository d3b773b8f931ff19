//! Diagnostics as values. Only the driver renders them.

use std::borrow::Cow;

use crate::Loc;

/// What kind of message a diagnostic is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Severity {
    /// The work failed.
    Error,
    /// The work went on, but the result may not be what was meant.
    Warning,
    /// Something of interest.
    Remark,
    /// More about another diagnostic.
    Note,
    /// A note that mlir-opt does not give. `--verify-diagnostics` ignores it, so that existing tests still pass.
    Help,
}

/// What would remove a problem. How a user does that depends on how the compiler was called, so the driver may put
/// [other words](Diagnostic::advise) to it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Remedy {
    /// A target that has this capability or extension.
    Feature(&'static str),
    /// A target of another version or kind.
    OtherTarget,
    /// The passes that `--target` runs before the lowering.
    Legalization,
    /// An `index` of 64 bits.
    WideIndex,
}

/// Why something failed, and maybe what to do about it. Any string converts to one.
#[derive(Clone, PartialEq, Debug)]
pub struct Reason {
    text: Cow<'static, str>,
    /// The remedy, and where its advice starts in the text.
    remedy: Option<(Remedy, usize)>,
}

impl Reason {
    /// Reads `problem; advice`, where `advice` puts `remedy` in words.
    pub fn with_remedy(problem: impl std::fmt::Display, remedy: Remedy, advice: &str) -> Self {
        let text = format!("{problem}; {advice}");
        Self {
            remedy: Some((remedy, text.len() - advice.len())),
            text: text.into(),
        }
    }

    /// This reason, after `context` and a colon.
    pub fn within(self, context: &str) -> Self {
        let text = format!("{context}: {}", self.text);
        let shift = text.len() - self.text.len();
        Self {
            text: text.into(),
            remedy: self.remedy.map(|(remedy, start)| (remedy, start + shift)),
        }
    }
}

impl From<&'static str> for Reason {
    fn from(text: &'static str) -> Self {
        Self {
            text: text.into(),
            remedy: None,
        }
    }
}

impl From<String> for Reason {
    fn from(text: String) -> Self {
        Self {
            text: text.into(),
            remedy: None,
        }
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

/// A located message.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// What kind of message it is.
    pub severity: Severity,
    /// The place that it is about.
    pub loc: Loc,
    /// The text, without the place and the severity.
    pub message: String,
    /// More about it, each with a place of its own.
    pub notes: Vec<Diagnostic>,
    /// The remedy, and where its advice starts in the message.
    remedy: Option<(Remedy, usize)>,
}

impl Diagnostic {
    /// A diagnostic without notes.
    pub fn new(severity: Severity, loc: Loc, message: impl Into<String>) -> Self {
        Self {
            severity,
            loc,
            message: message.into(),
            notes: Vec::new(),
            remedy: None,
        }
    }

    /// The remedy that the message ends by advising.
    pub fn remedy(&self) -> Option<Remedy> {
        Some(self.remedy?.0)
    }

    /// Replaces the advice, here and in the notes, for each remedy that `words` has other words for.
    pub fn advise(&mut self, words: &dyn Fn(Remedy) -> Option<String>) {
        if let Some((remedy, start)) = self.remedy
            && let Some(advice) = words(remedy)
        {
            self.message.replace_range(start.., &advice);
        }
        for note in &mut self.notes {
            note.advise(words);
        }
    }
}

/// A failure: one diagnostic, and any that followed it. It is one word, to keep a `Result` in registers.
#[derive(Clone, Debug)]
pub struct Error(Box<(Diagnostic, Vec<Diagnostic>)>);

/// A success, or the diagnostics that say why not.
pub type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    /// An error at `loc`.
    #[cold]
    pub fn new(loc: Loc, message: impl Into<String>) -> Self {
        Self(Box::new((
            Diagnostic::new(Severity::Error, loc, message),
            Vec::new(),
        )))
    }

    /// The diagnostic that came first.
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
        self.because(message.into().into())
    }

    /// As [`Self::help`], for a reason that may have a [`Remedy`].
    pub fn because(self, Reason { text, remedy }: Reason) -> Self {
        let loc = self.0.1.last().unwrap_or(self.first()).loc;
        self.attach(Diagnostic {
            remedy,
            ..Diagnostic::new(Severity::Help, loc, text)
        })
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

    /// All its diagnostics, in order.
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
