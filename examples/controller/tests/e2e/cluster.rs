//! The cluster that `apiserver.sh` made, and no other.

use greeter::{Greeting, GreetingSpec};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Secret};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{Patch, PatchParams, PostParams};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Api, Client, Config, CustomResourceExt, Resource, ResourceExt};
use logevent_kube::Controller;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use tokio::runtime::Runtime;
use tokio::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_mins(3);

/// Written by the test that stops the API server, and read by the rest.
static SERVER: RwLock<()> = RwLock::const_new(());

/// Waits until `probe` gives `Ok`. Its last `Err` explains a failure.
pub async fn eventually<T>(mut probe: impl AsyncFnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let start = Instant::now();
        match probe().await {
            Ok(found) => return found,
            Err(why) => assert!(Instant::now() < deadline, "gave up waiting: {why}"),
        }
        // A slow probe must leave time for the controller, which shares its thread.
        tokio::time::sleep(Duration::from_millis(25) + start.elapsed() * 4).await;
    }
}

fn folder() -> PathBuf {
    let folder = std::env::var_os("TEST_CLUSTER");
    folder.expect("run these tests through `examples/controller/apiserver.sh run`").into()
}

/// The kubeconfig in `folder`, if it leads only to the server that the script started there.
fn own_kubeconfig(folder: &Path) -> Result<Kubeconfig, String> {
    let refusal = |why| format!("apiserver.sh did not make {}: {why}", folder.display());
    let ports =
        std::fs::read_to_string(folder.join("ports")).map_err(|e| refusal(e.to_string()))?;
    let server = format!("https://127.0.0.1:{}", ports.split(' ').next().unwrap_or_default());
    let kubeconfig =
        Kubeconfig::read_from(folder.join("kubeconfig")).map_err(|e| refusal(e.to_string()))?;
    // A tunnel to another cluster on that port would have no certificate from this authority.
    let authority = folder.join("ca.crt");
    let is_own = |cluster: &kube::config::Cluster| {
        cluster.server.as_ref() == Some(&server)
            && cluster.certificate_authority.as_deref() == authority.to_str()
            && cluster.certificate_authority_data.is_none()
            && cluster.insecure_skip_tls_verify.is_none()
            && cluster.proxy_url.is_none()
    };
    match &kubeconfig.clusters[..] {
        [only] if only.cluster.as_ref().is_some_and(is_own) => Ok(kubeconfig),
        _ => Err(refusal(format!("its kubeconfig is not for {server} alone"))),
    }
}

async fn client() -> Client {
    client_as(None).await
}

/// A client with the rights of `user`, who has none unless a test gives them.
pub async fn client_as(user: Option<&str>) -> Client {
    let (kubeconfig, options) = (own_kubeconfig(&folder()).unwrap(), KubeConfigOptions::default());
    let mut config = Config::from_custom_kubeconfig(kubeconfig, &options).await.unwrap();
    config.proxy_url = None;
    config.auth_info.impersonate = user.map(str::to_owned);
    Client::try_from(config).unwrap()
}

/// A new namespace for one test.
pub struct Cluster {
    pub client: Client,
    pub namespace: String,
    _shared: Option<RwLockReadGuard<'static, ()>>,
    exclusive: Option<RwLockWriteGuard<'static, ()>>,
}

impl Cluster {
    pub async fn shared() -> Self {
        Self::connect(Some(SERVER.read().await), None).await
    }

    /// For a test that may [crash](Self::script) the server.
    pub async fn exclusive() -> Self {
        Self::connect(None, Some(SERVER.write().await)).await
    }

    async fn connect(
        _shared: Option<RwLockReadGuard<'static, ()>>,
        exclusive: Option<RwLockWriteGuard<'static, ()>>,
    ) -> Self {
        let client = client().await;
        let (crd, apply) = (Patch::Apply(Greeting::crd()), PatchParams::apply("tests"));
        let crds = Api::<CustomResourceDefinition>::all(client.clone());
        let install = async || crds.patch(Greeting::crd_name(), &apply, &crd).await;
        eventually(async || install().await.map_err(|e| e.to_string())).await;

        let namespace = from_json(json!({"metadata": {"generateName": "test-"}}));
        let namespaces = Api::<Namespace>::all(client.clone());
        let namespace = namespaces.create(&PostParams::default(), &namespace).await.unwrap();
        let cluster = Self { client, namespace: namespace.name_any(), _shared, exclusive };
        cluster.serves_greetings().await;
        cluster
    }

