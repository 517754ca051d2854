//! Walks down lists, which may be dotted or circular.

use super::Value;

/// A walk down a list looks out for a cycle only after this many pairs.
pub const SHORT_LIST: usize = 1000;

impl Value {
    /// The cars of a list, for as long as it goes on: without end, if it is circular.
    pub fn items(self) -> Items {
        Items { rest: self }
    }

    /// Takes up to `most` cdrs, and gives their count and what is left.
    #[inline(always)]
    pub fn skip(self, most: usize) -> (usize, Value) {
        let (mut count, mut rest) = (0, self);
        while count < most
            && let Some(pair) = rest.as_pair()
        {
            (count, rest) = (count + 1, pair.cdr());
        }
        (count, rest)
    }

    /// The length of a proper list, or `None` if it is dotted or circular.
    #[inline(always)]
    pub fn list_len(self) -> Option<usize> {
        let (len, rest) = self.skip(SHORT_LIST);
        if !rest.is_pair() {
            return rest.is_nil().then_some(len);
        }
        rest.list_end().filter(|(_, end)| end.is_nil()).map(|(len, _)| SHORT_LIST + len)
    }

    pub fn is_circular(self) -> bool {
        self.list_end().is_none()
    }

    /// The count of pairs and the last cdr, unless Brent's method finds a cycle.
    #[inline(never)]
    fn list_end(self) -> Option<(usize, Value)> {
        let (mut rest, mut landmark, mut len) = (self, self, 0_usize);
        while let Some(pair) = rest.as_pair() {
            rest = pair.cdr();
            len += 1;
            if rest == landmark {
                return None;
            }
            if len & (len - 1) == 0 {
                landmark = rest;
            }
        }
        Some((len, rest))
    }
}

#[derive(Clone)]
pub struct Items {
    /// What has not been visited: after the last pair, the list's tail.
    pub rest: Value,
}

impl Iterator for Items {
    type Item = Value;

    #[inline(always)]
    fn next(&mut self) -> Option<Value> {
        let pair = self.rest.as_pair()?;
        self.rest = pair.cdr();
        Some(pair.car())
    }
}
