//! The command line.

use super::mark::Marking;
use crate::heap::DEFAULT_MEMORY_CAP;
use crate::platform::{path_of, text_of};
use crate::session::examples;
use crate::session::tree::Destination;
use crate::session::tutor::Choice;
use crate::session::watch::Flags;
use crate::source::Source;
use crate::vm::Vm;
use clap::builder::ArgPredicate;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub enum Job {
    /// A file, or `-` for stdin.
    Check(PathBuf),
    Example(Arc<Source>),
    ListExamples,
    /// A file, or `-` for stdin.
    File(PathBuf),
    /// With a file to load first.
    Repl(Option<PathBuf>),
    Lesson(Choice),
    ListLessons,
    Mark(Marking),
    Forms(String),
}

pub struct Options {
    pub job: Job,
    pub max_memory: usize,
    pub watch: Flags,
    command_line: Vec<String>,
    matches: ArgMatches,
}

#[inline(never)]
fn option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

#[inline(never)]
fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// The flags, from which the completions and the manual page are made too.
pub fn command() -> Command {
    Command::new("ambit")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .args([
            Arg::new("script")
                .value_names(["FILE", "ARG"])
                .num_args(1..)
                .trailing_var_arg(true)
                .value_parser(value_parser!(OsString))
                .help("The script to run (- for stdin), and its arguments. With none, the REPL"),
            option("eval", "FORMS", "Run FORMS, and write the last value")
                .short('e')
                .allow_hyphen_values(true),
            option("load", "FILE", "Load FILE, then start the REPL")
                .short('i')
                .value_parser(value_parser!(PathBuf))
                .conflicts_with_all(["script", "eval"]),
            flag("example", "Run the built-in example named FILE, or list the examples")
                .conflicts_with_all(["eval", "load"]),
            option("learn", "N|FILE", "Take a lesson, or show your progress and go on")
                .num_args(0..=1)
                .value_parser(Choice::parse)
                .conflicts_with_all(["script", "eval", "load", "example"]),
            option("mark", "SHEET", "Mark each FILE against the exercises of SHEET, and write CSV")
                .value_names(["SHEET", "FILE"])
                .num_args(1..)
                .value_parser(value_parser!(PathBuf))
                .conflicts_with_all(["eval", "load", "example", "learn", "check", "tree"]),
            option("feedback", "DIR", "With --mark, write into DIR what failed for each student")
                .value_parser(value_parser!(PathBuf))
                .requires("mark"),
            Arg::new("include")
                .short('I')
                .value_name("DIR")
                .action(ArgAction::Append)
                .value_parser(value_parser!(PathBuf))
                .help("Look for libraries in DIR too"),
            option("seed", "N", "Seed `ramb`, `random` and threads, to repeat a run")
                .value_parser(value_parser!(u64)),
            option("order", "ORDER", "How collectors search").value_parser([
                "depth-first",
                "breadth-first",
                "cheapest-first",
            ]),
            option("max-memory", "SIZE", "Stop at this much memory, such as 512M [default: 2G]")
                .value_parser(size)
                .default_value_if("mark", ArgPredicate::IsPresent, "256M"),
            option("max-steps", "N", "Stop after N steps")
                .value_parser(value_parser!(u64))
                .default_value_if("check", "true", "200000000"),
            option("timeout", "SECONDS", "Stop after this long").value_parser(duration),
            flag("check", "Report the mistakes in FILE without running it, or try out a lesson")
                .requires("script")
                .conflicts_with_all(["eval", "load", "example"]),
            flag("fold-case", "Read the program's names in lower case, as R5RS did"),
            flag("sandbox", "Allow no files, environment or exit"),
            flag("trace", "Write each capture, jump, choice, failure and solution to stderr"),
            flag("stats", "Count the tries, and how often each test is reached and passed"),
            flag("why", "If a search finds nothing, name the fewest tests that clash")
                .conflicts_with_all(["load", "learn", "check"]),
            option(
                "tree",
                "FILE",
                "Draw the search as .html, .dot, .json or .jsonl, or as text with -",
            )
            .value_parser(Destination::parse),
        ])
}

