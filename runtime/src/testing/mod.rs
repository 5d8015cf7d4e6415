//! Helps to test what a program logs: [`record`] gives its events, and [`capture`] its text.

mod capture;
mod emitted;
mod record;

pub use capture::{TestWriter, capture, capture_async};
pub use record::{Log, record, record_async};
