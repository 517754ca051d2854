//! The tests that drive ambit from outside, a module for each topic.
#![cfg(feature = "cli")]

mod command;
mod continuations;
mod embedding;
mod examples;
mod scripts;
mod streams;
mod watching;
