//! What can go wrong in reading or exporting a catalog.

use super::file::FORMAT_VERSION;
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// A catalog could not be read or exported. The text names the cause.
#[derive(thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Cause>);

#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("cannot read the log contract {}: {cause}", path.display())]
    InFile { path: PathBuf, cause: Box<Cause> },
    #[error("{0}")]
    Io(io::Error),
    #[error("it is neither UTF-8 nor UTF-16 with a byte order mark")]
    Encoding,
    #[error("it is empty")]
    Empty,
    #[error("it has a merge marker on line {0}; resolve the conflict, or take either side whole")]
    MergeMarker(usize),
    #[error("it is damaged: {0}")]
    Json(serde_json::Error),
    #[error("it has no `format_version`, so it is damaged or is some other file")]
    NoVersion,
    #[error("it is damaged: `format_version` is {0}, and not a whole number from 1 up")]
    BadVersion(serde_json::Value),
    #[error(
        "it has format version {0}, and this release of logevent reads up to {FORMAT_VERSION}; \
         upgrade logevent"
    )]
    NewerVersion(u64),
    #[error("it is damaged: `format_version` is {stated}, but it has keys of version {needed}")]
    TooOldVersion { stated: u64, needed: u64 },
    #[error("it names the format {0:?}, which this release of logevent does not have")]
    UnknownFormat(String),
    #[error("it is damaged: {path} {problem}")]
    Inconsistent { path: String, problem: String },
    #[error("{0} needs a JSON format, such as json or zap")]
    TextFormat(&'static str),
}

impl Cause {
    #[inline]
    pub(super) fn in_file(self, path: &Path) -> Error {
        Self::InFile { path: path.to_owned(), cause: self.into() }.into()
    }
}

impl Error {
    #[inline]
    pub(super) fn is_missing_file(&self) -> bool {
        let Cause::InFile { cause, .. } = &*self.0 else { return false };
        matches!(&**cause, Cause::Io(error) if error.kind() == io::ErrorKind::NotFound)
    }
}

impl From<Cause> for Error {
    #[inline]
    fn from(cause: Cause) -> Self {
        Self(Box::new(cause))
    }
}

/// The same as `Display`, because this is what `unwrap` and `main` show.
impl fmt::Debug for Error {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