    pub fn kubeconfig(&self) -> PathBuf {
        folder().join("kubeconfig")
    }

    /// Has `apiserver.sh` crash or revive the server.
    pub fn script(&self, action: &str) {
        assert!(self.exclusive.is_some(), "other tests are using the server");
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/apiserver.sh");
        let status = Command::new(script).arg(action).arg(folder()).status().unwrap();
        assert!(status.success() || std::thread::panicking());
    }

    /// A server that has just started may not yet.
    pub async fn serves_greetings(&self) {
        let greetings = self.api::<Greeting>();
        eventually(async || greetings.list(&Default::default()).await.map_err(|e| e.to_string()))
            .await;
    }

    /// Runs kubectl in the test's namespace until it succeeds, while nothing else on the test's
    /// thread runs.
    pub fn kubectl_blocking(&self, args: &[&str]) {
        let mut kubectl = Command::new(folder().join("kubectl"));
        kubectl.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        kubectl.args(["--namespace", &self.namespace]).args(args);
        let mut attempt = async || match kubectl.output().unwrap() {
            output if output.status.success() => Ok(()),
            output => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
        };
        let run = || Runtime::new().unwrap().block_on(eventually(&mut attempt));
        std::thread::scope(|scope| _ = scope.spawn(run));
    }

    pub fn api<K: Resource<DynamicType = (), Scope = NamespaceResourceScope>>(&self) -> Api<K> {
        Api::namespaced(self.client.clone(), &self.namespace)
    }

    /// Creates a Greeting that uses the Secret `signature`.
    pub async fn greeting(&self, name: &str) -> Greeting {
        let spec = GreetingSpec {
            message: "Hello".into(),
            secret_name: "signature".into(),
            delay_seconds: None,
        };
        self.api().create(&PostParams::default(), &Greeting::new(name, spec)).await.unwrap()
    }

    pub async fn secret(&self, name: &str, value: &str) {
        let secret = from_json(json!({"metadata": {"name": name}, "stringData": {"key": value}}));
        self.api::<Secret>().create(&PostParams::default(), &secret).await.unwrap();
    }

    pub async fn config_map(&self, name: &str, owner: &impl Resource<DynamicType = ()>) {
        let metadata = json!({"name": name, "ownerReferences": [owner.owner_ref(&())]});
        let config_map = from_json(json!({ "metadata": metadata }));
        self.api::<ConfigMap>().create(&PostParams::default(), &config_map).await.unwrap();
    }

    pub async fn merge<K: Namespaced>(&self, name: &str, patch: Value) {
        self.api::<K>().patch(name, &PatchParams::default(), &Patch::Merge(patch)).await.unwrap();
    }

    pub async fn annotate(&self, greeting: &str, key: &str, value: impl Into<Value>) {
        let patch = json!({"metadata": {"annotations": {key: value.into()}}});
        self.merge::<Greeting>(greeting, patch).await;
    }

    /// A controller of the test's Greetings.
    pub fn controller(&self) -> Controller<Greeting> {
        Controller::new(self.api(), Default::default())
    }

    pub async fn delete<K: Namespaced>(&self, name: &str) {
        self.api::<K>().delete(name, &Default::default()).await.unwrap();
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Or one failure would fail every test after it.
        if self.exclusive.is_some() {
            self.script("revive");
        }
    }
}

pub trait Namespaced:
    Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + DeserializeOwned
{
}

impl<K> Namespaced for K where
    K: Resource<DynamicType = (), Scope = NamespaceResourceScope>
        + Clone
        + Debug
        + DeserializeOwned
{
}

pub fn from_json<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

#[test]
fn only_the_script_s_own_kubeconfig_is_accepted() {
    let folder = tempfile::tempdir().unwrap();
    let accepts = |cluster: Value| {
        let kubeconfig = json!({"clusters": [{"name": "test", "cluster": cluster}]});
        std::fs::write(folder.path().join("kubeconfig"), kubeconfig.to_string()).unwrap();
        own_kubeconfig(folder.path()).is_ok()
    };
    let (server, authority) = ("https://127.0.0.1:20001", folder.path().join("ca.crt"));
    let own = json!({"server": server, "certificate-authority": authority});

    assert!(!accepts(own.clone()), "the script has not been here");
    std::fs::write(folder.path().join("ports"), "20001 20002\n").unwrap();
    assert!(accepts(own));
    assert!(!accepts(
        json!({"server": "https://127.0.0.1:20003", "certificate-authority": authority})
    ));
    assert!(!accepts(json!({"server": server, "insecure-skip-tls-verify": true})));
}
