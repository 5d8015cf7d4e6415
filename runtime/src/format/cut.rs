//! Shortens values that are already encoded, and keeps them valid.
//!
//! A context is encoded long before the line that turns out too long, so the original values are
//! gone by then. Each function that gives `false` may leave bytes behind for its caller to drop.

use crate::text::Buf;

/// Values up to this length are never cut. That spares every time, duration and integer, of
/// which a part would be a wrong value and not a shorter one.
pub(super) const LONGEST_WHOLE: usize = 48;

pub(super) fn starts_character(byte: u8) -> bool {
    byte & 0xc0 != 0x80
}

/// The whole characters of `encoded` that fit in `room`.
pub(super) fn characters(encoded: &[u8], room: usize) -> &[u8] {
    let is_boundary = |&at: &usize| encoded.get(at).is_none_or(|&byte| starts_character(byte));
    &encoded[..(0..=room.min(encoded.len())).rfind(is_boundary).unwrap_or(0)]
}

/// The part of `room` to use for a list or an object that is written as prose, like `[1s 250ms]`.
/// It ends between words, or early enough in a long one to spare a number at its end.
pub(super) fn between_words(encoded: &[u8], room: usize) -> usize {
    let Some((kept, rest)) = encoded.split_at_checked(room) else { return room };
    let ends_word = |byte: &u8| b" ,]}\n".contains(byte);
    let missing = rest.iter().take(LONGEST_WHOLE).take_while(|byte| !ends_word(byte)).count();
    if missing == 0 {
        return room;
    }
    let start = kept.iter().rposition(|byte| b" [{".contains(byte));
    let start = start.map_or(0, |at| at + usize::from(kept[at] != b' '));
    start.max((room + missing).saturating_sub(LONGEST_WHOLE))
}

/// A quoted string, or a bare word.
pub(super) fn text(out: &mut Buf, encoded: &[u8], room: usize) -> bool {
    if encoded.starts_with(b"\"") {
        return quoted(out, encoded, room);
    }
    let kept = characters(encoded, room);
    out.push(kept);
    !kept.is_empty()
}

/// A string in any of the quoting styles.
fn quoted(out: &mut Buf, encoded: &[u8], room: usize) -> bool {
    let fitting = characters(&encoded[..encoded.len() - 1], room.saturating_sub(1));
    let mut end = 0;
    loop {
        let step = match encoded[end..] {
            [b'\\', b'x', ..] => 4,
            [b'\\', b'u', ..] => 6,
            [b'\\', b'U', ..] => 10,
            [b'\\', ..] => 2,
            _ => 1,
        };
        if end + step > fitting.len() {
            break;
        }
        end += step;
    }
    out.push(&encoded[..end]);
    out.byte(b'"');
    end > 0
}

/// The length of the quoted string that `encoded` starts with.
pub(super) fn quoted_len(encoded: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = encoded.get(at) {
        match byte {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    encoded.len()
}

/// The length of the JSON value, or `key:value`, that `encoded` starts with.
fn item_len(encoded: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(&byte) = encoded.get(at) {
        match byte {
            b',' | b']' | b'}' if depth == 0 => break,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            b'"' => at += quoted_len(&encoded[at..]) - 1,
            _ => {}
        }
        at += 1;
    }
    at
}

/// A JSON value. A list loses whole items, unless even its first is too long.
pub(super) fn json(out: &mut Buf, encoded: &[u8], room: usize) -> bool {
    let (open, mut rest, close) = match *encoded {
        [b'"', ..] => return quoted(out, encoded, room),
        [open @ (b'[' | b'{'), ref rest @ .., close] if room >= 2 => (open, rest, close),
        _ => return false,
    };
    let start = out.len();
    out.byte(open);
    while !rest.is_empty() {
        let comma = usize::from(rest[0] == b',');
        let item;
        (item, rest) = rest.split_at(comma + item_len(&rest[comma..]));
        let (before, left) = (out.len(), room - (out.len() - start) - 1);
        if item.len() <= left {
            out.push(item);
            continue;
        }
        let key = if open == b'{' { quoted_len(&item[comma..]) + 1 } else { 0 };
        let (lead, value) = item.split_at(comma + key);
        if (open == b'{' || comma == 0) && lead.len() < left && value.len() > LONGEST_WHOLE {
            out.push(lead);
            if !json(out, value, left - lead.len()) {
                out.truncate(before);
            }
        }
        break;
    }
    out.byte(close);
    true
}
