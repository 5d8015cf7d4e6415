//! The library's own events, which stored contracts know by path.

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

pub(super) fn is_builtin(path: &str) -> bool {
    matches!(path.split_once("::"), Some(("logevent" | "logevent_kube", _)))
}

/// The path under which a contract has `site`.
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
