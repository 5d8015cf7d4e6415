//! A contract that was stored with an earlier `logevent-kube` still passes.

use logevent::Catalog;
use logevent_kube as _;
use serde_json::{Value, json};

#[test]
fn with_a_reconcile_s_last_lines_once_for_each_level() {
    let current = Catalog::current();
    let mut stored: Value = serde_json::from_str(&current.to_json()).unwrap();
    let events = stored["events"].as_array_mut().unwrap();
    for (name, usual) in [("Reconciled", "Debug"), ("ReconcilerError", "Error")] {
        let path = format!("logevent_kube::events::{name}");
        let mut event = events.remove(events.iter().position(|it| it["path"] == path).unwrap());
        assert_eq!(event.as_object_mut().unwrap().remove("severity"), Some(json!(true)));
        for level in ["Trace", "Debug", "Info", "Warn", "Error"] {
            event["level"] = json!(level.to_lowercase());
            event["path"] =
                json!(if level == usual { path.clone() } else { format!("{path}At::{level}") });
            events.push(event.clone());
        }
    }
    let stored = Catalog::from_json(&stored.to_string()).unwrap();
    assert_eq!(stored.events().len(), current.events().len() + 8);
    assert_eq!(current.changes_since(&stored).len(), 0);
}
