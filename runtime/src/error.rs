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

pub(crate) enum Cause {
    Unknown { what: &'static str, found: String, expected: String },
    Filter { directive: String, problem: &'static str },
    JsonOnly(&'static str),
    HeaderKey { key: String, problem: &'static str },
    LevelName(String),
    TooSmall { setting: &'static str, least: usize, found: usize },
    Open { path: PathBuf, cause: io::Error },
    NotUnicode,
    Setting { name: &'static str, cause: Error },
    Spawn(io::Error),
    AlreadyInstalled,
    Flush(io::Error),
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown { what, found, expected } => {
                write!(f, "unknown {what} {found:?}; expected one of {expected}")
            }
            Self::Filter { directive, problem } => write!(
                f,
                "bad filter {directive:?}: {problem}; expected a level (off, error, warn, info, debug, \
                 trace), a verbosity (2 or v=2) or target=level, separated by commas"
            ),
            Self::JsonOnly(setting) => write!(f, "`{setting}` applies only to the JSON formats"),
            Self::HeaderKey { key, problem } => {
                write!(f, "{key:?} cannot be a header key: {problem}")
            }
            Self::LevelName(name) => write!(
                f,
                "{name:?} cannot be a level's name: it must be 1 to 16 bytes of printable ASCII, without \
                 quotes or backslashes"
            ),
            Self::TooSmall { setting, least, found } => {
                write!(f, "`{setting}` must be at least {least}, not {found}")
            }
            Self::Open { path, cause } => write!(
                f,
                "cannot open {path:?} to append logs: {cause}; expected stdout, stderr or a file"
            ),
            Self::NotUnicode => write!(f, "the value is not UTF-8"),
            Self::Setting { name, cause } => write!(f, "{name}: {cause}"),
            Self::Spawn(cause) => {
                write!(f, "cannot set up the buffers and the thread of a buffered logger: {cause}")
            }
            Self::AlreadyInstalled => write!(
                f,
                "a global tracing subscriber is already installed; to have both, use `init_with`"
            ),
            Self::Flush(cause) => write!(f, "cannot flush the log: {cause}"),
        }
    }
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
