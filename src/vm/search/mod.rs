//! Search: `amb`, and going back when a branch fails.
//!
//! SICP's `amb` evaluator passes a failure continuation along, and each `amb` and each `set!` wraps
//! it in another. Here that chain is taken apart into two lists. The *choices* say where to go
//! back to, and the *trail* says what to undo on the way. A collector such as `all-solutions` puts
//! both away in a *barrier*, and starts with empty ones.
//!
//! ```text
//! (begin (amb 1 2) (all-solutions (begin (amb 3 4) (set! x 5) (amb 6 7) (set! y 8) □)))
//!
//!   choice ───▶ (amb 6 7) ──older──▶ (amb 3 4) ──older──▶ none
//!                   │ trail              │ trail
//!                   ▼                    ▼
//!   trail ──▶ y ──▶ x ─────────────────▶ none
//!
//!   barrier ──▶ all-solutions ──outer choice──▶ (amb 1 2)
//! ```
//!
//! To fail here is to undo `y`, and to return 7 to the continuation that `(amb 6 7)` keeps.
//!
//! Read the files in this order:
//! - `choice`: making a choice, and backtracking to it.
//! - `trail`: undoing.
//! - `collector`: searches inside searches, and what a jump does to them.
//! - `fair` and `cheapest`: other orders than depth-first.
//! - `history`: keeping long trails cheap.
//! - `watched`, which may be skipped: what `--trace` and its kin add to a choice and a failure.

pub mod cheapest;
pub mod choice;
pub mod collector;
pub mod fair;
mod history;
pub mod trail;
pub mod unknown;
mod watched;
