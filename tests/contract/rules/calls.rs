//! Inline calls, and levels that are chosen at run time.

use crate::rules;
use logevent::{Catalog, Format, Logger};

rule! {
    duplicate_removed: compatible "duplicate-removed",
    trips:
        { fn a() { info!(n = 1, "synced"); info!(n = 2, "synced"); } } =>
        { fn a() { info!(n = 1, "synced"); } },
    near []:
        { fn a(n: u8) { info!(n, "synced"); warn!("slow"); info!("took {n}"); } } =>
        { fn b() { warn!("slow"); } fn c(m: u8) { if m > 0 { info!(n = m, "synced"); } } }
}

rule! {
    key_inserted_in_one_of_two_calls: breaking "key-inserted",
    trips:
        { fn a() { info!(n = 1, "synced"); info!(n = 1, "synced"); } } =>
        { fn a() { info!(n = 1, "synced"); info!(zone = "a", n = 1, "synced"); } },
    near ["key-appended", "event-added"]:
        { fn a() { info!(n = 1, "synced"); info!("started"); } } =>
        { fn a() { info!("added"); info!(n = 1, zone = "a", "synced"); info!("started"); } }
}

rule! {
    message_of_a_call_changed: breaking "message-changed",
    trips:
        { fn a() { info!(n = 1, "synced"); info!("started"); } } =>
        { fn a() { info!(n = 1, "in sync"); info!("started"); } },
    near ["event-added"]:
        { fn a(n: u8) { info!("synced {n}"); } } =>
        { fn a(n: u8) { info!(n, "synced"); } }
}

rule! {
    call_no_longer_guarded: breaking "event-removed",
    trips: { fn a(n: u8) { info!(n, "synced"); } } => { fn a(n: u8) { info!(n, "synced {n}"); } },
    near []: { fn a() { info!(zone = "a", "m"); } } => { fn a(zone: u8) { info!(%zone, "m"); } }
}

rule! {
    target_of_a_call_changed: breaking "logger-name-changed",
    trips: { fn a() { info!("synced"); } } => { fn a() { info!(target: "audit", "synced"); } },
    near ["rust-name-changed", "event-added"]:
        { fn a() { info!(target: "audit", "synced"); } } =>
        { fn a() { info!("other"); } mod moved { fn a() { logevent::info!(target: "audit", "synced"); } } }
}

rule! {
    level_made_a_field: breaking "level-changed",
    trips:
        { #[derive(LogEvent)] #[log(level = "error")] struct Refused { code: u16 } } =>
        { #[derive(LogEvent)] struct Refused { #[log(severity)] level: Level, code: u16 } },
    near []:
        { #[derive(LogEvent)] struct Refused { #[log(severity)] level: Level, code: u16 } } =>
        { #[derive(LogEvent)] struct Refused { code: u16, #[log(severity)] how: Level } }
}

#[test]
fn a_calls_level_and_the_types_that_it_shows_are_held() {
    let releases = releases!(held:
        old { fn a(n: u8) { info!("a"); info!(n = 1, "b"); info!(n, "c"); } }
        new { fn a(n: u8) { warn!("a"); info!(n = 0.5, "b"); info!(%n, "c"); } }
    );
    let expected =
        ["level-changed", "type-changed", "type-changed", "type-conflict", "presence-changed"];
    assert_eq!(rules(&releases), expected);
}

#[test]
fn a_conflict_names_both_calls() {
    let (old, new) = releases!(conflict:
        old {}
        new { fn a() { info!(id = 7, "found"); info!(id = %7, "lost"); } }
    );
    assert_eq!(
        new.changes_since(&old)[0].summary(),
        r#"`id` is integer in app::{inline} "found" and string in app::{inline} "lost""#
    );
}

#[test]
fn a_call_that_moves_to_another_module_has_another_logger_name() {
    let releases = releases!(moved:
        old { fn a() { info!("synced"); } }
        new { mod inner { fn a() { logevent::info!("synced"); } } }
    );
    assert_eq!(rules(&releases), ["logger-name-changed", "rust-name-changed"]);
}

fn showing_targets((old, new): (Catalog, Catalog)) -> (Catalog, Catalog) {
    let builder = Logger::builder(Format::json()).show_targets(true);
    (old.logged_by(&builder), Catalog::from_json(&new.logged_by(&builder).to_json()).unwrap())
}

#[test]
fn a_call_becomes_a_type_with_no_break_if_targets_are_shown() {
    let releases = releases!(typed:
        old { fn a(zone: &str) { info!(%zone, "synced"); } }
        new { #[derive(LogEvent)] #[log(target = "app")] struct Synced { zone: String } }
    );
    assert_eq!(rules(&releases), ["logger-name-changed", "rust-name-changed"]);
    assert_eq!(rules(&showing_targets(releases)), ["rust-name-changed"]);
}

#[test]
fn a_target_that_is_shown_is_part_of_the_line() {
    let releases = releases!(renamed:
        old { #[derive(LogEvent)] #[log(message = "m")] struct A; }
        new { #[derive(LogEvent)] #[log(message = "m")] struct B; }
    );
    let hiding = releases.0.clone().logged_by(&Logger::builder(Format::json()));
    let showing = showing_targets(releases);
    assert_eq!(rules(&showing), ["logger-name-changed", "rust-name-changed"]);
    assert_eq!(rules(&(hiding, showing.0)), ["logger-name-changed"]);
}

#[test]
fn each_needs_version_2() {
    let (call, severity) = releases!(version:
        old { fn a() { info!("synced"); } }
        new { #[derive(LogEvent)] struct Refused { #[log(severity)] level: Level } }
    );
    for catalog in [&call, &severity] {
        assert!(catalog.to_json().contains(r#""format_version": 2"#));
    }
    let [event] = severity.events() else { panic!("{severity:?}") };
    assert_eq!((event.level(), event.verbosity(), event.fields()), (None, None, &[][..]));
    assert!(severity.to_markdown().contains("Level: chosen at run time."));
}

#[test]
fn a_call_whose_text_is_a_msg_field_is_listed_as_unguarded() {
    mod msg {
        fn calls() {
            logevent::info!(msg = "reconciling");
            logevent::info!(msg = "hello", "received");
        }
    }
    let module = concat!(module_path!(), "::msg::");
    let catalog = logevent::Catalog::current().filter(|it| it.path().starts_with(module));
    assert_eq!(Vec::from_iter(catalog.unguarded().iter().map(|it| it.message())), ["{msg}"]);
    assert_eq!(catalog.events().len(), 2);
}
