//! Unicode's case mappings, which `#!fold-case` shares with the builtins.

fn sole(mut mapping: impl ExactSizeIterator<Item = char>) -> Option<char> {
    if mapping.len() == 1 { mapping.next() } else { None }
}

/// Unicode's simple mapping. Rust has only the full one, which gives two letters for a Greek one
/// with an iota below it.
pub fn upcase(c: char) -> char {
    let capital = match c {
        '\u{1f80}'..='\u{1faf}' => char::from_u32(u32::from(c) | 8),
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => char::from_u32(u32::from(c) + 9),
        _ => sole(c.to_uppercase()),
    };
    capital.unwrap_or(c)
}

pub fn downcase(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

/// Cherokee folds to its capitals, because Unicode had those first.
fn is_cherokee(c: char) -> bool {
    matches!(c, '\u{13a0}'..='\u{13fd}' | '\u{ab70}'..='\u{abbf}')
}

/// Unicode's simple case folding.
pub fn foldcase(c: char) -> char {
    match c {
        'İ' | 'ı' => c,
        _ if is_cherokee(c) => upcase(c),
        _ => downcase(upcase(c)),
    }
}

/// Unicode's full case folding, in which one character may become several.
pub fn folded(chars: &[char]) -> impl Iterator<Item = char> {
    let expand = |c: char| {
        let capitals = foldcase(c).to_uppercase();
        let whole = (capitals.len() == 1 && c != 'İ').then(|| foldcase(c));
        let pieces = whole.is_none().then(|| capitals.flat_map(char::to_lowercase));
        whole.into_iter().chain(pieces.into_iter().flatten())
    };
    chars.iter().copied().flat_map(expand)
}
