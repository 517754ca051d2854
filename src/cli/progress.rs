//! The line on a terminal's stderr that shows how a long search is going.
//!
//! It is drawn only from the VM's safe points, on an empty line, and whatever else is about to use
//! the screen takes it away first.

use crate::explain::share::Share;
use crate::explain::words::{counted, number};
use crate::vm::{Statistics, Vm};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A search gets its line after this long, and loses it after this long without a try.
const PATIENCE: Duration = Duration::from_secs(1);
const BETWEEN_LOOKS: Duration = Duration::from_millis(25);
/// The line stays away this long after any output, which may still be on its way through a pipe.
const AFTER_OUTPUT: Duration = Duration::from_millis(250);

struct Screen {
    line: Option<ProgressBar>,
    at_line_start: bool,
    last_used: Option<Instant>,
}

fn screen() -> MutexGuard<'static, Screen> {
    static SCREEN: Mutex<Screen> =
        Mutex::new(Screen { line: None, at_line_start: true, last_used: None });
    SCREEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes the line away. `ends_line` is whether the cursor will then be at a line's start, if it moves.
pub fn make_way(ends_line: Option<bool>) {
    let mut screen = screen();
    screen.line.take().inspect(|line| line.finish_and_clear());
    screen.at_line_start = ends_line.unwrap_or(screen.at_line_start);
    screen.last_used = Some(Instant::now());
}

fn draw(words: String) {
    let mut screen = screen();
    if screen.at_line_start && screen.last_used.is_none_or(|time| time.elapsed() > AFTER_OUTPUT) {
        let style =
            ProgressStyle::with_template("{wide_msg}").expect("the template is well formed");
        let line = screen.line.get_or_insert_with(|| ProgressBar::no_length().with_style(style));
        line.set_message(words);
        // From the line's end, the echo of Ctrl-C would wrap, and the wrong line would be cleared.
        _ = io::stderr().write_all(b"\r");
    }
}

/// The branches that have ended, one way or the other.
fn tries(statistics: Statistics) -> u64 {
    statistics.failures + statistics.solutions
}

struct Search {
    start: Instant,
    before: Statistics,
    last_try: Instant,
    share: Share,
}

impl Search {
    fn look(&mut self, vm: &mut Vm) {
        let (share, elapsed) = (self.share.look(vm), self.start.elapsed());
        let tries = tries(vm.statistics) - tries(self.before);
        // An observer may write to the screen behind the ports' backs.
        if elapsed < PATIENCE || vm.is_watched() {
            return;
        }
        let rate = |count: u64| number((count as f64 / elapsed.as_secs_f64()) as u64);
        if tries == 0 {
            let jumps = vm.statistics.jumps - self.before.jumps;
            return draw(format!(
                "running: {} ({}/s)",
                counted(jumps, "jump", "jumps"),
                rate(jumps)
            ));
        }
        let solutions = vm.statistics.solutions - self.before.solutions;
        let done = share.map(|share| format!(", about {}% done", (share * 100.0) as u8));
        draw(format!(
            "searching: {} ({}/s), {}{}",
            counted(tries, "try", "tries"),
            rate(tries),
            counted(solutions, "solution", "solutions"),
            done.unwrap_or_default()
        ));
    }
}

/// Follows the searches that `vm` makes from now on.
pub fn watch(vm: &mut Vm) {
    let (mut last_look, mut seen, mut search) = (Instant::now(), vm.statistics, None);
    vm.on_safe_point = Some(Box::new(move |vm| {
        let now = Instant::now();
        if now - last_look < BETWEEN_LOOKS {
            return;
        }
        if tries(vm.statistics) != tries(seen) || vm.statistics.jumps != seen.jumps {
            let share = Share::default();
            let first = Search { start: last_look, before: seen, last_try: now, share };
            search.get_or_insert(first).last_try = now;
        } else if search.take_if(|search| now - search.last_try > PATIENCE).is_some() {
            make_way(None);
        }
        search.iter_mut().for_each(|search| search.look(vm));
        (last_look, seen) = (now, vm.statistics);
    }));
}
