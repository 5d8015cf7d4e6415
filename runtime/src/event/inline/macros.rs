//! The inline macros.

/// Logs a line at info level, from the arguments that `tracing::info!` takes.
///
/// The line is the one that tracing's macro gives, so a program can change its import and nothing
/// else. The call is then in the [contract](crate::assert_contract), and a field can also be any
/// [`LogValue`](crate::LogValue) or any error.
///
/// ```
/// use logevent::{Format, KRef, Logger, info, testing};
/// use std::time::Duration;
///
/// let (node, zone) = (KRef::new("node-1"), "eu-west-1b");
/// let line = testing::capture(Logger::builder(Format::logfmt()), || {
///     info!(node, pods = 12, %zone, took = Duration::from_secs(90), "drained");
/// });
/// assert!(line.ends_with("msg=drained node=node-1 pods=12 zone=eu-west-1b took=1m30s\n"));
/// ```
///
/// | Argument | Meaning |
/// |---|---|
/// | `name: ..`, `target: ..`, `parent: ..` | as in tracing; they come first |
/// | `key = value`, or `value` alone | a field, whose key may have dots |
/// | `"any key" = value`, `{ KEY } = value` | a key in quotes, or in a constant |
/// | `%value`, `?value` | the value's `Display` or `Debug` |
/// | `"drained {node}", ..` | the message, as for `format!`; it comes last |
///
/// Nothing is evaluated if the call is filtered out. A call whose message has values in it is
/// [not guarded](crate::Catalog::unguarded) by the contract.
///
/// With both `use logevent::*` and `use tracing::*` the name is ambiguous, so import it by name.
/// With the `catalog` feature, a call's message and keys stay in the binary even if a `max_level`
/// feature of tracing removes the call.
#[macro_export]
macro_rules! info {
    ($($argument:tt)*) => { $crate::__private::inline!($crate INFO $($argument)*) };
}

/// Logs a line at trace level, from the arguments that [`info!`] takes.
#[macro_export]
macro_rules! trace {
    ($($argument:tt)*) => { $crate::__private::inline!($crate TRACE $($argument)*) };
}

/// Logs a line at debug level, from the arguments that [`info!`] takes.
#[macro_export]
macro_rules! debug {
    ($($argument:tt)*) => { $crate::__private::inline!($crate DEBUG $($argument)*) };
}

/// Logs a line at warn level, from the arguments that [`info!`] takes.
#[macro_export]
macro_rules! warn {
    ($($argument:tt)*) => { $crate::__private::inline!($crate WARN $($argument)*) };
}

/// Logs a line at error level, from the arguments that [`info!`] takes.
#[macro_export]
macro_rules! error {
    ($($argument:tt)*) => { $crate::__private::inline!($crate ERROR $($argument)*) };
}
