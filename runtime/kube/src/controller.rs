//! The controller.

use crate::pace::Limit;
use crate::tracker::{Run, Tracker, WriteToStore};
use crate::trigger::{self, Triggers};
use crate::{KRefExt, Via, signal};
use futures::channel::oneshot;
use futures::future::{self, BoxFuture};
use futures::stream::{self, BoxStream};
use futures::{FutureExt, Stream, StreamExt, TryFuture, TryFutureExt, TryStreamExt};
use kube::runtime::controller::{Action, Config, Error, applier};
use kube::runtime::reflector::store::Writer;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::runtime::utils::{Backoff, CancelableJoinHandle, StreamBackoff};
use kube::runtime::watcher::{self, DefaultBackoff, watcher};
use kube::{Api, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::{self, Debug};
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;
use tokio::runtime::Handle;
use tracing::Span;

/// [`kube::runtime::Controller`], with a log that says why each reconcile ran.
///
/// Queueing, debouncing and backoff are kube's own, and the methods that both have take the same
/// arguments. `K` must also be `Serialize`, so that a warning can name the paths that keep changing.
///
/// ```no_run
/// use futures::StreamExt;
/// use k8s_openapi::api::apps::v1::Deployment;
/// use k8s_openapi::api::core::v1::ConfigMap;
/// use kube::runtime::{controller::Action, watcher};
/// use kube::{Api, Client};
/// use logevent_kube::Controller;
/// use std::{sync::Arc, time::Duration};
///
/// async fn reconcile(_: Arc<Deployment>, _: Arc<()>) -> Result<Action, kube::Error> {
///     tracing::info!("this line names the Deployment");
///     Ok(Action::await_change())
/// }
///
/// # async fn run(client: Client) {
/// Controller::new(Api::all(client.clone()), watcher::Config::default())
///     .owns(Api::<ConfigMap>::all(client), watcher::Config::default())
///     .shutdown_on_signal()
///     .run(reconcile, |_, _, _| Action::requeue(Duration::from_secs(5)), Arc::new(()))
///     .for_each(|_| async {})
///     .await;
/// # }
/// ```
pub struct Controller<K>
where
    K: Clone + Resource + Debug + 'static,
    K::DynamicType: Eq + Hash,
{
    name: String,
    dyntype: K::DynamicType,
    events: BoxStream<'static, watcher::Result<watcher::Event<K>>>,
    store: Store<K>,
    /// A closure, because naming `Writer` here would add a bound that kube's struct does not have.
    write: WriteToStore<K>,
    triggers: Vec<Triggers<K>>,
    backoff: Box<dyn Backoff + Send>,
    config: Config,
    limit: Limit,
    graceful_shutdowns: Vec<BoxFuture<'static, ()>>,
    stops_on_signal: bool,
}

impl<K> Controller<K>
where
    K: Clone + Resource + DeserializeOwned + Serialize + Debug + Send + Sync + 'static,
    K::DynamicType: Eq + Hash + Clone,
{
    /// Makes a controller for the objects of `main_api` that `wc` selects.
    #[must_use]
    pub fn new(main_api: Api<K>, wc: watcher::Config) -> Self
    where
        K::DynamicType: Default,
    {
        Self::new_with(main_api, wc, Default::default())
    }

    /// As [`new`](Self::new), for a kind that is known only at run time.
    #[must_use]
    pub fn new_with(main_api: Api<K>, wc: watcher::Config, dyntype: K::DynamicType) -> Self {
        let mut writer = Writer::new(dyntype.clone());
        Self {
            name: K::kind(&dyntype).to_lowercase(),
            events: watcher(main_api, wc).boxed(),
            store: writer.as_reader(),
            write: Box::new(move |event| writer.apply_watcher_event(event)),
            dyntype,
            triggers: Vec::new(),
            backoff: Box::<DefaultBackoff>::default(),
            config: Config::default(),
            limit: Limit::default(),
            graceful_shutdowns: Vec::new(),
            stops_on_signal: false,
        }
    }

    /// Sets the value of the key `controller`. The default is the kind in lower case.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Sets how many reconciles of one object within `window` bring a warning. The default is 20
    /// in a minute, and the least is two.
    #[must_use]
    pub fn hot_loop_threshold(self, reconciles: usize, window: Duration) -> Self {
        Self { limit: Limit::new(reconciles, window), ..self }
    }

    /// Sets the debounce time and the concurrency.
    #[must_use]
    pub fn with_config(self, config: Config) -> Self {
        Self { config, ..self }
    }

    /// Sets how long to wait after a watch fails.
    #[must_use]
    pub fn trigger_backoff(self, backoff: impl Backoff + 'static) -> Self {
        Self { backoff: Box::new(backoff), ..self }
    }

    /// The controller's cache of its objects, which fills once it runs.
    pub fn store(&self) -> Store<K> {
        self.store.clone()
    }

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
        let owner_type = self.dyntype.clone();
        let owners = move |child| trigger::owners(&child, &owner_type);
        self.with(trigger::related(Via::Owns, Child::kind(&dyntype).into(), events, owners))
    }

    /// Reconciles the objects that `mapper` gives for each `Other` that changes.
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
        let kind = Other::kind(&dyntype).into();
        self.with(trigger::related(Via::Watches, kind, watcher(api, wc), mapper))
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
        self.with(trigger::external(None, trigger))
    }

    /// As [`reconcile_on`](Self::reconcile_on), with `name` as the `trigger` of its causes.
    #[must_use]
    pub fn reconcile_on_named(
        self,
        name: &str,
        trigger: impl Stream<Item = ObjectRef<K>> + Send + 'static,
    ) -> Self {
        self.with(trigger::external(Some(name), trigger))
    }

    /// Once `trigger` resolves, takes no more requests, and ends when the running reconciles have.
    #[must_use]
    pub fn graceful_shutdown_on(
        mut self,
        trigger: impl Future<Output = ()> + Send + Sync + 'static,
    ) -> Self {
        self.graceful_shutdowns.push(trigger.boxed());
        self
    }

    /// Shuts down gracefully at Ctrl+C or SIGTERM, and cancels the running reconciles at a second.
    #[must_use]
    pub fn shutdown_on_signal(self) -> Self {
        Self { stops_on_signal: true, ..self }
    }

    fn with(mut self, triggers: Triggers<K>) -> Self {
        self.triggers.push(triggers);
        self
    }

    /// Runs the controller for as long as the stream is polled.
    ///
    /// The stream yields what kube's does. Failed reconciles and watches are logged already, so it
    /// is enough to drain it.
    #[allow(clippy::type_complexity, reason = "it is kube's signature")]
    pub fn run<ReconcilerFut, Ctx>(
        self,
        mut reconciler: impl FnMut(Arc<K>, Arc<Ctx>) -> ReconcilerFut,
        error_policy: impl Fn(Arc<K>, &ReconcilerFut::Error, Arc<Ctx>) -> Action,
        context: Arc<Ctx>,
    ) -> impl Stream<Item = Result<(ObjectRef<K>, Action), Error<ReconcilerFut::Error, watcher::Error>>>
    where
        K::DynamicType: Debug + Unpin,
        ReconcilerFut: TryFuture<Ok = Action> + Send + 'static,
        ReconcilerFut::Error: std::error::Error + Send + 'static,
    {
        let Self { name, dyntype, events, store, mut write, mut triggers, .. } = self;
        let (graceful, forced) = shutdowns(&name, self.graceful_shutdowns, self.stops_on_signal);
        let shared = Arc::new(Tracker::new(name, dyntype, store.clone(), self.limit));

        let tracker = Arc::clone(&shared);
        let reflect = move |event| future::ready(tracker.reflect(&mut write, event).transpose());
        triggers.push(events.filter_map(reflect).boxed());

        // Nothing buffers between this and kube's queue, so notes and requests stay in step.
        let tracker = Arc::clone(&shared);
        let queue = StreamBackoff::new(stream::select_all(triggers), self.backoff)
            .take_until(graceful)
            .filter_map(move |next| {
                future::ready(match next {
                    Ok(trigger) => tracker.enqueue(trigger).map(Ok),
                    Err(failure) => Some(Err(tracker.watch_failed(failure))),
                })
            });

        let tracker = Arc::clone(&shared);
        let on_error = move |object: Arc<K>, failed: &Failed<ReconcilerFut::Error>, context| {
            let policy = || error_policy(Arc::clone(&object), &failed.error, context);
            let action = failed.run.in_scope(policy);
            tracker.finish(object.kref(), &action, Via::ErrorRetry);
            action
        };

        let tracker = Arc::clone(&shared);
        let start = move |_: &mut std::task::Context<'_>| {
            // The span that the stream is polled in. Later the current one is kube's.
            let outer = Span::current();
            let reconcile = move |object: Arc<K>, context| {
                let run = tracker.begin(object.kref(), &outer);
                let work = run.in_scope(|| reconciler(Arc::clone(&object), context));
                let work = run.around(TryFutureExt::into_future(work));
                let tracker = Arc::clone(&tracker);
                CancelableJoinHandle::spawn(work, &Handle::current())
                    .inspect_ok(move |action| {
                        tracker.finish(object.kref(), action, Via::Requeue);
                    })
                    .map_err(move |error| {
                        run.log_failure(&error);
                        Failed { error, run }
                    })
            };
            applier(reconcile, on_error, context, store, queue, self.config)
        };

        future::lazy(start).flatten_stream().take_until(forced).map_err(move |error| match error {
            Error::ObjectNotFound(object) => {
                shared.forget_if_gone((*object).clone());
                Error::ObjectNotFound(object)
            }
            Error::ReconcilerFailed(failed, object) => {
                Error::ReconcilerFailed(failed.error, object)
            }
            Error::QueueError(error) => Error::QueueError(error),
            Error::RunnerError(error) => Error::RunnerError(error),
        })
    }
}

