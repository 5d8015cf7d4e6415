//! The library's own events, which stored contracts know by path.

use super::Catalog;
use crate::event::Site;

/// Each event, and the module that contracts have it in. Its file is free to move.
const MODULES: [(&str, &str); 9] = [
    ("DirectiveMissed", "warnings"),
    ("DirectivesSkipped", "warnings"),
    ("HeldLinesDropped", "warnings"),
    ("HotLoopDetected", "controller::hot_loop"),
    ("LinesDropped", "logger::compose"),
    ("LogBridgeTaken", "logger::install"),
    ("Panicked", "logger::panic"),
    ("Suppressed", "controller::throttle"),
    ("TooManyLabelSets", "counter"),
];

#[inline]
pub(super) fn is_builtin(path: &str) -> bool {
    matches!(path.split_once("::"), Some(("logevent" | "logevent_kube", _)))
}

/// The path under which a contract has `site`.
#[inline]
pub(super) fn stored_path(site: &Site) -> String {
    if !site.path.starts_with("logevent::") {
        return site.path.to_owned();
    }
    let name = site.metadata.name();
    match MODULES.iter().find(|(event, _)| name.split("::").next() == Some(event)) {
        Some((_, module)) => format!("logevent::{module}::{name}"),
        None => format!("logevent::{name}"),
    }
}

/// `logevent-kube`'s events whose level the program chooses. Older contracts have each of them five
/// times: at its usual level, and at the others as the variants of an enum.
const AT_ANY_LEVEL: [&str; 2] =
    ["logevent_kube::events::Reconciled", "logevent_kube::events::ReconcilerError"];

/// `catalog` with each of those as the one event with `severity` that writes the same lines.
#[inline]
pub(super) fn with_levels_joined(catalog: &Catalog) -> Catalog {
    let mut catalog = catalog.clone();
    let is_copy =
        |path: &str| path.split_once("At::").is_some_and(|it| AT_ANY_LEVEL.contains(&it.0));
    catalog.events.retain(|event| !is_copy(&event.path));
    for event in catalog.events.iter_mut().filter(|it| AT_ANY_LEVEL.contains(&&*it.path)) {
        (event.level, event.severity) = (None, true);
    }
    catalog
}
