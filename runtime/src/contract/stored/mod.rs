//! The contract file, key by key.
//!
//! Users commit these files, so every later release has to read them, and no key here may change or
//! go. Readers refuse what they do not know, which makes any new key or type a new version: name it
//! in [`Contract::version_needed`]. The public types are kept apart from these, so that they are
//! free to grow.

pub(super) mod format;

use super::entry::{Level, Presence, Role};
use super::metric::{Counter, Metric};
use super::{Catalog, error::Cause};
use crate::Format;
use format::JsonSettings;
use serde::{Deserialize, Serialize};
use std::ops::Not;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Contract {
    format_version: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    setup: Option<Setup>,
    events: Vec<Entry>,
    contexts: Vec<Entry>,
}

impl Contract {
    /// A file is written in the oldest version that can hold it, so that older releases read it.
    #[inline]
    fn version_needed(&self) -> u64 {
        let entries = self.events.iter().chain(&self.contexts).map(Entry::version_needed);
        entries.fold(if self.setup.is_some() { 2 } else { 1 }, u64::max)
    }
}

impl Entry {
    #[inline]
    fn version_needed(&self) -> u64 {
        let has_effects = self.counter.is_some() || self.reason.is_some();
        let own = match self.measures[..] {
            [_, ..] => 3,
            [] if self.severity || self.inline || has_effects => 2,
            [] => 1,
        };
        self.fields.iter().map(Field::version_needed).fold(own, u64::max)
    }
}

impl Field {
    #[inline]
    fn version_needed(&self) -> u64 {
        let mut ty = &self.wire_type;
        while let WireType::List(inner)
        | WireType::Nullable(inner)
        | WireType::Map { value: inner, .. } = ty
        {
            ty = inner;
        }
        let own = match self {
            Self { present: Presence::ForVariant, .. } => 3,
            Self { has_others: true, .. } => 2,
            _ => 1,
        };
        let WireType::Object(fields) = ty else { return own };
        fields.iter().map(Self::version_needed).fold(own, u64::max)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "the logger's set-up")]
struct Setup {
    format: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    json: Option<JsonSettings>,
    caller: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    show_targets: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    span_names: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    trace_ids: bool,
    name: String,
    with: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an event or a context")]
pub(super) struct Entry {
    path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    level: Option<Level>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    v: Option<u8>,
    #[serde(default, skip_serializing_if = "Not::not")]
    severity: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    inline: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    counter: Option<Counter>,
    #[serde(rename = "metrics", default, skip_serializing_if = "Vec::is_empty")]
    measures: Vec<Metric>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    doc: String,
    fields: Vec<Field>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a field")]
struct Field {
    key: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    #[serde(rename = "type")]
    wire_type: WireType,
    present: Presence,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    level: Option<Level>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    max: Option<u64>,
    #[serde(default, skip_serializing_if = "Not::not")]
    has_others: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    doc: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
enum WireType {
    String,
    Redacted,
    Integer,
    Float,
    Bool,
    Duration,
    Time,
    Reference,
    Enum(Vec<String>),
    List(Box<WireType>),
    Map { key: Box<WireType>, value: Box<WireType> },
    Object(Vec<Field>),
    Nullable(Box<WireType>),
    Recursive(usize),
    Open,
    Any,
}

impl From<Catalog> for Contract {
    #[inline]
    fn from(Catalog { setup, events, contexts, .. }: Catalog) -> Self {
        let (setup, events, contexts) =
            (setup.map(Setup::from), converted(events), converted(contexts));
        let contract = Self { format_version: 0, setup, events, contexts };
        Self { format_version: contract.version_needed(), ..contract }
    }
}

impl TryFrom<Contract> for Catalog {
    type Error = Cause;

