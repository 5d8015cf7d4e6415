//! Changes to an event's metrics and to the reason of its Kubernetes Event.

use logevent::Catalog;

rule! {
    counter_added: compatible "counter-added",
    trips:
        { #[derive(LogEvent)] struct Up { zone: u8 } } =>
        { #[derive(LogEvent)] #[log(counter = "ups")] struct Up { #[log(label)] zone: u8 } },
    near []:
        { #[derive(LogEvent)] #[log(counter = "ups")] struct Up {} } =>
        { #[derive(LogEvent)] #[log(counter = "ups")] struct Up {} }
}

rule! {
    counter_removed: breaking "counter-removed",
    trips:
        { #[derive(LogEvent)] #[log(counter = "ups")] struct Up {} } =>
        { #[derive(LogEvent)] struct Up {} },
    near ["counter-added"]:
        { #[derive(LogEvent)] struct Up {} } =>
        { #[derive(LogEvent)] #[log(counter = "ups")] struct Up {} }
}

rule! {
    counter_renamed: breaking "counter-renamed",
    trips:
        { #[derive(LogEvent)] #[log(counter = "ups")] struct Up { #[log(label)] zone: u8 } } =>
        { #[derive(LogEvent)] #[log(counter = "starts")] struct Up { #[log(label)] zone: u8 } },
    near ["key-appended"]:
        { #[derive(LogEvent)] #[log(counter = "ups")] struct Up {} } =>
        { #[derive(LogEvent)] #[log(counter = "ups")] struct Up { zone: u8 } }
}

rule! {
    labels_changed: breaking "labels-changed",
    trips:
        { #[derive(LogEvent)] #[log(counter = "ups")] struct Up { zone: u8 } } =>
        { #[derive(LogEvent)] #[log(counter = "ups")] struct Up { #[log(label)] zone: u8 } },
    near ["key-appended"]:
        { #[derive(LogEvent)] #[log(counter = "ups")] struct Up { #[log(label)] zone: u8 } } =>
        { #[derive(LogEvent)] #[log(counter = "ups")] struct Up { #[log(label)] zone: u8, n: u8 } }
}

rule! {
    reason_added: compatible "reason-added",
    trips:
        { #[derive(LogEvent)] struct Up {} } =>
        { #[derive(LogEvent)] #[log(reason = "Up")] struct Up {} },
    near []:
        { #[derive(LogEvent)] #[log(reason = "Up")] struct Up {} } =>
        { #[derive(LogEvent)] #[log(reason = "Up")] struct Up {} }
}

rule! {
    reason_changed: breaking "reason-changed",
    trips:
        { #[derive(LogEvent)] #[log(reason = "Up")] struct Up {} } =>
        { #[derive(LogEvent)] #[log(reason = "Ready")] struct Up {} },
    near ["reason-added"]:
        { #[derive(LogEvent)] struct Up {} } =>
        { #[derive(LogEvent)] #[log(reason = "Up")] struct Up {} }
}

#[test]
fn a_reason_that_a_field_chooses_is_guarded_too() {
    let (old, new) = releases!(chosen:
        old { #[derive(LogEvent)] #[log(reason = "Up")] struct Up { #[log(reason)] why: String } }
        new { #[derive(LogEvent)] #[log(reason = "Up")] struct Up { why: String } }
    );
    let read = Catalog::from_json(&old.to_json()).unwrap();
    assert_eq!(read.events()[0].reason(), Some("{why} or Up"));
    assert_eq!(crate::rules(&(read, new)), ["reason-changed"]);
}

#[test]
fn they_are_in_the_file_and_on_the_page_and_a_label_goes_with_its_key() {
    let (old, new) = releases!(stated:
        old {
            #[derive(LogEvent)] #[log(counter = "ups", reason = "Up", rename_all = "kebab-case")]
            struct Up { #[log(label)] node_zone: u8 }
        }
        new {
            #[derive(LogEvent)] #[log(counter = "ups")]
            struct Up { #[log(label)] zone: u8 }
        }
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("contract.json"), old.to_json()).unwrap();
    let read = Catalog::read(folder.path().join("contract.json")).unwrap();
    assert!(old.to_json().contains("\"format_version\": 2") && read == old);

    let entry = &read.events()[0];
    assert_eq!((entry.counter(), entry.reason()), (Some("ups"), Some("Up")));
    assert_eq!(entry.labels(), ["node_zone"]);
    assert!(read.to_markdown().contains("Counter: `ups{node_zone}`."));
    assert_eq!(crate::rules(&(read, new)), ["labels-changed", "reason-changed", "key-renamed"]);
}

rule! {
    metric_added: compatible "metric-added",
    trips:
        { #[derive(LogEvent)] struct Up { n: u8 } } =>
        { #[derive(LogEvent)] struct Up { #[log(histogram = "pods")] n: u8 } },
    near ["counter-added"]:
        { #[derive(LogEvent)] struct Up {} } =>
        { #[derive(LogEvent)] #[log(counter = "pods")] struct Up {} }
}

rule! {
    metric_removed: breaking "metric-removed",
    trips:
        { #[derive(LogEvent)] struct Up { #[log(gauge = "pods")] n: u8 } } =>
        { #[derive(LogEvent)] struct Up { n: u8 } },
    near ["metric-added"]:
        { #[derive(LogEvent)] struct Up { n: u8 } } =>
        { #[derive(LogEvent)] struct Up { #[log(gauge = "pods")] n: u8 } }
}

rule! {
    metric_renamed: breaking "metric-renamed",
    trips:
        { #[derive(LogEvent)] struct Up { #[log(histogram = "pods")] n: u8 } } =>
        { #[derive(LogEvent)] struct Up { #[log(histogram = "size")] n: u8 } },
    near ["metric-added"]:
        { #[derive(LogEvent)] struct Up { m: u8, #[log(histogram = "pods")] n: u8 } } =>
        {
            #[derive(LogEvent)]
            struct Up { #[log(histogram = "nodes")] m: u8, #[log(histogram = "pods")] n: u8 }
        }
}

rule! {
    metric_kind_changed: breaking "metric-kind-changed",
    trips:
        { #[derive(LogEvent)] struct Up { #[log(histogram = "pods")] n: u8 } } =>
        { #[derive(LogEvent)] struct Up { #[log(gauge = "pods")] n: u8 } },
    near []:
        { #[derive(LogEvent)] struct Up { #[log(gauge = "pods")] n: u8 } } =>
        { #[derive(LogEvent)] struct Up { #[log(gauge = "pods")] n: u64 } }
}

rule! {
    labels_of_a_gauge_changed: breaking "labels-changed",
    trips:
        { #[derive(LogEvent)] struct Up { zone: u8, #[log(gauge = "pods")] n: u8 } } =>
        { #[derive(LogEvent)] struct Up { #[log(label)] zone: u8, #[log(gauge = "pods")] n: u8 } },
    near ["key-appended"]:
        { #[derive(LogEvent)] struct Up { #[log(gauge = "pods")] n: u8 } } =>
        { #[derive(LogEvent)] struct Up { #[log(gauge = "pods")] n: u8, zone: u8 } }
}

#[test]
fn one_name_has_one_kind_and_one_set_of_labels_unless_the_contract_has_more() {
    let (agreeing, at_odds) = releases!(conflict:
        old {
            #[derive(LogEvent)] #[log(counter = "ups")]
            enum Up { A { #[log(label)] x: u8, #[log(label)] y: u8 }, B { #[log(label)] y: u8, #[log(label)] x: u8 } }
        }
        new {
            #[derive(LogEvent)] #[log(counter = "ups")]
            enum Up { A { #[log(label)] x: u8, #[log(label)] y: u8 }, B { #[log(label)] y: u8, #[log(label)] x: u8 } }
            #[derive(LogEvent)] #[log(counter = "ups")] struct Fewer { #[log(label)] x: u8 }
            #[derive(LogEvent)]
            struct Level { #[log(label)] x: u8, #[log(label)] y: u8, #[log(gauge = "ups")] n: u8 }
        }
    );
    let conflicts = |old: &Catalog, new: &Catalog| {
        let changes =
            new.changes_since(old).into_iter().filter(|it| it.rule() == "metric-conflict");
        Vec::from_iter(changes.map(|it| it.summary().to_owned()))
    };
    assert_eq!(conflicts(&Catalog::default(), &agreeing), [""; 0]);
    assert_eq!(conflicts(&Catalog::default(), &at_odds).len(), 2);
    assert_eq!(conflicts(&at_odds, &at_odds), [""; 0]);
    let start = "`ups` is the counter ups{x, y} in app::Up::A and the";
    assert_eq!(
        conflicts(&agreeing, &at_odds),
        [
            format!("{start} counter ups{{x}} in app::Fewer"),
            format!("{start} gauge ups{{x, y}} in app::Level")
        ]
    );
    assert!(at_odds.to_json().contains("\"format_version\": 3"));
    assert!(at_odds.to_markdown().contains("Gauge: `ups{x, y}`."));
    assert_eq!(Vec::from_iter(at_odds.events()[1].gauges()), ["ups"]);
}
