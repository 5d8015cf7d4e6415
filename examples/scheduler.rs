//! A scheduler's day as typed events, in klog unless a flag or a variable says otherwise.
//!
//! ```text
//! cargo run --example scheduler
//! cargo run --example scheduler -- --v=5 --log-format=pretty
//! cargo run --example scheduler -- --logging-format=json
//! ```

use clap::Parser;
use logevent::{Builder, Format, KRef, LogContext, LogEvent, LogValue, Logger, Options};
use std::time::Duration;

/// Pretends to schedule three pods.
#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    log: Options,
}

/// The pod that this scheduling cycle is for.
#[derive(LogContext)]
struct Cycle<'a> {
    pod: KRef<'a>,
}

/// The steps of a cycle. Each variant is an event with its own verbosity.
#[derive(LogEvent)]
#[log(rename_all = "camelCase")]
enum Step<'a> {
    #[log(v = 1, message = "Loaded scheduling profile")]
    ProfileLoaded { profile: &'a str, predicates: &'a [Predicate] },
    #[log(v = 2, message = "Bound pod to node")]
    Bound { node: KRef<'a>, feasible_nodes: usize, latency: Duration },
    #[log(v = 3, message = "Attempting to schedule pod")]
    Attempting,
    #[log(v = 4, message = "Rejected node")]
    Rejected { node: KRef<'a>, failed_predicates: &'a [Predicate] },
    #[log(v = 5, message = "Scored node")]
    Scored { node: KRef<'a>, score: u32 },
}

/// No node fits the pod. That is routine, so it is an info line that carries an error.
#[derive(LogEvent)]
#[log(message = "Unable to schedule pod", rename_all = "camelCase")]
struct Unschedulable<'a> {
    retry_in: Duration,
    #[log(error)]
    error: &'a NoFit,
}

/// The API server refused the binding.
#[derive(LogEvent)]
#[log(level = "error", message = "Failed to bind pod")]
struct BindFailed<'a> {
    node: KRef<'a>,
    #[log(error)]
    error: &'a RequestFailed,
}

/// The pod's `PodScheduled` condition could not be saved.
#[derive(LogEvent)]
#[log(level = "error", message = "Error updating pod")]
struct UpdateFailed<'a> {
    condition: Condition<'a>,
    #[log(error)]
    error: &'a RequestFailed,
}

#[derive(LogValue)]
struct Condition<'a> {
    status: bool,
    reason: &'a str,
}

#[derive(LogValue, Clone, Copy)]
enum Predicate {
    ResourcesFit,
    TaintToleration,
}

#[derive(Debug, thiserror::Error)]
#[error("0/{0} nodes are available")]
struct NoFit(usize);

#[derive(Debug, thiserror::Error)]
#[error("{request}")]
struct RequestFailed {
    request: &'static str,
    source: std::io::Error,
}

struct Node {
    name: &'static str,
    free_millicores: u32,
    is_tainted: bool,
}

struct Pod {
    name: &'static str,
    millicores: u32,
}

const PREDICATES: [Predicate; 2] = [Predicate::ResourcesFit, Predicate::TaintToleration];

const NODES: [Node; 2] = [
    Node { name: "node-a", free_millicores: 4000, is_tainted: false },
    Node { name: "node-b", free_millicores: 1000, is_tainted: true },
];

impl Predicate {
    fn holds(self, pod: &Pod, node: &Node) -> bool {
        match self {
            Self::ResourcesFit => pod.millicores <= node.free_millicores,
            Self::TaintToleration => !node.is_tainted,
        }
    }
}

/// Stands in for the API server, which is out of reach whenever `cart-0` is concerned.
fn send(request: &'static str, pod: &Pod) -> Result<(), RequestFailed> {
    match pod.name {
        "cart-0" => Err(RequestFailed { request, source: std::io::ErrorKind::TimedOut.into() }),
        _ => Ok(()),
    }
}

/// How well the pod fits the node, if it does.
fn score(pod: &Pod, candidate: &Node) -> Option<u32> {
    let node = KRef::new(candidate.name);
    let failed: Vec<_> = PREDICATES.into_iter().filter(|it| !it.holds(pod, candidate)).collect();
    if !failed.is_empty() {
        Step::Rejected { node, failed_predicates: &failed }.emit();
        return None;
    }
    let score = 100 - 100 * pod.millicores / candidate.free_millicores;
    Step::Scored { node, score }.emit();
    Some(score)
}

fn schedule(pod: &Pod) {
    let _cycle = Cycle { pod: KRef::namespaced("shop", pod.name) }.span().entered();
    Step::Attempting.emit();

    let feasible: Vec<_> = NODES.iter().filter_map(|it| Some((score(pod, it)?, it.name))).collect();
    let Some(node) = feasible.iter().max().map(|(_, name)| KRef::new(name)) else {
        let retry_in = Duration::from_secs(90);
        return Unschedulable { retry_in, error: &NoFit(NODES.len()) }.emit();
    };
    let Err(error) = &send("creating binding", pod) else {
        let latency = Duration::from_micros(4200);
        return Step::Bound { node, feasible_nodes: feasible.len(), latency }.emit();
    };
    BindFailed { node, error }.emit();
    if let Err(error) = &send("patching status", pod) {
        let condition = Condition { status: false, reason: "BindFailed" };
        UpdateFailed { condition, error }.emit();
    }
}

/// What shapes the lines, and so is part of the contract.
fn logger() -> Builder {
    Logger::builder(Format::klog())
}

fn main() -> Result<(), logevent::Error> {
    let flags = Flags::parse();
    let _guard = logger().from_env().options(&flags.log).init()?;

    Step::ProfileLoaded { profile: "default", predicates: &PREDICATES }.emit();
    for (name, millicores) in [("web-0", 500), ("batch-7", 16_000), ("cart-0", 250)] {
        schedule(&Pod { name, millicores });
    }
    Ok(())
}

#[test]
fn log_contract() {
    let own = logevent::Catalog::current().filter(|entry| !entry.is_builtin());
    own.logged_by(&logger()).assert_contract("contracts/scheduler.json");
}
