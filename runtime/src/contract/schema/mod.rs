//! The JSON Schema of a line.

mod values;

use super::entry::{Level, Presence};
use super::error::{Cause, Error};
use super::json_keys::keyed_fields;
use super::{Catalog, Entry, Field};
use crate::Format;
use crate::format::JsonSettings;
use crate::value::Rank;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use values::{Values, any_of};

#[inline]
pub(super) fn document(catalog: &Catalog, format: &Format) -> Result<String, Error> {
    let settings = format.json_settings().ok_or(Cause::TextFormat("a JSON Schema"))?;
    let mut lines = Lines { settings, values: Values::new(settings), inherited: BTreeMap::new() };
    let contexts = lines.contexts(catalog);

    let mut by_message: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    for event in catalog.events() {
        let schema = lines.event(event, &contexts);
        let reference = lines.values.define(&event.path, schema);
        by_message.entry(event.message().unwrap_or_default()).or_default().push(reference);
    }
    // Every plain `tracing` event without a message has the empty one too.
    by_message.remove("");
    let events = by_message.into_iter().map(|(message, events)| {
        let has_message = json!({ "properties": { &settings.message_key: { "const": message } } });
        json!({ "if": has_message, "then": any_of(events) })
    });

    let mut document = lines.header();
    document["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    document["title"] = json!("A log line");
    if events.len() > 0 {
        // A line that was cut to fit may have lost any field, and any part of one.
        document["if"] = json!({ "required": ["truncated"] });
        document["else"] = json!({ "allOf": events.collect::<Value>() });
    }
    document["$defs"] = lines.values.into_definitions();
    // The same text whether or not some crate has turned on serde_json's `preserve_order`.
    document.sort_all_objects();
    Ok(format!("{document:#}\n"))
}

struct Lines<'a> {
    settings: &'a JsonSettings,
    values: Values<'a>,
    /// What contexts write under each key.
    inherited: BTreeMap<String, Vec<Value>>,
}

impl Lines<'_> {
    #[inline]
    fn header(&self) -> Value {
        let JsonSettings { time_key, message_key, logger_key, caller_key, .. } = self.settings;
        let mut required = Vec::from_iter(self.settings.has_time.then_some(time_key));
        required.push(message_key);
        let mut properties = json!({
            time_key: values::time(self.settings.time_layout),
            message_key: { "type": "string" },
            logger_key: { "type": "string" },
            // No type, since a field may take this key where the logger does not.
            caller_key: { "description": "The file and line, if the logger writes them." },
            "truncated": { "const": true, "description": "The line was cut to fit its limit." },
        });
        if let (false, Some(properties)) = (self.settings.has_time, properties.as_object_mut()) {
            properties.retain(|key, _| key != time_key);
        }
        if let Some(level_key) = &self.settings.level_key {
            // Two levels can share a name, and a schema may list it only once.
            let all = self.settings.level_names();
            let first_uses = (0..all.len()).filter(|&at| !all[..at].contains(&all[at]));
            properties[level_key] = json!({ "enum": Vec::from_iter(first_uses.map(|at| all[at])) });
            required.push(level_key);
        }
        if self.settings.verbosity {
            properties["v"] = json!({ "type": "integer", "minimum": 0 });
        }
        json!({ "type": "object", "properties": properties, "required": required })
    }

    /// Defines the keys that contexts can put on any line, and gives a reference to that.
    #[inline]
    fn contexts(&mut self, catalog: &Catalog) -> Value {
        for context in catalog.contexts() {
            for (key, field) in self.keyed_fields(context) {
                let schema = self.values.field(field, context.rank());
                self.inherited.entry(key).or_default().push(schema);
            }
        }
        // An event's own field hides a context's.
        let mut properties = self.inherited.clone();
        for event in catalog.events() {
            for (key, field) in self.keyed_fields(event) {
                if let Some(schemas) = properties.get_mut(&key) {
                    schemas.push(self.values.field(field, event.rank()));
                }
            }
        }
        let properties: Map<_, _> =
            properties.into_iter().map(|(key, schemas)| (key, any_of(schemas))).collect();
        self.values.define("contexts", json!({ "properties": properties }))
    }

    #[inline]
    fn event(&mut self, event: &Entry, contexts: &Value) -> Value {
        let (settings, rank) = (self.settings, event.rank());
        let mut properties = json!({ &settings.message_key: { "const": event.message } });
        let mut required = Vec::new();
        if let (Some(level_key), false) = (&settings.level_key, event.severity) {
            let name = settings.level_names()[Level::of(rank) as usize];
            properties[level_key] = json!({ "const": name });
        }
        let has_fixed_v = settings.verbosity && !event.severity;
        if has_fixed_v && rank == Rank::ERROR {
            properties["v"] = json!(false);
        } else if has_fixed_v {
            properties["v"] = json!({ "const": rank.verbosity() });
            required.push("v".to_owned());
        }

        for (key, field) in self.keyed_fields(event) {
            let mut schemas = vec![self.values.field(field, rank)];
            if is_required(field, rank) && field.key != settings.caller_key {
                required.push(key.clone());
            } else {
                // A field that is left out hides nothing.
                schemas.extend(self.inherited.get(&key).into_iter().flatten().cloned());
            }
            properties[key] = described(any_of(schemas), &field.doc);
        }
        let schema = json!({ "allOf": [contexts], "properties": properties, "required": required });
        described(schema, &event.doc)
    }

    /// The fields whose key in this format is known, with that key.
    #[inline]
    fn keyed_fields<'e>(&self, entry: &'e Entry) -> Vec<(String, &'e Field)> {
        let all: Vec<_> = keyed_fields(entry, self.settings, true).collect();
        // Of `msg` and a real `fields.msg`, whichever is written second moves further aside.
        let is_alone = |key: &str| all.iter().filter(|(other, _)| other == key).count() == 1;
        all.iter().filter(|(key, _)| is_alone(key)).cloned().collect()
    }
}

/// Whether the field is there whenever something that needs `around` is.
#[inline]
fn is_required(field: &Field, around: Rank) -> bool {
    field.present == Presence::Always && field.rank_in(around) == around
}

#[inline]
fn described(mut schema: Value, doc: &str) -> Value {
    if !doc.is_empty() {
        schema["description"] = json!(doc);
    }
    schema
}
