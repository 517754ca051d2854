//! The README and the manual: their examples print what they show, and their links lead somewhere.
//!
//! | Block | How it is run |
//! |---|---|
//! | `scheme-repl` | a page's transcripts are typed into one REPL |
//! | `console` | its first line is a command, and any `.scm` file there is the `scheme` block before it |
//! | `scheme` | as a script, which must succeed unless a `console` block shows what it does |

use crate::command::{ambit, finish, project, scratch};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

/// The other blocks, by page and language.
const NOT_RUN_WITH_THEIR_PAGE: &[(&str, &str)] = &[
    ("README.md", "rust"),      // a doctest
    ("README.md", "sh"),        // cargo itself; `examples` runs the example
    ("embedding.md", "rust"),   // `embedding`, which compares it with the example `host`
    ("embedding.md", "text"),   // `the_example_host_prints_what_is_shown`
    ("embedding.md", "toml"),   // this suite depends on the crate in the same way
    ("lessons.md", "csv"),      // `marking`
    ("lessons.md", "markdown"), // `lessons` and `marking`
    ("playground.md", "sh"),    // `.ci/playground`
    ("repl.md", "text"),        // the progress line, whose numbers depend on the clock
    ("trees.md", "json"),       // `tests/browser/tree-files.test.mjs`
    ("trees.md", "jsonl"),      // the same
    ("watching.md", "text"),    // `stepping`, which presses the keys
];

struct Block {
    language: String,
    text: String,
}

struct Page {
    path: PathBuf,
    /// All that is outside the blocks.
    prose: String,
    blocks: Vec<Block>,
}

impl Page {
    fn read(path: PathBuf) -> Page {
        let text = std::fs::read_to_string(&path).unwrap();
        let (mut prose, mut blocks, mut lines) = (String::new(), Vec::new(), text.lines());
        while let Some(line) = lines.next() {
            if line.starts_with("```") {
                let language = line.trim_start_matches('`');
                let fence = line.strip_suffix(language).unwrap();
                let inside = lines.by_ref().take_while(|line| *line != fence);
                let text = inside.flat_map(|line| [line, "\n"]).collect();
                blocks.push(Block { language: language.into(), text });
            } else {
                prose.extend([line, "\n"]);
            }
        }
        Page { path, prose, blocks }
    }

    fn name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    fn blocks_in(&self, language: &str) -> impl Iterator<Item = &str> {
        self.blocks.iter().filter(move |block| block.language == language).map(|it| &*it.text)
    }

    /// Whether a heading has this anchor, as GitHub makes them.
    fn has_anchor(&self, anchor: &str) -> bool {
        let headings = self.prose.lines().filter(|line| line.starts_with('#'));
        headings.map(|line| line.trim_start_matches('#').trim().to_lowercase()).any(|heading| {
            let kept = heading.replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "");
            kept.replace(' ', "-") == anchor
        })
    }
}

fn pages() -> Vec<Page> {
    let docs = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    paths.chain([project("README.md")]).map(Page::read).collect()
}

/// What the command writes to stdout and stderr, in the order that a terminal would show.
fn printed(args: &[&str], typed: &str, folder: &Path) -> String {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut child = ambit(args)
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    child.wait().unwrap();
    text
}

/// `text` without its times, and without the line numbers of input, which a terminal counts for each
/// entry and a pipe from its start.
fn steady(text: &str) -> String {
    let steady_line = |line: &str| {
        if let Some((counts, _time)) = line.split_once(" choices, in ") {
            return counts.to_string();
        }
        let line = line.replace("<stdin>:", "<repl>:");
        let Some((before, after)) = line.split_once("<repl>:") else { return line };
        format!("{before}<repl>{}", after.trim_start_matches(char::is_numeric).trim_start())
    };
    text.lines().map(|line| steady_line(line) + "\n").collect()
}

#[track_caller]
fn assert_shown(page: &Page, shown: &str, printed: &str) {
    let name = page.name();
    assert!(steady(shown) == steady(printed), "{name} shows:\n{shown}\nambit prints:\n{printed}");
}

/// What a transcript types, and what it shows in reply. An input goes on while its parentheses are open.
fn split_transcript(transcript: &str) -> (String, String) {
    let (mut typed, mut shown) = (String::new(), String::new());
    for line in transcript.lines() {
        let is_open = typed.matches('(').count() > typed.matches(')').count();
        match line.strip_prefix("> ").or(is_open.then_some(line)) {
            Some(input) => typed.extend([input, "\n"]),
            None => shown.extend([line, "\n"]),
        }
    }
    (typed, shown)
}

#[test]
fn transcripts_show_what_the_repl_prints() {
    let (folder, mut lines) = (scratch("manual-transcripts"), 0);
    for page in pages() {
        let (typed, shown) = split_transcript(&page.blocks_in("scheme-repl").collect::<String>());
        assert_shown(&page, &shown, &printed(&[], &typed, &folder));
        lines += shown.lines().count();
    }
    assert!(lines > 100);
}

#[test]
fn programs_and_commands_do_what_is_shown() {
    let folder = scratch("manual-programs");
    for page in pages() {
        for (index, Block { language, text }) in page.blocks.iter().enumerate() {
            let has_command = page.blocks.get(index + 1).is_some_and(|it| it.language == "console");
            match language.as_str() {
                "scheme-repl" => {}
                "scheme" if has_command => {}
                "scheme" => {
                    let outcome = finish(ambit(&["-"]).current_dir(&folder), text);
                    assert_eq!(outcome.status, Some(0), "{text}{outcome:#?}");
                }
                "console" => {
                    let (command, shown) = text.split_once('\n').unwrap();
                    let args: Vec<_> =
                        command.strip_prefix("$ ambit ").unwrap().split(' ').collect();
                    if let Some(file) = args.iter().find(|arg| arg.ends_with(".scm")) {
                        std::fs::write(folder.join(file), &page.blocks[index - 1].text).unwrap();
                    }
                    assert_shown(&page, shown, &printed(&args, "", &folder));
                }
                other => assert!(
                    NOT_RUN_WITH_THEIR_PAGE.contains(&(page.name(), other)),
                    "no test runs this block of {}:\n{text}",
                    page.name()
                ),
            }
        }
    }
}

#[test]
fn links_lead_to_files_and_headings() {
    for page in pages() {
        let links = page.prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path = page.path.with_file_name(if file.is_empty() { page.name() } else { file });
            let leads = path.exists() && (anchor.is_empty() || Page::read(path).has_anchor(anchor));
            assert!(leads, "{}: {link}", page.name());
        }
    }
}

static HOST_OUTPUT: std::sync::Mutex<String> = std::sync::Mutex::new(String::new());

/// Takes the place of the standard macro in the module below.
macro_rules! println {
    ($($format:tt)*) => {
        super::HOST_OUTPUT.lock().unwrap().push_str(&(format!($($format)*) + "\n"))
    };
}

#[path = "../examples/host.rs"]
mod host;

#[test]
fn the_example_host_prints_what_is_shown() {
    host::main().unwrap();
    let page = Page::read(project("docs/embedding.md"));
    assert_eq!(*HOST_OUTPUT.lock().unwrap(), page.blocks_in("text").collect::<String>());
}