impl<K> Debug for Controller<K>
where
    K: Clone + Resource + Debug + 'static,
    K::DynamicType: Eq + Hash,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Controller").field("name", &self.name).finish_non_exhaustive()
    }
}

/// What ends at a graceful shutdown, and what ends at a forced one.
fn shutdowns(
    name: &str,
    mut graceful: Vec<BoxFuture<'static, ()>>,
    on_signal: bool,
) -> (BoxFuture<'static, ()>, BoxFuture<'static, ()>) {
    let (first, forced) = if on_signal {
        let (sender, receiver) = oneshot::channel();
        (receiver.map(drop).boxed(), signal::second_signal(name.to_owned(), sender).boxed())
    } else {
        (future::pending().boxed(), future::pending().boxed())
    };
    graceful.push(first);
    (future::select_all(graceful).map(drop).boxed(), forced)
}

/// Carries a reconcile's context through kube to the error policy.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
struct Failed<E> {
    error: E,
    run: Run,
}

/// A user's struct that holds kube's controller has these bounds, and must compile with ours.
#[cfg(test)]
#[expect(dead_code, reason = "it only has to compile")]
struct Holder<K>(Controller<K>, kube::runtime::Controller<K>)
where
    K: Clone + Resource + Debug + 'static,
    K::DynamicType: Eq + Hash;
