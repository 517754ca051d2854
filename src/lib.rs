//! A tiny, fast, embeddable Scheme with full `call/cc` and a built-in `amb`.
#![allow(dead_code, unused_imports)]

mod builtins;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compile;
mod deep;
mod engine;
mod expand;
mod explain;
mod fault;
mod heap;
mod number;
mod port;
mod printer;
mod reader;
mod source;
mod vm;
