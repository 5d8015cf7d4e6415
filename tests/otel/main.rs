//! Beside OpenTelemetry, and into it.

mod records;
mod traces;
