//! The controller.

mod logging;
mod streams;
mod triggers;

use crate::input::{self, Inputs};
use crate::opaque::Pacing;
use crate::paths::{ChangedPaths, Comparable};
use crate::runner::Runner;
use crate::settings::Settings;
use crate::signal;
use crate::tracker::Tracker;
use crate::watch::Watch;
use futures::channel::oneshot;
use futures::future::{self, BoxFuture};
use futures::{FutureExt, Stream, StreamExt, TryFuture, stream};
use kube::runtime::controller::{Action, Config, Error};
use kube::runtime::reflector::store::Writer;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::runtime::utils::{Backoff, StreamBackoff};
use kube::runtime::watcher::{self, DefaultBackoff};
use kube::{Api, Resource};
use serde::de::DeserializeOwned;
use std::fmt::{self, Debug};
use std::hash::Hash;
use std::sync::Arc;

/// [`kube::runtime::Controller`], with a log that says why each reconcile ran.
///
/// Queueing, debouncing and backoff are kube's own, and the methods that both have take the same
/// arguments. `K` must also be `Serialize`, or a `DeserializeGuard` of such a type, so that a
/// warning can name the paths that keep changing. That is the constructors' bound `Comparable`,
/// whose `Marker` is always inferred.
///
/// A request for a cluster-scoped object loses its namespace. In kube, a namespaced child passes its
/// own on, and so gives its owner a second place in the queue.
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
    settings: Settings,
    dyntype: K::DynamicType,
    store: Store<K>,
    changed_paths: ChangedPaths<K>,
    inputs: Vec<Inputs<K>>,
    backoff: Box<dyn Backoff + Send>,
    config: Config,
    graceful_shutdowns: Vec<BoxFuture<'static, ()>>,
    stops_on_signal: bool,
}

impl<K> Controller<K>
where
    K: Clone + Resource + DeserializeOwned + Debug + Send + Sync + 'static,
    K::DynamicType: Eq + Hash + Clone,
{
    /// Makes a controller for the objects of `main_api` that `wc` selects.
    #[must_use]
    pub fn new<Marker>(main_api: Api<K>, wc: watcher::Config) -> Self
    where
        K: Comparable<Marker>,
        K::DynamicType: Default,
    {
        Self::new_with(main_api, wc, Default::default())
    }

    /// As [`new`](Self::new), for a kind that is known only at run time.
    #[must_use]
    pub fn new_with<Marker>(main_api: Api<K>, wc: watcher::Config, dyntype: K::DynamicType) -> Self
    where
        K: Comparable<Marker>,
    {
        let client = main_api.clone().into_client();
        let watch = Watch::of_api(&K::kind(&dyntype), main_api, wc);
        let (mut writer, own_type) = (Writer::new(dyntype.clone()), dyntype.clone());
        let store = writer.as_reader();
        let inputs = watch.into_inputs(move |event| input::reflect(&mut writer, &own_type, event));
        let mut controller = Self::for_inputs(inputs, store, dyntype);
        controller.settings.client = Some(client);
        controller
    }

    fn for_inputs<Marker>(inputs: Inputs<K>, store: Store<K>, dyntype: K::DynamicType) -> Self
    where
        K: Comparable<Marker>,
    {
        let settings = Settings::for_kind(&K::kind(&dyntype));
        Self {
            settings,
            dyntype,
            store,
            changed_paths: K::changed_paths,
            inputs: vec![inputs],
            backoff: Box::<DefaultBackoff>::default(),
            config: Config::default(),
            graceful_shutdowns: Vec::new(),
            stops_on_signal: false,
        }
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

    fn with(mut self, inputs: Inputs<K>) -> Self {
        self.inputs.push(inputs);
        self
    }

    /// Runs the controller for as long as the stream is polled.
    ///
    /// The stream yields what kube's does. Failed reconciles and watches are logged already, so it
    /// is enough to drain it. Dropping it cancels the running reconciles.
    ///
    /// # Panics
    ///
    /// At once, with a version of kube whose `Action` or `Config` this crate cannot read.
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
        let Self { settings, dyntype, store, changed_paths, inputs, backoff, config, .. } = self;
        let (graceful, forced) =
            shutdowns(&settings.name, self.graceful_shutdowns, self.stops_on_signal);
        let inputs = StreamBackoff::new(stream::select_all(inputs), backoff).take_until(graceful);
        let tracker = Tracker::new(settings, dyntype, store, changed_paths);
        let pacing = Pacing::of(&config);

        // The runner needs tokio's runtime and the caller's span, so it waits for the first poll.
        let start = move |_: &mut std::task::Context<'_>| {
            let mut runner = Runner::new(tracker, inputs.boxed(), forced, pacing);
            stream::poll_fn(move |cx| {
                runner.poll_next(
                    cx,
                    |object| reconciler(object, Arc::clone(&context)),
                    |object, error| error_policy(object, error, Arc::clone(&context)),
                )
            })
        };
        future::lazy(start).flatten_stream().fuse()
    }
}

impl<K> Debug for Controller<K>
where
    K: Clone + Resource + Debug + 'static,
    K::DynamicType: Eq + Hash,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Controller").field("name", &self.settings.name).finish_non_exhaustive()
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

/// A user's struct that holds kube's controller has these bounds, and must compile with ours.
#[cfg(test)]
#[expect(dead_code, reason = "it only has to compile")]
struct Holder<K>(Controller<K>, kube::runtime::Controller<K>)
where
    K: Clone + Resource + Debug + 'static,
    K::DynamicType: Eq + Hash;
