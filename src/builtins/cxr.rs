//! The compositions of `car` and `cdr`, from `caar` to `cddddr`.

use crate::fault::{Fault, Result};
use crate::heap::Value;
use crate::vm::builtins;

#[inline(always)]
fn follow(name: &'static str, start: Value) -> Result<Value> {
    let steps = &name.as_bytes()[1..name.len() - 1];
    steps.iter().try_rfold(start, |value, &step| match value.as_pair() {
        Some(pair) => Ok(if step == b'a' { pair.car() } else { pair.cdr() }),
        None => Err(lacks(name, start)),
    })
}

#[cold]
fn lacks(name: &str, value: Value) -> Fault {
    Fault::wrong_type(&format!("a pair that has a {name}"), value)
}

macro_rules! compositions {
    ($($library:literal { $($name:literal $function:ident)* })*) => {
        builtins! {$(
            library = $library;
            $(
                /// Takes the car for each `a` in its name and the cdr for each `d`, last one first.
                $name, pure => fn $function(_, pair: Value) { follow($name, pair) }
            )*
        )*}
    };
}

compositions! {
    "(scheme base)" {
        "caar" caar "cadr" cadr "cdar" cdar "cddr" cddr
    }
    "(scheme cxr)" {
        "caaar" caaar "caadr" caadr "cadar" cadar "caddr" caddr
        "cdaar" cdaar "cdadr" cdadr "cddar" cddar "cdddr" cdddr
        "caaaar" caaaar "caaadr" caaadr "caadar" caadar "caaddr" caaddr
        "cadaar" cadaar "cadadr" cadadr "caddar" caddar "cadddr" cadddr
        "cdaaar" cdaaar "cdaadr" cdaadr "cdadar" cdadar "cdaddr" cdaddr
        "cddaar" cddaar "cddadr" cddadr "cdddar" cdddar "cddddr" cddddr
    }
}
