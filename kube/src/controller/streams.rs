//! A controller that is fed by the program's own streams. kube has these behind unstable features.

use super::Controller;
use crate::input::{self, Input, Inputs};
use crate::paths::Comparable;
use crate::watch::Watch;
use crate::{Cause, KRefExt, Via};
use futures::{Stream, StreamExt};
use kube::Resource;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::runtime::watcher;
use serde::de::DeserializeOwned;
use std::borrow::Borrow;
use std::fmt::Debug;
use std::hash::Hash;
use std::sync::Arc;

impl<K> Controller<K>
where
    K: Clone + Resource + DeserializeOwned + Debug + Send + Sync + 'static,
    K::DynamicType: Eq + Hash + Clone,
{
    /// Makes a controller that reconciles each object of `trigger`, as `reader` then has it.
    ///
    /// A stream does not say what happened to an object. So the cause of its first version has no
    /// `generationChanged`, and a deleted object is forgotten within five seconds, not at once.
    ///
    /// This is how to put a filter before the queue. Here a write to the status, which leaves the
    /// generation as it is, brings no reconcile:
    ///
    /// ```no_run
    /// use k8s_openapi::api::apps::v1::Deployment;
    /// use kube::runtime::{WatchStreamExt, predicates, reflector, watcher};
    /// use logevent_kube::Controller;
    ///
    /// # fn example(api: kube::Api<Deployment>) {
    /// let (reader, writer) = reflector::store();
    /// let edits = watcher(api, watcher::Config::default())
    ///     .default_backoff()
    ///     .reflect(writer)
    ///     .applied_objects()
    ///     .predicate_filter(predicates::generation, Default::default());
    /// let controller = Controller::for_stream(edits, reader);
    /// # }
    /// ```
    #[must_use]
    pub fn for_stream<Marker>(
        trigger: impl Stream<Item = Result<K, watcher::Error>> + Send + 'static,
        reader: Store<K>,
    ) -> Self
    where
        K: Comparable<Marker>,
        K::DynamicType: Default,
    {
        Self::for_stream_with(trigger, reader, Default::default())
    }

    /// As [`for_stream`](Self::for_stream), for a kind that is known only at run time.
    #[must_use]
    pub fn for_stream_with<Marker>(
        trigger: impl Stream<Item = Result<K, watcher::Error>> + Send + 'static,
        reader: Store<K>,
        dyntype: K::DynamicType,
    ) -> Self
    where
        K: Comparable<Marker>,
    {
        let watch = Watch::of_stream(&K::kind(&dyntype), trigger);
        let inputs = watch.into_inputs(|object| [Input::Own(Arc::new(object), None)]);
        Self::for_inputs(inputs, reader, dyntype)
    }

    /// As [`for_stream`](Self::for_stream), for a subscriber of a shared reflector.
    #[must_use]
    pub fn for_shared_stream<Marker>(
        trigger: impl Stream<Item = Arc<K>> + Send + 'static,
        reader: Store<K>,
    ) -> Self
    where
        K: Comparable<Marker>,
        K::DynamicType: Default,
    {
        Self::for_shared_stream_with(trigger, reader, Default::default())
    }

    /// As [`for_shared_stream`](Self::for_shared_stream), for a kind that is known only at run time.
    #[must_use]
    pub fn for_shared_stream_with<Marker>(
        trigger: impl Stream<Item = Arc<K>> + Send + 'static,
        reader: Store<K>,
        dyntype: K::DynamicType,
    ) -> Self
    where
        K: Comparable<Marker>,
    {
        let watch = Watch::of_stream(&K::kind(&dyntype), trigger.map(Ok));
        let inputs = watch.into_inputs(|object| [Input::Own(object, None)]);
        Self::for_inputs(inputs, reader, dyntype)
    }

    /// As [`owns`](Self::owns), for each `Child` of a stream.
    ///
    /// A stream of objects tells no more than that: its causes have no `op`, and a deletion while
    /// its watch is down brings no reconcile.
    #[must_use]
    pub fn owns_stream<Child>(
        self,
        trigger: impl Stream<Item = Result<Child, watcher::Error>> + Send + 'static,
    ) -> Self
    where
        Child: Resource<DynamicType = ()> + Send + 'static,
    {
        self.owns_stream_with(trigger, ())
    }

    /// As [`owns_stream`](Self::owns_stream), for a kind that is known only at run time.
    #[must_use]
    pub fn owns_stream_with<Child>(
        self,
        trigger: impl Stream<Item = Result<Child, watcher::Error>> + Send + 'static,
        dyntype: Child::DynamicType,
    ) -> Self
    where
        Child: Resource + Send + 'static,
    {
        let owner_type = self.dyntype.clone();
        let owners = move |child: Child| input::owners(&child, &owner_type);
        self.with(requests::<_, Child, _, _>(Via::Owns, &dyntype, trigger, owners))
    }

    /// As [`owns_stream`](Self::owns_stream), for a subscriber of a shared reflector.
    #[must_use]
    pub fn owns_shared_stream<Child>(
        self,
        trigger: impl Stream<Item = Arc<Child>> + Send + 'static,
    ) -> Self
    where
        Child: Resource<DynamicType = ()> + Send + Sync + 'static,
    {
        self.owns_shared_stream_with(trigger, ())
    }

    /// As [`owns_shared_stream`](Self::owns_shared_stream), for a kind that is known only at run time.
    #[must_use]
    pub fn owns_shared_stream_with<Child>(
        self,
        trigger: impl Stream<Item = Arc<Child>> + Send + 'static,
        dyntype: Child::DynamicType,
    ) -> Self
    where
        Child: Resource + Send + Sync + 'static,
    {
        let owner_type = self.dyntype.clone();
        let owners = move |child: Arc<Child>| input::owners(&*child, &owner_type);
        self.with(requests::<_, Child, _, _>(Via::Owns, &dyntype, trigger.map(Ok), owners))
    }

    /// As [`watches`](Self::watches), for each `Other` of a stream.
    ///
    /// A stream of objects tells no more than that: its causes have no `op`, and a deletion while
    /// its watch is down brings no reconcile.
    #[must_use]
    pub fn watches_stream<Other, I>(
        self,
        trigger: impl Stream<Item = Result<Other, watcher::Error>> + Send + 'static,
        mapper: impl Fn(Other) -> I + Sync + Send + 'static,
    ) -> Self
    where
        Other: Resource<DynamicType: Default> + Send + 'static,
        I: 'static + IntoIterator<Item = ObjectRef<K>>,
        I::IntoIter: Send,
    {
        self.watches_stream_with(trigger, mapper, Default::default())
    }

    /// As [`watches_stream`](Self::watches_stream), for a kind that is known only at run time.
    #[must_use]
    pub fn watches_stream_with<Other, I>(
        self,
        trigger: impl Stream<Item = Result<Other, watcher::Error>> + Send + 'static,
        mapper: impl Fn(Other) -> I + Sync + Send + 'static,
        dyntype: Other::DynamicType,
    ) -> Self
    where
        Other: Resource + Send + 'static,
        I: 'static + IntoIterator<Item = ObjectRef<K>>,
        I::IntoIter: Send,
    {
        self.with(requests::<_, Other, _, _>(Via::Watches, &dyntype, trigger, mapper))
    }

    /// As [`watches_stream`](Self::watches_stream), for a subscriber of a shared reflector.
    #[must_use]
    pub fn watches_shared_stream<Other, I>(
        self,
        trigger: impl Stream<Item = Arc<Other>> + Send + 'static,
        mapper: impl Fn(Arc<Other>) -> I + Sync + Send + 'static,
    ) -> Self
    where
        Other: Resource<DynamicType: Default> + Send + Sync + 'static,
        I: 'static + IntoIterator<Item = ObjectRef<K>>,
        I::IntoIter: Send,
    {
        self.watches_shared_stream_with(trigger, mapper, Default::default())
    }

    /// As [`watches_shared_stream`](Self::watches_shared_stream), for a kind that is known only at run time.
    #[must_use]
    pub fn watches_shared_stream_with<Other, I>(
        self,
        trigger: impl Stream<Item = Arc<Other>> + Send + 'static,
        mapper: impl Fn(Arc<Other>) -> I + Sync + Send + 'static,
        dyntype: Other::DynamicType,
    ) -> Self
    where
        Other: Resource + Send + Sync + 'static,
        I: 'static + IntoIterator<Item = ObjectRef<K>>,
        I::IntoIter: Send,
    {
        self.with(requests::<_, Other, _, _>(Via::Watches, &dyntype, trigger.map(Ok), mapper))
    }
}

/// A request for each object that `targets` gives for an `Other`, which is `Held` as it is or in
/// an `Arc`.
fn requests<K, Other, Held, I>(
    via: Via,
    dyntype: &Other::DynamicType,
    others: impl Stream<Item = Result<Held, watcher::Error>> + Send + 'static,
    targets: impl Fn(Held) -> I + Send + 'static,
) -> Inputs<K>
where
    K: Resource + Send + Sync + 'static,
    Other: Resource,
    Held: Borrow<Other> + Send + 'static,
    I: IntoIterator<Item = ObjectRef<K>, IntoIter: Send> + 'static,
{
    let watch = Watch::of_stream(&Other::kind(dyntype), others);
    let kind = watch.kind();
    watch.into_inputs(move |other| {
        let cause = Cause::change(via, &kind, other.borrow().kref(), None);
        input::requests(cause, targets(other))
    })
}
