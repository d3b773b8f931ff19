//! The `spv.` syntax of LLVM 11 to 15.
//!
//! The IR has one form, LLVM 22's. An [`Era`] reads the spellings of every release into it, and writes it back in
//! its own. No pass knows of eras: an era only gives defaults to their options.

mod attrs;
mod detect;
mod era;
mod forms;
mod generic;
mod llvm;
mod messages;
mod names;
mod passes;
mod syntax;
mod typed_pointers;
mod types;
mod upgrade;

pub use era::Era;
pub use passes::{modern_options, modern_pass, modern_pipeline};
