//! Two thin adapters from `tracing` to the pipeline: alone, and as a layer.

#[cfg(feature = "controller")]
pub(crate) mod attached;
pub(crate) mod interest;
pub(crate) mod layer;
#[cfg(feature = "log")]
pub(crate) mod log_bridge;
mod lookup;
mod others;
mod span_keys;
mod span_level;
mod standalone;
mod wanted;

pub use span_level::set_span_level;
pub(crate) use standalone::Standalone;
