//! However edits, expired watches and the pages of new lists are mixed, no change is lost.

use futures::StreamExt;
use http::{Request, Response};
use k8s_openapi::api::core::v1::{ConfigMap, Secret, Service};
use kube::client::Body;
use kube::runtime::controller::Action;
use kube::runtime::reflector::{self, ObjectRef};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, ResourceExt};
use logevent_kube::Controller;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::watch;
use tokio::time::sleep;

const OWN: &str = "configmaps";
/// Each owned or watched object concerns the reconciled object of the same name.
const KINDS: &[&str] = &[OWN, "secrets", "services"];

#[derive(Clone, Copy, Debug)]
enum Step {
    Write(&'static str, u8),
    Delete(&'static str, u8),
    Wait(u64),
    /// Ends every watch, with no way to resume.
    Expire,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        5 => (select(KINDS), 0..5_u8).prop_map(|(kind, name)| Step::Write(kind, name)),
        2 => (select(KINDS), 0..5_u8).prop_map(|(kind, name)| Step::Delete(kind, name)),
        3 => (0..3000_u64).prop_map(Step::Wait),
        1 => Just(Step::Expire),
    ];
    prop::collection::vec(step, 10..60)
}

/// A stand-in for the API server, and what the controller did with it.
#[derive(Default)]
struct World {
    objects: BTreeMap<(&'static str, u8), Value>,
    /// Each write's kind and watch event. A version is a length of this.
    history: Vec<(&'static str, Value)>,
    oldest_version: usize,
    /// The version and the objects of each list that was begun.
    lists: Vec<(usize, Vec<Value>)>,
    /// Whether each object existed when the controller last heard of it.
    sent: BTreeMap<(String, String), bool>,
    /// For each name, the version of the last write that a reconcile must follow.
    due: BTreeMap<u8, usize>,
    /// For each name, the object's version and the server's at its last reconcile.
    reconciled: BTreeMap<u8, (String, usize)>,
}

impl World {
    fn change(&mut self, kind: &'static str, name: u8, is_deleted: bool) {
        let version = self.history.len() + 1;
        let owner =
            json!({"apiVersion": "v1", "kind": "ConfigMap", "name": name.to_string(), "uid": ""});
        let object = json!({"metadata": {
            "name": name.to_string(),
            "namespace": "shop",
            "resourceVersion": version.to_string(),
            "ownerReferences": [owner],
        }});
        let change = if is_deleted { "DELETED" } else { "MODIFIED" };
        match is_deleted {
            true if self.objects.remove(&(kind, name)).is_none() => return,
            true => {}
            false => _ = self.objects.insert((kind, name), object.clone()),
        }
        self.history.push((kind, json!({"type": change, "object": object})));
        // Nobody can know of an object that came and went unseen.
        if is_deleted && kind != OWN && !self.was_sent(kind, name) {
            self.due.remove(&name);
        } else {
            self.due.insert(name, version);
        }
    }

    fn was_sent(&self, kind: &str, name: u8) -> bool {
        self.sent.get(&(kind.to_owned(), name.to_string())) == Some(&true)
    }

    fn note_sent(&mut self, kind: &str, object: &Value, exists: bool) {
        let name = object["metadata"]["name"].as_str().unwrap().to_owned();
        self.sent.insert((kind.to_owned(), name), exists);
    }

    /// Two objects of a list, as they were when it began.
    fn page(&mut self, kind: &str, token: Option<usize>) -> Value {
        let token = token.unwrap_or_else(|| {
            let objects = self.objects.iter().filter(|(key, _)| key.0 == kind);
            self.lists.push((self.history.len(), objects.map(|(_, it)| it.clone()).collect()));
            self.lists.len() - 1
        });
        let (version, rest) = &mut self.lists[token];
        let items = Vec::from_iter(rest.drain(..rest.len().min(2)));
        let next = (!rest.is_empty()).then(|| token.to_string());
        let metadata = json!({"resourceVersion": version.to_string(), "continue": next});
        json!({"metadata": metadata, "items": items})
    }

    /// The first event after `version`, if there is one yet.
    fn next_event(&self, kind: &str, version: usize) -> Option<Value> {
        if version < self.oldest_version {
            let expired = json!({"status": "Failure", "code": 410, "reason": "Expired"});
            return Some(json!({"type": "ERROR", "object": expired}));
        }
        self.history[version..].iter().find(|it| it.0 == kind).map(|it| it.1.clone())
    }
}

type Shared = watch::Sender<World>;

async fn reply(world: Shared, request: Request<Body>) -> Result<Response<Body>, Infallible> {
    let (kind, query) = (request.uri().path().rsplit('/').next().unwrap(), request.uri().query());
    let number = |key| query?.split('&').find_map(|it| it.strip_prefix(key)?.parse().ok());
    let mut reply = Value::Null;
    if let Some(version) = number("resourceVersion=") {
        let mut changes = world.subscribe();
        let has_news = |world: &World| world.next_event(kind, version).is_some();
        reply = changes.wait_for(has_news).await.unwrap().next_event(kind, version).unwrap();
        if reply["type"] != "ERROR" {
            world
                .send_modify(|it| it.note_sent(kind, &reply["object"], reply["type"] != "DELETED"));
        }
    } else {
        sleep(Duration::from_millis(300)).await;
        world.send_modify(|world| {
            reply = world.page(kind, number("continue="));
            reply["items"]
                .as_array()
                .unwrap()
                .iter()
                .for_each(|it| world.note_sent(kind, it, true));
        });
    }
    Ok(Response::new(Body::from(format!("{reply}\n").into_bytes())))
}

async fn reconcile(object: Arc<ConfigMap>, world: Arc<Shared>) -> Result<Action, Infallible> {
    world.send_modify(|world| {
        let versions = (object.resource_version().unwrap(), world.history.len());
        world.reconciled.insert(object.name_any().parse().unwrap(), versions);
    });
    sleep(Duration::from_millis(100)).await;
    Ok(Action::await_change())
}

fn of_own_stream(api: Api<ConfigMap>) -> Controller<ConfigMap> {
    let (reader, writer) = reflector::store();
    let objects = watcher(api, Default::default()).reflect(writer).applied_objects();
    Controller::for_stream(objects, reader)
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn check(steps: &[Step], controller: fn(Api<ConfigMap>) -> Controller<ConfigMap>) {
    let world = Shared::default();
    world.send_modify(|world| world.change(OWN, 0, false));
    let server = world.clone();
    let client = Client::new(tower::service_fn(move |it| reply(server.clone(), it)), "shop");
    let same_name = |it: Service| [ObjectRef::new(&it.name_any()).within("shop")];
    let results = controller(Api::all(client.clone()))
        .owns(Api::<Secret>::all(client.clone()), Default::default())
        .watches(Api::all(client), Default::default(), same_name)
        .run(reconcile, |_, _, _| unreachable!(), Arc::new(world.clone()));
    tokio::spawn(results.count());

    for &step in steps {
        match step {
            Step::Write(kind, name) => world.send_modify(|it| it.change(kind, name, false)),
            Step::Delete(kind, name) => world.send_modify(|it| it.change(kind, name, true)),
            Step::Wait(millis) => sleep(Duration::from_millis(millis)).await,
            Step::Expire => world.send_modify(|world| {
                world.history.push(("other", Value::Null));
                world.oldest_version = world.history.len();
            }),
        }
    }
    sleep(Duration::from_mins(10)).await;

    let world = world.borrow();
    for ((_, name), object) in world.objects.iter().filter(|(key, _)| key.0 == OWN) {
        let (version, at) = world.reconciled.get(name).expect("every object is reconciled");
        assert_eq!(object["metadata"]["resourceVersion"], *version, "{name} is out of date");
        assert!(Some(at) >= world.due.get(name), "{name} missed a change to a related object");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_object_is_last_reconciled_at_its_last_version(steps in steps()) {
        check(&steps, |api| Controller::new(api, Default::default()));
    }

    #[test]
    fn so_it_is_from_the_program_s_own_stream(steps in steps()) {
        check(&steps, of_own_stream);
    }
}
