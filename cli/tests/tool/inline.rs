//! `logevent check` on inline calls, and on events whose level a field chooses.

use crate::check::findings;
use crate::*;
use logevent::LogEvent;
use std::time::Duration;
use tracing::Level;

#[derive(LogEvent)]
struct Refused {
    #[log(severity)]
    level: Level,
    #[log(hex)]
    digest: [u8; 2],
    skew: jiff::SignedDuration,
}

fn calls() {
    let (node, error) = ("node-1", std::io::Error::other("refused"));
    logevent::warn!(node, pods = 12, %error, took = Duration::from_secs(2), "drain is slow");
    logevent::info!(target: "audit", user = "", spec.size = 2, ?node, "deleted");
    logevent::info!(node, "deleted");
    logevent::debug!(ratio = 0.5, gone = None::<u8>);
    logevent::error!(error = &error as &dyn std::error::Error, node, "failed");
}

fn contract() -> Saved {
    Saved::new(catalog_of(module_path!()).to_json())
}

#[test]
fn inline_calls_pass_in_every_format() {
    for (name, format) in formats() {
        let log = testing::capture(logger(format).name("app"), calls);
        let report = run(&["check", contract().path(), "--strict"], &log).out;
        assert!(
            report.contains("seen: 5 of 6") && report.contains("PASS: 5 of 5"),
            "{name}: {log}{report}"
        );
    }
}

#[test]
fn a_changed_call_is_found() {
    let log = logged(Format::json(), calls);
    for (from, to, finding) in [
        (r#""pods":12"#, r#""new":1,"pods":12"#, "key-inserted new"),
        (r#""pods":12"#, r#""pods":"12""#, "type-changed pods"),
        (r#""pods":12,"#, "", "key-missing pods"),
        ("WARN", "INFO", "level-changed"),
        (r#""audit""#, r#""no_audit""#, "logger-changed"),
    ] {
        assert_eq!(findings(&contract(), &log.replace(from, to), &[]), (1, vec![finding.into()]));
    }
}

fn refusals() {
    for level in [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG, Level::TRACE] {
        Refused { level, digest: [0x12, 0x34], skew: jiff::SignedDuration::from_millis(-1500) }
            .emit();
    }
}

#[test]
fn a_level_that_a_field_chooses_can_be_any() {
    for (name, format) in formats() {
        let log = logged(format, refusals);
        assert_eq!(findings(&contract(), &log, &["--strict"]), (0, vec![]), "{name}: {log}");
        let renamed = findings(&contract(), &log.replace("skew", "drift"), &[]);
        assert!(renamed.0 == 1 && renamed.1.contains(&"key-missing skew".into()), "{name}");
    }
}

#[test]
fn a_set_up_that_shows_targets_is_held_to_them() {
    let builder = |shows| logger(Format::json()).show_targets(shows);
    let contract = Saved::new(catalog_of(module_path!()).logged_by(&builder(true)).to_json());
    let found = |shows| findings(&contract, &testing::capture(builder(shows), refusals), &[]);
    assert_eq!([found(true), found(false)], [(0, vec![]), (1, vec!["logger-changed".into()])]);
}
