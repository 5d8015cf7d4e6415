//! The controller and its reconciler.

use crate::events::{
    Change, ConfigMapWritten, Failure, Published, Starting, StatusChanged, Stopped,
};
use crate::{Greeting, GreetingStatus, Steady};
use futures::{Stream, StreamExt};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use k8s_openapi::jiff::Timestamp;
use kube::api::{ObjectMeta, Patch, PatchParams};
use kube::runtime::controller::Action;
use kube::runtime::events::Recorder;
use kube::runtime::reflector::ObjectRef;
use kube::runtime::watcher;
use kube::{Api, Client, Resource, ResourceExt};
use logevent::{Diff, LogEvent};
use logevent_kube::{Controller, KRefExt, Outcome, ShortError};
use serde_json::json;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tracing::Level;

/// What every reconcile shares.
pub struct Context {
    /// The cluster.
    pub client: Client,
    /// The one namespace to watch, if not all of them.
    pub namespace: Option<String>,
    /// Whether to put the time in the status, so that each write causes the next.
    pub timestamp_bug: bool,
}

impl Context {
    fn api<K>(&self, namespace: Option<&str>) -> Api<K>
    where
        K: Resource<DynamicType = (), Scope = NamespaceResourceScope>,
    {
        match namespace {
            Some(namespace) => Api::namespaced(self.client.clone(), namespace),
            None => Api::all(self.client.clone()),
        }
    }
}

/// Runs until Ctrl+C or SIGTERM. Each item of `requests` brings a reconcile.
pub async fn run(
    context: Context,
    requests: impl Stream<Item = ObjectRef<Greeting>> + Send + 'static,
) {
    let namespace = context.namespace.as_deref();
    Starting { watched_namespace: namespace }.emit();

    let controller =
        Controller::<Greeting>::new(context.api(namespace), watcher::Config::default());
    let greetings = controller.store();
    let users_of = move |secret: Secret| {
        let users = greetings.state().into_iter().filter(move |greeting| {
            greeting.namespace() == secret.namespace()
                && greeting.spec.secret_name == secret.name_any()
        });
        users.map(|greeting| ObjectRef::from_obj(&*greeting))
    };
    controller
        .named("greeter")
        .log_reconciles(Level::INFO)
        .error_level(error_level)
        .level_annotation("example.com/log-level")
        .publish_events(Recorder::new(context.client.clone(), "greeter".into()))
        // Both are short, so that a demo need not wait for them.
        .slow_after(Duration::from_secs(3))
        .hot_loop_threshold(20, Duration::from_secs(10))
        .owns(context.api::<ConfigMap>(namespace), watcher::Config::default())
        .watches(context.api(namespace), watcher::Config::default(), users_of)
        .reconcile_on_named("stdin", requests)
        .trigger_backoff(Steady(Duration::from_secs(1)))
        .shutdown_on_signal()
        .run(reconcile, error_policy, Arc::new(context))
        .for_each(|_| async {})
        .await;
    Stopped.emit();
}

/// A conflict only means that someone else wrote first, unless it keeps happening.
fn error_level(outcome: &Outcome<'_>) -> Level {
    match outcome.code() {
        Some(409) if outcome.failures() < 5 => Level::INFO,
        _ => Level::ERROR,
    }
}

fn error_policy(_: Arc<Greeting>, failure: &Failure, _: Arc<Context>) -> Action {
    failure.emit();
    Action::requeue(Duration::from_secs(5))
}

async fn reconcile(greeting: Arc<Greeting>, context: Arc<Context>) -> Result<Action, Failure> {
    let (name, namespace) = (greeting.name_any(), greeting.metadata.namespace.as_deref());
    let (secrets, secret) = (context.api::<Secret>(namespace), &greeting.spec.secret_name);
    let secret = secrets.get(secret).await.map_err(|source| {
        let code = ShortError::new(&source).code();
        Failure::SecretUnreadable { secret: secret.clone(), code, source }
    })?;

    if let Some(seconds) = greeting.spec.delay_seconds {
        tokio::time::sleep(Duration::from_secs(seconds.into())).await;
    }

    let (config_maps, desired) = (context.api(namespace), config_map(&greeting, &secret));
    let config_map = apply(&config_maps, &desired).await.map_err(Failure::PublishFailed)?;
    Published { config_map: config_map.kref(), secret: secret.kref() }.emit();

    let old = greeting.status.clone().unwrap_or_default();
    let new = GreetingStatus {
        observed_generation: greeting.metadata.generation,
        secret_version: secret.resource_version(),
        last_sync_timestamp: context.timestamp_bug.then(|| Timestamp::now().to_string()),
    };
    let diff = Diff::new(&old, &new);
    if !diff.is_empty() {
        StatusChanged { diff }.emit();
        let (greetings, patch) = (context.api::<Greeting>(namespace), json!({ "status": new }));
        let written =
            greetings.patch_status(&name, &PatchParams::default(), &Patch::Merge(patch)).await;
        written.map_err(Failure::StatusWriteFailed)?;
    }
    Ok(Action::requeue(Duration::from_mins(5)))
}

