//! Holds the encoder against lines that the Go loggers wrote.
//!
//! These are unit tests because a vector sets its own caller and process id.

use super::{Caller, Draft, Header, Origin, Surroundings};
use crate::value::walk::{DEFAULT_LIMIT, Walk};
use crate::value::{FieldDef, Fields, Rank, Slot};
use crate::{Format, KRef, LogValue, Shape, ValueWriter};
use serde_json::{Value as Json, json};
use std::time::{Duration, SystemTime};

const FORMATS: [&str; 7] =
    ["karpenter", "zap", "kube-json", "klog", "logrus", "slog", "logrus-json"];

const CALLER: &str = " with caller";

fn rows(file: &str) -> impl Iterator<Item = &'static str> {
    let path = format!("{}/testdata/{file}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap().leak().lines()
}

fn table(file: &str) -> Vec<[&'static str; 3]> {
    rows(file).skip(1).map(|row| row.split('\t').collect::<Vec<_>>().try_into().unwrap()).collect()
}

/// Each has the lines of both files under `expect`.
fn vectors() -> impl Iterator<Item = &'static Json> {
    let parse = |row| serde_json::from_str::<Json>(row).unwrap();
    rows("vectors.jsonl").zip(rows("slog-logrus.jsonl")).map(move |(vector, more)| {
        let (mut vector, more) = (parse(vector), parse(more));
        assert_eq!(vector["id"], more["id"]);
        vector["expect"].as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        leak(vector)
    })
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn text(json: &Json) -> &str {
    json.as_str().unwrap()
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn time(json: &Json) -> SystemTime {
    text(json).parse::<jiff::Timestamp>().unwrap().try_into().unwrap()
}

/// The value of a vector's field.
struct Value(&'static Json);

impl LogValue for Value {
    fn log_value(&self, out: ValueWriter<'_>) {
        let json = &self.0["value"];
        match text(&self.0["type"]) {
            "str" => out.value(text(json)),
            "i64" => out.value(&json.as_i64()),
            "u64" => out.value(&json.as_u64()),
            "f64" => out.value(&text(json).parse::<f64>().unwrap()),
            "bool" => out.value(&json.as_bool()),
            "duration" => out.value(&json.as_u64().map(Duration::from_nanos)),
            "time" => out.value(&time(json)),
            "object_ref" => {
                out.value(&KRef::namespaced(text(&json["namespace"]), text(&json["name"])))
            }
            "list" => out.list(list(json).iter().map(text)),
            "object" => out.object(|object| {
                for field in list(json) {
                    object.field_keep_empty(text(&field["key"]), &Value(field));
                }
            }),
            other => panic!("unknown type {other}"),
        }
    }
}

/// Does what a derived emitter would.
fn emit(fields: &'static Json, out: &mut Walk<'_>) {
    let mut keys = std::collections::HashSet::new();
    for field in list(fields) {
        let key = text(&field["key"]);
        let is_word = key.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'-');
        let is_simple = is_word && keys.insert(key) && (1..28).contains(&key.len());
        let fragment = format!("{:32}", if is_simple { format!(",\"{key}\":") } else { "".into() });
        let def = FieldDef::new(0, key, fragment.as_bytes().try_into().unwrap(), || Shape::ANY);
        out.lazy(&def.keep_empty(), &Value(field));
    }
}

fn line(vector: &'static Json, format: &str) -> String {
    let caller = matches!(format, "karpenter" | "kube-json" | "klog") || format.ends_with(CALLER);
    let (format, pid) = (format.trim_end_matches(CALLER), vector["pid"].as_u64().unwrap() as u32);
    let around = Surroundings { caller, color: false, pid };
    let encoder = format.parse::<Format>().unwrap().encoder(around, DEFAULT_LIMIT).unwrap();
    let (mut draft, mut context) = (Draft::new(), encoder.context());

    emit(&vector["context"], &mut encoder.fields(&mut draft.state, Rank::ALL));
    encoder.extend_name(&mut context, vector["logger"].as_str().unwrap_or_default());
    encoder.extend(&mut context, &draft.state.pairs, None);

    encoder.inherit(&mut draft, &context, Rank::ALL);
    let out = &mut encoder.more_fields(&mut draft.state);
    emit(&vector["fields"], out);
    if let Some(error) = vector["error"].as_str() {
        out.text(&Slot::named("error").error(), error);
    }
    let caller = vector["caller"].as_str().and_then(|caller| caller.rsplit_once(':'));
    let header = Header {
        rank: Rank::of(text(&vector["level"]).parse().unwrap()),
        time: time(&vector["time"]),
        origin: Origin::Other {
            caller: caller.map(|(file, line)| Caller { file, line: line.parse().unwrap() }),
            message: text(&vector["message"]),
        },
        target: None,
    };
    encoder.finish(&mut draft, &header);
    let line = draft.line();
    str::from_utf8(line).unwrap().strip_suffix('\n').unwrap().to_owned()
}

#[test]
fn every_harmless_vector_matches_go() {
    let (hazards, mut checked) = (table("hazards.tsv"), 0);
    for (vector, format) in vectors().flat_map(|vector| FORMATS.map(|format| (vector, format))) {
        let id = text(&vector["id"]);
        if !hazards.iter().any(|row| row[..2] == [id, format]) {
            assert_eq!(line(vector, format), text(&vector["expect"][format]), "{id} in {format}");
            checked += 1;
            let with_caller = format.to_owned() + CALLER;
            if let Some(expected) = vector["expect"][&with_caller].as_str() {
                assert_eq!(line(vector, &with_caller), expected, "{id} in {with_caller}");
            }
        }
    }
    assert_eq!(checked + hazards.len(), 127 * FORMATS.len());
}

#[test]
fn every_hazard_has_its_safe_line() {
    let safe = table("safe.tsv");
    for [id, format, _] in table("hazards.tsv") {
        let vector = vectors().find(|vector| vector["id"] == id).unwrap();
        let line = line(vector, format);
        let expected = safe.iter().find(|row| row[..2] == [id, format]).map(|row| row[2]);
        assert_eq!(Some(line.as_str()), expected, "{id} in {format}");
        assert_ne!(line, text(&vector["expect"][format]), "{id} in {format}");
    }
}

#[test]
fn logrus_json_sorts_keys_as_they_were_before_escaping() {
    let keys = ["a\n", "a ", "a\"", "a<", "aZ", "a\\", "a\u{100}", "a\u{2028}"];
    let fields = keys.iter().rev().map(|key| json!({"key": key, "type": "bool", "value": true}));
    let mut vector = vectors().next().unwrap().clone();
    vector["fields"] = fields.collect();
    let line = line(leak(vector), "logrus-json");
    let sorted = r#"{"a\n":true,"a ":true,"a\"":true,"a\u003c":true,"aZ":true,"a\\":true,"aĀ":true,"a\u2028":true,"level""#;
    assert!(line.starts_with(sorted), "{line}");
}
