//! Two native libraries, `(ambit coins)` and `(ambit cubes)`, which use the public API alone.

mod coins;
mod cubes;

/// What every engine starts with.
pub fn libraries() -> [crate::Library; 2] {
    [coins::library(), cubes::library()]
}
