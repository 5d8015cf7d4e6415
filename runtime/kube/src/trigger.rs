//! Streams of requests to reconcile, each with its cause.

use crate::{Cause, KRefExt, Operation, Via};
use futures::stream::{self, BoxStream};
use futures::{Stream, StreamExt, TryStreamExt};
use kube::Resource;
use kube::runtime::reflector::ObjectRef;
use kube::runtime::watcher::{self, Event};
use std::sync::Arc;

pub(crate) type Triggers<K> = BoxStream<'static, Result<Trigger<K>, WatchFailure>>;

pub(crate) struct Trigger<K: Resource> {
    pub target: ObjectRef<K>,
    pub cause: Cause,
}

pub(crate) struct WatchFailure {
    pub kind: Arc<str>,
    pub error: watcher::Error,
}

/// A request for each object that `targets` gives for an owned or watched one.
pub(crate) fn related<K, Other, I>(
    via: Via,
    kind: Arc<str>,
    events: impl Stream<Item = watcher::Result<Event<Other>>> + Send + 'static,
    targets: impl Fn(Other) -> I + Send + 'static,
) -> Triggers<K>
where
    K: Resource + 'static,
    Other: Resource,
    I: IntoIterator<Item = ObjectRef<K>, IntoIter: Send> + 'static,
{
    let requests = move |event: watcher::Result<Event<Other>>| {
        let change = match event.map_err(|error| WatchFailure { kind: Arc::clone(&kind), error })? {
            Event::InitApply(other) => Some((other, Operation::List)),
            Event::Apply(other) => Some((other, Operation::Apply)),
            Event::Delete(other) => Some((other, Operation::Delete)),
            Event::Init | Event::InitDone => None,
        };
        let triggers = change.map(|(other, op)| {
            let cause = Cause::change(via, &kind, other.kref(), op);
            targets(other)
                .into_iter()
                .map(move |target| Ok(Trigger { target, cause: cause.clone() }))
        });
        Ok(stream::iter(triggers.into_iter().flatten()))
    };
    events.map(requests).try_flatten().boxed()
}

pub(crate) fn external<K: Resource + 'static>(
    name: Option<&str>,
    targets: impl Stream<Item = ObjectRef<K>> + Send + 'static,
) -> Triggers<K> {
    let cause = Cause::external(name);
    targets.map(move |target| Ok(Trigger { target, cause: cause.clone() })).boxed()
}

/// The owners of `child` that are of the kind `K`.
pub(crate) fn owners<K>(child: &impl Resource, dyntype: &K::DynamicType) -> Vec<ObjectRef<K>>
where
    K: Resource<DynamicType: Clone>,
{
    let namespace = child.meta().namespace.as_deref();
    let owners = child.meta().owner_references.iter().flatten();
    owners
        .filter_map(|owner| ObjectRef::from_owner_ref(namespace, owner, dyntype.clone()))
        .collect()
}
