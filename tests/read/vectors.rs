//! The lines that the Go loggers wrote are read as what they were given.

use crate::*;
use logevent::__private::tool;
use logevent::KRef;
use logevent::read::{Kind, Value};
use serde_json::Value as Json;
use std::time::Duration;

const VECTORS: &str = include_str!("../../runtime/testdata/vectors.jsonl");
const HAZARDS: &str = include_str!("../../runtime/testdata/hazards.tsv");

#[track_caller]
fn assert_value(found: Value<'_>, field: &Json, line: &Line) {
    let (value, text) = (&field["value"], field["value"].as_str().unwrap_or_default());
    // klog's blocks lose a final newline, and logrus' lists and maps the borders of their strings.
    let is_lossy = |format| line.format() == format;
    match field["type"].as_str().unwrap() {
        "str" if is_lossy("klog") => {
            assert_eq!(found.text().trim_end_matches('\n'), text.trim_end_matches('\n'));
        }
        "str" => assert_eq!(found.read::<&str>().unwrap(), text),
        "i64" | "u64" => {
            assert_eq!(found.read::<i128>().ok(), value.as_number().unwrap().as_i128())
        }
        "f64" => assert_eq!(
            found.read::<f64>().unwrap().to_bits(),
            text.parse::<f64>().unwrap().to_bits()
        ),
        "bool" => assert_eq!(found.read::<bool>().ok(), value.as_bool()),
        "duration" => {
            let (found, nanos) = (found.read::<Duration>().unwrap(), value.as_u64().unwrap());
            // zap's seconds are a float.
            let slack = if is_lossy("zap") { nanos >> 51 } else { 0 };
            assert!(found.as_nanos().abs_diff(nanos.into()) <= slack.into(), "{line:?}");
        }
        "time" => {
            let lost = time(text).duration_since(found.read().unwrap()).unwrap();
            assert!(lost < Duration::from_secs(1), "{line:?}");
        }
        "object_ref" => {
            let [namespace, name] =
                ["namespace", "name"].map(|key| value[key].as_str().unwrap_or(""));
            assert_eq!(found.read::<KRef<'_>>().unwrap(), KRef::namespaced(namespace, name));
        }
        "list" if is_lossy("logrus") => {
            assert_eq!(found.read::<&str>().unwrap().chars().next(), Some('['))
        }
        "list" => assert_eq!(Json::from(found.read::<Vec<String>>().unwrap()), *value),
        "object" if is_lossy("logrus") => assert_eq!(found.kind(), Kind::Object, "{line:?}"),
        "object" => {
            for field in value.as_array().unwrap() {
                assert_value(found.get(field["key"].as_str().unwrap()).unwrap(), field, line);
            }
        }
        other => panic!("the type {other} is new"),
    }
}

#[test]
fn gos_own_lines() {
    let mut count = 0;
    for vector in logevent_tests::json_lines(VECTORS) {
        for (format, text) in vector["expect"].as_object().unwrap() {
            let id = vector["id"].as_str().unwrap();
            if HAZARDS.lines().any(|hazard| hazard.starts_with(&format!("{id}\t{format}\t"))) {
                continue;
            }
            let line = parsed(text.as_str().unwrap());
            assert_eq!(
                (line.format(), line.message()),
                (&**format, vector["message"].as_str().unwrap())
            );
            assert!(tool::could_be_at(&line, vector["level"].as_str().unwrap().parse().unwrap()));
            assert_eq!(line.logger(), vector["logger"].as_str());

            let fields = ["context", "fields"].map(|part| vector[part].as_array().unwrap().clone());
            let last_uses: std::collections::BTreeMap<_, _> =
                fields.iter().flatten().map(|it| (it["key"].as_str().unwrap(), it)).collect();
            for (key, field) in last_uses {
                assert_value(
                    line.get(key).unwrap_or_else(|| panic!("no {key} in {line:?}")),
                    field,
                    &line,
                );
            }
            count += 1;
        }
    }
    assert!(count > 500, "{count}");
}
