//! Showing a run to a learner: continuations as code, traces, statistics and search trees.

pub mod continuation;
pub mod reference;