    #[inline]
    fn try_from(contract: Contract) -> Result<Self, Cause> {
        let (stated, needed) = (contract.format_version, contract.version_needed());
        if stated < needed {
            return Err(Cause::TooOldVersion { stated, needed });
        }
        let setup = contract.setup.map(TryInto::try_into).transpose()?;
        Ok(Self { setup, ..Self::sorted(converted(contract.events), converted(contract.contexts)) })
    }
}

impl From<super::Setup> for Setup {
    #[inline]
    fn from(setup: super::Setup) -> Self {
        let (name, _) = format::nearest_named(&setup.format).unwrap_or_default();
        Self {
            format: name.to_owned(),
            json: JsonSettings::of(&setup.format),
            caller: setup.has_caller,
            show_targets: setup.shows_targets,
            span_names: setup.has_span_names,
            trace_ids: setup.has_trace_ids,
            name: setup.logger_name,
            with: setup.contexts,
        }
    }
}

impl TryFrom<Setup> for super::Setup {
    type Error = Cause;

    #[inline]
    fn try_from(setup: Setup) -> Result<Self, Cause> {
        let name = setup.format;
        let named: Format = name.parse().map_err(|_| Cause::UnknownFormat(name.clone()))?;
        if setup.json.is_some() && named.json_settings().is_none() {
            let problem = format!("has `json` settings for the text format {name}");
            return Err(Cause::Inconsistent { path: "`setup`".to_owned(), problem });
        }
        Ok(Self {
            format: setup.json.into_iter().fold(named, |named, json| json.applied_to(named)),
            has_caller: setup.caller,
            shows_targets: setup.show_targets,
            has_span_names: setup.span_names,
            has_trace_ids: setup.trace_ids,
            logger_name: setup.name,
            contexts: setup.with,
        })
    }
}

fn converted<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

/// Converts from the types of one module to those of another, which so far have the same parts.
macro_rules! conversions {
    ($from:ident => $to:ident) => {
        impl From<$from::Entry> for $to::Entry {
            #[inline]
            fn from(entry: $from::Entry) -> Self {
                let $from::Entry {
                    path,
                    target,
                    message,
                    level,
                    v,
                    severity,
                    inline,
                    counter,
                    measures,
                    reason,
                    doc,
                    fields,
                } = entry;
                let fields = converted(fields);
                Self {
                    path,
                    target,
                    message,
                    level,
                    v,
                    severity,
                    inline,
                    counter,
                    measures,
                    reason,
                    doc,
                    fields,
                }
            }
        }

        impl From<$from::Field> for $to::Field {
            #[inline]
            fn from(field: $from::Field) -> Self {
                let $from::Field { key, role, wire_type, present, level, max, has_others, doc } =
                    field;
                Self {
                    key,
                    role,
                    wire_type: wire_type.into(),
                    present,
                    level,
                    max,
                    has_others,
                    doc,
                }
            }
        }

        impl From<$from::WireType> for $to::WireType {
            #[inline]
            fn from(wire_type: $from::WireType) -> Self {
                use $from::WireType as Other;
                let boxed = |inner: Box<Other>| Box::new(Self::from(*inner));
                match wire_type {
                    Other::String => Self::String,
                    Other::Redacted => Self::Redacted,
                    Other::Integer => Self::Integer,
                    Other::Float => Self::Float,
                    Other::Bool => Self::Bool,
                    Other::Duration => Self::Duration,
                    Other::Time => Self::Time,
                    Other::Reference => Self::Reference,
                    Other::Enum(values) => Self::Enum(values),
                    Other::List(item) => Self::List(boxed(item)),
                    Other::Map { key, value } => Self::Map { key: boxed(key), value: boxed(value) },
                    Other::Object(fields) => Self::Object(converted(fields)),
                    Other::Nullable(inner) => Self::Nullable(boxed(inner)),
                    Other::Recursive(up) => Self::Recursive(up),
                    Other::Open => Self::Open,
                    Other::Any => Self::Any,
                }
            }
        }
    };
}

conversions!(self => super);
conversions!(super => self);
