//! What can go wrong in setting a logger up.

use std::path::PathBuf;
use std::{fmt, io};

/// A logger could not be set up, changed or flushed. The text names the cause.
///
/// [`Error::kind`] tells a program what went wrong. If the operating system or a writer failed,
/// the error's `source` is that [`io::Error`].
///
/// ```
/// use logevent::{ErrorKind, Format, Logger};
/// use std::{error::Error, io};
///
/// let error = Logger::builder(Format::json()).output_paths(["/no/such/log"]).build().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Output);
/// let source = error.source().and_then(|source| source.downcast_ref::<io::Error>());
/// assert_eq!(source.map(io::Error::kind), Some(io::ErrorKind::NotFound));
/// ```
pub struct Error(Box<Cause>);

/// What kind of thing an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A filter is not valid.
    Filter,
    /// Another setting is not valid, such as a format's name or a size.
    Setting,
    /// An output cannot be opened, or its buffers or thread cannot be had.
    Output,
    /// The process already has a global subscriber.
    AlreadyInstalled,
    /// The writer failed to flush, or took too long.
    Flush,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("unknown {what} {found:?}; expected one of {expected}")]
    Unknown { what: &'static str, found: String, expected: String },
    #[error(
        "bad filter {directive:?}: {problem}; expected a level (off, error, warn, info, debug, \
         trace), a verbosity (2 or v=2) or target=level, separated by commas"
    )]
    Filter { directive: String, problem: &'static str },
    #[error("`{0}` applies only to the JSON formats")]
    JsonOnly(&'static str),
    #[error("{key:?} cannot be a header key: {problem}")]
    HeaderKey { key: String, problem: &'static str },
    #[error(
        "{0:?} cannot be a level's name: it must be 1 to 16 bytes of printable ASCII, without \
         quotes or backslashes"
    )]
    LevelName(String),
    #[error("`{setting}` must be at least {least}, not {found}")]
    TooSmall { setting: &'static str, least: usize, found: usize },
    #[error("cannot open {path:?} to append logs: {cause}; expected stdout, stderr or a file")]
    Open { path: PathBuf, cause: io::Error },
    #[error("the value is not UTF-8")]
    NotUnicode,
    #[error("{name}: {cause}")]
    Setting { name: &'static str, cause: Error },
    #[error("cannot set up the buffers and the thread of a buffered logger: {0}")]
    Spawn(io::Error),
    #[error("a global tracing subscriber is already installed; to have both, use `init_with`")]
    AlreadyInstalled,
    #[error("cannot flush the log: {0}")]
    Flush(io::Error),
}

impl Error {
    /// What went wrong, whichever flag, variable or method it came through.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        match &*self.0 {
            Cause::Setting { cause, .. } => cause.kind(),
            Cause::Filter { .. } => ErrorKind::Filter,
            Cause::Open { .. } | Cause::Spawn(_) => ErrorKind::Output,
            Cause::AlreadyInstalled => ErrorKind::AlreadyInstalled,
            Cause::Flush(_) => ErrorKind::Flush,
            _ => ErrorKind::Setting,
        }
    }

    pub(crate) fn unknown(what: &'static str, found: &str, expected: &str) -> Self {
        Cause::Unknown { what, found: found.to_owned(), expected: expected.to_owned() }.into()
    }

    /// Names the variable or flag that the bad value came from.
    pub(crate) fn in_setting(self, name: &'static str) -> Self {
        Cause::Setting { name, cause: self }.into()
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self(Box::new(cause))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match &*self.0 {
            Cause::Setting { cause, .. } => cause.source(),
            Cause::Open { cause, .. } | Cause::Spawn(cause) | Cause::Flush(cause) => Some(cause),
            _ => None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

/// The same as `Display`, because this is what an operator sees when `main` returns it.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
