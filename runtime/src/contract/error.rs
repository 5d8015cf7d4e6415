//! What can go wrong in reading or exporting a catalog.

use super::file::FORMAT_VERSION;
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// A catalog could not be read or exported. The text names the cause.
pub struct Error(Box<Cause>);

pub(super) enum Cause {
    InFile { path: PathBuf, cause: Box<Cause> },
    Io(io::Error),
    Encoding,
    Empty,
    MergeMarker(usize),
    Json(serde_json::Error),
    NoVersion,
    BadVersion(serde_json::Value),
    NewerVersion(u64),
    TooOldVersion { stated: u64, needed: u64 },
    UnknownFormat(String),
    Inconsistent { path: String, problem: String },
    TextFormat(&'static str),
}

impl fmt::Display for Cause {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InFile { path, cause } => {
                write!(f, "cannot read the log contract {}: {cause}", path.display())
            }
            Self::Io(cause) => write!(f, "{cause}"),
            Self::Encoding => write!(f, "it is neither UTF-8 nor UTF-16 with a byte order mark"),
            Self::Empty => write!(f, "it is empty"),
            Self::MergeMarker(line) => write!(
                f,
                "it has a merge marker on line {line}; resolve the conflict, or take either \
                 side whole"
            ),
            Self::Json(cause) => write!(f, "it is damaged: {cause}"),
            Self::NoVersion => {
                write!(f, "it has no `format_version`, so it is damaged or is some other file")
            }
            Self::BadVersion(found) => write!(
                f,
                "it is damaged: `format_version` is {found}, and not a whole number from 1 up"
            ),
            Self::NewerVersion(version) => write!(
                f,
                "it has format version {version}, and this release of logevent reads up to \
                 {FORMAT_VERSION}; upgrade logevent"
            ),
            Self::TooOldVersion { stated, needed } => write!(
                f,
                "it is damaged: `format_version` is {stated}, but it has keys of version {needed}"
            ),
            Self::UnknownFormat(name) => write!(
                f,
                "it names the format {name:?}, which this release of logevent does not have"
            ),
            Self::Inconsistent { path, problem } => write!(f, "it is damaged: {path} {problem}"),
            Self::TextFormat(export) => {
                write!(f, "{export} needs a JSON format, such as json or zap")
            }
        }
    }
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

impl std::error::Error for Error {}

impl fmt::Display for Error {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The same as `Display`, because this is what `unwrap` and `main` show.
impl fmt::Debug for Error {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
