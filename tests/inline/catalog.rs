//! What the catalog knows of a call.

use logevent::catalog::WireType;
use logevent::{Catalog, Format, KRef, Logger, debug, error, info, testing, warn};
use logevent_tests::{isolated, json_lines};
use std::time::Duration;

const KEY: &str = "constant key";

fn calls<T: std::fmt::Debug>(generic: T) {
    let (n, zone) = (1, "a");
    info!(n, a = 1, b = -1.5, c = n > 0, d = "s", e = %n, f = ?generic, g = n as u64, "types");
    warn!(a = zone.to_string().len(), h = format!("{n}"), i = zone.to_string(), "{{types}}");
    debug!(pod = KRef::new(zone), took = Duration::from_secs(1), list = [1], "ours");
    info!(error = Duration::from_secs(1), "an error is text");
    error!(target: "audit", r#type.id = 1, "a b" = 1, { KEY } = 1, error = %zone, "keys");
    error!(a = 1, msg = 1, err = "e", a = 2, message = "by {field}");
    info!(concat!("con", "stant"));
    info!(zone, pod = zone);
}

const FIRST_LINE: u32 = line!() + 4;

#[expect(dead_code, reason = "the catalog has them all the same")]
fn never_run(node: &str, message: &str) {
    info!("drained {node}");
    info!(pods = 1, "{}", node);
    info!(%message);
    info!("never");
}

fn catalog() -> Catalog {
    Catalog::current().filter(|entry| entry.path() == concat!(module_path!(), "::{inline}"))
}

#[test]
fn each_call_has_its_message_its_level_and_its_keys_in_order() {
    let catalog = catalog();
    let summaries = catalog.events().iter().map(|event| {
        let fields = event.fields().iter().map(|it| format!("{}: {}", it.key(), it.wire_type()));
        let (level, message) = (event.level().unwrap(), event.message().unwrap());
        assert!(event.is_inline());
        format!("{} {level} {message:?} {}", event.target(), Vec::from_iter(fields).join(", "))
    });
    insta::assert_snapshot!(Vec::from_iter(summaries).join("\n"));
    assert_eq!(Catalog::from_json(&catalog.to_json()).unwrap(), catalog);

    let keys = catalog.events().iter().find(|it| it.target() == "audit").unwrap().fields();
    assert!(keys[3].is_error() && keys[3].wire_type() == &WireType::String);
}

#[test]
fn real_lines_fit_the_schema() {
    for format in [Format::json(), Format::zap(), Format::kube_json()] {
        let schema = serde_json::from_str(&catalog().to_json_schema(&format).unwrap()).unwrap();
        let validator = jsonschema::validator_for(&schema).unwrap();
        let text = testing::capture(Logger::builder(format).filter("debug"), || calls(()));
        let mut lines = json_lines(&text);
        assert_eq!(lines.len(), 8);
        lines.iter().for_each(|line| validator.validate(line).unwrap());
        lines[0]["g"] = "text".into();
        assert!(!validator.is_valid(&lines[0]));
    }
}

#[test]
fn a_call_that_hides_its_type_leaves_the_key_searchable_unless_it_is_an_object() {
    let mapping = catalog().to_index_mapping(&Format::json()).unwrap();
    let mapping: serde_json::Value = serde_json::from_str(&mapping).unwrap();
    assert_eq!(mapping["mappings"]["properties"]["a"]["type"], "long");
    assert_eq!(mapping["mappings"]["properties"]["list"]["enabled"], false);
    assert_eq!(mapping["mappings"]["properties"]["pod"]["enabled"], false);
}

#[test]
fn a_message_with_values_is_listed_with_its_place_and_is_not_in_the_file() {
    let catalog = catalog();
    let expected = ["drained {node}", "{}", "{message}"].into_iter().zip(FIRST_LINE..);
    let expected = expected.map(|(message, line)| format!("{}:{line}: {message:?}", file!()));
    assert_eq!(
        Vec::from_iter(catalog.unguarded().iter().map(ToString::to_string)),
        Vec::from_iter(expected)
    );
    assert!(
        catalog.to_markdown().contains(&format!("catalog.rs:{FIRST_LINE}`: `drained {{node}}`"))
    );
    assert!(!catalog.to_json().contains("drained") && !catalog.to_json().contains(".rs"));
    assert!(catalog.filter(|_| false).unguarded().is_empty());
}

#[test]
fn the_contract_test_lists_them_and_passes() {
    let stderr = isolated(|| {
        let file = tempfile::NamedTempFile::new().unwrap();
        let only_unguarded = catalog().filter(|it| it.message() == Some("drained {node}"));
        std::fs::write(&file, only_unguarded.to_json()).unwrap();
        only_unguarded.assert_contract(&file);
    });
    let place = format!("{}:{FIRST_LINE}: \"drained {{node}}\"", file!());
    assert_eq!(stderr, format!("not guarded, since its message has values in it: {place}\n"));
}
