//! The tests that drive ambit from outside, a module for each topic.
#![cfg(feature = "cli")]

mod coins;
mod command;
mod continuations;
mod cubes;
mod embedding;
mod examples;
#[cfg(unix)]
mod interactive;
mod lessons;
mod manual;
<<<<<<< HEAD
mod mistakes;
=======
>>>>>>> b9ec5be (Draw the search tree as text, DOT, JSON or a page)
mod random;
mod repl;
mod scripts;
mod search;
mod streams;
#[cfg(unix)]
mod terminal;
mod trees;
mod watching;