/// A count of bytes, with K, M or G for a power of 1024.
fn size(text: &str) -> Result<usize, String> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|&it| it == unit.to_lowercase().trim_end_matches(['b', 'i']));
    match (digits.trim().parse::<f64>(), power) {
        (Ok(count), Some(power)) if count * 1024_f64.powi(power as i32) >= f64::from(4 << 20) => {
            Ok((count * 1024_f64.powi(power as i32)).min(2_f64.powi(56)) as usize)
        }
        _ => Err("expected a size of at least 4M, such as 512M or 4G".into()),
    }
}

fn duration(text: &str) -> Result<Duration, String> {
    let (number, scale) =
        text.strip_suffix("ms").map_or((text.trim_end_matches('s'), 1.0), |number| (number, 1e-3));
    let seconds = number
        .parse::<f64>()
        .ok()
        .and_then(|count| Duration::try_from_secs_f64(count * scale).ok());
    seconds.ok_or("expected a number of seconds, such as 10 or 0.5".into())
}

/// Files may also follow another option, where they are taken for a script and its `arguments`.
fn marking(matches: &ArgMatches, arguments: &[String]) -> Marking {
    let paths = matches.get_many::<PathBuf>("mark").into_iter().flatten().cloned();
    let mut files: Vec<_> = paths.chain(arguments.iter().map(PathBuf::from)).collect();
    if files.len() < 2 {
        command()
            .error(ErrorKind::TooFewValues, "--mark needs a sheet, and then the files to mark")
            .exit();
    }
    let (feedback, seed) = (matches.get_one("feedback").cloned(), matches.get_one("seed").copied());
    Marking { sheet: files.remove(0), files, feedback, seed: seed.unwrap_or(0) }
}

impl Options {
    /// Exits with status 2 on wrong usage.
    pub fn parse() -> Options {
        let matches = command().get_matches();
        let mut command_line: Vec<String> =
            matches.get_many::<OsString>("script").into_iter().flatten().map(text_of).collect();
        let job =
            match (matches.get_one::<String>("eval"), command_line.first().map(String::as_str)) {
                _ if matches.contains_id("mark") => Job::Mark(marking(&matches, &command_line)),
                (Some(forms), _) => {
                    command_line.insert(0, "ambit".into());
                    Job::Forms(forms.clone())
                }
                (None, None) if matches.get_flag("example") => Job::ListExamples,
                (None, Some(name)) if matches.get_flag("example") => Job::Example(
                    examples::find(name)
                        .unwrap_or_else(|why| command().error(ErrorKind::InvalidValue, why).exit()),
                ),
                (None, None) if matches.contains_id("learn") => {
                    matches.get_one("learn").cloned().map_or(Job::ListLessons, Job::Lesson)
                }
                (None, None) => Job::Repl(matches.get_one("load").cloned()),
                (None, Some(path)) if matches.get_flag("check") => Job::Check(path_of(path)),
                (None, Some(path)) => Job::File(path_of(path)),
            };
        let max_memory = matches.get_one("max-memory").copied().unwrap_or(DEFAULT_MEMORY_CAP);
        let watch = Flags {
            trace: matches.get_flag("trace"),
            stats: matches.get_flag("stats"),
            why: matches.get_flag("why"),
            tree: matches.get_one("tree").cloned(),
        };
        Options { watch, job, max_memory, command_line, matches }
    }

    pub fn configure(&self, vm: &mut Vm) {
        let matches = &self.matches;
        vm.sandboxed = matches.get_flag("sandbox");
        vm.names.interaction.folds_case.set(matches.get_flag("fold-case"));
        vm.world.command_line = self.command_line.clone();
        vm.world.order = matches.get_one("order").cloned();
        matches.get_one("seed").into_iter().for_each(|&seed| vm.world.random.seed(seed));
        vm.names
            .search_path
            .borrow_mut()
            .extend(matches.get_many::<PathBuf>("include").into_iter().flatten().cloned());
        vm.heap
            .meter
            .allow(matches.get_one("max-steps").copied(), matches.get_one("timeout").copied());
    }
}
