//! A framework that re-exports logevent, and defines events for its own users.

pub use telemetry as logging;

/// Reaches the derive through a path.
#[derive(logging::LogEvent)]
#[log(crate = "crate::reexported::logging")]
pub struct Drained {
    pods: u32,
}

/// Defines an event in a crate that may know nothing of logevent.
#[macro_export]
macro_rules! event {
    ($name:ident { $($field:ident: $ty:ty),* }) => {
        /// Reaches the derive through `$crate`.
        #[derive($crate::reexported::logging::LogEvent)]
        #[log(crate = $crate::reexported::logging)]
        pub struct $name {
            $($field: $ty),*
        }
    };
}

event!(Cordoned { node: String });
