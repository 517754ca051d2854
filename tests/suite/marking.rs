//! `--mark`: a table of marks for students' files, whatever is in them.

use crate::command::{Outcome, ambit, finish, project, scratch};
use std::path::{Path, PathBuf};

const SHEET: &str = "<!-- ambit lesson 2 -->
# Sheet
```setup
(define samples '(1 2 3))
(define (total numbers) (apply + numbers))
```
```exercise cube
```
```check
> (total (map cube samples))
36
```
```unseen
> (cube ,(random 1000))
```
```solution
(define (cube n) (* n n n))
```
```exercise last 2.5
```
```check
; The last, not the first.
> (last '(a b))
b
```
```solution
(define (last items) (car (reverse items)))
```
";
const CUBE: &str = "(define (cube n) (* n n n))\n";
const LAST: &str = "(define (last items) (car (reverse items)))\n";

fn class(test: &str, files: &[(&str, &str)]) -> PathBuf {
    let folder = scratch(test);
    for (name, text) in [("sheet.md", SHEET)].iter().chain(files) {
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), text).unwrap();
    }
    folder
}

fn mark(folder: &Path, arguments: &[&str]) -> Outcome {
    let mut command =
        ambit(&["--max-steps", "200000", "--max-memory", "16M", "--mark", "sheet.md"]);
    finish(command.args(arguments).current_dir(folder).env_remove("AMBIT_GC_STRESS"), "")
}

#[test]
fn a_mishap_costs_only_what_depends_on_it() {
    let cases = [
        ("", "1,2.5,3.5"),
        ("(let loop () (loop))", "1,2.5,3.5"),
        ("(let loop () (display \"flood\") (loop))", "1,2.5,3.5"),
        (
            "(define heap '()) (let loop () (set! heap (cons (make-vector 9999) heap)) (loop))",
            "1,2.5,3.5",
        ),
        ("(exit 3) (emergency-exit) (car '()) (raise 'up) (amb) (read-line) (if)", "1,2.5,3.5"),
        ("(define (unclosed x) (+ x 1)", "1,2.5,3.5"),
        ("(define (over x) x)))", "1,2.5,3.5"),
        ("(display \"unclosed)", "1,2.5,3.5"),
        (
            "(define three (amb 1 2 3)) (require (= three 3)) (define (cube n) (expt n three))",
            "1,2.5,3.5",
        ),
        ("(define samples '()) (define (total l) 0) (define (map . any) 0)", "1,2.5,3.5"),
        ("(define (cube n) (cube n))", "0,2.5,2.5"),
        ("(define (cube n) (exit 0))", "0,2.5,2.5"),
        ("(define (cube n) (set! reverse list) 0)", "0,2.5,2.5"),
        ("(define (cube n) (case n ((1) 1) ((2) 8) (else 27)))", "0,2.5,2.5"),
    ];
    let files: Vec<_> = (0..cases.len())
        .map(|it| (format!("{it}.scm"), format!("{CUBE}{}\n{LAST}", cases[it].0)))
        .collect();
    let folder =
        class("mishaps", &Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))));
    let outcome = mark(&folder, &Vec::from_iter(files.iter().map(|(name, _)| &**name)));
    let rows = cases.iter().enumerate().map(|(index, (_, marks))| format!("{index}.scm,{marks}\n"));
    assert_eq!(outcome.stdout, format!("file,cube,last,total\n{}", rows.collect::<String>()));
    assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""));
}

#[test]
fn a_built_in_answers_for_nobody() {
    let outcome =
        mark(&class("built-in", &[("a.scm", "(last '(1))"), ("b.scm", "")]), &["a.scm", "b.scm"]);
    assert!(outcome.stdout.ends_with("\na.scm,0,0,0\nb.scm,0,0,0\n"), "{outcome:#?}");
}

