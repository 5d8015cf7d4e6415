//! Events and contexts, and how they are handed to `tracing`.

pub(crate) mod announce;
pub(crate) mod context;
pub(crate) mod dispatch;
pub(crate) mod emit;
#[doc(hidden)]
pub(crate) mod inline;
#[cfg(feature = "logger")]
pub(crate) mod loan;
#[cfg(feature = "serde")]
pub(crate) mod serde_view;
#[doc(hidden)]
pub(crate) mod site;

pub use site::Site;
