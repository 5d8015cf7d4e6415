//! Changes to an event's counter and to the reason of its Kubernetes Event.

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
