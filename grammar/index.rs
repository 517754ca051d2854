//! Cuts the Scheme library into its definitions, so that start-up reads none of them.
//!
//! In `scheme/lib/*.scm`, a line `;;; library: (name)` names the library that exports the
//! definitions below it. A definition starts with `(define` in the first column and runs to the
//! next line that starts with `(` or `;`. The `;; ` lines right above it are its doc.

use std::fmt::Write;

pub fn generate(folder: &str) -> Result<String, Box<dyn std::error::Error>> {
    let mut table = String::from("&[\n");
    for path in crate::embed::scheme_files(folder)? {
        let text = std::fs::read_to_string(&path)?;
        let mut lines = text.lines().peekable();
        let (mut library, mut doc) = ("", String::new());
        while let Some(line) = lines.next() {
            if let Some(name) = line.strip_prefix(";;; library: ") {
                library = name;
            } else if let Some(words) = line.strip_prefix(";; ") {
                write!(doc, " {words}")?;
                continue;
            } else if line.starts_with('(') {
                let mut source = line.to_string();
                while let Some(more) = lines.next_if(|next| !next.starts_with(['(', ';'])) {
                    write!(source, "\n{}", more.trim_start())?;
                }
                for name in defined_names(&source)
                    .ok_or(format!("{}: not a definition: {line}", path.display()))?
                {
                    let source = source.trim_end();
                    writeln!(
                        table,
                        "Definition {{ name: {name:?}, library: {library:?}, doc: {doc:?}, source: {source:?} }},"
                    )?;
                }
            }
            doc.clear();
        }
    }
    Ok(table + "]")
}

fn defined_names(source: &str) -> Option<Vec<&str>> {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(['(', ')', ' ', '\n']).filter(|word| !word.is_empty())
    }
    let mut head = words(source);
    match head.next()? {
        "define" | "define-syntax" => Some(vec![head.next()?]),
        // The type, the constructor, the predicate, and all but the first word of each field.
        "define-record-type" => {
            let mut names = vec![head.next()?, head.next()?];
            let mut parts = source.split_once(')')?.1.split('(');
            names.extend(words(parts.next()?));
            names.extend(parts.flat_map(|field| words(field).skip(1)));
            Some(names)
        }
        _ => None,
    }
}
