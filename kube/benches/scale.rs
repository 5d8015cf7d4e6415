//! Time and memory an object, beside kube's own `Controller`.
//!
//! Each controller lists ConfigMaps from a stand-in for the API server in the same process, so that
//! the figures are the controller's alone. It reconciles each once and asks for a requeue, on one
//! thread, under a logger at info. The time is that thread's CPU time.

use cpu_time::ThreadTime;
use futures::{Stream, StreamExt, future};
use http::{Request, Response};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::client::Body;
use kube::runtime::controller::{Action, Config};
use kube::runtime::watcher;
use kube::{Api, Client};
use logevent::Format;
use serde_json::json;
use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

const PAGE: usize = 500;
const ROUNDS: usize = 5;
/// Objects, and how many run at once, with 0 for no limit. kube's time an object grows with that
/// number, so 100,000 with no limit would take too long.
const SIZES: [(usize, u16); 3] = [(10_000, 16), (100_000, 16), (10_000, 0)];

type Results = Pin<Box<dyn Stream<Item = bool>>>;
type Pages = Arc<Vec<String>>;

fn pages(objects: usize) -> Pages {
    let object = |n: usize| {
        let metadata = json!({
            "name": format!("web-{n}"),
            "namespace": "shop",
            "uid": format!("0b1c5e0e-6f4b-4c0a-9d57-{n:012}"),
            "resourceVersion": n.to_string(),
            "creationTimestamp": "2025-08-11T11:22:26Z",
        });
        json!({"metadata": metadata, "data": {"message": "Hello"}})
    };
    let page = |n: usize| {
        let next = ((n + 1) * PAGE < objects).then(|| (n + 1).to_string());
        let items: Vec<_> = (n * PAGE..(n + 1) * PAGE).map(object).collect();
        json!({"metadata": {"resourceVersion": "1", "continue": next}, "items": items}).to_string()
    };
    Arc::new((0..objects / PAGE).map(page).collect())
}

fn api(pages: Pages) -> Api<ConfigMap> {
    let serve = move |request: Request<Body>| {
        let pages = Arc::clone(&pages);
        async move {
            let query = request.uri().query().unwrap_or_default();
            if query.contains("watch=true") {
                future::pending::<()>().await;
            }
            let page = query.split('&').find_map(|it| it.strip_prefix("continue=")?.parse().ok());
            let body = pages[page.unwrap_or(0_usize)].clone().into_bytes();
            Ok::<_, Infallible>(Response::new(Body::from(body)))
        }
    };
    Api::all(Client::new(tower::service_fn(serve), "shop"))
}

async fn reconcile(_: Arc<ConfigMap>, _: Arc<()>) -> Result<Action, Infallible> {
    tokio::task::yield_now().await;
    Ok(Action::requeue(Duration::from_mins(5)))
}

macro_rules! start {
    ($controller:ty) => {
        |api, config| -> Results {
            let controller =
                <$controller>::new(api, watcher::Config::default()).with_config(config);
            let results = controller.run(reconcile, |_, _, _| unreachable!(), Arc::new(()));
            Box::pin(results.map(|result| result.is_ok()))
        }
    };
}

/// Microseconds, bytes at the peak, and bytes once every object is reconciled: each for one object.
fn cost(start: fn(Api<ConfigMap>, Config) -> Results, pages: &Pages, config: &Config) -> [f64; 3] {
    let objects = pages.len() * PAGE;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let _entered = runtime.enter();
    let (began, mut kept) = (ThreadTime::now(), None);
    let heap = allocation_counter::measure(|| {
        let results = kept.insert(start(api(Arc::clone(pages)), config.clone()));
        assert!(runtime.block_on(results.take(objects).all(future::ready)));
    });
    [began.elapsed().as_secs_f64() * 1e6, heap.bytes_max as f64, heap.bytes_current as f64]
        .map(|total| total / objects as f64)
}

fn main() -> Result<(), logevent::Error> {
    let _guard = logevent::Logger::builder(Format::zap()).writer(std::io::sink()).init()?;
    let controllers: [fn(_, _) -> _; 2] = [
        start!(logevent_kube::Controller<ConfigMap>),
        start!(kube::runtime::Controller<ConfigMap>),
    ];
    println!("Each cell is logevent-kube / kube = ratio, for one object, the best of {ROUNDS}.\n");
    println!("| Objects | Concurrency | Time, µs | Peak bytes | Bytes afterwards |");
    println!("|--:|--:|--:|--:|--:|");
    for (objects, concurrency) in SIZES {
        let (pages, config) = (pages(objects), Config::default().concurrency(concurrency));
        let rounds = [(); ROUNDS].map(|()| controllers.map(|it| cost(it, &pages, &config)));
        print!("| {objects} | {concurrency} |");
        for figure in 0..3 {
            let best = |n: usize| rounds.iter().map(|it| it[n][figure]).fold(f64::MAX, f64::min);
            print!(" {:.0} / {:.0} = {:.2} |", best(0), best(1), best(0) / best(1));
        }
        println!();
    }
    Ok(())
}
