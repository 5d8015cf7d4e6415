//! The controller and its reconciler.

use crate::events::{Published, SecretUnreadable, Starting, StatusChanged, Stopped};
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
use std::time::Duration;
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

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("cannot read the Secret")]
    Secret(#[source] kube::Error),
    #[error("cannot write the ConfigMap")]
    ConfigMap(#[source] kube::Error),
    #[error("cannot write the status")]
    Status(#[source] kube::Error),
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
        .run(reconcile, |_, _, _| Action::requeue(Duration::from_secs(5)), Arc::new(context))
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

async fn reconcile(greeting: Arc<Greeting>, context: Arc<Context>) -> Result<Action, Error> {
    let (name, namespace) = (greeting.name_any(), greeting.metadata.namespace.as_deref());
    let (secrets, secret) = (context.api::<Secret>(namespace), &greeting.spec.secret_name);
    let secret = secrets.get(secret).await.map_err(|error| {
        SecretUnreadable { secret, code: ShortError::new(&error).code() }.emit();
        Error::Secret(error)
    })?;

    if let Some(seconds) = greeting.spec.delay_seconds {
        tokio::time::sleep(Duration::from_secs(seconds.into())).await;
    }

    let config_map = Patch::Apply(config_map(&greeting, &secret));
    let (config_maps, apply) = (context.api::<ConfigMap>(namespace), PatchParams::apply("greeter"));
    let config_map =
        config_maps.patch(&name, &apply.force(), &config_map).await.map_err(Error::ConfigMap)?;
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
        written.map_err(Error::Status)?;
    }
    Ok(Action::requeue(Duration::from_mins(5)))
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
