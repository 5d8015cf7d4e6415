//! The operator's command line.

use anyhow::Context as _;
use clap::Parser;
use futures::Stream;
use futures::channel::mpsc;
use greeter::{Context, Greeting};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::runtime::reflector::ObjectRef;
use kube::{Client, Config, CustomResourceExt};
use logevent::{Format, Options};
use std::net::Ipv4Addr;
use std::path::PathBuf;

/// Publishes each Greeting in a ConfigMap. A line `namespace/name` on standard input reconciles one.
#[derive(Parser)]
struct Args {
    /// The cluster. There is no default, so that an example never finds its way to a real one
    #[arg(long, required_unless_present = "print_crd")]
    kubeconfig: Option<PathBuf>,
    /// The one namespace to watch
    #[arg(long)]
    namespace: Option<String>,
    /// Serve /metrics on this port of 127.0.0.1
    #[arg(long)]
    metrics_port: Option<u16>,
    /// Write the time into the status, so that each reconcile causes the next
    #[arg(long)]
    timestamp_bug: bool,
    /// Print the CustomResourceDefinition, and stop
    #[arg(long, conflicts_with = "kubeconfig")]
    print_crd: bool,
    #[command(flatten)]
    log: Options,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let Args { kubeconfig, namespace, metrics_port, timestamp_bug, log, .. } = Args::parse();
    let Some(path) = kubeconfig else {
        println!("{:#}", serde_json::to_value(Greeting::crd())?);
        return Ok(());
    };
    let _guard = logevent::Logger::builder(Format::zap()).from_env().options(&log).init()?;
    if let Some(port) = metrics_port {
        logevent_kube::serve_metrics((Ipv4Addr::LOCALHOST, port))
            .context("cannot serve metrics")?;
    }

    let kubeconfig = Kubeconfig::read_from(&path)?;
    let config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
    let client = Client::try_from(config).context("cannot make a client")?;
    greeter::run(Context { client, namespace, timestamp_bug }, requests_from_stdin()).await;
    Ok(())
}

/// Reads on a thread of its own, because tokio's standard input would hold up the exit.
fn requests_from_stdin() -> impl Stream<Item = ObjectRef<Greeting>> {
    let (sender, receiver) = mpsc::unbounded();
    std::thread::spawn(move || {
        let mut lines = std::io::stdin().lines().map_while(Result::ok);
        lines.try_for_each(|line| {
            let (namespace, name) = line.trim().split_once('/').unwrap_or(("default", line.trim()));
            sender.unbounded_send(ObjectRef::new(name).within(namespace)).ok()
        })
    });
    receiver
}
