//! Sends the queued Events, and sends again those that fail for a passing reason.

use super::losses::{Loss, Losses};
use super::{Queued, valid};
use crate::{ShortError, ledger};
use futures::{StreamExt, stream};
use k8s_openapi::api::events::v1::Event;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::api::{ObjectMeta, PostParams};
use kube::core::Status;
use kube::runtime::events::{EventType, Recorder};
use kube::{Api, Client};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use tokio::sync::{Mutex, mpsc};
use tokio::time::{Instant, sleep, sleep_until, timeout};

/// The least time from one request to the next, however many objects have Events.
const GAP: Duration = Duration::from_millis(20);
/// How long one request may hold up the rest.
const PATIENCE: Duration = Duration::from_secs(10);
/// As in client-go, which also waits about this long between tries.
const MAX_TRIES: u32 = 12;
const LONGEST_BACKOFF: Duration = Duration::from_secs(10);
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// How many Events may be between tries. In an outage the rest keep theirs, in the queue.
const MAX_RETRYING: usize = 100;

pub(super) struct Sender {
    /// Makes a series of an Event's repeats.
    recorder: Recorder,
    /// That of the controller's own watch, for the Events that the recorder cannot make valid.
    client: Option<Client>,
    /// When the next request may start. It is held for the length of each.
    turn: Mutex<Instant>,
    pub losses: Losses,
    /// How many Events are queued or being tried.
    pub unsent: AtomicUsize,
}

impl Sender {
    pub(super) fn new(controller: &str, recorder: Recorder, client: Option<Client>) -> Self {
        let (turn, losses) = (Mutex::new(Instant::now()), Losses::new(controller));
        Self { recorder, client, turn, losses, unsent: AtomicUsize::new(0) }
    }

    pub(super) async fn send_all(self: Arc<Self>, mut queue: mpsc::Receiver<Queued>) {
        let send = async |queued| {
            self.send(queued).await;
            self.unsent.fetch_sub(1, Relaxed);
        };
        stream::poll_fn(|cx| queue.poll_recv(cx)).for_each_concurrent(MAX_RETRYING, send).await;
    }

    async fn send(&self, mut queued: Queued) {
        let name = queued.regarding.name.as_deref().unwrap_or_default();
        let mut suits_recorder = valid::stem(name) == name;
        for tries in 1.. {
            let Err(error) = self.request(&queued, suits_recorder).await else { return };
            match Verdict::of(&error) {
                Verdict::Settled => return,
                _ if tries == MAX_TRIES => {
                    return self.losses.lose(
                        Loss::RetriesExhausted,
                        &queued,
                        ShortError::new(&error),
                    );
                }
                Verdict::Passing => sleep(backoff(tries)).await,
                // The recorder would go on patching it. Another action starts another series.
                Verdict::SeriesGone => queued.event.action.push('+'),
                // All that is left to be invalid is the name of the recorder's reporter.
                Verdict::Invalid if suits_recorder && self.client.is_some() => {
                    suits_recorder = false;
                }
                Verdict::Invalid | Verdict::Refused => {
                    return self.losses.lose(Loss::Refused, &queued, ShortError::new(&error));
                }
            }
        }
    }

    async fn request(&self, queued: &Queued, suits_recorder: bool) -> kube::Result<()> {
        let mut turn = self.turn.lock().await;
        sleep_until(*turn).await;
        *turn = Instant::now() + GAP;
        let request = async {
            match &self.client {
                Some(client) if !suits_recorder => self.create(client.clone(), queued).await,
                // The recorder names an Event after `regarding`, whose uid still tells the object.
                _ => {
                    let mut regarding = queued.regarding.clone();
                    regarding.name = Some(valid::stem(&regarding.name.unwrap_or_default()));
                    self.recorder.publish(&queued.event, &regarding).await
                }
            }
        };
        let outcome = timeout(PATIENCE, request).await;
        outcome.unwrap_or_else(|late| Err(kube::Error::Service(late.into())))
    }

    async fn create(
        &self,
        client: Client,
        Queued { event, regarding }: &Queued,
    ) -> kube::Result<()> {
        let (now, reporter) = (Timestamp::now(), valid::reporter(&self.losses.controller));
        let stem = valid::stem(regarding.name.as_deref().unwrap_or_default());
        let name = Some(format!("{stem}.{:x}", now.as_nanosecond()));
        let type_ = if event.type_ == EventType::Warning { "Warning" } else { "Normal" };
        let event = Event {
            metadata: ObjectMeta { name, ..ObjectMeta::default() },
            action: Some(event.action.clone()),
            event_time: Some(MicroTime(now)),
            note: event.note.clone(),
            reason: Some(event.reason.clone()),
            regarding: Some(regarding.clone()),
            related: event.secondary.clone(),
            reporting_controller: Some(reporter.clone()),
            reporting_instance: Some(reporter),
            type_: Some(type_.to_owned()),
            ..Event::default()
        };
        let events = Api::namespaced(client, regarding.namespace.as_deref().unwrap_or("default"));
        events.create(&PostParams::default(), &event).await.map(drop)
    }
}

/// What a failed request means for its Event.
enum Verdict {
    /// The server has the Event already, or its namespace is being deleted or is gone.
    Settled,
    Passing,
    /// The Event that this one repeats has expired or was deleted.
    SeriesGone,
    Invalid,
    Refused,
}

impl Verdict {
    fn of(error: &kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::of_status(status),
            // The same request would fail in the same way.
            kube::Error::BuildRequest(_)
            | kube::Error::HttpError(_)
            | kube::Error::SerdeError(_) => Self::Refused,
            _ => Self::Passing,
        }
    }

    fn of_status(status: &Status) -> Self {
        let details = status.details.as_ref();
        let mut causes = details.into_iter().flat_map(|it| &it.causes);
        match (status.code, details.map_or("", |it| &it.kind)) {
            (403, _) if causes.any(|it| it.reason == "NamespaceTerminating") => Self::Settled,
            (404, "namespaces") => Self::Settled,
            (404, "events") => Self::SeriesGone,
            (409, _) if status.reason == "AlreadyExists" => Self::Settled,
            (408 | 409 | 429 | 500 | 502..=504, _) => Self::Passing,
            (422, _) => Self::Invalid,
            _ => Self::Refused,
        }
    }
}

/// Doubles with each try, plus up to a quarter so that controllers do not all come back at once.
fn backoff(tries: u32) -> Duration {
    let wait = (FIRST_BACKOFF * (1 << (tries - 1))).min(LONGEST_BACKOFF);
    wait + wait * (ledger::digest(Instant::now()) % 256) as u32 / 1024
}
