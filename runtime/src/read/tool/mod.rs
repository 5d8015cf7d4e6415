//! What the `logevent` tool needs besides [`read`](super). None of it is public API: it may change
//! in any release, which is why the tool pins this crate's version.

#![allow(missing_docs)]

mod filter;
mod print;

pub use filter::Filter;
pub use print::Printer;

use super::{Error, Line, Reader, Record, Value};
use crate::format::Name;
use crate::{Format, KRef};
use std::borrow::Cow;
use std::io::BufRead;
use tracing::Level;

/// Whether an event of this level would get the level of `line`.
pub fn could_be_at(line: &Line, level: Level) -> bool {
    line.could_be_at(level, None)
}

/// `key` as a text format spells it.
pub fn spelling(key: &str) -> Cow<'_, str> {
    Name::Pretty.spelling(key)
}

/// An object with a name and perhaps a namespace.
pub fn reference(value: Value<'_>) -> Option<KRef<'_>> {
    value.as_named_object()
}

pub trait ReaderExt {
    /// Also reads the lines of a JSON format whose settings were changed.
    fn expect_format(&mut self, format: &Format);

    /// [`Iterator::next`] without the copy: the record is lent until the next call.
    fn lend_next(&mut self) -> Option<Result<&Record, Error>>;
}

impl<R: BufRead> ReaderExt for Reader<R> {
    fn expect_format(&mut self, format: &Format) {
        let is_named = format_names().any(|it| it.parse().ok().as_ref() == Some(format));
        self.custom = format.json_settings().filter(|_| !is_named).cloned();
    }

    fn lend_next(&mut self) -> Option<Result<&Record, Error>> {
        self.next_record()
    }
}

pub fn format_names() -> impl Iterator<Item = &'static str> {
    Name::ALL.into_iter().map(Name::as_str)
}

/// The start of a text that may be of any length.
pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// What the program wrote, even where that is not UTF-8.
pub fn bytes(record: &Record) -> &[u8] {
    record.not_utf8.as_deref().unwrap_or(record.text().as_bytes())
}
