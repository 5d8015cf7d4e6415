//! The index mapping as text. `opensearch` tries it on a server.

use crate::{awkward, sample};
use logevent::{Catalog, Format, Logger, TimeLayout};
use serde_json::{Value, json};

fn mapping(catalog: &Catalog, format: &Format) -> Value {
    serde_json::from_str(&catalog.to_index_mapping(format).unwrap()).unwrap()
}

/// The type of each of the `keys`, with its date format if it has one.
fn types(catalog: &Catalog, format: &Format, keys: &str) -> String {
    let mapping = mapping(catalog, format);
    let type_of = |key| {
        let parts = str::split(key, '.');
        let field = parts.fold(&mapping["mappings"], |field, part| &field["properties"][part]);
        let name = field["format"].as_str().or(field["type"].as_str()).unwrap_or("none");
        if field["enabled"] == false { "unparsed" } else { name }
    };
    keys.split(' ').map(type_of).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_wire_type_has_its_field_type() {
    let types = |keys| types(&sample::catalog(), &Format::json(), keys);
    assert_eq!(types("level message error truncated"), "keyword text text boolean");
    assert_eq!(types("zone capacity-type token"), "keyword keyword keyword");
    assert_eq!(types("cores price spot attempt"), "long double boolean long");
    assert_eq!(types("node node.name spec.revision"), "object keyword long");
    assert_eq!(types("deadlines request result spec.fallbacks"), ["unparsed"; 4].join(" "));
    assert_eq!(types("object controller"), "none none");
}

#[test]
fn durations_times_and_the_header_follow_the_format() {
    let types = |format, keys| types(&sample::catalog(), &format, keys);
    assert_eq!(types(Format::json(), "took waits spec.grace"), "keyword keyword keyword");
    assert_eq!(types(Format::zap(), "took waits spec.grace"), "double double long");
    assert_eq!(types(Format::zap(), "ts msg fields.msg"), "strict_date_optional_time text long");
    assert_eq!(
        types(Format::kube_json(), "ts at v err level"),
        "epoch_millis epoch_millis long text none"
    );
    let renamed = Format::json().level_key("log.level").time_layout(TimeLayout::EpochNanos);
    assert_eq!(types(renamed, "log.level time"), "keyword long");
}

#[test]
fn a_key_with_two_types_gets_one_that_takes_both() {
    let types = |keys| types(&awkward::catalog(), &Format::zap(), keys);
    assert_eq!(types("weight pods ports node.zone"), "double keyword long keyword");
    assert_eq!(types("backends.name otherBackends"), "keyword long");
    assert_eq!(types("location event pod caller"), ["unparsed"; 4].join(" "));
    assert_eq!(types("peers"), "object");
}

#[test]
fn the_built_in_lines_are_always_mapped() {
    assert_eq!(types(&Catalog::default(), &Format::zap(), "thread suppressed"), "keyword long");
}

#[test]
fn the_keys_that_the_logger_appends_are_searchable() {
    let keys = "span trace_id span_id held";
    assert_eq!(types(&Catalog::default(), &Format::zap(), keys), "keyword keyword keyword boolean");

    let (_, own) = releases!(own_span:
        old {}
        new { #[derive(LogEvent)] struct Measured { span: u8 } }
    );
    assert_eq!(types(&own, &Format::zap(), "span"), "long");
    let naming = own.logged_by(&Logger::builder(Format::zap()).span_names(true));
    assert_eq!(types(&naming, &Format::zap(), "span"), "keyword");
}

#[test]
fn the_limit_on_fields_grows_with_the_program() {
    let field = |n| json!({ "key": format!("k{n}"), "type": "integer", "present": "always" });
    let context = json!({ "path": "app::Wide", "fields": Value::from_iter((0..1500).map(field)) });
    let file = json!({ "format_version": 1, "events": [], "contexts": [context] });
    let mapping = mapping(&Catalog::from_json(&file.to_string()).unwrap(), &Format::json());
    assert!(mapping["settings"]["index.mapping.total_fields.limit"].as_u64().unwrap() > 1600);
}

#[test]
fn a_text_format_has_no_mapping() {
    assert_eq!(
        sample::catalog().to_index_mapping(&Format::klog()).unwrap_err().to_string(),
        "an index mapping needs a JSON format, such as json or zap"
    );
}
