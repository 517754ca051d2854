//! The native builtins, a file for each topic.

mod numbers;

mod ports;

mod lists;

use crate::vm::Native;

/// What the builtins keep between calls.
#[derive(Default)]
pub struct World {
    pub random: numbers::Random,

    pub ports: ports::Ports,
}

pub static TOPICS: &[&[Native]] = &[
    numbers::NATIVES,
    //
    ports::NATIVES,
    //
    lists::NATIVES,
];
