//! Showing a run to a learner: continuations as code, traces, statistics and search trees.

pub mod alternative;
mod binding;
pub mod check;
pub mod choices;
pub mod continuation;
mod outcome;
pub mod pending;
mod place;
pub mod quote;
pub mod reference;
pub mod searching;
pub mod share;
pub mod stats;
mod table;

pub mod trace;
pub mod tree;
pub mod watch;
pub mod why;
pub mod words;
