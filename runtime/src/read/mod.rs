//! Reads log lines back, whether this crate or another logger wrote them.
//!
//! | To | Use |
//! |---|---|
//! | Take one line apart | [`Line::parse`] |
//! | Get the event that wrote it | [`FromLine`](macro@FromLine) |
//! | Go through a file, or the output of `kubectl logs` | [`Reader`] |
//!
//! ```
//! use logevent::read::Reader;
//! use std::time::Duration;
//!
//! let log = r#"I0307 09:05:02.123456       1 sync.rs:73] "Synced" pod="shop/web-0" took="1.5s""#;
//! for record in Reader::new(log.as_bytes()) {
//!     let record = record?;
//!     let Some(line) = record.line() else { continue };
//!     assert_eq!((line.format(), line.message()), ("klog", "Synced"));
//!     assert_eq!(line.get("took").unwrap().read::<Duration>()?, Duration::from_millis(1500));
//! }
//! # Ok::<(), logevent::read::Error>(())
//! ```

mod collector;
#[doc(hidden)]
pub(crate) mod derived;
mod dialect;
mod error;
mod from_line;
mod from_value;
mod join;
mod line;
mod other_crates;
mod physical;
mod reader;
mod scalars;
#[doc(hidden)]
pub(crate) mod tool;
mod value;

pub use crate::format::parse::Kind;
pub use error::Error;
pub use from_line::FromLine;
pub use from_value::FromValue;
pub use line::Line;
pub use logevent_macros::FromLine;
pub use reader::{Reader, Record};
pub use value::{Fields, Value};

/// The most bytes that a record may have: 8 MiB, which is five of the largest objects that
/// Kubernetes stores.
pub const MAX_RECORD_BYTES: usize = 8 << 20;
