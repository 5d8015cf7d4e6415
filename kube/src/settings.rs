//! What a program can choose about its controller's log.

use crate::{Outcome, pace};
use kube::Client;
use kube::runtime::events::Recorder;
use logevent::__private::kube::detector::Limit;
use std::time::Duration;
use tracing::Level;

type Hook = Box<dyn FnMut(&Outcome<'_>) + Send>;

pub(crate) struct Settings {
    /// The value of the key `controller`.
    pub name: String,
    pub hot_loop: Limit,
    pub level_annotation: Option<String>,
    pub slow_after: Duration,
    pub reconciled_level: Level,
    pub error_level: Box<dyn Fn(&Outcome<'_>) -> Level + Send>,
    pub hooks: Vec<Hook>,
    pub recorder: Option<Recorder>,
    /// That of the main watch, unless the program has its own stream.
    pub client: Option<Client>,
}

impl Settings {
    pub(crate) fn for_kind(kind: &str) -> Self {
        Self {
            name: kind.to_lowercase(),
            hot_loop: pace::limit(20, Duration::from_mins(1), Duration::from_hours(1)),
            level_annotation: None,
            slow_after: Duration::from_mins(1),
            reconciled_level: Level::DEBUG,
            error_level: Box::new(|_| Level::ERROR),
            hooks: Vec::new(),
            recorder: None,
            client: None,
        }
    }
}
