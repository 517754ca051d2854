//! The REPL as a person uses it, and Ctrl-C and the progress line in scripts.

use crate::command::scratch;
use crate::terminal::{Terminal, ambit_at};

const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";
const LEFT: &str = "\x1b[D";
const OPEN: &str = "; A choice is open: try-again looks for another solution.";

fn repl(test: &str) -> Terminal {
    Terminal::repl(ambit_at(&scratch(test), &[]))
}

fn script(test: &str, forms: &str) -> Terminal {
    Terminal::start(ambit_at(&scratch(test), &["-e", forms]))
}

#[test]
fn a_form_is_indented_until_it_closes() {
    let mut repl = repl("indent");
    repl.press("(define (f n)\r(if (= n 0)\r\"a\rb\"\r'(1\r2)))\r");
    repl.await_end(
        "> (define (f n)\n    (if (= n 0)\n        \"a\nb\"\n        '(1\n          2)))\n>",
    );
    repl.ask("(f 0)", "$1 = \"a\\nb\"");
    repl.ask(&format!("(+ 1 3){LEFT}{LEFT}2"), "$2 = 24");
    repl.ask("(list $1 $2)", "$3 = (\"a\\nb\" 24)");
    repl.press(CTRL_D);
    assert_eq!(repl.exit_status(), Some(0));
}

#[test]
fn names_and_commands_complete() {
    let mut repl = repl("complete");
    repl.ask("(define quetzalcoatl 7)", "7)");
    repl.press("(exact-integer-s\t");
    repl.await_text("(exact-integer-sqrt");
    repl.press(" quetz\t");
    repl.await_text("sqrt quetzalcoatl");
    repl.ask(")", "(exact-integer-sqrt quetzalcoatl)\n$1 = 2\n$2 = 3");
    repl.press(",backt\t");
    repl.await_end("> ,backtrace");
    repl.press(" (char-u\t");
    repl.await_that("both names", |it| {
        it.text().contains("char-upcase") && it.text().contains("char-upper-case?")
    });
}

#[test]
fn the_innermost_call_has_a_hint() {
    let mut repl = repl("hint");
    repl.ask("(define (area width height) (* width height))", "height))");
    repl.press("(area (car ");
    repl.await_end("; (car pair)");
    repl.press("'(2)) ");
    repl.await_end("; (area width height)");
    repl.ask("3)", "> (area (car '(2)) 3)\n$1 = 6");
}

#[test]
fn code_has_colour_and_a_bracket_lights_its_partner() {
    let mut repl = repl("colour");
    repl.press("(if (car \")\")");
    let cell = |it: &Terminal, column| {
        it.screen().cell(it.screen().cursor_position().0, column).cloned().unwrap()
    };
    repl.await_that("the lit bracket", |it| cell(it, 6).inverse());
    let colours = [2, 3, 7, 12].map(|column| cell(&repl, column).fgcolor());
    let [keyword, procedure, string] = [5, 6, 2].map(vt100::Color::Idx);
    assert_eq!(colours, [vt100::Color::Default, keyword, procedure, string]);
    assert!(!cell(&repl, 2).inverse());
}

#[test]
fn no_color_is_honoured() {
    let mut command = ambit_at(&scratch("no-colour"), &[]);
    command.env("NO_COLOR", "1");
    let mut repl = Terminal::repl(command);
    repl.press("(car 1)\r");
    repl.await_text("expected a pair");
    repl.ask("(amb 1 2)", OPEN);
    let raw = String::from_utf8_lossy(&repl.raw);
    let is_style = |rest: &str| {
        rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m')
    };
    assert!(!raw.split("\x1b[").skip(1).any(is_style), "{raw:?}");
}

#[test]
fn a_paste_is_kept_as_it_is_and_stops_at_an_error() {
    let mut repl = repl("paste");
    repl.ask("\x1b[200~(define a\r\t'(1))\r(car a)\r(cdr 2)\r(define a 5)\x1b[201~", "");
    repl.await_text("$1 = 1");
    repl.ask("a", "$2 = (1)");
}

#[test]
fn typing_ahead_loses_nothing() {
    repl("ahead").ask("1\r2\r3", "$1 = 1\n> 2\n$2 = 2\n> 3\n$3 = 3");
}

#[test]
fn a_paste_with_no_brackets_round_it_keeps_its_tabs() {
    let mut repl = repl("tabs");
    repl.ask("'(exact-integer-s\tx\t\"a\tb\"\r\t1\r2)", "$1 = (exact-integer-s x \"a\\tb\" 1 2)");
    assert!(repl.text().contains("\n        1\n2)\n"), "{}", repl.text());
}

