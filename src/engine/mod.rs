//! The public embedding API.

mod error;

pub use error::Error;
