//! Running bytecode: dispatch, operands, calls, slow paths and linking.

pub mod call;
// One loop around every step takes minutes to compile unless it is fully optimised.
#[cfg_attr(all(target_family = "wasm", not(debug_assertions)), path = "switch.rs")]
pub mod dispatch;
pub mod fuse;
pub mod link;
pub mod operand;
pub mod quick;
pub mod runs;
pub mod slow;
pub mod step;