#[test]
fn typed_keys_indent() {
    let mut repl = repl("typed");
    for (keys, place) in [("(list 1\r", (3, 8)), ("\t", (3, 10))] {
        repl.press(keys);
        repl.await_that("the cursor", |it| it.screen().cursor_position() == place);
    }
    repl.ask("2)", "$1 = (1 2)");
}

#[test]
fn text_typed_ahead_goes_to_the_program_that_reads() {
    let mut repl = repl("read-ahead");
    repl.ask("(list (read-line) (read))\rλ\tb\r(1\r2)\r(+ 1 2)", "$2 = 3");
    assert!(repl.text().contains("\n(1\n2)\n$1 = (\"λ\\tb\" (1 2))\n"), "{}", repl.text());
    repl.press("(read-line)\rhal");
    repl.await_end("\nhal");
    repl.ask("f", "$3 = \"half\"");
}

#[test]
fn fold_case_lasts_from_entry_to_entry() {
    let mut repl = repl("fold-case");
    repl.ask("#!fold-case\r'ABC", "$1 = abc");
    repl.ask("#!no-fold-case\r'ABC", "$2 = ABC");
}

#[test]
fn results_fit_the_terminal() {
    let mut repl = repl("pretty");
    let row = format!("({})", ["abcdefghi"; 4].join(" "));
    repl.ask("(make-list 2 (make-list 4 'abcdefghi))", &format!("$1 = ({row}\n      {row})"));
    repl.ask("(iota 100000)", "; Cut short: (write $2) shows it all.");
    repl.ask("(display 'unended)", "\nunended");
}

#[test]
fn try_again_gives_each_solution() {
    let mut repl = repl("again");
    repl.ask("(amb 'a 'b)", &format!("$1 = a\n{OPEN}"));
    repl.ask("try-again", "$2 = b");
    repl.ask("try-again", "; There are no more solutions.");
}

#[test]
fn ctrl_c_stops_a_program_and_keeps_definitions() {
    let mut repl = repl("interrupt");
    repl.ask("(define kept 42)", "42)");
    let endless = [
        "(let loop () (loop))",
        "(distinct? (iota 1000000))",
        "(read-line)",
        "(guard (e (#t 1)) (do () (#f)))",
    ];
    for (index, program) in endless.into_iter().enumerate() {
        repl.press(&format!("(begin (print (* 111 {})) {program})\r", index + 1));
        repl.await_end(&format!("\n{}", 111 * (index + 1)));
        repl.press(CTRL_C);
        repl.await_that("the report", |it| {
            it.text().matches("interrupted").count() > index && it.text().ends_with("\n>")
        });
    }
    repl.press("(half typed");
    repl.await_end("typed");
    repl.press(CTRL_C);
    repl.await_end("\n>");
    repl.ask("(length (iota (* kept 1000)))", "$1 = 42000");
}

#[test]
fn a_program_reads_from_the_terminal() {
    let mut repl = repl("read");
    for (reader, line, result) in
        [("read", "(a b) rest", "$1 = (a b)"), ("read-line", "c", "$2 = \"c\"")]
    {
        repl.press(&format!("(begin (print 'ready) ({reader}))\r"));
        repl.await_end("\nready");
        repl.ask(line, result);
    }
}

#[test]
fn two_repls_share_their_history() {
    let home = scratch("history");
    let [mut first, mut second] = [(); 2].map(|()| Terminal::repl(ambit_at(&home, &[])));
    first.ask("(+ 1\r1)", "$1 = 2");
    second.ask("'two", "$1 = two");
    first.ask("'three", "$2 = three");
    let mut third = Terminal::repl(ambit_at(&home, &[]));
    for recalled in ["> 'three", "> 'two", "> (+ 1\n     1)"] {
        third.press(UP);
        third.await_end(recalled);
    }
}

#[test]
fn history_that_cannot_be_kept_stops_nothing() {
    let file = scratch("no-history").join("file");
    std::fs::write(&file, "").unwrap();
    let mut repl = Terminal::repl(ambit_at(&file, &[]));
    repl.ask("1", "$1 = 1");
    repl.ask(UP, "$2 = 1");
    assert_eq!(repl.text().matches("History cannot be kept").count(), 1);
}

