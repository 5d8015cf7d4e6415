//! Masks the values in a message, so that the lines of one call in the source look alike.
//!
//! A pattern depends on its message alone, so two logs can be compared by their patterns.

const MASK: &str = "<*>";
/// What follows this many bytes of a pattern is left out.
const LONGEST: usize = 300;
/// How much of a message is looked at. It bounds the search for a closing quote or bracket.
const LONGEST_MESSAGE: usize = 4096;

/// Makes `pattern` that of `message`.
pub fn mask(message: &str, pattern: &mut String) {
    pattern.clear();
    let mut rest = &message[..message.floor_char_boundary(LONGEST_MESSAGE)];
    while !rest.is_empty() && pattern.len() <= LONGEST {
        let (len, is_value) = next_part(rest, pattern.is_empty());
        let (part, after) = rest.split_at(len);
        rest = after;
        match part {
            _ if is_value => push_mask(pattern),
            "\n" | "\t" | "\r" => pattern.push(' '),
            _ => pattern.push_str(part),
        }
        if !is_value && part.ends_with('=') && !rest.is_empty() && !rest.starts_with(' ') {
            rest = &rest[enclosed_len(rest).unwrap_or_else(|| word_len(rest).max(1))..];
            push_mask(pattern);
        }
    }
    if pattern.len() > LONGEST {
        pattern.truncate(pattern.floor_char_boundary(LONGEST));
        pattern.push('…');
    }
}

/// Values in a row are one, so that a list of any length has one pattern.
fn push_mask(pattern: &mut String) {
    let before = pattern.trim_end_matches([' ', ',']);
    match before.ends_with(MASK) {
        true => pattern.truncate(before.len()),
        false => pattern.push_str(MASK),
    }
}

/// The length of what `text` starts with, and whether that is a value.
fn next_part(text: &str, is_first: bool) -> (usize, bool) {
    // Most of a message is plain words, which are taken in one step.
    let is_plain = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b' ';
    let plain = text.bytes().take(LONGEST + 1).take_while(is_plain).count();
    if plain == text.len() || plain > LONGEST {
        return (plain, false);
    } else if let Some(space) = text.as_bytes()[..plain].iter().rposition(|&byte| byte == b' ') {
        return (space + 1, false);
    }
    if let Some(len) = enclosed_len(text) {
        // `[core]` at the start is a tag.
        let is_tag = is_first && text.starts_with('[') && !text[..len].contains(char::is_numeric);
        return (len, !is_tag);
    }
    let word = &text[..word_len(text)];
    match word.bytes().position(|byte| byte == b'=') {
        _ if word.is_empty() => (1, false),
        Some(at) if !is_value(&word[..at]) => (at + 1, false),
        // `plugin/errors:` at the start is a name.
        _ if is_first
            && text[word.len()..].starts_with(':')
            && !word.contains(char::is_numeric) =>
        {
            (word.len(), false)
        }
        _ => (word.len(), is_value(word)),
    }
}

/// Up to white space or a bracket, without the punctuation that ends a clause.
fn word_len(text: &str) -> usize {
    let is_end = |byte| {
        matches!(byte, 0..=b' ' | b'"' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';')
    };
    let len = text.bytes().position(is_end).unwrap_or(text.len());
    text[..len].trim_end_matches(['.', ':', '!', '?']).len()
}

/// The length of the quoted text, the list or the object that `text` starts with.
fn enclosed_len(text: &str) -> Option<usize> {
    let open = text.as_bytes()[0];
    let close = match open {
        b'"' | b'\'' | b'`' => open,
        b'[' => b']',
        b'{' => b'}',
        _ => return None,
    };
    let (mut depth, mut is_escaped) = (1, false);
    let end = text.bytes().skip(1).position(|byte| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            _ if byte == close => depth -= 1,
            _ if byte == open => depth += 1,
            _ => {}
        }
        depth == 0
    });
    // An object that is longer than what is looked at has no end.
    end.map(|at| at + 2).or((open == b'{').then_some(text.len()))
}

/// A word with a digit, a path, a host or an address.
fn is_value(word: &str) -> bool {
    let has_mark = word.bytes().any(|byte| matches!(byte, b'0'..=b'9' | b'/' | b'.' | b'@'));
    has_mark && !matches!(word, "i/o" | "I/O" | "e.g" | "i.e")
}
