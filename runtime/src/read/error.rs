//! What can go wrong in reading.

use super::MAX_RECORD_BYTES;
use std::{fmt, io};

/// Input could not be read, or a line does not fit a type. The text names the cause.
#[derive(thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Cause>);

#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("cannot read line {number}")]
    Io { number: u64, source: io::Error },
    #[error("{} is longer than the limit of {} MiB", record(*.number), MAX_RECORD_BYTES >> 20)]
    TooLong { number: Option<u64> },
    #[error("not a log line: expected a level, a time or a message, as a known logger writes them")]
    NoLine,
    #[error("the key `{key}` {problem}")]
    Key { key: String, problem: String },
}

fn record(number: Option<u64>) -> String {
    number.map_or("the record".to_owned(), |number| format!("the record at line {number}"))
}

impl Error {
    /// The key that does not fit, if that is the cause. A nested one reads `pods.0.name`.
    pub fn key(&self) -> Option<&str> {
        if let Cause::Key { key, .. } = &*self.0 { Some(key) } else { None }
    }

    /// Where a [`Reader`](super::Reader) met the error, counted from 1.
    pub fn line_number(&self) -> Option<u64> {
        match *self.0 {
            Cause::Io { number, .. } => Some(number),
            Cause::TooLong { number } => number,
            Cause::NoLine | Cause::Key { .. } => None,
        }
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self(Box::new(cause))
    }
}

/// The same as `Display`, because this is what `unwrap` and `main` show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")?;
        std::error::Error::source(self).map_or(Ok(()), |source| write!(f, ": {source}"))
    }
}
