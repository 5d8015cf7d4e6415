//! Events and contexts, and how they are handed to `tracing`.

pub(crate) mod announce;
pub(crate) mod context;
#[doc(hidden)]
pub(crate) mod dispatch;
pub(crate) mod emit;
#[doc(hidden)]
pub(crate) mod inline;
#[cfg(feature = "logger")]
pub(crate) mod loan;
pub(crate) mod loggers;
pub(crate) mod pending;
#[cfg(feature = "serde")]
pub(crate) mod serde_view;
#[doc(hidden)]
pub(crate) mod site;

pub use site::Site;
