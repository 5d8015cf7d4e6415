//! The paths at which two versions of an object differ.

use kube::Resource;
use kube::core::DeserializeGuard;
use logevent::Diff;
use serde::Serialize;

/// The API server changes these on every write, so they explain no loop.
const BOOKKEEPING: [&str; 3] =
    ["metadata.resourceVersion", "metadata.generation", "metadata.managedFields"];

pub(crate) type ChangedPaths<K> = fn(&K, &K) -> Vec<String>;

/// A type that is `Serialize`, or a `DeserializeGuard` of one, which is not.
///
/// `Marker` only keeps those two implementations apart, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` must implement `Serialize` to be reconciled",
    note = "a warning about a hot loop names the paths that keep changing"
)]
pub trait Comparable<Marker> {
    fn changed_paths(&self, new: &Self) -> Vec<String>;
}

pub enum Plain {}
pub enum Guarded {}

impl<K: Serialize> Comparable<Plain> for K {
    fn changed_paths(&self, new: &Self) -> Vec<String> {
        let diff = BOOKKEEPING.into_iter().fold(Diff::new(self, new), Diff::ignore);
        diff.paths().map(any_index).collect()
    }
}

impl<K: Resource + Serialize> Comparable<Guarded> for DeserializeGuard<K> {
    fn changed_paths(&self, new: &Self) -> Vec<String> {
        match (&self.0, &new.0) {
            (Ok(old), Ok(new)) => old.changed_paths(new),
            _ => Vec::new(),
        }
    }
}

/// Turns `history[12].time` into `history[*].time`, so that a growing list counts as one path.
fn any_index(path: &str) -> String {
    let mut pieces = path.split('[');
    let mut general = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        general.push('[');
        match piece.trim_start_matches(|c: char| c.is_ascii_digit()) {
            rest if rest.starts_with(']') && rest != piece => general.extend(["*", rest]),
            _ => general.push_str(piece),
        }
    }
    general
}

/// Turns `data.run-7` into `data.*`, and `runs[name=7]` into `runs[*]`.
pub(crate) fn any_last_key(path: &str) -> Option<String> {
    let (separator, any) = match path.as_bytes() {
        [.., b'"', b']'] => ("[\"", ".*"),
        [.., b']'] => ("[", "[*]"),
        _ => (".", ".*"),
    };
    Some(path.rsplit_once(separator)?.0.to_owned() + any)
}
