//! The tests that drive ambit from outside, a module for each topic.
#![cfg(feature = "cli")]

mod command;
mod continuations;
mod embedding;
mod examples;
#[cfg(unix)]
mod interactive;
mod lessons;
mod random;
mod manual;
mod repl;
mod scripts;
mod search;
mod streams;
#[cfg(unix)]
mod terminal;
mod watching;
