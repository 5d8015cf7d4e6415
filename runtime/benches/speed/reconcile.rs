//! A whole reconcile, for each contender: a new context, five polls, and three lines. One is plain,
//! one has nested values, and one has an error with two causes.

use crate::workload::{OFFERING, RECONCILE};
use logevent::{KRef, LogContext, LogEvent, LogValue};
use serde::Serialize;
use std::error::Error;
use std::fmt;
use std::hint::black_box;
use tracing::Span;

#[derive(LogEvent)]
#[log(message = "launched nodeclaim", rename_all = "kebab-case")]
struct Launched {
    pod: KRef<'static>,
    owner: Owner,
    instance_types: [&'static str; 5],
}

#[derive(LogValue, Serialize, Clone, Copy, Debug)]
pub struct Owner {
    kind: &'static str,
    name: &'static str,
    uid: &'static str,
}

pub const OWNER: Owner = Owner {
    kind: "Node",
    name: "ip-10-0-155-52.eu-west-1.compute.internal",
    uid: "5c0b1f7e-8d14-4a39-b2c6-31e9a7d04f58",
};

pub const INSTANCE_TYPES: [&str; 5] =
    ["r6a.32xlarge", "r6a.24xlarge", "r6i.32xlarge", "m6a.48xlarge", "r7a.16xlarge"];

static LAUNCHED: Launched = Launched {
    pod: KRef::namespaced("checkout", "cart-5cd8878fd4-kfmxn"),
    owner: OWNER,
    instance_types: INSTANCE_TYPES,
};

#[derive(LogEvent)]
#[log(level = "error", message = "failed registering node")]
struct Failed {
    zone: &'static str,
    attempt: u32,
    #[log(error)]
    error: &'static Fault,
}

static FAILED: Failed = Failed { zone: "eu-west-1b", attempt: 3, error: &FAULT };

#[derive(Debug)]
pub struct Fault(&'static str, Option<&'static Fault>);

pub static FAULT: Fault = Fault(
    "syncing node",
    Some(&Fault(
        "patching the node's labels and taints",
        Some(&Fault("the object has been modified since it was read", None)),
    )),
);

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl Error for Fault {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.1.map(|cause| cause as _)
    }
}

/// An error with its causes, for the contenders that would write only the outermost.
pub struct Chain(pub &'static Fault);

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)?;
        self.0.1.map_or(Ok(()), |cause| write!(f, ": {}", Self(cause)))
    }
}

#[inline(always)]
fn polls(span: Span, first: impl FnOnce(), second: impl FnOnce(), third: impl FnOnce()) {
    span.in_scope(first);
    span.in_scope(|| black_box(()));
    span.in_scope(second);
    span.in_scope(|| black_box(()));
    span.in_scope(third);
}

pub fn logevent() {
    let (offering, launched, failed) = black_box((&OFFERING, &LAUNCHED, &FAILED));
    polls(black_box(&RECONCILE).span(), || offering.typed(), || launched.emit(), || failed.emit());
}

/// tracing has no nested values, so they go as their `Debug` text.
pub fn tracing() {
    let (offering, Launched { pod, owner, instance_types }, Failed { zone, attempt, error }) =
        black_box((&OFFERING, &LAUNCHED, &FAILED));
    polls(
        black_box(&RECONCILE).tracing_span(),
        || offering.tracing(),
        || tracing::info!(%pod, ?owner, "instance-types" = ?instance_types, "launched nodeclaim"),
        || tracing::error!(zone, attempt, error = %Chain(error), "failed registering node"),
    );
}

/// slog passes its logger by hand, so a poll costs it nothing.
pub fn slog(root: &slog::Logger) {
    let (offering, Launched { pod, owner, instance_types }, Failed { zone, attempt, error }) =
        black_box((&OFFERING, &LAUNCHED, &FAILED));
    let logger = black_box(&RECONCILE).slog(root);
    offering.slog(&logger);
    slog::info!(logger, "launched nodeclaim";
        "pod" => %pod,
        "owner" => slog::Serde(*owner),
        "instance-types" => slog::Serde(*instance_types),
    );
    slog::error!(logger, "failed registering node";
        "zone" => zone,
        "attempt" => attempt,
        "error" => %Chain(error),
    );
}
