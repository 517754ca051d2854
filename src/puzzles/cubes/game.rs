//! A game: how the grammar's actions build it, and how it passes into Scheme.

use super::parse::{Mistake, quoted};
use crate::{BigInt, Context, IntoScheme, Result, Value};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::ops::Range;

/// As many as always fit a machine word.
const SMALL_DIGITS: usize = 18;
/// About as many as Scheme's largest integer has.
const MAX_DIGITS: usize = 5_000_000;
/// A game's first colours are found by comparing, and the rest by hashing.
const FEW_COLOURS: usize = 8;

/// A number itself, or if it is negative, the complement of an index into a game's `large`.
type Number = i64;

pub struct Game<'a> {
    id: Number,
    /// In order of first sight.
    colours: Vec<Colour<'a>>,
    handfuls: Vec<Handful>,
    large: Vec<BigInt>,
}

struct Colour<'a> {
    /// In lower case.
    name: Cow<'a, str>,
    /// Its first spelling as one machine word, or 0 if that is too long.
    key: u64,
    most: Number,
    last_draw: Option<usize>,
}

/// The cubes of one colour in one draw.
struct Handful {
    draw: usize,
    /// An index into the game's colours.
    colour: usize,
    count: Number,
}

pub struct Builder<'a> {
    pub game: Game<'a>,
    line: &'a str,
    draw: usize,
    later_colours: FxHashMap<Cow<'a, str>, usize>,
}

impl<'a> Builder<'a> {
    pub fn new(line: &'a str) -> Builder<'a> {
        let handfuls = Vec::with_capacity(32);
        let game = Game { id: 0, colours: Vec::with_capacity(4), handfuls, large: Vec::new() };
        Builder { game, line, draw: 0, later_colours: FxHashMap::default() }
    }

    pub fn id(&mut self, place: Range<usize>) -> Result<(), Box<Mistake>> {
        self.game.id = self.number(place.start)?.0;
        Ok(())
    }

    pub fn next_draw(&mut self) {
        self.draw += 1;
    }

    #[inline]
    pub fn handful(&mut self, place: Range<usize>) -> Result<(), Box<Mistake>> {
        let (count, end) = self.number(place.start)?;
        let spaces = self.line.as_bytes()[end..].iter().take_while(|&&byte| byte <= b' ').count();
        let word = end + spaces..place.end;
        let index = self.colour(word.clone());
        let Game { colours, handfuls, large, .. } = &mut self.game;
        let colour = &mut colours[index];
        if colour.last_draw.replace(self.draw) == Some(self.draw) {
            let message = format!("{} comes twice in one draw", quoted(&colour.name));
            return Err(Box::new(Mistake { message, place: word }));
        }
        colour.most = if large.is_empty() {
            colour.most.max(count)
        } else {
            let size = |&n: &Number| (usize::try_from(!n).ok().map(|index| &large[index]), n);
            std::cmp::max_by_key(colour.most, count, size)
        };
        handfuls.push(Handful { draw: self.draw, colour: index, count });
        Ok(())
    }

    /// The number at `start`, and where it ends.
    #[inline(always)]
    fn number(&mut self, start: usize) -> Result<(Number, usize), Box<Mistake>> {
        let (mut small, mut end) = (0_i64, start);
        while let Some(digit @ b'0'..=b'9') = self.line.as_bytes().get(end) {
            (small, end) = (small.wrapping_mul(10).wrapping_add((digit - b'0').into()), end + 1);
        }
        let digits = || self.line[start..end].trim_start_matches('0');
        if end - start <= SMALL_DIGITS || digits().len() <= SMALL_DIGITS {
            return Ok((small, end));
        }
        let Some(Ok(large)) = (digits().len() <= MAX_DIGITS).then(|| digits().parse()) else {
            let message = format!("a number may have {MAX_DIGITS} digits at most");
            return Err(Box::new(Mistake { message, place: start..end }));
        };
        self.game.large.push(large);
        Ok((!(self.game.large.len() as Number - 1), end))
    }

    /// The index of the colour spelt at `word`. Colours come in no order that the processor could
    /// predict, so the usual search has no early exit.
    #[inline(always)]
    fn colour(&mut self, word: Range<usize>) -> usize {
        let last_bytes = self.line.as_bytes()[..word.end].last_chunk().filter(|_| word.len() <= 8);
        let key = last_bytes.map_or(0, |&bytes| u64::from_le_bytes(bytes) >> (64 - 8 * word.len()));
        let early = self.game.colours.iter().take(FEW_COLOURS).enumerate();
        let found = early.fold(usize::MAX, |found, (index, colour)| {
            std::hint::select_unpredictable(colour.key == key, index, found)
        });
        if found == usize::MAX || key == 0 {
            self.colour_by_name(&self.line[word], key)
        } else {
            found
        }
    }

    fn colour_by_name(&mut self, spelling: &'a str, key: u64) -> usize {
        let is_plain = spelling.bytes().all(|byte| byte.is_ascii_lowercase());
        let name: Cow<str> =
            if is_plain { spelling.into() } else { spelling.to_lowercase().into() };
        let colours = &mut self.game.colours;
        let early = colours.iter().take(FEW_COLOURS).position(|colour| colour.name == name);
        early.or_else(|| self.later_colours.get(&name).copied()).unwrap_or_else(|| {
            if colours.len() >= FEW_COLOURS {
                self.later_colours.insert(name.clone(), colours.len());
            }
            colours.push(Colour { name, key, most: 0, last_draw: None });
            colours.len() - 1
        })
    }
}

impl Game<'_> {
    #[inline(always)]
    fn number<'c>(&self, cx: &mut Context<'c>, number: Number) -> Result<Value<'c>> {
        if number >= 0 { cx.make(number) } else { cx.make(self.large[!number as usize].clone()) }
    }
}

/// It becomes `(id minimum-bag draw ...)`, each list being built from its end.
impl IntoScheme for Game<'_> {
    fn into_scheme<'c>(self, cx: &mut Context<'c>) -> Result<Value<'c>> {
        let symbols: Vec<_> = self.colours.iter().map(|colour| cx.symbol(&colour.name)).collect();
        let (mut bag, mut draw, mut draws) = (Value::NULL, Value::NULL, Value::NULL);
        for (colour, &symbol) in self.colours.iter().zip(&symbols).rev() {
            let most = self.number(cx, colour.most)?;
            let entry = cx.cons(symbol, most);
            bag = cx.cons(entry, bag);
        }
        let mut handfuls = self.handfuls.iter().rev().peekable();
        while let Some(handful) = handfuls.next() {
            let count = self.number(cx, handful.count)?;
            let entry = cx.cons(symbols[handful.colour], count);
            draw = cx.cons(entry, draw);
            if handfuls.peek().is_none_or(|earlier| earlier.draw != handful.draw) {
                (draws, draw) = (cx.cons(draw, draws), Value::NULL);
            }
        }
        let (id, rest) = (self.number(cx, self.id)?, cx.cons(bag, draws));
        Ok(cx.cons(id, rest))
    }
}
