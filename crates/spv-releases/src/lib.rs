//! The syntax of every release of LLVM, from 11 to the main branch.
//!
//! The IR has one form: LLVM 22's, with the ops that came after it. An [`Era`] reads the spellings of other releases
//! into it, and writes it back in its own. No pass knows of eras: an era only gives defaults to their options.
//!
//! | Module | Holds |
//! |---|---|
//! | `history` | the tables: which releases have each op and each property, and under what name |
//! | `forms` | the table of custom forms that differ |
//! | `upgrade`, `translate` | what the tables cannot say, for reading and for writing |
//! | `layout` | the order of properties in bytecode, which follows from the tables |
//! | `spv` | the rest of releases 11 to 15 |

#![warn(missing_docs)]

mod era;
mod forms;
mod history;
mod layout;
mod spellings;
mod spv;
mod syntax;
mod translate;
mod upgrade;

pub use era::Era;
pub use history::is_foreign;
pub use spv::passes::{modern_options, modern_pass, modern_pipeline};
pub use translate::Form;
