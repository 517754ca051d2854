//! The library `(ambit coins)`: counting change.

mod count;
mod series;

use crate::{BigInt, Context, ErrorKind, FromScheme, Library, Result, Value};
use dashu_int::UBig;

pub fn library() -> Library {
    Library::new("(ambit coins)")
        .visible()
        .native(
            "(count-change amount coins)",
            "Returns the number of ways to make `amount` from any number of each of the `coins`.",
            count_change,
        )
        .native(
            "(change-table limit coins)",
            "Returns a vector of the `count-change` of each amount from 0 to `limit`.",
            change_table,
        )
        .function("%check-coin", "Refuses what is not a coin.", |_: Coin| ())
        .source(include_str!("../../../scheme/puzzles/coins.scm"))
        .export("no-coins", "The endless stream of counts with no coins: 1, 0, 0, …")
        .export("add-coin", "Returns the stream `counts`, as it is with one more kind of `coin`.")
        .export("change-stream", "Returns the endless stream of counts for `coins`, from amount 0.")
}

struct Coin(UBig);

impl FromScheme for Coin {
    fn from_scheme<'c>(value: Value<'c>, context: &mut Context<'c>) -> Result<Coin> {
        natural(context, value, 1, "each coin to be a positive exact integer").map(Coin)
    }
}

fn natural<'c>(cx: &mut Context<'c>, value: Value<'c>, least: u8, expected: &str) -> Result<UBig> {
    match cx.get::<BigInt>(value).map(UBig::try_from) {
        Ok(Ok(number)) if number >= least.into() => Ok(number),
        Err(error) if error.kind() != ErrorKind::Runtime => Err(error),
        _ => Err(cx.wrong_type(expected, value)),
    }
}

fn sorted_coins<'c>(cx: &mut Context<'c>, coins: Value<'c>) -> Result<Vec<UBig>> {
    let mut coins: Vec<_> = cx.get::<Vec<Coin>>(coins)?.into_iter().map(|coin| coin.0).collect();
    coins.sort_unstable();
    Ok(coins)
}

fn count_change<'c>(cx: &mut Context<'c>, args: &[Value<'c>]) -> Result<Value<'c>> {
    let (amount, coins) = (cx.get::<BigInt>(args[0])?, sorted_coins(cx, args[1])?);
    let ways = match UBig::try_from(amount) {
        Ok(amount) => count::count(cx, &amount, &coins)?,
        Err(_negative) => UBig::ZERO,
    };
    cx.make(BigInt::from(ways))
}

fn change_table<'c>(cx: &mut Context<'c>, args: &[Value<'c>]) -> Result<Value<'c>> {
    let limit = natural(cx, args[0], 0, "an exact integer, zero or more")?;
    let (terms, coins) = (count::clamp(&limit) + 1, sorted_coins(cx, args[1])?);
    // The table must fit before the work starts, as far as its size can be foreseen.
    let foreseen = count::count_bits(count::log2(&(limit + 1_u8)), &coins) as usize;
    cx.reserve(table_bytes(terms, foreseen))?;
    let counts = count::table(cx, terms, &coins)?;
    cx.reserve(table_bytes(terms, counts.bits()))?;
    cx.vector((0..terms).map(|amount| BigInt::from(counts.coefficient(amount))))
}

/// The memory for a series, a vector, and any bignums with the collector's room to copy them.
fn table_bytes(terms: usize, bits: usize) -> usize {
    let words = bits / 64 + 1;
    terms.saturating_mul(8 * (words + 1 + if words > 1 { 2 * (words + 1) } else { 0 }))
}
