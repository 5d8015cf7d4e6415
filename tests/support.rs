//! What the test suites share. It also compiles the manual's examples as doctests.

pub mod readers;

use logevent::Format;
use proptest::test_runner::{Config, RngSeed};
use std::io::{self, Write};
use std::process::Command;
use std::sync::{Arc, Mutex};

/// The name of every format.
pub const FORMATS: [&str; 10] = [
    "json",
    "karpenter",
    "zap",
    "kube-json",
    "klog",
    "logrus",
    "logfmt",
    "pretty",
    "slog",
    "logrus-json",
];

/// Every format, with its name.
pub fn formats() -> impl Iterator<Item = (&'static str, Format)> {
    FORMATS.into_iter().map(|name| (name, name.parse().unwrap()))
}

/// Settings under which a property test runs the same cases every time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A writer whose clones all see what was written.
#[derive(Clone, Default)]
pub struct Shared(Arc<Mutex<Vec<u8>>>);

impl Shared {
    /// Everything written so far.
    pub fn text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().clone()).unwrap()
    }
}

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Parses JSON lines, keeping the order of their keys.
#[track_caller]
pub fn json_lines(text: &str) -> Vec<serde_json::Value> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|e| panic!("{e} in {line:?}"));
    text.lines().map(parse).collect()
}

const CHILD: &str = "LOGEVENT_TEST_CHILD";

/// For a test that needs a process to itself: a command that runs this same test again, in which
/// this call runs `body` and exits.
///
/// The child has none of the variables that the logger reads. The test harness writes to its
/// standard output, and leaves its standard error alone.
pub fn child(body: impl FnOnce()) -> Command {
    if std::env::var_os(CHILD).is_some() {
        body();
        std::process::exit(0);
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg(std::thread::current().name().unwrap());
    command.args(["--exact", "--nocapture", "--include-ignored"]).env(CHILD, "1");
    let ours = std::env::vars_os().map(|(name, _)| name);
    let ours = ours.filter(|name| name.as_encoded_bytes().starts_with(b"LOG_"));
    for name in ours.chain(["RUST_LOG", "RUST_BACKTRACE", "NO_COLOR"].map(Into::into)) {
        command.env_remove(name);
    }
    command
}

/// Runs the test's `body` in a process of its own, and gives its standard error.
#[track_caller]
pub fn isolated(body: impl FnOnce()) -> String {
    let output = child(body).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{}: {stderr}", output.status);
    stderr
}

#[cfg(doctest)]
#[doc = include_str!("../docs/configuration.md")]
mod configuration {}

#[cfg(doctest)]
#[doc = include_str!("../docs/formats.md")]
mod formats {}

#[cfg(doctest)]
#[doc = include_str!("../docs/inline.md")]
mod inline {}

#[cfg(doctest)]
#[doc = include_str!("../docs/metrics.md")]
mod metrics {}

#[cfg(doctest)]
#[doc = include_str!("../docs/migrating.md")]
mod migrating {}

#[cfg(doctest)]
#[doc = include_str!("../docs/changes.md")]
mod changes {}

#[cfg(doctest)]
#[doc = include_str!("../docs/attributes.md")]
mod attributes {}

#[cfg(doctest)]
#[doc = include_str!("../docs/testing.md")]
mod testing {}

#[cfg(doctest)]
#[doc = include_str!("../docs/contract.md")]
mod contract {}

#[cfg(doctest)]
#[doc = include_str!("../docs/faults.md")]
mod faults {}

#[cfg(doctest)]
#[doc = include_str!("../docs/opentelemetry.md")]
mod opentelemetry {}

#[cfg(doctest)]
#[doc = include_str!("../docs/reading.md")]
mod reading {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tutorial.md")]
mod tutorial {}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/on-call.md")]
mod on_call {}

#[cfg(doctest)]
#[doc = include_str!("../docs/outputs.md")]
mod outputs {}

#[cfg(doctest)]
#[doc = include_str!("../docs/secrets.md")]
mod secrets {}
