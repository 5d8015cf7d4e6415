//! What the `logevent` tool needs besides [`read`](super). None of it is public API: it may change
//! in any release, which is why the tool pins this crate's version.

#![allow(missing_docs)]

mod filter;
mod print;

pub use filter::Filter;
pub use print::Printer;

use super::{Error, Kind, Line, Reader, Record, Value};
use crate::Format;
use crate::format::Name;
use crate::format::description::{ADDED_KEYS, TRUNCATED};
use crate::value::Rank;
use std::borrow::Cow;
use std::io::BufRead;
use tracing::Level;

pub trait LineExt {
    /// Whether an event of this level and Kubernetes verbosity would get this line's level.
    fn could_be_at(&self, level: Level, verbosity: Option<u8>) -> bool;

    /// `key` as this line's format spells it.
    fn spelling<'k>(&self, key: &'k str) -> Cow<'k, str>;

    /// Whether it was cut to fit, and so may have lost any field, or any part of one.
    fn is_truncated(&self) -> bool;

    /// Whether its format writes keys in the order of the alphabet.
    fn sorts_keys(&self) -> bool;
}

impl LineExt for Line {
    #[inline]
    fn could_be_at(&self, level: Level, verbosity: Option<u8>) -> bool {
        self.header.could_be_at(verbosity.map_or(Rank::of(level), Rank::v))
    }

    fn spelling<'k>(&self, key: &'k str) -> Cow<'k, str> {
        self.header.format.spelling(key)
    }

    #[inline]
    fn is_truncated(&self) -> bool {
        Line::is_truncated(self)
    }

    #[inline]
    fn sorts_keys(&self) -> bool {
        self.header.format.sorts_keys()
    }
}

#[derive(Clone, Copy)]
pub enum Scalar {
    Text,
    Float,
    Duration,
    Time,
    Reference,
}

pub trait ValueExt {
    /// Whether its line's format could have written it for such a value.
    fn could_be(&self, scalar: Scalar) -> bool;

    /// A list without the `and 55 other(s)` that `max` ends it with.
    fn without_count(self) -> Self;

    /// Whether it is an object, or a list that logfmt would write like one.
    fn is_map(&self) -> bool;

    /// Whether the logger added it, under a key that the program uses too.
    fn is_added(&self) -> bool;
}

impl ValueExt for Value<'_> {
    #[inline]
    fn could_be(&self, scalar: Scalar) -> bool {
        match scalar {
            Scalar::Text => self.as_text().is_some(),
            Scalar::Float => self.kind() == Kind::Number || self.as_float::<f64>().is_some(),
            Scalar::Duration => self.as_duration().is_some(),
            Scalar::Time => self.as_time().is_some(),
            Scalar::Reference => self.as_reference().is_some(),
        }
    }

    fn without_count(self) -> Self {
        Value::without_count(self)
    }

    fn is_map(&self) -> bool {
        Value::is_map(self)
    }

    #[inline]
    fn is_added(&self) -> bool {
        Value::is_added(self)
    }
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

/// Whether a logger can add this key to the line of any event.
pub fn is_loggers_own(key: &str) -> bool {
    key == TRUNCATED || ADDED_KEYS.contains(&key)
}

/// What the program wrote, even where that is not UTF-8.
pub fn bytes(record: &Record) -> &[u8] {
    record.not_utf8.as_deref().unwrap_or(record.text().as_bytes())
}
