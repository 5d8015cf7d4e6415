//! What a controller hears from its watches and streams.

use crate::undecodable::Undecodable;
use crate::{Cause, Operation};
use futures::stream::BoxStream;
use futures::{Stream, StreamExt};
use kube::Resource;
use kube::runtime::reflector::ObjectRef;
use kube::runtime::reflector::store::Writer;
use kube::runtime::watcher::{self, Event};
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

pub(crate) type Inputs<K> = BoxStream<'static, Result<Input<K>, WatchFailure>>;

/// Each one resets the backoff, so the start of a list, which may yet fail, is not among them.
pub(crate) enum Input<K: Resource> {
    /// A version of a reconciled object. A plain stream of objects does not tell the operation.
    Own(Arc<K>, Option<Operation>),
    /// A reconciled object has left the store.
    Deleted(ObjectRef<K>),
    /// The store now holds a whole list, and nothing else.
    Listed,
    /// Any other request to reconcile.
    Request(ObjectRef<K>, Cause),
    /// A watch works again.
    Recovered(Outage),
}

pub(crate) struct WatchFailure {
    pub kind: Arc<str>,
    pub error: watcher::Error,
    /// The objects behind it, if it is a failure to decode.
    pub undecodable: Vec<Undecodable>,
}

/// The errors of one watch, with no sign of life between them.
pub(crate) struct Outage {
    pub kind: Arc<str>,
    pub errors: u64,
    /// From the first to the last.
    pub lasted: Duration,
}

/// Does a reflector's work for one event of the main watch.
pub(crate) fn reflect<K>(
    writer: &mut Writer<K>,
    dyntype: &K::DynamicType,
    event: Event<K>,
) -> Option<Input<K>>
where
    K: Resource<DynamicType: Eq + Hash + Clone> + Clone,
{
    writer.apply_watcher_event(&event);
    Some(match event {
        Event::Init => return None,
        Event::InitApply(object) => Input::Own(Arc::new(object), Some(Operation::List)),
        Event::Apply(object) => Input::Own(Arc::new(object), Some(Operation::Apply)),
        Event::Delete(object) => Input::Deleted(ObjectRef::from_obj_with(&object, dyntype.clone())),
        Event::InitDone => Input::Listed,
    })
}

/// The object of a watch's event, and what happened to it.
pub(crate) fn change<Other>(event: Event<Other>) -> Option<(Other, Operation)> {
    match event {
        Event::InitApply(other) => Some((other, Operation::List)),
        Event::Apply(other) => Some((other, Operation::Apply)),
        Event::Delete(other) => Some((other, Operation::Delete)),
        Event::Init | Event::InitDone => None,
    }
}

pub(crate) fn requests<K: Resource>(
    cause: Cause,
    targets: impl IntoIterator<Item = ObjectRef<K>>,
) -> impl Iterator<Item = Input<K>> {
    targets.into_iter().map(move |target| Input::Request(target, cause.clone()))
}

pub(crate) fn external<K: Resource + 'static>(
    name: Option<&str>,
    targets: impl Stream<Item = ObjectRef<K>> + Send + 'static,
) -> Inputs<K> {
    let cause = Cause::external(name);
    targets.map(move |target| Ok(Input::Request(target, cause.clone()))).boxed()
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
