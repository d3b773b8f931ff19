//! Work that leaves the interpreter alone, and its failures as exceptions.

use std::any::Any;

use pyo3::prelude::*;
use spv_driver::Diagnostics;
use spv_driver::ir::{self, Loc, Severity, Source};

/// Enough for the deepest IR that is read, whatever stack the calling thread has.
const STACK_BYTES: usize = 64 << 20;

pyo3::import_exception!(spv_opt._errors, Error);
pyo3::import_exception!(spv_opt._errors, InternalError);

/// The fields of `spv_opt.Diagnostic`.
#[derive(IntoPyObject)]
pub struct Diagnostic {
    severity: &'static str,
    message: String,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
    notes: Vec<Diagnostic>,
}

impl Diagnostic {
    fn new(item: &ir::Diagnostic, source: &Source) -> Self {
        let position = item.loc.position(source);
        Diagnostic {
            severity: match item.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
                Severity::Remark => "remark",
                Severity::Note | Severity::Help => "note",
            },
            message: item.message.clone(),
            file: position.map(|(file, ..)| file.into()),
            line: position.map(|(_, line, _)| line),
            column: position.map(|(.., column)| column),
            notes: item.notes.iter().map(|it| Self::new(it, source)).collect(),
        }
    }

    /// One that has no location.
    pub fn plain(severity: Severity, message: &str) -> Self {
        let item = ir::Diagnostic::new(severity, Loc::UNKNOWN, message);
        Self::new(&item, &Source::default())
    }

    pub fn all(diagnostics: &Diagnostics) -> Vec<Self> {
        let items = diagnostics.items.iter();
        items.map(|it| Self::new(it, &diagnostics.source)).collect()
    }
}

/// Does `work` without the interpreter's lock, on a thread that a panic may end.
pub fn isolated<T: Send>(
    py: Python,
    work: impl FnOnce() -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    let joined = py.detach(|| {
        std::thread::scope(|scope| thread.spawn_scoped(scope, work).map(|it| it.join()))
    })?;
    joined.map_err(internal_error)?.map_err(error)
}

fn error(error: anyhow::Error) -> PyErr {
    let text = format!("{error:#}");
    let items = match error.downcast_ref() {
        Some(diagnostics) => Diagnostic::all(diagnostics),
        None => vec![Diagnostic::plain(Severity::Error, &text)],
    };
    Error::new_err((text.trim_end().to_owned(), items))
}

fn internal_error(payload: Box<dyn Any + Send>) -> PyErr {
    let literal = payload.downcast_ref::<&str>().copied();
    let message = literal.or(payload.downcast_ref().map(String::as_str));
    InternalError::new_err(format!(
        "a bug in spv-opt: {}",
        message.unwrap_or("a panic")
    ))
}
