//! What kind of terminal the standard streams are, and text for it.

use ::console::Term;
use std::io::{self, IsTerminal};

/// Whether `stream` is a terminal that takes escape sequences.
pub fn is_capable(stream: impl IsTerminal) -> bool {
    let term = std::env::var("TERM").unwrap_or_default();
    stream.is_terminal() && !matches!(term.as_str(), "dumb" | "emacs" | "cons25")
}

/// Whether keys can be read one at a time, and answered on the screen.
pub fn takes_keys() -> bool {
    is_capable(io::stdin()) && io::stdout().is_terminal()
}

pub fn takes_colour(stream: impl IsTerminal) -> bool {
    // To ask a Windows console is also what makes it heed escape sequences.
    let heeds = |term: Term| term.features().colors_supported();
    is_capable(stream)
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && (cfg!(unix) || heeds(Term::stdout()) | heeds(Term::stderr()))
}

pub fn has_colour() -> bool {
    takes_colour(io::stdout())
}

/// The width of stdout, if it is a terminal.
pub fn columns() -> Option<usize> {
    let size = || terminal_size::terminal_size_of(io::stdout());
    io::stdout().is_terminal().then(|| size().map_or(80, |(width, _)| width.0.into()))
}

#[derive(Clone, Copy)]
pub struct Style(&'static ::console::Style);

const PLAIN: ::console::Style = ::console::Style::new().force_styling(true);

impl Style {
    pub const BOLD: Style = Style(&PLAIN.bold());
    pub const FAINT: Style = Style(&PLAIN.dim());
    pub const LIT: Style = Style(&PLAIN.bold().reverse());
    pub const RED: Style = Style(&PLAIN.red());
    pub const GREEN: Style = Style(&PLAIN.green());
    pub const YELLOW: Style = Style(&PLAIN.yellow());
    pub const MAGENTA: Style = Style(&PLAIN.magenta());
    pub const CYAN: Style = Style(&PLAIN.cyan());

    pub fn always(self, text: &str) -> String {
        self.0.apply_to(text).to_string()
    }

    /// `text` in this style, if stdout has colour.
    pub fn paint(self, text: &str) -> String {
        if has_colour() { self.always(text) } else { text.into() }
    }
}
