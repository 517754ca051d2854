//! `--example`: the programs of `scheme/examples`. The first line of each describes it.

use crate::source::Source;

use std::sync::Arc;

pub const EXAMPLES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

/// The example called `name`, or what to tell the user if there is none.
pub fn find(name: &str) -> Result<Arc<Source>, String> {
    match EXAMPLES.iter().find(|(known, _)| *known == name) {
        Some((_, text)) => Ok(Source::new(format!("{name}.scm"), *text)),
        None => {
            let names: Vec<_> = EXAMPLES.iter().map(|&(name, _)| name).collect();
            Err(format!("there is no example '{name}'; the examples are {}", names.join(", ")))
        }
    }
}

pub fn list() -> String {
    let width = EXAMPLES.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let lines = EXAMPLES.iter().map(|(name, text)| {
        let description = text.lines().next().unwrap_or_default().trim_start_matches(";; ");
        format!("{name:width$}  {description}\n")
    });
    lines.collect()
}
