//! A user with every lint on and nothing in scope. It passes by compiling, and by passing clippy.

#![forbid(unsafe_code)]
#![deny(warnings, future_incompatible, rust_2018_idioms, unused, let_underscore_drop)]
#![deny(missing_docs, trivial_casts, trivial_numeric_casts, unreachable_pub)]
#![deny(single_use_lifetimes, unused_lifetimes, unused_qualifications, unused_results)]
#![deny(clippy::all, clippy::pedantic, clippy::nursery)]
#![deny(clippy::allow_attributes, clippy::allow_attributes_without_reason)]
#![deny(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

pub mod counted;
pub mod deprecated;
pub mod every_option;
pub mod hygiene;
pub mod inline;
pub mod reexported;
pub mod shapes;
