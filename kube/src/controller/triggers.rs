//! What else, beside its own changes, has an object reconciled.

use super::Controller;
use crate::input::{self, Input, Inputs};
use crate::related::{Audience, Related};
use crate::watch::Watch;
use crate::{Cause, KRefExt, Operation, Via};
use futures::{Stream, StreamExt, stream};
use kube::runtime::reflector::ObjectRef;
use kube::runtime::watcher::{self, Event};
use kube::{Api, Resource};
use serde::de::DeserializeOwned;
use std::fmt::Debug;
use std::hash::Hash;

impl<K> Controller<K>
where
    K: Clone + Resource + DeserializeOwned + Debug + Send + Sync + 'static,
    K::DynamicType: Eq + Hash + Clone,
{
    /// Reconciles an object when a `Child` that names it as an owner changes.
    #[must_use]
    pub fn owns<Child>(self, api: Api<Child>, wc: watcher::Config) -> Self
    where
        Child: Clone + Resource<DynamicType = ()> + DeserializeOwned + Debug + Send + 'static,
    {
        self.owns_with(api, (), wc)
    }

    /// As [`owns`](Self::owns), for a kind that is known only at run time.
    #[must_use]
    pub fn owns_with<Child>(
        self,
        api: Api<Child>,
        dyntype: Child::DynamicType,
        wc: watcher::Config,
    ) -> Self
    where
        Child: Clone + Resource + DeserializeOwned + Debug + Send + 'static,
        Child::DynamicType: Debug + Eq + Hash + Clone,
    {
        #[allow(deprecated, reason = "its successor needs an `Api` of another type")]
        let events = watcher::metadata_watcher(api, wc);
        let (kind, owner_type) = (Child::kind(&dyntype), self.dyntype.clone());
        let owners = move |child| input::owners(&child, &owner_type);
        let owner_type = self.dyntype.clone();
        let audience = move |child: &_| match &input::owners::<K>(child, &owner_type)[..] {
            [] => None,
            [owner] => Some(Audience::named(&owner.name)),
            _ => Some(Audience::EVERYONE),
        };
        self.with(requests(Via::Owns, Watch::of_events(&kind, events), owners, audience))
    }

    /// Reconciles the objects that `mapper` gives for each `Other` that changes.
    ///
    /// If an `Other` is deleted while the watch is down, there is nothing to give `mapper`, so every
    /// object is reconciled.
    #[must_use]
    pub fn watches<Other, I>(
        self,
        api: Api<Other>,
        wc: watcher::Config,
        mapper: impl Fn(Other) -> I + Sync + Send + 'static,
    ) -> Self
    where
        Other: Clone + Resource + DeserializeOwned + Debug + Send + 'static,
        Other::DynamicType: Default + Debug + Clone + Eq + Hash,
        I: 'static + IntoIterator<Item = ObjectRef<K>>,
        I::IntoIter: Send,
    {
        self.watches_with(api, Default::default(), wc, mapper)
    }

    /// As [`watches`](Self::watches), for a kind that is known only at run time.
    #[must_use]
    pub fn watches_with<Other, I>(
        self,
        api: Api<Other>,
        dyntype: Other::DynamicType,
        wc: watcher::Config,
        mapper: impl Fn(Other) -> I + Sync + Send + 'static,
    ) -> Self
    where
        Other: Clone + Resource + DeserializeOwned + Debug + Send + 'static,
        Other::DynamicType: Debug + Clone + Eq + Hash,
        I: 'static + IntoIterator<Item = ObjectRef<K>>,
        I::IntoIter: Send,
    {
        let watch = Watch::of_api(&Other::kind(&dyntype), api, wc);
        self.with(requests(Via::Watches, watch, mapper, |_| Some(Audience::EVERYONE)))
    }

    /// Reconciles every object each time `trigger` yields. Its causes name it `reconcile-all`.
    #[must_use]
    pub fn reconcile_all_on(self, trigger: impl Stream<Item = ()> + Send + 'static) -> Self {
        let (store, dyntype) = (self.store(), self.dyntype.clone());
        let everything = move |()| {
            let dyntype = dyntype.clone();
            stream::iter(store.state())
                .map(move |object| ObjectRef::from_obj_with(&*object, dyntype.clone()))
        };
        self.reconcile_on_named("reconcile-all", trigger.flat_map(everything))
    }

    /// Reconciles each object that `trigger` yields.
    #[must_use]
    pub fn reconcile_on(self, trigger: impl Stream<Item = ObjectRef<K>> + Send + 'static) -> Self {
        self.with(input::external(None, trigger))
    }

    /// As [`reconcile_on`](Self::reconcile_on), with `name` as the `trigger` of its causes.
    #[must_use]
    pub fn reconcile_on_named(
        self,
        name: &str,
        trigger: impl Stream<Item = ObjectRef<K>> + Send + 'static,
    ) -> Self {
        self.with(input::external(Some(name), trigger))
    }
}

/// A request for each object that `targets` gives for an owned or watched one, and for the
/// `audience` of one that a new list lacks.
fn requests<K, Other, I>(
    via: Via,
    watch: Watch<Event<Other>>,
    targets: impl Fn(Other) -> I + Send + 'static,
    audience: impl Fn(&Other) -> Option<Audience> + Send + 'static,
) -> Inputs<K>
where
    K: Resource + Send + Sync + 'static,
    Other: Resource + Send + 'static,
    I: IntoIterator<Item = ObjectRef<K>, IntoIter: Send> + 'static,
{
    let (kind, mut related) = (watch.kind(), Related::default());
    watch.into_inputs(move |event| {
        let (change, missing) = match event {
            Event::InitApply(other) => (Some((other, Operation::List)), None),
            Event::Apply(other) => (Some((other, Operation::Apply)), None),
            Event::Delete(other) => (Some((other, Operation::Delete)), None),
            Event::Init => {
                related.list_begins();
                (None, None)
            }
            Event::InitDone => (None, Some(related.list_ends()).filter(|it| !it.is_empty())),
        };
        let requests = change.map(|(other, op)| {
            related.note(&other, audience(&other).filter(|_| op != Operation::Delete));
            let cause = Cause::change(via, &kind, other.kref(), Some(op));
            input::requests(cause, targets(other))
        });
        let missing = missing.map(|it| Input::Missing(it, Cause::missing(via, &kind)));
        requests.into_iter().flatten().chain(missing)
    })
}
