//! The lines about a controller's watches, each at most once a minute.

use crate::ShortError;
use crate::events::{CannotDecode, WatchError, WatchRecovered};
use crate::input::{Outage, WatchFailure};
use crate::undecodable::Undecodable;
use kube::runtime::watcher;
use logevent::Throttle;
use std::time::Duration;

pub(crate) struct WatchLog {
    controller: String,
    throttle: Throttle,
}

impl WatchLog {
    pub(crate) fn new(controller: &str) -> Self {
        let clock = || tokio::time::Instant::now().into_std();
        let throttle = Throttle::new(Duration::from_mins(1)).clock(clock);
        Self { controller: controller.to_owned(), throttle }
    }

    pub(crate) fn failed(&self, failure: WatchFailure) -> watcher::Error {
        let (controller, kind) = (&self.controller, &*failure.kind);
        let error = ShortError::new(&failure.error);
        // A new kind of failure is news, even while another is held back.
        let key = format!("{controller}/{kind}/{}", error.code().unwrap_or(0));
        self.throttle.emit(&key, &WatchError { controller, kind, failure: error.failure(), error });
        for Undecodable { namespace, name, path, error } in &failure.undecodable {
            let key = format!("{controller}/{kind}/{namespace}/{name}/{path}");
            let line = CannotDecode { controller, kind, namespace, name, path, error };
            self.throttle.emit(&key, &line);
        }
        failure.error
    }

    pub(crate) fn recovered(&self, Outage { kind, errors, lasted }: &Outage) {
        let (controller, errors) = (&self.controller, *errors);
        let within = Duration::new(lasted.as_secs(), lasted.subsec_millis() * 1_000_000);
        let key = format!("{controller}/{kind}/recovered");
        self.throttle.emit(&key, &WatchRecovered { controller, kind, errors, within });
    }
}
