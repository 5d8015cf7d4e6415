//! Makes Kubernetes Events of the events that have a `reason`.

mod budget;
mod losses;
mod sender;
mod valid;

use crate::{ShortError, ledger};
use budget::Budget;
use futures::FutureExt;
use futures::future::BoxFuture;
use k8s_openapi::api::core::v1::ObjectReference;
use kube::Client;
use kube::runtime::events::{Event, EventType, Recorder};
use logevent::__private::kube::{Announcement, attached};
use losses::Loss;
use sender::Sender;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};
use tracing::{Instrument, Level};

/// How many Events may wait to be sent.
const QUEUE: usize = 1000;
/// More than any reference to an object takes as JSON.
const RELATED_BYTES: usize = 4096;
/// How long a controller that ends waits for them.
const PATIENCE_AT_END: Duration = Duration::from_secs(5);

tokio::task_local! {
    /// That of the running reconcile, if its controller publishes. The reconcile's span has it too,
    /// for the tasks that it spawns, but a program with no subscriber has no spans.
    pub(crate) static SUBJECT: Option<Arc<Subject>>;
}

/// The object that a reconcile's Events are about.
pub(crate) struct Subject {
    /// Weak, so that a task that outlives its reconcile does not hold up a shutdown.
    pub publisher: Weak<Publisher>,
    pub object: ObjectReference,
}

fn announce(event: &Announcement<'_>) {
    if let Some(subject) = SUBJECT.try_with(Clone::clone).unwrap_or_else(|_| attached())
        && let Some(publisher) = subject.publisher.upgrade()
    {
        publisher.offer(&subject.object, event);
    }
}

/// Reads a `related` field. One that is hidden, or names no object, is left out of the Event.
fn reference(json: &str) -> Option<ObjectReference> {
    serde_json::from_str(json).ok().filter(|it: &ObjectReference| it.name.is_some())
}

struct Queued {
    event: Event,
    regarding: ObjectReference,
}

/// One controller's way to the API server.
pub(crate) struct Publisher {
    queue: mpsc::Sender<Queued>,
    budget: Mutex<Budget>,
    sender: Arc<Sender>,
}

impl Publisher {
    /// Also gives what to wait for once the publisher is dropped, so that the last Events get out.
    pub(crate) fn start(
        controller: &str,
        recorder: Recorder,
        client: Option<Client>,
    ) -> (Self, BoxFuture<'static, ()>) {
        Announcement::listen(announce);
        let sender = Arc::new(Sender::new(controller, recorder, client));
        let (queue, queued) = mpsc::channel(QUEUE);
        let mut task = tokio::spawn(Arc::clone(&sender).send_all(queued).in_current_span());
        let publisher = Self { queue, budget: Mutex::default(), sender: Arc::clone(&sender) };
        let drained = async move {
            if timeout(PATIENCE_AT_END, &mut task).await.is_err() {
                task.abort();
                let error = io::Error::other("the controller ended with Events still waiting");
                sender.losses.count(Loss::Shutdown, sender.unsent.load(Relaxed));
                sender.losses.warn(Loss::Shutdown, None, ShortError::new(&error));
            }
        };
        (publisher, drained.boxed())
    }

    /// Queues an Event, unless the object has had too many with this reason.
    fn offer(&self, regarding: &ObjectReference, announced: &Announcement<'_>) {
        let reason = announced.reason(valid::REASON_BYTES);
        let note = announced.note_field(valid::NOTE_BYTES);
        let note = note.unwrap_or_else(|| announced.note(valid::NOTE_BYTES));
        let is_warning = announced.level() <= Level::WARN;
        let topic = ledger::digest((
            &regarding.uid,
            &regarding.namespace,
            &regarding.name,
            &reason,
            is_warning,
        ));
        let content = ledger::digest(&note);
        let event = Event {
            type_: if is_warning { EventType::Warning } else { EventType::Normal },
            reason,
            // kube takes an Event with another note for a repeat, and keeps the first note. One
            // with another action it does not.
            action: format!("Reconcile-{:08x}", content as u32),
            note: Some(note),
            secondary: announced.related(RELATED_BYTES).as_deref().and_then(reference),
        };

        let mut budget = self.budget.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        if !budget.allows(topic, content, now) {
            return self.sender.losses.count(Loss::RateLimited, 1);
        }
        let queued = Queued { event, regarding: regarding.clone() };
        if let Ok(room) = self.queue.try_reserve() {
            budget.spend(topic, content, now);
            self.sender.unsent.fetch_add(1, Relaxed);
            room.send(queued);
        } else {
            drop(budget);
            let error = io::Error::other("too many Events are waiting to be sent");
            self.sender.losses.lose(Loss::QueueFull, &queued, ShortError::new(&error));
        }
    }
}
