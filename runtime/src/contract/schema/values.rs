//! The JSON Schema of a value, and the definitions that schemas refer to.

use super::{described, is_required};
use crate::contract::{Field, WireType};
use crate::format::{JsonSettings, JsonStyle};
use crate::value::Rank;
use crate::{DurationStyle, TimeLayout};
use serde_json::{Map, Value, json};
use std::collections::HashSet;

pub(super) struct Values<'a> {
    settings: &'a JsonSettings,
    definitions: Map<String, Value>,
    /// The containers around the value at hand, each with its name once a value refers to it.
    around: Vec<Option<String>>,
    placeholder: Value,
}

impl<'a> Values<'a> {
    #[inline]
    pub(super) fn new(settings: &'a JsonSettings) -> Self {
        let mut this =
            Self { settings, definitions: Map::new(), around: Vec::new(), placeholder: json!({}) };
        let placeholder = json!({
            "description": "Stands for a value that could not be written.",
            "type": "string",
            "pattern": r"^\[(error: |nested too deeply\])",
        });
        this.placeholder = this.define("placeholder", placeholder);
        this
    }

    #[inline]
    pub(super) fn into_definitions(self) -> Value {
        self.definitions.into()
    }

    /// Adds a definition, and gives a reference to it.
    #[inline]
    pub(super) fn define(&mut self, name: &str, schema: Value) -> Value {
        let name = self.reserve(name);
        self.definitions[&name] = schema;
        reference(&name)
    }

    /// Takes a name like `wanted` that is free, and that needs no escaping in a URI.
    #[inline]
    fn reserve(&mut self, wanted: &str) -> String {
        let stem = wanted.replace(|c: char| !c.is_ascii_alphanumeric() && c != ':', "_");
        let (mut name, mut count) = (stem.clone(), 1);
        while self.definitions.contains_key(&name) {
            count += 1;
            name = format!("{stem}-{count}");
        }
        self.definitions.insert(name.clone(), Value::Null);
        name
    }

    /// The schema of a field of something that needs the threshold `rank`.
    #[inline]
    pub(super) fn field(&mut self, field: &Field, rank: Rank) -> Value {
        let style = self.style(self.around.is_empty());
        let max = field.max.filter(|_| field.ends_in_count());
        let mut schema = self.value(&field.wire_type, style, field.rank_in(rank), max);
        if let (Some(max), true) = (field.max, field.has_others) {
            schema = json!({ "allOf": [schema], "maxItems": max });
        }
        schema
    }

    #[inline]
    fn style(&self, is_top: bool) -> JsonStyle {
        if is_top { self.settings.top_style() } else { self.settings.nested_style() }
    }

    #[inline]
    fn value(&mut self, ty: &WireType, style: JsonStyle, rank: Rank, max: Option<u64>) -> Value {
        let schema = match ty {
            WireType::Any | WireType::Open => return json!({}),
            WireType::String => return json!({ "type": "string" }),
            WireType::Redacted => return json!({ "const": "[redacted]" }),
            WireType::Nullable(inner) => {
                any_of([self.value(inner, style, rank, max), json!({ "type": "null" })])
            }
            WireType::Integer => json!({ "type": "integer" }),
            WireType::Float => {
                any_of([json!({ "type": "number" }), json!({ "enum": ["NaN", "+Inf", "-Inf"] })])
            }
            WireType::Bool => json!({ "type": "boolean" }),
            WireType::Duration => duration(style.durations),
            WireType::Time => time(style.times),
            WireType::Reference => json!({
                "type": "object",
                "properties": { "name": { "type": "string" }, "namespace": { "type": "string" } },
                "required": ["name"],
            }),
            WireType::Enum(values) => json!({ "enum": values }),
            WireType::List(item) => self.list(item, rank, max),
            WireType::Map { key, value } => self.container(|this| {
                let value = this.value(value, this.style(false), rank, None);
                let mut schema = json!({ "type": "object", "additionalProperties": value });
                if **key != WireType::String {
                    schema["propertyNames"] = this.value(key, style, rank, None);
                }
                schema
            }),
            WireType::Object(fields) => self.container(|this| this.object(fields, rank)),
            WireType::Recursive(up) => {
                let at = self.around.len() - up;
                let name = self.around[at].take().unwrap_or_else(|| self.reserve("recursive"));
                let whole = reference(self.around[at].insert(name));
                let shortened = max.map(|_| json!({ "type": "array", "contains": others() }));
                any_of([whole].into_iter().chain(shortened))
            }
        };
        any_of([schema, self.placeholder.clone()])
    }

