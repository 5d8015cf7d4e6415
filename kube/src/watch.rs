//! A watch or a stream of objects, with what there is to say about its failures.

use crate::input::{Input, Inputs, Outage, WatchFailure};
use crate::undecodable::Search;
use futures::stream::{self, BoxStream};
use futures::{Stream, StreamExt, TryStreamExt};
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, Resource};
use serde::de::DeserializeOwned;
use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::Instant;

/// A source of items `T` about objects of one kind.
pub(crate) struct Watch<T> {
    kind: Arc<str>,
    items: BoxStream<'static, watcher::Result<T>>,
    /// Whether an item shows that the watch works.
    is_sign_of_life: fn(&T) -> bool,
    search: Option<Search>,
    /// When it first failed, if it is failing.
    outage: Option<(Instant, Outage)>,
}

impl<K: Send + 'static> Watch<Event<K>> {
    pub(crate) fn of_api(kind: &str, api: Api<K>, config: watcher::Config) -> Self
    where
        K: Resource + Clone + DeserializeOwned + Debug,
    {
        let search = Some(Search::new(api.clone(), &config));
        Self { search, ..Self::of_events(kind, watcher(api, config)) }
    }

    pub(crate) fn of_events(
        kind: &str,
        events: impl Stream<Item = watcher::Result<Event<K>>> + Send + 'static,
    ) -> Self {
        // A list can fail at any page.
        let is_sign_of_life = |it: &Event<K>| !matches!(it, Event::Init | Event::InitApply(_));
        Self { is_sign_of_life, ..Self::of_stream(kind, events) }
    }
}

impl<T: Send + 'static> Watch<T> {
    pub(crate) fn of_stream(
        kind: &str,
        items: impl Stream<Item = watcher::Result<T>> + Send + 'static,
    ) -> Self {
        let (kind, items) = (kind.into(), items.boxed());
        Self { kind, items, is_sign_of_life: |_| true, search: None, outage: None }
    }

    pub(crate) fn kind(&self) -> Arc<str> {
        Arc::clone(&self.kind)
    }

    /// The inputs that `inputs_for` gives for each item, among the failures and recoveries.
    pub(crate) fn into_inputs<K, I>(
        self,
        mut inputs_for: impl FnMut(T) -> I + Send + 'static,
    ) -> Inputs<K>
    where
        K: Resource + Send + Sync + 'static,
        I: IntoIterator<Item = Input<K>, IntoIter: Send> + 'static,
    {
        let inputs = move |(item, ended): (T, Option<Outage>)| {
            stream::iter(ended.map(Input::Recovered).into_iter().chain(inputs_for(item)).map(Ok))
        };
        let step = |mut watch: Self| async { Some((watch.next().await?, watch)) };
        stream::unfold(self, step).map_ok(inputs).try_flatten().boxed()
    }

    /// The next item, with the outage that it ends.
    async fn next(&mut self) -> Option<Result<(T, Option<Outage>), WatchFailure>> {
        Some(match self.items.next().await? {
            Ok(item) => {
                let ended = self.outage.take_if(|_| (self.is_sign_of_life)(&item));
                Ok((item, ended.map(|(_, outage)| outage)))
            }
            Err(error) => Err(self.failed(error).await),
        })
    }

    async fn failed(&mut self, error: watcher::Error) -> WatchFailure {
        let (kind, now) = (self.kind(), Instant::now());
        let is_undecodable = is_undecodable(&error);
        // A watch skips an event that it cannot decode, and goes on.
        if !(is_undecodable && matches!(error, watcher::Error::WatchFailed(_))) {
            let new =
                || (now, Outage { kind: Arc::clone(&kind), errors: 0, lasted: Duration::ZERO });
            let (start, outage) = self.outage.get_or_insert_with(new);
            (outage.errors, outage.lasted) = (outage.errors + 1, now - *start);
        }
        let undecodable = match &mut self.search {
            Some(search) if is_undecodable => search.run().await,
            _ => Vec::new(),
        };
        WatchFailure { kind, error, undecodable }
    }
}

fn is_undecodable(error: &watcher::Error) -> bool {
    use watcher::Error::{InitialListFailed, WatchFailed};
    match error {
        InitialListFailed(kube::Error::SerdeError(_)) | WatchFailed(kube::Error::SerdeError(_)) => {
            true
        }
        // kube takes an event that it cannot decode for a status with no fields.
        WatchFailed(kube::Error::Api(status)) => status.code == 0,
        _ => false,
    }
}
