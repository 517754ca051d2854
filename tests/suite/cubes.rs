//! `(ambit cubes)` on files: as people save them, with mistakes, and long.

use crate::command::{ambit, finish, project, run, scratch};
use ambit::{Engine, ErrorKind};
use std::io::Cursor;

fn sample() -> (String, String) {
    let read = |name| std::fs::read_to_string(project("tests/cubes").join(name)).unwrap();
    (read("games.txt"), read("games.out"))
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

#[test]
fn files_as_people_save_them_give_the_same_answers() {
    let (text, answers) = sample();
    let changes = [
        ("\n", "\n"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "\n\n \t\n"),
        ("\n", ";\n"),
        ("\n", " ,\n"),
        ("Game", "\u{feff}Game"),
        (" ", ""),
        (" ", " \t "),
        (" ", "\u{a0}"),
        (" ", "\u{202f}"),
        ("1 red", "1 Red"),
    ];
    let mut files: Vec<_> = changes.map(|(old, new)| text.replace(old, new).into_bytes()).into();
    files.extend([text.to_uppercase(), text.to_lowercase(), text.trim().into()].map(Vec::from));
    files.extend([utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes)]);
    let path = scratch("cube-files").join("games.txt");
    for (index, bytes) in files.iter().enumerate() {
        std::fs::write(&path, bytes).unwrap();
        let outcome = run(&["--example", "cubes", path.to_str().unwrap()]);
        assert_eq!(outcome.stdout, answers, "file {index}: {}", outcome.stderr);
    }
}

#[test]
fn the_example_reads_stdin_or_its_own_sample() {
    let (text, answers) = sample();
    assert_eq!(finish(&mut ambit(&["--example", "cubes", "-"]), &text).stdout, answers);
    assert_eq!(run(&["--example", "cubes"]).stdout, "Part 1: 4\nPart 2: 2432\n");
}

#[test]
fn the_likeliest_bag_mirrors_a_single_draw() {
    let outcome = run(&["--example", "likely-bag", "40", "Game 1: 3 red, 1 blue"]);
    assert!(outcome.stdout.contains("((red . 30) (blue . 10))"), "{outcome:?}");
}

#[test]
fn a_mistake_is_placed_by_line_and_column() {
    let mistakes: [(&[u8], _, _); 13] = [
        (b"Round 1: 1 red", 1, "expected `Game`, but found `Round`"),
        (b"Game: 1 red", 5, "expected a number, but found `:`"),
        (b"Game 1 1 red", 8, "expected `:`, but found `1 red`"),
        (b"Game 1:", 8, "expected a count and a colour, but found the end of the line"),
        (b"Game 1: 3", 9, "expected a count and a colour, but found `3`"),
        (b"Game 1: -3 red", 9, "expected a count and a colour, but found `-`"),
        (b"Game 1: 1.5 red", 9, "expected a count and a colour, but found `1`"),
        (b"Game 1: 1 red 2 blue", 15, "expected `,` or `;`, but found `2 blue`"),
        (b"Game 1: 1 red;; 2 blue", 15, "expected a count and a colour, but found `;`"),
        (b"Game 1: 1 red, 2 blue, 3 RED", 26, "`red` comes twice in one draw"),
        (b"Game 1: 1 red\x1b", 14, "found `\\u{1b}`"),
        ("Game 1: 1 grün，2 red".as_bytes(), 15, "found `，`"),
        (b"Game 1: 1 gr\xfcn", 13, "not valid UTF-8"),
    ];
    for (line, column, message) in mistakes {
        for ending in ["\n", "\r\n", "\r"] {
            let before =
                format!("A title{ending}") + &format!("Game 1: 1 red{ending}{ending}").repeat(2500);
            let mut engine = Engine::new();
            engine.set_stdin(Cursor::new([before.as_bytes(), line, ending.as_bytes()].concat()));
            let script =
                "(read-line) (cube-games-fold (lambda (game acc) acc) 0 (current-input-port))";
            let error = engine.eval::<()>(script).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Read);
            assert!(error.message().contains(message), "{error}");
            assert_eq!(error.location().unwrap().to_string(), format!("<stdin>:5002:{column}"));
        }
    }
}

#[test]
fn a_fold_reads_more_than_fits_in_memory() {
    let line = format!("Game 1: 2 red{}\n", " ".repeat(500));
    let mut engine = Engine::builder().memory_limit(4 << 20).build();
    engine.set_stdin(Cursor::new(line.repeat(20_000)));
    let script = "(cube-games-fold (lambda (game sum) (+ sum (cube-game-power game))) 0 (current-input-port))";
    assert_eq!(engine.eval::<u32>(script).unwrap(), 40_000);
}

#[test]
fn a_sandbox_allows_ports_but_not_paths() {
    let mut engine = Engine::builder().sandbox(true).build();
    engine.define("path", project("tests/cubes/games.txt").to_str().unwrap()).unwrap();
    assert!(engine.eval::<()>("(read-cube-games path)").unwrap_err().message().contains("sandbox"));
    let script = r#"(length (read-cube-games (open-input-string "Game 1: 1 red")))"#;
    assert_eq!(engine.eval::<u32>(script).unwrap(), 1);
}
