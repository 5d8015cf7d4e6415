//! The most common fields, each written in one go: short strings with nothing to escape, numbers,
//! durations and references.
//!
//! Callers pass a constant `syntax`, so that each gets a copy with no tests of it left.

use crate::KRef;
use crate::format::{Streamed, Syntax};
use crate::model::site::{FRAGMENT, FieldDef};
use crate::model::value::Value;
use crate::text::scan::{self, BARE, QUOTED, SHORT};
use crate::text::{duration, number};

/// Room for the longest key and reference, and their punctuation.
pub(super) const WINDOW: usize = 3 * SHORT + 32;

pub(super) type Window = [u8; WINDOW];

/// Writes a key that is the same in every format, with its punctuation and an opening quote in
/// case the value wants one. Gives where the value starts.
#[inline(always)]
pub(super) fn simple_key(to: &mut Window, syntax: Syntax, def: &FieldDef) -> usize {
    let len = def.key.len() % FRAGMENT;
    if syntax == Syntax::Json {
        to[..FRAGMENT].copy_from_slice(&def.fragment);
        return len + 4;
    }
    to[..FRAGMENT - 1].copy_from_slice(&def.fragment[1..]);
    punctuate(to, syntax, len)
}

/// [`simple_key`], for a key that may turn out not to be.
#[inline(always)]
pub(super) fn key(to: &mut Window, syntax: Syntax, key: &str) -> Option<usize> {
    let margin = usize::from(syntax.margin());
    let is_clean = !key.is_empty() && scan::copy_short::<BARE>(&mut to[margin..], key.as_bytes());
    is_clean.then(|| punctuate(to, syntax, key.len()))
}

#[inline(always)]
fn punctuate(to: &mut Window, syntax: Syntax, key_len: usize) -> usize {
    if syntax == Syntax::Json {
        to[..2].copy_from_slice(b",\"");
        to[2 + key_len..][..4].copy_from_slice(b"\":\"\"");
        key_len + 4
    } else {
        to[0] = b' ';
        to[1 + key_len..][..2].copy_from_slice(b"=\"");
        key_len + 2
    }
}

/// Writes `text` after its key, unless it is empty or needs care. Gives where the pair ends.
#[inline(always)]
pub(super) fn string(to: &mut Window, syntax: Syntax, value: usize, text: &str) -> Option<usize> {
    let (text, len) = (text.as_bytes(), text.len());
    match syntax {
        _ if len == 0 => None,
        Syntax::Other => None,
        Syntax::Bare => scan::copy_short::<BARE>(&mut to[value..], text).then_some(value + len),
        Syntax::Json | Syntax::Quoted => scan::copy_short::<QUOTED>(&mut to[value + 1..], text)
            .then(|| {
                to[value + 1 + len] = b'"';
                value + len + 2
            }),
    }
}

/// Writes what [`string`] does not, after a [`simple_key`]. Gives where the pair ends, which is 0 if
/// it is left out. It is out of line, so that a loop over strings keeps its registers.
#[inline(never)]
pub(super) fn other<L: Streamed>(
    to: &mut Window,
    layout: &L,
    at: usize,
    def: &FieldDef,
    value: &Value<'_>,
) -> Option<usize> {
    let (at, quotes) = (at % SHORT, usize::from(L::SYNTAX != Syntax::Bare));
    match *value {
        Value::Duration(value) if layout.has_text_durations() => {
            let end = at + quotes + duration::text_into(&mut to[at + quotes..], value);
            to[end] = b'"';
            Some(end + quotes)
        }
        Value::Absent => Some(0),
        Value::Str("") if def.keep_empty => Some(put(to, at, b"\"\"")),
        Value::Str("") => Some(0),
        Value::I64(n) => Some(at + number::integer_into(&mut to[at..], n)),
        Value::U64(n) => Some(at + number::integer_into(&mut to[at..], n)),
        Value::Bool(true) => Some(put(to, at, b"true")),
        Value::Bool(false) => Some(put(to, at, b"false")),
        Value::Ref(value) => reference::<L>(to, at, value),
        _ => None,
    }
}

#[inline(always)]
fn put<const N: usize>(to: &mut Window, at: usize, bytes: &[u8; N]) -> usize {
    to[at..at + N].copy_from_slice(bytes);
    at + N
}

#[inline(never)]
fn reference<L: Streamed>(to: &mut Window, mut at: usize, value: &KRef<'_>) -> Option<usize> {
    let word = |to: &mut Window, at: usize, text: &str| {
        let is_clean = !text.is_empty() && scan::copy_short::<BARE>(&mut to[at..], text.as_bytes());
        is_clean.then_some(at + text.len())
    };
    if L::SYNTAX == Syntax::Json {
        at = put(to, at, b"{\"name\":\"");
        at = word(to, at, value.name())?;
        if let Some(namespace) = value.namespace() {
            at = put(to, at, b"\",\"namespace\":\"");
            at = word(to, at, namespace)?;
        }
        return Some(put(to, at, b"\"}"));
    }
    let quotes = usize::from(L::SYNTAX != Syntax::Bare);
    at += quotes;
    if let Some(namespace) = value.namespace() {
        at = word(to, at, namespace)?;
        at = put(to, at, b"/");
    }
    at = word(to, at, value.name())?;
    Some(put(to, at, b"\"") - 1 + quotes)
}
