//! The index mapping. It uses only what OpenSearch and Elasticsearch have in common.

use super::{Node, Origin, Use};
use crate::contract::error::{Cause, Error};
use crate::contract::{Catalog, WireType};
use crate::format::JsonSettings;
use crate::{DurationStyle, Format, TimeLayout};
use serde_json::{Map, Value, json};

/// An index's default limit on how deep keys nest.
const MAX_DEPTH: usize = 20;
/// An index's default limit on the number of fields.
const USUAL_FIELD_LIMIT: usize = 1000;
/// The most UTF-16 units that are sure to fit Lucene's limit on a term.
const LONGEST_KEYWORD: usize = 8191;

#[inline]
pub(in crate::contract) fn document(catalog: &Catalog, format: &Format) -> Result<String, Error> {
    let settings = format.json_settings().ok_or(Cause::TextFormat("an index mapping"))?;
    let builtin = Catalog::builtin();
    let mut line = Node::default();
    // An operator can turn the caller on or off, which moves a field that has its key.
    for has_caller in [false, true] {
        line.add_lines(catalog.entries().chain(builtin.entries()), settings, has_caller);
    }
    line.add_last_keys(catalog.setup());
    // Names such as `_id` belong to the index.
    line.children.retain(|key, _| !key.starts_with('_'));

    let mut mapper = Mapper { settings, fields: 0 };
    let properties = mapper.properties(&line, 1);
    let mut document = json!({
        "settings": {
            // A placeholder, NaN or a number out of range then costs its field, and not the line.
            "index.mapping.ignore_malformed": true,
            "index.mapping.total_fields.limit": USUAL_FIELD_LIMIT.max(2 * mapper.fields),
        },
        // A type that is guessed from the first line would turn later ones away.
        "mappings": { "dynamic": false, "properties": properties },
    });
    document.sort_all_objects();
    Ok(format!("{document:#}\n"))
}

/// How an index keeps the values of a key.
#[derive(Clone, Copy, PartialEq)]
enum FieldType {
    Keyword,
    Text,
    Long,
    Double,
    Boolean,
    /// With the name of its format.
    Date(&'static str),
    Object,
    /// Kept with the line, and not looked into. It is the only type that takes any value.
    Unparsed,
}

impl FieldType {
    /// A type that takes the values of both.
    #[inline]
    fn or(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Object | Self::Unparsed, _) | (_, Self::Object | Self::Unparsed) => {
                Self::Unparsed
            }
            (Self::Long | Self::Double, Self::Long | Self::Double) => Self::Double,
            (Self::Text, _) | (_, Self::Text) => Self::Text,
            _ => Self::Keyword,
        }
    }
}

struct Mapper<'a> {
    settings: &'a JsonSettings,
    fields: usize,
}

impl Mapper<'_> {
    #[inline]
    fn properties(&mut self, node: &Node<'_>, depth: usize) -> Map<String, Value> {
        // An index refuses a whole mapping for one blank name.
        let named = node.children.iter().filter(|(key, _)| !key.trim().is_empty());
        named.map(|(key, child)| (key.clone(), self.field(child, depth))).collect()
    }

    #[inline]
    fn field(&mut self, node: &Node<'_>, depth: usize) -> Value {
        self.fields += 1;
        // An index can pass over a stray value, so that the key keeps its type. In place of an
        // object it cannot, and drops the line.
        let may_stray = |it: &Use<'_>| matches!(it.origin, Origin::Count | Origin::Unshown);
        let types = node.uses.iter().filter(|it| !may_stray(it)).map(|it| self.field_type(it));
        let takes_object = depth + 1 < MAX_DEPTH && !node.uses.iter().any(may_stray);

        let keyword = json!({ "type": "keyword", "ignore_above": LONGEST_KEYWORD });
        match types.reduce(FieldType::or).unwrap_or(FieldType::Unparsed) {
            FieldType::Keyword => keyword,
            FieldType::Text => json!({ "type": "text", "fields": { "keyword": keyword } }),
            FieldType::Long => json!({ "type": "long" }),
            FieldType::Double => json!({ "type": "double" }),
            FieldType::Boolean => json!({ "type": "boolean" }),
            FieldType::Date(format) => json!({ "type": "date", "format": format }),
            FieldType::Object if takes_object => {
                json!({ "type": "object", "properties": self.properties(node, depth + 1) })
            }
            FieldType::Object | FieldType::Unparsed => {
                json!({ "type": "object", "enabled": false })
            }
        }
    }

    #[inline]
    fn field_type(&self, usage: &Use<'_>) -> FieldType {
        let style =
            if usage.is_nested { self.settings.nested_style() } else { self.settings.top_style() };
        match usage.item {
            _ if usage.origin == Origin::Prose => FieldType::Text,
            _ if usage.origin == Origin::Recursion => FieldType::Unparsed,
            WireType::String | WireType::Redacted | WireType::Enum(_) => FieldType::Keyword,
            WireType::Integer => FieldType::Long,
            WireType::Float => FieldType::Double,
            WireType::Bool => FieldType::Boolean,
            WireType::Duration => duration(style.durations),
            WireType::Time => time(style.times),
            WireType::Reference | WireType::Object(_) => FieldType::Object,
            // A map too: its keys are data, and labels such as `app` and `app.kubernetes.io/name`
            // conflict with each other.
            _ => FieldType::Unparsed,
        }
    }
}

#[inline]
fn duration(style: DurationStyle) -> FieldType {
    match style {
        DurationStyle::Text => FieldType::Keyword,
        DurationStyle::Seconds | DurationStyle::Millis => FieldType::Double,
        DurationStyle::Nanos => FieldType::Long,
    }
}

#[inline]
fn time(layout: TimeLayout) -> FieldType {
    match layout {
        TimeLayout::Rfc3339
        | TimeLayout::Rfc3339Millis
        | TimeLayout::Rfc3339Nanos
        | TimeLayout::Rfc3339Trimmed => FieldType::Date("strict_date_optional_time"),
        TimeLayout::EpochSeconds => FieldType::Date("epoch_second"),
        TimeLayout::EpochMillis => FieldType::Date("epoch_millis"),
        // Neither index has a date format for it.
        TimeLayout::EpochNanos => FieldType::Long,
    }
}
