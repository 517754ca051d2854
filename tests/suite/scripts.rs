//! The Scheme programs under `tests`. Each prints its `.out` file, or nothing if it has none.

use crate::command::{ambit, finish, project, scratch};
use std::path::Path;

/// How the program at `path` went wrong, if it did.
fn mismatch(path: &Path, folder: &Path) -> Option<String> {
    let expected = std::fs::read_to_string(path.with_extension("out")).unwrap_or_default();
    let outcome = finish(ambit(&[path.to_str().unwrap()]).current_dir(folder), "");
    let passed =
        outcome.status == Some(0) && outcome.stdout == expected && outcome.stderr.is_empty();
    (!passed).then(|| format!("{} printed:\n{}{}", path.display(), outcome.stdout, outcome.stderr))
}

fn run_folder(name: &str) {
    let paths =
        std::fs::read_dir(project("tests").join(name)).unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "scm")).collect();
    assert!(!programs.is_empty());
    let folder = scratch(name);
    let failures: Vec<_> = programs.iter().filter_map(|path| mismatch(path, &folder)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn language_cases() {
    run_folder("cases/language");
}

#[test]
fn control_cases() {
    run_folder("cases/control");
}

#[test]
fn search_cases() {
    run_folder("cases/search");
}

#[test]
fn script_cases() {
    run_folder("cases/scripts");
}

#[test]
fn self_checking_scripts() {
    run_folder("scheme");
}

#[test]
fn a_failed_check_is_reported() {
    let prelude = std::fs::read_to_string(project("tests/scheme/check.inc")).unwrap();
    let checks =
        r#"(check 1 2) (check (raise 'x) 2) (check-error 1) (check-error (error "a") "b")"#;
    assert_eq!(crate::command::output_of(&(prelude + checks)).lines().count(), 4);
}

#[test]
#[ignore = "needs the 2008 listing, which is kept outside the project, in ../shared"]
fn einstein_listing() {
    let listing = project("../shared/einstein/einstein-problem.scm");
    assert_eq!(mismatch(&listing, &project("")), None);
}
