//! The controller reconciles the same objects at the same times as kube's own machinery.

use futures::future::{self, BoxFuture};
use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::ResourceExt;
use kube::runtime::controller::{Action, Config, Error, applier};
use kube::runtime::reflector::{self, ObjectRef, Store};
use kube::runtime::watcher::{self, Event};
use logevent_kube::Controller;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// The store has objects with these names. Requests also name one more.
const OBJECTS: u8 = 4;

/// What happens to a controller. Times are in milliseconds, from ranges so wide that none are equal.
#[derive(Clone, Debug)]
struct Script {
    debounce: u64,
    concurrency: u16,
    store_ready_after: u64,
    /// The pause before each, and its object. A graceful shutdown follows the last.
    requests: Vec<(u64, u8)>,
    /// For each reconcile in turn: how long it takes, whether it fails, and when to run it again.
    reconciles: Vec<(u64, bool, Option<u64>)>,
}

fn scripts() -> impl Strategy<Value = Script> {
    let time = || 1..100_000_u64;
    let requests = prop::collection::vec((time(), 0..=OBJECTS), 1..40);
    let reconciles = prop::collection::vec((time(), any::<bool>(), prop::option::of(time())), 50);
    (prop_oneof![Just(0), time()], 0..3_u16, time(), requests, reconciles).prop_map(
        |(debounce, concurrency, store_ready_after, requests, reconciles)| Script {
            debounce,
            concurrency,
            store_ready_after,
            requests,
            reconciles,
        },
    )
}

#[derive(Debug, thiserror::Error)]
#[error("failed")]
struct Failed(Action);

/// The reconciles that are still to come.
type Context = Arc<Mutex<Vec<(u64, bool, Option<u64>)>>>;
type Results =
    BoxStream<'static, Result<(ObjectRef<ConfigMap>, Action), Error<Failed, watcher::Error>>>;
type Requests = BoxStream<'static, ObjectRef<ConfigMap>>;

fn reconcile(_: Arc<ConfigMap>, context: Context) -> BoxFuture<'static, Result<Action, Failed>> {
    let (takes, fails, again) = context.lock().unwrap().pop().unwrap_or((7919, false, None));
    let action = again.map_or(Action::await_change(), |it| Action::requeue(millis(it)));
    sleep(millis(takes)).map(move |()| if fails { Err(Failed(action)) } else { Ok(action) }).boxed()
}

fn error_policy(_: Arc<ConfigMap>, error: &Failed, _: Context) -> Action {
    error.0.clone()
}

fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn kube_s(
    store: Store<ConfigMap>,
    requests: Requests,
    config: Config,
    context: Context,
) -> Results {
    applier(reconcile, error_policy, context, store, requests.map(Ok), config).boxed()
}

fn ours(store: Store<ConfigMap>, requests: Requests, config: Config, context: Context) -> Results {
    let controller = Controller::for_stream(stream::empty(), store).reconcile_on(requests);
    controller.with_config(config).run(reconcile, error_policy, context).boxed()
}

type Start = fn(Store<ConfigMap>, Requests, Config, Context) -> Results;

/// Each item of the controller's stream, and when it came.
#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn timeline(script: Script, controller: Start) -> Vec<(Duration, String)> {
    let (store, mut writer) = reflector::store();
    tokio::spawn(async move {
        sleep(millis(script.store_ready_after)).await;
        for name in 0..OBJECTS {
            let mut object = ConfigMap::default();
            object.metadata.name = Some(name.to_string());
            writer.apply_watcher_event(&Event::InitApply(object));
        }
        writer.apply_watcher_event(&Event::InitDone);
    });
    let request = |(pause, name): (u64, u8)| {
        sleep(millis(pause)).map(move |()| ObjectRef::new(&name.to_string()))
    };
    let shutdown = stream::iter([millis(104_729)]).then(sleep).filter_map(|()| future::ready(None));
    let requests = stream::iter(script.requests).then(request).chain(shutdown).boxed();
    let config =
        Config::default().debounce(millis(script.debounce)).concurrency(script.concurrency);

    let start = Instant::now();
    let results = controller(store, requests, config, Arc::new(script.reconciles.into()));
    let mut items: Vec<_> = results.map(|it| (start.elapsed(), format!("{it:?}"))).collect().await;
    items.push((start.elapsed(), "the end".to_owned()));
    items.sort();
    items
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        // Shrinking would make times equal.
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_result_comes_at_the_same_time(script in scripts()) {
        prop_assert_eq!(timeline(script.clone(), ours), timeline(script, kube_s));
    }
}

#[tokio::test]
async fn a_store_that_will_never_fill_is_an_error() {
    for controller in [kube_s, ours] {
        let store = reflector::store().0;
        let mut results =
            controller(store, stream::pending().boxed(), Config::default(), Arc::default());
        assert!(matches!(results.next().await, Some(Err(Error::RunnerError(_)))));
    }
}

#[tokio::test(start_paused = true)]
async fn dropping_the_stream_cancels_its_reconciles_and_no_wait_is_too_long() {
    let (store, mut writer) = reflector::store();
    let objects = ["stuck", "done"].map(|name| {
        let mut object = ConfigMap::default();
        object.metadata.name = Some(name.to_owned());
        writer.apply_watcher_event(&Event::InitApply(object.clone()));
        Ok(object)
    });
    writer.apply_watcher_event(&Event::InitDone);
    let reconcile = async |object: Arc<ConfigMap>, _held: Arc<()>| {
        if object.name_any() == "stuck" {
            future::pending::<()>().await;
        }
        io::Result::Ok(Action::requeue(Duration::MAX))
    };
    let context = Arc::new(());
    let mut results = Controller::for_stream(stream::iter(objects).chain(stream::pending()), store)
        .slow_after(Duration::MAX)
        .run(reconcile, |_, _, _| unreachable!(), Arc::clone(&context))
        .boxed();
    assert_eq!(results.next().await.unwrap().unwrap().0.name, "done");

    drop(results);
    sleep(millis(1)).await;
    assert_eq!(Arc::strong_count(&context), 1);
}