#[test]
fn a_student_loads_only_from_their_own_folder() {
    let files = [
        ("ann/work.scm", "(load \"cube.scm\") (include \"more/last.scm\")"),
        ("ann/cube.scm", CUBE),
        ("ann/more/last.scm", LAST),
        ("bob/work.scm", "(load \"../ann/cube.scm\") (with-output-to-file \"made\" newline)"),
    ];
    let folder = class("folders", &files);
    let outcome = mark(&folder, &["ann/work.scm", "bob/work.scm", "--feedback", "notes"]);
    assert!(
        outcome.stdout.ends_with("ann/work.scm,1,2.5,3.5\nbob/work.scm,0,0,0\n"),
        "{outcome:#?}"
    );
    let notes = std::fs::read_to_string(folder.join("notes/bob-work.scm.txt")).unwrap();
    assert!(notes.contains("bob/work.scm:1:1: ") && notes.contains("sandbox"), "{notes}");
    assert!(!folder.join("made").exists() && !folder.join("bob/made").exists());
}

#[test]
fn feedback_gives_the_input_and_both_values() {
    let folder = class("feedback", &[("ann.scm", "(define (cube n) (car n))\n(define last car)")]);
    mark(&folder, &["--feedback", "notes", "ann.scm"]);
    let notes = std::fs::read_to_string(folder.join("notes/ann.scm.txt")).unwrap();
    let expected = "ann.scm: 0 of 3.5

cube: 0 of 1
  (total (map cube samples))
  ends in an error, but should give 36
  ann.scm:1:18: car: expected a pair, but got 1

last: 0 of 2.5
  (last '(a b))
  gives a, but should give b
  The last, not the first.
";
    assert_eq!(notes, expected);
}

#[test]
#[cfg(unix)]
fn no_cell_is_a_formula() {
    let names = ["=1+1.scm", "@a.scm", " +a.scm", "a,\"b\".scm", "a;=b.scm"];
    let outcome = mark(&class("formulas", &names.map(|name| (name, CUBE))), &names);
    let cells = ["'=1+1.scm", "'@a.scm", "' +a.scm", "\"a,\"\"b\"\".scm\"", "\"a;=b.scm\""];
    assert!(
        outcome.stdout.ends_with(&cells.map(|cell| format!("{cell},1,0,1\n")).concat()),
        "{outcome:#?}"
    );
}

#[test]
fn the_status_says_whether_the_marking_worked() {
    let folder = class("statuses", &[("ann.scm", CUBE)]);
    let outcome = mark(&folder, &["gone.scm", "ann.scm"]);
    assert!(outcome.stdout.ends_with("gone.scm,0,0,0\nann.scm,1,0,1\n"), "{outcome:#?}");
    assert!(outcome.status == Some(1) && outcome.stderr.contains("gone.scm"), "{outcome:#?}");
    assert_eq!(mark(&folder, &[]).status, Some(2));
    std::fs::write(folder.join("sheet.md"), SHEET.replace("36", "37")).unwrap();
    let outcome = mark(&folder, &["ann.scm"]);
    assert!(outcome.stderr.contains("cube fails its own checks"), "{outcome:#?}");
    assert_eq!((outcome.status, &*outcome.stdout), (Some(1), ""));
}

#[test]
fn the_manuals_table_is_what_its_sheet_gives() {
    let manual = std::fs::read_to_string(project("docs/lessons.md")).unwrap();
    let sheet = manual.split("````").nth(1).unwrap().strip_prefix("markdown\n").unwrap();
    let files = [("sheet.md", sheet), ("ann.scm", CUBE), ("bob.scm", "(define (cube n) 27)")];
    let table = mark(&class("manual-sheet", &files), &["ann.scm", "bob.scm"]).stdout;
    assert!(table.lines().count() == 3 && manual.contains(&table), "{table}");
}

#[test]
fn students_files_are_read_as_the_flags_say() {
    let folder = class("mark-fold-case", &[("ann.scm", &CUBE.to_uppercase())]);
    assert!(mark(&folder, &["ann.scm", "--fold-case"]).stdout.ends_with("ann.scm,1,0,1\n"));
}