    #[inline]
    fn list(&mut self, item: &WireType, rank: Rank, max: Option<u64>) -> Value {
        // The items of a top-level list are written as fields are.
        let style = self.style(self.around.is_empty());
        let mut items = Value::Null;
        let whole = self.container(|this| {
            items = this.value(item, style, rank, None);
            json!({ "type": "array", "items": items })
        });
        let Some(max) = max else { return whole };
        let items = any_of([items, others()]);
        json!({ "type": "array", "items": items, "maxItems": max.saturating_add(1) })
    }

    #[inline]
    fn object(&mut self, fields: &[Field], rank: Rank) -> Value {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for field in fields.iter().filter(|field| !field.is_keyed()) {
            properties.insert(field.key.clone(), described(self.field(field, rank), &field.doc));
            required.extend(is_required(field, rank).then_some(&field.key));
        }
        json!({ "type": "object", "properties": properties, "required": required })
    }

    /// Builds a container's schema, as a definition if something inside refers to it.
    fn container(&mut self, build: impl FnOnce(&mut Self) -> Value) -> Value {
        self.around.push(None);
        let schema = build(self);
        let Some(name) = self.around.pop().flatten() else { return schema };
        self.definitions[&name] = schema;
        reference(&name)
    }
}

#[inline]
fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{name}") })
}

/// One flat choice, without repeats.
pub(super) fn any_of(schemas: impl IntoIterator<Item = Value>) -> Value {
    let (mut choices, mut seen) = (Vec::new(), HashSet::new());
    for mut schema in schemas {
        let nested = schema.get_mut("anyOf").and_then(Value::as_array_mut).map(std::mem::take);
        for choice in nested.unwrap_or_else(|| vec![schema]) {
            if seen.insert(choice.clone()) {
                choices.push(choice);
            }
        }
    }
    if choices.len() == 1 { choices.remove(0) } else { json!({ "anyOf": choices }) }
}

/// The last item of a list that `max` shortened.
#[inline]
fn others() -> Value {
    json!({ "type": "string", "pattern": r"^and [0-9]+ other\(s\)$" })
}

#[inline]
fn duration(style: DurationStyle) -> Value {
    match style {
        DurationStyle::Text => json!({
            "type": "string",
            "pattern": r"^-?([0-9]+h)?([0-9]+m)?[0-9]+(\.[0-9]+)?(s|ms|µs|ns)$",
        }),
        DurationStyle::Seconds | DurationStyle::Millis => json!({ "type": "number" }),
        DurationStyle::Nanos => json!({ "type": "integer" }),
    }
}

#[inline]
pub(super) fn time(layout: TimeLayout) -> Value {
    let fraction = match layout {
        TimeLayout::EpochSeconds | TimeLayout::EpochMillis => return json!({ "type": "number" }),
        TimeLayout::EpochNanos => return json!({ "type": "integer" }),
        TimeLayout::Rfc3339 => "",
        TimeLayout::Rfc3339Millis => r"\.[0-9]{3}",
        TimeLayout::Rfc3339Nanos => r"\.[0-9]{9}",
        TimeLayout::Rfc3339Trimmed => r"(\.[0-9]{1,9})?",
    };
    let pattern = format!("^[0-9-]{{10}}T[0-9:]{{8}}{fraction}Z$");
    json!({ "type": "string", "format": "date-time", "pattern": pattern })
}
