//! Text laid out for the terminal's width: tables, docs, code and a lesson's prose.

use super::console::{self, Style};
use super::outline;
use crate::explain::reference::Reference;
use crate::printer::cut;

const DEEPEST_MARGIN: usize = 24;

/// `prose` in lines that are easy to read, the first after `lead` and the others after `margin`.
fn wrap(prose: &str, lead: &str, margin: &str) -> String {
    let options = textwrap::Options::new(console::columns().unwrap_or(80).min(88))
        .initial_indent(lead)
        .subsequent_indent(margin)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(prose, options)
}

/// `text` with `margin` spaces before each line but the first.
pub fn indented(text: &str, margin: usize) -> String {
    text.replace('\n', &format!("\n{:margin$}", ""))
}

pub fn table(rows: &[(String, String)]) -> String {
    let longest = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let room = console::columns().unwrap_or(80).saturating_sub(longest + 2).max(1);
    let row = |(name, words): &(String, String)| {
        let name = Style::BOLD.paint(&format!("{name:longest$}"));
        format!("{name}  {}", cut(words.clone(), room, true)).trim_end().to_string() + "\n"
    };
    rows.iter().map(row).collect()
}

pub fn doc(reference: &Reference) -> String {
    let usage = Style::BOLD.paint(&reference.usage.replace(") or (", ")\n("));
    let origin = Style::FAINT.paint(&format!("  {}", reference.origin()));
    format!("{usage}\n{}\n{origin}", wrap(&reference.doc, "  ", "  ").trim_end())
}

/// `text`, with the lines that are too long for a terminal broken at spaces.
pub fn folded(text: &str) -> String {
    let fold = |line: &str| {
        let margin = " ".repeat(line.find(": ").map_or(2, |colon| colon + 2).min(DEEPEST_MARGIN));
        let is_long = console::columns().is_some_and(|columns| line.chars().count() > columns);
        if is_long { wrap(line, "", &margin) } else { line.into() }
    };
    text.lines().map(fold).collect::<Vec<_>>().join("\n")
}

pub fn code(text: &str) -> String {
    if console::has_colour() { outline::coloured(text, None, |_| None) } else { text.into() }
}

/// `text` with each paragraph and each item of a list filled. An indented one stays as it is.
pub fn prose(text: &str) -> String {
    const NO_BREAK: &str = "\u{a0}";
    let piece = |(index, piece): (usize, &str)| match (index % 2, piece.replace(' ', NO_BREAK)) {
        (0, _) => piece.into(),
        (_, code) if console::has_colour() => Style::CYAN.always(&code),
        (_, code) => format!("`{code}`"),
    };
    let fill = |item: &String| {
        let lead = &item[..bullet_length(item).unwrap_or(0)];
        let words: String = item[lead.len()..].split('`').enumerate().map(piece).collect();
        wrap(words.trim(), lead, &" ".repeat(lead.len())).replace(NO_BREAK, " ")
    };
    let paragraphs = text.split("\n\n").map(|paragraph| {
        if paragraph.starts_with(' ') {
            return paragraph.to_string();
        }
        let mut items: Vec<String> = Vec::new();
        for line in paragraph.trim().lines() {
            match items.last_mut().filter(|_| bullet_length(line).is_none()) {
                Some(item) => item.extend([" ", line.trim_start()]),
                None => items.push(line.into()),
            }
        }
        items.iter().map(fill).collect::<Vec<_>>().join("\n")
    });
    paragraphs.collect::<Vec<_>>().join("\n\n")
}

/// The length of the `- ` or `1. ` that starts `line`, with the spaces before it.
fn bullet_length(line: &str) -> Option<usize> {
    let (mark, rest) = line.trim_start_matches(' ').split_once(' ')?;
    let is_number =
        mark.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u8>().is_ok());
    (is_number || matches!(mark, "-" | "*")).then_some(line.len() - rest.len())
}
