//! How long to wait after a watch fails.

use kube::runtime::utils::Backoff;
use std::time::Duration;

/// The same wait every time. kube's default suits a shared cluster better, but it grows to a minute,
/// which is long for a demo.
#[derive(Clone, Copy, Debug)]
pub struct Steady(pub Duration);

impl Iterator for Steady {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        Some(self.0)
    }
}

impl Backoff for Steady {
    fn reset(&mut self) {}
}
