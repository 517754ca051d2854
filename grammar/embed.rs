//! Turns a folder of Scheme files into a Rust table, so that the binary carries them.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;

/// The `.scm` files in `folder`, in the order of their names.
pub fn scheme_files(folder: &str) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = std::fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "scm"));
    paths.sort_by_key(|path| path.with_extension(""));
    Ok(paths)
}

/// A slice of `(name, text)`, with an entry for each file. The names lack `.scm`.
pub fn generate(folder: &str) -> Result<String, Box<dyn Error>> {
    let mut table = String::from("&[\n");
    for path in scheme_files(folder)? {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        writeln!(table, "({name:?}, {:?}),", std::fs::read_to_string(&path)?)?;
    }
    Ok(table + "]")
}
