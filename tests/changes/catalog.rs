//! What the tools log is in the catalog.

use logevent::Catalog;

/// The keys of each event within this target.
fn keys(target: &str) -> Vec<String> {
    let catalog = Catalog::current();
    let events = catalog.events().iter().filter(|event| event.target().starts_with(target));
    events.map(|it| it.fields().iter().map(|it| it.key()).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn the_warning_and_the_summary_at_each_level_are_listed() {
    assert_eq!(keys("logevent::hot_loop"), ["key writes within rate paths"]);
    assert_eq!(keys("logevent::throttle"), ["key event suppressed"; 5]);
}
