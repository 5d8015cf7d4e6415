//! Sends the queued Events through kube's recorder, which makes a series of repeats.

use super::Warnings;
use crate::ShortError;
use k8s_openapi::api::core::v1::ObjectReference;
use kube::runtime::events::{Event, Recorder};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::mpsc::Receiver;
use tokio::time::{MissedTickBehavior, interval, timeout};

/// The least time from one request to the next, however many objects have Events.
const GAP: Duration = Duration::from_millis(20);
/// How long one request may hold up the rest.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Queued {
    pub event: Event,
    pub regarding: ObjectReference,
}

pub(super) async fn send_all(
    mut queue: Receiver<Queued>,
    recorder: Recorder,
    warnings: Arc<Warnings>,
) {
    let mut pace = interval(GAP);
    pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
    while let Some(next) = queue.recv().await {
        pace.tick().await;
        let outcome = timeout(PATIENCE, recorder.publish(&next.event, &next.regarding)).await;
        let error = match &outcome {
            Ok(Ok(())) => continue,
            Ok(Err(refusal)) => ShortError::new(refusal),
            Err(late) => ShortError::new(late),
        };
        warnings.lost(Some(&next), &error.code().unwrap_or(0).to_string(), error);
    }
}
