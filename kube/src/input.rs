//! What a controller hears from its watches and streams.

use crate::related::Audience;
use crate::undecodable::Undecodable;
use crate::{Cause, Operation};
use futures::stream::BoxStream;
use futures::{Stream, StreamExt};
use hashbrown::HashSet;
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
    /// A request for each object among these audiences, whose related objects have gone.
    Missing(HashSet<Audience>, Cause),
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
///
/// The objects of a list come at its end, since the store has them no sooner.
pub(crate) fn reflect<K>(
    writer: &mut Writer<K>,
    dyntype: &K::DynamicType,
    event: Event<K>,
) -> impl Iterator<Item = Input<K>> + use<K>
where
    K: Resource<DynamicType: Eq + Hash + Clone> + Clone,
{
    writer.apply_watcher_event(&event);
    let mut listed = Vec::new();
    let first = match event {
        Event::Init | Event::InitApply(_) => None,
        Event::Apply(object) => Some(Input::Own(Arc::new(object), Some(Operation::Apply))),
        Event::Delete(it) => Some(Input::Deleted(ObjectRef::from_obj_with(&it, dyntype.clone()))),
        Event::InitDone => {
            listed = writer.as_reader().state();
            // The order of the list itself.
            listed.sort_unstable_by(|a, b| place_in_list(&**a).cmp(&place_in_list(&**b)));
            Some(Input::Listed)
        }
    };
    first.into_iter().chain(listed.into_iter().map(|it| Input::Own(it, Some(Operation::List))))
}

fn place_in_list(object: &impl Resource) -> (Option<&str>, Option<&str>) {
    (object.meta().namespace.as_deref(), object.meta().name.as_deref())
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