#[test]
fn a_dumb_terminal_gets_plain_answers_at_once() {
    let mut command = ambit_at(&scratch("dumb"), &[]);
    command.env("TERM", "dumb");
    let mut repl = Terminal::repl(command);
    repl.ask("(amb 1\r2)", &format!("$1 = 1\n{OPEN}"));
    repl.press("(car 1)\r");
    repl.await_that("the error", |it| it.text().contains("a pair") && it.text().ends_with("\n>"));
    repl.press(CTRL_C);
    repl.await_end("^C\n>");
    repl.ask("try-again", "$2 = 2");
    repl.press(CTRL_D);
    assert_eq!(repl.exit_status(), Some(0));
    assert!(!repl.raw.contains(&0x1b));
}

#[test]
fn ctrl_c_ends_a_script_with_its_output_written() {
    // A terminal drops what it has yet to show at Ctrl-C, so the test waits for all that is written.
    for (wait, written) in [("(let loop () (loop))", "1"), ("(read-char)", "1\n42")] {
        let flag = scratch("stop-flag").join("waiting");
        let forms = format!("(print 1) (display (* 6 7)) (open-output-file {flag:?}) {wait}");
        let mut script = script("stop", &forms);
        script.await_text(written);
        script.await_that("the flag", |_| flag.exists());
        script.press(CTRL_C);
        assert_eq!(script.exit_status(), Some(130));
        assert!(script.text().replace("^C", "").starts_with("1\n42"), "{}", script.text());
    }
}

#[test]
fn a_long_search_shows_its_progress_apart_from_its_output() {
    let flag = scratch("progress-flag").join("seen");
    let search = format!(
        "(let ((n (an-integer-between 1 1000000000000))) (require (file-exists? {flag:?})) (print 'found))"
    );
    let mut script = script("progress", &search);
    script.await_end("0 solutions, about 0% done");
    assert!(script.text().starts_with("searching: "));
    std::fs::write(flag, "").unwrap();
    assert_eq!(script.exit_status(), Some(0));
    assert_eq!(script.text(), "found");
}

#[test]
fn a_home_made_search_shows_its_jumps() {
    let mut script = script("jumps", "(let ((k (call/cc (lambda (k) k)))) (k k))");
    script.await_end("/s)");
    assert!(script.text().starts_with("running: ") && script.text().contains(" jumps ("));
}

#[test]
fn an_endless_search_has_no_share_done() {
    let mut script = script("endless", "(require (< (an-integer-starting-from 0) 0))");
    script.await_end("0 solutions");
}

#[test]
fn ctrl_c_leaves_no_progress_line_behind() {
    let mut repl = repl("stop-progress");
    repl.press("(require (< (an-integer-starting-from 0) 0))\r");
    repl.await_that("the line", |it| {
        it.text().ends_with("0 solutions") && it.screen().cursor_position().1 == 0
    });
    repl.press(CTRL_C);
    repl.await_text("interrupted");
    assert!(!repl.text().contains("tries"), "{}", repl.text());
}

#[test]
fn a_pasted_block_with_choices_is_a_script() {
    let mut repl = repl("block");
    let block = "(define n 0)\n(define a (amb 1 2 3))\n(set! n (+ n a))\n(define b (amb 1 2 3))\n\
                 (unless (= (+ a b) 5) (fail))\n(list a b n)";
    repl.ask(&format!("\x1b[200~{block}\x1b[201~"), &format!("$1 = (2 3 2)\n{OPEN}"));
    repl.ask("try-again", "$2 = (3 2 3)");
}

#[test]
fn try_again_says_that_a_search_was_interrupted() {
    let mut repl = repl("cut-short");
    let search = "(let ((n (an-integer-starting-from 1))) (if (= n 2) (display (* 111 111))) (newline) \
                  (let spin () (if (> n 1) (spin))))";
    repl.ask(search, OPEN);
    repl.press("try-again\r");
    repl.await_text("12321");
    repl.press(CTRL_C);
    repl.await_text("interrupted");
    repl.await_end(">");
    repl.ask("try-again", "; The search was interrupted, and cannot go on.");
}

#[test]
fn the_stepper_takes_single_keys_and_marks_in_colour() {
    let mut repl = repl("stepper");
    repl.press(",step (+ (* 2 3) 4)\r");
    for (key, shown) in
        [("", "step 1: (+ (* 2 3) 4)"), (" ", "step 2: (+ 6 4)"), (LEFT, "step 1: (+ (* 2 3) 4)")]
    {
        repl.press(key);
        repl.await_end(&format!("{shown}\n[n]ext, [o]ver, [b]ack, [e]nd, [q]uit?"));
    }
    let row = repl.screen().cursor_position().0 - 1;
    let is_lit = |column| repl.screen().cell(row, column).unwrap().inverse();
    assert!((0..21).filter(|&column| is_lit(column)).eq(11..18));
    repl.press("e");
    repl.await_end("$1 = 10\n>");
}
