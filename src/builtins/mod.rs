//! The native builtins, a file for each topic.

mod control;
mod eval;
mod explain;
mod search;
mod unknowns;

mod bitwise;
mod inexact;
mod numbers;
mod random;

mod input;
pub mod output;
pub mod ports;
mod system;

mod bytevectors;
mod chars;
mod cxr;
pub mod equality;
mod lists;
mod mapping;
mod sequences;
mod strings;
mod symbols;
pub mod tables;
mod vectors;

use crate::expand::Catalog;
use crate::explain::continuation;
use crate::vm::{Builtins, Native};
use std::sync::LazyLock;

pub static BUILTINS: LazyLock<Builtins> = LazyLock::new(|| {
    let natives: Vec<&Native> = TOPICS.iter().copied().flatten().collect();
    let continuation_text =
        |vm: &_, parts| continuation::marked(vm, parts, continuation::USUAL_CHARS).0;
    Builtins {
        catalog: Catalog::new(natives.iter().map(|it| (it.name, it.library)).collect()),
        natives,
        continuation_text,
        same_key: tables::same_key,
    }
});

static TOPICS: &[&[Native]] = &[
    control::NATIVES,
    eval::NATIVES,
    explain::NATIVES,
    search::NATIVES,
    unknowns::NATIVES,
    numbers::NATIVES,
    inexact::NATIVES,
    bitwise::NATIVES,
    random::NATIVES,
    ports::NATIVES,
    input::NATIVES,
    output::NATIVES,
    system::NATIVES,
    equality::NATIVES,
    lists::NATIVES,
    mapping::NATIVES,
    cxr::NATIVES,
    symbols::NATIVES,
    chars::NATIVES,
    strings::NATIVES,
    vectors::NATIVES,
    bytevectors::NATIVES,
    tables::NATIVES,
];
