//! Continuations: what is left to do, as a value.
//!
//! What is left to do has two parts. The *frames* are the calls that wait for a result. The
//! *dynamic state* says what control is inside: which `dynamic-wind`s, `parameterize`s and
//! handlers. Neither is changed once it is captured, so a continuation only points at them, and it
//! can be called any number of times.
//!
//! A `reset` or a generator makes a *prompt*, which cuts both parts in two:
//!
//! ```text
//! (+ 1 (reset (* 2 (dynamic-wind in (lambda () □) out))))
//!
//!   continuation
//!     frames ───▶ (dynamic-wind …) ─▶ (* 2 □) ─▶ end
//!     dynamic ──▶ winds: in/out
//!                 prompt ──▶ frames ───▶ (+ 1 □) ─▶ end
//!                            caller ───▶ winds: none
//!                                        prompt: none
//! ```
//!
//! So `shift` copies no frames. It keeps what is above the prompt, and leaves the rest behind.
//!
//! Read the files in this order:
//! - `continuation`: `call/cc`, and a jump that has nothing to do on the way.
//! - `dynamic` and `parameter`: the dynamic state.
//! - `prompt`: `reset`, `shift` and generators.
//! - `journey`: a jump that passes winds or collectors.
//! - `watched`, which may be skipped: what `--trace` and its kin add to a capture and a jump.

mod continuation;
mod dynamic;
mod journey;
mod parameter;
mod prompt;
mod watched;

pub use continuation::CONTINUATION_WORDS;
pub use dynamic::{Dynamic, NewDynamic};
pub use journey::Errand;
pub use parameter::{NewParameter, Parameter, Parameters};
pub use prompt::{Piece, Prompt};
