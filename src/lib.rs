//! A tiny, fast, embeddable Scheme with full `call/cc` and a built-in `amb`.
//!
//! ```
//! use ambit::Engine;
//!
//! let mut engine = Engine::new();
//! engine.register_fn("hypot", |a: f64, b: f64| a.hypot(b));
//! let h: f64 = engine.eval("(hypot 3 4)")?;
//! assert_eq!(h, 5.0);
//! for pair in engine.solutions::<Vec<i64>>("(list (amb 1 2) (amb 3 4))") {
//!     println!("{:?}", pair?);
//! }
//! # Ok::<(), ambit::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | run code | [`Engine::eval`], [`Script`], [`Engine::solutions`] |
//! | pass data | [`FromScheme`], [`IntoScheme`], [`Engine::define`], [`Engine::get`] |
//! | call Rust from Scheme | [`Engine::register_fn`], [`Alternatives`], [`Object`], [`Context`], [`Library`] |
//! | call Scheme from Rust | [`Handle`], [`Engine::call`], [`Request`] |
//! | lend data for a while | [`Engine::scope`] |
//! | run many scripts in turn | [`Engine::spawn`], [`Task`] |
//! | wait for futures | [`Engine::register_async`], [`Engine::eval_async`], [`Engine::solutions_async`] |
//! | run code that is not trusted | [`Builder`], [`Interrupter`], [`Engine::resume`] |
//! | see what a search does | [`watch`], [`Engine::watch`], [`Engine::why`] |
//! | report what went wrong | [`Error`] |
//!
//! The default feature `cli` builds the `ambit` command. A host can turn it off. The feature `serde`
//! adds `Serde`, which converts any type that serde knows.
#![warn(missing_docs)]
// The observers and the REPL's helpers are reached only through the command.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod builtins;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compile;
mod engine;
mod expand;
mod explain;
mod fault;
mod heap;
mod number;
mod platform;
mod port;
mod printer;
mod puzzles;
mod reader;
mod session;
mod sorting;
mod source;
mod vm;
#[cfg(playground)]
mod web;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// An integer of any size.
#[doc(no_inline)]
pub use dashu_int::IBig as BigInt;
#[cfg(feature = "serde")]
pub use engine::Serde;
pub use engine::watch;
pub use engine::{
    Alternatives, Builder, Bytes, Callable, Context, Engine, Error, ErrorKind, Frame, FromScheme,
    Function, Handle, Interrupter, IntoScheme, Library, Location, Object, Pair, Progress, Request,
    Rest, Result, Runnable, Scope, Script, SolutionStream, Solutions, Symbol, Task, Value, Values,
};
/// The crate whose `Diagnostic` an [`Error`] is.
pub use miette;
