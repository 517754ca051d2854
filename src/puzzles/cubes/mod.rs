//! The library `(ambit cubes)`: the cube games of Advent of Code 2023, day 2.

mod game;
mod page;
mod parse;

use crate::{Context, Error, Library, Result, Value};
use page::Page;
use parse::{Mistake, normalise, parse};

pub fn library() -> Library {
    let library = Library::new("(ambit cubes)")
        .visible()
        .native("(%parse-game text)", "Returns the parts of the game in `text`.", parse_game)
        .native("(%first-page source)", "Returns an empty page for an input port.", first_page)
        .native("(%game-at page index port)", "Returns what is on a line of `page`.", game_at)
        .source(include_str!("../../../scheme/puzzles/cubes.scm"));
    EXPORTS.iter().fold(library, |library, (name, doc)| library.export(name, doc))
}

const EXPORTS: [(&str, &str); 9] = [
    ("parse-cube-game", "Returns the game in a string such as \"Game 6: 5 red, 2 blue; 4 red\"."),
    ("read-cube-games", "Returns a list of the games in `source`, a path or an input port."),
    ("cube-games-fold", "Folds `(f game acc)` over the games in `source`, in constant memory."),
    ("cube-game?", "Tells whether `value` is a cube game."),
    ("cube-game-id", "Returns the number of the game `record`."),
    ("cube-game-draws", "Returns the draws of the game `record`, as alists of colours and counts."),
    (
        "cube-game-minimum-bag",
        "Returns the largest count of each colour in the game `record`, as an alist.",
    ),
    ("cube-game-possible?", "Tells whether `game` could be drawn from `bag`, an alist."),
    ("cube-game-power", "Multiplies the largest counts of the colours in `game`, or of `colours`."),
];

/// The most that a game takes for each byte of its line, in Rust and then in Scheme.
const MEMORY_PER_BYTE: usize = 100;

/// The parts of the game on `line`, or the empty list if it is blank.
fn parts<'c>(cx: &mut Context<'c>, file: &str, number: usize, line: &str) -> Result<Value<'c>> {
    cx.reserve(line.len().saturating_mul(MEMORY_PER_BYTE))?;
    cx.tick(line.len() / 8)?;
    let placed = |Mistake { message, place }| {
        with_example(Error::msg(message).at(file, number, line, place))
    };
    let plain = normalise(line).map_err(placed)?;
    parse(&plain).map_err(placed)?.map_or(Ok(Value::NULL), |game| cx.make(game))
}

fn with_example(error: Error) -> Error {
    error.with_help("a game is one line, such as `Game 6: 5 red, 20 blue; 4 red`")
}

fn parse_game<'c>(cx: &mut Context<'c>, args: &[Value<'c>]) -> Result<Value<'c>> {
    let text: String = cx.get(args[0])?;
    match parts(cx, "<string>", 1, &text)? {
        Value::NULL => Err(with_example(cx.wrong_type("a game", args[0]))),
        parts => Ok(parts),
    }
}

fn first_page<'c>(cx: &mut Context<'c>, args: &[Value<'c>]) -> Result<Value<'c>> {
    let place = cx.input_port_name(args[0]).zip(cx.input_port_line(args[0]));
    let (file, line) = place.ok_or_else(|| cx.wrong_type("a path or an input port", args[0]))?;
    hand_over(cx, Page::new(file, line, 0))
}

/// The parts on the line at `index`, which is read from the port if it is new. Past the page's
/// last line, it gives the next page the first time, if there is one, and after that `#f`.
fn game_at<'c>(cx: &mut Context<'c>, args: &[Value<'c>]) -> Result<Value<'c>> {
    let (mut page, index) = (cx.object_mut::<Page>(args[0])?, cx.get(args[1])?);
    if page.line(index).is_none() && !page.is_closed {
        let added = cx.read_line(args[2], |line| page.add(line))?;
        page.is_closed = !matches!(added, Some(None));
        if let Some(Some(next)) = added {
            return hand_over(cx, next);
        }
    }
    match page.line(index) {
        Some(line) => parts(cx, &page.file, page.first_line + index, line),
        None => cx.make(false),
    }
}

fn hand_over<'c>(cx: &mut Context<'c>, page: Page) -> Result<Value<'c>> {
    let bytes = page.bytes();
    cx.new_object(page, bytes)
}
