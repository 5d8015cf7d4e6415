//! Two thin adapters from `tracing` to the pipeline: alone, and as a layer.

pub(crate) mod interest;
pub(crate) mod layer;
mod standalone;

pub(crate) use standalone::Standalone;