/// Applies `desired`, unless that would change nothing, and gives the object as it then is.
async fn apply(api: &Api<ConfigMap>, desired: &ConfigMap) -> kube::Result<ConfigMap> {
    let name = desired.name_any();
    let live = api.get_opt(&name).await?;
    let diff = live.as_ref().map(|live| Diff::applying(live, desired));
    if let (Some(live), Some(diff)) = (&live, &diff)
        && diff.is_empty()
    {
        return Ok(live.clone());
    }
    let (start, params) = (Instant::now(), PatchParams::apply("greeter").force());
    let written = api.patch(&name, &params, &Patch::Apply(desired)).await?;
    let change = diff.as_ref().map_or(Change::Created, |diff| Change::Updated { diff });
    ConfigMapWritten { change, took: start.elapsed() }.emit();
    Ok(written)
}

fn config_map(greeting: &Greeting, secret: &Secret) -> ConfigMap {
    let data = [
        ("message".to_owned(), greeting.spec.message.clone()),
        ("secretVersion".to_owned(), secret.resource_version().unwrap_or_default()),
    ];
    ConfigMap {
        metadata: ObjectMeta {
            name: greeting.metadata.name.clone(),
            owner_references: greeting.controller_owner_ref(&()).map(|owner| vec![owner]),
            ..ObjectMeta::default()
        },
        data: Some(data.into()),
        ..ConfigMap::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::GreetingSpec;
    use http::{Method, Request, Response};
    use kube::client::Body;
    use logevent::KRef;
    use logevent::testing::{self, Log};

    /// The events of one reconcile, against a server whose ConfigMap has `message`, and which has
    /// the Secret `signature`.
    async fn events(message: &'static str, secret_name: &str) -> Log {
        let server = tower::service_fn(move |request: Request<Body>| async move {
            let name = request.uri().path().rsplit('/').next().unwrap();
            let metadata = json!({"name": name, "namespace": "shop", "resourceVersion": "7"});
            let (code, reply) = match (request.method(), name) {
                (_, "signature") => (200, json!({"metadata": metadata})),
                (&Method::GET | &Method::PATCH, "hello") => {
                    let data = json!({"message": message, "secretVersion": "7", "extra": "kept"});
                    (200, json!({"metadata": metadata, "data": data}))
                }
                _ => (404, json!({"code": 404, "reason": "NotFound"})),
            };
            Response::builder().status(code).body(Body::from(reply.to_string().into_bytes()))
        });
        let client = Client::new(server, "shop");
        let context = Arc::new(Context { client, namespace: None, timestamp_bug: false });
        let secret_name = secret_name.to_owned();
        let spec = GreetingSpec { message: "Hello".into(), secret_name, delay_seconds: None };
        let status = GreetingStatus { secret_version: Some("7".into()), ..Default::default() };
        let greeting = Arc::new(Greeting { status: Some(status), ..Greeting::new("hello", spec) });
        testing::record_async(async {
            if let Err(failure) = reconcile(Arc::clone(&greeting), Arc::clone(&context)).await {
                error_policy(greeting, &failure, context);
            }
        })
        .await
    }

    #[tokio::test]
    async fn it_writes_only_what_is_out_of_date() {
        let log = events("Hello", "signature").await;
        let [config_map, secret] = ["hello", "signature"].map(|it| KRef::namespaced("shop", it));
        log.assert_emitted(&Published { config_map, secret });
        assert_eq!((log.count::<ConfigMapWritten>(), log.count::<StatusChanged>()), (0, 0));

        let log = events("Goodbye", "signature").await;
        assert_eq!(log.count::<ConfigMapWritten>(), 1);
        assert!(log.to_string().contains("data.message"), "{log}");
    }

    #[tokio::test]
    async fn a_missing_secret_is_named() {
        let (secret, source) = ("gone".to_owned(), kube::Error::LinesCodecMaxLineLengthExceeded);
        let log = events("Hello", "gone").await;
        log.assert_emitted(&Failure::SecretUnreadable { secret, code: Some(404), source });
    }
}
