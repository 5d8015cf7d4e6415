//! Two thin adapters from `tracing` to the pipeline: alone, and as a layer.

pub(crate) mod interest;
pub(crate) mod layer;
mod span_level;
mod standalone;

pub use span_level::set_span_level;
pub(crate) use standalone::Standalone;
