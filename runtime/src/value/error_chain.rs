//! An error and its sources as one text: `outer: inner: root`.

use super::pool::Pooled;
use super::walk::{Bounded, FORMATTING_FAILED, LARGEST_READ, Walk, WriteState};
use super::{Fields, Slot, guarded, with_fields};
use crate::{LogValue, ValueWriter};
use std::error::Error;
use std::fmt::{self, Display, Write};
use std::mem;

/// How many errors of a chain are read. This is also what ends a cycle.
const MAX_CHAIN: usize = 32;
/// At how many places a cause is compared with the text before it, which keeps time linear.
const MAX_COMPARED: usize = 32;
/// How many of the pieces that errors write are remembered.
const MAX_PIECES: usize = 128;
const SEPARATOR: &str = ": ";

/// What an `error` field holds.
#[derive(Clone, Copy)]
pub enum Failure<'a> {
    Chain(&'a dyn Error),
    Text(&'a dyn Display),
}

impl LogValue for Failure<'_> {
    fn log_value(&self, ValueWriter { state, syntax, slot }: ValueWriter<'_>) {
        write_error(Some(*self), slot, &mut Walk { state, syntax });
    }
}

/// Writes an error's text, with the fields that it carries if it is the line's own error.
pub fn write_error(failure: Option<Failure<'_>>, slot: &Slot<'_>, out: &mut dyn Fields<'_>) {
    let Some(failure) = failure else { return };
    let WriteState { text, order: pieces, limit, .. } = out.state();
    text.clear();
    pieces.clear();
    let mut chain = Chain { text: Bounded::new(text, *limit), pieces };
    let (outcome, found) = with_fields::collect(|| {
        guarded::run(|| match failure {
            Failure::Chain(error) => chain.add_all(error),
            // anyhow, eyre and error-stack show their causes only in the alternate form.
            Failure::Text(text) => chain.add_text(&format_args!("{text:#}")),
        })
    });
    if let Err(fault) = outcome {
        fault.placeholder().clone_into(text);
    }
    let text = mem::take(text);
    out.error(slot, &text, found.as_ref().filter(|_| slot.is_error).map_or(&[], |it| &it.0));
    if let Some(mut found) = found {
        found.0.clear();
        found.give_back();
    }
    out.state().text = text;
}

/// The text of each error of a chain, which is empty for one that an outer error has printed.
pub fn unprinted<'a>(errors: impl Iterator<Item = &'a (dyn Error + 'static)>) -> Vec<String> {
    let text = &mut String::new();
    let mut chain = Chain { text: Bounded::new(text, LARGEST_READ), pieces: &mut Vec::new() };
    let added = |error| {
        let before = chain.text.text.len();
        chain.add_text(&error);
        let own = if before == 0 { 0 } else { before + SEPARATOR.len() };
        chain.text.text.get(own..).unwrap_or_default().to_owned()
    };
    errors.map(added).collect()
}

/// The address of some text that an error wrote, and where it is in the chain's.
type Piece = (u64, usize);

struct Chain<'a> {
    text: Bounded<'a>,
    pieces: &'a mut Vec<Piece>,
}

impl Write for Chain<'_> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        if self.pieces.len() < MAX_PIECES {
            self.pieces.push((piece.as_ptr().addr() as u64, self.text.text.len()));
        }
        self.text.write_str(piece)
    }
}

impl Chain<'_> {
    fn add_all(&mut self, error: &dyn Error) {
        let mut next = Some(error);
        for _ in 0..MAX_CHAIN {
            let Some(error) = next.filter(|_| !self.text.is_full()) else { return };
            self.add(error);
            next = error.source();
        }
        if next.is_some() {
            self.text.text.extend([SEPARATOR, "[more causes]"]);
        }
    }

    #[inline(never)]
    fn add_text(&mut self, error: &dyn Display) {
        self.add(error);
    }

    #[inline(always)]
    fn add(&mut self, error: &dyn Display) {
        let (before, earlier_pieces) = (self.text.text.len(), self.pieces.len());
        if before > 0 {
            self.text.text.push_str(SEPARATOR);
        }
        let own = self.text.text.len();
        if write!(self, "{error}").is_err() && !self.text.is_full() {
            self.text.text.truncate(own);
            self.text.text.push_str(FORMATTING_FAILED);
        }
        if before > 0 && !self.text.is_full() && self.is_printed(before, own, earlier_pieces) {
            self.text.text.truncate(before);
            self.pieces.truncate(earlier_pieces);
        }
    }

    /// Many errors print their source as well as returning it, and others only share its words.
    /// It was printed if its text is there, and either came from the very same memory or stands
    /// as a clause of its own.
    #[inline(always)]
    fn is_printed(&self, before: usize, own: usize, earlier_pieces: usize) -> bool {
        let text = self.text.text.as_bytes();
        let (outer, cause) = (&text[..before], &text[own..]);
        let (Some(last), Some(first_byte)) = (before.checked_sub(cause.len()), cause.first())
        else {
            return cause.is_empty();
        };
        let (theirs, ours) = self.pieces.split_at(earlier_pieces);
        is_a_clause_of(outer, cause, last, *first_byte)
            || shares_a_piece(outer, cause, own, theirs, ours)
    }
}

#[inline(always)]
fn is_a_clause_of(outer: &[u8], cause: &[u8], last: usize, first_byte: u8) -> bool {
    let (mut starts, mut compared) = (&outer[..=last], 0);
    while compared < MAX_COMPARED
        && let Some(at) = starts.iter().rposition(|&byte| byte == first_byte)
    {
        if is_clause(&outer[..at], &outer[at + cause.len()..]) {
            if outer[at..].starts_with(cause) {
                return true;
            }
            compared += 1;
        }
        starts = &starts[..at];
    }
    false
}

/// `cause` starts at `own` in the text, and was written as the pieces `ours`.
#[inline]
fn shares_a_piece(
    outer: &[u8],
    cause: &[u8],
    own: usize,
    theirs: &[Piece],
    ours: &[Piece],
) -> bool {
    let mut compared = 0;
    for &(address, at) in ours {
        for piece in theirs.iter().filter(|piece| piece.0 == address) {
            let rest = piece.1.checked_sub(at - own).and_then(|start| outer.get(start..));
            if rest.is_some_and(|rest| rest.starts_with(cause)) {
                return true;
            }
            compared += 1;
            if compared == MAX_COMPARED {
                return false;
            }
        }
    }
    false
}

/// Whether what stands between these two is set apart, as in `a: cause`, `cause (b)` or `a (cause)`.
fn is_clause(before: &[u8], after: &[u8]) -> bool {
    let starts = matches!(before, [] | [.., b':', b' '] | [.., b'\n']);
    let ends = matches!(after, [] | [b':', b' ', ..] | [b'\n', ..] | [b' ', b'(', ..]);
    (starts && ends)
        || matches!((before, after), ([.., b'('], [b')', ..]) | ([.., b'['], [b']', ..]))
}
