//! `--generate`: a tool's man page and shell completions, made from its flags.

use std::io::{self, Write};

use clap::builder::PossibleValue;
use clap::{Command, ValueEnum};
use clap_complete::Shell;

/// What `--generate` writes.
#[derive(Clone, Copy)]
pub enum Generate {
    /// The man page.
    Man,
    /// Completions for this shell.
    Completions(Shell),
}

impl ValueEnum for Generate {
    fn value_variants<'a>() -> &'a [Self] {
        use {Generate::*, Shell::*};
        &[
            Man,
            Completions(Bash),
            Completions(Zsh),
            Completions(Fish),
            Completions(Elvish),
            Completions(PowerShell),
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Man => Some(PossibleValue::new("man")),
            Self::Completions(shell) => shell.to_possible_value(),
        }
    }
}

impl Generate {
    /// Describes `command` on standard output.
    pub fn write(self, mut command: Command) -> io::Result<()> {
        // The completion writers panic on a closed pipe.
        let mut text = Vec::new();
        let name = command.get_name().to_owned();
        match self {
            Self::Man => clap_mangen::Man::new(command).render(&mut text)?,
            Self::Completions(shell) => {
                clap_complete::generate(shell, &mut command, name, &mut text)
            }
        }
        io::stdout().write_all(&text)
    }
}
