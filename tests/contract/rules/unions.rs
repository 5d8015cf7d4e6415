//! Changes to an enum with data.

use crate::rules;
use logevent::Catalog;

#[test]
fn variants_may_be_added_anywhere_and_reordered() {
    let releases = releases!(added:
        old {
            #[derive(LogValue)] enum Phase { Ready, Failed { why: String }, Waiting(Duration) }
            #[derive(LogEvent)] struct Entered { #[log(flatten)] phase: Phase, n: u8 }
            #[derive(LogContext)] struct In { phase: Phase }
        }
        new {
            #[derive(LogValue)]
            enum Phase { Scaling(u8), Waiting(Duration), Ready, Failed { why: String } }
            #[derive(LogEvent)] struct Entered { #[log(flatten)] phase: Phase, n: u8 }
            #[derive(LogContext)] struct In { phase: Phase }
        }
    );
    assert_eq!(rules(&releases), ["enum-value-added", "key-appended"].repeat(2));
}

#[test]
fn the_data_of_a_variant_is_guarded_as_any_key_is() {
    let (old, new) = releases!(changed:
        old {
            #[derive(LogValue)] enum Phase { Ready, Failed { why: String }, Waiting(Duration) }
            #[derive(LogEvent)] struct Entered { #[log(flatten)] phase: Phase, n: u8 }
        }
        new {
            #[derive(LogValue)] enum Phase { Ready(bool), Failed { cause: String }, Waiting(u64) }
            #[derive(LogEvent)] struct Entered { #[log(flatten)] phase: Phase, n: u8 }
        }
    );
    let changes = new.changes_since(&old);
    assert_eq!(
        Vec::from_iter(changes.iter().map(|it| (it.rule(), it.key().unwrap()))),
        [("key-renamed", "failed.why"), ("type-changed", "waiting"), ("key-inserted", "ready")]
    );
}

#[test]
fn only_an_enum_with_data_needs_version_3_and_the_exports_have_each_variant() {
    let (plain, union) = releases!(stored:
        old {
            #[derive(LogValue)] enum Phase { Ready }
            #[derive(LogEvent)] struct Entered { phase: Phase }
        }
        new {
            #[derive(LogValue)]
            enum Phase { Ready, /** It gave up. */ Failed { why: String }, Not(Box<Phase>) }
            #[derive(LogEvent)] struct Entered { phase: Phase }
        }
    );
    assert!(plain.to_json().contains("\"format_version\": 1"));
    assert!(union.to_json().contains("\"format_version\": 3"));
    let relabelled = union.to_json().replace("\"format_version\": 3", "\"format_version\": 2");
    assert!(Catalog::from_json(&relabelled).is_err());
    assert!(
        union.to_markdown().contains("| `phase.failed` | object | for its variant | It gave up. |")
    );

    let parsed = |text: Result<String, _>| -> serde_json::Value {
        serde_json::from_str(&text.map_err(|it: logevent::catalog::Error| it).unwrap()).unwrap()
    };
    let format = logevent::Format::json().time_layout(logevent::TimeLayout::EpochNanos);
    let mapping = parsed(union.to_index_mapping(&format));
    let phase = &mapping["mappings"]["properties"]["phase"]["properties"];
    assert_eq!(phase["type"]["type"], "keyword");
    assert_eq!(phase["failed"]["properties"]["why"]["type"], "keyword");

    let schema = jsonschema::validator_for(&parsed(union.to_json_schema(&format))).unwrap();
    let is_valid = |phase: &str| {
        let line = format!(r#"{{"level":"INFO","time":1,"message":"entered","phase":{phase}}}"#);
        schema.is_valid(&serde_json::from_str(&line).unwrap())
    };
    assert!(is_valid(r#"{"type":"Not","not":{"type":"Failed","failed":{"why":"quota"}}}"#));
    assert!(!is_valid(r#"{"type":"Not","not":{"type":"Failed","failed":{"why":1}}}"#));
    assert!(!is_valid(r#"{"type":"Gone"}"#) && !is_valid("{}"));
}
