//! The catalog, its exports and the contract test.
//!
//! Every type in this program is in one catalog, so each test takes those of its own module.

#![expect(dead_code, reason = "most types here are only ever described")]

use fixture_library as _;
use logevent::Catalog;

/// Two releases of a program, as the catalogs `(old, new)`.
macro_rules! releases {
    ($name:ident: old { $($old:item)* } new { $($new:item)* }) => {{
        #[allow(unused_imports)]
        mod $name {
            pub mod old { use crate::prelude::*; $($old)* }
            pub mod new { use crate::prelude::*; $($new)* }
        }
        let module = concat!(module_path!(), "::", stringify!($name));
        (crate::catalog_of(&format!("{module}::old")), crate::catalog_of(&format!("{module}::new")))
    }};
}

mod awkward;
mod catalog;
mod check;
mod file;
mod manual;
mod mapping;
mod markdown;
mod opensearch;
mod pairing;
mod properties;
mod rules;
mod sample;
mod scale;
mod schema;

mod prelude {
    pub use logevent::{KRef, Keyed, LogContext, LogEvent, LogValue, info, warn};
    pub use std::collections::BTreeMap;
    pub use std::time::{Duration, SystemTime};
    pub use tracing::Level;
}

/// The types of one module, as if that were a crate called `app`.
fn catalog_of(module: &str) -> Catalog {
    let prefix = format!("{module}::");
    let catalog = Catalog::current().filter(|entry| entry.path().starts_with(&prefix));
    Catalog::from_json(&catalog.to_json().replace(module, "app")).unwrap()
}

/// The rules that the step from the first catalog to the second trips.
fn rules((old, new): &(Catalog, Catalog)) -> Vec<&'static str> {
    new.changes_since(old).iter().map(|change| change.rule()).collect()
}
