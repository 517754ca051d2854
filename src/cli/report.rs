//! Errors on stderr: miette's report, the flag that changes a limit, and a short backtrace.

use super::streams::stderr;
use super::{console, signals};
use crate::engine::Error;
use crate::explain::check::MOST_MISTAKES;
use crate::explain::words;
use crate::fault::{Call, Cause, Fault, Result};
use crate::heap::Limit;
use crate::vm::Vm;
use miette::{GraphicalReportHandler, GraphicalTheme};
use std::io::{self, Write};

const BACKTRACE_LINES: usize = 6;

/// Shows the `mistakes` that `--check` found, and exits with status 1 if there are any.
pub fn mistakes(vm: &Vm, mistakes: &[Fault]) -> Result<()> {
    for mistake in mistakes {
        report(vm, mistake);
        _ = writeln!(stderr());
    }
    _ = match mistakes.len() {
        0 => return Ok(()),
        1 => writeln!(stderr(), "Found 1 mistake."),
        MOST_MISTAKES => writeln!(stderr(), "Stopped at {MOST_MISTAKES} mistakes."),
        count => writeln!(stderr(), "Found {count} mistakes."),
    };
    Err(Fault::of(Cause::Exit(1), ""))
}

/// Shows `fault` on stderr, and returns the exit status that it calls for.
pub fn report(vm: &Vm, fault: &Fault) -> u8 {
    if let Cause::Exit(status) = fault.cause {
        return status as u8;
    } else if signals::is_ending_quietly() && matches!(fault.cause, Cause::Limit(Limit::Interrupt))
    {
        return 1;
    }
    let mut error = Error::new(vm, fault);
    if let Some(flag) = flag_for(&fault.cause) {
        error = error.with_help(match &fault.help {
            Some(question) if question.ends_with('?') => {
                format!("{question} If so, {flag} changes the limit")
            }
            Some(advice) => format!("{advice}; {flag} changes the limit"),
            None => format!("{flag} changes the limit"),
        });
    }
    let theme = match console::takes_colour(io::stderr()) {
        true => GraphicalTheme::unicode(),
        false => GraphicalTheme::unicode_nocolor(),
    };
    // A break put in a long line could fall inside a path, so the terminal is left to fold it.
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
    let mut text = String::new();
    handler.render_report(&mut text, &error).expect("a string takes any text");
    _ = stderr().write_all((text + &backtrace(fault)).as_bytes());
    1
}

fn flag_for(cause: &Cause) -> Option<&'static str> {
    match cause {
        Cause::Limit(Limit::Memory) => Some("--max-memory SIZE"),
        Cause::Limit(Limit::Steps) => Some("--max-steps N"),
        Cause::Limit(Limit::Time) => Some("--timeout SECONDS"),
        _ => None,
    }
}

/// The innermost calls that were waiting, but for one that adds nothing to the report.
fn backtrace(fault: &Fault) -> String {
    let is_news = |call: &&Call| {
        call.repeats > 1
            || call.with_arguments.iter().any(|it| it.contains(' '))
            || Some(&call.span) != fault.span.as_ref()
    };
    // The innermost expression at an undefined name is that name's own use.
    let own = usize::from(matches!(fault.cause, Cause::Unbound(_)));
    let calls: Vec<_> = fault.backtrace.iter().skip(own).filter(is_news).collect();
    let mut text = String::from(if calls.is_empty() { "" } else { "  backtrace:\n" });
    for call in calls.iter().take(BACKTRACE_LINES) {
        text += &format!("    {}\n", words::call(call, 40).join(": "));
    }
    text + if calls.len() > BACKTRACE_LINES { "    …\n" } else { "" }
}
