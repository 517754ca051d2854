//! The REPL's logic, its commands and the lessons, with no terminal in it.
//!
//! A front end hands entries to a [`Repl`], and is the [`Shell`] that shows what comes of them.
//! The program's own input and output go through the VM's ports, as in any run.

pub mod audit;
mod block;
pub mod checker;
pub mod commands;
pub mod entry;
pub mod examples;
mod files;
pub mod lesson;
mod repl;
mod shell;
pub mod step;
mod tally;
pub mod tree;
pub mod tutor;
pub mod watch;

pub use files::read_named;
pub use repl::Repl;
pub use shell::{Shell, Shown};
