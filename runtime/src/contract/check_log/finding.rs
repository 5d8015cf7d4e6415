//! One way in which a line differs from its contract.

use crate::contract::{Entry, WireType};
use crate::read::tool::shortened;
use crate::read::{Kind, Line, Value};
use serde::Serialize;
use std::borrow::Cow;

/// A kind of finding. Users match on the ids, so they never change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    LevelChanged,
    LoggerChanged,
    KeyMissing,
    KeyMoved,
    KeyInserted,
    TypeChanged,
    KeyAppended,
    UnknownValue,
    UnknownKey,
    UnknownMessage,
}

impl Rule {
    pub fn id(self) -> &'static str {
        match self {
            Self::LevelChanged => "level-changed",
            Self::LoggerChanged => "logger-changed",
            Self::KeyMissing => "key-missing",
            Self::KeyMoved => "key-moved",
            Self::KeyInserted => "key-inserted",
            Self::TypeChanged => "type-changed",
            Self::KeyAppended => "key-appended",
            Self::UnknownValue => "unknown-value",
            Self::UnknownKey => "unknown-key",
            Self::UnknownMessage => "unknown-message",
        }
    }

    /// The others fail only under `--strict`.
    pub fn is_breaking(self) -> bool {
        self <= Self::TypeChanged
    }
}

impl Serialize for Rule {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.id())
    }
}

/// It borrows all that it needs, because only the first of its kind is ever put into words.
pub struct Finding<'a> {
    /// A nested one reads `spec.zone`, `pods[].name` or `labels.*`.
    pub key: Cow<'a, str>,
    pub problem: Problem<'a>,
}

#[derive(Clone, Copy)]
pub enum Problem<'a> {
    Level { line: &'a Line, event: &'a Entry },
    Logger { line: &'a Line, expected: &'a str },
    Target { line: &'a Line, expected: &'a str },
    Missing,
    Moved { after: &'a str },
    Inserted { before: &'a str },
    Type { found: Value<'a>, expected: &'a WireType },
    Appended,
    UnknownValue(&'a str),
    UnknownKey,
}

impl Problem<'_> {
    pub fn rule(&self) -> Rule {
        match self {
            Self::Level { .. } => Rule::LevelChanged,
            Self::Logger { .. } | Self::Target { .. } => Rule::LoggerChanged,
            Self::Missing => Rule::KeyMissing,
            Self::Moved { .. } => Rule::KeyMoved,
            Self::Inserted { .. } => Rule::KeyInserted,
            Self::Type { .. } => Rule::TypeChanged,
            Self::Appended => Rule::KeyAppended,
            Self::UnknownValue(_) => Rule::UnknownValue,
            Self::UnknownKey => Rule::UnknownKey,
        }
    }
}

impl Finding<'_> {
    pub fn summary(&self) -> String {
        let key = shortened(&self.key, 100);
        match self.problem {
            Problem::Level { line, event } => {
                let verbosity = line.verbosity().and(event.verbosity());
                let found = level(Some(line.level()), line.verbosity());
                format!("the level is {found}, not {}", level(event.level(), verbosity))
            }
            Problem::Logger { line, expected } => {
                let found = shortened(line.logger().unwrap_or_default(), 100);
                format!("the logger's name is {found:?}, which is not within {expected:?}")
            }
            Problem::Target { line, expected } => {
                let found = shortened(line.logger().unwrap_or_default(), 100);
                format!("the logger's name is {found:?}, which does not end in {expected:?}")
            }
            Problem::Missing => format!("`{key}` is missing"),
            Problem::Moved { after } => format!("`{key}` has moved behind `{after}`"),
            Problem::Inserted { before } => format!("`{key}` is inserted before `{before}`"),
            // The report must not spread what the program failed to hide.
            Problem::Type { expected: WireType::Redacted, .. } => {
                format!("`{key}` is not redacted")
            }
            Problem::Type { found, expected } => {
                format!("`{key}` is {}, and the contract has {expected}", described(found))
            }
            Problem::Appended => format!("`{key}` is appended"),
            Problem::UnknownValue(value) => {
                format!("`{key}` is {:?}, which its enum does not have", shortened(value, 40))
            }
            Problem::UnknownKey => format!("`{key}` is not in the contract"),
        }
    }
}

fn level(level: Option<tracing::Level>, verbosity: Option<u8>) -> String {
    let name = level.map(|it| it.as_str().to_ascii_lowercase()).unwrap_or_default();
    verbosity.map_or_else(|| name.clone(), |v| format!("{name} (v={v})"))
}

fn described(value: Value<'_>) -> String {
    match value.kind() {
        Kind::List => "a list".to_owned(),
        Kind::Object => "an object".to_owned(),
        Kind::Text => format!("{:?}", shortened(value.text(), 40)),
        _ => shortened(value.text(), 40),
    }
}
