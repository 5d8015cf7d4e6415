//! [`LogValue`](super::LogValue) for the types of the standard library, of other crates and of ours.

mod collections;
mod keyed;
mod kref;
mod other_crates;
mod scalars;
mod wrappers;

pub use keyed::Keyed;
pub use kref::KRef;
