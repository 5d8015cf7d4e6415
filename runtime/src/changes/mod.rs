//! Tools that say what changed, and say it once.

mod change_monitor;
pub mod detector;
mod diff;
mod fingerprint;
mod hot_loop;
mod keys;
mod signs;
mod throttle;

pub use change_monitor::ChangeMonitor;
pub use diff::Diff;
pub use hot_loop::HotLoop;
pub use throttle::Throttle;
