//! What an event and a value are, and the one walk over a record's fields.

pub(crate) mod context;
pub(crate) mod dispatch;
pub(crate) mod event;
pub(crate) mod guarded;
pub(crate) mod pool;
#[doc(hidden)]
pub(crate) mod rank;
#[cfg(feature = "serde")]
pub(crate) mod serde_view;
#[doc(hidden)]
pub(crate) mod site;
pub(crate) mod tape;
pub(crate) mod value;
pub(crate) mod with_fields;

pub(crate) use rank::Rank;
pub(crate) use site::{FieldDef, Site};
pub(crate) use value::shape::Kind;
