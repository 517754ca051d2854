//! The README and the manual: their transcripts and programs run, and their links lead somewhere.

use crate::command::{ambit, finish, project, scratch};
use std::path::PathBuf;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    paths
        .chain([project("README.md")])
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let opening = format!("\n```{language}\n");
    page.split(&opening).skip(1).map(|rest| rest.split("\n```").next().unwrap()).collect()
}

/// What a transcript types, and the lines that it shows in reply. An indented line goes on with
/// an input whose parentheses are still open.
fn split_transcript(transcript: &str) -> (String, Vec<&str>) {
    let (mut typed, mut shown) = (String::new(), Vec::new());
    for line in transcript.lines() {
        let is_open = typed.matches('(').count() > typed.matches(')').count();
        match line.strip_prefix("> ").or(is_open.then_some(line)) {
            Some(input) => typed += &format!("{input}\n"),
            None => shown.push(line),
        }
    }
    (typed, shown)
}

#[test]
fn transcripts_show_what_the_repl_prints() {
    let (mut checked, mut wrong) = (0, Vec::new());
    for (path, page) in pages() {
        // A page's transcripts are one conversation.
        let transcript = blocks(&page, "scheme-repl").join("\n");
        let (typed, shown) = split_transcript(&transcript);
        let outcome = finish(ambit(&[]).current_dir(scratch("manual-transcripts")), &typed);
        let (mut out, mut err) = (outcome.stdout.lines(), outcome.stderr.lines());
        for line in shown {
            checked += 1;
            // Line numbers depend on the transcripts before.
            let unnumbered = |text: &str| text.split("<stdin>:").next().unwrap().trim().to_string();
            let find = |lines: &mut std::str::Lines| {
                let found = lines.clone().position(|it| unnumbered(it) == unnumbered(line));
                found.map(|index| lines.nth(index)).is_some()
            };
            if !find(&mut out) && !find(&mut err) {
                wrong.push(format!("{}: {line}", path.display()));
            }
        }
    }
    assert!(checked > 20 && wrong.is_empty(), "not printed:\n{}", wrong.join("\n"));
}

#[test]
fn programs_run() {
    for (path, page) in pages() {
        for program in blocks(&page, "scheme") {
            let outcome = finish(ambit(&["-"]).current_dir(scratch("manual-programs")), program);
            assert_eq!(
                outcome.status,
                Some(0),
                "{}: {program}\n{}",
                path.display(),
                outcome.stderr
            );
        }
    }
}

#[test]
fn links_lead_to_files() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in
            targets.filter(|it| [".md", ".png", ".svg"].iter().any(|end| it.ends_with(end)))
        {
            assert!(path.with_file_name(target).exists(), "{}: {target}", path.display());
        }
    }
}
