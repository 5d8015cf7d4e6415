//! The inline macros, from a crate that has renamed logevent and does not name tracing.

use telemetry::{KRef, debug, error, info, trace, warn};

/// Every kind of argument.
pub fn calls(zone: &str, pod: KRef<'_>, ports: &[u16]) {
    trace!("a");
    debug!(zone, pod, ports);
    info!(target: "audit", { count = ports.len() + 1 }, "in {zone}");
    warn!(name: "n", parent: None, %zone, ?ports, "a key" = 1, "b");
    error!(message = "c");
}
