//! What the `logevent` tool needs besides [`read`](super). None of it is public API: it may change
//! in any release, which is why the tool pins this crate's version.

#![allow(missing_docs)]

mod edit;
mod filter;
mod header;
mod print;
mod survey;

pub use filter::Filter;
pub use print::Printer;

use super::{Error, Line, Reader, Record, Value};
use crate::format::Name;
use crate::format::parse::{level, stamp};
use crate::{Format, KRef};
use std::borrow::Cow;
use std::io::BufRead;
use std::time::SystemTime;
use tracing::Level;

/// Whether an event of this level would get the level of `line`.
pub fn could_be_at(line: &Line, level: Level) -> bool {
    line.could_be_at(level, None)
}

/// `key` as a text format spells it.
pub fn spelling(key: &str) -> Cow<'_, str> {
    Name::Pretty.spelling(key)
}

/// What [`Line::level_name`] gives for a line whose level is spelled so.
pub fn level_name(spelled: &str) -> Option<&'static str> {
    let (rank, severity) = level::named(spelled).or_else(|| level::numbered(spelled))?;
    severity.name(rank)
}

/// A date and time in any form that a line can have.
pub fn time(text: &str) -> Option<SystemTime> {
    stamp::whole(text, None)
}

/// The time of a log line, or the time at which a collector saw other text.
pub fn time_of(record: &Record) -> Option<SystemTime> {
    record.line.time()
}

/// The line's error, also under the key that its format does not have for it.
pub fn error(line: &Line) -> Option<Value<'_>> {
    let is_error = |(key, _): &(&str, Value<'_>)| matches!(*key, "error" | "err");
    line.error().or_else(|| line.fields().find(is_error).map(|(_, value)| value))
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

    /// The record that was lent last.
    fn lent(&self) -> &Record;
}

impl<R: BufRead> ReaderExt for Reader<R> {
    fn expect_format(&mut self, format: &Format) {
        let is_named = format_names().any(|it| it.parse().ok().as_ref() == Some(format));
        self.custom = format.json_settings().filter(|_| !is_named).cloned();
    }

    fn lend_next(&mut self) -> Option<Result<&Record, Error>> {
        self.next_record()
    }

    fn lent(&self) -> &Record {
        &self.record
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
