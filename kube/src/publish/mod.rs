//! Makes Kubernetes Events of the events that have a `reason`.

mod budget;
mod sender;

use crate::events::CannotPublish;
use crate::{ShortError, ledger};
use budget::Budget;
use futures::FutureExt;
use futures::future::BoxFuture;
use k8s_openapi::api::core::v1::ObjectReference;
use kube::runtime::events::{Event, EventType, Recorder};
use logevent::__private::kube::Announcement;
use logevent::Throttle;
use sender::Queued;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use tokio::sync::mpsc::{self, error::TrySendError};
use tokio::time::{Instant, timeout};
use tracing::{Instrument, Level};

/// The API server refuses a longer note.
const NOTE_BYTES: usize = 1024;
/// How many Events may wait to be sent.
const QUEUE: usize = 1000;
/// How long a controller that ends waits for them.
const PATIENCE_AT_END: Duration = Duration::from_secs(5);

tokio::task_local! {
    /// That of the running reconcile, if its controller publishes.
    pub(crate) static SUBJECT: Option<Arc<Subject>>;
}

/// The object that a reconcile's Events are about.
pub(crate) struct Subject {
    pub publisher: Arc<Publisher>,
    pub object: ObjectReference,
}

fn announce(event: &Announcement<'_>) {
    if let Ok(Some(subject)) = SUBJECT.try_with(Clone::clone) {
        subject.publisher.offer(&subject.object, event);
    }
}

/// One controller's way to the API server.
pub(crate) struct Publisher {
    queue: mpsc::Sender<Queued>,
    budget: Mutex<Budget>,
    warnings: Arc<Warnings>,
}

/// Says that Events are lost, once in ten minutes for each cause.
struct Warnings {
    controller: String,
    throttle: Throttle,
}

impl Warnings {
    fn lost(&self, event: Option<&Queued>, cause: &str, error: ShortError<'_>) {
        let regarding = event.map(|it| &it.regarding);
        let line = CannotPublish {
            controller: &self.controller,
            kind: regarding.and_then(|it| it.kind.as_deref()),
            namespace: regarding.and_then(|it| it.namespace.as_deref()),
            name: regarding.and_then(|it| it.name.as_deref()),
            event_reason: event.map(|it| &*it.event.reason),
            failure: error.failure(),
            error,
        };
        self.throttle.emit(&format!("{}/events/{cause}", self.controller), &line);
    }
}

impl Publisher {
    /// Also gives what to wait for once the publisher is dropped, so that the last Events get out.
    pub(crate) fn start(controller: &str, recorder: Recorder) -> (Self, BoxFuture<'static, ()>) {
        Announcement::listen(announce);
        let throttle = Throttle::new(Duration::from_mins(10)).clock(|| Instant::now().into_std());
        let warnings = Arc::new(Warnings { controller: controller.to_owned(), throttle });
        let (queue, queued) = mpsc::channel(QUEUE);
        let sender = sender::send_all(queued, recorder, Arc::clone(&warnings));
        let (mut sender, at_end) = (tokio::spawn(sender.in_current_span()), Arc::clone(&warnings));
        let drained = async move {
            if timeout(PATIENCE_AT_END, &mut sender).await.is_err() {
                sender.abort();
                let error = io::Error::other("the controller ended with Events still waiting");
                at_end.lost(None, "end", ShortError::new(&error));
            }
        };
        (Self { queue, budget: Mutex::default(), warnings }, drained.boxed())
    }

    /// Queues an Event, unless the object has had too many with this reason.
    fn offer(&self, regarding: &ObjectReference, announced: &Announcement<'_>) {
        let (reason, note) = (announced.reason(), announced.note(NOTE_BYTES));
        let is_warning = announced.level() <= Level::WARN;
        let topic = ledger::digest((&regarding.uid, &regarding.name, reason, is_warning));
        let content = ledger::digest(&note);
        let event = Event {
            type_: if is_warning { EventType::Warning } else { EventType::Normal },
            reason: reason.to_owned(),
            // kube takes an Event with another note for a repeat, and keeps the first note. One
            // with another action it does not.
            action: format!("Reconcile-{:08x}", content as u32),
            note: Some(note),
            secondary: None,
        };

        let mut budget = self.budget.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        if !budget.allows(topic, content, now) {
            return;
        }
        match self.queue.try_send(Queued { event, regarding: regarding.clone() }) {
            Ok(()) => budget.spend(topic, content, now),
            Err(TrySendError::Full(lost) | TrySendError::Closed(lost)) => {
                drop(budget);
                let error = io::Error::other("too many Events are waiting to be sent");
                self.warnings.lost(Some(&lost), "full", ShortError::new(&error));
            }
        }
    }
}
