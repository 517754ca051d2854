//! The top level: scripts, libraries, and names that are defined further down.

pub mod features;
mod files;
mod forward;
pub mod hosted;
pub mod import;
pub mod library;
pub mod racket;
pub mod script;
