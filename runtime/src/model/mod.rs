//! What an event and a value are, and the one walk over a record's fields.
//!
//! A derive writes a static [`Site`] and an emitter, which makes one typed call a field on
//! [`Fields`]. Behind those calls the [`walk`] decides what is written, and a [`walk::Syntax`]
//! spells it.

pub(crate) mod announce;
pub(crate) mod context;
pub(crate) mod dispatch;
#[doc(hidden)]
pub(crate) mod error_chain;
pub(crate) mod event;
#[doc(hidden)]
pub(crate) mod fields;
pub(crate) mod guarded;
#[doc(hidden)]
pub(crate) mod inline;
#[cfg(feature = "logger")]
pub(crate) mod loan;
pub(crate) mod pairs;
pub(crate) mod pool;
#[doc(hidden)]
mod rank;
pub(crate) mod recording;
#[cfg(feature = "serde")]
pub(crate) mod serde_view;
#[doc(hidden)]
pub(crate) mod site;
pub(crate) mod value;
pub(crate) mod walk;
pub(crate) mod with_fields;

pub use fields::{Fields, Lazy, Scalar};
pub use rank::Rank;
pub use site::{FieldDef, Site, Slot};
pub(crate) use value::shape::Kind;
