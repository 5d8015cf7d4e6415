//! Compile errors that the derives cannot find, because they see tokens and not types.

use super::FieldDef;
use super::flatten::Part;

const RENAME: &str = "`#[log(rename = \"...\")]`";
const PREFIX: &str = "`#[log(rename = \"...\")]`, or add `prefix = \"...\"` to `flatten`";

/// Stops the build if `parts[at]` brings a key that is taken or, in a line, is a header's.
///
/// The derives have checked each part within itself. A repeat between two flattened parts is the
/// later one's fault, so that it is reported once.
#[track_caller]
pub const fn check_flattened(parts: &[Part], at: usize, is_line: bool) {
    let mut mistakes = Mistakes::NONE;
    let mut fields = parts[at].fields;
    while let [field, rest @ ..] = fields {
        let (key, is_taken) = (field.key, is_taken(field, parts, at, is_line));
        if is_line && !field.is_renamed && !field.is_error && is_header(key) {
            mistakes.add(&["`", key, "` is a key of the line's header; change it with ", RENAME]);
        } else if is_taken && field.is_error {
            mistakes.add(&["this brings a second `error` field; capture one with `display`"]);
        } else if is_taken {
            mistakes.add(&["the key `", key, "` is used twice; change one with ", PREFIX]);
        }
        fields = rest;
    }
    mistakes.report();
}

#[track_caller]
pub const fn check_list(may_be_list: bool) {
    assert!(
        may_be_list,
        "`max` counts the items of a list or a set, and this is neither; remove it"
    );
}

#[track_caller]
pub const fn check_label(may_be_label: bool) {
    assert!(
        may_be_label,
        "a label is one plain value, and this type is nested or redacted; give the part that tells \
         series apart a field of its own"
    );
}

const fn is_header(key: &str) -> bool {
    let mut keys: &[&str] = &logevent_macros::header_keys!();
    while let [header, rest @ ..] = keys {
        if is_same(header, key) {
            return true;
        }
        keys = rest;
    }
    false
}

const fn is_taken(field: &FieldDef, parts: &[Part], at: usize, is_line: bool) -> bool {
    let mut index = 0;
    while index < parts.len() {
        let part = &parts[index];
        let mut others = if index < at || !part.is_flattened { part.fields } else { &[] };
        while let [other, rest @ ..] = others {
            if field.tag.hash.byte == other.tag.hash.byte && clash(field, other, is_line) {
                return true;
            }
            others = rest;
        }
        index += 1;
    }
    false
}

const fn clash(field: &FieldDef, other: &FieldDef, is_line: bool) -> bool {
    // In a line, the error has the format's key, and a field renamed to that moves aside.
    if other.is_logger || (is_line && field.is_error != other.is_error) {
        return false;
    }
    is_same(field.key, other.key)
}

const fn is_same(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b)
        && *x == *y
    {
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}

/// A const panic takes one string, so the message is put together by hand: a mistake a line.
struct Mistakes {
    text: [u8; 2048],
    len: usize,
}

impl Mistakes {
    const NONE: Self = Self { text: [0; 2048], len: 0 };

    const fn add(&mut self, mut pieces: &[&str]) {
        self.push(if self.len == 0 { "" } else { "\n" });
        while let [piece, rest @ ..] = pieces {
            self.push(piece);
            pieces = rest;
        }
    }

    const fn push(&mut self, piece: &str) {
        let free = self.text.split_at_mut(self.len).1;
        if let Some((room, _)) = free.split_at_mut_checked(piece.len()) {
            room.copy_from_slice(piece.as_bytes());
            self.len += piece.len();
        }
    }

    #[track_caller]
    const fn report(&self) {
        if let Ok(text) = str::from_utf8(self.text.split_at(self.len).0) {
            assert!(text.is_empty(), "{}", text);
        }
    }
}
