use crate::vm::builtins;

builtins! {}

#[derive(Default)]
pub struct Ports;
