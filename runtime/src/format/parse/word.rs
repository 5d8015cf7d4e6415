//! Values that stand without quotes.

use super::tree::Kind;

/// A word is a number only if a logger would write one so. `1.10` and `12e34` are more likely a
/// version and a hash.
pub(crate) fn kind_of(word: &str) -> Kind {
    let is_usual = || match word.split_once('e') {
        Some((_, exponent)) => exponent.starts_with(['+', '-']),
        None => !(word.contains('E') || word.contains('.') && word.ends_with('0')),
    };
    match word {
        "true" | "false" => Kind::Bool,
        _ if number_len(word.as_bytes()) == Some(word.len()) && is_usual() => Kind::Number,
        _ => Kind::Text,
    }
}

/// The length of the number that `text` starts with.
pub(crate) fn number_len(text: &[u8]) -> Option<usize> {
    let after_digits = |start: usize| {
        let count = text.get(start..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(start + count)
    };
    let sign = usize::from(text.starts_with(b"-"));
    let mut len = if text.get(sign) == Some(&b'0') { sign + 1 } else { after_digits(sign)? };
    if text.get(len) == Some(&b'.') {
        len = after_digits(len + 1)?;
    }
    match text[len..] {
        [b'e' | b'E', b'+' | b'-', ..] => after_digits(len + 2),
        [b'e' | b'E', ..] => after_digits(len + 1),
        _ => Some(len),
    }
}
