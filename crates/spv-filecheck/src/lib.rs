//! Checks text against `CHECK` directives, as LLVM's FileCheck does.
//!
//! `directive` finds the directives of a check file and `pattern` parses each one, with `ere` for regular expressions
//! and `numeric` for expressions. `run` decides where in the input each pattern may match, `search` finds the match,
//! and `report` tells the user. Text is bytes throughout, and nothing here does I/O.
//!
//! ```
//! use spv_filecheck::{Checker, Options};
//!
//! let checker = Checker::new(Options::default(), "checks", b"CHECK: [[NAME:%[a-z]+]] =\nCHECK-NEXT: use [[NAME]]")?;
//! assert!(checker.check("input", b"%a = def\nuse %a\n").passed());
//! assert!(!checker.check("input", b"%a = def\nuse %b\n").passed());
//! # Ok::<(), spv_filecheck::Error>(())
//! ```

#![warn(missing_docs)]

mod directive;
mod ere;
mod numeric;
mod pattern;
mod report;
mod run;
mod search;
mod source;
mod variables;

use directive::Directives;
pub use report::{DumpFilter, Report};
pub use source::Error;
use source::Source;
use variables::{Declarations, Values};

/// FileCheck's flags of the same names.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Empty means `CHECK`.
    pub check_prefixes: Vec<String>,
    /// Empty means `COM` and `RUN`.
    pub comment_prefixes: Vec<String>,
    /// Patterns that no gap between matches may hold.
    pub implicit_check_not: Vec<String>,
    /// What follows each `-D`: `NAME=text`, or `#NAME=expression` for a number.
    pub defines: Vec<String>,
    /// Lets a prefix have no directive.
    pub allow_unused_prefixes: bool,
    /// Lets the matches of `-DAG` directives overlap.
    pub allow_deprecated_dag_overlap: bool,
    /// Forgets, at each label, the variables whose names do not start with `$`.
    pub enable_var_scope: bool,
    /// Matches letters in either case.
    pub ignore_case: bool,
    /// Has each pattern match a whole line.
    pub match_full_lines: bool,
    /// Tells runs of spaces and tabs apart.
    pub strict_whitespace: bool,
    /// 1 also reports what matched, and 2 what `CHECK-NOT` rightly did not find.
    pub verbosity: u8,
}

/// A parsed check file, which can judge any number of inputs.
pub struct Checker {
    options: Options,
    directives: Directives,
    predefined: Values,
}

impl Checker {
    /// Parses a check file. `name` stands for it in messages.
    pub fn new(options: Options, name: &str, text: &[u8]) -> Result<Self, Error> {
        let mut declarations = Declarations::default();
        let predefined = variables::predefine(&options.defines, &mut declarations)?;
        let source = Source::new(name, text, options.strict_whitespace);
        let directives = directive::read(&source, &options, &mut declarations)?;
        Ok(Self {
            options,
            directives,
            predefined,
        })
    }

    /// Checks an input. `name` stands for it in messages.
    pub fn check(&self, name: &str, text: &[u8]) -> Report {
        run::check(
            self,
            Source::new(name, text, self.options.strict_whitespace),
        )
    }
}
