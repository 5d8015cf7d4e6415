//! Fails unless the catalog has the unused events of this crate and of another.

#![deny(warnings)]
#![forbid(unsafe_code)]

use fixture_library as _;

/// Never emitted.
#[derive(logevent::LogEvent)]
pub struct Unused;

fn main() {
    let catalog = logevent::Catalog::current().filter(|entry| !entry.is_builtin());
    let entries = catalog.events().iter().chain(catalog.contexts());
    assert_eq!(
        entries.map(|entry| entry.path()).collect::<Vec<_>>(),
        [
            "consumer::Unused",
            "fixture_library::LeaseExpired",
            "fixture_library::private::Election::Lost",
            "fixture_library::private::Election::Won",
            "fixture_library::Renewal",
        ]
    );
}
